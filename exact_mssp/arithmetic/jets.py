"""Balls that carry their first and second derivatives, so that any formula has a Hessian."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import sympy
from flint import arb, arb_poly

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.derivatives import taylor_coefficients
from exact_mssp.arithmetic.enclosure import enclose
from exact_mssp.arithmetic.field import Field
from exact_mssp.arithmetic.functions import integer_power

# Taylor coefficients by the variables in their monomial: (), (i,), and (i, j) with i <= j.
Terms: TypeAlias = dict[tuple[int, ...], Any]


# Up to here, multiplying out loses fewer digits than dividing by a small step.
_LONGEST_MULTIPLIED = 1000


def _sum(left: Terms, right: Terms) -> Terms:
    total = dict(left)
    for monomial, term in right.items():
        total[monomial] = total[monomial] + term if monomial in total else term
    return total


def _product(left: Terms, right: Terms) -> Terms:
    total: Terms = {}
    for first, a in left.items():
        for second, b in right.items():
            if len(monomial := first + second) <= 2:
                monomial = min(monomial, monomial[::-1])
                total[monomial] = total[monomial] + a * b if monomial in total else a * b
    return total


class Jet:
    """A `Jet` is a Taylor polynomial of degree two, with a ball for each coefficient."""

    __slots__ = ("terms",)

    def __init__(self, terms: Terms) -> None:
        self.terms = terms

    @classmethod
    def variable(cls, index: int, value: arb) -> Jet:
        return cls({(): value, (index,): arb(1)})

    @property
    def value(self) -> arb:
        return self.terms[()]

    @property
    def change(self) -> Jet:
        return Jet({monomial: term for monomial, term in self.terms.items() if monomial})

    def derivative(self, *variables: int) -> arb:
        term = self.terms.get(tuple(sorted(variables)), arb(0))
        return 2 * term if len(set(variables)) < len(variables) else term

    def through(self, value: arb, slope: arb, curvature: arb) -> Jet:
        """Return f(self) by the chain rule, given f and its two derivatives at the value."""
        change = self.change
        return change * (change * (curvature / 2) + slope) + value

    def log(self) -> Jet:
        return self.through(self.value.log(), 1 / self.value, -1 / self.value**2)

    def __add__(self, other: Varying | int) -> Jet:
        return Jet(_sum(self.terms, terms_of(other)))

    def __mul__(self, other: Varying | int) -> Jet:
        if isinstance(other, Jet):
            return Jet(_product(self.terms, other.terms))
        return Jet({monomial: term * other for monomial, term in self.terms.items()})

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Jet:
        return self * -1

    def __sub__(self, other: Varying | int) -> Jet:
        return self + -other

    def __rsub__(self, other: arb | int) -> Jet:
        return -self + other

    def __truediv__(self, other: Varying | int) -> Jet:
        return self * (other**-1 if isinstance(other, Jet) else 1 / arb(other))

    def __rtruediv__(self, other: arb | int) -> Jet:
        return self**-1 * other

    def __pow__(self, exponent: int) -> Jet:
        factors = enumerate([1, exponent, exponent * (exponent - 1)])
        return self.through(
            *(c * integer_power(self.value, exponent - i) if c else arb(0) for i, c in factors)
        )


# A constant stays a ball, which is far quicker.
Varying: TypeAlias = Jet | arb


def terms_of(number: Varying | int) -> Terms:
    return number.terms if isinstance(number, Jet) else {(): number}


def value_of(number: Varying) -> arb:
    return number.value if isinstance(number, Jet) else number


class _JetPolynomial:
    """Holds a polynomial for each Taylor coefficient, so that Arb does the long products."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms

    def coeffs(self) -> list[Varying]:
        by_degree = itertools.zip_longest(*(p.coeffs() for p in self.terms.values()), fillvalue=0)
        return [_plainest(dict(zip(self.terms, entries))) for entries in by_degree]

    def __add__(self, other: Any) -> _JetPolynomial:
        return _JetPolynomial(_sum(self.terms, other.terms))

    def __mul__(self, other: Any) -> _JetPolynomial:
        return _JetPolynomial(_product(self.terms, other.terms))


