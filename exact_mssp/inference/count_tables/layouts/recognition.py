"""Which layout a table has, as its headings and the user's options say."""

import dataclasses
import re

from exact_mssp.errors import InputError
from exact_mssp.files import headings
from exact_mssp.files.delimited import is_number
from exact_mssp.inference.count_tables.layouts import long, wide
from exact_mssp.inference.count_tables.layouts.columns import FileColumn
from exact_mssp.inference.count_tables.layouts.frequencies import (
    is_headed_as_frequencies,
    read_frequencies,
)
from exact_mssp.inference.count_tables.layouts.ignoring import without_ignored
from exact_mssp.inference.count_tables.layouts.mothur import is_mothur, read_mothur
from exact_mssp.inference.count_tables.layouts.reading import CountsRead, TableOptions


def read_columns(
    columns: list[FileColumn], choices: TableOptions, heading_of_header: str = ""
) -> CountsRead:
    _check_kept(columns, choices)
    notices: list[str] = []
    if columns and columns[0].cells:
        columns, notices = without_ignored(columns, choices, lambda c: _name_columns(c, choices))
    if not columns or not columns[0].cells:
        raise InputError("; ".join(["there are no rows of counts below a header", *notices]))
    reading = _read_layout(columns, choices, heading_of_header)
    return dataclasses.replace(reading, notices=[*notices, *reading.notices])


def _check_kept(columns: list[FileColumn], choices: TableOptions) -> None:
    for name in choices.keep:
        if not any(name == c.heading or name in c.cells or name in c.places for c in columns):
            raise InputError(f"--keep has {name!r}, but no row or column has that name")


def _name_columns(columns: list[FileColumn], choices: TableOptions) -> list[FileColumn]:
    if long.is_long(columns, choices):
        return long.name_columns(columns, choices)
    if is_mothur(columns):
        return [columns[1]]
    names = wide.name_column(columns, choices)
    return [names] if names else []


def _read_layout(
    columns: list[FileColumn], choices: TableOptions, heading_of_header: str
) -> CountsRead:
    if choices.label is not None and not is_mothur(columns):
        raise InputError("--label is for a mothur table, which starts with label, Group, numOtus")
    if choices.columns:
        return long.read_long(columns, choices)
    if choices.frequencies or (is_headed_as_frequencies(columns) and choices.transpose is None):
        return read_frequencies(columns, choices)
    if is_mothur(columns):
        return read_mothur(columns, choices)
    if long.is_long(columns, choices):
        return long.read_long(columns, choices)
    content = [column for column in columns if not (column.holds_row_names and column.is_numeric)]
    if len(content) == 1 and _holds_labels(content[0]):
        return long.read_labels(content[0], choices)
    if len(columns) == 1 and choices.transpose is None:
        return _read_bare_counts(columns[0], choices)
    return wide.read_wide(columns, choices, heading_of_header)


def _holds_labels(column: FileColumn) -> bool:
    if headings.names_sites(column.heading):
        raise InputError(f"the only column is {column.heading!r}; add one headed 'species'")
    if headings.says_count(column.heading):
        return False
    numbers = sum(map(is_number, column.filled))
    return headings.names_something(column.heading) or numbers * 2 < len(column.filled)


def _read_bare_counts(column: FileColumn, choices: TableOptions) -> CountsRead:
    reading = wide.read_wide([column], dataclasses.replace(choices, transpose=False))
    if headings.says_count(column.heading):
        return reading
    notice = "if the numbers are the labels of observations, use --species-column 1"
    return dataclasses.replace(reading, notices=[*reading.notices, notice])


def is_one_column(lines: list[str]) -> bool:
    """Return whether spaces are within names, as in `Quercus robur`, and not between cells."""
    rows = [re.findall(r'"[^"]*"|\S+', line) for line in lines if line.strip()]
    rows = [words for words in rows if not words[0].startswith("#")]
    if not rows or headings.names_something(" ".join(rows[0])):
        return True
    is_headed_long = any(
        any(map(headings.names_sites, words)) and any(map(headings.names_species, words))
        for words in rows
    )
    with_numbers = sum(any(is_number(word.strip('"')) for word in words) for words in rows)
    return not is_headed_long and with_numbers * 2 < len(rows)
