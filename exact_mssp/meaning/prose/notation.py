"""Finds which way a text takes the notation that authors take in several ways.

Each answer is one of the reader's choices, so that no other way is tried.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.completion import BEFORE_AN_UNNAMED_DRAW
from exact_mssp.meaning.claims.operators import OF_ONE_PARTITION
from exact_mssp.meaning.prose import chances, quantities
from exact_mssp.meaning.prose.sentences import FORMULA, Formula, Sentence
from exact_mssp.syntax import shapes
from exact_mssp.syntax.calls import OF_THE_FIRST_KIND
from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.grammar import Grammar
from exact_mssp.syntax.scripts import NEITHER_WAY
from exact_mssp.syntax.tex.tree import Kind, Nodes, split_at
from exact_mssp.syntax.vocabulary import Vocabulary

GAMMA_HAS_A_RATE = "Gamma has a rate"
_OF_GAMMA = re.compile(r"\bshape\b[^.;]{0,40}\b(?:(?P<rate>rate|inverse.scale)|scale)\b")
_DIRECTION = re.compile(r"\b(?:(?P<falls>falling|descending)|rising|ascending)\b")
_FACTORIAL = re.compile(
    r"\(?\w+\)?(?P<mark>[_^])(?P<bracket>[(\[]?)\w+[)\]]?(?:$|:?=|coloneqq|equiv)"
)
_MAY_DEFINE_A_FACTORIAL = re.compile(r"(?:\)_\w+|[_^][(\[]\w+[)\]])(?::?=|coloneqq|equiv)")
_A_STIRLING_NUMBER = re.compile(r"([sS])\([^,]+,[^,]+\)$")
_ITS_KIND = re.compile(
    r" (?:is|are|denotes?|being|for) (?:the |an? )?(?P<sign>signed |unsigned |signless )?"
    r"Stirling numbers?(?: of(?: the)? (?P<kind>first|second) kind)?"
)


def notation_in(sentence: Sentence) -> dict[str, int]:
    """Return what a sentence settles for the whole text: factorials, Stirling numbers and Gamma."""
    gamma = _OF_GAMMA.search(sentence.text)
    found = {GAMMA_HAS_A_RATE: int(not gamma["rate"])} if gamma else {}
    for mark in sentence.marks():
        formula = sentence.formulas[mark[0]]
        before, after = sentence.text[: mark.start()], sentence.text[mark.end() :]
        found |= _of_a_named_factorial(formula, before, after) | _of_stirling(formula, after)
        if _MAY_DEFINE_A_FACTORIAL.search("".join(formula.tokens)):
            for clause in formula.clauses:
                with contextlib.suppress(InputError):
                    found |= _of_a_defined_factorial(clause)
    return found


def notation_for(sentence: Sentence, mark: str, earlier: Sequence[Sentence]) -> dict[str, int]:
    """Return what the words that lead to a formula settle for it alone."""
    found = {OF_ONE_PARTITION: 0} if quantities.is_of_one_partition(sentence, mark) else {}
    counts_the_next = chances.counts_the_next_draw(sentence, mark, earlier)
    return found | ({} if counts_the_next is None else {BEFORE_AN_UNNAMED_DRAW: counts_the_next})


def _of_a_named_factorial(formula: Formula, before: str, after: str) -> dict[str, int]:
    """Return the way of a factorial by the word next to it, or by its first two factors."""
    letters = "".join(formula.tokens[:40])
    if not (script := _FACTORIAL.match(letters)):
        return {}
    step = re.match(r"\w+\(\w+([-+])1\)", letters[script.end() :])
    word = _DIRECTION.search(re.split(FORMULA, after)[0]) or _DIRECTION.search(
        re.split(FORMULA, before)[-1][-40:]
    )
    if not step and not word:
        return {}
    brackets = {"(": "(n)", "[": "[n]", "": "n"}[script["bracket"]]
    falls = step[1] == "-" if step else bool(word and word["falls"])
    return {f"(x){script['mark']}{brackets} rises": int(falls)}


def _of_a_defined_factorial(clause: Nodes) -> dict[str, int]:
    """Return the way of a factorial that a formula defines, which may be neither."""
    sides, signs = split_at(clause, Kind.RELATION)
    names = shapes.names_in(sides[0])
    if not signs or signs[0].text != "==" or len(names) != 2:
        return {}
    choices = Choices()
    vocabulary = Vocabulary(numbers=names, choices=choices)
    rising = Grammar(vocabulary).value(sides[0], signs[0])
    kind = next(iter(choices.met), "(x)_n rises")
    start, count = map(sympy.Symbol, names)
    defined = Grammar(vocabulary).value(sides[1], signs[0])
    if rising != sympy.rf(start, count, evaluate=False) or defined.free_symbols != {start, count}:
        return {}
    # These two numbers tell apart any products that differ in their ends or their steps.
    value = defined.subs({start: 7, count: 4}).doit()
    ways = {sympy.rf(7, 4): 0, sympy.ff(7, 4): 1}
    return {kind: ways.get(value, NEITHER_WAY)} if value.is_Rational else {}


def _of_stirling(formula: Formula, after: str) -> dict[str, int]:
    said = _ITS_KIND.match(after)
    if not said or not (name := _A_STIRLING_NUMBER.match("".join(formula.tokens))):
        return {}
    is_unsigned = f"{name[1]}(n,k) is the unsigned Stirling number"
    if said["kind"] == "second":
        return {is_unsigned: 1} if name[1] == "S" else {OF_THE_FIRST_KIND: 1}
    if said["sign"] and (name[1] == "s" or said["sign"] != "signed "):
        return {is_unsigned: int(said["sign"] == "signed ")}
    return {}
