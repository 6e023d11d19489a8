"""Reads probabilities, expectations and their kin, laws, limits, and the rows of cases."""

from __future__ import annotations

from collections import deque

import sympy

from exact_mssp.errors import FormulaError
from exact_mssp.syntax import shapes, words
from exact_mssp.syntax.approaches import with_plain_arrows
from exact_mssp.syntax.factors import terms_of
from exact_mssp.syntax.lists import is_prose, read_list, read_phrase
from exact_mssp.syntax.reader import Built, Factor, Reader
from exact_mssp.syntax.shapes import ROUND_OR_SQUARE
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, has, letters_of, split, split_at
from exact_mssp.terms.written import (
    CaseLine,
    Cases,
    Given,
    Limit,
    NamedLaw,
    Operator,
    Relation,
    Words,
)


def read_conditioned(
    reader: Reader, nodes: Nodes, place: Node
) -> tuple[list[sympy.Expr], list[sympy.Expr]]:
    """Return what stands before a bar or a semicolon, and what stands after."""
    (subject, *given), _ = split(nodes, lambda x: x.kind is Kind.BAR or x.is_a(Kind.SEPARATOR, ";"))
    conditions = [value for each in given for value in _given(reader, each, place)]
    return read_list(reader, subject, place), conditions


def _given(reader: Reader, nodes: Nodes, place: Node) -> list[sympy.Expr]:
    """Read the list of what is given.

    A list with two indices may run through all groups in turn, and is then all the data.
    """
    *others, last = shapes.items(nodes)
    if words.is_the_rest(letters_of(last)):
        values = (x for item in others for x in read_list(reader, item, place))
        return [*values, Words("rest", [])]
    try:
        return read_list(reader, nodes, place)
    except FormulaError:
        items = shapes.items(nodes)
        first = shapes.lone(items[0], Kind.NAME)
        if not first or len(first.text.partition("_")[2]) < 2 or not has(nodes, Kind.DOTS):
            raise
        others = [x for x in items if x and x[0].base != first.base and x[0].kind is not Kind.DOTS]
        return [sympy.Symbol("data"), *(y for x in others for y in read_list(reader, x, place))]


def read_operator(reader: Reader, operator: str, name: Node, group: Node) -> sympy.Expr:
    if not all(map(_only_names_a_letter, shapes.items(name.children) if name.children else ())):
        raise name.error(f"the subscript of {name.base} may change the model")
    start = len(reader.record)
    subjects, given = read_conditioned(reader, group.children, group)
    wanted = {"P": len(subjects), "Cov": 2, "Cor": 2}.get(operator, 1)
    if len(subjects) != wanted:
        raise name.error(f"{name.text} takes {wanted} argument(s)")
    term = Operator(operator, subjects, given)
    reader.vocabulary.places.setdefault(str(term), name.span.through(group.span))
    return reader.mention(name, term, start)


def _only_names_a_letter(item: Nodes) -> bool:
    """Return whether an operator's subscript only names a letter, and so keeps the model.

    That is so in E_α and E_{G ~ DP}, but not in E_0, P_{σ=0} or P_{DP}.
    """
    is_drawn = any(node.is_a(Kind.RELATION, "~") or node.kind is Kind.BAR for node in item)
    letter = shapes.lone(item, Kind.NAME)
    return is_drawn or (letter is not None and not letter.is_word)


def read_given(reader: Reader, side: Nodes) -> Given:
    """Read a side with a bar, such as X_{n+1} | X_1, ..., X_n."""
    reader.doubt(split_at(side, Kind.BAR)[1][0], "this bracket is never closed")
    subjects, given = read_conditioned(reader, side, side[0])
    if len(subjects) != 1:
        raise side[0].error("one thing must stand before the bar")
    return Given(subjects[0], given)


def read_law(reader: Reader, side: Nodes) -> NamedLaw | None:
    """Read a side that is a law's name and a bracket, or return None for any other.

    The law's variable may stand before a bar.
    """
    if len(side) != 2 or side[0].text not in words.LAWS:
        return None
    if not side[1].is_a(Kind.BRACKETS, *ROUND_OR_SQUARE):
        return None
    name, inside = words.LAWS[side[0].text], side[1].children
    marks = ("|",) if name in ("DP", "PY") else ("|", ";")
    *_, arguments = split(inside, lambda x: x.kind is Kind.BAR or x.is_a(Kind.SEPARATOR, *marks))[0]
    return NamedLaw(name, read_list(reader, arguments, side[1]))


def read_mixture(reader: Reader, side: Nodes) -> sympy.Expr | None:
    """Read a side as a mixture of laws, or return None unless each term ends with a law."""
    terms = [[x for x in nodes if x.kind is not Kind.GAP] for _, nodes in terms_of(side)]
    if not all(len(x) > 1 and x[-2].text in words.LAWS for x in terms) or any(
        x.is_a(Kind.SIGN, "-") for x in side
    ):
        return None
    laws = [law for term in terms if (law := read_law(reader, term[-2:]))]
    if len(laws) < len(terms):
        return None
    weights = [term[:-3] if has(term[-3:-2], Kind.TIMES) else term[:-2] for term in terms]
    values = [reader.value(x, side[0]) if x else 1 for x in weights]
    return sympy.Add(*(weight * law for weight, law in zip(values, laws)))


