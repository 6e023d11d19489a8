"""Finds the mathematics in Markdown, and what must be kept apart from it, in one pass.

Each formula that Pandoc finds is found. So are those that only MathJax does, as in `$ x $`, where
they take no dollar from one of Pandoc's.
"""

from __future__ import annotations

import bisect
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from exact_mssp.syntax.tex.tokens import END_OF_COMMENT

_BLANK_LINE = r"\n[ \t>]*\n"
_TEXT = r"\\text\{[^{}]*\}"
_INSIDE = rf"(?:{_TEXT}|(?!{_TEXT})\\[^\n]|\\(?=\n)|(?!{_BLANK_LINE})[^$\\])"
_OF_PANDOC = re.compile(
    rf"\$\$(?P<display>(?:(?!{_BLANK_LINE})[^$]|\$(?!\$))+)\$\$"
    rf"|\$(?!\s)(?P<inline>{_INSIDE}+)(?<![^\\]\s)\$(?!\d)"
)
_OF_MATHJAX = re.compile(
    rf"\$\$(?P<display>[^$]+)(?=\$\$)|\$(?P<inline>(?:(?!`){_INSIDE})+)(?=\$(?!\d))"
)
_BRACES = r"\{[^{}]*\}"
for _ in range(6):
    _BRACES = rf"\{{(?:[^{{}}]|{_BRACES})*\}}"
_DEFINES = r"\\(?:(?:re)?newcommand|providecommand|def|let|DeclareMathOperator)\b"
_RAW = re.compile(rf"(?:{_DEFINES}|\\input\b)\*?(?:[ \t]*(?:\\\w+|#\d|\[[^]\n]*\]|{_BRACES}))+")
_MARK = re.compile(
    r"""\\\\[][()] | \\\$\\\$ | \\(?:begin|end)\{[A-Za-z]+\*?\} | \\[A-Za-z]+ | \\. | \$ | `+
      | <!-- | --> | </?(?:script|style|pre|code|d-math|d-code)\b | \n(?=[ \t>]*\n)
      | \{%-?\ *(?:end)?(?:comment|highlight|katex)\b
      | https?://[^\s)>$|`]+""",
    re.VERBOSE,
)
# Each opening mark of a formula, with its closing one, and whether the formula is displayed.
_DELIMITERS = {
    r"\(": (r"\)", False),
    r"\[": (r"\]", True),
    r"\\(": (r"\\)", False),
    r"\\[": (r"\\]", True),
    r"\$\$": (r"\$\$", True),
}
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "&nbsp;": " "}


class Piece(NamedTuple):
    """Marks the text from `start` to `stop` as a formula, raw LaTeX, or a part that hides both."""

    start: int
    stop: int
    kind: str
    content: slice = slice(0, 0)

    def as_latex(self, text: str) -> str:
        content = text[self.content]
        if self.kind == "comment":
            lines = content.removeprefix("<!--").split("\n")
            is_ours = lines[0].lstrip().startswith("exact-mssp:") or (
                not lines[0].strip() and content.split()[1:2] == ["exact-mssp:"]
            )
            entries = (x.strip().removeprefix("exact-mssp:").strip() * is_ours for x in lines)
            return "\n".join(x and f"% exact-mssp: {x}{END_OF_COMMENT}" for x in entries)
        before = "\n" * text.count("\n", self.start, max(self.content.start, self.start))
        lost = text.count("\n", self.start, self.stop) - len(before) - content.count("\n")
        return before + _as_latex(self.kind, content) + "\n" * lost


def _as_latex(kind: str, content: str) -> str:
    # A definition holds for the whole page, even if it stands in mathematics.
    content = re.sub(_DEFINES, lambda x: r"\global" + x[0].replace(r"\new", r"\renew"), content)
    content = re.sub(r"\(\\#eq:[^)\n]*\)", "", content)  # A label of bookdown.
    if kind in ("raw", "hidden"):
        return content or " "
    if kind.startswith("escaped"):  # Markdown is run first, so \\alpha stands for \alpha.
        content = re.sub(r"\\(\\[A-Za-z{},;]|\\\\\\|\*)", r"\1", content)
        content = content.replace("\\" * 3, "\\" * 2)
    content = re.sub(r"(?<!\\)%.*|(?<!\\)\\(?=_)", "", content)
    content = re.sub("|".join(_ENTITIES), lambda x: _ENTITIES[x[0]], content)
    braces = re.sub(r"\\.", "", content)
    if braces.count("{") != braces.count("}"):  # It must not reach past the formula.
        content = re.sub(r"(?<!\\)[{}]", " ", content) + " }"
    return rf"\[{content} \]" if kind.endswith("display") else rf"\({content} \)"


