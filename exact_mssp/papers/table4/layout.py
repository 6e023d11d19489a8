"""Lays Table 4 out as LaTeX and as Markdown, with its notes and the record of its checks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.checking.limits import LIMIT_COLUMNS
from exact_mssp.checking.verdict import Verdict
from exact_mssp.papers.table4.crosscheck import FORMULA_COLUMNS
from exact_mssp.papers.table4.published import DEFINITIONS
from exact_mssp.printing.expressions import (
    escape_latex,
    escape_markdown,
    markdown_table,
    to_latex,
    with_markdown_math,
)
from exact_mssp.printing.headings import HEADINGS
from exact_mssp.printing.page.fitting import MathCell
from exact_mssp.printing.page.panels import LINE, Line, Panel
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import stored
from exact_mssp.tables import latex

COLUMNS = (*FORMULA_COLUMNS, *LIMIT_COLUMNS)
_SOURCE = (
    "Franzolini, Lijoi, Prünster and Rebaudo, Multivariate Species Sampling Models, "
    "arXiv:2503.24004v1"
)


Note = Sequence[str | MathCell]


def _definitions(name: str) -> Note:
    formulas = [MathCell(f"{key} = {text}") for key, text in DEFINITIONS[name].items()]
    return [*(part for formula in formulas for part in (" and ", formula)), "."][1:]


# For the rows that need one: the footnote's mark, and its text.
_OPAQUE_NOTE = (
    r"\ast",
    [
        r"$\mathrm{EPPF}_0$ is that of the base, selecting or shared measure, and "
        r"$\mathrm{EPPF}_1$ that of each group."
    ],
)
_UNLIKE_NOTE = (r"\ast\ast", ["The groups differ, and P(ties within) is that of the first."])
_NOTES: dict[str, tuple[str, Note]] = {
    **dict.fromkeys(["HSSP", "NSSP", "+SSP"], _OPAQUE_NOTE),
    "GM-DP": (
        r"\dagger",
        ["${}_3F_2$ is hypergeometric, with ", *_definitions("GM-DP")],
    ),
    "GM-sigma": (r"\ddagger", _definitions("GM-sigma")),
}
_LIMITS_NOTE = (
    "In the limits the correlation tends to 0 and to 1, while P(ties within) stays off both."
)
# The paper's own, since a limit is narrower than its heading.
_SHORT_HEADINGS = {"independence": "Indep.", "exchangeability": "Exchang."}


@stored
@dataclass(frozen=True)
class Cell(Value):
    """Holds one cell of Table 4.

    `lines` are LaTeX alternatives; `verdict` is that of the published cell, if there is one.
    """

    lines: list[str]
    value: Any
    verdict: Verdict | None
    is_published: bool = False


@stored
@dataclass(frozen=True)
class Row(Value):
    """Holds one row of Table 4: the label of a process, and its cells."""

    label: str
    cells: list[Cell]
    is_published: bool
    has_latex_label: bool = False
    has_unlike_groups: bool = False

    @property
    def _footnote(self) -> tuple[str, Note] | None:
        if self.has_unlike_groups:
            return _UNLIKE_NOTE
        return _NOTES.get(self.label) if any(cell.is_published for cell in self.cells) else None

    @property
    def note(self) -> Note:
        return (f"${{}}^{{{self._footnote[0]}}}$~", *self._footnote[1]) if self._footnote else ()

    @property
    def family(self) -> str:
        """Return the row's family. Rows of one family stand between the same rules."""
        if not self.is_published:
            return "own"
        return "composed" if self.label in ("HHDP", "nCAM") else self.label[0]

    def name(self, escape: Callable[[str], str]) -> str:
        if self.has_latex_label:
            return self.label
        is_ours = self.label == "GM-sigma" and self.is_published
        return escape("GM-σ" if is_ours else self.label)

    def heading(self, escape: Callable[[str], str]) -> str:
        if not self._footnote:
            return self.name(escape)
        gap = "{}" if escape is escape_latex else " "  # Two dollars must not meet.
        return f"{self.name(escape)}{gap}${{}}^{{{self._footnote[0]}}}$"


