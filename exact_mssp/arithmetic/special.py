"""Hypergeometric and incomplete gamma functions, with rigorous error bounds.

SymPy and mpmath give wrong values, without warning, for some 3F2 series at argument 1.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import sympy
from flint import acb, arb, ctx, fmpq, fmpq_poly
from sympy.printing.printer import Printer

from exact_mssp.arithmetic.enclosure import Known, enclose
from exact_mssp.arithmetic.rationals import to_fmpq
from exact_mssp.arithmetic.safe_expressions import Special
from exact_mssp.errors import PrecisionError
from exact_mssp.stored.naming import stored

_MOST_TERMS = 2_000_000
_LARGEST_WRITTEN_OUT = 100


@stored
class LargeGamma(Special):
    """Stands for Gamma(x), kept as it is for an x whose factorial would have very many digits."""

    @classmethod
    def eval(cls, x: sympy.Expr) -> sympy.Expr | None:
        return None if x.is_Rational and x > _LARGEST_WRITTEN_OUT else sympy.gamma(x)

    def formula(self) -> sympy.Expr:
        return sympy.gamma(*self.args, evaluate=False)

    def _sympystr(self, printer: Printer) -> str:
        return f"Gamma({printer._print(self.args[0])})"

    def enclose(self, known: Known) -> arb:
        return enclose(self.args[0], known).gamma()


@stored
class LargePower(Special):
    """Stands for base^exponent, kept as it is where the exponent or its denominator is large."""

    @classmethod
    def eval(cls, base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr | None:
        is_large = exponent.is_Rational and max(exponent, exponent.q) > _LARGEST_WRITTEN_OUT
        return None if is_large and base != 1 else base**exponent

    def formula(self) -> sympy.Expr:
        return sympy.Pow(*self.args, evaluate=False)

    def enclose(self, known: Known) -> arb:
        return enclose(self.args[0], known) ** enclose(self.args[1], known)


@stored
class UpperGamma(Special):
    """Stands for Gamma(s, x), the integral of t^(s-1) exp(-t) from x to infinity."""

    def enclose(self, known: Known) -> arb:
        order, start = (enclose(argument, known) for argument in self.args)
        return start.gamma_upper(order)

    @staticmethod
    def on_complex_balls(order: acb, start: acb, analytic: bool) -> acb:
        if analytic and start.imag.contains(0) and not start.real > 0:
            return acb(arb.nan())
        # Gamma(s, x) = x^s exp(-x) x the integral of (1 + u)^(s-1) exp(-x u) over u > 0. For a wide
        # ball that gives a far better bound than Arb's series.
        if start.rad() > 1e-6 * abs(start).lower() and order.real <= 1 and start.real > 0:
            size = (abs((order * start.log() - start).exp()) / start.real).upper()
            if start.real > 1 or not (direct := start.gamma_upper(order)).abs_upper() < size:
                return acb(arb(0, size), arb(0, size))
            return direct
        return start.gamma_upper(order)

    def near_zero(self) -> sympy.Expr:
        """Return the function with its branch point at x = 0 as a plain power, if s is positive."""
        order, start = self.args
        series = Hypergeometric.of([order], [order + 1], -start)
        return sympy.gamma(order) - start**order * series / order

    def majorant(self) -> sympy.Expr:
        order, start = self.args
        if order.is_positive:
            return sympy.gamma(order) * (1 + start) ** (order - 1) * sympy.exp(1 - start)
        if order.is_negative:
            return 2 * start**order * sympy.exp(-start) / (start - order)
        if order.is_zero:
            return sympy.exp(-start) * sympy.log(1 + 1 / start)
        raise PrecisionError("an integral over the order of an incomplete Gamma cannot be bounded")

    def _sympystr(self, printer: Printer) -> str:
        return f"Gamma({', '.join(map(printer._print, self.args))})"

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        power = f"^{{{exp}}}" if exp else ""
        return rf"\Gamma\left({', '.join(map(printer._print, self.args))}\right){power}"


@stored
class Hypergeometric(Special):
    """Stands for pFq(a_1, ..., a_p; b_1, ..., b_q; x), with arguments (p, a_1, ..., b_q, x)."""

    @classmethod
    def of(
        cls, upper: Sequence[sympy.Expr], lower: Sequence[sympy.Expr], argument: sympy.Expr
    ) -> Hypergeometric:
        return cls(len(upper), *upper, *lower, argument)

    @classmethod
    def eval(cls, *arguments: sympy.Expr) -> sympy.Expr | None:
        """Return NaN where the series is known to diverge, and otherwise leave it as it is."""
        split = int(arguments[0]) + 1
        upper, lower, argument = arguments[1:split], arguments[split:-1], arguments[-1]
        if not all(a.is_Rational for a in arguments) or any(a.is_Integer and a <= 0 for a in upper):
            return None
        # The function is continued past -1, but past 1 only if it is elementary.
        is_elementary = any((a - b).is_Integer and a >= b for a in upper for b in lower)
        diverges = (argument > 1 and not is_elementary) or (
            argument == 1 and sum(lower) <= sum(upper)
        )
        has_pole = any(b.is_Integer and b <= 0 for b in lower)
        return sympy.nan if has_pole or (len(upper) == len(lower) + 1 and diverges) else None

    def _parts(self) -> tuple[tuple[sympy.Expr, ...], ...]:
        split = int(self.args[0]) + 1
        return self.args[1:split], self.args[split:-1], self.args[-1:]

    def enclose(self, known: Known) -> arb:
        upper, lower, (argument,) = self._parts()
        terminates = any(a.is_Integer and a <= 0 for a in upper)
        if argument == 1 and len(upper) == len(lower) + 1 and not terminates:
            if not all(parameter.is_Rational for parameter in upper + lower):
                raise PrecisionError("a hypergeometric series at 1 needs rational parameters")
            return _series_at_one([*map(to_fmpq, upper)], [*map(to_fmpq, lower), fmpq(1)])
        above, below = ([enclose(p, known) for p in part] for part in (upper, lower))
        if (len(upper), len(lower)) == (2, 1):
            # Arb must be told of the logarithmic cases, which balls cannot show.
            (a, b), (c,) = upper, lower
            gaps = {"ab": a - b, "ac": a - c, "bc": b - c, "abc": a + b - c}
            whole = {name: gap.is_Integer for name, gap in gaps.items()}
            return enclose(argument, known).hypgeom_2f1(*above, *below, **whole)
        return enclose(argument, known).hypgeom(above, below)

    def on_complex_balls(self, split: acb, *rest: Any) -> acb:
        *parameters, argument, _ = rest
        upper, lower = parameters[: int(self.args[0])], parameters[int(self.args[0]) :]
        is_entire = len(upper) <= len(lower)
        if not is_entire and not (len(upper) == len(lower) + 1 and argument.real < 1):
            return acb(arb.nan())
        return argument.hypgeom(upper, lower)

    def _arguments(self, printer: Printer) -> tuple[int, int, str]:
        parts = self._parts()
        text = "; ".join(", ".join(map(printer._print, part)) for part in parts)
        return len(parts[0]), len(parts[1]), text

    def _sympystr(self, printer: Printer) -> str:
        return "{}F{}({})".format(*self._arguments(printer))

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        p, q, text = self._arguments(printer)
        return rf"{{}}_{{{p}}}F_{{{q}}}\left({text}\right)" + (f"^{{{exp}}}" if exp else "")


def _series_at_one(upper: list[fmpq], lower: list[fmpq]) -> arb:
    """Return the sum of t_k, where t_0 = 1 and t_(k+1) / t_k = prod(k + a) / prod(k + b).

    The terms may fall as slowly as 1/k, so the tail from N on is summed in closed form. A rational
    R with R(k) - R(k+1) t_(k+1)/t_k = 1 + delta(k) makes it telescope to t_N R(N) / (1 + delta).
    """
    order = ctx.prec // 3 + 2
    start = 10 * order + 4 * int(max(map(abs, upper + lower)).ceil())
    if start > _MOST_TERMS:
        raise PrecisionError("the parameters of a hypergeometric series are too large")

    k = fmpq_poly([0, 1])
    above = math.prod(k + a for a in upper) * k
    below = math.prod(k + b for b in lower) * (k + order)
    rising = math.prod((k + i for i in range(order)), start=fmpq_poly(1))
    # R(k) = numerator(k) / rising(k); clear the residual of its leading terms, one by one.
    numerator, residual = fmpq_poly(0), -below * rising
    for degree in range(order + 1, -1, -1):
        effect = below * k**degree - above * (k + 1) ** degree
        coefficient = residual[effect.degree()] / effect.leading_coefficient()
        numerator, residual = numerator - coefficient * k**degree, residual - coefficient * effect
    size = fmpq_poly([abs(c) for c in residual.coeffs()])(start)
    delta = size / (math.prod(start + min(b, 0) for b in lower) * fmpq(start) ** (order + 1))

    total, term = arb(0), arb(1)
    tops, bottoms = [*map(arb, upper)], [*map(arb, lower)]
    for index in range(start):
        total += term
        term *= math.prod(a + index for a in tops) / math.prod(b + index for b in bottoms)
    return total + term * (numerator(start) / rising(start)) / arb(1, arb(delta).upper())
