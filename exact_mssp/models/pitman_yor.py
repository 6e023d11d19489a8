"""The Pitman-Yor process, and the Dirichlet process as its case of discount 0."""

from dataclasses import dataclass

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import DISCOUNT, POSITIVE, Domain, Parameter
from exact_mssp.components.sampled_parts import Parts, Sharing
from exact_mssp.models.measure import GibbsType
from exact_mssp.stored.naming import public


@public
@dataclass(frozen=True, kw_only=True)
class PY(GibbsType):
    """`PY` is the Pitman-Yor process.

    Its EPPF = prod_(i<k) (a + i s) / (a + 1)_(n-1) x prod (1 - s)_(n_i - 1), eq. (S.5).

    The discount s is in [0, 1), and the concentration a exceeds -s.

    >>> em.PY(discount="1/2", concentration=1).eppf([2, 1])
    1/8
    """

    discount: sympy.Expr = parameter(DISCOUNT)
    concentration: sympy.Expr = parameter(lambda process: Domain(-process.discount))

    @property
    def total_concentration(self) -> sympy.Expr:
        return self.concentration

    def conditions(self) -> list[Parameter]:
        # No discount, known or not, admits a concentration of -1 or less.
        return [Parameter("concentration", self.concentration, Domain(-sympy.S.One))]

    def gibbs_weight(self, n: int, k: int, field: Field[T]) -> T:
        return pitman_yor_weight(self.discount, self.concentration, n, k, field)

    def sampled_parts(self, groups: int) -> Parts:
        return Parts(Sharing.ONE_MEASURE, [(self.discount, self.concentration)])


@public
@dataclass(frozen=True)
class DP(GibbsType):
    """`DP` is the Dirichlet process.

    Its EPPF = a^k prod (n_i - 1)! / (a)_n for concentration a > 0, eq. (S.7).

    >>> em.DP("alpha").eppf([2, 1])
    alpha/((alpha + 1)*(alpha + 2))
    """

    concentration: sympy.Expr = parameter(POSITIVE)

    discount = sympy.S.Zero

    @property
    def total_concentration(self) -> sympy.Expr:
        return self.concentration

    def gibbs_weight(self, n: int, k: int, field: Field[T]) -> T:
        return pitman_yor_weight(self.discount, self.concentration, n, k, field)

    def sampled_parts(self, groups: int) -> Parts:
        return Parts(Sharing.ONE_MEASURE, [(self.discount, self.concentration)])


def pitman_yor_weight(sigma: sympy.Expr, alpha: sympy.Expr, n: int, k: int, field: Field[T]) -> T:
    """Return V(n, k) of the Pitman-Yor process.

    Both products start one step in, so that a concentration of 0 gives no 0/0.
    """
    return field.rising(alpha + sigma, k - 1, step=sigma) / field.rising(alpha + 1, n - 1)
