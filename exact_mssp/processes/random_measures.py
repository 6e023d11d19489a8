"""What the normalised completely random measures have in common: the GM processes and NGG."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from flint import arb

from exact_mssp.arithmetic.chance import Chance, is_less
from exact_mssp.limits import capped_product
from exact_mssp.partitions.counts import Blocks, Columns, Sizes, shared_and_private
from exact_mssp.processes.gibbs import repeat_species

STEPS_PER_OBSERVATION = 30


def own_shares(blocks: Blocks) -> Counter[tuple[int, int]]:
    """In how many ways a group's own measure takes (l observations, k species) of these blocks."""
    shares = Counter({(0, 0): 1})
    for size in blocks:
        shares += Counter({(n + size, k + 1): ways for (n, k), ways in shares.items()})
    return shares


def source_cases(columns: Columns, groups: int) -> Iterator[tuple[Sizes, Sizes, int]]:
    """Each group's own observations, its own species, and the ways that this can come about."""
    shares = [own_shares(blocks).items() for blocks in shared_and_private(columns, groups)[1]]
    for case in itertools.product(*shares):
        observations, species = zip(*(share for share, _ in case))
        yield observations, species, math.prod(ways for _, ways in case)


def source_case_count(columns: Columns, groups: int) -> float:
    """At least the number of `source_cases`."""
    return capped_product(
        min(2 ** min(len(blocks), 99), (len(blocks) + 1) * (sum(blocks) - len(blocks) + 1))
        for blocks in shared_and_private(columns, groups)[1]
    )


@dataclass(eq=False)
class Source:
    """A generalised gamma measure, integrated out, whose atoms emit observations at their sizes.

    After exposure u, a species seen n times recurs at rate (n - discount) / u, and a new one comes
    at rate mass u^(discount - 1). Exposure starts at 1 with exponential tilting, and at 0 without.
    """

    discount: arb
    mass: arb
    exposure: arb
    species: int = 0
    repeats: list[int] = field(default_factory=list)

    def waits(self, chance: Chance) -> Iterator[tuple[arb, bool]]:
        """The time to the next new species, and to the next repeat, with whether each is new."""
        discount, exposure = self.discount, self.exposure
        if not self.mass.is_zero():
            effort = -chance.uniform().log() / self.mass
            if exposure == 0:
                yield (discount * effort) ** (1 / discount), True
            elif discount == 0:
                yield exposure * effort.expm1(), True
            else:
                growth = (discount * effort / exposure**discount).log1p() / discount
                yield exposure * growth.expm1(), True
        if self.species:
            weight = len(self.repeats) + (1 - discount) * self.species
            yield exposure * (-chance.uniform().log() / weight).expm1(), False

    def emit(self, is_new: bool, chance: Chance) -> int:
        if is_new:
            self.species += 1
            return self.species - 1
        return repeat_species(self.repeats, self.species, self.discount, chance)


def race(sources: Sequence[Source], size: int, chance: Chance) -> Iterator[tuple[int, int]]:
    """The source and species of the first observations that the sources emit together."""
    for _ in range(size):
        entries = [(*wait, source) for source in sources for wait in source.waits(chance)]
        first = entries[0]
        for entry in entries[1:]:
            first = entry if is_less(entry[0], first[0]) else first
        wait, is_new, winner = first
        for source in sources:
            source.exposure += wait
        yield sources.index(winner), winner.emit(is_new, chance)


def draw_with_shared_source(
    shared: Source, own: Source, sizes: Sizes, chance: Chance
) -> list[Hashable]:
    """A draw from groups that each add a fresh copy of `own` to `shared`."""
    return [
        (group if source else None, species)
        for group, size in enumerate(sizes)
        for source, species in race([shared, replace(own, repeats=[])], size, chance)
    ]
