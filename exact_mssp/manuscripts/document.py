"""A manuscript as it prints: its words, and where its headings, formulas and tables stand."""

from __future__ import annotations

import bisect
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from exact_mssp.checking.tables.cells import leaves
from exact_mssp.manuscripts import markdown
from exact_mssp.syntax.tex.expansion import expand, read_source
from exact_mssp.syntax.tex.tabular import Tabular, tabulars_in
from exact_mssp.syntax.tex.tokens import Source, Span
from exact_mssp.syntax.tex.tree import Cursor, Kind, Node, Nodes, grouped
from exact_mssp.terms.names import spelled_out

_DISPLAYS = ("equation", "align", "alignat", "flalign", "gather", "multline", "eqnarray", "dmath")
_LEVELS = {r"\part": 0, r"\chapter": 0, r"\section": 1, r"\subsection": 2, r"\subsubsection": 3}
_NO_PROSE = ("tikzpicture", "thebibliography", "picture", "pspicture")
# Their argument is a key or a file's name, or does not print, or is struck out.
_HIDE_THEIR_ARGUMENT = re.compile(
    r"\\(label|\w*ref|cite\w*|includegraphics|url|index|bibliography\w*|usepackage|documentclass"
    r"|[hv]?phantom|invisible|note|todo|sout|st|cancel|deleted|Sexpr)"
)
_DIRECTIVE = re.compile(r"(?<!\\)%+\s*exact-mssp:[ \t]*(.*)")
_SENTENCE_END = re.compile(r"[.!?]\s|\n")


class Formula(NamedTuple):
    """`start` and `stop` are its place in the document's text."""

    node: Node
    start: int
    stop: int


class Heading(NamedTuple):
    level: int
    start: int
    stop: int


class Directive(NamedTuple):
    """A comment such as % exact-mssp: skip."""

    start: int
    text: str
    span: Span


class Document:
    """In `text`, a line is a paragraph, and a formula stands in plain letters between $ signs."""

    def __init__(self, path: Path, macros: Sequence[Source] = ()) -> None:
        source = read_source(path)
        if path.suffix.lower() in markdown.SUFFIXES:
            source = replace(source, text=markdown.as_latex(source.text))
        tokens, self.unread = expand(*macros, source, recovers=True)
        first = next((i for i, x in enumerate(tokens) if x.text == r"\begin{document}"), 0)
        tree = grouped(tokens[first:])
        self.formulas: list[Formula] = []
        self.headings: list[Heading] = []
        self.directives: list[Directive] = []
        self._pieces: list[str] = []
        self._length = 0
        self._comments: dict[Source, list[re.Match[str]]] = {}
        self._read(tree)
        self.text = "".join(self._pieces)
        self.tabulars: list[Tabular] = list(tabulars_in(tree))

    def _write(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)

    def _read(self, nodes: Nodes) -> None:
        cursor = Cursor(nodes)
        while cursor:
            node = cursor.take()
            self._note_directives(node.span)
            if node.kind is Kind.MATH or _is_a_display(node):
                start = self._length
                self._write(f"${plain_letters(node.children)}$")
                self.formulas.append(Formula(node, start, self._length))
            elif node.kind is not Kind.TOKEN:
                self._read(() if node.text in _NO_PROSE else node.children)
            elif node.text in _LEVELS or _HIDE_THEIR_ARGUMENT.fullmatch(node.text):
                self._read_argument(node.text, cursor)
            elif node.text in (r"\item", r"\par", r"\\", "&"):
                self._write(". " if node.text != r"\par" else "\n")
            elif not node.text.startswith("\\") or node.text[1:].isalpha() or node.text == "\\ ":
                self._write(node.text if len(node.text) == 1 and node.text != "~" else " ")

    def _read_argument(self, command: str, cursor: Cursor) -> None:
        cursor.accept(Kind.TOKEN, "*")
        for brackets in ("<>", "[]", "[]"):
            cursor.option(*brackets)
        argument = cursor.argument()
        if command in _LEVELS:
            self._write("\n")
            start = self._length
            self._read(argument)
            self.headings.append(Heading(_LEVELS[command], start, self._length))
            self._write("\n")

    def _note_directives(self, span: Span) -> None:
        """Those that stand before this place in its file."""
        if span.source not in self._comments:
            self._comments[span.source] = [*_DIRECTIVE.finditer(span.source.text)][::-1]
        waiting = self._comments[span.source]
        while waiting and waiting[-1].start() < span.start:
            comment = waiting.pop()
            place = Span(span.source, *comment.span())
            self.directives.append(Directive(self._length, comment[1].strip(), place))

    def section_start(self, place: int) -> int:
        count = bisect.bisect(self.headings, place, key=lambda heading: heading.start)
        return self.headings[count - 1].start if count else 0

    def headings_over(self, place: int) -> list[Heading]:
        """That of its section, that of the section around it, and so on."""
        found: list[Heading] = []
        for number in reversed(range(bisect.bisect(self.headings, place, key=lambda x: x.start))):
            if not found or self.headings[number].level < found[-1].level:
                found.append(self.headings[number])
            if found[-1].level == 0:
                break
        return found

    def sentence_start(self, place: int) -> int:
        first = max(place - 400, 0)
        return max(
            (x.end() for x in _SENTENCE_END.finditer(self.text, first, place)), default=first
        )

    def sentence_end(self, place: int) -> int:
        end = _SENTENCE_END.search(self.text, place, place + 400)
        return end.start() if end else min(place + 400, len(self.text))


def _is_a_display(node: Node) -> bool:
    return node.kind is Kind.ENVIRONMENT and node.text.removesuffix("*") in (
        *_DISPLAYS,
        "displaymath",
    )


def plain_letters(nodes: Nodes) -> str:
    r"""With \alpha as alpha, and without fonts, blanks and full stops."""
    tokens = (spelled_out(text) for text in leaves(nodes) if text not in (".", "$"))
    return "".join(f" {text} " if len(text) > 1 else text for text in tokens).strip()
