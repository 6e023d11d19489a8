"""Count matrices and sample sizes: reading them from users, and the form used inside.

Rows are groups and columns are species. Inside the package a matrix is the tuple of its columns,
in descending order, which is the same for all equally likely set partitions.
"""

import functools
import numbers
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from exact_mssp.errors import InputError

Column = tuple[int, ...]
Columns = tuple[Column, ...]
Sizes = tuple[int, ...]
Blocks = tuple[int, ...]


def read_count(value: Any, name: str, least: int = 0) -> int:
    """Return the value as a whole number. It may come as 2.0, as a fraction or from NumPy."""
    is_real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_real or not least <= value < float("inf") or value != int(value):
        raise InputError(f"{name} is {value!r}, but must be a whole number, at least {least}")
    return int(value)


def read_numbered(value: Any, name: str) -> int:
    """Return the number of a group, from 1. In a model read from text, it comes as digits."""
    is_text = isinstance(value, str) and value.isdecimal()
    return read_count(int(value) if is_text else value, name, 1)


def is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(
        value, (str, bytes, Mapping, set, frozenset)
    )


def read_counts(values: Any, name: str, least: int = 0) -> tuple[int, ...]:
    if hasattr(values, "columns"):  # Iterating over a DataFrame would give its headings.
        raise InputError(f"expected a list of {name}s, but got a table; give one of its columns")
    if not is_list(values):
        raise InputError(f"expected a list of {name}s, but got {values!r}")
    given = tuple(values)
    if {*map(type, given)} == {int} and min(given) >= least:
        return given
    return tuple(read_count(value, f"a {name}", least) for value in given)


def read_sizes(sizes: object) -> Sizes:
    """Return the number of observations in each group; one number stands for one group."""
    result = read_counts(sizes if is_list(sizes) else [sizes], "size")
    if not result:
        raise InputError("sizes is empty, but must have one entry for each group")
    return result


def read_group(group: object) -> int:
    """Return the index, from 0, of a group that users number from 1."""
    if isinstance(group, numbers.Real) and group == 0:
        raise InputError("group 0 does not exist: groups are numbered from 1")
    return read_count(group, "the group", 1) - 1


def read_matrix(counts: Any) -> tuple[Columns, Sizes]:
    """Return the columns, in the order given, and the row sums. A flat list is one group."""
    if not isinstance(counts, (list, tuple)):
        from exact_mssp.inference.count_tables.count_table import read_counts_like

        counts = read_counts_like(counts)
    if not is_list(counts) or hasattr(counts, "columns"):
        raise InputError(f"counts must be a list of rows, not a {type(counts).__name__}")
    given = list(counts)
    is_flat = {*map(type, given)} == {int} or not any(map(is_list, given))
    rows = [read_counts(row, "count") for row in ([given] if is_flat else given)]
    if len({len(row) for row in rows}) > 1:
        lengths = ", ".join(str(len(row)) for row in rows)
        raise InputError(f"the rows of counts have lengths {lengths}, but must be equally long")
    distinct: dict[Column, Column] = {}  # A million species may have only a few different columns.
    return tuple([distinct.setdefault(c, c) for c in zip(*rows)]), tuple(map(sum, rows))


def read_partition(counts: Any) -> tuple[Columns, Sizes]:
    """Return the columns and the row sums, leaving out columns of zeros, which are no blocks."""
    columns, sizes = read_matrix(counts)
    return seen_columns(columns), sizes


def seen_columns(columns: Iterable[Column]) -> Columns:
    """Return the columns that have an observation.

    A sampler keeps a column of zeros for a cluster that it has emptied.
    """
    return tuple(filter(any, columns))


def canonical(columns: Iterable[Column]) -> Columns:
    return tuple(sorted(columns, reverse=True))


class CountedColumns(tuple[Column, ...]):
    """Holds columns that are used so often that it pays to count the equal blocks once."""

    @functools.cached_property
    def frequencies(self) -> Counter[int]:
        """Return the number of blocks of each size, when groups are ignored."""
        return Counter(map(sum, self))


def pooled(columns: Iterable[Column]) -> Blocks:
    """Return the block sizes when groups are ignored, largest first."""
    return tuple(sorted(map(sum, columns), reverse=True))


def merged(column: Column, clusters: Sequence[int]) -> Column:
    """Return a column's counts for each cluster of groups. A group labelled 0 is left out."""
    totals = [0] * (max(*clusters, 1) + 1)
    for count, cluster in zip(column, clusters):
        totals[cluster] += count
    return tuple(totals[1:])


def row_blocks(columns: Columns, group: int) -> Blocks:
    """Return the block sizes within one group, largest first."""
    return tuple(sorted([column[group] for column in columns if column[group]], reverse=True))


def as_rows(columns: Columns, groups: int) -> tuple[tuple[int, ...], ...]:
    return tuple(zip(*columns)) if columns else ((),) * groups


def unit_column(group: int, groups: int, count: int = 1) -> Column:
    return (0,) * group + (count,) + (0,) * (groups - group - 1)


def add(left: Column, right: Column) -> Column:
    return tuple(a + b for a, b in zip(left, right))


def subtract(left: Column, right: Column) -> Column:
    return tuple(a - b for a, b in zip(left, right))


def with_observation(columns: Columns, sizes: Sizes, group: int, species: int) -> Columns:
    """Return the matrix after one more observation; `species == len(columns)` is a new one."""
    unit = unit_column(group, len(sizes))
    grown = add(columns[species], unit) if species < len(columns) else unit
    return (*columns[:species], grown, *columns[species + 1 :])


def sizes_text(sizes: Sequence[int]) -> str:
    return ",".join(map(str, sizes))


def matrix_text(rows: Iterable[Sequence[int]]) -> str:
    """Return a count matrix as the command line takes it: 2,1,0;1,0,1."""
    return ";".join(map(sizes_text, rows))


def row_sums(columns: Columns, groups: int) -> Sizes:
    return tuple(map(sum, as_rows(columns, groups)))


def shared_and_private(columns: Columns, groups: int) -> tuple[Blocks, tuple[Blocks, ...]]:
    """Return the sizes of the species seen in several groups, and of each group's private ones."""
    shared: list[int] = []
    private: list[list[int]] = [[] for _ in range(groups)]
    for column in columns:
        size = sum(column)
        (private[column.index(size)] if size in column else shared).append(size)
    return tuple(shared), tuple(map(tuple, private))
