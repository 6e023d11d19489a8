"""A table of results, which prints in every output format and displays in a notebook."""

from __future__ import annotations

import csv
import functools
import io
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import sympy

from exact_mssp.errors import unknown_name
from exact_mssp.printing.expressions import (
    escape_latex,
    escape_markdown,
    markdown_math,
    markdown_table,
    to_latex,
    to_text,
)
from exact_mssp.printing.frames import data_frame
from exact_mssp.printing.headings import field_name, latex_heading
from exact_mssp.printing.page.fitting import MathCell, PanelCell
from exact_mssp.printing.page.panels import LINE, Line, Panel, laid_out
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import public

if TYPE_CHECKING:
    import pandas

_MOST_ROWS_DISPLAYED = 120


@public
@dataclass(frozen=True)
class Sheet(Value):
    """Holds a table of results, whose cells are SymPy expressions, integers or text.

    `notes` are named values below the table.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    notes: Sequence[tuple[str, Any]] = ()

    def render(self, output_format: str) -> str:
        """Return the table as text, json, csv, latex or markdown."""
        writers = {
            "text": self._text,
            "json": self._json,
            "csv": self._csv,
            "latex": self.latex,
            "markdown": self._markdown,
        }
        if output_format not in writers:
            raise unknown_name("format", str(output_format), writers)
        return writers[output_format]()

    def to_pandas(self, exact: bool = False) -> pandas.DataFrame:
        """Return a DataFrame with the notes in its `attrs`. Numbers become floats, unless `exact`.

        >>> em.DP(1).species_count(2).sheet().to_pandas().to_dict("list")
        {'count': [1, 2], 'probability': [0.5, 0.5]}
        """
        return data_frame([*map(field_name, self.header)], self.rows, self.notes, exact)

    def _text(self) -> str:
        lines = [list(self.header), *(_written(row, _plain) for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines)]
        table = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        notes = [f"{name}: {_plain(value)}" for name, value in self.notes]
        parts = [table if self.rows or not notes else [], notes]
        return "\n\n".join("\n".join(part) for part in parts if part) + "\n"

    def _json(self) -> str:
        def field(cell: object) -> object:
            # A JSON reader would round a larger integer, and any fraction.
            return cell if isinstance(cell, int) and abs(cell) < 2**53 else _plain(cell)

        keys = [*map(field_name, self.header)]
        content = {field_name(name): field(value) for name, value in self.notes}
        content["rows"] = [dict(zip(keys, map(field, row))) for row in self.rows]
        return json.dumps(content, indent=1, ensure_ascii=False) + "\n"

    def _csv(self) -> str:
        output = io.StringIO()
        names, values = zip(*self.notes) if self.notes else ((), ())
        rows = self.rows
        if values and not rows:  # The notes are columns here, so they need a row to stand in.
            rows = [[""] * len(self.header)]
        lines = [[*self.header, *names], *([*row, *values] for row in rows)]
        csv.writer(output, lineterminator="\n").writerows(_written(x, csv_cell) for x in lines)
        return output.getvalue()

    def latex(self, width: str | float = LINE) -> str:
        """Return the sheet as booktabs tables that fit a line of this width, such as "12cm"."""
        are_names = [name in ("quantity", "parameter") for name in self.header]
        lines = [
            Line(
                [
                    latex_heading(x) if is_name else _latex_cell(x)
                    for x, is_name in zip(row, are_names)
                ]
            )
            for row in self.rows
        ]
        header = [*map(latex_heading, self.header)]
        panels = [Panel("l" * len(header), header, lines)] if lines or not self.notes else []
        notes = [Line([latex_heading(name), _latex_cell(value)]) for name, value in self.notes]
        if notes:
            panels.append(Panel("ll", ["", ""], notes))
        return laid_out(panels, width)

    def _markdown(self) -> str:
        lines = [[*map(_markdown_cell, row)] for row in (self.header, *self.rows)]
        notes = [f"\n{escape_markdown(name)}: {_markdown_cell(v)}" for name, v in self.notes]
        return "\n".join([markdown_table(lines[0], lines[1:]), *notes]) + "\n"


_digits = functools.lru_cache(maxsize=4096)(str)


def _written(row: Sequence[Any], write: Callable[[Any], str]) -> list[str]:
    """Return the cells of a row as text.

    Draws are millions of small whole numbers, which need no look at each.
    """
    return [*map(_digits if {*map(type, row)} == {int} else write, row)]


def _plain(cell: object) -> str:
    return to_text(cell) if isinstance(cell, sympy.Expr) else str(cell)


def csv_cell(cell: object) -> str:
    # A spreadsheet would run text that starts like a formula.
    is_risky = isinstance(cell, str) and re.match(r"\s*[-=+@]", cell)
    return f"'{cell}" if is_risky else _plain(cell)


def _latex_cell(cell: object) -> PanelCell:
    if isinstance(cell, sympy.Expr) or (isinstance(cell, int) and abs(cell) > 10**12):
        return MathCell(to_latex(sympy.S(cell)))
    if re.fullmatch(r"[\d,;]{30,}", text := str(cell)):  # Counts or labels, which can then wrap.
        text = re.sub("(?<=[,;])", " ", text)
    return escape_latex(text)


def _markdown_cell(cell: object) -> str:
    if isinstance(cell, sympy.Expr) and not cell.is_Number:
        return markdown_math(to_latex(cell))
    return escape_markdown(_plain(cell))


class Displayed(ABC):
    """Makes a notebook show a result as a table, with its formulas typeset."""

    @abstractmethod
    def sheet(self) -> Sheet:
        """Return the result as a table, whose `render` gives text, json, csv, latex or markdown."""

    def to_pandas(self, exact: bool = False) -> pandas.DataFrame:
        """Return the table as a DataFrame. Numbers become floats, unless `exact`."""
        return self.sheet().to_pandas(exact)

    def _repr_markdown_(self) -> str:
        sheet = self.sheet()
        hidden = len(sheet.rows) - _MOST_ROWS_DISPLAYED
        notes = [*([("rows not shown", hidden)] if hidden > 0 else []), *sheet.notes]
        return Sheet(sheet.header, sheet.rows[:_MOST_ROWS_DISPLAYED], notes).render("markdown")
