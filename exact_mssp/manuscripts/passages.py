"""Finds the passages of a manuscript that may state something."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from exact_mssp.checking.tables.cells import leaves
from exact_mssp.manuscripts.document import Document, Formula
from exact_mssp.syntax import notation
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Cursor, Kind, Node, Nodes, latex_of, span_of, split, stripped

_RELATIONS = {x for x, (kind, _) in notation.SIGNS.items() if kind is Kind.RELATION} | {
    *(r"\xrightarrow", r"\overset", r"\stackrel", r"\simiid", r"\iid")
} - {"~"}
_SHORTEST = 7
_WITH_PROBABILITY = re.compile(
    r"\b(?:(?P<new>new|unoccupied|empty)|existing|occupied|old) (?:table|cluster|species|class)"
    r"(?: \$\w\$)?,? with (?:a )?prob(?:ability)?(?: of| equal to)? ?$"
)
_THE_DRAW = re.compile(
    r"\$\(?(?P<ordinal>[nNi](?:[-+]1)?)\)?(?:\^ ?(?:th|st)\$|\$.?(?:th|st)) "
    r"(?:customer|observation)"
    r"|(?:[Cc]ustomer|[Oo]bservation) \$(?P<number>[nNi](?:[-+]1)?)\$"
)
_THE_SIZE = re.compile(
    r",? where \$?([a-z])\$? is the number of (?:people|customers|observations) (?:\w+ ){0,2}"
    r"(?:at|in) (?:that|this|the) (?:table|cluster)"
)
_REACH_OF_THE_DRAW = 600


class Excerpt(NamedTuple):
    """`span` is its place in the source, and `formula` the mathematics that it is part of."""

    passage: Passage
    span: Span
    formula: Formula


def excerpts_of(document: Document) -> Iterator[Excerpt]:
    for formula in document.formulas:
        if (text := _chance_in_words(document, formula)) is not None:
            yield Excerpt(Passage.of(text), formula.node.span, formula)
            continue
        for nodes in _equations(_lines_of(formula.node)):
            if len(leaves(nodes)) >= _SHORTEST and (_has_relation(nodes) or _is_a_list(nodes)):
                span = span_of(nodes)
                yield Excerpt(Passage(nodes, span), span, formula)


def _has_relation(nodes: Nodes) -> bool:
    return not _RELATIONS.isdisjoint(leaves(nodes))


def _is_a_list(nodes: Nodes) -> bool:
    """As the weights of a predictive rule are."""
    printed = leaves(nodes)
    return printed[0] == "(" and r"\ldots" in printed and printed.count(",") > 2


def _lines_of(display: Node) -> list[list[Node]]:
    """Inside any environments that only align them."""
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


def _equations(lines: list[list[Node]]) -> list[list[Node]]:
    """A line with a left side of its own starts a new one."""
    found: list[list[Node]] = []
    for line in lines:
        if not (printed := [text for text in leaves(line) if text != "&"]):
            continue
        goes_on = printed[0] in (*_RELATIONS, "+", "-", r"\times", r"\cdot")
        if found and (goes_on or not _has_relation(line) or not _has_relation(found[-1])):
            found[-1] += [Node(Kind.TOKEN, r"\\", line[0].span), *line]
        else:
            found.append(line)
    return found


def _chance_in_words(document: Document, formula: Formula) -> str | None:
    """For "customer i starts a new table with probability p", the same in symbols."""
    text, start = document.text, formula.start
    if not (event := _WITH_PROBABILITY.search(text, max(start - 80, 0), start)):
        return None
    draws = [*_THE_DRAW.finditer(text, max(start - _REACH_OF_THE_DRAW, 0), start)]
    species = re.search(r"_([a-z])", text[start : formula.stop])
    chance = latex_of(formula.node.children)
    size = _THE_SIZE.match(text, formula.stop)
    if size and not species:
        chance = re.sub(rf"(?<![A-Za-z\\]){size[1]}(?![A-Za-z])", "n_k", chance)
        species = re.search(r"_([a-z])", chance)
    if not draws or not (event["new"] or species):
        return None
    index = draws[-1]["ordinal"] or draws[-1]["number"]
    outcome = species[1] if species and not event["new"] else r"\text{new}"
    return rf"P(z_{{{index}}} = {outcome} \mid z_{{1:{index}-1}}) = {chance}"
