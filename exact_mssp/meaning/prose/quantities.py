"""Puts "the expected number of clusters is p" into symbols, if every word of it is understood."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import sympy

from exact_mssp.meaning.prose import phrases
from exact_mssp.meaning.prose.chances import DRAW, goes_on
from exact_mssp.meaning.prose.conditions import not_understood
from exact_mssp.meaning.prose.model_names import without_names
from exact_mssp.meaning.prose.phrases import any_of, read_phrase
from exact_mssp.meaning.prose.sentences import FORMULA, Formula, Sentence
from exact_mssp.meaning.roles import Binding, Role, Shape, Source
from exact_mssp.meaning.scope import Scope
from exact_mssp.syntax import shapes, words
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.tex.tree import Kind, latex_of, split_at
from exact_mssp.terms.written import Run

# The subject starts its clause, so that it is no part of "the limit of the mean of ...".
_SUBJECT = re.compile(
    r"(?:^\W*|[,;:$] (?:and )?|\b(?:that|so|then|thus|hence|therefore) )(?:the|its) (?:prior )?"
    r"(?P<subject>(?:expect|mean|variance|probability|chance|eppf|exchangeable)"
    rf"(?:[^;:,]|, (?={FORMULA}))*?) (?:is|equals)"
    rf"(?: {any_of('then therefore thus simply just exactly')})?(?: given by| equal to)?:? $",
    re.IGNORECASE,
)
_OF_THE_MODEL = r"(?: (?:of|from|under|for|in) (?:the |an? )?<model>(?: prior| model)?)?"
_MOMENT = re.compile(
    r"(?:(?P<variance>variance)|mean|expectation|expected value) of (?:the )?(?P<of>.+)"
    r"|(?:expected|mean) (?P<count>number of .+)"
)
_EVENT = re.compile(rf"(?:probability|chance) (?:that|of) ({FORMULA})")
_TIE = re.compile(
    rf"(?:probability|chance) that (?:any |the first )?two (?:given )?{any_of(phrases.DRAWS)}s"
    rf"{_OF_THE_MODEL} (?:(?P<values>coincide|are (?:equal|tied|identical))"
    rf"|(?:share|(?:are|belong|sit|fall|are assigned|are seated) (?:in|to|at)) "
    rf"the same {any_of(phrases.KINDS)})"
)
_PARTITION = re.compile(
    rf"(?:eppf|exchangeable partition probability function(?: \(eppf\))?){_OF_THE_MODEL}"
    r"|probability of (?:an?|any|the|this) (?P<one>given |particular |specific )?partition"
    r"(?P<blocks> (?:of|into|with) (?:(?!given|condition|same).)*)?"
)
_A_SIZE = re.compile(rf"\bsize (?:is )?({FORMULA})|({FORMULA}) {any_of(phrases.DRAWS)}s\b")
_COUNT = Binding(Shape("K", (None,)), Role.SPECIES_COUNT, Source.TEXT)
_VALUE = replace(DRAW, name=Shape("X", (None,)))

# The left side of a statement, and the letters that were written for it.
_Side = tuple[str, list[Binding]]


def in_symbols(
    sentence: Sentence, mark: str, earlier: Sequence[Sentence], scope: Scope
) -> tuple[Passage, list[Binding]] | None:
    """Return the statement that words make with the formula after them, and its own letters.

    The `earlier` sentences are of its paragraph.
    """
    formula, subject = sentence.formulas[mark], _subject_of(sentence, mark)
    if not subject or not _is_an_exact_value(formula):
        return None
    if goes_on(sentence.text.partition(mark)[2]):
        return None
    side = _of_a_moment(subject, sentence, formula, scope) or _of_a_chance(subject, sentence)
    if side is not None and _COUNT in side[1] and any(map(_has_another_size, [*earlier, sentence])):
        return None
    if side is None or any(x.name.base in formula.tokens for x in side[1]):
        return None
    passage = Passage.of(rf"{side[0]} = \, {_latex(formula)}")
    return replace(passage, span=formula.node.span), side[1]


def is_of_one_partition(sentence: Sentence, mark: str) -> bool:
    """Return whether the words say that a formula is the chance of one partition."""
    match = _PARTITION.fullmatch(_subject_of(sentence, mark))
    return match is not None and bool(match["one"] or not match[0].startswith("probability"))


def _subject_of(sentence: Sentence, mark: str) -> str:
    """Return the words for a quantity that the sentence says a formula is, or ""."""
    place = sentence.text.index(mark)
    before = sentence.text[max(place - 300, 0) : place]
    if " is" not in before[-30:] and " equals" not in before[-30:]:
        return ""
    said = _SUBJECT.search(without_names(before, "<model>"))
    return said["subject"].lower() if said else ""


def _has_another_size(sentence: Sentence) -> bool:
    """Return whether a sentence gives the sample a size that is no plain letter, as 2n is."""
    marks = (x[1] or x[2] for x in _A_SIZE.finditer(sentence.text))
    sizes = [x for mark in marks for x in sentence.formulas[mark].items]
    runs = (x for each in sentence.formulas_in(sentence.text) for x in each.items)
    return not all(x.is_Symbol for x in (*sizes, *(x.last for x in runs if isinstance(x, Run))))


def _latex(formula: Formula) -> str:
    return latex_of(formula.equations[0].tree).rstrip(" ,.;")


def _is_an_exact_value(formula: Formula) -> bool:
    """Return whether a formula starts with a value, and not with a left side of its own.

    Authors say "is" of a rate too, so a logarithm or an order is passed over.
    """
    if len(formula.equations) != 1 or not formula.clauses:
        return False
    (first, *_), signs = split_at(formula.clauses[0], Kind.RELATION)
    names = shapes.names_in(first)
    is_inexact = any(x in ("log", "ln", *words.ORDERS) for x in names)
    has_a_term = any(x in words.OPERATORS for x in names)
    return bool(names) and not (is_inexact or has_a_term or (signs and shapes.head_of(first)))


def _of_a_moment(subject: str, sentence: Sentence, value: Formula, scope: Scope) -> _Side | None:
    if (match := _MOMENT.fullmatch(subject)) is None:
        return None
    operator, phrase = "Var" if match["variance"] else "E", match["of"] or match["count"]
    if re.fullmatch(FORMULA, phrase):
        return rf"\mathrm{{{operator}}}[{_latex(sentence.formulas[phrase])}]", []
    stated = [x for each in sentence.formulas_in(phrase) for x in each.items or [sympy.nan]]
    sizes = {x.last if isinstance(x, Run) and x.first == 1 else x for x in stated}
    if not sizes:
        letters = map(sympy.Symbol, shapes.names_in(value.clauses[0]))
        sizes = {x for x in letters if scope.has(x, Role.SIZE)}
    role, _ = read_phrase(re.sub(FORMULA, "<n>", phrase))
    if role is not Role.SPECIES_COUNT or len(sizes) != 1 or not (size := sizes.pop()).is_Symbol:
        return None
    return rf"\mathrm{{{operator}}}[K_{{{sympy.latex(size)}}}]", [_COUNT]


def _of_a_chance(subject: str, sentence: Sentence) -> _Side | None:
    if match := _EVENT.fullmatch(subject):
        return f"P({_latex(sentence.formulas[match[1]])})", []
    if match := _TIE.fullmatch(subject):
        return ("P(X_1 = X_2)", [_VALUE]) if match["values"] else ("P(z_1 = z_2)", [DRAW])
    if (match := _PARTITION.fullmatch(subject)) is None:
        return None
    blocks = (match["blocks"] or "").replace(" into ", " ")
    if not_understood(blocks):
        return None
    # A list of sizes lets it be the chance of one partition, or of all that have those sizes.
    lists = re.findall(rf"\b(?:sizes|counts|frequencies) ({FORMULA})", blocks)
    if lists and [*map(type, sentence.formulas[lists[0]].items)] == [Run]:
        return f"p({_latex(sentence.formulas[lists[0]])})", []
    return None if blocks else (r"p(\mathbf{z})", [DRAW])
