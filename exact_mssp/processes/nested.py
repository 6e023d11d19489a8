"""The nested construction: groups are clustered, and a cluster shares one measure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from exact_mssp.arithmetic.base import Arithmetic, Number, Polynomial
from exact_mssp.arithmetic.chance import Chance
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import Column, Columns, Sizes, canonical, is_list, pooled
from exact_mssp.partitions.labels import Labels, bell, relabel, set_partitions
from exact_mssp.processes.component import Component, PerGroup
from exact_mssp.processes.process import Process, read_process
from exact_mssp.quantities.rule import Overlap, Rule, memoized


class Nested(Process):
    """The sum over clusterings of the groups of EPPF_selector x pEPPF_inner(pooled), eq. (7).

    Clustered groups pool their rows. Clusters are `inner`'s groups, in order of first appearance.

    >>> em.Nested(em.DP("alpha"), em.Independent(em.DP("beta"))).tie_across()
    1/((alpha + 1)*(beta + 1))
    """

    positional = 2

    def __init__(self, selector: Process, inner: Process) -> None:
        self.selector, self.inner = read_process(selector, "selector"), read_process(inner, "inner")
        self.arguments = {"selector": self.selector, "inner": self.inner}

    def parts(self) -> Iterator[Component | PerGroup[Any]]:
        yield self.inner

    def rule(self, arithmetic: Arithmetic) -> Rule:
        return _Rule(self, arithmetic)


class _Clustering(NamedTuple):
    probability: Number
    clusters: Labels  # For each group; 0 for one that is left out.
    sizes: Sizes


class _Rule(Rule):
    def __init__(self, process: Nested, arithmetic: Arithmetic) -> None:
        super().__init__(arithmetic)
        self._selector = process.selector.rule(arithmetic).measure()
        self._inner = process.inner.rule(arithmetic)
        self._inner_measure = self._inner.measure()
        self._skips_empty_groups = process.inner.treats_groups_alike

    def _clustered_groups(self, sizes: Sizes) -> list[int]:
        """An empty group matters only if it can change which of inner's groups a cluster is."""
        return [j for j, size in enumerate(sizes) if size or not self._skips_empty_groups]

    def _selection(self, clusters: Labels) -> Number:
        return self._selector.eppf(tuple(sorted(Counter(clusters).values(), reverse=True)))

    @memoized
    def _clusterings(self, sizes: Sizes) -> list[_Clustering]:
        groups = self._clustered_groups(sizes)
        found = []
        for labels in set_partitions(len(groups)):
            clusters = tuple(dict(zip(groups, labels)).get(j, 0) for j in range(len(sizes)))
            found.append(_Clustering(self._selection(labels), clusters, _merged(sizes, clusters)))
        return found

    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        terms = []
        for probability, clusters, merged_sizes in self._clusterings(sizes):
            if len(merged_sizes) == len(sizes):
                inner = self._inner.probability(columns, sizes)
            elif len(merged_sizes) == 1:
                inner = self._inner_measure.eppf(pooled(columns))
            else:
                merged = canonical(_merged(column, clusters) for column in columns)
                inner = self._inner.probability(merged, merged_sizes)
            terms.append(probability * inner)
        return self.arithmetic.sum(terms)

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        inner = self._inner.cost(columns, sizes) + self._inner_measure.cost(columns, sizes)
        groups = len(self._clustered_groups(sizes))
        return bell(groups) * (inner + (10 + 3 * len(columns)) * groups * (groups > 2))

    def latent_count(self, columns: Columns, sizes: Sizes) -> float:
        return bell(len(sizes))

    def latent_states(self, columns: Columns, sizes: Sizes) -> Iterator[tuple[Labels, int]]:
        return ((clusters, 1) for clusters in set_partitions(len(sizes)))

    def read_latent(self, latent: Any, columns: Columns, sizes: Sizes) -> Labels:
        labels = list(latent) if is_list(latent) else []
        if len(labels) != len(sizes) or any(map(is_list, labels)):
            raise InputError(
                f"latent must list a cluster label for each of the {len(sizes)} groups"
            )
        return relabel(labels)

    def augmented(self, columns: Columns, sizes: Sizes, latent: Labels) -> Number:
        merged = tuple(_merged(column, latent) for column in columns), _merged(sizes, latent)
        self._inner.require_peppf(*merged)
        return self._selection(latent) * self._inner.peppf(*merged)

    def species_polynomial(self, sizes: Sizes) -> Polynomial:
        clusterings = bell(len(self._clustered_groups(sizes)))
        self.require(clusterings * (50 + sum(sizes)), sizes, "the law of the number of species")
        by_sizes = self.collect(
            (tuple(sorted(c.sizes)) if self._skips_empty_groups else c.sizes, c.probability)
            for c in self._clusterings(sizes)
        )
        inner = self._inner.species_polynomial
        return self.mix_polynomials((p, inner(merged)) for merged, p in by_sizes.items())

    def overlap(self, sizes: Sizes) -> Overlap:
        together = self._selection((1, 1)), self._inner_measure.overlap(sizes)
        return self.mix_overlaps([together, (self._selection((1, 2)), self._inner.overlap(sizes))])

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        clusters = relabel(self._selector.draw((len(sizes),), chance))
        merged = _merged(sizes, clusters)
        species = iter(self._inner.draw(merged, chance))
        by_cluster = [iter([next(species) for _ in range(size)]) for size in merged]
        return [next(by_cluster[c - 1]) for c, size in zip(clusters, sizes) for _ in range(size)]

    def draw_cost(self, sizes: Sizes) -> float:
        return self._selector.draw_cost((len(sizes),)) + self._inner.draw_cost(sizes)


def _merged(column: Column, clusters: Labels) -> Column:
    totals = [0] * (max(*clusters, 1) + 1)
    for count, cluster in zip(column, clusters):
        totals[cluster] += count
    return tuple(totals[1:])
