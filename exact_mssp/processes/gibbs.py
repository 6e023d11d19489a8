"""Gibbs-type random measures, whose EPPF is V(n, k) times a weight for each block."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import sympy

from exact_mssp.arithmetic.base import Arithmetic, Number, Polynomial, RisingFactorial
from exact_mssp.arithmetic.chance import Chance
from exact_mssp.partitions.counts import Blocks, Columns, Sizes
from exact_mssp.processes.component import PerGroup
from exact_mssp.processes.process import Process
from exact_mssp.processes.user_function import UserFunction
from exact_mssp.quantities.parameters import NON_NEGATIVE, Domain, Parameter
from exact_mssp.quantities.rule import MeasureRule, Overlap, memoized

# Long Stirling rows fill memory, so past this size only some are kept, to restart from.
_ALL_ROWS_KEPT, _ROWS_BETWEEN_KEPT = 500, 16


class Gibbs(Process):
    """Any Gibbs-type measure: EPPF = V(n, k) prod (1 - discount)_(n_i - 1), with discount < 1.

    `weight(n, k)` gives V, which must obey V(n, k) = (n - discount k) V(n+1, k) + V(n+1, k+1)
    with V(1, 1) = 1 (Gnedin and Pitman, 2006). `check_peppf` tests that.

    >>> from sympy import Rational, rf
    >>> em.Gibbs(discount=0, weight=lambda n, k: 2**k / rf(2, n)).eppf([2, 1])
    1/6
    """

    positional = 0

    def __init__(self, *, discount: Any, weight: Callable[[int, int], Any]) -> None:
        self.discount = Parameter.read("discount", discount, Domain(upper=sympy.S.One))
        self.weight = UserFunction(weight, "V", NON_NEGATIVE, lambda _: [(2, 1), (2, 2), (3, 2)])
        self.arguments = {"discount": self.discount, "weight": self.weight}

    def rule(self, arithmetic: Arithmetic) -> GibbsRule:
        return FormulaGibbsRule(arithmetic, self.discount.value, self.weight.value)


class GibbsRule(MeasureRule):
    """A subclass gives V as `_weight`."""

    # For a Dirichlet process V(n, k) = rate^k scale(n), which spares constructions a variable.
    rate: Number | None = None

    def __init__(self, arithmetic: Arithmetic, discount: Number) -> None:
        super().__init__(arithmetic)
        self.discount = discount
        self._block_weights = RisingFactorial(arithmetic, 1 - discount)
        self._stirling_rows = {0: [arithmetic.one]}

    @abstractmethod
    def _weight(self, size: int, species: int) -> Number:
        """V(n, k), for 1 <= k <= n."""

    @memoized
    def weight(self, size: int, species: int) -> Number:
        if 0 < species <= size:
            return self._weight(size, species)
        return self.arithmetic.one if size == species == 0 else self.arithmetic.zero

    def weight_cost(self, size: int) -> float:
        return 1

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        return len(columns) + self.weight_cost(sum(sizes))

    def scale(self, size: int) -> Number:
        assert self.rate is not None
        return self.weight(size, 1) / self.rate if size else self.arithmetic.one

    def block_weight(self, size: int) -> Number:
        return self._block_weights(size - 1)

    @memoized
    def eppf(self, blocks: Blocks) -> Number:
        weights = map(self.block_weight, reversed(blocks))
        return self.weight(sum(blocks), len(blocks)) * self.arithmetic.product(weights)

    def stirling(self, size: int) -> list[Number]:
        """For each k, the sum of the block weights over the set partitions into k blocks."""
        rows, zero = self._stirling_rows, self.arithmetic.zero
        if size not in rows:
            start = max(n for n in rows if n < size)
            row, shifts = rows[start], [k * self.discount for k in range(size + 1)]
            for n in range(start, size):
                terms = zip(shifts, [*row, zero], [zero, *row])
                row = [(n - shift) * same + fewer for shift, same, fewer in terms]
                if n + 1 == size or (n + 1) % _ROWS_BETWEEN_KEPT == 0:
                    rows[n + 1] = row
            if start > _ALL_ROWS_KEPT and start % _ROWS_BETWEEN_KEPT:
                del rows[start]
        return rows[size]

    def species_in(self, size: int) -> Polynomial:
        self.require(
            size * (size + self.weight_cost(size)), (size,), "the law of the number of species"
        )
        none, *counts = self.stirling(size)
        terms = (self._weight(size, k) * count for k, count in enumerate(counts, 1))
        return self.arithmetic.polynomial([none, *terms])

    def overlap(self, sizes: Sizes) -> Overlap:
        """Choose the observations that fall in shared species, and partition the rest apart."""
        first, second = sizes
        self.require(overlap_cost(sizes), sizes, "the law of the shared species")
        law = self.mix_overlaps(
            (
                math.comb(first, used) * private,
                {
                    (both, k, other): c
                    for (both, other), c in self._with_second(used, second).items()
                },
            )
            for used in range(first + 1)
            for k, private in enumerate(self.stirling(first - used))
            if k or used == first
        )
        return {key: count * self.weight(sum(sizes), sum(key)) for key, count in law.items()}

    @memoized
    def _with_second(self, first: int, second: int) -> Overlap:
        """Weights by (shared, second-only) species, when all the first group's are shared."""
        return self.collect(
            ((both, k), math.comb(second, used) * shared * private)
            for used in range(second + 1)
            for both, shared in self._all_shared(first, used).items()
            for k, private in enumerate(self.stirling(second - used))
            if k or used == second
        )

    @memoized
    def _all_shared(self, first: int, second: int) -> dict[int, Number]:
        """Weights by the number of species, when every one is seen in both groups."""
        if not first or not second:
            return {} if first or second else {0: self.arithmetic.one}
        return self.collect(
            (species + 1, block * rest)
            for i in range(first, 0, -1)
            for j in range(second, 0, -1)
            for block in [
                math.comb(first - 1, i - 1) * math.comb(second, j) * self.block_weight(i + j)
            ]
            for species, rest in self._all_shared(first - i, second - j).items()
        )

    def new_probability(self, size: int, species: int) -> Number:
        return self.weight(size + 1, species + 1) / self.weight(size, species)

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        labels: list[int] = []
        repeats: list[int] = []
        for size in range(sum(sizes)):
            species = size - len(repeats)
            if not size or chance.flip(self.new_probability(size, species)):
                labels.append(species)
            else:
                labels.append(repeat_species(repeats, species, self.discount, chance))
        return labels

    def draw_cost(self, sizes: Sizes) -> float:
        return 5 * sum(sizes)


