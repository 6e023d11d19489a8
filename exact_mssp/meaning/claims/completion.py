"""Makes claims of a draft, once each of its open letters has a meaning."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import sympy

from exact_mssp.components.parameters import POSITIVE, POSITIVE_INTEGER, Parameter
from exact_mssp.errors import InputError
from exact_mssp.meaning.claims import expansion
from exact_mssp.meaning.claims.assignments import ANY_NUMBER, THE_COUNT, THE_SIZE, placed_letters
from exact_mssp.meaning.claims.context import (
    MOST_GROUPS,
    SPECIES_SEEN,
    UNSTATED_SIZE,
    Context,
    NextDraw,
    own_names,
)
from exact_mssp.meaning.claims.drafts import Draft
from exact_mssp.meaning.claims.ranges import extent_of
from exact_mssp.meaning.claims.sets import Cells
from exact_mssp.meaning.claims.translation import Translation
from exact_mssp.meaning.roles import Role
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.process import Process
from exact_mssp.statements.claim import Claim
from exact_mssp.statements.limits import way_out
from exact_mssp.statements.links import SOME_LIMIT, Link, substituted, variable
from exact_mssp.statements.space import Space
from exact_mssp.statements.written_out import counted_letters
from exact_mssp.terms import random
from exact_mssp.terms.written import Cases, Limit

# The usual way to read a size where nothing says how many observations came before.
_SIZE_BEFORE = " the size counts those before"
# The same for a draw that the statement does not name, as in P(new), which words may settle.
BEFORE_AN_UNNAMED_DRAW = " the size counts those before the next"
Values = Mapping[sympy.Symbol, sympy.Expr]


def open_letters(link: Link, context: Context) -> set[sympy.Symbol]:
    """Return the letters of a link that are left for the parameters, the size and the count."""
    parts = (link.truth, link.formula, *link.conditions, *link.approaches, *link.varying)
    own = {parameter.value for parameter in link.parameters}
    letters = {x for x in sympy.Tuple(*parts).free_symbols - own if not x.is_Dummy}
    return letters - _placed(link, context)


def _placed(link: Link, context: Context) -> set[sympy.Symbol]:
    """Return the placed letters, but for the model's own: in P(K_n ≤ M), M is no variable."""
    return {x for x in placed_letters(link, context.scope) if x.name not in context.own}


def claims_of(process: Process, groups: int, draft: Draft, way: Values) -> Iterator[Claim]:
    context = draft.context
    for link in draft.links:
        placed = _placed(link, context)
        values = _values(link, context, way, placed)
        link = _given_what_is_mentioned(substituted(link, values), context, values)
        link = _with_a_label_that_may_be_new(link, context)
        free = [values[x] for x in way if way[x] is ANY_NUMBER and x in values]
        parameters = {*process.symbols(process.group_count or max(groups, 2))}
        for each in expansion.expanded(link, parameters):
            yield _claim(context.process, process, groups, each, context.cells, free)


def _values(
    link: Link, context: Translation, way: Values, placed: set[sympy.Symbol]
) -> dict[sympy.Expr, sympy.Expr]:
    """Return what replaces each letter, the unstated size, and the number of species."""
    own = {x: way[x] for x in open_letters(link, context)}
    taken = {x.name for x in placed}

    def named(meaning: sympy.Expr, usual: Sequence[str]) -> sympy.Symbol:
        names = [*(x.name for x in sorted(own, key=str) if own[x] is meaning), *map(str, usual)]
        return variable(next(name for name in names if name not in taken))

    counts = sympy.Tuple(link.truth, link.formula).atoms(random.Count)
    if link.data is None and len({x.has(UNSTATED_SIZE) for x in counts}) > 1:
        raise InputError("one count has no size, and another has one")
    values: dict[sympy.Expr, sympy.Expr] = {x: variable(x.name) for x in placed}
    values[UNSTATED_SIZE] = size = named(THE_SIZE, ["n", "N", "size"])
    written = sorted(str(x) for x in context.species_letters if not x.is_Dummy)
    values[SPECIES_SEEN] = named(THE_COUNT, [*written, "k", "K", "count"])
    if link.data is not None:
        size = sympy.Add(*link.data).xreplace(values)
        if THE_SIZE in own.values() and _counts_the_next_one(link, context):
            if link.data == (UNSTATED_SIZE,):
                values[UNSTATED_SIZE] = size - 1
            else:
                size += 1
    elif THE_COUNT in own.values() or (
        THE_SIZE in own.values() and not link.frame.has(UNSTATED_SIZE)
    ):
        raise InputError("a letter for the size or the count stands where no sample is given")
    special = {THE_SIZE: size, THE_COUNT: values[SPECIES_SEEN]}
    for letter, meaning in own.items():
        is_free = meaning is ANY_NUMBER
        values[letter] = (
            sympy.Symbol(letter.name, positive=True) if is_free else special.get(meaning, meaning)
        )
    return values | dict.fromkeys(context.species_letters, values[SPECIES_SEEN])


