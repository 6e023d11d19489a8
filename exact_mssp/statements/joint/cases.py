"""The cases of a conditional, and its true value in each.

A case is all the states that look alike in what the conditional is given. What it is not given is
integrated out: states by a sum, and weights by their moments.
"""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import sympy
from flint import arb
from sympy import Expr

from exact_mssp.errors import InputError
from exact_mssp.statements.joint.conditional import (
    GROUPS,
    SPECIES,
    STICKS,
    TOP,
    WEIGHTS,
    ChanceOfTheLabels,
    Conditional,
    Density,
    Mean,
    TieInTheRest,
)
from exact_mssp.statements.joint.evaluation import Key, LazyPoint, Place
from exact_mssp.statements.joint.states import COUNTS, DISCRETE, State, states
from exact_mssp.statements.joint.weights import GivenMasses, PitmanYor
from exact_mssp.terms.discrete import ALL, Entry

# The sizes of the groups, each with the numbers of species to try.
_ONE_GROUP = [((1,), (1, 2)), ((2,), (1, 2)), ((3,), (2, 3)), ((4,), (1, 2, 3)), ((6,), (2, 4))]
_SEVERAL_GROUPS = [((1, 1), (1, 2)), ((2, 1), (1, 2)), ((3, 2), (1, 2, 3)), ((2, 3, 1), (2,))]
_MOST_OF_A_SIZE = 4
Indices = Mapping[Expr, int]


class JointCase(NamedTuple):
    """Holds states that look alike in what a conditional is given, and its indices' values."""

    states: Sequence[State]
    indices: Indices


