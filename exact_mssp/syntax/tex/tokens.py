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

_TOKEN = re.compile(
    r"""(?P<unread> \\begin\{(?P<name>comment|[vV]erbatim\*?|lstlisting|minted|filecontents\*?)\}
                    .*? \\end\{(?P=name)\}
                  | %[^\n]* (?:\n[ \t]*(?![ \t\n]))? )
      | (?P<verbatim> \\verb\*?(?P<fence>[^A-Za-z\s*]) [^\n]*? (?P=fence) )
      | (?P<word> \\@?[A-Za-z][A-Za-z@]* ) [ \t]* (?:\n[ \t]*(?![ \t\n]))?
      | (?P<blank> \s+ ) | \\. | .""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True, eq=False)
class Source:
    r"""A text, with its file if it has one, and the \input that brought it in."""

    text: str
    path: Path | None = None
    included_at: Span | None = None

    @functools.cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]


class Span(NamedTuple):
    source: Source
    start: int
    stop: int

    @property
    def text(self) -> str:
        """As the author wrote it, on one line."""
        return " ".join(self.source.text[self.start : self.stop].split())

    @property
    def line(self) -> int:
        """In the main file, where all of an included file is on the line that includes it."""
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
        """Whether the other starts inside this one."""
        return other.source is self.source and self.start <= other.start < self.stop

    def through(self, last: Span) -> Span:
        if last.source is not self.source:
            return self
        return Span(self.source, min(self.start, last.start), max(self.stop, last.stop))

    def error(self, problem: str) -> FormulaError:
        return FormulaError(problem, self.source.text, self.start)


class Token(NamedTuple):
    """`doubt` says why LaTeX may print something else here, and is empty if it will not."""

    text: str
    span: Span
    doubt: str = ""

    @property
    def is_command(self) -> bool:
        return self.text.startswith("\\")


def tokenize(source: Source) -> list[Token]:
    """Without comments, and without the blanks that TeX skips after a command."""
    tokens = []
    for match in _TOKEN.finditer(source.text):
        if match["unread"]:
            continue
        if match["blank"]:
            text = "\n" if match[0].count("\n") > 1 else " "
        else:
            text = r"\verb" if match["verbatim"] else match["word"] or match[0]
        stop = match.end("word") if match["word"] else match.end()
        tokens.append(Token(text, Span(source, match.start(), stop)))
    return tokens


def spelling(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()
