"""The table of declared names. G_j declares a whole family, and G_0 one name of its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy

from exact_mssp.meaning.conventions import LAWS, Family
from exact_mssp.meaning.roles import Shape
from exact_mssp.syntax.declarations import DOTS, Declaration, Declarations
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.terms.names import clash_of_forms
from exact_mssp.terms.written import Letter, NamedLaw, Run

# The index of a family of groups, whatever letter the text has for it.
GROUP = sympy.Dummy("j")


class Name(NamedTuple):
    """A `Name` is a letter with its indices, as a declaration has it."""

    base: str
    indices: tuple[sympy.Expr, ...] = ()

    @classmethod
    def of(cls, written: sympy.Expr) -> Name | None:
        if isinstance(written, Letter) and not written.upper:
            # A label is part of the name: α_top and α_low are two parameters.
            base = written.base if written.lower else written.spelling
            return cls(base.replace("bold", ""), tuple(written.lower))
        return cls(written.name.replace("bold", "")) if written.is_Symbol else None

    @property
    def written(self) -> sympy.Expr:
        return Letter(self.base, str(self), self.indices, [])

    @property
    def shape(self) -> Shape:
        return Shape.of(self.written) or Shape(self.base)

    @property
    def is_per_group(self) -> bool:
        return any(index.has(GROUP) for index in self.indices)

    def without(self, index: sympy.Expr) -> Name:
        """Return the vector that this name is an entry of, along this index."""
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


def law_of(value: sympy.Expr) -> Family | None:
    return LAWS.get(value.name) if isinstance(value, NamedLaw) else None


class DeclaredNames:
    """Finds the declaration of a name."""

    def __init__(self, declarations: Declarations) -> None:
        self.ranges = declarations.ranges
        self.lines: dict[Name, Declaration] = {}
        # For weights from sticks, which are declared entry by entry.
        self.entries: dict[Name, Name] = {}
        for written in declarations.lines:
            name = self._add(as_one_name(written))
            if (entry := Name.of(written.name)) and entry != name:
                self.entries[name] = entry
        for name in [*self.lines]:
            self._split_among_members(name)
        if problem := clash_of_forms(self.text):
            raise declarations.lines[-1].span.error(problem)

    @property
    def text(self) -> str:
        return "; ".join(dict.fromkeys(line.span.text for line in self.lines.values()))

    def _add(self, line: Declaration) -> Name:
        if (name := Name.of(line.name)) is None:
            raise line.span.error("a declaration starts with the one name that it declares")
        is_a_last_stick = not line.is_drawn and line.value == 1
        others = (
            x
            for x, own in self.lines.items()
            if is_a_last_stick == (not own.is_drawn and own.value == 1)
        )
        if name in self.lines or any(_shape(name) == _shape(other) for other in others):
            raise line.span.error(f"{name} is declared twice, so its law is not known")
        self.lines[name] = line
        return name

    def _split_among_members(self, name: Name) -> None:
        """Split X_j ~ G_j into a line for each of G_1, G_2, ..., if each is declared apart."""
        line = self.lines[name]
        family = Name.of(line.value) if line.is_drawn else None
        if family is None or len(family.indices) != 1 or self.declared_as(family):
            return
        (index,) = family.indices
        stated = line.range_of(index)
        numbers = sorted(x.indices[0] for x in self.members(family) if x in self.lines)
        if not numbers or index not in name.indices:
            return
        is_whole = numbers == [*range(1, len(numbers) + 1)] and stated.first == 1
        if not is_whole or (stated.last.is_Integer and stated.last != len(numbers)):
            raise line.span.error(f"the {family} that are declared are not those of groups 1 to J")
        del self.lines[name]
        for values in ({index: number} for number in numbers):
            own, value = line.name.xreplace(values), line.value.xreplace(values)
            self._add(replace(line, name=own, value=value))

    def members(self, family: Name) -> list[Name]:
        """Return the names in a family that the text singles out, as G_1 among the G_j."""

        def is_a_member(name: Name) -> bool:
            if name.base != family.base or len(name.indices) != len(family.indices):
                return False
            pairs = zip(family.indices, name.indices)
            return any(own.is_Symbol and x.is_Integer and x > 0 for own, x in pairs)

        used = (x for line in self.lines.values() for x in names_in(line.value))
        return [*dict.fromkeys(filter(is_a_member, [*self.lines, *used]))]

    def size_of(self, family: Name) -> sympy.Expr | None:
        """Return the end of the range of a family with one index, if the text gives one."""
        line = self.line(family) if len(family.indices) == 1 else None
        last = line.range_of(family.indices[0]).last if line else sympy.oo
        return None if last == sympy.oo else last

    def check_is_alike(self, family: Name, span: Span) -> None:
        """Raise an error unless one line declares all of a family alike, from the first on."""
        for member in self.members(family):
            raise span.error(
                f"{member} is singled out among the {family}; declare them all alike, or one by one"
            )
        if (declared := self.declared_as(family)) is not None:
            line = self.lines[declared]
            if any(line.range_of(index).first not in (0, 1) for index in declared.indices):
                raise line.span.error(f"this declares only some of the {family}")

    def declared_as(self, name: Name) -> Name | None:
        """Return the name in the table that covers a name: its own, or that of its family."""
        fitting = [own for own in self.lines if self._covers(own, name)]
        drawn = [own for own in fitting if self.lines[own].is_drawn or own == name]

        def numbers(own: Name) -> int:
            return sum(index.is_Integer for index in own.indices)

        return max(
            [x for x in fitting if numbers(x)] or drawn or fitting, key=numbers, default=None
        )

    def line(self, name: Name) -> Declaration | None:
        """Return a name's declaration, with its own indices in place of its family's."""
        if (declared := self.declared_as(name)) is None:
            return None
        line = self.lines[declared]
        indices = {x: y for x, y in zip(declared.indices, name.indices) if x.is_Symbol}
        over = {indices.get(index, index): each for index, each in line.over.items()}
        return replace(line, value=line.value.xreplace(indices), over=over)

    def _covers(self, declared: Name, name: Name) -> bool:
        def fits(own: sympy.Expr, index: sympy.Expr) -> bool:
            if not own.is_Symbol:
                return bool(own == index)
            return index != 0 or self.lines[declared].range_of(own).first == 0

        is_alike = declared.base == name.base and len(declared.indices) == len(name.indices)
        return is_alike and all(map(fits, declared.indices, name.indices))

    def used_by(self, name: Name) -> set[Name]:
        """Return the declared names in a name's value. An entry stands for its vector."""
        found = (
            self.declared_as(own)
            for used in names_in(self.lines[name].value)
            for own in (used, *(used.without(x) for x in used.indices if x.is_Dummy))
        )
        return {declared for declared in found if declared is not None}


