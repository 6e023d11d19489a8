"""Balls that enclose SymPy expressions, and correct digits from them."""

import functools
from collections.abc import Callable
from typing import Any

import sympy
from flint import arb, ctx, fmpq
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.quadrature import integrate_unit_interval
from exact_mssp.arithmetic.rounding import read_digits, refine, rounded
from exact_mssp.budget import within_budget
from exact_mssp.errors import InputError, PrecisionError

Known = dict[Any, arb]

_FUNCTIONS: dict[Any, Callable[..., arb]] = {
    sympy.exp: arb.exp,
    sympy.log: arb.log,
    sympy.Abs: abs,
    sympy.gamma: arb.gamma,
    sympy.factorial: lambda x: (x + 1).gamma(),
    sympy.RisingFactorial: arb.rising,
    sympy.FallingFactorial: lambda x, n: (x - n + 1).rising(n),
    sympy.binomial: lambda n, k: (n - k + 1).rising(k) * (k + 1).rgamma(),
    sympy.beta: lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    sympy.uppergamma: lambda s, x: x.gamma_upper(s),
    sympy.expint: lambda s, x: x.expint(s),
    sympy.Ei: arb.ei,
    sympy.erf: arb.erf,
    sympy.erfc: arb.erfc,
    sympy.sin: arb.sin,
    sympy.cos: arb.cos,
    sympy.tan: arb.tan,
    sympy.atan: arb.atan,
    sympy.Max: lambda *values: functools.reduce(arb.max, values),
    sympy.Min: lambda *values: functools.reduce(arb.min, values),
}


def enclose(expression: sympy.Expr, known: Known | None = None) -> arb:
    """A ball around the value, at the working precision; not finite if that is not real.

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
        return _enclose_integral(expression, known)
    if expression.func in _FUNCTIONS:
        return _FUNCTIONS[expression.func](*(enclose(a, known) for a in expression.args))
    if expression.is_Float:
        return enclose(sympy.Rational(expression))
    if expression in _CONSTANTS:
        return _CONSTANTS[expression]()
    if expression.is_Atom and expression.is_number:
        return arb.nan()
    if expression.is_Symbol or isinstance(expression, AppliedUndef):
        raise InputError(f"a number is needed, but {expression} has no value")
    raise PrecisionError(f"there is no safe way to evaluate {expression.func.__name__} to digits")


_CONSTANTS = {sympy.pi: arb.pi, sympy.E: arb.const_e, sympy.EulerGamma: arb.const_euler}


def integer_power(base: arb, exponent: int) -> arb:
    if exponent > 0 and base.contains(0):  # Arb goes through the logarithm, which fails here.
        return arb(0, (base.abs_upper() ** exponent).upper())
    return base**exponent


def _enclose_integral(integral: sympy.Integral, known: Known) -> arb:
    symbols = {symbol: enclose(symbol, known) for symbol in _free_symbols(integral)}
    variable, halves = _on_unit_interval(integral)

    def value(half: sympy.Expr, x: arb) -> arb:
        return enclose(half, {**symbols, variable: x})

    return integrate_unit_interval([functools.partial(value, half) for half in halves])


@functools.lru_cache(maxsize=256)
def _free_symbols(expression: sympy.Expr) -> set[sympy.Symbol]:
    return set(expression.free_symbols)


@functools.lru_cache(maxsize=256)
def _on_unit_interval(integral: sympy.Integral) -> tuple[sympy.Dummy, list[sympy.Expr]]:
    """An integrand on (0, 1) for each half of the range, with its outer end at 0.

    Substituting in symbols turns 1 - w into x exactly, so nothing cancels near an end point.
    """
    *inner, outer = integral.limits
    if len(outer) != 3 or outer[1].is_infinite or outer[2] == -sympy.oo:
        raise PrecisionError("an integral needs both its limits, and a finite lower one")
    variable, lower, upper = outer
    integrand = sympy.Integral(integral.function, *inner) if inner else integral.function
    x = sympy.Dummy("x")
    if upper == sympy.oo:
        halves = [(lower + x, 1), (lower + 1 / x, 1 / x**2)]
    else:
        half = (upper - lower) / 2
        halves = [(lower + half * x, half), (upper - half * x, half)]
    return x, [integrand.subs(variable, at) * slope for at, slope in halves]


def to_digits(expression: sympy.Expr, digits: int, known: Any = None) -> sympy.Float:
    """The value with `digits` correct digits. `known` shares balls between calls, by precision."""
    known = {} if known is None else known
    if expression.is_Rational:
        return refine(lambda: rounded(fmpq(expression.p, expression.q), digits), digits)
    return refine(
        lambda: rounded(enclose(expression, known.setdefault(ctx.prec, {})), digits),
        digits,
        doublings=4 if expression.has(sympy.Integral) else 8,
    )


def in_digits(expression: sympy.Expr, digits: int | None) -> sympy.Expr:
    """What a user's `digits=` asks for: the expression itself if that is None."""
    if digits is None:
        return expression
    digits = read_digits(digits)
    return within_budget(f"a value to {digits} digits", lambda: to_digits(expression, digits))
