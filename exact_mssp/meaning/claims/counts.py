"""The meaning of a letter that counts species, or sums up the law of such a count."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from exact_mssp.meaning.claims import operators
from exact_mssp.meaning.claims.context import SPECIES_SEEN, UNSTATED_SIZE, Context
from exact_mssp.meaning.roles import Role
from exact_mssp.terms import random
from exact_mssp.terms.discrete import ALL, Entry
from exact_mssp.terms.random import SpeciesCount, mean
from exact_mssp.terms.written import Letter


def count(context: Context, letter: Letter, is_inside: bool) -> sympy.Expr | None:
    """Return the count that a letter stands for, or None unless it has the role of one."""
    scope = context.scope
    lower, upper = _indices(context, letter)
    if ALL in lower:
        return None
    if scope.has(letter, Role.SPECIES_COUNT):
        return _of_the_species(context, letter, is_inside)
    if scope.has(letter, Role.SHARED_COUNT) and len(lower) > 1 and not upper:
        context.take(letter, Role.SHARED_COUNT)
        return random.SharedCount(lower)
    if scope.has(letter, Role.SINGLETON_COUNT) and not (lower and upper):
        context.take(letter, Role.SINGLETON_COUNT)
        return random.Multiplicity(lower or upper, 1)
    if scope.has(letter, Role.GROUP_SPECIES_COUNT) and len(lower) == 2 and not upper:
        context.take(letter, Role.GROUP_SPECIES_COUNT)
        group, size = context.group_first(letter)
        return SpeciesCount([*[0] * (context.group_number(group) - 1), context.value(size)])
    return _by_size(context, letter, is_inside)


def _indices(context: Context, letter: Letter) -> tuple[list[sympy.Expr], list[sympy.Expr]]:
    return [*map(context.value, letter.lower)], [*map(context.value, letter.upper)]


def _is_a_size(context: Context, index: sympy.Expr) -> bool:
    return any(context.scope.has(letter, Role.SIZE) for letter in index.free_symbols)


def _of_the_species(context: Context, letter: Letter, is_inside: bool) -> sympy.Expr:
    """Return the meaning of a letter for a number of species.

    Outside every mean, and beside the data, it is their number of species.
    """
    found, (lower, upper) = _species_count(context, letter), _indices(context, letter)
    is_of_the_data = found == SpeciesCount(context.data or ()) and not is_inside
    if not is_inside and context.data and not context.is_data_stated and not upper:
        if context.data == (UNSTATED_SIZE,):
            context.set_data(lower, is_stated=False)
        is_of_the_data = True
    return SPECIES_SEEN if is_of_the_data else found


def _species_count(context: Context, letter: Letter) -> sympy.Expr:
    lower, upper = _indices(context, letter)
    context.take(letter, Role.SPECIES_COUNT)
    if lower and upper:
        if len(lower) != len(upper):
            raise context.error("a further sample needs a size for each group", letter)
        return SpeciesCount([n + m for n, m in zip(upper, lower)]) - SpeciesCount(upper)
    ways = (f"{letter.spelling} {x}" for x in ("is of two groups", "counts by frequency"))
    if len(lower) == 2 and context.process.is_one_measure and context.either(*ways):
        size, times = lower if _is_a_size(context, lower[0]) else lower[::-1]
        return random.Multiplicity([size], times)
    return SpeciesCount(lower or upper)


def _by_size(context: Context, letter: Letter, is_inside: bool) -> sympy.Expr | None:
    """Return M_{l,n}, the number of species seen l times, or N_{i,n}, the size of the i-th."""
    (lower, upper), scope = _indices(context, letter), context.scope
    is_a_multiplicity = scope.has(letter, Role.MULTIPLICITY)
    if is_a_multiplicity and is_inside and len(lower) == 1 and not upper:
        if _is_a_size(context, lower[0]):
            return None
        context.take(letter, Role.MULTIPLICITY)
        return random.Multiplicity([UNSTATED_SIZE], lower[0])
    # In lower case, a block's size with two indices is of a group, or of the data so far.
    is_a_block = scope.has(letter, Role.BLOCK_SIZE) and letter.base[0].isupper()
    if len(lower) + len(upper) != 2 or not (is_a_multiplicity or is_a_block):
        return None
    which, size = (*lower, *upper)
    if _is_a_size(context, which) and not _is_a_size(context, size):
        which, size = size, which
    context.take(letter, Role.MULTIPLICITY if is_a_multiplicity else Role.BLOCK_SIZE)
    if is_a_multiplicity:
        return random.Multiplicity([size], which)
    is_seen = not is_inside and context.data == (size,)
    return Entry("n", which) if is_seen else random.BlockSize([size], which)


def random_thing(context: Context, letter: Letter) -> sympy.Expr:
    """Return the meaning, inside a mean, of a letter that is none of the usual counts."""
    (lower, upper), scope = _indices(context, letter), context.scope
    has_one_index = len(lower) == 1 and not upper
    if has_one_index and context.data is None and scope.has(letter, Role.WEIGHT):
        context.take(letter, Role.WEIGHT)
        context.note("the weights are in order of appearance")
        return random.StickWeight(lower[0])
    fits = {
        Role.COVERAGE: context.data == tuple(lower),
        Role.SHARED_COUNT: len(lower) > 1 and not upper,
        Role.SPECIES_COUNT: True,
        Role.NOVELTY: has_one_index,
    }
    roles = [role for role in fits if fits[role] and scope.may_have(letter, role)]
    if not roles:
        raise context.unbound(f"{letter.spelling} is not understood as a random thing", letter)
    ways = [f"{letter.spelling} is {role.value}" for role in roles]
    role = roles[context.either(*ways) if len(roles) > 1 else 0]
    if role is Role.SPECIES_COUNT:
        return _species_count(context, letter)
    context.take(letter, role)
    if role is Role.COVERAGE:
        species = sympy.Dummy("j", integer=True)
        return sympy.Sum(random.Weight(1, species), (species, 1, SPECIES_SEEN))
    return random.is_new(1, lower[0]) if role is Role.NOVELTY else random.SharedCount(lower)


def summary_of_the_count(
    context: Context, letter: Letter, arguments: Sequence[sympy.Expr]
) -> sympy.Expr:
    """Return μ_n, v_n, p_{n,k} or p_n(k), whose parameters among the arguments say nothing."""
    written = [*letter.lower, *letter.upper, *arguments]
    sizes = [context.value(x) for x in written if not operators.is_a_parameter(context, x)]
    species = SpeciesCount(sizes[:1])
    meanings = {}
    if len(sizes) == 1:
        meanings[Role.COUNT_MEAN] = mean(species)
        meanings[Role.COUNT_VARIANCE] = random.Covariance(species, species, 1, ())
        meanings[Role.SPECIES_COUNT] = species
    elif len(sizes) == 2:
        meanings[Role.COUNT_LAW] = mean(random.equal(species, sizes[1]))
    # Beside the data, such a letter is more likely a weight or a density.
    for role in meanings if context.data is None else ():
        if context.scope.may_have(letter, role):
            context.take(letter, role)
            return meanings[role]
    advice = "; define it in a where-clause" * context.scope.allows_trying
    raise context.unbound(f"{letter.spelling} is not understood{advice}", letter)
