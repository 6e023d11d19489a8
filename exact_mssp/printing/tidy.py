"""Finds the form of a value that an author would print: short, and with no fraction on a fraction.

A rational function is a product of its factors, or a sum of two shorter ones. The sums that are
tried take away 1, or what is left when one letter is 0, 1 or infinite. Those are the cases in which
a model becomes a simpler one, so the two terms tend to be the parts that it is built from.

Such a form is for print only. In floats, 1 - x may lose digits that the original keeps.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import sympy
from flint import fmpq_mpoly, fmpq_mpoly_ctx
from sympy import Expr
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.discrete_mean import DiscreteMean
from exact_mssp.arithmetic.rationals import from_fmpq, to_fmpq
from exact_mssp.arithmetic.safe_expressions import Special, unguarded
from exact_mssp.printing.bound_names import BIG_OPERATORS
from exact_mssp.terms.discrete import Entry

_MOST_TERMS, _MOST_PARTS, _SUMS_FOLLOWED = 120, 1500, 2
# In letters: what a further fraction costs the reader, and a function or a special value.
_FRACTION, _FUNCTION, _SPECIAL = 1.6, 3, 15
# A formula in n is derived in the form in which it is known.
_LEFT_ALONE = (*BIG_OPERATORS, Entry, sympy.RisingFactorial, sympy.gamma, sympy.Float)


def tidy(value: Expr, counts: Collection[Expr] = ()) -> Expr:
    """Return the shortest form that is found for the value.

    The `counts` are at least 1, so they give M - 1 where other letters give 1 - x.

    >>> tidy(em.parse_formula("(1 + a + b + c + a b + a c + b c)/((1 + a)(1 + b)(1 + c))"))
    -a*b*c/((a + 1)*(b + 1)*(c + 1)) + 1
    """
    if value.is_Atom or value.has(*_LEFT_ALONE) or not _is_small(value):
        return value
    value = with_constants_outside(unguarded(value))
    if is_special(value) or not _is_arithmetic(value):
        return sympy.Pow(tidy(value.base, counts), value.exp) if value.is_Pow else value
    letters = {x: tidy(x, counts) for x in sympy.ordered(set(_letters_in(value)))}
    forms = [_Search(letters, counts).best_form(value), value]
    if value.is_Mul and any(x.is_Pow for x in letters):
        forms.append(sympy.Mul(*(tidy(factor, counts) for factor in value.args)))
    return min(forms, key=length)


def length(formula: Expr) -> float:
    """Return about how many letters and numbers a reader of the formula must take in."""
    if is_special(formula):
        return _SPECIAL
    if formula.is_Rational:
        return (abs(formula.p) != 1 or formula.q == 1) + (formula.q != 1)
    if formula.is_Pow and formula.exp.is_Number:
        return length(formula.base) + (0 if formula.exp == -1 else 0.5)
    if formula.is_Mul:
        factors = [factor for factor in formula.args if factor != -1]
        stacked = sum(factor.is_Add and _has_a_fraction(factor) for factor in factors)
        return sum(map(length, factors)) + (_FRACTION * stacked if _has_a_fraction(formula) else 0)
    if formula.is_Add:
        fractions = sum(map(_has_a_fraction, formula.args))
        extra = _FRACTION * (fractions - 1) + 1.1 if fractions else 0
        return sum(map(length, formula.args)) + extra
    if isinstance(formula, (AppliedUndef, sympy.Dummy)):  # A dummy stands in for a function.
        return _FUNCTION
    return 1 + sum(map(length, formula.args))


def is_special(part: Expr) -> bool:
    return isinstance(part, (Special, sympy.Integral))


def with_constants_outside(value: Expr) -> Expr:
    """Return the value with constant factors outside each integral and each mean over a prior.

    Equal integrals and means are then seen to be equal.
    """
    if _is_arithmetic(value) and value.has(sympy.Integral, DiscreteMean):
        return value.func(*map(with_constants_outside, value.args))
    if isinstance(value, sympy.Integral):
        constant = _constant(value.function, value.variables)
        return constant * value.func(value.function / constant, *value.limits)
    if isinstance(value, DiscreteMean) and value.args[0].expr.is_rational_function():
        variables, body = value.args[0].args
        constant = _constant(body, variables)
        term = sympy.Lambda(variables, body / constant)  # A rational function is its own bound.
        return constant * DiscreteMean(term, term, *value.args[2:])
    return value


def _constant(body: Expr, variables: Collection[Expr]) -> Expr:
    return sympy.Mul(*(x for x in sympy.Mul.make_args(body) if not x.has(*variables, sympy.exp)))


def _has_a_fraction(term: Expr) -> bool:
    factors = (x for part in sympy.Add.make_args(term) for x in sympy.Mul.make_args(part))
    return any((x.is_Pow and x.exp.is_negative) or (x.is_Rational and x.q > 1) for x in factors)


def _is_small(value: Expr) -> bool:
    return all(place < _MOST_PARTS for place, _ in enumerate(sympy.preorder_traversal(value)))


def _is_arithmetic(part: Expr) -> bool:
    is_a_low_power = part.is_Pow and part.exp.is_Integer and abs(part.exp) < 10
    return bool(part.is_Add or part.is_Mul or part.is_Rational or is_a_low_power)


def _letters_in(value: Expr) -> Iterator[Expr]:
    """Yield the value's symbols, and whatever else arithmetic cannot take apart."""
    if not _is_arithmetic(value):
        yield value
        return
    for part in value.args:
        yield from _letters_in(part)


