"""Reads the scripts that make a rising or a falling factorial of what they stand on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy
from lark import Token

from exact_mssp.notation.special_functions import falling, rising
from exact_mssp.notation.trees import first_token, is_a, is_group, lone_name, unbraced

if TYPE_CHECKING:
    from exact_mssp.notation.builder import Builder


def is_directed(script: Any) -> bool:
    """Whether an arrow or a line says which way the factors go."""
    content = unbraced(script.children[-1])
    return len(script.children) == 2 and (is_a(content, "arrow") or is_a(content, "lined"))


def read_directed(builder: Builder, start: sympy.Expr, script: Any) -> sympy.Expr:
    mark, content = script.children[0], unbraced(script.children[-1])
    if is_a(content, "lined"):
        direction, count = content.children
        name = lone_name(unbraced(count))
        if direction == "up" and name and builder.vocabulary.has_family(f"{name.base}bar"):
            raise builder.error(r"write \bar for the name, or (x)_n to rise", direction)
        operands = [count]
    else:
        inside = content.children[1:-1]
        direction = next(child for child in inside if isinstance(child, Token))
        operands = [child for child in inside if not isinstance(child, Token)]
        if not operands:
            raise builder.error("this arrow needs the number of factors", direction)
    operation = rising if direction == "up" else falling
    return builder.apply(mark, operation, start, *map(builder.visit, operands))


def has_step(base: Any) -> bool:
    """Whether this is the (x|a) of (x|a)_n."""
    return is_group(base, "(") and len(base.children) == 5 and base.children[2] == "|"


def read_stepped(builder: Builder, base: Any, script: Any) -> sympy.Expr:
    start, step = builder.visit(base.children[1]), builder.visit(base.children[3])
    return builder.apply(first_token(script), rising, start, builder.visit(script), step)