def _counts_the_next_one(link: Link, context: Translation) -> bool:
    """Return whether the letter for the size counts the next observation too.

    Where nothing says how many came before, n may be their number, or that of the next.
    """
    if context.is_one_left_out or context.is_data_stated:
        return context.is_one_left_out
    is_a_prediction = link.frame.has(NextDraw, random.OfAnObservation)
    usual = BEFORE_AN_UNNAMED_DRAW if link.data == (UNSTATED_SIZE,) else _SIZE_BEFORE
    return is_a_prediction and bool(context.choices.choose(usual, "the new one is counted too"))


def _with_a_label_that_may_be_new(link: Link, context: Translation) -> Link:
    """Return the link as the chance of a new species, if its label is taken for a new one.

    In P(z = k | data) = f, the label k may be that of a new species if f does not have it.
    """
    events = getattr(link.truth, "body", sympy.S.One).atoms(sympy.Eq)
    pairs = [x.args for x in events if isinstance(x.lhs, random.Label) and x.rhs.is_Symbol]
    if (
        link.data is None
        or len(pairs) != 1
        or link.truth != random.mean(random.equal(*pairs[0]), 1, link.data)
    ):
        return link
    label, letter = pairs[0]
    is_used = link.formula.has(letter, Cases) or any(x.has(letter) for x in link.conditions)
    ways = (f"{letter} is the label of {age} species" for age in ("a new", "an old"))
    if context.names_a_species or is_used or context.either(*ways):
        return link
    context.note(f"{letter} is the label of a new species")
    return replace(link, truth=random.mean(random.is_new(*label.args), 1, link.data))


def _given_what_is_mentioned(
    link: Link, context: Translation, values: dict[sympy.Expr, sympy.Expr]
) -> Link:
    """Return the link given the number of species, if a letter after its bar is that count.

    Any other letter there is a parameter or a size, and says nothing.
    """
    for letter in context.mentioned:
        is_a_label = context.scope.is_a_parameter(letter) or len(letter.name) > 2
        is_a_label |= any(x not in values.values() for x in context.process.symbols(1))
        is_known = letter.name in context.own or context.scope.has(letter, Role.SIZE)
        if letter not in values and not is_a_label and not is_known:
            raise context.unbound(f"{letter} is not understood after a bar", letter)
        if values.get(letter) == link.species and isinstance(link.truth, random.SampleChance):
            count = random.equal(random.SpeciesCount(link.truth.data), link.species)
            link = replace(link, truth=link.truth / random.mean(count))
    return link


