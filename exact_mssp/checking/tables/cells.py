"""What a table's cell says, without its typesetting and its footnote marks."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterator

from exact_mssp.errors import InputError
from exact_mssp.syntax import notation
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.tex.expansion import TABULARS
from exact_mssp.syntax.tex.tabular import TabularCell
from exact_mssp.syntax.tex.tree import (
    Cursor,
    Kind,
    Node,
    Nodes,
    descendants,
    letters_of,
    split,
    stripped,
)
from exact_mssp.terms.names import GREEK, spelled_out

_STARS = (r"\star", r"\ast", "*")
_SIGNS = (*_STARS, r"\dagger", r"\ddagger", r"\dag", r"\ddag", r"\S", r"\P", "†", "‡")
_ROOM = (" ", "\n", "~", r"\,", r"\;", r"\!", "\\ ", r"\quad", r"\qquad")
# What prints nothing of a cell's content, with the number of its arguments.
_LAYOUT = {
    **dict.fromkeys((r"\tnote", r"\footnote", r"\label", r"\cellcolor", r"\color"), 1),
    **dict.fromkeys((r"\cite", r"\citep", r"\citet"), 1),
    **dict.fromkeys((r"\tiny", r"\scriptsize", r"\footnotesize", r"\small", r"\normalsize"), 0),
    **dict.fromkeys((r"\large", r"\Large", r"\centering", r"\raggedright", r"\strut"), 0),
    **dict.fromkeys((r"\xspace", r"\bfseries", r"\footnotemark"), 0),
    r"\rule": 2,
}
# What prints its last argument, with the number of those before it.
_BOXES = {
    **dict.fromkeys((r"\makecell", r"\shortstack", r"\thead", r"\mbox"), 0),
    **dict.fromkeys((r"\scalebox", r"\textcolor", r"\parbox"), 1),
    **dict.fromkeys((r"\multirow", r"\resizebox"), 2),
}
_FONTS = (
    *(*notation.UPRIGHT, *notation.SIZES, *notation.FONT_SWITCHES, r"\emph", r"\texttt", r"\bm"),
    *(r"\mathbf", r"\mathbb", r"\mathcal", r"\boldsymbol", r"\boldmath", r"\it", r"\sc", r"\em"),
    *(r"\itshape", r"\scshape", r"\displaystyle", r"\newline", r"\hfil", r"\hfill"),
)
OPERATORS = ("+", "-", "*", "/", r"\cdot", r"\times", r"\div")
_NOTHING = re.compile(r"(?:[\s—–-]|texte[mn]dash|n/?a)*")


def without_layout(nodes: Nodes) -> list[Node]:
    cursor, kept = Cursor(nodes), list[Node]()
    while cursor:
        node = cursor.take()
        if node.is_a(Kind.TOKEN, *_LAYOUT, *_BOXES):
            if _LAYOUT.get(node.text) != 0 or node.text == r"\footnotemark":
                cursor.option()
            for _ in range((_LAYOUT | _BOXES)[node.text]):
                cursor.argument()
                if node.text in _BOXES:
                    cursor.option()
        elif node.is_a(Kind.TOKEN, r"\textsuperscript"):
            raised = Node(Kind.BRACES, "{", node.span, cursor.argument())
            kept.append(Node(Kind.MATH, "$", node.span, [node._replace(text="^"), raised]))
        elif node.is_a(Kind.ENVIRONMENT, *TABULARS):
            lines = node.children[TABULARS[node.text] :]
            kept.append(Node(Kind.BRACES, "{", node.span, without_layout(lines)))
        else:
            kept.append(node._replace(children=without_layout(node.children)))
    return kept


def content(nodes: Nodes) -> list[Node]:
    kept = stripped(without_layout(nodes), "~")
    while len(kept) == 1 and kept[0].kind is Kind.BRACES:
        kept = stripped(kept[0].children, "~")
    return kept


def leaves(nodes: Nodes) -> list[str]:
    """Return the tokens that print something."""
    tokens = (node.text for node in descendants(nodes) if node.kind is Kind.TOKEN)
    return [text for text in tokens if text not in (*_ROOM, *_FONTS)]


def are_signs(script: Nodes) -> bool:
    return bool(leaves(script)) and all(text in (*_SIGNS, ",") for text in leaves(script))


def _final_script(nodes: Nodes) -> tuple[list[Node], Nodes] | None:
    """Return what stands before a final superscript, and that superscript; or None."""
    rest, script = stripped(stripped(nodes)[:-1]), stripped(nodes)[-1:]
    if not rest or rest[-1].text != "^":
        return None
    before = stripped(rest[:-1], *_ROOM)
    is_on_nothing = bool(before) and before[-1].kind is Kind.BRACES and not before[-1].children
    return (before[:-1] if is_on_nothing else before), script


def _ends_in_a_letter(nodes: Nodes) -> bool:
    r"""Return whether the nodes end in a letter.

    \alpha_0 and {\alpha} do, and \frac{1}{a} does not.
    """
    if len(nodes) > 2 and nodes[-2].text == "_":
        nodes = nodes[:-2]
    if not nodes or (nodes[-1].children and len(nodes) > 1 and nodes[-2].children):
        return False
    name = spelled_out(letters_of(nodes[-1:]))
    return name in GREEK or (len(name) == 1 and name.isalpha())


def without_final_sign(nodes: Nodes) -> list[Node]:
    r"""Return the nodes without a final star or dagger.

    A star on a letter stays, for it makes a name: \alpha^*.
    """
    nodes = stripped(nodes, "~")
    if (found := _final_script(nodes)) and are_signs(found[1]):
        is_a_name = leaves(found[1])[0] in _STARS and _ends_in_a_letter(found[0])
        return nodes if is_a_name else found[0]
    if nodes and nodes[-1].children:
        inner = without_final_sign(nodes[-1].children)
        return stripped([*nodes[:-1], nodes[-1]._replace(children=inner)] if inner else nodes[:-1])
    return nodes


def detached_mark(node: Node) -> str:
    """Return the text of a superscript in mathematics of its own, as in HDP$^a$; else nothing."""
    found = _final_script(node.children) if node.kind is Kind.MATH else None
    return "".join(x for x in leaves(found[1]) if x not in "()") if found and not found[0] else ""


def _are_letters(mark: str) -> bool:
    return re.fullmatch("[a-z](,[a-z])*", mark) is not None


def words(nodes: Nodes, marks: Collection[str] = ()) -> str:
    """Return a label or a heading as plain words. A command that prints is kept as its name."""
    nodes = without_final_sign(content(nodes))
    if nodes and (_are_letters(mark := detached_mark(nodes[-1])) or mark in marks):
        nodes.pop()
    text = ""
    for token in _printed(nodes):
        if token in (*_ROOM, r"\\"):
            text += " "
        elif token.startswith("\\") and token[1:].isalpha() and text[-1:].isalnum():
            text += f" {token[1:]}"
        else:
            text += token.removeprefix("\\")
    return " ".join(text.replace("--", "-").split()).rstrip("*†‡ ")


def _printed(nodes: Nodes) -> Iterator[str]:
    cursor = Cursor(nodes)
    while cursor:
        node = cursor.take()
        if node.text == "^" and are_signs(cursor.nodes[cursor.place : cursor.place + 1]):
            cursor.take()
        elif node.kind is not Kind.TOKEN:
            yield from _printed(node.children)
        elif node.text not in (*_FONTS, "$"):
            yield node.text
            if node.text[1:].isalpha() and cursor and cursor.nodes[cursor.place].text.isalnum():
                yield " "


def key(label: str) -> str:
    """Return the plain form of a label, by which labels are matched."""
    plain = words(Passage.of(label).tree) if "\\" in label or "$" in label else label
    return "".join(map(spelled_out, plain)).lower().replace(" ", "")


def is_blank(nodes: Nodes) -> bool:
    return _NOTHING.fullmatch(words(nodes).lower()) is not None


def starts_open(nodes: Nodes) -> bool:
    """Return whether the nodes go on from something before them."""
    return any(text in (*OPERATORS, ")", "]", ",", ";", "^") for text in leaves(nodes)[:1])


def ends_open(nodes: Nodes) -> bool:
    return any(text in (*OPERATORS, "(", "[", ",", ";") for text in leaves(nodes)[-1:])


def as_mathematics(nodes: Nodes) -> list[Node]:
    """Return the nodes as one piece of mathematics, whether written in one, several or none."""
    joined: list[Node] = []
    for node in nodes:
        if node.kind is Kind.MATH:
            blank = Node(Kind.TOKEN, " ", node.span)
            joined += [blank, *node.children, blank]
        else:
            joined.append(node._replace(children=as_mathematics(node.children)))
    return joined


def formula(cell: TabularCell, names: Collection[str], marks: Collection[str]) -> Passage:
    """Return the formula in a cell, without its layout and its footnote marks.

    `marks` are those that head the table's notes.
    """
    nodes = _without_footnote_mark(without_final_sign(content(cell.nodes)), names, marks)
    _refuse_prose(nodes)
    return Passage(as_mathematics(nodes), cell.span)


def _without_footnote_mark(nodes: Nodes, names: Collection[str], marks: Collection[str]) -> Nodes:
    """Return the nodes without a final footnote mark, or raise an error if that is in doubt.

    A final superscript outside the formula's own mathematics may be an exponent or a mark.
    """
    if len(nodes) < 2 or not (mark := detached_mark(nodes[-1])):
        return nodes
    if _are_letters(mark) and mark not in names:
        return nodes[:-1]
    if re.fullmatch(r"\w+(,\w+)*", mark) and (mark in marks or nodes[-2].text != ")"):
        raise InputError(
            f"the final {mark} may be an exponent or a footnote mark; "
            r"put an exponent inside the formula's $...$, and write a mark with \tnote"
        )
    return nodes


def _refuse_prose(nodes: Nodes) -> None:
    """Raise an error if the cell has several parts, or a dash.

    Outside mathematics a blank parts two things, as in 0.33 (0.01), and -- is a dash.
    """
    if "--" in "".join(node.text for node in nodes):
        raise InputError("-- prints as a dash; write a minus sign inside $...$")
    has_mathematics = any(node.kind is Kind.MATH for node in descendants(nodes))
    if not has_mathematics and any(text.startswith("\\") for text in leaves(nodes)):
        return  # The column itself is in math mode.
    parts = [x for x in split(nodes, lambda node: node.is_a(Kind.TOKEN, *_ROOM))[0] if leaves(x)]
    for before, after in itertools.pairwise(parts):
        if not ends_open(before) and not starts_open(after):
            raise InputError("the cell has several parts; write one formula inside one $...$")
    for node in nodes:
        if node.kind is Kind.BRACES:
            _refuse_prose(node.children)