def _shape(name: Name) -> tuple[str, Sequence[sympy.Expr | None]]:
    return name.base, [None if index.is_Symbol else index for index in name.indices]


def as_one_name(line: Declaration) -> Declaration:
    """Take K - 1 ~ Poisson(a) as a law of K, and the weights that sticks give as one vector."""
    shift, rest = line.name.as_coeff_Add()
    if shift and law_of(line.value) is Family.POISSON:
        law = NamedLaw(line.value.name, [*line.value.arguments, -shift], [])
        return replace(line, name=rest, value=law)
    if law_of(line.value) is Family.CATEGORICAL:
        return _with_weights_as_a_vector(line)
    name, products = Name.of(line.name), line.value.atoms(sympy.Product)
    if name is None or line.is_drawn or len(products) != 1:
        return line
    last = products.pop().limits[0][2] + 1
    return replace(line, name=name.without(last).written) if last in name.indices else line


def _with_weights_as_a_vector(line: Declaration) -> Declaration:
    """Take Cat(w_1, ..., w_K) as Cat(w), with the length K."""
    arguments = [*line.value.arguments]
    trials = [arguments.pop(0)] if arguments[:1] == [1] else []
    if [*map(type, arguments)] == [Run] and (run := arguments[0]):
        arguments = [run.item.xreplace({run.index: end}) for end in (run.first, run.last)]
        arguments.insert(1, DOTS)
    entries = [Name.of(each) for each in arguments if each != DOTS]
    names = [name for name in entries if name and name.indices]
    if len(arguments) < 2 or not names or names != entries:
        return line
    vectors = {Name(name.base, name.indices[:-1]) for name in names}
    numbers = [name.indices[-1] for name in names]
    before = arguments.index(DOTS) if DOTS in arguments else len(arguments)
    if len(vectors) > 1 or not before or numbers[:before] != [*range(1, before + 1)]:
        raise line.span.error("a label's weights are one whole vector, as in Cat(w_1, ..., w_K)")
    law = NamedLaw(line.value.name, [*trials, vectors.pop().written], [])
    return replace(line, value=law, length=None if arguments[-1] == DOTS else numbers[-1])
