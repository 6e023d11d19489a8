"""Puts values in the place of symbols. A subscript j stands for every group's number."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import sympy

from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import stored


def group_number(name: str) -> int | None:
    """Return the group that a name is for: 2 for alpha_2, but None for alpha_0, which has none."""
    base, _, subscript = name.rpartition("_")
    return int(subscript) or None if base and subscript.isdecimal() else None


def with_subscript(name: str, subscript: int | str) -> str:
    return f"{name.rpartition('_')[0]}_{subscript}"


def governing_name(name: str, given: Collection[str]) -> str | None:
    """Return the given name that sets a symbol: its own, or alpha_j for alpha_2; else None."""
    if name not in given and group_number(name):
        name = with_subscript(name, "j")
    return name if name in given else None


@stored
@dataclass(frozen=True)
class Substitution(Value):
    """Puts values in the place of symbols, by name.

    A name whose value is None stays as it is. With `group`, that number replaces the subscript j.
    """

    values: Mapping[str, sympy.Expr | None] = field(default_factory=dict)
    group: int | None = None

    def __call__(self, target: Any) -> Any:
        """Return the formula or the component with the values put into it."""
        if not isinstance(target, sympy.Expr):
            return target.substituted(self)
        return target.xreplace({symbol: self._value(symbol) for symbol in target.free_symbols})

    def _value(self, symbol: sympy.Symbol) -> sympy.Expr:
        name = governing_name(symbol.name, self.values)
        if name is None and self.group and symbol.name.endswith("_j"):
            return sympy.Symbol(with_subscript(symbol.name, self.group), **symbol.assumptions0)
        if name is None or self.values[name] is None:
            return symbol
        if name == symbol.name:
            return self.values[name]
        return Substitution(group=group_number(symbol.name))(self.values[name])

    def named_groups(self) -> set[int]:
        return {number for name in self.values if (number := group_number(name))}

    def sparing(self, names: Collection[str]) -> Substitution:
        """Return a substitution like this one that spares the symbols which these names govern."""
        kept = {n: value for n, value in self.values.items() if not governing_name(n, names)}
        return replace(self, values=kept | dict.fromkeys(names))
