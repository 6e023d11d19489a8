"""Progress reports. The library is silent unless a caller, such as the command line, listens."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Listener = Callable[[Iterable[Any], str, "int | None"], Iterable[Any]]

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Return the same items, with progress reported as they are consumed."""
    report = listener.get()
    return items if report is None else report(items, label, total)
