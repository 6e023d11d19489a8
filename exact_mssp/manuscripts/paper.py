"""`verify_paper`: finds a manuscript's statements, and gives each its share of the work."""

from __future__ import annotations

import bisect
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from exact_mssp.budget import current_limits, within_budget, work_limit
from exact_mssp.errors import InputError, LimitError, MSSPError
from exact_mssp.manuscripts import tables
from exact_mssp.manuscripts.attempts import Attempts, ModelName, display_of, model_of_line
from exact_mssp.manuscripts.definitions import Definitions
from exact_mssp.manuscripts.document import Directive, Document, Formula
from exact_mssp.manuscripts.mentions import Mentions
from exact_mssp.manuscripts.passages import Excerpt, excerpts_of
from exact_mssp.manuscripts.report import Finding, PaperVerdict, in_the_authors_letters
from exact_mssp.manuscripts.stretches import Statement, Stretches
from exact_mssp.models.process import Process, read_process
from exact_mssp.progress import track
from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.formula import read_macros
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import span_of

Result = TypeVar("Result")

_SHARE_OF_A_STATEMENT = 0.05


def verify_paper(
    path: str | Path,
    *,
    macros: str | Path | Sequence[str | Path] = (),
    model: str | Process | None = None,
) -> PaperVerdict:
    r"""`verify` each statement of a manuscript in LaTeX, Sweave, Markdown or Quarto.

    The model and the letters are worked out from the text, unless `model` gives them, as in
    "PY sigma=d alpha=theta", or as a process.
    `macros` are files of definitions that it does not read by itself.

    >>> text = r"In a Dirichlet process, $P(X_1 = X_2) = 1/(1+\alpha)$."
    >>> _ = (tmp_path / "paper.tex").write_text(text)
    >>> em.verify_paper(tmp_path / "paper.tex").status
    'proved'
    """
    if not isinstance(model, str | None):
        model = read_process(model, "model")
    document = Document(Path(path), read_macros(macros))
    findings = list(_Paper(document, model or "").findings())
    if all(row.status == "skipped" for row in findings):
        reasons = "".join(f"\n{row}" for row in findings[:3])
        raise InputError(
            f"{path} has nothing to check: {len(findings)} statement(s) were skipped. "
            f"Name the model with --model, or give the macros with --macros{reasons}"
        )
    return PaperVerdict.of(findings)


class _Paper:
    def __init__(self, document: Document, model: ModelName) -> None:
        self._document, self._model = document, model
        self._mentions = Mentions(document)
        self._stretches = Stretches(document, self._mentions)
        self._definitions = Definitions(document, self._mentions)
        self._settings = [x for x in document.directives if x.text != "skip"]
        self._skips = [x.start for x in document.directives if x.text == "skip"]
        self._skipped: Formula | None = None
        for setting in self._settings:
            _check_model(setting)
        if model:
            model_of_line(model)

    def findings(self) -> Iterator[Finding]:
        yield from (Finding.skipped(token.span, token.doubt) for token in self._document.unread)
        matches = [x for tabular in self._document.tabulars for x in tables.matches_in(tabular)]
        for match in track(matches, "cells", len(matches)):
            span = span_of(match.cell.nodes)
            verdict = _guarded(span, functools.partial(tables.verdict_on, match), share=1)
            yield (
                verdict if isinstance(verdict, Finding) else Finding.of(span, verdict, match.label)
            )
        in_cells = {node.span for match in matches for node in match.cell.nodes}
        excerpts = [x for x in excerpts_of(self._document) if x.formula.node.span not in in_cells]
        found: list[Statement | Finding] = []
        for excerpt in track(excerpts, "reading", len(excerpts)):
            own = _guarded(excerpt.span, functools.partial(self._statements, excerpt))
            found += [own] if isinstance(own, Finding) else map(self._learned, own)
        for each in track(found, "judging", len(found)):
            if isinstance(each, Statement):
                yield _guarded(each.excerpt.span, functools.partial(self._finding, each))
            else:
                yield each

    def _stated(self, place: int) -> ModelName:
        count = bisect.bisect(self._settings, place, key=lambda setting: setting.start)
        model = self._settings[count - 1].text if count else self._model
        return "" if model == "auto" else model

    def _statements(self, excerpt: Excerpt) -> list[Statement]:
        place = excerpt.formula.start
        if self._skips and self._skips[0] <= place:
            self._skips.pop(0)
            self._skipped = excerpt.formula
        if self._skipped is excerpt.formula:
            raise InputError("a comment says to skip it")
        passage = self._definitions.with_usual_letters(excerpt)
        notation, definitions = self._mentions.notation(place), self._definitions.used_by(excerpt)

        def statement(number: int, span: Span) -> Statement:
            attempts = Attempts(passage, number, notation, definitions)
            return Statement(excerpt._replace(span=span), attempts, self._stated(place))

        if not self._stretches.is_about_a_model(statement(0, excerpt.span)):
            raise InputError("no model is named near it")
        chains = display_of(passage, model_of_line("DP"), Choices()).statements
        spans = [chain.span for chain in chains] if len(chains) > 1 else [excerpt.span]
        return [statement(*pair) for pair in enumerate(spans)]

    def _learned(self, statement: Statement) -> Statement | Finding:
        learn = functools.partial(self._stretches.learn, statement)
        return _guarded(statement.excerpt.span, learn) or statement

    def _finding(self, statement: Statement) -> Finding:
        decision, span = self._stretches.decide(statement), statement.excerpt.span
        if (attempt := decision.attempt) is None:
            return Finding.skipped(span, decision.doubt)
        verdict = in_the_authors_letters(attempt.verdict, attempt.reading)
        if decision.doubt:
            reason = f"{decision.doubt}; as it stands, {verdict.reason}"
            verdict = replace(verdict, status="undecided", reason=reason)
        return Finding.of(span, verdict, str(attempt.model))


def _check_model(setting: Directive) -> None:
    try:
        if setting.text != "auto":
            model_of_line(setting.text)
    except InputError as error:
        place = Finding.skipped(setting.span, "")
        raise InputError(f"{place.file}:{place.line}: in the comment, {error}") from None


def _guarded(
    span: Span, compute: Callable[[], Result], share: float = _SHARE_OF_A_STATEMENT
) -> Result | Finding:
    """Whatever goes wrong costs this statement only."""

    def within_its_share() -> Result:
        with work_limit(current_limits().steps * share):
            return within_budget("it", compute)

    try:
        # The command line ends a computation that is stuck, but only at the whole limit.
        return within_budget("it", within_its_share)
    except LimitError:
        return Finding.skipped(span, "it needs more than its share of the work; raise --limit")
    except MSSPError as error:
        return Finding.skipped(span, str(error.args[0]))
    except Exception as error:
        return Finding.skipped(span, f"the reader failed on it: {error!r}")
