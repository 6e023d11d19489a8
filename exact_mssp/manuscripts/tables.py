"""Checks the table cells whose row names a model, and whose labels name a quantity."""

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
from exact_mssp.meaning.prose.assertions import SKIPPED, Unresolved, WrittenChain, chains_of
from exact_mssp.meaning.prose.conditions import Surroundings
from exact_mssp.meaning.prose.glossary import Doubt
from exact_mssp.meaning.prose.guard import Failure, guarded
from exact_mssp.meaning.prose.models import ModelInText
from exact_mssp.meaning.prose.narration import Narration, Setting
from exact_mssp.meaning.prose.resolver import Assertion
from exact_mssp.meaning.prose.sentences import Formula
from exact_mssp.meaning.roles import Binding, Role, Shape, Source
from exact_mssp.quantities.open_question import OpenQuestion
from exact_mssp.syntax.tex.tabular import Tabular, TabularCell
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Kind, descendants, latex_of, span_of
from exact_mssp.tables.formulas import LINES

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
    """Yield each cell of a table that gives a quantity for a model.

    Where a quantity is not one of Table 4, a match has its label or its term for a name.
    """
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


def _over(cell: TabularCell, header: list[TabularCell]) -> TabularCell:
    nothing = cell._replace(nodes=())
    return next((heading for heading in header if heading.columns == cell.columns), nothing)


def _quantity(label: TabularCell) -> str:
    if (key := cells.key(cells.words(label.nodes))) in _LINES:
        return key
    content = cells.content(label.nodes)
    is_a_term = len(content) == 1 and content[0].kind is Kind.MATH
    return latex_of(content[0].children) if is_a_term else ""


class CellsToCheck:
    """Holds the cells of a manuscript's tables that are to be checked.

    The `named` cells are no statements, but formulas for a named quantity.
    """

    def __init__(self, tabulars: Iterable[Tabular]) -> None:
        cells_found = [TableCell(match) for each in tabulars for match in matches_in(each)]
        self._at = {
            x.span: cell for cell in cells_found for x in descendants(cell.match.cell.nodes)
        }
        self.named = [cell for cell in cells_found if not _is_a_term(cell.match)]
        self._met: set[TableCell] = set()

    def has(self, formula: Formula) -> bool:
        return formula.node.span in self._at

    def resolved(
        self, formula: Formula, setting: Callable[[], Setting], narration: Narration
    ) -> list[WrittenChain]:
        """Return the chain of the formula's cell, if it is a statement and was not yet met."""
        if (cell := self._at[formula.node.span]) in self._met:
            return []
        self._met.add(cell)
        model = ModelInText(cell.match.label, cell.match.process)
        own = replace(setting(), models=[model], find_surroundings=Surroundings)
        cell.is_as_stated, cell.is_excused = own.entries.is_as_stated, own.entries.excuses
        chains = guarded(lambda: cell.as_a_statement(own, narration))
        if isinstance(chains, Failure):
            chains = [WrittenChain(cell.span, [Unresolved.of(chains)])]
        if cell in self.named and not own.entries.skips and not _has_other_letters(chains):
            return []
        self.named = [each for each in self.named if each is not cell]
        return [chain._replace(is_expected=not own.entries.excuses) for chain in chains]


def _is_a_term(match: Match) -> bool:
    return match.quantity not in (*_LINES, *_TERMS, *LIMIT_COLUMNS)


def _has_other_letters(chains: list[WrittenChain]) -> bool:
    """Return whether a parameter has a letter from the text, or not that of the catalogue."""
    links = (x for chain in chains for x in chain.links if isinstance(x, Assertion))
    parameters = (x for link in links for x in link.readings[0].bindings if x.value is not None)
    return any(x.source > Source.CONVENTION or not x.is_its_own_value for x in parameters)


@dataclass(eq=False)
class TableCell:
    """Checks one cell of a table, as a statement or as a formula for a named quantity.

    A formula for a named quantity is read in the catalogue's letters.
    """

    match: Match
    is_as_stated: bool = False
    is_excused: bool = False

    @property
    def span(self) -> Span:
        return span_of(self.match.cell.nodes)

    def as_a_statement(self, setting: Setting, narration: Narration) -> list[WrittenChain]:
        match = self.match
        if setting.entries.skips:
            return [WrittenChain(self.span, [SKIPPED])]
        if match.cell.doubt:
            raise InputError(match.cell.doubt)
        if not _is_a_term(match) and match.quantity not in _TERMS:
            return []
        term, formula = (
            _TERMS.get(match.quantity, match.quantity),
            cells.formula(match.cell, (), ()),
        )
        own = () if _is_a_term(match) else _OF_THE_TERMS
        return [
            *chains_of(replace(equated(term, formula), span=self.span), setting, narration, own)
        ]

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
