"""The meaning of an event, and of what stands after a bar."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import sympy

from exact_mssp.meaning.claims.context import SPECIES_SEEN, UNSTATED_SIZE, Context
from exact_mssp.meaning.claims.sets import set_names
from exact_mssp.meaning.claims.uses import base_of, is_in_bold, is_indexed, is_left_out
from exact_mssp.meaning.roles import DRAWS, Role
from exact_mssp.meaning.scope import Scope
from exact_mssp.models.measure import GibbsType
from exact_mssp.terms import random
from exact_mssp.terms.discrete import Indicator
from exact_mssp.terms.random import InSet, Label, Random, SpeciesCount
from exact_mssp.terms.written import Letter, Listed, Relation, Run, Words

DATA, REST, APART = (Words(meaning, []) for meaning in ("data", "rest", "apart"))
_SIGNS = ("==", "!=", "<", "<=", ">", ">=")


class Conditions(NamedTuple):
    """Holds what stands after a bar: an event, and whether the data are given too."""

    event: sympy.Expr
    has_data: bool


def event(context: Context, written: sympy.Expr) -> sympy.Expr:
    """Return a term that is 1 if the written event happens, and 0 if not."""
    if isinstance(written, Run):
        ends = (context.value(end) for end in (written.first, written.last))
        return sympy.Product(event(context, written.item), (written.index, *ends))
    if written == APART:
        if len(context.stretches) < 2:
            raise context.error("E_≠ is understood beside counts such as K_{a:b}^{(j)}")
        context.note("E_≠ is the event that the samples of those counts share no species")
        return random.Apart([*map(context.stretch, context.stretches)])
    if isinstance(written, Words) and written.meaning == "many" and len(written.letters) == 1:
        return random.equal(SpeciesCount([UNSTATED_SIZE]), context.value(written.letters[0]))
    if isinstance(written, Words):
        observations = [x for x in written.letters if context.is_observation(x)]
        numbered = [x for x in written.letters if isinstance(x, Words)]
        for draw in numbered:
            context.set_data([context.value(draw.letters[0]) - 1])
        label = context.observation(observations[0]) if observations else next_observation(context)
        others = [x for x in written.letters if x not in (*observations, *numbered)]
        return _described(context, label, Words(written.meaning, others))
    if not isinstance(written, Relation):
        raise context.error("this is not understood as an event", written)
    sign, left, right = written.sign, written.left, written.right
    if sign in ("==", "!=") and context.is_observation(right):
        left, right = (left, right) if context.is_observation(left) else (right, left)
    if context.is_observation(left):
        if context.is_observation(right) and left.base.lower() != right.base.lower():
            raise context.error(f"{left.base} and {right.base} cannot both be the draws", right)
        if context.scope.is_bound(left, Role.LABEL) and base_of(right) != left.base:
            _check_is_in_order_of_appearance(context, left, right)
        happens = _of_an_observation(context, context.observation(left), sign, right)
        return _negated(happens) if sign in ("!=", "∉") else happens
    if context.scope.is_bound(left, Role.UNKNOWN):
        raise context.unbound(f"{base_of(left)} is not understood", left)
    if sign not in _SIGNS:
        raise context.error("this event is not understood", left)
    return compared(context.value(left, True), context.value(right, True), sign)


def _check_is_in_order_of_appearance(context: Context, label: Letter, value: sympy.Expr) -> None:
    """Refuse a declared label that is compared with a number, and mark any other as a guess.

    Authors number the species as they appear, though their declarations number the weights.
    """
    problem = f"the model declares {label.base} as the number of a weight"
    if value.is_Integer:
        raise context.error(f"{problem}; a statement can say only which are equal", label)
    context.guess = context.guess or f"{problem}, and not of a species as it appears"


def compared(left: sympy.Expr, right: sympy.Expr, sign: str) -> sympy.Expr:
    """Return a comparison's indicator, random side first, so that equal events look alike."""
    condition = sympy.Rel(left, right, sign)
    is_reversed = right.has(Random) and not left.has(Random) and condition.is_Relational
    return Indicator(condition.reversed if is_reversed else condition)


