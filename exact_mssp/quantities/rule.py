"""A process at work: its pEPPF in one arithmetic, and the routes to other quantities."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar, cast

from exact_mssp.arithmetic.base import Arithmetic, Number, Polynomial
from exact_mssp.arithmetic.chance import Chance
from exact_mssp.errors import InputError
from exact_mssp.limits import capped, require
from exact_mssp.partitions.classes import class_count, classes
from exact_mssp.partitions.counts import (
    Blocks,
    Columns,
    Sizes,
    add,
    canonical,
    pooled,
    row_sums,
    sizes_text,
    unit_column,
    with_observation,
)
from exact_mssp.partitions.labels import observation_groups
from exact_mssp.progress import track

# The law of the numbers of species in (both groups, the first only, the second only).
Overlap = dict[tuple[int, ...], Number]
Method = TypeVar("Method", bound=Callable[..., Any])

_STEPS_PER_CLASS = 30
# Classes share most of their work, so a law costs far less than its classes one by one.
_SHARING = 20


def memoized(method: Method) -> Method:
    """Cache a method's results in its object, so that they go when the object does."""
    return cast(
        Method, functools.cached_property(lambda self: functools.cache(method.__get__(self)))
    )


class Rule(ABC):
    """A process must give `probability`. The other methods are general routes from it, which a
    process may replace with faster ones.
    """

    def __init__(self, arithmetic: Arithmetic) -> None:
        self.arithmetic = arithmetic

    @abstractmethod
    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        """The pEPPF of at least one column, in descending order, with row sums `sizes`."""

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        """Roughly how many operations `probability` takes when nothing is cached."""
        return len(columns)

    def require(self, operations: float, sizes: Sizes, work: str) -> None:
        """Refuse work that is past the limit."""
        steps = capped(operations) * self.arithmetic.step_cost(min(sum(sizes), 10**18))
        require(steps, f"{work} at sizes {sizes_text(sizes)}", self.arithmetic.advice)

    def peppf(self, columns: Columns, sizes: Sizes) -> Number:
        """`probability`, for columns in any order or none."""
        return self.probability(canonical(columns), sizes) if columns else self.arithmetic.one

    def require_peppf(self, columns: Columns, sizes: Sizes, times: float = 1) -> None:
        self.require(sum(sizes) / 100, sizes, "the pEPPF")
        self.require(times * self.cost(canonical(columns), sizes), sizes, "the pEPPF")

    def require_classes(self, count: float, sizes: Sizes, work: str) -> None:
        """Refuse to evaluate `count` classes of these sizes, if that is past the limit."""
        self.require(count * _STEPS_PER_CLASS, sizes, work)
        each = max(self.cost(columns, sizes) for columns in _costly_classes(sizes))
        self.require(count * (_STEPS_PER_CLASS + each / _SHARING) + each, sizes, work)

    def law(self, sizes: Sizes) -> list[tuple[Columns, int, Number]]:
        """Every class, with its multiplicity and the probability of one of its partitions."""
        if not any(sizes):
            return [((), 1, self.arithmetic.one)]
        self.require_classes(class_count(sizes), sizes, "the law")
        found, probability = classes(sizes), self.probability
        return [
            (columns, count, probability(columns, sizes))
            for columns, count in track(found, "classes", len(found))
        ]

    def statistic_law(self, sizes: Sizes, statistic: Callable[[Columns], Any]) -> dict[Any, Number]:
        return self.collect(
            (statistic(columns), count * p) for columns, count, p in self.law(sizes)
        )

    def collect(self, outcomes: Iterable[tuple[Any, Number]]) -> dict[Any, Number]:
        """Add up the probabilities of equal outcomes."""
        terms = defaultdict(list)
        for outcome, probability in outcomes:
            terms[outcome].append(probability)
        return {outcome: self.arithmetic.sum(values) for outcome, values in terms.items()}

    def species_polynomial(self, sizes: Sizes) -> Polynomial:
        """The sum over k of P(k species) x^k."""
        law = self.statistic_law(sizes, len)
        zero = self.arithmetic.zero
        return self.arithmetic.polynomial([law.get(k, zero) for k in range(sum(sizes) + 1)])

    def mix_polynomials(self, terms: Iterable[tuple[Number, Polynomial]]) -> Polynomial:
        polynomial = self.arithmetic.polynomial
        scaled = (polynomial([weight]) * term for weight, term in terms)
        return sum(scaled, polynomial([self.arithmetic.zero]))

    def overlap(self, sizes: Sizes) -> Overlap:
        """For two groups."""

        def statistic(columns: Columns) -> tuple[int, ...]:
            first, second = (sum(not column[other] for column in columns) for other in (1, 0))
            return len(columns) - first - second, first, second

        return self.statistic_law(sizes, statistic)

    def mix_overlaps(self, terms: Iterable[tuple[Number, Overlap]]) -> Overlap:
        mixed: Overlap = defaultdict(lambda: self.arithmetic.zero)
        for weight, overlap in terms:
            for outcome, probability in overlap.items():
                mixed[outcome] += weight * probability
        return dict(mixed)

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        """A species for each observation, group after group, by the predictive rule."""
        columns: Columns = ()
        labels = []
        for group in observation_groups(sizes):
            labels.append(chance.choose(self._next_draw(columns, len(sizes), group)))
            columns = with_observation(columns, sizes, group, labels[-1])
        return labels

    def draw_cost(self, sizes: Sizes) -> float:
        """Roughly how many steps `draw` takes."""
        size = sum(sizes)
        if not 6 < size < 10_000:  # A small sample has few states, and all are soon cached.
            return size**2
        each = max(self.cost(columns, sizes) for columns in _costly_classes(sizes))
        return size * min(size, 10) * each * self.arithmetic.step_cost(size) / _SHARING

    @memoized
    def _next_draw(self, columns: Columns, groups: int, group: int) -> list[Number]:
        sizes = row_sums(columns, groups)
        before, larger = self.peppf(columns, sizes), add(sizes, unit_column(group, groups))
        grown = [with_observation(columns, sizes, group, s) for s in range(len(columns) + 1)]
        return [self.peppf(after, larger) / before for after in grown]

    def latent_states(self, columns: Columns, sizes: Sizes) -> Iterator[tuple[Any, int]]:
        """The latent variables of the augmented pEPPF, each with its multiplicity."""
        raise _not_augmented()

    def latent_count(self, columns: Columns, sizes: Sizes) -> float:
        raise _not_augmented()

    def read_latent(self, latent: Any, columns: Columns, sizes: Sizes) -> Any:
        """A user's latent variables, checked against the counts."""
        raise _not_augmented()

    def augmented(self, columns: Columns, sizes: Sizes, latent: Any) -> Number:
        """The joint probability of one set partition and one latent state."""
        raise _not_augmented()

    def sum_augmented(self, columns: Columns, sizes: Sizes) -> Number:
        states = self.latent_states(columns, sizes)
        return self.arithmetic.sum(n * self.augmented(columns, sizes, state) for state, n in states)

    def measure(self) -> MeasureRule:
        """The first group's random measure, for a place where one measure is called for."""
        return _FirstGroup(self)


