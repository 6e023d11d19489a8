"""Reads lines such as G_j | G_0 ~ DP(alpha, G_0). What the names and the laws mean is left open."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

import sympy

from exact_mssp.errors import FormulaError
from exact_mssp.stored.naming import stored
from exact_mssp.syntax import shapes
from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.clauses import clauses_of
from exact_mssp.syntax.factors import terms_of
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.grammar import Grammar
from exact_mssp.syntax.index_ranges import IndexRange, read_index_ranges
from exact_mssp.syntax.lists import read_list
from exact_mssp.syntax.statement import read_conditions
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, descendants, has, span_of, split, split_at
from exact_mssp.syntax.vocabulary import Vocabulary
from exact_mssp.terms.written import Letter, Listed, NamedLaw, Relation, Run, Words

DOTS = Words("dots", [])

# A line that has a relation of its own, after a name, starts a new declaration.
_BREAK = re.compile(r"\n(?=\s*[^\s=&~+-][^\n]*(?:[~∼=∈]|\\sim|\\in\b))")


@stored
@dataclass(frozen=True)
class Declaration:
    """A `Declaration` says that `name` is drawn from its `value`, or else equals it.

    A vector that is written out, as (w_1, ..., w_K) is, has the name w and the `length` K.
    `over` has the ranges that are given for its indices, and `given` the names after its bar.
    """

    name: sympy.Expr
    is_drawn: bool
    value: sympy.Expr
    span: Span
    length: sympy.Expr | None = None
    over: dict[sympy.Symbol, IndexRange] = field(default_factory=dict)
    given: frozenset[str] = frozenset()

    def range_of(self, index: sympy.Expr) -> IndexRange:
        return self.over.get(index, IndexRange())


@dataclass(frozen=True)
class Declarations:
    """Holds the declarations in a text, and the `ranges` that bound its parameters.

    `unread` has the error of each clause that is neither.
    """

    lines: list[Declaration]
    ranges: list[tuple[Relation, Span]]
    unread: list[tuple[Nodes, FormulaError]] = field(default_factory=list)


def read_declarations(text: str, laws: Collection[str]) -> Declarations:
    """Read declarations with semicolons, commas or line breaks between them.

    After ~, any name before a bracket is a law. Elsewhere it is one if it is among the `laws`.

    >>> read_declarations("Q ~ DP(a DP(b, H))", ["DP"]).lines[0].value
    NamedLaw(DP, (a*NamedLaw(DP, (b, H), ()),), ())
    """
    if r"\sim" not in text:  # A brace would make it LaTeX, where ~ is a space.
        text = text.replace("~", "∼")
    if "{" in text and "\\" not in text:  # And there, x_ji would be x_j times i.
        text = re.sub(r"_([^\W_]{2,})", r"_{\1}", text)
    found = declarations_in(Passage.of(_BREAK.sub(";", text)), laws)
    for _, error in found.unread:
        raise error
    return found


def declarations_in(passage: Passage, laws: Collection[str]) -> Declarations:
    """Return the declarations that can be read, among clauses that may be anything."""
    reader = _Reader(laws)
    nodes = _with_laws_joined(passage.nodes(reader.vocabulary.names()), laws)
    if rows := shapes.lone([x for x in nodes if x.kind is not Kind.STOP], Kind.ROWS):
        nodes = [*rows.children]  # A brace may stand before the lines.
    pieces = split(nodes, lambda node: node.is_a(Kind.SEPARATOR, ";"))[0]
    names = (node for node in descendants(nodes) if node.kind is Kind.NAME)
    indices = {index for name in names for index in shapes.names_in(name.children)}
    lines: list[Declaration] = []
    ranges: list[tuple[Relation, Span]] = []
    for_all: dict[sympy.Symbol, IndexRange] = {}
    unread: list[tuple[Nodes, FormulaError]] = []
    for piece in pieces:
        start = len(lines)
        for clause in (each.nodes for each in clauses_of(piece)):
            try:
                if _is_about_an_index(clause, indices):
                    # A range is for the declarations before it in its line, or else for all.
                    over = read_index_ranges(clause, reader.vocabulary, indices)
                    for_all |= {} if lines[start:] else over
                    lines[start:] = [replace(x, over=over | x.over) for x in lines[start:]]
                elif _is_a_declaration(clause):
                    lines.extend(reader.declarations(clause))
                else:
                    span = span_of(clause)
                    ranges.extend((x, span) for x in read_conditions(clause, reader.vocabulary))
            except FormulaError as error:
                unread.append((clause, error))
    return Declarations([replace(x, over=for_all | x.over) for x in lines], ranges, unread)


def _with_laws_joined(nodes: Nodes, laws: Collection[str]) -> list[Node]:
    """Return the nodes with one name for a law of two words, such as "Dirichlet process"."""
    found: list[Node] = []
    for node in nodes:
        if node.is_word and found and (law := found[-1].text + node.text.capitalize()) in laws:
            found[-1] = found[-1]._replace(text=law, base=law)
        else:
            found.append(node)
    return found


def _is_about_an_index(clause: Nodes, indices: set[str]) -> bool:
    (left, *_), signs = split_at(clause, Kind.RELATION)
    own = [x.text for x in clause if x.kind is Kind.NAME and not x.children]
    is_of_an_index = bool(own) and own[0] in indices and not any(x.children for x in left)
    return is_of_an_index and bool(signs) and all(sign.text != "~" for sign in signs)


def _is_a_declaration(clause: Nodes) -> bool:
    signs = split_at(clause, Kind.RELATION)[1]
    relations = [sign.text for sign in signs]
    if not signs:
        raise span_of(clause).error("this declares nothing: it has neither ~ nor =")
    if relations in (["~"], ["=="], ["==", "~"], ["~", "=="]):
        return True
    if "~" in relations or "==" in relations:
        raise signs[1].error("a declaration has one name, one ~ or =, and its law or value")
    return False


class _Reader:
    def __init__(self, laws: Collection[str]) -> None:
        self._laws, words = laws, frozenset(law for law in laws if len(law) > 1)
        self.vocabulary = Vocabulary.of_a_text(words, Choices())

    def declarations(self, clause: Nodes) -> Iterator[Declaration]:
        """Yield a declaration for each name on the left.

        What stands after a bar adds nothing to the law.
        """
        (left, *middle, right), signs = split_at(clause, Kind.RELATION)
        if [sign.text for sign in signs] == ["~", "=="]:  # As in G_j ~ Q = ...
            yield from self.declarations([*left, signs[0], *middle[0]])
            yield from self.declarations([*middle[0], signs[1], *right])
            return
        is_drawn, span = signs[-1].text == "~", span_of(clause)
        if not left or not right:
            raise signs[-1].error("a side is missing here")
        if middle and has(left, Kind.BAR):
            raise signs[0].error("a law that depends on an event is not understood")
        subject, *conditions = split_at(left, Kind.BAR)[0]
        subjects = self._endless(subject) or self._list(subject, signs[0])
        given = frozenset(x.base for nodes in conditions for x in nodes if x.kind is Kind.NAME)
        lengths = [_as_a_vector(x)[1] for nodes in middle for x in self._list(nodes, signs[0])]
        if None in lengths:
            raise signs[0].error("a declaration has one name, one ~ or =, and its law or value")
        value = self._value(right, signs[-1], is_drawn and len(right) == 2)
        for name, length in map(_as_a_vector, subjects):
            yield Declaration(
                name, is_drawn, value, span, lengths[0] if lengths else length, given=given
            )

    def _endless(self, nodes: Nodes) -> list[sympy.Expr]:
        """Return the run of v_1, v_2, ... or of v_1, ..., v_i, ...; or nothing for other nodes."""
        if not nodes or nodes[-1].kind is not Kind.DOTS:
            return []
        items = [self._list([x], x)[0] for x in nodes if x.kind is Kind.NAME]
        has_only_names = all(x.kind in (Kind.NAME, Kind.SEPARATOR, Kind.DOTS) for x in nodes)
        if not (has_only_names and items and all(isinstance(x, Letter) and x.lower for x in items)):
            return []
        families = {(x.base, tuple(x.lower[:-1])) for x in items}
        numbers = [x.lower[-1] for x in items if x.lower[-1].is_Integer]
        if len(families) > 1 or not numbers or numbers != [*range(1, len(numbers) + 1)]:
            return []
        index, first = sympy.Dummy("i", integer=True), items[0]
        item = Letter(first.base, first.spelling, [*first.lower[:-1], index], [])
        return [Run(item, index, 1, sympy.oo)]

    def _list(self, nodes: Nodes, place: Node) -> list[sympy.Expr]:
        return read_list(Grammar(self.vocabulary), nodes, place)

    def _value(self, nodes: Nodes, place: Node, must_be_a_law: bool = False) -> sympy.Expr:
        """Read the right side of a declaration, which is a law or a formula.

        A law may have a factor before it, as the base of a nested process does.
        """
        if shapes.lone(nodes, Kind.DOTS):
            return DOTS
        if len(terms := terms_of(nodes)) > 1 and any(x.base in self._laws for x in nodes):
            signs = (-1 if sign and sign.text == "-" else 1 for sign, _ in terms)
            return sympy.Add(*(s * self._value(x, place) for s, (_, x) in zip(signs, terms)))
        *factor, name, group = nodes if len(nodes) > 1 else [place, place]
        is_a_call = name.kind is Kind.NAME and group.is_a(Kind.BRACKETS, *shapes.ROUND_OR_SQUARE)
        if name.kind is Kind.NAME and name.base in self._laws and group.is_a(Kind.BRACKETS, r"\{"):
            raise group.error("a law on a set has atoms; a law's parameters go in round brackets")
        if not is_a_call or not (must_be_a_law or name.base in self._laws):
            return Grammar(self.vocabulary).formula(nodes, place)
        parts = split_at(group.children, Kind.SEPARATOR, Kind.BAR)[0]
        arguments = [
            self._value(x, group) for x in parts if not (len(x) == 1 and shapes.is_margin(x[0]))
        ]
        law = NamedLaw(
            name.base, arguments, self._list(name.children, name) if name.children else []
        )
        factor = factor[:-1] if factor and factor[-1].kind is Kind.TIMES else factor
        return self._value(factor, place) * law if factor else law


def _as_a_vector(subject: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr | None]:
    """Return the name that a left side declares, and its length if it is a vector in brackets."""
    if isinstance(subject, Run):  # As in X_1, ..., X_n, which have one law each.
        return subject.item.xreplace({subject.index: sympy.Symbol("i'")}), None
    if not isinstance(subject, Listed) or [*map(type, subject.items)] != [Run]:
        return subject, None
    (run,) = subject.items
    if not isinstance(run.item, Letter):
        return subject, None
    others = [index for index in run.item.lower if index != run.index]
    return Letter(run.item.base, run.item.base, others, []), run.last - run.first + 1
