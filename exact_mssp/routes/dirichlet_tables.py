"""Computes the hierarchical Dirichlet process by its total number of tables t.

Its pEPPF is a_0^k / prod_j (a_j)_(n_j) x the sum over t of c_t a_1^t / (a_0)_t. The numbers c_t are
the coefficients of a product over species, which involves the parameters only through the ratios
a_j / a_1. So one product serves every step of a fit, and every size of a further sample.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy
from flint import arb, ctx

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.field import Field, T, balanced_product, memoized, remembered
from exact_mssp.arithmetic.jets import Jet, Jets, value_of
from exact_mssp.arithmetic.rationals import Rationals
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.pitman_yor import DP
from exact_mssp.partitions.counts import Column, Columns, Sizes, canonical
from exact_mssp.routes.further_samples import After, EveryOutcome
from exact_mssp.solving.solver import Peppf, Solver, Task, route

_FIRST_TERMS = 512


def _ratios(model: Any, sizes: Sizes) -> tuple[sympy.Expr, ...]:
    return tuple(
        model.groups[j].concentration / model.groups[0].concentration for j in range(len(sizes))
    )


def _is_dirichlet(model: Hierarchical, sizes: Sizes) -> bool:
    parts = (*model.groups.distinct(len(sizes)), model.base)
    if not any(sizes) or not all(isinstance(part, DP) for part in parts):
        return False
    return all(ratio.is_Rational for ratio in _ratios(model, sizes))


class _Seatings:
    """Gives the numbers c_t, from the `fewest` tables up: balls if `bits` is given, or exact."""

    def __init__(self, columns: Columns, ratios: tuple[sympy.Expr, ...], bits: int | None) -> None:
        self._field: Field[Any] = Balls(1) if bits else Rationals()
        self.fewest = sum(count > 0 for column in columns for count in column)
        self.length = sum(map(sum, columns)) - self.fewest + 1
        self._field.require(self.length**1.5 / 100, self.length, "the sum over tables")
        self._cells: dict[tuple[sympy.Expr, int], Any] = {}
        for ratio in set(ratios):
            counts = {n for column in columns for n, r in zip(column, ratios) if r == ratio}
            self._add_cells(ratio, counts)
        self.factors = [self._species(column, ratios) for column in columns]

    def _add_cells(self, ratio: sympy.Expr, counts: set[int]) -> None:
        """Store (ratio x)_n / x for each count n. Its coefficients are the ways to seat n."""
        polynomial, rate = self._field.polynomial, self._field.number(ratio)
        cell = polynomial([rate])
        for count in range(1, max(counts) + 1):
            if count in counts:
                self._cells[ratio, count] = cell
            cell = cell * polynomial([count, rate])

    def _species(self, column: Column, ratios: tuple[sympy.Expr, ...]) -> Any:
        """Return a species' factor. With t tables in all, the base gives it the weight (t - 1)!."""
        cells = [self._cells[ratio, count] for ratio, count in zip(ratios, column) if count]
        ways = enumerate(balanced_product(cells).coeffs(), len(cells))
        return self._field.polynomial([w * self._field.rising(1, t - 1) for t, w in ways])

    @memoized
    def first(self, count: int) -> list[Any]:
        """Return the first `count` of the numbers c_t."""

        def product(factors: Sequence[Any]) -> Any:
            if len(factors) == 1:
                return factors[0].truncate(count)
            return (product(factors[::2]) * product(factors[1::2])).truncate(count)

        return product(self.factors).coeffs()


_seatings = functools.lru_cache(maxsize=2)(_Seatings)


class _Tables(NamedTuple):
    """Holds the sum over tables, in which terms[i] is c_t a_1^t / (a_0)_t at t = fewest + i.

    `rest` contains the sum of the terms that are left out.
    """

    fewest: int
    terms: list[Any]
    rest: Any


def _terms(ways: Sequence[Any], fewest: int, alpha: T, alpha_0: T, field: Field[T]) -> list[T]:
    weight = field.power(alpha, fewest) / field.progression_product(alpha_0, fewest, field.one)
    terms = []
    for tables, count in enumerate(ways, fewest):
        terms.append(weight * count)
        weight = weight * alpha / (alpha_0 + tables)
    return terms


def _leading_tables(seatings: _Seatings, alpha: arb, alpha_0: arb) -> _Tables:
    """Return the leading terms of the sum over tables, with a bound on the rest.

    With real data, seatings with very many tables have a negligible share.

    From the first term left out, a_1^t / (a_0)_t grows by less than y = a_1 / (a_0 + s) a step, for
    any smaller s. So the product over species at y bounds the rest, best if s is the likeliest t.
    """
    fewest, count, balls = seatings.fewest, _FIRST_TERMS, Balls(1)
    while count < seatings.length:
        terms = _terms(seatings.first(count), fewest, alpha, alpha_0, balls)
        likeliest = max(range(count), key=lambda i: terms[i].mid())
        if terms[-1] < terms[likeliest] / arb(2) ** ctx.prec:
            y = (alpha / (alpha_0 + fewest + likeliest)).upper()
            weight = alpha ** (fewest + count) / alpha_0.rising(fewest + count)
            rest = weight / y**count * math.prod(factor(y) for factor in seatings.factors)
            if rest < terms[likeliest] / arb(2) ** (ctx.prec + 40):
                return _Tables(fewest, terms, arb(0, rest.abs_upper()))
        count *= 2
    return _Tables(
        fewest, _terms(seatings.first(seatings.length), fewest, alpha, alpha_0, balls), 0
    )


