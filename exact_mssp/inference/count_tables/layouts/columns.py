"""A table as headed columns of cells, from the rows of a file or from a DataFrame."""

from __future__ import annotations

import functools
import re
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from exact_mssp.errors import InputError
from exact_mssp.files import headings
from exact_mssp.files.delimited import MISSING, FileRow, is_number, names_rows, read_decimal
from exact_mssp.inference.count_tables.layouts.reading import TableOptions, left_out

if TYPE_CHECKING:
    import pandas

_LARGEST_COUNT = 10**15
_LONGEST_TITLE = 10
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WORD_OR_DATE = re.compile(r"[^\W\d_]|\d+[-/.]\d+[-/.]\d+")


@dataclass(frozen=True, eq=False)
class FileColumn:
    """Holds one column of a table, with the place of each cell.

    `number` counts the table's own columns from 1.
    """

    heading: str
    cells: list[str]
    places: list[str]
    number: int = 0

    @functools.cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.lower() not in MISSING]

    @functools.cached_property
    def is_numeric(self) -> bool:
        return bool(self.filled) and all(map(is_number, self.filled))

    @functools.cached_property
    def is_text(self) -> bool:
        """Return whether the column holds words, and not counts.

        One number among words is enough to make it a column of counts, with mistakes.
        """
        if headings.says_remarks(self.heading) and not self.is_numeric:
            return True
        return not any(map(is_number, self.filled)) and any(map(_WORD_OR_DATE.search, self.filled))

    @property
    def is_distinct(self) -> bool:
        return len(set(self.cells)) == len(self.cells)

    @property
    def is_increasing(self) -> bool:
        if not all(cell.isdecimal() and len(cell) < 20 for cell in self.cells):
            return False
        return all(int(a) < int(b) for a, b in zip(self.cells, self.cells[1:]))

    @property
    def holds_row_names(self) -> bool:
        """Return whether the column holds row names, as R and pandas write them.

        A site may be called X too, so under that heading the numbers must rise.
        """
        if self.heading.lower() == "x":
            return self.is_increasing
        return names_rows(self.heading)

    def count(self, row: int, choices: TableOptions, is_needed: bool = False) -> int:
        """Return the count in a row, or raise an error that says how to mend the cell.

        The column `is_needed` if the table has no counts but these, so that they cannot be left
        out.
        """
        cell = self.cells[row]
        if cell.isdecimal() and len(cell) < 15:
            return int(cell)
        if not cell and choices.empty_as_zero:
            return 0
        place = f"{self.places[row]}, column {self.heading!r}"
        if not cell:
            raise InputError(f"{place} is empty; to read empty cells as 0, use --empty-as-zero")
        if _THOUSANDS.fullmatch(cell):
            raise InputError(
                f"{place}: {cell} may be thousands or a decimal; write it with no separator"
            )
        value = read_decimal(cell)
        if value is None or not 0 <= value <= _LARGEST_COUNT or value != value.to_integral_value():
            message = (
                f"{place}: {cell!r} is not a count; write a whole number, 0 if absent, or leave "
                f"out the row with --ignore {self.places[row]!r}"
            )
            if not is_needed:
                message += f", or the column with --ignore {self.heading!r}"
            raise InputError(message)
        return int(value)

    def counts(self, choices: TableOptions) -> list[int]:
        return [self.count(row, choices, is_needed=True) for row in range(len(self.cells))]


def ignored_notices(columns: list[FileColumn]) -> list[str]:
    return [
        f"the column {column.heading!r} is ignored"
        for column in columns
        if not (column.holds_row_names and column.is_numeric)
    ]


def columns_of_frame(frame: pandas.DataFrame) -> list[FileColumn]:
    """Return a DataFrame's columns. The index comes first, unless it only numbers the rows."""
    if frame.columns.nlevels > 1:
        raise InputError("its columns have several levels of headings; keep one, with droplevel")
    places = [f"row {label!r}" for label in frame.index.tolist()]

    def column(
        heading: object, values: pandas.Series | pandas.Index, number: int = 0
    ) -> FileColumn:
        pairs = zip(values.tolist(), values.isna())
        cells = ["" if is_missing else str(value).strip() for value, is_missing in pairs]
        return FileColumn("" if heading is None else str(heading).strip(), cells, places, number)

    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    only_numbers_rows = frame.index.names == [None] and frame.index.tolist() == [*range(len(frame))]
    index = [] if only_numbers_rows else [column(level.name, level) for level in levels]
    numbered = enumerate(frame.items(), 1)
    return [*index, *(column(heading, values, number) for number, (heading, values) in numbered)]


def columns_of_rows(
    title: list[FileRow], rows: list[FileRow], choices: TableOptions
) -> tuple[list[FileColumn], list[str]]:
    """Return the columns, and notices of the lines above them.

    With no header, numbers head the columns.
    """
    if not rows:
        return [], []
    start = 0 if choices.header is False else _lines_of_title(rows)
    title, rows = title + rows[:start], rows[start:]
    if has_header := _has_header(rows, choices):
        header, body = _aligned_header(rows[0].cells, rows[1:]), rows[1:]
    elif choices.columns:
        # A row whose last cells are empty is as narrow as a title.
        last = max((int(x) for x in choices.columns.values() if x.isdecimal()), default=0)
        body = [row for row in title if len(row.cells) >= last] + rows
        title = [row for row in title if len(row.cells) < last]
        header = _numbers(max(len(row.cells) for row in body))
    else:
        header, body = _numbers(len(rows[0].cells)), rows
    lines = ", ".join(f"line {row.line}" for row in title[:_LONGEST_TITLE])
    notices = left_out(len(title), f"a title above the table ({lines})")
    if has_header and _are_numbered(choices) and choices.header is None:
        notices.append(f"line {rows[0].line} is read as the header")
    return _headed_columns(header, body), notices


