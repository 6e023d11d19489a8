"""The admissible values of a model's symbols: points to try, and coordinates for proving signs."""

from __future__ import annotations

import copy
import itertools
import math
import random
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import sympy
from sympy import Rational
from sympy.core.assumptions import check_assumptions
from sympy.core.function import AppliedUndef

from exact_mssp.components.parameters import POSITIVE, REAL, Domain, Parameter, free_symbols
from exact_mssp.errors import InputError
from exact_mssp.models.pitman_yor import PY
from exact_mssp.terms.names import FREE_CHANCE, FREE_SUM, FREE_WEIGHT, opaque_label

Point = dict[sympy.Expr, sympy.Expr]

_SHARES = [Rational(share) for share in ["1/2", "1/3", "2/3", "1/4", "3/4", "1/5", "4/5"]]
_STEPS = [Rational(step) for step in ["1", "2", "3", "1/2", "4", "5", "1/3"]]
_FAR = 1000
_FAR_SHARES = [Rational(x) for x in ["1/2", "1/10", "1/100", "9/10", "1e-4", "1e-9", "0.999999999"]]
_FAR_STEPS = [Rational(x) for x in ["1", "10", "100", "1/100", "1e4", "1e-9", "1e9"]]
_TRIES = 600


class Space:
    """Holds the values of the symbols in `parameters` that keep every parameter in its domain."""

    def __init__(
        self, parameters: Sequence[Parameter], symbols: Iterable[sympy.Symbol] = ()
    ) -> None:
        self.parameters = parameters
        self.fixed: Point = {}
        self._nonzero: sympy.Expr = sympy.S.One
        self._conditions: tuple[sympy.Basic, ...] = ()
        # Its parts share this, since most cases ask of the same part.
        self._has_points: dict[Hashable, bool] = {}
        self.domains: dict[sympy.Symbol, Domain] = {}
        for symbol in (*free_symbols(parameters), *sorted(symbols, key=str)):
            stated = [domain for p in parameters if (domain := _implied_domain(p, symbol))]
            assumed = POSITIVE if symbol.is_nonnegative else REAL
            # Any domain that holds the symbol will do; a narrow one proves more.
            self.domains[symbol] = min([*stated, assumed], key=_breadth)

    def given(self, point: Point) -> Space:
        """Return the part of the space where some of the symbols have these values."""
        part = copy.copy(self)
        part.fixed = self.fixed | point
        part.domains = {s: domain for s, domain in self.domains.items() if s not in point}
        return part

    def where_nonzero(self, probability: sympy.Expr) -> Space:
        part = copy.copy(self)
        part._nonzero = self._nonzero * probability
        return part

    def where(self, conditions: Iterable[sympy.Basic]) -> Space:
        """Return the space whose points must meet these conditions too.

        Proofs still take the whole domain, which is safe.
        """
        part = copy.copy(self)
        part._conditions = (*self._conditions, *conditions)
        return part

    def where_now(self, sizes: Mapping[sympy.Symbol, int]) -> Space:
        """Return the space with these values for the sizes in its conditions."""
        part = copy.copy(self)
        part._conditions = tuple(each.xreplace(sizes) for each in self._conditions)
        return part

    def has_points(self) -> bool:
        if not self._conditions:
            return True
        key = self._conditions, self._nonzero, *self.fixed.items(), *self.domains.items()
        if key not in self._has_points:
            points = itertools.chain(self.small_points(1), self.extreme_points(0))
            self._has_points[key] = next(points, None) is not None
        return self._has_points[key]

    def included_ends(self, symbol: sympy.Symbol) -> list[sympy.Expr]:
        domain = self.domains.get(symbol, REAL)
        ends = [(domain.lower, domain.includes_lower), (domain.upper, domain.includes_upper)]
        return [end for end, is_included in ends if is_included]

    def on_edge(self, edge: Point) -> Space:
        part = self.given(edge)
        part.domains = {
            s: replace(x, lower=x.lower.xreplace(edge)) for s, x in part.domains.items()
        }
        return part

    def opaque_values(self, expression: sympy.Basic, point: Point, number: int) -> Point:
        """Return values for an opaque model's unknowns: those of the `number`th valid choice."""
        discounts = [p.value for p in self.parameters if p.name == "discount"]
        discount = discounts[0].xreplace(self.fixed | point) if discounts else None
        return opaque_values(expression, number, discount)

    def admits(self, point: Point) -> bool:
        if self._nonzero.xreplace(point) == 0:
            return False
        if any(each.xreplace(self.fixed | point) is sympy.false for each in self._conditions):
            return False
        try:
            for parameter in self.parameters:
                parameter.at(self.fixed | point)
        except InputError:
            return False
        return all(check_assumptions(point[s], s) is not False for s in self.domains)

    def small_points(self, count: int) -> Iterator[Point]:
        """Yield points inside the domain, the simplest first."""
        return self._points(
            count, lambda rng, symbol, n: rng.choice(self._small(symbol)[: 2 + n // 2])
        )

    def extreme_points(self, count: int) -> Iterator[Point]:
        """Yield points with each symbol in turn at or near each end, and then several at once."""
        single = [(s, value) for s in self.domains for value in self._extremes(s)]

        def pick(rng: random.Random, symbol: sympy.Symbol, n: int) -> sympy.Expr:
            if n >= len(single):
                return rng.choice(self._extremes(symbol))
            return single[n][1] if single[n][0] == symbol else rng.choice(self._small(symbol))

        return self._points(len(single) + count, pick)

    def far_points(self, count: int) -> Iterator[Point]:
        """Yield a grid over many orders of magnitude; or if that is too large, some of it."""
        axes = [self._far(symbol) for symbol in self.domains]
        if math.prod(map(len, axes)) > 2 * count:
            return self._points(count, lambda rng, symbol, _: rng.choice(self._far(symbol)))
        grid = (self.resolved(dict(zip(self.domains, x))) for x in itertools.product(*axes))
        return filter(self.admits, grid)

    def _far(self, symbol: sympy.Symbol) -> list[sympy.Expr]:
        domain = self.domains[symbol]
        if domain.lower.free_symbols:
            return [*_FAR_STEPS, domain.lower * _FAR_SHARES[-1]]
        values = [self.at(symbol, share, step) for share, step in zip(_FAR_SHARES, _FAR_STEPS)]
        values += [-_FAR_STEPS[-1], -_FAR_STEPS[-2]] if domain == REAL else []
        values += self.included_ends(symbol)
        return [value for value in values if value.is_Integer or not self.is_whole(symbol)]

    def edge_points(self) -> Iterator[Point]:
        """Yield points with each symbol in turn at each end that its domain includes.

        A symbol that can be negative is also tried at and below 0.
        """
        edges = [(s, value) for s in self.domains for value in self._edges(s)]
        inside = next(self.small_points(1), {})
        return filter(self.admits, (self.resolved(inside | {s: value}) for s, value in edges))

    def _edges(self, symbol: sympy.Symbol) -> list[sympy.Expr]:
        domain, values = self.domains[symbol], self.included_ends(symbol)
        if domain.lower.free_symbols or domain.lower.is_negative:
            values += [sympy.S.Zero, domain.lower / 2]
        return [*values, -sympy.S.Half] if domain.lower.is_infinite else values

    def generic_points(self, count: int) -> Iterator[Point]:
        """Yield points with no coincidences, at which different rational functions differ."""

        def pick(rng: random.Random, symbol: sympy.Symbol, _: int) -> sympy.Expr:
            share = Rational(rng.randrange(1, 10007), 10007)
            return self.at(
                symbol,
                share,
                sympy.ceiling(1 / share**2) if self.is_whole(symbol) else 1 / share - 1,
            )

        return self._points(count, pick)

    def _points(self, count: int, pick: Callable[..., sympy.Expr]) -> Iterator[Point]:
        def candidates() -> Iterator[Point]:
            rng, seen = random.Random(0), []
            for attempt in range(_TRIES if self.domains else 1):
                point = self.resolved({s: pick(rng, s, attempt) for s in self.domains})
                if point not in seen:
                    seen.append(point)
                    yield point

        return itertools.islice(filter(self.admits, candidates()), count)

    def resolved(self, point: Point) -> Point:
        """Return the point with values that refer to other symbols, as -sigma/2, made numbers."""
        for _ in point:
            point = {symbol: value.xreplace(point) for symbol, value in point.items()}
        return {s: value if value.is_Rational else sympy.S.Half for s, value in point.items()}

    def is_whole(self, symbol: sympy.Symbol) -> bool:
        return self.domains[symbol].integer or bool(symbol.is_integer)

    def at(self, symbol: sympy.Symbol, share: sympy.Expr, step: sympy.Expr) -> sympy.Expr:
        """Return a share of the way through a bounded domain, or a step into an unbounded one."""
        lower, upper = self.domains[symbol].lower, self.domains[symbol].upper
        if upper.is_infinite:
            return step if lower.is_infinite else lower + step
        return upper - step if lower.is_infinite else lower + share * (upper - lower)

    def _small(self, symbol: sympy.Symbol) -> list[sympy.Expr]:
        if self.domains[symbol].lower.free_symbols:
            return _STEPS
        values = [self.at(symbol, share, step) for share, step in zip(_SHARES, _STEPS)]
        values += [*_SHARES, -_STEPS[0], -_SHARES[0]] if self.domains[symbol] == REAL else []
        return [value for value in values if value.is_Integer or not self.is_whole(symbol)]

    def _extremes(self, symbol: sympy.Symbol) -> list[sympy.Expr]:
        domain, near = self.domains[symbol], Rational(1, _FAR)
        values = [self.at(symbol, near, near), self.at(symbol, 1 - near, Rational(_FAR))]
        ends = [
            (domain.lower, domain.includes_lower),
            (domain.upper, domain.includes_upper),
            (sympy.S.Zero, domain.lower.free_symbols),
            (Rational(-_FAR), domain == REAL),
        ]
        values += [value for value, applies in ends if applies]
        return [value for value in values if value.is_Integer or not self.is_whole(symbol)]

    def positive_coordinates(self) -> Point:
        """Return each bounded symbol in terms of new ones, which take all positive values."""
        coordinates = {}
        for symbol, domain in self.domains.items():
            if domain != REAL:
                t = sympy.Dummy(positive=True)
                coordinates[symbol] = self.at(symbol, t / (1 + t), t)
        return {symbol: value.xreplace(coordinates) for symbol, value in coordinates.items()}


def _implied_domain(parameter: Parameter, symbol: sympy.Symbol) -> Domain | None:
    """Return the symbol's domain, if the parameter is it or a linear function of it alone."""
    value, domain = parameter.value, parameter.domain
    if value == symbol:
        return domain
    if value.free_symbols | domain.lower.free_symbols != {symbol} or domain.lower.free_symbols:
        return None
    shift, term = value.as_coeff_Add()
    slope, rest = term.as_coeff_Mul()
    if rest != symbol:
        return None
    ends = [
        ((domain.lower - shift) / slope, domain.includes_lower),
        ((domain.upper - shift) / slope, domain.includes_upper),
    ]
    (lower, includes_lower), (upper, includes_upper) = ends if slope > 0 else ends[::-1]
    return Domain(lower, upper, includes_lower, includes_upper)


def _breadth(domain: Domain) -> tuple[bool, bool, bool]:
    return bool(domain.upper.is_infinite), bool(domain.lower.is_infinite), not domain.integer


def opaque_values(expression: sympy.Expr, number: int, discount: sympy.Expr | None = None) -> Point:
    """Return values for an expression's opaque EPPFs, from the `number`th Pitman-Yor choice.

    The free weights of a Gibbs-type measure with this `discount` are those of an even mixture.
    """
    values = {}
    for weight in expression.atoms(FREE_WEIGHT) if discount is not None else ():
        values[weight] = _mixed_weight(int(weight.args[0]), discount, number)
    for value in sorted(expression.atoms(AppliedUndef), key=str):
        if value.func in (FREE_CHANCE, FREE_SUM):  # These need be no model's, and refute nothing.
            values[value] = Rational(random.Random(f"{value} {number}").randrange(1, 997), 2003)
        if label := opaque_label(value):
            rng = random.Random(f"{label} {number}")
            share, concentration = rng.choice([0, *_SHARES[:number]]), rng.choice(_STEPS)
            values[value] = PY(discount=share, concentration=concentration).eppf(value.args)
    return values


def _mixed_weight(size: int, discount: sympy.Expr, number: int) -> sympy.Expr:
    """Return V(n, n) for an even mixture of two Pitman-Yor processes with this discount.

    With a negative discount, each concentration is a multiple of it.
    """
    unit = -discount if discount.is_negative else 1
    totals = [unit * (2 + number % 3), unit * (9 + number % 2)]
    each = (sympy.Mul(*((t + i * discount) / (t + i) for i in range(1, size))) for t in totals)
    return sympy.Add(*each) / 2
