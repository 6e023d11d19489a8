"""Cuts a display into its equations, and finds the names in them, before anything is parsed."""

from __future__ import annotations

from exact_mssp.syntax import notation
from exact_mssp.syntax.tex.tree import Cursor, Kind, Node, Nodes, descendants, split, stripped

_RELATIONS = {x for x, (kind, _) in notation.SIGNS.items() if kind is Kind.RELATION} | {
    *(r"\xrightarrow", r"\overset", r"\stackrel", r"\simiid", r"\iid")
} - {"~"}
_OPENING, _CLOSING = ("(", "[", r"\{"), (")", "]", r"\}")


def tokens_of(nodes: Nodes) -> list[str]:
    return [x.text for x in descendants(nodes) if x.kind is Kind.TOKEN and not x.is_blank]


def has_relation(nodes: Nodes) -> bool:
    return not _RELATIONS.isdisjoint(tokens_of(nodes))


def equations_of(display: Node) -> list[list[Node]]:
    """A line with a left side of its own starts a new one."""
    found: list[list[Node]] = []
    for line in _lines_of(display):
        if not (printed := [text for text in tokens_of(line) if text not in ("&", r"\nonumber")]):
            continue
        goes_on = printed[0] in (*_RELATIONS, "+", "-", r"\times", r"\cdot")
        if found and (goes_on or not has_relation(line) or not has_relation(found[-1])):
            found[-1] += [Node(Kind.TOKEN, r"\\", line[0].span), *line]
        else:
            found.append(line)
    return found


def _lines_of(display: Node) -> list[list[Node]]:
    """Return its lines, inside any environments that only align them."""
    cursor = Cursor(display.children)
    for _ in range(notation.DISPLAY_ARGUMENTS.get(display.text.removesuffix("*"), 0)):
        cursor.argument()
    nodes = stripped(cursor.rest(), ".", ",")
    if len(nodes) == 1 and nodes[0].is_a(Kind.ENVIRONMENT, "aligned", "split", "gathered"):
        return _lines_of(nodes[0])
    lines = split(nodes, lambda node: node.is_a(Kind.TOKEN, r"\\"))[0]
    return [_without_its_skip(line) for line in lines]


def _without_its_skip(line: Nodes) -> list[Node]:
    cursor = Cursor(line)
    if line and line[0].text == "[":
        cursor.option()
    return stripped(cursor.rest())


def shorter_chains(equation: Nodes) -> list[list[Node]]:
    """Return it without its last side, without its last two, and so on down to one link."""
    depth, signs = 0, []
    for place, node in enumerate(equation):
        if node.kind is Kind.TOKEN:
            depth += (node.text in _OPENING) - (node.text in _CLOSING)
            signs += [place] if not depth and node.text in _RELATIONS else []
    return [stripped(equation[:place], "&", r"\\") for place in signs[:0:-1]]
