"""A manuscript as its meaning is read from it: sentences, with their formulas."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.uses import is_of_a_set
from exact_mssp.meaning.roles import Shape
from exact_mssp.syntax import shapes, where
from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.clauses import clauses_of
from exact_mssp.syntax.displays import equations_of, has_relation, tokens_of
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.grammar import Grammar
from exact_mssp.syntax.lists import read_list
from exact_mssp.syntax.statement import read_conditions
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, descendants, has, span_of, split_at
from exact_mssp.syntax.vocabulary import Vocabulary
from exact_mssp.terms.names import spelled_out
from exact_mssp.terms.written import Call, Letter, Operator, Relation, SetOperation

Result = TypeVar("Result")
# In a sentence's text, a formula stands as its number between dollar signs.
FORMULA = r"\$\d+\$"
_SHORTEST, _LONGEST_ASIDE = 7, 120


class Comment(NamedTuple):
    """Holds a line of the glossary, from a comment or a file, for this manuscript `line`."""

    text: str
    span: Span
    line: int = 0


def open_vocabulary() -> Vocabulary:
    return Vocabulary.of_a_text((), Choices())


def _as_for_its_twin(read: Callable[[Formula], Result]) -> functools.cached_property[Result]:
    """Make a property that is worked out once for all the formulas that are written alike."""

    @functools.wraps(read)
    def shared(formula: Formula) -> Result:
        return getattr(formula.twin, read.__name__) if formula.twin else read(formula)

    return functools.cached_property(shared)


@dataclass(eq=False)
class Formula:
    """A `Formula` is a piece of mathematics, with the `comments` in it or since the one before.

    Its `twin` is the first of the manuscript's formulas that is written alike, if that is another.
    """

    node: Node
    comments: list[Comment] = field(default_factory=list)
    is_displayed: bool = False
    is_in_a_theorem: bool = False
    twin: Formula | None = None

    @functools.cached_property
    def equations(self) -> list[Passage]:
        return [Passage(nodes, span_of(nodes)) for nodes in equations_of(self.node)]

    @property
    def statements(self) -> list[Passage]:
        """Return the formula's equations that may state something, and its lists of weights."""
        shortest = 0 if self.is_displayed else _SHORTEST
        if len(self.tokens) < shortest:
            return []
        return [x for x in self.equations if _may_state_something(x.tree, shortest)]

    @functools.cached_property
    def tokens(self) -> list[str]:
        return [spelled_out(text) for text in tokens_of(self.node.children)]

    @functools.cached_property
    def clauses(self) -> list[Nodes]:
        """Return the clauses of those equations whose tokens are all understood."""
        found: list[Nodes] = []
        for equation in self.equations:
            with contextlib.suppress(InputError):
                found += [clause.nodes for clause in clauses_of(equation.nodes(()))]
        return found

    @_as_for_its_twin
    def items(self) -> list[sympy.Expr]:
        """Return what stands between the formula's commas, if it is short and states nothing."""
        if len(self.tokens) <= _LONGEST_ASIDE and len(self.clauses) == 1:
            nodes = _without_marks(self.clauses[0])
            with contextlib.suppress(InputError):
                if nodes and not has(nodes, Kind.RELATION):
                    return read_list(Grammar(open_vocabulary()), nodes, nodes[0])
        return []

    @_as_for_its_twin
    def subjects(self) -> list[sympy.Expr]:
        """Return the names that words about the formula would define, such as α of α > 0."""
        if self.items or len(self.tokens) > _LONGEST_ASIDE or not self.clauses:
            return self.items if all(map(is_a_name, self.items)) else []
        sides, signs = split_at(self.clauses[0], Kind.RELATION)
        is_between = len(signs) == 2 and all(sign.text in ("<", "<=") for sign in signs)
        nodes = _without_marks(split_at(sides[is_between], Kind.BAR)[0][0])
        nodes = nodes[:-2] if len(nodes) > 2 and nodes[-1].kind is Kind.DOTS else nodes
        with contextlib.suppress(InputError):
            names = read_list(Grammar(open_vocabulary()), nodes, nodes[0]) if nodes else []
            return names if all(map(is_a_name, names)) else []
        return []

    @functools.cached_property
    def ranges_of_arrays(self) -> list[Nodes]:
        """Return each clause that bounds a name with indices on both sides."""
        chains = (
            where.as_inequalities(x) for x in self.clauses if len(self.tokens) <= _LONGEST_ASIDE
        )
        found = []
        for chain in chains:
            sides, signs = split_at(chain, Kind.RELATION)
            name = (
                shapes.lone(sides[1], Kind.NAME) if [x.text for x in signs] == ["<="] * 2 else None
            )
            found += [chain] if name and shapes.subscript_letters(name) else []
        return found

    @_as_for_its_twin
    def conditions(self) -> list[Relation]:
        """Return the formula's ranges, values and limits, if it is nothing else."""
        if len(self.tokens) > _LONGEST_ASIDE or not has_relation(self.node.children):
            return []
        with contextlib.suppress(InputError):
            found = [x for nodes in self.clauses for x in read_conditions(nodes, open_vocabulary())]
            return found if all(map(_is_a_condition, found)) else []
        return []


