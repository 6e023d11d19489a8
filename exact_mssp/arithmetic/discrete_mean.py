"""The mean of a formula over a law on the whole numbers, with a bound on the tail of the sum."""

import itertools
from collections.abc import Callable, Iterator

import sympy
from flint import arb, ctx, fmpz_poly

from exact_mssp.arithmetic.enclosure import Known, constant_at, enclose
from exact_mssp.arithmetic.growth import Corner, majorant
from exact_mssp.arithmetic.safe_expressions import Costly, Special
from exact_mssp.errors import PrecisionError
from exact_mssp.running.budget import capped, require
from exact_mssp.stored.naming import stored

_STEPS_PER_TERM = 3


def panjer(a: arb, b: arb) -> Iterator[arb]:
    """Yield P(N = j) for j = 0, 1, ..., where P(N = j + 1) = P(N = j) (a + b j) / (j + 1)."""
    mass = (-a).exp() if b.is_zero() else (1 - b) ** (a / b)
    for j in itertools.count():
        yield mass
        mass *= (a + b * j) / (j + 1)


def require_a_sum(a: arb, b: arb) -> None:
    """Raise an error unless a sum over the law `panjer(a, b)` is within the limit on work.

    The sum runs past the mean, until a tail like b^j is lost in rounding.
    """
    terms = (a + b * ctx.prec / 2) / (1 - b)
    if not terms.is_finite():  # 1 - b is below the precision.
        terms = arb(2) ** ctx.prec
    require(_STEPS_PER_TERM * capped(float(terms)), "a sum over so wide a prior")


def _slope(f: sympy.Expr, symbol: sympy.Symbol, score: sympy.Expr) -> sympy.Expr:
    """Return f' + f score, where f' is the derivative in the symbol.

    Powers of polynomials stay outside, or a long product would be repeated.
    """
    outside = rest = sympy.S.One
    for factor in sympy.Mul.make_args(f):
        base, exponent = factor.as_base_exp()
        if exponent.is_Integer and base.is_polynomial() and _has_one_sign(base, symbol):
            outside *= factor
            score += exponent * base.diff(symbol) / base
        else:
            rest *= factor
    return outside * (rest.diff(symbol) + rest * score)


def _has_one_sign(base: sympy.Expr, symbol: sympy.Symbol) -> bool:
    """Return whether the factor is free of the symbol, or has only positive coefficients.

    A factor that varies and may be 0 cannot be divided by.
    """
    return not base.has(symbol) or all(c > 0 for c in base.as_coefficients_dict().values())


@stored
class DiscreteMean(Costly, Special):
    """Stands for E f(start + N), where N has the law `panjer(a, b)` and 0 <= b < 1.

    That is Poisson(a) if b = 0, and otherwise negative binomial. The arguments are (f, bound,
    start, a, b), where `bound` is a function at least as large as |f|.
    """

    @classmethod
    def of(
        cls, f: sympy.Expr, bound: sympy.Expr, x: sympy.Symbol, *law: sympy.Expr | int
    ) -> sympy.Expr:
        # Its assumption keeps the index apart from any parameter of the same name.
        index = sympy.Symbol(x.name, integer=True)
        return cls(*(sympy.Lambda(index, each.xreplace({x: index})) for each in (f, bound)), *law)

    def formula(self) -> sympy.Expr:
        function, _, start, a, b = self.args
        (x,) = function.variables
        if b == 0:
            weight = sympy.exp(-a) * a ** (x - start)
        else:
            weight = (1 - b) ** (a / b) * b ** (x - start) * sympy.rf(a / b, x - start)
        term = function.expr * weight / sympy.factorial(x - start)
        return sympy.Sum(term, (x, start, sympy.oo))

    def _eval_derivative(self, symbol: sympy.Symbol) -> sympy.Expr:
        """Differentiate term by term, which the new sum's own tail bound shows to be allowed."""
        function, _, start, a, b = self.args
        (x,), size = function.variables, a if b == 0 else sympy.cancel(a / b)
        if b == 0:
            score = a.diff(symbol) * ((x - start) / a - 1)
        elif not size.has(symbol):
            score = b.diff(symbol) * ((x - start) / b - size / (1 - b))
        else:
            raise PrecisionError(
                f"a sum over a negative binomial prior has no derivative in its size; "
                f"give {symbol} a value"
            )
        slope = sympy.Lambda(x, _slope(function.expr, symbol, score))
        return self.func(slope, slope, start, a, b)

    def enclose(self, known: Known) -> arb:
        start, (a, b) = int(self.args[2]), (enclose(each, known) for each in self.args[3:])
        require_a_sum(a, b)
        symbols = {symbol: enclose(symbol, known) for symbol in self.free_symbols}
        value_at = self._values(symbols)
        total, last, next_look = arb(0), arb(0), 8
        unit, negligible = arb(2) ** -ctx.prec, arb(2) ** (-16 * ctx.prec)
        for j, weight in enumerate(panjer(a, b)):
            ratio = (a + b * j) / (j + 1)
            is_negligible = weight < negligible
            if (
                j >= next_look
                and ratio < 1
                and (is_negligible or abs(last) < total.abs_upper() * unit)
            ):
                tail = weight * self._tail_factor(start + j, ratio.max(b), symbols)
                if tail < total.abs_upper() * unit or is_negligible:
                    if tail.is_finite():
                        return total + arb(0, tail.abs_upper())
                    raise PrecisionError("no bound was found for the tail of a sum over a prior")
                next_look = j + j // 8 + 1
            total += (last := weight * value_at(start + j))
            if not total.is_finite():
                break
        return arb.nan()

    def _values(self, symbols: Known) -> Callable[[int], arb]:
        function = self.args[0]
        if function.has(Special, sympy.Integral):  # These do best with exact arguments.
            return lambda x: enclose(function(x), dict(symbols))
        (index,) = function.variables
        if not symbols and function.expr.is_rational_function():
            parts = [sympy.Poly(part, index) for part in function.expr.as_numer_denom()]
            if all(part.domain.is_ZZ for part in parts):
                above, below = (fmpz_poly([*map(int, part.all_coeffs()[::-1])]) for part in parts)
                return lambda x: arb(above(x)) / below(x)
        return lambda x: enclose(function.expr, symbols | {index: arb(x)})

    def _tail_factor(self, first: int, ratio: arb, symbols: Known) -> arb:
        """Return a bound on the sum from `first` on, as a multiple of the weight at `first`.

        From there on, |f(x)| <= size x (x / first)^power, so the terms fall geometrically.
        """
        y = sympy.Dummy("y", positive=True)
        corner = Corner({y: 1 / arb(first)}, constant_at(symbols))
        if (high := corner.growth(majorant(self.args[1](1 / y), (y,))).high) is None:
            return arb.pos_inf()
        ratio *= (1 + 1 / arb(first)) ** max(high.powers[0], 0)
        return high.size / (1 - ratio) if ratio < 1 else arb.pos_inf()
