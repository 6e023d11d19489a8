"""A weighted sum of the coefficients of a long product of polynomials, whose terms are positive.

Tilted by y^e, the coefficients c_e are a narrow bell. So each partial product keeps a window of
them, and carries a bound on the value at y of what it has dropped.
"""

import bisect
import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, arb_poly, ctx

_SHORTEST_TRIMMED = 48
# Similar problems get the same tilt and depth, so that they share their products.
_TILTS_PER_DOUBLING, _BITS_GRAIN = 32, 32


class Tilt(NamedTuple):
    """Holds the point y by which coefficients are tilted, and the depth to which they are kept.

    y is 2^(steps / 32). A term is dropped if its share of the value at y is below 2^-bits.
    """

    steps: int
    bits: int

    @property
    def y(self) -> arb:
        return arb(2) ** (arb(self.steps) / _TILTS_PER_DOUBLING)


class Window(NamedTuple):
    """Holds the part of a product of polynomials that is kept, which is x^start times `terms`.

    The whole product's value at y is `total`, of which `lost` is left out.
    """

    start: int
    terms: arb_poly
    total: arb
    lost: arb


def saddle_tilt(factors: Sequence[arb_poly], weights: Sequence[arb]) -> tuple[Tilt, arb]:
    """Return the tilt whose mean degree e has y = w_e / w_(e-1), and a bound on all w_e / y^e."""
    slopes = [factor.derivative() for factor in factors]

    def ratio(degree: int) -> arb:
        return (weights[degree] / weights[degree - 1]).mid()

    def is_past_saddle(degree: int) -> bool:
        y = ratio(degree)
        return bool(y * sum(s(y) / f(y) for s, f in zip(slopes, factors)) < degree)

    degrees = range(1, len(weights), math.isqrt(len(weights)) // 4 + 1)
    saddle = degrees[bisect.bisect(degrees, False, hi=len(degrees) - 1, key=is_past_saddle)]
    steps = round(float(ratio(saddle).log_base(2)) * _TILTS_PER_DOUBLING)
    y, scale, largest = Tilt(steps, 0).y, arb(1), arb(0)
    for weight in weights:
        largest, scale = largest.max(weight / scale), scale * y
    spare = float((largest * y**saddle / weights[saddle]).log_base(2))
    return Tilt(steps, _BITS_GRAIN * math.ceil((ctx.prec + spare) / _BITS_GRAIN)), largest


def window_of(factor: arb_poly, tilt: Tilt) -> Window:
    return _trimmed(Window(0, factor, factor(tilt.y), arb(0)), tilt)


def window_product(left: Window, right: Window, tilt: Tilt) -> Window:
    lost = left.lost * right.total + right.lost * left.total
    terms, total = left.terms * right.terms, left.total * right.total
    return _trimmed(Window(left.start + right.start, terms, total, lost), tilt)


def weighted_sum(window: Window, weights: Sequence[arb], largest: arb) -> arb:
    kept = sum(map(operator.mul, window.terms.coeffs(), weights[window.start :]))
    return kept + arb(0, (window.lost * largest).abs_upper())


def _trimmed(window: Window, tilt: Tilt) -> Window:
    start, terms, total, lost = window
    if (length := terms.length()) < _SHORTEST_TRIMMED:
        return window
    y = tilt.y
    mass = terms(y)
    middle, least = int(float(y * terms.derivative()(y) / mass)), mass / arb(2) ** tilt.bits

    def matters(degree: int) -> bool:
        return not terms[degree] * y**degree < least

    first = bisect.bisect(range(middle), False, key=matters)
    end = bisect.bisect(range(length), False, lo=middle + 1, key=lambda e: not matters(e))
    dropped = terms.truncate(first)(y) + terms.right_shift(end)(y) * y**end
    kept = terms.truncate(end).right_shift(first)
    return Window(start + first, kept, total, lost + dropped * y**start)
