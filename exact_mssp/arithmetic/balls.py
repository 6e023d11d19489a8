"""Ball arithmetic on Arb: every number is an interval that contains the true value."""

from collections.abc import Mapping, Sequence

import sympy
from flint import arb, arb_mat, arb_poly, ctx

from exact_mssp.arithmetic.enclosure import enclose
from exact_mssp.arithmetic.field import Field, Vector
from exact_mssp.arithmetic.functions import integer_power
from exact_mssp.arithmetic.rounding import rounded


class Balls(Field[arb]):
    """Computes in balls at Arb's working precision, and reads out `digits` correct digits.

    `values` gives symbols a value.
    """

    zero, one = arb(0), arb(1)

    def __init__(self, digits: int, values: Mapping[sympy.Expr, arb] | None = None) -> None:
        super().__init__()
        self._digits, self._known = digits, dict(values or {})

    def number(self, value: sympy.Expr) -> arb:
        return enclose(value, self._known)

    def to_sympy(self, number: arb) -> sympy.Float:
        return rounded(number, self._digits)

    def rounded_log(self, number: arb, digits: int) -> sympy.Float:
        return rounded(number.log(), digits)

    def operation_steps(self, size: float) -> float:
        return 0.5 + (ctx.prec / 1500) ** 1.3

    def product_operations(self, terms: float, is_packed: bool) -> float:
        # Arb multiplies in blocks of like magnitude, and packing leaves those blocks short.
        return 30 * terms + (terms**2 / 8 if is_packed else terms**1.5)

    def polynomial(self, coefficients: Sequence[arb]) -> arb_poly:
        return arb_poly(list(coefficients))

    def dots(self, rows: Sequence[Vector[arb]], columns: Sequence[Vector[arb]]) -> list[list[arb]]:
        left, right = (arb_mat([[*each.entries] for each in side]) for side in (rows, columns))
        return [
            [column.scale * total * row.scale for column, total in zip(columns, totals)]
            for row, totals in zip(rows, (left * right.transpose()).tolist())
        ]

    def power(self, base: arb, exponent: int) -> arb:
        return integer_power(base, exponent)

    def progression_product(self, start: arb, count: int, step: arb) -> arb:
        if count > 20 and step > 0:
            return (start / step).rising(count) * step**count
        if count > 20 and step < 0:
            return self.progression_product(start + (count - 1) * step, count, -step)
        if step.is_zero():
            return integer_power(start, count)
        return super().progression_product(start, count, step)

    def harmonic(self, start: arb, count: int, power: int = 1) -> arb:
        if not count:
            return self.zero
        if power == 1:
            return (start + count).digamma() - start.digamma()
        return arb(power).zeta(start) - arb(power).zeta(start + count)
