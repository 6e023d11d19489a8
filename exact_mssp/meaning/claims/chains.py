"""Turns a statement's sides, as they are written, into links. Parameters stay open letters."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy

from exact_mssp.errors import FormulaError, InputError
from exact_mssp.meaning.claims import atoms, events
from exact_mssp.meaning.claims.context import SPECIES_SEEN, AnyPrior, Context, NextDraw
from exact_mssp.meaning.claims.laws import Subject, WeightsOfTheSpecies, WholeMeasure
from exact_mssp.meaning.claims.operators import is_a_parameter
from exact_mssp.meaning.claims.sets import is_about_sets
from exact_mssp.meaning.claims.translation import Translation
from exact_mssp.meaning.claims.uses import base_of, is_indexed, is_of_a_set
from exact_mssp.meaning.roles import Role
from exact_mssp.meaning.scope import Scope
from exact_mssp.statements.links import SOME_LIMIT, Link
from exact_mssp.syntax.statement import Statement
from exact_mssp.terms import random
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.written import (
    Call,
    Cases,
    Given,
    Letter,
    Listed,
    NamedLaw,
    Operator,
    Relation,
    Run,
    Words,
)

_GROWTH = ("~", "≍", "→")
_SETS_IN_A_PARTITION = 3


class OnlyANameError(FormulaError):
    """Says that one of two sides is a mere name, so the statement only names the other."""


def written_sides(
    scope: Scope, statement: Statement, values: Sequence[sympy.Expr]
) -> list[sympy.Expr]:
    """Return the sides with the chain's own definitions written out, and a partition finite."""
    sides = _with_given_counts(scope, _with_named_sizes(scope, [*values]))
    signs = [sign.text for sign in statement.relations]
    for place, (sign, pair) in enumerate(zip(signs, itertools.pairwise(sides))):
        for name, meaning in (pair, pair[::-1]):
            if sign == "==" and _is_a_function_name(scope, name) and isinstance(meaning, Operator):
                others = sympy.Tuple(*sides[:place], *sides[place + 2 :])
                if any(base_of(x) == base_of(name) for x in others.atoms(Letter)):
                    sides = [_with_definition(side, name, meaning) for side in sides]
    for given in sides[0].given if isinstance(sides[0], Given) else ():
        if isinstance(given, Relation) and is_indexed(given.left) and given.right.is_Symbol:
            named = {given: given.left, given.right: given.left}  # As in G | X_1 = x.
            sides = [side.xreplace(named) for side in sides]
    if isinstance(sides[-1], NamedLaw) and sides[-1].name == "Dirichlet":
        subject = sides[0].subject if isinstance(sides[0], Given) else sides[0]
        runs = [x for x in subject.atoms(Run) if is_of_a_set(x.item)]
        return [_finite(side, runs[0].last) for side in sides] if runs else sides
    return sides


def _is_a_count(scope: Scope, written: sympy.Expr) -> bool:
    return is_indexed(written) and scope.has(written, Role.SPECIES_COUNT, Role.SHARED_COUNT)


def _with_named_sizes(scope: Scope, sides: list[sympy.Expr]) -> list[sympy.Expr]:
    """Return the sides with a plain symbol for each size that indexes a count.

    Beside K_{n_1,n_2}, n_1 is the size of a sample, and not of a block.
    """
    counts = (x for x in sympy.Tuple(*sides).atoms(Letter) if _is_a_count(scope, x))
    sizes = sympy.Tuple(*((*x.lower, *x.upper) for x in counts)).atoms(Letter)
    names = {x: sympy.Symbol(x.spelling) for x in sizes if all(i.is_Integer for i in x.lower)}
    return [side.xreplace(names) for side in sides]


def _with_given_counts(scope: Scope, sides: list[sympy.Expr]) -> list[sympy.Expr]:
    """Return the sides with a letter for the value of each count that is given.

    E[X | K_n] = f(K_n) says that E[X | K_n = k] = f(k) for every k.
    """
    terms = sympy.Tuple(*sides).atoms(Operator)
    counts = (x for term in terms for x in term.given if _is_a_count(scope, x))
    names = {x: sympy.Symbol(x.spelling) for x in counts}

    def with_values(term: Operator) -> Operator:
        given = [Relation("==", x, names[x]) if x in names else x for x in term.given]
        return Operator(term.name, term.subjects, given)

    return [side.xreplace({x: with_values(x) for x in terms} | names) for side in sides]