class Scanner:
    """Finds the pieces of a text in Markdown, in order.

    `code` has the end of each indented block of code, by its start.
    """

    def __init__(self, text: str, code: Mapping[int, int]) -> None:
        self._text, self._code = text, sorted(code.items(), reverse=True)
        self._marks = [*_MARK.finditer(text)]
        self._places: dict[str, list[int]] = defaultdict(list)
        for mark in self._marks:
            self._places[_plain(mark[0])].append(mark.start())

    def pieces(self) -> Iterator[Piece]:
        position = 0
        for mark in [*self._marks, None]:
            start = mark.start() if mark else len(self._text)
            while self._code and self._code[-1][0] <= start:
                first, stop = self._code.pop()
                if first >= position:
                    yield Piece(first, position := stop, "hidden")
            if mark and start >= position and (piece := self._piece_at(_plain(mark[0]), start)):
                yield piece._replace(start=max(piece.start, position))
                position = piece.stop

    def _next(self, mark: str, position: int) -> int:
        """Return where that mark next stands, or the end of the text."""
        places = self._places.get(mark, [])
        number = bisect.bisect_left(places, position)
        return places[number] if number < len(places) else len(self._text)

    def _piece_at(self, mark: str, start: int) -> Piece | None:
        text, inner = self._text, start + len(mark)
        if mark == "$":
            return self._between_dollars(start)
        if mark.startswith("http"):
            return Piece(start, inner, "hidden")
        if raw := _RAW.match(text, start):
            return Piece(start, raw.end(), "raw", slice(start, raw.end()))
        closing = _closing(mark)
        if closing is None or (end := self._next(closing, inner)) == len(text):
            return None
        stop, content = end + len(closing), slice(inner, end)
        if mark.startswith("`"):
            if self._next("\n", inner) < end:
                return None
            if text.endswith("{math}", 0, start):
                return Piece(start - len("{math}"), stop, "inline", content)
            return Piece(start, stop, "hidden")
        if mark == "<!--":
            return Piece(start, stop, "comment", slice(start, end))
        if mark[0] in "<{":
            return self._between_tags(start, end, ">" if mark[0] == "<" else "}")
        if self._next(mark, inner) < end:  # The closing mark is another one's.
            return None
        if mark not in _DELIMITERS:
            return Piece(start, stop, "raw", slice(start, stop))
        kind = "display" if _DELIMITERS[mark][1] else "inline"
        return Piece(start, stop, f"escaped {kind}" if len(mark) > 2 else kind, content)

    def _between_tags(self, start: int, end: int, bracket: str) -> Piece:
        """Return the piece in tags of HTML or Jekyll: mathematics, or else code or a comment."""
        first, stop = (self._text.find(bracket, x) + 1 or len(self._text) for x in (start, end))
        tag = self._text[start:first]
        if first > end or not re.search("d-math|math/tex|katex", tag):
            return Piece(start, stop, "hidden")
        kind = "display" if re.search("block|display", tag) else "inline"
        return Piece(start, stop, kind, slice(first, end))

    def _between_dollars(self, start: int) -> Piece | None:
        text = self._text
        if found := _OF_PANDOC.match(text, start):
            stop = found.end()
        elif (found := _OF_MATHJAX.match(text, start)) and not _OF_PANDOC.match(text, found.end()):
            stop = found.end() + (2 if found["display"] else 1)
        else:
            return None
        first, last = found.span(kind := str(found.lastgroup))
        is_quoted = last - first > 2 and text[first] == text[last - 1] == "`"  # As on GitHub.
        return Piece(start, stop, kind, slice(first + is_quoted, last - is_quoted))


def _plain(mark: str) -> str:
    return re.sub(r"^\{%-? *", "{%", mark)


def _closing(mark: str) -> str | None:
    if mark in _DELIMITERS:
        return _DELIMITERS[mark][0]
    if mark.startswith(r"\begin{"):
        return mark.replace("begin", "end", 1)
    if mark.startswith("{%") and not mark.startswith("{%end"):
        return mark.replace("%", "%end")
    if mark.startswith("<") and mark[1] != "/":
        return "-->" if mark == "<!--" else f"</{mark[1:]}"
    return mark if mark.startswith("`") else None
