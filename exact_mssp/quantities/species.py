"""How many species a sample shows, and how many its groups share."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import sympy
from flint import ctx

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.field import T
from exact_mssp.partitions.classes import combinations
from exact_mssp.partitions.counts import Columns, Sizes, as_rows, read_count, read_sizes, sizes_text
from exact_mssp.printing.expressions import to_text
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.quantities.law import statistic_law
from exact_mssp.quantities.named import quantity
from exact_mssp.solving.evaluation import Read, evaluate
from exact_mssp.solving.solver import Model, Solver, Task
from exact_mssp.stored.frozen import FrozenDict
from exact_mssp.stored.naming import public, stored
from exact_mssp.terms.random import Covariance, SharedCount, SpeciesCount, equal, mean

OutcomeFinder = Callable[[Model, Sizes, Solver[Any]], dict[Any, Any]]
Statistic = Callable[[Any], int]


@public
class SpeciesCounts(NamedTuple):
    """Counts the species in all, those seen in every group, and those seen in each group."""

    species: int
    shared: int
    by_group: tuple[int, ...]


@stored
class _Source:
    """Holds what a law comes from. Moments are found here, as the law's entries may be rounded."""

    def __init__(
        self, model: Model, sizes: Sizes, outcomes: OutcomeFinder, digits: int | None
    ) -> None:
        self.model, self.sizes, self.outcomes, self.digits = model, sizes, outcomes, digits
        self._unrounded: dict[Any, dict[Any, Any]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _Source, (self.model, self.sizes, self.outcomes, self.digits)

    def evaluate(self, formula: Callable[[dict[Any, Any], Solver[Any], Read], Any]) -> Any:
        def compute(solver: Solver[T], read: Read) -> Any:
            key = ctx.prec if isinstance(solver.field, Balls) else solver.field
            if key not in self._unrounded:
                self._unrounded[key] = self.outcomes(self.model, self.sizes, solver)
            return formula(self._unrounded[key], solver, read)

        work = f"the law of the count at sizes {sizes_text(self.sizes)}"
        return evaluate(self.model, len(self.sizes), compute, self.digits, work)


class _OutcomeLaw(FrozenDict[Any, sympy.Expr], Displayed):
    """Maps outcomes to probabilities. Those of probability 0 are unlisted, but may be looked up."""

    def __init__(self, entries: dict[Any, sympy.Expr], source: _Source) -> None:
        super().__init__(entries)
        self._source = source

    @classmethod
    def of(cls, model: Model, sizes: Sizes, outcomes: OutcomeFinder, digits: int | None) -> Any:
        def entries(law: dict[Any, T], solver: Solver[T], read: Read) -> dict[Any, sympy.Expr]:
            return {k: read(law[k]) for k in sorted(law) if not solver.field.is_zero(law[k])}

        source = _Source(model, sizes, outcomes, digits)
        return cls(source.evaluate(entries), source)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self), self._source)

    def __repr__(self) -> str:
        return f"{{{', '.join(f'{outcome!r}: {to_text(p)}' for outcome, p in self.items())}}}"

    def __missing__(self, outcome: object) -> sympy.Expr:
        return sympy.S.Zero

    def _mean(self, statistic: Statistic) -> sympy.Expr:
        return self._source.evaluate(lambda law, solver, read: read(_mean(statistic, law, solver)))

    def _covariance(self, left: Statistic, right: Statistic) -> sympy.Expr:
        def covariance(law: dict[Any, T], solver: Solver[T], read: Read) -> sympy.Expr:
            mean = functools.partial(_mean, law=law, solver=solver)
            return read(mean(lambda k: left(k) * right(k)) - mean(left) * mean(right))

        # Balls cannot show that the difference is exactly 0.
        return self._mean(lambda _: 0) if len(self) == 1 else self._source.evaluate(covariance)


def _mean(statistic: Statistic, law: dict[Any, T], solver: Solver[T]) -> T:
    return solver.field.sum(statistic(outcome) * p for outcome, p in law.items())


@public
class CountLaw(_OutcomeLaw):
    """A `CountLaw` is a dict {count: probability}, with its mean and variance.

    >>> law = em.DP(1).species_count(3)
    >>> law, law.mean(), law.variance()
    ({1: 1/3, 2: 1/2, 3: 1/6}, 11/6, 17/36)
    """

    def mean(self) -> sympy.Expr:
        """Return the mean, which is the sum of k P(k)."""
        return self._mean(int)

    def variance(self) -> sympy.Expr:
        """Return the variance, which is the sum of k^2 P(k), less the squared mean."""
        return self._covariance(int, int)

    def sheet(self) -> Sheet:
        notes = [("mean", self.mean()), ("variance", self.variance())]
        return Sheet(("count", "probability"), list(self.items()), notes)


