"""In a sampler's step such as v^{(t+1)} ~ Beta(a, α^{(t)}), the iteration's marks say nothing."""

from __future__ import annotations

from exact_mssp.syntax import shapes, words
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, descendants


def without_iterations(nodes: Nodes) -> list[Node]:
    """Return the nodes without the marks of a sampler's iteration.

    A mark is one if what is drawn from a law has it, and its letter stands in marks alone.
    """
    is_drawn = len(nodes) > 4 and nodes[-2].text in words.LAWS and nodes[-3].kind is Kind.RELATION
    if (
        not is_drawn
        or nodes[0].kind is not Kind.NAME
        or not (letter := _letter_of_a_mark(nodes[1:]))
    ):
        return [*nodes]
    plain = _without(nodes, letter)
    return [*nodes] if any(node.text == letter for node in descendants(plain)) else plain


def _letter_of_a_mark(nodes: Nodes) -> str | None:
    is_raised = len(nodes) > 1 and nodes[0].kind is Kind.CARET
    brackets = shapes.bracketed_script(nodes[1:2]) if is_raised else None
    names = shapes.names_in(brackets.children) if brackets else []
    return names[0] if len(names) == 1 else None


def _without(nodes: Nodes, letter: str) -> list[Node]:
    kept, place = list[Node](), 0
    while place < len(nodes):
        node = nodes[place]
        has_a_mark = node.kind is Kind.NAME and _letter_of_a_mark(nodes[place + 1 :]) == letter
        kept.append(node._replace(children=node.children and _without(node.children, letter)))
        place += 3 if has_a_mark else 1
    return kept
