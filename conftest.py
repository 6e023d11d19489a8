"""Settings shared by the tests and the doctests."""

import doctest
import gc

import pytest
from hypothesis import HealthCheck, settings

import exact_mssp

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# As on the command line. By default, Python would look through SymPy's caches again and again.
gc.set_threshold(200_000)


def _is_defined_in(finder, module, definition, usually=doctest.DocTestFinder._from_module):
    """Doctest would pass over a class that has another module's name for the sake of pickles."""
    home = getattr(definition, "__dict__", {}).get("defined_in")
    return home == module.__name__ if home else usually(finder, module, definition)


doctest.DocTestFinder._from_module = _is_defined_in


@pytest.fixture(autouse=True)
def _package_in_doctests(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace.update(em=exact_mssp, tmp_path=request.getfixturevalue("tmp_path"))
