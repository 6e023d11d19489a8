"""Every reading that a display allows under a model, each as the claims that it makes."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import sympy

from exact_mssp.components.parameters import (
    OPEN_UNIT,
    POSITIVE,
    POSITIVE_INTEGER,
    Parameter,
    whole_values,
)
from exact_mssp.errors import FormulaError, InputError, unknown_name
from exact_mssp.meaning.claims import drafts, expansion, letters, levels, sticks
from exact_mssp.meaning.claims.context import SPECIES_SEEN, UNSTATED_SIZE, NextDraw
from exact_mssp.meaning.claims.declared_names import check_keeps_declared_names
from exact_mssp.meaning.claims.letters import ANY_NUMBER, THE_COUNT, THE_SIZE, Assignment
from exact_mssp.meaning.claims.matrix_letters import MatrixLetters, left_out_mark
from exact_mssp.meaning.claims.matrix_translation import BASE_WEIGHT, MatrixTranslation
from exact_mssp.meaning.claims.ranges import extent_of
from exact_mssp.meaning.claims.roles import COUNT_LETTERS, Roles, base_of, is_a_base_measure
from exact_mssp.meaning.claims.sets import ANY_SET, Cells
from exact_mssp.meaning.claims.translation import Translation
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.process import Process
from exact_mssp.printing.expressions import to_text
from exact_mssp.statements.claim import Claim, Reading
from exact_mssp.statements.group_letters import (
    Placing,
    caveat_on,
    check_stands_for_any_number,
    listed_groups,
    placings,
)
from exact_mssp.statements.limits import way_out
from exact_mssp.statements.links import SOME_LIMIT, Link, variable
from exact_mssp.statements.space import Space
from exact_mssp.statements.wording import sentence
from exact_mssp.statements.written_out import counted_letters
from exact_mssp.syntax.choices import Choices, every_way
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.statement import Display, Statement, first_problem, read_display
from exact_mssp.syntax.vocabulary import CONSTANTS, Definition, Vocabulary
from exact_mssp.terms import random
from exact_mssp.terms.discrete import ALL
from exact_mssp.terms.names import GREEK
from exact_mssp.terms.written import Cases, Law, Letter, Limit, Operator, SetOperation

_MOST_GROUPS, _LONGEST_READING = 4, 200
# The usual way to read a size where nothing says how many observations came before.
SIZE_BEFORE = " the size counts those before"


class Draft(NamedTuple):
    context: Translation
    links: list[Link]


def own_names(process: Process, groups: int) -> dict[str, sympy.Expr]:
    symbols = process.symbols(process.group_count or groups)
    return {**process.assigned, **{symbol.name: symbol for symbol in symbols}}


def open_vocabulary(process: Process, choices: Choices, others: Sequence[str] = ()) -> Vocabulary:
    return Vocabulary.of_statements([*own_names(process, 2), *others], choices)


def readings_of(
    process: Process,
    passage: Passage,
    where: Sequence[Passage] = (),
    notation: Mapping[str, sympy.Expr] | None = None,
    keeps_names: bool = True,
    notes: Sequence[Definition] = (),
) -> list[Reading]:
    """The most usual first. `notation` fixes some letters, and `notes` may define others.

    Unless it `keeps_names`, even the model's own letters may stand for one another.
    """

    def read(choices: Choices) -> list[Reading]:
        vocabulary = open_vocabulary(process, choices, list(notation or ()))
        vocabulary.definitions += notes
        display = read_display(passage, vocabulary, where)
        return readings_of_display(process, display, choices, notation or {}, keeps_names)

    return [reading for each in every_way(read) for reading in each]


def readings_of_display(
    process: Process,
    display: Display,
    choices: Choices,
    notation: Mapping[str, sympy.Expr],
    keeps_names: bool,
) -> list[Reading]:
    """If it says nothing of the whole process, it may be about one level of it."""
    for statement in display.statements:
        if problem := first_problem(statement):
            raise problem
        if process.declared:
            check_keeps_declared_names(process.declared, statement)

    vocabulary = display.vocabulary
    if (
        (place := vocabulary.left_out_as_a_number)
        and vocabulary.left_out not in ("n", "N")
        and {"n", "N"} & {*vocabulary.places}
    ):
        raise place.error("all but this observation are given, so it counts nothing")

    def under(found: list[Draft], notation: Mapping[str, Any] = notation) -> list[Reading]:
        return _assigned(process, found, notation, choices, keeps_names)

    def of_the_whole() -> list[Reading]:
        return under(drafts_of(process, display, choices))

    def of_a_matrix() -> list[Reading]:
        found = _matrix_drafts(process, display, choices)
        return under(found) if found else []

    def of_one_level() -> list[Reading]:
        found, rule = [], levels.at_one_level(display, process)
        for level in rule.measures:
            note = f"; it is about one level, {level}" if level != process else ""
            with contextlib.suppress(InputError):
                if note or rule.display.statements != display.statements:
                    own = under(
                        drafts_of(level, rule.display, choices), {**rule.meanings, **notation}
                    )
                    found += [
                        x._replace(
                            text=x.text + note, guess=x.guess or rule.guess, level=rule.level
                        )
                        for x in own
                    ]
        return found

    errors: list[InputError] = []
    is_of_a_matrix = False
    for way in (of_a_matrix, of_the_whole, of_one_level):
        try:
            if readings := way():
                return readings
        except InputError as error:
            is_placed = isinstance(error, FormulaError)
            errors.append(error if is_placed else display.statements[0].span.error(str(error)))
            is_of_a_matrix |= way is of_a_matrix
    raise errors[0] if is_of_a_matrix else errors[-1]


def _matrix_drafts(process: Process, display: Display, choices: Choices) -> list[Draft]:
    """For two groups, and for three if it is about any number. Empty if it has no matrix."""

    def draft(statement: Statement, letters: MatrixLetters, count: int, groups: Placing) -> Draft:
        sides, own = [x.value for x in statement.sides], replace(display, statements=[statement])
        context = context_for(process, own, sides, choices, MatrixTranslation)
        context.groups.update(groups)
        context.start(letters, count, left_out_mark(sides))
        links = [_tidied(link, context) for link in drafts.links_of(context, statement, sides)]
        weights = (Parameter("the base's weight", BASE_WEIGHT, OPEN_UNIT),)
        links = [replace(x, parameters=weights if x.truth.has(BASE_WEIGHT) else ()) for x in links]
        return Draft(context, [replace(link, latent=context.latent) for link in links])

    found = []
    for statement in display.statements:
        sides = [side.value for side in statement.sides]
        letters = MatrixLetters.of(sides, getattr(process, "latent", None))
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


def context_for(
    process: Process,
    display: Display,
    sides: Sequence[Any],
    choices: Choices,
    kind: Any = Translation,
) -> Any:
    roles, statement = Roles.of(sides), display.statements[0]
    names = roles.sets or [ANY_SET]
    written = sympy.Tuple(*sides, *statement.conditions)
    is_of_a_partition = any(isinstance(x, Law) and x.name == "Dirichlet" for x in sides)
    if is_of_a_partition and len(names) == len(sides[-1].arguments) > 1:
        cells = Cells.disjoint(names, cover=True)
    elif len(names) == 1 or (
        sympy.Tuple(*sides).has(SetOperation) and not written.has(sympy.Symbol("∅"))
    ):
        cells = Cells.overlapping(names)
    elif written.has(sympy.Symbol("∅")) or choices.choose(
        "the sets may overlap", "the sets are disjoint"
    ):
        cells = Cells.disjoint(names)
    else:
        cells = Cells.overlapping(names)
    own, places = own_names(process, _MOST_GROUPS), display.vocabulary.places
    context = kind(process, own, roles, cells, choices, places, statement.span)
    has_a_random_base = any(isinstance(part, Hierarchical) for part in process.all_parts())
    bases = [x for x in written.atoms(Letter) if is_a_base_measure(x) and x.base in ("G", "Q")]
    if has_a_random_base and bases:
        context.guess = f"{bases[0].spelling} may be the random base of the hierarchy"
    return context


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
    context = context_for(process, display, [written], choices)
    context.own, context.group_order = parameters, groups
    if masses and len(context.roles.sets) <= len(masses):
        names = [*context.roles.sets, *map(str, range(len(masses)))][: len(masses)]
        context.cells = Cells.disjoint(names, masses)
    term = context.value(written)
    is_stated = context.data and context.data != (UNSTATED_SIZE,)
    size = sympy.Add(*context.data) if is_stated else random.SIZE
    term = term.xreplace({UNSTATED_SIZE: size, SPECIES_SEEN: random.SPECIES})
    return term, context.cells if term.has(*expansion.OF_SETS) else Cells(), context.guess


def drafts_of(process: Process, display: Display, choices: Choices) -> list[Draft]:
    chains = [
        sticks.unconditioned(drafts.written_sides(statement)) for statement in display.statements
    ]
    stick = sticks.stick_letter(chains)
    has_law = any(isinstance(x[-1], Law) and base_of(x[0]) == stick for x in chains)

    def draft(statement: Statement, sides: list[Any], is_of_sticks: bool, groups: Placing) -> Draft:
        context = context_for(process, replace(display, statements=[statement]), sides, choices)
        context.groups.update(groups)
        if stick and is_of_sticks:
            links = sticks.stick_links(context, stick, sides, not has_law or len(chains) == 1)
        else:
            links = drafts.links_of(context, statement, sides)
        if unknown := display.vocabulary.summed_sets - context.partition_letters:
            context.guess = f"nothing fixes what the set {min(unknown)} is"
        return Draft(context, [_tidied(link, context) for link in links])

    found = []
    for statement, sides in zip(display.statements, chains):
        is_of_sticks = bool(stick and sticks.is_about(stick, sides)) and not sides[0].has(Operator)
        if stick and not is_of_sticks and sticks.places_the_atoms(sides):
            continue
        found += _for_every_group(functools.partial(draft, statement, sides, is_of_sticks))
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


def _mapped(link: Link, change: Any) -> Link:
    return replace(
        link,
        truth=change(link.truth),
        formula=change(link.formula),
        frame=change(link.frame),
        data=None if link.data is None else tuple(map(change, link.data)),
        species=change(link.species),
        conditions=tuple(map(change, link.conditions)),
        approaches={change(x): change(end) for x, end in link.approaches.items()},
        varying=frozenset(map(change, link.varying)),
    )


def _substituted(link: Link, values: Mapping[Any, Any]) -> Link:
    return _mapped(link, lambda term: sympy.S(term).xreplace(values))


def _tidied(link: Link, context: Translation) -> Link:
    """With the size and the count where places give them, and any observations numbered."""
    values = dict.fromkeys(context.species_letters, SPECIES_SEEN)
    if link.data is not None:
        link = replace(link, data=context.data)
        values |= {UNSTATED_SIZE: sympy.Add(*link.data or ())}
    link = _without_idle_bounds(link, context)
    link = _mapped(_substituted(link, values), letters.bound_by_limits)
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
    return _substituted(replace(link, conditions=others), numbers)


def _placed(link: Link, process: Process) -> set[sympy.Symbol]:
    """In P(K_n ≤ M), the model's M is no variable."""
    own = own_names(process, _MOST_GROUPS)
    return {letter for letter in letters.placed_letters(link) if letter.name not in own}


