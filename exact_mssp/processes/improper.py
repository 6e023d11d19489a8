"""Improper processes, which give some mass to the diffuse base measure."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from exact_mssp.arithmetic.base import Arithmetic, Number, Polynomial
from exact_mssp.arithmetic.chance import Chance
from exact_mssp.limits import capped_product
from exact_mssp.partitions.classes import columns_within, split_count, splits, ways
from exact_mssp.partitions.counts import Columns, Sizes, row_sums, subtract
from exact_mssp.processes.process import Process, read_process
from exact_mssp.quantities.parameters import PROBABILITY, Parameter
from exact_mssp.quantities.rule import Rule


class Improper(Process):
    """k P_0 + (1 - k) P_j, where `diffuse` is k in [0, 1] (Definition 1; Example 6).

    An observation from P_0 is a species of its own, so the pEPPF sums over which singletons are.

    >>> em.Improper(em.DP(1), diffuse="kappa").tie_within()
    (1 - kappa)**2/2
    """

    def __init__(self, process: Process, *, diffuse: Any) -> None:
        self.process = read_process(process, "process")
        self.diffuse = Parameter.read("diffuse", diffuse, PROBABILITY)
        self.arguments = {"process": self.process, "diffuse": self.diffuse}

    def rule(self, arithmetic: Arithmetic) -> Rule:
        return _Rule(self.process.rule(arithmetic), arithmetic.number(self.diffuse.value))


class _Rule(Rule):
    def __init__(self, proper: Rule, diffuse: Number) -> None:
        super().__init__(proper.arithmetic)
        self._proper, self._diffuse = proper, diffuse

    def _choice(self, size: int, diffuse: int) -> Number:
        power = self.arithmetic.power
        return power(self._diffuse, diffuse) * power(1 - self._diffuse, size - diffuse)

    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        larger = tuple(column for column in columns if sum(column) > 1)
        return self.arithmetic.sum(
            count
            * self._choice(sum(sizes), len(diffuse))
            * self._proper.peppf(larger + kept, subtract(sizes, row_sums(diffuse, len(sizes))))
            for diffuse, kept, count in splits(_singletons(columns))
        )

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        return split_count(_singletons(columns)) * (20 + self._proper.cost(columns, sizes))

    def species_polynomial(self, sizes: Sizes) -> Polynomial:
        samples = capped_product(size + 1 for size in sizes)
        self.require(
            5 * samples * sum(sizes) ** min(len(sizes), 2),
            sizes,
            "the law of the number of species",
        )
        polynomial, zero = self.arithmetic.polynomial, self.arithmetic.zero
        return self.mix_polynomials(
            (
                ways(sizes, kept) * self._choice(sum(sizes), diffuse),
                polynomial([zero] * diffuse + [self.arithmetic.one])
                * self._proper.species_polynomial(kept),
            )
            for kept in columns_within(sizes)
            for diffuse in [sum(sizes) - sum(kept)]
        )

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        is_diffuse = [[chance.flip(self._diffuse) for _ in range(size)] for size in sizes]
        species = iter(self._proper.draw(tuple(row.count(False) for row in is_diffuse), chance))
        return [object() if diffuse else next(species) for row in is_diffuse for diffuse in row]

    def draw_cost(self, sizes: Sizes) -> float:
        return 2 * sum(sizes) + self._proper.draw_cost(sizes)


def _singletons(columns: Columns) -> Columns:
    return tuple(column for column in columns if sum(column) == 1)
