"""Reads what stands between commas: values, events, conditions, phrases, and runs with dots."""

from __future__ import annotations

import itertools
from typing import Any

import sympy

from exact_mssp.syntax import dots, shapes, words
from exact_mssp.syntax.approaches import check_is_exact
from exact_mssp.syntax.notation import CONNECTIVES
from exact_mssp.syntax.reader import Reader
from exact_mssp.syntax.shapes import ROUND_OR_SQUARE
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, has, split, split_at
from exact_mssp.terms.discrete import Indicator
from exact_mssp.terms.written import Listed, Relation, Run, Words

_SYMPY_RELATIONS = ("==", "!=", "<", "<=", ">", ">=")
_NEEDS_A_CONDITION = "an indicator needs a condition, such as n_i = 1"
WORDS_FOR_A_VALUE = "words stand where a value is expected"


def read_list(reader: Reader, nodes: Nodes, place: Node) -> list[sympy.Expr]:
    """Read a list of items. A chain such as 1 ≤ k ≤ n gives a comparison for each sign."""
    values: list[Any] = []
    for item in shapes.items(nodes):
        for piece in _cut_at_dots(item):
            is_dots = shapes.lone(piece, Kind.DOTS)
            values += [is_dots] if is_dots else read_item(reader, piece, place)
    return _with_ranges(values)


def _cut_at_dots(item: Nodes) -> list[Nodes]:
    r"""Split an item at dots that lack their comma, as authors write X_1, \ldots X_n."""
    if [x.kind for x in item] == [Kind.NAME, Kind.DOTS, Kind.NAME]:
        return [item[:1], item[1:2], item[2:]]
    if len(item) > 1 and item[0].kind is Kind.DOTS:
        return [item[:1], item[1:]]
    if len(item) > 1 and item[-1].kind is Kind.DOTS:
        return [item[:-1], item[-1:]]
    return [item]


def _with_ranges(values: list[Any]) -> list[sympy.Expr]:
    """Return a list's values with its dots read, as a range or else as a run.

    k = 1, 2, ..., n is 1 ≤ k ≤ n, and k = 1, 2, ... is 1 ≤ k.
    """
    first = values[0]
    place = next((i for i, value in enumerate(values) if isinstance(value, Node)), None)
    is_range = isinstance(first, Relation) and first.sign == "==" and place is not None
    if not is_range or place is None or len(values) > place + 2:
        return dots.with_runs(values)
    if any(isinstance(value, (Relation, Node)) for value in values[1:place] + values[place + 1 :]):
        return dots.with_runs(values)
    if values[1:place] != [first.right + step for step in range(1, place)]:
        raise values[place].error("these dots leave the terms to be guessed")
    bounds = [Relation("<=", first.right, first.left)]
    return bounds + [Relation("<=", first.left, last) for last in values[place + 1 :]]


def read_item(reader: Reader, nodes: Nodes, place: Node) -> list[sympy.Expr]:
    group = shapes.lone(nodes, Kind.BRACKETS, *ROUND_OR_SQUARE)
    if group and has(group.children, Kind.RELATION) and not has(group.children, Kind.BAR):
        return read_list(reader, group.children, group)
    if (phrase := _quantified(reader, nodes)) is not None:
        return [phrase]
    parts, conjunctions = split(nodes, lambda node: shapes.is_word(node, "and"))
    if conjunctions:
        return [value for part in parts for value in read_item(reader, part, conjunctions[0])]
    sides, signs = split_at(nodes, Kind.RELATION)
    for sign in signs:
        check_is_exact(sign)
    values = [_operand(reader, side, signs[-1] if signs else place) for side in sides]
    if signs and signs[-1].text == "∈" and shapes.is_an_initial_segment(sides[-1]):
        index = sympy.Dummy("i", integer=True)
        values[-1] = Listed(r"\{", [Run(index, index, 1, values[-1])])
    if [sign.text for sign in signs] == ["!=", "∈"]:  # Both are in the set.
        return [Relation("!=", *values[:2]), *(Relation("∈", x, values[2]) for x in values[:2])]
    if {sign.text for sign in signs} == {"!="}:  # By a ≠ b ≠ c, authors mean that all differ.
        return [Relation("!=", *pair) for pair in itertools.combinations(values, 2)]
    return [Relation(s.text, a, b) for s, a, b in zip(signs, values, values[1:])] or values


