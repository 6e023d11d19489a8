"""Coordinates in which the open parameters range over the whole real line.

An end of a domain that is left out lies at infinity. At an end that is included the map folds
back on itself, so a maximum on the boundary is an ordinary maximum, at a fold.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.components.parameters import REAL, Domain, Parameter, free_symbols

U = sympy.Dummy("u")


@dataclass(frozen=True)
class Coordinate:
    """Maps the whole real line onto the domain of one open parameter."""

    symbol: sympy.Symbol
    domain: Domain
    # With an end here, the coordinate is the distance from it, and passes it without a fold.
    unfolded_at: sympy.Expr | None = None

    @functools.cached_property
    def formula(self) -> sympy.Expr:
        """Return the parameter in terms of U, and of any parameter that its domain depends on."""
        domain, grows = self.domain, sympy.exp(U)
        lower, upper = domain.lower, domain.upper
        if self.unfolded_at is not None:
            return self.unfolded_at + U
        if lower.is_infinite and upper.is_infinite:
            return grows - 1 / grows
        if domain.includes_lower and domain.includes_upper:
            return lower + (upper - lower) * sympy.sin(sympy.pi * U / 2) ** 2
        distance = grows + 1 / grows - 2 if self._has_fold else grows
        near, far = (upper, lower) if domain.includes_upper or lower.is_infinite else (lower, upper)
        if far.is_infinite:
            return near + sympy.sign(far) * distance
        return near + (far - near) * distance / (1 + distance)

    @property
    def _has_fold(self) -> bool:
        return self.domain.includes_lower or self.domain.includes_upper

    @property
    def folds(self) -> tuple[int, ...]:
        """Return the coordinate of each end that the domain includes."""
        if self.domain.includes_lower and self.domain.includes_upper:
            return 0, 1
        return (0,) if self._has_fold else ()

    def nearest_fold(self, u: float) -> int | None:
        """Return the nearest point about which the formula is symmetric, or None."""
        if self.unfolded_at is not None:
            return None
        if self.domain.includes_lower and self.domain.includes_upper:
            return round(u)
        return 0 if self._has_fold else None

    def start(self, share: float) -> float:
        """Return a point of the range where parameters usually lie, for a share from 0 to 1."""
        if self.domain.includes_lower and self.domain.includes_upper:
            return 0.1 + 0.8 * share
        if self._has_fold:
            return 0.2 + 2 * share
        return -2 + share * (6 if self.domain.upper.is_infinite else 4)


def coordinates(parameters: Sequence[Parameter]) -> list[Coordinate]:
    """Return a coordinate for each symbol, after those that its domain depends on."""
    found = [Coordinate(x, _domain(x, parameters)) for x in free_symbols(parameters)]
    return sorted(found, key=lambda coordinate: bool(coordinate.domain.lower.free_symbols))


def values_at(
    every: Sequence[Coordinate],
    point: Sequence[Any],
    kind: Any,
    known: dict[sympy.Symbol, Any],
) -> dict[sympy.Symbol, Any]:
    """Return `known` and the parameters at these coordinates, as numbers of this kind of field."""
    values = dict(known)
    for coordinate, u in zip(every, point):
        values[coordinate.symbol] = kind(1, values | {U: u}).number(coordinate.formula)
    return values


def is_outside(parameter: Parameter, field: Balls) -> bool:
    gaps = parameter.domain.gaps(parameter.value)
    return any(field.number(g) < 0 if closed else field.number(g) <= 0 for g, closed in gaps)


def _domain(symbol: sympy.Symbol, parameters: Sequence[Parameter]) -> Domain:
    """Return the narrowest domain that is stated for the symbol, or for a linear function of it.

    The likelihood checks all others.
    """

    def typical(end: sympy.Expr) -> sympy.Expr:
        return end.xreplace(dict.fromkeys(end.free_symbols, sympy.S.Half))

    stated = [p.domain for p in parameters if p.value == symbol]
    stated += [domain for p in parameters if (domain := _through_line(symbol, p))]
    domains = [d for d in stated if symbol not in d.lower.free_symbols] or [REAL]
    below = max(domains, key=lambda d: (typical(d.lower), not d.includes_lower))
    above = min(domains, key=lambda d: (typical(d.upper), d.includes_upper))
    is_integer = any(domain.integer for domain in domains)
    return replace(
        below, upper=above.upper, includes_upper=above.includes_upper, integer=is_integer
    )


def _through_line(symbol: sympy.Symbol, parameter: Parameter) -> Domain | None:
    """Return the domain of x if the parameter is a + b x between two numbers, or else None."""
    value, domain = parameter.value, parameter.domain
    if value == symbol or value.free_symbols != {symbol}:
        return None
    slope = value.diff(symbol)
    if domain.integer or domain.lower.free_symbols or not slope.is_number or slope.is_zero:
        return None
    lower, upper = ((end - value.subs(symbol, 0)) / slope for end in (domain.lower, domain.upper))
    if slope > 0:
        return Domain(lower, upper, domain.includes_lower, domain.includes_upper)
    return Domain(upper, lower, domain.includes_upper, domain.includes_lower)
