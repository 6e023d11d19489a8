"""Ball arithmetic on Arb: every number is an interval that contains the true value."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import sympy
from flint import arb, arb_poly, ctx

from exact_mssp.arithmetic.base import Arithmetic, Number
from exact_mssp.arithmetic.enclosure import enclose, integer_power
from exact_mssp.arithmetic.rounding import rounded


class Balls(Arithmetic):
    """Balls at Arb's working precision, read out as `digits` correct digits.

    `values` gives symbols a value.
    """

    zero, one = arb(0), arb(1)

    def __init__(self, digits: int, values: Mapping[sympy.Expr, arb] | None = None) -> None:
        self._digits, self._known = digits, dict(values or {})

    def number(self, value: sympy.Expr) -> arb:
        return enclose(value, self._known)

    def to_sympy(self, number: arb) -> sympy.Float:
        return rounded(number, self._digits)

    def rounded_log(self, number: arb, digits: int) -> sympy.Float:
        return rounded(number.log(), digits)

    def step_cost(self, size: int) -> float:
        return 0.5 + (ctx.prec / 1500) ** 1.3

    def identity(self) -> int:
        return int(ctx.prec)

    def product_cost(self, terms: float, packed: bool) -> float:
        # Arb multiplies in blocks of like magnitude, and packing leaves those blocks short.
        return 30 * terms + (terms**2 / 20 if packed else terms**1.5)

    def polynomial(self, coefficients: Sequence[arb]) -> arb_poly:
        return arb_poly(list(coefficients))

    def power(self, base: arb, exponent: int) -> arb:
        return integer_power(base, exponent)

    def rising(self, start: Number, count: int, step: Number = 1) -> arb:
        if count > 20 and step > 0:
            return (self.one * start / step).rising(count) * (self.one * step) ** count
        return super().rising(start, count, step)

    def rising_cost(self, count: int) -> float:
        return 30

    def harmonic(self, start: arb, count: int) -> arb:
        return (start + count).digamma() - start.digamma() if count else self.zero
