"""Builds integrals, and decides how far each one reaches."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence

import sympy

from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.syntax.reader import Factor, Reader
from exact_mssp.syntax.record import is_a_mention_of
from exact_mssp.syntax.shapes import items, lone, unbraced
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, descendants
from exact_mssp.syntax.vocabulary import CONSTANTS

_NEEDS_LIMITS = "an integral needs a lower and an upper limit"


def take_integral(reader: Reader, integral: Factor, factors: deque[Factor]) -> sympy.Expr:
    sign, scripts = integral.atom, {x.mark.text: x.content for x in integral.suffixes}
    limits = _written_limits(reader, sign, scripts) if integral.suffixes else None
    if len(integral.suffixes) > len(scripts):
        raise sign.error(_NEEDS_LIMITS)
    first_name, first_differential = len(reader.record), len(reader.differentials)
    outer, ahead = reader.variables, descendants([factor.atom for factor in factors])
    reader.variables = outer | {node.text for node in ahead if node.kind is Kind.DIFFERENTIAL}
    values = []
    while factors and len(reader.differentials) == first_differential:
        values += [built.value for built in reader.take_factor(factors)]
    markers = [marker for _, marker in reader.differentials[first_differential:]]
    integrand, differentials = sympy.Mul(*values).as_independent(*markers, as_Add=False)
    if not markers or differentials != sympy.Mul(*markers):
        raise sign.error("this integral needs a differential, such as dw, as a factor")
    variable, marker = reader.differentials.pop(first_differential)

    outside = sympy.Mul(*markers[1:])
    is_closed = len(values) > 1 and values[-1] == marker
    if not is_closed or (factors and factors[0].divides):
        # In "dw f(w)" and "f(w) dw / g(w)", the later factors that have w belong inside.
        rest = sympy.Mul(*(built.value for built in reader.take_all(factors)))
        constant, inside = rest.as_independent(sympy.Symbol(variable.text), as_Add=False)
        if inside.has(*(other for _, other in reader.differentials)):
            raise sign.error("write each differential as a factor of its own")
        if inside != 1 and reader.vocabulary.is_scalar(variable.text):
            raise variable.error(f"{variable.text} is already a name; use another letter")
        integrand, outside = integrand * inside, outside * constant
    reader.variables = outer
    limits = limits or _usual_limits(reader, sign, integrand, sympy.Symbol(variable.text))
    return _bind(reader, integrand, variable, limits, first_name) * outside


def _written_limits(reader: Reader, sign: Node, scripts: Mapping[str, Nodes]) -> list[sympy.Expr]:
    """Read an integral's limits: below and above, or below as an interval or as R^+."""
    if set(scripts) == {"_", "^"}:
        return [reader.limit(scripts[mark], sign) for mark in "_^"]
    below = unbraced(scripts["_"]) if set(scripts) == {"_"} else []
    if (interval := lone(below, Kind.BRACKETS)) and len(ends := items(interval.children)) == 2:
        return [reader.limit(end, sign) for end in ends]
    if "".join(x.base or x.text for x in descendants(below)).replace("^{", "") == "Rbb+":
        return [sympy.S.Zero, sympy.oo]
    raise sign.error(_NEEDS_LIMITS)


def _usual_limits(
    reader: Reader, sign: Node, integrand: sympy.Expr, variable: sympy.Symbol
) -> list[sympy.Expr]:
    """Return the limits that the form of a beta or a gamma integral shows, if none is written."""
    factors = [factor.as_base_exp() for factor in sympy.Mul.make_args(integrand)]
    decays = (power for base, power in factors if str(base) in ("e", "E") and power.has(variable))
    if any(base == 1 - variable for base, _ in factors):
        last, way = sympy.S.One, "0 to 1"
    elif any(not power.expand().has(variable**2) for power in decays):
        last, way = sympy.oo, "0 to ∞"
    else:
        raise sign.error(_NEEDS_LIMITS)
    reader.vocabulary.choose(sign, _NEEDS_LIMITS, f"an integral with no limits runs from {way}")
    return [sympy.S.Zero, last]


def read_integral_call(reader: Reader, group: Node) -> sympy.Expr:
    """Read Integral(f, (w, 0, 1), ...), as SymPy prints it."""
    first_name, outer = len(reader.record), reader.variables
    integrand, *ranges = items(group.children)
    variables = []
    for each in ranges or [[]]:
        bounds = lone(each, Kind.BRACKETS, "(")
        parts = items(bounds.children) if bounds else []
        if len(parts) != 3 or not (name := lone(parts[0], Kind.NAME)) or len(ranges) > 4:
            raise (bounds or group).error("write an integral as Integral(f, (w, 0, 1))")
        variables.append((name, parts[1:]))
    reader.variables = outer | {name.text for name, _ in variables}
    value = reader.value(integrand, group)
    for name, ends in variables:
        value = _bind(reader, value, name, [reader.limit(end, name) for end in ends], first_name)
    reader.variables = outer
    return value


def _is_taken(reader: Reader, name: str, limits: Sequence[sympy.Expr]) -> bool:
    """Return whether a name is in use, and so cannot be a variable of integration.

    A variable may have a number's name, if nothing else in the integral can bring that in.
    """
    vocabulary = reader.vocabulary
    if name in reader.bound or vocabulary.spelling_of(name) not in (None, name):
        return True
    if not vocabulary.is_scalar(name):
        return name in CONSTANTS and not vocabulary.is_number(name)
    return bool(vocabulary.definitions) or any(limit.has(sympy.Symbol(name)) for limit in limits)


def _bind(
    reader: Reader, integrand: sympy.Expr, variable: Node, limits: Sequence[sympy.Expr], first: int
) -> sympy.Expr:
    name = variable.text
    if _is_taken(reader, name, limits):
        raise variable.error(f"{name} is already a name, so cannot be integrated")
    if any(value.has(sympy.Symbol(name)) for value in reader.bound.values()):
        raise variable.error(f"{name} is also in an argument; use another letter")
    reader.record[first:] = [met for met in reader.record[first:] if not is_a_mention_of(met, name)]
    return reader.mention(variable, Quadrature(integrand, (sympy.Symbol(name), *limits)))
