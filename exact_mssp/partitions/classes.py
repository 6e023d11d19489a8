"""Classes of equally likely set partitions: the multisets of columns with given row sums."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from flint import fmpz

from exact_mssp.partitions.counts import (
    Blocks,
    Column,
    Columns,
    Sizes,
    shared_and_private,
    sizes_text,
    subtract,
)
from exact_mssp.running.budget import capped, require

Item = TypeVar("Item")

_STEPS_PER_CLASS, _BYTES_PER_CLASS = 5, 250
_STEPS_PER_COMBINATION = 20


def capped_product(counts: Iterable[float]) -> float:
    return math.exp(min(sum(math.log(max(count, 1)) for count in counts), math.log(1e100)))


def combinations(options: Sequence[Sequence[Item]], what: str) -> Iterator[tuple[Item, ...]]:
    """Return every way to pick one item from each list; refuse at once if there are too many."""
    require(_STEPS_PER_COMBINATION * capped(math.prod(map(len, options))), f"the sum over {what}")
    return itertools.product(*options)


def columns_within(sizes: Sizes) -> Iterator[Column]:
    """Return every column that fits in a sample, in descending order, ending with that of zeros."""
    return itertools.product(*(range(size, -1, -1) for size in sizes))


Class = tuple[Columns, int]


class Head(NamedTuple):
    """Holds the columns that start some classes, the ways to choose them, and the sizes left."""

    columns: Columns
    ways: int
    left: Sizes


class ValuedClasses(Generic[Item]):
    """Holds each class with its multiplicity and a value, and puts them together only when read."""

    def __init__(
        self, heads: list[Head], tails: dict[Sizes, list[Class]], values: dict[Columns, list[Item]]
    ) -> None:
        self._heads, self._tails, self._values = heads, tails, values

    def __len__(self) -> int:
        return sum(map(len, self._values.values()))

    def __iter__(self) -> Iterator[tuple[Columns, int, Item]]:
        for head, count, left in self._heads:
            for (tail, more), value in zip(self._tails[left], self._values[head]):
                yield head + tail, count * more, value


def classes(sizes: Sizes) -> list[Class]:
    """Return every class with its multiplicity, in descending order.

    A class holds prod(n_j!) / (prod(n_jd!) prod(m_c!)) set partitions; m_c counts equal columns.
    """
    heads, tails = heads_and_tails(sizes)
    return [
        (head + tail, count * more) for head, count, left in heads for tail, more in tails[left]
    ]


def heads_and_tails(sizes: Sizes) -> tuple[list[Head], dict[Sizes, list[Class]]]:
    """Return the heads with which classes start, and the tails for the sizes that each leaves.

    Each class, in order, is a head followed by one of its tails. A head's columns have two or more
    observations from the first group. There are far fewer heads than classes.
    """
    require_classes(sizes)
    lead = next((j for j, size in enumerate(sizes) if size), 0)

    @functools.cache
    def choices(left: Sizes, in_head: bool) -> list[tuple[Column, Sizes, int]]:
        # The largest column must draw on the first group that has observations left.
        first = next((j for j, size in enumerate(left) if size), 0)
        return [
            (column, subtract(left, column), ways(left, column))
            for column in columns_within(left)
            if column[first] and (column[lead] > 1) == in_head
        ]

    def starts(left: Sizes, in_head: bool) -> list[Head]:
        found = []

        def extend(columns: Columns, left: Sizes, last: Column, repeats: int, count: int) -> None:
            for column, rest, selections in choices(left, in_head):
                if column <= last:
                    equal = repeats + 1 if column == last else 1
                    extend((*columns, column), rest, column, equal, count * selections // equal)
            if in_head or not any(left):
                found.append(Head(columns, count, left))

        extend((), left, left, 0, 1)
        return found

    heads = starts(sizes, in_head=True)
    rests = dict.fromkeys(head.left for head in heads)
    return heads, {left: [tail[:2] for tail in starts(left, in_head=False)] for left in rests}


def require_classes(sizes: Sizes) -> None:
    count, work = class_count(sizes), f"listing the classes at sizes {sizes_text(sizes)}"
    require(_STEPS_PER_CLASS * count, work, memory=_BYTES_PER_CLASS * count)


def ways(sizes: Sizes, column: Column) -> int:
    """Return the number of ways to choose a block with this column from a sample."""
    return math.prod(map(math.comb, sizes, column))


def multiplicity(columns: Columns) -> int:
    """Return the number of set partitions in the class of one matrix."""
    arrangements = math.prod(math.factorial(sum(row)) for row in zip(*columns))
    within = math.prod(math.factorial(count) for column in columns for count in column)
    return arrangements // within // math.prod(map(math.factorial, Counter(columns).values()))


@functools.lru_cache(maxsize=256)
def class_count(sizes: Sizes) -> float:
    """Return the number of classes; for samples far past the default limit, a rough estimate."""
    sizes = tuple(sorted(size for size in sizes if size))
    if len(sizes) == 1:
        return capped(int(fmpz(min(sizes[0], 10_000)).partitions_p()))
    if capped_product(size + 1 for size in sizes) > 1000:
        sharing_nothing = class_count(sizes[::2]) * class_count(sizes[1::2])
        return capped(50 * sharing_nothing)
    counts = Counter({(0,) * len(sizes): 1})
    for column in list(columns_within(sizes))[:-1]:
        for start in reversed(list(columns_within(subtract(sizes, column)))):
            counts[tuple(map(sum, zip(start, column)))] += counts[start]
    return counts[sizes]


def block_partitions(size: int) -> list[tuple[Blocks, int]]:
    """Return the classes of one group, as block sizes, with their multiplicities."""
    require_classes((size,))
    return _block_partitions(size)


@functools.lru_cache(maxsize=256)
def _block_partitions(size: int) -> list[tuple[Blocks, int]]:
    return [(tuple(n for (n,) in columns), count) for columns, count in classes((size,))]


def sizes_up_to(total: int, groups: int) -> list[Sizes]:
    """Return all sizes with 1 to `total` observations, smallest first."""
    fitting = [s for s in columns_within((total,) * groups) if 0 < sum(s) <= total]
    return sorted(fitting, key=sum)


def splits(columns: Columns) -> Iterator[tuple[Columns, Columns, int]]:
    """Yield every way to deal the columns to two sides, with the number of equal ways.

    Each left side comes after all those that it contains.
    """
    repeats = Counter(columns)
    for taken in combinations([range(n + 1) for n in repeats.values()], "sets of species"):
        left = Counter(dict(zip(repeats, taken)))
        count = math.prod(map(math.comb, repeats.values(), taken))
        yield tuple(left.elements()), tuple((repeats - left).elements()), count


def own_species_cases(columns: Columns, groups: int) -> Iterator[tuple[Sizes, Sizes, int]]:
    """Yield the observations and species that the groups keep, and the ways that this can occur.

    Each group may keep any of the species that only it has seen.
    """
    by_group = []
    for blocks in shared_and_private(columns, groups)[1]:
        kept = Counter({(0, 0): 1})
        for size in blocks:
            kept += Counter({(n + size, k + 1): count for (n, k), count in kept.items()})
        by_group.append(list(kept.items()))
    for case in combinations(by_group, "the sources of the species"):
        observations, species = zip(*(share for share, _ in case))
        yield observations, species, math.prod(count for _, count in case)