class MeasureRule(Rule):
    """One random measure, which all groups share."""

    @abstractmethod
    def eppf(self, blocks: Blocks) -> Number:
        """The EPPF of block sizes in descending order, of which there may be none."""

    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        return self.eppf(pooled(columns))

    def measure(self) -> MeasureRule:
        return self

    @memoized
    def species_in(self, size: int) -> Polynomial:
        """`species_polynomial` for this many observations."""
        return Rule.species_polynomial(self, (size,))

    def species_polynomial(self, sizes: Sizes) -> Polynomial:
        return self.species_in(sum(sizes))

    def blocks_cost(self, blocks: Blocks) -> float:
        return self.cost(tuple((n,) for n in blocks), (sum(blocks),)) if blocks else 0


class _FirstGroup(MeasureRule):
    def __init__(self, rule: Rule) -> None:
        super().__init__(rule.arithmetic)
        self._rule = rule

    @memoized
    def eppf(self, blocks: Blocks) -> Number:
        return self._rule.peppf(tuple((n,) for n in blocks), (sum(blocks),))

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        return self._rule.cost(tuple((n,) for n in pooled(columns)), (sum(sizes),))

    @memoized
    def species_in(self, size: int) -> Polynomial:
        return self._rule.species_polynomial((size,))

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        return self._rule.draw((sum(sizes),), chance)

    def draw_cost(self, sizes: Sizes) -> float:
        return self._rule.draw_cost((sum(sizes),))


def _costly_classes(sizes: Sizes) -> list[Columns]:
    """The two extremes of cost: one large species, and many small ones."""
    pairs = [
        unit_column(group, len(sizes), count)
        for group, size in enumerate(sizes)
        for count in [2] * (size // 2) + [1] * (size % 2)
    ]
    return [(sizes,), canonical(pairs)]


def _not_augmented() -> InputError:
    return InputError("only hierarchical, nested and additive processes have an augmented pEPPF")
