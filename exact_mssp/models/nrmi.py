"""A homogeneous normalised completely random measure, from its Laplace exponent."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.budget import require
from exact_mssp.components.component import argument
from exact_mssp.components.parameters import POSITIVE, Parameter
from exact_mssp.errors import InputError
from exact_mssp.models.measure import Measure
from exact_mssp.notation.names import with_variable
from exact_mssp.notation.printing import to_text
from exact_mssp.notation.values import read_value
from exact_mssp.partitions.counts import Blocks

_VARIABLE = sympy.Symbol("u")


def _read_exponent(given: Any, name: str) -> sympy.Expr:
    value = with_variable(read_value(given, name), _VARIABLE)
    positive = {s: sympy.Dummy(positive=True) for s in value.free_symbols - {_VARIABLE}}
    signed = value.xreplace(positive)
    at_zero = sympy.simplify(signed.subs(_VARIABLE, 0))
    is_bounded = not positive and sympy.limit(signed, _VARIABLE, sympy.oo).is_finite
    if not value.has(_VARIABLE) or (at_zero != 0 and at_zero.is_finite) or is_bounded:
        raise InputError(
            f"the exponent is {to_text(value)}, but must be a formula in u that is 0 at 0 "
            "and grows without bound"
        )
    return value


@dataclass(frozen=True)
class NRMI(Measure):
    """EPPF = the integral over u > 0 of u^(n-1) / (n-1)! exp(-psi(u)) prod |psi^(n_i)(u)|.

    `exponent` is the Laplace exponent psi, a formula in u that is 0 at 0 and unbounded, with
    derivatives of alternating sign (James, Lijoi and Prünster, 2006; Regazzini et al., 2003).

    >>> em.NRMI("2 log(1 + u)").eppf([2, 1], digits=10)  # DP(2)
    0.1666666667
    """

    exponent: sympy.Expr = argument(_read_exponent)

    def conditions(self) -> list[Parameter]:
        slopes = (_cumulant(self.exponent, m).subs(_VARIABLE, 1) for m in (1, 2, 3, 4))
        return [
            Parameter(f"the signed derivative {m} at u = 1", slope, POSITIVE)
            for m, slope in enumerate(slopes, 1)
        ]

    def block_probability(self, blocks: Blocks, field: Field[T]) -> T:
        size = sum(blocks)
        if size == 1:
            return field.one
        require(2000 * max(blocks) ** 2, f"derivative {max(blocks)} of the exponent")
        cumulants = sympy.Mul(*(_cumulant(self.exponent, count) for count in blocks))
        integrand = _VARIABLE ** (size - 1) * sympy.exp(-self.exponent) * cumulants
        integral = Quadrature(integrand, (_VARIABLE, 0, sympy.oo))
        return field.number(integral) / math.factorial(size - 1)


@functools.lru_cache(maxsize=1024)
def _cumulant(exponent: sympy.Expr, order: int) -> sympy.Expr:
    """(-1)^(order - 1) times that derivative of the exponent."""
    if order == 0:
        return -exponent
    return sympy.factor_terms(-_cumulant(exponent, order - 1).diff(_VARIABLE))
