"""The additive construction: each group mixes a shared measure with one of its own."""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from exact_mssp.arithmetic.base import Arithmetic, Number, Polynomial
from exact_mssp.arithmetic.chance import Chance
from exact_mssp.errors import InputError
from exact_mssp.limits import capped, capped_product
from exact_mssp.partitions.counts import (
    Columns,
    Sizes,
    add,
    pooled,
    read_counts,
    row_sums,
    subtract,
    unit_column,
)
from exact_mssp.partitions.labels import observation_groups
from exact_mssp.processes.additive_gibbs import SourceSum
from exact_mssp.processes.component import Component, PerGroup
from exact_mssp.processes.gibbs import GibbsRule, all_gibbs, overlap_cost
from exact_mssp.processes.independent import IndependentRule, read_groups
from exact_mssp.processes.process import Process, read_process
from exact_mssp.quantities.parameters import PROBABILITY, Parameter
from exact_mssp.quantities.rule import Overlap, Rule, memoized

# For each species, 0 if it came from the shared measure, or else the number of its group.
Sources = tuple[int, ...]


class Additive(Process):
    """P_j = e_j Q_0 + (1 - e_j) Q_j with independent Q's, where `weights` gives e_j in [0, 1].

    If l_j of group j's n_j observations come from Q_j, the augmented pEPPF is the product of
    e_j^(n_j - l_j) (1 - e_j)^l_j and the EPPFs of all the Q's: eq. (8), its exponent corrected.

    >>> em.Additive(em.DP(1), shared=em.DP(1), weights=["1/2", "1/3"]).tie_across()
    1/12
    """

    def __init__(self, groups: Any, *, shared: Process, weights: Any) -> None:
        self.groups, self.shared = read_groups(groups), read_process(shared, "shared")
        self.weights = PerGroup(
            weights, lambda w: Parameter.read("weight", w, PROBABILITY), "weights"
        )
        self.arguments = {"groups": self.groups, "shared": self.shared, "weights": self.weights}
        self.group_count  # noqa: B018  Refuses lists of different lengths.

    def parts(self) -> Iterator[Component | PerGroup[Any]]:
        yield from (self.groups, self.weights)

    def rule(self, arithmetic: Arithmetic) -> Rule:
        return _Rule(self, arithmetic)