def is_marked_new(written: sympy.Expr) -> bool:
    """Return whether a letter is marked as new, as k^{new} and t_{new} are."""
    if isinstance(written, Letter):
        return str(written.spelling).endswith("_new")
    return bool(written.is_Pow and str(written.exp) == "new")


def _negated(happens: sympy.Expr) -> sympy.Expr:
    return Indicator(~happens.args[0]) if isinstance(happens, Indicator) else 1 - happens


def next_observation(context: Context) -> Label:
    return Label(1, context.need_data()[0] + 1)


def _of_an_observation(context: Context, label: Label, sign: str, other: sympy.Expr) -> sympy.Expr:
    """Return the event that an observation stands in this relation to `other`.

    With "!=" and "∉" it gives the opposite event, which the caller negates.
    """
    if sign in ("∈", "∉"):
        if set_names(other) is not None:
            return InSet(label, context.cells.of(other))
        if isinstance(other, (Listed, Run)):
            return _among(context, label, other)
        raise context.unbound(f"the set {base_of(other)} is not understood", other)
    if isinstance(other, Words):
        return _described(context, label, other)
    if context.is_observation(other) and not _names_a_species(context, label, other):
        if sign not in ("==", "!="):
            raise context.error("the order of two observations depends on the base measure", other)
        return random.tied(label, context.observation(other))
    if sign in ("==", "!="):
        return random.equal(label, species_number(context, other))
    return compared(label, _last_species(context, other), sign)


def _names_a_species(context: Context, label: Label, other: Letter) -> bool:
    """Return whether `other` is a species, and not an observation.

    After some data, X_j may be observation j, or the j-th distinct value.
    """
    if context.data is None or not other.lower[-1].is_Symbol or label.index.has(other.lower[-1]):
        return False
    ways = (f"{other.spelling} is {what}" for what in ("a species", "an observation"))
    return context.either(*ways) == 0


def species_number(context: Context, written: sympy.Expr) -> sympy.Expr:
    """Return the number of the species that is written.

    It may be X_j^*, or θ_k where the observations have another letter, or a label such as K + 1.
    """
    is_a_count = context.scope.has(written, Role.SPECIES_COUNT)
    if is_indexed(written) and not is_a_count and len(written.lower) == 1:
        context.names_a_species = True
        if context.scope.binding(written) is None or context.scope.is_bound(written, Role.SPECIES):
            context.take(written, Role.SPECIES, is_shown=True)
        return context.value(written.lower[0])
    if (written - 1).is_Symbol:
        return _last_species(context, written - 1) + 1
    context.species_asked |= {written} if written.is_Symbol else set()
    return context.value(written)


def _last_species(context: Context, written: sympy.Expr) -> sympy.Expr:
    """Return the number of a species, and record a plain letter as the number of species.

    In z ≤ K and z = K + 1, its place shows that K is the number of species.
    """
    if not written.is_Symbol or written.is_Dummy:
        return species_number(context, written)
    if not context.scope.is_free(written) and not context.scope.has(written, Role.SPECIES_COUNT):
        raise context.unbound(f"{written} is not the number of species", written)
    if not context.scope.has(written, Role.SIZE):
        context.species_letters.add(written)
    return written


def _described(context: Context, label: Label, words: Words) -> sympy.Expr:
    if len(words.letters) > 1 or any(context.scope.has(x, Role.SIZE) for x in words.letters):
        raise context.error('name the draw and the species, as in "customer n joins table k"')
    if words.letters and words.meaning in ("one", "old"):
        return random.equal(label, species_number(context, words.letters[0]))
    if words.meaning not in ("new", "old"):
        raise context.error("these words do not say which species it is")
    is_new = random.is_new(label.group, label.index)
    return is_new if words.meaning == "new" else _negated(is_new)


def _among(context: Context, label: Label, values: sympy.Expr) -> sympy.Expr:
    """Return the event that an observation is among some listed values.

    They may be {X_1, ..., X_n}, {X_1^*, ..., X_k^*} or {1, ..., k}.
    """
    items = values.items if isinstance(values, Listed) else [values]
    if len(items) != 1 or not isinstance(run := items[0], Run):
        chances = (_of_an_observation(context, label, "==", item) for item in items)
        return 1 - sympy.Mul(*map(_negated, chances))
    first, last = context.value(run.first), context.value(run.last)
    if not context.is_observation(run.item):
        shift = species_number(context, run.item) - run.index
        last = _last_species(context, last) if last.is_Symbol else last
        return Indicator(label >= first + shift) * Indicator(label <= last + shift)
    other = context.observation(run.item)
    if (other.group, other.index, first, last) == (label.group, run.index, 1, label.index - 1):
        return _negated(random.is_new(label.group, label.index))
    return 1 - sympy.Product(_negated(random.equal(label, other)), (run.index, first, last))


