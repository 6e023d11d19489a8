"""Builds integrals, and decides how far each one reaches."""

from __future__ import annotations

from collections import deque
from typing import Any

import sympy

from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.syntax.reader import Factor, Reader
from exact_mssp.syntax.shapes import items, lone
from exact_mssp.syntax.tex.tree import Kind, Node
from exact_mssp.syntax.vocabulary import Vocabulary


def take_integral(reader: Reader, integral: Factor, factors: deque[Factor]) -> sympy.Expr:
    sign, scripts = integral.atom, {x.mark.text: x.content for x in integral.suffixes}
    if set(scripts) != {"_", "^"} or len(integral.suffixes) > 2:
        raise sign.error("an integral needs a lower and an upper limit")
    limits = [reader.limit(scripts[mark], sign) for mark in "_^"]
    first_name, first_differential = len(reader.unknown), len(reader.differentials)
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
    return _bind(reader, integrand, variable, limits, first_name) * outside


def read_integral_call(reader: Reader, group: Node) -> sympy.Expr:
    """Integral(f, (w, 0, 1), ...), as SymPy prints it."""
    first_name = len(reader.unknown)
    integrand, *ranges = items(group.children)
    value = reader.value(integrand, group)
    for each in ranges or [[]]:
        bounds = lone(each, Kind.BRACKETS, "(")
        parts = items(bounds.children) if bounds else []
        if len(parts) != 3 or not (name := lone(parts[0], Kind.NAME)) or len(ranges) > 4:
            raise (bounds or group).error("write an integral as Integral(f, (w, 0, 1))")
        limits = [reader.limit(part, name) for part in parts[1:]]
        value = _bind(reader, value, name, limits, first_name)
    return value


def _may_hide(vocabulary: Vocabulary, name: str, limits: Any) -> bool:
    """A variable may have a parameter's name, if nothing else in the integral can bring that in."""
    symbol = sympy.Symbol(name)
    spellings = {key: x for key, x in (vocabulary.symbols or {}).items() if x.has(symbol)}
    is_in_limits = any(limit.has(symbol) for limit in limits)
    return spellings == {name: symbol} and not vocabulary.definitions and not is_in_limits


def _bind(
    reader: Reader, integrand: sympy.Expr, variable: Node, limits: Any, first: int
) -> sympy.Expr:
    name, vocabulary = variable.text, reader.vocabulary
    is_taken = vocabulary.value(name) is not None or vocabulary.is_scalar(name)
    if name in reader.bound or (is_taken and not _may_hide(vocabulary, name, limits)):
        raise variable.error(f"{name} is already a name, so cannot be integrated")
    if any(value.has(sympy.Symbol(name)) for value in reader.bound.values()):
        raise variable.error(f"{name} is also in an argument; use another letter")
    reader.unknown[first:] = [other for other in reader.unknown[first:] if other.text != name]
    return Quadrature(integrand, (sympy.Symbol(name), *limits))
