"""Tree stick-breaking: mass flows down a finite binary tree, whose leaves are the atoms."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from exact_mssp.arithmetic.base import Arithmetic, Number
from exact_mssp.arithmetic.chance import Chance
from exact_mssp.errors import InputError
from exact_mssp.limits import capped_product
from exact_mssp.partitions.classes import columns_within, split_count, splits, ways
from exact_mssp.partitions.counts import Columns, Sizes, add, row_sums, subtract, unit_column
from exact_mssp.partitions.labels import observation_groups
from exact_mssp.processes.component import Component, PerGroup
from exact_mssp.processes.dirichlet_multinomial import DM
from exact_mssp.processes.process import Process, read_process
from exact_mssp.processes.user_function import UserFunction
from exact_mssp.quantities.parameters import POSITIVE, PROBABILITY, Parameter
from exact_mssp.quantities.rule import Rule, memoized


class Split(Component, ABC):
    """The joint law of the shares V_j that the groups send to the left at one node."""

    @abstractmethod
    def moment(self, arithmetic: Arithmetic, left: Sizes, right: Sizes) -> Number:
        """E[prod V_j^left_j (1 - V_j)^right_j]."""

    def cost(self, sizes: Sizes) -> float:
        return sum(sizes)

    def next_left(self, arithmetic: Arithmetic, left: Sizes, right: Sizes, group: int) -> Number:
        """The chance that a group's next observation goes left."""
        more = add(left, unit_column(group, len(left)))
        return self.moment(arithmetic, more, right) / self.moment(arithmetic, left, right)


class BetaSplit(Split):
    """V_j ~ Beta(a, b): independent across groups, or with `shared` one V for all.

    Independent splits may have a list of a's or b's, one for each group.

    >>> em.TreeStickBreaking(em.BetaSplit(1, 1, shared=True)).tie_across()
    2/3
    """

    positional = 2

    def __init__(self, a: Any, b: Any, *, shared: bool = False) -> None:
        self.a = PerGroup(a, lambda value: Parameter.read("a", value, POSITIVE), "a")
        self.b = PerGroup(b, lambda value: Parameter.read("b", value, POSITIVE), "b")
        self.shared = shared
        self.arguments = {"a": self.a, "b": self.b, "shared": shared}
        if not isinstance(shared, bool):
            raise InputError(f"shared is {shared!r}, but must be True or False")
        if shared and not self.treats_groups_alike:
            raise InputError("a shared split has one a and one b, not one for each group")

    def _urns(self, arithmetic: Arithmetic, left: Sizes, right: Sizes) -> list[tuple[Any, ...]]:
        counts = [(sum(left), sum(right))] if self.shared else zip(left, right)
        number = arithmetic.number
        return [
            (number(self.a[j].value), number(self.b[j].value), *c) for j, c in enumerate(counts)
        ]

    def moment(self, arithmetic: Arithmetic, left: Sizes, right: Sizes) -> Number:
        rising = arithmetic.rising
        return arithmetic.product(
            rising(a, m) * rising(b, n) / rising(a + b, m + n)
            for a, b, m, n in self._urns(arithmetic, left, right)
        )

    def next_left(self, arithmetic: Arithmetic, left: Sizes, right: Sizes, group: int) -> Number:
        a, b, m, n = self._urns(arithmetic, left, right)[0 if self.shared else group]
        return (a + m) / (a + b + m + n)


class MomentSplit(Split):
    """Any split, by its mixed moments: `moments([p_1, ..., p_J])` is E[prod V_j^p_j].

    Trailing groups with no observations may be left out of the list.

    >>> from fractions import Fraction
    >>> halves = em.MomentSplit(lambda powers: Fraction(1, 2) ** sum(powers))
    >>> em.TreeStickBreaking(halves).tie_within()
    1/2
    """

    def __init__(self, moments: Callable[[list[int]], Any]) -> None:
        self.moments = UserFunction(
            moments, "moments", PROBABILITY, lambda groups: [([n] * groups,) for n in (1, 2)]
        )
        self.arguments = {"moments": self.moments}

    @property
    def treats_groups_alike(self) -> bool:
        return False

    def moment(self, arithmetic: Arithmetic, left: Sizes, right: Sizes) -> Number:
        return arithmetic.sum(
            (-1) ** sum(extra)
            * ways(right, extra)
            * arithmetic.number(self.moments.value(list(add(left, extra))))
            for extra in columns_within(right)
        )

    def cost(self, sizes: Sizes) -> float:
        return 100 * capped_product(size + 1 for size in sizes)


class TreeStickBreaking(Process):
    """A node that sends shares V_j left and 1 - V_j right (Example 7; Horiguchi et al., 2024).

    `left` and `right` are further nodes, or any process; one left out is a leaf. The pEPPF sums
    E[prod V_j^l_j (1 - V_j)^r_j] p_left p_right over the ways to send each species left or right.

    >>> split = em.BetaSplit(1, 1)
    >>> em.TreeStickBreaking(split, right=em.TreeStickBreaking(split)).tie_within()
    5/9
    """

    def __init__(
        self, split: Split, *, left: Process | None = None, right: Process | None = None
    ) -> None:
        if not isinstance(split, Split):
            raise InputError(f"split is {split!r}, but must be a BetaSplit or a MomentSplit")
        leaf = DM(categories=1, concentration=1)
        self.split = split
        self.sides = [
            leaf if side is None else read_process(side, "a side") for side in (left, right)
        ]
        self.arguments = {"split": split, "left": left, "right": right}
        self.group_count  # noqa: B018  Refuses lists of different lengths.

    def rule(self, arithmetic: Arithmetic) -> Rule:
        return _Rule(self, arithmetic)


class _Rule(Rule):
    def __init__(self, process: TreeStickBreaking, arithmetic: Arithmetic) -> None:
        super().__init__(arithmetic)
        self._split, self._sides = process.split, [side.rule(arithmetic) for side in process.sides]
        self._moment = functools.cache(functools.partial(self._split.moment, arithmetic))
        self._next_left = functools.lru_cache(4096)(
            functools.partial(self._split.next_left, arithmetic)
        )

    @memoized
    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        terms = []
        for left, right, count in splits(columns):
            left_sizes = row_sums(left, len(sizes))
            right_sizes = subtract(sizes, left_sizes)
            below = self._sides[0].peppf(left, left_sizes) * self._sides[1].peppf(
                right, right_sizes
            )
            if not self.arithmetic.is_zero(below):
                terms.append(count * below * self._moment(left_sizes, right_sizes))
        return self.arithmetic.sum(terms)

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        # Every subset of the columns is split in its turn, but only once at each node.
        here = split_count(columns) ** 1.6 * (20 + self._split.cost(sizes))
        return here + sum(side.cost(columns, sizes) for side in self._sides)

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        sent, sides = [(0,) * len(sizes)] * 2, []
        for group in observation_groups(sizes):
            side = 0 if chance.flip(self._next_left(sent[0], sent[1], group)) else 1
            sent[side] = add(sent[side], unit_column(group, len(sizes)))
            sides.append(side)
        species = [iter(rule.draw(part, chance)) for rule, part in zip(self._sides, sent)]
        return [(side, next(species[side])) for side in sides]

    def draw_cost(self, sizes: Sizes) -> float:
        each = 10 if isinstance(self._split, BetaSplit) else self._split.cost(sizes)
        return each * sum(sizes) + max(side.draw_cost(sizes) for side in self._sides)