def _variables_of(name: sympy.Expr) -> list[sympy.Expr]:
    letter = name.head if isinstance(name, Call) else name
    return [*letter.lower, *letter.upper, *(name.arguments if isinstance(name, Call) else ())]


def _is_a_function_name(scope: Scope, written: sympy.Expr) -> bool:
    is_applied = isinstance(written, (Letter, Call)) and not scope.has(written, Role.GIBBS_WEIGHT)
    return is_applied and all(each.is_Symbol for each in _variables_of(written))


def _with_definition(side: sympy.Expr, name: sympy.Expr, meaning: sympy.Expr) -> sympy.Expr:
    def is_a_use(part: sympy.Expr) -> bool:
        is_alike = type(part) is type(name) and base_of(part) == base_of(name)
        return is_alike and len(_variables_of(part)) == len(_variables_of(name))

    return side.replace(
        is_a_use, lambda use: meaning.xreplace(dict(zip(_variables_of(name), _variables_of(use))))
    )


def _finite(side: sympy.Basic, count: sympy.Expr) -> sympy.Basic:
    """Return a side with each list such as (G(A_1), ..., G(A_k)) written out for three sets."""
    if isinstance(side, sympy.Tuple):
        items = []
        for item in side:
            is_over_sets = isinstance(item, Run) and item.last == count
            numbers = (
                map(sympy.Integer, range(int(item.first), _SETS_IN_A_PARTITION + 1))
                if is_over_sets
                else ()
            )
            items += [item.item.xreplace({item.index: i}) for i in numbers] or [
                _finite(item, count)
            ]
        return sympy.Tuple(*items)
    return side.func(*(_finite(each, count) for each in side.args)) if side.args else side


def links_of(
    context: Translation, statement: Statement, written: Sequence[sympy.Expr]
) -> list[Link]:
    signs = [sign.text for sign in statement.relations]
    if signs == ["=="] and _has_outcomes(written[1]):  # The left side only names the draw.
        if context.is_observation(written[0]):
            signs = ["~"]
        elif written[0].is_Symbol:
            signs, written = [], written[1:]
    if not signs:
        sides, signs = (
            _lone_rule(context, written[0]),
            ["∝" if isinstance(written[0], Listed) else "~"],
        )
    elif "⟺" in signs:
        sides = [_zero_if_it_holds(context, equation) for equation in written]
    elif isinstance(written[-1], NamedLaw):
        if signs != (["→"] if written[-1].name == "Normal" else ["~"]):
            raise statement.relations[-1].error("a law follows ~, and a normal limit follows →")
        sides = _with_a_law(context, *written)
    else:
        sides = _sides(context, statement, written, signs)
    conditions, approaches = _conditions(context, statement.conditions)
    fixes_a_parameter = any(isinstance(each, sympy.Eq) for each in context.conditions)
    if fixes_a_parameter and len(sympy.Tuple(*written).atoms(Operator)) > 1:
        raise statement.span.error("a parameter's value holds for all sides, so put it at the end")
    places = [side.decimal_places for side in statement.sides] + [None]
    links = [
        Link(
            sides[truth],
            sides[formula],
            sign,
            context.data,
            SPECIES_SEEN,
            conditions,
            approaches,
            frame=sympy.Tuple(*filter(lambda side: side is not None, sides)),
            decimal_places=places[formula],
            about=f"side {formula + 1}, {statement.sides[formula].text}" if len(signs) > 1 else "",
        )
        for truth, formula, sign in _pairs(sides, signs, statement)
    ]
    if not links:
        problem = (
            "there is nothing to check: a side that is only a name says nothing. Write it as a "
            "probability or a mean, such as E[K_n], or give a quantity's name before the formula"
        )
        raise OnlyANameError(*statement.span.error(problem).args)
    subjects = {getattr(x, "spelling", str(x)) for x in getattr(written[0], "subjects", ())}
    is_a_posterior = subjects == {*map(str, context.varying)} and signs == ["∝"]
    if context.varying and not (is_a_posterior and _is_of_the_model(sides[0])):
        raise statement.span.error(
            "the law of a parameter depends on its prior; state a posterior with ∝"
        )
    return [_proportional(context, link) if link.relation == "∝" else link for link in links]


