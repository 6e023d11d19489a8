"""The headings that a printed table has in place of the names that programs use."""

import re

import sympy

from exact_mssp.printing.expressions import escape_latex, to_latex
from exact_mssp.terms.names import GREEK

HEADINGS = {
    "process": "Process",
    "correlation": "Correlation",
    "tie_across": "P(ties across)",
    "tie_within": "P(ties within)",
    "independence": "Independence",
    "exchangeability": "Exchangeability",
    "eppf": "EPPF",
    "peppf": "pEPPF",
    "probability new": "P(new species)",
    "species_mean": "Mean number of species",
    "species_variance": "Variance of the number of species",
    "shared_mean": "Mean number of shared species",
    "shared_variance": "Variance of the number of shared species",
}


def field_name(heading: str) -> str:
    """Return the name of a column for programs: in JSON, and in a DataFrame."""
    names = {shown: name for name, shown in HEADINGS.items()}
    return names.get(heading, heading).replace(" ", "_")


def latex_heading(name: str) -> str:
    """Return the LaTeX heading for a name such as tie_across, alpha_0, x1_2 or standard error."""
    if observation := re.fullmatch(r"x(\d+)_(\d+)", name):
        return f"$X_{{{observation[1]},{observation[2]}}}$"
    if re.fullmatch(r"\w+", name) and name.partition("_")[0] in GREEK:
        return f"${to_latex(sympy.Symbol(name))}$"
    first, comma, rest = name.partition(",")
    words = HEADINGS.get(first, first.replace("_", " ")) + comma + rest
    return escape_latex(words[:1].upper() + words[1:])
