"""The meaning of P(...), E[...], Var, Cov and Cor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy

from exact_mssp.meaning.claims import events, roles
from exact_mssp.meaning.claims.context import SPECIES_SEEN, UNSTATED_SIZE, Context, NextDraw, Prior
from exact_mssp.meaning.claims.roles import COUNT_LETTERS, base_of, is_indexed, plain_base
from exact_mssp.terms import random
from exact_mssp.terms.names import GREEK
from exact_mssp.terms.random import Label, Random, SampleChance, SpeciesCount, mean
from exact_mssp.terms.written import EVERY, Call, Comparison, Letter, Listed, Run, Words

_PARTITIONS = ("Pi", "pi", "rho", "C", "Ccal", "Psi", "z", "c", "s", "Z")
# As in A_1 = a_1, ..., A_n = a_n, where the values show what is counted.
_UNNAMED_COUNTS = ("A", "B", "C", "F", "S")
_SIZES = set(sympy.symbols("n N"))
WEIGHTS = ("p", "P", "w", "W", "pi", "omega")
_INDICES_OF_DIVERSITY, _MARK = ("G", "H", "F", "D"), sympy.Dummy()
_WAYS_TO_COUNT = (
    random.ONE_PARTITION,
    random.UNORDERED_SIZES,
    random.SIZES_BY_APPEARANCE,
    random.SHUFFLED_SIZES,
)
MULTIPLICITIES = ("m", "M", "a", "f", "phi", "b", "c", "C")


def operator(context: Context, name: str, subjects: Sequence[Any], given: Sequence[Any]) -> Any:
    condition, has_data = events.conditions(context, given, subjects)
    if name == "P":
        if (whole := _of_no_event(context, subjects, given)) is not None:
            return whole
        subjects = _with_bare_counts(subjects, given)
        has_data |= any(_is_of_an_unnamed_draw(context, each) for each in subjects)
        values = [sympy.Mul(*(events.event(context, each) for each in subjects))]
    elif name == "Cor" and all(map(context.roles.is_observation, subjects)):
        context.note("the correlation of two observations is their chance of a tie")
        name, values = "P", [random.tied(*map(context.observation, subjects))]
    else:
        subjects = _with_bare_counts(subjects, given)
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


def _subject(context: Context, written: Any) -> sympy.Expr:
    """A capital with no size, as in E[L] or E[G(z)], is tried as the number of species."""
    name = written.head if isinstance(written, Call) else written
    has_no_size = isinstance(name, Letter) and not name.lower and not name.upper
    is_a_capital = (has_no_size or name.is_Symbol) and (base_of(name) or "a")[0].isupper()
    if not is_a_capital or roles.is_of_a_set(written) or base_of(name) in context.own:
        return context.value(written, True)
    context.guessed(name, "the number of species")
    return SpeciesCount([UNSTATED_SIZE])


def _as_ties(context: Context, subject: Any, has_data: bool) -> sympy.Expr | None:
    """The sum of the r-th powers of all weights has the mean of a tie among r further draws."""

    def tie(count: int) -> sympy.Expr:
        seen = context.need_data()[0] if has_data else 0
        first, *others = (Label(1, seen + i) for i in range(1, count + 1))
        return sympy.Mul(*(random.tied(first, other) for other in others))

    if subject.is_Symbol and subject.name in _INDICES_OF_DIVERSITY:
        ways = ("1 minus the sum of the squared weights", "the sum of the squared weights")
        chosen = context.choices.choose(*(f"{subject} is taken for {way}" for way in ways))
        context.guessed(subject, ways[chosen])
        return tie(2) if chosen else 1 - tie(2)
    totals = [total for total in subject.atoms(sympy.Sum) if _is_a_power_sum(total)]
    if len(totals) != 1 or subject.xreplace({totals[0]: _MARK}).diff(_MARK, 2) != 0:
        return None
    weight, power = totals[0].function.as_base_exp()
    context.note(f"{weight.base} has the weights of all the species")
    return context.value(subject.xreplace({totals[0]: _MARK}), True).xreplace({_MARK: tie(power)})


def _is_a_power_sum(total: sympy.Sum) -> bool:
    (index, first, last), (weight, power) = total.limits[0], total.function.as_base_exp()
    is_a_weight = is_indexed(weight) and plain_base(weight.base) in WEIGHTS
    is_over_all = first == 1 and last in (EVERY, sympy.oo) and len(total.limits) == 1
    return is_a_weight and is_over_all and weight.lower == (index,) and power in range(2, 9)


def _is_of_an_unnamed_draw(context: Context, written: Any) -> bool:
    """As "new table" is."""
    is_a_phrase = isinstance(written, Words) and written.meaning != "many"
    return is_a_phrase and not any(map(context.roles.is_observation, written.letters))


def _in_events(value: sympy.Expr) -> set[Label]:
    events_in_it = value.atoms(sympy.Rel, random.InSet)
    return {label for each in events_in_it for label in each.atoms(Label)}


def _is_of_the_next_draw(value: sympy.Expr, condition: sympy.Expr) -> bool:
    """P(z_i = c) with no condition is about the data all the same: c numbers their species."""
    pairs = [x for x in value.atoms(sympy.Eq) if isinstance(x.lhs, Label)]
    return condition == 1 and any(x.rhs.free_symbols and not x.rhs.has(Random) for x in pairs)


def _with_bare_counts(subjects: Sequence[Any], given: Sequence[Any]) -> list[Any]:
    """In E[K] and P(K = k), where nothing else is random, K is the number of species."""
    whole = sympy.Tuple(*subjects)
    if any(x.lower or x.upper for x in whole.atoms(Letter)) or whole.has(Words):
        return list(subjects)
    bare = [symbol for name in COUNT_LETTERS if whole.has(symbol := sympy.Symbol(name))]
    count = Letter("K", "K", [UNSTATED_SIZE], [])
    return list(whole.xreplace({bare[0]: count}) if bare else whole)


def _of_no_event(context: Context, subjects: Sequence[Any], given: Sequence[Any]) -> Any:
    """The chance of a partition, of a count or of the next draw; None if it is that of events."""
    condition, has_data = events.conditions(context, given, subjects)
    if len(subjects) == 1 and isinstance(subjects[0], Listed):
        subjects = subjects[0].items
    first = subjects[0]
    is_an_equation = isinstance(first, Comparison) and first.sign in ("==", "!=")
    if (
        len(subjects) == 1
        and is_an_equation
        and all(map(roles.is_a_random_measure, first.args[1:]))
    ):
        if condition != 1 or has_data:
            raise context.error("equal measures may be given the counts n_{j,d} of two groups")
        return equal_measures(context, first, ())
    if (chance := _of_a_partition(context, subjects)) is not None:
        return _given_the_count(context, chance, condition)
    if any(isinstance(x, (Comparison, Words, Run)) for x in subjects):
        return None
    if len(subjects) == 1 and context.roles.is_observation(first):
        events.data_before(context, subjects)
        return NextDraw(*context.observation(first).args, context.need_data())
    if len(subjects) == 1 and base_of(first) == "I" and first.free_symbols & _SIZES:
        context.guessed(first, "the partition")
        _partition_letter(context, first)
        return SampleChance(random.ONE_PARTITION, context.need_data())
    letters = [context.value(each) for each in subjects]
    if all(
        x.is_Symbol and (x.name in context.own or x.name.partition("_")[0] in GREEK)
        for x in letters
    ):
        return _of_parameters(context, letters, given)
    if len(subjects) > 1 or not letters[0].is_Symbol:
        raise context.error("it is not understood what this is the chance of", first)
    if letters[0].name not in COUNT_LETTERS:
        context.guessed(first, "the number of species")
    data = context.need_data() if has_data else ()
    return mean(random.equal(SpeciesCount([UNSTATED_SIZE]), letters[0]), condition, data)


def equal_measures(context: Context, written: Comparison, data: Sequence[Any]) -> sympy.Expr:
    if written.sign not in ("==", "!=") or not all(map(is_indexed, written.args[1:])):
        raise context.error("equal measures are written as P(P_1 = P_2)")
    first, second = (context.group_number(x.lower[0]) for x in written.args[1:])
    if data and max(first, second) > len(data):
        raise context.error(f"the data are of {len(data)} groups, so name those", written)
    chance = sympy.S.One if first == second else random.EqualMeasures(first, second, data)
    return chance if written.sign == "==" else 1 - chance


def _of_parameters(
    context: Context, letters: list[sympy.Symbol], given: Sequence[Any]
) -> sympy.Expr:
    """A posterior is the chance of what is given times a prior, and any prior will do."""
    condition, has_data = events.conditions(context, given, letters)
    context.varying.update(letters)
    if has_data:
        return SampleChance(random.ONE_PARTITION, context.need_data())
    if condition != 1:
        return mean(condition)
    if counts := [x for x in given if x.is_Symbol and x.name in COUNT_LETTERS]:
        return mean(random.equal(SpeciesCount([UNSTATED_SIZE]), counts[0]))
    context.note("the prior cancels")
    return Prior(letters)


def _given_the_count(context: Context, chance: sympy.Expr, condition: sympy.Expr) -> sympy.Expr:
    if condition == 1:
        return chance
    event = condition.args[0]
    if not isinstance(event, sympy.Eq) or not isinstance(event.lhs, SpeciesCount):
        raise context.error("the chance of a partition may be given its number of blocks only")
    context.set_data(event.lhs.sizes, is_stated=False)
    events.name_species(context, event.rhs)
    return chance / mean(random.equal(event.lhs, SPECIES_SEEN))


def _of_a_partition(context: Context, subjects: Sequence[Any]) -> sympy.Expr | None:
    runs = [x for x in subjects if isinstance(x, Run)]
    if len(runs) == 1 and (of := _listed_partition(context, runs[0])) is not None:
        for other in (x for x in subjects if x is not runs[0]):
            _name_the_count(context, other)
        return SampleChance(of, context.need_data())
    if len(subjects) > 1 or runs:
        return None
    letter: Any = subjects[0]
    value: Any = None
    if isinstance(letter, Comparison) and letter.sign == "==":
        letter, value = letter.left, letter.right
    items = value.items if isinstance(value, Listed) else []
    if len(items) == 1 and isinstance(items[0], Run):
        _partition_letter(context, letter)
        if value.bracket == "(":
            return SampleChance(_listed_partition(context, items[0]) or "", context.need_data())
        context.partition_letters.add(base_of(items[0].item) or "")
        events.name_species(context, items[0].last)
    elif base_of(letter) in ("nbold", "Nbold"):
        return SampleChance(way_to_count(context), context.need_data())
    elif not _is_a_partition(context, letter, value):
        return None
    _partition_letter(context, letter)
    context.partition_letters.add(base_of(value) or "")
    return SampleChance(random.ONE_PARTITION, context.need_data())


def _is_a_partition(context: Context, letter: Any, value: Any) -> bool:
    base = base_of(letter) or ""
    is_one_label = context.roles.is_observation(letter) and not base.endswith("bold")
    if is_one_label or base in context.own or plain_base(base) not in _PARTITIONS:
        return False
    return value is None or plain_base(base_of(value) or "") in (*_PARTITIONS, "A", "B", "b", "p")


def _partition_letter(context: Context, letter: Any) -> None:
    context.partition_letters.add(base_of(letter) or "")
    context.note(f"{base_of(letter)} is the partition")
    if isinstance(letter, Letter) and (sizes := letter.lower or letter.upper):
        context.set_data([*map(context.value, sizes)])


def _name_the_count(context: Context, written: Any) -> None:
    if isinstance(written, Comparison) and written.sign == "==":
        events.name_species(context, written.left)
        written = written.right
    events.name_species(context, written)


def way_to_count(context: Context) -> str:
    return _WAYS_TO_COUNT[context.choices.choose(*(f"the chance of {x}" for x in _WAYS_TO_COUNT))]


def _listed_partition(context: Context, run: Run) -> str | None:
    """What a list with dots gives of the partition; None if it is a list of other events."""
    item = run.item
    letter = item.right if isinstance(item, Comparison) else item
    if not is_indexed(letter) or tuple(letter.lower) != (run.index,) or run.first != 1:
        return None
    if context.roles.is_observation(item.left if isinstance(item, Comparison) else item):
        context.set_data([context.value(run.last)])
        return random.ONE_PARTITION
    if isinstance(item, Comparison) and base_of(item.left) not in _UNNAMED_COUNTS:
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
    context.multiplicity_letter = letter.base
    context.note(f"{letter.base}_l is the number of species seen l times")
    return random.UNORDERED_SIZES


def _are_multiplicities(context: Context, letter: Letter, last: Any) -> bool:
    if letter.base not in MULTIPLICITIES or base_of(last) in COUNT_LETTERS:
        return False
    if base_of(last) in ("n", "N"):
        return True
    return bool(context.choices.choose(f"{letter.base} has block sizes", ""))
