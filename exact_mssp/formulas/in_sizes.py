"""The field in which a model's own formulas can be called with symbols for the sizes."""

from collections.abc import Callable, Iterable

import sympy
from sympy import Expr

from exact_mssp.arithmetic.unexpanded import Unexpanded
from exact_mssp.terms.discrete import Indicator


def index(name: str) -> sympy.Symbol:
    return sympy.Dummy(name, integer=True)


def total(
    name: str, first: Expr | int, last: Expr | int, term: Callable[[sympy.Symbol], Expr]
) -> Expr:
    own = index(name)
    return sympy.Sum(term(own), (own, first, last))


def product(
    name: str, first: Expr | int, last: Expr | int, factor: Callable[[sympy.Symbol], Expr]
) -> Expr:
    own = index(name)
    return sympy.Product(factor(own), (own, first, last))


def rising(start: Expr | int, count: Expr | int) -> Expr:
    """Return the rising factorial unevaluated, except that (1)_n is n! and (2)_n is (n + 1)!."""
    start, count = sympy.S(start), sympy.S(count)
    if start in (1, 2):
        return sympy.factorial(count + start - 1)
    return sympy.RisingFactorial(start, count, evaluate=count in (0, 1))


class InSizes(Unexpanded):
    """Computes with sizes that may be symbols, leaving open products and sums as they print."""

    def rising(self, start: Expr, count: Expr | int, step: Expr = 1) -> Expr:
        if step == 0:
            return start**count
        if step == 1:
            return rising(start, count)
        if step == -1:
            return sympy.FallingFactorial(start, count, evaluate=False)
        return product("i", 1, count, lambda i: sympy.expand(start + (i - 1) * step))

    def power(self, base: Expr, exponent: Expr | int) -> Expr:
        return Indicator(sympy.Eq(exponent, 0)) if base == 0 else base**exponent

    def binomial(self, count: Expr | int, chosen: Expr | int) -> Expr:
        return sympy.binomial(count, chosen)

    def product(self, numbers: Iterable[Expr]) -> Expr:
        return sympy.Mul(*numbers)

    def factor(self, number: Expr) -> Expr:
        return sympy.factor_terms(number)

    def total_of_shares(self, weight: Expr, start: Expr, count: Expr | int) -> Expr:
        return total("i", 0, count - 1, lambda i: weight / (start + i))

    def variance_of_shares(self, weight: Expr, count: Expr | int) -> Expr:
        return total("i", 1, count - 1, lambda i: weight * i / (weight + i) ** 2)
