"""Independent Dirichlet weights on one finite set of atoms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import POSITIVE, POSITIVE_INTEGER
from exact_mssp.models.shared_atoms import SharedAtoms
from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import public


@public
@dataclass(frozen=True, kw_only=True)
class SharedDirichlet(SharedAtoms):
    """Gives the groups independent, symmetric Dirichlet(r) weights on the same M atoms.

    Its pEPPF = M! / (M - D)! x prod (r)_(n_jd) / prod (r M)_(n_j), for D species on M atoms.

    It is the inner part of the finite-infinite shared atoms nested model of D'Angelo and Denti.

    >>> em.SharedDirichlet(categories="M", concentration="rho").tie_across()
    1/M
    """

    concentration: sympy.Expr = parameter(POSITIVE)
    categories: sympy.Expr = parameter(POSITIVE_INTEGER)

    def concentration_of(self, group: int) -> sympy.Expr:
        return self.concentration

    def over_atoms(self, least: Any, value: Callable[[sympy.Expr], sympy.Expr]) -> sympy.Expr:
        return value(self.categories)

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        field, atoms = solver.field, self.categories
        groups = field.product(self.group_weight(j, n, atoms, field) for j, n in enumerate(sizes))
        cells = self.cell_weights(columns, field)
        return self.placings(len(columns), atoms, field) * groups * cells