def is_a_density_of_a_law(side: Nodes) -> bool:
    """Return whether a side that follows = is the density of a law.

    Beta(a, b) is then the beta function, but Dir(a) and Beta(x | a, b) are laws.
    """
    if len(side) != 2 or (name := words.LAWS.get(side[0].text)) is None:
        return False
    has_a_variable = has(side[1].children, Kind.BAR) and name in ("Beta", "Gamma")
    has_two = name == "Gamma" and side[0].is_word and has(side[1].children, Kind.SEPARATOR)
    return name in ("Dirichlet", "DP", "PY") or has_a_variable or has_two


def read_approaches(reader: Reader, nodes: Nodes, place: Node) -> list[sympy.Expr]:
    """Read what tends to what in a limit: n → ∞, or several such."""
    found = read_list(reader, with_plain_arrows(shapes.unbraced(nodes))[0], place)
    if not all(isinstance(each, Relation) and each.sign == "→" for each in found):
        raise place.error(r"a limit is written as in \lim_{n \to \infty}")
    return found


def take_limit(reader: Reader, sign: Factor, following: deque[Factor]) -> Built:
    if not following or len(sign.suffixes) > 1:
        raise sign.atom.error("a term must follow this sign")
    scripts = (suffix.content for suffix in sign.suffixes)
    approaches = [x for script in scripts for x in read_approaches(reader, script, sign.atom)]
    body = reader.product(sign.atom, reader.take_all(following))
    return Built(sign.atom, reader.mention(sign.atom, Limit(body, approaches)))


def read_cases(reader: Reader, cases: Node) -> Cases:
    lines = split(cases.children, lambda node: node.is_a(Kind.GAP, "line"))[0]
    rows = [_row(reader, line, cases) for line in map(_trimmed, lines) if line]
    if not rows:
        raise cases.error("these cases have no rows")
    return reader.mention(cases, Cases(rows))


def _trimmed(nodes: Nodes) -> Nodes:
    """Return the nodes without gaps, commas and full stops at either end."""
    nodes = list(nodes)
    while nodes and nodes[-1].kind in (Kind.GAP, Kind.SEPARATOR, Kind.STOP):
        nodes.pop()
    while nodes and nodes[0].kind in (Kind.GAP, Kind.SEPARATOR, Kind.STOP):
        nodes.pop(0)
    return nodes


def _row(reader: Reader, line: Nodes, cases: Node) -> CaseLine:
    """Read one row of some cases.

    It is a value and its conditions; or an outcome, "with probability", a value and its conditions.
    """
    if (parts := at_the_probability(line)) is None:
        return _valued(reader, line, [], cases)
    reader.doubt(cases, "for a quantity, cases have conditions in symbols; or leave out its name")
    return _valued(reader, parts[1], _outcomes(reader, parts[0], cases), cases)


def at_the_probability(nodes: Nodes) -> tuple[Nodes, Nodes] | None:
    """Return what stands before the words "with probability" and after them, or None."""
    for place in range(len(nodes)):
        for phrase in words.PROBABILITY_WORDS:
            following = nodes[place : place + len(phrase)]
            if following[0].is_word and tuple(node.text.lower() for node in following) == phrase:
                chance = _trimmed(nodes[place + len(phrase) :])
                has_a_sign = bool(chance) and chance[0].is_a(Kind.RELATION, "==")
                return _trimmed(nodes[:place]), chance[1:] if has_a_sign else chance
    return None


def _outcomes(reader: Reader, nodes: Nodes, cases: Node) -> list[sympy.Expr]:
    return read_list(reader, [node for node in nodes if node.kind is not Kind.GAP], cases)


def _valued(reader: Reader, nodes: Nodes, outcomes: list[sympy.Expr], cases: Node) -> CaseLine:
    def ends_value(node: Node) -> bool:
        return node.kind in (Kind.GAP, Kind.SEPARATOR) or (
            is_prose(reader, node) and node.text != "a"
        )

    end = next((place for place, node in enumerate(nodes) if ends_value(node)), len(nodes))
    value, rest = reader.value(nodes[:end], cases), _trimmed(nodes[end:])
    return CaseLine(value, read_conditions(reader, rest) if rest else [], outcomes)


def read_conditions(reader: Reader, nodes: Nodes) -> list[sympy.Expr]:
    """Read the conditions of a row of cases, which are in symbols, in words, or in both."""
    nodes = [node for node in nodes if node.kind is not Kind.GAP]
    while nodes[1:] and shapes.is_word(nodes[0], "if", "for", "when", "whenever", "where", "all"):
        nodes = nodes[1:]
    remarks = [node for node in nodes[-1:] if node.is_a(Kind.BRACKETS, "(") and nodes[:-1]]
    if remarks and any(is_prose(reader, node) for node in remarks[0].children):
        nodes = nodes[:-1]  # As in "k ≤ K (an old table)".
    if not has(nodes, Kind.RELATION) and (phrase := read_phrase(reader, nodes)) is not None:
        return [phrase]
    return read_list(reader, nodes, nodes[0])
