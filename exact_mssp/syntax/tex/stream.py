"""The ways in which commands take tokens as arguments."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence

from exact_mssp.syntax.tex.tokens import Span, Token, next_token

_NEVER_CLOSED = "a brace or an argument here is never closed"
_PROSE = re.compile(r"[A-Za-z]{2,}(?:[,.]?[ \n][A-Za-z]+)+")


class Stream:
    """Holds what is still to be read: the tokens that macros gave, then the rest of the file."""

    def __init__(self, tokens: Sequence[Token], place: Span) -> None:
        # A span among them is text that is not yet cut into tokens. As in TeX, a command may
        # change how what follows it is cut.
        self._file: list[Token | Span] = list(reversed(tokens))
        self._inserted: list[Token] = []
        self._is_verbatim = False
        self.place = place  # Of the command that is being read.

    @property
    def is_in_macro(self) -> bool:
        return bool(self._inserted)

    @contextlib.contextmanager
    def verbatim(self) -> Iterator[None]:
        """Make each character of the file a token, for the length of a `with` block."""
        self._is_verbatim = True
        try:
            yield
        finally:
            self._is_verbatim = False

    def peek(self) -> str:
        """Return the next token's text, which is empty at the end."""
        if self._inserted:
            return self._inserted[-1].text
        while self._file:
            if isinstance(upcoming := self._file[-1], Token):
                return upcoming.text
            self._cut_a_token(upcoming)
        return ""

    def _cut_a_token(self, rest: Span) -> None:
        source, start, stop = rest
        token: Token | None
        if start == stop:
            self._file.pop()
            return
        if self._is_verbatim:
            token, end = Token(source.text[start], Span(source, start, start + 1)), start + 1
        else:
            token, end = next_token(source, start)
        self._file[-1] = Span(source, end, stop)
        if token:
            self._file.append(token)

    def take_words(self) -> Token | None:
        """Take the plain words that come next as one token, which saves much time and memory."""
        rest = self._file[-1] if self._file and not self._inserted else None
        if not isinstance(rest, Span) or not (words := _PROSE.match(rest.source.text, rest.start)):
            return None
        self._file[-1] = rest._replace(start=words.end())
        return Token(words[0].replace("\n", " "), rest._replace(stop=words.end()))

    def take(self) -> Token:
        if not self.peek():
            raise self.place.error(_NEVER_CLOSED)
        token = (self._inserted or self._file).pop()
        assert isinstance(token, Token)
        return token

    def insert(self, tokens: Sequence[Token]) -> None:
        self._inserted += reversed(tokens)

    def insert_file(self, parts: Sequence[Token | Span]) -> None:
        self._file += [*self._inserted, *reversed(parts)]
        self._inserted = []

    def abandon_macro(self) -> None:
        self._inserted = []

    def skip_blanks(self) -> None:
        while self.peek() == " ":
            self.take()

    def accept(self, text: str) -> bool:
        self.skip_blanks()
        if self.peek() != text:
            return False
        self.take()
        return True

    def until(self, ending: Sequence[str]) -> list[Token]:
        return self.through(ending)[: -len(ending)]

    def through(self, ending: Sequence[str]) -> list[Token]:
        """Take the tokens up to the last of `ending`, which counts only outside braces."""
        tokens: list[Token] = []
        depth = 0
        while True:
            if not self.peek():  # What follows the slip can still be read.
                self._file = [*reversed(tokens)]
                raise self.place.error(_NEVER_CLOSED)
            tokens.append(self.take())
            is_last = depth == 0 and tokens[-1].text == ending[-1]
            if is_last and [t.text for t in tokens[-len(ending) :]] == list(ending):
                return tokens
            depth += (tokens[-1].text == "{") - (tokens[-1].text == "}")

    def argument(self) -> list[Token]:
        """Take what the next braces hold, or else the next token."""
        if self.accept("{"):
            return self.until(["}"])
        return [] if self.peek() == "}" else [self.take()]

    def delimited(self, ending: Sequence[str]) -> list[Token]:
        """Take an argument that runs up to `ending`, less any braces around the whole of it."""
        tokens = self.until(ending)
        inner = Stream(tokens, self.place)
        if inner.peek() == "{":
            content = inner.argument()
            return tokens if inner.peek() else content
        return tokens

    def option(self) -> list[Token] | None:
        return self.delimited(["]"]) if self.accept("[") else None
