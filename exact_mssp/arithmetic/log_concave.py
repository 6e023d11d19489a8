"""The integral over t > 0 of a function with a concave logarithm, however sharp its peak."""

from collections.abc import Callable
from typing import Any

from flint import acb, arb, ctx

from exact_mssp.budget import calling_back

# It takes a real or a complex ball. The integrand must be analytic everywhere.
Analytic = Callable[[Any], Any]

_MOST_STEPS = 200


def enclose_log_concave(log: Analytic, slope: Analytic) -> arb:
    """A ball around the integral of exp(log), or NaN. `slope` is the derivative of `log`.

    The logarithm lies below its tangents, which bounds what is cut off at either end.
    """
    peak, bits = _peak(slope), max(ctx.prec - 30, ctx.prec // 2)
    top = log(peak).mid()
    if not top.is_finite():
        return arb.nan()

    def cut(direction: int) -> tuple[arb, arb]:
        for step in range(_MOST_STEPS):
            t = (peak * (arb(1.3) ** step * direction / 256).exp()).mid()
            if (fall := -direction * slope(t)) > 0:
                tail = (log(t) - top).exp() * (1 / fall if direction > 0 else t)
                if tail < peak / arb(2) ** (bits + 10):
                    return t, tail
        return peak, arb.nan()

    def integrand(t: acb, _: bool) -> acb:
        # At a sharp peak the terms of the logarithm nearly cancel, and so do their changes.
        if t.rad() > 1e-9 * peak:
            return (log(t.mid()) + slope(t) * (t - t.mid()) - top).exp()
        return (log(t) - top).exp()

    (start, below), (end, above) = cut(-1), cut(1)
    if not (below + above).is_finite():
        return arb.nan()
    tolerance = arb(2) ** -bits

    def integrate(function: Any) -> acb:
        return acb.integral(
            function, start, end, rel_tol=tolerance, abs_tol=tolerance * peak / 1000
        )

    middle = calling_back(integrate, integrand, acb(0)).real
    return (middle + arb(0, (below + above).abs_upper())) * top.exp()


def _peak(slope: Analytic) -> arb:
    """Roughly, by bisection in log t."""
    low, high = -200.0, 20.0
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if slope(arb(middle).exp()) > 0 else (low, middle)
    return arb(low).exp().mid()
