"""The parameters of a declared model: their symbols, their values and priors, and their ranges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import sympy

from exact_mssp.components.discrete_priors import Poisson
from exact_mssp.components.priors import Beta, Exponential, Gamma, LogNormal, Prior, Uniform
from exact_mssp.errors import InputError
from exact_mssp.meaning.conventions import Family, is_usually_a_discount
from exact_mssp.meaning.names import GROUP, Name, Table, law_of
from exact_mssp.models.pitman_yor import PY
from exact_mssp.models.process import Process
from exact_mssp.reading.tex.tokens import Span
from exact_mssp.terms.names import GREEK
from exact_mssp.terms.written import Comparison, Letter, Listed, Term

# Each prior with the numbers of arguments that it takes. The second of a Poisson is its start.
_PRIORS: dict[Family | None, tuple[Any, tuple[int, ...]]] = {
    Family.BETA: (Beta, (2,)),
    Family.GAMMA: (Gamma, (2,)),
    Family.EXPONENTIAL: (Exponential, (1,)),
    Family.LOG_NORMAL: (LogNormal, (2,)),
    Family.UNIFORM: (Uniform, (2,)),
    Family.POISSON: (Poisson, (1, 2)),
}


class Parameters:
    """Turns written values into formulas, and keeps the name behind each symbol."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.names: dict[sympy.Symbol, Name] = {}

    def formula(self, written: sympy.Expr, span: Span) -> sympy.Expr:
        def symbol(part: sympy.Expr) -> sympy.Symbol:
            name = Name.of(part)
            if name is None or len(name.indices) > 1 or not all(map(_is_a_label, name.indices)):
                raise span.error(f"{name or 'this'} is no parameter of a model or of one group")
            self.names[found := sympy.Symbol(str(name))] = name
            return found

        letters = {x: symbol(x) for x in written.atoms(Letter)}
        formula = written.xreplace(letters)
        if formula.has(Term, sympy.Sum, sympy.Product):
            raise span.error("a parameter here is not a number or a plain formula")
        return formula.xreplace({x: symbol(x) for x in formula.free_symbols - {*letters.values()}})

    def pitman_yor(self, written: Sequence[sympy.Expr], span: Span) -> PY:
        """The discount is first, unless what is known of the two says that it is second."""
        first, second = (self.formula(each, span) for each in written)
        for evidence in (self._is_known_as_a_discount, self._is_spelled_as_a_discount):
            if (one := evidence(first)) != (other := evidence(second)):
                if one is False or other is True:
                    first, second = second, first
                break
        return PY(discount=first, concentration=second)

    def _is_known_as_a_discount(self, value: sympy.Expr) -> bool | None:
        """Return False if it may lie outside [0, 1), and True if it is declared to lie inside."""
        if value.is_number:
            return None if 0 <= value < 1 else False
        if not value.is_Symbol:
            return None
        if line := self._table.line(self.names[value]):
            if not line.is_drawn:
                return None if not line.value.is_number or 0 <= line.value < 1 else False
            return None if law_of(line.value) in (Family.BETA, Family.UNIFORM) else False
        return any(gap == 1 - value for gap, _ in self._stated_gaps()) or None

    def _is_spelled_as_a_discount(self, value: sympy.Expr) -> bool | None:
        return is_usually_a_discount(self.names[value].base) if value.is_Symbol else None

    def given_to(self, process: Process) -> Process:
        """Return the process with every value and prior that the text gives its parameters."""
        self._check_ranges(process)
        done: set[Name] = set()
        priors: dict[str, Prior] = {}
        while lines := {name: x for name, x in self._declarations() if name not in done}:
            done |= {*lines}
            for name, line in lines.items():
                if line.is_drawn:
                    priors[str(name)] = self._prior(line.value, line.span)
                else:
                    process = _with(process, str(name), self.formula(line.value, line.span))
        values = {x: y for x, y in process.assigned.items() if x not in priors}
        later = {
            str(name): self.formula(line.value, line.span)
            for name, line in self._declarations()
            if not line.is_drawn and str(name) not in values and not name.is_per_group
        }
        process = process.with_parameters(priors)
        return process.with_parameters({x: y for x, y in later.items() if _has(process, x)})

    def _declarations(self) -> Iterator[tuple[Name, Any]]:
        """Yield those of the parameters met so far. One group's own comes before its family's."""
        for name in [*self.names.values()]:
            numbered = [
                own
                for own in self._table.lines
                if name.is_per_group and own.base == name.base and _is_of_one_group(own)
            ]
            yield from ((x, line) for x in (*numbered, name) if (line := self._table.line(x)))

    def _prior(self, law: sympy.Expr, span: Span) -> Prior:
        if law_of(law) not in _PRIORS:
            known = ", ".join(kind.__name__ for kind, _ in _PRIORS.values())
            raise span.error(f"this is no prior for a parameter; there are {known}")
        kind, counts = _PRIORS[law_of(law)]
        if len(law.arguments) not in counts:
            raise span.error(f"{kind.__name__} takes {counts[0]} number(s)")
        return kind(*(self.formula(each, span) for each in law.arguments))

    def _stated_gaps(self) -> Iterator[tuple[sympy.Expr, Span]]:
        """Yield each formula that a range says is not negative."""
        for stated, span in self._table.ranges:
            for lower, upper in _bounds(stated, span):
                yield self.formula(_in_groups(upper - lower), span), span

    def _check_ranges(self, process: Process) -> None:
        """A process has its whole domain, so a narrower range would be lost."""
        own = [x for each in process.parameters(2) for x, _ in each.domain.gaps(each.value)]
        symbols = {*process.symbols()}
        for stated, span in self._stated_gaps():
            gap = stated.xreplace(
                {x: sympy.Symbol(x.name.replace("_j", "_1")) for x in stated.free_symbols}
            )
            is_implied = any((gap - x).is_nonnegative for x in own)
            if gap.free_symbols & symbols and not is_implied:
                raise span.error("a model has its whole domain; put this range after a statement")


def _with(process: Process, name: str, value: sympy.Expr) -> Process:
    return process.with_parameters({name: value}) if _has(process, name) else process


def _has(process: Process, name: str) -> bool:
    """A value may be for a number in a prior, which the process does not have yet."""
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
    """In a range, any letter for an index stands for the group."""
    indices = {index for letter in written.atoms(Letter) for index in letter.lower}
    return written.xreplace({index: GROUP for index in indices if not _is_a_label(index)})


def _bounds(stated: Comparison, span: Span) -> list[tuple[sympy.Expr, sympy.Expr]]:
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
