"""Splits a = b = c into its sides, and refuses what is not one chain of equalities."""

from __future__ import annotations

import itertools
import re
from typing import NamedTuple

from exact_mssp.notation.display import (
    LINE_BREAK,
    WIDE_SPACE,
    on_one_line,
    outermost,
    split,
    trimmed,
    word_pattern,
)
from exact_mssp.notation.passage import Passage

EQUALS = (
    r":\s*=|=:|==?|≔|≡|\\(?:coloneqq?|eqqcolon|equiv|triangleq|defeq)(?![a-zA-Z])"
    r"|\\(?:overset|stackrel)\s*\{(?:\\[a-z]+\s*)?\{?\s*(?:def\.?|\\Delta|\\triangle|\(\w+\))"
    r"\s*\}?\}\s*(?:\{=\}|=)"
)
INEQUALITY = r"[<>]=?|[≤≥]|\\(?:[lg]eq?|[lg]eqslant|[lg]t)(?![a-zA-Z])"
_APPROXIMATELY = r"≈|\\(?:approx|simeq|doteq)(?![a-zA-Z])"
_OTHER = (
    r"(?<=\s)!=|[∝∼≠→]|\\(?:propto|sim|asymp|cong|neq?|not|to|ll|gg|lesssim|gtrsim|in|overset"
    r"|stackrel|(?:long|x)?rightarrow|Rightarrow|implies|iff)(?![a-zA-Z])"
)
_RELATION = re.compile(
    rf"(?P<equal>{EQUALS})|(?P<near>{_APPROXIMATELY})|(?P<other>{INEQUALITY}|{_OTHER})"
)
_PUNCTUATION = re.compile(rf"[,;]|{word_pattern('and', 'for', 'for all', 'if')}|\\forall")
_GAP = re.compile(rf"{LINE_BREAK}|{WIDE_SPACE}|&")
_LINE_BREAK = re.compile(LINE_BREAK)
_OPERATOR = r"(?:[-+−*/×·]|\\(?:times|cdot)(?![a-zA-Z]))"
_STARTS_WITH_OPERATOR = re.compile(_OPERATOR)
_ENDS_WITH_OPERATOR = re.compile(rf"{_OPERATOR}\Z")
_EQUATION_NUMBER = re.compile(r"\([0-9.]+[a-z]?\)")
_SEVERAL = "give one equation at a time, with no condition; definitions go in a where-clause"


class Link(NamedTuple):
    """A side, and the relation before it."""

    passage: Passage
    is_rounded: bool


def split_chain(equation: Passage) -> list[Link]:
    for mark in outermost(equation, _PUNCTUATION):
        raise equation.error(_SEVERAL, mark.start())
    relations = list(outermost(equation, _RELATION))
    for relation in relations:
        if relation["other"]:
            raise equation.error(
                f"only an equality can be checked, and {relation[0]} is not one", relation.start()
            )
    sides = split(equation, relations)
    links = []
    for place, (side, before) in enumerate(zip(sides, [None, *relations])):
        check_gaps(side, is_between_relations=0 < place < len(relations))
        passage = on_one_line(trimmed(side))
        # A line may end with the = that the next one starts with, and a chain may start with one.
        if passage.text or place == len(relations):
            links.append(Link(passage, before is not None and bool(before["near"])))
        elif place and not _LINE_BREAK.search(side.text):
            raise equation.error("a side is missing here", side.start)
    return links


def check_gaps(side: Passage, is_between_relations: bool) -> None:
    r"""In a = b \\ c = d, the middle is no product of b and c."""
    pieces = [trimmed(piece) for piece in split(side, list(outermost(side, _GAP)))]
    pieces = [piece for piece in pieces if piece.text]
    for before, after in itertools.pairwise(pieces):
        is_continued = _ENDS_WITH_OPERATOR.search(before.text) is not None
        continues = _STARTS_WITH_OPERATOR.match(after.text) is not None
        if is_continued and after.text[0] in "-−":
            raise side.error("is this sign repeated from before? Write it once", after.start)
        if _EQUATION_NUMBER.fullmatch(after.text) and not is_continued:
            raise side.error(r"is this the equation's number? Drop it, or write \cdot", after.start)
        if not is_between_relations or is_continued:
            continue
        has_new_line = _LINE_BREAK.search(side.visible, before.stop, after.start)
        ends_its_line = _LINE_BREAK.search(side.visible, after.stop, side.stop)
        if not continues or (has_new_line and after is pieces[-1] and not ends_its_line):
            raise side.error(_SEVERAL, after.start)
