"""The whole numbers that an identity is about, cut into pieces on which no sign changes.

A region is all values 0, 1, 2, ... of its coordinates, and inside a sum the range of each index.
A rule such as Gamma(x + 1) = x Gamma(x) is used only where the region shows that it is valid. If
that depends on the place, `UndeterminedError` says on what, and the region or the sum is cut there.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy
from flint import fmpq

from exact_mssp.arithmetic.symbolic import Exact
from exact_mssp.proofs.algebra import AffineParts, Algebra, NoProofError

Change = dict[sympy.Symbol, sympy.Expr]

_MOST_POINTS_CUT_OFF = 200


@functools.cache
def coordinate(number: int) -> sympy.Symbol:
    """Return the symbol for the coordinate with this number.

    Identities use the same few, since each further symbol slows the algebra.
    """
    return sympy.Dummy(f"c{number}")


class UndeterminedError(Exception):
    """Says that a linear function with whole coefficients is >= 0 in only part of the region."""

    def __init__(self, parts: AffineParts) -> None:
        self.slopes = {symbol: int(slope.p) for symbol, slope in parts.slopes.items()}
        self.constant = int(parts.constant.p)

    def pieces(self) -> list[Change]:
        """Return changes of coordinates whose regions cover this one, the largest first."""
        rising = [symbol for symbol, slope in self.slopes.items() if slope > 0]
        falling = [symbol for symbol, slope in self.slopes.items() if slope < 0]
        if rising and falling:
            up, down = rising[0], falling[0]
            return [{up: up + down}, {down: down + up + 1}]
        symbol = (rising or falling)[0]
        distance = -self.constant if rising else self.constant + 1
        points = -(-distance // abs(self.slopes[symbol]))
        if points > _MOST_POINTS_CUT_OFF:
            raise NoProofError
        return [{symbol: symbol + points}, *({symbol: sympy.Integer(i)} for i in range(points))]


class Range(NamedTuple):
    """Holds the index of a sum or a product, and its ends. `last` is None for a series."""

    index: sympy.Symbol
    first: Exact
    last: Exact | None


@dataclass(frozen=True)
class Region:
    """A `Region` is all values 0, 1, 2, ... of the `coordinates`, with the `ranges` of indices.

    Any other symbol is a parameter, and an identity in it holds wherever it is defined. An
    `unknown` symbol is no parameter: it stands for some value, of which nothing may be assumed
    unless it is `nonzero`. `sign_of` gives the sign of a formula in the parameters, if it has one.
    """

    algebra: Algebra
    coordinates: tuple[sympy.Symbol, ...]
    unknown: frozenset[sympy.Symbol] = frozenset()
    nonzero: frozenset[sympy.Symbol] = frozenset()
    sign_of: Callable[[sympy.Expr], int | None] = lambda _: None
    ranges: tuple[Range, ...] = ()

    @functools.cached_property
    def counters(self) -> frozenset[sympy.Symbol]:
        return frozenset([*self.coordinates, *(each.index for each in self.ranges)])

    def within(self, indices: Range) -> Region:
        return replace(self, ranges=(*self.ranges, indices))

    def formal(self, *indices: sympy.Symbol) -> Region:
        return FormalRegion(self.algebra, (*self.counters, *indices))

    def parts(self, value: Exact) -> AffineParts:
        parts = self.algebra.parts(value, self.counters)
        if self.unknown and self.unknown & self.algebra.symbols(parts.rest):
            raise NoProofError
        return parts

    def has_counters(self, value: Exact) -> bool:
        return bool(self.counters & self.algebra.symbols(value))

    def least(self, linear: Exact) -> fmpq | None:
        """Return a lower bound on a linear function, or None if there is none."""
        for index, first, last in reversed(self.ranges):
            if slope := self.parts(linear).slopes.get(index):
                end = first if slope > 0 else last
                if end is None:
                    return None
                linear = linear + slope * (end - self.algebra.number(index))
        slopes, constant, _ = self.parts(linear)
        return constant if all(slope > 0 for slope in slopes.values()) else None

    def is_nonnegative(self, linear: Exact) -> bool:
        """Return True if a linear function is at least 0 everywhere, and False if nowhere.

        Otherwise raise `UndeterminedError`.
        """
        parts = self.parts(linear)
        if parts.rest != 0:
            raise NoProofError
        if (least := self.least(linear)) is not None and least >= 0:
            return True
        if (least := self.least(-linear)) is not None and least > 0:
            return False
        scale = math.lcm(int(parts.constant.q), *(int(s.q) for s in parts.slopes.values()))
        raise UndeterminedError(self.parts(linear * scale))

    def is_zero(self, linear: Exact) -> bool:
        return self.is_nonnegative(linear) and self.is_nonnegative(-linear)

    def require_nonzero(self, value: Exact) -> None:
        """Raise an error if at some point the value may be 0 for all values of the parameters."""
        constant, factors = self.algebra.factors(value)
        if constant == 0:
            raise NoProofError
        for factor, exponent in factors:
            if exponent > 0:
                self._require_nonzero_factor(factor)

    def _require_nonzero_factor(self, factor: Exact) -> None:
        if self.unknown & self.algebra.symbols(factor):
            if self.algebra.expression(factor) not in self.nonzero:
                raise NoProofError
            return
        obstacles: list[Exception] = []
        for coefficient in self.algebra.by_parameters(factor, self.counters):
            try:
                for polynomial, _ in self.algebra.factors(coefficient)[1]:
                    self._require_one_sign(polynomial)
                return
            except (UndeterminedError, NoProofError) as obstacle:
                obstacles.append(obstacle)
        raise min(obstacles, key=lambda obstacle: isinstance(obstacle, NoProofError))

    def _require_one_sign(self, polynomial: Exact) -> None:
        slopes, constant, rest = self.parts(polynomial)
        if rest == 0:
            # Its coefficients are whole and have no common factor, so 2j - 1 is never 0.
            if math.gcd(*(int(slope.p) for slope in slopes.values())) == 1 and self.is_zero(
                polynomial
            ):
                raise NoProofError
            return
        symbols = self.algebra.symbols(polynomial)
        if not symbols <= set(self.coordinates):
            raise NoProofError
        if not all(c * constant > 0 for c in self.algebra.fraction(polynomial)[0].coeffs()):
            # Farther out, its coefficients may have one sign.
            raise UndeterminedError(self.parts(self.algebra.number(min(symbols, key=str)) - 1))


class FormalRegion(Region):
    """Takes every rule as valid. What it gives is a guess, which must be checked in a region."""

    def least(self, linear: Exact) -> fmpq:
        return self.parts(linear).constant

    def is_nonnegative(self, linear: Exact) -> bool:
        constant = self.algebra.constant(linear)
        return constant is None or constant >= 0

    def is_zero(self, linear: Exact) -> bool:
        return bool(linear == 0)

    def require_nonzero(self, value: Exact) -> None:
        if value == 0:
            raise NoProofError
