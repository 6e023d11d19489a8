"""Sorts the cells of a count matrix into kinds, within each of which every tally is linear.

A kind gives each entry of a cell in terms of coordinates that are any whole numbers. A tally is the
sum of one coordinate, or of 1, over the cells of a kind in a row, in a column or in the whole.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import sympy
from sympy import Expr

from exact_mssp.proofs.algebra import NoProofError
from exact_mssp.proofs.arrays.factors import (
    CELL_COUNT,
    COLUMN,
    GROUP,
    LENGTHS,
    WHOLE,
    ArrayLevel,
    along_an_axis,
)
from exact_mssp.proofs.forms import At, Form
from exact_mssp.proofs.normal_form import normal_form
from exact_mssp.proofs.regions import UndeterminedError, coordinate
from exact_mssp.proofs.workings import Identity, Workings
from exact_mssp.terms.discrete import ALL, Entry, Indicator
from exact_mssp.terms.random import GROUPS, SPECIES

_MOST_PIECES = 600


class CellKind(NamedTuple):
    """Describes one kind of cell: `values` gives each entry's symbol in terms of coordinates."""

    values: Mapping[sympy.Symbol, Expr]

    @property
    def coordinates(self) -> tuple[sympy.Symbol, ...]:
        return tuple(sympy.ordered(sympy.Tuple(*self.values.values()).free_symbols))


