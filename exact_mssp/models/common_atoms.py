"""Common atoms: the groups break their own sticks over one sequence of atoms."""

from dataclasses import dataclass

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import POSITIVE
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Column, Columns, Sizes, subtract
from exact_mssp.solving.solver import Solver


@dataclass(frozen=True)
class CommonAtoms(Process):
    """Independent GEM(b) weights on one sequence of atoms (Example 7; Denti et al., 2023).

    With row sums r left, a stick takes column t with chance w(t) = prod t_j! (b)_(r_j - t_j) /
    (b + 1)_(r_j). So p(columns) = sum over d of w(column d) p(the others) / (1 - w(0)).

    >>> em.CommonAtoms("beta").tie_across()
    1/(2*beta + 1)
    """

    concentration: sympy.Expr = parameter(POSITIVE)

    def stick_probability(self, taken: Column, left: Sizes, field: Field[T]) -> T:
        """w(taken), with the row sums `left`."""
        beta, rising = self.concentration, field.rising
        return field.product(
            rising(1, t) * rising(beta, r - t) / rising(beta + 1, r) for t, r in zip(taken, left)
        )

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        field, terms = solver.field, []
        for d, column in enumerate(columns):
            others, left = columns[:d] + columns[d + 1 :], subtract(sizes, column)
            rest = self.probability(others, left, solver) if others else field.one
            terms.append(self.stick_probability(column, sizes, field) * rest)
        return field.sum(terms) / (1 - self.stick_probability((0,) * len(sizes), sizes, field))
