"""The readings of a display in its scope, each as the claims that it makes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy

from exact_mssp.components.parameters import whole_values
from exact_mssp.errors import FormulaError, InputError
from exact_mssp.meaning.claims import expansion, levels
from exact_mssp.meaning.claims.assignments import (
    ANY_NUMBER,
    THE_COUNT,
    THE_SIZE,
    Assigner,
    Assignment,
    free_letters,
)
from exact_mssp.meaning.claims.completion import claims_of, open_letters
from exact_mssp.meaning.claims.context import (
    MOST_GROUPS,
    SPECIES_SEEN,
    UNSTATED_SIZE,
    Context,
    own_names,
)
from exact_mssp.meaning.claims.drafts import Draft, context_for, drafts_of, matrix_drafts
from exact_mssp.meaning.claims.sets import Cells
from exact_mssp.meaning.roles import BY_CONVENTION, DRAWS, Binding, Role, Shape, Source
from exact_mssp.meaning.scope import Scope
from exact_mssp.models.process import Process
from exact_mssp.statements.claim import Claim
from exact_mssp.statements.joint.conditional import Conditional
from exact_mssp.statements.wording import Spelling, sentence
from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.statement import Display, first_problem
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.terms import random

_LONGEST_READING = 300
# The kind of term, or the array, that a letter with each role stands for.
_TERMS = (
    *((role, random.Label) for role in DRAWS),
    *((role, random.SpeciesCount) for role in (Role.GROUP_SPECIES_COUNT, Role.SPECIES_COUNT)),
    *((role, random.BaseMass) for role in (Role.PARENT, Role.BASE)),
    *((Role.WEIGHT, kind) for kind in (random.Weight, random.StickWeight, random.AtomWeight)),
    (Role.SHARED_COUNT, random.SharedCount),
    (Role.MULTIPLICITY, random.Multiplicity),
    (Role.BLOCK_SIZE, random.BlockSize),
    (Role.MEASURE, random.Mass),
    (Role.GIBBS_WEIGHT, random.GibbsWeight),
)
_ARRAYS = ((Role.BLOCK_SIZE, "n"), (Role.FREQUENCY, "n"), (Role.TABLE_COUNT, "m"))


@dataclass(frozen=True)
class Reading:
    """A `Reading` is one way to understand a display, with the `bindings` of its letters.

    It holds only under its `assumptions`, which the statement does not make. `guess` says what is
    only guessed, and so cannot refute.
    """

    claims: Sequence[Claim]
    bindings: Sequence[Binding]
    notes: Sequence[str]
    assumptions: Sequence[str]
    guess: str
    names_groups: bool
    is_of_one_level: bool = False
    # One about the joint law has these in place of claims. It is shown as it is `written`, and
    # `rests_on` the lines that draw its parameters and auxiliary variables.
    conditionals: Sequence[Conditional] = ()
    written: str = ""
    rests_on: Sequence[Span] = ()

    def with_caveat(self, caveat: str) -> Reading:
        def marked(each: Any) -> Any:
            return replace(each, caveat="; ".join(filter(None, [each.caveat, caveat])))

        return replace(
            self, claims=[*map(marked, self.claims)], conditionals=[*map(marked, self.conditionals)]
        )

    @property
    def spelling(self) -> Spelling:
        values = (x for x in self.bindings if type(x.value) is sympy.Symbol)
        own = {x.role: x.name for x in reversed(self.bindings)}
        letters = {role: name.base + "_0" * ("0" in name.indices) for role, name in own.items()}
        return Spelling(
            {str(x.value): x.name.written(x.role) for x in values},
            {kind: letters[role] for role, kind in _TERMS if role in letters},
            {array: letters[role] for role, array in _ARRAYS if role in letters},
            self.names_groups and not self.is_of_one_level,
            any(x.has_group_last for x in self.bindings if x.role in DRAWS),
        )

    def text(self, names_conventions: bool = False) -> str:
        """Return the line "read as". Each of its bindings is a line of the glossary."""
        sentences = [
            sentence(x.truth, x.relation, x.formula, x.masses, self.spelling) for x in self.claims
        ]
        is_long = len(sentences) > 2 and len("".join(sentences)) > _LONGEST_READING
        shown = [sentences[0], f"{len(sentences) - 1} more"] if is_long else sentences
        letters = [
            f"{x} {BY_CONVENTION}"
            if names_conventions and x.source is Source.CONVENTION
            else str(x)
            for x in self.bindings
            if not x.is_its_own_value or (names_conventions and x.source is Source.CONVENTION)
        ]
        parts = [self.written or ", and ".join(shown), *letters, *self.assumptions, *self.notes]
        return "; ".join(dict.fromkeys(parts))


def claim_readings(scope: Scope, display: Display, choices: Choices) -> list[Reading]:
    """Return the readings of a display as claims.

    Its letters show whether it is about a count matrix, the whole process, or one level.
    """
    errors: dict[object, InputError] = {}
    for way in (_of_a_matrix, _of_the_whole, _of_one_level):
        try:
            if readings := way(scope, display, choices):
                return readings
        except InputError as error:
            is_placed = isinstance(error, FormulaError)
            errors[way] = error if is_placed else display.statements[0].span.error(str(error))
    raise errors.get(_of_a_matrix) or [*errors.values()][-1]


def check_can_be_read(scope: Scope, display: Display) -> None:
    for statement in display.statements:
        if problem := first_problem(statement):
            raise problem
    vocabulary = display.vocabulary
    index = sympy.Symbol(vocabulary.left_out or "")
    # The one left out is taken for the last, so i - 1 would pass for n - 1.
    if (place := vocabulary.left_out_as_a_number) and not scope.has(index, Role.SIZE):
        raise place.error(f"all but observation {index} are given, so {index} counts nothing")


def _of_a_matrix(scope: Scope, display: Display, choices: Choices) -> list[Reading]:
    found = matrix_drafts(scope, display, choices)
    return _assigned(scope.process, found, choices) if found else []


def _of_the_whole(scope: Scope, display: Display, choices: Choices) -> list[Reading]:
    return _assigned(scope.process, drafts_of(scope, display, choices), choices)


def _of_one_level(scope: Scope, display: Display, choices: Choices) -> list[Reading]:
    if not levels.may_be_of_one_level(display, scope):
        return []
    rule, found = levels.at_one_level(display, scope), list[Reading]()
    for level in rule.measures:
        if level == scope.process and rule.display.statements == display.statements:
            continue
        if rule.guess and not scope.allows_trying:
            raise InputError(rule.guess)
        drafts = drafts_of(replace(rule.scope, process=level), rule.display, choices)
        remark = [f"it is about one level, {level}"] * (level != scope.process)
        found += [
            replace(x, assumptions=[*x.assumptions, *remark], guess=rule.guess)
            if rule.guess
            else replace(x, notes=[*x.notes, *remark], is_of_one_level=bool(remark))
            for x in _assigned(scope.process, drafts, choices)
        ]
    return found


def _assigned(process: Process, drafts: list[Draft], choices: Choices) -> list[Reading]:
    """Return a reading for each assignment of the open letters that makes sense."""
    links = [link for draft in drafts for link in draft.links]
    groups = max(
        1,
        *(j for draft in drafts for j in draft.context.groups.values()),
        *(len(x.sizes) for link in links for x in link.frame.atoms(random.Count)),
        *(len(link.data or ()) for link in links),
    )
    letters = {
        x for each in drafts for link in each.links for x in open_letters(link, each.context)
    }
    known = own_names(process, MOST_GROUPS)
    own = own_names(process, groups) | {x.name: known[x.name] for x in letters if x.name in known}
    special = [THE_SIZE] * any(link.frame.has(UNSTATED_SIZE) for link in links)
    if any(link.data is not None for link in links):
        special = [THE_SIZE, THE_COUNT]
    free = {x for link in links for x in free_letters(link)}
    whole = whole_values(process.parameters(process.group_count or groups))
    assigner = Assigner(drafts[0].context, process, own, special, free, whole)
    readings, errors = [], []
    for way in assigner.assignments(letters):
        try:
            claims = [x for draft in drafts for x in claims_of(process, groups, draft, way.values)]
        except InputError as error:
            errors.append(error)
        else:
            readings.append(_reading(claims, [x.context for x in drafts], way, choices))
    if not readings:
        raise errors[0]
    return readings


def _reading(
    claims: list[Claim], contexts: Sequence[Context], way: Assignment, choices: Choices
) -> Reading:
    bindings = [*way.bindings, *(x for context in contexts for x in context.bindings.values())]
    notes = [f"{x} is any positive number" for x, y in way.values.items() if y is ANY_NUMBER]
    notes += [note for context in contexts for note in context.notes]
    notes += [note for note in choices.notes() if not note.startswith(" ")]
    assumptions = [*map(str, way.tried), *(x for each in contexts for x in each.assumptions)]
    guess = next((context.guess for context in contexts if context.guess), "")
    samples = [x.sizes for claim in claims for x in claim.sides.atoms(random.Count)]
    samples += [context.data or () for context in contexts]
    names_groups = any(x.groups for x in contexts) or any(len(sizes) > 1 for sizes in samples)
    bindings += _shown_by_their_places(contexts[0])
    strongest = {x.name: x for x in sorted(bindings, key=lambda x: x.source)}
    ordered = [strongest[name] for name in dict.fromkeys(x.name for x in bindings)]
    return Reading(claims, ordered, notes, [*dict.fromkeys(assumptions)], guess, names_groups)


def _shown_by_their_places(context: Context) -> Iterator[Binding]:
    """Yield the letters for the number of species in the data, and for their size."""
    size = context.data[0] if context.data and len(context.data) == 1 else sympy.S.One
    letters = dict.fromkeys(context.species_letters, Role.SPECIES_COUNT) | {size: Role.SIZE}
    for letter, role in letters.items():
        if (name := Shape.of(letter)) and context.scope.is_free(letter):
            yield Binding(name, role, Source.USE, context.place_of(letter))


def term_of(
    process: Process,
    display: Display,
    written: sympy.Expr,
    choices: Choices,
    *,
    parameters: Mapping[str, sympy.Expr],
    groups: Sequence[int],
    masses: Sequence[sympy.Expr],
) -> tuple[sympy.Expr, Cells, str]:
    """Return the meaning of a side beside a quantity's name, its cells, and any doubt about it.

    Its letters for groups stand for the `groups` in turn, and its sets have the `masses`.
    """
    context = context_for(Scope.of(process), display, [written], choices)
    context.own, context.group_order = parameters, groups
    if masses and len(context.sets) <= len(masses):
        names = [*context.sets, *map(str, range(len(masses)))][: len(masses)]
        context.cells = Cells.disjoint(names, masses)
    term = context.value(written)
    is_stated = context.data and context.data != (UNSTATED_SIZE,)
    size = sympy.Add(*context.data) if is_stated else random.SIZE
    term = term.xreplace({UNSTATED_SIZE: size, SPECIES_SEEN: random.SPECIES})
    return term, context.cells if term.has(*expansion.OF_SETS) else Cells(), context.guess
