"""Cuts a display into its equations, and finds the names in them, before anything is parsed."""

from __future__ import annotations

from exact_mssp.syntax import notation
from exact_mssp.syntax.tex.tree import (
    Cursor,
    Kind,
    Node,
    Nodes,
    descendants,
    span_of,
    split,
    stripped,
)

_RELATIONS = {x for x, (kind, _) in notation.SIGNS.items() if kind is Kind.RELATION} | {
    *(r"\xrightarrow", r"\overset", r"\stackrel", r"\simiid", r"\iid")
} - {"~"}
_ONLY_IN_MATH = ("^", r"\frac", r"\dfrac", r"\sum", r"\prod", r"\alpha", r"\theta", r"\mid")
_OF_TEXT = ("document", "raw", "frame", "figure", "table")
_ALIGNING = {*notation.DISPLAYS} - {"matrix", "smallmatrix"}
_OF_A_BRACE = (r"\left", r"\{", r"\right")
_DRAWN = {r"\sim", r"\simiid", r"\iid"}
_INTERTEXT = (r"\intertext", r"\shortintertext")
_OPERATIONS = ("+", "-", r"\times", r"\cdot")
_OF_ONE_LINE = ("$", "equation", "equation*", "displaymath")
_OPENING, _CLOSING = ("(", "[", r"\{"), (")", "]", r"\}")


def tokens_of(nodes: Nodes) -> list[str]:
    return [x.text for x in descendants(nodes) if x.kind is Kind.TOKEN and not x.is_blank]


def has_relation(nodes: Nodes) -> bool:
    return not _RELATIONS.isdisjoint(tokens_of(nodes))


def is_a_display(node: Node) -> bool:
    """Return whether the node is an environment that displays mathematics.

    An unknown environment is one if it has mathematics, and no dollar around that.
    """
    if node.kind is not Kind.ENVIRONMENT:
        return False
    if node.text.removesuffix("*") in notation.WHOLE_DISPLAYS:
        return True
    if node.text in _OF_TEXT or any(x.kind is Kind.MATH for x in node.children):
        return False
    own = {x.text for x in node.children if x.kind is Kind.TOKEN}
    has_a_display = any(x.text.removesuffix("*") in notation.WHOLE_DISPLAYS for x in node.children)
    return not (has_a_display or own.isdisjoint(_RELATIONS) or own.isdisjoint(_ONLY_IN_MATH))


def with_its_sequels(formula: Node, cursor: Cursor) -> Node:
    """Return a formula joined to those that go on from it, as in $a$ = $b$ and $$a = b$$ $$= c$$.

    They are taken from the cursor.
    """
    parts = [formula]
    while (step := _sequel_of(parts[-1], cursor)) is not None:
        parts += step
    if len(parts) == 1:
        return formula
    nodes = [x for part in parts for x in (part.children or [part])]
    return formula._replace(span=formula.span.through(parts[-1].span), children=nodes)


def _sequel_of(formula: Node, cursor: Cursor) -> list[Node] | None:
    """Take the sign or the line break after a formula, and the formula that goes on from it."""
    ahead = Cursor(cursor.nodes)
    ahead.place = cursor.place
    ahead.skip_blanks()
    sign = ahead.accept(Kind.TOKEN, "=", "+")
    ahead.skip_blanks()
    other = ahead.peek()
    if other is None or other.kind not in (Kind.MATH, Kind.ENVIRONMENT):
        return None
    is_alike = other.text == formula.text or {other.text, formula.text} <= {*_OF_ONE_LINE}
    if not is_alike or other.span.source is not formula.span.source:
        return None
    own, others = (
        [text for text in tokens_of(_without_labels(x.children)) if text != "&"]
        for x in (formula, other)
    )
    if not own or not others:
        return None
    signs = [x.text for x in other.children if x.kind is Kind.TOKEN]  # Not those in scripts.
    is_a_term = others[0] in _OPERATIONS and _RELATIONS.isdisjoint(signs)
    if not (sign or is_a_term or others[0] in _RELATIONS or own[-1] in (*_RELATIONS, "+")):
        return None
    cursor.place = ahead.place + 1
    return [sign or Node(Kind.TOKEN, r"\\", other.span), other]


