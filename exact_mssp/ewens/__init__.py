"""The Ewens sampling formula and its relatives, after Favaro and James (2016), Statist. Sci. 31.

`process` is a `DP` or a `PY`; its discount is written s here and its concentration t. `blocks` are
the sizes of the k species in a sample of n, and `more` is the size m of a further sample. The means
for a further sample take any one measure, such as `Gnedin` or `DM`, with or without priors.
"""

from exact_mssp.ewens.asymptotics import limit_moment, poisson_limit
from exact_mssp.ewens.formulas import (
    composition_probability,
    ordered_probability,
    ordered_transitions,
    sampling_formula,
)
from exact_mssp.ewens.levy import decrement, regenerative_probability
from exact_mssp.ewens.survival import survival_predictive
from exact_mssp.ewens.variety import (
    discovery_probability,
    expected_frequency_count,
    frequency_count_law,
    overall_variety,
    rare_variety,
)

__all__ = [
    "composition_probability",
    "decrement",
    "discovery_probability",
    "expected_frequency_count",
    "frequency_count_law",
    "limit_moment",
    "ordered_probability",
    "ordered_transitions",
    "overall_variety",
    "poisson_limit",
    "rare_variety",
    "regenerative_probability",
    "sampling_formula",
    "survival_predictive",
]
