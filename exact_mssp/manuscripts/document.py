"""Reads a manuscript as it prints: its sentences and headings, their formulas, and its tables."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from exact_mssp.manuscripts.comments import Comments
from exact_mssp.manuscripts.markdown.names import NOTE, NOTE_MARK, UNPRINTED
from exact_mssp.manuscripts.prose import Prose
from exact_mssp.manuscripts.sources import read_parts
from exact_mssp.meaning.prose.sentences import Comment, Formula, Sentence
from exact_mssp.syntax.displays import is_a_display, parts_of_a_display, with_its_sequels
from exact_mssp.syntax.notation import WHOLE_DISPLAYS
from exact_mssp.syntax.tex.expansion import expand_manuscript
from exact_mssp.syntax.tex.tabular import Tabular, tabulars_in
from exact_mssp.syntax.tex.tokens import SourceText, Span, Token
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

_LEVELS = {r"\part": 0, r"\chapter": 0, r"\section": 1, r"\subsection": 2, r"\subsubsection": 3}
_LEVELS[r"\frametitle"] = 4
_RUN_IN_TITLES = (r"\paragraph", r"\subparagraph")
_FOOTNOTES = (r"\footnote", r"\footnotetext", r"\endnote", r"\sidenote", r"\marginnote", NOTE_MARK)
_OVERLAYS = (r"\only", r"\uncover", r"\visible", r"\onslide", r"\alert")
_PICTURES = ("tikzpicture", "picture", "pspicture")
_PROOFS = ("proof", "solution", "answer")
_LISTS = ("itemize", "enumerate", "description")
# What one of these assumes holds to its end, and through the proof that follows it.
_THEOREMS = re.compile(
    r"(?i)th?eo\w*|thm\w*|lem\w*|prop\w*|cor\w*|exa\w*|exe\w*|rem\w*|claim|fact|problem|result"
)
# Their argument is a key or a file's name, or does not print, or is struck out.
_HIDE_THEIR_ARGUMENT = re.compile(
    r"\\(label|\w*ref|\w*cite\w*|includegraphics|url|index|bibliography\w*|usepackage"
    r"|documentclass|[hv]?phantom|[hv]space|invisible|note|todo|[sx]out|st|[bx]?cancel|deleted"
    r"|remove|change|comment|pdfcomment|DIFdel(?:FL)?|(?:text)?color)"
)


class Document:
    """Holds the sentences, the formulas and the tables of a manuscript, read from its file.

    `unread` has each file or place that could not be read, with the reason as its doubt.
    `last_comments` are the comments that stand after every formula.
    """

    def __init__(self, path: Path, macros: Sequence[SourceText] = ()) -> None:
        tokens, unread = expand_manuscript(macros, read_parts(path), read_parts)
        tree = grouped(_without_preambles(tokens))
        del tokens
        self.formulas: dict[str, Formula] = {}
        # The first formula with each text and tokens.
        self._firsts: dict[tuple[str, ...], Formula] = {}
        self.tabulars: list[Tabular] = list(tabulars_in(tree))
        self._comments, self._waiting = Comments(), list[Comment]()
        self.unread = [x for x in unread if not self._comments.take_a_skip_above(x.span)]
        self._prose = Prose(self.formulas)
        # The footnotes of Markdown that are yet to be read, and where the one being read starts.
        notes = (x for x in descendants(tree) if x.is_a(Kind.ENVIRONMENT, NOTE) and x.children)
        self._notes = {_label(x.children[:1], x.span): x for x in notes}
        self._notes_read: set[Span] = set()
        self._note_start = 0
        self._read(tree)
        self.sentences: list[Sentence] = self._prose.finished()
        self.last_comments = self._waiting + self._comments.rest()

    def _read(self, nodes: Nodes) -> None:
        cursor, prose = Cursor(nodes), self._prose
        while cursor:
            node = cursor.take()
            self._waiting += self._comments.take(node.span, self._note_start)
            if node.kind is Kind.MATH or is_a_display(node):
                self._read_mathematics(with_its_sequels(node, cursor))
            elif node.kind is Kind.ENVIRONMENT:
                self._read_environment(node)
            elif node.kind is not Kind.TOKEN:
                self._read(node.children)
            elif node.text == "\n":
                prose.break_paragraph()
            elif node.text.startswith("\\"):
                self._read_command(node, cursor)
            else:
                prose.write({"&": ". ", "~": " ", "$": " "}.get(node.text, node.text), node.span)

    def _read_command(self, command: Node, cursor: Cursor) -> None:
        name, prose = command.text, self._prose
        if name in _LEVELS:
            self._read_heading(_argument(cursor), _LEVELS[name], command.span)
        elif name in _FOOTNOTES:
            self._read_footnote(command, _argument(cursor))
        elif _HIDE_THEIR_ARGUMENT.fullmatch(name):
            _argument(cursor)
        elif name == r"\replaced":  # The second argument is the old text.
            self._read(_argument(cursor))
            cursor.argument()
        elif name in _OVERLAYS:
            cursor.option("<", ">")
            if name == r"\only":
                prose.break_paragraph()
        elif name == r"\par":
            prose.break_paragraph()
        elif name == r"\item":
            prose.start_an_item(_words_of(_option_ahead(cursor)))
        elif name in _RUN_IN_TITLES:
            prose.set_label("paragraph", _words_of(cursor.nodes[cursor.place : cursor.place + 1]))
        elif name[1:].isalpha() or name in ("\\\\", "\\ "):
            prose.write(" ", command.span)

    def _read_mathematics(self, node: Node) -> None:
        if node.kind is Kind.MATH and not _is_set_apart(node):
            self._read_formula(node, is_displayed=False)
            return
        for part, words in parts_of_a_display(node):
            self._read_formula(part, is_displayed=True)
            self._read(words)

    def _read_formula(self, node: Node, is_displayed: bool) -> None:
        comments = self._waiting + self._comments.take(node.span.end, self._note_start)
        formula, self._waiting = Formula(node, comments, is_displayed), []
        first = self._firsts.setdefault((node.span.text, *formula.tokens), formula)
        formula.twin = None if first is formula else first
        self.formulas[mark := f"${len(self.formulas)}$"] = formula
        self._prose.write_formula(mark, formula)

    def _read_footnote(self, command: Node, content: Nodes) -> None:
        """Read a footnote where its mark is, and so under the model of that place."""
        outer = self._note_start
        if command.text == NOTE_MARK:
            if (note := self._notes.pop(_label(content, command.span), None)) is None:
                return
            content, self._note_start = note.children[1:], note.span.start
            self._notes_read.add(note.span)
        with self._prose.aside():
            self._read(content)
        self._note_start = outer

    def _read_environment(self, node: Node) -> None:
        name, prose = node.text.removesuffix("*").lower(), self._prose
        if name in _PICTURES:  # Its labels are no statements.
            self._read([*filter(_is_set_apart, descendants(node.children))])
        if name in (*_PICTURES, "thebibliography", UNPRINTED) or node.span in self._notes_read:
            return
        cursor = Cursor(node.children)
        if name == NOTE and node.children:
            self._notes.pop(_label(node.children[:1], node.span), None)
        if name in _PROOFS or _THEOREMS.fullmatch(name):
            with prose.block(_words_of(_option_ahead(cursor)), is_a_proof=name in _PROOFS):
                self._read(cursor.rest())
        elif name == "frame":
            prose.end_paragraph()
            cursor.option("<", ">")
            cursor.option()
            if cursor.sees(Kind.BRACES):
                self._read_heading(cursor.argument(), _LEVELS[r"\frametitle"], node.span)
            self._read(cursor.rest())
            prose.end_paragraph()
        else:
            self._read(cursor.rest())
            if name in _LISTS:
                prose.end_list()

    def _read_heading(self, title: Nodes, level: int, span: Span) -> None:
        with self._prose.heading(level, span):
            self._read(title)


def _is_set_apart(node: Node) -> bool:
    if node.kind is Kind.MATH:
        return node.span.source.text.startswith(("$$", r"\["), node.span.start)
    return node.is_a(Kind.ENVIRONMENT) and node.text.removesuffix("*") in WHOLE_DISPLAYS


def _without_preambles(tokens: Sequence[Token]) -> list[Token]:
    """Return the tokens without any preamble. A file that is brought in may have its own."""
    kept: list[Token] = []
    start: int | None = 0
    for token in tokens:
        if token.text == r"\documentclass":
            start = len(kept)
        elif token.text == r"\begin{document}" and start is not None:
            del kept[start:]
            start = None
        kept.append(token)
    return kept


def _label(nodes: Nodes, place: Span) -> tuple[SourceText, str]:
    """Return the key of a footnote: its label, with the file in which that label holds."""
    return place.source, letters_of(nodes)


def _argument(cursor: Cursor) -> Nodes:
    """Return a command's next argument, after any star and options."""
    cursor.accept(Kind.TOKEN, "*")
    for brackets in ("<>", "[]", "[]"):
        cursor.option(*brackets)
    return cursor.argument()


def _option_ahead(cursor: Cursor) -> Nodes:
    """Return what the next option holds, and leave it to be read."""
    start, option = cursor.place, cursor.option()
    cursor.place = start
    return option


def _words_of(title: Nodes) -> str:
    """Return the words of a title, or "" if it is very short or has a formula or a citation.

    Formulas and citations are read for themselves.
    """
    words = letters_of(title)
    is_plain = "\\" not in words and not has([*descendants(title)], Kind.MATH)
    return words.rstrip(".:") if is_plain and len(words) > 4 else ""
