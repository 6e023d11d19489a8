"""`verify_paper`: resolves a manuscript's statements, and gives each its share of the work."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from exact_mssp.errors import InputError
from exact_mssp.manuscripts import tables
from exact_mssp.manuscripts.document import Document
from exact_mssp.manuscripts.findings import findings_of
from exact_mssp.manuscripts.glossary_files import add_glossary, glossary_of
from exact_mssp.manuscripts.report import Finding, PaperVerdict, place_of
from exact_mssp.meaning.model_text import read_model_line
from exact_mssp.meaning.prose import chances
from exact_mssp.meaning.prose.assertions import Chain, Unresolved, chains_of
from exact_mssp.meaning.prose.glossary import GlossaryError, read_entries
from exact_mssp.meaning.prose.guard import guarded
from exact_mssp.meaning.prose.models import Model
from exact_mssp.meaning.prose.narration import Narration, Setting
from exact_mssp.meaning.prose.sentences import Sentence
from exact_mssp.meaning.roles import Binding
from exact_mssp.models.process import Process, read_process
from exact_mssp.progress import track
from exact_mssp.syntax.formula import Passage, read_macros
from exact_mssp.writing import protecting_inputs, write_whole

Result = TypeVar("Result")


def verify_paper(
    path: str | Path,
    *,
    macros: str | Path | Sequence[str | Path] = (),
    model: str | Process | None = None,
    glossary: str | Path | None = None,
    write_glossary: str | Path | None = None,
) -> PaperVerdict:
    r"""`verify` each statement of a manuscript in LaTeX, Sweave, Markdown or Quarto.

    The model and the letters are those that the text declares, unless `model` gives them, as in
    "PY sigma=d alpha=theta", or as a process. The file `glossary` settles what the text leaves
    open, and `write_glossary` is where to write one. `macros` are files of definitions that the
    manuscript does not read by itself.

    >>> text = r"In a Dirichlet process, $P(X_1 = X_2) = 1/(1+\alpha)$."
    >>> _ = (tmp_path / "paper.tex").write_text(text)
    >>> em.verify_paper(tmp_path / "paper.tex").status
    'proved'
    """
    with protecting_inputs():
        paper = Paper(Path(path), macros, model, glossary)
        if write_glossary is not None:
            write_whole(Path(write_glossary), glossary_of(paper.chains))
    findings = [*paper.findings()]
    if all(row.status == "skipped" for row in findings):
        telling = sorted(findings, key=lambda row: "exact-mssp:" not in row.reason)
        reasons = "".join(f"\n{row}" for row in telling[:3])
        raise InputError(
            f"{path} has nothing to check: {len(findings)} statement(s) were skipped. "
            f"Name the model with --model, or give the macros with --macros{reasons}"
        )
    return PaperVerdict.of(findings)


class Paper:
    """A manuscript in which every statement has its meaning, and none yet its verdict."""

    def __init__(
        self,
        path: Path,
        macros: str | Path | Sequence[str | Path] = (),
        model: str | Process | None = None,
        glossary: str | Path | None = None,
    ) -> None:
        self.document = Document(path, read_macros(macros))
        self.chains: list[Chain] = []
        self._cells = tables.Cells(self.document.tabulars)
        self._narration = Narration(self.document.sentences, _stated(model))
        try:
            if glossary is not None:
                add_glossary(Path(glossary), self.document, path.parent)
            read_entries(self.document.last_comments)
            self._resolve()
        except GlossaryError as error:
            where = (
                "glossary" if glossary and error.span.source.path == Path(glossary) else "comment"
            )
            raise InputError(f"{place_of(error.span)}: in the {where}, {error}") from None

    def _resolve(self) -> None:
        paragraph: list[Sentence] = []
        formulas = track(self._narration.formulas(), "reading", len(self.document.formulas))
        for sentence, mark, setting in formulas:
            if not paragraph or paragraph[-1] is not sentence:
                paragraph = [*(x for x in paragraph if x.paragraph == sentence.paragraph), sentence]
            formula, narration = sentence.formulas[mark], self._narration
            if self._cells.has(formula):
                self.chains += self._cells.resolved(formula, setting, narration)
                continue
            in_words = chances.in_symbols(sentence, mark, paragraph[:-1], narration.letters)
            passages, own = ([in_words[0]], in_words[1]) if in_words else (formula.statements, [])
            if passages:
                self._add_chains(passages, setting(), own)

    def _add_chains(
        self, passages: Sequence[Passage], setting: Setting, own: Sequence[Binding]
    ) -> None:
        for passage in passages:
            found = guarded(
                functools.partial(_all, chains_of(passage, setting, self._narration, own))
            )
            self.chains += (
                [Chain(passage.span, [Unresolved(found)])] if isinstance(found, str) else found
            )

    def findings(self) -> Iterator[Finding]:
        yield from (Finding.skipped(token.span, token.doubt) for token in self.document.unread)
        cells = self._cells.named
        for cell in track(cells, "cells", len(cells)):
            found = guarded(cell.finding, share=1)
            yield Finding.skipped(cell.span, found) if isinstance(found, str) else found
        for chain in track(self.chains, "judging", len(self.chains)):
            rows = guarded(functools.partial(_all, findings_of(chain)))
            yield from [Finding.skipped(chain.span, rows)] if isinstance(rows, str) else rows


def _all(items: Iterator[Result]) -> list[Result]:
    return [*items]


def _stated(model: str | Process | None) -> Model | None:
    if isinstance(model, str):
        return None if model in ("", "auto") else Model.stated(model, read_model_line(model))
    return None if model is None else Model.stated(str(model), read_process(model, "model"))
