"""The interface that every algorithm is written against."""

from __future__ import annotations

import functools
import operator
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar, cast

import sympy

from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.running.budget import capped, require

T = TypeVar("T", bound="Number")
Key = TypeVar("Key", bound=Hashable)
Function = TypeVar("Function", bound=Callable[..., Any])


class Number(Protocol):
    """Says what a formula may do with a number of any field."""

    def __add__(self: T, other: T | int, /) -> T: ...
    def __radd__(self: T, other: int, /) -> T: ...
    def __sub__(self: T, other: T | int, /) -> T: ...
    def __rsub__(self: T, other: int, /) -> T: ...
    def __mul__(self: T, other: T | int, /) -> T: ...
    def __rmul__(self: T, other: int, /) -> T: ...
    def __truediv__(self: T, other: T | int, /) -> T: ...
    def __rtruediv__(self: T, other: int, /) -> T: ...
    def __pow__(self: T, exponent: int, /) -> T: ...


class Polynomial(Protocol[T]):
    """Says what a formula may do with a polynomial in one variable, over any field."""

    def coeffs(self) -> list[T]: ...  # Lowest degree first.
    def __add__(self, other: Polynomial[T], /) -> Polynomial[T]: ...
    def __mul__(self, other: Polynomial[T], /) -> Polynomial[T]: ...


@dataclass(slots=True)
class Vector(Generic[T]):
    """Holds numbers with a common factor taken out, so that a dot product needs no division."""

    entries: Sequence[T]
    scale: T

    def at(self, places: Sequence[int]) -> Vector[T]:
        """Return the entries at these ascending places; past the last entry they are 0."""
        missing = places[-1] + 1 - len(self.entries) if places else 0
        entries: list[Any] = [*self.entries, *[0] * missing]
        return Vector([entries[place] for place in places], self.scale)


class Field(ABC, Generic[T]):
    """A `Field` is a kind of number, with the conversions from and to SymPy."""

    zero: T
    one: T
    # What to tell a user whose work is past the limit.
    advice = ""

    def __init__(self) -> None:
        self.memory: dict[Hashable, Any] = {}

    @abstractmethod
    def number(self, value: sympy.Expr) -> T:
        """Convert from SymPy."""

    @abstractmethod
    def to_sympy(self, number: T) -> sympy.Expr:
        """Convert to SymPy."""

    def operation_steps(self, size: float) -> float:
        """Return the steps that one operation takes, on numbers from a sample of this size."""
        return 1

    def require(self, operations: float, size: int, work: str) -> None:
        """Refuse work that plainly takes this many operations, if that is past the limit."""
        require(capped(operations) * self.operation_steps(min(size, 10**18)), work, self.advice)

    def require_sum(self, parts: Iterable[tuple[Iterable[sympy.Expr], int]], work: str) -> None:
        """Refuse a sum whose formula would be too long. Only symbols can make it so.

        Each term is a product of `parts`, which are given by their parameters and their degree.
        """

    def product_operations(self, terms: float, is_packed: bool) -> float:
        """Return the operations in a long product of polynomials.

        The polynomials are packed if they have several variables.
        """
        return 10 * terms

    def rounded_log(self, number: T, digits: int) -> sympy.Float:
        value = self.to_sympy(number)
        return to_digits(sympy.S.Zero if value == 1 else sympy.log(value, evaluate=False), digits)

    def polynomial(self, coefficients: Sequence[T]) -> Polynomial[T]:
        return DensePolynomial(list(coefficients), self.zero)

    def mixture(self, terms: Iterable[tuple[T, Polynomial[T]]]) -> Polynomial[T]:
        """Return the sum of weight x polynomial over the terms."""
        scaled = (self.polynomial([weight]) * term for weight, term in terms)
        return sum(scaled, self.polynomial([self.zero]))

    def vector(self, numbers: Sequence[T]) -> Vector[T]:
        return Vector(numbers, self.one)

    def coefficient_vector(self, polynomial: Polynomial[T]) -> Vector[T]:
        return self.vector(polynomial.coeffs())

    def dot(self, left: Vector[T], right: Vector[T]) -> T:
        """Return the dot product, with missing entries of the shorter vector taken as 0."""
        return left.scale * right.scale * sum(map(operator.mul, left.entries, right.entries))

    def dots(self, rows: Sequence[Vector[T]], columns: Sequence[Vector[T]]) -> list[list[T]]:
        """Return the dot product of each row with each column. All have one length."""
        return [[self.dot(row, column) for column in columns] for row in rows]

    def sum(self, numbers: Iterable[T]) -> T:
        return sum(numbers, self.zero)

    def collect(self, outcomes: Iterable[tuple[Key, T]]) -> dict[Key, T]:
        """Add up the probabilities of equal outcomes."""
        terms = defaultdict(list)
        for outcome, probability in outcomes:
            terms[outcome].append(probability)
        return {outcome: self.sum(values) for outcome, values in terms.items()}

    def product(self, numbers: Iterable[T]) -> T:
        return balanced_product([*numbers] or [self.one])

    def power(self, base: T, exponent: int) -> T:
        return base**exponent

    def factor(self, number: T) -> T:
        """Return the same number, marked as one that recurs as a factor."""
        return number

    def rising(self, start: sympy.Expr, count: int, step: sympy.Expr = 1) -> T:
        """Return start (start + step) ... (start + (count - 1) step).

        `start` and `step` are formulas in the parameters.
        """
        return rising_factorial(start, step, self)(count)

    def binomial(self, count: int, chosen: int) -> T:
        return self.rising(count - chosen + 1, chosen) / self.rising(1, chosen)

    def progression_product(self, start: T, count: int, step: T) -> T:
        self.require(count / 100, count, f"a product of {count} factors")
        return self.product(self.factor(start + i * step) for i in range(count))

    def harmonic(self, start: T, count: int, power: int = 1) -> T:
        """Return 1 / start^power + ... + 1 / (start + count - 1)^power."""
        self.require(count, count, f"a sum of {count} fractions")
        return self.sum(self.one / (start + i) ** power for i in range(count))

    def total_of_shares(self, weight: T, start: T, count: int) -> T:
        """Return the sum of weight / (start + i), over i < count."""
        return weight * self.harmonic(start, count)

    def variance_of_shares(self, weight: T, count: int) -> T:
        """Return the sum of p (1 - p) for p = weight / (weight + i), over i < count."""
        first, second = (self.harmonic(weight + 1, count - 1, power) for power in (1, 2))
        return weight * first - weight * weight * second

    @staticmethod
    def is_zero(number: T) -> bool:
        """Return whether the number is exactly 0.

        Never test `!= 0`, which is also false for a ball around 0.
        """
        return number == 0


