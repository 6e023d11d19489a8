"""The law of the whole partition of a sample."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import sympy

from exact_mssp.limits import current_limit, require, work_limit
from exact_mssp.notation.sheet import Displayed, Sheet
from exact_mssp.partitions.counts import (
    Columns,
    Sizes,
    as_rows,
    canonical,
    matrix_text,
    read_partition,
    sizes_text,
)
from exact_mssp.partitions.labels import Labels, bell, label_columns, set_partitions
from exact_mssp.progress import track
from exact_mssp.quantities.evaluation import Model, Read, evaluate
from exact_mssp.quantities.rule import Rule


class PartitionClass(NamedTuple):
    """Equally likely set partitions: their count matrix, their number, the probability of one."""

    counts: tuple[tuple[int, ...], ...]
    multiplicity: int
    probability: sympy.Expr


class Law(Displayed):
    """The probability of every set partition of a sample. Iterating gives each `PartitionClass`.

    >>> law = em.DP(1).law([2])
    >>> [(c.counts, c.multiplicity, c.probability) for c in law]
    [(((2,),), 1, 1/2), (((1, 1),), 1, 1/2)]
    """

    def __init__(
        self,
        sizes: Sizes,
        classes: list[tuple[Columns, int, Any]],
        read: Read,
        total: Callable[[], sympy.Expr],
        readout_cost: Callable[[Any], float] = lambda _: 1,
    ) -> None:
        self.sizes = sizes
        self._classes, self._read, self._total = classes, read, total
        self._readout_cost, self._limit = readout_cost, current_limit()

    def __len__(self) -> int:
        return len(self._classes)

    def __iter__(self) -> Iterator[PartitionClass]:
        groups, read = len(self.sizes), self._read
        with work_limit(max(self._limit, current_limit())):
            steps = sum(self._readout_cost(number) for _, _, number in self._classes)
            require(steps, "writing out every probability of this law")
        for columns, count, number in track(self._classes, "probabilities", len(self)):
            yield PartitionClass(as_rows(columns, groups), count, read(number))

    def total(self) -> sympy.Expr:
        """The sum of multiplicity x probability over all classes.

        >>> em.process("HPY").law([2, 2]).total()
        1
        """
        return self._total()

    def partitions(self) -> Iterator[tuple[Labels, sympy.Expr]]:
        """Every set partition as (labels, probability), lazily.

        >>> list(em.DP(2).law([1, 1]).partitions())
        [((1, 1), 1/3), ((1, 2), 2/3)]
        """
        numbers = {columns: number for columns, _, number in self._classes}
        known: dict[Columns, sympy.Expr] = {}
        for labels in set_partitions(sum(self.sizes)):
            columns = canonical(label_columns(labels, self.sizes))
            if columns not in known:
                known[columns] = self._read(numbers[columns])
            yield labels, known[columns]

    def sheet(self) -> Sheet:
        rows = [(matrix_text(c.counts), c.multiplicity, c.probability) for c in self]
        return Sheet(("counts", "multiplicity", "probability"), rows, [("total", self.total())])

    def partition_sheet(self) -> Sheet:
        """The table of `partitions`."""
        require(100 * bell(sum(self.sizes)), "listing every set partition")
        rows = [(sizes_text(labels), probability) for labels, probability in self.partitions()]
        return Sheet(("labels", "probability"), rows, [("total", self.total())])

    def __repr__(self) -> str:
        return f"<Law of {len(self)} classes at sizes {list(self.sizes)}>"


def law(model: Model, sizes: Sizes, digits: int | None) -> Law:
    def compute(rule: Rule, read: Read) -> Law:
        classes = rule.law(sizes)

        def total() -> sympy.Expr:
            return read(rule.arithmetic.sum(count * number for _, count, number in classes))

        if digits is None:
            return Law(sizes, classes, read, total, rule.arithmetic.readout_cost)
        # A ball that is too wide must show now, while the precision can still be raised.
        decimals, summed = [(c, count, read(number)) for c, count, number in classes], total()
        return Law(sizes, decimals, lambda decimal: decimal, lambda: summed)

    return evaluate(model, len(sizes), compute, digits)


def peppf(model: Model, counts: Any, digits: int | None) -> sympy.Expr:
    columns, sizes = read_partition(counts)

    def compute(rule: Rule, read: Read) -> sympy.Expr:
        rule.require_peppf(columns, sizes)
        return read(rule.peppf(columns, sizes))

    return evaluate(model, len(sizes), compute, digits)
