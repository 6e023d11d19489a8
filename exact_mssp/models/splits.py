"""The laws by which the groups split a mass in two, at a node of a tree or at a stick."""

import itertools
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Any

import sympy

from exact_mssp.arithmetic.field import Field, T, remembered
from exact_mssp.components.component import Component, argument, parameter_per_group
from exact_mssp.components.parameters import POSITIVE, PROBABILITY, Domain
from exact_mssp.components.per_group import Each
from exact_mssp.components.user_function import read_function
from exact_mssp.errors import InputError
from exact_mssp.partitions.classes import columns_within, ways
from exact_mssp.partitions.counts import Sizes, add, subtract, unit_column
from exact_mssp.stored.naming import public, stored

_MOST_MOMENTS_CHECKED = 36


class Split(Component, ABC):
    """A `Split` is the joint law of the shares V_j that the groups send left at one node."""

    @abstractmethod
    def moment(self, left: Sizes, right: Sizes, field: Field[T]) -> T:
        """Return E[prod V_j^left_j (1 - V_j)^right_j]."""

    @property
    def may_be_one_draw(self) -> bool:
        """Return whether nothing in the split's arguments gives the groups different shares."""
        return False

    def next_left(self, left: Sizes, right: Sizes, group: int, field: Field[T]) -> T:
        """Return the chance that a group's next observation goes left."""
        more = add(left, unit_column(group, len(left)))
        return self.moment(more, right, field) / self.moment(left, right, field)


@public
@dataclass(frozen=True)
class BetaSplit(Split):
    """Draws V_j ~ Beta(a, b): independent across groups, or with `shared` one V for all.

    Independent splits may have a list of a's or b's, one for each group. If `shared` is left
    out they are independent, except as the one draw of a `ThinnedSplit`.

    >>> em.TreeStickBreaking(em.BetaSplit(1, 1, shared=True)).tie_across()
    2/3
    """

    a: Each[sympy.Expr] = parameter_per_group(POSITIVE)
    b: Each[sympy.Expr] = parameter_per_group(POSITIVE)
    _: KW_ONLY
    shared: bool | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.shared, bool | None):
            raise InputError(f"shared is {self.shared!r}, but must be True or False")
        if self.shared and not self.treats_groups_alike:
            raise InputError("a shared split has one a and one b, not one for each group")

    @property
    def may_be_one_draw(self) -> bool:
        return self.shared is not False and not self.lists_unlike_groups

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


@stored
def moment_probes(groups: int) -> list[tuple[list[int]]]:
    return [([order] * groups,) for order in (1, 2)]


_probes = moment_probes  # Its name in the results that version 0.3.0 pickled.


@public
@dataclass(frozen=True)
class MomentSplit(Split):
    """Defines any split by its mixed moments: `moments([p_1, ..., p_J])` is E[prod V_j^p_j].

    Trailing groups with no observations may be left out of the list.

    >>> from fractions import Fraction
    >>> halves = em.MomentSplit(lambda powers: Fraction(1, 2) ** sum(powers))
    >>> em.TreeStickBreaking(halves).tie_within()
    1/2
    """

    moments: Any = argument(
        lambda given, name: read_function(given, name, PROBABILITY, moment_probes)
    )

    treats_groups_alike = False

    @property
    def may_be_one_draw(self) -> bool:
        """Return whether E[(V_1 - V_2)^2] is 0."""
        first, mixed, second = map(self.moments.value, ([2], [1, 1], [0, 2]))
        return bool(sympy.simplify(first - 2 * mixed + second).is_zero)

    @remembered
    def moment(self, left: Sizes, right: Sizes, field: Field[T]) -> T:
        # Moments of a low order are few, so all of them are checked.
        highest = int(_MOST_MOMENTS_CHECKED ** (1 / len(left))) - 1
        self._check_order(tuple(min(n, highest) for n in add(left, right)), field)
        return field.sum(map(field.number, self._terms(left, right)))

    @remembered
    def _check_order(self, order: Sizes, field: Field[T]) -> bool:
        if (total := self.moments.value([0] * len(order))) != 1:
            raise InputError(f"these are no moments: with no powers the mean is {total}, not 1")
        return all(self._terms(left, subtract(order, left)) for left in columns_within(order))

    def _terms(self, left: Sizes, right: Sizes) -> list[sympy.Expr]:
        """Return the terms of a moment, with the powers of 1 - V multiplied out.

        Their total must be a probability, or an error is raised.
        """
        terms = [
            (-1) ** sum(extra) * ways(right, extra) * self.moments.value(list(add(left, extra)))
            for extra in columns_within(right)
        ]
        if (mean := sympy.Add(*terms)).is_negative or (1 - mean).is_negative:
            raise InputError(
                f"these are no moments of shares: with the powers {list(left)} of V and "
                f"{list(right)} of 1 - V, the mean is {mean}"
            )
        return terms


def read_split(split: object, name: str) -> Split:
    if not isinstance(split, Split):
        raise InputError(f"{name} is {split!r}, but must be a split, such as BetaSplit(1, 1)")
    return split


@public
@dataclass(frozen=True)
class ThinnedSplit(Split):
    """Takes a share from `split`, which group j keeps with chance keep_j and otherwise sets to 0.

    The groups have one draw between them, unless `split` gives each its own.

    >>> em.Sticks(em.ThinnedSplit(em.BetaSplit(1, 1), keep="1/2")).correlation()
    2/5
    >>> em.Sticks(em.ThinnedSplit(em.BetaSplit(1, 1, shared=False), keep="1/2")).correlation()
    2/7
    """

    split: Split = argument(read_split)
    _: KW_ONLY
    keep: Each[sympy.Expr] = parameter_per_group(Domain(sympy.S.Zero, sympy.S.One, False, True))

    @remembered
    def moment(self, left: Sizes, right: Sizes, field: Field[T]) -> T:
        """Return the mixed moment, as a sum over which groups have kept the draw.

        A group that sends anything left has kept the draw. Each of the others may have.
        """
        options = []
        for group, (sent, passed) in enumerate(zip(left, right)):
            keep = field.number(self.keep[group])
            options.append([(keep, passed)] if sent else [(keep, passed), (1 - keep, 0)])
        if not self.split.may_be_one_draw:
            choices = (zip(*each) for each in itertools.product(*options))
            return field.sum(
                field.product(chances) * self.split.moment(left, passed, field)
                for chances, passed in choices
            )
        passing = {0: field.one}
        for own in options:
            pairs = itertools.product(passing.items(), own)
            passing = field.collect((n + more, p * chance) for (n, p), (chance, more) in pairs)
        return field.sum(
            p * self.split.moment((sum(left),), (n,), field) for n, p in passing.items()
        )
