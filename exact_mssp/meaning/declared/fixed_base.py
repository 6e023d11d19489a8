"""The fixed base of a declared model. There is one, with no atoms and nothing random in it."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from exact_mssp.meaning import conventions
from exact_mssp.meaning.conventions import Family
from exact_mssp.meaning.declared.measures import Diffuse
from exact_mssp.meaning.declared.names import GROUP, DeclaredNames, Name, law_of, names_in
from exact_mssp.meaning.roles import Role, Shape
from exact_mssp.syntax.declarations import DOTS
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.terms.written import Letter, Listed, NamedLaw


class FixedBase:
    """Checks that a declared model has one fixed base, and keeps the text's `names` for it."""

    def __init__(self, table: DeclaredNames) -> None:
        self._table = table
        self._written: set[sympy.Expr] = set()
        self.names: set[Name] = set()

    def named(self, name: Name, span: Span) -> Diffuse:
        """Return the base for a name that is undeclared, or declared as a law with a density."""
        self.names.add(name)
        line = self._table.line(name)
        return self.written(line.value, line.span) if line else self.written(name.written, span)

    def written(self, base: sympy.Expr, span: Span) -> Diffuse:
        if _has_atoms(base):
            raise span.error("a fixed base must have no atoms")
        self._written.add(base)
        if base.has(GROUP) or len(self._written) > 1:
            raise span.error(
                "a model has one fixed base. The partition does not depend on which, so write H"
            )
        if isinstance(base, NamedLaw):
            self._check_is_not_random(base)
        return Diffuse()

    def _check_is_not_random(self, value: sympy.Expr) -> None:
        for name in names_in(value):
            if (line := self._table.line(name)) is None:
                continue
            if line.is_drawn:
                raise line.span.error(
                    f"{name} makes the base random, which changes the measures' moments. "
                    "The partition does not depend on it, so leave this line out"
                )
            self._check_is_not_random(line.value)


def is_a_point_mass(written: sympy.Expr) -> bool:
    is_indexed = isinstance(written, Letter) and bool(written.lower)
    return is_indexed and conventions.is_usual(Shape(written.base), Role.POINT_MASS)


def _has_atoms(base: sympy.Expr) -> bool:
    is_on_a_set = law_of(base) is Family.UNIFORM and not _is_an_interval(base.arguments)
    return is_on_a_set or is_a_point_mass(base)


def _is_an_interval(ends: Sequence[sympy.Expr]) -> bool:
    if len(ends) == 1 and isinstance(ends[0], Listed) and ends[0].bracket[0] in "([":
        ends = ends[0].items
    return len(ends) == 2 and DOTS not in ends
