"""A homogeneous normalised completely random measure, from its Laplace exponent."""

import functools
import math
from dataclasses import dataclass

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.components.component import argument
from exact_mssp.components.parameters import Parameter
from exact_mssp.models.laplace_exponents import VARIABLE, exponent_conditions
from exact_mssp.models.measure import Measure
from exact_mssp.partitions.counts import Blocks
from exact_mssp.running.budget import require
from exact_mssp.stored.naming import public
from exact_mssp.syntax.values import read_value
from exact_mssp.terms.names import with_variable


def _read_exponent(given: object, name: str) -> sympy.Expr:
    return with_variable(read_value(given, name), VARIABLE)


@public
@dataclass(frozen=True)
class NRMI(Measure):
    """`NRMI` is the normalised completely random measure with a given Laplace exponent.

    Its EPPF = the integral over u > 0 of u^(n-1) / (n-1)! exp(-psi(u)) prod |psi^(n_i)(u)|.

    `exponent` is the Laplace exponent psi, an unbounded formula in u that is built from the
    standard forms (James, Lijoi and Prünster, 2006; Regazzini et al., 2003).

    >>> em.NRMI("2 log(1 + u)").eppf([2, 1], digits=10)  # DP(2)
    0.1666666667
    """

    exponent: sympy.Expr = argument(_read_exponent)

    def conditions(self) -> list[Parameter]:
        return list(exponent_conditions(self.exponent))

    def block_probability(self, blocks: Blocks, field: Field[T]) -> T:
        size = sum(blocks)
        if size == 1:
            return field.one
        require(2000 * max(blocks) ** 2, f"derivative {max(blocks)} of the exponent")
        cumulants = sympy.Mul(*(_cumulant(self.exponent, count) for count in blocks))
        integrand = VARIABLE ** (size - 1) * sympy.exp(-self.exponent) * cumulants
        integral = Quadrature(integrand, (VARIABLE, 0, sympy.oo))
        return field.number(integral) / math.factorial(size - 1)


@functools.lru_cache(maxsize=1024)
def _cumulant(exponent: sympy.Expr, order: int) -> sympy.Expr:
    """Return (-1)^(order - 1) times the exponent's derivative of that order."""
    if order == 0:
        return -exponent
    return sympy.factor_terms(-_cumulant(exponent, order - 1).diff(VARIABLE))
