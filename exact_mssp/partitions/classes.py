"""Classes of equally likely set partitions: the multisets of columns with given row sums."""

from __future__ import annotations

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterator

from exact_mssp.limits import capped_product
from exact_mssp.partitions.counts import Blocks, Column, Columns, Sizes, subtract


def columns_within(sizes: Sizes) -> Iterator[Column]:
    """Every column that fits in a sample, in descending order, ending with the zero column."""
    return itertools.product(*(range(size, -1, -1) for size in sizes))


def classes(sizes: Sizes) -> list[tuple[Columns, int]]:
    """Every class with its multiplicity, in descending order.

    A class holds prod(n_j!) / (prod(n_jd!) prod(m_c!)) set partitions; m_c counts equal columns.
    """
    found: list[tuple[Columns, int]] = []

    @functools.cache
    def choices(left: Sizes) -> list[tuple[Column, Sizes | None, int]]:
        # The largest column must draw on the first group that has observations left.
        first = next(j for j, size in enumerate(left) if size)
        return [
            (column, subtract(left, column) if column != left else None, ways(left, column))
            for column in columns_within(left)
            if column[first]
        ]

    def extend(head: Columns, left: Sizes, last: Column, repeats: int, count: int) -> None:
        for column, rest, selections in choices(left):
            if column <= last:
                equal = repeats + 1 if column == last else 1
                total = count * selections // equal
                if rest is None:
                    found.append(((*head, column), total))
                else:
                    extend((*head, column), rest, column, equal, total)

    if not any(sizes):
        return [((), 1)]
    extend((), sizes, sizes, 0, 1)
    return found


def ways(sizes: Sizes, column: Column) -> int:
    """In how many ways a block with this column is chosen from a sample."""
    return math.prod(map(math.comb, sizes, column))


def multiplicity(columns: Columns) -> int:
    """The number of set partitions in the class of one matrix."""
    arrangements = math.prod(math.factorial(sum(row)) for row in zip(*columns))
    within = math.prod(math.factorial(count) for column in columns for count in column)
    return arrangements // within // math.prod(map(math.factorial, Counter(columns).values()))


@functools.lru_cache(maxsize=256)
def class_count(sizes: Sizes) -> float:
    """The number of classes; for samples far past the default limit, a rough estimate."""
    sizes = tuple(sorted(size for size in sizes if size))
    if capped_product(size + 1 for size in sizes) > 1000:
        if len(sizes) == 1:
            return 1e31
        sharing_nothing = class_count(sizes[::2]) * class_count(sizes[1::2])
        return min(50 * sharing_nothing, 1e100)
    counts = Counter({(0,) * len(sizes): 1})
    for column in list(columns_within(sizes))[:-1]:
        for start in reversed(list(columns_within(subtract(sizes, column)))):
            counts[tuple(map(sum, zip(start, column)))] += counts[start]
    return counts[sizes]


@functools.lru_cache(maxsize=256)
def block_partitions(size: int) -> list[tuple[Blocks, int]]:
    """The classes of one group, as block sizes, with their multiplicities."""
    return [(tuple(n for (n,) in columns), count) for columns, count in classes((size,))]


def sizes_up_to(total: int, groups: int) -> list[Sizes]:
    """All sizes with 1 to `total` observations, smallest first."""
    fitting = [s for s in columns_within((total,) * groups) if 0 < sum(s) <= total]
    return sorted(fitting, key=sum)


def splits(columns: Columns) -> Iterator[tuple[Columns, Columns, int]]:
    """Every way to deal the columns to two sides, with the number of equal ways.

    Each left side comes after all those that it contains.
    """
    repeats = Counter(columns)
    for taken in itertools.product(*(range(count + 1) for count in repeats.values())):
        left = Counter(dict(zip(repeats, taken)))
        count = math.prod(map(math.comb, repeats.values(), taken))
        yield tuple(left.elements()), tuple((repeats - left).elements()), count


def split_count(columns: Columns) -> float:
    return capped_product(count + 1 for count in Counter(columns).values())
