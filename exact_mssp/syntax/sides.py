"""Reads one side of a statement: a formula, a law, a rounded decimal, or what is given."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import sympy

from exact_mssp.errors import FormulaError
from exact_mssp.syntax import chances, shapes
from exact_mssp.syntax.factors import operator_of
from exact_mssp.syntax.grammar import Grammar
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Kind, Nodes, descendants, has, span_of

_DECIMAL = re.compile(r"[-+]?[0-9]*\.([0-9]+)(?:(?:[eE]|[*·]10\^)([-+]?[0-9]+))?")


@dataclass(frozen=True)
class Side:
    """Holds one side of a statement, which has a `value` unless it `is_name` or has a `problem`.

    `decimal_places` is set if it is one decimal. It `has_operator` if it has a P, an E or the like.
    """

    span: Span
    value: sympy.Expr | None = None
    is_name: bool = False
    problem: FormulaError | None = None
    decimal_places: int | None = None
    has_operator: bool = False

    @property
    def text(self) -> str:
        return self.span.text


def read_side(reader: Grammar, nodes: Nodes, sign_before: str) -> Side:
    """Read one side of a statement. `sign_before` is empty for the first side."""
    side = Side(span_of(nodes), has_operator=has_an_operator(nodes, reader))
    try:
        value = _value(reader, nodes, sign_before)
    except FormulaError as problem:
        return replace(side, problem=problem)
    return replace(side, value=value, decimal_places=_decimal_places(nodes))


def _value(reader: Grammar, nodes: Nodes, sign_before: str) -> sympy.Expr:
    if has(nodes, Kind.BAR):
        return chances.read_given(reader, nodes)
    if sign_before in ("==", "→") and shapes.lone(nodes, Kind.NAME, "oo"):
        reader.doubt(nodes[0], "infinity can only be a limit of an integral or a sum")
        return sympy.oo
    law = chances.read_law(reader, nodes) if sign_before == "→" else None
    if law := chances.read_mixture(reader, nodes) if sign_before == "~" else law:
        reader.doubt(nodes[0], "a law stands where a value is expected")
        reader.check_names()
        return law
    return reader.formula(nodes, nodes[0])


def has_an_operator(nodes: Nodes, reader: Grammar) -> bool:
    """Return whether the nodes have a P, an E or the like.

    A plain p, P or V with nothing after it is a letter like any other.
    """
    for node, following in zip(nodes, [*nodes[1:], None]):
        if node.kind is Kind.NAME and operator_of(node, reader):
            is_applied = following is not None and following.kind in (Kind.BRACKETS, Kind.NAME)
            if len(node.base) > 1 or is_applied:
                return True
        if has_an_operator(node.children, reader):
            return True
    return False


def _decimal_places(nodes: Nodes) -> int | None:
    leaves = [node for node in descendants(nodes[:7]) if not node.is_a(Kind.BRACKETS, "{")]
    if len(nodes) > 6 or has(leaves[:2], Kind.BRACKETS):
        return None
    text = "".join(node.text for node in leaves if node.kind is not Kind.BRACKETS)
    is_one_number = sum(node.kind is Kind.NUMBER for node in leaves) in (1, 3)
    decimal = _DECIMAL.fullmatch(text) if is_one_number and len(text) < 20_000 else None
    return len(decimal[1]) - int(decimal[2] or 0) if decimal else None
