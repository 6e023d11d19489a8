"""What a column of a table holds: a quantity with its arguments, or any term of a statement."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import sympy

from exact_mssp.errors import InputError
from exact_mssp.models.process import Process
from exact_mssp.quantities.named import quantity_name
from exact_mssp.syntax.arguments import quantity_arguments

_NAMED = re.compile(r"([A-Za-z][A-Za-z_ -]*?)((?:\s+(?:--\w+[ =]|\w+=)\S+)*)")
_ARGUMENT = re.compile(r"(?:--(\w+)[ =]|(\w+)=)(\S+)")


class QuantityColumn(NamedTuple):
    """Says what a column holds. `name` is that of a quantity, unless the column `is_a_term`."""

    name: str
    arguments: dict[str, Any]
    is_a_term: bool = False

    @classmethod
    def read(cls, text: str) -> QuantityColumn:
        """Read a column from a quantity's name with its arguments, or from a term.

        >>> QuantityColumn.read("shared_mean sizes=2,3").arguments
        {'sizes': [2, 3]}
        """
        if not isinstance(text, str):
            raise InputError(f"a column is {text!r}, but must be a quantity's name or a term")
        if not (named := _NAMED.fullmatch(text.strip())):
            return cls(text.strip().strip("$"), {}, is_a_term=True)
        given = {one or other: x for one, other, x in _ARGUMENT.findall(named[2])}
        return cls(quantity_name(named[1]), quantity_arguments(given, mark=""))

    def value(self, process: Process) -> sympy.Expr:
        return process.formula(self.name, **self.arguments)
