"""What the variables of a link range over, as their places and its conditions show."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator

import sympy

from exact_mssp.errors import InputError
from exact_mssp.statements.extent import Data, Detail, Extent, block_detail
from exact_mssp.statements.links import Link
from exact_mssp.statements.matching import is_never_negative
from exact_mssp.terms import random
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.random import GROUP_COUNT, Count, InSet, Label, Random, SpeciesCount

Bounds = tuple[sympy.Expr, sympy.Expr]


def extent_of(
    link: Link, variables: Collection[sympy.Symbol], cells: int, is_gibbs: bool
) -> Extent:
    """Return what a link ranges over. `variables` are the whole numbers among its letters."""
    sides = sympy.Tuple(link.truth, link.formula)
    terms = sides if random.is_about_the_model(link.truth) else sympy.Tuple(*sides, link.frame)
    samples = [*_samples(terms), link.data or ()]
    of_data = {link.species} if link.data is not None else set()
    used = [
        x
        for x in sympy.ordered(terms.free_symbols | sympy.Tuple(*samples).free_symbols)
        if x in variables and x not in of_data
    ]
    if not any(samples):
        return _of_plain_algebra(used, link.conditions)
    least = {x: 1 for x in used if any(x in sympy.Tuple(*sizes).free_symbols for sizes in samples)}
    total = sympy.Add(*map(_largest, itertools.zip_longest(*samples, fillvalue=sympy.S.Zero)))
    ranges: dict[sympy.Symbol, Bounds] = {}
    for letter, bounds in _usual_ranges(terms, link, total):
        known = {*least, *ranges, *of_data}
        if letter in used and letter not in known and sympy.Tuple(*bounds).free_symbols <= known:
            ranges[letter] = bounds
    ranges |= {x: (sympy.S.One, total) for x in used if x not in {*least, *ranges}}
    conditions = [size >= 1 for sizes in samples for size in sizes if size.free_symbols]
    conditions += _distinct_observations(terms)
    for condition in link.conditions:
        if not _sets_a_bound(condition, least, ranges, of_data):
            conditions.append(condition)
    if total.has(sympy.oo):
        raise InputError("this sum runs over infinitely many observations or species")
    if not total.free_symbols <= set(least):
        raise InputError("the size of a sample must be a number, or made of letters of its own")
    data = None if link.data is None else _data(link, sides, cells, is_gibbs)
    needed = (x for x in dict.fromkeys(conditions) if not _always_holds(x, least))
    groups = {GROUP_COUNT: sympy.Integer(len(link.data or ()))} if sides.has(GROUP_COUNT) else {}
    sizes = tuple(link.data or ()) if groups else ()
    return Extent(least, total, data, ranges, tuple(needed), groups, sizes)


def _samples(
    term: sympy.Basic, last_values: dict[sympy.Expr, sympy.Expr] | None = None
) -> Iterator[tuple[sympy.Expr, ...]]:
    """Yield the numbers of observations that a term's random parts look at.

    An index takes its last value.
    """
    last_values = last_values or {}
    if isinstance(term, (sympy.Sum, sympy.Product)):
        ends = {index: last.xreplace(last_values) for index, _, last in term.limits}
        last_values = last_values | ends
    sizes = [term.size] if isinstance(term, random.GibbsWeight) else ()
    if own := term.observations if isinstance(term, Random) else sizes:
        yield tuple(sympy.S(size).xreplace(last_values) for size in own)
    for part in term.args:
        yield from _samples(part, last_values)


def _largest(sizes: Collection[sympy.Expr]) -> sympy.Expr:
    """Return the largest of some sizes, in which every letter is at least 1."""
    shifted = {x: x + 1 for x in sympy.Tuple(*sizes).free_symbols}
    kept = [
        size
        for size in {*sizes}
        if not any(x != size and is_never_negative((x - size).xreplace(shifted)) for x in sizes)
    ]
    return sympy.Max(*kept)


def _always_holds(condition: sympy.Basic, least: dict[sympy.Symbol, int]) -> bool:
    if not isinstance(condition, sympy.Ge) or not condition.free_symbols <= set(least):
        return condition is sympy.true
    return is_never_negative(
        (condition.lhs - condition.rhs).xreplace({x: x + n for x, n in least.items()})
    )


def _usual_ranges(
    terms: sympy.Tuple, link: Link, total: sympy.Expr
) -> Iterator[tuple[sympy.Expr, Bounds]]:
    """Yield letters with their usual ranges, in order of preference.

    A letter takes the values of what it is first compared with.
    """
    one, species = sympy.S.One, link.species if link.data is not None else total
    given = [x.condition for x in sympy.preorder_traversal(terms) if isinstance(x, random.Moment)]
    for part in sympy.preorder_traversal(sympy.Tuple(*given, *terms)):
        if isinstance(part, sympy.Rel) and isinstance(part.lhs, Label):
            yield _solved(part.rhs, one, species)
        elif isinstance(part, sympy.Rel) and part.lhs.has(Count):
            yield _solved(part.rhs, *_support(part.lhs, total))
        elif isinstance(part, random.GibbsWeight):
            yield _solved(part.count, one, part.size)
        elif isinstance(part, (random.Multiplicity, random.BlockSize)):
            yield _solved(part.args[1], one, sympy.Add(*part.sizes))
        elif isinstance(part, random.EntryChance):
            yield _solved(part.species, one, species)
        elif isinstance(part, (Entry, random.Weight)):
            yield _solved(part.args[-1], one, species)


def _support(count: sympy.Expr, total: sympy.Expr) -> Bounds:
    if isinstance(count, Count):
        return count.support
    atoms = count.atoms(SpeciesCount)
    further = sympy.expand(count.xreplace({x: sympy.Add(*x.sizes) for x in atoms}))
    is_of_new_species = len(atoms) == 2 and not further.has(Random) and is_never_negative(further)
    return sympy.S.Zero, further if is_of_new_species else total


def _solved(value: sympy.Expr, first: sympy.Expr, last: sympy.Expr) -> tuple[sympy.Expr, Bounds]:
    shift, letter = value.as_coeff_Add()
    return letter, (sympy.Max(first - shift, 0), last - shift)


def _distinct_observations(terms: sympy.Tuple) -> list[sympy.Basic]:
    """Return the conditions that two letters in one group name two observations."""
    labels = sympy.ordered(
        x for x in terms.atoms(Label) if x.index.is_Symbol and not x.index.is_Dummy
    )
    return [
        sympy.Ne(a.index, b.index)
        for a, b in itertools.combinations(labels, 2)
        if a.group == b.group
    ]


def _sets_a_bound(
    condition: sympy.Basic,
    least: dict[sympy.Symbol, int],
    ranges: dict[sympy.Symbol, Bounds],
    of_data: set[sympy.Symbol],
) -> bool:
    """Record the bound that a condition states, and return whether it states one.

    A stated end replaces the usual one. A sample is never empty.
    """
    if not isinstance(condition, (sympy.Le, sympy.Lt, sympy.Ge, sympy.Gt)):
        return False
    gap = int(isinstance(condition, (sympy.Lt, sympy.Gt)))
    below, above = condition.lts, condition.gts
    if above in least and below.is_Integer:
        least[above] = max(int(below) + gap, least[above])
        return True
    known = {*least, *of_data}
    if above in ranges and below.free_symbols <= known:
        ranges[above] = (below + gap, ranges[above][1])
    elif below in ranges and above.free_symbols <= known:
        ranges[below] = (ranges[below][0], above - gap)
    else:
        return False
    return True


def _of_plain_algebra(letters: list[sympy.Symbol], conditions: tuple[sympy.Basic, ...]) -> Extent:
    """Return the extent of a link with no sample: each letter is at least 1, and k at most n."""
    by_name = {letter.name.lower(): letter for letter in letters}
    ranges = {by_name["k"]: (sympy.S.One, by_name["n"])} if {"n", "k"} <= set(by_name) else {}
    least = {letter: 1 for letter in letters if letter not in ranges}
    others = tuple(x for x in conditions if not _sets_a_bound(x, least, ranges, set()))
    return Extent(least, sympy.Add(*least), None, ranges, others)


def _data(link: Link, sides: sympy.Tuple, cells: int, is_gibbs: bool) -> Data:
    sizes = link.data or ()

    def is_in_the_data(atom: Random) -> bool:
        """Return whether a term looks at a part of the data, so that their order matters."""
        pairs = itertools.zip_longest(atom.observations, sizes, fillvalue=0)
        if isinstance(atom, Count):
            return not all(is_never_negative(sympy.S(own - seen)) for own, seen in pairs)
        return not is_never_negative(atom.index - 1 - (*sizes, *[0] * 9)[atom.group - 1])

    atoms = sides.atoms(Count, random.OfAnObservation)
    asked = {entry.indices[-1] for entry in sides.atoms(Entry) if entry.indices[-1].is_Symbol}
    detail = block_detail(sides, link.species, {x for x in asked if not x.is_Dummy})
    numbered = any(x.rhs.is_Integer for x in sides.atoms(sympy.Rel) if isinstance(x.lhs, Label))
    if any(map(is_in_the_data, atoms)):
        detail = Detail.LABELS
    elif numbered or sides.has(random.BlockSize):
        detail = Detail.ORDERED_BLOCKS
    elif is_gibbs and len(sizes) == 1 and not sides.has(Entry, Label, InSet, random.SampleChance):
        is_of_counts = not sides.has(random.Multiplicity, random.Mass, random.Weight)
        is_of_counts &= all(x.rhs == 0 for x in sides.atoms(sympy.Rel) if x.has(random.TimesSeen))
        detail = Detail.SPECIES if is_of_counts else detail
    return Data(sizes, detail, len(sizes) == 1, None, link.species, cells, link.latent)
