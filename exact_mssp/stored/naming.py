"""Gives a class a name in pickles that does not depend on the module that defines it."""

from collections.abc import Callable
from typing import Any, TypeVar

Named = TypeVar("Named", bound=Callable[..., Any])


def named_in(module: str) -> Callable[[Named], Named]:
    """Return a decorator that makes `pickle` look for a class or a function in this module."""

    def rename(definition: Any) -> Any:
        definition.defined_in, definition.__module__ = definition.__module__, module
        return definition

    return rename


# For a name that `exact_mssp/__init__.pyi` lists, and for one that `stored/__init__.py` lists.
public, stored = named_in("exact_mssp"), named_in("exact_mssp.stored")


def is_the_packages(kind: type) -> bool:
    """Return whether this package defines the class, and not a user's program."""
    return kind.__module__.partition(".")[0] == "exact_mssp"
