"""The readings of a display in its scope: as claims about the partition, or as conditionals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning import conventions, written_rules
from exact_mssp.meaning.claims.context import own_names
from exact_mssp.meaning.claims.readings import Reading, check_can_be_read, claim_readings
from exact_mssp.meaning.conditionals.readings import conditional_readings
from exact_mssp.meaning.declared.joint_model import JointOnly, joint_model_of
from exact_mssp.meaning.roles import DRAWS, Shape
from exact_mssp.meaning.scope import Scope, UnboundError
from exact_mssp.models.process import Process
from exact_mssp.statements.joint.weights import PitmanYor
from exact_mssp.syntax.choices import Choices, every_way
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.statement import Display, read_display
from exact_mssp.syntax.vocabulary import Definition, Vocabulary
from exact_mssp.terms import random
from exact_mssp.terms.written import NamedLaw

_WITHOUT_DENSITIES = "the densities of the data in it were not checked"


def readings_of(
    process: Process,
    passage: Passage,
    where: Sequence[Passage] = (),
    notation: Mapping[str, sympy.Expr] | None = None,
    notes: Sequence[Definition] = (),
) -> list[Reading]:
    """Return the readings of a statement that stands alone, the most usual first.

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
        if scope.has(name, *written_rules.COUNTS):
            raise letter.error(f"a function of {letter.text} is not understood")
    display = written_rules.with_plain_counts(display, scope)
    for statement in display.statements:
        written_rules.check_the_order_of_weights(statement)
    if not display.vocabulary.data_of_densities:
        written_rules.check_is_given_no_data(display.statements[0], scope)
        return _readings_in(scope, display, choices)
    readings = _readings_in(scope, written_rules.without_a_constant(display, scope), choices)
    return [reading.with_caveat(_WITHOUT_DENSITIES) for reading in readings]


def _readings_in(scope: Scope, display: Display, choices: Choices) -> list[Reading]:
    """Return the readings of a display, as claims or as conditionals.

    Claims can be proved, so they come first, unless the declared weights have numbers.
    """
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
        sides = (side.value for x in display.statements for side in x.sides)
        has_a_law = any(value is not None and value.has(NamedLaw) for value in sides)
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
    """Return whether a reading is unaffected if the base has atoms.

    The masses of sets have the same law then, and so do the tables, but not the values.
    """
    terms = sympy.Tuple(*(claim.sides for claim in reading.claims))
    draws = [x.name for x in reading.bindings if x.role in DRAWS]
    declared = {x.name for x in scope.process.declared}
    are_tables = all(x not in declared and conventions.may_be_a_label(x) for x in draws)
    has_values = terms.has(random.OfAnObservation, random.SampleChance) and not (
        draws and are_tables
    )
    return not has_values and not terms.has(random.Count)