class _Ratio(NamedTuple):
    """Holds a ratio of two polynomials, in lowest terms."""

    above: fmpq_mpoly
    below: fmpq_mpoly

    @classmethod
    def of(cls, above: fmpq_mpoly, below: fmpq_mpoly) -> _Ratio:
        common = above.gcd(below)
        common *= (below / common).leading_coefficient()
        return cls(above / common, below / common)

    def plus(self, other: _Ratio, sign: int = 1) -> _Ratio:
        above = self.above * other.below + sign * other.above * self.below
        return _Ratio.of(above, self.below * other.below)


class _Search:
    def __init__(self, letters: dict[Expr, Expr], counts: Collection[Expr]) -> None:
        """Prepare a search in these `letters`, each given with the form in which it is printed."""
        self._ring = fmpq_mpoly_ctx.get(("x", len(letters) or 1))
        self._generators = dict(zip(letters, self._ring.gens()))
        self._printed, self._counts = [*letters.values()], counts
        self._lengths = [*map(length, self._printed)] or [0]
        self._one = self._ring.constant(1)
        self._found: dict[str, Expr] = {}

    def best_form(self, value: Expr) -> Expr:
        try:
            return self._best(self._ratio(value))
        except OverflowError:
            return value

    def _ratio(self, value: Expr) -> _Ratio:
        if value in self._generators:
            return _Ratio(self._generators[value], self._one)
        if value.is_Rational:
            return _Ratio(self._one * to_fmpq(value), self._one)
        if value.is_Pow:
            sides = self._ratio(value.base)[:: 1 if value.exp > 0 else -1]
            return _Ratio.of(*(side ** abs(int(value.exp)) for side in sides))
        found, *others = map(self._ratio, value.args)
        for other in others:
            product = (found.above * other.above, found.below * other.below)
            found = found.plus(other) if value.is_Add else _Ratio.of(*product)
            if len(found.above) + len(found.below) > 4 * _MOST_TERMS:
                raise OverflowError
        return found

    def _best(self, ratio: _Ratio) -> Expr:
        if (key := repr(ratio)) not in self._found:
            forms, whole = [self._product(ratio)], self._rough_length(ratio)
            sums = {repr(pair): pair for pair in self._sums(ratio)}.values()
            rated = [([*map(self._rough_length, pair)], pair) for pair in sums]
            shorter = sorted((x for x in rated if max(x[0]) < whole), key=lambda x: sum(x[0]))
            for _, pair in shorter[:_SUMS_FOLLOWED]:
                forms.append(sympy.Add(*map(self._best, pair)))
            self._found[key] = min(forms, key=length)
        return self._found[key]

    def _sums(self, ratio: _Ratio) -> Iterator[tuple[_Ratio, _Ratio]]:
        if not 1 < len(ratio.above) <= _MOST_TERMS:
            return
        firsts = [_Ratio(self._one, self._one)]
        for place, degrees in enumerate(zip(ratio.above.degrees(), ratio.below.degrees())):
            if max(degrees) > 0:
                at = [[side.subs({place: value}) for side in ratio] for value in (0, 1)]
                at.append([self._coefficient(side, place, max(degrees)) for side in ratio])
                firsts += [_Ratio.of(*sides) for sides in at if 0 not in sides]
        yield from ((first, ratio.plus(first, -1)) for first in firsts if first != ratio)

    def _coefficient(self, polynomial: fmpq_mpoly, place: int, degree: int) -> fmpq_mpoly:
        terms = {x: c for x, c in polynomial.terms() if x[place] == degree}
        return self._ring.from_dict(terms).subs({place: 1})

    def _rough_length(self, ratio: _Ratio) -> float:
        """Return the length that the ratio has with each of its factors multiplied out."""
        factors = (factor for side in ratio for factor, _ in side.factor()[1])
        monomials = (powers for factor in factors for powers in factor.monoms())
        return sum(sum(x for x, n in zip(self._lengths, own) if n) or 1 for own in monomials)

    def _product(self, ratio: _Ratio) -> Expr:
        (top, above), (bottom, below) = (side.factor() for side in ratio)
        constant, factors = top / bottom, []
        for factor, power in [*above, *((factor, -power) for factor, power in below)]:
            sign = self._usual_sign(factor)
            constant *= sign ** abs(power)
            factors.append((sign * factor, int(power)))
        for place, (factor, power) in enumerate(factors):
            # As x - y is as good as y - x, it can take up a minus.
            is_open = any(factor.monoms()[-1]) and min(factor.coeffs()) < 0
            if constant < 0 and power % 2 and is_open:
                constant, factors[place] = -constant, (-factor, power)
        is_one_factor = ratio.below.is_one() and [power for _, power in factors] == [1]
        write = (
            self._multiplied_out if is_one_factor else lambda x: self._best(_Ratio(x, self._one))
        )
        parts = [sympy.Pow(write(factor), power) for factor, power in factors]
        return _scaled(from_fmpq(constant), sympy.Mul(*parts))

    def _usual_sign(self, factor: fmpq_mpoly) -> int:
        """Return the sign that makes the factor's constant positive.

        If its letters are all counts, the sign makes its leading term positive instead.
        """
        letters = (x for x, degree in zip(self._printed, factor.degrees()) if degree)
        are_counts = all(letter in self._counts for letter in letters)
        return 1 if factor.coeffs()[0 if are_counts else -1] > 0 else -1

    def _multiplied_out(self, polynomial: fmpq_mpoly) -> Expr:
        return sympy.Add(
            *(
                from_fmpq(coefficient)
                * math.prod(x ** int(n) for x, n in zip(self._printed, powers))
                for powers, coefficient in polynomial.terms()
            )
        )


def _scaled(number: Expr, rest: Expr) -> Expr:
    """Return number x rest, without letting SymPy multiply the number into a lone bracket."""
    is_a_bracket = rest.is_Add and abs(number) != 1 and number != 0
    return sympy.Mul(number, rest, evaluate=not is_a_bracket)
