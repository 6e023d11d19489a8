"""Balls that enclose SymPy expressions, and correct digits from them."""

import functools
import math
import sys
from collections.abc import Hashable
from typing import Any

import sympy
from flint import arb, ctx, fmpq
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.functions import FUNCTIONS, integer_power
from exact_mssp.arithmetic.growth import Constant
from exact_mssp.arithmetic.quadrature import enclose_integral
from exact_mssp.arithmetic.ranges import outermost
from exact_mssp.arithmetic.rounding import read_digits, refine, rounded
from exact_mssp.errors import InputError, PrecisionError
from exact_mssp.running.budget import capped, require, reuse_key, within_budget

Known = dict[Any, arb]

_STEPS_PER_TERM = 30


def enclose(expression: sympy.Expr, known: Known | None = None) -> arb:
    """Return a ball around the value at the working precision, not finite if it is not real.

    `known` gives the values of symbols, and gathers those of subexpressions.
    """
    if expression.is_Rational:
        return arb(fmpq(expression.p, expression.q))
    known = {} if known is None else known
    if expression not in known:
        known[expression] = _enclose_compound(expression, known)
    return known[expression]


def _enclose_compound(expression: sympy.Expr, known: Known) -> arb:
    if expression.is_Add:
        return sum(enclose(term, known) for term in expression.args)
    if expression.is_Mul:
        return functools.reduce(arb.__mul__, (enclose(f, known) for f in expression.args))
    if expression.is_Pow:
        base, exponent = expression.args
        if exponent.is_Integer:
            return integer_power(enclose(base, known), int(exponent))
        return enclose(base, known) ** enclose(exponent, known)
    if hasattr(expression, "enclose"):  # One of this package's own functions.
        return expression.enclose(known)
    if isinstance(expression, sympy.Integral):
        if not expression.free_symbols:
            return _constant_integral(expression, ctx.prec, reuse_key())
        symbols = {symbol: enclose(symbol, known) for symbol in expression.free_symbols}
        return enclose_integral(expression, constant_at(symbols))
    if isinstance(expression, (sympy.Sum, sympy.Product)):
        return _over_a_range(expression, known)
    if expression.func in FUNCTIONS:
        return FUNCTIONS[expression.func](*(enclose(a, known) for a in expression.args))
    if expression.is_Float:
        return enclose(decimal_of(expression))
    if expression in _CONSTANTS:
        return _CONSTANTS[expression]()
    if expression.is_Atom and expression.is_number:
        return arb.nan()
    if expression.is_Symbol or isinstance(expression, AppliedUndef):
        raise InputError(f"a number is needed, but {expression} has no value")
    raise PrecisionError(f"there is no safe way to evaluate {expression.func.__name__} to digits")


def decimal_of(number: sympy.Float) -> sympy.Rational:
    """Return the decimal that a float prints as. SymPy would drop the last digits of a double."""
    is_a_double = number._prec == sys.float_info.mant_dig and float(number) == number
    return sympy.Rational(repr(float(number)) if is_a_double else str(number))


def whole_number(expression: sympy.Expr, known: Known) -> int:
    """Return the value of a size or an index."""
    ball = enclose(expression, known)
    if not ball.is_integer():
        raise PrecisionError(f"{expression} is not a whole number")
    return int(ball.unique_fmpz())


def _over_a_range(operator: sympy.Sum | sympy.Product, known: Known) -> arb:
    body, (index, *ends) = outermost(operator)
    first, last = (whole_number(end, known) for end in ends)
    require(_STEPS_PER_TERM * capped(last - first), f"a sum or product of {last - first + 1} terms")
    symbols = {x: enclose(x, known) for x in body.free_symbols - {index}}
    values = (enclose(body, symbols | {index: arb(i)}) for i in range(first, last + 1))
    is_a_sum = isinstance(operator, sympy.Sum)
    return sum(values, arb(0)) if is_a_sum else math.prod(values, start=arb(1))


# The cells of a table share their integrals.
@functools.lru_cache(maxsize=256)
def _constant_integral(integral: sympy.Integral, _bits: int, _key: Hashable) -> arb:
    return enclose_integral(integral, constant_at({}))


_CONSTANTS = {sympy.pi: arb.pi, sympy.E: arb.const_e, sympy.EulerGamma: arb.const_euler}


def constant_at(symbols: Known) -> Constant:
    """Return a function that encloses a formula in these symbols, at the precision of each call."""
    known: dict[int, Known] = {}

    def constant(formula: sympy.Expr, box: Known | None = None) -> arb:
        return enclose(formula, symbols | box if box else known.setdefault(ctx.prec, dict(symbols)))

    return constant


def to_digits(
    expression: sympy.Expr, digits: int, known: dict[int, Known] | None = None
) -> sympy.Float:
    """Return the value with `digits` correct digits.

    `known` shares balls between calls, by precision.
    """
    known = {} if known is None else known
    if expression.is_Rational:
        return refine(lambda: rounded(fmpq(expression.p, expression.q), digits), digits)
    return refine(
        lambda: rounded(enclose(expression, known.setdefault(ctx.prec, {})), digits),
        digits,
        doublings=5 if expression.has(sympy.Integral) else 8,
    )


def in_digits(expression: sympy.Expr, digits: int | None) -> sympy.Expr:
    """Return the value to a user's `digits=`, or the expression itself if that is None."""
    if digits is None:
        return expression
    digits = read_digits(digits)
    return within_budget(f"a value to {digits} digits", lambda: to_digits(expression, digits))
