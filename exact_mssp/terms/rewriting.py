"""Brings formulas nearer to rational functions, and tells when that would be too much work."""

import functools
import math

import sympy

from exact_mssp.running.budget import capped, current_limits
from exact_mssp.terms import operations

_AS_GAMMA = {
    sympy.factorial: lambda x: operations.gamma(x + 1),
    sympy.binomial: operations.binomial_by_gamma,
    sympy.RisingFactorial: operations.rising_by_gamma,
    sympy.FallingFactorial: lambda x, n: operations.rising_by_gamma(x - n + 1, n),
    sympy.beta: lambda a, b: sympy.gamma(a) * sympy.gamma(b) / sympy.gamma(a + b),
}


def without_gamma_ratios(expression: sympy.Expr) -> sympy.Expr:
    """Return the expression with Gamma(x + n) written as (x)_n Gamma(x).

    Ratios of such terms then become polynomials.
    """
    for function, rewrite in _AS_GAMMA.items():
        expression = expression.replace(function, rewrite)

    def shifted(argument: sympy.Expr) -> sympy.Expr:
        if not argument.is_rational_function() or is_too_large(argument):
            return sympy.gamma(argument)
        constant, rest = sympy.expand(argument).as_coeff_Add()
        whole = int(sympy.ceiling(constant)) - 1
        start = rest + constant - whole
        above, below = (start + i for i in range(whole)), (start + i for i in range(whole, 0))
        return sympy.gamma(start) * sympy.Mul(*above) / sympy.Mul(*below)

    return expression.replace(sympy.gamma, shifted)


def is_too_large(expression: sympy.Expr) -> bool:
    """Return whether multiplying the expression out would be past the work limit."""

    @functools.cache
    def terms(part: sympy.Expr) -> float:
        if part.is_Pow and part.exp.is_Rational:
            base = int(terms(part.base))
            exponent = int(min(abs(part.exp), 10**6)) + (not part.exp.is_Integer)
            count = capped(math.comb(min(base, 10**6) + exponent - 1, min(exponent, base - 1, 40)))
        elif part.is_Add or part.is_Mul:
            count = capped((sum if part.is_Add else math.prod)(map(terms, part.args)))
        else:
            return 1
        generators = len(part.free_symbols | part.atoms(sympy.Function))
        return (
            min(
                count,
                capped(math.comb(int(min(operations.degree(part), 1e9)) + generators, generators)),
            )
            or 1
        )

    return 10 * terms(expression) > current_limits().steps