def _may_state_something(equation: Nodes, shortest: int) -> bool:
    tokens = tokens_of(equation)
    is_a_list = "(" in tokens[:2] and r"\ldots" in tokens and tokens.count(",") > 2
    return len(tokens) >= shortest and (has_relation(equation) or is_a_list)


def is_a_name(written: sympy.Expr) -> bool:
    is_a_function = isinstance(written, Call) and (len(written.arguments) != 1 or written.given)
    return Shape.of(written) is not None and not is_a_function


def _is_a_condition(stated: Relation) -> bool:
    if is_of_a_set(stated.left) and stated.left.arguments[0].is_Symbol and stated.right.is_number:
        return stated.sign not in "~∝≈≍→"  # As in H(A) = 1/2.
    sides = (stated.left, stated.right)
    has_a_name = any(x.is_Symbol or isinstance(x, (Letter, SetOperation)) for x in sides)
    is_simple = has_a_name or (stated.sign != "→" and any(x.is_number for x in sides))
    return is_simple and stated.sign not in "~∝≈≍" and not stated.has(Operator, Call)


def _without_marks(nodes: Nodes) -> list[Node]:
    """Drop the -i that says what is left out, as in n_{-i,k} and n_k^{-i}."""

    def has_a_minus(script: Nodes) -> bool:
        return any(node.is_a(Kind.SIGN, "-") for node in descendants(script))

    if not nodes or nodes[0].kind is not Kind.NAME:
        return list(nodes)
    name, *rest = nodes
    if len(rest) == 2 and rest[0].kind is Kind.CARET and has_a_minus(rest[1:]):
        rest = []
    indices = shapes.items(name.children)
    kept = [index for index in indices if index and not index[0].is_a(Kind.SIGN, "-")]
    return [name._replace(children=kept[0]) if len(kept) == 1 < len(indices) else name, *rest]


@dataclass(eq=False)
class Sentence:
    """Holds a sentence or a heading, in whose `text` a mark stands for each formula.

    `paragraph` and `block` number its paragraph, and the theorem or the like that it is in.

    A heading has a `level`. An item of a list goes on from the sentence that is its `lead`. The
    `labels` are the titles of its theorem, its paragraph and its item.
    """

    text: str
    formulas: Mapping[str, Formula]
    span: Span
    paragraph: int = 0
    block: int = 0
    level: int | None = None
    lead: Sentence | None = None
    labels: tuple[str, ...] = ()

    def marks(self) -> Iterator[re.Match[str]]:
        return re.finditer(FORMULA, self.text)

    def formulas_in(self, words: str) -> list[Formula]:
        return [self.formulas[mark] for mark in re.findall(FORMULA, words)]

    def as_written(self, words: str) -> str:
        """Return some words of the sentence with the text of their formulas."""
        return re.sub(FORMULA, lambda mark: self.formulas[mark[0]].node.span.text, words)

    def with_its_lead(self) -> str:
        return f"{self.lead.text}, {self.text}" if self.lead else self.text