def _without_idle_bounds(link: Link, context: Translation) -> Link:
    """In "i = 1, ..., J", a J that stands nowhere else limits nothing."""
    used = sympy.Tuple(link.frame, link.truth, link.formula, link.data or ()).free_symbols
    taken = {*map(str, used), *GREEK, *COUNT_LETTERS, *context.own}
    bounds = [x for x in link.conditions if isinstance(x, (sympy.Le, sympy.Ge))]
    idle = [x for x in bounds if x.gts.is_Symbol and x.gts.name not in taken]
    return replace(link, conditions=tuple(x for x in link.conditions if x not in idle))


def _letters_in(link: Link) -> set[sympy.Symbol]:
    parts = (link.truth, link.formula, *link.conditions, *link.approaches, *link.varying)
    own = {parameter.value for parameter in link.parameters}
    return {x for x in sympy.Tuple(*parts).free_symbols - own if not x.is_Dummy}


def _assigned(
    process: Process,
    found: list[Draft],
    notation: Mapping[str, sympy.Expr],
    choices: Choices,
    keeps_names: bool,
) -> list[Reading]:
    links = [link for draft in found for link in draft.links]
    groups = max([1, *(j for draft in found for j in draft.context.groups.values())])
    groups = max(
        groups, *(len(x.sizes) for link in links for x in link.frame.atoms(random.Count)), 1
    )
    groups = max(groups, *(len(link.data or ()) for link in links))
    own = own_names(process, groups)
    open_ = {x for link in links for x in _letters_in(link) - _placed(link, process)}
    known = own_names(process, _MOST_GROUPS)
    own |= {x.name: known[x.name] for x in open_ if x.name in known}
    fixed = {x: notation[x.name] for x in open_ if x.name in notation}
    fixed |= {
        x: CONSTANTS[x.name]
        for x in open_ - set(fixed)
        if x.name in ("e", "pi") and x.name not in own
    }
    meanings = [x for x in letters.meanings_of(process, own) if keeps_names or x.free_symbols]
    if process.declared:  # Its letters are the author's own, so no others stand for them.
        fixed, meanings = {x: own[x.name] for x in open_ if x.name in own} | fixed, []
    if any(link.data is not None for link in links):
        meanings += [THE_SIZE, THE_COUNT]
    elif any(link.frame.has(UNSTATED_SIZE) for link in links):
        meanings.append(THE_SIZE)
    unfixed = {name: value for name, value in own.items() if value not in fixed.values()}
    ways = letters.assignments(
        open_ - set(fixed),
        unfixed,
        [meaning for meaning in meanings if meaning not in fixed.values()],
        {x for link in links for x in letters.free_letters(link)},
        whole_values(process.parameters(process.group_count or groups)),
        keeps_names,
    )
    readings, errors = [], []
    for way in ways:
        try:
            readings.append(_reading(process, groups, found, way | fixed, choices))
        except InputError as error:
            errors.append(error)
    if readings:
        return readings
    if errors:
        raise errors[0]
    strangers = sorted((x for x in open_ - set(fixed) if x.name not in unfixed), key=str)
    problem = (
        f"there are more letters than the model has parameters: {', '.join(map(str, strangers))}"
    )
    if len(strangers) == 1:
        problem = str(unknown_name("symbol", strangers[0].name, own))
    raise found[0].context.error(f"{problem}. Define a letter in a where-clause", strangers[0])


