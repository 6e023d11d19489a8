"""Lays a table out as panels: tabulars that each fit the line and the page, and then its notes.

A document may be set in 10, 11 or 12 points, so room is left for the largest. Only amsmath and
booktabs are needed, and a page can break between two panels.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from exact_mssp.errors import InputError
from exact_mssp.printing.page.breaking import in_lines
from exact_mssp.printing.page.fitting import SETTINGS, ColumnWidths, MathCell, PanelCell, set_cell

LINE = "17cm"
_POINTS = {"cm": 28.4527, "mm": 2.84527, "in": 72.27, "pt": 1}
_NARROWEST, _WIDEST = 5, 500
# In points: an em at the two sizes, and the gap between columns.
_NORMAL, _FOOTNOTE, _GAP = 12, 10, 5
_WIDEST_GAP = 12
# The height of the least page, and of A4 with margins of 2 cm.
_PAGE, _TALL_PAGE = 500, 731
# In ems: the gap between rows, and the rules and gaps of one more panel, and a display's indent.
_ROW_GAP, _PANEL, _INDENT = 0.25, 3, 1.5
# A broken row that is taller than this is set apart from its neighbours.
_TALL_ROW = 3
# The gap between rows is small in the largest font, and grows in those that leave room.
_SPACING = r"\setlength{\defaultaddspace}{\dimexpr 21.5pt-2em}"
# The font of a 10 point document, as a share of the largest.
_SMALLEST = 0.85
# A table that fills this share of the line is spread over all of it.
_NEARLY_FULL = 0.9
_MOST_COLUMNS_SEARCHED = 7


@dataclass(frozen=True)
class Line:
    """Holds a row, which may start a group of rows."""

    cells: Sequence[PanelCell]
    starts_group: bool = False


@dataclass(frozen=True)
class Panel:
    """Holds the header and the rows of one tabular. The first column says what each row is.

    `alignment` has l, c or r for each column. If the panel `is_for_one_page`, its rows stay
    together on a page of A4.
    """

    alignment: str
    header: Sequence[str]
    lines: Sequence[Line]
    is_for_one_page: bool = False

    def columns(self, chosen: Sequence[int]) -> Panel:
        lines = [replace(line, cells=[line.cells[i] for i in chosen]) for line in self.lines]
        header, alignment = ([own[i] for i in chosen] for own in (self.header, self.alignment))
        return replace(self, alignment="".join(alignment), header=header, lines=lines)


def read_width(width: str | float) -> float:
    """Return a width such as "12cm" in points. A bare number is in centimetres."""
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(cm|mm|in|pt)?", str(width).strip().lower())
    points = float(match[1]) * _POINTS[match[2] or "cm"] if match else 0
    if not _NARROWEST <= round(points / _POINTS["cm"], 3) <= _WIDEST:
        raise InputError(
            f"the width is {width!r}, but must be from {_NARROWEST}cm to {_WIDEST}cm, "
            "in cm, mm, in or pt"
        )
    return points


def laid_out(
    panels: Sequence[Panel],
    width: str | float = LINE,
    notes: Sequence[Sequence[PanelCell]] = (),
    is_a_float: bool = False,
) -> str:
    """Return the panels and their notes as LaTeX that fits a line of this width.

    They have the normal size if all fits as it is, and otherwise the size of footnotes.
    """
    points = read_width(width)
    fits = [_Fit(panel, points, _NORMAL, may_break=False) for panel in panels]
    if not (is_roomy := all(x.columns.fit and x.height < _PAGE / 2 for x in fits)):
        fits = [fit for panel in panels for fit in _fits(panel, points)]
    if is_a_float and _SMALLEST * sum(fit.height for fit in fits) > _TALL_PAGE:
        raise InputError(
            "this table is taller than a page, and a float cannot break; drop the caption, give "
            "more width, or choose fewer rows or columns"
        )
    is_spread = len(fits) > len(panels) or any(fit.is_nearly_full for fit in fits)
    written = ["\n\\par\\medskip\n".join(x for fit in fits for x in fit.latex(is_spread))]
    if notes:
        # Under a long table they run on, to save lines.
        between = "\n" if sum(fit.height for fit in fits) > _PAGE else "\\par\n"
        body = between.join(_note(note, points) for note in notes)
        written.append(
            rf"\par\nopagebreak\smallskip\nopagebreak{{\raggedright\footnotesize {body}\par}}"
        )
    size = "" if is_roomy else rf"\footnotesize{_SPACING}"
    gap = _GAP if is_spread else min([_WIDEST_GAP, *(fit.widest_gap for fit in fits)])
    start = rf"\begingroup{size}\setlength{{\tabcolsep}}{{{gap / 2:g}pt}}{SETTINGS} %"
    return "\n".join([start, *written, r"\par\endgroup", ""])


def _note(parts: Sequence[PanelCell], points: float) -> str:
    """Return a note as LaTeX, with each formula kept on one line if it fits one."""
    width = points / _FOOTNOTE - 1
    return "".join(set_cell(x, width).latex if isinstance(x, MathCell) else x for x in parts)


def laid_out_alone(latex: str, width: str | float) -> str:
    """Return a displayed formula, on as many lines as it needs."""
    room = read_width(width) / _NORMAL - _INDENT
    if in_lines(latex, room).size.width > room and latex.count("(") == latex.count(")"):
        # Only sized brackets can be opened for a break.
        latex = re.sub(r"(?:\\left)?\(", r"\\left(", re.sub(r"(?:\\right)?\)", r"\\right)", latex))
    lines = in_lines(latex, room).lines
    if len(lines) == 1:
        return rf"\[ {lines[0]} \]" + "\n"
    body = "\\\\\n&\\quad ".join(lines)
    return f"{{\\allowdisplaybreaks\\begin{{align*}}\n&{body}\n\\end{{align*}}}}\n"


def _fits(panel: Panel, points: float) -> list[_Fit]:
    """Return the panel fitted whole, or with its columns shared out if that reads better."""
    whole, count = _Fit(panel, points, _FOOTNOTE), len(panel.header)
    ways = [[whole]] if whole.columns.fit else []
    if count > 2 and not whole.columns.are_whole:
        middle = (count + 1) // 2
        # With few columns, a cut beside the middle may spare one from standing alone.
        for cut in [middle, *(range(2, count) if count <= _MOST_COLUMNS_SEARCHED else ())]:
            halves = (panel.columns([0, *x]) for x in (range(1, cut), range(cut, count)))
            ways.append([fit for half in halves for fit in _fits(half, points)])
            if not any(fit.has_one_column for fit in ways[-1]):
                break
    if not ways:
        raise InputError(
            f"a row of this table cannot fit a line of {points:.0f}pt; give more width"
        )
    return min(ways, key=lambda way: sum(fit.cost for fit in way))


class _Fit:
    """Holds a panel with the width of each column."""

    def __init__(self, panel: Panel, points: float, em: float, may_break: bool = True) -> None:
        self._panel, self._points, self._em = panel, points, em
        room = (points - _GAP * (len(panel.header) - 1)) / em
        rows = [panel.header, *(line.cells for line in panel.lines)]
        self.columns = ColumnWidths(rows, room, may_break)
        self.is_nearly_full = sum(self.columns.widths) > _NEARLY_FULL * room
        self._heights = [(height + _ROW_GAP) * em for height in self.columns.heights()]
        self.height = sum(self._heights) + _PANEL * em
        self.has_one_column = len(panel.header) <= 2
        overhead = _ROW_GAP * len(rows) + _PANEL
        self.cost = self.columns.cost + overhead * (2 if self.has_one_column else 1)
        self.widest_gap = _GAP + (room - sum(self.columns.widths)) * em / len(panel.header)

    def latex(self, is_spread: bool) -> Iterator[str]:
        if max(self._heights) > _PAGE:
            yield from map(self._as_paragraphs, self._panel.lines)
        else:
            yield from (self._tabular(lines, is_spread) for lines in self._pages())

    def _pages(self) -> Iterator[Sequence[Line]]:
        """Yield the rows of each page, so that the pages are of about equal height."""
        lines, heights = self._panel.lines, self._heights[1:]
        page = _TALL_PAGE if self._panel.is_for_one_page and self.height < _TALL_PAGE else _PAGE
        target = sum(heights) / max(math.ceil(sum(heights) / page), 1)
        first, filled = 0, 0.0
        for index, height in enumerate(heights):
            if filled and (filled >= target or filled + height > page):
                yield lines[first:index]
                first, filled = index, 0
            filled += height
        yield lines[first:]

    def _as_paragraphs(self, line: Line) -> str:
        """Return a row as paragraphs, since a page can break inside those and not inside a row."""
        return "\n".join(
            laid_out_alone(cell.latex, f"{self._points}pt")
            if isinstance(cell, MathCell)
            else rf"\noindent {heading}: {cell}\par"
            for heading, cell in zip(self._panel.header, line.cells)
        )

    def _tabular(self, lines: Sequence[Line], is_spread: bool) -> str:
        panel, boxes = self._panel, self.columns.box_widths(self._em)

        def row(cells: Sequence[PanelCell]) -> str:
            placed = zip(map(set_cell, cells, self.columns.widths), boxes, panel.alignment)
            return " & ".join(x.boxed(box, place == "c") for x, box, place in placed) + r" \\"

        def is_tall(line: Line) -> bool:
            settings = map(set_cell, line.cells, self.columns.widths)
            return any(x.cost and x.size.height > _TALL_ROW for x in settings)

        name, start = ("tabular", "{@{}")
        # Spread out, a lone column would stand at the far right, away from its labels.
        if is_spread and (self.is_nearly_full or not self.has_one_column):
            name, start = "tabular*", r"{\linewidth}{@{\extracolsep{\fill}}"
        body = [rf"\noindent\begin{{{name}}}{start}{panel.alignment}@{{}}}}"]
        body += [r"\toprule", row(panel.header)] if any(panel.header) else []
        for index, line in enumerate(lines):
            gap = "[0.5em]" if is_tall(line) or is_tall(lines[index - 1]) else ""
            is_ruled = line.starts_group or not index
            body += [r"\midrule" if is_ruled else rf"\addlinespace{gap}", row(line.cells)]
        return "\n".join([*body, r"\bottomrule", rf"\end{{{name}}}"])
