"""Proves that two formulas in the counts n_{j,d} are equal, summand by summand and level by level.

Two ways to arrange one product differ at each level by powers, such as a^t, that the one has here
and the other a level above. Those are guessed from a few values, shown to be right, and carried
up. What is left is an identity in the totals. Every step is an identity in a few whole numbers.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import sympy
from sympy import Expr

from exact_mssp.proofs.algebra import NoProofError
from exact_mssp.proofs.arrays.cells import CellProver
from exact_mssp.proofs.arrays.factors import (
    COLUMN,
    GROUP,
    WHOLE,
    ArrayLevel,
    ArraySummand,
    over,
    summands_of,
)
from exact_mssp.proofs.arrays.margins import MarginFactor, Margins, in_a_lone_cell
from exact_mssp.proofs.forms import At, kernel_product
from exact_mssp.proofs.normal_form import normal_form
from exact_mssp.proofs.workings import Identity, Workings
from exact_mssp.terms.discrete import Entry, Indicator

Powers = list[tuple[Expr, Expr]]

_MOST_ORDERS, _MOST_POINTS = 2, 30
_ROLES = {GROUP: "The factors of one group", COLUMN: "The factors of one species"}


def show_equal(
    formula: Expr,
    known: Expr,
    groups: int | None,
    parameters: Mapping[str, Expr],
    workings: Workings,
    keeps_arrays: bool = False,
) -> None:
    """Show that two formulas in the counts are equal, or raise `NoProofError`.

    That is for all counts in which each group and species is seen. `groups` is the number of
    groups, if given. Entries of n have two indices. `parameters` has such as alpha_1 by name, for
    entries alpha_j. With `keeps_arrays`, the summands must be equal as they stand, with no array
    renamed or changed.
    """
    own, wanted = summands_of(formula, groups), summands_of(known, groups)
    wanted = [x._replace(body=-x.body).renamed(range(len(x.arrays))) for x in wanted]

    def show(summands: list[ArraySummand]) -> None:
        for arrays, alike in sympy.sift([*wanted, *summands], lambda x: x.arrays).items():
            _Comparison(alike, arrays, groups, parameters, workings).show_zero()

    as_they_stand = [[each.renamed(range(len(each.arrays))) for each in own]]
    ways = as_they_stand if keeps_arrays else _with_other_arrays(own, wanted, groups)
    if not any(workings.succeeds(functools.partial(show, way)) for way in ways):
        raise NoProofError


def _with_other_arrays(
    own: list[ArraySummand], wanted: list[ArraySummand], groups: int | None
) -> Iterator[list[ArraySummand]]:
    """Yield the summands rewritten in several ways, over arrays that may be those wanted."""
    most = max(len(each.arrays) for each in own)
    is_spread = groups and most == 1 < groups == max(len(each.arrays) for each in wanted)
    rows, wanted_rows = (max(side, key=lambda x: len(x.arrays)).rows() for side in (own, wanted))
    orders = sorted(
        itertools.permutations(range(most)),
        key=lambda order: sum(rows[i] != x for i, x in zip(order, wanted_rows)),
    )
    for order in orders[:_MOST_ORDERS]:
        renamed = [x.renamed([i for i in order if i < len(x.arrays)]) for x in own]
        for way in (renamed, [*map(_flipped, renamed)])[: 1 + bool(most)]:
            yield [_spread(each, groups) for each in way] if groups and is_spread else way


def _flipped(summand: ArraySummand) -> ArraySummand:
    """Return the summand with each entry x of its arrays replaced by 1 - x.

    An entry that is 1 for the shared measure in one formula may be 1 for a group's own in another.
    """
    return summand.with_entries(summand.arrays, lambda entry: 1 - entry)


def _spread(summand: ArraySummand, groups: int) -> ArraySummand:
    """Return the summand with its one vector split into one for each group.

    An entry goes to the first group that has the species.
    """
    if not summand.arrays:
        return summand
    arrays = [Entry(f"group {j}", COLUMN) for j in range(1, groups + 1)]
    spread = summand.with_entries(
        arrays, lambda entry: sympy.Add(*(Entry(x.name, *entry.indices) for x in arrays))
    )
    placed = sympy.S.One
    for j, array in enumerate(arrays, 1):
        earlier = sympy.Add(*(Entry("n", i, COLUMN) for i in range(1, j)))
        is_first = (Entry("n", j, COLUMN) >= 1) & (earlier <= 0)
        placed *= Indicator(sympy.Eq(array, 0) | is_first)
    body = spread.body * over(sympy.Product, placed, [COLUMN])
    return spread._replace(body=body).renamed(range(groups))


@dataclass
class _Class:
    """Holds summands that differ only in the whole.

    `cells` has a weight for each kind, by its place.
    """

    levels: Mapping[ArrayLevel, Expr]
    cells: dict[int, Expr] = field(default_factory=dict)
    wholes: list[MarginFactor] = field(default_factory=list)


class _Comparison:
    """Shows that some summands over the same arrays total 0."""

    def __init__(
        self,
        summands: Sequence[ArraySummand],
        arrays: Sequence[Entry],
        groups: int | None,
        parameters: Mapping[str, Expr],
        workings: Workings,
    ) -> None:
        self._workings, self._parameters = workings, parameters
        self._own_parameters: dict[Expr, Expr] = {}
        self._written = sympy.Tuple(*(each.body for each in summands))
        self._summands = [self._with_parameters(each, arrays) for each in summands]
        level = frozenset([COLUMN] if groups else [GROUP, COLUMN])
        weights = [each[level] for each in self._summands]
        others = sympy.Tuple(*(x for each in self._summands for x in each.values()))
        self._cells = CellProver(workings, groups, arrays, weights, others)

    def _with_parameters(
        self, summand: ArraySummand, arrays: Sequence[Entry]
    ) -> dict[ArrayLevel, Expr]:
        """Return the summand's factor at each level, with values for its parameters' entries.

        A group's own parameter is written as the first group's, which stands for any.
        """
        levels, names = summand.levels(), {"n", *(array.name for array in arrays)}
        for level, factor in [*levels.items()]:
            for entry in (x for x in factor.atoms(Entry) if x.name not in names):
                number = 1 if entry.indices == (GROUP,) else entry.indices[0]
                value = self._parameters.get(f"{entry.name}_{number}")
                if value is None or len(entry.indices) > 1:
                    raise NoProofError
                if entry.indices == (GROUP,) and value.free_symbols:
                    if GROUP not in level or not value.is_Symbol or self._written.has(value):
                        raise NoProofError
                    self._own_parameters[value] = entry
                levels[level] = levels[level].xreplace({entry: value})
        return levels

    def show_zero(self) -> None:
        classes: list[_Class] = []
        for levels in self._summands:
            self._show_that_no_vector_is_negative(levels[frozenset([COLUMN])])
            joins = (functools.partial(self._join, levels, each) for each in classes)
            if not any(map(self._workings.succeeds, joins)):
                classes.append(_Class(levels))
                self._join(levels, classes[-1])
        for each in classes:
            # Summands that are 0 for the same counts mostly cancel among themselves.
            parts = [*sympy.sift(each.wholes, lambda whole: whole.barred).values()]
            by_parts = functools.partial(self._show_wholes, parts)
            if len(parts) == 1 or not self._workings.succeeds(by_parts):
                self._show_wholes([each.wholes])

    def _show_wholes(self, parts: Sequence[Sequence[MarginFactor]]) -> None:
        for wholes in parts:
            margins = Margins(self._cells, WHOLE, wholes)
            zero = margins.possible() * At.of(sympy.Add(*map(margins.written, wholes)), {})
            role = "What is left of the two is equal"
            self._workings.show(Identity(role, zero, tuple(margins.coordinates), margins.names))

    def _show_that_no_vector_is_negative(self, column: Expr) -> None:
        """Show, for each vector in turn, that a negative entry makes the summand 0.

        `CellProver` shows the same of the arrays that have an entry in each cell.
        """
        vectors = self._cells.vectors
        for place, vector in enumerate(vectors):
            ranges = (x for x in sympy.Mul.make_args(column) if isinstance(x, Indicator))
            later = [x.args[0] for x in vectors[place + 1 :]]
            own = sympy.Mul(*(x for x in ranges if x.has(vector) and not x.has(*later)))
            factor = MarginFactor(own.xreplace({vector: -1 - vector}))
            margins = Margins(self._cells, frozenset([COLUMN]), [factor])
            self._workings.show(Identity("", margins.written(factor), tuple(margins.coordinates)))

    def _join(self, levels: Mapping[ArrayLevel, Expr], like: _Class) -> None:
        cells, weights, barred = self._cells, dict(like.cells), set()
        weight = cells.in_symbols(levels[cells.level])
        powers: Powers = []
        for place, kind in enumerate(cells.kinds):
            if cells.vanishes(weight, kind):
                barred.add(place)
                continue
            own = At.of(weight, kind.values)
            if kind in cells.lone_kinds:
                own *= in_a_lone_cell(levels[frozenset([COLUMN])], cells, kind)
            role = "The factors of one species" if cells.groups else "The factors of one count"
            identity = Identity(role, own, kind.coordinates, cells.names(kind))
            found = self._powers(identity, weights.setdefault(place, own))
            powers += [(base, cells.summed(cells.in_tallies(x, kind), COLUMN)) for base, x in found]
        for axis in () if cells.groups else (GROUP, COLUMN):
            level = frozenset([axis])
            own_powers, others = (powers, []) if axis == GROUP else ([], powers)
            found = self._of_a_line(
                MarginFactor(levels[level], own_powers), like.levels[level], axis
            )
            powers = [*others, *found]
        like.cells = weights
        like.wholes.append(MarginFactor(levels[WHOLE], powers, frozenset(barred)))

    def _of_a_line(self, factor: MarginFactor, like: Expr, axis: sympy.Symbol) -> Powers:
        """Return the powers by which the product over all rows, or all columns, differs."""
        if factor == MarginFactor(like, []) or (
            axis == COLUMN and not self._cells.has_wide_columns
        ):
            return []
        margins = Margins(self._cells, frozenset([axis]), [factor, MarginFactor(like)])
        own, other = margins.written(factor), margins.written(MarginFactor(like))
        identity = Identity(_ROLES[axis], own, tuple(margins.coordinates), margins.names)
        powers = self._powers(identity, other, margins.possible())
        if any(base.has(*self._own_parameters) for base, _ in powers):
            raise NoProofError
        return [(base, margins.summed(exponent)) for base, exponent in powers]

    def _powers(self, of: Identity, like: Expr, where: Expr = sympy.S.One) -> Powers:
        """Show that a factor is `like` times powers, each of 1 or a coordinate; return those."""
        if of.zero == like:
            return []
        coordinates = of.coordinates

        @functools.cache
        def ratio(point: tuple[int, ...]) -> Expr | None:
            above, below = (self._value(x, dict(zip(coordinates, point))) for x in (of.zero, like))
            return None if above is None or below is None else above / below

        def points() -> Iterator[tuple[int, ...]]:
            every = itertools.product((1, 0, 2), repeat=len(coordinates))
            return (x for x in itertools.islice(every, _MOST_POINTS) if ratio(x) is not None)

        def base(place: int) -> Expr:
            pairs = ((x, (*x[:place], x[place] + 1, *x[place + 1 :])) for x in points())
            steps = (ratio(y) / ratio(x) for x, y in pairs if ratio(y) is not None)  # type: ignore[operator]
            return next(steps, sympy.S.One)

        bases = [*map(base, range(len(coordinates)))]
        scales = (ratio(x) / sympy.Mul(*map(sympy.Pow, bases, x)) for x in points())
        found = [(next(scales, sympy.S.One), sympy.S.One), *zip(bases, coordinates)]
        powers = [pair for pair in found if pair[0] != 1]
        zero = of.zero - like * sympy.Mul(*(At.of(x**y, {}) for x, y in powers))
        role = f"{of.role} agree{', but for powers that are carried out' if powers else ''}"
        self._workings.show(Identity(role, where * At.of(zero, {}), coordinates, of.names))
        return powers

    def _value(self, factor: Expr, point: Mapping[sympy.Symbol, int]) -> Expr | None:
        """Return the factor at the point, for a guess; None if it is 0, or not one product."""
        with contextlib.suppress(NoProofError, ZeroDivisionError):
            form = normal_form(At.of(factor, point), self._workings.formal_region())
            kernels, coefficient = form.only_term()
            return self._workings.algebra.expression(coefficient) * kernel_product(kernels)
        return None
