"""Gives one link its readings under one model, with its conditions and the doubts about it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.assignments import parameters_by_role
from exact_mssp.meaning.claims.readings import Reading
from exact_mssp.meaning.claims.sets import EMPTY_SET, is_about_sets
from exact_mssp.meaning.claims.uses import is_of_a_set, sets_in
from exact_mssp.meaning.conventions import GAMMA_HAS_A_RATE, GAMMA_HAS_A_SCALE
from exact_mssp.meaning.declared.names import names_in
from exact_mssp.meaning.prose.equations import LinkPlace
from exact_mssp.meaning.prose.glossary import AS_STATED, Doubt
from exact_mssp.meaning.prose.models import ModelInText
from exact_mssp.meaning.prose.narration import Narration, Setting
from exact_mssp.meaning.prose.relevance import why_it_claims_nothing, why_it_may_mean_less
from exact_mssp.meaning.readings import readings_in
from exact_mssp.meaning.roles import DRAWS, Binding, Role, Shape, Source
from exact_mssp.meaning.scope import Scope
from exact_mssp.statements.claim import GROWTH
from exact_mssp.syntax.choices import Choices, every_way
from exact_mssp.syntax.vocabulary import Definition
from exact_mssp.terms import random
from exact_mssp.terms.written import Given, Letter, NamedLaw, Operator, Relation, Run, SetOperation

_UNREAD_CONDITION = Doubt("a condition near it is not understood")


@dataclass
class Assertion:
    """Holds a link under its model. Its `readings` differ only in ambiguous notation.

    The `narrower` ones have conditions that may or may not be meant. If there is a `guess`, a
    failure is not even worth reporting. `about` names the link, if its chain has several.
    `narrowing` is the line of the glossary that would settle its conditions.
    """

    model: ModelInText
    readings: list[Reading]
    about: str
    narrower: list[Reading] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    guess: Doubt | None = None
    narrowing: str = AS_STATED


class Resolver:
    """Makes an `Assertion` of one link under one model.

    The link's `own` letters are those that were written for it.
    """

    def __init__(
        self,
        place: LinkPlace,
        setting: Setting,
        narration: Narration,
        model: ModelInText,
        own: Sequence[Binding],
    ) -> None:
        self._place, self._setting, self._narration = place, setting, narration
        self._model, self._own, self._around = model, own, setting.around
        self._doubts = [model.doubt] if model.doubt else []
        self._scope = self._scope_under(model)
        self._definitions = self._definitions_used()
        (link,) = place.alone(self._definitions, Choices()).statements
        self._sides = sympy.Tuple(*(side.value for side in link.sides))
        self._letters = {name.shape for name in names_in(self._sides)}
        self._priors_left_out: list[sympy.Expr] = []
        self._average_over_priors()

    def _definitions_used(self) -> list[Definition]:
        letters, (equation, number, *_) = self._narration.letters, self._place
        scope = letters.scope(self._model) if self._own else self._scope
        return letters.definitions_for(
            equation.passage.nodes(()),
            lambda x: letters.holds_in(x, scope) and not equation.makes(x, number),
        )

    def _scope_under(self, model: ModelInText) -> Scope:
        scope = self._narration.letters.scope(model).binding_too(self._own)
        own = [*model.lines.lines.values()] if model.lines else []
        lines = self._narration.declarer.lines.lines.values()
        draws = [line for line in lines if line.is_drawn and line not in own]
        draws += self._narration.users_draws
        varying = frozenset(self._around.varying)
        return replace(scope, varying=varying, draws=draws, base_has_atoms=model.base_has_atoms)

    def _average_over_priors(self) -> None:
        """Give the model the priors that the statement averages over, or note them as left out.

        A statement is given each parameter that it has, and may average over the others.
        """
        if (declared := self._model.lines) is None or self._model.base_has_atoms:
            return
        lines = self._narration.declarer.lines.lines
        lacking = {Shape.named(x.name) for x in self._scope.process.symbols()} - self._letters
        priors = [line for name, line in lines.items() if name in lacking and line.is_drawn]
        if self._letters & {name.shape for line in priors for name in names_in(line.value)}:
            process = declared.process(self._narration.letters.roles(), priors)
            self._model = self._model.with_process(process)
            self._scope = self._scope_under(self._model)
        else:
            self._priors_left_out = [x.name for x in priors]

    def assertion(self) -> Assertion:
        lacking = [x for x in self._around.widened if Shape.of(x.left) not in self._letters]
        sure, unsure = self._sure_conditions(), self._relevant([*lacking, *self._around.others])
        try:
            readings = self._readings(sure)
        except InputError:
            readings = self._readings([])
            self._doubts.append(_UNREAD_CONDITION)
        if reason := why_it_claims_nothing(readings[0], self._scope.process):
            raise InputError(reason)
        if self._around.ranks_the_weights and any(
            x.sides.has(random.StickWeight) for x in readings[0].claims
        ):
            raise InputError("the text may have put the weights in order of size")
        if self._around.counts_from_zero and any(
            x.sides.has(random.OfAnObservation, random.StickWeight) for x in readings[0].claims
        ):
            raise InputError("the text counts from 0, so an index may be one less than it seems")
        if self._is_given_an_event_in_words():
            raise InputError("the words give it an event; put that after a bar")
        if self._is_of_a_measure_given_more(readings[0]):
            raise InputError("the words give it the data or a measure; put that after a bar")
        if len(self._sides) == 1 and len(readings) > 1:  # One of them is always right.
            raise InputError("nothing says whether its size counts the next observation")
        found = Assertion(self._model, readings, self._place.about)
        try:
            found.narrower = self._readings([*sure, *unsure]) if unsure else []
        except InputError:
            self._doubts.append(_UNREAD_CONDITION)
        if self._setting.entries.is_as_stated:
            return replace(found, narrower=[])
        found.narrowing = (
            "; ".join(_lines_for_values(unsure if found.narrower else [])) or AS_STATED
        )
        return self._with_doubts(found)

    def _readings(self, conditions: Sequence[Relation]) -> list[Reading]:
        def read(choices: Choices) -> list[Reading]:
            display = self._place.alone(self._definitions, choices)
            (link,) = display.statements
            link = replace(link, conditions=(*link.conditions, *conditions))
            return readings_in(self._scope, replace(display, statements=[link]), choices)

        distinct: dict[Hashable, Reading] = {}  # A choice may be about another link of the chain.
        for readings in every_way(read, settled=self._setting.notation):
            for reading in readings:
                stated = (
                    *(x.sides for x in reading.claims),
                    *(x.key for x in reading.conditionals),
                )
                distinct.setdefault(stated, reading)
        values = _lines_for_values(conditions)
        return [replace(x, notes=[*x.notes, *values]) for x in distinct.values()]

    def _sure_conditions(self) -> list[Relation]:
        """Return the conditions that are taken to hold for the link.

        A value from farther off holds only for a parameter that the formula lacks.
        """
        values = {}
        for value, is_sure in self._around.values:
            is_lacking = Shape.of(value.left) not in self._letters
            if is_lacking and value.right.is_number and self._is_a_parameter(value.left):
                values[value.left] = value, is_sure
        doubtful = (name for name, (_, is_sure) in values.items() if not is_sure)
        self._doubts += [Doubt(f"the text gives {name} a value") for name in doubtful]
        every = [*(value for value, _ in values.values()), *self._relevant(self._around.conditions)]
        latest = {x.left if x.sign == "==" else x: x for x in every}
        sets = [*map(sympy.Symbol, sets_in(self._sides))]
        if self._around.says_disjoint and len(sets) > 1:
            return [*latest.values(), Relation("==", SetOperation("cap", *sets[:2]), EMPTY_SET)]
        return [*latest.values()]

    def _is_a_parameter(self, written: sympy.Expr) -> bool:
        """Return whether a letter stands for one of this model's parameters."""
        scope, name = self._scope, Shape.of(written)
        is_own = name is not None and name.written(Role.PARAMETER) in map(
            str, scope.process.symbols()
        )
        if scope.is_free(written):
            is_usual = scope.has(written, Role.CONCENTRATION, Role.DISCOUNT) and not scope.lettered
            return is_own or is_usual
        has_a_role = scope.is_bound(written, *parameters_by_role(scope.process))
        binding = scope.binding(written)
        has_a_value = binding is not None and binding.value is not None
        return has_a_role or has_a_value or (is_own and scope.is_a_parameter(written))

    def _relevant(self, conditions: Sequence[Relation]) -> list[Relation]:
        """Return the conditions on the link's letters, its size, its sets or the parameters."""
        found = []
        for condition in conditions:
            sides = (condition.left, condition.right)
            names = [x for x in sides if Shape.of(x) and not isinstance(x, Run)]
            plain = [x for x in names if x.is_Symbol or self._is_a_parameter(x)]
            is_own = any(Shape.of(x) in self._letters or self._is_a_parameter(x) for x in plain)
            is_a_size = condition.left in plain and self._scope.has(condition.left, Role.SIZE)
            is_own |= not {*sets_in([condition.left])}.isdisjoint(sets_in(self._sides))
            is_about_it = is_own or not names or (is_a_size and condition.sign == "==")
            if any(map(self._is_an_idle_index, plain)) and condition.sign != "==":
                continue
            if is_about_sets(condition) or (is_about_it and not self._defines(condition)):
                found.append(condition)
        return found

    def _is_an_idle_index(self, name: sympy.Expr) -> bool:
        """Return whether a name is like i in "for i = 1, ..., n", where the link has no free i."""
        is_an_index = self._scope.has(name, Role.WHOLE_NUMBER) and not self._scope.has(
            name, Role.SIZE
        )
        return is_an_index and name not in self._sides.free_symbols

    def _defines(self, condition: Relation) -> bool:
        """Return whether a condition only says what a letter is, as n = Σ n_j does."""
        if condition.sign != "==":
            return False
        letters = condition.right.atoms(Letter, sympy.Symbol)
        is_defined = any(each.name == str(condition.left) for each in self._definitions)
        is_an_index = self._scope.has(condition.left, Role.WHOLE_NUMBER)
        has_others = not all(map(self._is_a_parameter, letters)) and not is_an_index
        return is_defined or has_others or condition.right.has(sympy.Sum)

    def _with_doubts(self, found: Assertion) -> Assertion:
        reading = found.readings[0]
        usual = [str(x) for x in reading.bindings if x.source is Source.CONVENTION]
        reason = f"only convention says that {' and that '.join(usual)}"
        doubts = [Doubt(reason, "; ".join(usual))] if usual else []
        if GAMMA_HAS_A_SCALE in reading.notes and self._setting.notation.get(GAMMA_HAS_A_RATE):
            doubts.append(Doubt('many who write "scale" mean the rate', GAMMA_HAS_A_RATE))
        doubts += [*self._doubts, *map(Doubt, self._doubts_from_the_words(reading))]
        guess = Doubt(reading.guess, "; ".join(usual) or AS_STATED) if reading.guess else None
        if not guess and (reason := why_it_may_mean_less(reading, self._model)):
            guess = Doubt(reason, found.narrowing)
        return replace(found, doubts=doubts, guess=guess)

    def _doubts_from_the_words(self, reading: Reading) -> Iterator[str]:
        around, letters = self._around, self._narration.letters
        is_about_growth = any(claim.relation in GROWTH for claim in reading.claims)
        if words := around.words_that_may_narrow(is_about_growth):
            yield f'the words "{words}" may narrow it, and are not understood'
        if not is_about_growth and any(claim.approaches for claim in reading.claims):
            yield "it may hold only in the limit"
        if around.of_another_law and self._sides[-1].func is NamedLaw:
            yield f'by the words "{around.of_another_law}", it may be another law'
        if reading.claims:
            yield from (f"it may average over the prior of {x}" for x in self._priors_left_out)
        has_a_bar = self._has_a_bar() or bool(reading.conditionals)
        is_given_more = not all(x is not None and self._is_a_parameter(x) for x in around.given)
        if (is_given_more and not has_a_bar) or any(map(self._is_an_event, around.events)):
            yield "the words give it a condition that it does not have"
        formulas = sympy.Tuple(*(claim.formula for claim in reading.claims))
        parameters = {x for claim in reading.claims for x in claim.process.symbols()}
        if around.special_case and not all(map(formulas.has, parameters)):
            yield f'it lacks a parameter, and "{around.special_case}" may be a special case'
        if not has_a_bar and _has_the_data_on_one_side(reading):
            yield "its formula has the data, but it is not given them"
        for name in sets_in(self._sides):
            if self._scope.is_bound(sympy.Symbol(name), Role.UNKNOWN):
                yield f"the text may narrow the set {name}"
        if self._place.crosses_what_is_unread:
            yield "a side between these two could not be read"
        for definition in filter(letters.is_from_another_section, self._definitions):
            yield f"{definition.base} is defined in another section"
        yield from (f"nothing says that {assumption}" for assumption in reading.assumptions)

    def _has_a_bar(self) -> bool:
        return self._sides.has(Given) or any(x.given for x in self._sides.atoms(Operator))

    def _is_given_an_event_in_words(self) -> bool:
        """Return whether the words give the link a tie of draws, though it has no bar.

        Then even a pass would be about another probability than the one that is meant.
        """
        draws = (x for x in self._around.events if self._scope.has(x.right, *DRAWS))
        has_a_tie = any(self._scope.has(x.left, *DRAWS) for x in draws)
        return has_a_tie and not self._has_a_bar() and not self._setting.entries.is_as_stated

    def _is_of_a_measure_given_more(self, reading: Reading) -> bool:
        """Return whether a moment of a measure is given the data or its parent, but only in words.

        The prior's formula would then pass for the posterior's.
        """
        if self._has_a_bar() or self._setting.entries.is_as_stated:
            return False
        given = (x for x in self._around.given if x is not None)
        is_given = self._around.is_after_the_data or any(
            isinstance(x, Run) or self._scope.is_bound(x, Role.PARENT, Role.DATA) for x in given
        )
        return is_given and any(x.sides.has(random.Mass) for x in reading.claims)

    def _is_an_event(self, condition: Relation) -> bool:
        is_random = isinstance(condition.left, Letter) and not self._is_a_parameter(condition.left)
        is_a_block = self._scope.has(condition.left, Role.BLOCK_SIZE) and condition.right == 0
        return is_random and not is_a_block and not is_about_sets(condition)


def _lines_for_values(conditions: Sequence[Relation]) -> list[str]:
    """Return the glossary's line for each condition that gives a letter a number."""
    values = (x for x in conditions if x.sign == "==" and x.right.is_number)
    return [f"for {_as_written(x.left)} = {x.right}" for x in values]


def _as_written(name: sympy.Expr) -> str:
    if is_of_a_set(name):
        return f"{name.head.spelling}({name.arguments[0]})"
    return str(getattr(name, "spelling", name))


def _has_the_data_on_one_side(reading: Reading) -> bool:
    plain = (x for x in reading.claims if not x.formula.has(random.Moment))
    return any(x.formula.has(random.InSet) and x.truth.has(random.Mass) for x in plain)
