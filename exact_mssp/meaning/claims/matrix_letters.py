"""What the letters of a statement about a count matrix are: its arrays, and their indices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import sympy

from exact_mssp.meaning.claims.roles import base_of, is_a_random_measure, plain_base
from exact_mssp.quantities.construction import Latent
from exact_mssp.terms.discrete import ALL
from exact_mssp.terms.names import GREEK
from exact_mssp.terms.written import EVERY, Comparison, Given, Letter, Operator, Run

COUNTS = ("n", "N", "c")
LATENT_LETTERS = {
    Latent.SEATING: ("m", "t", "ell", "l", "T", "M"),
    Latent.SOURCES: ("z", "r", "b", "s", "zeta", "xi"),
}
_GROUP_LETTERS, _SPECIES_LETTERS = ("j", "J", "i", "I"), ("k", "K", "d", "D", "h")


class Axis(Enum):
    GROUPS = auto()
    SPECIES = auto()
    TABLES = auto()


def letter_of(written: Any) -> str:
    """Of a name, a list of them, or one with a mark such as -ji above it."""
    inner = written.item if isinstance(written, Run) else written
    return plain_base(base_of(inner.base if inner.is_Pow else inner) or "")


def left_out_mark(sides: Sequence[Any]) -> sympy.Expr | None:
    """The -ji of a z^{-ji} that stands after a bar. It is read as a power."""
    given = (x for part in sympy.Tuple(*sides).atoms(Operator, Given) for x in part.given)
    marks = (x.exp for x in given if x.is_Pow and (-x.exp).is_Mul)
    return next((x for x in marks if all(y.is_Symbol for y in (-x).args)), None)


@dataclass(frozen=True)
class MatrixLetters:
    """`latent` is the letter of the latent array. `axes` has what each index runs over."""

    latent: str | None
    axes: dict[sympy.Expr, Axis]
    names_group_two: bool

    @classmethod
    def of(cls, sides: Sequence[Any], kind: Latent | None) -> MatrixLetters | None:
        """None unless it has an array with two indices, or is about the data of several groups."""
        whole, usual = sympy.Tuple(*sides), LATENT_LETTERS.get(kind, ()) if kind else ()
        values = whole.replace(lambda x: isinstance(x, (Operator, Given)), lambda _: sympy.Dummy())
        letters = [
            x for x in sympy.ordered(values.atoms(Letter)) if x.base in (*COUNTS, *usual, "q")
        ]
        subjects = [x for each in sympy.ordered(whole.atoms(Operator)) for x in each.subjects]
        asked = [x for x in sympy.Tuple(*subjects).atoms(Letter) if len(x.lower) == 2]
        is_of_groups = any(map(are_measures, subjects)) or any(map(_follows_its_group, asked))
        arrays = [letter for letter in letters if len(letter.lower) > 1]
        if not arrays and not (is_of_groups and _has_data(whole)):
            return None
        axes = {
            letter.lower[0]: Axis.GROUPS for letter in (*arrays, *filter(_follows_its_group, asked))
        }
        axes |= {letter.lower[-1]: Axis.SPECIES for letter in arrays}
        axes |= {x.lower[1]: Axis.TABLES for x in arrays if len(x.lower) == 3 or x.base == "q"}
        entries = [*arrays, *(x for x in asked if axes.get(x.lower[1]) is Axis.SPECIES)]
        latent = next((x.base for x in entries if x.base in usual), None)
        ranges = [x for each in whole.atoms(sympy.Sum, sympy.Product) for x in each.limits]
        # An index in an array shows what the end of its range is, in every other range too.
        ends = {last: axes[index] for index, _, last in ranges if index in axes and last.is_Symbol}
        for index, _, last in ranges:
            if (latent and base_of(last) == latent) or (last == EVERY and index.name == "t"):
                axes[index] = Axis.TABLES
            elif (
                axis := _by_its_name(index)
                if last == EVERY
                else ends.get(last) or _by_its_name(last)
            ):
                axes.setdefault(index, axis)
        is_two = any(last == 2 and axes.get(index) is Axis.GROUPS for index, _, last in ranges)
        is_two |= any(x.lower[:1] == (2,) and letter_of(x) in COUNTS for x in whole.atoms(Letter))
        return cls(latent, {x: y for x, y in axes.items() if x is not ALL and x.is_Symbol}, is_two)

    def axis(self, index: sympy.Expr) -> Axis | None:
        return self.axes.get(index) or _by_its_name(index)


def _follows_its_group(draw: Letter) -> bool:
    """As X_{j,n_j+1} does."""
    group, number = draw.lower
    return group.is_Symbol and any(x.lower == (group,) for x in number.atoms(Letter))


def are_measures(written: Any) -> bool:
    """Whether it compares two groups' measures."""
    return isinstance(written, Comparison) and all(map(is_a_random_measure, written.args[1:]))


def _has_data(sides: sympy.Tuple) -> bool:
    """Whether more than a parameter stands beside an event."""
    beside = (x for each in sides.atoms(Operator) for x in (*each.subjects[:-1], *each.given))
    return any(letter_of(x) not in GREEK for x in beside)


def _by_its_name(index: sympy.Expr) -> Axis | None:
    name = index.name if index.is_Symbol else ""
    if name in _GROUP_LETTERS:
        return Axis.GROUPS
    return Axis.SPECIES if name in _SPECIES_LETTERS else None
