"""The one path from a text to the nodes of its formula: tokens, macros, tree, print, names.

Nothing is evaluated as code, dropped or guessed.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import sympy

from exact_mssp.errors import FormulaError
from exact_mssp.syntax import shapes
from exact_mssp.syntax.binding import NameCheck
from exact_mssp.syntax.grammar import Grammar
from exact_mssp.syntax.lexer import lex
from exact_mssp.syntax.record import mentions_in
from exact_mssp.syntax.tex.expansion import expand
from exact_mssp.syntax.tex.files import read_source
from exact_mssp.syntax.tex.tokens import SourceText, Span, tokenize
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, grouped
from exact_mssp.syntax.typeset import typeset
from exact_mssp.terms.names import clash_of_forms
from exact_mssp.terms.written import Cases, Limit, Operator

LONGEST = 200_000
_LATEX_MARKS = "\\{$"


@dataclass(frozen=True, eq=False)
class Passage:
    """Holds TeX's tree for one piece of mathematics: an argument, a cell or a display."""

    tree: Nodes
    span: Span
    is_latex: bool = True
    _lexed: dict[frozenset[str] | None, list[Node]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, text: str, macros: Sequence[SourceText] = ()) -> Passage:
        if len(text) > LONGEST:
            raise FormulaError(f"the formula is longer than {LONGEST} characters", text, LONGEST)
        source, is_latex = SourceText(text), any(mark in text for mark in _LATEX_MARKS)
        if percent := re.search(r"(?<=\d)%" if is_latex else "%", text):
            problem = "this starts a comment; write a percentage as a decimal"
            raise FormulaError(problem, text, percent.start())
        tokens = expand(*macros, source).tokens if is_latex else tokenize(source)
        return cls(grouped(tokens), Span(source, 0, len(text)), is_latex)

    @property
    def place(self) -> Node:
        """Return a node at which to report an error about the whole passage."""
        return Node(Kind.TOKEN, "", self.span)

    def nodes(self, names: Collection[str] | None) -> list[Node]:
        """Return the passage cut into names, numbers and signs.

        Which letters make one name depends on the `names` that it may use.
        """
        key = None if names is None else frozenset(names)
        if key not in self._lexed:
            if problem := clash_of_forms(self.span.text):
                raise self.span.error(problem)
            try:
                printed = typeset(self.tree, names or ()) if self.is_latex else self.tree
                self._lexed[key] = lex(printed, names, self.is_latex)
            except RecursionError:
                raise self.span.error("the formula is nested too deeply") from None
        return [*self._lexed[key]]


def read_macros(files: str | Path | Sequence[str | Path]) -> list[SourceText]:
    return [read_source(Path(x)) for x in ([files] if isinstance(files, (str, Path)) else files)]


def parse_formula(text: str, symbols: Mapping[str, sympy.Expr] | None = None) -> sympy.Expr:
    r"""Read plain text or LaTeX. With `symbols`, those are the only names allowed.

    >>> em.parse_formula(r"\frac{\alpha(1-\sigma)}{(\alpha)_2}")
    (1 - sigma)/(alpha + 1)
    >>> em.to_text(em.parse_formula(r"\prod_{j=1}^k (n_j - 1)!"))
    'Product(factorial(n_j - 1), (j, 1, k))'
    """
    passage, binding = Passage.of(text), NameCheck(symbols)
    nodes = passage.nodes(binding.vocabulary.names())
    if nodes and nodes[-1].kind is Kind.STOP and nodes[-2:-1] and nodes[-2].kind is Kind.NUMBER:
        nodes.pop()  # As in "1.", which is how a float prints.
    binding.vocabulary.factors |= shapes.index_letters(nodes)
    reader = Grammar(binding.vocabulary)
    written = reader.formula(nodes, passage.place)
    for place, term, _ in mentions_in(reader.record):
        if isinstance(term, Operator) and term.name == "E":
            raise place.error(r"an expectation is not a formula; for e write \exp(1)")
        if isinstance(term, (Operator, Limit, Cases)):
            raise place.error("this is understood in a statement, and not in a value")
    return binding.bind(written, reader.record, passage.place)


def read_name(text: str) -> str:
    r"""Return the spelling that `symbols` and `arrays` use for a name.

    >>> read_name(r"\tilde\alpha_0"), read_name("σ'"), read_name(r"P_{0}(A)")
    ('alphatilde_0', 'sigmaprime', 'P_0(A)')
    """
    passage = Passage.of(text)
    if not (head := shapes.head_of(passage.nodes(None))):
        raise passage.span.error("this is not one name")
    name, arguments = head
    return f"{name.text}({','.join(arguments)})" if arguments else name.text
