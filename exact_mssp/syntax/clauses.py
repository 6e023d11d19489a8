"""Cuts a display into clauses: its equations, their conditions, and the definitions after them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from exact_mssp.syntax import shapes
from exact_mssp.syntax.notation import CONNECTIVES
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, has, letters_of, span_of, split_at

_OPERATORS = (Kind.SIGN, Kind.TIMES, Kind.DIVIDE)
# At the start of a clause these change nothing, as in "for all" and "and so".
_IDLE_WORDS = ("all", "any", "every", "each", "so", "hence", "thus", "therefore")
# They say in what sense a limit holds. Only moments are checked, so they change nothing.
_SENSES = (
    ("a.s.",),
    ("a", ".", "s", "."),
    ("a", ".", "s"),
    ("almost", "surely"),
    ("in", "probability"),
    ("in", "distribution"),
)
_EQUATION_NUMBER = re.compile(r"[0-9.]+[a-z]?")


@dataclass
class Clause:
    """Holds one clause of a display, and any `word`, such as "where", that leads to it."""

    word: str
    nodes: list[Node] = field(default_factory=list)

    @property
    def has_relation(self) -> bool:
        return has(self.nodes, Kind.RELATION)


@dataclass
class _Piece:
    marks: list[Node]
    nodes: list[Node]

    @property
    def word(self) -> str:
        words = [mark.text.lower() for mark in self.marks if mark.kind is Kind.NAME]
        return next((word for word in words if word in CONNECTIVES and word != "and"), "") or (
            "and" if words else ""
        )

    @property
    def starts_a_line(self) -> bool:
        return any(mark.is_a(Kind.GAP, "line") for mark in self.marks)


def clauses_of(nodes: Nodes, word: str = "") -> list[Clause]:
    pieces = _pieces(_without_senses(nodes))
    clauses: list[Clause] = []
    for piece, following in itertools.zip_longest(pieces, pieces[1:]):
        if clauses and not piece.word and _continues(clauses[-1], piece, following):
            commas = [mark for mark in piece.marks if mark.kind is Kind.SEPARATOR]
            clauses[-1].nodes += [*commas[:1], *piece.nodes]
            continue
        inherited = clauses[-1].word if clauses else word
        own = inherited if piece.word in ("", "and") else piece.word
        if clauses and _is_a_bracketed_condition(piece):
            clauses += clauses_of(piece.nodes[0].children, own or "for")
        else:
            clauses.append(Clause(own, list(piece.nodes)))
    return [_with_odds_solved(clause) for clause in clauses]


def _with_odds_solved(clause: Clause) -> Clause:
    """Return the clause with w / (1 - w) = x rewritten as the definition w = x / (1 + x)."""
    (left, *others), signs = split_at(clause.nodes, Kind.RELATION)
    leaves = [x for x in _outside_names(left) if x.kind is not Kind.DIVIDE]
    texts = [leaf.text for leaf in leaves]
    is_a_ratio = has(left, Kind.DIVIDE) or shapes.lone(left, Kind.PAIRED, "frac")
    if not is_a_ratio or texts[1:] != ["1", "-", *texts[:1]] or [x.text for x in signs] != ["=="]:
        return clause
    sign, span = signs[0], span_of(others[0] or signs)
    odds = Node(Kind.BRACKETS, "(", span, others[0])
    total = odds._replace(children=[leaves[1], Node(Kind.SIGN, "+", span), odds])
    return Clause(clause.word, [leaves[0], sign, Node(Kind.PAIRED, "frac", span, [odds, total])])


def _outside_names(nodes: Nodes) -> Iterator[Node]:
    for node in nodes:
        is_a_leaf = node.kind is Kind.NAME or not node.children
        yield from [node] if is_a_leaf else _outside_names(node.children)


def _without_senses(nodes: Nodes) -> list[Node]:
    kept = list(nodes)
    for sense in _SENSES:
        for place in reversed(range(len(kept))):
            if tuple(node.text for node in kept[place : place + len(sense)]) == sense:
                del kept[place : place + len(sense)]
    return kept


def _pieces(nodes: Nodes) -> list[_Piece]:
    pieces = [_Piece([], [])]
    for node in nodes:
        is_idle = not pieces[-1].nodes and shapes.is_word(node, *_IDLE_WORDS)
        is_punctuation = node.kind in (Kind.SEPARATOR, Kind.GAP, Kind.STOP)
        if not (is_punctuation or is_idle or shapes.is_word(node, *CONNECTIVES)):
            pieces[-1].nodes.append(node)
        elif pieces[-1].nodes:
            pieces.append(_Piece([node], []))
        else:
            pieces[-1].marks.append(node)
    return [piece for piece in pieces if piece.nodes]


def _is_a_bracketed_condition(piece: _Piece) -> bool:
    first = piece.nodes[0]
    is_bracket = len(piece.nodes) == 1 and first.is_a(Kind.BRACKETS, "(")
    return is_bracket and has(first.children, Kind.RELATION)


def _continues(clause: Clause, piece: _Piece, following: _Piece | None) -> bool:
    last, first = clause.nodes[-1], piece.nodes[0]
    if has(piece.marks, Kind.STOP):
        return False
    if has(piece.marks, Kind.SEPARATOR):
        is_in_a_range = last.kind is Kind.DOTS or first.kind in (Kind.DOTS, Kind.NUMBER)
        is_listed = is_in_a_range and not has(piece.nodes, Kind.RELATION)
        is_given = has(clause.nodes, Kind.BAR) and not any(
            x.text in ("~", "∝") for x in clause.nodes
        )
        is_listed = is_listed or (is_given and not any(x.kind is Kind.GAP for x in piece.marks))
        return is_listed or not clause.has_relation or first.kind is Kind.RELATION
    if last.kind in _OPERATORS and first.is_a(Kind.SIGN, "-"):
        raise first.error("is this sign repeated from before? Write it once")
    if last.kind in (*_OPERATORS, Kind.RELATION) or first.kind is Kind.RELATION:
        return True
    is_number = len(piece.nodes) == 1 and first.is_a(Kind.BRACKETS, "(")
    if is_number and _EQUATION_NUMBER.fullmatch(letters_of(first.children)):
        raise first.error(r"is this the equation's number? Drop it, or write \cdot")
    if _is_a_bracketed_condition(piece):
        return False
    is_a_left_side = has(piece.nodes, Kind.RELATION) or bool(
        following and following.nodes[0].kind is Kind.RELATION and not following.starts_a_line
    )
    if not is_a_left_side or not clause.has_relation:
        return True
    if first.kind in _OPERATORS and piece.starts_a_line:
        raise first.error("does this go on from the line before? Give one equation at a time")
    return first.kind in _OPERATORS
