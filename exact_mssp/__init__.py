"""Exact and symbolic computation with multivariate species sampling models.

>>> import exact_mssp as em
>>> em.process("HDP", alpha=1).correlation()
2/(alpha_0 + 2)
"""

import lazy_loader

from exact_mssp.stored.old_modules import find_old_modules

__version__ = "0.4.0"

# The public names are those that __init__.pyi imports.
_listed, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
find_old_modules()


def __getattr__(name: str) -> object:
    """Return a listed name, or a process that has a file in `models` and needs no listing."""
    if name not in __all__ and name[:1].isupper():
        from exact_mssp.models.reading import process_class

        if (found := process_class(name)) is not None:
            return found
    return _listed(name)
