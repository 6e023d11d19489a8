"""Questions about the shape of some nodes."""

from __future__ import annotations

import itertools

from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, descendants, has, split_at

ROUND_OR_SQUARE = ("(", "[", r"\{")


def unbraced(nodes: Nodes) -> Nodes:
    """Return the nodes without the braces of a script or an argument."""
    while len(nodes) == 1 and nodes[0].is_a(Kind.BRACKETS, "{"):
        if has(nodes[0].children, Kind.INFIX):
            break
        nodes = nodes[0].children
    return nodes


def lone(nodes: Nodes, kind: Kind, *texts: str) -> Node | None:
    """Return the only node, if there is just one and it is of this kind."""
    nodes = unbraced(nodes)
    return nodes[0] if len(nodes) == 1 and nodes[0].is_a(kind, *texts) else None


def items(nodes: Nodes) -> list[list[Node]]:
    """Return what stands between the commas."""
    return split_at(nodes, Kind.SEPARATOR)[0]


def has_condition(nodes: Nodes) -> bool:
    while len(nodes) == 1 and nodes[0].kind is Kind.BRACKETS:
        nodes = nodes[0].children
    return has(nodes, Kind.RELATION)


def is_margin(node: Node) -> bool:
    return node.is_a(Kind.TIMES, "·") or node.kind is Kind.STOP


def is_word(node: Node, *texts: str) -> bool:
    """Return whether the node is a word of prose, or one of these words."""
    return node.kind is Kind.NAME and node.is_word and (not texts or node.text.lower() in texts)


def is_fraction(node: Node) -> bool:
    parts = node.children if node.is_a(Kind.BRACKETS, "{") else [node]
    return any(x.kind in (Kind.PAIRED, Kind.INFIX) and x.text == "frac" for x in parts)


def is_fraction_of_numbers(node: Node) -> bool:
    leaves = [
        x.kind for x in descendants(node.children) if x.kind not in (Kind.BRACKETS, Kind.INFIX)
    ]
    return is_fraction(node) and leaves == [Kind.NUMBER, Kind.NUMBER]


def bracketed_script(script: Nodes) -> Node | None:
    """Return the brackets that a script prints in, if any.

    Such scripts rise for some authors, and fall for others.
    """
    if len(script) == 1 and script[0].is_a(Kind.BRACKETS, "("):  # In plain text they only group.
        return None
    return lone(script, Kind.BRACKETS, "(", "[")


def indices_of(name: Node) -> list[Nodes]:
    r"""Return the indices in a name's subscript, such as j,d or jd or \bullet d or i+1."""
    subscript = name.children
    if has(subscript, Kind.SEPARATOR):
        return [*items(subscript)]
    if all(x.kind in (Kind.NAME, Kind.NUMBER) or is_margin(x) for x in subscript):
        return [[node] for node in subscript]
    return [subscript]


def subscript_letters(name: Node) -> list[str]:
    """Return the letters of a name's indices, or none unless each index is one letter."""
    letters = [lone(index, Kind.NAME) for index in indices_of(name)]
    return [x.text for x in letters if x] if all(x and not x.children for x in letters) else []


def names_in(nodes: Nodes) -> list[str]:
    return [node.text for node in descendants(nodes) if node.kind is Kind.NAME]


def index_letters(nodes: Nodes) -> set[str]:
    """Return the letters that stand below a sign or a bracket, or in a differential."""
    found = {node.text.partition("_")[0] for node in nodes if node.kind is Kind.DIFFERENTIAL}
    for mark, script in itertools.pairwise(nodes):
        if mark.kind is Kind.UNDERSCORE:
            found |= {x.base.removesuffix("bold") for x in descendants([script]) if x.base}
    return found.union(*(index_letters(node.children) for node in nodes))


def head_of(nodes: Nodes) -> tuple[Node, tuple[str, ...]] | None:
    """Return the name and the arguments in a, V_{n,k} or G(x, y); None for anything else."""
    if not nodes or nodes[0].kind is not Kind.NAME or len(nodes) > 2:
        return None
    if len(nodes) == 1:
        return nodes[0], ()
    if not nodes[1].is_a(Kind.BRACKETS, *ROUND_OR_SQUARE):
        return None
    arguments = [lone(item, Kind.NAME) for item in items(nodes[1].children)]
    return (nodes[0], tuple(x.text for x in arguments if x)) if all(arguments) else None


def is_an_initial_segment(nodes: Nodes) -> bool:
    """Return whether the nodes are [n], which stands for the numbers from 1 to n."""
    group = lone(nodes, Kind.BRACKETS, "[")
    return group is not None and len(items(group.children)) == 1
