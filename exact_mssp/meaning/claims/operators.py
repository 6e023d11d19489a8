"""The meaning of P(...), E[...], Var, Cov and Cor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy

from exact_mssp.meaning.claims import events
from exact_mssp.meaning.claims.context import (
    SPECIES_SEEN,
    UNSTATED_SIZE,
    AnyPrior,
    Context,
    NextDraw,
)
from exact_mssp.meaning.claims.uses import base_of, is_in_bold, is_indexed, is_of_a_set
from exact_mssp.meaning.roles import DRAWS, Role
from exact_mssp.terms import random
from exact_mssp.terms.random import Label, Random, SampleChance, SpeciesCount, mean
from exact_mssp.terms.written import EVERY, Call, Letter, Listed, Relation, Run, Words

_MARK = sympy.Dummy()
_WAYS_TO_COUNT = (
    random.ONE_PARTITION,
    random.UNORDERED_SIZES,
    random.SIZES_BY_APPEARANCE,
    random.SHUFFLED_SIZES,
)
OF_ONE_PARTITION = f"the chance of {random.ONE_PARTITION}"


def operator(
    context: Context, name: str, subjects: Sequence[sympy.Expr], given: Sequence[sympy.Expr]
) -> sympy.Expr:
    condition, has_data = events.conditions(context, given, subjects)
    if name == "P":
        if (whole := _of_no_event(context, subjects, given)) is not None:
            return whole
        subjects = _with_bare_counts(context, subjects)
        has_data |= any(_is_of_an_unnamed_draw(context, each) for each in subjects)
        values = [sympy.Mul(*(events.event(context, each) for each in subjects))]
    elif name == "Cor" and all(map(context.is_observation, subjects)):
        if has_data or condition != 1:
            raise context.error("given more, this correlation depends on the base measure")
        # Two observations are either tied or independent, so every function gives one correlation.
        context.note("two observations have the correlation of their indicators of any set")
        values = [random.InSet(context.observation(x), context.any_set()) for x in subjects]
    else:
        subjects = _with_bare_counts(context, subjects)
        if name == "E" and (ties := _as_ties(context, subjects[0], has_data)) is not None:
            return mean(ties, condition, context.need_data() if has_data else ())
        values = [_subject(context, each) for each in subjects]
        if any(value.atoms(Label) - _in_events(value) for value in values):
            raise context.error("the mean of an observation depends on the base measure")
    if not sympy.Tuple(*values).has(Random):
        raise context.error("nothing in this is known to be random", subjects[0])
    if not has_data and _is_of_the_next_draw(values[0], condition):
        events.data_before(context, subjects)
        has_data = True
    data = context.need_data() if has_data else ()
    if name in ("P", "E"):
        return mean(values[0], condition, data)
    moment = random.Correlation if name == "Cor" else random.Covariance
    term = moment(values[0], values[-1], condition, data)
    return sympy.sqrt(term) if name == "SD" else term


def _subject(context: Context, written: sympy.Expr) -> sympy.Expr:
    """Return the meaning of what a moment is taken of.

    A count may have no size, as in E[L], or stand before its sample, as in E[K(z)].
    """
    name = written.head if isinstance(written, Call) else written
    has_no_size = name.is_Symbol or (isinstance(name, Letter) and not name.lower and not name.upper)
    is_a_count = context.scope.may_have(name, Role.SPECIES_COUNT) and str(name) not in context.own
    if not has_no_size or not is_a_count or is_of_a_set(written):
        return context.value(written, True)
    context.take(name, Role.SPECIES_COUNT)
    return SpeciesCount([UNSTATED_SIZE])


def _as_ties(context: Context, subject: sympy.Expr, has_data: bool) -> sympy.Expr | None:
    """Return a subject with a tie in the place of its sum of powers of weights, or None.

    The sum of the r-th powers of all weights has the mean of a tie among r further draws.
    """

    def tie(count: int) -> sympy.Expr:
        seen = context.need_data()[0] if has_data else 0
        first, *others = (Label(1, seen + i) for i in range(1, count + 1))
        return sympy.Mul(*(random.tied(first, other) for other in others))

    totals = [total for total in subject.atoms(sympy.Sum) if _is_a_power_sum(context, total)]
    if len(totals) != 1 or subject.xreplace({totals[0]: _MARK}).diff(_MARK, 2) != 0:
        return None
    weight, power = totals[0].function.as_base_exp()
    context.take(weight, Role.WEIGHT)
    return context.value(subject.xreplace({totals[0]: _MARK}), True).xreplace({_MARK: tie(power)})


def _is_a_power_sum(context: Context, total: sympy.Sum) -> bool:
    (index, first, last), (weight, power) = total.limits[0], total.function.as_base_exp()
    is_a_weight = is_indexed(weight) and context.scope.has(weight, Role.WEIGHT)
    is_over_all = first == 1 and last in (EVERY, sympy.oo) and len(total.limits) == 1
    return is_a_weight and is_over_all and weight.lower == (index,) and power in range(2, 9)


def _is_of_an_unnamed_draw(context: Context, written: sympy.Expr) -> bool:
    """Return whether words are about a draw that they do not name, as "new table" is."""
    is_a_phrase = isinstance(written, Words) and written.meaning not in ("many", "apart")
    return is_a_phrase and not any(map(context.is_observation, written.letters))


def _in_events(value: sympy.Expr) -> set[Label]:
    events_in_it = value.atoms(sympy.Rel, random.InSet)
    return {label for each in events_in_it for label in each.atoms(Label)}


def _is_of_the_next_draw(value: sympy.Expr, condition: sympy.Expr) -> bool:
    """Return whether an event with no condition is about the data all the same.

    P(z_i = c) is, since c numbers their species.
    """
    pairs = [x for x in value.atoms(sympy.Rel) if isinstance(x.lhs, Label)]
    return condition == 1 and any(x.rhs.free_symbols and not x.rhs.has(Random) for x in pairs)


def _with_bare_counts(context: Context, subjects: Sequence[sympy.Expr]) -> list[sympy.Expr]:
    """Return the subjects with a bare K as the number of species, as in E[K] and P(K = k).

    That is done only where nothing else is random.
    """
    whole = sympy.Tuple(*subjects)
    if any(x.lower or x.upper for x in whole.atoms(Letter)) or whole.has(Words):
        return list(subjects)
    first = [x.left for x in subjects if isinstance(x, Relation)]
    names = [*first, *sorted(whole.free_symbols, key=str), *whole.atoms(Letter)]
    counts = (x for x in names if context.scope.has(x, Role.SPECIES_COUNT))
    if (bare := next((x for x in counts if not isinstance(x, Call)), None)) is None:
        return list(subjects)
    context.take(bare, Role.SPECIES_COUNT)
    return list(whole.xreplace({bare: SpeciesCount([UNSTATED_SIZE])}))


def _of_no_event(
    context: Context, subjects: Sequence[sympy.Expr], given: Sequence[sympy.Expr]
) -> sympy.Expr | None:
    """Return the chance of a partition, a count or the next draw; None if it is of events."""
    condition, has_data = events.conditions(context, given, subjects)
    if len(subjects) == 1 and isinstance(subjects[0], Listed):
        subjects = subjects[0].items
    first = subjects[0]
    is_an_equation = isinstance(first, Relation) and first.sign in ("==", "!=")
    if len(subjects) == 1 and is_an_equation and all(map(context.is_a_measure, first.args[1:])):
        if condition != 1 or has_data:
            raise context.error("equal measures may be given the counts n_{j,d} of two groups")
        return equal_measures(context, first, ())
    if (chance := _of_a_partition(context, subjects)) is not None:
        return _given_the_count(context, chance, condition)
    if any(isinstance(x, (Relation, Words, Run)) for x in subjects):
        return None
    if len(subjects) == 1 and context.is_observation(first):
        events.data_before(context, subjects)
        return NextDraw(*context.observation(first).args, context.need_data())
    letters = [context.value(each) for each in subjects]
    if all(x.is_Symbol and is_a_parameter(context, x) for x in letters):
        return _of_parameters(context, letters, given)
    if len(subjects) > 1 or not letters[0].is_Symbol:
        raise context.error("it is not understood what this is the chance of", first)
    if not context.scope.has(first, Role.SPECIES_COUNT) and not context.scope.is_free(first):
        raise context.unbound("it is not understood what this is the chance of", first)
    context.take(first, Role.SPECIES_COUNT)
    data = context.need_data() if has_data else ()
    return mean(random.equal(SpeciesCount([UNSTATED_SIZE]), letters[0]), condition, data)


def equal_measures(context: Context, written: Relation, data: Sequence[sympy.Expr]) -> sympy.Expr:
    if written.sign not in ("==", "!=") or not all(map(is_indexed, written.args[1:])):
        raise context.error("equal measures are written as P(P_1 = P_2)")
    context.take(written.left, Role.MEASURE)
    first, second = (context.group_number(x.lower[0]) for x in written.args[1:])
    if data and max(first, second) > len(data):
        raise context.error(f"the data are of {len(data)} groups, so name those", written)
    chance = sympy.S.One if first == second else random.EqualMeasures(first, second, data)
    return chance if written.sign == "==" else 1 - chance


def _of_parameters(
    context: Context, letters: list[sympy.Symbol], given: Sequence[sympy.Expr]
) -> sympy.Expr:
    """Return the meaning of a density of parameters: a prior, or the chance of what is given.

    A posterior is that chance times a prior, and any prior will do.
    """
    condition, has_data = events.conditions(context, given, letters)
    context.varying.update(letters)
    if has_data:
        return SampleChance(random.ONE_PARTITION, context.need_data())
    if condition != 1:
        return mean(condition)
    if counts := [x for x in given if x.is_Symbol and context.scope.has(x, Role.SPECIES_COUNT)]:
        context.take(counts[0], Role.SPECIES_COUNT)
        return mean(random.equal(SpeciesCount([UNSTATED_SIZE]), counts[0]))
    return prior(context, letters)


def prior(context: Context, letters: Sequence[sympy.Expr]) -> AnyPrior:
    context.has_a_prior = True
    context.note("the prior cancels")
    return AnyPrior(letters)


def is_a_parameter(context: Context, letter: sympy.Expr) -> bool:
    is_own = letter.is_Symbol and letter.name in context.own and context.scope.is_free(letter)
    return is_own or context.scope.is_a_parameter(letter)


def _given_the_count(context: Context, chance: sympy.Expr, condition: sympy.Expr) -> sympy.Expr:
    if condition == 1:
        return chance
    event = condition.args[0]
    if not isinstance(event, sympy.Eq) or not isinstance(event.lhs, SpeciesCount):
        raise context.error("the chance of a partition may be given its number of blocks only")
    context.set_data(event.lhs.sizes, is_stated=False)
    events.name_species(context, event.rhs)
    return chance / mean(random.equal(event.lhs, SPECIES_SEEN))


def _of_a_partition(context: Context, subjects: Sequence[sympy.Expr]) -> sympy.Expr | None:
    runs = [x for x in subjects if isinstance(x, Run)]
    if len(runs) == 1 and (of := _listed_partition(context, runs[0])) is not None:
        for other in (x for x in subjects if x is not runs[0]):
            _name_the_count(context, other)
        return SampleChance(of, context.need_data())
    if len(subjects) > 1 or runs:
        return None
    letter: Any = subjects[0]
    value: Any = None
    if isinstance(letter, Relation) and letter.sign == "==":
        letter, value = letter.left, letter.right
    items = value.items if isinstance(value, Listed) else []
    if len(items) == 1 and isinstance(items[0], Run):
        _partition_letter(context, letter, is_shown=True)
        if value.bracket == "(":
            return SampleChance(_listed_partition(context, items[0]) or "", context.need_data())
        context.partition_letters.add(base_of(items[0].item) or "")
        events.name_species(context, items[0].last)
    elif is_in_bold(letter) and context.scope.has(letter, Role.BLOCK_SIZE):
        context.take(letter, Role.BLOCK_SIZE)
        return SampleChance(way_to_count(context), context.need_data())
    elif not _is_a_partition(context, letter, value):
        return None
    _partition_letter(context, letter)
    context.partition_letters.add(base_of(value) or "")
    return SampleChance(random.ONE_PARTITION, context.need_data())


def _is_a_partition(context: Context, letter: sympy.Expr, value: sympy.Expr | None) -> bool:
    scope = context.scope
    if is_in_bold(letter) and scope.is_bound(letter, *DRAWS):
        if scope.is_bound(letter, Role.LABEL):
            context.guess = context.guess or "the labels may number the weights"
    else:
        is_one_draw = context.is_observation(letter) and not is_in_bold(letter)
        if is_one_draw or base_of(letter) in context.own or not scope.has(letter, Role.PARTITION):
            return False
    return value is None or scope.has(value, Role.PARTITION, Role.BLOCK, *DRAWS)


def _partition_letter(context: Context, letter: sympy.Expr, is_shown: bool = False) -> None:
    context.partition_letters.add(base_of(letter) or "")
    context.take(letter, Role.PARTITION, is_shown)
    if isinstance(letter, Letter) and (sizes := letter.lower or letter.upper):
        context.set_data([*map(context.value, sizes)])


def _name_the_count(context: Context, written: sympy.Expr) -> None:
    if isinstance(written, Relation) and written.sign == "==":
        events.name_species(context, written.left)
        written = written.right
    events.name_species(context, written)


def way_to_count(context: Context) -> str:
    return _WAYS_TO_COUNT[context.choices.choose(*(f"the chance of {x}" for x in _WAYS_TO_COUNT))]


def _listed_partition(context: Context, run: Run) -> str | None:
    """Return what a list with dots gives of the partition; None if it lists other events."""
    item = run.item
    letter = item.right if isinstance(item, Relation) else item
    if not is_indexed(letter) or tuple(letter.lower) != (run.index,) or run.first != 1:
        return None
    if context.is_observation(item.left if isinstance(item, Relation) else item):
        context.set_data([context.value(run.last)])
        return random.ONE_PARTITION
    if isinstance(item, Relation) and not _is_an_unnamed_count(context, item.left):
        count = context.value(item.left, True)
        if item.sign != "==" or not isinstance(count, random.Count):
            return None
        context.set_data(count.sizes)
        if count == random.BlockSize(count.sizes, run.index):
            events.name_blocks(context, Run(letter, *run.args[1:]))
            return random.SIZES_BY_APPEARANCE
        if count != random.Multiplicity(count.sizes, run.index):
            return None
    elif not _are_multiplicities(context, letter, run.last):
        events.name_blocks(context, Run(letter, *run.args[1:]))
        return way_to_count(context)
    context.set_data([context.value(run.last)])
    is_shown = isinstance(item, Relation) or context.scope.has(run.last, Role.SIZE)
    context.take(letter, Role.MULTIPLICITY, is_shown)
    return random.UNORDERED_SIZES


def _is_an_unnamed_count(context: Context, written: sympy.Expr) -> bool:
    """Return whether a letter may be a count like those of A_1 = a_1, ..., A_n = a_n.

    There the values show what is counted.
    """
    is_possible = context.scope.may_have(written, Role.MULTIPLICITY)
    return is_possible and is_indexed(written) and len(written.lower) == 1 and not written.upper


def _are_multiplicities(context: Context, letter: Letter, last: sympy.Expr) -> bool:
    scope = context.scope
    if not scope.may_have(letter, Role.MULTIPLICITY) or scope.has(last, Role.SPECIES_COUNT):
        return False
    if scope.has(last, Role.SIZE) or scope.is_bound(letter, Role.MULTIPLICITY):
        return True
    ways = (Role.BLOCK_SIZE, Role.MULTIPLICITY)
    return bool(context.either(*(f"{letter.base}_j is {role.value}" for role in ways)))
