"""The hierarchical construction: the groups' measures take their atoms from one random base."""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from exact_mssp.arithmetic.base import Arithmetic, Number, Polynomial
from exact_mssp.arithmetic.chance import Chance
from exact_mssp.errors import InputError
from exact_mssp.limits import capped_product
from exact_mssp.partitions.classes import block_partitions, class_count
from exact_mssp.partitions.counts import Blocks, Columns, Sizes, as_rows, is_list, read_counts
from exact_mssp.partitions.labels import relabel
from exact_mssp.processes.component import Component, PerGroup
from exact_mssp.processes.gibbs import GibbsRule, all_gibbs, overlap_cost
from exact_mssp.processes.hierarchical_gibbs import TableSum
from exact_mssp.processes.independent import IndependentRule, read_groups
from exact_mssp.processes.process import Process, read_process
from exact_mssp.quantities.rule import Overlap, Rule, memoized

# For each group and species, the sizes of the tables that serve it.
Tables = tuple[tuple[Blocks, ...], ...]


class Hierarchical(Process):
    """P_j | Q ~ groups with base measure Q, and Q ~ base, eq. (6).

    Each group's observations sit at tables by its own EPPF, and the tables of all groups are
    partitioned into species by the base's EPPF. A base that is a hierarchy adds a level above.

    >>> em.Hierarchical(em.DP(1), base=em.DP(1)).eppf([3])
    23/36
    """

    def __init__(self, groups: Any, *, base: Process) -> None:
        self.groups, self.base = read_groups(groups), read_process(base, "base")
        self.arguments = {"groups": self.groups, "base": self.base}

    def parts(self) -> Iterator[Component | PerGroup[Any]]:
        yield self.groups

    def rule(self, arithmetic: Arithmetic) -> Rule:
        return _Rule(self, arithmetic)


class _Rule(Rule):
    def __init__(self, process: Hierarchical, arithmetic: Arithmetic) -> None:
        super().__init__(arithmetic)
        self._seating = IndependentRule(arithmetic, process.groups)
        self._base = process.base.rule(arithmetic).measure()

    @memoized
    def _table_sum(self, groups: int) -> TableSum | None:
        """The fast route, if every part is of Gibbs type."""
        gibbs = all_gibbs(self._seating.measures, groups, self._base)
        return TableSum(gibbs[:-1], gibbs[-1]) if gibbs else None

    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        if table_sum := self._table_sum(len(sizes)):
            return table_sum.probability(columns, sizes)
        return self.sum_augmented(columns, sizes)

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        if table_sum := self._table_sum(len(sizes)):
            return table_sum.cost(columns, sizes)
        parts = self._seating.cost(columns, sizes) + self._base.cost(columns, sizes)
        return self.latent_count(columns, sizes) * (100 + parts)

    def latent_count(self, columns: Columns, sizes: Sizes) -> float:
        return capped_product(class_count((n,)) for column in columns for n in column if n > 1)

    def latent_states(self, columns: Columns, sizes: Sizes) -> Iterator[tuple[Tables, int]]:
        rows = [
            [
                (tuple(blocks for blocks, _ in cells), math.prod(count for _, count in cells))
                for cells in itertools.product(*map(block_partitions, row))
            ]
            for row in as_rows(columns, len(sizes))
        ]
        for choice in itertools.product(*rows):
            yield tuple(row for row, _ in choice), math.prod(count for _, count in choice)

    def read_latent(self, latent: Any, columns: Columns, sizes: Sizes) -> Tables:
        if is_list(latent) and all(map(is_list, latent)):
            tables = tuple(tuple(read_counts(c, "table size", 1) for c in row) for row in latent)
            if tuple(tuple(map(sum, row)) for row in tables) == as_rows(columns, len(sizes)):
                return tables
        raise InputError("latent[j][d] must list table sizes that total counts[j][d]")

    def augmented(self, columns: Columns, sizes: Sizes, latent: Tables) -> Number:
        per_species = (sum(map(len, cells)) for cells in zip(*latent))
        value = self._base.eppf(tuple(sorted(per_species, reverse=True)))
        for group, row in enumerate(latent):
            blocks = tuple(sorted(itertools.chain(*row), reverse=True))
            value = value * self._seating.measures[group].eppf(blocks)
        return value

    def species_polynomial(self, sizes: Sizes) -> Polynomial:
        each = self._base.weight_cost(sum(sizes)) if isinstance(self._base, GibbsRule) else 1
        self.require((5 + each / 4) * sum(sizes) ** 2, sizes, "the law of the number of species")
        self._base.species_in(sum(sizes))  # The costliest term first, so that a refusal is prompt.
        tables = enumerate(self._seating.species_polynomial(sizes).coeffs())
        return self.mix_polynomials(
            (p, self._base.species_in(n)) for n, p in tables if not self.arithmetic.is_zero(p)
        )

    def overlap(self, sizes: Sizes) -> Overlap:
        if not isinstance(self._base, GibbsRule):
            return super().overlap(sizes)
        self.require(
            overlap_cost(sizes) * (1 + max(sizes) / 3), sizes, "the law of the shared species"
        )
        tables = self._seating.overlap(sizes).items()
        return self.mix_overlaps((p, self._base.overlap(counts[1:])) for counts, p in tables)

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        tables = relabel(self._seating.draw(sizes, chance))
        species = self._base.draw((max(tables, default=0),), chance)
        return [species[table - 1] for table in tables]

    def draw_cost(self, sizes: Sizes) -> float:
        return self._seating.draw_cost(sizes) + self._base.draw_cost(sizes)