def _claim(
    process: Process,
    whole: Process,
    groups: int,
    link: Link,
    cells: Cells,
    free: list[sympy.Symbol],
) -> Claim:
    """Return the claim that a plain link makes, with its parameters and its extent.

    The `process` may be one level of the `whole`, whose other parameters it may name.
    """
    whole, _ = _with_fixed_parameters(whole, link)
    process, link = _with_fixed_parameters(process, link)
    link = _with_fixed_sizes(link)
    expansion.check_is_plain(link)
    sides = sympy.Tuple(link.truth, link.formula)
    cells = cells if sides.has(*expansion.OF_SETS) else Cells()
    cells, link = _with_conditions_on_masses(cells, link)
    counted = counted_letters(sides.replace(lambda x: x.is_Pow, lambda x: x.base), free)
    parameters = [
        *process.parameters(process.group_count or groups),
        *cells.parameters,
        *link.parameters,
    ]
    parameters += [
        Parameter(x.name, x, POSITIVE_INTEGER if x in counted else POSITIVE)
        for x in free
        if sides.has(x)
    ]
    if not all(each.is_Symbol for each in link.varying):
        raise InputError("a density is of the model's own parameters")
    named = sympy.Tuple(*sides, *link.conditions).free_symbols
    parameters += [
        x
        for x in whole.parameters(whole.group_count or MOST_GROUPS)
        if x.value in named and x not in parameters
    ]
    space = Space(parameters)
    on_parameters = [x for x in link.conditions if x.free_symbols & set(space.domains)]
    link = replace(link, conditions=tuple(x for x in link.conditions if x not in on_parameters))
    for limit in sides.atoms(Limit):
        target = {x.left: x.right for x in limit.approaches if not x.left.is_Dummy}
        if reason := way_out(target, space.domains):
            raise InputError(reason)
    every = sympy.Tuple(sides, link.frame, link.data or ()).free_symbols
    variables = {x for x in every - {SOME_LIMIT} if x == variable(x.name)}
    extent = extent_of(link, variables, len(cells.masses), isinstance(process, GibbsType))
    return Claim(
        process,
        link.truth,
        link.formula,
        space.where(on_parameters),
        [extent],
        link.relation,
        masses=cells.masses,
        symbols=own_names(process, groups),
        approaches=link.approaches,
        varying=link.varying,
        decimal_places=link.decimal_places,
        about=", ".join(filter(None, [link.groups and f"for {link.groups}", link.about])),
        caveat=link.caveat,
    )


def _with_conditions_on_masses(cells: Cells, link: Link) -> tuple[Cells, Link]:
    """Return the cells and the link with conditions such as H(A) ≤ 1/2 in the masses' symbols.

    A mass that is given a number takes it.
    """
    stated = sympy.Tuple(*link.conditions)
    if not stated.has(random.Mass, random.BaseMass):
        return cells, link
    if stated.has(random.Mass) or len(cells.masses) == 1:
        raise InputError("a condition may bound the base's mass of one of the statement's sets")
    masses = {
        x: sympy.Add(*(cells.masses[cell - 1] for cell in x.cells))
        for x in stated.atoms(random.BaseMass)
    }
    conditions = [x.xreplace(masses) for x in link.conditions]
    equations = (x for x in conditions if isinstance(x, sympy.Eq) and x.rhs.is_number)
    values = {x.lhs: x.rhs for x in equations if x.lhs.is_Symbol and x.lhs in masses.values()}
    left = tuple(x for each in conditions if (x := each.xreplace(values)) is not sympy.true)
    fixed = [mass.xreplace(values) for mass in cells.masses]
    if any(mass.is_negative for mass in fixed):
        raise InputError("a mass lies between 0 and 1")
    return replace(cells, masses=fixed), replace(link, conditions=left)


def _with_fixed_sizes(link: Link) -> Link:
    """Return the link with each size put in that a condition such as n = 50 fixes."""
    sizes = sympy.Tuple(*(count.sizes for count in link.truth.atoms(random.Count)))
    equations = (x for x in link.conditions if isinstance(x, sympy.Eq) and x.rhs.is_Integer)
    values = {x.lhs: x.rhs for x in equations if x.lhs in sizes.free_symbols and x.rhs > 0}
    return substituted(link, values) if values else link


def _with_fixed_parameters(process: Process, link: Link) -> tuple[Process, Link]:
    """Return the model and the link with each value that a condition such as σ = 0 gives."""
    own = set(process.symbols(process.group_count or MOST_GROUPS))
    equations = (x for x in link.conditions if isinstance(x, sympy.Eq))
    values = {x.lhs: x.rhs for x in equations if x.lhs in own and x.rhs.free_symbols <= own}
    if not values:
        return process, link
    return process.with_parameters({x.name: y for x, y in values.items()}), substituted(
        link, values
    )
