"""Chooses the width of each column, so that a table fits its line, short and with few breaks."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from exact_mssp.printing.page.breaking import in_lines
from exact_mssp.printing.page.sizes import Size, text_width
from exact_mssp.stored.naming import stored

# In ems: a line of text, and what a break in text costs a reader.
TEXT_LINE, _BREAK = 1.2, 0.3
_WORD = re.compile(r"(?:\$[^$]*\$|\\.|\S)+")
_RELATION = re.compile(r" (?==|\\to )")
# Mathematics then breaks only where it is told to, and tall lines do not touch.
SETTINGS = (
    r"\binoppenalty=10000 \relpenalty=10000 \normallineskip=3pt \normallineskiplimit=1pt"
    r"\lineskip=2pt \lineskiplimit=2pt"
)


@stored
class MathCell(NamedTuple):
    """Holds a cell of mathematics. Any other cell is a string of LaTeX text."""

    latex: str


PanelCell = str | MathCell


class SetCell(NamedTuple):
    """Holds a cell as it is set in some width. `cost` is that of its breaks, and 0 only if none."""

    latex: str
    size: Size
    cost: float = 0

    def boxed(self, width: str, is_centred: bool) -> str:
        """Return the cell's LaTeX, in a box of this width if the cell has breaks.

        TeX breaks it in that box, so a smaller font may need no break.
        """
        if not self.cost:
            return self.latex
        place, shape = ("c", "centering") if is_centred else ("t", "raggedright")
        content = rf"\{shape}\strut {self.latex}\strut"
        return rf"\parbox[{place}]{{{width}}}{{{content}}}"


@functools.lru_cache(maxsize=16384)
def set_cell(cell: PanelCell, width: float) -> SetCell:
    if isinstance(cell, MathCell):
        broken = in_lines(cell.latex, width)
        joined = r" \allowbreak ".join(broken.lines)
        return SetCell(rf"$\displaystyle {joined}$", broken.size, broken.cost)
    if text_width(cell) <= width:
        return SetCell(cell, Size(text_width(cell), TEXT_LINE))
    words = [
        _RELATION.sub("$ $", word)
        if word[0] == word[-1] == "$" and text_width(word) > width
        else word
        for word in _WORD.findall(cell)
    ]
    lines: list[float] = []
    for own in map(text_width, _WORD.findall(" ".join(words))):
        if lines and lines[-1] + text_width(" ") + own <= width:
            lines[-1] += text_width(" ") + own
        else:
            lines.append(own)
    size = Size(max(lines, default=0), TEXT_LINE * len(lines))
    return SetCell(" ".join(words), size, _BREAK * (len(lines) - 1))


class ColumnWidths:
    """Narrows, step by step, the column that gives the most room for the least height."""

    def __init__(self, rows: Sequence[Sequence[PanelCell]], room: float, may_break: bool) -> None:
        self._columns = [*zip(*rows)]
        self.widths = [self._width(place, math.inf) for place in range(len(self._columns))]
        self.are_whole = sum(self.widths) <= room
        while may_break and (excess := sum(self.widths) - room) > 0:
            if not (steps := self._steps(excess)):
                break
            _, place, width = min(steps)
            self.widths[place] = width
        self.fit = sum(self.widths) <= room
        for place in () if self.are_whole or not self.fit else range(len(self.widths)):
            most = self.widths[place] + room - sum(self.widths)
            # A formula that breaks at one width may find no breaks at a larger one.
            if (wider := self._width(place, most)) <= most:
                self.widths[place] = wider

    def _width(self, place: int, most: float) -> float:
        return max(set_cell(cell, most).size.width for cell in self._columns[place])

    def _steps(self, excess: float) -> list[tuple[float, int, float]]:
        steps, cost = [], self._cost(self.widths)
        for place, width in enumerate(self.widths):
            for cut in {0.01, min(excess, width / 4), min(excess, width / 2), min(excess, width)}:
                if (narrower := self._width(place, width - cut)) < width:
                    widths = [*self.widths[:place], narrower, *self.widths[place + 1 :]]
                    gain = min(width - narrower, excess)
                    steps.append(((self._cost(widths) - cost) / gain, place, narrower))
        return steps

    def _rows(self, widths: Sequence[float]) -> list[tuple[SetCell, ...]]:
        return [*zip(*([set_cell(x, w) for x in own] for own, w in zip(self._columns, widths)))]

    def _cost(self, widths: Sequence[float]) -> float:
        rows = self._rows(widths)
        return sum(map(_height, rows)) + sum(x.cost for row in rows for x in row)

    @property
    def cost(self) -> float:
        return self._cost(self.widths)

    def box_widths(self, em: float) -> list[str]:
        """Return the width of each column's box, as a LaTeX length.

        In a font below `em` points, broken formulas get the room that the others leave.
        """
        are_broken = [
            any(isinstance(cell, MathCell) and set_cell(cell, width).cost for cell in column)
            for column, width in zip(self._columns, self.widths)
        ]
        others = sum(width for width, is_broken in zip(self.widths, are_broken) if not is_broken)
        share = round(others / max(sum(are_broken), 1), 1)
        return [
            rf"\dimexpr {(width + share) * em:.1f}pt-{share}em" if is_broken else f"{width:.2f}em"
            for width, is_broken in zip(self.widths, are_broken)
        ]

    def heights(self) -> list[float]:
        return [*map(_height, self._rows(self.widths))]


def _height(row: Sequence[SetCell]) -> float:
    return max(TEXT_LINE, *(cell.size.height for cell in row))


Formula = MathCell  # Pickles of 0.3.0 have this name.
