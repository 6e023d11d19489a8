"""The values of a joint law and of formulas, in one state and at one point."""

from __future__ import annotations

import functools
import math
import random
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import sympy
from flint import arb, fmpq
from sympy import Expr

from exact_mssp.arithmetic.enclosure import enclose
from exact_mssp.arithmetic.ranges import outermost
from exact_mssp.errors import InputError
from exact_mssp.statements.joint.conditional import GROUPS, SPECIES, STICKS, WEIGHTS, Draw, JointLaw
from exact_mssp.statements.joint.states import COUNTS, DISCRETE, TABLES, State
from exact_mssp.statements.joint.weights import (
    NUMBER,
    GivenMasses,
    dirichlet_chance,
    dirichlet_density,
    left_before_each,
)
from exact_mssp.terms.discrete import ALL, Entry, Indicator

# A continuous or an auxiliary variable: its name, and then its indices.
Key = tuple[Any, ...]


class NoValueError(Exception):
    """Says that a formula has no value in this state."""


class LazyPoint:
    """Gives each variable a rational value when it is first asked for. The `fixed` have theirs."""

    def __init__(self, seed: int, fixed: Mapping[Key, fmpq] | None = None) -> None:
        self.seed, self.values = seed, dict(fixed or {})

    def value(self, key: Key, support: str) -> fmpq:
        if key not in self.values:
            self.values[key] = _some_value(f"{self.seed} {key}", support)
        return self.values[key]


@functools.lru_cache(maxsize=4096)
def _some_value(seed: str, support: str) -> fmpq:
    generator = random.Random(seed)
    if support == "binary":
        return fmpq(generator.randrange(2))
    if support == "unit":
        return fmpq(generator.randrange(2, 12), 13)
    return fmpq(generator.choice([x for x in range(3, 30) if x % 7]), 7)