class FormulaGibbsRule(GibbsRule):
    """V comes as a SymPy expression."""

    def __init__(
        self, arithmetic: Arithmetic, discount: sympy.Expr, weight: Callable[[int, int], sympy.Expr]
    ) -> None:
        super().__init__(arithmetic, arithmetic.number(discount))
        self._formula = weight

    def _weight(self, size: int, species: int) -> Number:
        return self.arithmetic.number(self._formula(size, species))

    def weight_cost(self, size: int) -> float:
        return 200


def repeat_species(repeats: list[int], species: int, discount: Number, chance: Chance) -> int:
    """Choose a species seen n times with weight n - discount, and add it to `repeats`.

    `repeats` lists each species n - 1 times, so the rest of the weight is the same for all.
    """
    if chance.flip(len(repeats) / (len(repeats) + (1 - discount) * species)):
        repeats.append(repeats[chance.below(len(repeats))])
    else:
        repeats.append(chance.below(species))
    return repeats[-1]


def all_gibbs(measures: PerGroup[MeasureRule], groups: int, last: MeasureRule) -> list[GibbsRule]:
    """The groups' measures and one more, if all are of Gibbs type; otherwise none."""
    parts = [*(measures[j] for j in range(groups)), last]
    gibbs = [part for part in parts if isinstance(part, GibbsRule)]
    return gibbs if len(gibbs) == len(parts) else []


def overlap_cost(sizes: Sizes) -> float:
    first, second = (size + 1 for size in sizes)
    return (first * second) ** 2 * min(first, second) / 15
