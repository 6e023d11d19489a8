"""Exact arithmetic in symbols, and the way back to a readable SymPy expression."""

import math
import operator
from collections.abc import Collection, Iterable, Sequence
from typing import TypeAlias

import sympy
from flint import fmpq, fmpq_mpoly

from exact_mssp.arithmetic.field import Field, Vector
from exact_mssp.arithmetic.long_sums import LongSums
from exact_mssp.arithmetic.polynomial_costs import count_readout, require_polynomial
from exact_mssp.arithmetic.rational_function import RationalFunction, Ring
from exact_mssp.arithmetic.rationals import Rationals, from_fmpq, to_fmpq
from exact_mssp.arithmetic.safe_expressions import CancellingSum, guarded, guarded_by_its_parts
from exact_mssp.running.budget import capped, require

# SymPy takes this long to build one term of a polynomial.
_STEPS_PER_TERM = 20
_LONG, _HUGE_BITS = 8, 10_000
# A constant stays a FLINT fraction, which is far quicker.
Exact: TypeAlias = RationalFunction | fmpq


class Symbolic(Field[Exact]):
    """Computes in rational functions of symbols and of transcendental values.

    `symbols` is how many are expected, for estimates of cost. `integers` are those that count
    something, so that a factor reads M - 2 and not 2 - M. The `positive` ones are never negative.
    """

    zero, one = fmpq(0), fmpq(1)
    advice = "Numeric parameters, with digits, cost far less. "

    def __init__(
        self,
        symbols: int = 0,
        integers: Collection[sympy.Expr] = (),
        positive: Collection[sympy.Expr] = (),
    ) -> None:
        super().__init__()
        self.ring = Ring()
        self._symbols, self._integers, self._positive = symbols, integers, positive
        self._factors: dict[int, tuple[int, sympy.Expr]] = {}
        self._long_sums = LongSums(self.ring.generators)
        self._monomials: dict[tuple[int, ...], sympy.Expr] = {}

    def number(self, value: sympy.Expr) -> Exact:
        if value.is_Rational:
            return to_fmpq(value)
        if isinstance(value, CancellingSum):
            return self.number(value.args[0])
        if value.is_Add:
            return self.sum(map(self.number, value.args))
        if value.is_Mul:
            return self.product(map(self.number, value.args))
        if value.is_Pow and value.exp.is_Integer:
            return self.number(value.base) ** int(value.exp)
        return self.ring.generator(value)

    def operation_steps(self, size: float) -> float:
        terms = capped(math.comb(int(size) + self._symbols, self._symbols))
        return 5 * Rationals().operation_steps(size) * terms**0.7

    def require_sum(self, parts: Iterable[tuple[Iterable[sympy.Expr], int]], work: str) -> None:
        in_symbols = ((sympy.Tuple(*values).free_symbols, degree) for values, degree in parts)
        require_polynomial(in_symbols, work)

    def sum(self, numbers: Iterable[Exact]) -> Exact:
        terms = list(numbers)
        if any(isinstance(term, RationalFunction) for term in terms):
            return self.ring.sum(terms)
        return sum(terms, self.zero)

    def factor(self, number: Exact) -> Exact:
        return number.factored() if isinstance(number, RationalFunction) else number

    def vector(self, numbers: Sequence[Exact]) -> Vector[Exact]:
        polynomials, powers = self.ring.over_common_factor(numbers)
        entries = [RationalFunction(self.ring, polynomial, {}) for polynomial in polynomials]
        return Vector(entries, RationalFunction(self.ring, self.ring.expand({}), powers))

    def readout_steps(self, number: Exact) -> float:
        return _STEPS_PER_TERM * self.terms(number)

    def terms(self, number: Exact) -> int:
        return len(self.ring.element(number).polynomial)

    def to_sympy(self, number: Exact) -> sympy.Expr:
        require(self.readout_steps(number), "writing out the result", self.advice)
        element = self.ring.element(number).factored()
        if element == 0:
            return sympy.S.Zero
        constant = element.polynomial.leading_coefficient()
        factors = []
        for factor_number, exponent in element.powers.items():
            if factor_number not in self._factors:
                self._factors[factor_number] = self._readable(self.ring.factor(factor_number))
            sign, factor = self._factors[factor_number]
            constant *= sign ** abs(exponent)
            factors.append(sympy.Pow(factor, exponent))
        return sympy.Mul(from_fmpq(constant), *factors)

    def _readable(self, factor: fmpq_mpoly) -> tuple[int, sympy.Expr]:
        """Return the sign that makes a factor positive at typical parameters, and their product."""
        count_readout(factor)
        generators = self.ring.generators
        typical = [fmpq(1000) if g in self._integers else fmpq(1, 3) for g in generators]
        typical += [self.zero] * (factor.context().nvars() - len(generators))
        sign = -1 if factor(*typical) < 0 else 1
        polynomial = factor * sign
        used = {x: n for x, n in zip(generators, factor.degrees()) if n > 0}
        if len(factor) < _LONG or not all(map(_is_plain_symbol, used)) or _has_huge_term(factor):
            return sign, guarded(sympy.Add(*self._terms(polynomial)), self._positive)
        total, coefficients = self._long_sums.total(polynomial.terms()), polynomial.coeffs()
        powers = {(x, sympy.Integer(n)) for x, n in used.items()}
        fractions = [(c.p, c.q) for c in coefficients]
        return sign, guarded_by_its_parts(total, fractions, powers, self._positive)

    def _terms(self, polynomial: fmpq_mpoly) -> list[sympy.Expr]:
        """Return the terms in SymPy, gathered so that each special value is written once."""
        is_special = [not x.is_Symbol and bool(x.free_symbols) for x in self.ring.generators]
        if not any(degree > 0 and x for degree, x in zip(polynomial.degrees(), is_special)):
            return [self._term(exponents, c) for exponents, c in polynomial.terms()]
        is_special += [False] * (polynomial.context().nvars() - len(is_special))
        gathered: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
        for exponents, coefficient in polynomial.terms():
            special = tuple(power if x else 0 for power, x in zip(exponents, is_special))
            plain = tuple(map(operator.sub, exponents, special))
            gathered.setdefault(special, {})[plain] = coefficient
        return [
            self._term(special, self.one)
            * self.to_sympy(RationalFunction(self.ring, polynomial.context().from_dict(terms), {}))
            for special, terms in gathered.items()
        ]

    def _term(self, exponents: tuple[int, ...], coefficient: fmpq) -> sympy.Expr:
        if exponents not in self._monomials:
            powers = [g ** int(e) for g, e in zip(self.ring.generators, exponents) if e]
            self._monomials[exponents] = sympy.Mul(*powers)
        monomial = self._monomials[exponents]
        # SymPy would sort the factors again for each coefficient, which takes half the time.
        if monomial.is_Mul and not monomial.args[0].is_Number and coefficient != 1:
            return sympy.Mul(from_fmpq(coefficient), *monomial.args, evaluate=False)
        return from_fmpq(coefficient) * monomial


def _is_plain_symbol(generator: sympy.Expr) -> bool:
    """Return whether this is a symbol with no assumptions, which would count in SymPy's order."""
    return type(generator) is sympy.Symbol and len(generator.assumptions0) == 1


def _has_huge_term(polynomial: fmpq_mpoly) -> bool:
    return any(coefficient.height_bits() > _HUGE_BITS for coefficient in polynomial.coeffs())


def readable(expression: sympy.Expr, integers: Collection[sympy.Expr] = ()) -> sympy.Expr:
    """Return the expression in lowest terms and factored."""
    field = Symbolic(integers=integers)
    return field.to_sympy(field.number(expression))
