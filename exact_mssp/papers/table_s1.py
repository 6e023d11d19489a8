"""Table S.1: the prior means and variances of the ties, under the priors of Section S.3."""

import sympy

from exact_mssp.inference.experiment.strategies import PRIORS
from exact_mssp.models import catalogue
from exact_mssp.models.independent import Independent
from exact_mssp.models.process import Process
from exact_mssp.printing.expressions import escape_markdown, markdown_table
from exact_mssp.tables import latex

# As printed: the mean and variance of the tie across, then of the tie within, from 2,000 draws.
TABLE_S1 = {
    "DP": ("0", "0", "0.672", "0.049"),
    "PY": ("0", "0", "0.669", "0.047"),
    "+DP": ("0.388", "0.092", "0.666", "0.052"),
    "+PY": ("0.400", "0.064", "0.628", "0.038"),
    "HDP": ("0.389", "0.056", "0.671", "0.041"),
    "HPY": ("0.397", "0.043", "0.638", "0.033"),
}

_DIGITS = 6
_HEADER = ["Model", "E[tie across]", "V[tie across]", "E[tie within]", "V[tie within]"]
_NOTES = [
    "By quadrature, under the priors of Section S.3 of arXiv:2503.24004v1. In brackets: the "
    "figures printed there, which are means of 2,000 draws.",
    "The printed +DP and +PY rows do not follow from those priors; see the ledger of claims.",
]


def tie_moments(name: str, digits: int = _DIGITS) -> list[sympy.Expr]:
    """Return the mean and variance of the tie across, and then of the tie within, for a row.

    The DP and PY rows are for independent groups.
    """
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
    table = markdown_table([*map(escape_markdown, _HEADER)], lines)
    return {
        "tableS1.tex": latex.plain_table(_HEADER, lines, _NOTES),
        "tableS1.md": "\n\n".join(["# Ties under the priors", table, *_NOTES]) + "\n",
    }
