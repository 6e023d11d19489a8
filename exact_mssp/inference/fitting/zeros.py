"""Shows that a maximum is at exactly 0, which no ball around it can."""

from collections.abc import Mapping
from fractions import Fraction

import sympy
from flint import arb

from exact_mssp.arithmetic.safe_expressions import unguarded
from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.budget import attempt
from exact_mssp.inference.fitting.likelihood import Likelihood
from exact_mssp.partitions.counts import as_rows

_STEPS, _SIMPLE_DENOMINATOR = 2e6, 10**6


def exact_zeros(
    likelihood: Likelihood,
    balls: Mapping[sympy.Symbol, arb],
    fixed: Mapping[sympy.Symbol, sympy.Expr],
) -> set[sympy.Symbol]:
    """Return the parameters that are 0 at the one maximum in the `balls`.

    The likelihood is strictly concave there. So if its slope in some parameters vanishes at given
    values of them, whatever the others are, then the maximum has those values.
    """
    zeros = {symbol for symbol, ball in balls.items() if ball.contains(0)}
    if not zeros:
        return set()
    model = likelihood.model.with_parameters({x.name: value for x, value in fixed.items()})
    counts = as_rows(likelihood.columns, len(likelihood.sizes))
    if (peppf := attempt(_STEPS, lambda: unguarded(model.peppf(counts)))) is None:
        return set()
    fractions = {x: value for x, ball in balls.items() if (value := _fraction_in(ball)) is not None}
    for point in (dict.fromkeys(zeros, sympy.S.Zero), fractions):
        if all(readable(peppf.diff(x).xreplace(point)) == 0 for x in point):
            return zeros
    return set()


def _fraction_in(ball: arb) -> sympy.Rational | None:
    guess = Fraction(float(ball)).limit_denominator(_SIMPLE_DENOMINATOR)
    return sympy.Rational(guess) if (ball * guess.denominator).contains(guess.numerator) else None
