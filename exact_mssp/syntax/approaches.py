r"""One-sided limits, such as \sigma \uparrow 1 and \alpha \to 0^+."""

from __future__ import annotations

from exact_mssp.syntax import shapes
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes

_BY_ARROW, _BY_SIGN = {"up": "below", "down": "above"}, {"-": "below", "+": "above"}


def with_plain_arrows(nodes: Nodes) -> tuple[list[Node], list[str]]:
    """The nodes with → for each arrow and no one-sided marks, and the sides that those named."""
    kept, sides = list[Node](), list[str]()
    for node in nodes:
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
