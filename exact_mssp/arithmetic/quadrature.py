"""Double-exponential quadrature that copes with strong singularities at the end points.

This is the one place where an error is estimated and not bounded. The estimate is the change
between two step sizes, while each halving of the step doubles the correct digits.
"""

import itertools
from collections.abc import Callable, Sequence

from flint import arb, ctx

from exact_mssp.budget import require
from exact_mssp.errors import PrecisionError

_FEWEST_HALVINGS, _MOST_HALVINGS = 3, 13
# Nodes x = 1 / (1 + exp(-pi sinh t)) always cover |t| <= 3, and at t = -16 reach exp(-10^7).
_ALWAYS_COVERED, _FARTHEST = 3, 16


class NoIntegralError(PrecisionError):
    """The integrand is not real, or grows too fast at an end of the range."""


def integrate_unit_interval(integrands: Sequence[Callable[[arb], arb]]) -> arb:
    """The integral over (0, 1) of a sum of functions, which may be singular at 0."""
    require(ctx.prec**3 / 500, f"an integral to {ctx.prec} bits")
    tolerance = arb(2) ** -max(ctx.prec - 30, ctx.prec // 2)

    def term(integrand: Callable[[arb], arb], t: arb) -> arb:
        for bits in (ctx.prec, 4 * ctx.prec, 16 * ctx.prec):
            with ctx.workprec(bits):
                pi = arb.pi()
                odds = (-pi * t.sinh()).exp()
                x = 1 / (1 + odds)
                value = integrand(x) * pi * t.cosh() * odds * x * x
            if value.is_finite():
                return value
        raise NoIntegralError("an integrand is not finite and real on the whole range")

    total = sum((term(integrand, arb(0)) for integrand in integrands), arb(0))
    size, previous = abs(total), total
    for halvings in range(_MOST_HALVINGS + 1):
        step = arb(2) ** -halvings
        for integrand, direction in itertools.product(integrands, (1, -1)):
            last = arb(0)
            for node in range(1, _FARTHEST << halvings, 2 if halvings else 1):
                value = term(integrand, direction * node * step)
                total, size = total + value, size + abs(value).mid()
                negligible = abs(value).mid() <= (tolerance * size * step / 16).mid().min(last)
                if negligible and node >= _ALWAYS_COVERED << halvings:
                    break
                last = abs(value).mid()
            else:
                raise NoIntegralError("an integral diverges, or converges too slowly to evaluate")
        estimate = total * step
        change = abs(estimate.mid() - previous.mid()).upper()
        allowed = (tolerance * size * step + 4 * estimate.rad()).upper()
        if halvings >= _FEWEST_HALVINGS and change <= allowed:
            return estimate + arb(0, change + allowed)
        previous = estimate
    raise PrecisionError("quadrature did not converge")
