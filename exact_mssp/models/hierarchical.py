"""The hierarchical construction: the groups' measures take their atoms from one random base."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from exact_mssp.arithmetic.field import T
from exact_mssp.components.component import argument
from exact_mssp.components.parameters import Parameter
from exact_mssp.components.per_group import Each
from exact_mssp.components.sampled_parts import Parts, Sharing
from exact_mssp.errors import InputError
from exact_mssp.models.composition import Composition
from exact_mssp.models.independent import Independent
from exact_mssp.models.process import Process, measure_per_group, one_measure
from exact_mssp.partitions.counts import Column, is_list, read_numbered
from exact_mssp.quantities.construction import Augmented, Latent, Sample
from exact_mssp.stored.naming import public


def _read_parents(given: Any, name: str) -> list[int] | None:
    if given is None:
        return None
    if not is_list(given) or not (parents := [read_numbered(x, "a parent") for x in given]):
        raise InputError(
            f"{name} is {given!r}, but must list one of the base's groups for each group"
        )
    return parents


@public
@dataclass(frozen=True)
class Hierarchical(Composition, Augmented):
    """Builds a hierarchy: P_j | Q ~ groups with base measure Q, and Q ~ base, eq. (6).

    Each group's observations sit at tables by its own EPPF, and the tables of all groups are
    partitioned into species by the base's EPPF. A base that is a hierarchy adds a level above.
    With `parents`, group j's tables are observations of the base's group parents[j].

    >>> em.Hierarchical(em.DP(1), base=em.DP(1)).eppf([3])
    23/36
    """

    groups: Each[Process] = measure_per_group()
    _: KW_ONLY
    base: Process = one_measure()
    parents: Sequence[int] | None = argument(_read_parents, default=None)

    latent = Latent.SEATING

    def single_measures(self) -> list[tuple[str, Process]]:
        return [pair for pair in super().single_measures() if pair[0] != "base" or not self.parents]

    @property
    def group_count(self) -> int | None:
        listed = super().group_count
        if not self.parents:
            return listed
        if listed not in (None, len(self.parents)):
            raise InputError(f"groups lists {listed} groups, and parents {len(self.parents)}")
        if max(self.parents) > self._base_groups:
            raise InputError(
                f"a parent is {max(self.parents)}, but the base lists {self._base_groups}"
            )
        return len(self.parents)

    @property
    def treats_groups_alike(self) -> bool:
        return not self.parents and super().treats_groups_alike

    @property
    def lists_unlike_groups(self) -> bool:
        has_several = len(set(self.parents or ())) > 1
        return super().lists_unlike_groups or (has_several and self.base.lists_unlike_groups)

    def parameters(self, groups: int) -> list[Parameter]:
        if not self.parents:
            return super().parameters(groups)
        return [*self.seating.parameters(groups), *self.base.parameters(self._base_groups)]

    @property
    def _base_groups(self) -> int:
        return (self.base.group_count or max(self.parents)) if self.parents else 1

    def by_parent(self, tables: Sequence[int]) -> Column:
        """Return how many of the groups' tables each of the base's groups receives."""
        totals = [0] * self._base_groups
        for parent, count in zip(self.parents or itertools.repeat(1), tables):
            totals[parent - 1] += count
        return tuple(totals)

    @functools.cached_property
    def seating(self) -> Independent:
        """Return the process that partitions the observations into tables."""
        return Independent(self.groups)

    def joint(self, seated: Sample[T], tables: Sample[T], /) -> T:
        seating = seated.over_groups(lambda j: seated.group(j).chance(self.groups[j]))
        return seating * tables.merged(self.parents).chance(self.base)

    def sampled_parts(self, groups: int) -> Parts | None:
        return Parts.of(Sharing.HIERARCHY, [*(self.groups[j] for j in range(groups)), self.base])
