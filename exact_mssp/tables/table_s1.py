"""Table S.1: the prior means and variances of the ties, under the priors of Section S.3."""

from typing import Any

import sympy

from exact_mssp.components.priors import Beta, Gamma, Mixture, Uniform
from exact_mssp.models import catalogue
from exact_mssp.models.independent import Independent
from exact_mssp.models.process import Process
from exact_mssp.notation.printing import escape_latex, escape_markdown, markdown_table
from exact_mssp.tables import latex
from exact_mssp.tables.published import TABLE_S1

_DIGITS = 6
_HEADER = ["Model", "E[tie across]", "V[tie across]", "E[tie within]", "V[tie within]"]
_NOTES = [
    "By quadrature, under the priors of Section S.3 of arXiv:2503.24004v1. In brackets: the "
    "figures printed there, which are means of 2,000 draws.",
    "The printed +DP and +PY rows do not follow from those priors; see the ledger of claims.",
]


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


def tie_moments(name: str, digits: int = _DIGITS) -> list[sympy.Expr]:
    """One row. The DP and PY rows are for independent groups."""
    process = catalogue.process(name)
    model = (Independent(process) if name in ("DP", "PY") else process).with_parameters(
        PRIORS[name]
    )
    return [
        moment(tie, digits=digits)
        for tie in (Process.tie_across, Process.tie_within)
        for moment in (model.prior_mean, model.prior_variance)
    ]


def files() -> dict[str, str]:
    lines = []
    for name, printed in TABLE_S1.items():
        cells = [
            f"{0 if x.is_zero else x} ({shown})" for x, shown in zip(tie_moments(name), printed)
        ]
        lines.append([f"Independent {name}" if name in ("DP", "PY") else name, *cells])
    header, *body = (latex.row([*map(escape_latex, line)]) for line in (_HEADER, *lines))
    table = markdown_table([*map(escape_markdown, _HEADER)], lines)
    return {
        "tableS1.tex": latex.fragment("lrrrr", [header, r"\midrule", *body], _NOTES),
        "tableS1.md": "\n\n".join(["# Ties under the priors", table, *_NOTES]) + "\n",
    }
