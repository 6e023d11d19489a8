"""In a statement that is given z_{-i}, the mark -i on a count says nothing more, and is dropped."""

from __future__ import annotations

from exact_mssp.syntax import shapes
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, descendants, has


def with_full_marks(nodes: Nodes, index: str = "") -> list[Node]:
    """Write z^{-} as z^{-i}, where i is the index of the first name that has one."""
    indexed = (x.children for x in descendants(nodes) if x.kind is Kind.NAME)
    letters = (x.text for own in indexed if (x := shapes.lone(own, Kind.NAME)))
    index, found = index or next(letters, "i"), list[Node]()
    for node in nodes:
        is_raised = [x.kind for x in found[-2:]] == [Kind.NAME, Kind.CARET]
        is_a_script = node.kind is Kind.NAME or (is_raised and node.kind is Kind.BRACKETS)
        if is_a_script and shapes.lone(node.children, Kind.SIGN, "-"):
            letter = Node(Kind.NAME, index, node.span, base=index)
            found.append(node._replace(children=[*node.children, letter]))
        else:
            found.append(
                node._replace(children=node.children and with_full_marks(node.children, index))
            )
    return found


def with_marks_apart(nodes: Nodes) -> list[Node]:
    r"""Write n_{k \setminus i} as n_{k, \setminus i}."""
    found = list[Node]()
    for node in nodes:
        children = with_marks_apart(node.children)
        if node.kind is Kind.NAME and [x.text for x in children[1::2]] == ["setminus"]:
            children.insert(1, Node(Kind.SEPARATOR, ",", node.span))
        found.append(node._replace(children=children) if children else node)
    return found


def with_the_others_given(nodes: Nodes) -> list[Node]:
    """Add z_{-i} to what a rule for z_i is given, if the rule's counts have the mark -i."""
    is_a_chance = len(nodes) > 1 and nodes[1].kind is Kind.BRACKETS and not has(nodes[:1], Kind.BAR)
    left = nodes[1].children if is_a_chance else nodes
    bar = next((place for place, x in enumerate(left) if x.kind is Kind.BAR), None)
    index = shapes.lone(left[0].children, Kind.NAME) if bar else None
    if not bar or not index or left[0].kind is not Kind.NAME or left_out_index(nodes):
        return [*nodes]
    scripts = (x for node in descendants(nodes) for x in shapes.items(node.children))
    if all(_index_in(script) != index.text for script in scripts):
        return [*nodes]
    draw, comma = left[0], Node(Kind.SEPARATOR, ",", left[bar].span)
    others = draw._replace(children=[Node(Kind.SIGN, "-", draw.span), index])
    whole = [*left[: bar + 1], others, comma, *left[bar + 1 :]]
    return [nodes[0], nodes[1]._replace(children=whole), *nodes[2:]] if is_a_chance else whole


def left_out_index(nodes: Nodes) -> str | None:
    """Return the i of a z_{-i} or z^{(-i)} that stands after a bar, if there is one."""
    is_given = False
    for place, node in enumerate(nodes):
        is_given = _is_given(node, is_given)
        if is_given and node.kind is Kind.NAME:
            if index := _index_in(node.children) or _raised_index(nodes[place + 1 :]):
                return index
        elif index := left_out_index(node.children):
            return index
    return None


def without_marks(nodes: Nodes, index: str) -> list[Node]:
    """Return the nodes without the mark -i. After a bar it stays, always as a subscript."""
    kept, is_given, skipped = list[Node](), False, 0
    for place, node in enumerate(nodes):
        is_given = _is_given(node, is_given)
        if skipped:
            skipped -= 1
        elif node.kind is not Kind.NAME:
            kept.append(node._replace(children=without_marks(node.children, index)))
        else:
            skipped = 2 if _raised_index(nodes[place + 1 :]) == index else 0
            kept.append(_unmarked(node, index, is_given, is_marked=bool(skipped)))
    return kept


def as_a_number(nodes: Nodes, index: str) -> Span | None:
    """Return the first place where the index is computed with, as in i - 1 or j < i."""
    for place, node in enumerate(nodes):
        beside = nodes[max(place - 1, 0) : place + 2]
        if node.kind is not Kind.NAME:
            if found := as_a_number(node.children, index):
                return found
        elif node.text == index and any(map(_computes, beside)):
            return node.span
    return None


def _computes(node: Node) -> bool:
    return node.is_a(Kind.SIGN, "+", "-") or node.is_a(Kind.RELATION, "<", ">")


def _is_given(node: Node, was_given: bool) -> bool:
    return node.kind is Kind.BAR or (was_given and not node.is_a(Kind.RELATION, "~", "∝", "=="))


def _unmarked(name: Node, index: str, is_given: bool, is_marked: bool) -> Node:
    others = [item for item in shapes.items(name.children) if item and _index_in(item) != index]
    is_marked = is_marked or any(_index_in(item) == index for item in shapes.items(name.children))
    if not is_marked:
        return name
    if is_given and not others:
        minus = [Node(Kind.SIGN, "-", name.span), Node(Kind.NAME, index, name.span, base=index)]
        return name._replace(text=f"{name.base}_-{index}", children=minus)
    comma = Node(Kind.SEPARATOR, ",", name.span)
    subscript = [node for item in others for node in (comma, *item)][1:]
    spelled = "".join(node.text for node in subscript)
    return name._replace(
        text=f"{name.base}_{spelled}" if spelled else name.base, children=subscript
    )


def _raised_index(following: Nodes) -> str | None:
    is_raised = len(following) > 1 and following[0].kind is Kind.CARET
    return _index_in(following[1:2]) if is_raised else None


def _index_in(script: Nodes) -> str | None:
    while len(script) == 1 and script[0].is_a(Kind.BRACKETS, "{", "("):
        script = script[0].children
    if len(script) != 2 or not (script[0].is_a(Kind.SIGN, "-") or script[0].text == "setminus"):
        return None
    inner = script[1].children if script[1].is_a(Kind.BRACKETS, "(") else script[1:]
    letter = shapes.lone(inner, Kind.NAME)
    return letter.text if letter else None
