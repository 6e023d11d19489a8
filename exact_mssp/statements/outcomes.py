"""The ways in which a sample can go on, and what each random thing is in one of them."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from exact_mssp.partitions.classes import classes
from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.partitions.labels import bell
from exact_mssp.terms import random

# A random thing with whole numbers for its arguments.
Atom = tuple[type, tuple[Any, ...]]


class BeyondError(Exception):
    """Says that a term looks at more observations than there are: at these `sizes`."""

    def __init__(self, sizes: Sizes) -> None:
        self.sizes = sizes


class OrderError(Exception):
    """Says that a term looks at the observations' order, which a class of partitions lacks."""


class Outcome(NamedTuple):
    """Holds the species of each group's observations, and the cell that each species lies in.

    The first `seen` observations of each group are the data. Unless the outcome `is_ordered`, it
    stands for all partitions with its counts.
    """

    labels: tuple[tuple[int, ...], ...]
    cells: tuple[int, ...]
    seen: Sizes
    is_ordered: bool = True

    @property
    def sizes(self) -> Sizes:
        return tuple(map(len, self.labels))

    @property
    def species(self) -> int:
        return max((label for own in self.labels for label in own), default=0)

    def columns(self) -> Columns:
        """Return the counts of each species, in order of appearance."""
        species = range(1, self.species + 1)
        return tuple(tuple(own.count(label) for own in self.labels) for label in species)

    def first(self, sizes: Sizes) -> list[tuple[int, ...]]:
        if len(sizes) > len(self.labels) or any(n > len(x) for n, x in zip(sizes, self.labels)):
            raise BeyondError(sizes)
        if not self.is_ordered and sum(sizes) < sum(self.sizes):
            raise OrderError
        return [own[:size] for own, size in zip(self.labels, sizes)]

    def pooled(self, sizes: Sizes) -> Counter[int]:
        return Counter(label for own in self.first(sizes) for label in own)

    def label(self, group: int, index: int) -> int:
        own = self.first((*[0] * (group - 1), index))[-1]
        if not self.is_ordered:
            raise OrderError
        return own[-1]

    def value(self, atom: Atom) -> int:
        kind, arguments = atom
        return int(_VALUES[kind](self, *arguments))


def _times_seen(outcome: Outcome, group: int, index: int) -> int:
    label = outcome.label(group, index)
    before = [index - 1 if j == group else n for j, n in enumerate(outcome.seen, 1)]
    return outcome.pooled(tuple(before))[label]


def _block_size(outcome: Outcome, sizes: Sizes, species: int) -> int:
    blocks = list(outcome.pooled(sizes).values())
    if not outcome.is_ordered:
        raise OrderError
    return blocks[species - 1] if 0 < species <= len(blocks) else 0


def _species_among(outcome: Outcome, group: int, first: int, last: int) -> set[int]:
    return {outcome.label(group, index) for index in range(last, first - 1, -1)}


def _are_apart(outcome: Outcome, samples: tuple[tuple[int, int, int], ...]) -> bool:
    species = [_species_among(outcome, *sample) for sample in samples]
    return sum(map(len, species)) == len(set().union(*species))


_VALUES: dict[type, Callable[..., int]] = {
    random.SpeciesCount: lambda outcome, sizes: len(outcome.pooled(sizes)),
    random.SharedCount: lambda outcome, sizes: len(
        set.intersection(*map(set, outcome.first(sizes)))
    ),
    random.Multiplicity: lambda outcome, sizes, times: [*outcome.pooled(sizes).values()].count(
        times
    ),
    random.BlockSize: _block_size,
    random.SpeciesAmong: lambda outcome, *sample: len(_species_among(outcome, *sample)),
    random.Apart: _are_apart,
    random.Label: Outcome.label,
    random.TimesSeen: _times_seen,
    random.InSet: lambda outcome, species, cells: outcome.cells[species - 1] in cells,
}


def from_columns(columns: Columns, groups: int, cells: tuple[int, ...] = ()) -> Outcome:
    labels = tuple(
        tuple(label for label, column in enumerate(columns, 1) for _ in range(column[j]))
        for j in range(groups)
    )
    return Outcome(labels, cells, tuple(map(len, labels)))


def continuation_count(species: int, more: int) -> float:
    """Return a lower bound on the number of ways in which `more` observations can fall."""
    return max(bell(more), float(species + 1) ** min(more, 50))


@functools.lru_cache(maxsize=64)
def continuations(start: Outcome, sizes: Sizes) -> list[tuple[Outcome, Columns, int]]:
    """Return every outcome with these sizes, with its columns. Each stands for one partition."""
    outcomes = [(start.labels, start.species)]
    for group, size in enumerate(sizes):
        for _ in range(size - len(start.labels[group])):
            outcomes = [
                ((*labels[:group], (*labels[group], label), *labels[group + 1 :]), max(k, label))
                for labels, k in outcomes
                for label in range(1, k + 2)
            ]
    grown = (start._replace(labels=labels) for labels, _ in outcomes)
    return [(outcome, outcome.columns(), 1) for outcome in grown]


def whole_classes(sizes: Sizes) -> Iterator[tuple[Outcome, Columns, int]]:
    """Yield one outcome for each class, with its columns and its number of partitions."""
    nothing = (0,) * len(sizes)
    for columns, count in classes(sizes):
        outcome = from_columns(columns, len(sizes))
        yield outcome._replace(seen=nothing, is_ordered=False), columns, count