@stored
@dataclass(frozen=True)
class Table(Value, Displayed):
    """Holds Table 4, ready to be written.

    `settings` holds the LaTeX of each fixed parameter's value. A column is one of the paper's, or
    else the heading of a user's own. `definitions` are of the names in its cells. If it
    `has_latex_labels`, those headings and the caption are LaTeX.
    """

    columns: list[str]
    rows: list[Row]
    settings: dict[str, str]
    definitions: Sequence[Note] = ()
    caption: str | None = None
    label: str | None = None
    has_latex_labels: bool = False

    def _header(self, escape: Callable[[str], str], short: Mapping[str, str]) -> list[str]:
        usual = {column: HEADINGS[column] for column in COLUMNS} | dict(short)
        return ["Process", *(usual.get(x) or self._users(x, escape) for x in self.columns)]

    def _users(self, text: str, escape: Callable[[str], str]) -> str:
        return text if self.has_latex_labels else escape(text)

    def _notes(self) -> list[Note]:
        notes = [*self.definitions, *dict.fromkeys(row.note for row in self.rows if row.note)]
        if set(LIMIT_COLUMNS) & set(self.columns):
            notes.append([_LIMITS_NOTE])
            if any(row.is_published and row.label == "GM-sigma" for row in self.rows):
                notes.append([r"The paper has none for GM-$\sigma$."])
        if not all(cell.lines for row in self.rows for cell in row.cells):
            notes.append(["A dash says that none was found."])
        fixed = [f"${to_latex(sympy.Symbol(name))} {x}$" for name, x in self.settings.items()]
        return notes + ([[f"Parameters: {', '.join(fixed)}."]] if fixed else [])

    def sheet(self) -> Sheet:
        rows = [(row.label, *(cell.value for cell in row.cells)) for row in self.rows]
        return Sheet(self._header(str, {}), rows)

    def latex(self, width: str | float = LINE) -> str:
        r"""Return a booktabs table to \input, which fits a line of this width.

        With a caption it is a float.
        """
        fragment = self._fragment(width)
        if self.caption is None:
            return fragment
        return latex.in_a_float(fragment, self._users(self.caption, escape_latex), self.label)

    def _fragment(self, width: str | float) -> str:
        def printed(cell: Cell, column: str) -> str | MathCell:
            is_a_formula = cell.lines and column not in LIMIT_COLUMNS
            return MathCell(cell.lines[0]) if is_a_formula else _latex_cell(cell)

        lines = [
            Line(
                [row.heading(escape_latex), *map(printed, row.cells, self.columns)],
                starts_group=previous is None or previous.family != row.family,
            )
            for row, previous in zip(self.rows, [None, *self.rows])
        ]
        header = self._header(escape_latex, _SHORT_HEADINGS)
        panel = Panel("l" + "c" * len(self.columns), header, lines, is_for_one_page=True)
        return latex.fragment([panel], width, self._notes(), self.caption is not None)

    def markdown(self) -> str:
        """Return the table in Markdown that GitHub renders."""
        lines = [
            [row.heading(escape_markdown), *(_latex_cell(x, r"\displaystyle ") for x in row.cells)]
            for row in self.rows
        ]
        notes = [
            "".join(
                f"${x.latex}$" if isinstance(x, MathCell) else x.replace("$~", "$ ") for x in note
            )
            for note in self._notes()
        ]
        caption = [self._users(self.caption, escape_markdown)] if self.caption else []
        table = markdown_table(self._header(escape_markdown, {}), lines)
        return with_markdown_math("\n\n".join([*caption, table, *notes]) + "\n")

    def record(self) -> str:
        """Return a page in Markdown that says how each cell was checked."""
        lines = [
            [escape_markdown(text) for text in (row.label, column, *_how_checked(cell))]
            for row in self.rows
            for column, cell in zip(self.columns, row.cells)
            if cell.lines
        ]
        return _RECORD.format(
            source=_SOURCE, table=markdown_table(["Row", "Column", "Verdict", "Grounds"], lines)
        )

    def files(self, width: str | float = LINE) -> dict[str, str]:
        """Return the content of each generated file, by name."""
        return {
            "table4.tex": self.latex(width),
            "table4-standalone.tex": latex.standalone(self._fragment(width), width),
            "table4.md": f"# Table 4\n\nAfter {_SOURCE}.\n\n{self.markdown()}",
            "table4-checks.md": self.record(),
        }


def _latex_cell(cell: Cell, style: str = "") -> str:
    return " or ".join(f"${style}{line}$" for line in cell.lines) or "--"


def _how_checked(cell: Cell) -> tuple[str, str]:
    if cell.verdict is None:
        return "derived", "from the pEPPF; there is no published form to compare with"
    return cell.verdict.status, cell.verdict.reason


_RECORD = """# How each cell of Table 4 was checked

The published forms are those of {source}.
Each is compared with the value derived from the process's pEPPF. So is the shorter form that the
table may show, unless it has fixed parameters or names of your own. The rows with opaque EPPFs use
only the addition rule.

In the GM rows the two sides are evaluated by different methods. The derived side sums a
geometrically convergent series, with a bound on its tail. The published side sums the 3F2 series
itself, or integrates the footnote's integral by quadrature.

A limit cell gives the limits of the correlation and of the tie within, which stays off 0 and 1.

{table}
"""