def _zero_if_it_holds(context: Translation, equation: Relation) -> sympy.Expr:
    left, right = equation.left, equation.right
    if all(is_indexed(x) and context.is_a_measure(x) for x in (left, right)):
        # Two measures are equal if the squared differences of their weights total 0.
        context.take(left, Role.MEASURE)
        groups = [context.group_number(x.lower[0]) for x in (left, right)]
        first, second = (random.Label(group, 1) for group in groups)
        within = (random.mean(random.tied(x, random.Label(x.group, 2))) for x in (first, second))
        return sympy.Add(*within) - 2 * random.mean(random.tied(first, second))
    gap = context.value(atoms.over_every_atom(context, left) if right == 0 else left - right)
    if not random.is_about_the_model(gap):
        raise context.error("each side of iff must be about the model")
    return gap


def _pairs(
    sides: Sequence[sympy.Expr | None], signs: Sequence[str], statement: Statement
) -> Iterator[tuple[int, int, str]]:
    """Yield the places of each two sides that are to be compared, with their sign.

    Equal sides are each compared with the first among them that is about the model.
    """
    runs: list[list[int]] = [[0]]
    for place, sign in enumerate(signs, 1):
        if sign == "==":
            runs[-1].append(place)
        else:
            runs.append([place])
    before = None
    for run in runs:
        if not (valued := [place for place in run if sides[place] is not None]):
            if len(runs) > 1:
                raise statement.sides[run[0]].span.error(
                    "it is not known what this name stands for"
                )
            return
        anchor = next((place for place in valued if _is_of_the_model(sides[place])), valued[0])
        if before is not None:
            yield before, anchor, signs[run[0] - 1]
        yield from (
            (anchor, place, "==")
            for place in valued
            if place != anchor and sides[place] != sides[anchor]
        )
        if len(valued) == len(sides) > 1 and len({*sides}) == 1:
            yield 0, 1, "=="
        before = anchor


def _is_of_the_model(side: sympy.Expr) -> bool:
    return random.is_about_the_model(side) or side.has(NextDraw)


def _sides(
    context: Translation, statement: Statement, written: Sequence[sympy.Expr], signs: Sequence[str]
) -> list[sympy.Expr | None]:
    """Return the meaning of each side, or None for a mere name.

    What is given is read first, since it says what the others mean.
    """
    draw = (
        context.next_draw(written[0])
        if signs[0] in ("~", "∝") or isinstance(written[0], Given)
        else None
    )
    if isinstance(written[0], Given) and draw is None:
        raise context.unbound("what stands before the bar is not understood", written[0].subject)
    sides: dict[int, sympy.Expr | None] = {} if draw is None else {0: draw}
    for place in sorted(
        range(len(written)), key=lambda place: not written[place].has(Operator, Run)
    ):
        side = written[place]
        if place and signs[place - 1] in _GROWTH and draw is None:
            side = _with_unnamed_limits(context, side)
        if place not in sides:
            may_be_a_name = "==" in signs[max(place - 1, 0) : place + 1] and (
                place == 0 or len(signs) > 1
            )
            has_a_term = any(x.has(Operator) for x in written)
            sides[place] = (
                _name_or_value(context, side, place == 0, has_a_term)
                if may_be_a_name
                else context.value(side)
            )
    found = [sides[place] for place in range(len(written))]
    if any(side is not None and side.has(NextDraw, random.InSet) for side in found):
        return [side if side is None else _with_base_measure(context, side) for side in found]
    return found


def _name_or_value(
    context: Translation, side: sympy.Expr, is_first: bool, has_a_term: bool
) -> sympy.Expr | None:
    """Return a side's meaning, or None if it is a mere name or could only be guessed.

    A guess is made only if no other side `has_a_term` about the model.
    """
    if not isinstance(side, (Letter, Call)) and not (side.is_Symbol and is_first):
        return context.value(side)
    name = getattr(side, "head", side)
    spelling = getattr(name, "spelling", str(name))
    before = list(context.notes), dict(context.bindings), context.guess
    with contextlib.suppress(InputError):
        value = context.value(side)
        if context.guess == before[-1]:
            if random.is_about_the_model(value) or not is_first:
                return value
        elif not has_a_term:
            return value
    if side.has(Operator, Relation, Words):
        return context.value(side)
    context.notes, context.bindings, context.guess = before
    context.note(f"the name {spelling} is passed over")
    return None


