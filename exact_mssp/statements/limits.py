"""The limit of a formula as some of its parameters move together."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import sympy

from exact_mssp.arithmetic.safe_expressions import Special, unguarded
from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.components.parameters import PROBABILITY, Domain
from exact_mssp.components.substitution import group_number, with_subscript
from exact_mssp.printing.expressions import to_text
from exact_mssp.statements.space import Point

Domains = Mapping[sympy.Symbol, Domain]


def joint_limit(formula: sympy.Expr, target: Point, domains: Domains) -> sympy.Expr | None:
    """Return the formula's limit at the target, or None if that is not known, or not finite.

    By continuity, the limit is the value there of the formula in lowest terms.
    """
    ends = {x for x, value in target.items() if domains.get(x, PROBABILITY).excludes(value)}
    if any(function.free_symbols & ends for function in formula.atoms(Special, sympy.Integral)):
        return None  # It need not be continuous there.
    # A parameter of each group approaches its end with one value for both.
    paths: dict[tuple[str, sympy.Expr], sympy.Dummy] = {}
    along = {}
    for parameter, end in target.items():
        name = str(parameter)
        family = with_subscript(name, "j") if group_number(name) else name
        t = paths.setdefault((family, end), sympy.Dummy())
        along[parameter] = 1 / t if end.is_infinite else t
    moving = unguarded(readable(formula.xreplace(along)))
    is_continuous = (sympy.Pow, sympy.gamma, sympy.exp, sympy.log, Special)
    if any(
        x.has(*paths.values()) and not isinstance(x, is_continuous)
        for x in moving.atoms(sympy.Function)
    ):
        return None
    value = moving.xreplace({t: 0 if end.is_infinite else end for (_, end), t in paths.items()})
    value = sympy.S(value)
    return None if value.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo) else readable(value)


def way_out(target: Point, domains: Domains, sides: Mapping[sympy.Expr, str] | None = None) -> str:
    """Return why no path within the domain tends to the target, or "" if one does.

    `sides` has the parameters that are said to come from "above" or from "below".
    """
    for parameter, value in target.items():
        domain, side = domains.get(parameter, PROBABILITY), (sides or {}).get(parameter, "")
        lowest = _lowest(domain.lower.xreplace(target), domains)
        closed = replace(domain, lower=lowest, includes_lower=True, includes_upper=True)
        ends = {"below": domain.lower.xreplace(target), "above": domain.upper}
        if value == ends.get(side) or (closed.excludes(value) and value not in ends.values()):
            way = f"{to_text(value)} from {side}" if side else to_text(value)
            return f"it cannot tend to {way}, as {domain.condition(to_text(parameter))}"
    return ""


def _lowest(end: sympy.Expr, domains: Domains) -> sympy.Expr:
    """Return the least value of an end such as -sigma, over the other parameters' domains."""
    for symbol in end.free_symbols & set(domains):
        if (slope := end.diff(symbol)).is_number:
            end = end.subs(symbol, domains[symbol].lower if slope > 0 else domains[symbol].upper)
    return end
