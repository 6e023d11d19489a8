"""Gnedin's process, which has finitely many species but not a fixed number."""

from dataclasses import dataclass

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import OPEN_UNIT
from exact_mssp.models.measure import GibbsType
from exact_mssp.stored.naming import public


@public
@dataclass(frozen=True)
class Gnedin(GibbsType):
    """`Gnedin` is Gnedin's process, which has a finite but random number of species.

    Its EPPF = (k-1)! (1-g)_(k-1) (g)_(n-k) / ((n-1)! (1+g)_(n-1)) x prod n_i!, for 0 < g < 1.

    This is the product of the predictive probabilities (S.13).

    >>> em.Gnedin("1/3").eppf([2, 1])
    1/14
    """

    gamma: sympy.Expr = parameter(OPEN_UNIT)

    discount = sympy.S.NegativeOne

    def gibbs_weight(self, n: int, k: int, field: Field[T]) -> T:
        gamma, rising = self.gamma, field.rising
        above = rising(1, k - 1) * rising(1 - gamma, k - 1) * rising(gamma, n - k)
        return above / (rising(1, n - 1) * rising(1 + gamma, n - 1))
