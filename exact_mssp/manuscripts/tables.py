"""The cells of a manuscript's tables whose row names a model, and whose labels name a quantity."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from exact_mssp.checking.limits import LIMIT_COLUMNS
from exact_mssp.checking.named_formula import NamedFormula
from exact_mssp.checking.statement import judge_readings
from exact_mssp.checking.tables import cells
from exact_mssp.checking.tables.manuscript import check_cell, equated
from exact_mssp.checking.tables.matching import Match, Matcher
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.readings import readings_of
from exact_mssp.quantities.open_question import OpenQuestion
from exact_mssp.syntax.tex.tabular import Cell, Tabular
from exact_mssp.syntax.tex.tree import Kind, latex_of
from exact_mssp.tables.formulas import LINES

_LINES = {cells.key(line.label): line for line in LINES}
_TERMS = {
    "tie_within": "P(X_{1,1} = X_{1,2})",
    "tie_across": "P(X_{1,1} = X_{2,1})",
    "correlation": r"\mathrm{Cor}(P_1(A), P_2(A))",
}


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


def verdict_on(match: Match) -> Verdict:
    """A cell that fails with the model's own letters is tried with its author's."""
    if match.cell.doubt:
        raise InputError(match.cell.doubt)
    if (line := _LINES.get(match.quantity)) is not None:
        question = OpenQuestion.read(match.process, line.quantity, line.arguments)
        return NamedFormula(match.process, question, {}).of_passage(
            cells.formula(match.cell, (), ())
        )
    if match.quantity not in (*_TERMS, *LIMIT_COLUMNS):
        return _as_a_statement(match, match.quantity)
    verdict = check_cell(match, match.process, {})
    if not verdict and match.quantity in _TERMS:
        with contextlib.suppress(InputError):
            other = _as_a_statement(match, _TERMS[match.quantity])
            if other and verdict.status == "refuted":
                return replace(other, status="undecided", reason="it is right with letters swapped")
            verdict = other or verdict
    if verdict.reason.startswith("not checked: "):
        raise InputError(verdict.reason.removeprefix("not checked: "))
    return replace(verdict, reading=verdict.reading or match.quantity)


def _as_a_statement(match: Match, term: str) -> Verdict:
    passage = equated(term, cells.formula(match.cell, (), ()))
    return judge_readings(readings_of(match.process, passage, keeps_names=False))
