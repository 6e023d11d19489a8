"""A homogeneous normalised completely random measure, from its Laplace exponent."""

from __future__ import annotations

import functools
import math
from typing import Any

import sympy

from exact_mssp.arithmetic.base import Arithmetic, Number
from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.errors import InputError
from exact_mssp.notation.names import with_variable
from exact_mssp.notation.printing import to_text
from exact_mssp.partitions.counts import Blocks, Columns, Sizes
from exact_mssp.processes.process import Process
from exact_mssp.quantities.parameters import POSITIVE, REAL, Parameter
from exact_mssp.quantities.rule import MeasureRule, memoized

_VARIABLE = sympy.Symbol("u")
_CHECKED_ORDERS = 4


class NRMI(Process):
    """EPPF = the integral over u > 0 of u^(n-1) / (n-1)! exp(-psi(u)) prod |psi^(n_i)(u)|.

    `exponent` is the Laplace exponent psi, a formula in u that is 0 at 0 and unbounded, with
    derivatives of alternating sign (James, Lijoi and Prünster, 2006; Regazzini et al., 2003).

    >>> em.NRMI("2 log(1 + u)").eppf([2, 1], digits=10)  # DP(2)
    0.1666666667
    """

    def __init__(self, exponent: Any) -> None:
        value = with_variable(Parameter.read("exponent", exponent, REAL).value, _VARIABLE)
        positive = {s: sympy.Dummy(positive=True) for s in value.free_symbols - {_VARIABLE}}
        signed = value.xreplace(positive)
        at_zero, is_bounded = sympy.simplify(signed.subs(_VARIABLE, 0)), False
        if not positive:
            is_bounded = sympy.limit(signed, _VARIABLE, sympy.oo).is_finite
        if not value.has(_VARIABLE) or (at_zero != 0 and at_zero.is_finite) or is_bounded:
            raise InputError(
                f"the exponent is {to_text(value)}, but must be a formula in u that is 0 at 0 "
                "and grows without bound"
            )
        self.exponent = Parameter("exponent", value, REAL)
        self._signs = [
            Parameter(
                f"the signed derivative {m} at u = 1",
                _cumulant(value, m).subs(_VARIABLE, 1),
                POSITIVE,
            )
            for m in range(1, _CHECKED_ORDERS + 1)
        ]
        self.arguments = {"exponent": self.exponent}

    def parameters(self, groups: int) -> list[Parameter]:
        return self._signs

    def rule(self, arithmetic: Arithmetic) -> MeasureRule:
        return _Rule(arithmetic, self.exponent.value)


@functools.lru_cache(maxsize=1024)
def _cumulant(exponent: sympy.Expr, order: int) -> sympy.Expr:
    """(-1)^(order - 1) times that derivative of the exponent."""
    if order == 0:
        return -exponent
    return sympy.factor_terms(-_cumulant(exponent, order - 1).diff(_VARIABLE))


class _Rule(MeasureRule):
    def __init__(self, arithmetic: Arithmetic, exponent: sympy.Expr) -> None:
        super().__init__(arithmetic)
        self._exponent = exponent

    @memoized
    def eppf(self, blocks: Blocks) -> Number:
        size = sum(blocks)
        if size < 2:
            return self.arithmetic.one
        cumulants = sympy.Mul(*(_cumulant(self._exponent, count) for count in blocks))
        integrand = _VARIABLE ** (size - 1) * sympy.exp(-self._exponent) * cumulants
        integral = Quadrature(integrand, (_VARIABLE, 0, sympy.oo))
        return self.arithmetic.number(integral) / math.factorial(size - 1)

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        return 2000 * sum(sizes) ** 2
