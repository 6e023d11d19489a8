"""A manuscript as it prints: its sentences and headings, with their formulas, and its tables."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from exact_mssp.manuscripts import markdown
from exact_mssp.meaning.prose.sentences import FORMULA, Comment, Formula, Sentence
from exact_mssp.syntax.tex.expansion import expand, read_source
from exact_mssp.syntax.tex.tabular import Tabular, tabulars_in
from exact_mssp.syntax.tex.tokens import Source, Span
from exact_mssp.syntax.tex.tree import (
    Cursor,
    Kind,
    Node,
    Nodes,
    descendants,
    grouped,
    has,
    letters_of,
)

_DISPLAYS = (
    *("equation", "align", "alignat", "flalign", "gather", "multline", "eqnarray", "dmath"),
    "displaymath",
)
_LEVELS = {r"\part": 0, r"\chapter": 0, r"\section": 1, r"\subsection": 2, r"\subsubsection": 3}
_LEVELS[r"\frametitle"] = 4
_RUN_IN_TITLES = (r"\paragraph", r"\subparagraph")
_OVERLAYS = (r"\only", r"\uncover", r"\visible", r"\onslide", r"\alert")
_NO_PROSE = ("tikzpicture", "thebibliography", "picture", "pspicture")
# What one of these assumes holds to its end, and through the proof that follows it.
_THEOREMS = re.compile(
    r"(?i)theo\w*|thm|lem\w*|prop\w*|cor\w*|exa\w*|exe\w*|rem\w*|claim|fact|problem"
)
# Their argument is a key or a file's name, or does not print, or is struck out.
_HIDE_THEIR_ARGUMENT = re.compile(
    r"\\(label|\w*ref|\w*cite\w*|includegraphics|url|index|bibliography\w*|usepackage|documentclass"
    r"|[hv]?phantom|[hv]space|invisible|note|todo|sout|st|cancel|deleted|Sexpr|(?:text)?color)"
)
_COMMENT = re.compile(r"(?<!\\)%+\s*exact-mssp:[ \t]*(.*)")
_ABBREVIATION = (
    r"\b(?:e\.g|i\.e|cf|al|[Ee]qs?|[Ff]ig|[Ss]ec|resp|vs|w\.p|a\.s|i\.i\.d|w\.r\.t|pp?|[A-Z])"
)
_FULL_STOP = re.compile(rf"({_ABBREVIATION}\.)|[.!?。](?= +[^a-z ]|$)|。")
# Such a sentence belongs to the one before it.
_GOES_ON = re.compile(r"\W*(?:[Ww]here|Here|In this (?:expression|formula|equation))\b")


def _is_a_display(node: Node) -> bool:
    return node.kind is Kind.ENVIRONMENT and node.text.removesuffix("*") in _DISPLAYS


def _option_ahead(cursor: Cursor) -> Nodes:
    """Return what the next option holds, and leave it to be read."""
    start, option = cursor.place, cursor.option()
    cursor.place = start
    return option


def _words_of(title: Nodes) -> str:
    """Return nothing for one with a formula or a citation, which are read for themselves."""
    words = letters_of(title)
    is_plain = "\\" not in words and not has([*descendants(title)], Kind.MATH)
    return words.rstrip(".:") if is_plain and len(words) > 4 else ""


class Document:
    """`last_comments` stand after every formula."""

    def __init__(self, path: Path, macros: Sequence[Source] = ()) -> None:
        source = read_source(path)
        if path.suffix.lower() in markdown.SUFFIXES:
            source = replace(source, text=markdown.as_latex(source.text))
        tokens, self.unread = expand(*macros, source, recovers=True)
        first = next((i for i, x in enumerate(tokens) if x.text == r"\begin{document}"), 0)
        tree = grouped(tokens[first:])
        self.sentences: list[Sentence] = []
        self.formulas: dict[str, Formula] = {}
        self.tabulars: list[Tabular] = list(tabulars_in(tree))
        # The words since the last break, and where they started.
        self._pieces: list[str] = []
        self._span = Span(source, 0, 0)
        self._paragraph = self._block = self._blocks = 0
        self._lead: Sentence | None = None
        # The title of the theorem, of the paragraph and of the item that the words are in.
        self._labels = dict.fromkeys(("block", "paragraph", "item"), "")
        self._is_an_item = self._has_a_break = self._follows_a_display = False
        self._comments: dict[Source, list[re.Match[str]]] = {}
        self._waiting: list[Comment] = []
        self._read(tree)
        self._flush()
        self.last_comments = self._waiting + [
            x for own in self._comments for x in self._before(Span(own, len(own.text), 0))
        ]

    def _read(self, nodes: Nodes) -> None:
        cursor = Cursor(nodes)
        while cursor:
            node = cursor.take()
            self._waiting += self._before(node.span)
            if node.kind is Kind.MATH or _is_a_display(node):
                self._read_formula(node)
            elif node.kind is Kind.ENVIRONMENT:
                self._read_environment(node)
            elif node.kind is not Kind.TOKEN:
                self._read(node.children)
            elif node.text in _LEVELS or _HIDE_THEIR_ARGUMENT.fullmatch(node.text):
                self._read_argument(node, cursor)
            elif node.text in _OVERLAYS:
                cursor.option("<", ">")
                self._has_a_break = self._has_a_break or node.text == r"\only"
            elif node.text in ("\n", r"\par"):
                self._has_a_break = True
            elif node.text == r"\item":
                self._start_an_item()
                self._labels["item"] = _words_of(_option_ahead(cursor))
            elif node.text in _RUN_IN_TITLES:
                self._flush()
                self._labels["paragraph"] = _words_of(cursor.nodes[cursor.place : cursor.place + 1])
            elif node.text in (r"\\", "&"):
                self._write(". " if node.text == "&" else " ", node.span)
            elif not node.text.startswith("\\") or node.text[1:].isalpha() or node.text == "\\ ":
                is_printed = len(node.text) == 1 and node.text not in "~$"
                self._write(node.text if is_printed else " ", node.span)

    def _write(self, text: str, span: Span, is_a_display: bool = False) -> None:
        """A blank line ends the paragraph, unless it only sets a display apart."""
        if self._follows_a_display and text.strip():  # Authors leave out its full stop.
            self._pieces.append(". " * text[0].isupper())
            self._follows_a_display = False
        if self._has_a_break and text.strip():
            last = "".join(self._pieces[-20:]).rstrip()[-1:]
            goes_on = (is_a_display and last not in ".!?") or (last == "$" and text[0].islower())
            if not goes_on:
                self._flush()
                self._paragraph += not is_a_display
                self._lead = self._lead if self._is_an_item else None
            self._pieces.append(" ")
            self._has_a_break = False
        if not self._pieces or not self._span.stop:
            self._span = span
        self._pieces.append(text)

    def _read_formula(self, node: Node) -> None:
        mark = f"${len(self.formulas)}$"
        self.formulas[mark], self._waiting = Formula(node, self._waiting), []
        is_a_display = node.kind is Kind.ENVIRONMENT or node.span.text.startswith(("$$", r"\["))
        self._write(f" {mark} " if is_a_display else mark, node.span, is_a_display)
        tokens = self.formulas[mark].tokens
        self._follows_a_display = is_a_display
        if tokens[-1:] == ["."] and tokens[-2:-1] not in (["right"], ["."]):
            self._pieces.append(". ")

    def _read_environment(self, node: Node) -> None:
        outer, name = self._block, node.text.removesuffix("*")
        is_a_block = name == "proof" or _THEOREMS.fullmatch(name)
        if is_a_block or name == "frame":
            self._flush()
            self._blocks += name not in ("proof", "frame")
            self._block = self._blocks if is_a_block else outer
        cursor = Cursor(() if name in _NO_PROSE else node.children)
        if is_a_block:
            self._labels["block"] = _words_of(_option_ahead(cursor))
        if name == "frame":
            cursor.option("<", ">")
            cursor.option()
            if cursor.sees(Kind.BRACES):
                self._read_heading(cursor.argument(), _LEVELS[r"\frametitle"], node.span)
        self._read(cursor.rest())
        if is_a_block or name in ("frame", "itemize", "enumerate"):
            self._flush()
            self._block, self._lead = outer, None
            self._labels["block" if is_a_block else "item"] = ""
            self._paragraph += name not in ("itemize", "enumerate")

    def _start_an_item(self) -> None:
        """The words before a list lead to each of its items, unless they are a whole sentence."""
        was_an_item, count = self._is_an_item, len(self.sentences)
        self._flush()
        last = self.sentences[-1] if len(self.sentences) > count else None
        if last and not was_an_item and last.lead is None:
            self._lead = None if last.text.endswith((".", "!", "?")) else last
        self._is_an_item, self._has_a_break = True, False

    def _read_argument(self, command: Node, cursor: Cursor) -> None:
        cursor.accept(Kind.TOKEN, "*")
        for brackets in ("<>", "[]", "[]"):
            cursor.option(*brackets)
        argument = cursor.argument()
        if command.text in _LEVELS:
            self._read_heading(argument, _LEVELS[command.text], command.span)

    def _read_heading(self, title: Nodes, level: int, span: Span) -> None:
        self._flush()
        self._paragraph, self._lead = self._paragraph + 1, None
        self._labels["paragraph"] = ""
        self._has_a_break = self._follows_a_display = False
        self._read(title)
        text, self._pieces = " ".join("".join(self._pieces).split()), []
        self.sentences.append(Sentence(text, self.formulas, span, self._paragraph, level=level))

    def _flush(self) -> None:
        """Cut the words so far into sentences."""
        text, self._pieces = " ".join("".join(self._pieces).split()), []
        text = re.sub(r" (?=[,.;:])", "", text)
        stops = [x.end() for x in _FULL_STOP.finditer(text) if not x[1]]
        lead = self._lead if self._is_an_item else None
        labels = tuple(filter(None, self._labels.values()))
        for start, stop in zip([0, *stops], [*stops, len(text)]):
            if not (words := text[start:stop].strip()):
                continue
            last = self.sentences[-1] if self.sentences else None
            if last and last.level is None and _GOES_ON.match(words) and "$" in last.text:
                last.text = f"{last.text.rstrip('.')}, {words}"
                continue
            first = re.search(FORMULA, words)
            span = self.formulas[first[0]].node.span if first else self._span
            self.sentences.append(
                Sentence(
                    words, self.formulas, span, self._paragraph, self._block, None, lead, labels
                )
            )
        self._is_an_item = False

    def _before(self, span: Span) -> list[Comment]:
        """Return the comments that stand before this place in its file, and were not yet met."""
        if span.source not in self._comments:
            self._comments[span.source] = [*_COMMENT.finditer(span.source.text)][::-1]
        waiting, found = self._comments[span.source], []
        while waiting and waiting[-1].start() < span.start:
            comment = waiting.pop()
            found.append(Comment(comment[1].strip(), Span(span.source, *comment.span())))
        return found
