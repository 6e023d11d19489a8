"""Reads a manuscript's sentences in turn, and gives each formula its setting."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from exact_mssp.meaning.declared.posteriors import is_a_claim, letters_of_a_posterior
from exact_mssp.meaning.declared.random_names import point_masses
from exact_mssp.meaning.prose import definitions
from exact_mssp.meaning.prose.assumptions import Assumptions
from exact_mssp.meaning.prose.conditions import Surroundings, surroundings_of
from exact_mssp.meaning.prose.declarations import (
    draws_a_measure,
    has_rows_by_chance,
    lines_in,
    name_of,
    source_of,
)
from exact_mssp.meaning.prose.declaring import Declarer
from exact_mssp.meaning.prose.glossary import GlossaryLines, read_entries
from exact_mssp.meaning.prose.guard import Failure, guarded
from exact_mssp.meaning.prose.letters import Letters, roles_in
from exact_mssp.meaning.prose.model_names import Mention, mentions_in
from exact_mssp.meaning.prose.models import ModelInText, ModelsInForce
from exact_mssp.meaning.prose.notation import notation_for, notation_in
from exact_mssp.meaning.prose.sentences import FORMULA, Formula, Sentence
from exact_mssp.meaning.roles import Role
from exact_mssp.syntax.declarations import Declaration
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.terms.written import Call, NamedLaw, Relation

# A slide's title may name a model, but starts no section of its own.
_LOWEST_SECTION = 3
_TIES = re.compile(r"[\s,]*(?:where|with|when|whenever|for|if|under)\b")
_ONE_OF_TWO = re.compile(r"\b(?:for|in|under) the (?:latter|former)\b", re.IGNORECASE)
_POINTS_BACK = re.compile(r"\W*(?:\w+,? )?(?:this|that|it)\b", re.IGNORECASE)


@dataclass
class Setting:
    """Holds all that the text and the user say of one formula.

    It may be about any of the `models`. The `declared` places are declarations, and claim nothing.
    Those where a name is `drawn` are declarations too, unless they have a reading.
    """

    models: list[ModelInText]
    find_surroundings: Callable[[], Surroundings]
    entries: GlossaryLines
    declared: set[Span]
    drawn: set[Span]
    notation: Mapping[str, int]

    @functools.cached_property
    def around(self) -> Surroundings:
        """Return what the words make of the formula. Ask for it before the next formula is read."""
        return self.find_surroundings()


class _Heard(NamedTuple):
    """Holds a sentence's `number`, its declarations, and the models in force `before` it."""

    number: int
    declared: set[Span]
    drawn: set[Span]
    sets_up_a_model: bool
    before: list[ModelInText]


