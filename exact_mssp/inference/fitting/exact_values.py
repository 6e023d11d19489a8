"""Shows that a maximum is exactly at 0 or at the end of a domain, which no ball around it can."""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial

import sympy
from flint import arb

from exact_mssp.arithmetic.enclosure import enclose
from exact_mssp.arithmetic.rounding import refine
from exact_mssp.arithmetic.safe_expressions import unguarded
from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.inference.fitting.coordinates import U
from exact_mssp.inference.fitting.likelihood import Likelihood, SearchPoint
from exact_mssp.partitions.counts import as_rows
from exact_mssp.running.budget import attempt

_STEPS, _SIMPLE_DENOMINATOR = 2e6, 10**6
_NEAR_A_FOLD, _AS_HIGH = 0.1, 1e-6


def unfolded(
    likelihood: Likelihood, point: SearchPoint
) -> Iterator[tuple[Likelihood, SearchPoint]]:
    """Yield the likelihood without its fold at each end that the point is near, and a start there.

    If the likelihood has no slope at an end, a fold there leaves it no curvature either.
    """
    for place, (coordinate, u) in enumerate(zip(likelihood.reals, point.reals)):
        fold = coordinate.nearest_fold(u)
        if likelihood.integers or fold is None or abs(u - fold) > _NEAR_A_FOLD:
            continue
        if len(coordinate.folds) == 2 and _are_as_high(likelihood, point, place):
            continue
        end = coordinate.formula.subs(U, fold)
        level, start = copy.copy(likelihood), [*point.reals]
        level.reals = [*likelihood.reals]
        level.reals[place], start[place] = replace(coordinate, unfolded_at=end), 0.0
        yield level, SearchPoint(point.integers, start)


def _are_as_high(likelihood: Likelihood, point: SearchPoint, place: int) -> bool:
    """Return whether both ends of a coordinate's domain fit equally well, so neither is the fit."""
    ends = ([*point.reals[:place], fold, *point.reals[place + 1 :]] for fold in (0, 1))
    first, second = (refine(partial(likelihood.log, SearchPoint((), x)), 15) for x in ends)
    return first is not None and second is not None and bool(abs(first - second) < _AS_HIGH)


def exact_values(
    likelihood: Likelihood,
    guesses: Mapping[sympy.Symbol, sympy.Expr],
    balls: Mapping[sympy.Symbol, arb],
    fixed: Mapping[sympy.Symbol, sympy.Expr],
) -> Mapping[sympy.Symbol, sympy.Expr]:
    """Return the `guesses` if the one maximum in the `balls` has those values, and else nothing.

    The likelihood is strictly concave there. So if its slope in some parameters vanishes at given
    values of them, whatever the others are, then the maximum has those values.
    """
    if not guesses or not all(balls[x].overlaps(enclose(y)) for x, y in guesses.items()):
        return {}
    model = likelihood.model.with_parameters({x.name: value for x, value in fixed.items()})
    counts = as_rows(likelihood.columns, len(likelihood.sizes))
    if (peppf := attempt(_STEPS, lambda: unguarded(model.peppf(counts)))) is None:
        return {}
    fractions = {x: value for x, ball in balls.items() if (value := _fraction_in(ball)) is not None}
    for point in (guesses, fractions | dict(guesses)):
        if all(readable(peppf.diff(x).xreplace(point)) == 0 for x in point):
            return guesses
    return {}


def _fraction_in(ball: arb) -> sympy.Rational | None:
    guess = Fraction(float(ball)).limit_denominator(_SIMPLE_DENOMINATOR)
    return sympy.Rational(guess) if (ball * guess.denominator).contains(guess.numerator) else None
