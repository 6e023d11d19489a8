"""The common atoms model, whose sticks have faster routes than others."""

from dataclasses import dataclass

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import POSITIVE
from exact_mssp.models.process import Process
from exact_mssp.models.splits import BetaSplit
from exact_mssp.models.sticks import stick_breaking
from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import public


@public
@dataclass(frozen=True)
class CommonAtoms(Process):
    """Gives the groups independent GEM(b) weights on one sequence of atoms.

    It is Sticks(BetaSplit(1, b)), for which w(t) = prod t_j! (b)_(r_j - t_j) / (b + 1)_(r_j)
    (Example 7; Denti et al., 2023).

    >>> em.CommonAtoms("beta").tie_across()
    1/(2*beta + 1)
    """

    concentration: sympy.Expr = parameter(POSITIVE)

    @property
    def endless_split(self) -> BetaSplit:
        """Return the law of each of the endlessly many sticks."""
        return BetaSplit(1, self.concentration)

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        return stick_breaking(self.endless_split, columns, sizes, solver)