def _quantified(reader: Reader, nodes: Nodes) -> Words | None:
    """Read "c = c_j for some j" as "c is old", and "c ≠ c_j for all j" as "c is new"."""
    (first, *_), marks = split(nodes, lambda x: shapes.is_word(x, "some", "all", "any"))
    (subject, *_), signs = split_at(first, Kind.RELATION)
    if not marks or not signs:
        return None
    meanings = {("==", "some"): "old", ("!=", "all"): "new", ("!=", "any"): "new"}
    if meaning := meanings.get((signs[0].text, marks[0].text.lower())):
        return Words(meaning, [reader.value(subject, signs[0])])
    return None


def _operand(reader: Reader, nodes: Nodes, place: Node) -> sympy.Expr:
    is_margin = len(nodes) == 1 and shapes.is_margin(nodes[0])
    if (phrase := Words("·", []) if is_margin else read_phrase(reader, nodes)) is None:
        return reader.limit(nodes, place)
    reader.doubt(nodes[0], WORDS_FOR_A_VALUE)
    return phrase


def is_prose(reader: Reader, node: Node) -> bool:
    """Return whether the node is a word that is no function, operator or name."""
    if not shapes.is_word(node) or node.children:
        return False
    if node.text in words.RESERVED or node.text == "a":
        return node.text in (*CONNECTIVES, "a", "new", "old")
    return len(node.text) > 1 and not reader.vocabulary.has_family(node.text)


def read_phrase(reader: Reader, nodes: Nodes) -> Words | None:
    """Read a phrase such as "new", "c is occupied" or "type k"; None if there are no words."""
    prose = [node for node in nodes if is_prose(reader, node)]
    vocabulary, indices = reader.vocabulary, (*reader.bound, *reader.variables)
    if all(vocabulary.is_number(node.text) or node.text in indices for node in prose):
        return None
    if len(nodes) == 1 and (prose[0].text.isupper() or prose[0].text == "a"):
        return None
    if (meaning := words.phrase_meaning([node.text for node in prose])) is None:
        if vocabulary.numbers and len(prose) == 1:  # It may be one of them, misspelled.
            raise vocabulary.unknown(prose[0])
        raise prose[0].error(f"the words {' '.join(x.text for x in prose)!r} are not understood")
    runs, marks = split(nodes, lambda x: x in prose or x.kind in (Kind.STOP, Kind.SEPARATOR))
    values = []
    for run, word in zip(runs, [None, *marks]):
        value = reader.value(run, prose[0]) if run else None
        is_a_draw = word is not None and word.text.lower() in words.DRAWS
        values += [] if value is None else [Words("draw", [value]) if is_a_draw else value]
    return Words(meaning, values)


def read_indicator(reader: Reader, indicator: Node) -> sympy.Expr:
    """Read an indicator. Conditions with commas must all hold, and 1_A(x) says x is in A."""
    *below, group = indicator.children
    if below:
        reader.doubt(group, _NEEDS_A_CONDITION)
        return Indicator(Relation("∈", reader.value([group], group), reader.value(below, group)))
    nodes = group.children if group.kind is Kind.BRACKETS else [group]
    has_a_condition = shapes.has_condition(nodes)
    if not has_a_condition and (phrase := read_phrase(reader, nodes)) is not None:
        reader.doubt(group, _NEEDS_A_CONDITION)
        return Indicator(phrase)
    conditions = read_list(reader, nodes, group) if has_a_condition else []
    if not conditions or not all(isinstance(x, Relation) for x in conditions):
        raise (nodes[0] if nodes else group).error(_NEEDS_A_CONDITION)
    reader.mention(group, sympy.Tuple(*conditions))
    return sympy.Mul(*map(Indicator, conditions))


def as_condition(comparison: Relation, place: Node) -> sympy.Basic:
    try:
        if comparison.sign in _SYMPY_RELATIONS:
            return sympy.Rel(comparison.left, comparison.right, comparison.sign)
    except TypeError:
        pass
    raise place.error("these values cannot be compared")
