"""Finds models, routes and formulas by their files, so that no list of them has to be kept."""

import functools
import importlib
import pkgutil


@functools.cache
def load_folder(folder: str) -> None:
    """Import every module of one of the package's folders."""
    package = importlib.import_module(f"exact_mssp.{folder}")
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
