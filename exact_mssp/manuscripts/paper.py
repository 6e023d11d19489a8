"""Defines `verify_paper`, which resolves a manuscript's statements and judges each in turn."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from exact_mssp.errors import InputError, NothingToCheckError
from exact_mssp.files.writing import protecting_inputs, write_whole
from exact_mssp.manuscripts import coverage, tables
from exact_mssp.manuscripts.document import Document
from exact_mssp.manuscripts.findings import findings_of, settled_by, without_a_verdict
from exact_mssp.manuscripts.glossary_files import add_glossary, glossary_of
from exact_mssp.manuscripts.report import Finding, PaperVerdict, place_of
from exact_mssp.meaning.model_text import read_model_line
from exact_mssp.meaning.prose import chances, quantities
from exact_mssp.meaning.prose.assertions import SKIPPED, Lack, Unresolved, WrittenChain, chains_of
from exact_mssp.meaning.prose.glossary import SKIP, GlossaryError, read_entries
from exact_mssp.meaning.prose.guard import Failure, guarded
from exact_mssp.meaning.prose.models import ModelInText
from exact_mssp.meaning.prose.narration import Narration, Setting
from exact_mssp.meaning.prose.resolver import Assertion
from exact_mssp.meaning.prose.sentences import Formula, Sentence
from exact_mssp.meaning.roles import Binding
from exact_mssp.models.process import Process, read_process
from exact_mssp.running.parallel import in_parallel
from exact_mssp.running.progress import track
from exact_mssp.syntax.formula import Passage, read_macros

_LONGEST_LOOK_BACK = 20
_ON_ANOTHER_SUBJECT = Unresolved("it has none of the model's letters", lack=Lack.CLAIM)
_STATES_NOTHING = Unresolved("it has no relation, such as =", lack=Lack.CLAIM)
_ONLY_A_VALUE = Unresolved("it has no left side, and the words before it are not understood")


def verify_paper(
    path: str | Path,
    *,
    macros: str | Path | Sequence[str | Path] = (),
    model: str | Process | None = None,
    glossary: str | Path | None = None,
    write_glossary: str | Path | None = None,
    strict: bool = False,
) -> PaperVerdict:
    r"""Verify each statement of a manuscript in LaTeX, Sweave, Markdown, Quarto or a notebook.

    The model and the letters are those that the text declares, unless `model` gives them, as in
    "PY sigma=d alpha=theta", or as a process. The file `glossary` settles what the text leaves
    open, and `write_glossary` is where to write one. `macros` are files of definitions that the
    manuscript does not read by itself. If it is `strict`, a formula that is not checked leaves the
    whole undecided.

    >>> text = r"In a Dirichlet process, $P(X_1 = X_2) = 1/(1+\alpha)$."
    >>> _ = (tmp_path / "paper.tex").write_text(text)
    >>> em.verify_paper(tmp_path / "paper.tex").status
    'proved'
    """
    with protecting_inputs():
        paper = Paper(Path(path), macros, model, glossary)
        if write_glossary is not None:
            write_whole(Path(write_glossary), glossary_of(paper.chains))
    report = PaperVerdict.of([*paper.findings()], strict)
    if any(row.status != "skipped" for row in report.rows):
        return report
    telling = sorted(report.rows, key=lambda row: not row.is_unchecked)
    error = NothingToCheckError(
        f"{path} has nothing to check: {len(telling)} statement(s) were skipped. "
        "Name the model with --model, or give the macros with --macros"
        + "".join(f"\n{row}" for row in telling[:3])
    )
    error.report = report
    raise error


class Paper:
    """Holds a manuscript in which every statement has its meaning, and none yet its verdict."""

    def __init__(
        self,
        path: Path,
        macros: str | Path | Sequence[str | Path] = (),
        model: str | Process | None = None,
        glossary: str | Path | None = None,
    ) -> None:
        self.document = Document(path, read_macros(macros))
        self.chains: list[WrittenChain] = []
        # The letters of the first model, and of each chain that stands before it.
        self._first_letters: set[coverage.UsedLetter] = set()
        self._before_any_model: dict[int, set[coverage.UsedLetter]] = {}
        self._cells = tables.CellsToCheck(self.document.tabulars)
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
                is_the_same = paragraph and paragraph[-1].paragraph == sentence.paragraph
                paragraph = [*(paragraph[-_LONGEST_LOOK_BACK:] if is_the_same else []), sentence]
            formula, narration = sentence.formulas[mark], self._narration
            if self._cells.has(formula):
                self.chains += self._cells.resolved(formula, setting, narration)
                continue
            earlier, letters = paragraph[:-1], narration.letters
            in_words = chances.in_symbols(sentence, mark, earlier, letters)
            in_words = in_words or quantities.in_symbols(sentence, mark, earlier, letters.so_far)
            passages, own = ([in_words[0]], in_words[1]) if in_words else (formula.statements, [])
            if passages or formula.is_displayed:
                its_setting = setting()
                if in_words:
                    its_setting.around.unread += chances.words_not_understood(sentence)
                self._add_chains(sentence, mark, passages, its_setting, own)
        for place, used in self._before_any_model.items():
            is_expected = not used.isdisjoint(self._first_letters)
            self.chains[place] = self.chains[place]._replace(is_expected=is_expected)

    def _add_chains(
        self,
        sentence: Sentence,
        mark: str,
        passages: Sequence[Passage],
        setting: Setting,
        own: Sequence[Binding],
    ) -> None:
        formula = sentence.formulas[mark]
        skipped = _skipped(passages, formula, setting.entries.skips)
        is_prominent = coverage.is_prominent(formula)
        of_the_model = coverage.letters_of_the_model(setting.models, self._narration)
        self._first_letters = self._first_letters or of_the_model
        if not passages:
            is_excused = setting.entries.skips or setting.entries.excuses
            is_expected = not is_excused and coverage.is_a_value_of(of_the_model, sentence, mark)
            link = _ONLY_A_VALUE if is_expected else _STATES_NOTHING
            self.chains.append(WrittenChain(formula.node.span, [link], is_expected))
        for passage in passages:
            may_matter = own or passage in skipped or setting.declared or setting.drawn
            if (
                of_the_model
                and not may_matter
                and coverage.is_on_another_subject(passage, of_the_model, self._narration)
            ):
                self.chains.append(WrittenChain(passage.span, [_ON_ANOTHER_SUBJECT]))
                continue
            chains = [WrittenChain(passage.span, [SKIPPED])]
            if passage not in skipped:
                chains = self._chains_of(passage, setting, own)
            may_be_expected = is_prominent and not setting.entries.excuses
            letters = coverage.letters_in(passage) if may_be_expected else set()
            defines = coverage.is_introduced_as_a_definition(passage, sentence, mark)
            for chain in chains:
                only_names = defines or chain is not chains[0]
                if only_names and any(getattr(x, "lack", None) is Lack.TERM for x in chain.links):
                    self.chains.append(chain)
                    continue
                if not setting.models and not coverage.is_a_range(formula):
                    self._before_any_model[len(self.chains)] = letters
                has_a_reading = any(isinstance(link, Assertion) for link in chain.links)
                is_expected = bool(letters) and (has_a_reading or bool(letters & of_the_model))
                is_expected = is_expected and not coverage.is_a_range(formula)
                self.chains.append(chain._replace(is_expected=is_expected))

    def _chains_of(
        self, passage: Passage, setting: Setting, own: Sequence[Binding]
    ) -> list[WrittenChain]:
        found = guarded(lambda: [*chains_of(passage, setting, self._narration, own)])
        return (
            [WrittenChain(passage.span, [Unresolved.of(found)])]
            if isinstance(found, Failure)
            else found
        )

    def findings(self) -> Iterator[Finding]:
        """Judge the cells and the statements, and yield the rows of the report."""
        for token in self.document.unread:
            yield Finding.at(token.span, "undecided", token.doubt + settled_by(SKIP, token.span))
        yield from (Finding.at(x, "undecided", reason) for x, reason in self._narration.cut_short)
        cells = self._cells.named
        for cell in track(cells, "cells", len(cells)):
            found = guarded(cell.finding, share=1)
            if isinstance(found, Failure):
                found = without_a_verdict(Unresolved.of(found), cell.span, not cell.is_excused)
            yield found
        claims = [x for x in self.chains if any(isinstance(link, Assertion) for link in x.links)]
        judged = in_parallel(lambda chain: [*findings_of(chain)], claims, "judging")
        findings = dict(zip(map(id, claims), judged, strict=True))
        for chain in self.chains:
            yield from findings.get(id(chain)) or findings_of(chain)


def _skipped(passages: Sequence[Passage], formula: Formula, lines: Sequence[int]) -> list[Passage]:
    """Return the statements of a formula that the comments on these lines say to skip.

    Such a comment is for a whole formula; or, inside one, for its next equation.
    """
    if any(line <= formula.node.span.own_line for line in lines):
        return [*passages]
    later = (
        [x for x in passages if x.span.end.own_line >= line] or passages[-1:] for line in lines
    )
    return [own[0] for own in later if own]


def _stated(model: str | Process | None) -> ModelInText | None:
    if isinstance(model, str):
        return None if model in ("", "auto") else ModelInText.stated(model, read_model_line(model))
    return None if model is None else ModelInText.stated(str(model), read_process(model, "model"))
