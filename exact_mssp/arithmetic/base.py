"""The interface that every algorithm is written against."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import sympy

from exact_mssp.arithmetic.enclosure import to_digits

# The number types have the usual operators, with ints too, but no common base class.
Number: TypeAlias = Any
# Has + and *, and coeffs(), lowest degree first.
Polynomial: TypeAlias = Any


class Vector(NamedTuple):
    """Numbers with a common factor taken out, so that a dot product needs no division."""

    entries: Sequence[Number]
    scale: Number


class Arithmetic(ABC):
    """A kind of number, with the conversions from and to SymPy."""

    zero: Number
    one: Number
    # What to tell a user whose work is past the limit.
    advice = ""

    @abstractmethod
    def number(self, value: sympy.Expr) -> Number:
        """Convert from SymPy."""

    @abstractmethod
    def to_sympy(self, number: Number) -> sympy.Expr:
        """Convert to SymPy."""

    @abstractmethod
    def step_cost(self, size: int) -> float:
        """The steps that one operation takes, on numbers from a sample of this size."""

    def identity(self) -> Hashable:
        """Numbers from two arithmetics with the same identity can stand for one another."""
        return self

    def readout_cost(self, number: Number) -> float:
        """The steps that `to_sympy` takes."""
        return 1

    def product_cost(self, terms: float, packed: bool) -> float:
        """The operations in a long product of polynomials; `packed` if of several variables."""
        return 10 * terms

    def rounded_log(self, number: Number, digits: int) -> sympy.Float:
        value = self.to_sympy(number)
        return to_digits(sympy.S.Zero if value == 1 else sympy.log(value, evaluate=False), digits)

    def polynomial(self, coefficients: Sequence[Number]) -> Polynomial:
        return DensePolynomial(list(coefficients), self.zero)

    def vector(self, numbers: Sequence[Number]) -> Vector:
        return Vector(numbers, self.one)

    def coefficient_vector(self, polynomial: Polynomial) -> Vector:
        return self.vector(polynomial.coeffs())

    def dot(self, left: Vector, right: Vector) -> Number:
        """The dot product, with missing entries of the shorter vector taken as 0."""
        return left.scale * right.scale * sum(map(operator.mul, left.entries, right.entries))

    def sum(self, numbers: Iterable[Number]) -> Number:
        return sum(numbers, self.zero)

    def product(self, numbers: Iterable[Number]) -> Number:
        return balanced_product([*numbers] or [self.one])

    def power(self, base: Number, exponent: int) -> Number:
        return base**exponent

    def factor(self, number: Number) -> Number:
        """The same number, marked as one that recurs as a factor."""
        return number

    def rising(self, start: Number, count: int, step: Number = 1) -> Number:
        """start (start + step) ... (start + (count - 1) step)."""
        return self.product(self.factor(self.one * start + i * step) for i in range(count))

    def rising_cost(self, count: int) -> float:
        return count

    def harmonic(self, start: Number, count: int) -> Number:
        """1 / start + ... + 1 / (start + count - 1)."""
        return self.sum(self.one / (start + i) for i in range(count))

    @staticmethod
    def is_zero(number: Number) -> bool:
        """Whether it is exactly 0. Never test `!= 0`, which is also false for a ball around 0."""
        return bool(number == 0)


def balanced_product(factors: Sequence[Any]) -> Any:
    """Multiply in a balanced tree, which lets fast multiplication work on large operands."""
    while len(factors) > 1:
        odd_one = factors[-1:] if len(factors) % 2 else []
        factors = [*map(operator.mul, factors[::2], factors[1::2]), *odd_one]
    return factors[0]


class DensePolynomial:
    """A polynomial in one variable, for numbers that FLINT has no polynomial type for."""

    def __init__(self, coefficients: list[Number], zero: Number) -> None:
        self._coefficients, self._zero = coefficients, zero

    def coeffs(self) -> list[Number]:
        return self._coefficients

    def _terms(self) -> list[tuple[int, Number]]:
        return [(degree, c) for degree, c in enumerate(self._coefficients) if c != 0]

    def __add__(self, other: DensePolynomial) -> DensePolynomial:
        shorter, longer = sorted((self._coefficients, other._coefficients), key=len)
        sums = [*map(operator.add, shorter, longer), *longer[len(shorter) :]]
        return DensePolynomial(sums, self._zero)

    def __mul__(self, other: DensePolynomial) -> DensePolynomial:
        result = [self._zero] * (len(self._coefficients) + len(other._coefficients) - 1)
        other_terms = other._terms()
        for i, left in self._terms():
            for j, right in other_terms:
                result[i + j] += left * right
        return DensePolynomial(result, self._zero)


class RisingFactorial:
    """count -> start (start + step) ..., each value built on the one before if that is known."""

    def __init__(self, arithmetic: Arithmetic, start: Number, step: Number = 1) -> None:
        self._arithmetic, self._start, self._step = arithmetic, arithmetic.one * start, step
        self._known: dict[int, Number] = {}

    def __call__(self, count: int) -> Number:
        if count not in self._known:
            if count - 1 in self._known:
                last = self._arithmetic.factor(self._start + (count - 1) * self._step)
                self._known[count] = self._known[count - 1] * last
            else:
                self._known[count] = self._arithmetic.rising(self._start, count, self._step)
        return self._known[count]
