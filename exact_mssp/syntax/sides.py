"""Reads one side of a statement: a formula, a mere name, a rounded decimal, or what is given."""

from __future__ import annotations

import re
from dataclasses import dataclass

import sympy

from exact_mssp.errors import FormulaError
from exact_mssp.syntax import chances, shapes, words
from exact_mssp.syntax.factors import operator_of
from exact_mssp.syntax.grammar import Grammar
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, descendants, has, span_of
from exact_mssp.syntax.vocabulary import Vocabulary
from exact_mssp.terms.names import GREEK

_DECIMAL = re.compile(r"[-+]?[0-9]*\.([0-9]+)(?:(?:[eE]|[*·]10\^)([-+]?[0-9]+))?")
_ARITHMETIC = (Kind.SIGN, Kind.TIMES, Kind.DIVIDE, Kind.CARET, Kind.FACTORIAL, Kind.PAIRED)


@dataclass(frozen=True)
class Side:
    """It has a `value` unless it `is_name`, or has a `problem`.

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


def read_side(nodes: Nodes, vocabulary: Vocabulary, sign_before: str, may_be_name: bool) -> Side:
    """`sign_before` is empty for the first of several sides, where a name is always a name."""
    reader, span = Grammar(vocabulary), span_of(nodes)
    is_name = may_be_name and not vocabulary.is_open and _has_the_shape_of_a_name(nodes, reader)
    if is_name and (not sign_before or _may_be_a_call(nodes, vocabulary)):
        return _named(nodes, reader)
    has_operator = _has_operator(nodes, reader)
    try:
        value = _value(reader, nodes, sign_before)
    except FormulaError as problem:
        if is_name:
            return _named(nodes, reader)
        return Side(span, problem=problem, has_operator=has_operator)
    return Side(span, value, decimal_places=_decimal_places(nodes), has_operator=has_operator)


def _value(reader: Grammar, nodes: Nodes, sign_before: str) -> sympy.Expr:
    if reader.is_open and has(nodes, Kind.BAR):
        return chances.read_given(reader, nodes)
    if reader.is_open and sign_before in ("==", "→") and shapes.lone(nodes, Kind.NAME, "oo"):
        return sympy.oo
    if reader.is_open and sign_before in ("~", "→") and (law := chances.read_law(reader, nodes)):
        reader.check_names()
        return law
    return reader.formula(nodes, nodes[0])


def _has_operator(nodes: Nodes, reader: Grammar) -> bool:
    """A plain p, P or V with nothing after it is a letter like any other."""
    for node, following in zip(nodes, [*nodes[1:], None]):
        if node.kind is Kind.NAME and operator_of(node, reader):
            is_applied = following is not None and following.kind in (Kind.BRACKETS, Kind.NAME)
            if len(node.base) > 1 or (is_applied and not reader.vocabulary.masses(node.text)):
                return True
        if _has_operator(node.children, reader):
            return True
    return False


def _without_upper_index(nodes: Nodes) -> Nodes:
    has_one = len(nodes) > 2 and nodes[1].kind is Kind.CARET and shapes.bracketed_script(nodes[2:3])
    return [nodes[0], *nodes[3:]] if has_one else nodes


def _has_the_shape_of_a_name(nodes: Nodes, reader: Grammar) -> bool:
    """One letter or word, with perhaps indices and one bracket of arguments."""
    head, *rest = _without_upper_index(nodes)
    if head.kind is not Kind.NAME or len(rest) > 1 or words.is_function_word(head.text):
        return False
    if not rest:
        return True
    if not rest[0].is_a(Kind.BRACKETS, *shapes.ROUND_OR_SQUARE) or _has_operator(nodes, reader):
        return False
    inside = rest[0].children
    is_a_multiple = head.text[-1] in "EP" and reader.vocabulary.is_scalar(head.text[:-1])
    if _has_operator(inside, reader) or is_a_multiple or head.base in ("psi", "Psi", "pFq"):
        return False
    # alpha(1 - sigma) is a product, whether or not it can be read.
    may_be_factor = head.base in GREEK or reader.vocabulary.has_family(head.base)
    return has(inside, Kind.SEPARATOR) or not (may_be_factor and has(inside, *_ARITHMETIC))


def _may_be_a_call(nodes: Nodes, vocabulary: Vocabulary) -> bool:
    """K(n) reads as a product if K and n are both symbols."""
    head, *rest = nodes
    is_factor = vocabulary.value(head.text) is not None and not vocabulary.masses(head.text)
    return is_factor and bool(rest) and not has(rest[-1].children, Kind.SEPARATOR)


def _named(nodes: Nodes, reader: Grammar) -> Side:
    """V_{n,k} is the model's own, and has a value. A name with shifted sizes is no mere name."""
    head, span = nodes[0], span_of(nodes)
    if head.base == "V" and len(shapes.indices_of(head)) == 2:
        with reader.opened():
            indices = [reader.value(index, head) for index in shapes.indices_of(head)]
        return Side(span, sympy.Function("V")(*indices), has_operator=True)
    arguments = [node for brackets in nodes[1:] for node in _outside_subscripts(brackets.children)]
    if has([*descendants(head.children), *arguments], Kind.SIGN, Kind.RELATION):
        problem = "this is no mere name, since its sizes are shifted or it states an event"
        return Side(span, problem=head.error(problem), has_operator=True)
    return Side(span, is_name=True)


def _outside_subscripts(nodes: Nodes) -> list[Node]:
    inner = (
        x
        for node in nodes
        if node.kind is not Kind.NAME
        for x in _outside_subscripts(node.children)
    )
    return [*nodes, *inner]


def _decimal_places(nodes: Nodes) -> int | None:
    leaves = [node for node in descendants(nodes[:7]) if not node.is_a(Kind.BRACKETS, "{")]
    if len(nodes) > 6 or has(leaves[:2], Kind.BRACKETS):
        return None
    text = "".join(node.text for node in leaves if node.kind is not Kind.BRACKETS)
    is_one_number = sum(node.kind is Kind.NUMBER for node in leaves) in (1, 3)
    decimal = _DECIMAL.fullmatch(text) if is_one_number and len(text) < 20_000 else None
    return len(decimal[1]) - int(decimal[2] or 0) if decimal else None
