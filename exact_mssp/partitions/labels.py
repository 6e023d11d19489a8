"""Labelled set partitions: a species label for each observation, group after group.

Labels count from 1 in order of first appearance, so that each set partition has one spelling.
"""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from flint import fmpz

from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.running.budget import capped, require

Labels = tuple[int, ...]


def set_partitions(size: int) -> Iterator[Labels]:
    """Yield all Bell(size) set partitions, lazily and in lexicographic order."""

    def extend(head: Labels, species: int) -> Iterator[Labels]:
        if len(head) == size:
            yield head
            return
        for label in range(1, species + 2):
            yield from extend((*head, label), max(species, label))

    return extend((), 0)


def bell(size: int) -> float:
    """Return the number of set partitions, up to a cap."""
    return capped(int(fmpz.bell_number(min(size, 100))))


def clusterings(groups: int) -> Iterator[Labels]:
    """Return the set partitions of some groups; refuse at once if there are too many."""
    require(30 * bell(groups), f"the sum over the clusterings of {groups} groups")
    return set_partitions(groups)


def relabel(labels: Iterable[Hashable]) -> Labels:
    """Return arbitrary labels, renumbered in order of first appearance."""
    numbers: dict[Hashable, int] = defaultdict(itertools.count(1).__next__)
    return tuple(map(numbers.__getitem__, labels))


def observation_groups(sizes: Sizes) -> list[int]:
    """Return the index of the group of each observation."""
    return [group for group, size in enumerate(sizes) for _ in range(size)]


def label_columns(labels: Iterable[Hashable], sizes: Sizes) -> Columns:
    """Return the count matrix of a labelled partition, with columns in order of appearance."""
    columns: dict[Hashable, list[int]] = defaultdict(lambda: [0] * len(sizes))
    for label, group in zip(labels, observation_groups(sizes)):
        columns[label][group] += 1
    return tuple(map(tuple, columns.values()))


def label_blocks(labels: Labels) -> list[tuple[int, ...]]:
    """Return the positions, from 0, of the observations of each species."""
    species = range(1, max(labels, default=0) + 1)
    return [tuple(i for i, label in enumerate(labels) if label == s) for s in species]
