"""Exact proofs: that two expressions are equal, or that one has a sign, on a whole domain."""

import math

import sympy
from flint import fmpq, fmpq_mpoly
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.rational_function import RationalFunction, by_power
from exact_mssp.arithmetic.rationals import from_fmpq
from exact_mssp.arithmetic.symbolic import Exact, Symbolic
from exact_mssp.statements.space import Space
from exact_mssp.terms.rewriting import is_too_large

# A positive polynomial shows it in its coefficients after enough of Polya's multiplications.
_POLYA_STEPS = 12
_LARGEST_POLYA_PRODUCT = 200_000


class _NoProofError(Exception):
    pass


def are_identical(left: sympy.Expr, right: sympy.Expr, space: Space) -> bool:
    """Return whether the two sides are proved equal wherever both are defined.

    False means only that no proof was found.
    """
    if is_too_large(left - right):
        return False
    algebra = _Radicals(space)
    try:
        return algebra.vanishes(algebra.number(left) - algebra.number(right))
    except (_NoProofError, ZeroDivisionError):
        return False


def proved_sign(expression: sympy.Expr, space: Space) -> int | None:
    """Return the sign of a rational function inside the domain: 1, -1, 0, or None if unproved."""
    opaque = {
        value: t / (1 + t)
        for value in expression.atoms(AppliedUndef)
        for t in [sympy.Dummy(positive=True)]
    }
    algebra = Symbolic()
    number = algebra.number(expression.xreplace({**space.positive_coordinates(), **opaque}))
    element = algebra.ring.element(number).factored()
    if element == 0:
        return 0
    positive = [generator.is_positive for generator in algebra.ring.generators]
    signs = [
        1 if exponent % 2 == 0 else _coefficient_sign(algebra.ring.factor(factor), positive)
        for factor, exponent in element.powers.items()
    ]
    return (math.prod(signs) * (1 if element.polynomial.leading_coefficient() > 0 else -1)) or None


def _coefficient_sign(polynomial: fmpq_mpoly, positive: list[bool]) -> int:
    """Return the sign that the coefficients show on positive variables; 0 if they show none."""
    variables = polynomial.context().gens()
    used = [i for i, degree in enumerate(polynomial.degrees()) if degree > 0]
    if any(monomial[i] % 2 for monomial in polynomial.monoms() for i in used if not positive[i]):
        return 0
    for _ in range(_POLYA_STEPS):
        if len(signs := {1 if c > 0 else -1 for c in polynomial.coeffs()}) == 1:
            return signs.pop()
        if len(polynomial) > _LARGEST_POLYA_PRODUCT:
            break
        polynomial *= 1 + sum(variables[i] for i in used if positive[i])
    return 0


class _Radicals(Symbolic):
    """Computes exactly with roots, as well as with rational functions.

    A root is split over the irreducible factors below it, once the sign of each is proved. The root
    of each positive factor is a new generator, which is later reduced by its equation.
    """

    def __init__(self, space: Space) -> None:
        super().__init__()
        self._space = space
        self._roots: dict[tuple[sympy.Expr, int], sympy.Dummy] = {}

    def number(self, value: sympy.Expr) -> Exact:
        if isinstance(value, sympy.Abs):
            inner = self.number(value.args[0])
            return inner * self._sign(self.to_sympy(inner))
        if not (value.is_Pow and value.exp.is_Rational and not value.exp.is_Integer):
            return super().number(value)
        element = self.ring.element(self.number(value.base)).factored()
        if element == 0:
            return element
        constant, roots = element.polynomial.leading_coefficient(), []
        for number, exponent in element.powers.items():
            factor = self.to_sympy(RationalFunction(self.ring, self.ring.factor(number), {}))
            sign = self._sign(factor)
            constant *= sign ** abs(exponent)
            roots.append(self._root(sign * factor, exponent * value.exp))
        if constant < 0:
            raise _NoProofError
        primes = sympy.factorrat(from_fmpq(constant), limit=10_000)
        roots += [self._root(sympy.Integer(p), e * value.exp) for p, e in primes.items()]
        return self.product(roots)

    def _sign(self, expression: sympy.Expr) -> int:
        if (sign := proved_sign(expression, self._space)) is None:
            raise _NoProofError
        return sign

    def _root(self, positive: sympy.Expr, exponent: sympy.Rational) -> Exact:
        whole, rest = divmod(exponent.p, exponent.q)
        value = self.number(positive) ** whole
        if not rest:
            return value
        root = self._roots.setdefault((positive, exponent.q), sympy.Dummy(positive=True))
        return value * self.ring.generator(root) ** rest

    def vanishes(self, number: Exact) -> bool:
        ring = self.ring
        element = ring.element(number)
        numerator = ring.lift(element.polynomial) * ring.expand(
            {n: e for n, e in element.powers.items() if e > 0}
        )
        for (radicand, order), root in reversed(self._roots.items()):
            index, below = ring.generators.index(root), ring.element(self.number(radicand))
            power = ring.lift(below.polynomial) * ring.expand(below.powers)
            variable = numerator.context().gen(index)
            numerator = sum(
                (
                    part * variable ** (k % order) * power ** (k // order)
                    for k, part in by_power(numerator, index).items()
                ),
                numerator * fmpq(0),
            )
        return bool(numerator.is_zero())
