"""Expectations of exact values over independent priors.

Polynomials need only moments. A denominator in one variable is split into partial fractions, so a
few one-dimensional integrals serve a whole law, and its total stays an identity. Whatever does not
separate is integrated as it stands.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import sympy
from flint import fmpq_poly

from exact_mssp.arithmetic.base import Number
from exact_mssp.arithmetic.rational_function import RationalFunction, by_power
from exact_mssp.arithmetic.rationals import from_fmpq
from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.limits import require
from exact_mssp.quantities.priors import Density, PointMass, Prior

Denominator = list[tuple[fmpq_poly, int]]

_STEPS_PER_DIMENSION = 4000


class Expectation:
    """Integrates out every symbol for which `prior_of` has a prior."""

    def __init__(self, prior_of: Callable[[sympy.Symbol], Prior | None], symbols: int) -> None:
        self.arithmetic = Symbolic(symbols)
        self._prior_of, self._field = prior_of, self.arithmetic.field
        self._fractions: dict[tuple[sympy.Symbol, Density, int, str], Number] = {}

    def __call__(self, number: Number) -> sympy.Expr:
        symbols = sympy.Tuple(*self._field.generators).free_symbols
        for symbol in sorted(symbols, key=str):
            if prior := self._prior_of(symbol):
                element = self._field.element(number).factored()
                number = self.arithmetic.sum(
                    self.arithmetic.number(weight) * self._over(element, symbol, piece)
                    for weight, piece in prior.pieces()
                )
        return self.arithmetic.to_sympy(number)

    def _over(self, element: RationalFunction, x: sympy.Symbol, prior: Prior) -> Number:
        field, arithmetic = self._field, self.arithmetic
        involved = [
            i for i, generator in enumerate(field.generators) if x in generator.free_symbols
        ]
        powers = {
            number: exponent
            for number, exponent in element.powers.items()
            if any(field.factor(number).degrees()[i] > 0 for i in involved)
        }
        if not powers:
            return element
        varying = RationalFunction(field, field.expand({}), powers)
        constant = element / varying
        if isinstance(prior, PointMass):
            return constant * arithmetic.number(arithmetic.to_sympy(varying).subs(x, prior.value))
        assert isinstance(prior, Density)
        denominator = self._denominator(powers, x, involved, prior)
        if denominator is None:
            return constant * self._integral(arithmetic.to_sympy(varying), x, prior)

        numerator = field.expand({n: e for n, e in powers.items() if e > 0})
        return constant * arithmetic.sum(
            RationalFunction(field, part, {}) * self._fraction(order, denominator, x, prior)
            for order, part in by_power(numerator, field.generators.index(x)).items()
        )

    def _denominator(
        self, powers: dict[int, int], x: sympy.Symbol, involved: list[int], prior: Density
    ) -> Denominator | None:
        """The factors below the line, if in x alone and plainly positive on the support."""
        generators, found = self._field.generators, []
        for number, exponent in powers.items():
            factor = self._field.factor(number)
            used = [i for i, degree in enumerate(factor.degrees()) if degree > 0]
            if any(generators[i] != x for i in used if exponent < 0 or i in involved):
                return None
            if exponent < 0:
                terms = {monomial[used[0]]: c for monomial, c in factor.terms()}
                if prior.lower < 0 or 0 not in terms or min(terms.values()) < 0:
                    return None
                found.append(
                    (fmpq_poly([terms.get(k, 0) for k in range(max(terms) + 1)]), -exponent)
                )
        return found

    def _fraction(
        self, order: int, denominator: Denominator, x: sympy.Symbol, prior: Density
    ) -> Number:
        """E[x^order / denominator]."""
        key = x, prior, order, str(denominator)
        if key not in self._fractions:
            terms = []
            for above, factor, exponent in _partial_fractions(
                fmpq_poly([0, 1]) ** order, denominator
            ):
                below = sympy.Add(*(from_fmpq(c) * x**k for k, c in enumerate(factor.coeffs())))
                terms += [
                    c
                    * (
                        self._integral(x**k / below**exponent, x, prior)
                        if exponent
                        else self.arithmetic.number(prior.moment(k))
                    )
                    for k, c in enumerate(above.coeffs())
                    if c != 0
                ]
            self._fractions[key] = self.arithmetic.sum(terms)
        return self._fractions[key]

    def _integral(self, function: sympy.Expr, x: sympy.Symbol, prior: Density) -> Number:
        integral = Quadrature(function * prior.density(x), (x, prior.lower, prior.upper))
        dimensions = _dimensions(integral)
        require(_STEPS_PER_DIMENSION**dimensions, f"an integral over {dimensions} entangled priors")
        return self.arithmetic.number(integral)


def _dimensions(expression: sympy.Expr, variables: frozenset[sympy.Symbol] = frozenset()) -> int:
    """How deeply integrals depend on one another's variables."""
    own = 0
    if isinstance(expression, sympy.Integral):
        if variables and not variables & expression.free_symbols:
            return 0
        own, variables = len(expression.limits), variables | set(expression.variables)
    return own + max((_dimensions(part, variables) for part in expression.args), default=0)


def _partial_fractions(
    numerator: fmpq_poly, denominator: Denominator
) -> Iterator[tuple[fmpq_poly, fmpq_poly, int]]:
    """Terms (above, factor, exponent) of above / factor^exponent; the first has exponent 0."""
    whole = math.prod((factor**exponent for factor, exponent in denominator), start=fmpq_poly(1))
    yield numerator // whole, fmpq_poly(1), 0
    for factor, exponent in denominator:
        power = factor**exponent
        _, inverse, _ = (whole // power).xgcd(power)
        rest = numerator * inverse % power
        for lower in range(exponent, 0, -1):
            rest, above = divmod(rest, factor)
            yield above, factor, lower
