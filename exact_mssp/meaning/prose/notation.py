"""Finds which way a text takes the notation that authors take in several ways.

Each answer is one of the reader's choices, so that no other way is tried.
"""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Sequence

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.completion import BEFORE_AN_UNNAMED_DRAW
from exact_mssp.meaning.claims.operators import OF_ONE_PARTITION
from exact_mssp.meaning.conventions import GAMMA_HAS_A_RATE
from exact_mssp.meaning.prose import chances, quantities
from exact_mssp.meaning.prose.sentences import FORMULA, Sentence
from exact_mssp.syntax import shapes
from exact_mssp.syntax.calls import OF_ANOTHER_SORT, OF_THE_SECOND_KIND, sort_of
from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.grammar import Grammar
from exact_mssp.syntax.scripts import NEITHER_WAY
from exact_mssp.syntax.substitution import NameSubstitution
from exact_mssp.syntax.tex.tree import Kind, Nodes, split_at
from exact_mssp.syntax.vocabulary import Vocabulary

_A_GAMMA_LAW = re.compile(r"sim(?:math\w+?|text\w*?|operatorname)?Ga(?:m|mma)?(?:left)?\(")
_IN_WORDS_GAMMA = re.compile(r"(?<!inverse.)\bgamma (?:law|distribution|prior)", re.IGNORECASE)
_OF_GAMMA = re.compile(r"\b(?:(?P<rate>rate|inverse.scale)|scale)\b")
_DIRECTION = re.compile(
    r"(?P<denied>\bnot [^,;.$]{0,30}?)?\b(?:(?P<falls>falling|descending)|rising|ascending)\b"
)
_FACTORIAL = re.compile(
    r"\(?\w+\)?(?P<mark>[_^])(?P<bracket>[(\[]?)\w+[)\]]?(?:$|:?=|coloneqq|equiv)"
)
_MAY_DEFINE_A_FACTORIAL = re.compile(r"(?:\)_\w+|[_^][(\[]\w+[)\]])(?::?=|coloneqq|equiv)")
_A_STIRLING_NUMBER = re.compile(r"([sSc])\([^,]+,[^,]+\)$")
_OF_STIRLING = re.compile(
    r" (?:is|are|denotes?|being|for) (?:the |an? )?(?P<sorts>(?:[\w()-]+ ){0,3})"
    r"Stirling numbers?(?: of(?: the)? (?P<kinds>(?:first|second)(?: and \w+)?) kind)?"
)
_UNSIGNED = {"unsigned", "signless", "absolute"}


def notation_in(sentence: Sentence) -> dict[str, int]:
    """Return what a sentence settles for the whole text: factorials, Stirling numbers and Gamma."""
    found = _of_gamma(sentence) | _of_named_factorials(sentence) | _of_stirling_numbers(sentence)
    for formula in sentence.formulas_in(sentence.text):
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


def _of_gamma(sentence: Sentence) -> dict[str, int]:
    """Return whether a sentence on a gamma law, and no inverse one, gives it a rate or a scale."""
    if len(said := [*_OF_GAMMA.finditer(sentence.text)]) != 1:
        return {}
    if said[0]["rate"] and "shape" in sentence.text:
        return {GAMMA_HAS_A_RATE: 0}
    laws = ("".join(x.tokens) for x in sentence.formulas_in(sentence.text))
    is_on_gamma = _IN_WORDS_GAMMA.search(sentence.text) or any(map(_A_GAMMA_LAW.search, laws))
    return {GAMMA_HAS_A_RATE: int(not said[0]["rate"])} if is_on_gamma else {}


def _of_named_factorials(sentence: Sentence) -> dict[str, int]:
    """Return the way of each factorial by its first two factors, or by the words for it.

    Several factorials take their words in turn, as in "the falling and rising factorials".
    """
    said = (x for x in _DIRECTION.finditer(sentence.text) if not x["denied"])
    ways = [way for way, _ in itertools.groupby(int(bool(x["falls"])) for x in said)]
    found, named = {}, []
    for formula in sentence.formulas_in(sentence.text):
        letters = "".join(formula.tokens[:40])
        if not (script := _FACTORIAL.match(letters)):
            continue
        brackets = {"(": "(n)", "[": "[n]", "": "n"}[script["bracket"]]
        kind = f"(x){script['mark']}{brackets} rises"
        named += [kind] if script["bracket"] or letters.startswith("(") else []
        if step := re.match(r"\w+\(\w+([-+])1\)", letters[script.end() :]):
            found[kind] = int(step[1] == "-")
    kinds = [*dict.fromkeys(named)]
    if len(ways) == 1 and "factorials" in sentence.text:
        ways *= len(kinds)
    return (dict(zip(kinds, ways)) if len(kinds) == len(ways) else {}) | found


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
    reader = Grammar(vocabulary)
    defined = reader.value(sides[1], signs[0])
    if rising != sympy.rf(start, count, evaluate=False) or defined.free_symbols != {start, count}:
        return {}
    # One point shows a product with other ends or steps. It is no proof that the two are equal.
    point = NameSubstitution(dict(zip(names, map(sympy.Integer, (7, 4)))), {})
    value = point.bind(defined, reader.record, signs[0]).doit()
    ways = {sympy.rf(7, 4): 0, sympy.ff(7, 4): 1}
    return {kind: ways.get(value, NEITHER_WAY)} if value.is_Rational else {}


def _of_stirling_numbers(sentence: Sentence) -> dict[str, int]:
    """Return what the words make of each Stirling number. Several take their words in turn."""
    found: dict[str, int] = {}
    for said in _OF_STIRLING.finditer(sentence.text) if "Stirling" in sentence.text else ():
        listed = re.search(rf"(?:{FORMULA} and )?{FORMULA}$", sentence.text[: said.start()])
        formulas = sentence.formulas_in(listed[0] if listed else "")
        adjectives = [re.findall(r"(?!and\b)\b[\w-]+", x or "") for x in said.groups()]
        for place, formula in enumerate(formulas):
            shares = ([x[place]] if len(x) == len(formulas) else x for x in adjectives)
            own = [word for share in shares for word in share]
            if name := _A_STIRLING_NUMBER.match("".join(formula.tokens)):
                found |= _of_a_stirling_number(name[1], {*own} - {"usual", "ordinary", "first"})
    return found


def _of_a_stirling_number(letter: str, words: set[str]) -> dict[str, int]:
    is_unsigned = f"{letter}(n,k) is the unsigned Stirling number"
    if words == {"second"}:
        return {sort_of(letter): OF_THE_SECOND_KIND}
    if words == {"signed"} and letter == "s":
        return {is_unsigned: 1}
    if words <= _UNSIGNED:
        return {is_unsigned: 0} if words else {}
    return {sort_of(letter): OF_ANOTHER_SORT}