@remembered
def _tables(model: Any, columns: Columns, sizes: Sizes, field: Field[Any]) -> _Tables:
    alpha, alpha_0 = (field.number(part.concentration) for part in (model.groups[0], model.base))
    is_exact = not isinstance(field, (Balls, Jets))
    if is_exact:
        field.require(10 * sum(sizes), sum(sizes), "the sum over tables")
    seatings = _seatings(columns, _ratios(model, sizes), None if is_exact else ctx.prec)
    count, rest = seatings.length, 0
    if not is_exact:
        tables = _leading_tables(seatings, value_of(alpha), value_of(alpha_0))
        if isinstance(field, Balls):
            return tables
        count, rest = len(tables.terms), tables.rest
        # Each derivative multiplies a term by at most n / a, for n observations.
        for rate in (alpha, alpha_0):
            if isinstance(rate, Jet):
                bound = arb(0, ((sum(sizes) + 1) / rate.value).abs_upper())
                rest = rate.through(arb(1), bound, bound * bound) * rest
    fewest = seatings.fewest
    return _Tables(fewest, _terms(seatings.first(count), fewest, alpha, alpha_0, field), rest)


@route(Task.LIKELIHOOD, Hierarchical, when=_is_dirichlet)
def by_total_of_tables(model: Any, sizes: Sizes, solver: Solver[T]) -> Peppf[T]:
    def probability(columns: Columns) -> T:
        field, tables = solver.field, _tables(model, columns, sizes, solver.field)
        above = field.power(field.number(model.base.concentration), len(columns))
        below = (field.rising(model.groups[j].concentration, n) for j, n in enumerate(sizes))
        return (field.sum(tables.terms) + tables.rest) * above / field.product(below)

    return probability


class _ByNewTables(EveryOutcome[T]):
    """Computes a further sample of an HDP from the number of tables that it opens.

    A draw opens a table with a chance that depends only on its group's size. After t tables, the
    next serves a new species with chance a_0 / (a_0 + t) (Teh et al., 2006, Section 3.2).
    """

    def new_species_mean(self) -> T:
        at_least = [*itertools.accumulate(reversed(self._new_tables()[1:]))][::-1]
        return self._weighted_chances(at_least)

    def discovery(self, frequency: int, group: int) -> T:
        if frequency:
            return super().discovery(frequency, group)
        alpha = self.solver.field.number(self.model.groups[group].concentration)
        opens = alpha / (alpha + self.sizes[group] + self.more[group])
        return opens * self._weighted_chances(self._new_tables())

    def _new_tables(self) -> list[T]:
        """Return the law of the number of tables that the further sample opens."""
        field, more = self.solver.field, sum(self.more)
        work = f"a further sample of {more}"
        field.require(field.product_operations(min(more, 10**18), is_packed=False), more, work)
        draws = [field.polynomial([field.one])]
        for j, (size, further) in enumerate(zip(self.sizes, self.more)):
            alpha = field.number(self.model.groups[j].concentration)
            sizes = range(size, size + further)
            draws += [field.polynomial([n / (alpha + n), alpha / (alpha + n)]) for n in sizes]
        return balanced_product(draws).coeffs()

    def _weighted_chances(self, weights: list[T]) -> T:
        """Return the sum of weights[i] x P(the table after i new ones serves a new species)."""
        # A power of two, so that the points of a curve share their work.
        is_balls = isinstance(self.solver.field, Balls)
        count = 1 << len(weights).bit_length() if is_balls else len(weights)
        columns, field = canonical(self.columns), self.solver.field
        chances = _chances_of_new(self.model, columns, self.sizes, count, field) if weights else []
        return field.sum(weight * chance for weight, chance in zip(weights, chances))


@remembered
def _chances_of_new(
    model: Any, columns: Columns, sizes: Sizes, count: int, field: Field[T]
) -> list[T]:
    """Return E a_0 / (a_0 + t + i) given the counts, for each i < count, by one product."""
    fewest, terms, rest = _tables(model, columns, sizes, field)
    alpha_0, total = field.number(model.base.concentration), field.sum(terms) + rest
    chances = [alpha_0 / (alpha_0 + fewest + i) for i in range(len(terms) + count - 1)]
    sums = (field.polynomial(terms[::-1]) * field.polynomial(chances)).coeffs()
    return [(term + rest) / total for term in sums[len(terms) - 1 : len(terms) - 1 + count]]


@route(Task.FURTHER_SAMPLE, Hierarchical, when=_is_dirichlet)
def further_by_tables(model: Hierarchical, sizes: Sizes, solver: Solver[T]) -> After[T]:
    return functools.partial(_ByNewTables, model, sizes, solver)
