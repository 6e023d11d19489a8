"""Independent Dirichlet weights on one finite set of atoms."""

from dataclasses import dataclass

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import POSITIVE, POSITIVE_INTEGER
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.solving.solver import Solver


@dataclass(frozen=True, kw_only=True)
class SharedDirichlet(Process):
    """pEPPF = M! / (M - D)! x prod (r)_(n_jd) / prod (r M)_(n_j), for D species on M atoms.

    It is the inner part of the finite-infinite shared atoms nested model of D'Angelo and Denti.

    >>> em.SharedDirichlet(categories="M", concentration="rho").tie_across()
    1/M
    """

    concentration: sympy.Expr = parameter(POSITIVE)
    categories: sympy.Expr = parameter(POSITIVE_INTEGER)

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        field, rho, atoms = solver.field, self.concentration, self.categories
        cells = field.product(field.rising(rho, n) for column in columns for n in column if n)
        totals = field.product(field.rising(rho * atoms, size) for size in sizes)
        return field.rising(atoms, len(columns), step=-1) * cells / totals