class CellProver:
    """Sorts cells into kinds, and writes statistics of the counts as tallies of those kinds.

    It serves summands over the same `arrays`, whose factors in one cell are the `weights`. `groups`
    is the number of groups, if it is given. `others` are the factors at the other levels.
    """

    def __init__(
        self,
        workings: Workings,
        groups: int | None,
        arrays: Sequence[Entry],
        weights: Sequence[Expr],
        others: Expr,
    ) -> None:
        self._workings, self.groups = workings, groups
        self.level: ArrayLevel = frozenset([COLUMN] if groups else [GROUP, COLUMN])
        rows = range(1, groups + 1) if groups else [GROUP]
        counts = [Entry("n", j, COLUMN) for j in rows]
        latent = [x for x in arrays if x.free_symbols == self.level]
        self.vectors = [x for x in arrays if x not in latent]
        self.symbols = {entry: sympy.Dummy() for entry in (*counts, *latent)}
        self._counts = [self.symbols[entry] for entry in counts]
        start = {symbol: coordinate(i) for i, symbol in enumerate(self.symbols.values())}
        if not groups and sympy.Tuple(*weights).has(total := Entry("n", ALL, COLUMN)):
            self.symbols[total] = sympy.Dummy()
            start[self.symbols[total]] = start[self._counts[0]] + coordinate(len(start))
        self._everyone = self.symbols.get(Entry("n", ALL, COLUMN))
        self._weights = [*map(self.in_symbols, weights)]
        self._forms: dict[tuple[Expr, ...], Form] = {}
        self._tallies: dict[tuple[Any, ArrayLevel], sympy.Symbol] = {}
        self._show_that_none_is_negative([self.symbols[entry] for entry in latent], start)
        self.kinds = self._cut(start, self._conditions(sympy.Tuple(*weights, others)))
        # Cells that hold all of their column, if that is told apart. They stand for the column.
        self.lone_kinds = [
            x for x in self.kinds if x.values.get(self._everyone) == x.values[self._counts[0]]
        ]

    def in_symbols(self, factor: Expr) -> Expr:
        """Return a factor of one cell in the cell's symbols; it may depend on no other cell."""
        own = factor.xreplace(self.symbols)
        if own.has(Entry) or own.free_symbols & {GROUP, COLUMN, *LENGTHS.values()}:
            raise NoProofError
        return own

    def names(self, kind: CellKind) -> dict[Expr, Expr]:
        return {entry: kind.values[symbol] for entry, symbol in self.symbols.items()}

    def _form(self, part: Expr, kind: CellKind) -> Form:
        values = {x: value for x, value in kind.values.items() if x in part.free_symbols}
        if (key := (part, *values.values())) not in self._forms:
            region = self._workings.region(kind.coordinates)
            self._forms[key] = normal_form(At.of(part, values), region)
        return self._forms[key]

    def vanishes(self, weight: Expr, kind: CellKind) -> bool:
        """Return whether the weight is shown to be 0 in every cell of this kind.

        One factor that is 0 will do, as it does when a sum over arrays is written out.
        """
        for factor in sorted(sympy.Mul.make_args(weight), key=lambda x: x.func is not Indicator):
            with contextlib.suppress(NoProofError, UndeterminedError, ZeroDivisionError):
                if not factor.has(*self._workings.counted) and not self._form(factor, kind).terms:
                    return True
        return False

    def _show_that_none_is_negative(
        self, latent: Sequence[sympy.Symbol], start: Mapping[sympy.Symbol, Expr]
    ) -> None:
        for signs in itertools.islice(itertools.product((1, -1), repeat=len(latent)), 1, None):
            negative = {x: -1 - start[x] for x, sign in zip(latent, signs) if sign < 0}
            kind = CellKind({**start, **negative})
            for weight in self._weights:
                ranges = [x for x in sympy.Mul.make_args(weight) if isinstance(x, Indicator)]
                if not self.vanishes(sympy.Mul(*ranges), kind):
                    zero = At.of(sympy.Mul(*ranges), kind.values)
                    self._workings.show(Identity("", zero, kind.coordinates))

    def _conditions(self, factors: sympy.Tuple) -> list[Expr]:
        """Return all that may change its form from one cell to another."""
        found = [Indicator(symbol >= 1) for symbol in self.symbols.values()]
        for part in sympy.ordered(factors.atoms(Indicator, sympy.Min, sympy.Max)):
            last = {x.indices[-1] for x in part.atoms(Entry)} - {ALL}
            first = {x.indices[0] for x in part.atoms(Entry) if len(x.indices) == 2} - {ALL}
            usual = dict.fromkeys(last, COLUMN) | {x: GROUP for x in first if x.is_Symbol}
            with contextlib.suppress(NoProofError):
                found.append(self.in_symbols(part.xreplace(usual)))
        return found

    def _cut(
        self, start: Mapping[sympy.Symbol, Expr], conditions: Sequence[Expr]
    ) -> list[CellKind]:
        """Return the kinds of cell, cut so that no condition changes its form within one.

        Kinds in which every summand is 0 are left out, and so is an empty column.
        """
        pending, kinds = [CellKind(start)], list[CellKind]()
        for _ in range(_MOST_PIECES):
            if not pending:
                return kinds
            kind = pending.pop()
            column = self._counts if self.groups else [self._everyone]
            is_empty = all(kind.values.get(x) == 0 for x in column)
            if is_empty or all(self.vanishes(weight, kind) for weight in self._weights):
                continue
            try:
                for condition in conditions:
                    with contextlib.suppress(NoProofError):
                        self._form(condition, kind)
            except UndeterminedError as error:
                pending += [
                    CellKind({x: value.xreplace(change) for x, value in kind.values.items()})
                    for change in error.pieces()
                ]
            else:
                kinds.append(kind)
        raise NoProofError

    def _tally(self, of: Any, level: ArrayLevel) -> sympy.Symbol:
        """Return the symbol of a tally at this level.

        `of` is a kind's place with a coordinate or with 1, or else a vector.
        """
        return self._tallies.setdefault((of, level), sympy.Dummy())

    def is_tally(self, symbol: sympy.Symbol) -> bool:
        return symbol in (*self._tallies.values(), *LENGTHS.values(), CELL_COUNT)

    def in_tallies(self, linear: Expr, kind: CellKind) -> Expr:
        """Return, in one cell's tallies, this function if the cell is of that kind, and else 0."""
        constant = linear.xreplace(dict.fromkeys(kind.coordinates, sympy.S.Zero))
        place = self.kinds.index(kind)
        own = {x: self._tally((place, x), self.level) for x in kind.coordinates}
        return sympy.expand((linear - constant).xreplace(own) + constant * self._is_of(kind))

    def _is_of(self, kind: CellKind) -> Expr:
        """Return, in one cell's tallies, 1 if the cell is of this kind, and else 0.

        With any number of groups, the first kind is what the others leave, so that J k shows.
        """
        place = self.kinds.index(kind)
        if place or self.groups:
            return self._tally((place, 1), self.level)
        return 1 - sympy.Add(*map(self._is_of, self.kinds[1:]))

    def summed(self, linear: Expr, *axes: sympy.Symbol) -> Expr:
        """Return the sum of a linear function of tallies along these axes."""
        for axis in axes:
            sums = {
                symbol: self._tally(of, level - {axis})
                for (of, level), symbol in [*self._tallies.items()]
                if axis in level
            }
            sums |= {length: CELL_COUNT for other, length in LENGTHS.items() if other != axis}
            constant, slopes = self.linear_parts(linear)
            if not set(slopes) <= set(sums):
                raise NoProofError
            linear = constant * self.length(axis)
            linear += sympy.Add(*(slope * sums[symbol] for symbol, slope in slopes.items()))
        return sympy.expand(linear)

    def length(self, axis: sympy.Symbol) -> Expr:
        if not self.groups:
            return LENGTHS[axis]
        return sympy.Add(*(self._tally((i, 1), WHOLE) for i in range(len(self.kinds))))

    def linear_parts(self, linear: Expr) -> tuple[Expr, dict[sympy.Symbol, Expr]]:
        tallies = [x for x in sympy.ordered(linear.free_symbols) if self.is_tally(x)]
        if linear.has(Entry) or any(part.has(*tallies) for part in linear.atoms(sympy.Rel)):
            raise NoProofError
        slopes = {symbol: _slope(linear, symbol) for symbol in tallies}
        if any(slope.has(*tallies) for slope in slopes.values()):
            raise NoProofError
        return linear.xreplace(dict.fromkeys(tallies, sympy.S.Zero)), slopes

    def value(self, statistic: Expr) -> Expr:
        """Return a margin, a sum over groups or species, or a formula in those, in tallies."""
        if statistic.has(Entry) and statistic.free_symbols >= self.level:
            return self._of_a_cell(self.in_symbols(statistic))
        if statistic in self.vectors:
            return self._tally(statistic, frozenset([COLUMN]))
        if isinstance(statistic, Entry):
            axes = [axis for axis, x in zip((GROUP, COLUMN), statistic.indices) if x is ALL]
            places = (
                axis if x is ALL else x for axis, x in zip((GROUP, COLUMN), statistic.indices)
            )
            if statistic.name != "n" or len(statistic.indices) != 2 or not axes:
                raise NoProofError
            return self.summed(self.value(Entry("n", *places)), *axes)
        if is_statistic(statistic):
            body, axis = along_an_axis(statistic)
            if axis in (own := self.value(body)).free_symbols:
                raise NoProofError
            return self.summed(own, axis)
        if statistic == SPECIES:
            return self.length(COLUMN)
        return statistic.func(*map(self.value, statistic.args)) if statistic.args else statistic

    def _of_a_cell(self, body: Expr) -> Expr:
        terms = []
        for kind in self.kinds:
            try:
                linear = self._workings.algebra.expression(self._form(body, kind).rational())
            except UndeterminedError:
                raise NoProofError from None
            if any(linear.diff(x).has(*kind.coordinates) for x in kind.coordinates):
                raise NoProofError
            terms.append(self.in_tallies(linear, kind))
        return sympy.Add(*terms)

    def count_of(self, kind: CellKind, level: ArrayLevel = WHOLE) -> Expr:
        return self.summed(self._is_of(kind), *(self.level - level))

    def with_lone_cell(self, linear: Expr, kind: CellKind | None) -> Expr:
        """Return the function for a column whose observations are all in one cell of this kind.

        With no kind, it is for a column whose observations are in no one cell.
        """
        values: dict[Expr, Expr] = {}
        for own in self.kinds if kind else self.lone_kinds:
            for of in (1, *own.coordinates) if own.values[self._counts[0]] != 0 else ():
                tally = self._tally((self.kinds.index(own), of), frozenset([COLUMN]))
                values[tally] = sympy.S(of) * int(own == kind)
        return linear.xreplace(values)

    def in_all(self, linear: Expr) -> Expr:
        """Return the function with k split into the columns that are one cell, and the others."""
        lone = [self.count_of(kind) for kind in self.lone_kinds]
        others = self._others if self.has_wide_columns else 0
        return linear.xreplace({SPECIES: sympy.Add(*lone, others)} if lone else {})

    @property
    def has_wide_columns(self) -> bool:
        """Return whether some kind of cell is left for a column that is not one cell."""
        return any(map(self._is_beside_others, self.kinds))

    def without(self, linear: Expr, places: Collection[int]) -> Expr:
        """Return the function for counts in which no cell is of the kinds in these places."""
        absent = [(i, of) for i in places for of in (1, *self.kinds[i].coordinates)]
        return linear.xreplace({self._tally(of, WHOLE): sympy.S.Zero for of in absent})

    @property
    def _others(self) -> sympy.Symbol:
        return self._tally(SPECIES, WHOLE)

    def never_empty(self, level: ArrayLevel) -> list[Expr]:
        """Return tallies at this level that are at least 1: each group and species is seen."""
        seen = (self._of_a_cell(Indicator(count >= 1)) for count in self._counts)
        lengths = [] if self.groups else [GROUPS, SPECIES, CELL_COUNT]
        return [*(self.summed(each, *(self.level - level)) for each in seen), *lengths]

    def support(self, linear: Expr, level: ArrayLevel) -> Expr | None:
        """Return a count that is 0 only if the function is, or None if there is none.

        It counts the cells that add to the function, or their columns.
        """
        used = {of for (of, _), symbol in self._tallies.items() if linear.has(symbol)}
        own = [{(i, of) for of in (1, *kind.coordinates)} for i, kind in enumerate(self.kinds)]
        if not used <= set().union(*own) or linear.has(SPECIES, GROUPS, CELL_COUNT):
            return None
        counts = {
            self._others
            if self.lone_kinds and level == WHOLE and self._is_beside_others(kind)
            else self.count_of(kind, level)
            for kind, tallied in zip(self.kinds, own)
            if used & tallied
        }
        return sympy.Add(*counts)

    def _is_beside_others(self, kind: CellKind) -> bool:
        return kind not in self.lone_kinds and kind.values[self._counts[0]] != 0


def is_statistic(part: sympy.Basic) -> bool:
    """Return whether the part is a margin, or a sum whose index is that of an entry."""
    if isinstance(part, sympy.Sum):
        return any(part.variables[-1] in entry.indices for entry in part.atoms(Entry))
    return isinstance(part, Entry)


def _slope(total: Expr, symbol: sympy.Symbol) -> Expr:
    """Return the derivative of a sum in the symbol.

    Most terms lack the symbol or are a multiple of it, and `diff` is slow.
    """
    parts = (
        x.as_independent(symbol, as_Add=False) for x in sympy.Add.make_args(total) if x.has(symbol)
    )
    return sympy.Add(
        *(front if rest == symbol else front * rest.diff(symbol) for front, rest in parts)
    )
