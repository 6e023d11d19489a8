"""Infinite sums and products, as functions that can be evaluated with a bound."""

from collections.abc import Callable

import sympy
from flint import fmpq

from exact_mssp.arithmetic.special import Hypergeometric
from exact_mssp.arithmetic.symbolic import Exact, Symbolic
from exact_mssp.errors import PrecisionError

Term = Callable[[Exact], Exact]
Shifts = list[sympy.Expr]

_MOST_TERMS_APART = 1000


def infinite_sum(term: Term, first: int, field: Symbolic) -> sympy.Expr:
    """Terms whose ratio is z (j + a)(j + a') ... / ((j + b)(j + b') ...) make a pFq."""
    index = sympy.Dummy("j")
    if (general := term(field.number(index))) == 0:
        return sympy.S.Zero
    ratio = field.to_sympy(term(field.number(index) + 1) / general)
    argument, above, below = _linear_factors(ratio, index)
    # Before the last zero or pole of the ratio, a term says nothing about the next.
    start = max([first, *(1 - int(shift) for shift in (*above, *below) if shift.is_Integer)])
    if start - first > _MOST_TERMS_APART:
        raise PrecisionError("the series starts too slowly to be evaluated")
    *early, leading = (field.to_sympy(term(fmpq(j))) for j in range(first, start + 1))
    upper, lower = [sympy.S.One, *(a + start for a in above)], [b + start for b in below]
    for common in list(upper):
        if common in lower:
            upper.remove(common)
            lower.remove(common)
    if len(upper) > len(lower) + 1 or (len(upper) > len(lower) and _is_past_one(argument)):
        return sympy.nan
    return sympy.Add(*early, leading * Hypergeometric.of(upper, lower, argument))


def _is_past_one(argument: sympy.Expr) -> bool:
    return bool(argument.is_number and abs(argument) > 1)


def infinite_product(factor: Term, first: int, field: Symbolic) -> sympy.Expr:
    """Rational factors that tend to 1 fast enough make a ratio of Gammas."""
    index = sympy.Dummy("j")
    limit, above, below = _linear_factors(field.to_sympy(factor(field.number(index))), index)
    if limit != 1 or len(above) != len(below) or sympy.cancel(sum(above) - sum(below)) != 0:
        raise PrecisionError("the infinite product could not be shown to converge")
    return sympy.Mul(
        *(sympy.gamma(b + first) / sympy.gamma(a + first) for a, b in zip(above, below))
    )


def _linear_factors(ratio: sympy.Expr, index: sympy.Symbol) -> tuple[sympy.Expr, Shifts, Shifts]:
    constant, above, below = sympy.S.One, Shifts(), Shifts()
    for base, exponent in (factor.as_base_exp() for factor in sympy.Mul.make_args(ratio)):
        if not (base**exponent).has(index):
            constant *= base**exponent
            continue
        slope = sympy.diff(base, index) if base.is_polynomial(index) else index
        if slope.has(index) or not exponent.is_Integer:
            raise PrecisionError("an infinite sum or product is evaluated only if hypergeometric")
        constant *= slope**exponent
        shifts = above if exponent > 0 else below
        shifts += [sympy.cancel(base / slope - index)] * abs(int(exponent))
    return constant, above, below