class Narration:
    """Reads a manuscript's sentences in turn, and follows its models, letters and conditions.

    The model that is `given` is the user's for the whole manuscript.
    """

    def __init__(self, sentences: Sequence[Sentence], given: ModelInText | None) -> None:
        self._sentences, self._given, self._stated = sentences, given, given
        self.letters, self._models, self._assumptions = Letters(), ModelsInForce(), Assumptions()
        self.declarer = Declarer(self.letters, self._models)
        # What the user has said of the next statement, and the values given to parameters.
        self._pending = GlossaryLines()
        self._values: list[Relation] = []
        self._notation: dict[str, int] = {}
        self._users_notation: dict[str, int] = {}
        self.users_draws: list[Declaration] = []
        # Each sentence that a limit kept from being read, with the reason.
        self.cut_short: list[tuple[Span, str]] = []
        self._notations = [guarded(functools.partial(notation_in, x)) for x in sentences]
        for own in reversed(self._notations):  # Before it is defined, it has its first definition.
            self._notation |= {} if isinstance(own, Failure) else own

    def formulas(self) -> Iterator[tuple[Sentence, str, Callable[[], Setting]]]:
        """Yield each formula's sentence and mark, and a way to get its setting just then."""
        for number, sentence in enumerate(self._sentences):
            mentions = mentions_in(sentence.text)
            if sentence.level is not None:
                self.letters.section += sentence.level <= _LOWEST_SECTION
                self._models.start_section(sentence.level, mentions, sentence.span)
            heard = self._heard(number, mentions)
            for mark in sentence.marks():
                self._follow_the_user(sentence.formulas[mark[0]])
                yield sentence, mark[0], functools.partial(self._setting, heard, mark[0])
            for mention in () if heard.sets_up_a_model or sentence.level is not None else mentions:
                self._models.hear(mention, sentence.span, sentence.paragraph)
            describes = bool(heard.drawn) or self.letters.were_bound_in(sentence)
            self._assumptions.hear(sentence, self.letters.section, heard.sets_up_a_model, describes)

    def _heard(self, number: int, mentions: Sequence[Mention]) -> _Heard:
        sentence = self._sentences[number]
        before = self._models.candidates(sentence.paragraph)
        read: Failure | tuple[ModelInText | None, set[Span], set[Span]]
        if isinstance(notation := self._notations[number], Failure):
            read = notation
        else:
            self._notation |= notation
            read = guarded(functools.partial(self._read, sentence, mentions))
        if isinstance(read, Failure):  # It may have declared anything.
            self.cut_short += [(sentence.span, read.reason)] if read.is_cut_short else []
            problem = f"a sentence before it could not be read: {read.reason}"
            read = ModelInText.unknown(problem, sentence.span), set(), set()
        model, declared, drawn = read
        if model:
            self._models.set_up(model, sentence.paragraph)
            self._assumptions.start_afresh()
        return _Heard(number, declared, drawn, model is not None, before)

    def _read(
        self, sentence: Sentence, mentions: Sequence[Mention]
    ) -> tuple[ModelInText | None, set[Span], set[Span]]:
        """Take in a sentence's definitions, and return its model, that model's lines and all draws.

        The model is the one that it sets up, if any. The lines and the draws are given by their
        places.
        """
        letters, formulas = self.letters, sentence.formulas_in(sentence.text)
        letters.bind(definitions.uses_in(sentence, letters.so_far))
        for definition in (x for each in formulas for x in definitions.formulas_that_define(each)):
            letters.define(definition)
        descriptions = [*definitions.descriptions_in(sentence, letters.so_far)]
        understood = [x for x in descriptions if x.binding.role is not Role.UNKNOWN]
        letters.describe(understood, set())
        found = [*map(lines_in, formulas)] if self.declarer.lines.may_grow_by(formulas) else []
        lines, posteriors = self._declarations_among([line for own, _ in found for line in own])
        for line in lines:
            letters.bind(roles_in(line, letters.so_far))
        described, is_unread = [x.binding for x in descriptions], any(x for _, x in found)
        model = self.declarer.model_of(sentence, mentions, lines, described, is_unread)
        # Words that are not understood do not undo what the same sentence declares.
        settled = {name_of(line).shape for line in lines if line.is_drawn}
        settled |= {x.name for x in model.process.declared} if model and model.process else set()
        letters.describe((x for x in descriptions if x not in understood), settled)
        of_the_model = model.lines.lines.values() if model and model.lines else ()
        declared = {x.span for x in lines if draws_a_measure(x) or x in of_the_model} | posteriors
        rules = [x.node.span for x in formulas if lines and has_rows_by_chance(x)]
        drawn = {x.span for x in lines if x.is_drawn and not self._is_a_rate(x)}
        return model, declared, {x for x in drawn if not any(rule.holds(x) for rule in rules)}

    def _is_a_rate(self, line: Declaration) -> bool:
        """Return whether the ~ of a line says how fast something grows, as in R_n ~ α √n."""
        is_a_law = source_of(line) or line.value.has(NamedLaw, Call) or point_masses(line.value)
        sizes = (self.letters.so_far.has(x, Role.SIZE) for x in line.value.free_symbols)
        return not is_a_law and any(sizes)

    def _declarations_among(
        self, lines: Sequence[Declaration]
    ) -> tuple[list[Declaration], set[Span]]:
        """Return the lines that are no claims, and the places that name a posterior's parts."""
        posteriors = set()
        for line in lines:
            if bindings := letters_of_a_posterior(line, self.letters.so_far):
                self.letters.bind(bindings)
                posteriors.add(line.span)
        scope = self.letters.so_far
        of_the_rest = {x.name for x in scope.bindings.values() if x.span in posteriors}
        own = (x for x in lines if x.span not in posteriors and name_of(x).shape not in of_the_rest)
        return [
            x for x in own if not is_a_claim(x, scope) and not scope.is_bound(x.name, Role.REST)
        ], posteriors

    def _follow_the_user(self, formula: Formula) -> None:
        if not formula.comments:
            return
        entries, pending = read_entries(formula.comments), self._pending
        if entries.is_auto:
            self._stated = None
        if entries.model:
            self._stated = ModelInText.stated(*entries.model, formula.comments[0].span)
        self.letters.bind(entries.bindings)
        for definition in entries.definitions:
            self.letters.define(definition, is_the_users=True)
        self._users_notation |= entries.notation
        self._values += entries.values
        self.users_draws += entries.draws
        pending.skips += entries.skips
        pending.excuses |= entries.excuses
        pending.is_as_stated |= entries.is_as_stated
        pending.conditions += entries.conditions
        pending.varying += entries.varying

    def _setting(self, heard: _Heard, mark: str) -> Setting:
        entries, self._pending = self._pending, GlossaryLines()
        around = functools.partial(self._surroundings, heard, mark, entries)
        models = self._models_for(heard, mark)
        sentence = self._sentences[heard.number]
        last = self._sentences[max(heard.number - 1, 0) : heard.number]
        earlier = [x for x in last if x.paragraph == sentence.paragraph]
        notation = self._notation | self._users_notation | notation_for(sentence, mark, earlier)
        return Setting(models, around, entries, heard.declared, heard.drawn, notation)

    def _surroundings(self, heard: _Heard, mark: str, entries: GlossaryLines) -> Surroundings:
        sentence = self._sentences[heard.number]
        around = surroundings_of(sentence, mark, self._comments_on(heard.number))
        self._assumptions.add_to(around, sentence, self.letters.section)
        if entries.is_as_stated or entries.conditions:  # The user has said what the words mean.
            around.denial, around.unread, around.given, around.events = "", [], [], []
            around.counts_from_zero = False
        around.conditions += [*self._values, *entries.conditions]
        around.varying = entries.varying or around.varying
        return around

    def _comments_on(self, number: int) -> str:
        """Return a sentence's titles, any that it leans on, and one that points back to it."""
        own, before = self._sentences[number], self._sentences[max(number - 1, 0) : number]
        is_a_title = any(_word_count(x) < 3 and "$" not in x.text for x in before)
        before = before if is_a_title or _word_count(own) < 2 else []
        after = [x for x in self._sentences[number + 1 : number + 2] if _POINTS_BACK.match(x.text)]
        return " ".join([*own.labels, *(sentence.text for sentence in (*before, *after))])

    def _models_for(self, heard: _Heard, mark: str) -> list[ModelInText]:
        sentence = self._sentences[heard.number]
        text, in_force = sentence.with_its_lead(), self._models.candidates(sentence.paragraph)
        named = [] if heard.sets_up_a_model else self._models.named_for(text, mark, sentence.span)
        if not named and _ONE_OF_TWO.search(text):
            named = [ModelInText.unknown("the words point to one of two models", sentence.span)]
        if _comes_before(sentence, mark, heard.declared):
            in_force += [x for x in heard.before if all(x.label != own.label for own in in_force)]
        if (stated := self._stated) is None:
            return named or in_force
        # A bare name from the user takes the letters that the text has for that model.
        lettered = [model for model in named or in_force if model.lettered]
        if [model.family for model in lettered] == [stated.label]:
            return lettered
        others = [model for model in named if model.process and model.family != stated.family]
        return [*others, stated] if stated is self._given else [stated]


def _word_count(sentence: Sentence) -> int:
    return len(re.findall(r"[A-Za-z]{3,}", sentence.text))


def _comes_before(sentence: Sentence, mark: str, declared: set[Span]) -> bool:
    """Return whether the sentence declares a model after a formula, with no word tying them."""
    rest = sentence.text.partition(mark)[2]
    for later in re.finditer(FORMULA, rest):
        span = sentence.formulas[later[0]].node.span
        if any(span.holds(place) for place in declared):
            return not _TIES.match(rest[: later.start()])
    return False
