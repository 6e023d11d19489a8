"""The elementary operations of a formula, each refusing arguments that would take too long."""

import functools
from fractions import Fraction

import sympy
from flint import fmpz

LARGEST_EXPONENT = 1000
_MOST_BITS = 200_000


class OperationError(Exception):
    """An operation cannot be carried out; the reader adds the place."""


def decimal(text: str) -> sympy.Rational:
    """Return the exact value of a numeral such as 12, 0.25 or 1e-3."""
    mantissa, _, exponent = text.lower().partition("e")
    whole, _, decimals = mantissa.partition(".")
    if len(exponent) > 5 or abs(int(exponent or 0)) > LARGEST_EXPONENT:
        raise OperationError(f"exponents are limited to {LARGEST_EXPONENT}")
    # FLINT reads integers of any length; Python stops at 4,300 digits.
    value = int(fmpz(whole + decimals)) * Fraction(10) ** (int(exponent or 0) - len(decimals))
    return sympy.Rational(value.numerator, value.denominator)


@functools.lru_cache(maxsize=4096)
def degree(expression: sympy.Expr) -> float:
    """Return a bound on the degree once multiplied out; a large number counts as a high power."""
    if expression.is_Rational:
        return max(abs(expression.p), expression.q).bit_length() * LARGEST_EXPONENT / _MOST_BITS
    if expression.is_Pow and expression.exp.is_Rational:
        return degree(expression.base) * float(abs(expression.exp))
    degrees = [degree(argument) for argument in expression.args]
    return sum(degrees) if expression.is_Mul else max([1, *degrees])


def check_size(value: sympy.Expr, what: str) -> None:
    # SymPy splits off the number in 2^(x + 10^9) and in Gamma(x + 10^9), so look at every one.
    if any(max(abs(n), n.q / 1000) > LARGEST_EXPONENT for n in value.atoms(sympy.Rational)):
        raise OperationError(f"{what} are limited to {LARGEST_EXPONENT}")


def check_degree(base: sympy.Expr, exponent: sympy.Expr) -> None:
    check_size(exponent, "exponents and counts")
    times = float(abs(exponent)) if exponent.is_Rational else 1
    if degree(base) * times > 1.01 * LARGEST_EXPONENT:
        raise OperationError(f"powers of powers are limited to degree {LARGEST_EXPONENT}")


def power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    check_degree(base, exponent)
    if base.is_number and base.is_negative and exponent.is_integer is False:
        raise OperationError(
            r"a negative number has no real power like this; for a root use \sqrt[3]"
        )
    return sympy.Pow(base, exponent)


def root(radicand: sympy.Expr, index: int) -> sympy.Expr:
    """Return the real root. SymPy's own cube root of -8 is complex."""
    if index % 2 == 0 or radicand.is_nonnegative:
        return sympy.root(radicand, index)
    if radicand.is_nonpositive:
        return -sympy.root(-radicand, index)
    return radicand * sympy.Abs(radicand) ** sympy.Rational(1 - index, index)


def gamma(argument: sympy.Expr) -> sympy.Expr:
    check_size(argument, "arguments of factorials and Gamma")
    return sympy.gamma(argument)


def rising_by_gamma(start: sympy.Expr, count: sympy.Expr) -> sympy.Expr:
    check_degree(start, count)
    if count.is_Integer and count >= 0:
        return sympy.Mul(*(start + i for i in range(count)))
    return gamma(start + count) / gamma(start)


def binomial_by_gamma(top: sympy.Expr, bottom: sympy.Expr) -> sympy.Expr:
    return rising_by_gamma(top - bottom + 1, bottom) / gamma(bottom + 1)
