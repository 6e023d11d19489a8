"""What the letters of a statement about a count matrix are: its arrays, and their indices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import sympy

from exact_mssp.meaning import conventions
from exact_mssp.meaning.claims.uses import base_of
from exact_mssp.meaning.roles import Role, Shape
from exact_mssp.meaning.scope import Scope
from exact_mssp.quantities.construction import Latent
from exact_mssp.terms.discrete import ALL, Entry
from exact_mssp.terms.written import EVERY, Distinct, Given, Letter, Operator, Relation, Run, Words

COUNTS = (Role.FREQUENCY, Role.GROUP_SIZE)
LATENT_ROLES = {Latent.SEATING: Role.TABLE_COUNT, Latent.SOURCES: Role.SOURCE}


class Axis(Enum):
    """Names what an index runs over."""

    GROUPS = auto()
    SPECIES = auto()
    TABLES = auto()


def name_in(written: sympy.Expr) -> sympy.Expr:
    """Return the name in a list of names, or in one with a mark such as -ji above it."""
    inner = written.item if isinstance(written, Run) else written
    return inner.base if inner.is_Pow else inner


def left_out_mark(sides: Sequence[sympy.Expr]) -> sympy.Expr | None:
    """Return the -ji of a z^{-ji} that stands after a bar or beside the rest, or None.

    It is read as a power.
    """
    given = [x for part in sympy.Tuple(*sides).atoms(Operator, Given) for x in part.given]
    if Words("rest", []) in given:
        given = [x for x in sympy.Tuple(*sides).atoms(sympy.Pow) if isinstance(x.base, Letter)]
    marks = (x.exp for x in given if x.is_Pow and (-x.exp).is_Mul)
    return next((x for x in marks if all(y.is_Symbol for y in (-x).args)), None)


@dataclass(frozen=True)
class MatrixLetters:
    """Says what the letters of a statement about a count matrix are.

    `latent` is the letter of the latent array. `axes` has what each index runs over.
    """

    latent: str | None
    axes: dict[sympy.Expr, Axis]
    names_group_two: bool

    @classmethod
    def of(cls, scope: Scope, sides: Sequence[sympy.Expr]) -> MatrixLetters | None:
        """Return the letters of a statement, or None if it is not about a count matrix.

        It must have an array with two indices, or be about the data of several groups.
        """
        whole, kind = sympy.Tuple(*sides), getattr(scope.process, "latent", None)
        usual = [LATENT_ROLES[kind]] if kind in LATENT_ROLES else []
        values = whole.replace(
            lambda x: isinstance(x, (Operator, Given)) and not x.has(Distinct),
            lambda _: sympy.Dummy(),
        )
        roles = (*COUNTS, *usual, Role.TABLE_SIZE)
        letters = [x for x in sympy.ordered(values.atoms(Letter)) if scope.has(x, *roles)]
        subjects = [x for each in sympy.ordered(whole.atoms(Operator)) for x in each.subjects]
        asked = [x for x in sympy.Tuple(*subjects).atoms(Letter) if len(x.lower) == 2]
        is_of_groups = any(are_measures(scope, x) for x in subjects)
        is_of_groups |= any(map(_follows_its_group, asked))
        arrays = [letter for letter in letters if len(letter.lower) > 1]
        if not arrays and not (is_of_groups and _has_data(scope, whole)):
            return None
        axes = {
            letter.lower[0]: Axis.GROUPS for letter in (*arrays, *filter(_follows_its_group, asked))
        }
        axes |= {letter.lower[-1]: Axis.SPECIES for letter in arrays}
        for summed in (x for x in values.atoms(Entry) if len(x.indices) == 2):
            axes |= dict(zip(summed.indices, (Axis.GROUPS, Axis.SPECIES)))
        of_tables = (x for x in arrays if len(x.lower) == 3 or scope.has(x, Role.TABLE_SIZE))
        axes |= {letter.lower[1]: Axis.TABLES for letter in of_tables}
        entries = [*arrays, *(x for x in asked if axes.get(x.lower[1]) is Axis.SPECIES)]
        latent = next((x.base for x in entries if scope.has(x, *usual)), None)
        ranges = [x for each in whole.atoms(sympy.Sum, sympy.Product) for x in each.limits]
        # An index in an array shows what the end of its range is, in every other range too.
        ends = {last: axes[index] for index, _, last in ranges if index in axes and last.is_Symbol}
        for index, _, last in ranges:
            is_a_table = last == EVERY and _is_usually(index, Role.TABLE_INDEX)
            if (latent and base_of(last) == latent) or is_a_table:
                axes[index] = Axis.TABLES
            elif (
                axis := _by_its_name(index)
                if last == EVERY
                else ends.get(last) or _by_its_name(last)
            ):
                axes.setdefault(index, axis)
        is_two = any(last == 2 and axes.get(index) is Axis.GROUPS for index, _, last in ranges)
        is_two |= any(x.lower[:1] == (2,) and scope.has(x, *COUNTS) for x in whole.atoms(Letter))
        return cls(latent, {x: y for x, y in axes.items() if x is not ALL and x.is_Symbol}, is_two)

    def axis(self, index: sympy.Expr) -> Axis | None:
        return self.axes.get(index) or _by_its_name(index)


def _follows_its_group(draw: Letter) -> bool:
    """Return whether a draw's number has its group's index in it, as in X_{j,n_j+1}."""
    group, number = draw.lower
    return group.is_Symbol and any(x.lower == (group,) for x in number.atoms(Letter))


def are_measures(scope: Scope, written: sympy.Expr) -> bool:
    """Return whether a written formula compares two groups' measures."""
    sides = written.args[1:] if isinstance(written, Relation) else ()
    return bool(sides) and all(scope.has(side, Role.MEASURE) for side in sides)


def _has_data(scope: Scope, sides: sympy.Tuple) -> bool:
    """Return whether more than a parameter stands beside an event."""
    beside = (x for each in sides.atoms(Operator) for x in (*each.subjects[:-1], *each.given))
    return not all(scope.is_a_parameter(name_in(x)) for x in beside)


def _is_usually(index: sympy.Expr, role: Role) -> bool:
    return index.is_Symbol and conventions.is_usual(Shape(index.name), role)


def _by_its_name(index: sympy.Expr) -> Axis | None:
    if _is_usually(index, Role.GROUP_INDEX):
        return Axis.GROUPS
    return Axis.SPECIES if _is_usually(index, Role.SPECIES_INDEX) else None
