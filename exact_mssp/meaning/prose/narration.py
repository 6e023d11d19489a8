"""Reads a manuscript's sentences in turn, and gives each formula its setting."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import sympy

from exact_mssp.meaning.conventions import Family
from exact_mssp.meaning.declared.names import law_of
from exact_mssp.meaning.declared.random_names import point_masses
from exact_mssp.meaning.prose import conditions, definitions
from exact_mssp.meaning.prose.conditions import Surroundings, surroundings_of
from exact_mssp.meaning.prose.declarations import (
    DeclaredLines,
    builds_a_measure,
    draws_a_measure,
    lines_in,
    name_of,
    source_of,
)
from exact_mssp.meaning.prose.glossary import Entries, read_entries
from exact_mssp.meaning.prose.guard import guarded
from exact_mssp.meaning.prose.letters import Letters, roles_in
from exact_mssp.meaning.prose.model_names import (
    ANOTHER_MODEL,
    Mention,
    Stance,
    mentions_in,
    without_names,
)
from exact_mssp.meaning.prose.models import Model, ModelsInForce
from exact_mssp.meaning.prose.sentences import FORMULA, Formula, Sentence
from exact_mssp.meaning.roles import Binding, Role, Shape
from exact_mssp.syntax.declarations import Declaration
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.terms.written import EVERY, Comparison, Law

_TIES = re.compile(r"[\s,]*(?:where|with|when|whenever|for|if|under)\b")
_A_MIXTURE = re.compile(r"\b(?:with probability|otherwise)\b", re.IGNORECASE)
_HAS_ATOMS = re.compile(
    r"\b(?<!non-)(?<!non )(?<!no )(?:discrete|atomic|atoms|vocabulary|finite (?:set|space|support)|countable)\b"
)
_THE_BASE = re.compile(
    r"\bbase (?:measure |distribution )?(?:\$\d+\$ )?(?:is|be|has)\b.{0,25}|.{0,10} base\b"
)
_A_NUMBER = re.compile(
    rf"\b(concentration|precision|strength|mass|discount)(?: parameter)?(?: of| equal to)? ({FORMULA}|\d+(?:\.\d+)?\b|one\b|zero\b)"
)
_LASTING = re.compile(
    r"\b(?:throughout|henceforth|from now on|in what follows|in the sequel)\b", re.IGNORECASE
)
# A slide's title may name a model, but starts no section of its own.
_LOWEST_SECTION = 3


class Assumption(NamedTuple):
    """A condition from an earlier sentence. Unless it `is_sure`, it may be meant for that alone."""

    condition: Comparison
    sentence: Sentence
    section: int | None
    is_sure: bool


@dataclass
class Setting:
    """All that the text and the user say of one formula.

    It may be about any of the `models`. The `declared` places are declarations, and claim nothing.
    `values` are given to parameters farther off, each with whether it surely still holds.
    """

    models: list[Model]
    around: Surroundings
    entries: Entries
    declared: set[Span]
    notation: Mapping[str, int]
    values: list[tuple[Comparison, bool]] = field(default_factory=list)


class Narration:
    def __init__(self, sentences: Sequence[Sentence], stated: Model | None) -> None:
        self._sentences, self._given, self._stated = sentences, stated, stated
        self.letters, self._models, self.lines = Letters(), ModelsInForce(), DeclaredLines()
        self._declared_in: dict[Shape, Sentence] = {}
        self._section_of_the_lines = 0
        self._assumptions: list[Assumption] = []
        # Words of a supposition that are not understood, with the sentence that has them.
        self._suppositions: list[tuple[list[str], Sentence]] = []
        self._pending = Entries()
        # The models that a later part of this sentence replaces.
        self._superseded: list[Model] = []
        self._user_values: list[Comparison] = []
        self._notation: dict[str, int] = {}
        for sentence in reversed(sentences):  # Before it is defined, it has its first definition.
            self._notation |= definitions.factorials_in(sentence)

    def formulas(self) -> Iterator[tuple[Sentence, str, Callable[[], Setting]]]:
        """Yield each formula's sentence and mark, and a way to get its setting just then."""
        for number, sentence in enumerate(self._sentences):
            mentions = mentions_in(sentence.text)
            if sentence.level is not None:
                self.letters.section += sentence.level <= _LOWEST_SECTION
                self._models.start_section(sentence.level, mentions, sentence.span)
            earlier = self._models.candidates(sentence.paragraph)
            read = guarded(functools.partial(self._read, sentence, mentions))
            if isinstance(read, str):  # It may have declared anything.
                problem = f"a sentence before it could not be read: {read}"
                self._models.establish(Model.unknown(problem, sentence.span))
            declared, is_new_model = (set(), True) if isinstance(read, str) else read
            own = [] if is_new_model else mentions_in(sentence.with_its_lead())
            for mark in sentence.marks():
                self._follow_the_user(sentence.formulas[mark[0]], sentence)
                self._superseded = earlier if _comes_before(sentence, mark.end(), declared) else []
                yield (
                    sentence,
                    mark[0],
                    functools.partial(self._setting, number, mark[0], own, declared),
                )
            for mention in () if is_new_model or sentence.level is not None else mentions:
                self._models.hear(mention, sentence.span, sentence.paragraph)
            self._keep_assumptions(sentence, is_new_model)

    def _read(self, sentence: Sentence, mentions: Sequence[Mention]) -> tuple[set[Span], bool]:
        """Take in what it defines. Return its declarations, and whether it sets up a model."""
        formulas = sentence.formulas_in(sentence.text)
        self._notation |= definitions.factorials_in(sentence)
        self.letters.bind(definitions.uses_in(sentence, self.letters.so_far))
        for formula in formulas:
            for definition in definitions.formulas_that_define(formula):
                self.letters.define(definition)
        descriptions = [*definitions.descriptions_in(sentence, self.letters.so_far)]
        self.letters.describe(
            (x for x in descriptions if x.binding.role is not Role.UNKNOWN), set()
        )
        found = [lines_in(formula) for formula in formulas]
        lines = [line for own, _ in found for line in own]
        for line in lines:
            self.letters.bind(roles_in(line, self.letters.so_far))
        model = self._declared_model(sentence, mentions, lines, any(x for _, x in found))
        model = model or self._described_model(
            sentence, mentions, [x.binding for x in descriptions]
        )
        names = {x.name for x in model.process.declared} if model and model.process else set()
        names |= {name_of(line).shape for line in lines if line.is_drawn}
        understood = {
            x.binding.name
            for x in descriptions
            if x.binding.role is not Role.UNKNOWN and not x.is_certain
        }
        self.letters.describe(
            (x for x in descriptions if x.binding.role is Role.UNKNOWN), names | understood
        )
        if self._gives_the_base_atoms(sentence, [x.binding for x in descriptions]):
            model = Model.unknown("the base measure may have atoms", sentence.span)
        if model:
            self._models.establish(model)
            self._assumptions = [x for x in self._assumptions if x.section is None]
        spans = {
            line.span
            for line in lines
            if draws_a_measure(line)
            or (model and model.lines and line in model.lines.lines.values())
        }
        return spans, model is not None

    def _declared_model(
        self,
        sentence: Sentence,
        mentions: Sequence[Mention],
        lines: list[Declaration],
        is_unread: bool,
    ) -> Model | None:
        """Return the model that its declarations give, with the earlier ones that they are tied to."""
        current, span = self._models.established, sentence.span
        lines = [line for line in lines if not self._only_describes(line, mentions, lines)]
        if any(map(draws_a_measure, lines)) and self._section_of_the_lines != self.letters.section:
            self.lines.forget_measures()
        before, problem = dict(self.lines.lines), ""
        for line in sorted(lines, key=lambda line: not line.is_drawn):
            problem = self._add(line, sentence, bool(mentions)) or problem
        new = [name for name, line in self.lines.lines.items() if before.get(name) is not line]
        sources = [x for name in new for x in self.lines.sources(name)]
        latest = [x for x in new if self.lines.is_a_measure(x)]
        if not latest and current and current.lines:  # It only draws from what is declared.
            latest = [x for x in sources if x in current.lines.lines]
        latest = latest or [
            x
            for x in sources
            if self.lines.is_a_measure(x) and law_of(self.lines.lines[x].value) is Family.DIRICHLET
        ]
        if is_unread or any(self._has_an_unknown_law(line) for line in lines):
            problem = "a random measure is declared in a way that is not understood"
        if not latest and not problem:
            return None
        self._section_of_the_lines = self.letters.section
        if (
            latest
            and _A_MIXTURE.search(sentence.text[: sentence.text.rfind("$")])
            and any(map(draws_a_measure, lines))
        ):
            problem = "a measure has its law only with some probability"
        names = [
            x.name for x in mentions if x.stance is not Stance.ASIDE and x.name != ANOTHER_MODEL
        ]
        if problem:
            return replace(Model.unknown(problem, span), names=names[-1:])
        model = Model.declared(self.lines.tied_to(latest), self._known_roles(sentence), span)
        if model.process:
            self.letters.take_roles_of(model)
        if current and current.process and model.is_a_part_of(current):
            self._models.add_rival(model, sentence.paragraph)
            return None
        is_renamed = not model.family
        return replace(model, names=names[-1:]) if is_renamed else model

    def _only_describes(
        self, line: Declaration, mentions: Sequence[Mention], others: list[Declaration]
    ) -> bool:
        """Whether it gives the sticks or the atoms of a model that has its law already."""
        if not builds_a_measure(line):
            return False
        name, models = name_of(line).shape, self._models.candidates(-1)
        laws = [*others, *filter(None, [self.lines.lines.get(name)])]
        if any(draws_a_measure(x) and name_of(x).shape == name for x in laws):
            return True
        named = [
            self._models.model_for(x, line.span) for x in mentions if x.stance is not Stance.ASIDE
        ]
        is_built_here = any(
            x.lines and not any(map(draws_a_measure, x.lines.lines.values())) for x in models[:1]
        )
        has_weights = any(law_of(x.value) is Family.STICK_WEIGHTS for x in others)
        families = {model.family for model in named or models}
        return (
            bool(families)
            and families <= {"DP", "PY", "HDP", "HPY"}
            and not (is_built_here or has_weights)
        )

    def _add(self, line: Declaration, sentence: Sentence, names_a_model: bool) -> str:
        """Keep it if it may be part of a model. Return why it contradicts another, if it does."""
        name, lines = name_of(line).shape, self.lines
        earlier, place = lines.lines.get(name), self._declared_in.get(name)
        is_a_law = line.is_drawn and (isinstance(line.value, Law) or source_of(line) is not None)
        is_an_atom = bool(source := source_of(line)) and self.letters.so_far.is_a_base(
            source.written
        )  # type: ignore[union-attr]
        was_a_measure = earlier is not None and lines.is_a_measure(name)
        trial = DeclaredLines({**lines.lines, name: line})
        is_a_measure = trial.is_a_measure(name) or self._has_atoms(line)
        if not (is_a_law or is_a_measure or line.value == 1) or (
            is_an_atom and earlier and not was_a_measure and lines.sources(name)
        ):
            return ""
        if was_a_measure and not is_a_measure and not line.is_drawn:
            return ""
        lines.add(line)
        self._declared_in[name] = sentence
        if is_a_measure and not trial.is_a_measure(name):
            return f"{name_of(line)} is built in a way that is not understood"
        if earlier is None or place is None or not (was_a_measure and is_a_measure):
            return ""
        is_beside = place is sentence or (
            place.paragraph == sentence.paragraph and not names_a_model
        )
        is_the_same = str(earlier.value) == str(line.value)
        is_mixed = earlier.is_drawn != line.is_drawn or place is sentence
        return f"{name_of(line)} has two laws" if is_beside and is_mixed and not is_the_same else ""

    def _has_atoms(self, line: Declaration) -> bool:
        is_a_measure = self.letters.so_far.has(name_of(line).written, Role.MEASURE)
        return (
            not line.is_drawn
            and is_a_measure
            and bool(point_masses(line.value))
            and line.value.has(sympy.oo, EVERY)
        )

    def _has_an_unknown_law(self, line: Declaration) -> bool:
        """Whether a letter for a random measure is drawn from a law that is not known."""
        name, law = name_of(line), line.value
        is_a_measure = self.letters.so_far.has(name.written, Role.MEASURE) and name.base != "mu"
        return (
            line.is_drawn
            and is_a_measure
            and isinstance(law, Law)
            and law_of(law) is None
            and not line.given
        )

    def _known_roles(self, sentence: Sentence) -> dict[Shape, Role]:
        """A parameter that is said to be less than 1 is a discount."""
        stated = (x for each in sentence.formulas_in(sentence.text) for x in each.conditions)
        ends = (
            (x.left, getattr(x.right, "items", [x.right])[-1])
            for x in stated
            if x.sign in ("<", "<=", "∈")
        )
        discounts = {Shape.of(name): Role.DISCOUNT for name, end in ends if end == 1}
        own = {
            x.binding.name: x.binding.role
            for x in definitions.descriptions_in(sentence, self.letters.so_far)
        }
        return self.letters.roles() | {x: y for x, y in discounts.items() if x} | own

    def _described_model(
        self, sentence: Sentence, mentions: Sequence[Mention], bindings: Sequence[Binding]
    ) -> Model | None:
        """Return the model of a phrase such as "a Dirichlet process with concentration 1"."""
        named = [x for x in mentions if x.stance is not Stance.ASIDE]
        if len({x.name for x in named}) != 1 or named[0].name == ANOTHER_MODEL:
            return None
        letters: dict[Role, sympy.Expr] = {}
        for role, written in _A_NUMBER.findall(sentence.text[named[0].stop :]):
            formula = sentence.formulas.get(written)
            values = (
                formula.items or formula.subjects
                if formula
                else [sympy.Rational({"one": 1, "zero": 0}.get(written, written))]
            )
            if len(values) != 1 or not (values[0].is_number or Shape.of(values[0])):
                return Model.unknown(f"the {role} of the model is not understood", sentence.span)
            name = Shape.of(values[0])
            own = Role.DISCOUNT if role == "discount" else Role.CONCENTRATION
            letters[own] = sympy.Symbol(name.written(own)) if name else values[0]
        model, current = Model.named(named[0], sentence.span), self._models.established
        if not letters or model.process is None or not model.process.is_one_measure:
            return None
        if named[0].name == "restaurant" and Role.DISCOUNT in letters:
            model = Model.named(named[0]._replace(name="PY"), sentence.span)
        is_known = current is not None and {*map(str, letters.values())} <= {
            *current.lettered.values()
        }
        if is_known and (current.answers_to(named[0]) or current.has_as_a_part(named[0])):  # type: ignore[union-attr]
            return None
        return model.with_letters(letters)

    def _gives_the_base_atoms(self, sentence: Sentence, bindings: Sequence[Binding]) -> bool:
        scope = self.letters.so_far
        of_bases = [
            x.why for x in bindings if scope.is_a_base(sympy.Symbol(x.name.written(x.role)))
        ]
        return any(map(_HAS_ATOMS.search, [*of_bases, *_THE_BASE.findall(sentence.text)]))

    def _keep_assumptions(self, sentence: Sentence, is_new_model: bool) -> None:
        text = without_names(sentence.text, "<model>")
        formulas = sentence.formulas_in(text)
        has_a_claim = any(map(conditions.states_something, formulas))
        sets = conditions.SETS.search(text[: text.find("$")] if has_a_claim else text)
        is_sure = bool(is_new_model or sets) and not conditions.unread_words(text, sentence)
        section = None if _LASTING.search(text) else self.letters.section
        if sets or is_new_model or not has_a_claim:
            self._assumptions += [
                Assumption(condition, sentence, section, is_sure or is_new_model)
                for formula in formulas
                for condition in formula.conditions
                if sets or condition.sign != "→"
            ]
        if conditions.SUPPOSES.match(text) and not is_new_model:
            if unread := conditions.unread_words(text, sentence):
                self._suppositions.append((unread, sentence))

    def _follow_the_user(self, formula: Formula, sentence: Sentence) -> None:
        if not formula.comments:
            return
        entries, pending = read_entries(formula.comments), self._pending
        if entries.is_auto:
            self._stated = None
        if entries.model:
            self._stated = Model.stated(*entries.model, formula.comments[0].span)
        self.letters.bind(entries.bindings)
        for definition in entries.definitions:
            self.letters.define(definition, is_the_users=True)
        self._notation |= entries.notation
        self._user_values = [*self._user_values, *entries.values]
        pending.skips |= entries.skips
        pending.is_as_stated |= entries.is_as_stated
        pending.conditions += entries.conditions
        pending.varying += entries.varying

    def _setting(
        self, number: int, mark: str, mentions: Sequence[Mention], declared: set[Span]
    ) -> Setting:
        sentence = self._sentences[number]
        entries, self._pending = self._pending, Entries()
        around = surroundings_of(sentence, mark, self._comments_on(number))
        setting = Setting(
            self._models_for(sentence, mark, mentions),
            around,
            entries,
            declared,
            dict(self._notation),
        )
        for words, own in self._suppositions:
            around.unread += words if _is_beside(own, sentence) else []
        for condition, own, section, is_sure in self._assumptions:
            is_in_force = section in (None, self.letters.section) and own.block in (
                0,
                sentence.block,
            )
            if _is_beside(own, sentence) or (is_in_force and is_sure and condition.sign != "=="):
                (around.conditions if is_sure else around.others).append(condition)
            elif condition.sign == "==" and own.block in (0, sentence.block):
                setting.values.append((condition, is_sure and is_in_force))
        if entries.is_as_stated or entries.conditions:
            setting.around = Surroundings(around.conditions, says_disjoint=around.says_disjoint)
        setting.around.conditions += [*self._user_values, *entries.conditions]
        setting.around.varying = entries.varying or around.varying
        return setting

    def _comments_on(self, number: int) -> str:
        """Return the sentence before a formula that stands alone, and one after that points back."""
        sentence, near = self._sentences[number], []
        if number and len(re.findall(r"[A-Za-z]{3,}", sentence.text)) < 2:
            near.append(self._sentences[number - 1].text)
        following = self._sentences[number + 1 : number + 2]
        near += [
            x.text
            for x in following
            if re.match(r"\W*(?:\w+,? )?(?:this|that|it)\b", x.text, re.IGNORECASE)
        ]
        return " ".join(near)

    def _models_for(
        self, sentence: Sentence, mark: str, mentions: Sequence[Mention]
    ) -> list[Model]:
        named = self._models.named_for(sentence.with_its_lead(), mentions, mark, sentence.span)
        in_force = [*self._models.candidates(sentence.paragraph), *self._superseded]
        of_the_text, stated = (
            named or [*{x.label: x for x in in_force[::-1]}.values()][::-1],
            self._stated,
        )
        if stated is None:
            return of_the_text
        # A bare name from the user takes the letters that the text declares for that model.
        if stated.label == stated.family and [x.family for x in of_the_text if x.lettered] == [
            stated.family
        ]:
            return [x for x in of_the_text if x.lettered]
        others = [x for x in named if x.process and x.family != stated.family]
        return [*others, stated] if stated is self._given else [stated]


def _comes_before(sentence: Sentence, place: int, declared: set[Span]) -> bool:
    """Whether a model is declared later in the sentence, and no word ties that to this place."""
    rest = sentence.text[place:]
    for mark in re.finditer(FORMULA, rest):
        own = sentence.formulas[mark[0]].node.span
        if any(x.source is own.source and own.start <= x.start < own.stop for x in declared):
            return not _TIES.match(rest[: mark.start()])
    return False


def _is_beside(earlier: Sentence, sentence: Sentence) -> bool:
    """Whether they are in one theorem, or else in one paragraph."""
    if earlier.block:
        return earlier.block == sentence.block
    return earlier.paragraph == sentence.paragraph
