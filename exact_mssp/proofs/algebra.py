"""Rational functions, seen as functions of one of their symbols."""

import math
from collections.abc import Callable, Collection, Hashable
from typing import NamedTuple, TypeVar

import sympy
from flint import fmpq, fmpq_mpoly

from exact_mssp.arithmetic.rational_function import RationalFunction, by_power
from exact_mssp.arithmetic.rationals import from_fmpq
from exact_mssp.arithmetic.symbolic import Exact, Symbolic

Result = TypeVar("Result")


class AffineParts(NamedTuple):
    """Holds a value as a sum of slope x counter, a constant, and a rest.

    Adding 1 to the value would not change the rest.
    """

    slopes: dict[sympy.Symbol, fmpq]
    constant: fmpq
    rest: Exact

    @property
    def has_whole_slopes(self) -> bool:
        return all(slope.q == 1 for slope in self.slopes.values())

    @property
    def is_whole(self) -> bool:
        return self.rest == 0 and self.has_whole_slopes and self.constant.q == 1


class Telescoping(NamedTuple):
    """Records how a sum telescopes, for a written proof.

    With G = `factor` x `term`, G(index + 1) - G(index) is a weighted sum of the term's values.
    Those are at `along`, `along` + 1, ..., one for each of the `weights`.
    """

    term: sympy.Expr
    index: sympy.Symbol
    factor: sympy.Expr
    weights: list[sympy.Expr]
    along: sympy.Symbol | None = None


class NoProofError(Exception):
    """Says that the methods do not reach this far, and not that the identity is false."""


class Algebra(Symbolic):
    """Computes with rational functions for the prover, and remembers its results.

    It gives up after `effort` operations, which unlike a time is the same on every machine.
    """

    def __init__(self, effort: float = math.inf) -> None:
        super().__init__()
        self._effort = effort
        self.telescopings: list[Telescoping] = []

    def _once(self, compute: Callable[[], Result], value: Exact, *details: Hashable) -> Result:
        self._effort -= 1
        if self._effort < 0:
            raise NoProofError
        element = self.ring.element(value)
        key = (str(element.polynomial), frozenset(element.powers.items()), *details)
        if key not in self.memory:
            self.memory[key] = compute()
        return self.memory[key]

    def factors(self, value: Exact) -> tuple[fmpq, list[tuple[Exact, int]]]:
        """Return the value as a constant, and irreducible factors with their exponents."""
        element = self.ring.element(value).factored()
        if element == 0:
            return fmpq(0), []
        powers = [
            (self.polynomial_element(self.ring.factor(n)), e) for n, e in element.powers.items()
        ]
        return element.polynomial.leading_coefficient(), powers

    def fraction(self, value: Exact) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        """Return the numerator and the denominator, in lowest terms."""
        ring, element = self.ring, self.ring.element(value)
        if any(exponent < 0 for exponent in element.powers.values()):
            element = element.factored()
        above = ring.expand({n: e for n, e in element.powers.items() if e > 0})
        below = ring.expand({n: -e for n, e in element.powers.items() if e < 0})
        return ring.lift(element.polynomial) * above, below

    def denominator(self, value: Exact) -> Exact:
        return self.product(self.factor(f) ** -e for f, e in self.factors(value)[1] if e < 0)

    def constant(self, value: Exact) -> fmpq | None:
        if isinstance(value, fmpq):
            return value
        above, below = self.fraction(value)
        if not (above.is_constant() and below.is_constant()):
            return None
        return fmpq(0) if above.is_zero() else above.leading_coefficient()

    def integer(self, value: Exact) -> int | None:
        constant = self.constant(value)
        return int(constant.p) if constant is not None and constant.q == 1 else None

    def symbols(self, value: Exact) -> set[sympy.Symbol]:
        return {
            symbol
            for polynomial in self.fraction(value)
            for symbol, degree in zip(self.ring.generators, polynomial.degrees())
            if degree > 0
        }

    def coefficients(self, value: Exact, symbol: sympy.Symbol) -> list[Exact]:
        """Return the coefficients of the symbol's powers, the lowest first.

        The value's denominator must be free of the symbol.
        """
        return self._once(lambda: self._coefficients(value, symbol), value, symbol)

    def _coefficients(self, value: Exact, symbol: sympy.Symbol) -> list[Exact]:
        self.ring.generator(symbol)
        above, _ = self.fraction(value)
        parts, below = by_power(above, self.ring.generators.index(symbol)), self.denominator(value)
        degrees = range(max(parts, default=-1) + 1)
        return [
            self.polynomial_element(parts[d]) / below if d in parts else self.zero for d in degrees
        ]

    def substituted(self, value: Exact, symbol: sympy.Symbol, new: Exact) -> Exact:
        constant, factors = self.factors(value)
        result: Exact = constant
        for factor, exponent in factors:
            total: Exact = self.zero
            for coefficient in reversed(self.coefficients(factor, symbol)):
                total = total * new + coefficient
            result = result * self.factor(total) ** exponent
        return result

    def shifted(self, value: Exact, symbol: sympy.Symbol, step: int) -> Exact:
        return self.substituted(value, symbol, self.number(symbol) + step)

    def parts(self, value: Exact, counters: Collection[sympy.Symbol]) -> AffineParts:
        if isinstance(value, fmpq):
            return AffineParts({}, value, self.zero)
        return self._once(lambda: self._parts(value, counters), value, frozenset(counters))

    def _parts(self, value: Exact, counters: Collection[sympy.Symbol]) -> AffineParts:
        above, below = self.fraction(value)
        slopes, constant = {}, fmpq(0)
        for exponents, coefficient in (above // below).terms():
            if not any(exponents):
                constant = coefficient
            elif sum(exponents) == 1:
                symbol = self.ring.generators[exponents.index(1)]
                if symbol in counters:
                    slopes[symbol] = coefficient
        linear = self.sum(slope * self.number(symbol) for symbol, slope in slopes.items())
        return AffineParts(slopes, constant, value - linear - constant)

    def by_parameters(self, polynomial: Exact, counters: Collection[sympy.Symbol]) -> list[Exact]:
        """Return, for each product of parameters in a polynomial, its coefficient in counters."""
        found = [polynomial]
        for symbol in sorted(self.symbols(polynomial) - set(counters), key=str):
            found = [c for part in found for c in self.coefficients(part, symbol) if c != 0]
        return found

    def expression(self, value: Exact) -> sympy.Expr:
        """Return the value in SymPy, so that equal values give the same expression."""
        return self._once(lambda: self._expression(value), value)

    def _expression(self, value: Exact) -> sympy.Expr:
        constant, factors = self.factors(value)
        powers = (self._written_out(self.fraction(factor)[0]) ** e for factor, e in factors)
        return sympy.Mul(from_fmpq(constant), *powers)

    def _written_out(self, polynomial: fmpq_mpoly) -> sympy.Expr:
        return sympy.Add(*(self._term(*term) for term in polynomial.terms()))

    def polynomial_element(self, polynomial: fmpq_mpoly) -> RationalFunction:
        return RationalFunction(self.ring, polynomial, {})
