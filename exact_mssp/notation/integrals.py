"""Builds integrals, and decides how far each one reaches."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING, Any

import sympy
from lark import Token

from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.notation.sums import Factor
from exact_mssp.notation.trees import alone, first_token, is_group
from exact_mssp.notation.vocabulary import Vocabulary

if TYPE_CHECKING:
    from exact_mssp.notation.builder import Builder


def take_integral(builder: Builder, sign: Any, factors: deque[Factor]) -> sympy.Expr:
    scripts = {script.children[0].value: script for script in sign.children[1:]}
    if len(scripts) < 2:
        raise builder.error("an integral needs a lower and an upper limit", sign)
    limits = [builder.limit(scripts[mark]) for mark in "_^"]
    first_name, first_differential = len(builder.unknown), len(builder.differentials)
    values = []
    while factors and len(builder.differentials) == first_differential:
        values += [built.value for built in builder.take_factor(factors)]
    markers = [marker for _, marker in builder.differentials[first_differential:]]
    integrand, differentials = sympy.Mul(*values).as_independent(*markers, as_Add=False)
    if not markers or differentials != sympy.Mul(*markers):
        raise builder.error("this integral needs a differential, such as dw, as a factor", sign)
    variable, marker = builder.differentials.pop(first_differential)

    outside = sympy.Mul(*markers[1:])
    is_closed = len(values) > 1 and values[-1] == marker
    if not is_closed or (factors and factors[0].divides):
        # In "dw f(w)" and "f(w) dw / g(w)", the later factors that have w belong inside.
        rest = sympy.Mul(*(built.value for built in builder.take_all(factors)))
        constant, inside = rest.as_independent(sympy.Symbol(variable.value), as_Add=False)
        if inside.has(*(other for _, other in builder.differentials)):
            raise builder.error("write each differential as a factor of its own", sign)
        if inside != 1 and builder.vocabulary.is_scalar(variable.value):
            raise builder.error(f"{variable} is already a name; use another letter", variable)
        integrand, outside = integrand * inside, outside * constant
    return _bind(builder, integrand, variable, limits, first_name) * outside


def read_integral_call(builder: Builder, group: Any) -> sympy.Expr:
    """Integral(f, (w, 0, 1), ...), as SymPy prints it."""
    first_name = len(builder.unknown)
    integrand, *ranges = group.children[1::2]
    value = builder.visit(integrand)
    for bounds in map(alone, ranges or [group]):
        parts = bounds.children[1::2] if is_group(bounds, "(") else []
        if len(parts) != 3 or alone(parts[0]).data != "name" or len(ranges) > 4:
            raise builder.error("write an integral as Integral(f, (w, 0, 1))", bounds)
        limits = [builder.limit(part) for part in parts[1:]]
        value = _bind(builder, value, first_token(parts[0]), limits, first_name)
    return value


def _may_hide(vocabulary: Vocabulary, name: str, limits: Any) -> bool:
    """A variable may have a parameter's name, if nothing else in the integral can bring that in."""
    symbol = sympy.Symbol(name)
    spellings = {key: x for key, x in (vocabulary.symbols or {}).items() if x.has(symbol)}
    is_in_limits = any(limit.has(symbol) for limit in limits)
    return spellings == {name: symbol} and not vocabulary.definitions and not is_in_limits


def _bind(
    builder: Builder, integrand: sympy.Expr, variable: Token, limits: Any, first: int
) -> sympy.Expr:
    name, vocabulary = variable.value, builder.vocabulary
    is_taken = vocabulary.value(name) is not None or vocabulary.is_scalar(name)
    if name in builder.bound or (is_taken and not _may_hide(vocabulary, name, limits)):
        raise builder.error(f"{name} is already a name, so cannot be integrated", variable)
    if any(value.has(sympy.Symbol(name)) for value in builder.bound.values()):
        raise builder.error(f"{name} is also in an argument; use another letter", variable)
    builder.unknown[first:] = [other for other in builder.unknown[first:] if other != name]
    return Quadrature(integrand, (sympy.Symbol(name), *limits))
