"""A draft is a statement's links, in which only the parameters are still open letters."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import sympy

from exact_mssp.components.parameters import OPEN_UNIT, Parameter
from exact_mssp.meaning.claims import chains, several, sticks
from exact_mssp.meaning.claims.assignments import bound_by_limits
from exact_mssp.meaning.claims.context import (
    MOST_GROUPS,
    SPECIES_SEEN,
    UNSTATED_SIZE,
    Context,
    own_names,
)
from exact_mssp.meaning.claims.events import APART
from exact_mssp.meaning.claims.matrix_letters import MatrixLetters, left_out_mark
from exact_mssp.meaning.claims.matrix_translation import BASE_WEIGHT, MatrixTranslation
from exact_mssp.meaning.claims.sets import ANY_SET, EMPTY_SET, Cells, set_name
from exact_mssp.meaning.claims.translation import Translation
from exact_mssp.meaning.claims.uses import base_of
from exact_mssp.meaning.roles import Role
from exact_mssp.meaning.scope import Scope
from exact_mssp.statements.group_letters import (
    Placing,
    caveat_on,
    check_stands_for_any_number,
    listed_groups,
    placings,
)
from exact_mssp.statements.links import Link, mapped, substituted
from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.statement import Display, Statement
from exact_mssp.terms import random
from exact_mssp.terms.discrete import ALL
from exact_mssp.terms.written import NamedLaw, Operator, Relation, SetOperation


class Draft(NamedTuple):
    """Holds a statement's links, with the context in which they got their meanings."""

    context: Translation
    links: list[Link]


def context_for(
    scope: Scope,
    display: Display,
    sides: Sequence[sympy.Expr],
    choices: Choices,
    kind: type[Translation] = Translation,
) -> Any:
    statement, own = display.statements[0], own_names(scope.process, MOST_GROUPS)
    context = kind(scope, own, sides, choices, display.vocabulary.places, statement.span)
    context.cells = _cells(context, sides, statement.conditions)
    return context


def _cells(context: Context, sides: Sequence[sympy.Expr], conditions: Sequence[Relation]) -> Cells:
    names, last = context.sets or [ANY_SET], sides[-1]
    if (
        isinstance(last, NamedLaw)
        and last.name == "Dirichlet"
        and len(names) == len(last.arguments) > 1
    ):
        return Cells.disjoint(names, cover=True)
    if len(names) == 1:
        return Cells.overlapping(names)
    if inclusions := [x for x in conditions if x.sign in "⊂⊃"]:
        pair = [set_name(side) for side in (inclusions[0].left, inclusions[0].right)]
        if len(inclusions) > 1 or {*pair} != {*names}:
            raise context.error("an inclusion is understood between the statement's two sets")
        return Cells.nested(*map(str, pair if inclusions[0].sign == "⊂" else pair[::-1]))
    if sympy.Tuple(*sides).has(APART):  # Samples in one set would share species.
        context.note("the sets are disjoint")
        return Cells.disjoint(names)
    if sympy.Tuple(*sides, *conditions).has(EMPTY_SET):
        return Cells.disjoint(names)
    is_open = not sympy.Tuple(*sides).has(SetOperation)
    if is_open and context.either("the sets may overlap", "the sets are disjoint"):
        return Cells.disjoint(names)
    return Cells.overlapping(names)


def matrix_drafts(scope: Scope, display: Display, choices: Choices) -> list[Draft]:
    """Return the drafts of a display about a count matrix, or none if it has no matrix.

    They are for two groups, and also for three if it is about any number of them.
    """

    def draft(statement: Statement, letters: MatrixLetters, count: int, groups: Placing) -> Draft:
        sides, own = [x.value for x in statement.sides], replace(display, statements=[statement])
        context = context_for(scope, own, sides, choices, MatrixTranslation)
        context.groups.update(groups)
        context.start(letters, count, left_out_mark(sides))
        links = [_tidied(link, context) for link in chains.links_of(context, statement, sides)]
        weights = (Parameter("the base's weight", BASE_WEIGHT, OPEN_UNIT),)
        links = [replace(x, parameters=weights if x.truth.has(BASE_WEIGHT) else ()) for x in links]
        return Draft(context, [replace(link, latent=context.latent) for link in links])

    found, process = [], scope.process
    for statement in display.statements:
        sides = [side.value for side in statement.sides]
        letters = MatrixLetters.of(scope, sides)
        if letters is None or process.is_one_measure:
            return []
        for count in (2, 3):
            own = _for_every_group(functools.partial(draft, statement, letters, count), 2)
            found += own
            context, links = own[0]
            is_of_two = process.group_count == 2 or 2 in context.groups.values()
            signs_of_any_number = [random.GROUP_COUNT, *([] if letters.names_group_two else [ALL])]
            if is_of_two or not any(x.formula.has(*signs_of_any_number) for x in links):
                break
            check_stands_for_any_number(process, 2)
    return found


