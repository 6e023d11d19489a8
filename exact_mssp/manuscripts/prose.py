"""Gathers a document's words, and cuts them into sentences, paragraphs and blocks."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from exact_mssp.meaning.prose.sentences import FORMULA, Formula, Sentence
from exact_mssp.syntax.tex.tokens import Span

_ABBREVIATION = (
    r"\b(?:e\.g|i\.e|cf|al|[Ee]qs?|[Ff]ig|[Ss]ec|resp|vs|w\.p|a\.s|i\.i\.d|w\.r\.t|pp?|[A-Z])"
)
_FULL_STOP = re.compile(rf"({_ABBREVIATION}\.)|[.!?。](?= +[^a-z ]|$)|。")
# Such a sentence belongs to the one before it.
_GOES_ON = re.compile(r"\W*(?:[Ww]here|Here|In this (?:expression|formula|equation))\b")
# A paragraph that starts so is part of the one before it.
_ANSWERS = re.compile(r"\W*(?:Then|Solution|Answer)\b")
_STATES_A_THEOREM = re.compile(r"\W*(?:Theorem|Lemma|Proposition|Corollary)\b[ \d.]*(?:[.:(]|$)")
# A longer run with no full stop is cut, so that the work on it stays in proportion.
_LONGEST_SENTENCE = 1000
# It stands in the words where an aside does.
_ASIDE = "\1"


@dataclass
class _Words:
    """Holds the `pieces` since the last break, where they started, and the `asides` in them."""

    pieces: list[str] = field(default_factory=list)
    span: Span | None = None
    asides: list[list[Sentence]] = field(default_factory=list)
    is_an_item: bool = False
    has_a_break: bool = False
    follows_a_display: bool = False


class Prose:
    """Collects a document's words and formulas as they are read, and makes sentences of them."""

    def __init__(self, formulas: Mapping[str, Formula]) -> None:
        self._formulas, self._sentences, self._words = formulas, list[Sentence](), _Words()
        self._paragraph = self._block = self._blocks = 0
        self._lead: Sentence | None = None
        # The title of the theorem, of the paragraph and of the item that the words are in.
        self._labels = dict.fromkeys(("block", "paragraph", "item"), "")
        self._is_in_a_theorem = False
        # The paragraph that last began with a word such as Theorem.
        self._paragraph_of_a_theorem = -1

    def finished(self) -> list[Sentence]:
        self._flush()
        return self._sentences

    def write(self, text: str, span: Span, is_a_display: bool = False) -> None:
        """Add text. A blank line before it ends the paragraph, unless it sets a display apart."""
        words = self._words
        if words.follows_a_display and text.strip():  # Authors leave out its full stop.
            words.pieces.append(". " * text[0].isupper())
            words.follows_a_display = False
        if words.has_a_break and text.strip():
            last = "".join(words.pieces[-20:]).rstrip()[-1:]
            goes_on = (is_a_display and last not in ".!?") or (last == "$" and text[0].islower())
            if not goes_on:
                self._flush()
                self._paragraph += not is_a_display
                self._lead = self._lead if words.is_an_item else None
            words.pieces.append(" ")
            words.has_a_break = False
        if not words.pieces or words.span is None:
            words.span = span
        words.pieces.append(text)

    def write_formula(self, mark: str, formula: Formula) -> None:
        is_displayed, tokens = formula.is_displayed, formula.tokens
        self.write(f" {mark} " if is_displayed else mark, formula.node.span, is_displayed)
        self._words.follows_a_display = is_displayed
        if tokens[-1:] == ["."] and tokens[-2:-1] not in (["right"], ["."]):
            self._words.pieces.append(". ")

    def break_paragraph(self) -> None:
        self._words.has_a_break = True

    def end_paragraph(self) -> None:
        self.end_list()
        self._paragraph += 1

    def end_list(self) -> None:
        self.set_label("item", "")
        self._lead = None

    def set_label(self, kind: str, label: str) -> None:
        self._flush()
        self._labels[kind] = label

    def start_an_item(self, label: str) -> None:
        """Start an item of a list.

        The words before a list lead to each of its items, unless they state something whole.
        """
        was_an_item, count = self._words.is_an_item, len(self._sentences)
        self.set_label("item", label)
        last = self._sentences[-1] if len(self._sentences) > count else None
        if last and not was_an_item and last.lead is None:
            self._lead = None if last.text.endswith((".", "!")) else last
        self._words.is_an_item, self._words.has_a_break = True, False

    @contextlib.contextmanager
    def block(self, label: str, is_a_proof: bool) -> Iterator[None]:
        """Make what is written inside a theorem's block. A proof joins the theorem before it."""
        outer = self._block, self._is_in_a_theorem
        self.set_label("block", label)
        self._blocks += not is_a_proof
        self._block, self._is_in_a_theorem = self._blocks, not is_a_proof
        yield
        self.end_paragraph()
        self._labels["block"] = ""
        self._block, self._is_in_a_theorem = outer

    @contextlib.contextmanager
    def heading(self, level: int, span: Span) -> Iterator[None]:
        """Make what is written inside a heading of this level."""
        self.end_paragraph()
        self._words, self._labels["paragraph"] = _Words(), ""
        yield
        words, self._words = self._words, _Words()
        text = " ".join("".join(words.pieces).replace(_ASIDE, "").split())
        self._sentences.append(Sentence(text, self._formulas, span, self._paragraph, level=level))
        self._sentences += [sentence for aside in words.asides for sentence in aside]

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Put what is written inside after the sentence that it interrupts."""
        outer = self._sentences, self._words, self._paragraph, self._lead
        self._sentences, self._words = [], _Words()
        yield
        own = self.finished()
        self._sentences, self._words, self._paragraph, self._lead = outer
        self._words.pieces.append(_ASIDE)
        self._words.asides.append(own)

    def _flush(self) -> None:
        """Cut the words so far into sentences."""
        words = self._words
        text = re.sub(r" (?=[,.;:])", "", " ".join("".join(words.pieces).split()))
        places = [x.start() - i for i, x in enumerate(re.finditer(_ASIDE, text))]
        asides, text = [*zip(places, words.asides)][::-1], text.replace(_ASIDE, "")
        stops = [x.end() for x in _FULL_STOP.finditer(text) if not x[1]]
        if _STATES_A_THEOREM.match(text):
            self._paragraph_of_a_theorem = self._paragraph
        for start, stop in _sentences_in(text, stops):
            if sentence := text[start:stop].strip():
                self._add(sentence)
            while asides and asides[-1][0] <= stop:
                self._sentences += asides.pop()[1]
        words.pieces, words.asides, words.is_an_item = [], [], False

    def _add(self, text: str) -> None:
        is_in_a_theorem = self._is_in_a_theorem or self._paragraph == self._paragraph_of_a_theorem
        formulas = [self._formulas[mark] for mark in re.findall(FORMULA, text)]
        for formula in formulas:
            formula.is_in_a_theorem = is_in_a_theorem
        last = self._sentences[-1] if self._sentences else None
        if last and last.level is None and _GOES_ON.match(text) and _may_go_on(last):
            last.text = f"{last.text.rstrip('.')}, {text}"
            return
        if last and last.paragraph == self._paragraph - 1 and _ANSWERS.match(text):
            self._paragraph -= 1
        span = formulas[0].node.span if formulas else self._words.span
        assert span is not None
        sentence = Sentence(text, self._formulas, span, self._paragraph, self._block)
        sentence.lead = self._lead if self._words.is_an_item else None
        sentence.labels = tuple(filter(None, self._labels.values()))
        self._sentences.append(sentence)


def _may_go_on(sentence: Sentence) -> bool:
    return "$" in sentence.text and len(sentence.text) < _LONGEST_SENTENCE


def _sentences_in(text: str, stops: list[int]) -> Iterator[tuple[int, int]]:
    start = 0
    for stop in (*stops, len(text)):
        while (cut := text.find(" ", start + _LONGEST_SENTENCE, stop)) >= 0:
            yield start, cut
            start = cut
        yield start, stop
        start = stop
