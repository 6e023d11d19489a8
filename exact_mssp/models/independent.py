"""Groups that share nothing."""

from dataclasses import dataclass

from exact_mssp.arithmetic.field import T
from exact_mssp.components.per_group import Each
from exact_mssp.components.sampled_parts import Parts, Sharing
from exact_mssp.models.composition import Composition
from exact_mssp.models.process import Process, measure_per_group
from exact_mssp.quantities.construction import Sample
from exact_mssp.stored.naming import public


@public
@dataclass(frozen=True)
class Independent(Composition):
    """Gives the groups independent measures (Example 9).

    The pEPPF is the product of the groups' EPPFs, or 0 if they share a species.

    `groups` is one process for all groups, a list with one each, or a function of the group.

    >>> em.Independent([em.DP(1), em.DP(2)]).peppf([[2, 0], [0, 2]])
    1/6
    """

    groups: Each[Process] = measure_per_group()

    has_independent_groups = True

    def rule(self, sample: Sample[T]) -> T:
        groups = sample.over_groups(lambda j: sample.group(j).chance(self.groups[j]))
        return sample.are_apart() * groups

    def sampled_parts(self, groups: int) -> Parts | None:
        return Parts.of(Sharing.NONE, [self.groups[j] for j in range(groups)])
