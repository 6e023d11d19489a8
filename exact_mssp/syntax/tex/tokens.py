"""The tokens of a text, each with its place. No other code cuts LaTeX up."""

from __future__ import annotations

import bisect
import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from exact_mssp.errors import FormulaError
from exact_mssp.stored.naming import stored

# A comment of Markdown ends with this, so that the rest of its line is still read.
END_OF_COMMENT = "\0"
_TOKEN = re.compile(
    r"""(?P<comment> %[^\n\0]* (?:\0|\n[ \t]*(?![ \t\n]))? )
      | (?P<word> \\@?[A-Za-z][A-Za-z@]* ) [ \t]* (?:\n[ \t]*(?![ \t\n]))?
      | (?P<blank> \s+ ) | \\. | .""",
    re.VERBOSE | re.DOTALL,
)


@stored
@dataclass(frozen=True, eq=False)
class SourceText:
    r"""Holds a text, with its file if it has one, and the \input that brought it in.

    In a notebook, it is the `cell` with this number.
    """

    text: str
    path: Path | None = None
    included_at: Span | None = None
    cell: int | None = None

    @functools.cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]


@stored
class Span(NamedTuple):
    """A `Span` is a stretch of a source text, from `start` up to `stop`."""

    source: SourceText
    start: int
    stop: int

    @property
    def text(self) -> str:
        """Return the text as the author wrote it, on one line."""
        return " ".join(self.source.text[self.start : self.stop].split())

    @property
    def line(self) -> int:
        """Return the line in the main file; an included file is all on its including line."""
        if self.source.included_at is not None:
            return self.source.included_at.line
        return self.own_line

    @property
    def own_line(self) -> int:
        return bisect.bisect(self.source.line_starts, self.start)

    @property
    def end(self) -> Span:
        return self._replace(start=self.stop)

    def holds(self, other: Span) -> bool:
        """Return whether the other span starts inside this one."""
        return other.source is self.source and self.start <= other.start < self.stop

    def through(self, last: Span) -> Span:
        if last.source is not self.source:
            return self
        return Span(self.source, min(self.start, last.start), max(self.stop, last.stop))

    def error(self, problem: str) -> FormulaError:
        return FormulaError(problem, self.source.text, self.start)


class Token(NamedTuple):
    """Holds one token of TeX, with its place.

    `doubt` says why LaTeX may print something else here, and is empty if it will not.
    """

    text: str
    span: Span
    doubt: str = ""

    @property
    def is_command(self) -> bool:
        return self.text.startswith("\\")


def next_token(source: SourceText, position: int) -> tuple[Token | None, int]:
    """Return the token there, or None for a comment, and where the one after it starts."""
    match = _TOKEN.match(source.text, position)
    assert match is not None
    kind, end = match.lastgroup, match.end()
    if kind == "comment":
        return None, end
    if kind == "word":
        return Token(match["word"], Span(source, position, match.end("word"))), end
    text = ("\n" if match[0].count("\n") > 1 else " ") if kind == "blank" else match[0]
    return Token(text, Span(source, position, end)), end


def tokenize(source: SourceText) -> list[Token]:
    """Return a text's tokens, without comments or the blanks that TeX skips after a command."""
    tokens, position = [], 0
    while position < len(source.text):
        token, position = next_token(source, position)
        tokens += [token] if token else []
    return tokens


def spelling(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()
