"""The rows and columns that `--ignore` leaves out."""

from collections.abc import Callable

from exact_mssp.errors import InputError
from exact_mssp.files import headings
from exact_mssp.files.delimited import MISSING
from exact_mssp.inference.count_tables.layouts.columns import FileColumn, with_rows
from exact_mssp.inference.count_tables.layouts.reading import TableOptions, left_out
from exact_mssp.inference.count_tables.layouts.suspects import suspicion_of_name


def without_ignored(
    columns: list[FileColumn],
    choices: TableOptions,
    name_columns: Callable[[list[FileColumn]], list[FileColumn]],
) -> tuple[list[FileColumn], list[str]]:
    """Return the columns that remain, and notices of how many rows were left out.

    `name_columns` picks the columns that name rows.
    """
    every_heading = {column.heading for column in columns}
    kept = [
        column
        for column in columns
        if (column.heading not in choices.ignore if column.heading else any(column.cells))
    ]
    naming = name_columns(kept) if kept and choices.ignore else []
    dropped: set[int] = set()
    notices = []
    for name in choices.ignore:
        # A heading stands for its column alone, unless a row so named is no data either: a total.
        if name and name in every_heading and not suspicion_of_name(name):
            continue
        found = _rows_with(name, naming)
        if not found and name not in every_heading:
            found = _rows_described(name, columns, kept)
        if not found and not name:
            kept = [column for column in kept if column.heading]
        for reason, rows in found.items():
            notices += left_out(len(rows - dropped), reason)
            dropped |= rows
    if not kept or not dropped:
        return kept, notices
    return with_rows(kept, sorted(set(range(len(kept[0].cells))) - dropped)), notices


def _rows_with(value: str, columns: list[FileColumn]) -> dict[str, set[int]]:
    """Return the rows that have the value in each column, keyed by the reason to give."""
    return {
        f"{repr(value) if value else 'a blank'} under {column.heading!r}": rows
        for column in columns
        if (rows := {row for row, cell in enumerate(column.cells) if cell == value})
    }


def _rows_described(
    text: str, columns: list[FileColumn], kept: list[FileColumn]
) -> dict[str, set[int]]:
    """Return the rows meant by text that is no row's name, keyed by the reason to give.

    The text may be a line, HEADING=VALUE, or a word of one column.
    """
    if text in columns[0].places:
        return {text: {row for row, place in enumerate(columns[0].places) if place == text}}
    for column in columns:
        prefix = f"{column.heading}="
        if text.startswith(prefix) and (found := _rows_with(text.removeprefix(prefix), [column])):
            return found
    holding = [column for column in kept if text in column.cells and _describes_rows(column)]
    # A gap in a column of notes says nothing about its row.
    if len(holding) == 1 and text.lower() not in MISSING:
        return _rows_with(text, holding)
    options = " or ".join(f"--ignore {f'{column.heading}={text}'!r}" for column in holding)
    advice = f"; to leave out the rows that have it in another column, use {options}"
    raise InputError(
        f"--ignore has {text!r}, but no row or column has that name{advice if holding else ''}"
    )


def _describes_rows(column: FileColumn) -> bool:
    is_headed_so = column.holds_row_names or headings.names_something(column.heading)
    return is_headed_so or not column.is_numeric