def _reading(
    process: Process, groups: int, found: list[Draft], way: Assignment, choices: Choices
) -> Reading:
    claims = [claim for draft in found for claim in _claims(process, groups, draft, way)]
    words = {THE_SIZE: "the number of observations", THE_COUNT: "the number of species"}
    words[ANY_NUMBER] = "any positive number"
    meanings = [
        f"{x} is {words.get(y) or to_text(y)}" for x, y in sorted(way.items(), key=str) if x != y
    ]
    notes = [note for draft in found for note in draft.context.notes]
    notes += [note for note in choices.notes() if not note.startswith(" ")]
    sentences = [sentence(x.truth, x.relation, x.formula, x.masses) for x in claims]
    is_long = len(sentences) > 2 and len("".join(sentences)) > _LONGEST_READING
    shown = [sentences[0], f"{len(sentences) - 1} more"] if is_long else sentences
    guess = next((draft.context.guess for draft in found if draft.context.guess), "")
    return Reading(
        claims,
        "; ".join(dict.fromkeys([", and ".join(shown), *meanings, *notes])),
        guess,
        [letter.name for letter in way],
        {x.name: to_text(y) for x, y in way.items() if y.free_symbols and y not in words},
        {kind: choices.taken.get(kind, 0) for kind in choices.met},
        found[0].context.block_letter or "n",
        {x: meaning for draft in found for x, meaning in draft.context.guesses.items()},
    )


