"""The reading of a display as conditionals, in which every letter has its meaning."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.assignments import Assigner
from exact_mssp.meaning.claims.context import MOST_GROUPS, own_names
from exact_mssp.meaning.claims.readings import Reading
from exact_mssp.meaning.conditionals.forms import ConditionalReader
from exact_mssp.meaning.conditionals.letters import ARRAYS, ConditionalLetters
from exact_mssp.meaning.declared.joint_model import JointModel
from exact_mssp.meaning.declared.posteriors import is_a_claim, letters_of_a_posterior
from exact_mssp.meaning.roles import Binding, Role, Shape, Source
from exact_mssp.meaning.scope import Scope
from exact_mssp.statements.joint.conditional import (
    GROUPS,
    SPECIES,
    STICKS,
    TOP,
    WEIGHTS,
    ChanceOfTheLabels,
    Conditional,
    Density,
    JointLaw,
    Mean,
    TieInTheRest,
)
from exact_mssp.statements.joint.states import COUNTS, DISCRETE, TABLES
from exact_mssp.statements.joint.weights import NUMBER, GivenMasses, PitmanYor, StickWeights
from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.declarations import Declaration
from exact_mssp.syntax.statement import Display, Statement
from exact_mssp.terms.discrete import ALL, Entry, Indicator
from exact_mssp.terms.written import EVERY, Given, NamedLaw


def conditional_readings(
    scope: Scope, model: JointModel, display: Display, choices: Choices
) -> list[Reading]:
    """Return the reading of a display as conditionals, or none if it is no conditional.

    Its first laws for new names extend the joint law.
    """
    lines, statements = [*model.draws, *scope.draws], list[Statement]()
    for statement in display.statements:
        if len(statement.sides) != 2:
            return []
        line = _as_a_line(statement)
        if posterior := letters_of_a_posterior(line, scope):
            scope = scope.binding_too(posterior)
        elif line.is_drawn and statement is not display.statements[-1] and _is_new(line, scope):
            lines.append(line)
        elif any(statement.span.holds(x.span) for x in lines) and not _is_of_sticks(line, scope):
            raise statement.span.error("it is a declaration")
        else:
            statements.append(statement)
    found = [_Reader(scope, model, lines, display, x, choices).reading() for x in statements]
    if not found or not all(x.conditionals for x in found):
        return []
    return [
        replace(
            found[0],
            conditionals=[x for each in found for x in each.conditionals],
            bindings=[*{x.name: x for each in found for x in each.bindings}.values()],
            notes=[x for each in found for x in each.notes] + _notes_of(choices),
            guess=next((x.guess for x in found if x.guess), ""),
            written=", and ".join(x.written for x in found),
            rests_on=[*dict.fromkeys(x for each in found for x in each.rests_on)],
        )
    ]


def _notes_of(choices: Choices) -> list[str]:
    return [note for note in choices.notes() if not note.startswith(" ")]


def _as_a_line(statement: Statement) -> Declaration:
    left, right = (side.value for side in statement.sides)
    name = left.subject if isinstance(left, Given) else left
    return Declaration(name, statement.relations[0].text == "~", right, statement.span)


def _is_of_sticks(line: Declaration, scope: Scope) -> bool:
    return scope.is_bound(line.name, Role.STICK)


def _is_new(line: Declaration, scope: Scope) -> bool:
    is_free = Shape.of(line.name) is not None and scope.binding(line.name) is None
    return is_free and isinstance(line.value, NamedLaw) and not is_a_claim(line, scope)


class _Reader:
    def __init__(
        self,
        scope: Scope,
        model: JointModel,
        lines: Sequence[Declaration],
        display: Display,
        statement: Statement,
        choices: Choices,
    ) -> None:
        self._scope, self._model, self._statement = scope, model, statement
        left, right = sides = [side.value for side in statement.sides]
        own, places = own_names(scope.process, MOST_GROUPS), display.vocabulary.places
        self._letters = ConditionalLetters(scope, own, sides, choices, places, statement.span)
        self._letters.start(model, lines, sympy.Tuple(*sides))
        self._form = ConditionalReader(self._letters, left, statement.relations[0].text, right)

    def reading(self) -> Reading:
        letters, found = self._letters, self._form.conditionals()
        if not found or not self._needs_the_joint_law(found):
            return Reading([], [], [], [], "", False)
        if any(x.sign == "→" for x in self._statement.conditions):
            raise letters.error("a limit is not understood in a conditional")
        used = sympy.Tuple(*(x for each in found for x in _parts_of(each))).free_symbols
        stated = (x for each in self._statement.conditions for x in letters.condition(each))
        conditions = [x for x in stated if not any(map(self._is_an_index, x.free_symbols - used))]
        found = [replace(x, conditions=[*x.conditions, *conditions]) for x in found]
        draws = [*letters.draws.values()]
        parts = sympy.Tuple(*(x for each in found for x in _parts_of(each)))
        parts += sympy.Tuple(*(draw.density for draw in draws))
        law, bindings, values = self._with_meanings(self._law_for(found, parts), parts, found)
        draws = [draw._replace(density=draw.density.xreplace(values)) for draw in draws]
        found = [_finished(replace(x, law=law, draws=draws), values) for x in found]
        self._check_for_another_model(found[0])
        return Reading(
            [],
            [*bindings, *letters.bindings.values()],
            letters.notes,
            [],
            letters.guess,
            letters.has_groups,
            conditionals=found,
            written=self._written(),
            rests_on=[line.span for line in letters.lines_used],
        )

    def _is_an_index(self, letter: sympy.Symbol) -> bool:
        is_a_count = letter in self._model.law.symbols or letter in self._letters.meanings
        return not is_a_count and not self._scope.has(letter, Role.SIZE, Role.PARAMETER)

    def _written(self) -> str:
        first, last = (side.span for side in self._statement.sides)
        return first.through(last).text.replace(";", ",").replace("&", "")

    def _needs_the_joint_law(self, found: Sequence[Conditional]) -> bool:
        """Return whether the conditionals are about more than the partition.

        What is about the partition alone has an exact check of its own.
        """
        first, law = found[0], self._model.law
        truth = first.truth
        names = {x.name for x in first.formula.atoms(Entry)}
        densities = (draw.density for draw in self._letters.draws.values())
        whole = sympy.Tuple(*_parts_of(first), *densities)
        is_of_the_model = whole.has(ChanceOfTheLabels, TieInTheRest) or any(
            x.name in ARRAYS for x in whole.atoms(Entry)
        )
        if not is_of_the_model and not any(map(self._is_a_size, whole.free_symbols)):
            return False
        if self._scope.base_has_atoms or isinstance(law.top, GivenMasses):
            return self._letters.has_a_mass or getattr(law.top, "are_equal", False)
        is_of_labels = isinstance(truth, ChanceOfTheLabels) or self._letters.is_of_a_label
        if is_of_labels and isinstance(law.top, PitmanYor):
            return bool(names & {WEIGHTS, STICKS, TABLES})
        return True

    def _is_a_size(self, letter: sympy.Symbol) -> bool:
        is_an_index = letter in self._letters.own_indices
        return self._scope.has(letter, Role.SIZE, Role.SPECIES_COUNT) and not is_an_index

    def _law_for(self, found: Sequence[Conditional], parts: sympy.Tuple) -> JointLaw:
        """Return the joint law in the form that the conditionals need.

        Sticks number the weights. A mass at a value makes the base's weights given.
        """
        law, letters, entries = self._model.law, self._letters, parts.atoms(Entry)
        if letters.has_a_mass and not isinstance(law.top, GivenMasses):
            if law.groups is None and not isinstance(law.top, PitmanYor):
                raise letters.error("a mass of the base is understood under DP and PY")
            letters.note("the base's masses are given")
            return JointLaw(GivenMasses(), law.groups or law.top, law.is_of_one_group)  # type: ignore[arg-type]
        if not isinstance(top := law.top, PitmanYor):
            return law
        has_sticks = any(x.name == STICKS and x.indices[0] == TOP for x in entries)
        has_a_size = any(map(self._is_a_size, parts.free_symbols))
        has_data = has_a_size or any(x.name in DISCRETE for x in entries)
        if has_data and not has_sticks:
            return law
        ends = [x for x, y in letters.meanings.items() if y == SPECIES] if has_sticks else []
        ways = [f"the sticks {x} at {end}" for end in ends[:1] for x in ("stop", "do not stop")]
        count = ends[0] if ways and not letters.choices.choose(*ways) else None
        return replace(
            law,
            top=StickWeights(1 - top.discount, top.concentration + NUMBER * top.discount, count),
        )

    def _with_meanings(
        self, law: JointLaw, parts: sympy.Tuple, found: Sequence[Conditional]
    ) -> tuple[JointLaw, list[Binding], dict[sympy.Expr, sympy.Expr]]:
        """Return the law in the author's letters, their bindings, and the value of each size."""
        letters, values, bindings = self._letters, dict(self._letters.meanings), list[Binding]()
        indices = letters.free_indices(parts) | {x.outcome for x in found}
        known = {x.name.name for x in letters.draws.values()} - {*map(str, law.symbols)}
        priors = (x.density for x in letters.draws.values() if x.name.is_Symbol)
        numbers = sympy.Tuple(*priors).free_symbols
        parameters, lettered = [], self._scope.lettered.values()
        for letter in sympy.ordered(
            x for x in parts.free_symbols - {*values, EVERY} if not x.is_Dummy
        ):
            if letter in indices:
                continue
            if self._scope.process.joint_model is not None and letter in law.symbols:
                bindings.append(
                    Binding(Shape.named(letter.name), Role.PARAMETER, Source.TEXT, value=letter)
                )
            elif (size := self._size_named(letter, law)) is not None:
                values[letter] = size
            elif letter in numbers and letter.name not in (*known, *letters.own, *lettered):
                continue  # It is a prior's parameter, whatever an earlier model had it for.
            elif self._is_of_the_model(letter) or not (letter.name in known or letter in numbers):
                parameters.append(letter)
        process, own = self._scope.process, letters.own
        (way, *others) = Assigner(letters, process, own, (), (), ()).assignments(parameters)
        if others or way.tried:
            raise letters.unbound(f"nothing says what {way.tried[0].name.base} is", parameters[0])
        renamed = {y: x for x, y in way.values.items() if y.is_Symbol}
        values |= {x: y.xreplace(renamed) for x, y in way.values.items() if not y.is_Symbol}
        return law.with_values(renamed), [*bindings, *way.bindings], values

    def _is_of_the_model(self, letter: sympy.Symbol) -> bool:
        """Return whether a letter, drawn or not, is one of a named model's own parameters."""
        scope, is_drawn = self._scope, self._letters.is_drawn(letter)
        is_its_own = letter.name in self._letters.own or scope.is_a_parameter_itself(letter)
        return is_its_own or (is_drawn and scope.has(letter, Role.CONCENTRATION, Role.DISCOUNT))

    def _size_named(self, letter: sympy.Symbol, law: JointLaw) -> sympy.Expr | None:
        letters, scope = self._letters, self._scope
        if letter.name in letters.own and not scope.has(letter, Role.SPECIES_COUNT):
            return None
        if scope.has(letter, Role.SIZE):
            letters.take(letter, Role.SIZE, is_shown=True)
            return self._form.size
        if scope.has(letter, Role.GROUP_COUNT) and letters.has_groups:
            return GROUPS
        if not scope.has(letter, Role.SPECIES_COUNT) or letter.name in letters.own:
            return None
        letters.take(letter, Role.SPECIES_COUNT)
        if isinstance(law.top, GivenMasses) and law.top.count is None:
            letters.guess = letters.guess or f"{letter} may count the tables or the values"
            return Entry(TABLES, ALL, ALL)
        if law.top.count is not None and law.top.count.is_Symbol and not law.top.count.is_Dummy:
            raise letters.unbound(f"{letter} is not the number of weights, {law.top.count}", letter)
        return SPECIES

    def _check_for_another_model(self, conditional: Conditional) -> None:
        """Record a guess if the conditional has the form that a near relative would give it.

        A failure then proves nothing.
        """
        letters, top, formula = self._letters, conditional.law.top, conditional.formula
        counts = dict.fromkeys((x for x in formula.atoms(Entry) if x.name == COUNTS), 0)
        if top.count is not None and letters.is_of_a_label and not formula.has(top.count):
            own = {x: 0 for x in counts if x.indices[1] is not ALL}
            is_a_restaurant = bool(own) and any(x.xreplace(own) == 0 for x in _rows_of(formula))
            letters.guess = (
                letters.guess or "it may be about the limit of endless weights" * is_a_restaurant
            )
        if isinstance(conditional.truth, Density) and (name := _drawn_without_it(conditional)):
            letters.guess = letters.guess or f"{name} may be drawn with the variable integrated out"
        is_of_a_stick = isinstance(conditional.truth, Density) and conditional.truth.has(Entry)
        if isinstance(top, StickWeights) and is_of_a_stick and counts:
            is_numbered = self._model.has_numbered_labels
            letters.guess = letters.guess or "the labels may not number the sticks" * (
                not is_numbered
            )