def _with_unnamed_limits(context: Translation, side: sympy.Expr) -> sympy.Expr:
    """Return a side with `SOME_LIMIT` for a letter like S in K_n / n^σ → S, left undefined."""

    def is_unnamed(part: sympy.Expr) -> bool:
        scope = context.scope
        has_sizes = is_indexed(part) and any(scope.has(x, Role.SIZE) for x in part.free_symbols)
        return scope.has(part, Role.LIMIT) and base_of(part) not in context.own and not has_sizes

    found = [factor for factor in sympy.Mul.make_args(side) if is_unnamed(factor)]
    for each in found:
        context.take(each, Role.LIMIT)
    return side.xreplace(dict.fromkeys(found, SOME_LIMIT))


def _with_base_measure(context: Translation, side: sympy.Basic) -> sympy.Basic:
    """Return a side of a rule with the base's mass for a letter like H that stands alone."""
    if side.has(random.BaseMass, Cases) or isinstance(side, (NextDraw, random.Moment)):
        return side
    letters = [x for x in sorted(side.free_symbols, key=str) if x.name not in context.own]
    usual = [x for x in letters if context.scope.has(x, Role.BASE)]
    if not (bases := usual or [x for x in letters if context.scope.may_have(x, Role.BASE)]):
        return side
    return side.xreplace({bases[0]: context.base_mass(bases[0], context.any_set())})


def _has_outcomes(written: sympy.Expr) -> bool:
    return isinstance(written, Cases) and all(row.outcomes for row in written.rows)


def _lone_rule(context: Translation, written: sympy.Expr) -> list[sympy.Expr]:
    """Return both sides of a rule that is written with no left side.

    Cases that each name an outcome, or a list of weights, need none.
    """
    runs = [item for item in getattr(written, "items", ()) if isinstance(item, Run)]
    if _has_outcomes(written):
        drawn = [x.left for row in written.rows for x in row.outcomes if isinstance(x, Relation)]
        events.data_before(context, drawn[:1])
    elif runs and written.bracket == "(":
        events.name_species(context, runs[0].last)
        context.note("the weights of the old species, and then of a new one")
    else:
        raise context.error(
            "this is a formula, and no statement. Say what it equals, as in E[K_n] = ..., "
            "or give a quantity's name before it"
        )
    data = context.need_data()
    return [NextDraw(1, data[0] + 1, data), context.value(written)]


def _with_a_law(context: Translation, left: sympy.Expr, law: NamedLaw) -> list[sympy.Expr]:
    subject, given = (left.subject, left.given) if isinstance(left, Given) else (left, ())
    condition, has_data = events.conditions(context, given, [])
    runs = [each for each in law.arguments if isinstance(each, Run)]
    if law.name == "DP" and context.is_a_measure(subject) and not isinstance(subject, Call):
        context.take(subject, Role.MEASURE, is_shown=True)
        thing = WholeMeasure(context.group_number(subject.lower[0]) if is_indexed(subject) else 1)
    elif law.name == "Dirichlet" and runs and not subject.has(Call):
        if not context.process.is_one_measure:
            raise context.error("the law of the weights is understood for one measure", subject)
        thing, has_data = WeightsOfTheSpecies(), True
        context.need_data()
        events.name_species(context, runs[0].last)
    elif law.name == "Dirichlet" and isinstance(subject, Listed) and not subject.has(Call):
        seen = range(1, len(subject.items))
        if [tuple(getattr(x, "lower", ())) for x in subject.items[:-1]] != [(i,) for i in seen]:
            raise context.error("the weights are listed in order, and then the rest")
        if not has_data:
            raise context.error("the weights of species are understood after the data")
        context.note("these are the weights of the species seen, and the rest")
        thing = Listed("(", [random.Weight(1, i) for i in seen])
    else:
        thing = context.value(subject, True)
        if not thing.has(random.Random) or isinstance(thing, random.Label):
            raise context.error("it is not understood what this is the law of", subject)
    arguments = [context.value(each) for each in law.arguments]
    if isinstance(thing, WholeMeasure):
        arguments = list(_with_base_measure(context, sympy.Tuple(*arguments)))
    if isinstance(thing, Listed):
        arguments = [_with_counts_in_sets(context, each) for each in arguments]
    data = context.need_data() if has_data else ()
    return [Subject(thing, condition, data), NamedLaw(law.name, arguments)]


