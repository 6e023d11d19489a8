"""Writes the factors of a row, a column or the whole in coordinates that are any whole numbers.

The coordinates are a basis of the statistics that the factors use. So the counts reach only a part
of their range, and an identity on all of it is true of the counts.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy
from flint import fmpq_mat
from sympy import Expr

from exact_mssp.arithmetic.rationals import from_fmpq, to_fmpq
from exact_mssp.proofs.algebra import NoProofError
from exact_mssp.proofs.arrays.cells import CellKind, CellProver, is_statistic
from exact_mssp.proofs.arrays.factors import CELL_COUNT, COLUMN, GROUP, WHOLE, ArrayLevel
from exact_mssp.proofs.forms import At
from exact_mssp.proofs.regions import coordinate
from exact_mssp.terms.discrete import Entry, Indicator
from exact_mssp.terms.random import GROUPS, SPECIES


class MarginFactor(NamedTuple):
    """Holds a factor of a row, a column or the whole.

    It is `formula` times each base of the `powers` raised to a linear function of tallies.
    """

    formula: Expr
    powers: Sequence[tuple[Expr, Expr]] = ()
    # The places of the kinds of cell that make it 0.
    barred: frozenset[int] = frozenset()


class Margins:
    """Chooses coordinates for some factors at one level, and writes the factors in them."""

    def __init__(
        self, cells: CellProver, level: ArrayLevel, factors: Sequence[MarginFactor]
    ) -> None:
        self._cells, self._level = cells, level
        self._barred = frozenset.intersection(*(factor.barred for factor in factors))
        self._never_empty = [*filter(None, map(self._here, cells.never_empty(level)))]
        formulas = sympy.Tuple(*(factor.formula for factor in factors))
        self._statistics = {each: self._here(cells.value(each)) for each in _statistics(formulas)}
        sums = [each.xreplace(self._statistics) for each in _linear_parts(formulas)]
        values = (*self._statistics.values(), *sums, *map(self._barred_cells, factors))
        used = [form for value in values for form in self._forms(sympy.expand(value))]
        exponents = [self._here(x) for factor in factors for _, x in factor.powers]
        every = sympy.Tuple(*used, *exponents).free_symbols
        self._tallies = [*sympy.ordered(filter(cells.is_tally, every))]
        self._used = [*dict.fromkeys(used)]
        basis = self._basis()
        # Each coordinate, as a function of the tallies.
        self.coordinates = {coordinate(i): x - self._least(x) for i, x in enumerate(basis)}
        shifted = [new + self._least(each) for new, each in zip(self.coordinates, basis)]
        rows = self._matrix(basis).inv().tolist() if basis else []
        self._values = {
            tally: sympy.Add(*(from_fmpq(x) * each for x, each in zip(row, shifted)))
            for tally, row in zip(self._tallies, rows)
        }

    def _here(self, linear: Expr) -> Expr:
        """Return a linear function of tallies as it is at this level.

        A column that is one cell has been compared with the cells.
        """
        if self._level == WHOLE:
            return self._cells.without(self._cells.in_all(linear), self._barred)
        return self._cells.with_lone_cell(linear, None)

    def _barred_cells(self, factor: MarginFactor) -> Expr:
        counts = (self._cells.count_of(self._cells.kinds[place]) for place in factor.barred)
        return self._here(sympy.Add(*counts))

    def summed(self, exponent: Expr) -> Expr:
        """Return the sum of 1, or of a coordinate, over all these rows or columns."""
        (axis,), cells = self._level, self._cells
        constant, rest = exponent.xreplace(self.coordinates).as_coeff_Add()
        lone = [cells.count_of(kind, self._level) for kind in cells.lone_kinds if axis == COLUMN]
        return cells.summed(rest + constant * (1 - sympy.Add(*lone)), axis)

    def _forms(self, value: Expr) -> list[Expr]:
        """Return the linear forms in the tallies, with plain numbers, that make up a statistic.

        A statistic such as n - k sigma has one for each parameter.
        """
        found: dict[Expr, Expr] = {}
        for tally, slope in self._cells.linear_parts(value)[1].items():
            for parameter, number in sympy.expand(slope).as_coefficients_dict().items():
                found[parameter] = found.get(parameter, 0) + number * tally
        return [-form if _is_a_count(-form) else form for form in found.values()]

    def _matrix(self, forms: Sequence[Expr]) -> fmpq_mat:
        rows = (form.as_coefficients_dict() for form in forms)
        entries = [to_fmpq(row[x]) if x in row else 0 for row in rows for x in self._tallies]
        return fmpq_mat(len(forms), len(self._tallies), entries)

    def _basis(self) -> list[Expr]:
        """Return a basis of the linear forms in the tallies, the smallest first.

        Differences are among them, so that t <= n is kept as n = t + a.
        """
        gaps = [one - other for one, other in itertools.permutations(self._used, 2)]
        counts = sorted(filter(_is_a_count, [*self._used, *gaps]), key=_weight)
        basis: list[Expr] = []
        for form in (*counts, *self._tallies):
            if self._matrix([*basis, form]).rank() > len(basis):
                basis.append(form)
        return basis

    def _least(self, form: Expr) -> int:
        return int(any(form == each or _is_a_count(form - each) for each in self._never_empty))

    def _in_coordinates(self, linear: Expr) -> Expr:
        return sympy.expand(linear.xreplace(self._values))

    @property
    def names(self) -> dict[Expr, Expr]:
        return {x: self._in_coordinates(value) for x, value in self._statistics.items()}

    def written(self, factor: MarginFactor) -> Expr:
        exponents: dict[Expr, Expr] = {}
        for base, exponent in factor.powers:
            for part in sympy.Mul.make_args(base):
                root, times = part.as_base_exp() if part.as_base_exp()[1].is_Integer else (part, 1)
                exponents[root] = exponents.get(root, 0) + times * self._in_coordinates(
                    self._here(exponent)
                )
        powers = [At.of(base ** sympy.expand(x), {}) for base, x in exponents.items() if base != 1]
        zero = Indicator(self._in_coordinates(self._barred_cells(factor)) <= 0)
        scale, formula = factor.formula.as_coeff_Mul()
        return sympy.Mul(scale, zero, _with_values(formula, self.names), *powers)

    def possible(self) -> Expr:
        """Return an indicator that is 0 where the coordinates give what no counts do.

        That is no observation, or some observations in no cell.
        """
        conditions = []
        for form in filter(_is_a_count, self._used):
            value, support = self._in_coordinates(form), self._cells.support(form, self._level)
            if self._least(form) > value.as_coeff_Add()[0]:
                conditions.append(value >= 1)
            support = support and self._here(support)
            if support in self._used and support != form and not self._least(support):
                conditions.append((self._in_coordinates(support) >= 1) | (value <= 0))
        return sympy.Mul(*map(Indicator, conditions))


def in_a_lone_cell(column: Expr, cells: CellProver, kind: CellKind) -> Expr:
    """Return the factor of a column, if all its observations are in one cell of this kind."""
    values = {x: cells.with_lone_cell(cells.value(x), kind) for x in _statistics(column)}
    if any(map(cells.is_tally, sympy.Tuple(*values.values()).free_symbols)):
        raise NoProofError
    return _with_values(column, values)


def _with_values(formula: Expr, values: dict[Expr, Expr]) -> Expr:
    own = {statistic: sympy.Dummy() for statistic in _statistics(formula)}
    formula = formula.xreplace(own)
    if formula.has(Entry) or formula.free_symbols & {GROUP, COLUMN}:
        raise NoProofError
    return At.of(formula, {symbol: values[statistic] for statistic, symbol in own.items()})


def _linear_parts(part: sympy.Basic) -> Iterator[Expr]:
    """Yield sums and differences of statistics, such as the species that are no group's own."""
    if isinstance(part, sympy.Rel):
        part = part.lhs - part.rhs
    if isinstance(part, sympy.Add):
        terms = part.as_coefficients_dict()
        yield sympy.Add(*(number * x for x, number in terms.items() if _statistics(x) == [x]))
    for each in () if is_statistic(part) else part.args:
        yield from _linear_parts(each)


def _statistics(part: sympy.Basic) -> list[Expr]:
    if is_statistic(part) or part in (SPECIES, GROUPS, CELL_COUNT):
        return [part]
    return [*dict.fromkeys(found for each in part.args for found in _statistics(each))]


def _is_a_count(form: Expr) -> bool:
    numbers = form.as_coefficients_dict().values()
    return form != 0 and all(number.is_Integer and number > 0 for number in numbers)


def _weight(form: Expr) -> Expr:
    return sum(form.as_coefficients_dict().values())
