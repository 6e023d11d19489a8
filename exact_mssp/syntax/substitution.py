"""Puts known values into a written formula, and leaves its other letters as they are."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from exact_mssp.syntax.record import Met, OpenTerm, Operation, carry_out
from exact_mssp.syntax.tex.tree import Node
from exact_mssp.terms.discrete import Entry


class NameSubstitution:
    """Puts the values of known names into a written formula.

    `symbols` has the value of each name, and `arrays` the array that a letter stands for.
    """

    def __init__(self, symbols: Mapping[str, sympy.Expr], arrays: Mapping[str, str]) -> None:
        self._symbols, self._arrays = symbols, arrays
        self._values: dict[sympy.Basic, Any] = {}

    def bind(self, written: sympy.Basic, record: Iterable[Met], place: Node) -> sympy.Basic:
        """Return the formula with the values in. `record` is that of its reading."""
        self.follow(record)
        return carry_out(place, self.of, [written])

    def follow(self, record: Iterable[Met]) -> None:
        """Take each step again with the values in, so that its guards see them."""
        for met in record:
            if isinstance(met, Operation):
                value = carry_out(met.place, self._take_again, [met])
                if met.value.args:
                    self._values.setdefault(met.value, value)
            elif isinstance(met, OpenTerm):
                if isinstance(met.term, sympy.Integral):
                    self._check_may_hide(met.place)
                self.follow(met.parts)

    def _take_again(self, step: Operation) -> sympy.Expr:
        arguments = self.of(step.arguments)
        return step.value if arguments == step.arguments else step.operation(*arguments)

    def _check_may_hide(self, variable: Node) -> None:
        """Raise an error unless a variable of integration may have this name.

        It may have a symbol's name, if no other name brings that symbol in.
        """
        name, symbol = variable.text, sympy.Symbol(variable.text)
        spellings = [key for key, value in self._symbols.items() if value.has(symbol)]
        if self.of(symbol) != symbol or spellings not in ([], [name]):
            raise variable.error(f"{name} is already a name, so cannot be integrated")

    def of(self, written: Any) -> Any:
        """Return a written term with the values in. Only the steps followed are guarded."""
        if isinstance(written, list):
            return [self.of(each) for each in written]
        if not isinstance(written, sympy.Basic):
            return written
        if written not in self._values:
            self._values[written] = self._meaning(written)
        return self._values[written]

    def _meaning(self, written: sympy.Basic) -> sympy.Basic:
        if written.is_Symbol and not written.is_Dummy:
            return sympy.sympify(self._symbols.get(written.name, written), strict=True)
        parts = self.of([*written.args])
        if isinstance(written, Entry):
            return Entry(self._arrays.get(written.name, written.name), *parts[1:])
        return written if parts == [*written.args] else written.func(*parts)