def remembered(function: Function) -> Function:
    """Keep the results for as long as the last argument, a field or a solver, is in use."""

    @functools.wraps(function)
    def recall(*arguments: Any) -> Any:
        memory, key = arguments[-1].memory, (function, arguments[:-1])
        if (result := memory.get(key)) is None:
            result = memory[key] = function(*arguments)
        return result

    return cast(Function, recall)


def memoized(method: Function) -> Function:
    """Keep a method's results for as long as its object is in use."""
    return cast(
        Function, functools.cached_property(lambda self: functools.cache(method.__get__(self)))
    )


@remembered
def rising_factorial(start: sympy.Expr, step: sympy.Expr, field: Field[T]) -> Callable[[int], T]:
    """Return the function that takes a count to start (start + step) ..., with that many factors.

    Each value is built on the one before if that is known.
    """
    first, increment = field.number(sympy.S(start)), field.number(sympy.S(step))
    known: dict[int, T] = {}

    def value(count: int) -> T:
        if count not in known:
            if count - 1 in known:
                known[count] = known[count - 1] * field.factor(first + (count - 1) * increment)
            else:
                known[count] = field.progression_product(first, count, increment)
        return known[count]

    return value


Factor = TypeVar("Factor")


def balanced_product(factors: Sequence[Factor]) -> Factor:
    """Multiply in a balanced tree, which lets fast multiplication work on large operands."""
    while len(factors) > 1:
        odd_one = factors[-1:] if len(factors) % 2 else []
        factors = [*map(operator.mul, factors[::2], factors[1::2]), *odd_one]
    return factors[0]


class DensePolynomial(Generic[T]):
    """Holds a polynomial in one variable, for numbers that FLINT has no polynomial type for."""

    def __init__(self, coefficients: list[T], zero: T) -> None:
        self._coefficients, self._zero = coefficients, zero

    def coeffs(self) -> list[T]:
        return self._coefficients

    def __add__(self, other: Polynomial[T]) -> Polynomial[T]:
        shorter, longer = sorted((self.coeffs(), other.coeffs()), key=len)
        sums = [*map(operator.add, shorter, longer), *longer[len(shorter) :]]
        return DensePolynomial(sums, self._zero)

    def __mul__(self, other: Polynomial[T]) -> Polynomial[T]:
        result = [self._zero] * (len(self.coeffs()) + len(other.coeffs()) - 1)
        own, others = ([(i, c) for i, c in enumerate(p.coeffs()) if c != 0] for p in (self, other))
        for i, left in own:
            for j, right in others:
                result[i + j] += left * right
        return DensePolynomial(result, self._zero)
