"""The hierarchical construction: the groups' measures take their atoms from one random base."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

from exact_mssp.arithmetic.field import T
from exact_mssp.components.per_group import Each
from exact_mssp.errors import InputError
from exact_mssp.mcmc.parts import Parts, Sharing
from exact_mssp.models.independent import Independent
from exact_mssp.models.process import Process, measure_per_group, one_measure
from exact_mssp.partitions.classes import block_partitions, combinations
from exact_mssp.partitions.counts import Blocks, Columns, Sizes, as_rows, is_list, read_counts
from exact_mssp.quantities.augmentation import Augmented
from exact_mssp.solving.solver import Solver

# For each group and species, the sizes of the tables that serve it.
Tables = tuple[tuple[Blocks, ...], ...]


@dataclass(frozen=True)
class Hierarchical(Process, Augmented):
    """P_j | Q ~ groups with base measure Q, and Q ~ base, eq. (6).

    Each group's observations sit at tables by its own EPPF, and the tables of all groups are
    partitioned into species by the base's EPPF. A base that is a hierarchy adds a level above.

    >>> em.Hierarchical(em.DP(1), base=em.DP(1)).eppf([3])
    23/36
    """

    groups: Each[Process] = measure_per_group()
    _: KW_ONLY
    base: Process = one_measure()

    @functools.cached_property
    def seating(self) -> Independent:
        """The partition of the observations into tables."""
        return Independent(self.groups)

    def latent_states(self, columns: Columns, sizes: Sizes) -> Iterator[tuple[Tables, int]]:
        cells = [block_partitions(n) for row in as_rows(columns, len(sizes)) for n in row]
        for choice in combinations(cells, "the seatings at tables"):
            tables = iter(blocks for blocks, _ in choice)
            rows = tuple(tuple(itertools.islice(tables, len(columns))) for _ in sizes)
            yield rows, math.prod(count for _, count in choice)

    def read_latent(self, latent: Any, columns: Columns, sizes: Sizes) -> Tables:
        if is_list(latent) and all(map(is_list, latent)):
            tables = tuple(tuple(read_counts(c, "table size", 1) for c in row) for row in latent)
            if tuple(tuple(map(sum, row)) for row in tables) == as_rows(columns, len(sizes)):
                return tables
        raise InputError("latent[j][d] must list table sizes that total counts[j][d]")

    def joint_probability(
        self, columns: Columns, sizes: Sizes, latent: Tables, solver: Solver[T]
    ) -> T:
        per_species = (sum(map(len, cells)) for cells in zip(*latent))
        value = solver.eppf(self.base, tuple(sorted(per_species, reverse=True)))
        for group, row in enumerate(latent):
            blocks = tuple(sorted(itertools.chain(*row), reverse=True))
            value = value * solver.eppf(self.groups[group], blocks)
        return value

    def sampled_parts(self, groups: int) -> Parts | None:
        return Parts.of(Sharing.HIERARCHY, [*(self.groups[j] for j in range(groups)), self.base])
