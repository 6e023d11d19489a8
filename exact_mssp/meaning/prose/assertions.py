"""Resolves each link of a manuscript's equations, in its setting. No value is computed here."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.assignments import parameters_by_role
from exact_mssp.meaning.claims.chains import OnlyANameError
from exact_mssp.meaning.claims.readings import Reading, readings_in
from exact_mssp.meaning.claims.sets import EMPTY_SET
from exact_mssp.meaning.claims.uses import sets_in
from exact_mssp.meaning.declared.names import names_in
from exact_mssp.meaning.prose.glossary import AS_STATED
from exact_mssp.meaning.prose.models import Model
from exact_mssp.meaning.prose.narration import Narration, Setting
from exact_mssp.meaning.prose.relevance import why_it_claims_nothing, why_it_may_mean_less
from exact_mssp.meaning.roles import Binding, Role, Shape, Source
from exact_mssp.meaning.scope import Scope, UnboundError
from exact_mssp.statements.claim import GROWTH
from exact_mssp.syntax.choices import Choices, every_way
from exact_mssp.syntax.equations import shorter_chains
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.statement import Display, Statement, read_display
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Kind, Nodes, descendants, span_of
from exact_mssp.syntax.vocabulary import Definition, Vocabulary
from exact_mssp.terms.written import Comparison, Given, Letter, Operator, Run, SetOperation

_A_MODEL = "G ~ DP(alpha, H)"


class Doubt(NamedTuple):
    """Why a failure would be no refutation, and the `line` of the glossary that would settle it."""

    reason: str
    line: str = AS_STATED


_ACROSS = Doubt("a side between these two could not be read")


@dataclass
class Assertion:
    """A link under its model. Its `readings` differ only in notation with several meanings.

    The `narrower` ones have conditions that may or may not be meant. If there is a `guess`, a
    failure is not even worth reporting. `about` names the link, if its chain has several.
    """

    model: Model
    readings: list[Reading]
    narrower: list[Reading] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    guess: Doubt | None = None
    about: str = ""


class Unresolved(NamedTuple):
    """A link that has no meaning, with the `line` of the glossary that would give it one."""

    reason: str
    line: str = ""
    name: Shape | None = None
    is_only_a_name: bool = False


class Chain(NamedTuple):
    span: Span
    links: list[Assertion | Unresolved]


def chains_of(
    passage: Passage, setting: Setting, narration: Narration, own: Sequence[Binding] = ()
) -> Iterator[Chain]:
    """Yield each statement of an equation. Its `own` letters are those that were written for it."""
    if setting.entries.skips:
        raise InputError("a comment says to skip it")
    if not setting.models:
        yield Chain(passage.span, [Unresolved("no model is named before it", _A_MODEL)])
        return
    if setting.around.denial:
        yield Chain(passage.span, [Unresolved(setting.around.denial, AS_STATED)])
        return
    equation = _Equation(passage, setting, narration, own)
    if equation.unread:
        yield Chain(passage.span, [Unresolved(equation.unread)])
    statements = equation.display((), Choices()).statements
    for number, statement in enumerate(statements):
        span = statement.span if len(statements) > 1 else passage.span
        if any(
            x.source is span.source and x.start == statement.span.start for x in setting.declared
        ):
            yield Chain(span, [Unresolved("it declares the model")])
            continue
        pairs = _pairs(statement)
        links = [equation.resolved(number, pair, len(pairs) > 1) for pair in pairs]
        yield Chain(span, links)


def _pairs(statement: Statement) -> list[tuple[int, int]]:
    """Return the sides of each link. Equal sides are compared with the first about the model."""
    runs: list[list[int]] = [[0]]
    for place, sign in enumerate(statement.relations, 1):
        runs += [] if sign.text == "==" else [[]]
        runs[-1].append(place)

    def has_a_term(place: int) -> bool:
        value = statement.sides[place].value
        return value is not None and value.has(Operator, Given)

    anchors = [next(filter(has_a_term, run), run[0]) for run in runs]
    pairs = [(anchor, x) for anchor, run in zip(anchors, runs) for x in run if x != anchor]
    return sorted([*pairs, *itertools.pairwise(anchors)], key=max) or [(0, 0)]


class _Equation:
    """One that cannot be read whole is read up to its last side that can. `unread` says why."""

    def __init__(
        self, passage: Passage, setting: Setting, narration: Narration, own: Sequence[Binding]
    ) -> None:
        self._passage, self._setting, self._narration, self._own = passage, setting, narration, own
        self._displays: dict[Any, tuple[Display, Choices]] = {}
        self.unread = ""
        try:
            self.display((), Choices())
        except InputError as error:
            self.unread = str(error.args[0])
            self._keep_what_can_be_read(error)

    def _keep_what_can_be_read(self, error: InputError) -> None:
        for nodes in shorter_chains(self._passage.tree):
            self._passage = Passage(nodes, span_of(nodes))
            with contextlib.suppress(InputError):
                self.display((), Choices())
                return
        raise error

    def display(self, definitions: Sequence[Definition], choices: Choices) -> Display:
        """It is parsed once for each way to take its notation, and with no model."""
        key = (tuple(definitions), frozenset(choices.taken.items()))
        if key not in self._displays:
            vocabulary = Vocabulary.of_statements((), own := Choices(choices.taken))
            vocabulary.definitions += definitions
            self._displays[key] = read_display(self._passage, vocabulary), own
        display, own = self._displays[key]
        choices.met.update(own.met)
        return display

    def resolved(
        self, number: int, pair: tuple[int, int], is_named: bool
    ) -> Assertion | Unresolved:
        """Of the models that it may be about, just one must have its letters."""
        found = [self._under(model, number, pair) for model in self._setting.models]
        possible = [
            x
            for x, model in zip(found, self._setting.models)
            if isinstance(x, Assertion) or not model.process
        ]
        if len(possible) > 1 and not self._setting.models[-1].is_stated:
            labels = [
                x.model.label if isinstance(x, Assertion) else "another model" for x in possible
            ]
            known = next((x.model.label for x in possible if isinstance(x, Assertion)), _A_MODEL)
            return Unresolved(f"it may be about {' or '.join(dict.fromkeys(labels))}", known)
        link = (possible or found)[0]
        if isinstance(link, Assertion):
            side = self.display((), Choices()).statements[number].sides[pair[1]]
            link.about = f"side {pair[1] + 1}, {side.text}" if is_named else ""
            if not link.guess:
                self._narration.letters.bind(x for x in link.readings[0].bindings if _is_shown(x))
        return link

    def _under(self, model: Model, number: int, pair: tuple[int, int]) -> Assertion | Unresolved:
        if model.process is None:
            return Unresolved(model.problem, _A_MODEL)
        try:
            return _Link(
                self, self._setting, self._narration, model, self._own, number, pair
            ).assertion()
        except UnboundError as error:
            return Unresolved(error.args[0], _line_for(error.name, model), error.name)
        except InputError as error:
            return Unresolved(error.args[0], is_only_a_name=isinstance(error, OnlyANameError))

    def has(self, definition: Definition) -> bool:
        own, clause = self._passage.span, definition.clause
        return own.source is clause.source and own.start <= clause.start < own.stop


def _is_shown(binding: Binding) -> bool:
    lasting = (Role.SPECIES_COUNT, Role.SIZE, Role.BLOCK_SIZE, Role.BASE)
    return binding.source is Source.USE and binding.role in lasting and binding.value is None


def is_used(definition: Definition, nodes: Nodes) -> bool:
    names = (node for node in descendants(nodes) if node.kind is Kind.NAME)
    if definition.indices:
        return any(x.base == definition.base and x.children for x in names)
    return any(definition.name in (x.text, f"|{x.text}|") for x in names)


def _line_for(name: Shape, model: Model) -> str:
    """Return a line of the right form for a letter, with the likeliest meaning."""
    assert model.process is not None
    if name.indices and not all(name.indices):
        return str(Binding(name, Role.SPECIES_COUNT, Source.USER))
    values = [*parameters_by_role(model.process).values(), *model.process.symbols(), None]
    return str(Binding(name, Role.PARAMETER, Source.USER, value=values[0]))


class _Link:
    """Two sides of a chain, under one model."""

    def __init__(
        self,
        equation: _Equation,
        setting: Setting,
        narration: Narration,
        model: Model,
        own: Sequence[Binding],
        number: int,
        pair: tuple[int, int],
    ) -> None:
        self._equation, self._setting, self._narration = equation, setting, narration
        self._model, self._number, self._pair = model, number, pair
        self._doubts = [Doubt(model.doubt, model.label)] if model.doubt else []
        scope = narration.letters.scope(model).binding_too(own)
        plain = equation.display((), Choices())
        self._definitions = self._used([x for x in scope.definitions if not equation.has(x)], plain)
        self._statement = self._part(equation.display(self._definitions, Choices()), scope)
        sides = sympy.Tuple(*(side.value for side in self._statement.sides))
        self._letters = {name.shape for name in names_in(sides)}
        self._scope = self._with_priors(replace(scope, varying=frozenset(setting.around.varying)))

    def _used(self, definitions: Sequence[Definition], display: Display) -> list[Definition]:
        """Return those of its letters, and of theirs. Others might change how it is parsed."""
        nodes = self._equation._passage.nodes(())
        found: list[Definition] = []
        while more := [x for x in definitions if x not in found and is_used(x, nodes)]:
            found += more
            nodes += [node for each in more for node in each.body]
        for each in filter(self._narration.letters.is_from_another_section, found):
            self._doubts.append(Doubt(f"{each.base} is defined in another section"))
        return found

    def _part(self, display: Display, scope: Scope) -> Statement:
        """Return the link as a statement of its own."""
        whole, (first, second) = display.statements[self._number], self._pair
        sides = [whole.sides[place] for place in dict.fromkeys(self._pair)]
        for side in sides:
            if side.problem:
                raise side.problem
        between = whole.sides[min(first, second) + 1 : max(first, second)]
        if any(side.problem for side in between) and not self._doubts[-1:] == [_ACROSS]:
            self._doubts.append(_ACROSS)
        signs = whole.relations[min(first, second) : max(first, second)]
        sign = [x for x in signs if x.text != "=="] or signs[:1]
        if second < first:  # A name before the term is still the first side.
            sides.reverse()
        return replace(whole, sides=tuple(sides), relations=tuple(sign))

    def _with_priors(self, scope: Scope) -> Scope:
        """A statement is given each parameter that it has, and averages over those that it lacks."""
        model, lines = self._model, self._narration.lines.lines
        names = [Shape.named(x.name) for x in scope.process.symbols()] if model.lines else []
        priors = [
            lines[x] for x in names if x in lines and x not in self._letters and lines[x].is_drawn
        ]
        used = {name.shape for line in priors for name in names_in(line.value)}
        if priors and model.lines and used & self._letters:
            process = model.lines.process(self._narration.letters.roles(), priors)
            self._model = replace(
                model,
                label=repr(process),
                process=process,
                lettered={x: x.name for x in process.symbols()},
            )
            return replace(self._narration.letters.scope(self._model), varying=scope.varying)
        self._doubts += [Doubt(f"it may average over the prior of {x.name}") for x in priors]
        return scope

    def assertion(self) -> Assertion:
        around = self._setting.around
        sure, unsure = self._relevant(around.conditions), self._relevant(around.others)
        for value, is_sure in self._setting.values:
            if (
                self._is_a_parameter(value.left)
                and Shape.of(value.left) not in self._letters
                and value.right.is_number
            ):
                sure.insert(0, value)
                self._doubts += [] if is_sure else [Doubt(f"the text gives {value.left} a value")]
        sure = [*{(x.left, x.sign) if x.sign == "==" else x: x for x in sure}.values()]
        if (
            around.says_disjoint
            and len(sets := sets_in([x.value for x in self._statement.sides])) > 1
        ):
            sure.append(
                Comparison("==", SetOperation("cap", *map(sympy.Symbol, sets[:2])), EMPTY_SET)
            )
        try:
            readings = self._readings(sure)
        except InputError:
            readings = self._readings([])
            self._doubts.append(Doubt("a condition near it is not understood"))
        if reason := why_it_claims_nothing(readings[0]):
            raise InputError(reason)
        if len(self._statement.sides) == 1 and len(readings) > 1:  # One of them is always right.
            raise InputError("nothing says whether its size counts the next observation")
        found = Assertion(self._model, readings, doubts=self._doubts)
        if unsure:
            try:
                found.narrower = self._readings([*sure, *unsure])
            except InputError:
                self._doubts.append(Doubt("a condition near it is not understood"))
        self._add_doubts(found, sure)
        return found

    def _is_a_parameter(self, written: Any) -> bool:
        name = Shape.of(written)
        is_own = name is not None and name.written(Role.PARAMETER) in map(
            str, self._scope.process.symbols()
        )
        if self._scope.is_free(written):
            return (
                not self._scope.lettered
                and (is_own or self._scope.has(written, Role.CONCENTRATION, Role.DISCOUNT))
                or is_own
            )
        binding = self._scope.binding(written)
        is_a_role = binding is not None and binding.role in parameters_by_role(self._scope.process)
        return self._scope.is_a_parameter(written) and (is_own or is_a_role)

    def _relevant(self, conditions: Sequence[Comparison]) -> list[Comparison]:
        """Return those on its own letters or on the parameters. An equation may only define."""
        found = []
        for condition in conditions:
            names = [
                x
                for x in (condition.left, condition.right)
                if Shape.of(x) and not isinstance(x, Run)
            ]
            is_of_sets = condition.sign == "⊂" or condition.right == EMPTY_SET
            plain = [x for x in names if x.is_Symbol or self._is_a_parameter(x)]
            is_own = any(Shape.of(x) in self._letters or self._is_a_parameter(x) for x in plain)
            is_a_size = (
                condition.sign == "=="
                and self._scope.has(condition.left, Role.SIZE)
                and condition.left.is_Symbol
            )
            letters = [
                x
                for x in condition.right.atoms(Letter, sympy.Symbol)
                if not self._is_a_parameter(x)
            ]
            defines = (
                condition.sign == "=="
                and bool(letters)
                and not self._scope.has(condition.left, Role.WHOLE_NUMBER)
            )
            defines |= condition.right.has(sympy.Sum) or any(
                x.name == str(condition.left) for x in self._definitions
            )
            if is_of_sets or ((is_own or is_a_size or not names) and not defines):
                found.append(condition)
            elif (
                condition.sign in ("==", "∈", "∉", "!=")
                and len(plain) < len(names)
                and condition in self._setting.around.events
            ):
                self._doubts.append(Doubt("the words give it a condition that is not understood"))
        return found

    def _readings(self, conditions: Sequence[Comparison]) -> list[Reading]:
        def read(choices: Choices) -> list[Reading]:
            display = self._equation.display(self._definitions, choices)
            link = self._part(display, self._scope)
            link = replace(link, conditions=(*link.conditions, *conditions))
            return readings_in(self._scope, replace(display, statements=[link]), choices)

        found = (x for each in every_way(read, settled=self._setting.notation) for x in each)
        return [
            *{tuple(claim.sides for claim in x.claims): x for x in reversed([*found])}.values()
        ][::-1]

    def _add_doubts(self, found: Assertion, conditions: Sequence[Comparison]) -> None:
        reading, around = found.readings[0], self._setting.around
        is_about_growth = all(claim.relation in GROWTH for claim in reading.claims)
        if words := around.words_that_may_narrow(is_about_growth):
            self._doubts.append(Doubt(f'the words "{words}" may narrow it, and are not understood'))
        if not is_about_growth and any(claim.approaches for claim in reading.claims):
            self._doubts.append(Doubt("it may hold only in the limit"))
        is_given = any(
            x.has(Given) or any(y.given for y in x.atoms(Operator))
            for x in (side.value for side in self._statement.sides)
        )
        if not is_given and not all(
            self._is_a_parameter(x) for each in around.given for x in each.items or [sympy.S.One]
        ):
            self._doubts.append(Doubt("the words give it a condition that it does not have"))
        usual = [str(x) for x in reading.bindings if x.source is Source.CONVENTION]
        if usual:
            lines = "; ".join(usual)
            self._doubts.insert(
                0, Doubt(f"only convention says that {' and that '.join(usual)}", lines)
            )
        self._doubts += [Doubt(f"nothing says that {x}") for x in reading.assumptions]
        if reason := reading.guess or why_it_may_mean_less(reading, self._scope.process):
            found.guess = Doubt(reason, "; ".join(usual) if reading.guess and usual else AS_STATED)
        if self._setting.entries.is_as_stated:
            found.doubts, found.guess = [], None