def _claims(process: Process, groups: int, draft: Draft, way: Assignment) -> Iterator[Claim]:
    context = draft.context
    for link in draft.links:
        placed = _placed(link, process)
        values = _values(link, context, way, placed)
        link = _given_what_is_mentioned(_substituted(link, values), context, values)
        link = _with_a_label_that_may_be_new(link, context)
        free = [values[x] for x in way if way[x] is ANY_NUMBER and x in values]
        parameters = {*process.symbols(process.group_count or max(groups, 2))}
        for each in expansion.expanded(link, parameters):
            yield _claim(context.process, process, groups, each, context.cells, free)


def _values(link: Link, context: Translation, way: Assignment, placed: set[Any]) -> dict[Any, Any]:
    """What takes the place of each letter, of the unstated size, and of the number of species."""
    own = {x: way[x] for x in _letters_in(link) - placed}
    taken = {x.name for x in placed}

    def named(meaning: sympy.Expr, usual: Sequence[Any]) -> sympy.Symbol:
        names = [*(x.name for x in sorted(own, key=str) if own[x] is meaning), *map(str, usual)]
        return variable(next(name for name in names if name not in taken))

    values: dict[Any, Any] = {x: variable(x.name) for x in placed}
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
    """Where nothing says how many came before, n may be their number, or that of the next."""
    if context.is_one_left_out or context.is_data_stated:
        return context.is_one_left_out
    is_a_prediction = link.frame.has(NextDraw, random.OfAnObservation)
    return is_a_prediction and bool(
        context.choices.choose(SIZE_BEFORE, "the new one is counted too")
    )


