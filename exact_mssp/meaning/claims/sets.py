"""The sets of a statement, cut into disjoint cells. The masses of the cells are its parameters."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from exact_mssp.components.parameters import PROBABILITY, Parameter
from exact_mssp.errors import InputError
from exact_mssp.meaning import conventions
from exact_mssp.meaning.roles import Role, Shape
from exact_mssp.terms.written import Letter, Relation, SetOperation, Words

ANY_SET, EMPTY_SET = "A", sympy.Symbol("∅")
_MOST_OVERLAPPING = 3


def set_name(written: sympy.Expr) -> str | None:
    """Return the name of a set that is one letter, or None."""
    if isinstance(written, Words):
        return ANY_SET if written.meaning == "·" else None
    if _is_usually(written, Role.SET) and len(getattr(written, "lower", ())) == 1:
        return f"{written.base}_{written.lower[0]}"
    is_capital = isinstance(written, sympy.Symbol) and written.name[0].isupper()
    return written.name if is_capital and len(written.name) == 1 else None


def _is_usually(written: sympy.Expr, role: Role) -> bool:
    name = Shape.of(written) if isinstance(written, (Letter, sympy.Symbol)) else None
    return name is not None and conventions.is_usual(name, role)


def is_the_whole_space(written: sympy.Expr) -> bool:
    return written.is_Symbol and _is_usually(written, Role.SPACE)


def is_about_sets(condition: Relation) -> bool:
    """Return whether a condition says that one set lies in another, or that two are disjoint."""
    return condition.sign in "⊂⊃" or condition.right == EMPTY_SET


def _complemented(written: sympy.Expr) -> sympy.Expr | None:
    is_power = isinstance(written, sympy.Pow) and str(written.exp) in ("c", "C")
    return written.base if is_power else None


def set_names(written: sympy.Expr) -> list[str] | None:
    """Return the letters in a written set, or None if it is no set."""
    if isinstance(written, SetOperation):
        left, right = set_names(written.left), set_names(written.right)
        return None if left is None or right is None else left + right
    if (inner := _complemented(written)) is not None:
        return set_names(inner)
    if is_the_whole_space(written):
        return []
    return [name] if (name := set_name(written)) else None


@dataclass(frozen=True)
class Cells:
    """Cuts the space into cells, each of which is the part that lies in just some of the sets."""

    inside: Sequence[frozenset[str]] = (frozenset(),)
    masses: Sequence[sympy.Expr] = (sympy.S.One,)

    @classmethod
    def overlapping(cls, names: Sequence[str]) -> Cells:
        if len(names) > _MOST_OVERLAPPING:
            raise InputError(f"a statement may have up to {_MOST_OVERLAPPING} sets that overlap")
        sizes = range(1, len(names) + 1)
        subsets = [*(x for size in sizes for x in itertools.combinations(names, size)), ()]
        masses = [
            sympy.Add(
                *((-1) ** (len(x) - len(own)) * _mass_of(x) for x in subsets if {*own} <= {*x})
            )
            for own in subsets
        ]
        return cls([*map(frozenset, subsets)], masses)

    @classmethod
    def disjoint(
        cls, names: Sequence[str], masses: Sequence[sympy.Expr] = (), cover: bool = False
    ) -> Cells:
        own = [*masses] or [_mass_of([name]) for name in names]
        inside = [frozenset([name]) for name in names]
        if cover:
            return cls(inside, [*own[:-1], 1 - sympy.Add(*own[:-1])])
        return cls([*inside, frozenset()], [*own, 1 - sympy.Add(*own)])

    @classmethod
    def nested(cls, inner: str, outer: str) -> Cells:
        """Return the cells of two sets, of which one lies inside the other."""
        masses = [_mass_of([inner]), _mass_of([outer]) - _mass_of([inner]), 1 - _mass_of([outer])]
        return cls([frozenset([inner, outer]), frozenset([outer]), frozenset()], masses)

    @property
    def parameters(self) -> list[Parameter]:
        symbols = sorted(
            sympy.Tuple(*self.masses).free_symbols, key=lambda x: (len(x.name), x.name)
        )
        return [
            Parameter("a mass", mass, PROBABILITY) for mass in (*symbols, *self.masses) if symbols
        ]

    def of(self, written: sympy.Expr) -> list[int]:
        """Return the numbers of the cells that make up a written set."""
        return [cell for cell, own in enumerate(self.inside, 1) if _holds(written, own)]


def _mass_of(names: Sequence[str]) -> sympy.Expr:
    return sympy.Symbol(f"P_0({'∩'.join(names)})") if names else sympy.S.One


def _holds(written: sympy.Expr, inside: frozenset[str]) -> bool:
    if isinstance(written, SetOperation):
        left, right = _holds(written.left, inside), _holds(written.right, inside)
        return {"cap": left and right, "cup": left or right}.get(
            written.operation, left and not right
        )
    if (inner := _complemented(written)) is not None:
        return not _holds(inner, inside)
    return is_the_whole_space(written) or set_name(written) in inside
