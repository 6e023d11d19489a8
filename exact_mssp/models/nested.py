"""The nested construction: groups are clustered, and a cluster shares one measure."""

from collections import Counter
from dataclasses import dataclass

from exact_mssp.arithmetic.field import T
from exact_mssp.models.composition import Composition
from exact_mssp.models.process import Process, one_measure, part
from exact_mssp.partitions.labels import Labels
from exact_mssp.quantities.construction import Augmented, Latent, Partitioned, Sample
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import public


@public
@dataclass(frozen=True)
class Nested(Composition, Augmented):
    """Clusters the groups by the `selector`, so that each cluster shares one measure.

    The pEPPF is the sum over clusterings of the groups of EPPF_selector x pEPPF_inner(pooled), eq.
    (7).

    Clustered groups pool their rows. Clusters are `inner`'s groups, in order of first appearance.

    >>> em.Nested(em.DP("alpha"), em.Independent(em.DP("beta"))).tie_across()
    1/((alpha + 1)*(beta + 1))
    """

    selector: Process = one_measure()
    inner: Process = part()

    latent = Latent.CLUSTERING

    def clustering_probability(self, clusters: Labels, solver: Solver[T]) -> T:
        return solver.eppf(self.selector, tuple(sorted(Counter(clusters).values(), reverse=True)))

    def joint(self, groups: Partitioned[T], clusters: Sample[T], /) -> T:
        return groups.chance(self.selector) * clusters.chance(self.inner)
