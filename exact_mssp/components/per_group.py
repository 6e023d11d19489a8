"""An argument that has an entry for each group."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar, Union

import sympy

from exact_mssp.components.substitution import Substitution
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import is_list, read_count
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import stored

Item = TypeVar("Item")
ArgumentReader = Callable[[Any, str], Any]


@dataclass(frozen=True)
class GroupFunction:
    """Holds a user's function of the group's number, whose result is read and then changed."""

    function: Callable[[int], Any]
    read: ArgumentReader
    name: str
    changes: tuple[Callable[[Any], Any], ...] = ()

    def entry(self, number: int) -> Any:
        entry = self.read(self.function(number), self.name)
        for change in self.changes:
            entry = change(entry)
        return entry


@stored
@dataclass(frozen=True)
class PerGroup(Value, Generic[Item]):
    """Holds an argument that has an entry for each group.

    `listed` has entries by the group's number; `usual` serves all others, if there are any. In an
    entry, a subscript j is the group's number. Indexing counts from 0.
    """

    usual: Item | GroupFunction | None
    listed: Mapping[int, Item] = field(default_factory=dict)

    @classmethod
    def read(cls, given: Any, name: str, read: ArgumentReader) -> PerGroup[Any]:
        """Read one entry for all, a list, a function of the number, or {2: ..., "j": ...}."""
        if isinstance(given, PerGroup):
            return given
        if isinstance(given, Mapping):
            if "j" not in given:
                raise InputError(f"{name} is a dict, so it needs the key 'j' for all other groups")
            numbered = {read_count(n, "a group", 1): x for n, x in given.items() if n != "j"}
            return _made(read(given["j"], name), {n: read(x, name) for n, x in numbered.items()})
        if is_list(given):
            if not (listed := {number: read(x, name) for number, x in enumerate(given, 1)}):
                raise InputError(f"{name} is an empty list, but needs an entry for each group")
            return _made(None, listed)
        if callable(given) and not isinstance(given, sympy.Expr):
            return PerGroup(GroupFunction(given, read, name))
        return PerGroup(read(given, name))

    @property
    def group_count(self) -> int | None:
        return len(self.listed) if self.usual is None else None

    @functools.cached_property
    def treats_groups_alike(self) -> bool:
        if self.listed or isinstance(self.usual, GroupFunction):
            return False
        return bool(Substitution(group=1)(self.usual) == self.usual)

    @functools.cached_property
    def _entries(self) -> dict[int, Any]:
        return dict(self.listed)

    def __getitem__(self, index: int) -> Item:
        number = 1 if self.treats_groups_alike else index + 1
        if number not in self._entries:
            usual = self.usual
            entry = usual.entry(number) if isinstance(usual, GroupFunction) else usual
            self._entries[number] = Substitution(group=number)(entry)
        return self._entries[number]

    def distinct(self, groups: int) -> list[Item]:
        """Return the entries that this many groups use."""
        count = 1 if self.treats_groups_alike else self.group_count or groups
        return [self[j] for j in range(count)]

    def some_entries(self) -> list[Item]:
        """Return all the entries that are listed, and two of the others."""
        return self.distinct(max(self.listed, default=0) + 2)

    def changed(self, change: Callable[[Any], Any], only: int | None = None) -> PerGroup[Item]:
        """Return a copy with every entry changed, or `only` the entry of one group."""
        usual, numbers = self.usual, set(self.listed)
        if only is not None:
            exists = usual is not None or only in numbers
            return _made(usual, {**self.listed, only: change(self[only - 1])}) if exists else self
        if isinstance(usual, GroupFunction):
            listed = {number: change(entry) for number, entry in self.listed.items()}
            return _made(replace(usual, changes=(*usual.changes, change)), listed)
        if usual is not None and isinstance(change, Substitution):
            numbers |= change.named_groups()
        listed = {number: change(self[number - 1]) for number in numbers}
        return _made(None if usual is None else change(usual), listed)

    def as_given(self) -> Any:
        """Return the entries in the form that `read` takes.

        A function is shown as its first entries and an ellipsis.
        """
        if isinstance(self.usual, GroupFunction):
            return [*self.distinct(2), ...]
        if self.usual is None:
            return list(self.listed.values())
        return {**self.listed, "j": self.usual} if self.listed else self.usual


# A field takes any form that `PerGroup.read` does, and then holds a `PerGroup`.
Each = Union[PerGroup[Item], Any]  # noqa: UP007


def _made(usual: Any, listed: Mapping[int, Any]) -> PerGroup[Any]:
    """Return a `PerGroup` that does not list the entries which `usual` gives anyway.

    Equal arguments then compare equal.
    """
    entries = {number: Substitution(group=number)(listed[number]) for number in sorted(listed)}
    if usual is not None and not isinstance(usual, GroupFunction):
        entries = {n: x for n, x in entries.items() if x != Substitution(group=n)(usual)}
    return PerGroup(usual, entries)
