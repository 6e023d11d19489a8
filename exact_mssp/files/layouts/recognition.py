"""Which layout a table has, as its headings and the user's options say."""

import dataclasses
import re

from exact_mssp.errors import InputError
from exact_mssp.files import headings
from exact_mssp.files.delimited import is_number
from exact_mssp.files.layouts.columns import Column, without_ignored
from exact_mssp.files.layouts.frequencies import is_headed_as_frequencies, read_frequencies
from exact_mssp.files.layouts.long import is_long, read_labels, read_long
from exact_mssp.files.layouts.reading import Choices, Reading
from exact_mssp.files.layouts.wide import read_wide


def read_columns(columns: list[Column], choices: Choices, heading_of_header: str = "") -> Reading:
    columns = without_ignored(columns, choices)
    if not columns or not columns[0].cells:
        raise InputError("there are no rows of counts below a header")
    if choices.frequencies or (is_headed_as_frequencies(columns) and choices.transpose is None):
        return read_frequencies(columns, choices)
    if [column.heading.lower() for column in columns[:3]] == ["label", "group", "numotus"]:
        return _read_mothur(columns, choices)
    if is_long(columns, choices):
        return read_long(columns, choices)
    content = [column for column in columns if not (column.holds_row_names and column.is_numeric)]
    if len(content) == 1 and _holds_labels(content[0]):
        return read_labels(content[0], choices)
    if len(columns) == 1 and choices.transpose is None:
        return _read_bare_counts(columns[0], choices)
    return read_wide(columns, choices, heading_of_header)


def _holds_labels(column: Column) -> bool:
    if headings.names_sites(column.heading):
        raise InputError(f"the only column is {column.heading!r}; add one headed 'species'")
    if headings.says_count(column.heading):
        return False
    numbers = sum(map(is_number, column.filled))
    return headings.names_something(column.heading) or numbers * 2 < len(column.filled)


def _read_bare_counts(column: Column, choices: Choices) -> Reading:
    reading = read_wide([column], dataclasses.replace(choices, transpose=False))
    if headings.says_count(column.heading):
        return reading
    notice = "if the numbers are the labels of observations, head the column 'species'"
    return dataclasses.replace(reading, notices=[*reading.notices, notice])


def _read_mothur(columns: list[Column], choices: Choices) -> Reading:
    """A shared file has the whole survey once for each label, a way to form the species."""
    label, group, number, *species = columns
    labels = list(dict.fromkeys(label.cells))
    if len(labels) > 1:
        raise InputError(
            f"this mothur table has the labels {', '.join(labels)}; leave out all but one with "
            "--ignore"
        )
    species = [column for column in species if any(column.cells)]
    if not choices.ignore and set(number.counts(choices)) != {len(species)}:
        raise InputError(
            f"numOtus does not match the {len(species)} columns of counts; if some were removed "
            "on purpose, use --ignore label --ignore numOtus"
        )
    return read_wide([group, *species], choices)


def is_one_column(lines: list[str]) -> bool:
    """Whether spaces are within names, as in `Quercus robur`, and not between cells."""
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
