"""The one reader of delimited text, as R, pandas and spreadsheets save it. It streams its rows."""

import contextlib
import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import NamedTuple, TextIO

from exact_mssp.errors import InputError

PREVIEW_LINES = 200
_LONGEST_CELL, _LONGEST_NUMBER = 10**8, 40
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
# The headings that R, readr and pandas give a column of row names.
_ROW_NAMES = re.compile(r"|x(\.\d+)?|\.\.\.\d+|unnamed: ?\d+(\.\d+)?|index|row\.?names")
MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "missing", "#n/a", "<na>"})


class Row(NamedTuple):
    line: int
    cells: list[str]


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def read_decimal(cell: str) -> Decimal | None:
    """The number in a cell, with a decimal point or comma."""
    if is_number(cell) and len(cell) < _LONGEST_NUMBER:
        with contextlib.suppress(InvalidOperation):
            return Decimal(cell.replace(",", "."))
    return None


def names_rows(heading: str) -> bool:
    return _ROW_NAMES.fullmatch(heading.lower()) is not None


@contextlib.contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise InputError(
            f"{path} is not UTF-8 text; save it as UTF-8 (in Excel: CSV UTF-8)"
        ) from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_rows(path: Path) -> Iterator[Row]:
    """The rows of the table, without blank ones, a title above them, or trailing empty cells."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    with open_text(path) as file:
        preview = list(itertools.islice(file, PREVIEW_LINES))
        try:
            separator, width = _layout(preview)
            rows = _rows(itertools.chain(preview, file), separator, width)
            yield from itertools.dropwhile(lambda row: _is_title(row.cells, width), rows)
        except (csv.Error, _QuoteError) as error:
            raise InputError(f"{path} cannot be read as delimited text: {error}") from None


class _QuoteError(Exception):
    pass


def _rows(lines: Iterable[str], separator: str, width: int) -> Iterator[Row]:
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
                yield Row(line, cells)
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


def _widths(preview: list[str], separator: str) -> Counter[int]:
    """Not strict: the separator may be the wrong one, and the preview may end inside a cell."""
    rows = map(_trimmed, csv.reader(preview, delimiter=separator, skipinitialspace=True))
    return Counter(len(cells) for cells in rows if cells)


def _layout(lines: list[str]) -> tuple[str, int]:
    """The separator that gives most rows the same width, and that width."""
    candidates = []
    for separator in "\t;,|":
        widths = _widths(lines, separator)
        rows, width = max(((n, w) for w, n in widths.items()), default=(0, 0))
        if width > 1:
            candidates.append((rows, width, separator))
    if candidates:
        _, width, separator = max(candidates, key=lambda candidate: candidate[:2])
        return separator, width
    widths = _widths(lines, " ")
    return " ", max(widths, key=lambda width: (widths[width], width), default=0)


def _is_title(cells: list[str], width: int) -> bool:
    """A header may be one cell short, as R writes it; a row with numbers only is never a title."""
    if cells[0].startswith("#") and not any(map(is_number, cells[1:])):
        return True
    is_narrow = len(cells) < width - 1 or (len(cells) == 1 < width)
    return is_narrow and not all(map(is_number, cells[1:] or cells))