def _numbers(count: int) -> list[str]:
    return [str(number + 1) for number in range(count)]


def _headed_columns(header: list[str], body: list[FileRow]) -> list[FileColumn]:
    places = [f"line {row.line}" for row in body]
    width = max(len(header), _usual_width(body))
    for line, cells in body:
        # A name with an unquoted separator in it would move the row's counts along.
        if len(cells) > width:
            raise InputError(
                f"line {line} has {len(cells)} cells but the header has {len(header)}; head every "
                "column, and put quotes round a name that has a separator in it"
            )
    return [
        FileColumn(
            _cell(header, index), [_cell(row.cells, index) for row in body], places, index + 1
        )
        for index in range(width)
    ]


def _cell(cells: list[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


def _usual_width(rows: list[FileRow]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0] if rows else 0


def _lines_of_title(rows: list[FileRow]) -> int:
    """Return the number of lines above a header that is wider than they are, and plainly one."""
    for index, (_, cells) in enumerate(rows[:_LONGEST_TITLE]):
        says_what = headings.names_species(cells[0]) or headings.names_sites(cells[0])
        if says_what and not any(map(is_number, cells)):
            return index if all(len(row.cells) < len(cells) for row in rows[:index]) else 0
    return 0


def _has_header(rows: list[FileRow], choices: TableOptions) -> bool:
    if choices.header is not None:
        return choices.header
    if choices.columns:
        return not _are_numbered(choices) or _heads_numbered_columns(rows, choices)
    line, first = rows[0]
    filled = [cell for cell in first if cell]
    is_short = len(first) + 1 == _usual_width(rows[1:]) and not choices.empty_as_zero
    if all(map(is_number, filled)):
        if first[0] and not is_short and not choices.frequencies:
            _refuse_numbers_alone(rows, choices)
        return is_short or not first[0]
    if any(headings.names_something(cell) or headings.says_count(cell) for cell in first):
        return True
    if len(first) == 1:
        others = [row.cells[0] for row in rows[1:]]
        if first[0] in others:
            return False
        if is_short or sum(map(is_number, others)) * 2 > len(others):
            return True
    elif names_rows(first[0]) or sum(map(is_number, filled)) * 2 < len(filled):
        return True
    name = next(cell for cell in filled if not is_number(cell))
    if name in choices.keep or name in choices.ignore:
        return False
    raise InputError(
        f"line {line} may be a header or data; if it is data, use --keep {name!r}, and if it is "
        "a header, use --header"
    )


def _are_numbered(choices: TableOptions) -> bool:
    return bool(choices.columns) and all(map(str.isdecimal, choices.columns.values()))


def _heads_numbered_columns(rows: list[FileRow], choices: TableOptions) -> bool:
    """Return whether the first row is a header, for columns that were given by number.

    A count is no word, and a heading does not come again below itself.
    """
    line, first = rows[0]
    indices = {role: int(number) - 1 for role, number in choices.columns.items()}
    if not _may_number_columns([cell for cell in first if cell]):
        count = _cell(first, indices.pop("count")) if "count" in indices else ""
        if is_number(count):
            return False
        if any(headings.names_something(_cell(first, index)) for index in indices.values()):
            return True
        if any(
            _cell(row.cells, i) == _cell(first, i) for i in indices.values() for row in rows[1:]
        ):
            return False
        if count[:1].isalpha() and count.lower() not in MISSING:
            return True
    raise InputError(f"line {line} may be a header or data; use --header or --no-header")


def _may_number_columns(cells: list[str]) -> bool:
    numbering = ["0", *_numbers(len(cells))]
    return len(cells) > 1 and cells in (numbering[:-1], numbering[1:])


def _refuse_numbers_alone(rows: list[FileRow], choices: TableOptions) -> None:
    line, first = rows[0]
    if len(first) == 2 and choices.transpose is None:
        raise InputError(
            "there is no header; if a row says how many species were seen so many times, use "
            "--frequencies; if every cell is a count, use --no-transpose for a row for each "
            "species, or --transpose for a row for each site; if the first column names the "
            "species, use --species-column 1 --count-column 2"
        )
    if _may_number_columns(first):
        raise InputError(
            f"line {line} may number the columns, or hold counts; use --header or --no-header"
        )


def _aligned_header(header: list[str], body: list[FileRow]) -> list[str]:
    """Return the header, with a blank in front if it lacks a heading for the row names.

    R leaves out that heading. A person may instead leave out that of a last column.
    """
    if _usual_width(body) != len(header) + 1:
        return header
    first, second = next(row.cells for row in body if len(row.cells) > 1)[:2]
    heads_first = headings.names_something(header[0]) and not is_number(first) and is_number(second)
    return header if heads_first else ["", *header]


def with_rows(columns: list[FileColumn], rows: list[int]) -> list[FileColumn]:
    places = [columns[0].places[row] for row in rows]
    return [
        FileColumn(column.heading, [column.cells[row] for row in rows], places, column.number)
        for column in columns
    ]
