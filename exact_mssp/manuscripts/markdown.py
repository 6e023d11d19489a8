"""Turns Markdown, R Markdown or Quarto into LaTeX that has the same lines."""

from __future__ import annotations

import re

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

SUFFIXES = (".md", ".markdown", ".rmd", ".qmd")

_PARSER = MarkdownIt("commonmark").enable("table").use(front_matter_plugin)
_NOT_PRINTED = ("fence", "code_block", "front_matter")
_MATH_FENCES = ("math", "{math}")
_FENCE_OPTION = re.compile(r"^\s*:\w+:.*")
_HEADINGS = {"h1": "section", "h2": "subsection"}
# Mathematics is found before the inline markup is, as Pandoc and MathJax find it.
_PIECE = re.compile(
    r"""<!--\s*(?P<directive>exact-mssp:[^\n]*?)\s*-->
      | \$` (?P<quoted>[^`]+) `\$
      | (?P<hidden> <!--.*?--> | https?://[^\s)>$|]+ | (?<![\w\\])@\w[\w:-]*
                  | <(?P<tag>script|style|pre|code)\b.*?</(?P=tag)>
                  | (?P<ticks>`+) (?:(?!\n\s*\n).)+? (?P=ticks) )
      | <d-math[^>]*> (?P<tagged>.*?) </d-math>
      | (?P<escaped> \\\\\[.+?\\\\\] | \\\\\(.+?\\\\\) | \\\$\\\$.+?\\\$\\\$ )
      | (?P<latex> \$\$.+?\$\$ | \\\[.+?\\\] | \\\(.+?\\\)
                 | \$ (?:(?!\n\s*\n)(?:\\.|[^$\\]))+ \$(?!\d)
                 | \\begin\{(?P<name>[a-z]+\*?)\}.*?\\end\{(?P=name)\}
                 | ^\\(?:(?:re)?newcommand|def|DeclareMathOperator)[^\n]* )
      | \\. | [{}%&#*$~^_\\] | (?P<bar>\|)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_BULLET = re.compile(r"^\s*(?:[-+]|\d+[.)])?")
_BAR = "\0"


def as_latex(text: str) -> str:
    blocks, lines = _PARSER.parse(text), text.split("\n")
    for block in blocks:
        if block.map and block.type in _NOT_PRINTED:
            first, stop = block.map
            if block.info.strip() in _MATH_FENCES:
                inner = [_FENCE_OPTION.sub("", line) for line in lines[first + 1 : stop - 1]]
                lines[first:stop] = ["$$", *inner, "$$"]
            elif block.type != "code_block" or not _is_in_a_display(lines, first, stop):
                lines[first:stop] = [""] * len(lines[first:stop])
    lines = _PIECE.sub(_piece_as_latex, "\n".join(lines)).split("\n")
    for block in blocks:
        first, stop = block.map or (0, 0)
        # A line of dashes under a formula makes no heading.
        if block.type == "heading_open" and block.markup.startswith("#"):
            lines[first] = rf"\{_HEADINGS.get(block.tag, 'subsubsection')}{{{lines[first]}}}"
        elif block.type == "list_item_open" and not _is_in_a_display(lines, first, stop):
            lines[first] = _BULLET.sub(r"\\item ", lines[first])
        elif block.type == "table_open":
            rows = [
                line.strip().strip(_BAR).replace(_BAR, "&") + r" \\" for line in lines[first:stop]
            ]
            lines[first:stop] = [rf"\begin{{tabular}}{{l}}{rows[0]}", "", *rows[2:]]
            lines[stop - 1] += r"\end{tabular}"
    return "\n".join(lines).replace(_BAR, " ")


def _is_in_a_display(lines: list[str], first: int, stop: int) -> bool:
    """An indented line there is no code."""
    before, after = "\n".join(lines[:first]), "\n".join(lines[stop:])
    return before.count("$$") % 2 == 1 and "$$" in after


def _unescaped(formula: str) -> str:
    r"""Where Markdown is run before MathJax, \\( stands for \(, and \\alpha for \alpha."""
    inner = formula[4:-4] if formula.startswith(r"\$") else formula[3:-3]
    inner = re.sub(r"\\(\\[A-Za-z{},;]|\\\\\\|[_*])", r"\1", inner).replace("\\" * 3, "\\" * 2)
    return f"$${inner}$$"


def _piece_as_latex(piece: re.Match[str]) -> str:
    if piece["directive"]:
        return f"% {piece['directive']}"
    if formula := piece["tagged"] or piece["quoted"]:
        return f"$${formula}$$"
    if piece["escaped"]:
        return _unescaped(piece["escaped"])
    if not piece["latex"]:
        return _BAR if piece["bar"] else " " + "\n" * piece[0].count("\n")
    # A definition holds for the whole page, even if it stands in mathematics.
    return re.sub(r"\\(?:re)?newcommand|\\def\b", r"\\global\g<0>", piece[0]).replace(
        r"\newcommand", r"\renewcommand"
    )
