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
from exact_mssp.processes.independent import IndependentRule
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

    def _selection(self, clusters: Labels) -> Number:
        return self._selector.eppf(tuple(sorted(Counter(clusters).values(), reverse=True)))

    def _units(self, columns: Columns, sizes: Sizes) -> Labels:
        """For each group, the unit that it is clustered as; 0 if it is left out.

        Independent clusters share no species, so groups that do share must go together. An empty
        group matters only if it can change which of inner's groups a cluster is.
        """
        units = [
            j if size or not self._skips_empty_groups else 0 for j, size in enumerate(sizes, 1)
        ]
        for column in columns if isinstance(self._inner, IndependentRule) else ():
            linked = {unit for unit, count in zip(units, column) if count}
            units = [min(linked) if unit in linked else unit for unit in units]
        return tuple(label - 1 for label in relabel([0, *units])[1:])

    @memoized
    def _clusterings(self, sizes: Sizes, units: Labels | None = None) -> list[_Clustering]:
        units, found = units or self._units((), sizes), []
        for labels in set_partitions(max(units)):
            clusters = tuple(labels[unit - 1] if unit else 0 for unit in units)
            selection = self._selection(tuple(filter(None, clusters)))
            found.append(_Clustering(selection, clusters, _merged(sizes, clusters)))
        return found

    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        # With two groups there are too few clusterings for pruning to pay.
        terms, units = [], self._units(columns, sizes) if len(sizes) > 2 else None
        for probability, clusters, merged_sizes in self._clusterings(sizes, units):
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
        merging = (10 + 3 * len(columns)) * len(sizes) if len(sizes) > 2 else 0
        return bell(max(self._units(columns, sizes))) * (inner + merging)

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
        clusterings = bell(max(self._units((), sizes)))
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
