"""Settings shared by the tests and the doctests."""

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


@pytest.fixture(autouse=True)
def _package_in_doctests(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace.update(em=exact_mssp, tmp_path=request.getfixturevalue("tmp_path"))
