"""The formulas in n of the four classical measures. Each is proved as it is printed."""

from typing import Any, NamedTuple

from exact_mssp.checking.verify import verify
from exact_mssp.errors import CrossCheckError
from exact_mssp.models import catalogue
from exact_mssp.printing.expressions import (
    escape_latex,
    escape_markdown,
    markdown_table,
    to_latex,
    with_markdown_math,
)
from exact_mssp.printing.page.fitting import SETTINGS, MathCell, set_cell
from exact_mssp.running.progress import track
from exact_mssp.tables import latex


class FormulaLine(NamedTuple):
    """Describes one line of the table: its label, and the quantity with its arguments."""

    label: str
    quantity: str
    arguments: dict[str, Any]


MEASURES = ("DP", "PY", "DM", "GN")
LINES = [
    FormulaLine("Chance of one partition (the EPPF)", "eppf", {}),
    FormulaLine("Gibbs weight $V_{n,k}$", "gibbs_weight", {}),
    FormulaLine("Chance that the next draw is new", "predictive", {}),
    FormulaLine("Chance that the next draw is species $i$", "predictive", {"species": "i"}),
    FormulaLine("Chance of $k$ species in $n$ draws", "species_count", {}),
    FormulaLine("Mean number of species in $n$ draws", "species_mean", {}),
    FormulaLine("Variance of the number of species in $n$ draws", "species_variance", {}),
    FormulaLine("Mean number of new species in $m$ more draws", "new_species_mean", {}),
    FormulaLine("Chance that the draw after $m$ more is new", "discovery", {}),
    FormulaLine("Mean number of species seen $l$ times after $m$ more draws", "frequency_mean", {}),
]

_HEADER = ("Measure", "Quantity", "Formula")
_WIDTHS = (0.09, 0.28, 0.59)
# In ems of the largest font, on a line of 17 cm.
_ROOM_FOR_A_FORMULA = 25.5
_CHECKED_UP_TO = 4
_NOTES = [
    "After $n$ observations there are $k$ species, of sizes $n_1, \\ldots, n_k$. Each formula is "
    "proved for all sizes, from the recurrence that the predictive rule gives.",
    "$(x)_n$ is the rising factorial, and $\\left|s(n,k)\\right| = S_0(n,k)$, where "
    "$S_\\sigma(n+1,k) = S_\\sigma(n,k-1) + (n - k\\sigma) S_\\sigma(n,k)$ and "
    "$S_\\sigma(0,0) = 1$. For $\\sigma = 0$, read the DP rows.",
]


def proved_formula(measure: str, line: FormulaLine) -> str:
    process = catalogue.process(measure)
    printed = to_latex(process.formula(line.quantity, **line.arguments))
    verdict = verify(process, line.quantity, printed, up_to=_CHECKED_UP_TO, **line.arguments)
    if verdict.status != "proved":
        raise CrossCheckError(
            f"the formula for {line.quantity} of {measure} is not proved: {verdict}"
        )
    return printed


def files() -> dict[str, str]:
    pairs = [(measure, line) for measure in MEASURES for line in LINES]
    rows = [
        (measure, line.label, proved_formula(measure, line))
        for measure, line in track(pairs, "formulas", len(pairs))
    ]
    whole = [(*labels, rf"$\displaystyle {formula}$") for *labels, formula in rows]
    table = markdown_table([*map(escape_markdown, _HEADER)], whole)
    # A page cannot break inside a row, so a formula stays with its label.
    broken = [(*labels, set_cell(MathCell(x), _ROOM_FOR_A_FORMULA).latex) for *labels, x in rows]
    fragment = latex.long_table(_WIDTHS, [*map(escape_latex, _HEADER)], broken, SETTINGS)
    return {
        "formulas.tex": fragment + "\n\n".join(_NOTES) + "\n",
        "formulas.md": with_markdown_math("\n\n".join(["# Formulas in n", *_NOTES, table])) + "\n",
    }