def _plainest(terms: Terms) -> Varying:
    value = arb(terms[()])
    changes = {
        monomial: term for monomial, term in terms.items() if monomial and not arb(term).is_zero()
    }
    return Jet({(): value} | changes) if changes else value


class Jets(Field[Any]):
    """Computes in balls that carry their first and second derivatives.

    `values` gives every symbol a jet, or a ball if it is held fixed.
    """

    zero, one = arb(0), arb(1)

    def __init__(self, digits: int, values: Mapping[sympy.Expr, Varying]) -> None:
        super().__init__()
        self._known = dict(values)
        self._varying = {symbol for symbol, value in values.items() if isinstance(value, Jet)}
        self._values = {symbol: value_of(value) for symbol, value in values.items()}
        self._balls = Balls(digits)

    def number(self, value: sympy.Expr) -> Varying:
        if value not in self._known:
            self._known[value] = self._compound(value)
        return self._known[value]

    def _compound(self, value: sympy.Expr) -> Varying:
        if not (symbols := sorted(value.free_symbols & self._varying, key=str)):
            return enclose(value, self._values)
        if value.is_Add or value.is_Mul:
            return (self.sum if value.is_Add else self.product)(map(self.number, value.args))
        if value.is_Pow and value.exp.is_Integer:
            return self.number(value.base) ** int(value.exp)
        total = enclose(value, self._values)
        for wanted, coefficient in taylor_coefficients(value, tuple(symbols), self._values).items():
            changes = (self._known[symbol].change for symbol in wanted)
            total = math.prod(changes, start=coefficient) + total
        return total

    def to_sympy(self, number: Varying) -> sympy.Float:
        return self._balls.to_sympy(value_of(number))

    def product_operations(self, terms: float, is_packed: bool) -> float:
        return self._balls.product_operations(terms, is_packed)

    def polynomial(self, coefficients: Sequence[Varying]) -> _JetPolynomial:
        each = [*map(terms_of, coefficients)]
        monomials = set().union([()], *each)
        return _JetPolynomial({m: arb_poly([terms.get(m, 0) for terms in each]) for m in monomials})

    def power(self, base: Varying, exponent: int) -> Varying:
        return base**exponent if isinstance(base, Jet) else integer_power(base, exponent)

    def harmonic(self, start: Varying, count: int, power: int = 1) -> Varying:
        if not isinstance(start, Jet):
            return self._balls.harmonic(start, count, power)
        own, first, second = (self._balls.harmonic(start.value, count, power + i) for i in range(3))
        return start.through(own, -power * first, power * (power + 1) * second)

    def progression_product(self, start: Varying, count: int, step: Varying) -> Varying:
        """Return start (start + step) ..., taking no longer for many factors than for few."""
        if count > 2 and value_of(step).contains(0) and value_of(start) > 0:
            share = step / start
            if abs(value_of(share)) * math.comb(count, 2) < 1:
                return self.power(start, count) * _product_near_one(share, count)
        if count > 2 and value_of(step) < 0:
            return self.progression_product(start + (count - 1) * step, count, -step)
        if not (value_of(step) > 0 and value_of(start) > 0):
            return super().progression_product(start, count, step)
        if isinstance(step, Jet):
            if count <= _LONGEST_MULTIPLIED:
                return super().progression_product(start, count, step)
            return self.progression_product(start / step, count, self.one) * step**count
        product = self._balls.progression_product(value_of(start), count, step)
        if not isinstance(start, Jet):
            return product
        scaled = start / step
        first, second = (self._balls.harmonic(scaled.value, count, power) for power in (1, 2))
        return scaled.through(product, product * first, product * (first * first - second))


def _product_near_one(x: Varying, count: int) -> Varying:
    """Return the product of 1 + i x over i < count, by its first two powers of x.

    Those have the sums of i, and of i j over i < j. The coefficient of x^m is at most first^m / m!,
    which bounds the rest and its derivatives while first |x| < 1.
    """
    first, second = math.comb(count, 2), math.comb(count, 3) * (3 * count - 1) // 4
    size = (first * value_of(x)).abs_upper()
    rest = [arb(0, bound) for bound in (size**3, first * size**2, 2 * first**2 * size)]
    return 1 + x * (first + second * x) + (x.through(*rest) if isinstance(x, Jet) else rest[0])
