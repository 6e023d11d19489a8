"""Tables of the counts of species by site, from files and from DataFrames."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exact_mssp.errors import InputError
from exact_mssp.files.delimited import FileRow, read_rows
from exact_mssp.inference.count_tables.layouts.columns import columns_of_frame, columns_of_rows
from exact_mssp.inference.count_tables.layouts.reading import CountsRead, TableOptions, left_out
from exact_mssp.inference.count_tables.layouts.recognition import is_one_column, read_columns
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import stored

if TYPE_CHECKING:
    import pandas

_SITES_SHOWN = 6


@stored
@dataclass(frozen=True)
class CountTable(Value):
    """Holds the counts of species by site, with their names and the notices from reading them.

    `counts` has a row for each site and a column for each species, as `peppf` takes it.
    """

    sites: list[str]
    species: list[str]
    counts: list[list[int]]
    notices: list[str]
    layout: str

    def summary(self) -> str:
        """Return what was read, in one line.

        >>> _ = (tmp_path / "trees.txt").write_text("oak\\nash\\noak\\n")
        >>> em.read_count_table(tmp_path / "trees.txt").summary()
        '1 site (all), 2 species and 3 observations, from a row for each observation'
        """
        names = ", ".join(self.sites[:_SITES_SHOWN])
        if len(self.sites) > _SITES_SHOWN:
            names += ", ..."
        sites = _several(len(self.sites), "site")
        observations = _several(sum(map(sum, self.counts)), "observation")
        return (
            f"{sites} ({names}), {len(self.species)} species and {observations}, from {self.layout}"
        )


def read_count_table(
    source: str | os.PathLike[str] | pandas.DataFrame,
    *,
    transpose: bool | None = None,
    sites: Iterable[str] | None = None,
    frequencies: bool = False,
    empty_as_zero: bool = False,
    keep: Iterable[str] = (),
    ignore: Iterable[str] = (),
    sheet: str | None = None,
    site_column: str | int | None = None,
    species_column: str | int | None = None,
    count_column: str | int | None = None,
    header: bool | None = None,
    label: str | float | None = None,
) -> CountTable:
    """Read a file or a pandas DataFrame whose headings say what it is; otherwise stop, and say why.

    `transpose` is True for a row for each site, and False for a row for each species. `sites`
    picks sites. With `frequencies`, a row says how many species were seen so many times. `ignore`
    names rows and columns to leave out, and `keep` those that are data though they look otherwise.
    The columns of a long table may be given by heading, or by number from 1. `header` says whether
    a file has one, and `label` picks one of a mothur file's.

    >>> _ = (tmp_path / "counts.csv").write_text("species;north;south\\noak;3;0\\nash;1;2\\n")
    >>> em.read_count_table(tmp_path / "counts.csv").counts
    [[3, 1], [0, 2]]
    """
    for name, value in (("transpose", transpose), ("header", header)):
        if value not in (True, False, None):
            raise InputError(f"{name} is {value!r}, but must be True, False or None")
    given = {"site": site_column, "species": species_column, "count": count_column}
    columns = {role: str(column).strip() for role, column in given.items() if column is not None}
    if frequencies and transpose is not None:
        raise InputError("--frequencies goes with neither --transpose nor --no-transpose")
    if sum([bool(frequencies), bool(columns), label is not None]) > 1:
        raise InputError(
            "--frequencies, --label and the columns of a long table are for different layouts"
        )
    picked = None if sites is None else _names(sites)
    if picked is not None and (not picked or len(set(picked)) < len(picked)):
        raise InputError(f"sites is {picked}, but must name at least one site, and each only once")
    choices = TableOptions(
        transpose=transpose,
        sites=picked,
        frequencies=frequencies,
        empty_as_zero=empty_as_zero,
        keep=_names(keep),
        ignore=_names(ignore),
        columns=columns,
        header=header,
        label=None if label is None else str(label).strip(),
    )
    if _is_frame(source):
        if sheet is not None or header is not None:
            raise InputError("sheet and header are for files, and not for a DataFrame")
        return _read_frame(source, choices)
    if not isinstance(source, (str, os.PathLike)):
        raise InputError(f"a table is a file or a pandas DataFrame, not a {type(source).__name__}")
    return _read_file(Path(source), sheet, choices)


def read_counts_like(table: Any) -> Any:
    """Return a row of counts for each site of a CountTable, a DataFrame, an array or a list.

    The entries of an array or a list are not checked here.

    >>> import pandas
    >>> read_counts_like(pandas.DataFrame({"species": ["oak", "ash"], "north": [3, 1]}))
    [[3, 1]]
    """
    if _is_frame(table):
        table = read_count_table(table)
        for notice in table.notices:
            warnings.warn(notice, stacklevel=2)
    if isinstance(table, CountTable):
        return table.counts
    return table.tolist() if hasattr(table, "tolist") else table


def _is_frame(source: object) -> bool:
    # pandas is optional, and whoever has a DataFrame has imported it.
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(source, pandas.DataFrame)


def _read_file(path: Path, sheet: str | None, choices: TableOptions) -> CountTable:
    title: list[FileRow] = []
    has_several_columns = len(choices.columns) > 1 or any(
        text.isdecimal() and int(text) > 1 for text in choices.columns.values()
    )
    rows = list(read_rows(path, sheet, None if has_several_columns else is_one_column, title=title))
    try:
        columns, notices = columns_of_rows(title, rows, choices)
        return _of_seen_species(read_columns(columns, choices), notices + _notices_of_gaps(rows))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_frame(frame: pandas.DataFrame, choices: TableOptions) -> CountTable:
    try:
        reading = read_columns(columns_of_frame(frame), choices, str(frame.columns.name or ""))
        return _of_seen_species(reading, [])
    except InputError as error:
        raise InputError(f"the DataFrame: {error}") from None


def _notices_of_gaps(rows: list[FileRow]) -> list[str]:
    """Return a notice of blank lines in a single column, where each may be a missing entry."""
    gaps = [row.line + 1 for row, following in pairwise(rows) if following.line > row.line + 1]
    if gaps and all(len(row.cells) == 1 for row in rows):
        blank = rows[-1].line - rows[0].line + 1 - len(rows)
        return left_out(blank, f"a blank line, such as line {gaps[0]}")
    return []


def _of_seen_species(reading: CountsRead, more_notices: list[str]) -> CountTable:
    is_seen = reading.counts[0] if len(reading.counts) == 1 else [*map(any, zip(*reading.counts))]
    if not any(is_seen):
        raise InputError("every count is 0")
    species = [*compress(reading.species, is_seen)]
    counts = [[*compress(site, is_seen)] for site in reading.counts]
    notices = [*reading.notices, *more_notices]
    return CountTable(reading.sites, species, counts, notices, reading.layout)


def _names(given: Any) -> list[str]:
    """Return the names as a list. One name stands for a list of one, a number for its digits."""
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    return [str(name).strip() for name in ([given] if is_one else given)]


def _several(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
