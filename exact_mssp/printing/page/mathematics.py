"""LaTeX mathematics as a tree, just detailed enough to measure it and to break it into lines."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from exact_mssp.syntax.tex.tokens import SourceText, tokenize

_ARGUMENTS = {
    **dict.fromkeys((r"\frac", r"\dfrac", r"\tfrac", r"\binom"), 2),
    **dict.fromkeys((r"\sqrt", r"\text", r"\mathrm", r"\mathit", r"\mathbf", r"\operatorname"), 1),
    **dict.fromkeys("^_", 1),
}


class BoxKind(Enum):
    """Says what kind of node a `Box` is."""

    TOKEN = auto()
    # Its children follow one another. It has no marks of its own.
    LIST = auto()
    BRACES = auto()
    BRACKETS = auto()
    COMMAND = auto()


@dataclass(frozen=True)
class Box:
    """A `Box` is a node of a formula: `opening`, then the text of its children, then `closing`."""

    kind: BoxKind
    opening: str = ""
    children: tuple[Box, ...] = ()
    closing: str = ""

    @functools.cached_property
    def text(self) -> str:
        return self.opening + "".join(child.text for child in self.children) + self.closing

    @property
    def visible(self) -> list[Box]:
        return [child for child in self.children if not child.text.isspace()]

    def descendants(self) -> Iterator[Box]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def with_children(self, change: Callable[[Box], Box]) -> Box:
        return Box(self.kind, self.opening, tuple(map(change, self.children)), self.closing)


@functools.lru_cache(maxsize=4096)
def read_mathematics(latex: str) -> Box:
    """Return the formula as a list whose text is `latex`. Braces and brackets each hold a list."""
    return _read_list(pieces_of(latex)[::-1], end=None)


def pieces_of(latex: str) -> list[str]:
    """Return each command and each other character, as written. What TeX skips is kept too."""
    pieces: list[str] = []
    done = 0
    for token in tokenize(SourceText(latex)):
        start, stop = token.span.start, token.span.stop
        pieces.extend(latex[done:start])
        if token.is_command:
            pieces.append(latex[start:stop])
        else:
            pieces.extend(latex[start:stop])
        done = stop
    return [*pieces, *latex[done:]]


def _read_list(tokens: list[str], end: str | None) -> Box:
    children = []
    while tokens and tokens[-1] != end:
        children.append(_read_one(tokens))
    return Box(BoxKind.LIST, children=tuple(children))


def _read_one(tokens: list[str]) -> Box:
    token = tokens.pop()
    if token == "{":
        content = _read_list(tokens, end="}")
        return Box(BoxKind.BRACES, token, (content,), tokens.pop() if tokens else "")
    if token == r"\left":
        opening = token + _read_delimiter(tokens)
        content = _read_list(tokens, end=r"\right")
        closing = tokens.pop() + _read_delimiter(tokens) if tokens else ""
        return Box(BoxKind.BRACKETS, opening, (content,), closing)
    if token not in _ARGUMENTS:
        return Box(BoxKind.TOKEN, token)
    arguments = []
    for _ in range(_ARGUMENTS[token]):
        while tokens and tokens[-1].isspace():
            token += tokens.pop()
        arguments += [_read_one(tokens)] if tokens else []
    return Box(BoxKind.COMMAND, token, tuple(arguments))


def _read_delimiter(tokens: list[str]) -> str:
    """Take the next delimiter from the tokens, and return it with the blanks before it."""
    text = ""
    while tokens and not text.strip():
        text += tokens.pop()
    return text
