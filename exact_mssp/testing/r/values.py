"""A value of R, which Python keeps as R wrote it and looks into only when it has to."""

from __future__ import annotations

import functools
import json
import weakref
from collections.abc import Callable
from typing import Any

from exact_mssp.testing.exact.states import Foreign

_REMEMBERED = 20_000


# Whether it is a list, its entries, and the name and the value of each attribute.
_Vector = tuple[bool, tuple[Any, ...], tuple[tuple[str, Any], ...]]


class Describer:
    """Gives the parts of a value. `describe` asks R for them, as JSON."""

    def __init__(self, describe: Callable[[str], str]) -> None:
        self.parts = functools.lru_cache(_REMEMBERED)(
            lambda text: _read(json.loads(describe(text), strict=False))
        )
        _DESCRIBERS[id(self)] = self


# A state is copied by pickling it, and a process of R cannot be pickled.
_DESCRIBERS: weakref.WeakValueDictionary[int, Describer] = weakref.WeakValueDictionary()


class RValue(Foreign):
    """Holds a value of R. `text` is R's own serialisation of it."""

    def __init__(self, text: str, describer: int) -> None:
        self.text, self._describer = text, describer

    def parts(self) -> Any:
        return _DESCRIBERS[self._describer].parts(self.text)

    def tolist(self) -> Any:
        """Return a vector as a list, a matrix as a list of rows, and one number as that number."""
        return _plain(self.parts())

    def __float__(self) -> float:
        return float(self.tolist())

    def __repr__(self) -> str:
        return _shown(self.parts())


def _read(described: Any) -> Any:
    if not isinstance(described, list):
        return described
    is_a_list, entries, names, values = described
    return is_a_list, (*map(_read, entries),), (*zip(names, map(_read, values)),)


def _attribute(value: _Vector, name: str) -> tuple[Any, ...]:
    _, entries, _ = dict(value[2]).get(name, (False, (), ()))
    return (*entries,)


def _plain(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    is_a_list, entries, shape = value[0], [*map(_plain, value[1])], _attribute(value, "dim")
    if "data.frame" in _attribute(value, "class"):
        columns = [column if isinstance(column, list) else [column] for column in entries]
        return columns[0] if len(columns) == 1 else [*map(list, zip(*columns))]
    if len(shape) == 2 and shape[1] > 1:
        return [entries[row :: shape[0]] for row in range(shape[0])]
    return entries[0] if len(entries) == 1 and not is_a_list else entries


def _shown(value: Any) -> str:
    if not isinstance(value, tuple):
        return "NA" if value is None else json.dumps(value)
    is_a_list, entries, names = value[0], [*map(_shown, value[1])], _attribute(value, "names")
    if len(entries) == 1 and not is_a_list:
        return entries[0]
    named = [f"{name} = {entry}" for name, entry in zip(names, entries)] or entries
    return f"{'list' if is_a_list else 'c'}({', '.join(named)})"
