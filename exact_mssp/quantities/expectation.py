"""Expectations of exact values over independent priors.

Polynomials need only moments. A denominator in one variable is split into partial fractions, so a
few single integrals or sums serve a whole law, and its total stays an identity. Whatever does not
separate is integrated as it stands.
"""

import itertools
import math
from collections.abc import Callable, Iterator

import sympy
from flint import fmpq_poly

from exact_mssp.arithmetic.rational_function import RationalFunction, by_power
from exact_mssp.arithmetic.rationals import from_fmpq
from exact_mssp.arithmetic.safe_expressions import Special
from exact_mssp.arithmetic.symbolic import Exact, Symbolic
from exact_mssp.components.discrete_priors import Discrete
from exact_mssp.components.priors import Distribution, PointMass, Prior
from exact_mssp.errors import LimitError
from exact_mssp.quantities.conditioning import check_possible
from exact_mssp.running.budget import require, spend

Denominator = list[tuple[fmpq_poly, int]]

_STEPS_PER_DIMENSION, _STEPS_PER_FRACTION = 4000, 500


class PriorMean:
    """Integrates out every symbol for which `prior_of` has a prior."""

    def __init__(self, prior_of: Callable[[sympy.Symbol], Prior | None], symbols: int) -> None:
        self.field = Symbolic(symbols)
        self._prior_of, self._ring = prior_of, self.field.ring
        self._fractions: dict[tuple[sympy.Symbol, Distribution, int, str], Exact] = {}

    def __call__(self, number: Exact, is_probability: bool = False) -> sympy.Expr:
        symbols = sympy.Tuple(*self._ring.generators).free_symbols
        # Sums come last, since a sum of integrals is easier to bound than an integral of a sum.
        for symbol in sorted(symbols, key=lambda x: (self._is_summed(x), str(x))):
            if prior := self._prior_of(symbol):
                element = self._ring.element(number).factored()
                number = self.field.sum(
                    self.field.number(weight) * self._over(element, symbol, piece, is_probability)
                    for weight, piece in prior.pieces()
                )
        return self.field.to_sympy(number)

    def check_possible(self, events: list[sympy.Expr]) -> None:
        """Raise an error if the priors give weight to values that make an event impossible."""
        advice = (
            ", yet the priors allow that; give priors that rule it out, or ask the process with "
            "its priors for the quantity itself"
        )
        for event in events:
            atoms = {x: found for x in event.free_symbols if (found := self._atoms(x))}
            for values in itertools.product(*atoms.values()):
                spend(_STEPS_PER_FRACTION)
                check_possible(event, dict(zip(atoms, values)), advice)

    def _atoms(self, x: sympy.Symbol) -> list[sympy.Expr]:
        """Return the point masses of x's prior, and the least value of each discrete piece.

        The least value is the one that allows fewest species.
        """
        pieces = [piece for _, piece in prior.pieces()] if (prior := self._prior_of(x)) else []
        return [p.extremes()[0] for p in pieces if isinstance(p, (PointMass, Discrete))]

    def _is_summed(self, x: sympy.Symbol) -> bool:
        prior = self._prior_of(x)
        return prior is not None and any(isinstance(piece, Discrete) for _, piece in prior.pieces())

    def _over(
        self, element: RationalFunction, x: sympy.Symbol, prior: Prior, is_probability: bool
    ) -> Exact:
        ring, field = self._ring, self.field
        involved = [i for i, generator in enumerate(ring.generators) if x in generator.free_symbols]
        powers = {
            number: exponent
            for number, exponent in element.powers.items()
            if any(ring.factor(number).degrees()[i] > 0 for i in involved)
        }
        if not powers:
            return element
        varying = RationalFunction(ring, ring.expand({}), powers)
        constant = element / varying
        if isinstance(prior, PointMass):
            return constant * field.number(field.to_sympy(varying).subs(x, prior.value))
        assert isinstance(prior, Distribution)
        denominator = self._denominator(powers, x, involved, prior)
        if denominator is None and is_probability and isinstance(prior, Discrete):
            return field.number(prior.mean_of_probability(field.to_sympy(element), x))
        if denominator is None:
            return constant * self._integral(field.to_sympy(varying), x, prior)

        numerator = ring.expand({n: e for n, e in powers.items() if e > 0})
        return constant * field.sum(
            RationalFunction(ring, part, {}) * self._fraction(order, denominator, x, prior)
            for order, part in by_power(numerator, ring.generators.index(x)).items()
        )

    def _denominator(
        self, powers: dict[int, int], x: sympy.Symbol, involved: list[int], prior: Distribution
    ) -> Denominator | None:
        """Return the factors below the line, if in x alone and plainly positive on the support.

        Otherwise return None.
        """
        generators = self._ring.generators
        found: Denominator = []
        for number, exponent in powers.items():
            factor = self._ring.factor(number)
            used = [i for i, degree in enumerate(factor.degrees()) if degree > 0]
            if any(generators[i] != x for i in used if exponent < 0 or i in involved):
                return None
            if exponent < 0:
                terms = {monomial[used[0]]: c for monomial, c in factor.terms()}
                may_vanish = prior.lower < 0 or (prior.lower == 0 and 0 not in terms)
                if may_vanish or min(terms.values()) < 0:
                    return None
                below = fmpq_poly([terms.get(k, 0) for k in range(max(terms) + 1)])
                # Partial fractions need coprime factors, and one of high degree is left whole.
                if any(
                    below.gcd(other) != 1 for other, _ in found if max(len(below), len(other)) > 2
                ):
                    return None
                found.append((below, -exponent))
        return found

    def _fraction(
        self, order: int, denominator: Denominator, x: sympy.Symbol, prior: Distribution
    ) -> Exact:
        """Return E[x^order / denominator]."""
        key = x, prior, order, str(denominator)
        if key not in self._fractions:
            terms = []
            numerator = fmpq_poly([0, 1]) ** order
            for above, factor, exponent in _partial_fractions(numerator, denominator):
                below = sympy.Add(*(from_fmpq(c) * x**k for k, c in enumerate(factor.coeffs())))
                for k, c in enumerate(above.coeffs()):
                    if c != 0 and exponent:
                        terms.append(c * self._integral(x**k / below**exponent, x, prior))
                    elif c != 0:
                        terms.append(c * self.field.number(prior.moment(k)))
            self._fractions[key] = self.field.sum(terms)
        return self._fractions[key]

    def _integral(self, function: sympy.Expr, x: sympy.Symbol, prior: Distribution) -> Exact:
        varying = (each for each in function.atoms(Special) if x in each.free_symbols)
        if not isinstance(prior, Discrete) and not all(each.takes_densities for each in varying):
            raise LimitError(
                f"this value cannot be integrated over {x} ~ {prior}; "
                f"give {x} a number, or a discrete prior"
            )
        integral = prior.mean_of(function, x)
        dimensions = _dimensions(integral)
        require(_STEPS_PER_DIMENSION**dimensions, f"an integral over {dimensions} entangled priors")
        return self.field.number(integral)


def _dimensions(expression: sympy.Expr, variables: frozenset[sympy.Symbol] = frozenset()) -> int:
    """Return how deeply the expression's integrals depend on one another's variables."""
    own = 0
    if isinstance(expression, sympy.Integral):
        if variables and not variables & expression.free_symbols:
            return 0
        own, variables = len(expression.limits), variables | set(expression.variables)
    return own + max((_dimensions(part, variables) for part in expression.args), default=0)


def _partial_fractions(
    numerator: fmpq_poly, denominator: Denominator
) -> Iterator[tuple[fmpq_poly, fmpq_poly, int]]:
    """Yield the partial fractions above / factor^exponent, as (above, factor, exponent).

    The first has exponent 0.
    """
    whole = math.prod((factor**exponent for factor, exponent in denominator), start=fmpq_poly(1))
    spend(len(denominator) * (_STEPS_PER_FRACTION + len(whole) ** 2 / 10))
    yield numerator // whole, fmpq_poly(1), 0
    for factor, exponent in denominator:
        power = factor**exponent
        _, inverse, _ = (whole // power % power).xgcd(power)
        rest = numerator % power * inverse % power
        for lower in range(exponent, 0, -1):
            rest, above = divmod(rest, factor)
            yield above, factor, lower
