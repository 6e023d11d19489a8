"""Chooses the values of the parameters in a vector file: typical ones, and those at the edges."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import sympy
from sympy import Rational

from exact_mssp.components.parameters import Domain
from exact_mssp.errors import InputError
from exact_mssp.models.process import Process
from exact_mssp.statements.space import Point, Space

# Dyadic, so that a double holds each exactly; and all different, so that a swap shows.
_SHARES = [
    Rational(share) for share in ["3/8", "5/8", "3/16", "11/16", "7/16", "13/16", "5/16", "9/16"]
]
_STEPS = [Rational(step) for step in ["5/2", "7/4", "3/4", "13/4", "9/8", "11/2", "5/8", "15/4"]]
_NEAR, _FAR = Rational(1, 1024), Rational(1024)


class VectorSetting(NamedTuple):
    """Holds values for a model's symbols. An edge moves one parameter, and leaves the rest."""

    name: str
    why: str
    point: Point
    is_edge: bool = False


def settings(process: Process, groups: int) -> list[VectorSetting]:
    """Return each admissible setting of the parameters once, the most ordinary first."""
    space = Space(process.parameters(groups))
    if not space.domains:
        return [VectorSetting("given", "the parameters given", {})]
    candidates = [setting for setting in _all_at_once(space) if space.admits(setting.point)]
    if not candidates:
        raise InputError("no standard values fit this model's parameters; give each a value")
    candidates += _edges(space, candidates[0].point)
    chosen: list[VectorSetting] = []
    for setting in candidates:
        if all(setting.point != other.point for other in chosen):
            chosen.append(setting)
    return chosen


def _all_at_once(space: Space) -> list[VectorSetting]:
    def point(value: Callable[[int, sympy.Symbol, Domain], sympy.Expr]) -> Point:
        return space.resolved({s: value(i, s, d) for i, (s, d) in enumerate(space.domains.items())})

    def typical(index: int, symbol: sympy.Symbol, _: Domain) -> sympy.Expr:
        step = Rational(2 - index // 2 % 2) if space.is_whole(symbol) else _STEPS[index % 8]
        return space.at(symbol, _SHARES[index % 8], step)

    def low(index: int, symbol: sympy.Symbol, domain: Domain) -> sympy.Expr:
        return space.at(symbol, _NEAR, sympy.S.One if space.is_whole(symbol) else _NEAR)

    def on_bound(index: int, symbol: sympy.Symbol, domain: Domain) -> sympy.Expr:
        if domain.includes_upper and index % 2:
            return domain.upper
        return domain.lower if domain.includes_lower else typical(index, symbol, domain)

    def negative(index: int, symbol: sympy.Symbol, domain: Domain) -> sympy.Expr:
        return domain.lower / 2 if domain.lower.free_symbols else typical(index, symbol, domain)

    high = point(lambda _, symbol, domain: space.at(symbol, 1 - _NEAR, _FAR))
    return [
        VectorSetting("typical", "parameters away from 1", point(typical)),
        VectorSetting("low", "parameters near their lower bounds", point(low)),
        VectorSetting("high", "parameters large or near their upper bounds", high),
        VectorSetting("bound", "parameters on their bounds", point(on_bound)),
        VectorSetting("negative", "a negative concentration", point(negative)),
    ]


def _edges(space: Space, usual: Point) -> Iterator[VectorSetting]:
    """Yield the settings with one parameter on a bound, or at 0.

    There a Pitman-Yor process is Dirichlet, or stable.
    """
    for symbol, domain in space.domains.items():
        stem, _, group = symbol.name.rpartition("_")
        if group.isdecimal() and int(group) > 1 and sympy.Symbol(f"{stem}_1") in space.domains:
            continue  # The first group's parameter stands for the others'.
        ends = [(domain.lower, domain.includes_lower), (domain.upper, domain.includes_upper)]
        values = [end.xreplace(usual) for end, is_included in ends if is_included]
        for value in [*values, sympy.S.Zero]:
            point = usual | {symbol: value}
            if value.is_Rational and space.admits(point):
                name = f"{symbol}-{value}".replace("/", "-over-")
                yield VectorSetting(name, f"{symbol} = {value}", point, is_edge=True)
