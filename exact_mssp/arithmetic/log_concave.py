"""The integral of a function with a concave logarithm, however sharp its peak."""

from collections.abc import Callable
from typing import Any

from flint import acb, arb, ctx

from exact_mssp.running.watchdog import calling_back

# It takes a real or a complex ball. Where the integrand is not analytic, it must not be finite.
Analytic = Callable[[Any], Any]

_MOST_STEPS = 60


def enclose_log_concave(
    log: Analytic,
    slope: Analytic,
    *,
    is_half_line: bool,
    weight: Analytic = lambda _: 1,
    largest_weight: int = 1,
) -> arb:
    """Return a ball around the integral of weight x exp(log), over t > 0 or all t; or NaN.

    `slope` is the derivative of `log`, which lies below its tangents. That bounds both tails.
    """

    def position(x: float) -> arb:
        return arb(x).exp().mid() if is_half_line else arb(x)

    peak = _sign_change(lambda x: slope(position(x)))
    top, tolerance = log(position(peak)).mid(), arb(2) ** -max(ctx.prec - 30, ctx.prec // 2)
    scale = (position(peak) if is_half_line else arb(1)) / 1000

    def cut(direction: int) -> tuple[arb, arb]:
        for step in range(_MOST_STEPS):
            t = position(peak + direction * 1.3**step / 256)
            if (fall := -direction * slope(t)) > 0:
                tail = largest_weight * (log(t) - top).exp() / fall
                if tail < tolerance * scale:
                    return t, tail
        return arb(0), arb.nan()

    def integrand(t: acb, _: bool) -> acb:
        # At a sharp peak the terms of the logarithm nearly cancel, and so do their changes.
        is_wide = t.rad() > 1e-6 * scale
        exponent = log(t.mid()) + slope(t) * (t - t.mid()) if is_wide else log(t)
        return weight(t) * (exponent - top).exp()

    def integrate(function: Callable[[acb, bool], acb]) -> acb:
        return acb.integral(function, start, end, rel_tol=tolerance, abs_tol=tolerance * scale)

    (start, below), (end, above) = cut(-1), cut(1)
    if not (below + above).is_finite():
        return arb.nan()
    middle = calling_back(integrate, integrand, acb(0)).real
    return (middle + arb(0, (below + above).abs_upper())) * top.exp()


def _sign_change(falling: Callable[[float], arb]) -> float:
    """Return roughly where a falling function changes sign, by bisection."""
    low, high = -100.0, 30.0
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if falling(middle) > 0 else (low, middle)
    return low
