"""Tree stick-breaking: mass flows down a finite binary tree, whose leaves are the atoms."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Any

import sympy

from exact_mssp.arithmetic.field import Field, T, remembered
from exact_mssp.components.component import Component, argument, parameter_per_group
from exact_mssp.components.parameters import POSITIVE, PROBABILITY
from exact_mssp.components.per_group import Each
from exact_mssp.components.user_function import read_function
from exact_mssp.errors import InputError
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.process import Process, read_process
from exact_mssp.partitions.classes import columns_within, splits, ways
from exact_mssp.partitions.counts import Columns, Sizes, add, row_sums, unit_column
from exact_mssp.solving.solver import Solver


class Split(Component, ABC):
    """The joint law of the shares V_j that the groups send to the left at one node."""

    @abstractmethod
    def moment(self, left: Sizes, right: Sizes, field: Field[T]) -> T:
        """E[prod V_j^left_j (1 - V_j)^right_j]."""

    def next_left(self, left: Sizes, right: Sizes, group: int, field: Field[T]) -> T:
        """The chance that a group's next observation goes left."""
        more = add(left, unit_column(group, len(left)))
        return self.moment(more, right, field) / self.moment(left, right, field)


@dataclass(frozen=True)
class BetaSplit(Split):
    """V_j ~ Beta(a, b): independent across groups, or with `shared` one V for all.

    Independent splits may have a list of a's or b's, one for each group.

    >>> em.TreeStickBreaking(em.BetaSplit(1, 1, shared=True)).tie_across()
    2/3
    """

    a: Each[sympy.Expr] = parameter_per_group(POSITIVE)
    b: Each[sympy.Expr] = parameter_per_group(POSITIVE)
    _: KW_ONLY
    shared: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.shared, bool):
            raise InputError(f"shared is {self.shared!r}, but must be True or False")
        if self.shared and not self.treats_groups_alike:
            raise InputError("a shared split has one a and one b, not one for each group")

    def _urns(self, left: Sizes, right: Sizes) -> list[tuple[sympy.Expr, sympy.Expr, int, int]]:
        counts = [(sum(left), sum(right))] if self.shared else zip(left, right)
        return [(self.a[j], self.b[j], m, n) for j, (m, n) in enumerate(counts)]

    def moment(self, left: Sizes, right: Sizes, field: Field[T]) -> T:
        return field.product(
            field.rising(a, m) * field.rising(b, n) / field.rising(a + b, m + n)
            for a, b, m, n in self._urns(left, right)
        )

    def next_left(self, left: Sizes, right: Sizes, group: int, field: Field[T]) -> T:
        a, b, m, n = self._urns(left, right)[0 if self.shared else group]
        return (field.number(a) + m) / (field.number(a + b) + m + n)


def _probes(groups: int) -> list[tuple[list[int]]]:
    return [([order] * groups,) for order in (1, 2)]


@dataclass(frozen=True)
class MomentSplit(Split):
    """Any split, by its mixed moments: `moments([p_1, ..., p_J])` is E[prod V_j^p_j].

    Trailing groups with no observations may be left out of the list.

    >>> from fractions import Fraction
    >>> halves = em.MomentSplit(lambda powers: Fraction(1, 2) ** sum(powers))
    >>> em.TreeStickBreaking(halves).tie_within()
    1/2
    """

    moments: Any = argument(lambda given, name: read_function(given, name, PROBABILITY, _probes))

    treats_groups_alike = False

    @remembered
    def moment(self, left: Sizes, right: Sizes, field: Field[T]) -> T:
        return field.sum(
            (-1) ** sum(extra)
            * ways(right, extra)
            * field.number(self.moments.value(list(add(left, extra))))
            for extra in columns_within(right)
        )


def _read_split(split: Any, name: str) -> Split:
    if not isinstance(split, Split):
        raise InputError(f"{name} is {split!r}, but must be a BetaSplit or a MomentSplit")
    return split


def _read_side(side: Any, name: str) -> Process | None:
    return None if side is None else read_process(side, name)


_LEAF = DM(categories=1, concentration=1)


@dataclass(frozen=True)
class TreeStickBreaking(Process):
    """A node that sends shares V_j left and 1 - V_j right (Example 7; Horiguchi et al., 2024).

    `left` and `right` are further nodes, or any process; one left out is a leaf. The pEPPF sums
    E[prod V_j^l_j (1 - V_j)^r_j] p_left p_right over the ways to send each species left or right.

    >>> split = em.BetaSplit(1, 1)
    >>> em.TreeStickBreaking(split, right=em.TreeStickBreaking(split)).tie_within()
    5/9
    """

    split: Split = argument(_read_split)
    _: KW_ONLY
    left: Process | None = argument(_read_side, default=None)
    right: Process | None = argument(_read_side, default=None)

    @property
    def sides(self) -> tuple[Process, Process]:
        return self.left or _LEAF, self.right or _LEAF

    @remembered
    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        terms = []
        for left, right, count in splits(columns):
            sent = row_sums(left, len(sizes)), row_sums(right, len(sizes))
            on_left, on_right = map(solver.peppf, self.sides, (left, right), sent)
            if not solver.field.is_zero(below := on_left * on_right):
                terms.append(count * below * self.split.moment(*sent, solver.field))
        return solver.field.sum(terms)
