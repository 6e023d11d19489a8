"""Exact and symbolic computation with multivariate species sampling models.

>>> import exact_mssp as em
>>> em.process("HDP", alpha=1).correlation()
2/(alpha_0 + 2)
"""

from __future__ import annotations

import ast
import functools
import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exact_mssp import moved

__version__ = "0.3.0"

if TYPE_CHECKING:
    from exact_mssp.api import *  # noqa: F403

moved.find_old_modules()


@functools.cache
def _homes() -> dict[str, str]:
    """The module of each public name, by the imports in `api`."""
    source = Path(__file__).with_name("api.py").read_text(encoding="utf-8")
    imports = (x for x in ast.parse(source).body if isinstance(x, ast.ImportFrom))
    return {alias.name: str(each.module) for each in imports for alias in each.names}


def __getattr__(name: str) -> Any:
    # Each name loads only what it needs, on first use, so that a small command starts quickly.
    if name.isidentifier() and importlib.util.find_spec(f"exact_mssp.{name}"):
        return importlib.import_module(f"exact_mssp.{name}")
    if name in _homes() and name not in ("constructions", "load_folder"):
        globals()[name] = getattr(importlib.import_module(_homes()[name]), name)
        return globals()[name]
    if name == "__all__" or not (name.startswith("_") or name in _homes()):
        return getattr(importlib.import_module("exact_mssp.api"), name)
    raise AttributeError(f"module 'exact_mssp' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
