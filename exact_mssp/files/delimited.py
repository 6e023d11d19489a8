"""The one reader of rows of cells, as R, pandas and spreadsheets save them. It streams."""

import contextlib
import csv
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import NamedTuple

from exact_mssp.errors import InputError
from exact_mssp.files.headings import names_sites, names_species
from exact_mssp.files.text import SAMPLE_BYTES, open_text
from exact_mssp.files.workbooks import is_workbook, workbook_rows

PREVIEW_LINES = 200
_LONGEST_CELL, _LONGEST_NUMBER = 10**8, 40
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
# The headings that R, readr and pandas give a column of row names.
_ROW_NAMES = re.compile(r"|x(\.\d+)?|\.\.\.\d+|unnamed: ?\d+(\.\d+)?|index|row\.?names")
MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "missing", "#n/a", "<na>"})


class FileRow(NamedTuple):
    """Holds the cells of one row of a file, with the number of its line."""

    line: int
    cells: list[str]


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def read_decimal(cell: str) -> Decimal | None:
    """Return the number in a cell, with a decimal point or comma, or None if it has none."""
    if is_number(cell) and len(cell) < _LONGEST_NUMBER:
        with contextlib.suppress(InvalidOperation):
            return Decimal(cell.replace(",", "."))
    return None


def names_rows(heading: str) -> bool:
    return _ROW_NAMES.fullmatch(heading.lower()) is not None


def read_rows(
    path: Path,
    sheet: str | None = None,
    is_one_column: Callable[[list[str]], bool] | None = None,
    sample_bytes: int = SAMPLE_BYTES,
    *,
    title: list[FileRow] | None = None,
    unwrap: Callable[[str], str] = str,
) -> Iterator[FileRow]:
    """Return the table's rows, without blank rows, a title above them, or trailing empty cells.

    Where only spaces could separate the cells, `is_one_column` may say from the first lines that
    they do not. The rows of a title are added to `title`. `unwrap` is applied to each line of text.
    """
    title = [] if title is None else title
    if is_workbook(path):
        return _rows_of_workbook(path, sheet, title)
    if sheet is not None:
        raise InputError(f"{path} is not a .xlsx workbook, so it has no sheet {sheet!r}")
    return _rows_of_text(path, is_one_column, sample_bytes, title, unwrap)


def _rows_of_workbook(path: Path, sheet: str | None, title: list[FileRow]) -> Iterator[FileRow]:
    numbered = enumerate(map(_trimmed, workbook_rows(path, sheet)), 1)
    rows = (FileRow(line, cells) for line, cells in numbered if cells)
    preview = list(itertools.islice(rows, PREVIEW_LINES))
    # A table need not start in column A.
    margin = min((_leading_blanks(row.cells) for row in preview), default=0)
    width = _usual_width(row.cells[margin:] for row in preview)

    def without_margin(row: FileRow) -> FileRow:
        if any(row.cells[:margin]):
            raise InputError(f"{path}: line {row.line} has a cell to the left of the table")
        return FileRow(row.line, row.cells[margin:])

    yield from _below_title(map(without_margin, itertools.chain(preview, rows)), width, title)


def _leading_blanks(cells: list[str]) -> int:
    return next(index for index, cell in enumerate(cells) if cell)


def _rows_of_text(
    path: Path,
    is_one_column: Callable[[list[str]], bool] | None,
    sample_bytes: int,
    title: list[FileRow],
    unwrap: Callable[[str], str],
) -> Iterator[FileRow]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    with open_text(path, sample_bytes) as file:
        lines = map(unwrap, file)
        preview = list(itertools.islice(lines, PREVIEW_LINES))
        try:
            separator = _separator(preview)
            if separator == " " and is_one_column and is_one_column(preview):
                separator = "\t"
            width = _usual_width(map(_trimmed, _split(preview, separator)))
            rows = _rows(itertools.chain(preview, lines), separator, width)
            yield from _below_title(rows, width, title)
        except (csv.Error, _QuoteError) as error:
            raise InputError(f"{path} cannot be read as delimited text: {error}") from None


class _QuoteError(Exception):
    pass


def _rows(lines: Iterable[str], separator: str, width: int) -> Iterator[FileRow]:
    record: list[str] = []  # The lines of the row that is being read.
    # Strict reading would refuse the blanks that align a column after its closing quotes.
    padding = re.compile(rf'(?<=") +(?={re.escape(separator)}|$)')

    def recorded() -> Iterator[str]:
        for text in lines:
            record.append(text)
            yield padding.sub("", text)

    line = 1
    try:
        for raw in csv.reader(recorded(), delimiter=separator, skipinitialspace=True, strict=True):
            # Two stray quotes pair up, and make one cell of the rows between them.
            if sum(text.count(separator) >= width - 1 for text in record) > 1:
                raise _QuoteError(
                    f"a quote on line {line} is closed only on line {line + len(record) - 1}; "
                    "close it or remove it"
                )
            if cells := _trimmed(raw):
                yield FileRow(line, cells)
            elif width == 1 and record[0].strip() == '""':  # An empty cell, and not a blank line.
                yield FileRow(line, [""])
            line += len(record)
            record.clear()
    except csv.Error as error:
        raise _QuoteError(
            f"line {line} has a quote that is not closed at the end of its cell ({error})"
        ) from None


def _trimmed(raw: list[str]) -> list[str]:
    cells = [cell.strip() for cell in raw]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _split(preview: list[str], separator: str) -> list[list[str]]:
    """Return the cells of the preview's rows, split at this separator.

    The reading is not strict: the separator may be the wrong one, and the preview may end inside a
    cell.
    """
    rows = csv.reader(preview, delimiter=separator, skipinitialspace=True)
    return [cells for cells in rows if _trimmed(cells)]


def _usual_width(rows: Iterable[list[str]]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _separator(preview: list[str]) -> str:
    """Return the separator that gives most rows the same width, or failing that a space."""
    candidates = []
    for separator in "\t;,|":
        rows = _split(preview, separator)
        width = _usual_width(rows)
        if width > 1:
            candidates.append((sum(len(cells) == width for cells in rows), width, separator))
    return max(candidates, key=lambda candidate: candidate[:2])[2] if candidates else " "


def _below_title(rows: Iterator[FileRow], width: int, title: list[FileRow]) -> Iterator[FileRow]:
    for row in rows:
        if not _is_title(row.cells, width):
            return itertools.chain([row], rows)
        title.append(row)
    return rows


def _is_title(cells: list[str], width: int) -> bool:
    """Return whether a row is a title or a comment above a table of this width.

    A header may be one cell short, as R writes it; a row with numbers only is never a title.
    """
    # QIIME starts its header, as well as its comments, with #.
    is_header = len(cells) >= width and (names_species(cells[0]) or names_sites(cells[0]))
    if cells[0].startswith("#") and not is_header and not any(map(is_number, cells[1:])):
        return True
    is_narrow = len(cells) < width - 1 or (len(cells) == 1 < width)
    return is_narrow and not all(map(is_number, cells[1:] or cells))
