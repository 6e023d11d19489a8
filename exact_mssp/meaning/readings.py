"""The readings of a display in its scope: as claims about the partition, or as conditionals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning import conventions
from exact_mssp.meaning.claims.context import own_names
from exact_mssp.meaning.claims.readings import Reading, check_can_be_read, claim_readings
from exact_mssp.meaning.claims.uses import base_of, is_indexed, is_left_out
from exact_mssp.meaning.conditionals.readings import conditional_readings
from exact_mssp.meaning.declared.joint_model import JointOnly, joint_model_of
from exact_mssp.meaning.roles import DRAWS, Role, Shape
from exact_mssp.meaning.scope import Scope, UnboundError
from exact_mssp.models.process import Process
from exact_mssp.statements.joint.weights import PitmanYor
from exact_mssp.syntax.choices import Choices, every_way
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.statement import Display, read_display
from exact_mssp.syntax.vocabulary import Definition, Vocabulary
from exact_mssp.terms import random
from exact_mssp.terms.written import Call, Cases, Law

_WITHOUT_DENSITIES = "the densities of the data in it were not checked"
_NO_DATA = (Role.BLOCK_SIZE, Role.FREQUENCY, Role.TABLE_COUNT, Role.TABLE_SIZE)


def readings_of(
    process: Process,
    passage: Passage,
    where: Sequence[Passage] = (),
    notation: Mapping[str, sympy.Expr] | None = None,
    notes: Sequence[Definition] = (),
) -> list[Reading]:
    """Return those of a statement that stands alone, the most usual first.

    `notation` fixes some letters, and `notes` may define others.
    """
    scope = Scope.of(process, notation)

    def read(choices: Choices) -> list[Reading]:
        vocabulary = Vocabulary.of_statements([*own_names(process, 2), *(notation or ())], choices)
        vocabulary.definitions += notes
        return readings_in(scope, read_display(passage, vocabulary, where), choices)

    return [reading for each in every_way(read) for reading in each]


def readings_in(scope: Scope, display: Display, choices: Choices) -> list[Reading]:
    check_can_be_read(scope, display)
    for letter in display.vocabulary.data_of_densities:
        name = Shape(letter.base.replace("bold", ""), (None,) * bool(letter.children)).letter
        if scope.has(name, *_NO_DATA):
            raise letter.error(f"a function of {letter.text} is not understood")
    display = _with_plain_counts(display, scope)
    if not display.vocabulary.data_of_densities:
        return _readings_in(scope, display, choices)
    readings = _readings_in(scope, _without_a_constant(display, scope), choices)
    return [reading.with_caveat(_WITHOUT_DENSITIES) for reading in readings]


def _with_plain_counts(display: Display, scope: Scope) -> Display:
    """n_k(z) and K(z) say only that the counts are those of the labels."""

    def is_of_the_labels(part: Any) -> bool:
        if not isinstance(part, Call) or len(part.arguments) != 1 or part.given:
            return False
        labels = part.arguments[0]
        is_whole = not is_indexed(labels) or is_left_out(labels)
        name = Shape((base_of(labels) or "").replace("bold", ""), (None,))
        is_a_count = scope.has(part.head, *_NO_DATA, Role.SPECIES_COUNT)
        return is_whole and is_a_count and scope.has(name.letter, *DRAWS)

    def plain(count: Call) -> sympy.Expr:
        return count.head if count.head.lower else sympy.Symbol(count.head.spelling)

    return display.with_values(lambda value: value.replace(is_of_the_labels, plain))


def _without_a_constant(display: Display, scope: Scope) -> Display:
    """Beside the densities, a factor of the whole rule may stand for its unknown total."""

    def constants_in(value: Any) -> set[sympy.Symbol]:
        parts = [row.value for row in value.rows] if isinstance(value, Cases) else value.args
        if isinstance(value, Cases) or value.is_Add:
            return set.intersection(*map(constants_in, parts))
        if value.is_Mul or value.is_Pow:
            return {x for part in parts[: 1 if value.is_Pow else None] for x in constants_in(part)}
        is_a_letter = (
            value.is_Symbol and scope.is_free(value) and value not in scope.process.symbols()
        )
        return (
            {value} if is_a_letter and conventions.may_be_a_constant(Shape(value.name)) else set()
        )

    return display.with_values(lambda x: x.xreplace(dict.fromkeys(constants_in(x), sympy.S.One)))


def _readings_in(scope: Scope, display: Display, choices: Choices) -> list[Reading]:
    """Claims can be proved, so they come first, unless the declared weights have numbers."""
    if (model := joint_model_of(scope.process)) is None:
        return _of_the_partition(scope, display, choices)
    is_numbered = scope.process.joint_model and not isinstance(model.law.top, PitmanYor)
    if is_numbered or scope.base_has_atoms:
        try:
            if readings := conditional_readings(scope, model, display, choices):
                return readings
        except InputError as error:
            try:
                return _of_the_partition(scope, display, choices)
            except InputError:
                raise error from None
        return _of_the_partition(scope, display, choices)
    try:
        claims, problem = _of_the_partition(scope, display, choices), None
    except InputError as error:
        claims, problem = [], error
    if claims and not claims[0].guess:
        return claims
    try:
        readings = conditional_readings(scope, model, display, choices)
    except UnboundError as error:
        has_a_law = any(side.value.has(Law) for x in display.statements for side in x.sides)
        readings, problem = [], error if has_a_law or problem is None else problem
    except InputError:
        readings = []
    if found := [x for x in readings if not (claims and x.guess)] or claims:
        return found
    assert problem is not None
    raise problem


def _of_the_partition(scope: Scope, display: Display, choices: Choices) -> list[Reading]:
    if isinstance(scope.process, JointOnly):
        raise display.statements[0].span.error(scope.process.problem)
    readings = claim_readings(scope, display, choices)
    if scope.base_has_atoms and not _holds_with_atoms(readings[0], scope):
        raise display.statements[0].span.error("the base measure may have atoms")
    return readings


def _holds_with_atoms(reading: Reading, scope: Scope) -> bool:
    """The masses of sets have the same law then, and so do the tables, but not the values."""
    terms = sympy.Tuple(*(claim.sides for claim in reading.claims))
    draws = [x.name for x in reading.bindings if x.role in DRAWS]
    declared = {x.name for x in scope.process.declared}
    are_tables = all(x not in declared and conventions.may_be_a_label(x) for x in draws)
    has_values = terms.has(random.OfAnObservation, random.SampleChance) and not (
        draws and are_tables
    )
    return not has_values and not terms.has(random.Count)
