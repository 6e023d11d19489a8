r"""Other ways to write a limit: \sigma \uparrow 1, \alpha \to 0^+ and n \gg 1."""

from __future__ import annotations

from exact_mssp.syntax import shapes
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, split_at

_MUCH = ("≫", "≪")
_BY_ARROW, _BY_SIGN = {"up": "below", "down": "above"}, {"-": "below", "+": "above"}


def with_plain_arrows(nodes: Nodes) -> tuple[list[Node], list[str]]:
    """Return the nodes with → for each arrow and no one-sided marks, and the sides they named."""
    kept, sides = list[Node](), list[str]()
    for node in _as_a_limit(nodes):
        sign = shapes.lone([node], Kind.SIGN) if kept and kept[-1].kind is Kind.CARET else None
        if sign:
            kept.pop()
            sides.append(_BY_SIGN[sign.text])
        elif node.kind is Kind.ARROW:
            kept.append(Node(Kind.RELATION, "→", node.span))
            sides.append(_BY_ARROW[node.text])
        else:
            kept.append(node)
    return kept, sides


def _as_a_limit(nodes: Nodes) -> Nodes:
    """Rewrite a condition with ≫ or ≪ as a limit.

    n ≫ α and α ≪ n say that n → ∞, and α ≪ 1 that α → 0.
    """
    sides, signs = split_at(nodes, Kind.RELATION)
    if len(signs) != 1 or signs[0].text not in _MUCH:
        return nodes
    large, small = sides if signs[0].text == "≫" else sides[::-1]
    arrow = signs[0]._replace(text="→")
    if shapes.lone(large, Kind.NAME):
        return [*large, arrow, Node(Kind.NAME, "oo", arrow.span, base="oo")]
    if shapes.lone(small, Kind.NAME) and shapes.lone(large, Kind.NUMBER):
        return [*small, arrow, Node(Kind.NUMBER, "0", arrow.span)]
    return nodes


def check_is_exact(sign: Node) -> None:
    if sign.text in _MUCH:
        raise sign.error(f"{sign.text} has no exact meaning, but as a condition on one letter")
