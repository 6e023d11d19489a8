"""The cells of a manuscript's tables whose row names a model, and whose labels name a quantity."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from exact_mssp.checking.limits import LIMIT_COLUMNS
from exact_mssp.checking.named_formula import NamedFormula
from exact_mssp.checking.tables import cells
from exact_mssp.checking.tables.manuscript import check_cell, equated
from exact_mssp.checking.tables.matching import Match, Matcher
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import InputError
from exact_mssp.manuscripts.findings import with_doubts
from exact_mssp.manuscripts.report import Finding
from exact_mssp.meaning.prose.assertions import Chain, Doubt, Unresolved, chains_of
from exact_mssp.meaning.prose.conditions import Surroundings
from exact_mssp.meaning.prose.models import Model
from exact_mssp.meaning.prose.narration import Narration, Setting
from exact_mssp.meaning.prose.sentences import Formula
from exact_mssp.meaning.roles import Binding, Role, Shape, Source
from exact_mssp.quantities.open_question import OpenQuestion
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.tex.tabular import Cell, Tabular
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Kind, descendants, latex_of, span_of
from exact_mssp.tables.formulas import LINES
from exact_mssp.terms.names import GREEK, spelled_out

_LINES = {cells.key(line.label): line for line in LINES}
_TERMS = {
    "tie_within": "P(X_{1,1} = X_{1,2})",
    "tie_across": "P(X_{1,1} = X_{2,1})",
    "correlation": r"\mathrm{Cor}(P_1(A), P_2(A))",
}
_OF_THE_TERMS = (
    Binding(Shape("X", (None, None)), Role.OBSERVATION, Source.USER),
    Binding(Shape("P", (None,)), Role.MEASURE, Source.USER),
)


def matches_in(tabular: Tabular) -> Iterator[Match]:
    """Where a quantity is not one of Table 4, a match has its label or its term for a name."""
    matcher = Matcher({}, {})
    found = [item for item in matcher.matches(tabular) if isinstance(item, Match)]
    yield from found
    for row, following in zip(() if found else tabular.rows, [*tabular.rows[1:], []]):
        label = cells.words(row[0].nodes)
        if (process := matcher.process(label)) is None:
            continue
        # A long formula may stand on a line of its own, under its label.
        rest = [*row[1:], *following] if len(row) == 2 and len(following) == 1 else row[1:]
        pairs = [(_over(cell, tabular.rows[0]), cell) for cell in rest]
        if len(rest) == 2 and not _quantity(pairs[1][0]):
            pairs = [(rest[0], rest[1])]
        for heading, cell in pairs:
            if _quantity(heading) and not cells.is_blank(cell.nodes):
                yield Match(cell, label, process, _quantity(heading), tabular)


def _over(cell: Cell, header: list[Cell]) -> Cell:
    nothing = cell._replace(nodes=())
    return next((heading for heading in header if heading.columns == cell.columns), nothing)


def _quantity(label: Cell) -> str:
    if (key := cells.key(cells.words(label.nodes))) in _LINES:
        return key
    content = cells.content(label.nodes)
    is_a_term = len(content) == 1 and content[0].kind is Kind.MATH
    return latex_of(content[0].children) if is_a_term else ""


class Cells:
    """The cells to check. Those of a term have their chains, and the others are `named`."""

    def __init__(self, tabulars: Iterable[Tabular]) -> None:
        matches = [match for tabular in tabulars for match in matches_in(tabular)]
        self._matches = {x.span: match for match in matches for x in descendants(match.cell.nodes)}
        self.named = [NamedCell(match) for match in matches if not _is_a_term(match)]
        self._met: set[int] = set()

    def has(self, formula: Formula) -> bool:
        return formula.node.span in self._matches

    def resolved(
        self, formula: Formula, setting: Callable[[], Setting], narration: Narration
    ) -> list[Chain]:
        """Return the chain of the formula's cell, if it is a statement and was not yet met."""
        match = self._matches[formula.node.span]
        if id(match) in self._met:
            return []
        self._met.add(id(match))
        model, span = Model(match.label, match.process), span_of(match.cell.nodes)
        own = replace(setting(), models=[model], around=Surroundings(), values=[])
        cell = next((x for x in self.named if x.match is match), None)
        try:
            passage = cells.formula(match.cell, (), ())
            is_a_statement = match.quantity in _TERMS and not _has_the_models_letters(
                passage, match
            )
            if cell and not is_a_statement and not own.entries.skips:
                cell.is_as_stated = own.entries.is_as_stated
                return []
            self.named = [x for x in self.named if x is not cell]
            if match.cell.doubt:
                raise InputError(match.cell.doubt)
            passage = equated(_TERMS.get(match.quantity, match.quantity), passage)._replace(
                span=span
            )
            return [*chains_of(passage, own, narration, _OF_THE_TERMS if cell else ())]
        except InputError as error:
            return [] if cell in self.named else [Chain(span, [Unresolved(error.args[0])])]


def _is_a_term(match: Match) -> bool:
    return match.quantity not in (*_LINES, *_TERMS, *LIMIT_COLUMNS)


def _has_the_models_letters(cell: Passage, match: Match) -> bool:
    own = {symbol.name.partition("_")[0] for symbol in match.process.symbols()}
    greek = {spelled_out(text) for text in cells.leaves(cell.tree)} & GREEK
    return (
        bool(greek & own)
        and greek <= own | {"Gamma", "psi", "rho"}
        or not greek
        and not match.process.is_one_measure
    )


@dataclass(eq=False)
class NamedCell:
    """A formula for a named quantity, in the catalogue's letters."""

    match: Match
    is_as_stated: bool = False

    @property
    def span(self) -> Span:
        return span_of(self.match.cell.nodes)

    def finding(self) -> Finding:
        match, verdict = self.match, self._verdict()
        verdict = replace(verdict, reading=f"{match.label}: {verdict.reading or match.quantity}")
        # With one parameter, its letter can mean nothing else.
        is_sure = self.is_as_stated or len(match.process.symbols()) < 2
        doubt = Doubt("only convention says that its letters are those of the catalogue")
        return Finding.of(self.span, with_doubts(verdict, [] if is_sure else [doubt], self.span))

    def _verdict(self) -> Verdict:
        match = self.match
        if match.cell.doubt:
            raise InputError(match.cell.doubt)
        if (line := _LINES.get(match.quantity)) is not None:
            question = OpenQuestion.read(match.process, line.quantity, line.arguments)
            named = NamedFormula(match.process, question, {})
            return named.of_passage(cells.formula(match.cell, (), ()))
        verdict = check_cell(match, match.process, {})
        if verdict.reason.startswith("not checked: "):
            raise InputError(verdict.reason.removeprefix("not checked: "))
        return verdict
