"""Tests other implementations against the package's exact values."""

from exact_mssp.testing.assertions import (
    assert_eppf_matches,
    assert_peppf_matches,
    assert_predictive_matches,
    assert_sampler_matches,
)
from exact_mssp.testing.audit import Audit, audit
from exact_mssp.testing.battery import check_process
from exact_mssp.testing.exact_checks import check_sampler, check_step
from exact_mssp.testing.results import Comparison, compare
from exact_mssp.testing.vector_files import Vectors, vectors

__all__ = [
    "Audit",
    "Comparison",
    "Vectors",
    "assert_eppf_matches",
    "assert_peppf_matches",
    "assert_predictive_matches",
    "assert_sampler_matches",
    "audit",
    "check_process",
    "check_sampler",
    "check_step",
    "compare",
    "vectors",
]
