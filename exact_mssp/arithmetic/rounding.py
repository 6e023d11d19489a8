"""Turns exact values and balls into decimals whose every digit is right."""

import math
from collections.abc import Callable
from typing import TypeVar

import mpmath
import sympy
from flint import arb, fmpq, fmpz

from exact_mssp.arithmetic.precision import working_precision
from exact_mssp.errors import InputError, PrecisionError

Result = TypeVar("Result")

MOST_DIGITS = 10_000
_DOUBLINGS = 8
# A ball this much narrower than the last digit, yet astride a rounding boundary, sits on a tie.
_TIE_BITS = 200


class TooWideError(Exception):
    """Says that a ball is too wide for its purpose; the caller retries at a higher precision."""


def read_digits(digits: int) -> int:
    if (
        isinstance(digits, bool)
        or not hasattr(digits, "__index__")
        or not 0 < digits <= MOST_DIGITS
    ):
        raise InputError(f"digits is {digits!r}, but must be an integer from 1 to {MOST_DIGITS}")
    return int(digits)


def refine(attempt: Callable[[], Result], digits: int, doublings: int = _DOUBLINGS) -> Result:
    """Run `attempt` at doubling precision until its balls are narrow enough."""
    bits = int(digits * math.log2(10)) + 64
    for doubling in range(doublings):
        try:
            with working_precision(bits << doubling):
                return attempt()
        except TooWideError:
            continue
    raise PrecisionError(
        f"{digits} correct digits could not be established with {bits << doublings - 1} bits; "
        "the value may be exactly 0, or undefined"
    )


def rounded(value: arb | fmpq, digits: int) -> sympy.Float:
    """Return the nearest decimal of `digits` significant digits, with ties to even."""
    if value == 0:
        return sympy.Float(0, digits)
    ball = arb(value)
    if not ball.is_finite() or ball.contains(0):
        raise TooWideError
    size = abs(value)
    # Start at or below the true exponent, and move up until the mantissa has few enough digits.
    exponent = int(abs(ball).log_base(10).lower().floor().unique_fmpz()) - digits + 1
    while (mantissa := _nearest_integer(size, exponent)) >= fmpz(10) ** digits:
        exponent += 1
    with mpmath.workdps(digits + 20):
        decimal = int(mantissa if ball > 0 else -mantissa) * mpmath.mpf(10) ** exponent
        return sympy.Float(decimal, digits)


def _nearest_integer(size: arb | fmpq, exponent: int) -> fmpz:
    """Return the integer nearest to size / 10 ** exponent."""
    if isinstance(size, fmpq):
        return (size / fmpq(10) ** exponent).round()
    scaled = size / arb(10) ** exponent
    nearest = (scaled + 0.5).floor().unique_fmpz()
    if nearest is not None:
        return nearest
    if not scaled.rad() < arb(2) ** -_TIE_BITS:
        raise TooWideError
    below = scaled.floor().unique_fmpz()
    return below + below % 2