def drafts_of(scope: Scope, display: Display, choices: Choices) -> list[Draft]:
    versions = [
        (statement, sticks.unconditioned(chains.written_sides(scope, statement, values)), caveat)
        for statement in display.statements
        for values, caveat in several.written_out(scope, [x.value for x in statement.sides])
    ]
    every = [sides for _, sides, _ in versions]
    stick = sticks.stick_letter(scope, every)
    has_law = any(isinstance(x[-1], NamedLaw) and base_of(x[0]) == stick for x in every)

    def draft(
        statement: Statement, sides: list[sympy.Expr], is_of_sticks: bool, groups: Placing
    ) -> Draft:
        context = context_for(scope, replace(display, statements=[statement]), sides, choices)
        context.groups.update(groups)
        if stick and is_of_sticks:
            links = sticks.stick_links(context, stick, sides, not has_law or len(every) == 1)
        else:
            links = chains.links_of(context, statement, sides)
        if unknown := display.vocabulary.summed_sets - context.partition_letters:
            context.guess = f"nothing fixes what the set {min(unknown)} is"
        return Draft(context, [_tidied(link, context) for link in links])

    found = []
    for statement, sides, caveat in versions:
        is_of_sticks = bool(stick and sticks.is_about(stick, sides)) and not sides[0].has(Operator)
        if stick and not is_of_sticks and sticks.places_the_atoms(scope, sides):
            continue
        own = _for_every_group(functools.partial(draft, statement, sides, is_of_sticks))
        found += [
            Draft(context, [replace(x, caveat=x.caveat or caveat) for x in links])
            for context, links in own
        ]
    return found


def _for_every_group(
    draft: Callable[[Placing], Draft], most_groups: float = math.inf
) -> list[Draft]:
    """Return a draft for each way in which the letters for groups can stand for unlike ones."""
    first = draft({})
    context = first.context
    process, letters = context.process, [x for x in context.groups if not x.is_Integer]
    if not letters:
        return [first]
    every = placings(process, context.groups, context.group_conditions, context.named_parameters)
    # With so few groups, one that the model does not list need not be among them.
    listed = listed_groups(process)
    every = [x for x in every if all(n <= most_groups or n in listed for n in x.values())] or every
    found = [first if placing == context.groups else draft(placing) for placing in every]
    caveat = caveat_on(process, every)
    if len(found) == 1 and not caveat:
        return found
    for own, own_links in found:
        where = ", ".join(f"{x} = {own.groups[x]}" for x in letters)
        numbered = [f"{x} is group {own.groups[x]}" for x in letters]
        own.notes = [x for x in own.notes if x not in numbered]
        own.notes += [f"{x} is each group in turn" for x in letters]
        own_links[:] = [replace(x, groups=where, caveat=x.caveat or caveat) for x in own_links]
    return found


def _tidied(link: Link, context: Translation) -> Link:
    """Return a link with the size and count that places give, and its observations numbered."""
    values = dict.fromkeys(context.species_letters, SPECIES_SEEN)
    if link.data is not None:
        link = replace(link, data=context.data)
        values |= {UNSTATED_SIZE: sympy.Add(*link.data or ())}
        values |= dict.fromkeys(_counts_given(link), SPECIES_SEEN)
    link = _without_idle_bounds(link, context)
    link = mapped(substituted(link, values), bound_by_limits)
    sides = sympy.Tuple(link.truth, link.formula, link.frame)
    labels = [x for x in sympy.preorder_traversal(sides) if isinstance(x, random.Label)]
    unlabelled = sides.xreplace({label: sympy.Dummy() for label in labels})
    is_exchangeable = not link.data and not sides.has(random.Count, random.TimesSeen)
    is_exchangeable &= all(x.rhs in labels for x in sides.atoms(sympy.Rel) if x.lhs in labels)
    indices = [*dict.fromkeys(x.index for x in labels if not x.index.is_Integer)]
    if not is_exchangeable or not all(
        x.is_Symbol and not x.is_Dummy and not unlabelled.has(x) for x in indices
    ):
        return link
    first = 1 + max((int(x.index) for x in labels if x.index.is_Integer), default=0)
    if len(indices) > 1:
        context.note(f"{' and '.join(map(str, indices))} number different observations")
    others = tuple(x for x in link.conditions if not x.has(*indices) or isinstance(x, sympy.Eq))
    numbers = {index: sympy.Integer(number) for number, index in enumerate(indices, first)}
    return substituted(replace(link, conditions=others), numbers)


def _counts_given(link: Link) -> list[sympy.Symbol]:
    """Return k, if one side has the data and the other is given K_n = k, which is then theirs."""
    moments = sympy.Tuple(link.truth, link.formula).atoms(random.Moment)
    given = (x for moment in moments for x in moment.condition.atoms(sympy.Eq))
    count = random.SpeciesCount(link.data or ())
    return [x.rhs for x in given if x.lhs == count and x.rhs.is_Symbol]


def _without_idle_bounds(link: Link, context: Translation) -> Link:
    """Return a link without bounds like "i = 1, ..., J", where J stands nowhere else."""
    used = sympy.Tuple(link.frame, link.truth, link.formula, link.data or ()).free_symbols
    taken, scope = {*map(str, used), *context.own}, context.scope
    bounds = [x for x in link.conditions if isinstance(x, (sympy.Le, sympy.Ge))]
    ends = [x for x in bounds if x.gts.is_Symbol and x.gts.name not in taken]
    idle = [
        x
        for x in ends
        if not scope.is_a_parameter(x.gts) and not scope.has(x.gts, Role.SPECIES_COUNT)
    ]
    return replace(link, conditions=tuple(x for x in link.conditions if x not in idle))
