"""Matches the rows of a manuscript's table to processes, and its columns to quantities."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from exact_mssp.checking import cell_text
from exact_mssp.errors import InputError
from exact_mssp.files.tabular import Cell, Tabular
from exact_mssp.models import catalogue
from exact_mssp.models.process import Process
from exact_mssp.quantities.named import quantity_name

# A row's label is its first cell, or its second if the first names a family of rows.
_LABEL_COLUMNS = 2


class Match(NamedTuple):
    cell: Cell
    label: str
    process: Process
    quantity: str
    tabular: Tabular


class Skipped(NamedTuple):
    line: int
    row: str
    column: str
    reason: str


class Matcher:
    """`unused` holds the labels that the user gave and that no row or column has had so far."""

    def __init__(self, rows: Mapping[str, Process], columns: Mapping[str, str]) -> None:
        self._rows = {cell_text.key(label): process for label, process in rows.items()}
        self._columns = {cell_text.key(str(k)): quantity_name(q) for k, q in columns.items()}
        self.unused = {*self._rows, *self._columns}

    def _process(self, label: str) -> Process | None:
        key = cell_text.key(label)
        if key in self._rows:
            self.unused.discard(key)
            return self._rows[key]
        with contextlib.suppress(InputError):
            return catalogue.process(re.sub("pyp$", "py", key))
        return None

    def _quantity(self, heading: str, column: int | None = None) -> str | None:
        for key in (*([] if column is None else [str(column + 1)]), cell_text.key(heading)):
            if key in self._columns and (column is not None or not key.isdecimal()):
                self.unused.discard(key)
                return self._columns[key]
        return cell_text.quantity_in(heading)

    def cells(self, tabular: Tabular) -> Iterator[Match | Skipped]:
        headings: dict[int, str] = {}
        has_body = False
        for row in tabular.rows:
            words = [cell_text.words(cell_text.expanded(c.text, tabular.macros)) for c in row]
            processes = [*map(self._process, words[:_LABEL_COLUMNS])]
            has_formulas = any("$" in cell.text for cell in row[1:])
            is_header = any(map(self._quantity, words[1:])) or not (has_body or has_formulas)
            if is_header and not any(processes):
                # A heading over several columns is a title for those below it.
                headings |= {
                    c.columns.start: w for c, w in zip(row, words) if len(c.columns) == 1 and w
                }
                continue
            has_body = True
            index = next((i for i, process in enumerate(processes) if process), 0)
            for cell in row[index + 1 :]:
                for column in cell.columns:
                    heading = headings.get(column, f"column {column + 1}")
                    quantity, process = self._quantity(heading, column), processes[index]
                    if process and quantity and not cell_text.is_blank(cell.text):
                        yield Match(cell, words[index], process, quantity, tabular)
                    else:
                        yield Skipped(cell.line, words[index], heading, _why(process, quantity))
        if not has_body:
            yield Skipped(tabular.line, "every row", "every column", _why(None, None))


def _why(process: Process | None, quantity: str | None) -> str:
    if process is None:
        return "no process is named"
    return "the cell is empty" if quantity else "the column names no quantity"
