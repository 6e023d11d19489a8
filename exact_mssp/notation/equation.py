"""Reads a displayed equation as it stands in a paper, together with its where-clauses."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import sympy

from exact_mssp.errors import FormulaError
from exact_mssp.notation.builder import read_passage
from exact_mssp.notation.chain import Link, split_chain
from exact_mssp.notation.display import displayed, outermost, trimmed, word_pattern
from exact_mssp.notation.labels import Label, read_label
from exact_mssp.notation.passage import Passage
from exact_mssp.notation.tokens import Name, tokenize
from exact_mssp.notation.vocabulary import Vocabulary
from exact_mssp.notation.where import add_clauses, read_head

_WHERE = re.compile(word_pattern("where", "with"))
_DECIMAL = re.compile(r"[-+]?[0-9]*\.([0-9]+)(?:(?:[eE]|\*10\^\(?)([-+]?[0-9]+)\)?)?")
_NAME_ONLY = "the left side may only name the quantity, or be a formula for it"


class Side(NamedTuple):
    """`number` counts all sides from 1. `decimal_places` is set if the side is one decimal."""

    number: int
    text: str
    value: sympy.Expr
    decimal_places: int | None


class Unread(NamedTuple):
    number: int
    text: str
    reason: str
    may_be_a_name: bool = False


@dataclass(frozen=True)
class Equation:
    """The sides that are formulas, and those that could not be read. A mere name is in neither.

    `label` is the name that says most about the quantity. `names` are the symbols that were used.
    """

    sides: list[Side]
    unread: list[Unread]
    label: Label | None = None
    names: set[str] = field(default_factory=set)


def read_equation(
    text: str,
    symbols: Mapping[str, sympy.Expr],
    arrays: Mapping[str, str] | None = None,
    where: Sequence[str] = (),
) -> Equation:
    r"""Read a formula, or a chain of equal ones.

    `symbols` has the value of each name, and `arrays` the Entry that each name with indices means.
    `where` has definitions and ranges.

    >>> symbols = {"alpha": sympy.Symbol("alpha")}
    >>> read_equation(r"\rho &= 1/a \approx 0.33.", symbols, where=[r"a = \alpha + 1"]).sides
    [Side(number=2, text='1/a', value=1/(alpha + 1), decimal_places=None),
     Side(number=3, text='0.33', value=33/100, decimal_places=2)]
    """
    equation = displayed(text)
    texts = [displayed(each) for each in ([where] if isinstance(where, str) else where)]
    if word := next(outermost(equation, _WHERE), None):
        texts.append(equation.part(word.end(), equation.stop))
        equation = equation.part(equation.start, word.start())
    vocabulary = Vocabulary(symbols, arrays or {})
    clauses = add_clauses(vocabulary, texts)
    result = _read_sides(split_chain(trimmed(equation, ".,;")), vocabulary)
    for clause in clauses:
        # A side that could not be read may be the one that uses it.
        if clause not in vocabulary.used_clauses and not result.unread:
            raise clause.error("the formula does not use this; drop it, or check its spelling")
    return result


def read_name(text: str) -> str:
    r"""The spelling that `symbols` and `arrays` use for a name.

    >>> read_name(r"\tilde\alpha_0"), read_name("σ'"), read_name(r"P_{0}(A)")
    ('alphatilde_0', 'sigmaprime', 'P_0(A)')
    """
    passage = trimmed(displayed(text))
    if not (named := read_head(passage)):
        raise passage.error("this is not one name")
    name, arguments = named
    return f"{name}({','.join(arguments)})" if arguments else str(name)


def _read_sides(links: list[Link], vocabulary: Vocabulary) -> Equation:
    sides, unread = list[Side](), list[Unread]()
    label = None
    for number, (passage, is_rounded) in enumerate(links, start=1):
        is_left, is_last = number == 1 and len(links) > 1, number == len(links)
        places = _decimal_places(passage)
        if is_rounded and places is None:
            raise passage.error(
                "only an equality can be checked, or a rounded decimal such as 0.33"
            )
        if is_left and (label := read_label(passage, vocabulary)):
            continue
        text = passage.source[passage.start : passage.stop]
        try:
            value = read_passage(passage, vocabulary)
        except FormulaError as error:
            if is_left:
                raise _with_preface(error, _NAME_ONLY) from None
            # Last, a name is a label only if the formula stands first; else it may be a slip.
            may_be_label = not is_last or (bool(sides) and sides[0].number == 1)
            if may_be_label and (own := read_label(passage, vocabulary)):
                says_more = own.operator and not (label and label.operator)
                label = own if is_last or says_more else label
                continue
            if is_last:
                raise
            unread.append(Unread(number, text, str(error)))
            continue
        if not is_last and _may_be_a_call(passage, vocabulary):
            reason = r"this may name the quantity; a product needs \cdot"
            unread.append(Unread(number, text, reason, may_be_a_name=True))
        else:
            sides.append(Side(number, text, value, places))
    if len(links) > 1 and sides[0].number == 1:
        _check_left_side(links[0].passage, sides, vocabulary)
    return Equation(sides, unread, label, vocabulary.used_names)


def _may_be_a_call(side: Passage, vocabulary: Vocabulary) -> bool:
    """K(n) reads as a product if K and n are both symbols."""
    first, *rest = tokenize(side, vocabulary.names())
    is_factor = vocabulary.value(first) is not None and not vocabulary.masses(first)
    return is_factor and bool(rest) and read_label(side, vocabulary) is not None


def _with_preface(error: FormulaError, preface: str) -> FormulaError:
    problem, text, position = error.args
    return FormulaError(f"{preface}: {problem}", text, position)


def _check_left_side(left: Passage, sides: list[Side], vocabulary: Vocabulary) -> None:
    r"""In 1 - \rho = ..., the \rho may be the quantity even if a parameter has that name too."""
    tokens = tokenize(left, vocabulary.names())
    names = [token for token in tokens if isinstance(token, Name)]
    if len(sides) == 1 or not 0 < len(names) <= 2 or not all(map(vocabulary.is_scalar, names)):
        return
    value = sides[0].value
    is_power = tokens[0] is names[0] and value.is_Pow and value.base.is_Symbol
    is_usual_name = len(names) == 1 and (names[0].base == "rho" or is_power)
    if is_usual_name or not value.free_symbols <= sides[-1].value.free_symbols:
        raise left.error(f"{_NAME_ONLY}, and this may transform it; drop the left side")


def _decimal_places(side: Passage) -> int | None:
    if len(side.text) > 10_000 or "." not in side.text:
        return None
    try:
        tokens = tokenize(side, ())
    except FormulaError:
        return None
    plain = "".join({"OPEN": "(", "CLOSE": ")"}.get(token.type, token.value) for token in tokens)
    decimal = _DECIMAL.fullmatch(plain)
    return len(decimal[1]) - int(decimal[2] or 0) if decimal else None
