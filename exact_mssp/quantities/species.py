"""How many species a sample shows, and how many its groups share."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import sympy

from exact_mssp.arithmetic.base import Number
from exact_mssp.notation.sheet import Displayed, Sheet
from exact_mssp.partitions.classes import columns_within
from exact_mssp.partitions.counts import Columns, Sizes, as_rows
from exact_mssp.quantities.evaluation import Model, Read, evaluate
from exact_mssp.quantities.rule import Rule

Route = Callable[[Rule, Sizes], dict[Any, Number]]


class SpeciesCounts(NamedTuple):
    """The species in all, those seen in every group, and those seen in each group."""

    species: int
    shared: int
    by_group: tuple[int, ...]


class _Outcomes(dict[Any, sympy.Expr], Displayed):
    """Outcomes of probability 0 are not listed, but may be looked up."""

    def __init__(self, model: Model, sizes: Sizes, route: Route, digits: int | None) -> None:
        self._model, self._sizes, self._route, self._digits = model, sizes, route, digits
        self._unrounded: dict[Hashable, dict[Any, Number]] = {}

        def compute(rule: Rule, read: Read) -> dict[Any, sympy.Expr]:
            law = self._law(rule)
            return {k: read(law[k]) for k in sorted(law) if not rule.arithmetic.is_zero(law[k])}

        super().__init__(evaluate(model, len(sizes), compute, digits))

    def _law(self, rule: Rule) -> dict[Any, Number]:
        if (key := rule.arithmetic.identity()) not in self._unrounded:
            self._unrounded[key] = self._route(rule, self._sizes)
        return self._unrounded[key]

    def __missing__(self, outcome: Any) -> sympy.Expr:
        return sympy.S.Zero

    def _covariance(self, left: Callable[[Any], int], right: Callable[[Any], int]) -> sympy.Expr:
        if len(self) == 1:
            return self._expectation(lambda mean: mean(lambda _: 0))
        return self._expectation(
            lambda mean: mean(lambda k: left(k) * right(k)) - mean(left) * mean(right)
        )

    def _expectation(self, formula: Callable[[Any], Number]) -> sympy.Expr:
        # Not from the entries, which may have been rounded.
        def compute(rule: Rule, read: Read) -> sympy.Expr:
            law = self._law(rule)
            return read(formula(lambda f: rule.arithmetic.sum(f(k) * p for k, p in law.items())))

        return evaluate(self._model, len(self._sizes), compute, self._digits)


class CountLaw(_Outcomes):
    """A dict {count: probability}, with its mean and variance.

    >>> law = em.DP(1).species_count(3)
    >>> law, law.mean(), law.variance()
    ({1: 1/3, 2: 1/2, 3: 1/6}, 11/6, 17/36)
    """

    def mean(self) -> sympy.Expr:
        """The sum of k P(k)."""
        return self._expectation(lambda mean: mean(int))

    def variance(self) -> sympy.Expr:
        """The sum of k^2 P(k), less the squared mean."""
        return self._covariance(int, int)

    def sheet(self) -> Sheet:
        notes = [("mean", self.mean()), ("variance", self.variance())]
        return Sheet(("count", "probability"), list(self.items()), notes)


class JointCountLaw(_Outcomes):
    """A dict {SpeciesCounts: probability}. A statistic is a function of the `SpeciesCounts`.

    >>> law = em.DP(1).joint_count([1, 1])
    >>> law[1, 1, (1, 1)], law.mean(lambda counts: counts.shared)
    (1/2, 1/2)
    """

    def mean(self, statistic: Callable[[SpeciesCounts], int]) -> sympy.Expr:
        """The expected value of a statistic."""
        return self._expectation(lambda mean: mean(statistic))

    def covariance(
        self, left: Callable[[SpeciesCounts], int], right: Callable[[SpeciesCounts], int]
    ) -> sympy.Expr:
        """The covariance of two statistics; of one with itself, its variance."""
        return self._covariance(left, right)

    def sheet(self) -> Sheet:
        groups = [f"group {j}" for j in range(1, len(self._sizes) + 1)]
        rows = [(k.species, k.shared, *k.by_group, p) for k, p in self.items()]
        return Sheet(("species", "shared", *groups, "probability"), rows)


def species_route(rule: Rule, sizes: Sizes) -> dict[int, Number]:
    return dict(enumerate(rule.species_polynomial(sizes).coeffs()))


def shared_route(rule: Rule, sizes: Sizes) -> dict[int, Number]:
    if not all(sizes):
        return {0: rule.arithmetic.one}
    return rule.collect((counts.shared, p) for counts, p in joint_route(rule, sizes).items())


def joint_route(rule: Rule, sizes: Sizes) -> dict[SpeciesCounts, Number]:
    if len(sizes) == 1:
        return {SpeciesCounts(k, k, (k,)): p for k, p in species_route(rule, sizes).items()}
    if len(sizes) == 2:
        return {
            SpeciesCounts(both + first + second, both, (both + first, both + second)): p
            for (both, first, second), p in rule.overlap(sizes).items()
        }
    return rule.statistic_law(sizes, lambda columns: species_counts(columns, len(sizes)))


def species_counts(columns: Columns, groups: int) -> SpeciesCounts:
    by_group = tuple(len(row) - row.count(0) for row in as_rows(columns, groups))
    return SpeciesCounts(len(columns), sum(map(all, columns)), by_group)


def expected_shared(model: Model, sizes: Sizes, digits: int | None) -> sympy.Expr:
    """By inclusion and exclusion over the sets of groups, which needs no joint law."""

    def compute(rule: Rule, read: Read) -> sympy.Expr:
        if not all(sizes):
            return read(rule.arithmetic.zero)
        rule.require(2 ** len(sizes) * sum(sizes), sizes, "the expected number of shared species")
        return read(
            rule.arithmetic.sum(
                (-1) ** (sum(chosen) + 1) * k * p
                for chosen in columns_within((1,) * len(sizes))
                for k, p in species_route(rule, tuple(map(int.__mul__, sizes, chosen))).items()
            )
        )

    return evaluate(model, len(sizes), compute, digits)
