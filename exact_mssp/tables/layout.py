"""Lays Table 4 out as LaTeX and as Markdown, with its notes and the record of its checks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.checking.verdict import Verdict
from exact_mssp.frozen import Value
from exact_mssp.notation.printing import (
    escape_latex,
    escape_markdown,
    markdown_table,
    to_latex,
    with_markdown_math,
)
from exact_mssp.notation.sheet import Displayed, Sheet
from exact_mssp.quantities.named import QUANTITIES
from exact_mssp.tables import latex
from exact_mssp.tables.crosscheck import FORMULA_COLUMNS
from exact_mssp.tables.published import DEFINITIONS

HEADINGS = {
    **{name: QUANTITIES[name].heading for name in FORMULA_COLUMNS},
    "independence": "Independence",
    "exchangeability": "Exchangeability",
}
_SOURCE = (
    "Franzolini, Lijoi, Prünster and Rebaudo, Multivariate Species Sampling Models, "
    "arXiv:2503.24004v1"
)


def _definitions(name: str) -> str:
    return " and ".join(
        rf"$\displaystyle {key} = {text}$" for key, text in DEFINITIONS[name].items()
    )


# For the rows that need one: the footnote's mark, and its text.
_OPAQUE_NOTE = (
    r"\ast",
    r"$\mathrm{EPPF}_0$ is that of the base, selecting or shared measure, and $\mathrm{EPPF}_1$ "
    r"that of each group.",
)
_NOTES = {
    **dict.fromkeys(["HSSP", "NSSP", "+SSP"], _OPAQUE_NOTE),
    "GM-DP": (
        r"\dagger",
        f"${{}}_3F_2$ is the generalized hypergeometric function, with {_definitions('GM-DP')}.",
    ),
    "GM-sigma": (
        r"\ddagger",
        f"{_definitions('GM-sigma')}. The two limits are not in the published table.",
    ),
}
_LIMITS_NOTE = (
    "Independence and Exchangeability give the parameters for which the correlation tends to 0 "
    "and to 1, while P(ties within) stays off 0 and 1."
)


@dataclass(frozen=True)
class Cell(Value):
    """`lines` are LaTeX alternatives; `verdict` is that of the published cell, if there is one."""

    lines: list[str]
    value: Any
    verdict: Verdict | None
    is_published: bool = False


@dataclass(frozen=True)
class Row(Value):
    label: str
    cells: list[Cell]
    is_published: bool

    @property
    def note(self) -> tuple[str, str] | None:
        return _NOTES.get(self.label) if any(cell.is_published for cell in self.cells) else None

    @property
    def family(self) -> str:
        """Rows of one family stand between the same rules."""
        if not self.is_published:
            return "own"
        return "composed" if self.label in ("HHDP", "nCAM") else self.label[0]

    def heading(self, escape: Callable[[str], str]) -> str:
        label = escape(self.label.replace("sigma", "σ") if self.is_published else self.label)
        return f"{label} ${{}}^{{{self.note[0]}}}$" if self.note else label


@dataclass(frozen=True)
class Table(Value, Displayed):
    """Table 4, ready to be written. `settings` holds the LaTeX of each fixed parameter's value."""

    columns: list[str]
    rows: list[Row]
    settings: dict[str, str]

    def _header(self) -> list[str]:
        return ["Process", *(HEADINGS[column] for column in self.columns)]

    def _notes(self) -> list[str]:
        marked = dict.fromkeys(row.note for row in self.rows if row.note)
        notes = [f"${{}}^{{{mark}}}$ {text}" for mark, text in marked]
        if {"independence", "exchangeability"} & set(self.columns):
            notes.insert(0, _LIMITS_NOTE)
        fixed = [
            f"${to_latex(sympy.Symbol(name))} {value}$" for name, value in self.settings.items()
        ]
        return [*notes, f"Fixed parameters: {', '.join(fixed)}."] if fixed else notes

    def sheet(self) -> Sheet:
        return Sheet(
            self._header(), [(r.label, *(cell.value for cell in r.cells)) for r in self.rows]
        )

    def latex(self) -> str:
        r"""A booktabs fragment to \input."""
        body = []
        for row, previous in zip(self.rows, [None, *self.rows]):
            body.append(
                r"\addlinespace[5pt]" if previous and previous.family == row.family else r"\midrule"
            )
            body.append(latex.row([row.heading(escape_latex), *map(_latex_cell, row.cells)]))
        return latex.fragment(
            "l" + "c" * len(self.columns), [latex.row(self._header()), *body], self._notes()
        )

    def markdown(self) -> str:
        """A table that GitHub renders."""
        lines = [[row.heading(escape_markdown), *map(_latex_cell, row.cells)] for row in self.rows]
        text = "\n\n".join([markdown_table(self._header(), lines), *self._notes()]) + "\n"
        return with_markdown_math(text)

    def record(self) -> str:
        """How each cell was checked."""
        lines = [
            [escape_markdown(text) for text in (row.label, column, *_how_checked(cell))]
            for row in self.rows
            for column, cell in zip(self.columns, row.cells)
            if cell.lines
        ]
        return _RECORD.format(
            source=_SOURCE, table=markdown_table(["Row", "Column", "Verdict", "Grounds"], lines)
        )

    def files(self) -> dict[str, str]:
        """The content of each generated file, by name."""
        return {
            "table4.tex": self.latex(),
            "table4-standalone.tex": latex.standalone(self.latex()),
            "table4.md": f"# Table 4\n\nAfter {_SOURCE}.\n\n{self.markdown()}",
            "table4-checks.md": self.record(),
        }


def _latex_cell(cell: Cell) -> str:
    return " or ".join(rf"$\displaystyle {line}$" for line in cell.lines) or "--"


def _how_checked(cell: Cell) -> tuple[str, str]:
    if cell.verdict is None:
        return "derived", "from the pEPPF; there is no published form to compare with"
    return cell.verdict.status, cell.verdict.reason


_RECORD = """# How each cell of Table 4 was checked

The published forms are those of {source}.
Each is parsed from the LaTeX that the table shows, and compared with the value derived from the
process's pEPPF. The rows with opaque EPPFs use only the addition rule.

In the GM rows the two sides are evaluated by different methods. The derived side sums a
geometrically convergent series, with a bound on its tail. The published side sums the 3F2 series
itself, or integrates the footnote's integral by quadrature.

A limit cell gives the limits of the correlation and of the tie within, which is proved to lie
strictly between 0 and 1 inside the domain of the other parameters.

{table}
"""