def _drawn_without_it(conditional: Conditional) -> sympy.Expr | None:
    """Return an auxiliary variable of the formula whose law does not have the variable."""
    variable, formula = conditional.truth.variable, conditional.formula
    priors = sympy.Tuple(*(x.density for x in conditional.draws if x.name == variable))
    others = (x for x in conditional.draws if x.name not in conditional.law.symbols | {variable})
    apart = (x.name for x in others if not x.density.has(variable) and not priors.has(x.name))
    return next((name for name in apart if variable.is_Symbol and formula.has(name)), None)


def _rows_of(formula: sympy.Expr) -> Sequence[sympy.Expr]:
    return sympy.Add.make_args(formula) if formula.has(Indicator) else [formula]


def _parts_of(conditional: Conditional) -> Iterator[sympy.Basic]:
    yield from (conditional.truth, conditional.formula, *conditional.given, *conditional.conditions)


def _finished(conditional: Conditional, values: dict[sympy.Expr, sympy.Expr]) -> Conditional:
    """Return a conditional with the sizes in place, and with a range for each index."""
    truth, formula = (x.xreplace(values) for x in (conditional.truth, conditional.formula))
    given = [x.xreplace(values) for x in conditional.given]
    indices = {x: y.xreplace(values) for x, y in conditional.indices.items()}
    found: dict[sympy.Symbol, sympy.Expr] = {}
    for entry in sympy.ordered(sympy.Tuple(truth, formula, *given).atoms(Entry)):
        for place, index in enumerate(entry.indices):
            if (
                index.is_Symbol
                and not index.is_Dummy
                and index not in (EVERY, conditional.law.top.count)
            ):
                is_a_group = entry.name in ARRAYS and place % 2 == 0
                found.setdefault(index, GROUPS if is_a_group else SPECIES)
    indices = {x: y for x, y in found.items() if x not in indices} | indices
    if (
        isinstance(truth, (Mean, TieInTheRest))
        and conditional.is_proportional
        and not conditional.outcome
    ):
        raise InputError("∝ says nothing of one outcome alone; give the whole rule")
    conditions = [x.xreplace(values) for x in conditional.conditions]
    return replace(
        conditional,
        truth=truth,
        formula=formula,
        given=given,
        indices=indices,
        conditions=conditions,
    )
