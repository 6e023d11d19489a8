"""Puts what a fenced block prints in its place: nothing for code, or else its text."""

from __future__ import annotations

import re

from exact_mssp.syntax.tex.files import child_of

_OPENING = re.compile(
    r"(?P<margin>[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?)"
    r"(?P<fence>`{3,}(?=[^`]*$)|~{3,}|:{3,}(?= ?\{(?:math|include|literalinclude|code[\w-]*)\}))"
    r" *(?P<info>.*)"
)
_NAME = re.compile(r"\{(?:prf:)?([\w=-]+)")
_OPTION = re.compile(r"[ \t>]*:[\w-]+:")
_CAPTION = re.compile(r"#\| *(?:fig|tbl)-cap: *(.*)")
_RAW = re.compile(r"\{(?:=(?:la)?tex\}|raw\} *latex)")
# The directives of MyST and the engines of bookdown whose content is text.
_OF_TEXT = re.compile(
    r"\{(?:prf:\w+|theorem|lemma|corollary|proposition|conjecture|definition|example|exercise"
    r"|hypothesis|proof|remark|solution|block2?|asis|admonition|attention|caution|danger|error|hint"
    r"|important|note|seealso|tip|warning|margin|sidebar|dropdown|toggle|topic|epigraph|card|grid"
    r"|grid-item(?:-card)?|tab-set|tab-item|figure|(?:list-|csv-)?table|div|container|=html)[ ,}]"
)


def is_in_myst(text: str) -> bool:
    return (
        re.search(r"[`:]{3}\{(?:math|prf:\w+|code-cell|note|include|admonition)\}|\{math\}`", text)
        is not None
    )


def without_fences(lines: list[str]) -> list[str]:
    """Return the lines with each fenced block replaced by what it prints.

    A fence that is never closed opens no block, as in Pandoc.
    """
    lines, number = [*lines], 0
    unclosed: set[str] = set()
    while number < len(lines):
        opening = _OPENING.fullmatch(lines[number])
        last = None
        if opening and not any(map(opening["fence"].startswith, unclosed)):
            last = _closing(lines, number, opening["fence"])
            unclosed |= {opening["fence"]} if last is None else set()
        if opening and last is not None:
            margin, info = opening["margin"], opening["info"].strip()
            first, *inner, final = _printed(info, lines[number + 1 : last])
            indent = re.sub(r"[^\s>]", " ", margin)
            lines[number : last + 1] = [margin + first, *inner, indent + final]
            number = number if _OF_TEXT.match(info) else last
        elif opening:
            lines[number] = opening["margin"]
        number += 1
    return lines


def _closing(lines: list[str], first: int, fence: str) -> int | None:
    closing = re.compile(rf"[ \t>]*{fence}{fence[0]}*\s*")
    return next((i for i in range(first + 1, len(lines)) if closing.fullmatch(lines[i])), None)


def _printed(info: str, inner: list[str]) -> list[str]:
    """Return the lines for a block, with one for each of its fences."""
    name = named[1] if (named := _NAME.match(info)) else info
    argument, nothing = info.partition("}")[2].strip(), [""] * (len(inner) + 1)
    content = ["" if _OPTION.match(line) else line for line in inner]
    if name == "eval-rst" and any(".. math::" in line for line in inner):
        name, content = "math", [line.replace(".. math::", r"\\") for line in content]
    if name == "math":  # A blank line parts two equations.
        equations = [line if line.strip(" \t>") else line + r"\\" for line in content]
        return [rf"\begin{{gather}} {argument}", *equations, r"\end{gather}"]
    if name == "include":
        return [rf"\input{{{argument}}}", *nothing]
    if _RAW.match(info):
        return [r"\begin{raw}", *inner, r"\end{raw}"]
    if _OF_TEXT.match(info):
        return [f"::: {{.{name}}} {argument}", *content, ":::"]
    options = ", ".join([info, *(x for x in inner if x.startswith("#|"))])
    captions = [
        caption[1].replace("\\" * 2, "\\") if (caption := _CAPTION.match(x)) else "" for x in inner
    ]
    return [child_of(options), *captions, ""]