class _Rule(Rule):
    def __init__(self, process: Additive, arithmetic: Arithmetic) -> None:
        super().__init__(arithmetic)
        self._own = IndependentRule(arithmetic, process.groups)
        self._shared = process.shared.rule(arithmetic).measure()
        self._weights = process.weights.map(lambda weight: arithmetic.number(weight.value))

    @memoized
    def _choice(self, group: int, size: int, own: int) -> Number:
        """The chance that `own` given observations use the group's measure, and the rest do not."""
        power, weight = self.arithmetic.power, self._weights[group]
        return power(weight, size - own) * power(1 - weight, own)

    @memoized
    def _source_sum(self, groups: int) -> SourceSum | None:
        """The fast route, if every part is of Gibbs type."""
        gibbs = all_gibbs(self._own.measures, groups, self._shared)
        return SourceSum(gibbs[:-1], gibbs[-1], self._choice) if gibbs else None

    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        if source_sum := self._source_sum(len(sizes)):
            return source_sum.probability(columns, sizes)
        return self.sum_augmented(columns, sizes)

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        if source_sum := self._source_sum(len(sizes)):
            return source_sum.cost(columns, sizes)
        parts = self._own.cost(columns, sizes) + self._shared.cost(columns, sizes)
        return self.latent_count(columns, sizes) * (100 + parts)

    def latent_count(self, columns: Columns, sizes: Sizes) -> float:
        return capped_product(map(len, _possible_sources(columns)))

    def latent_states(self, columns: Columns, sizes: Sizes) -> Iterator[tuple[Sources, int]]:
        return ((sources, 1) for sources in itertools.product(*_possible_sources(columns)))

    def read_latent(self, latent: Any, columns: Columns, sizes: Sizes) -> Sources:
        sources, possible = read_counts(latent, "source"), _possible_sources(columns)
        if len(sources) != len(columns) or any(s not in p for s, p in zip(sources, possible)):
            raise InputError("latent must give each species 0, or the one group it is seen in")
        return sources

    def augmented(self, columns: Columns, sizes: Sizes, latent: Sources) -> Number:
        own = tuple(column for column, source in zip(columns, latent) if source)
        shared = pooled(column for column, source in zip(columns, latent) if not source)
        own_sizes = row_sums(own, len(sizes))
        choices = self.arithmetic.product(map(self._choice, range(len(sizes)), sizes, own_sizes))
        return choices * self._own.peppf(own, own_sizes) * self._shared.eppf(shared)

    def _own_species(self, group: int, size: int) -> list[Polynomial]:
        """For each l: P(l observations use the group's measure) x their species polynomial."""
        measure, polynomial = self._own.measures[group], self.arithmetic.polynomial
        measure.species_in(size)  # The costliest term first, so that a refusal is prompt.
        return [
            polynomial([math.comb(size, own) * self._choice(group, size, own)])
            * measure.species_in(own)
            for own in range(size + 1)
        ]

    def species_polynomial(self, sizes: Sizes) -> Polynomial:
        arithmetic, size = self.arithmetic, sum(sizes)
        operations = 10 * size**2 + arithmetic.product_cost(capped(size**2) / 12, packed=True)
        self.require(operations, sizes, "the law of the number of species")
        self._shared.species_in(size)
        # One polynomial in two variables, own observations and own species, packed into one.
        stride = size + 1
        packed = arithmetic.polynomial([arithmetic.one])
        for group, group_size in enumerate(sizes):
            rows = [row.coeffs() for row in self._own_species(group, group_size)]
            padded = [[*row, *[arithmetic.zero] * (stride - len(row))] for row in rows]
            packed = packed * arithmetic.polynomial([*itertools.chain(*padded)])
        terms = packed.coeffs()
        return self.mix_polynomials(
            (arithmetic.one, arithmetic.polynomial(row) * self._shared.species_in(size - own))
            for own in range(size + 1)
            if (row := terms[own * stride : own * stride + own + 1])
        )

    def overlap(self, sizes: Sizes) -> Overlap:
        if not isinstance(self._shared, GibbsRule):
            return super().overlap(sizes)
        self.require(overlap_cost(sizes) * (1 + max(sizes)), sizes, "the law of the shared species")
        first, second = (self._own_species(group, size) for group, size in enumerate(sizes))

        def given_first(own_first: int) -> Overlap:
            return self.mix_overlaps(
                term
                for own, species in enumerate(second)
                for term in _shifted(
                    self._shared.overlap(subtract(sizes, (own_first, own))), species, 2
                )
            )

        return self.mix_overlaps(
            term
            for own, species in enumerate(first)
            for term in _shifted(given_first(own), species, 1)
        )

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        groups = observation_groups(sizes)
        is_shared = [chance.flip(self._weights[group]) for group in groups]
        own_groups = [group for group, shared in zip(groups, is_shared) if not shared]
        own = iter(self._own.draw(tuple(map(own_groups.count, range(len(sizes)))), chance))
        common = iter(self._shared.draw((sum(is_shared),), chance))
        return [(shared, next(common if shared else own)) for shared in is_shared]

    def draw_cost(self, sizes: Sizes) -> float:
        return self._own.draw_cost(sizes) + self._shared.draw_cost(sizes)


def _possible_sources(columns: Columns) -> list[Sources]:
    seen_in = [[j for j, count in enumerate(column, 1) if count] for column in columns]
    return [(0, *groups) if len(groups) == 1 else (0,) for groups in seen_in]


def _shifted(overlap: Overlap, species: Polynomial, place: int) -> Iterator[tuple[Number, Overlap]]:
    """For each number of a group's own species: its weight, and the overlap with them added."""
    for extra, weight in enumerate(species.coeffs()):
        if not Arithmetic.is_zero(weight):
            step = unit_column(place, 3, extra)
            yield weight, {add(outcome, step): p for outcome, p in overlap.items()}
