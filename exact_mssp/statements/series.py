"""Infinite sums and products, as functions that can be evaluated with a bound."""

from collections.abc import Callable

import sympy
from flint import arb, fmpq

from exact_mssp.arithmetic.enclosure import Known, enclose
from exact_mssp.arithmetic.special import Hypergeometric
from exact_mssp.arithmetic.symbolic import Exact, Symbolic
from exact_mssp.errors import PrecisionError

SeriesTerm = Callable[[Exact], Exact]
Shifts = list[sympy.Expr]

_MOST_TERMS_APART = 1000


class DivergenceError(PrecisionError):
    """Says that a series has no sum at this point."""


class Series(Hypergeometric):
    """Stands for a pFq that was written as a sum, so is not continued past its convergence."""

    @classmethod
    def eval(cls, *arguments: sympy.Expr) -> None:
        """Leave divergence to `enclose`, since a nan would be excused as an isolated 0/0."""

    def diverges(self, known: Known) -> bool:
        upper, lower, (argument,) = self._parts()
        if any(a.is_Integer and a <= 0 for a in upper):
            return False
        if any(b.is_Integer and b <= 0 for b in lower):
            return True
        if len(upper) <= len(lower):
            return False
        # On the unit circle the terms fall as j to the power -1 - excess.
        excess = sympy.Add(*lower) - sympy.Add(*upper)
        margin = {1: excess, -1: excess + 1}.get(argument, 1 - abs(argument))
        if margin.is_Rational:
            return bool(margin <= 0)
        if (ball := enclose(margin, known)).contains(0):
            raise PrecisionError("the series could not be shown to converge")
        return bool(ball < 0)

    def enclose(self, known: Known) -> arb:
        if self.diverges(known):
            raise DivergenceError("a series diverges")
        return super().enclose(known)

    def edges(self) -> list[sympy.Expr]:
        """Return formulas in the parameters that are 0 where the series may cease to converge."""
        upper, lower, (argument,) = self._parts()
        if len(upper) <= len(lower):
            return []
        excess = sympy.Add(*lower) - sympy.Add(*upper)
        return [excess, excess + 1] if argument in (1, -1) else [argument - 1, argument + 1]


def infinite_sum(term: SeriesTerm, index: sympy.Dummy, first: int, field: Symbolic) -> sympy.Expr:
    """Return an infinite sum as a pFq, and a few terms apart.

    The ratio of its terms must be z (j + a)(j + a') ... / ((j + b)(j + b') ...).
    """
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
    series = Series(len(upper), *upper, *lower, argument)
    if len(upper) > len(lower) + 1 or (len(upper) > len(lower) and _is_past_one(argument)):
        return sympy.nan
    if all(each.is_Rational for each in series.args) and series.diverges({}):
        return sympy.nan
    return sympy.Add(*early, leading * series)


def _is_past_one(argument: sympy.Expr) -> bool:
    return bool(argument.is_number and abs(argument) > 1)


def infinite_product(
    factor: SeriesTerm, index: sympy.Dummy, first: int, field: Symbolic
) -> sympy.Expr:
    """Return a product of rational factors that tend to 1 fast enough, as a ratio of Gammas."""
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
