"""Decides which names before a bracket are functions. Any other such name is a factor."""

from __future__ import annotations

import re

from lark import Token

from exact_mssp.notation.passage import Passage
from exact_mssp.notation.tokens import Name
from exact_mssp.notation.vocabulary import Vocabulary

DIGAMMA = re.compile(r"[pP]si((?:prime)*)")


def mark_calls(tokens: list[Token], passage: Passage, vocabulary: Vocabulary) -> None:
    """Changes the type of each token that is a function or the sign of an indicator."""
    for place, token in enumerate(tokens):
        if token.type not in ("NAME", "NUMBER"):
            continue
        inside = _bracket_at(tokens, _after_superscript(tokens, place + 1))
        if not inside:
            continue
        is_script = place > 0 and tokens[place - 1].type in ("CARET", "UNDERSCORE")
        if any(each.type == "RELATION" for each in inside):
            if token.value in ("1", "I") and not is_script and not vocabulary.is_scalar(token):
                token.type = "INDICATOR"
        elif isinstance(token, Name):
            _check_one_reading(token, passage, vocabulary)
            if _is_function(token, inside, vocabulary):
                token.type = "FUNCTION"


def _check_one_reading(name: Name, passage: Passage, vocabulary: Vocabulary) -> None:
    if name == "E" and vocabulary.symbols is not None and not vocabulary.has_family("E"):
        raise passage.error(r"an expectation is not a formula; for e write \exp(1)", name.start_pos)
    if DIGAMMA.fullmatch(name.base) and vocabulary.is_scalar(name):
        raise passage.error(
            rf"{name} is also a symbol: write \cdot after it for a product, "
            r"or \operatorname{digamma}(x) for the function",
            name.start_pos,
        )


def _is_function(name: Name, inside: list[Token], vocabulary: Vocabulary) -> bool:
    # A list cannot be a factor, so s(n,k) is a function even where s is a symbol.
    if any(each.type == "SEPARATOR" and each != "|" for each in inside):
        return True
    if any(each.base == name.base and each.arguments for each in vocabulary.definitions):
        return True
    if vocabulary.masses(name):
        return not vocabulary.is_scalar(name) or is_set_letter(inside[0], vocabulary)
    return DIGAMMA.fullmatch(name.base) is not None


def is_set_letter(name: str, vocabulary: Vocabulary) -> bool:
    return re.fullmatch(r"[A-Z](_\w+)?", name) is not None and not vocabulary.is_scalar(name)


def _after_superscript(tokens: list[Token], place: int) -> int:
    kinds = [token.type for token in tokens[place : place + 2]]
    if kinds not in (["CARET", "NUMBER"], ["CARET", "OPEN"]):
        return place
    depth = 0
    for end in range(place + 1, len(tokens)):
        depth += (tokens[end].type == "OPEN") - (tokens[end].type == "CLOSE")
        if depth == 0:
            return end + 1
    return len(tokens)


def _bracket_at(tokens: list[Token], place: int) -> list[Token]:
    """The outermost tokens inside the bracket that opens at `place`; none if none does."""
    if place >= len(tokens) or tokens[place].type != "OPEN":
        return []
    if tokens[place].value not in ("(", "[", r"\{"):
        return []
    inside, depth = [], 0
    for index in range(place + 1, len(tokens)):
        token = tokens[index]
        if depth == 0 and token.type == "CLOSE":
            break
        if depth == 0:
            inside.append(token)
        depth += (token.type == "OPEN") - (token.type == "CLOSE")
    return inside
