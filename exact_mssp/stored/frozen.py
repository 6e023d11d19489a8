"""Lists and dicts that cannot change, so that the results which hold them are values."""

import dataclasses
from typing import Any, NoReturn, TypeVar

from exact_mssp.stored.naming import stored

Key = TypeVar("Key")
Item = TypeVar("Item")

_CONTAINERS = frozenset([list, dict, tuple])


def _refuse(self: object, *arguments: Any, **named: Any) -> NoReturn:
    raise TypeError("this result cannot be changed; copy it first, with list(...) or dict(...)")


@stored
class FrozenList(list[Item]):
    """A `FrozenList` is a list that refuses every change, and so can be hashed."""

    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenList, (list(self),)


@stored
class FrozenDict(dict[Key, Item]):
    """A `FrozenDict` is a dict that refuses every change, and so can be hashed."""

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


def frozen(value: Any) -> Any:
    """Return an equal value, in which every list and dict is frozen."""
    if type(value) is list:
        return FrozenList(value if _CONTAINERS.isdisjoint(map(type, value)) else map(frozen, value))
    if type(value) is dict:
        return FrozenDict({key: frozen(item) for key, item in value.items()})
    is_nested = type(value) is tuple and not _CONTAINERS.isdisjoint(map(type, value))
    return tuple(map(frozen, value)) if is_nested else value


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Value:
    """Serves as the base of a frozen dataclass, and freezes the lists and dicts in its fields."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, frozen(getattr(self, field.name)))
