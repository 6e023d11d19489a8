"""Improper processes, which give some mass to the diffuse base measure."""

from dataclasses import KW_ONLY, dataclass

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import PROBABILITY
from exact_mssp.models.process import Process, part
from exact_mssp.partitions.classes import splits
from exact_mssp.partitions.counts import Columns, Sizes, row_sums, subtract
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import public


@public
@dataclass(frozen=True)
class Improper(Process):
    """Mixes a process with the diffuse base measure (Definition 1; Example 6).

    Group j has the measure k P_0 + (1 - k) P_j, where `diffuse` is k in [0, 1].

    An observation from P_0 is a species of its own, so the pEPPF sums over which singletons are.

    >>> em.Improper(em.DP(1), diffuse="kappa").tie_within()
    (1 - kappa)**2/2
    """

    process: Process = part()
    _: KW_ONLY
    diffuse: sympy.Expr = parameter(PROBABILITY)

    @property
    def has_independent_groups(self) -> bool:
        return self.process.has_independent_groups

    def source_probability(self, size: int, diffuse: int, field: Field[T]) -> T:
        """Return the chance that `diffuse` given observations come from P_0, and no others do."""
        kappa = field.number(self.diffuse)
        return field.power(kappa, diffuse) * field.power(1 - kappa, size - diffuse)

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        singletons = tuple(column for column in columns if sum(column) == 1)
        larger, terms = tuple(column for column in columns if sum(column) > 1), []
        for diffuse, kept, count in splits(singletons):
            kept_sizes = subtract(sizes, row_sums(diffuse, len(sizes)))
            chance = count * self.source_probability(sum(sizes), len(diffuse), solver.field)
            terms.append(chance * solver.peppf(self.process, larger + kept, kept_sizes))
        return solver.field.sum(terms)