class JointCases:
    """Lists the cases of one conditional, and finds both its sides in each."""

    def __init__(self, conditional: Conditional) -> None:
        self._conditional, self._law, truth = conditional, conditional.law, conditional.truth
        self._variable = truth.variable if isinstance(truth, Density) else sympy.S.One
        self._visible = conditional.visible(*DISCRETE)
        weights = [*conditional.visible(WEIGHTS, STICKS), *self._variable.atoms(Entry)]
        levels = {x.indices[0] == TOP for x in weights if x.name in (WEIGHTS, STICKS)}
        levels |= {True} if isinstance(self._law.top, GivenMasses) else set()
        self._kept = {"top" if is_the_top else "groups" for is_the_top in levels}
        if self._kept == {"groups"}:
            raise InputError("a group's weights are understood given those of its parent")

    def samples(self) -> Iterator[list[JointCase]]:
        """Yield the cases of each size and number of species, the smallest first."""
        top = self._law.top
        has_data = bool(self._visible) or (
            isinstance(top, PitmanYor) and self._conditional.formula.has(SPECIES)
        )
        every: Sequence[Any] = _ONE_GROUP if self._law.is_of_one_group else _SEVERAL_GROUPS
        if not has_data:
            every = [((0,) * len(every[0][0]), (1, 2, 3, 4))]
        for sizes, counts in every:
            for species in [int(top.count)] if top.count and top.count.is_Integer else counts:
                if species > 1 or top.count is None:
                    are_seen = has_data and isinstance(top, PitmanYor)
                    found = states(sizes, species, self._law.groups is not None, are_seen)
                    yield [*self._cases(found)] if found else []

    def _cases(self, found: Sequence[State]) -> Iterator[JointCase]:
        conditional, some = self._conditional, self.place(found[0], LazyPoint(0))
        letters = [x for x in conditional.indices if x != conditional.outcome]
        ranges = [range(1, some.whole(conditional.indices[x], {}) + 1) for x in letters]
        for turn, numbers in enumerate(itertools.product(*ranges)):
            indices, alike = dict(zip(letters, numbers)), defaultdict(list)
            for state in found:
                alike[tuple(_looks(x, state, indices) for x in self._visible)].append(state)
            groups = [*alike.values()]
            step = -(-len(groups) // _MOST_OF_A_SIZE)
            yield from (JointCase(own, indices) for own in groups[turn % step :: step])

    def place(self, state: State, point: LazyPoint) -> Place:
        return Place(self._law, self._conditional.draws, state, point)

    def keys_of_the_variable(self, case: JointCase) -> list[Key]:
        variable, place = self._variable, self.place(case.states[0], LazyPoint(0))
        if not isinstance(variable, Entry):
            return [(variable.name,)]
        if variable.name != WEIGHTS:
            return [(variable.name, *place.indices_of(variable, case.indices))]
        level = place.whole(variable.indices[0], case.indices)
        return [(STICKS, level, k) for k in range(1, place.state.species + 1)]

    def values(self, case: JointCase, point: LazyPoint) -> tuple[arb, arb]:
        """Return the truth and the formula. A density of a parameter lacks its constant."""
        truth, first = self._conditional.truth, self.place(case.states[0], point)
        stated = first.value(self._conditional.formula, case.indices)
        places = [first, *(self.place(state, point) for state in case.states[1:])]
        chances = [x.chance(self._kept) * x.state.seatings for x in places]
        if isinstance(truth, ChanceOfTheLabels):
            return sum(chances, arb(0)), stated
        chances = [chance * x.state.label_sequences for x, chance in zip(places, chances)]
        total = sum(chances, arb(0))
        if isinstance(truth, Density):
            return total * self._density(case, first, places), stated

        def mean(values: Iterator[arb]) -> arb:
            return sum((chance * value for chance, value in zip(chances, values)), arb(0)) / total

        if isinstance(truth, TieInTheRest):
            rest = Entry(WEIGHTS, TOP, SPECIES + 1) ** truth.draws
            tie = mean(x.tie_in_the_rest(int(truth.draws)) for x in places)
            return tie / mean(self._mean(rest, x, case.indices) for x in places), stated
        assert isinstance(truth, Mean)
        return mean(self._mean(truth.body, x, case.indices) for x in places), stated

    def _density(self, case: JointCase, first: Place, places: Sequence[Place]) -> arb:
        """Return the density of the kept weights, the variable, and each given drawn name."""
        variable, density = self._variable, first.density(self._kept)
        if getattr(variable, "name", "") == STICKS:
            density *= first.stretch(first.whole(variable.indices[0], case.indices))
        elif getattr(variable, "name", "") == WEIGHTS:
            others = self._kept - {"top" if variable.indices[0] == TOP else "groups"}
            if not self._conditional.is_proportional:
                counted = (
                    x.chance(others) * x.state.seatings * x.state.label_sequences for x in places
                )
                return density / (sum(counted, arb(0)) * first.density(others))
        else:
            first.value(variable, case.indices)
        for name in (x for x in self._conditional.given if x.is_Symbol):
            first.value(name, case.indices)
        done: set[Key] = set()
        while waiting := first.met - done:
            for key in waiting:
                density *= first.density_of(key)
            done |= waiting
        return density

    def _mean(self, body: Expr, place: Place, indices: Indices) -> arb:
        state = place.state
        sizes = ((SPECIES, state.species), (GROUPS, len(state.cells)), *indices.items())
        sizes += ((self._law.top.count, state.species),) if self._law.top.count else ()
        terms = _monomials(body, sizes, frozenset(self._kept))
        values = (place.value(x, {}) * place.moment(factors, self._kept) for x, factors in terms)
        return sum(values, arb(0))


def _looks(entry: Entry, state: State, indices: Indices) -> tuple[int | None, ...]:
    """Return what an entry shows of a state. An index that is not fixed takes every value."""
    ends = (len(state.cells), state.species, sum(map(sum, state.array(COUNTS))), 0)
    values = [
        [None] if x is ALL else [int(x)] if x.is_Integer else range(1, end + 1)
        for x, end in zip(entry.indices, ends)
    ]
    values = [[indices[x]] if x in indices else own for x, own in zip(entry.indices, values)]
    return tuple(state.entry(entry.name, place) for place in itertools.product(*values))


@functools.lru_cache(maxsize=1024)
def _monomials(
    body: Expr, values: tuple[tuple[Expr, int], ...], kept: frozenset[str]
) -> list[tuple[Expr, list[tuple[int, int]]]]:
    """Return each coefficient, with the level and the species of each weight that it has."""
    species = values[0][1]
    own = body.xreplace({x: sympy.Integer(number) for x, number in values if not x.is_number})
    own = own.replace(
        lambda x: isinstance(x, sympy.Sum) and x.has(Entry), lambda x: x.doit(deep=False)
    )

    def is_hidden(entry: Entry) -> bool:
        level = "top" if entry.indices[:1] == (TOP,) else "groups"
        return entry.name in (WEIGHTS, STICKS) and level not in kept

    rests = (x for x in own.atoms(Entry) if is_hidden(x) and x.indices[1] == species + 1)
    seen = range(1, species + 1)
    own = own.xreplace({x: 1 - sum(Entry(WEIGHTS, x.indices[0], k) for k in seen) for x in rests})
    hidden = [*filter(is_hidden, sympy.ordered(own.atoms(Entry)))]
    if not hidden:
        return [(own, [])]
    marks = [sympy.Dummy() for _ in hidden]
    polynomial = own.xreplace(dict(zip(hidden, marks))).as_poly(*marks)
    if polynomial is None or any(x.name == STICKS or x.indices[1] not in seen for x in hidden):
        raise InputError("a mean is understood of a polynomial in the weights")
    cells = [(int(x.indices[0]), int(x.indices[1])) for x in hidden]
    return [
        (coefficient, [cell for cell, power in zip(cells, powers) for _ in range(power)])
        for powers, coefficient in polynomial.terms()
    ]
