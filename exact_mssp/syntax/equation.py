"""Reads one chain of equal formulas in a fixed set of names. A side may be a mere name for it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import sympy

from exact_mssp.errors import FormulaError
from exact_mssp.syntax import shapes, statement, where, words
from exact_mssp.syntax.binding import NameCheck
from exact_mssp.syntax.clauses import Clause
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.grammar import Grammar
from exact_mssp.syntax.sides import Side, has_an_operator, read_side
from exact_mssp.syntax.statement import DEFINING, Statement
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, descendants, has, span_of
from exact_mssp.syntax.vocabulary import CONSTANTS, Vocabulary
from exact_mssp.terms.names import FREE_WEIGHT, GREEK
from exact_mssp.terms.written import Relation

_ARITHMETIC = (Kind.SIGN, Kind.TIMES, Kind.DIVIDE, Kind.CARET, Kind.FACTORIAL, Kind.PAIRED)


def read_equation(
    passage: Passage, binding: NameCheck, definitions: Sequence[Passage] = ()
) -> Statement:
    r"""Read a chain of equal formulas. `definitions` are where-clauses that were given apart.

    >>> text = r"\rho &= 1/a \approx 0.33, \quad \text{where } a = \theta + 1."
    >>> binding = NameCheck({"theta": sympy.Symbol("alpha")})
    >>> [side.value for side in read_equation(Passage.of(text), binding).sides]
    [None, 1/(alpha + 1), 33/100]
    """
    vocabulary = binding.vocabulary
    clauses = statement.read_clauses(passage, vocabulary, definitions)
    (chain, *others), later = statement.sort_clauses(clauses, vocabulary, _is_a_definition)
    if others:
        raise others[0][0].error("give one equation at a time; definitions go in a where-clause")
    for nodes in (chain, *(each.body for each in vocabulary.definitions)):
        vocabulary.factors |= shapes.index_letters(nodes)
    runs, signs = statement.sides_and_signs(chain)
    sides = _read_sides(runs, signs, binding)
    if not any(side.problem for side in sides):
        statement.check_are_used([x for x in clauses[1:] if x.word in DEFINING], vocabulary)
    unused = [x.nodes for x in later if span_of(x.nodes) not in vocabulary.used_clauses]
    conditions = [each for nodes in unused for each in _conditions(nodes, binding)]
    return Statement(tuple(sides), tuple(signs), tuple(conditions), span_of(chain))


def _is_a_definition(clause: Clause) -> bool:
    """Return whether the clause defines a name.

    No letter is left open, so "where a = 2" can be no condition on one.
    """
    return clause.word in DEFINING and not where.is_a_range(clause.nodes)


def _conditions(nodes: Nodes, binding: NameCheck) -> list[Relation]:
    reader = Grammar(binding.vocabulary)
    written = sympy.Tuple(*statement.conditions_in(reader, nodes))
    return [*binding.in_events.bind(written, reader.record, nodes[0])]


def _read_sides(runs: Sequence[Nodes], signs: Sequence[Node], binding: NameCheck) -> list[Side]:
    vocabulary, sides = binding.vocabulary, list[Side]()
    for nodes, before in zip(runs, ["", *(sign.text for sign in signs)]):
        is_name = bool(signs) and _has_the_shape_of_a_name(nodes, Grammar(vocabulary))
        if is_name and len(sides) == len(signs):
            # Last, a name is one only if the formula stands first; else it may be a slip.
            follows_a_formula = sides[0].value is not None and not sides[0].has_operator
            is_name = follows_a_formula and nodes[0].text not in (vocabulary.numbers or ())
        if is_name and (not before or _may_be_a_call(nodes, vocabulary)):
            sides.append(_named(nodes, binding))
        else:
            side = _bound_side(nodes, before, binding)
            sides.append(_named(nodes, binding) if is_name and side.problem else side)
    return sides


def _bound_side(nodes: Nodes, sign_before: str, binding: NameCheck) -> Side:
    reader = Grammar(binding.vocabulary)
    side = read_side(reader, nodes, sign_before)
    if side.value is None:
        return side
    try:
        return replace(side, value=binding.bind(side.value, reader.record, nodes[0]))
    except FormulaError as problem:
        return Side(side.span, problem=problem, has_operator=side.has_operator)


def _without_upper_index(nodes: Nodes) -> Nodes:
    has_one = len(nodes) > 2 and nodes[1].kind is Kind.CARET and shapes.bracketed_script(nodes[2:3])
    return [nodes[0], *nodes[3:]] if has_one else nodes


def _has_the_shape_of_a_name(nodes: Nodes, reader: Grammar) -> bool:
    """Return whether a side is one letter or word, with perhaps indices and one bracket."""
    head, *rest = _without_upper_index(nodes)
    if head.kind is not Kind.NAME or len(rest) > 1 or words.is_function_word(head.text):
        return False
    if not rest:
        return True
    if not rest[0].is_a(Kind.BRACKETS, *shapes.ROUND_OR_SQUARE) or has_an_operator(nodes, reader):
        return False
    inside = rest[0].children
    is_a_multiple = head.text[-1] in "EP" and reader.vocabulary.is_scalar(head.text[:-1])
    if has_an_operator(inside, reader) or is_a_multiple or head.base in ("psi", "Psi", "pFq"):
        return False
    # alpha(1 - sigma) is a product, whether or not it can be read.
    may_be_factor = head.base in GREEK or reader.vocabulary.has_family(head.base)
    return has(inside, Kind.SEPARATOR) or not (may_be_factor and has(inside, *_ARITHMETIC))


def _may_be_a_call(nodes: Nodes, vocabulary: Vocabulary) -> bool:
    """Return whether a side such as K(n) may be a call, though it reads as a product.

    It reads so if K and n are both symbols.
    """
    head, *rest = nodes
    is_known = vocabulary.is_number(head.text) or head.text in CONSTANTS
    is_factor = is_known and not vocabulary.masses(head.text)
    return is_factor and bool(rest) and not has(rest[-1].children, Kind.SEPARATOR)


def _named(nodes: Nodes, binding: NameCheck) -> Side:
    """Read a side that has the shape of a name.

    V_{n,k} is the model's own, and has a value. A name with shifted sizes is no mere name.
    """
    head, span = nodes[0], span_of(nodes)
    if head.base == "V" and len(shapes.indices_of(head)) == 2:
        reader = Grammar(binding.vocabulary)
        weight = FREE_WEIGHT(*(reader.value(index, head) for index in shapes.indices_of(head)))
        return Side(span, binding.in_events.bind(weight, reader.record, head), has_operator=True)
    arguments = [node for brackets in nodes[1:] for node in _outside_subscripts(brackets.children)]
    if has([*descendants(head.children), *arguments], Kind.SIGN, Kind.RELATION):
        problem = "this is no mere name, since its sizes are shifted or it states an event"
        return Side(span, problem=head.error(problem), has_operator=True)
    return Side(span, is_name=True)


def _outside_subscripts(nodes: Nodes) -> list[Node]:
    inner = (
        x
        for node in nodes
        if node.kind is not Kind.NAME
        for x in _outside_subscripts(node.children)
    )
    return [*nodes, *inner]
