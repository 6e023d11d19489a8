"""What earlier sentences assume, and how far each assumption reaches."""

from __future__ import annotations

import re
from typing import NamedTuple

from exact_mssp.meaning.prose.conditions import (
    SETS,
    Surroundings,
    is_widened,
    not_understood,
    states_something,
    unread_words,
)
from exact_mssp.meaning.prose.model_names import without_names
from exact_mssp.meaning.prose.sentences import Sentence
from exact_mssp.terms.written import Relation

_SUPPOSES = re.compile(r"\W*(?:\w+,? ){0,3}?(?:assum|suppos|condition on|restrict)", re.IGNORECASE)
_LASTING = re.compile(
    r"\b(?:throughout|henceforth|from now on|in what follows|in the sequel|in this section)\b",
    re.IGNORECASE,
)
_CONDITIONS = re.compile(r"\b(?:condition(?:al(?:ly)?|ed|ing| on)|given)\b", re.IGNORECASE)
_CHANGES_THE_PARAMETERS = re.compile(r"reparamete?ri", re.IGNORECASE)
_NARROWS_A_SECTION = re.compile(r"\b(?:given|condition\w* on|same|when|if)\b", re.IGNORECASE)
_A_PARAMETER = r"(?:discount|concentration|strength|precision|parameter)"
_A_VALUE = r"(?:zero|vanish\w*|no|without|drop\w*|remov\w+|ignor\w+|half|unit|(?:to|is|of) one)"
_A_SPECIAL_CASE = re.compile(
    rf"\b(?:{_A_VALUE}(?: \w+)? {_A_PARAMETER}|{_A_PARAMETER}(?: \S+){{0,3}} {_A_VALUE})\b"
    r"|\b(?:special|stable|limiting) case\b",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(r"\b(?:previous|last|earlier) (?:section|chapter)|\bwe had\b")
_FOLLOWS = re.compile(r"Then\b|In (?:this|that) case|.*\bfor which\b")
# A sentence of plain words may still say something of the draws or the parameters.
_RELATES = re.compile(r"\b(?:(?:is|are) (?:all )?(?:equal|distinct|different)|same|conditional)\b")
_RANKS = re.compile(r"\b(?:decreasing|descending|ranked|sort\w*|largest)\b", re.IGNORECASE)
_FROM_ZERO = re.compile(
    r"\b(?:number(?:ed|ing)?(?! of)|index\w*|indices|count(?:ed|ing)?)\b[^,;]{0,40}"
    r"\b(?:from|start\w* (?:at|with)) (?:zero|0)\b(?! to 1|\.\d)|\b(?:zero|0).(?:based|indexed)\b",
    re.IGNORECASE,
)
_MOST_REMEMBERED = 500


class _Assumption(NamedTuple):
    """Holds a condition that a sentence assumes.

    Unless it `is_sure`, it may be for its own sentence alone. With no `section`, it lasts.
    """

    condition: Relation
    sentence: Sentence
    section: int | None
    is_sure: bool


class Assumptions:
    """Remembers what earlier sentences assume, and adds it to the formulas that it reaches."""

    def __init__(self) -> None:
        self._assumptions: list[_Assumption] = []
        self._suppositions: list[tuple[Surroundings, Sentence]] = []
        # The latest words for a special case, and for a standing condition, with their sections.
        self._special_case, self._standing = ("", 0), ("", 0)
        self._section_with_ranked_weights: int | None = None
        self._counts_from_zero = False
        # The sentences since the last formula that are not understood.
        self._premises: list[Sentence] = []

    def start_afresh(self) -> None:
        """End every assumption at a new model, but for those said to hold throughout."""
        self._assumptions = [x for x in self._assumptions if x.section is None]
        self._special_case = "", 0

    def hear(
        self, sentence: Sentence, section: int, sets_up_a_model: bool, describes: bool
    ) -> None:
        """Record what a sentence assumes for those after it.

        The conditions of a sentence that states something are for that statement alone. If it
        `describes` a letter, what is not understood in it costs only that letter.
        """
        text = without_names(sentence.text, "<model>")
        formulas = sentence.formulas_in(text)
        has_a_claim = any(map(states_something, formulas))
        if not has_a_claim and not sets_up_a_model and (case := _A_SPECIAL_CASE.search(text)):
            self._special_case = case[0], section
        if _is_a_standing_condition(sentence):
            self._standing = sentence.as_written(sentence.text), section
        if "weights" in text and _RANKS.search(text):
            self._section_with_ranked_weights = section
        self._counts_from_zero |= _counts_from_zero(sentence)
        is_understood = describes or not (not_understood(text) or _RELATES.search(text))
        if has_a_claim or sets_up_a_model or sentence.level is not None or "<model>" in text:
            self._premises = []
        elif not is_understood:
            self._premises = [*self._premises[-1:], sentence]
        sets = SETS.search(text[: text.find("$")] if has_a_claim else text)
        is_sure = sets_up_a_model or bool(sets and not not_understood(_LASTING.sub("", text)))
        if sets or sets_up_a_model or not has_a_claim:
            self._assumptions += [
                _Assumption(
                    condition, sentence, None if _LASTING.search(text) else section, is_sure
                )
                for formula in formulas
                for condition in formula.conditions
                if sets or condition.sign != "→"
            ]
        del self._assumptions[:-_MOST_REMEMBERED]
        if _SUPPOSES.match(text) and not sets_up_a_model:
            supposed = Surroundings()
            supposed.unread = unread_words(text, sentence, supposed)
            self._suppositions = [x for x in self._suppositions[-20:] if _is_beside(x[1], sentence)]
            self._suppositions.append((supposed, sentence))

    def add_to(self, around: Surroundings, sentence: Sentence, section: int) -> None:
        """Add the assumptions that reach a sentence to a formula's surroundings.

        A range holds to the end of its section. A value farther off holds where it is needed.
        """
        for supposed in (x for x, own in self._suppositions if _is_beside(own, sentence)):
            around.unread += supposed.unread
            around.events += supposed.events
        if _FOLLOWS.match(sentence.text):
            premises = (x for x in self._premises if _is_beside(x, sentence))
            around.unread += [premise.as_written(premise.text) for premise in premises]
        around.unread += (
            self._standing[:1] if self._standing[0] and self._standing[1] == section else ()
        )
        around.ranks_the_weights = self._section_with_ranked_weights == section
        around.counts_from_zero = self._counts_from_zero or _counts_from_zero(sentence)
        case, its_section = self._special_case
        around.special_case = _special_case_in(sentence) or case * (its_section == section)
        earlier, valued = Surroundings(), {value.left for value, _ in around.values}
        for condition, own, own_section, is_sure in self._assumptions:
            is_a_value, is_beside = condition.sign == "==", _is_beside(own, sentence)
            is_in_its_block = own.block in (0, sentence.block)
            is_in_force = is_sure and is_in_its_block and own_section in (None, section)
            if is_a_value and condition.left in valued:
                continue
            if is_a_value and is_widened(condition, around.before, sentence):
                (earlier.others if is_beside else around.widened).append(condition)
            elif is_beside or (is_in_force and not is_a_value):
                (earlier.conditions if is_sure else earlier.others).append(condition)
            elif is_a_value and is_in_its_block:
                earlier.values.append((condition, is_in_force))
        around.values[:0] = earlier.values
        around.conditions[:0] = earlier.conditions
        around.others[:0] = earlier.others


def _is_a_standing_condition(sentence: Sentence) -> bool:
    """Return whether a sentence or a heading may change what the rest of its section is about."""
    if sentence.level is not None:
        return bool(_NARROWS_A_SECTION.search(sentence.text))
    is_lasting = _LASTING.search(sentence.text) and _CONDITIONS.search(sentence.text)
    return bool(is_lasting or _CHANGES_THE_PARAMETERS.search(sentence.text))


def _counts_from_zero(sentence: Sentence) -> bool:
    """Return whether a sentence says that indices start at 0."""
    text = sentence.as_written(sentence.text).replace("$", "")
    return ("zero" in text.lower() or "0" in text) and bool(_FROM_ZERO.search(text))


def _special_case_in(sentence: Sentence) -> str:
    """Return a sentence's words or label that may name a special case, or "".

    A label that is not understood may name one, unless it cites a work by its year.
    """
    if found := _LOOKS_BACK.search(sentence.text):
        return found[0]
    labels = (x for x in sentence.labels if not re.search(r"\d{4}", x))
    return next((x for x in labels if _A_SPECIAL_CASE.search(x) or not_understood(x.lower())), "")


def _is_beside(earlier: Sentence, sentence: Sentence) -> bool:
    """Return whether two sentences are in one theorem, or else in one paragraph."""
    if earlier.block:
        return earlier.block == sentence.block
    return earlier.paragraph == sentence.paragraph
