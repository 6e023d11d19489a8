"""The discrete part of a model's state: who has which species, and at which table."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sympy.utilities.iterables import partitions

# The arrays of a state. Each has a group and then a species for indices.
COUNTS, TABLES = "counts", "tables"
# This one has a table of that species for its third index.
TABLE_SIZES = "table sizes"
# And this has two more, for one cell whose tables it leaves out.
OTHER_TABLES = "other tables"
DISCRETE = (COUNTS, TABLES, TABLE_SIZES, OTHER_TABLES)

Tables = tuple[int, ...]


class State(NamedTuple):
    """Holds the seating of a sample, as the sizes of its tables.

    `cells[j][k]` has the sizes of the tables of group j that serve species k, from 0.
    """

    cells: tuple[tuple[Tables, ...], ...]

    @property
    def species(self) -> int:
        return len(self.cells[0])

    def array(self, name: str) -> list[list[int]]:
        return [[*map(sum if name == COUNTS else len, row)] for row in self.cells]

    def entry(self, name: str, indices: Sequence[int | None]) -> int | None:
        """Return an entry of one of the state's arrays, or None if there is no such entry.

        Indices start at 1, and an index None is a margin. The species after the last has no
        observation.
        """
        if name == OTHER_TABLES:
            every, own = self.entry(TABLES, indices[:2]), self.entry(TABLES, indices[2:]) or 0
            has_it = all(x in (None, y) or y is None for x, y in zip(indices, indices[2:]))
            return None if every is None else every - own * has_it
        group, species, *table = indices
        if group not in (None, *range(1, len(self.cells) + 1)):
            return None
        if species not in (None, *range(1, self.species + 2)):
            return None
        rows = self.cells if group is None else [self.cells[group - 1]]
        cells = [
            x for row in rows for x in (row if species is None else row[species - 1 : species])
        ]
        sizes = [size for cell in cells for size in cell]
        if table and table[0] is not None:
            return sizes[table[0] - 1] if 0 < table[0] <= len(sizes) else None
        return len(sizes) if name == TABLES else sum(sizes)

    @property
    def label_sequences(self) -> int:
        """Return how many sequences of labels have the state's counts."""
        return math.prod(map(_multinomial, self.array(COUNTS)))

    @property
    def seatings(self) -> int:
        """Return in how many ways one sequence of labels sits at tables of the state's sizes."""
        cells = [cell for row in self.cells for cell in row]
        repeats = (math.factorial(times) for cell in cells for times in Counter(cell).values())
        return math.prod(map(_multinomial, cells)) // math.prod(repeats)


def _multinomial(parts: Sequence[int]) -> int:
    return math.factorial(sum(parts)) // math.prod(map(math.factorial, parts))


def states(sizes: Sequence[int], species: int, has_tables: bool, all_are_seen: bool) -> list[State]:
    """Return every state with these group sizes and this number of species.

    Without tables, all of a group's observations of a species sit at one.

    >>> [state.cells for state in states([3], 2, has_tables=True, all_are_seen=True)][:2]
    [(((1,), (2,)),), (((1,), (1, 1)),)]
    """
    rows = ([*_rows(size, species, has_tables)] for size in sizes)
    found = map(State, itertools.product(*rows))
    return [x for x in found if not all_are_seen or all(map(any, zip(*x.cells)))]


def _rows(size: int, species: int, has_tables: bool) -> Iterator[tuple[Tables, ...]]:
    for counts in itertools.product(range(size + 1), repeat=species):
        if sum(counts) == size:
            yield from itertools.product(*(_tables(count, has_tables) for count in counts))


def _tables(count: int, has_tables: bool) -> list[Tables]:
    if not has_tables or not count:
        return [(count,) if count else ()]
    return [tuple(Counter(each).elements()) for each in partitions(count)]