def parts_of_a_display(display: Node) -> list[tuple[Node, Nodes]]:
    r"""Return the parts that \intertext cuts a display into, each with the words after it."""
    runs, _ = split(display.children, lambda node: node.is_a(Kind.TOKEN, *_INTERTEXT))
    if len(runs) == 1:
        return [(display, ())]
    cursors = [*map(Cursor, runs)]
    words = [*(cursor.argument() for cursor in cursors[1:]), ()]
    parts = [stripped(cursor.rest()) or [display._replace(children=())] for cursor in cursors]
    return [(display._replace(span=span_of(x), children=x), y) for x, y in zip(parts, words)]


def equations_of(display: Node) -> list[list[Node]]:
    """Return a display's equations. A line with a left side of its own starts a new one."""
    found: list[list[Node]] = []
    for line in _lines_of(display):
        if not (printed := [text for text in tokens_of(_without_labels(line)) if text != "&"]):
            continue
        goes_on = printed[0] in (*_RELATIONS, *_OPERATIONS)
        if found and (goes_on or not has_relation(line) or not has_relation(found[-1])):
            found[-1] += [Node(Kind.TOKEN, r"\\", line[0].span), *line]
        else:
            found.append(line)
    return found


def _lines_of(display: Node) -> list[list[Node]]:
    """Return a display's lines, inside any environments that only align them."""
    name, cursor = display.text.removesuffix("*"), Cursor(display.children)
    if name in notation.CASES_WITH_A_LEFT_SIDE:
        left = cursor.argument()
        return [[*left, display._replace(text="cases", children=cursor.rest())]]
    notation.skip_arguments(name, cursor)
    nodes = stripped(cursor.rest(), ".", ",")
    if system := _rows_in_a_brace(nodes):
        return system
    inner = [
        x for x in nodes if x.kind is Kind.ENVIRONMENT and x.text.removesuffix("*") in _ALIGNING
    ]
    if inner and not tokens_of(_without_labels([x for x in nodes if x not in inner])):
        return [line for each in inner for line in _lines_of(each)]
    lines = split(nodes, lambda node: node.is_a(Kind.TOKEN, r"\\"))[0]
    return [_without_its_skip(line) for line in lines]


def _rows_in_a_brace(nodes: Nodes) -> list[list[Node]]:
    """Return the rows of a display that only gathers the lines of a model, each with its ~."""
    own = [x for x in _without_labels(nodes) if not x.is_blank and x.text not in _OF_A_BRACE]
    if len(own) != 1 or own[0].kind is not Kind.ENVIRONMENT:
        return []
    cursor = Cursor(own[0].children)
    notation.skip_arguments(own[0].text.removesuffix("*"), cursor)
    rows = [stripped(x) for x in split(cursor.rest(), lambda x: x.is_a(Kind.TOKEN, r"\\"))[0]]
    is_drawn = [not _DRAWN.isdisjoint(tokens_of(row)) for row in rows if row]
    return [row for row in rows if row] if all(is_drawn) else []


def _without_labels(nodes: Nodes) -> list[Node]:
    cursor, kept = Cursor(nodes), []
    while cursor:
        node = cursor.take()
        for _ in range(notation.INVISIBLE.get(node.text, 0)):
            cursor.argument()
        kept += [] if node.text in (*notation.INVISIBLE, ".", ",") else [node]
    return kept


def _without_its_skip(line: Nodes) -> list[Node]:
    cursor = Cursor(line)
    if line and line[0].text == "[":
        cursor.option()
    return stripped(cursor.rest())


def shorter_chains(equation: Nodes) -> list[list[Node]]:
    """Return a chain without its last side, without its last two, and so on down to one link."""
    depth, signs = 0, []
    for place, node in enumerate(equation):
        if node.kind is Kind.TOKEN:
            depth += (node.text in _OPENING) - (node.text in _CLOSING)
            signs += [place] if not depth and node.text in _RELATIONS else []
    return [stripped(equation[:place], "&", r"\\") for place in signs[:0:-1]]
