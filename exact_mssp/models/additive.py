"""The additive construction: each group mixes a shared measure with one of its own."""

import functools
from dataclasses import KW_ONLY, dataclass

import sympy
from flint import fmpz

from exact_mssp.arithmetic.field import Field, T, remembered
from exact_mssp.components.component import parameter_per_group
from exact_mssp.components.parameters import PROBABILITY
from exact_mssp.components.per_group import Each
from exact_mssp.components.sampled_parts import Parts, Sharing
from exact_mssp.models.composition import Composition
from exact_mssp.models.independent import Independent
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.process import Process, measure_per_group, one_measure
from exact_mssp.quantities.construction import Augmented, Latent, Sample
from exact_mssp.stored.naming import public


@public
@dataclass(frozen=True)
class Additive(Composition, Augmented):
    """Mixes a shared measure with each group's own: P_j = e_j Q_0 + (1 - e_j) Q_j.

    The Q's are independent, and `weights` gives e_j in [0, 1]. If l_j of group j's n_j observations
    come from Q_j, the augmented pEPPF is the product of e_j^(n_j - l_j) (1 - e_j)^l_j and the EPPFs
    of all the Q's: eq. (8), its exponent corrected.

    >>> em.Additive(em.DP(1), shared=em.DP(1), weights=["1/2", "1/3"]).tie_across()
    1/12
    """

    groups: Each[Process] = measure_per_group()
    _: KW_ONLY
    shared: Process = one_measure()
    weights: Each[sympy.Expr] = parameter_per_group(PROBABILITY)

    latent = Latent.SOURCES

    @functools.cached_property
    def own(self) -> Independent:
        """Return the groups' own measures, as one process."""
        return Independent(self.groups)

    @property
    def is_short_sum(self) -> bool:
        return all(
            isinstance(part, GibbsType) for part in (*self.groups.some_entries(), self.shared)
        )

    @remembered
    def source_probability(self, group: int, size: int, own: int, field: Field[T]) -> T:
        """Return the chance that just these `own` observations use the group's measure."""
        weight = field.number(self.weights[group])
        return field.power(weight, size - own) * field.power(1 - weight, own)

    def own_observations(self, group: int, size: int, field: Field[T]) -> list[T]:
        """Return the binomial law of how many of a group's observations use its own measure."""
        law, ways = [], fmpz(1)
        for own in range(size + 1):
            law.append(self.source_probability(group, size, own, field) * ways)
            ways = ways * (size - own) // (own + 1)
        return law

    def joint(self, own: Sample[T], shared: Sample[T], /) -> T:
        def of_group(j: int) -> T:
            size = own.size(j) + shared.size(j)
            sources = self.source_probability(j, size, own.size(j), own.field)
            return sources * own.group(j).chance(self.groups[j])

        return own.over_groups(of_group) * shared.merged().chance(self.shared)

    def sampled_parts(self, groups: int) -> Parts | None:
        models = [*(self.groups[j] for j in range(groups)), self.shared]
        return Parts.of(Sharing.ADDITIVE, models, [self.weights[j] for j in range(groups)])
