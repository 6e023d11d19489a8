"""Groups that share nothing."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from exact_mssp.arithmetic.base import Arithmetic, Number, Polynomial, balanced_product
from exact_mssp.arithmetic.chance import Chance
from exact_mssp.partitions.counts import (
    Columns,
    Sizes,
    as_rows,
    read_partition,
    row_blocks,
    unit_column,
)
from exact_mssp.processes.component import PerGroup
from exact_mssp.processes.process import Process, read_process
from exact_mssp.quantities.prediction import Outlook
from exact_mssp.quantities.rule import MeasureRule, Overlap, Rule


def read_groups(groups: Any) -> PerGroup[Process]:
    return PerGroup(groups, lambda item: read_process(item, "groups"), "groups")


class Independent(Process):
    """Independent measures: the product of the groups' EPPFs, or 0 if they share (Example 9).

    `groups` is one process for all groups, a list with one each, or a function of the group.

    >>> em.Independent([em.DP(1), em.DP(2)]).peppf([[2, 0], [0, 2]])
    1/6
    """

    def __init__(self, groups: Any) -> None:
        self.groups = read_groups(groups)
        self.arguments = {"groups": self.groups}

    def rule(self, arithmetic: Arithmetic) -> Rule:
        return IndependentRule(arithmetic, self.groups)

    def outlook(self, counts: Any, *, digits: int = 15) -> Outlook:
        """As for any process, but each group is read apart, as in the paper's Section 6.

        Independent groups cannot share a species, so one seen in two groups counts as two.

        >>> em.Independent(em.DP(1)).outlook([[3], [1]], digits=4)
        Outlook(log_likelihood=-1.099, new=[0.2500, 0.5000], best=[2])
        """
        columns, sizes = read_partition(counts)
        apart = [unit_column(j, len(sizes), n) for c in columns for j, n in enumerate(c) if n]
        return super().outlook(as_rows(tuple(apart), len(sizes)), digits=digits)


class IndependentRule(Rule):
    """Also the first stage of the hierarchical and the additive construction."""

    def __init__(self, arithmetic: Arithmetic, groups: PerGroup[Process]) -> None:
        super().__init__(arithmetic)
        self.measures: PerGroup[MeasureRule] = groups.map(lambda p: p.rule(arithmetic).measure())

    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        zeros = len(sizes) - 1
        if any(column.count(0) < zeros for column in columns):
            return self.arithmetic.zero
        rows = (self.measures[j].eppf(row_blocks(columns, j)) for j in range(len(sizes)))
        return self.arithmetic.product(rows)

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        return sum(self.measures[j].blocks_cost(row_blocks(columns, j)) for j in range(len(sizes)))

    def measure(self) -> MeasureRule:
        return self.measures[0]

    def species_polynomial(self, sizes: Sizes) -> Polynomial:
        return balanced_product([self.measures[j].species_in(n) for j, n in enumerate(sizes)])

    def overlap(self, sizes: Sizes) -> Overlap:
        first, second = (self.measures[j].species_in(n).coeffs() for j, n in enumerate(sizes))
        self.require(len(first) * len(second), sizes, "the joint law")
        return {
            (0, k, other): p * q
            for k, p in enumerate(first)
            for other, q in enumerate(second)
            if not self.arithmetic.is_zero(p * q)
        }

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        return [(j, s) for j, n in enumerate(sizes) for s in self.measures[j].draw((n,), chance)]

    def draw_cost(self, sizes: Sizes) -> float:
        return sum(self.measures[j].draw_cost((n,)) for j, n in enumerate(sizes))
