"""What every process offers. A subclass gives its arguments and its rule, and gets the rest."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import sympy

from exact_mssp.arithmetic.base import Arithmetic
from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import read_counts, read_group, read_sizes
from exact_mssp.partitions.labels import Labels
from exact_mssp.processes.component import Component
from exact_mssp.quantities import (
    augmentation,
    law,
    moments,
    posterior,
    prediction,
    sampling,
    species,
    ties,
)
from exact_mssp.quantities.evaluation import groups_including
from exact_mssp.quantities.rule import MeasureRule, Rule


class Process(Component, ABC):
    """A multivariate species sampling process: a rule for the probability of any partition.

    Groups are numbered from 1. In a count matrix, rows are groups and columns are species. Results
    are exact; with `digits=N` they are decimals whose N digits are all correct. References are to
    Franzolini, Lijoi, Prünster and Rebaudo, arXiv:2503.24004v1.
    """

    # The values that `with_parameters` gave, so that a formula may still use their names.
    assigned: Mapping[str, sympy.Expr] = MappingProxyType({})

    @abstractmethod
    def rule(self, arithmetic: Arithmetic) -> Rule:
        """The pEPPF in one arithmetic."""

    @property
    def is_one_measure(self) -> bool:
        """Whether all groups share one random measure, so that one group says everything."""
        return isinstance(self.rule(Symbolic()), MeasureRule)

    def peppf(self, counts: Any, *, digits: int | None = None) -> sympy.Expr:
        """The probability of one set partition with these counts, eq. (4).

        >>> em.process("HDP", alpha=1, alpha_0=1).peppf([[2, 1, 0], [1, 0, 1]])
        7/1440
        """
        return law.peppf(self, counts, digits)

    def eppf(self, blocks: Any, group: int = 1, *, digits: int | None = None) -> sympy.Expr:
        """The probability of one set partition of one group's observations, eq. (S.2).

        >>> em.DP(2).eppf([2, 1])
        1/6
        """
        row, index = read_counts(blocks, "block size", least=1), read_group(group)
        groups = range(groups_including(self, index))
        return self.peppf([row if j == index else [0] * len(row) for j in groups], digits=digits)

    def law(self, sizes: Any, *, digits: int | None = None) -> law.Law:
        """The pEPPF of every partition of a sample with these group sizes.

        >>> len(em.process("HDP").law([3, 2]))
        16
        """
        return law.law(self, read_sizes(sizes), digits)

    def tie_within(self, group: int = 1, *, digits: int | None = None) -> sympy.Expr:
        """P(X_j1 = X_j2), the pEPPF of one block of two in group j (Prop. 3).

        >>> em.process("PY").tie_within()
        (1 - sigma)/(alpha + 1)
        """
        return ties.tie(self, read_group(group), read_group(group), digits)

    def tie_across(
        self, first: int = 1, second: int = 2, *, digits: int | None = None
    ) -> sympy.Expr:
        """P(X_j1 = X_k1), the pEPPF of one block with one observation from each group.

        >>> em.process("HDP").tie_across()
        1/(alpha_0 + 1)
        """
        return ties.tie(self, *ties.two_groups(first, second), digits)

    def correlation(
        self, first: int = 1, second: int = 2, *, digits: int | None = None
    ) -> sympy.Expr:
        """Cor[P_j(A), P_k(A)] = tie across / sqrt(tie within j x tie within k), Prop. 4.

        >>> em.process("HDP").correlation()
        (alpha + 1)/(alpha + alpha_0 + 1)
        """
        return ties.correlation(self, read_group(first), read_group(second), digits)

    def observation_correlation(
        self, first: int = 1, second: int = 2, *, digits: int | None = None
    ) -> sympy.Expr:
        """Cor(X_ji, X_km) = P(X_ji = X_km) for two observations, of one group or two (Prop. 6).

        >>> em.DP(3).observation_correlation(1, 1)
        1/4
        """
        return ties.tie(self, read_group(first), read_group(second), digits)

    def species_count(self, sizes: Any, *, digits: int | None = None) -> species.CountLaw:
        """{k: P(k distinct species)}, the pEPPF summed over the partitions with k blocks.

        >>> em.DP(1).species_count([5])[2]
        5/12
        """
        return species.CountLaw(self, read_sizes(sizes), species.species_route, digits)

    def shared_count(self, sizes: Any, *, digits: int | None = None) -> species.CountLaw:
        """{s: P(s species are seen in every group)}.

        >>> em.process("HDP", alpha=1, alpha_0=1).shared_count([1, 1])
        {0: 1/2, 1: 1/2}
        """
        return species.CountLaw(self, read_sizes(sizes), species.shared_route, digits)

    def joint_count(self, sizes: Any, *, digits: int | None = None) -> species.JointCountLaw:
        """The joint law of the numbers of species: in all, shared, and in each group.

        >>> em.DP(2).joint_count([1, 1])[2, 0, (1, 1)]
        2/3
        """
        return species.JointCountLaw(self, read_sizes(sizes), species.joint_route, digits)

    def expected_shared(self, sizes: Any, *, digits: int | None = None) -> sympy.Expr:
        """The mean of `shared_count`, at far larger sizes: for two groups, E K_1 + E K_2 - E K.

        >>> em.DP(1).expected_shared([2, 2])
        11/12
        """
        return species.expected_shared(self, read_sizes(sizes), digits)

    def moment(self, powers: Any, masses: Any, *, digits: int | None = None) -> sympy.Expr:
        """E[prod P_j(A_h)^powers[j][h]] for disjoint sets with P_0(A_h) = masses[h].

        It is E[prod masses[h]^K_h; no species spans two sets] (Props. 7, 8; Theorems 2, 3).

        >>> em.DP(1).moment([[1, 2]], ["1/2", "1/3"])
        1/27
        """
        return moments.moment(self, powers, masses, digits)

    def predictive(
        self, counts: Any, group: int = 1, *, digits: int | None = None
    ) -> prediction.Predictive:
        """The law of a group's next draw, as ratios of pEPPFs (Prop. 10).

        >>> step = em.DP(1).predictive([[2, 1]])
        >>> step.seen, step.new
        ([1/2, 1/4], 1/4)
        """
        return prediction.Predictive(self, counts, group, digits)

    def outlook(self, counts: Any, *, digits: int = 15) -> prediction.Outlook:
        """log pEPPF, each group's P(next draw is new), and the best group to sample (Section 6).

        >>> em.process("HDP", alpha=1, alpha_0=1).outlook([[3], [1]], digits=4).best
        [2]
        """
        return prediction.outlook(self, counts, digits)

    def augmented_peppf(self, counts: Any, latent: Any, *, digits: int | None = None) -> sympy.Expr:
        """The joint probability of a set partition and one latent state, eqs. (6) to (8).

        The latent state of a hierarchical process is the table sizes for each group and species;
        of a nested one, a cluster label for each group; of an additive one, for each species the
        measure it came from, 0 for the shared one or else the group's number.

        >>> em.process("HDP", alpha=1, alpha_0=1).augmented_peppf([[3]], [[[2, 1]]])
        1/12
        """
        return augmentation.augmented_peppf(self, counts, latent, digits)

    def augmented_law(
        self, counts: Any, *, digits: int | None = None
    ) -> list[augmentation.LatentClass]:
        """Every latent state for these counts. Multiplicity x probability sums to the pEPPF.

        >>> [tuple(c) for c in em.process("NDP", alpha=1, beta=1).augmented_law([[1], [1]])]
        [((1, 1), 1, 1/4), ((1, 2), 1, 0)]
        """
        return augmentation.augmented_law(self, counts, digits)

    def sample(self, sizes: Any, draws: int = 1, seed: int | None = None) -> list[Labels]:
        """Exact, independent draws of the partition (Theorem 4), as labels group after group.

        >>> em.DM(categories=1, concentration=1).sample([2, 1], draws=2, seed=1)
        [(1, 1, 1), (1, 1, 1)]
        """
        return sampling.sample(self, read_sizes(sizes), draws, seed)

    def posterior(
        self, data: Any, likelihood: posterior.Likelihood, *, digits: int | None = None
    ) -> posterior.Posterior:
        """P(partition | data), proportional to the pEPPF x the likelihood of each block.

        `data` has a list of observations for each group, and `likelihood(values)` is the marginal
        likelihood of the observations in one block.

        >>> em.DP(1).posterior([[1, 1]], em.BetaBernoulli(1, 1)).co_clustering
        [[1, 4/7], [4/7, 1]]
        """
        return posterior.posterior(self, data, likelihood, digits)

    def with_parameters(self, values: Mapping[str, Any] | None = None, /, **named: Any) -> Process:
        """The process with values, or priors, for some of its symbols.

        >>> em.Nested(em.DP("a"), em.DP("b")).with_parameters(a=1)
        Nested(DP(1), DP(b))
        """
        # Imported here because a process with priors is itself a process.
        from exact_mssp.processes.assignment import assign

        return assign(self, {**(values or {}), **named})

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"


def read_process(value: Any, name: str) -> Process:
    if not isinstance(value, Process):
        raise InputError(f"{name} is {value!r}, but must be a process, such as DP(1)")
    return value
