"""The trapezoid rule on the whole line, with a bound on its error.

If the integral of |f| along each line within `height` of the real one is at most `growth` times
that of f >= 0, the rule with step h is off by a share of at most 2 growth / (exp(2 pi height / h)
- 1) (Trefethen and Weideman, SIAM Review 56, 2014, Theorem 5.1).
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from flint import arb, ctx

_HEIGHTS_TRIED = 40


class TrapezoidRule(NamedTuple):
    """Holds the step of a trapezoid rule, and a ball near 1 that allows for the rule's error.

    The integral is step x the sum of f at the multiples of the step, times `correction`.
    """

    step: arb
    correction: arb

    def nodes(self, lower: float, upper: float) -> range:
        """Return the whole numbers whose multiples of the step reach past both ends."""
        step = float(self.step)
        return range(math.floor(lower / step) - 1, math.ceil(upper / step) + 2)

    def tail(self, rate: arb, distance: float) -> arb:
        """Return a bound on the rule's sum of exp(-rate x), over the nodes past `distance`."""
        return (-rate * distance).exp() * (self.step + 1 / rate)


def wanted_bits() -> int:
    """Return the accuracy to aim at: less than the precision, as each further bit costs much."""
    return max(ctx.prec - 52, ctx.prec // 3)


def trapezoid_rule(growth: Callable[[arb], arb], strip: float, bits: float) -> TrapezoidRule:
    """Return the rule with the longest step that gives these bits.

    `growth(height)` must hold at heights below `strip`.
    """

    def step_for(height: float) -> float:
        return 2 * math.pi * height / (float(growth(arb(height)).log()) + (bits + 2) * math.log(2))

    height = max((strip * i / _HEIGHTS_TRIED for i in range(1, _HEIGHTS_TRIED)), key=step_for)
    step = arb(step_for(height))
    error = 2 * growth(arb(height)) / (2 * arb.pi() * height / step).expm1()
    return TrapezoidRule(step, 1 / arb(1, error.abs_upper()))


def logistic_growth(power: arb | int) -> Callable[[arb], arb]:
    """Return the growth of a product of `power` factors 1 / (1 + c e^x) with c > 0.

    It holds at heights below pi.
    """
    return lambda height: (height / 2).cos() ** -power


def gamma_growth(shape: arb | int) -> Callable[[arb], arb]:
    """Return the growth of the density of the log of a Gamma variable, at heights below pi / 2."""
    return lambda height: height.cos() ** -shape
