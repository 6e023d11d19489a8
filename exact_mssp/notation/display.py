"""The layout of a displayed equation: what prints nothing, and what stands outside all brackets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from exact_mssp.notation.passage import Passage

_ENVIRONMENTS = (
    "equation|align|aligned|gather|gathered|multline|multlined|split|eqnarray|flalign"
    "|displaymath|math|subequations|dmath"
)
_LAYOUT = re.compile(
    rf"""\\begin\s*\{{align(?:ed)?at\*?\}}\s*\{{\d+\}} | \\end\s*\{{align(?:ed)?at\*?\}}
       | \\(?:begin|end)\s*\{{(?:{_ENVIRONMENTS})\*?\}}
       | \\(?:label|tag\*?)\s*\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}
       | \\(?:nonumber|notag|qedhere|displaybreak)(?![a-zA-Z])
       | \\[\[\]()] | \$ | %[^\n]*""",
    re.VERBOSE,
)
LINE_BREAK = r"\\\\\*?(?:\[\s*-?[0-9.]+\s*(?:pt|mm|cm|em|ex)\s*\])?"
WIDE_SPACE = r"\\q?quad(?![a-zA-Z])"
_TOKEN = re.compile(rf"{LINE_BREAK}|\\[a-zA-Z]+|\\.|.", re.DOTALL)
_SPACE = re.compile(
    rf"\s+|[~&]|\{{\}}|{LINE_BREAK}|{WIDE_SPACE}|\\[,;:!\s]|\\displaystyle(?![a-zA-Z])"
)
_NO_BRACKET = re.compile(r"\\(?:left|right)\s*\.")
_OPENING = ("(", "[", "{", r"\{", r"\lbrace", r"\lbrack")
_CLOSING = (")", "]", "}", r"\}", r"\rbrace", r"\rbrack")


def word_pattern(*words: str) -> str:
    r"""Matches one of these words, bare or in \text{ }."""
    choices = "|".join(words)
    return (
        rf"\\(?:text(?:rm|it|normal)?|mbox|hbox|mathrm)\s*\{{[\s,~]*(?:{choices})[\s:~]*\}}"
        rf"|(?<![A-Za-z\\])(?:{choices})(?![A-Za-z])"
    )


def displayed(text: str) -> Passage:
    """The text with environments, labels, comments and math delimiters blanked."""
    passage = Passage.of(text)
    if not passage.is_latex:
        return passage
    pieces, position = [], 0
    while token := _TOKEN.match(text, position):
        layout = _LAYOUT.match(text, position)
        if layout and token[0] == "%" and text[position - 1 : position].isdigit():
            raise passage.error("this starts a comment; write a percentage as a decimal", position)
        pieces.append(" " * len(layout[0]) if layout else token[0])
        position = (layout or token).end()
    return replace(passage, visible="".join(pieces))


def outermost(passage: Passage, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """The matches that no bracket encloses."""
    position, depth = passage.start, 0
    while token := _TOKEN.match(passage.visible, position, passage.stop):
        match = pattern.match(passage.visible, position, passage.stop) if depth <= 0 else None
        if match:
            yield match
        else:
            depth += (token[0] in _OPENING) - (token[0] in _CLOSING)
        is_empty_bracket = _NO_BRACKET.match(passage.visible, position, passage.stop)
        position = (match or is_empty_bracket or token).end()


def split(passage: Passage, separators: list[re.Match[str]]) -> list[Passage]:
    starts = [passage.start, *(separator.end() for separator in separators)]
    stops = [*(separator.start() for separator in separators), passage.stop]
    return [passage.part(start, stop) for start, stop in zip(starts, stops)]


def trimmed(passage: Passage, punctuation: str = "") -> Passage:
    """Without the spacing at both ends, and any of `punctuation` at the end."""
    printed, position = [], passage.start
    while token := _TOKEN.match(passage.visible, position, passage.stop):
        space = _SPACE.match(passage.visible, position, passage.stop)
        whole = space or _NO_BRACKET.match(passage.visible, position, passage.stop) or token
        if not space:
            printed.append(whole)
        position = whole.end()
    # One mark only: three full stops say that something is left out.
    if printed and printed[-1][0] in tuple(punctuation) and ".." not in passage.text:
        printed.pop()
    if not printed:
        return passage.part(passage.start, passage.start)
    return passage.part(printed[0].start(), printed[-1].end())


def on_one_line(passage: Passage) -> Passage:
    """With alignment marks blanked, and the line breaks that are not within braces."""
    pieces, depth = [], 0
    for token in _TOKEN.findall(passage.text):
        depth += (token == "{") - (token == "}")
        is_layout = depth == 0 and (token == "&" or token.startswith("\\\\"))
        pieces.append(" " * len(token) if is_layout else token)
    before, after = passage.visible[: passage.start], passage.visible[passage.stop :]
    return replace(passage, visible=before + "".join(pieces) + after)