def conditions(
    context: Context, given: Sequence[sympy.Expr], subjects: Sequence[sympy.Expr]
) -> Conditions:
    """Return the meaning of what stands after a bar, and record any data in the context."""
    sizes: dict[int, sympy.Expr] = {}
    singles: dict[int, set[sympy.Expr]] = {}
    events, has_data = [], False
    for item in (_without_its_value(context, each) for each in given):
        if _is_a_numbered_species(context, item):  # X_2 = θ_2 gives the data, and an event in them.
            events.append(item)
            item = item.left
        if isinstance(item, Run) and context.is_observation(item.item):
            label = context.observation(item.item)
            if (label.index, item.first) != (item.index, 1):
                raise context.error("what is given must be the first observations", item.item)
            sizes[int(label.group)] = context.value(item.last)
        elif is_left_out(item):
            context.is_one_left_out, sizes[1] = True, -item.lower[0] - 1
            context.note(f"the one left out is the last, so {-item.lower[0]} is the number of all")
        elif context.is_observation(item) and not is_in_bold(item):
            label = context.observation(item)
            singles.setdefault(int(label.group), set()).add(label.index)
        elif item in (DATA, REST):
            has_data = True
        elif isinstance(item, (Relation, Words)):
            events.append(item)
        else:
            has_data |= _is_data(context, item, sizes)
    if _is_one_value(context, singles, subjects) and not (sizes or events or has_data):
        context.note("the value of one observation says nothing of the ties")
        return Conditions(sympy.S.One, False)
    for group, indices in singles.items():
        if indices != set(range(1, len(indices) + 1)) or group in sizes:
            raise context.error("what is given must be the first observations")
        sizes[group] = sympy.Integer(len(indices))
    if sizes:
        context.set_data([sizes.get(group, sympy.S.Zero) for group in range(1, max(sizes) + 1)])
    elif has_data:
        data_before(context, subjects)
    has_data |= bool(sizes)
    happen = [event(context, each) for each in events]
    others = [x for x in happen if not (has_data and _names_the_count(context, x))]
    # One such as α > 0 is no event, and limits the statement.
    ranges = [x for x in others if isinstance(x, Indicator) and not x.has(Random, SPECIES_SEEN)]
    context.conditions += [x.args[0] for x in ranges]
    others = [x for x in others if x not in ranges]
    return Conditions(sympy.Mul(*others), has_data)


def _is_one_value(
    context: Context, given: dict[int, set[sympy.Expr]], subjects: Sequence[sympy.Expr]
) -> bool:
    """Return whether a tie is given one of its two observations, as in P(X_i = X_m | X_m)."""
    indices = [index for own in given.values() for index in own]
    if len(indices) != 1 or len(subjects) != 1 or not isinstance(subjects[0], Relation):
        return False
    pair = subjects[0].args[1:]
    is_its_own = all(map(context.is_observation, pair)) and indices[0] in (
        x.lower[-1] for x in pair
    )
    return is_its_own and indices[0] != 1


def _without_its_value(context: Context, item: sympy.Expr) -> sympy.Expr:
    """Return X_i for X_i = x_i, which says no more, and any other item as it is."""
    if isinstance(item, Run):
        return Run(_without_its_value(context, item.item), *item.args[1:])
    if not isinstance(item, Relation) or not context.is_observation(item.left):
        return item
    is_its_value = item.sign == "==" and base_of(item.right) == item.left.base.swapcase()
    return item.left if is_its_value else item


def _is_a_numbered_species(context: Context, item: sympy.Expr) -> bool:
    if not isinstance(item, Relation) or item.sign != "==" or not is_indexed(item.right):
        return False
    is_a_species = not context.is_observation(item.right) and item.right.lower[0].is_Integer
    return is_a_species and context.is_observation(item.left)


