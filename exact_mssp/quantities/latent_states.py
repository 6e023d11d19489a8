"""The latent states that go with given counts, and a sample of counts for a construction's rule.

A state may have an entry for each column, so columns of zeros are kept.
"""

from __future__ import annotations

import itertools
import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic

from exact_mssp.arithmetic.field import T
from exact_mssp.errors import InputError
from exact_mssp.partitions.classes import block_partitions, combinations
from exact_mssp.partitions.counts import (
    Blocks,
    Columns,
    Sizes,
    as_rows,
    is_list,
    merged,
    pooled,
    read_counts,
    row_sums,
    seen_columns,
    unit_column,
)
from exact_mssp.partitions.labels import Labels, clusterings, relabel
from exact_mssp.quantities.construction import Latent, Sample
from exact_mssp.solving.solver import Model, Solver

# For each group and species, the sizes of the tables that serve it.
Tables = tuple[tuple[Blocks, ...], ...]


class CountedSample(Sample[T]):
    """A `CountedSample` is a sample with given counts, on which a rule yields a value."""

    def __init__(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> None:
        self.columns, self.sizes, self.field, self._solver = columns, sizes, solver.field, solver

    def of(self, columns: Columns, groups: int) -> CountedSample[T]:
        return CountedSample(columns, row_sums(columns, groups), self._solver)

    def chance(self, model: Model) -> T:
        columns = seen_columns(self.columns)
        if len(self.sizes) == 1:
            return self._solver.eppf(model, pooled(columns))
        return self._solver.peppf(model, columns, self.sizes)

    def size(self, group: int) -> int:
        return self.sizes[group]

    def group(self, group: int) -> CountedSample[T]:
        return self.of(tuple((column[group],) for column in self.columns), 1)

    def merged(self, labels: Sequence[int] | None = None) -> CountedSample[T]:
        own = tuple(labels or [1] * len(self.sizes))
        return self.of(tuple(merged(column, own) for column in self.columns), max(own))

    def are_apart(self) -> T:
        are_private = all(max(column) == sum(column) for column in self.columns)
        return self.field.one if are_private else self.field.zero

    def over_groups(self, factor: Callable[[int], T]) -> T:
        return self.field.product(map(factor, range(len(self.sizes))))

    def over(self, latent: Latent, joint: Callable[[Any, Sample[T]], T]) -> T:
        states = self.states(latent)
        return self.field.sum(count * joint(*states.cut(state)) for state, count in states.every())

    def states(self, latent: Latent) -> LatentStates[T]:
        match latent:
            case Latent.SEATING:
                return _Seatings(self)
            case Latent.CLUSTERING:
                return _Clusterings(self)
        return _Sources(self)


class LatentStates(ABC, Generic[T]):
    """Lists, reads and applies the latent states of one kind that go with given counts."""

    def __init__(self, counts: CountedSample[T]) -> None:
        self._counts, self._columns, self._groups = counts, counts.columns, len(counts.sizes)

    @abstractmethod
    def every(self) -> Iterator[tuple[Any, int]]:
        """Yield each state, with the number of equally likely states that it stands for."""

    @abstractmethod
    def read(self, given: Any) -> Any:
        """Return a user's state, checked against the counts."""

    @abstractmethod
    def cut(self, state: Any) -> tuple[CountedSample[T], CountedSample[T]]:
        """Return the two samples that the state makes of the counts."""

    def continued(self, earlier: Any) -> Iterator[Any]:
        """Yield each state that goes on from `earlier`, the state of the first observations.

        The columns of those observations come first.
        """
        return (state for state, _ in self.every() if state[: len(earlier)] == earlier)

    def extremes(self) -> list[Any]:
        """Return the first state and the last."""
        first, *others = (state for state, _ in self.every())
        return [first, *others[-1:]]


class _Seatings(LatentStates[T]):
    def every(self) -> Iterator[tuple[Tables, int]]:
        rows = as_rows(self._columns, self._groups)
        cells = [block_partitions(n) for row in rows for n in row]
        for choice in combinations(cells, "the seatings at tables"):
            tables = iter(blocks for blocks, _ in choice)
            state = tuple(tuple(itertools.islice(tables, len(self._columns))) for _ in rows)
            yield state, math.prod(count for _, count in choice)

    def continued(self, earlier: Tables) -> Iterator[Tables]:
        rows = as_rows(self._columns, self._groups)
        cells = [
            _with_more(tables, (count or 0) - sum(tables))
            for row, before in itertools.zip_longest(rows, earlier, fillvalue=())
            for count, tables in itertools.zip_longest(row, before, fillvalue=())
        ]
        for choice in map(iter, combinations(cells, "the seatings at tables")):
            yield tuple(tuple(itertools.islice(choice, len(self._columns))) for _ in rows)

    def extremes(self) -> list[Tables]:
        rows = as_rows(self._columns, self._groups)
        together = tuple(tuple((n,) if n else () for n in row) for row in rows)
        return [together, tuple(tuple((1,) * n for n in row) for row in rows)]

    def read(self, given: Any) -> Tables:
        if is_list(given) and all(map(is_list, given)):
            tables = tuple(tuple(read_counts(c, "table size", 1) for c in row) for row in given)
            totals = tuple(tuple(map(sum, row)) for row in tables)
            if totals == as_rows(self._columns, self._groups):
                return tables
        raise InputError("latent[j][d] must list table sizes that total counts[j][d]")

    def cut(self, state: Tables) -> tuple[CountedSample[T], CountedSample[T]]:
        seated = tuple(
            unit_column(group, self._groups, size)
            for group, row in enumerate(state)
            for size in itertools.chain(*row)
        )
        tables = tuple(tuple(map(len, cells)) for cells in zip(*state))
        return self._counts.of(seated, self._groups), self._counts.of(tables, self._groups)


def _with_more(tables: Blocks, more: int) -> list[Blocks]:
    """Return the table sizes after each way to seat `more` observations, one at a time."""
    if not more:
        return [tables]
    grown = [(*tables[:i], size + 1, *tables[i + 1 :]) for i, size in enumerate(tables)]
    return [way for each in (*grown, (*tables, 1)) for way in _with_more(each, more - 1)]


class _Clusterings(LatentStates[T]):
    def every(self) -> Iterator[tuple[Labels, int]]:
        return ((clusters, 1) for clusters in clusterings(self._groups))

    def read(self, given: Any) -> Labels:
        labels = list(given) if is_list(given) else []
        if len(labels) != self._groups or any(map(is_list, labels)):
            raise InputError(
                f"latent must list a cluster label for each of the {self._groups} groups"
            )
        return relabel(labels)

    def cut(self, state: Labels) -> tuple[CountedSample[T], CountedSample[T]]:
        members = tuple((size,) for size in Counter(state).values())
        return self._counts.of(members, 1), self._counts.merged(state)


class _Sources(LatentStates[T]):
    """Gives each species a source: 0 for the shared measure, or else the number of its group."""

    def _possible(self) -> list[tuple[int, ...]]:
        seen_in = [[j for j, count in enumerate(column, 1) if count] for column in self._columns]
        return [(0, *groups) if len(groups) == 1 else (0,) for groups in seen_in]

    def every(self) -> Iterator[tuple[tuple[int, ...], int]]:
        return ((each, 1) for each in combinations(self._possible(), "the sources of the species"))

    def read(self, given: Any) -> tuple[int, ...]:
        sources, possible = read_counts(given, "source"), self._possible()
        if len(sources) != len(possible) or any(s not in p for s, p in zip(sources, possible)):
            raise InputError("latent must give each species 0, or the one group it is seen in")
        return sources

    def cut(self, state: tuple[int, ...]) -> tuple[CountedSample[T], CountedSample[T]]:
        own = tuple(column for column, source in zip(self._columns, state) if source)
        shared = tuple(column for column, source in zip(self._columns, state) if not source)
        return self._counts.of(own, self._groups), self._counts.of(shared, self._groups)
