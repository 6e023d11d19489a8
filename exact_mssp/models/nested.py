"""The nested construction: groups are clustered, and a cluster shares one measure."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from exact_mssp.arithmetic.field import T
from exact_mssp.errors import InputError
from exact_mssp.models.process import Process, one_measure, part
from exact_mssp.partitions.counts import Column, Columns, Sizes, is_list, seen_columns
from exact_mssp.partitions.labels import Labels, clusterings, relabel
from exact_mssp.quantities.augmentation import Augmented
from exact_mssp.solving.solver import Solver


@dataclass(frozen=True)
class Nested(Process, Augmented):
    """The sum over clusterings of the groups of EPPF_selector x pEPPF_inner(pooled), eq. (7).

    Clustered groups pool their rows. Clusters are `inner`'s groups, in order of first appearance.

    >>> em.Nested(em.DP("alpha"), em.Independent(em.DP("beta"))).tie_across()
    1/((alpha + 1)*(beta + 1))
    """

    selector: Process = one_measure()
    inner: Process = part()

    def clustering_probability(self, clusters: Labels, solver: Solver[T]) -> T:
        return solver.eppf(self.selector, tuple(sorted(Counter(clusters).values(), reverse=True)))

    def latent_states(self, columns: Columns, sizes: Sizes) -> Iterator[tuple[Labels, int]]:
        return ((clusters, 1) for clusters in clusterings(len(sizes)))

    def read_latent(self, latent: Any, columns: Columns, sizes: Sizes) -> Labels:
        labels = list(latent) if is_list(latent) else []
        if len(labels) != len(sizes) or any(map(is_list, labels)):
            raise InputError(
                f"latent must list a cluster label for each of the {len(sizes)} groups"
            )
        return relabel(labels)

    def joint_probability(
        self, columns: Columns, sizes: Sizes, latent: Labels, solver: Solver[T]
    ) -> T:
        by_cluster = tuple(merged(column, latent) for column in seen_columns(columns))
        inner = solver.peppf(self.inner, by_cluster, merged(sizes, latent))
        return self.clustering_probability(latent, solver) * inner


def merged(column: Column, clusters: Labels) -> Column:
    """The counts of each cluster. A group labelled 0 is left out."""
    totals = [0] * (max(*clusters, 1) + 1)
    for count, cluster in zip(column, clusters):
        totals[cluster] += count
    return tuple(totals[1:])