def _with_counts_in_sets(context: Translation, shape: sympy.Expr) -> sympy.Expr:
    """Return a Dirichlet parameter with n_j as the number of observations in the j-th set."""

    def count(entry: Entry) -> sympy.Expr:
        each = sympy.Dummy("i", integer=True)
        is_inside = random.InSet(random.Label(1, each), entry.indices)
        return sympy.Sum(is_inside, (each, 1, context.need_data()[0]))

    return shape.replace(lambda part: isinstance(part, Entry), count)


def _conditions(
    context: Translation, written: Sequence[Relation]
) -> tuple[tuple[sympy.Basic, ...], dict[sympy.Expr, sympy.Expr]]:
    conditions, approaches = list(context.conditions), {}
    for each in written:
        if each.sign == "→":
            approaches[context.value(each.left)] = context.value(each.right)
        elif _is_about_groups(context, each):
            own = context.condition(each)
            context.group_conditions += [x for x in own if x.free_symbols <= {*context.groups}]
        elif not is_about_sets(each):  # The cells have met those already.
            conditions += context.condition(each)
    return tuple(conditions), approaches


def _is_about_groups(context: Translation, condition: Relation) -> bool:
    """Return whether a condition only says which groups letters are, as j ≠ k and j ≥ 2 do."""
    letters = {x for x in condition.free_symbols if not x.is_Dummy}
    letters = {x for x in letters if not context.scope.has(x, Role.GROUP_COUNT)}
    return bool(letters) and letters <= {*context.groups} and not condition.has(Letter)


def _proportional(context: Translation, link: Link) -> Link:
    """Return a link with ∝, with the parameters that it is a function of, if any.

    It is a function of the outcome, unless the left side is a density of parameters.
    """
    if context.varying:
        if not context.has_a_prior:
            context.guess = "a prior may be part of the formula"
        formula = _without_priors(context, link.formula)
        frame = link.frame.xreplace(dict.fromkeys(link.frame.atoms(AnyPrior), sympy.S.One))
        return replace(link, formula=formula, frame=frame, varying=frozenset(context.varying))
    held = {x for x in context.mentioned if is_a_parameter(context, x)}
    if varying := context.scope.varying or _of_a_likelihood(context, link, held):
        context.note(f"it is a function of {', '.join(sorted(map(str, varying)))}")
        return replace(link, varying=frozenset(varying))
    return link


def _of_a_likelihood(
    context: Context, link: Link, parameters: set[sympy.Symbol]
) -> set[sympy.Symbol]:
    """Return the parameters, if the formula is a function of them and not of the outcome.

    Under ∝ an author drops the factors that are free of the variable, and so shows which it is.
    """
    events = getattr(link.truth, "body", sympy.S.One).atoms(sympy.Rel)
    outcome = [Entry, SPECIES_SEEN, *(x for event in events for x in event.rhs.free_symbols)]
    outcome += context.species_letters
    kinds = {(x.has(*outcome), x.has(*parameters)) for x in sympy.Mul.make_args(link.formula)}
    is_of_a_sample = not link.truth.has(NextDraw, random.OfAnObservation)
    is_a_likelihood = (False, True) in kinds and (True, False) not in kinds
    return parameters & link.formula.free_symbols if is_of_a_sample and is_a_likelihood else set()


def _without_priors(context: Translation, formula: sympy.Expr) -> sympy.Expr:
    factors = sympy.Mul.make_args(formula)
    letters = [x for factor in factors if isinstance(factor, AnyPrior) for x in factor.letters]
    rest = sympy.Mul(*(factor for factor in factors if not isinstance(factor, AnyPrior)))
    if rest.has(AnyPrior) or len({*letters}) < len(letters):
        raise context.error("a posterior has the prior once, as a factor of the whole formula")
    return rest