@public
class JointCountLaw(_OutcomeLaw):
    """A `JointCountLaw` is a dict {SpeciesCounts: probability}.

    A statistic is a function of the `SpeciesCounts`.

    >>> law = em.DP(1).joint_count([1, 1])
    >>> law[1, 1, (1, 1)], law.mean(lambda counts: counts.shared)
    (1/2, 1/2)
    """

    def mean(self, statistic: Statistic) -> sympy.Expr:
        """Return the expected value of a statistic."""
        return self._mean(statistic)

    def covariance(self, left: Statistic, right: Statistic) -> sympy.Expr:
        """Return the covariance of two statistics; of one with itself, its variance."""
        return self._covariance(left, right)

    def sheet(self) -> Sheet:
        groups = [f"group {j}" for j in range(1, len(self._source.sizes) + 1)]
        rows = [(k.species, k.shared, *k.by_group, p) for k, p in self.items()]
        return Sheet(("species", "shared", *groups, "probability"), rows)


@stored
def species_outcomes(model: Model, sizes: Sizes, solver: Solver[T]) -> dict[int, T]:
    return dict(enumerate(solver.species_count(model, sizes).coeffs()))


@stored
def shared_outcomes(model: Model, sizes: Sizes, solver: Solver[T]) -> dict[int, T]:
    if not all(sizes):
        return {0: solver.field.one}
    return solver.solve(Task.SHARED_COUNT, model, sizes)


@stored
def joint_outcomes(model: Model, sizes: Sizes, solver: Solver[T]) -> dict[SpeciesCounts, T]:
    if len(sizes) == 1:
        law = species_outcomes(model, sizes, solver)
        return {SpeciesCounts(k, k, (k,)): p for k, p in law.items()}
    if len(sizes) == 2:
        return {
            SpeciesCounts(both + first + second, both, (both + first, both + second)): p
            for (both, first, second), p in solver.joint_species_count(model, sizes).items()
        }
    return statistic_law(model, sizes, lambda c: _species_counts(c, len(sizes)), solver)


def _species_counts(columns: Columns, groups: int) -> SpeciesCounts:
    by_group = tuple(len(row) - row.count(0) for row in as_rows(columns, groups))
    return SpeciesCounts(len(columns), sum(map(all, columns)), by_group)


def species_law(model: Model, sizes: object, digits: int | None) -> CountLaw:
    return CountLaw.of(model, read_sizes(sizes), species_outcomes, digits)


def shared_law(model: Model, sizes: object, digits: int | None) -> CountLaw:
    return CountLaw.of(model, read_sizes(sizes), shared_outcomes, digits)


@quantity(lambda sizes, count: mean(equal(SpeciesCount(sizes), count)))
def species_count(model: Model, digits: int | None, sizes: Any, count: int) -> sympy.Expr:
    """The chance of exactly `count` distinct species in groups of these sizes."""
    return species_law(model, sizes, digits)[read_count(count, "count")]


@quantity(lambda sizes: mean(SpeciesCount(sizes)))
def species_mean(model: Model, digits: int | None, sizes: Any) -> sympy.Expr:
    """The expected number of distinct species."""
    return _species_moment(Task.SPECIES_MEAN, model, read_sizes(sizes), digits)


@quantity(lambda sizes: Covariance(SpeciesCount(sizes), SpeciesCount(sizes), 1, ()))
def species_variance(model: Model, digits: int | None, sizes: Any) -> sympy.Expr:
    """The variance of the number of distinct species."""
    return _species_moment(Task.SPECIES_VARIANCE, model, read_sizes(sizes), digits)


def _species_moment(task: Task, model: Model, sizes: Sizes, digits: int | None) -> sympy.Expr:
    def compute(solver: Solver[T], read: Read) -> sympy.Expr:
        return read(solver.solve(task, model, sizes))

    return evaluate(model, len(sizes), compute, digits, f"{task.value} at {sizes_text(sizes)}")


@quantity(lambda sizes, count: mean(equal(SharedCount(sizes), count)), groups=2)
def shared_count(model: Model, digits: int | None, sizes: Any, count: int) -> sympy.Expr:
    """The chance that exactly `count` species are seen in every group."""
    return shared_law(model, sizes, digits)[read_count(count, "count")]


@quantity(lambda sizes: Covariance(SharedCount(sizes), SharedCount(sizes), 1, ()), groups=2)
def shared_variance(model: Model, digits: int | None, sizes: Any) -> sympy.Expr:
    """The variance of the number of species that are seen in every group."""
    return shared_law(model, sizes, digits).variance()


@quantity(lambda sizes: mean(SharedCount(sizes)), groups=2)
def shared_mean(model: Model, digits: int | None, sizes: Any) -> sympy.Expr:
    """The expected number of species that are seen in every group."""
    sizes = read_sizes(sizes)

    def compute(solver: Solver[T], read: Read) -> sympy.Expr:
        return read(mean_shared(model, sizes, solver))

    return evaluate(model, len(sizes), compute, digits, "the expected number of shared species")


def mean_shared(model: Model, sizes: Sizes, solver: Solver[T]) -> T:
    """Return the expected number of species that are seen in every group.

    It goes by inclusion and exclusion over the sets of groups, which needs no joint law.
    """
    if not all(sizes):
        return solver.field.zero
    terms = []
    for part in combinations([(size, 0) for size in sizes], "the sets of groups"):
        sign = -1 if (len(part) - part.count(0)) % 2 == 0 else 1
        terms.append(sign * solver.solve(Task.SPECIES_MEAN, model, part))
    return solver.field.sum(terms)
