"""The table of declared names. G_j declares a whole family, and G_0 one name of its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy

from exact_mssp.meaning.conventions import LAWS, Family, without_bold
from exact_mssp.reading.declarations import Declaration, Declarations
from exact_mssp.terms.written import Law, Letter

# The index of a family of groups, whatever letter the text has for it.
GROUP = sympy.Dummy("j")


class Name(NamedTuple):
    """A letter with its indices."""

    base: str
    indices: tuple[sympy.Expr, ...] = ()

    @classmethod
    def of(cls, written: sympy.Expr) -> Name | None:
        if isinstance(written, Letter) and not written.upper:
            return cls(without_bold(written.base), tuple(written.lower))
        return cls(without_bold(written.name)) if written.is_Symbol else None

    @property
    def written(self) -> sympy.Expr:
        return Letter(self.base, str(self), self.indices, [])

    @property
    def is_per_group(self) -> bool:
        return any(index.has(GROUP) for index in self.indices)

    def without(self, index: sympy.Expr) -> Name:
        """Return the vector that it is an entry of."""
        return Name(self.base, tuple(x for x in self.indices if x != index))

    def __str__(self) -> str:
        indices = (x.name if x.is_Symbol else str(Name.of(x) or x) for x in self.indices)
        return "_".join(filter(None, [self.base, ",".join(indices)]))


def names_in(value: sympy.Basic) -> Iterator[Name]:
    """Yield every name in a value, and those in its indices."""
    if isinstance(value, sympy.Expr) and (name := Name.of(value)):
        yield name
    for part in value.args:
        yield from names_in(part)


def pattern_of(name: Name) -> str:
    """Return G_0 for that one name, and G for a family or a vector, whatever its indices."""
    is_one_name = name.indices and all(index.is_Integer for index in name.indices)
    return str(name) if is_one_name else name.base


def law_of(value: sympy.Expr) -> Family | None:
    return LAWS.get(value.name) if isinstance(value, Law) else None


class Table:
    """Finds the declaration of a name."""

    def __init__(self, declarations: Declarations) -> None:
        self.ranges, self._from_zero = declarations.ranges, declarations.from_zero
        self.lines: dict[Name, Declaration] = {}
        for line in map(_as_one_name, declarations.lines):
            if (name := Name.of(line.name)) is None:
                raise line.span.error("a declaration starts with the one name that it declares")
            if any(_shape(name) == _shape(other) for other in self.lines):
                raise line.span.error(f"{name} is declared twice, so its law is not known")
            self.lines[name] = line

    def declared_as(self, name: Name) -> Name | None:
        """Return the name in the table that covers it: its own, or that of its family."""
        fitting = [own for own in self.lines if self._covers(own, name)]
        return max(fitting, key=lambda own: sum(x.is_Integer for x in own.indices), default=None)

    def line(self, name: Name) -> Declaration | None:
        """Return its declaration, with its own indices in place of those of its family."""
        if (declared := self.declared_as(name)) is None:
            return None
        line = self.lines[declared]
        indices = {x: y for x, y in zip(declared.indices, name.indices) if x.is_Symbol}
        return replace(line, value=line.value.xreplace(indices))

    def _covers(self, declared: Name, name: Name) -> bool:
        def fits(own: sympy.Expr, index: sympy.Expr) -> bool:
            if not own.is_Symbol:
                return bool(own == index)
            return index != 0 or own.name in self._from_zero

        is_alike = declared.base == name.base and len(declared.indices) == len(name.indices)
        return is_alike and all(map(fits, declared.indices, name.indices))

    def used_by(self, name: Name) -> set[Name]:
        """Return the declared names in its value. An entry of a vector stands for the vector."""
        found = (
            self.declared_as(own)
            for used in names_in(self.lines[name].value)
            for own in (used, *(used.without(x) for x in used.indices if x.is_Dummy))
        )
        return {declared for declared in found if declared is not None}


def _shape(name: Name) -> tuple[str, Sequence[sympy.Expr | None]]:
    return name.base, [None if index.is_Symbol else index for index in name.indices]


def _as_one_name(line: Declaration) -> Declaration:
    """Take K - 1 ~ Poisson(a) as a law of K, and the weights that sticks give as one vector."""
    shift, rest = line.name.as_coeff_Add()
    if shift and law_of(line.value) is Family.POISSON:
        law = Law(line.value.name, [*line.value.arguments, -shift], [])
        return replace(line, name=rest, value=law)
    name, products = Name.of(line.name), line.value.atoms(sympy.Product)
    if name is None or line.is_drawn or len(products) != 1:
        return line
    last = products.pop().limits[0][2] + 1
    return replace(line, name=name.without(last).written) if last in name.indices else line
