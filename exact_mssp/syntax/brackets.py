"""Pairs brackets and bars, and refuses braces that a writer meant as brackets."""

from __future__ import annotations

import re

from exact_mssp.syntax.tex.tree import Kind, Node, Nodes

DEEPEST = 40
_ENDS_VALUE = (
    *(Kind.NUMBER, Kind.NAME, Kind.DIFFERENTIAL, Kind.BRACKETS, Kind.FACTORIAL),
    *(Kind.PAIRED, Kind.ROOT),
)
_STARTS_VALUE = (Kind.NUMBER, Kind.NAME, Kind.BRACKETS, Kind.PAIRED, Kind.ROOT, Kind.INDICATOR)
_BETWEEN_PARTS = (Kind.SEPARATOR, Kind.INFIX, Kind.RELATION, Kind.ARROW, Kind.GAP, Kind.STOP)
_SUFFIXES = (Kind.CARET, Kind.UNDERSCORE, Kind.FACTORIAL)


def with_brackets(nodes: Nodes) -> list[Node]:
    """Return the nodes with each pair of brackets or bars made one node.

    A bar that has no partner stays, and means "given".
    """
    levels: list[list[Node]] = [[]]
    for place, node in enumerate(nodes):
        if node.kind is Kind.OPEN and not _opens_rows(nodes, place):
            levels.append([node])
            if len(levels) > DEEPEST:
                raise node.error("the formula is nested too deeply")
        elif node.kind is Kind.CLOSE and not (place and _opens_rows(nodes, place - 2)):
            if len(levels) == 1:
                raise node.error("this bracket closes nothing of its kind")
            opening, *content = levels.pop()
            if opening.text != node.text:
                opening = _half_open_interval(levels[-1], opening, node)
            levels[-1].append(_enclosed(opening, content, node))
        elif node.kind not in (Kind.OPEN, Kind.CLOSE):
            levels[-1].append(node)
    if len(levels) > 1:
        raise levels[-1][0].error("this bracket is never closed")
    return _finished(levels[0])


def _half_open_interval(before: Nodes, opening: Node, closing: Node) -> Node:
    """Return the opening of an interval as in σ ∈ [0, 1); any other mismatch is an error."""
    ends = {("[", "("): "[)", ("(", "["): "(]"}.get((opening.text, closing.text))
    if not ends or not before or not before[-1].is_a(Kind.RELATION, "∈"):
        raise closing.error("this bracket closes nothing of its kind")
    return opening._replace(text=ends)


def _opens_rows(nodes: Nodes, place: int) -> bool:
    """Return whether the node at this place is the brace of some cases."""
    pair = nodes[place : place + 2] if place >= 0 else ()
    return len(pair) == 2 and pair[0].is_a(Kind.OPEN, r"\{") and pair[1].kind is Kind.ROWS


def _enclosed(opening: Node, content: Nodes, closing: Node) -> Node:
    span = opening.span.through(closing.span)
    if opening.kind is Kind.BAR and (name := _bold_name(_visible(content))):
        return Node(Kind.NAME, f"#{name}", span, base=f"#{name}")  # The length of a vector.
    text = "|" if opening.kind is Kind.BAR else opening.text
    return Node(Kind.BRACKETS, text, span, _finished(content))


def _bold_name(nodes: Nodes) -> str:
    is_bold = len(nodes) == 1 and nodes[0].kind is Kind.NAME and nodes[0].text.endswith("bold")
    return nodes[0].text.removesuffix("bold") if is_bold else ""


def _finished(nodes: Nodes) -> list[Node]:
    paired = _with_bars_paired(nodes)
    openings = []
    for place, node in enumerate(paired):
        if node.is_a(Kind.HIDDEN_BRACE, "{"):
            openings.append(place)
        elif node.kind is Kind.HIDDEN_BRACE and openings:
            first = openings.pop()
            parts = (
                paired[max(first - 6, 0) : first],
                paired[first:place],
                paired[place : place + 6],
            )
            if _would_differ_as_brackets(*map(_visible, parts)):
                raise node.error(
                    "braces do not print, so these group nothing; write ( ) or drop them"
                )
    return _visible(paired)


def _visible(nodes: Nodes) -> list[Node]:
    return [node for node in nodes if node.kind is not Kind.HIDDEN_BRACE]


def _with_bars_paired(nodes: Nodes) -> list[Node]:
    """Return the nodes with each pair of bars made one node.

    No pair of bars has a relation or a comma between them.
    """
    found: list[Node] = []
    openings: list[int] = []
    for node in nodes:
        if node.kind in (Kind.RELATION, Kind.SEPARATOR):
            openings.clear()
        elif node.kind is Kind.BAR and node.text != "given":
            ends_value = bool(openings) and _visible(found[openings[-1] :])[-1].kind in _ENDS_VALUE
            if openings and (node.text == "right" or (node.text == "|" and ends_value)):
                first = openings.pop()
                found[first:] = [_enclosed(found[first], found[first + 1 :], node)]
                continue
            openings.append(len(found))
        found.append(node)
    return found


# An outline has a character for each node, and x for a value.
_OUTLINE = {
    Kind.SIGN: "+",
    Kind.TIMES: "*",
    Kind.DIVIDE: "/",
    Kind.CARET: "^",
    Kind.UNDERSCORE: "_",
    Kind.FACTORIAL: "!",
    Kind.SEPARATOR: ",",
    Kind.RELATION: ",",
    Kind.BIG: "B",
}
_ONE_FACTOR = re.compile(r"\+?(x|F(\^x)?x)([\^_]x|!)*")
_BIG_SIGN = re.compile(r"B([\^_]x)*")
_SUM = re.compile(r"[x!]\+")


def _would_differ_as_brackets(before: Nodes, inside: Nodes, after: Nodes) -> bool:
    outline = "".join(_OUTLINE.get(node.kind, "x") for node in inside)
    if "x" not in outline:
        return False
    if inside[0].is_word or inside[0].base == "Gamma":
        outline = "F" + outline[1:] if len(inside) > 1 and outline[1] in "x^" else outline
    previous = before[-1].kind if before else Kind.SEPARATOR
    following = after[0].kind if after else Kind.SEPARATOR
    has_suffix = following in _SUFFIXES
    is_divisor = Kind.DIVIDE in [x.kind for x in before[-2 if previous is Kind.SIGN else -1 :]]
    has_whole_sum = "B" in outline and not _BIG_SIGN.fullmatch(outline)
    if has_whole_sum and following in (*_STARTS_VALUE, Kind.TIMES, Kind.DIVIDE):
        return True  # The braces would end the sum or product, which in print goes on.
    if _SUM.search(outline):
        is_added = previous is Kind.SIGN and before[-1].text == "+" and not is_divisor
        starts_freely = is_added or previous in _BETWEEN_PARTS
        return has_suffix or not (starts_freely and following in (Kind.SIGN, *_BETWEEN_PARTS))
    if outline.startswith("+") and (has_suffix or previous in _ENDS_VALUE):
        return True
    return (has_suffix or is_divisor) and not _ONE_FACTOR.fullmatch(outline)