def _with_a_label_that_may_be_new(link: Link, context: Translation) -> Link:
    """In P(z = k | data) = f, the label k may be that of a new species if f does not have it."""
    events = getattr(link.truth, "body", sympy.S.One).atoms(sympy.Eq)
    pairs = [x.args for x in events if isinstance(x.lhs, random.Label) and x.rhs.is_Symbol]
    if (
        link.data is None
        or len(pairs) != 1
        or link.truth != random.mean(random.equal(*pairs[0]), 1, link.data)
    ):
        return link
    (label, letter), is_named = pairs[0], any("is a species" in note for note in context.notes)
    if is_named or link.formula.has(letter, Cases) or any(x.has(letter) for x in link.conditions):
        return link
    is_new = context.choices.choose(" an old label", f"{letter} is the label of a new species")
    return (
        replace(link, truth=random.mean(random.is_new(*label.args), 1, link.data))
        if is_new
        else link
    )


def _given_what_is_mentioned(link: Link, context: Translation, values: dict[Any, Any]) -> Link:
    """A letter after a bar is a parameter or a size, and says nothing; or it is the count."""
    for letter in context.mentioned:
        is_a_label = letter.name.partition("_")[0] in GREEK or len(letter.name) > 2
        is_a_label |= any(x not in values.values() for x in context.process.symbols(1))
        if letter not in values and not is_a_label and letter.name not in (*context.own, "n", "N"):
            raise context.error(f"{letter} is not understood after a bar", letter)
        if values.get(letter) == link.species and isinstance(link.truth, random.SampleChance):
            count = random.equal(random.SpeciesCount(link.truth.data), link.species)
            link = replace(link, truth=link.truth / random.mean(count))
    return link


def _claim(
    process: Process, whole: Process, groups: int, link: Link, cells: Cells, free: list[Any]
) -> Claim:
    """The `process` may be one level of the `whole`, whose other parameters it may name."""
    whole, _ = _with_fixed_parameters(whole, link)
    process, link = _with_fixed_parameters(process, link)
    expansion.check_is_plain(link)
    sides = sympy.Tuple(link.truth, link.formula)
    cells = cells if sides.has(*expansion.OF_SETS) else Cells()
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
        for x in whole.parameters(whole.group_count or _MOST_GROUPS)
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


def _with_fixed_parameters(process: Process, link: Link) -> tuple[Process, Link]:
    """A condition such as σ = 0 gives the model that value."""
    own = set(process.symbols(process.group_count or _MOST_GROUPS))
    equations = (x for x in link.conditions if isinstance(x, sympy.Eq))
    values = {x.lhs: x.rhs for x in equations if x.lhs in own and x.rhs.free_symbols <= own}
    if not values:
        return process, link
    return process.with_parameters({x.name: y for x, y in values.items()}), _substituted(
        link, values
    )