def data_before(context: Context, subjects: Sequence[sympy.Expr]) -> None:
    """Record that data are given. If their size is not stated, they are all that came before."""
    letters = (x for subject in subjects for x in sympy.ordered(subject.atoms(Letter)))
    observations = [letter for letter in letters if context.is_observation(letter)]
    if len(observations) != 1 or len(observations[0].lower) > 1 or context.is_data_stated:
        context.need_data()
    else:
        context.set_data([context.observation(observations[0]).index - 1], is_stated=False)


def _is_data(context: Context, item: sympy.Expr, sizes: dict[int, sympy.Expr]) -> bool:
    """Return whether an item after a bar is the data. Otherwise it is fixed, as a parameter."""
    if isinstance(item, Run) and is_indexed(item.item):
        if not context.scope.has(item.item, Role.SPECIES_COUNT):
            name_blocks(context, item)
        elif isinstance(context.process, GibbsType) and item.first == 1:
            sizes[1] = context.value(item.last)  # The earlier counts say no more than the data do.
        else:
            raise context.error(
                "a history of counts is understood for a Gibbs-type measure", item.item
            )
        return True
    scope = context.scope
    if item not in context.numbers and (is_in_bold(item) or _is_a_sample(scope, item)):
        if isinstance(item, Letter) and len(indices := item.lower or item.upper) == 1:
            sizes[1] = context.value(indices[0])
        return True
    if context.is_a_measure(item) or _is_a_level(context, item):
        raise context.error("a statement that is given a random measure is not understood", item)
    if not scope.is_a_base(item):
        if not (symbol := context.value(item)).is_Symbol:
            raise context.error(f"{base_of(item) or 'this'} is not understood after a bar", item)
        context.mentioned.add(symbol)
    return False


def _is_a_sample(scope: Scope, item: sympy.Expr) -> bool:
    """Return whether an item names the data, as the draws' letter does without their index."""
    letters = {x.name.base for x in scope.bindings.values() if x.role in DRAWS}
    is_their_letter = base_of(item) in letters and scope.binding(item) is None
    return (
        is_their_letter
        or scope.has(item, Role.DATA, *DRAWS)
        or scope.is_bound(item, Role.PARTITION)
    )


def _is_a_level(context: Context, item: sympy.Expr) -> bool:
    """Return whether an item is the base of one level of a hierarchy, and not the fixed base."""
    if not context.has_a_random_base or not context.scope.is_a_base(item):
        return False
    is_fixed = context.scope.is_bound(item, Role.BASE) or not is_indexed(item)
    return not (is_fixed and context.sets) or context.scope.is_bound(item, Role.PARENT)


def name_blocks(context: Context, run: Run) -> None:
    """Record that n_1, ..., n_k names both the block sizes and their number."""
    if not is_indexed(run.item) or tuple(run.item.lower) != (run.index,) or run.first != 1:
        raise context.error("a list of block sizes is written as n_1, ..., n_k")
    context.block(run.item, is_shown=True)
    name_species(context, run.last)


def name_species(context: Context, written: sympy.Expr) -> None:
    """Record that a letter stands for the number of species in the data."""
    if is_indexed(written) and context.scope.may_have(written, Role.SPECIES_COUNT):
        context.take(written, Role.SPECIES_COUNT, is_shown=True)
        context.set_data([*map(context.value, written.lower)], is_stated=False)
    elif (letter := context.value(written)).is_Symbol:
        context.species_letters.add(letter)
    else:
        raise context.error("the number of blocks must be one letter, as in n_1, ..., n_k")


def _names_the_count(context: Context, happens: sympy.Expr) -> bool:
    """Return whether an event is K_n = k, which beside the data only names their count.

    The letter k is then recorded as their number of species.
    """
    condition = happens.args[0] if isinstance(happens, Indicator) else None
    counts = (SpeciesCount(context.data or [UNSTATED_SIZE]), SPECIES_SEEN)
    if not isinstance(condition, sympy.Eq) or condition.lhs not in counts:
        return False
    if condition.rhs.is_Symbol:
        context.species_letters.add(condition.rhs)
    return bool(condition.rhs.is_Symbol)
