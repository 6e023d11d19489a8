"""The vector of finite Dirichlet processes."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.arithmetic.field import Field, T, remembered
from exact_mssp.arithmetic.special import Hypergeometric
from exact_mssp.components.component import parameter, parameter_per_group
from exact_mssp.components.parameters import POSITIVE
from exact_mssp.components.per_group import Each
from exact_mssp.models.shared_atoms import SharedAtoms
from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import public, stored


@stored
class PoissonSeries(Hypergeometric):
    """Stands for a hypergeometric series whose term m is at most (1 + m) rate^m / m!."""

    def majorant(self) -> sympy.Expr:
        rate = self.args[-1]
        return (1 + rate) * sympy.exp(rate)


@public
@dataclass(frozen=True, kw_only=True)
class VecFDP(SharedAtoms):
    """`VecFDP` is the vector of finite Dirichlet processes.

    It has M - 1 ~ Poisson(rate), and each group has symmetric Dirichlet(g_j) weights on the M
    atoms.

    pEPPF = prod (g_j)_(n_jd) x E[M! / (M - D)! / prod (g_j M)_(n_j)] (Example 8; Colombi et al.,
    2024). The expectation is a hypergeometric series, summed with a rigorous bound on its tail.

    >>> em.VecFDP(rate=2, concentrations=["1/2", 2]).species_count([2, 2], digits=12)[1]
    0.229726993352
    """

    rate: sympy.Expr = parameter(POSITIVE)
    concentrations: Each[sympy.Expr] = parameter_per_group(POSITIVE)

    def concentration_of(self, group: int) -> sympy.Expr:
        return self.concentrations[group]

    def over_atoms(self, least: Any, value: Callable[[sympy.Expr], sympy.Expr]) -> sympy.Expr:
        atoms = sympy.Dummy("M", integer=True)
        chance = self.rate ** (atoms - 1) / sympy.factorial(atoms - 1)
        return sympy.exp(-self.rate) * sympy.Sum(chance * value(atoms), (atoms, least, sympy.oo))

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        field = solver.field
        if sum(sizes) == 1:
            return field.one
        return self._expectation(sizes, len(columns), field) * self.cell_weights(columns, field)

    @remembered
    def _expectation(self, sizes: Sizes, species: int, field: Field[T]) -> T:
        """Return the mean over M in the pEPPF, as the term M = D times the series of ratios to it.

        Each factor 1 / (g M + i) gives the series an upper parameter D + i/g.
        """
        rate, gammas = self.rate, self.concentrations
        below = field.product(field.rising(species * gammas[j], n) for j, n in enumerate(sizes))
        poles = [species + i / gammas[j] for j, n in enumerate(sizes) for i in range(n)]
        upper = Counter([sympy.Integer(species + 1), *poles])
        lower = Counter([sympy.Integer(species), *(pole + 1 for pole in poles)])
        series = PoissonSeries.of(
            [*(upper - lower).elements()], [*(lower - upper).elements()], rate
        )
        first = species * field.number(rate) ** (species - 1) / below
        return first * field.number(sympy.exp(-rate) * series)
