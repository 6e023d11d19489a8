"""Which terms of a long product of polynomials can be dropped, and a bound on their sum."""

import bisect
from collections.abc import Sequence

from flint import arb, arb_poly, ctx

# Similar problems get the same length, so that they share their products.
_GRAIN = 512


def truncation(factors: Sequence[arb_poly], weights: Sequence[arb]) -> tuple[int, arb]:
    """For the sum of w_e c_e, where c_e >= 0 are the product's coefficients: how many of the
    highest terms to keep, and a ball that contains the sum of the others.

    For any y > 0, c_e <= product(y) / y^e (Chernoff's bound). It is sharp at the saddle point,
    where y = w_e / w_(e-1) and e is the mean degree under c_e y^e.
    """
    if not all(weight > 0 for weight in weights):
        return len(weights), arb(0)
    slopes = [factor.derivative() for factor in factors]

    def tilt(degree: int) -> arb:
        return (weights[degree] / weights[degree - 1]).mid()

    def is_past_saddle(degree: int) -> bool:
        y = tilt(degree)
        return bool(
            y * sum(slope(y) / factor(y) for slope, factor in zip(slopes, factors)) < degree
        )

    saddle = bisect.bisect(range(len(weights)), False, 1, len(weights) - 1, key=is_past_saddle)
    y = tilt(saddle)
    negligible = weights[saddle] / y**saddle / arb(2) ** (ctx.prec + 20)
    bounds, scale = [arb(0)], arb(1)
    for weight in weights:
        if not (bound := bounds[-1] + weight * scale) < negligible:
            break
        bounds.append(bound)
        scale /= y
    kept = min(-((len(bounds) - 1 - len(weights)) // _GRAIN) * _GRAIN, len(weights))
    dropped = bounds[len(weights) - kept]
    for factor in factors:
        dropped *= factor(y)
    return kept, arb(0, dropped.abs_upper())
