"""Turns the blocks of Markdown into those of LaTeX: sections, items, tables, theorems and notes."""

from __future__ import annotations

import bisect
import itertools
import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from exact_mssp.manuscripts.markdown.fences import is_in_myst, without_fences
from exact_mssp.manuscripts.markdown.names import NOTE, NOTE_MARK, UNPRINTED
from exact_mssp.manuscripts.markdown.pieces import Piece, Scanner
from exact_mssp.syntax.tex.files import blank, child_of

# Mathematics is found before the inline markup is, as Pandoc and MathJax find it.
_PARSER = (
    MarkdownIt("commonmark")
    .use(footnote_plugin)
    .use(deflist_plugin)
    .use(admon_plugin)
    .enable("table")
    .disable(["inline", "fence", "html_block", "reference", "footnote_tail"])
)
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w-]+:|#).*?^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_HEADINGS = {"h1": "section", "h2": "subsection"}
_THEOREMS = {"thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition"}
_THEOREMS |= {"exm": "example", "exr": "exercise", "rem": "remark", "sol": "proof"}
_THEOREMS |= {name: name for name in _THEOREMS.values()} | {"solution": "proof"}
_DIV = re.compile(r"[ \t>]*:{3,}(?P<attributes>[ \t]*\{[^}\n]*\}|[ \t]*[\w-]+)?")
_QUOTATION = re.compile(r"^([ \t]*(?:(?:[-*+]|\d+[.)]) +)?)>")
_BULLET = re.compile(r"^\s*(?:[-+]|\d+[.)])?")
_BAR = "\1"
_MARKUP = re.compile(
    r"""\{\{<\ *include\ +"?/?(?P<file>[^>"\n]+?)"?\ *>\}\}
      | \{%-?\ *include_relative\ +(?P<relative>\S+)\ *-?%\}
      | \[\^(?P<note>[^]\s{}\\%]{1,80})\](?!:)
      | \{[\#.][^{}\n]*\} | \{\{[^{}\n]*\}\} | \{%[^{}\n]*%\} | \{[\w:]+\}$ | </?[a-z][^<>\n]*>
      | \[\^[^]\s]{1,80}\]: | \]\([^()\s]*\) | (?<![\w\\])@\w[\w:-]* | &\w+;
      | \\(?:cite\w*|ref|eqref|label|@ref)(?:\{[^{}\n]*\}|\([^()\n]*\))
      | \\[A-Za-z]+ | \\[^\n] | [{}%&\#*$~^_\\\0] | (?P<bar>\|)""",
    re.VERBOSE,
)


def as_latex(text: str) -> str:
    """Return a text in Markdown as LaTeX that has the same lines."""
    text = _FRONT_MATTER.sub(lambda x: _of_the_front_matter(x[0]), text, count=1)
    if is_in_myst(text):
        text = re.sub(r"(?m)^%(.*)", lambda x: f"<!--{x[1].replace('-->', '')}-->", text)
    text = re.sub(r"`r [^`\n]*knit_child[^`\n]*`", lambda x: child_of(x[0]), text)
    lines = without_fences(text.split("\n"))
    text = "\n".join(lines)
    starts = [0, *itertools.accumulate(len(line) + 1 for line in lines)]
    blocks = [block for block in _PARSER.parse(text) if block.map]
    spans = (_lines_of(block) for block in blocks if block.type == "code_block")
    code = {starts[first]: starts[stop] - 1 for first, stop in spans}
    pieces = [*Scanner(text, code).pieces()]
    # A line inside a formula or a comment starts no block, whatever it looks like.
    inside = {
        number
        for piece in pieces
        for number in range(
            bisect.bisect(starts, piece.start), bisect.bisect(starts, piece.stop - 1)
        )
    }
    blocks = [block for block in blocks if _lines_of(block)[0] not in inside]
    for block in (x for x in blocks if x.type == "blockquote_open"):
        for number in range(*_lines_of(block)):
            lines[number] = _QUOTATION.sub(r"\1 ", lines[number])
    converted = _with_pieces("\n".join(lines), pieces).split("\n")
    divs = {i: x for i, line in enumerate(lines) if i not in inside and (x := _DIV.match(line))}
    for block in blocks:
        _add_block(block, converted, inside, is_a_title=_is_a_title(block, divs))
    _add_divs(divs, converted)
    return "\n".join(converted).replace(_BAR, " ")


