"""Normalised compound random measures with gamma scores (Example 4; Griffin and Leisen, 2017).

Each jump z of a directing measure is multiplied, in each group, by an independent Gamma(phi, 1)
score. With g_t(y) = (phi)_t y^t / (1 + y)^(phi + t), a column t has the rate T_t(u), the integral
of prod g_(t_j)(z u_j) over the jumps, and psi(u) is that of 1 - prod g_0(z u_j). The pEPPF is the
integral of exp(-psi) prod T_t / prod (n_j - 1)! over the log u_j.
"""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.arithmetic.safe_expressions import Costly, Special
from exact_mssp.errors import LimitError
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Columns, Sizes, canonical, pooled
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import stored


class Compound(Process):
    """Serves as the base of the normalised compound random measures, for two groups at a time."""

    @property
    @abstractmethod
    def marginal(self) -> Process:
        """Return the law of any one group's measure."""

    @abstractmethod
    def of_two_groups(self, *counts: int) -> sympy.Expr:
        """Return the pEPPF of two groups, from the two counts of one species after another."""

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        if len(used := [j for j, size in enumerate(sizes) if size]) == 1:
            return solver.eppf(self.marginal, pooled(columns))
        if len(used) > 2:
            raise LimitError(
                f"{len(used)} groups have observations, but a compound random measure is "
                "computed for two at a time"
            )
        # The groups are alike, so either order will do, and one integral serves both.
        orders = (canonical(tuple((c[j], c[k]) for c in columns)) for j, k in (used, used[::-1]))
        return solver.field.number(self.of_two_groups(*sympy.flatten(max(orders))))


@stored
class CompoundIntegral(Costly, Special):
    """Stands for the integral in the pEPPF of a compound random measure.

    Its arguments are the marginal's parameter, phi, and the two counts of each species.
    """

    takes_densities = False

    @property
    def columns(self) -> list[tuple[int, int]]:
        counts: Iterator[Any] = map(int, self.args[2:])
        return list(zip(counts, counts))

    @property
    def sizes(self) -> tuple[int, int]:
        return int(sum(self.args[2::2])), int(sum(self.args[3::2]))
