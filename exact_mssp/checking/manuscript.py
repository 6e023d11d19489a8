"""Checks every formula in a manuscript's table of correlations and ties."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.checking import cell_text
from exact_mssp.checking.comparison import compare
from exact_mssp.checking.verdict import Verdict, weakest
from exact_mssp.checking.verify import Symbols, vocabulary, with_notation
from exact_mssp.errors import InputError, MSSPError
from exact_mssp.files.delimited import open_text
from exact_mssp.files.tabular import Cell, Macro, Manuscript, Tabular, expand
from exact_mssp.notation.parser import parse_formula
from exact_mssp.notation.sheet import Displayed, Sheet
from exact_mssp.processes import catalogue
from exact_mssp.processes.assignment import assign_where_known
from exact_mssp.processes.named_quantities import quantity_name, read_quantity
from exact_mssp.processes.process import Process
from exact_mssp.progress import track


class CellVerdict(NamedTuple):
    line: int
    row: str
    column: str
    verdict: Verdict


class Skipped(NamedTuple):
    line: int
    row: str
    column: str
    reason: str


@dataclass(frozen=True, repr=False)
class TableVerdict(Displayed):
    """The verdict on each cell that was checked, and the cells that were not."""

    cells: list[CellVerdict]
    skipped: list[Skipped]

    @property
    def overall(self) -> Verdict:
        return weakest(cell.verdict for cell in self.cells)

    @property
    def status(self) -> str:
        return self.overall.status

    def __bool__(self) -> bool:
        return bool(self.overall)

    def sheet(self) -> Sheet:
        rows: list[tuple[Any, ...]] = [
            (line, row, column, v.status, v.summary(), v.expected if v.status == "refuted" else "")
            for line, row, column, v in self.cells
        ]
        rows += [
            (line, row, column, "skipped", reason, "") for line, row, column, reason in self.skipped
        ]
        return Sheet(
            ("line", "row", "column", "verdict", "grounds", "right formula"), rows, self._tally()
        )

    def _tally(self) -> list[tuple[str, int]]:
        return list(
            Counter(
                [c.verdict.status for c in self.cells] + ["skipped"] * len(self.skipped)
            ).items()
        )

    def __repr__(self) -> str:
        """The cells that need attention come last, where a terminal shows them."""
        lines = [
            f"line {line}, {row}, {column}: skipped: {why}"
            for line, row, column, why in self.skipped
        ]
        for line, row, column, verdict in sorted(self.cells, key=lambda cell: not cell.verdict):
            lines.append(f"line {line}, {row}, {column}: {verdict!r}".replace("\n", "\n    "))
        return "\n".join(
            [*lines, ", ".join(f"{count} {status}" for status, count in self._tally())]
        )


def verify_table(
    path: str | Path,
    *,
    rows: Mapping[str, Process] | None = None,
    columns: Mapping[str, str] | None = None,
    notation: Mapping[str, Any] | None = None,
    values: Mapping[str, Any] | None = None,
) -> TableVerdict:
    r"""`verify` each cell of the tabulars in a LaTeX file.

    Rows are matched to the catalogue and columns to quantities by name. `rows` gives the process
    for other labels, and `columns` the quantity for other headings or for column numbers.

    >>> table = r"\begin{tabular}{ll} & Correlation \\ NDP & $1/(1+\alpha)$ \end{tabular}"
    >>> _ = (tmp_path / "paper.tex").write_text(table)
    >>> em.verify_table(tmp_path / "paper.tex").status
    'proved'
    """
    with open_text(Path(path)) as file:
        manuscript = Manuscript(file.read())
    matcher = _Matcher(rows or {}, columns or {})
    found, skipped = [], []
    for tabular, macros in manuscript.tabulars():
        for item in matcher.cells(tabular, macros):
            (skipped if isinstance(item, Skipped) else found).append(item)
    if matcher.unused:
        raise InputError(f"{path} has no row or column labelled {min(matcher.unused)!r}")
    if not found:
        cause = (
            "no row names a process under a heading that names a quantity"
            if skipped
            else "no tabular"
        )
        raise InputError(f"{path} has nothing to check: {cause}. See --row and --column")

    processes = assign_where_known([(item.label, item.process) for item in found], values or {})
    notations = _notations(processes, notation or {})
    cells = [
        CellVerdict(item.cell.line, item.label, item.quantity, _check(item, process, names))
        for item, process, names in track(
            list(zip(found, processes, notations)), "cells", len(found)
        )
    ]
    return TableVerdict(cells, skipped)


class _Found(NamedTuple):
    cell: Cell
    label: str
    process: Process
    quantity: str
    notes: str
    macros: dict[str, Macro]


class _Matcher:
    """Matches rows to processes and columns to quantities."""

    def __init__(self, rows: Mapping[str, Process], columns: Mapping[str, str]) -> None:
        self._rows = {cell_text.key(label): process for label, process in rows.items()}
        self._columns = {
            cell_text.key(str(label)): quantity_name(q) for label, q in columns.items()
        }
        self.unused = {*self._rows, *self._columns}

    def _process(self, label: str) -> Process | None:
        key = cell_text.key(label)
        self.unused.discard(key)
        with contextlib.suppress(InputError):
            return self._rows.get(key) or catalogue.process(re.sub("pyp$", "py", key))
        return None

    def _quantity(self, heading: str, column: int) -> str | None:
        for key in (str(column + 1), cell_text.key(heading)):
            if key in self._columns:
                self.unused.discard(key)
                return self._columns[key]
        return cell_text.quantity_in(heading)

    def cells(self, tabular: Tabular, macros: dict[str, Macro]) -> Iterator[_Found | Skipped]:
        headings: dict[int, str] = {}
        quantities: dict[int, str] = {}
        is_body = False
        for row in tabular.rows:
            words = [cell_text.words(_expanded(cell.text, macros)) for cell in row]
            named = [(i, p) for i, label in enumerate(words[:2]) if (p := self._process(label))]
            is_header = any(map(cell_text.quantity_in, words[1:]))
            if (
                not named
                and (is_header or not is_body)
                and not (quantities and not is_header and any("$" in c.text for c in row[1:]))
            ):
                for cell, heading in zip(row, words):
                    if len(cell.columns) == 1 and heading:
                        headings[cell.columns.start] = heading
                        if quantity := self._quantity(heading, cell.columns.start):
                            quantities[cell.columns.start] = quantity
                continue
            is_body = True
            index, process = named[0] if named else (0, None)
            for cell in row[index + 1 :]:
                for column in cell.columns:
                    quantity = quantities.get(column) or self._quantity("", column)
                    heading = quantity or headings.get(column, f"column {column + 1}")
                    if process is None:
                        yield Skipped(cell.line, words[index], heading, "the row names no process")
                    elif quantity is None:
                        yield Skipped(
                            cell.line, words[index], heading, "the column names no quantity"
                        )
                    elif cell_text.is_blank(cell.text):
                        yield Skipped(cell.line, words[index], heading, "the cell is empty")
                    else:
                        yield _Found(cell, words[index], process, quantity, tabular.notes, macros)
        if not is_body:
            yield Skipped(tabular.line, "all", "all", "no row of this tabular names a process")


def _expanded(text: str, macros: dict[str, Macro]) -> str:
    with contextlib.suppress(InputError):
        return expand(text, macros)
    return text


def _notations(processes: list[Process], notation: Mapping[str, Any]) -> list[dict[str, Any]]:
    """For each process, the part of the notation that is about its own parameters."""
    own: list[dict[str, Any]] = [{} for _ in processes]
    for name, meaning in notation.items():
        errors = []
        for process, names in zip(processes, own):
            try:
                with_notation(vocabulary(process, read_quantity("correlation"))[1], {name: meaning})
                names[name] = meaning
            except InputError as error:
                errors.append(error)
        if len(errors) == len(processes):
            raise errors[0]
    return own


def _check(item: _Found, process: Process, notation: Mapping[str, Any]) -> Verdict:
    quantity = read_quantity(item.quantity)
    space, symbols = vocabulary(process, quantity)
    try:
        text = cell_text.formula(expand(item.cell.text, item.macros))
        text, symbols = _with_definitions(text, with_notation(symbols, notation), item)
        formula, expected = parse_formula(text, symbols), quantity.of(process)
        if re.fullmatch(r"\$\s*\d*\.\d+\s*\$", text) and expected.is_number and formula != 0:
            digits = len(re.sub(r"\D", "", text).lstrip("0"))
            if formula != expected and parse_formula(str(to_digits(expected, digits))) == formula:
                return Verdict("agrees", f"correctly rounded to {digits} digits", expected)
        return compare(formula, expected, space)
    except MSSPError as error:
        return Verdict("undecided", f"not checked: {error}")


def _with_definitions(text: str, symbols: Symbols, item: _Found) -> tuple[str, Symbols]:
    """Apply what the table's notes define: names such as a, and calls such as G(c, z)."""
    symbols = dict(symbols)
    for name, body in cell_text.definitions(_expanded(item.notes, item.macros)):
        if re.fullmatch(r"\\?[A-Za-z]+(_\w|_\{\w+\})?", name):
            with contextlib.suppress(InputError):
                symbols.setdefault(str(parse_formula(name)), parse_formula(f"${body}$", symbols))
        else:
            pattern = r"(?<![A-Za-z\\])" + r"\s*".join(map(re.escape, name))
            text = f"({body})".join(re.split(pattern, text))
    return text, symbols
