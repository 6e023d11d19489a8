"""The parameters of a declared model: their symbols, their values and priors, and their ranges."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import sympy

from exact_mssp.components.discrete_priors import Poisson
from exact_mssp.components.priors import Beta, Exponential, Gamma, LogNormal, Prior, Uniform
from exact_mssp.errors import InputError
from exact_mssp.meaning.conventions import Family, is_usual, role_by_its_word, without_marks
from exact_mssp.meaning.declared.names import GROUP, DeclaredNames, Name, law_of
from exact_mssp.meaning.roles import Role, Shape
from exact_mssp.models.pitman_yor import PY
from exact_mssp.models.process import Process
from exact_mssp.syntax.declarations import Declaration
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.terms.names import GREEK
from exact_mssp.terms.written import Letter, Listed, Relation, Term

# Each prior with the numbers of arguments that it takes. The second of a Poisson is its start.
_PRIORS: dict[Family | None, tuple[Any, tuple[int, ...]]] = {
    Family.BETA: (Beta, (2,)),
    Family.GAMMA: (Gamma, (2,)),
    Family.EXPONENTIAL: (Exponential, (1,)),
    Family.LOG_NORMAL: (LogNormal, (2,)),
    Family.UNIFORM: (Uniform, (2,)),
    Family.POISSON: (Poisson, (1, 2)),
}


class ParameterReader:
    """Turns written values into formulas, and keeps the name behind each symbol."""

    def __init__(
        self, table: DeclaredNames, known: Mapping[Shape, Role], is_discount_second: bool = False
    ) -> None:
        self._table, self._known, self._is_discount_second = table, known, is_discount_second
        # For each pair of parameters so far, whether it shows that its discount is second.
        self.orders: set[bool | None] = set()
        self.names: dict[sympy.Symbol, Name] = {}

    def formula(self, written: sympy.Expr, span: Span) -> sympy.Expr:
        def symbol(part: sympy.Expr) -> sympy.Symbol:
            name = Name.of(part)
            if part == GROUP:
                raise span.error("no parameter depends on the group's number; write a_1, a_2, ...")
            if isinstance(part, Letter) and part.upper:
                raise span.error(f"write the parameter's label as in {part.base}_0")
            if name is None or len(name.indices) > 1 or not all(map(_is_a_label, name.indices)):
                raise span.error(f"{name or 'this'} is no parameter of a model or of one group")
            self.names[found := sympy.Symbol(str(name))] = name
            return found

        for power in written.atoms(sympy.Pow):
            name = Name.of(power.base)
            if name and name.base != "e" and not power.exp.is_number:
                raise span.error(f"this may be a label; write it as in {name.base}_0")
        letters = {x: symbol(x) for x in written.atoms(Letter)}
        formula = written.xreplace(letters)
        if formula.has(Term, sympy.Sum, sympy.Product):
            raise span.error("a parameter here is not a number or a plain formula")
        return formula.xreplace({x: symbol(x) for x in formula.free_symbols - {*letters.values()}})

    def pitman_yor(self, written: Sequence[sympy.Expr], span: Span) -> PY:
        """Return the Pitman-Yor process of two written parameters.

        The discount is first, unless these two or another pair show that it is second.
        """
        first, second = (self.formula(each, span) for each in written)
        self.orders.add(shown := self._shows_discount_second(first, second))
        if self._is_discount_second if shown is None else shown:
            first, second = second, first
        return PY(discount=first, concentration=second)

    def _shows_discount_second(self, first: sympy.Expr, second: sympy.Expr) -> bool | None:
        for evidence in (self._is_known_as_a_discount, self._is_spelled_as_a_discount):
            if (one := evidence(first)) != (other := evidence(second)):
                return one is False or other is True
        return None

    def _is_known_as_a_discount(self, value: sympy.Expr) -> bool | None:
        """Return whether a value is known to be a discount, or None if nothing shows it.

        That is False if it may lie outside [0, 1), and True if it is declared to lie inside.
        """
        if value.is_number:
            return None if 0 <= value < 1 else False
        if not value.is_Symbol:
            return None
        if (role := self._known.get(self.names[value].shape)) in (
            Role.DISCOUNT,
            Role.CONCENTRATION,
        ):
            return role is Role.DISCOUNT
        if line := self._table.line(self.names[value]):
            if not line.is_drawn:
                return None if not line.value.is_number or 0 <= line.value < 1 else False
            return None if law_of(line.value) in (Family.BETA, Family.UNIFORM) else False
        return any(gap == 1 - value for gap, _ in self._stated_gaps()) or None

    def _is_spelled_as_a_discount(self, value: sympy.Expr) -> bool | None:
        if not value.is_Symbol:
            return None
        if role := role_by_its_word(self.names[value].base):
            return role is Role.DISCOUNT
        letter = without_marks(self.names[value].base)
        if is_usual(letter, Role.DISCOUNT):
            return True
        return False if is_usual(letter, Role.CONCENTRATION) else None

    def given_to(self, process: Process) -> Process:
        """Return the process with every value and prior that the text gives its parameters."""
        self._check_ranges(process)
        lines: dict[Name, Declaration] = {}
        while new := {name: x for name, x in self._declarations() if name not in lines}:
            lines |= new
            for line in new.values():  # This meets the parameters that they depend on.
                for value in getattr(line.value, "arguments", [line.value]):
                    self.formula(value, line.span)
        values = {
            x: self.formula(line.value, line.span) for x, line in lines.items() if not line.is_drawn
        }
        values = {x: values[x] for x in self._users_first(values)}
        for name, value in values.items():
            if name.is_per_group or _has(process, str(name)):
                process = process.with_parameters({str(name): value})
        numbers = [(sympy.Symbol(str(name)), value) for name, value in values.items()]
        priors = {str(x): self._prior(lines[x], numbers) for x in lines if lines[x].is_drawn}
        return process.with_parameters(priors)

    def _users_first(self, values: Mapping[Name, sympy.Expr]) -> Iterator[Name]:
        """Yield the names in the order in which their values are to be put in.

        A value goes in before those of the letters that it brings, and before its family's.
        """
        order: TopologicalSorter[Name] = TopologicalSorter(dict.fromkeys(values, ()))
        for name, value in values.items():
            brought = [self.names[x] for x in value.free_symbols]
            for other in values:
                is_in_a_family = _is_of_one_group(other) and Name(other.base, (GROUP,)) in brought
                is_its_family = _is_of_one_group(name) and other == Name(name.base, (GROUP,))
                if other in brought or is_in_a_family or is_its_family:
                    order.add(other, name)
        try:
            yield from order.static_order()
        except CycleError as error:
            raise InputError(f"the value of {error.args[1][0]} depends on its own") from None

    def _declarations(self) -> Iterator[tuple[Name, Declaration]]:
        """Yield each parameter met so far with its line, one group's before its family's."""
        for name in [*self.names.values()]:
            numbered = [
                own
                for own in self._table.lines
                if name.is_per_group and own.base == name.base and _is_of_one_group(own)
            ]
            if name.is_per_group and (family := self._table.line(name)):
                first = family.range_of(GROUP).first
                before = [x for x in numbered if (x.indices[0] - first).is_negative]
                if not first.is_Integer or first > 1 + len(before):
                    raise family.span.error(f"this declares only some of the {name}")
            yield from ((x, line) for x in (*numbered, name) if (line := self._table.line(x)))

    def _prior(self, line: Declaration, values: Sequence[tuple[sympy.Symbol, sympy.Expr]]) -> Prior:
        law, span = line.value, line.span
        if law_of(law) not in _PRIORS:
            known = ", ".join(kind.__name__ for kind, _ in _PRIORS.values())
            raise span.error(f"this is no prior for a parameter; there are {known}")
        kind, counts = _PRIORS[law_of(law)]
        if len(law.arguments) not in counts:
            raise span.error(f"{kind.__name__} takes {counts[0]} number(s)")
        return kind(*(self.formula(each, span).subs(values) for each in law.arguments))

    def _stated_gaps(self) -> Iterator[tuple[sympy.Expr, Span]]:
        """Yield each formula that a range says is not negative."""
        for stated, span in self._table.ranges:
            for lower, upper in _bounds(stated, span):
                yield self.formula(_in_groups(upper - lower), span), span

    def _check_ranges(self, process: Process) -> None:
        """Raise an error if the text narrows a parameter's range.

        A process has its whole domain, so a narrower range would be lost.
        """
        own = [x for each in process.parameters(2) for x, _ in each.domain.gaps(each.value)]
        symbols = {*process.symbols()}
        for stated, span in self._stated_gaps():
            gap = stated.xreplace(
                {x: sympy.Symbol(x.name.replace("_j", "_1")) for x in stated.free_symbols}
            )
            is_implied = any((gap - x).is_nonnegative for x in own)
            if gap.free_symbols & symbols and not is_implied:
                raise span.error("a model has its whole domain; put this range after a statement")


def _has(process: Process, name: str) -> bool:
    """Return whether the process has a parameter of this name.

    A value may be for a number in a prior, which the process does not have yet.
    """
    try:
        process.with_parameters({name: sympy.Symbol(name)})
    except InputError:
        return False
    return True


def _is_a_label(index: sympy.Expr) -> bool:
    return index == GROUP or index.is_Integer or (index.is_Symbol and index.name in GREEK)


def _is_of_one_group(name: Name) -> bool:
    return len(name.indices) == 1 and bool(name.indices[0].is_Integer and name.indices[0] > 0)


def _in_groups(written: sympy.Expr) -> sympy.Expr:
    """Return a formula from a range, with the group's index for any letter that is an index."""
    indices = {index for letter in written.atoms(Letter) for index in letter.lower}
    return written.xreplace({index: GROUP for index in indices if not _is_a_label(index)})


def _bounds(stated: Relation, span: Span) -> list[tuple[sympy.Expr, sympy.Expr]]:
    if stated.sign in ("<", "<="):
        return [(stated.left, stated.right)]
    if stated.sign in (">", ">="):
        return [(stated.right, stated.left)]
    if stated.sign == "∈" and isinstance(stated.right, Listed) and len(stated.right.items) == 2:
        lower, upper = stated.right.items
        if stated.right.bracket[0] in "([":
            pairs = [(lower, stated.left), (stated.left, upper)]
            return [pair for pair in pairs if not sympy.Tuple(*pair).has(sympy.oo, -sympy.oo)]
    raise span.error("this range is not understood; write it with <, or as an interval")
