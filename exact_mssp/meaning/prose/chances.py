"""Puts "customer n joins table k with probability p" into symbols."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from exact_mssp.meaning.prose import phrases
from exact_mssp.meaning.prose.conditions import GOES_ON, not_understood
from exact_mssp.meaning.prose.letters import Letters
from exact_mssp.meaning.prose.model_names import without_names
from exact_mssp.meaning.prose.phrases import any_of
from exact_mssp.meaning.prose.sentences import FORMULA, Sentence
from exact_mssp.meaning.roles import Binding, Role, Shape, Source
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.tex.tree import latex_of

_KIND = any_of("table cluster species class component group category block type value colou?r")
_NEW = any_of("new novel fresh unoccupied empty unseen unobserved")
_OLD = any_of("existing occupied old non-?empty observed seen")
_ORDINAL = r"(?:.?(?:th|st))?"
_OWN = r"(?:his|her|its|their) own"
_OUTCOME = (
    rf"(?:(?P<new>(?:{_NEW},? )+(?:{_KIND}|one)(?: {FORMULA})?|{_OWN} {_KIND}|is new)"
    rf"|(?P<number>{FORMULA}){_ORDINAL} (?:{_OLD} )?{_KIND}"
    rf"|(?:{_OLD} )?{_KIND} (?P<letter>{FORMULA})"
    rf"|(?P<old>{_OLD} {_KIND}))"
)
_ASIDE = r"(?:,? (?:which|that|having|containing) [^,;]{1,60}?)?"
_CHANCE = (
    r"with (?:a |the )?prob(?:ability|\.)?(?: of| equal to| given by|:)?"
    r"(?P<proportional>(?: that is)? proportional to)? "
)
_ACTS = any_of(
    """joins? sits? (?:is|be)_(?:seated|assigned|allocated|added) starts? opens? creates? forms?
    takes? chooses? picks? selects? goes belongs? joining sitting starting opening creating
    choosing"""
)
_TO_IT = r"(?:(?:at|to|in|down at) )?(?:(?:the|an?) )?(?:(?:next|already|previously) )?"
_THE_FORMULA = "<p>"
# After a chance, these start more of it even where words follow, as in "over the total".
_GOES_ON_IN_WORDS = re.compile(r" ?(?:[/*×]|divided|times|over|multiplied|plus|minus)")
_OWN_WORDS = re.compile(
    rf"{_ACTS}|{_NEW}|{_OLD}|{_KIND}s?"
    r"|s?he|they|one|own|already|previously|down|equals?|proportional|after|then"
    r"|two|first|into|coincide|tied|share|expected|exactly|simply|just|thus|hence|therefore|so"
)
_FORMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:{_ACTS} |or |and |(?=is new)){_TO_IT}{_OUTCOME}{_ASIDE},? {_CHANCE}{_THE_FORMULA}",
        rf"{_CHANCE}{_THE_FORMULA},? (?:[\w$-]+ ){{0,4}}?{_ACTS} {_TO_IT}{_OUTCOME}"
        r"(?=[,.;]| and|$)",
        rf"probability (?:of|that) (?:[\w$-]+ ){{0,4}}?{_ACTS} {_TO_IT}{_OUTCOME} (?:is|equals)"
        rf"(?: given by| equal to|:)?(?P<proportional> proportional to)? {_THE_FORMULA}",
    )
]
_DRAW = any_of(phrases.DRAWS)
_THE_DRAW = re.compile(
    rf"(?P<before>{FORMULA}){_ORDINAL} {_DRAW}\b|\b{_DRAW} (?P<after>{FORMULA})"
    rf"|\b(?:after|given|suppose|with) (?:the first )?(?P<earlier>{FORMULA}) {_DRAW}s\b",
    re.IGNORECASE,
)
_ARE_SEATED = re.compile(r"after|\w+ \S+ \w+ (?:have|are already)\b", re.IGNORECASE)
_AN_INDEX = re.compile(r"(?:[A-Za-z]+_)?\(?([A-Za-z](?:[-+]1)?)\)?(?:\^[a-z]*(?:th|st))?")
# The letter of the draws in the statement that is written for the words.
DRAW = Binding(Shape("z", (None,)), Role.OBSERVATION, Source.TEXT)
_IS_NEW, _IS_OLD = r"\text{new}", r"\text{old}"


class _Chance(NamedTuple):
    """Holds the formula that words give for the chance of an outcome.

    The `outcome` is the letter of a species, or says that it is a new one or any old one.
    """

    outcome: str
    formula: str
    is_proportional: bool


def in_symbols(
    sentence: Sentence, mark: str, earlier: Sequence[Sentence], letters: Letters
) -> tuple[Passage, list[Binding]] | None:
    """Return the statement and its own letters. The `earlier` sentences are of its paragraph.

    Weights that are only proportional to the chances make a statement once both are given.
    """
    if (chance := _chance_in(sentence, mark, letters)) is None:
        return None
    index, sentences = _index_of_the_draw(sentence, mark, earlier), [*earlier[-2:], sentence]
    if chance.is_proportional:
        *_, other, _ = None, *_chances_up_to(mark, sentences, letters)
        text = _of_weights(other, chance, index or "i")
    else:
        draw = f"z_{{{index}}}"
        text = rf"P({draw} = {chance.outcome} \mid z_{{1:{index}-1}}) = {chance.formula}"
        # Beside another letter for a size, the draw may be the last or any one of those.
        text *= index is not None and bool(
            re.search(rf"(?<![A-Za-z_]){index[0]}\b", chance.formula)
        )
    if not text:
        return None
    sizes = [x for x in letters.so_far.names(Role.BLOCK_SIZE) if not x.name.indices]
    indexed = [Binding(Shape(x.name.base, (None,)), x.role, x.source, x.span) for x in sizes]
    every = _chances_up_to(mark, [sentence], letters)
    numbered = [
        Shape(x.outcome) for x in every if x.outcome not in (_IS_NEW, _IS_OLD, chance.outcome)
    ]
    why = "the sentence has it for the number of one table"
    taken = [Binding(x, Role.UNKNOWN, Source.TEXT, why=why) for x in numbered]
    passage = replace(Passage.of(text), span=sentence.formulas[mark].node.span)
    return passage, [DRAW, *indexed, *([] if chance.is_proportional else taken)]


def counts_the_next_draw(sentence: Sentence, mark: str, earlier: Sequence[Sentence]) -> bool | None:
    """Return whether a formula's letter for the size counts the next draw, if the words say.

    It does for "customer n", and does not for "customer n + 1" or "after n customers".
    """
    texts = [*((x, x.text) for x in earlier), (sentence, sentence.text.partition(mark)[0])]
    found = [(own, match) for own, text in texts for match in _THE_DRAW.finditer(text)]
    answers = set()
    for own, match in found:
        index = _AN_INDEX.fullmatch("".join(own.formulas[match[match.lastgroup or 0]].tokens))
        if index is None or index[1][0] not in sentence.formulas[mark].tokens:
            return None
        # "With n customers" may count the one that is to be seated again.
        is_vague = match["earlier"] and not _ARE_SEATED.match(match.string, match.start())
        before = int(index[1][1:] or 0) - (not match["earlier"])
        answers.add(None if is_vague else {0: False, -1: True}.get(before))
    return answers.pop() if len(answers) == 1 else None


def words_not_understood(sentence: Sentence) -> list[str]:
    """Return the words that are not understood in a sentence that gives a chance or a mean.

    Where the words are the statement, any of them may change it.
    """
    text = without_names(sentence.text, "<model>")
    return [word for word in not_understood(text) if not _OWN_WORDS.fullmatch(word)]


def _of_weights(first: _Chance | None, second: _Chance, index: str) -> str:
    if first is None or not first.is_proportional:
        return ""
    old, new = sorted([first, second], key=lambda chance: chance.outcome == _IS_NEW)
    if new.outcome != _IS_NEW or old.outcome in (_IS_NEW, _IS_OLD):
        return ""
    rows = rf"{old.formula} & {_IS_OLD} \\ {new.formula} & {_IS_NEW}"
    left = rf"P(z_{{{index}}} = {old.outcome} \mid z_{{1:{index}-1}})"
    return rf"{left} \propto \begin{{cases}} {rows} \end{{cases}}"


def _chances_up_to(mark: str, sentences: Sequence[Sentence], letters: Letters) -> Iterator[_Chance]:
    for sentence in sentences:
        for each in sentence.marks():
            if chance := _chance_in(sentence, each[0], letters):
                yield chance
            if sentence is sentences[-1] and each[0] == mark:
                return


def _chance_in(sentence: Sentence, mark: str, letters: Letters) -> _Chance | None:
    if "prob" not in sentence.text:
        return None
    before, _, after = sentence.text.partition(mark)
    words = before[-200:] + _THE_FORMULA + after[:100]
    if (match := next(filter(None, (form.search(words) for form in _FORMS)), None)) is None:
        return None
    if goes_on(after) or _is_another_event(words[: match.end()]):
        return None
    formula, named = sentence.formulas[mark], match["number"] or match["letter"]
    if formula.conditions or formula.equations[1:] or "=" in formula.tokens:
        return None
    latex = latex_of(formula.node.children).rstrip(" ,.;")
    own = re.search(r"_\{?([a-z])\b", latex)
    species = _letter_of(sentence, named) if named else own[1] if own else None
    # "The number of people at that table" may have no index.
    for size in (x.name.base for x in letters.so_far.names(Role.BLOCK_SIZE) if not x.name.indices):
        latex, count = re.subn(rf"(?<![A-Za-z\\]){size}(?![A-Za-z_])", f"{size}_k", latex)
        species = "k" if count else species
    if not match["new"] and named and species is None:
        return None
    outcome = _IS_NEW if match["new"] else species or _IS_OLD
    return _Chance(outcome, latex, bool(match["proportional"]))


def goes_on(after: str) -> bool:
    """Return whether the words after a value that is given in a sentence are more of that value."""
    return bool(GOES_ON.match(after) or _GOES_ON_IN_WORDS.match(after))


def _is_another_event(words: str) -> bool:
    """Return whether the words since the last chance deny the outcome, or add another."""
    own = re.split(rf"{_CHANCE}{FORMULA}", words, flags=re.IGNORECASE)[-1]
    outcomes = re.findall(rf"\b{_ACTS} {_TO_IT}{_OUTCOME}", own, re.IGNORECASE)
    return len(outcomes) > 1 or bool(re.search(r"\b(?:not|never|neither)\b|n't\b", own))


def _letter_of(sentence: Sentence, mark: str) -> str | None:
    """Return the k of "table k" or "table 1 ≤ k ≤ K"."""
    names = sentence.formulas[mark].subjects
    return names[0].name if len(names) == 1 and re.fullmatch("[a-z]", str(names[0])) else None


def _index_of_the_draw(sentence: Sentence, mark: str, earlier: Sequence[Sentence]) -> str | None:
    """Return the last index of a draw that the paragraph gives, or None.

    Once n draws are made, the next is n + 1.
    """
    texts = [(x, x.text) for x in (*earlier, *filter(None, [sentence.lead]))]
    index = None
    for own, text in [*texts, (sentence, sentence.text.replace(mark, _THE_FORMULA))]:
        for match in _THE_DRAW.finditer(text):
            if index and own is sentence and match.start() > text.index(_THE_FORMULA):
                break
            tokens = own.formulas[match[match.lastgroup or 0]].tokens
            if letter := _AN_INDEX.fullmatch("".join(tokens)):
                is_the_next = match["earlier"] and re.search(
                    r"\b(?:next|new) ", text[match.end() :]
                )
                index = (
                    f"{letter[1]}+1" if is_the_next else index if match["earlier"] else letter[1]
                )
    return index
