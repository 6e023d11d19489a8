"""The symmetric Dirichlet-multinomial process."""

import functools
from dataclasses import dataclass

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import POSITIVE, POSITIVE_INTEGER
from exact_mssp.models.measure import GibbsType
from exact_mssp.stored.naming import public


@public
@dataclass(frozen=True, kw_only=True)
class DM(GibbsType):
    """`DM` is the Dirichlet-multinomial process, with symmetric Dirichlet weights on M atoms.

    Its EPPF = M! / (M - k)! x prod (r)_(n_i) / (r M)_n, eq. (S.10).

    The concentration r is that of each category, not their total.

    >>> em.DM(categories=3, concentration="1/2").eppf([2, 1])
    6/35
    """

    concentration: sympy.Expr = parameter(POSITIVE)
    categories: sympy.Expr = parameter(POSITIVE_INTEGER)

    @functools.cached_property
    def discount(self) -> sympy.Expr:
        return -self.concentration

    @property
    def total_concentration(self) -> sympy.Expr:
        """Return r M, which with the discount gives the predictive rule of Pitman and Yor."""
        return self.concentration * self.categories

    @property
    def most_species(self) -> sympy.Expr:
        return self.categories

    def gibbs_weight(self, n: int, k: int, field: Field[T]) -> T:
        rho, categories = self.concentration, self.categories
        above = field.rising(rho, k - 1, step=0) * field.rising(categories - 1, k - 1, step=-1)
        return above / field.rising(rho * categories + 1, n - 1)
