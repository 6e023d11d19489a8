"""The paper's six models, with the priors of its Section S.3."""

from typing import Any

from exact_mssp.components.priors import Beta, Gamma, Mixture, Uniform
from exact_mssp.models import catalogue
from exact_mssp.models.independent import Independent
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.models.process import Process


def _weights(at_each_end: str, inside: str) -> Mixture:
    return Mixture([(at_each_end, 0), (at_each_end, 1), (inside, Uniform(0, 1))])


PRIORS: dict[str, dict[str, Any]] = {
    "DP": {"alpha": Gamma("3/4", 1)},
    "PY": {"sigma": Beta(1, 3), "alpha": Gamma("1/5", 1)},
    "+DP": {"epsilon": _weights("0.15", "0.7"), "alpha_0": Gamma("1/2", 2), "alpha": Gamma(6, 2)},
    "+PY": {
        "epsilon": _weights("0.1", "0.8"),
        "sigma_0": Beta(1, 3),
        "sigma": Beta(1, 2),
        "alpha_0": Gamma("1/4", 4),
        "alpha": Gamma(2, 2),
    },
    "HDP": {"alpha_0": Gamma(1, "1/3"), "alpha": Gamma(1, "1/2")},
    "HPY": {
        "sigma_0": Beta(1, 2),
        "sigma": Beta(1, 2),
        "alpha_0": Gamma(1, 1),
        "alpha": Gamma(1, 1),
    },
}


def paper_model(name: str) -> Process:
    """Return one of the paper's six models, with its priors.

    Each group draws its own parameters. DP and PY are independent across the groups.
    """
    apart = {"DP": DP("alpha_j"), "PY": PY(discount="sigma_j", concentration="alpha_j")}
    process = Independent(apart[name]) if name in apart else catalogue.process(name)
    priors = PRIORS[name].items()
    return process.with_parameters({x if x.endswith("_0") else f"{x}_j": p for x, p in priors})
