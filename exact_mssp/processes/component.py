"""The parts that a model is written from. Each is its name and its arguments, and no more."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

import sympy

from exact_mssp.errors import InputError
from exact_mssp.notation.printing import escape_latex, to_latex, to_text
from exact_mssp.partitions.counts import is_list
from exact_mssp.quantities.parameters import Parameter, Substitution, free_symbols

Item = TypeVar("Item")
SameComponent = TypeVar("SameComponent", bound="Component")


class Component:
    """`arguments` are those of the constructor, as read; the first `positional` print unnamed."""

    arguments: dict[str, Any]
    positional = 1

    def parameters(self, groups: int) -> list[Parameter]:
        """Every parameter that this many groups involve."""
        return [p for value in self.arguments.values() for p in _parameters(value, groups)]

    def symbols(self, groups: int | None = None) -> list[sympy.Symbol]:
        """The symbols left in the parameters; by default, of the first two groups.

        >>> em.process("+DP", epsilon="1/2").symbols()
        [alpha_1, alpha_2, alpha_0]
        """
        return free_symbols(self.parameters(groups or self.group_count or 2))

    def parts(self) -> Iterator[Any]:
        """The arguments that tell groups apart, or may have arguments that do."""
        return (
            value for value in self.arguments.values() if isinstance(value, (Component, PerGroup))
        )

    @property
    def group_count(self) -> int | None:
        """The number of groups, if a list among the arguments fixes it."""
        counts = sorted({part.group_count for part in self.parts()} - {None})
        if len(counts) > 1:
            raise InputError(f"one list is for {counts[0]} groups, and another for {counts[1]}")
        return counts[0] if counts else None

    @property
    def treats_groups_alike(self) -> bool:
        return all(part.treats_groups_alike for part in self.parts())

    def substituted(self: SameComponent, substitute: Substitution) -> SameComponent:
        return self.rebuilt(
            lambda part: (
                substitute(part.value)
                if isinstance(part, Parameter)
                else part.substituted(substitute)
            )
        )

    def rebuilt(
        self: SameComponent, change: Callable[[Parameter | Component], Any]
    ) -> SameComponent:
        """The same construction, with each parameter and component among its arguments changed."""
        return type(self)(
            **{name: _changed(value, change) for name, value in self.arguments.items()}
        )

    def __repr__(self) -> str:
        pieces = [
            ("" if index < self.positional else f"{name}=") + _show(value, to_text, repr)
            for index, (name, value) in enumerate(self.arguments.items())
            if value is not None
        ]
        return f"{type(self).__name__}({', '.join(pieces)})"

    def latex(self) -> str:
        """The construction, as mathematics."""
        given = [value for value in self.arguments.values() if value is not None]
        pieces = [_show(value, to_latex, _latex_part) for value in given]
        return rf"\mathrm{{{type(self).__name__}}}\left({', '.join(pieces)}\right)"


class PerGroup(Generic[Item]):
    """One item for all groups, a list with one each, or a function of the group's number."""

    def __init__(self, given: Any, read: Callable[[Any], Item], name: str) -> None:
        self._read, self._name = read, name
        is_function = callable(given) and not isinstance(given, sympy.Expr)
        self.treats_groups_alike = not is_function and not is_list(given)
        self.given: Any = given
        if not is_function:
            self.given = [*map(read, given)] if is_list(given) else read(given)
        self.group_count = len(self.given) if is_list(given) else None
        if self.group_count == 0:
            raise InputError(f"{name} is an empty list, but needs an entry for each group")
        self._made: dict[int, Item] = {}

    def __getitem__(self, index: int) -> Item:
        if self.treats_groups_alike:
            return self.given
        if self.group_count:
            return self.given[index]
        if index not in self._made:
            self._made[index] = self._read(self.given(index + 1))
        return self._made[index]

    def distinct(self, groups: int) -> list[Item]:
        return [
            self[j] for j in range(1 if self.treats_groups_alike else self.group_count or groups)
        ]

    def map(self, convert: Callable[[Item], Any]) -> PerGroup[Any]:
        """Converted when first needed, and once if all groups are alike."""
        if self.treats_groups_alike:
            return PerGroup(self.given, convert, self._name)
        return PerGroup(lambda number: self[number - 1], convert, self._name)


def _parameters(value: Any, groups: int) -> list[Parameter]:
    if isinstance(value, Parameter):
        return [value]
    if isinstance(value, Component):
        return value.parameters(groups)
    if isinstance(value, PerGroup):
        value = value.distinct(groups)
    is_sequence = isinstance(value, (list, tuple))
    return [p for item in value for p in _parameters(item, groups)] if is_sequence else []


def _changed(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, (Parameter, Component)):
        return change(value)
    if isinstance(value, PerGroup):
        if value.treats_groups_alike or value.group_count:
            return _changed(value.given, change)
        return lambda number: change(value[number - 1])
    return [_changed(item, change) for item in value] if isinstance(value, (list, tuple)) else value


def _show(value: Any, formula: Callable[[sympy.Expr], str], other: Callable[[Any], str]) -> str:
    if isinstance(value, Parameter):
        return formula(value.value)
    if isinstance(value, PerGroup):
        if value.treats_groups_alike or value.group_count:
            return _show(value.given, formula, other)
        return _show(value.distinct(2), formula, other)[:-1] + ", ...]"
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(_show(item, formula, other) for item in value)}]"
    return other(value)


def _latex_part(value: Any) -> str:
    return (
        value.latex() if isinstance(value, Component) else rf"\text{{{escape_latex(str(value))}}}"
    )
