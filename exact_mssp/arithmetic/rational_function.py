"""Rational functions, which FLINT's Python interface lacks.

Denominators in this field are products of a few small polynomials. They are kept as powers of
numbered factors, irreducible where they can be split, so that neither a product nor a sum needs a
polynomial gcd.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from exact_mssp.arithmetic.factoring import MOST_VARIABLES, factorise, is_wide
from exact_mssp.arithmetic.polynomial_costs import count_product, count_sum
from exact_mssp.running.budget import require

Powers = dict[int, int]
_WORTH_REMEMBERING = 20
_LOWEST_DEGREE_DIVIDED = 12
_WORTH_COUNTING = 10_000
_CONSTANTS = (int, fmpz, fmpq)


class Ring:
    """Holds the generators and the irreducible factors met so far.

    A generator is a symbol, or any value to be treated as one, such as an integral.
    """

    def __init__(self) -> None:
        self.generators: list[sympy.Expr] = []
        self._elements: dict[sympy.Expr, RationalFunction] = {}
        self._context = fmpq_mpoly_ctx.get(("x", 8), "lex")
        self._factors: list[fmpq_mpoly] = []
        self._factor_numbers: dict[str, int] = {}
        self._factorised: dict[Any, list[tuple[fmpq_mpoly, tuple[fmpq, Powers]]]] = {}
        self._expansions: dict[frozenset[tuple[int, int]], fmpq_mpoly] = {}

    def generator(self, value: sympy.Expr) -> RationalFunction:
        if value not in self._elements:
            index = len(self.generators)
            if index == self._context.nvars():
                self._context = fmpq_mpoly_ctx.get(("x", 2 * index), "lex")
            self.generators.append(value)
            self._elements[value] = RationalFunction(self, self._context.gen(index), {})
        return self._elements[value]

    def element(self, value: RationalFunction | fmpq | int) -> RationalFunction:
        if isinstance(value, RationalFunction):
            return value
        return RationalFunction(self, self._context.constant(value), {})

    def lift(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """Return the polynomial in the current ring, which grows with the generators."""
        if polynomial.context() is self._context:
            return polynomial
        return polynomial.project_to_context(self._context)

    def factor(self, number: int) -> fmpq_mpoly:
        return self.lift(self._factors[number])

    def factor_number(self, irreducible: fmpq_mpoly) -> int:
        if (key := str(irreducible)) not in self._factor_numbers:
            self._factors.append(irreducible)  # First, so that an interruption does no harm.
            self._factor_numbers[key] = len(self._factors) - 1
        return self._factor_numbers[key]

    def factors_of(self, polynomial: fmpq_mpoly) -> tuple[fmpq, Powers]:
        """Return the polynomial as a constant and the powers of irreducible factors.

        Numerators in a law often differ by a constant alone, so long ones are remembered.
        """
        if len(polynomial) < _WORTH_REMEMBERING:
            return self._factorise(polynomial)
        leading = polynomial.leading_coefficient()
        monic = self.lift(polynomial) / leading
        alike = self._factorised.setdefault((len(monic), monic.coefficient(len(monic) - 1)), [])
        found = next((known for other, known in alike if self.lift(other) == monic), None)
        if found is None:
            alike.append((monic, found := self._factorise(monic)))
        return found[0] * leading, found[1]

    def _factorise(self, polynomial: fmpq_mpoly) -> tuple[fmpq, Powers]:
        constant, factors = factorise(polynomial)
        return constant, {self.factor_number(factor): power for factor, power in factors}

    def divided_out(self, polynomial: fmpq_mpoly, powers: Powers) -> tuple[fmpq_mpoly, Powers]:
        """Return the same product, with the factors below the line cancelled where they divide."""
        polynomial, powers = self.lift(polynomial), dict(powers)
        for number in powers:
            while powers[number] < 0:
                count_product(polynomial, self.factor(number))
                quotient, remainder = divmod(polynomial, self.factor(number))
                if not remainder.is_zero():
                    break
                polynomial, powers[number] = quotient, powers[number] + 1
        return polynomial, {number: exponent for number, exponent in powers.items() if exponent}

    def require_product(self, left: fmpq_mpoly, right: fmpq_mpoly) -> None:
        """Raise an error unless a product of two sums of many special values is within the limit.

        Such sums multiply term by term, each with every generator's power.
        """
        if (terms := len(left) * len(right)) > _WORTH_COUNTING and all(map(is_wide, (left, right))):
            advice = "With digits it costs far less. "
            require(terms * len(self.generators), "a product of long sums", advice)

    def expand(self, powers: Powers) -> fmpq_mpoly:
        """Multiply out non-negative powers of factors."""
        key = frozenset(powers.items())
        if key not in self._expansions:
            result = self._context.constant(1)
            for number, exponent in powers.items():
                count_product(result, power := self.factor(number) ** exponent)
                result *= power
            self._expansions[key] = result
        return self.lift(self._expansions[key])

    def over_common_factor(
        self, values: Sequence[RationalFunction | fmpq]
    ) -> tuple[list[fmpq_mpoly], Powers]:
        """Return a polynomial for each value, and the powers of the factor that they all share."""
        elements = [self.element(value) for value in values]
        present = [element.powers for element in elements if element != 0]
        lowest = {n: min(powers.get(n, 0) for powers in present) for n in set().union(*present)}
        polynomials = []
        for element in elements:
            polynomial = self.lift(element.polynomial)
            if not polynomial.is_zero():
                excess = {
                    n: e for n, low in lowest.items() if (e := element.powers.get(n, 0) - low)
                }
                if excess:
                    multiplier = self.expand(excess)
                    count_product(polynomial, multiplier)
                    polynomial = polynomial * multiplier
            polynomials.append(polynomial)
        return polynomials, {number: low for number, low in lowest.items() if low}

    def sum(self, values: Iterable[RationalFunction | fmpq]) -> RationalFunction:
        # Terms with equal powers add as they are, which spares most of the multiplying out.
        alike: dict[frozenset[tuple[int, int]], list[fmpq_mpoly]] = {}
        for element in [self.element(value) for value in values]:
            key = frozenset(element.powers.items())
            alike.setdefault(key, []).append(self.lift(element.polynomial))
        terms = [RationalFunction(self, self._total(own), dict(key)) for key, own in alike.items()]
        polynomials, powers = self.over_common_factor(terms)
        return RationalFunction(self, self._total(polynomials), powers)

    def _total(self, polynomials: Sequence[fmpq_mpoly]) -> fmpq_mpoly:
        if len(polynomials) == 1:
            return polynomials[0]
        count_sum(*polynomials)
        return sum(polynomials, self._context.constant(0))


class RationalFunction:
    """Holds a polynomial times a product of powers of factors, which may be negative."""

    __slots__ = ("polynomial", "powers", "ring")

    def __init__(self, ring: Ring, polynomial: fmpq_mpoly, powers: Powers) -> None:
        self.ring, self.polynomial, self.powers = ring, polynomial, powers

    def factored(self) -> RationalFunction:
        """Return the same value in lowest terms, with only a constant left as the polynomial."""
        if self.polynomial.is_constant():
            return self if self != 0 else self.ring.element(0)
        polynomial, known = self.polynomial, self.powers
        if polynomial.total_degree() >= _LOWEST_DEGREE_DIVIDED:  # It may be too large to split.
            polynomial, known = self.ring.divided_out(polynomial, known)
        constant, powers = self.ring.factors_of(polynomial)
        rest = self.ring.element(constant).polynomial
        return RationalFunction(self.ring, rest, _add_powers(known, powers))

    def __add__(self, other: Any) -> RationalFunction:
        if other == 0:
            return self
        ring, other = self.ring, self.ring.element(other)
        if self.powers != other.powers:
            return ring.sum((self, other))
        count_sum(self.polynomial, other.polynomial)
        total = ring.lift(self.polynomial) + ring.lift(other.polynomial)
        return RationalFunction(ring, total, self.powers)

    def __mul__(self, other: Any) -> RationalFunction:
        ring = self.ring
        if isinstance(other, _CONSTANTS):
            count_sum(self.polynomial)  # It is copied.
            return RationalFunction(ring, self.polynomial * other, self.powers)
        if len(ring.generators) > MOST_VARIABLES:
            ring.require_product(self.polynomial, other.polynomial)
        count_product(self.polynomial, other.polynomial)
        product = ring.lift(self.polynomial) * ring.lift(other.polynomial)
        return RationalFunction(ring, product, _add_powers(self.powers, other.powers))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> RationalFunction:
        return self * -1

    def __sub__(self, other: Any) -> RationalFunction:
        return self + -other

    def __rsub__(self, other: Any) -> RationalFunction:
        return -self + other

    def __pow__(self, exponent: int) -> RationalFunction:
        if exponent == 0:
            return self.ring.element(1)
        base = self.factored()
        constant = base.polynomial.leading_coefficient() if base != 0 else fmpq(0)
        powers = {number: power * exponent for number, power in base.powers.items()}
        rest = self.ring.element(constant**exponent).polynomial
        return RationalFunction(self.ring, rest, powers)

    def __truediv__(self, other: Any) -> RationalFunction:
        return self * (1 / fmpq(other) if isinstance(other, _CONSTANTS) else other**-1)

    def __rtruediv__(self, other: Any) -> RationalFunction:
        return self**-1 * other

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, _CONSTANTS) and other == 0:
            return bool(self.polynomial.is_zero())
        return bool((self - other).polynomial.is_zero())


def _add_powers(left: Powers, right: Powers) -> Powers:
    if not left or not right:
        return left or right
    merged = {**left, **{n: left.get(n, 0) + exponent for n, exponent in right.items()}}
    return {number: exponent for number, exponent in merged.items() if exponent}


def by_power(polynomial: fmpq_mpoly, index: int) -> dict[int, fmpq_mpoly]:
    """Return the coefficient of each power of one variable."""
    parts: dict[int, dict[tuple[int, ...], fmpq]] = {}
    for monomial, coefficient in polynomial.terms():
        rest = (*monomial[:index], 0, *monomial[index + 1 :])
        parts.setdefault(int(monomial[index]), {})[rest] = coefficient
    return {power: polynomial.context().from_dict(terms) for power, terms in parts.items()}
