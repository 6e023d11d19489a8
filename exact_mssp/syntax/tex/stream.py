"""The ways in which commands take tokens as arguments."""

from __future__ import annotations

from collections.abc import Sequence

from exact_mssp.syntax.tex.tokens import Span, Token

_NEVER_CLOSED = "a brace or an argument here is never closed"


class Stream:
    """What is still to be read: first the tokens that macros gave, then the rest of the file."""

    def __init__(self, tokens: Sequence[Token], place: Span) -> None:
        self._file = list(reversed(tokens))
        self._inserted: list[Token] = []
        self.place = place  # Of the command that is being read.

    @property
    def is_in_macro(self) -> bool:
        return bool(self._inserted)

    def peek(self) -> str:
        """The next token's text, which is empty at the end."""
        tokens = self._inserted or self._file
        return tokens[-1].text if tokens else ""

    def take(self) -> Token:
        if not self.peek():
            raise self.place.error(_NEVER_CLOSED)
        return (self._inserted or self._file).pop()

    def insert(self, tokens: Sequence[Token]) -> None:
        self._inserted += reversed(tokens)

    def insert_file(self, tokens: Sequence[Token]) -> None:
        self._file += [*self._inserted, *reversed(tokens)]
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
        """The tokens up to the last of `ending`, which counts only outside braces."""
        tokens: list[Token] = []
        depth = 0
        while True:
            if not self.peek():  # What follows the slip can still be read.
                self._file = tokens[::-1]
                raise self.place.error(_NEVER_CLOSED)
            tokens.append(self.take())
            if depth == 0 and [t.text for t in tokens[-len(ending) :]] == list(ending):
                return tokens
            depth += (tokens[-1].text == "{") - (tokens[-1].text == "}")

    def argument(self) -> list[Token]:
        """What the next braces hold, or else the next token."""
        if self.accept("{"):
            return self.until(["}"])
        return [] if self.peek() == "}" else [self.take()]

    def delimited(self, ending: Sequence[str]) -> list[Token]:
        """An argument that runs up to `ending`. TeX removes braces around the whole of it."""
        tokens = self.until(ending)
        inner = Stream(tokens, self.place)
        if inner.peek() == "{":
            content = inner.argument()
            return tokens if inner.peek() else content
        return tokens

    def option(self) -> list[Token] | None:
        return self.delimited(["]"]) if self.accept("[") else None