class Place:
    """Evaluates formulas, chances and densities in one state at one point.

    `met` gathers the drawn variables that formulas have used.
    """

    def __init__(
        self, law: JointLaw, draws: Sequence[Draw], state: State, point: LazyPoint
    ) -> None:
        self.law, self.state, self.point = law, state, point
        self._draws = {draw.name.name: draw for draw in draws}
        self.met: set[Key] = set()
        levels = (x for x in (law.top, law.groups) if hasattr(x, "discount"))
        self._discounts = {x for level in levels for x in level.discount.free_symbols}  # type: ignore[union-attr]
        self._discounts |= getattr(law.top, "taken", sympy.S.One).free_symbols

    def value(self, formula: Expr, indices: Mapping[Expr, int]) -> arb:
        if formula.is_Symbol:
            return self._symbol(formula, indices)
        if isinstance(formula, Entry):
            return self._entry(formula.name, self.indices_of(formula, indices))
        if isinstance(formula, (sympy.Sum, sympy.Product)):
            return self._over_a_range(formula, indices)
        if isinstance(formula, Indicator):
            return arb(int(self.holds(formula.args[0], indices)))
        events = (x for x in sympy.Mul.make_args(formula) if isinstance(x, Indicator))
        if formula.is_Mul and not all(self.holds(event.args[0], indices) for event in events):
            return arb(0)
        if isinstance(formula, sympy.Integral):
            known = {x: self.value(x, indices) for x in (*formula.free_symbols,)}
            return enclose(formula, known)
        return enclose(formula, {part: self.value(part, indices) for part in formula.args})

    def holds(self, condition: sympy.Basic, indices: Mapping[Expr, int]) -> bool:
        if not isinstance(condition, sympy.Rel):
            parts = (self.holds(each, indices) for each in condition.args)
            return bool(condition.func(*parts) if condition.args else condition)
        gap = self.value(condition.lhs, indices) - self.value(condition.rhs, indices)
        return bool(condition.func(0 if gap.contains(0) else 1 if gap > 0 else -1, 0))

    def indices_of(self, entry: Entry, indices: Mapping[Expr, int]) -> list[int | None]:
        return [None if x is ALL else self.whole(x, indices) for x in entry.indices]

    def whole(self, formula: Expr, indices: Mapping[Expr, int]) -> int:
        if not (value := self.value(formula, indices)).is_integer():
            raise InputError("an index or the end of a range is no whole number")
        return int(value.unique_fmpz())

    def _symbol(self, symbol: sympy.Symbol, indices: Mapping[Expr, int]) -> arb:
        if symbol in indices:
            return arb(indices[symbol])
        if symbol in (SPECIES, self.law.top.count):
            return arb(self.state.species)
        if symbol == GROUPS:
            return arb(len(self.state.cells))
        return self._number((symbol.name,), "unit" if symbol in self._discounts else "positive")

    def _entry(self, name: str, indices: list[int | None]) -> arb:
        if name in DISCRETE:
            if (count := self.state.entry(name, indices)) is None:
                raise NoValueError
            return arb(count)
        if name not in (WEIGHTS, STICKS):
            return self._number((name, *indices), "positive")
        level, species = indices
        values = self.weights(level or 0) if name == WEIGHTS else self._shares(level or 0)
        if species is None or not 0 < species <= len(values):
            raise NoValueError
        return values[species - 1]

    def _number(self, key: Key, support: str) -> arb:
        if (draw := self._draws.get(key[0])) is None:
            return arb(self.point.value(key, support))
        is_new = key not in self.met
        self.met.add(key)
        value = self.point.value(key, draw.support)
        if is_new and draw.support == "binary" and self.density_of(key) == 0:
            value = self.point.values[key] = 1 - value  # Its law leaves it no choice.
        return arb(value)

    def density_of(self, key: Key) -> arb:
        draw = self._draws[key[0]]
        return self.value(draw.density, dict(zip(getattr(draw.name, "indices", ()), key[1:])))

    def _over_a_range(
        self, operator: sympy.Sum | sympy.Product, indices: Mapping[Expr, int]
    ) -> arb:
        body, (index, first, last) = outermost(operator)
        numbers = range(self.whole(first, indices), self.whole(last, indices) + 1)
        terms = [self.value(body, {**indices, index: number}) for number in numbers]
        is_a_sum = isinstance(operator, sympy.Sum)
        return sum(terms, arb(0)) if is_a_sum else math.prod(terms, start=arb(1))

    def _shares(self, level: int) -> list[arb]:
        """Return what each stick takes. Of finitely many, the last takes all."""
        count, top = self.state.species, self.law.top
        if level == 0 and isinstance(top, GivenMasses) and top.are_equal:
            return [arb(1) / (count - k) for k in range(count)]
        free = range(1, count + (top.count is None))
        shares = [arb(self.point.value((STICKS, level, k), "unit")) for k in free]
        return shares + [arb(1)] * (count - len(shares))

    def weights(self, level: int) -> list[arb]:
        """Return the weight of each species at this level, and then the rest."""
        weights, left = [], arb(1)
        for share in self._shares(level):
            weights.append(left * share)
            left *= 1 - share
        return [*weights, left]

    def stretch(self, level: int) -> arb:
        """Return the Jacobian that turns a density of the weights into one of their sticks."""
        free = self.state.species - (self.law.top.count is not None)
        return math.prod(left_before_each(self.weights(level))[:free], start=arb(1))

    def _parameter(self, formula: Expr, number: int) -> arb:
        return self.value(formula, {NUMBER: number})

    def _counts_at_the_top(self) -> list[int]:
        return [*map(sum, zip(*self.state.array(TABLES if self.law.groups else COUNTS)))]

    def _chance_at_the_top(self, counts: Sequence[int], kept: Collection[str]) -> arb:
        if "top" not in kept:
            return self.law.top.chance(counts, self._parameter)
        return math.prod((x**count for x, count in zip(self.weights(0), counts)), start=arb(1))

    def chance(self, kept: Collection[str]) -> arb:
        """Return the chance of one sequence of labels and its seating, given the `kept` weights.

        Those may be of the "top" and of the "groups". The others are integrated out.
        """
        chance = self._chance_at_the_top(self._counts_at_the_top(), kept)
        if (groups := self.law.groups) is None:
            return chance
        for level, row in enumerate(self.state.cells, 1):
            chance *= groups.chance([size for cell in row for size in cell], self._parameter)
            if "groups" in kept:  # The labels then come from the group's own weights.
                counts = [*map(sum, row)]
                own = math.prod((x**n for x, n in zip(self.weights(level), counts)), start=arb(1))
                chance *= own / dirichlet_chance(self._shapes_of_a_group(), counts)
        return chance

    def _shapes_of_a_group(self) -> list[arb]:
        groups = self.law.groups
        if groups is None or groups.discount != 0:
            raise InputError("a group's weights have a density only if it has no discount")
        concentration = self._parameter(groups.concentration, 0)
        return [concentration * weight for weight in self._with_any_rest(0)]

    def _with_any_rest(self, level: int) -> list[arb]:
        return self.weights(level)[: None if self.law.top.count is None else -1]

    def density(self, kept: Collection[str]) -> arb:
        """Return the density of the `kept` weights, before any data."""
        density = arb(1)
        if "top" in kept:
            density *= self.law.top.density(self.weights(0)[:-1], self._parameter)
        for level in range(1, len(self.state.cells) + 1) if "groups" in kept else ():
            density *= dirichlet_density(self._shapes_of_a_group(), self._with_any_rest(level))
        return density

    def moment(self, factors: Sequence[tuple[int, int]], kept: Collection[str]) -> arb:
        """Return the mean of a product of weights, each given by its level and its species.

        It is the chance that further draws, one from each level, are of those species.
        """
        return self._of_draws(factors, kept, Counter(), Counter())

    def _of_draws(
        self,
        draws: Sequence[tuple[int, int]],
        kept: Collection[str],
        seated: Counter[tuple[int, int]],
        opened: Counter[tuple[int, int]],
    ) -> arb:
        """Return the chance that further draws are of the species that they name.

        The earlier ones have been `seated`, and have `opened` tables, in each cell.
        """
        if not draws:
            counts = self._counts_at_the_top()
            more = [*counts]
            for (_, species), tables in opened.items():
                more[species - 1] += tables
            return self._chance_at_the_top(more, kept) / self._chance_at_the_top(counts, kept)
        cell, later = draws[0], draws[1:]
        one = Counter([cell])
        if cell[0] == 0:
            return self._of_draws(later, kept, seated, opened + one)

        def total(name: str, added: Counter[tuple[int, int]], species: int | None) -> int:
            own = (n for (j, k), n in added.items() if j == cell[0] and species in (None, k))
            return (self.state.entry(name, [cell[0], species]) or 0) + sum(own)

        assert self.law.groups is not None
        discount = self._parameter(self.law.groups.discount, 0)
        concentration = self._parameter(self.law.groups.concentration, 0)
        old = total(COUNTS, seated, cell[1]) - discount * total(TABLES, opened, cell[1])
        new = concentration + discount * total(TABLES, opened, None)
        chance = old * self._of_draws(later, kept, seated + one, opened)
        chance += new * self._of_draws(later, kept, seated + one, opened + one)
        return chance / (concentration + total(COUNTS, seated, None))

    def tie_in_the_rest(self, draws: int) -> arb:
        """Return the chance that `draws` further draws from the top are of one new species."""
        counts = self._counts_at_the_top()
        chance = self.law.top.chance
        return chance([*counts, draws], self._parameter) / chance(counts, self._parameter)