def _of_the_front_matter(text: str) -> str:
    """Return the front matter's mathematics and definitions, and inputs of its header files."""

    def kept(line: str) -> str:
        files = re.findall(r"[\w./-]+\.tex\b", line) if "header" in line else []
        own = line.strip(" \t-") if re.search(r"\$|\\(?:\w*command|def|Declare)", line) else ""
        return own or "".join(rf"\input{{{name}}}" for name in files)

    return "\n".join(map(kept, text.split("\n")))


def _lines_of(block: Token) -> tuple[int, int]:
    assert block.map is not None
    return block.map[0], block.map[1]


def _with_pieces(text: str, pieces: Sequence[Piece]) -> str:
    parts, position = [], 0
    for piece in pieces:
        parts += [_MARKUP.sub(_markup_as_latex, text[position : piece.start]), piece.as_latex(text)]
        position = piece.stop
    return "".join([*parts, _MARKUP.sub(_markup_as_latex, text[position:])])


def _markup_as_latex(markup: re.Match[str]) -> str:
    if name := markup["file"] or markup["relative"]:
        return rf"\input{{{name}}}"
    if markup["note"]:
        return rf"{NOTE_MARK}{{{markup['note']}}}"
    return _BAR if markup["bar"] else " " + blank(markup[0])


def _is_a_title(block: Token, divs: dict[int, re.Match[str]]) -> bool:
    """Return whether a block opens a theorem or a callout.

    A heading there is a title, and starts no section.
    """
    above = (divs.get(_lines_of(block)[0] - distance) for distance in (1, 2))
    return any(div and re.search(r"#\w\w\w-|callout", div[0]) for div in above)


def _add_block(block: Token, lines: list[str], inside: set[int], is_a_title: bool) -> None:
    first, stop = _lines_of(block)
    if block.type == "heading_open":
        # A line of dashes under a formula makes no heading.
        is_marked = block.markup.startswith("#")
        is_plain = is_marked or (stop == first + 2 and "\\" not in lines[first])
        if is_plain and first + 1 not in inside:
            name = "paragraph" if is_a_title else _HEADINGS.get(block.tag, "subsubsection")
            lines[first] = rf"\{name}{{{lines[first]}}}"
    elif block.type == "list_item_open":
        lines[first] = _BULLET.sub(r"\\item ", lines[first])
    elif block.type == "footnote_reference_open" and stop not in inside:
        lines[first] = rf"\begin{{{NOTE}}}{{{block.meta['label']}}}{lines[first]}"
        lines[stop - 1] += rf"\end{{{NOTE}}}"
    elif block.type == "table_open" and inside.isdisjoint(range(first, stop + 1)):
        rows = [line.strip().strip(_BAR).replace(_BAR, "&") + r" \\" for line in lines[first:stop]]
        lines[first:stop] = [rf"\begin{{tabular}}{{l}}{rows[0]}", "", *rows[2:]]
        lines[stop - 1] += r"\end{tabular}"


def _add_divs(divs: dict[int, re.Match[str]], lines: list[str]) -> None:
    """Make each fence of colons end a paragraph, and a theorem's fences its environment."""
    opened: list[tuple[int, str]] = []
    for number, div in divs.items():
        lines[number] = r"\par " + re.sub(r"^\s*:+(?:\s*[\w:-]+\s*$)?", "", lines[number])
        if div["attributes"]:
            opened.append((number, _environment_of(div["attributes"])))
        elif opened and (own := opened.pop())[1]:
            lines[own[0]] = rf"\begin{{{own[1]}}}{lines[own[0]]}"
            lines[number] += rf"\end{{{own[1]}}}"


def _environment_of(attributes: str) -> str:
    if re.search(r"\.(?:content-)?hidden\b", attributes) and "=" not in attributes:
        return UNPRINTED
    words = re.findall(r"(?<![\w=\"-])[a-z]+", attributes)
    return next((_THEOREMS[word] for word in words if word in _THEOREMS), "")
