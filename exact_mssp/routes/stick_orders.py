"""Computes the common atoms model: the factorials in w telescope, to a sum over column orders."""

import functools
import itertools
import math
from typing import Generic

import sympy

from exact_mssp.arithmetic.field import Field, Polynomial, T, memoized, remembered, rising_factorial
from exact_mssp.models.common_atoms import CommonAtoms
from exact_mssp.partitions.classes import columns_within, splits, ways
from exact_mssp.partitions.counts import Column, Columns, Sizes, row_sums, subtract
from exact_mssp.running.budget import spend
from exact_mssp.solving.solver import Peppf, Solver, Task, route

_DEEPEST_RECURSION = 40


class _Orders(Generic[T]):
    def __init__(self, model: CommonAtoms, field: Field[T]) -> None:
        self._field, self._concentration = field, field.number(model.concentration)
        self._rising = rising_factorial(model.concentration, 1, field)
        self._orders = {1: field.one}
        self._primes: dict[Column, int] = {}
        self._mirror: dict[int, int] = {}
        self._last_prime = 1
        self._without = functools.cache(subtract)

    @memoized
    def odds_of_passing(self, left: Sizes) -> T:
        """Return w(0) / (1 - w(0)), where w(0) is the chance that a stick takes nothing."""
        shifted = [self._concentration + size for size in left if size]
        passing = self._concentration ** len(shifted)
        return passing / (self._field.product(shifted) - passing)

    @memoized
    def scale(self, sizes: Sizes) -> T:
        return 1 / self._field.product(map(self._rising, sizes))

    @memoized
    def arrangements(self, column: Column) -> int:
        return math.prod(map(math.factorial, column))

    def _prime(self, column: Column) -> int:
        """Return a column's prime. A multiset of columns is quick to find by their product."""
        if column not in self._primes:
            for either in (column, column[::-1]):
                self._last_prime = self._primes[either] = int(sympy.nextprime(self._last_prime))
            one, other = self._primes[column], self._primes[column[::-1]]
            self._mirror |= {one: other, other: one}
        return self._primes[column]

    def _sum_orders(self, columns: Columns, primes: list[int], key: int, left: Sizes) -> T:
        spend(len(primes))
        orders, total = self._orders, self._field.zero
        for prime in primes:
            if (term := orders.get(key // prime)) is None:
                i = primes.index(prime)
                others = columns[:i] + columns[i + 1 :], primes[:i] + primes[i + 1 :]
                term = self._sum_orders(*others, key // prime, self._without(left, columns[i]))
            total += term
        # The groups are alike, so the matrix with its rows reversed has the same value.
        mirrored = math.prod(map(self._mirror.__getitem__, primes))
        orders[key] = orders[mirrored] = result = total * self.odds_of_passing(left)
        return result

    def probability(self, columns: Columns, sizes: Sizes) -> T:
        if (
            len(columns) > _DEEPEST_RECURSION
        ):  # From the smallest set up, and refused if they are many.
            for part, _, _ in itertools.islice(splits(columns), 1, None):
                self._orders_of(part, row_sums(part, len(sizes)))
        orderings = math.prod(map(self.arrangements, columns))
        return self._orders_of(columns, sizes) * (self.scale(sizes) * orderings)

    def _orders_of(self, columns: Columns, sizes: Sizes) -> T:
        primes = [*map(self._prime, columns)]
        known = self._orders.get(key := math.prod(primes))
        return self._sum_orders(columns, primes, key, sizes) if known is None else known


_orders = remembered(_Orders)


@route(Task.PEPPF, CommonAtoms)
def by_orders_of_columns(model: CommonAtoms, sizes: Sizes, solver: Solver[T]) -> Peppf[T]:
    return functools.partial(_orders(model, solver.field).probability, sizes=sizes)


@route(
    Task.SPECIES_COUNT,
    CommonAtoms,
    operations=lambda *n: math.prod(k * k / 2 + 1 for k in n) * sum(n),
)
def by_first_stick(model: CommonAtoms, sizes: Sizes, solver: Solver[T]) -> Polynomial[T]:
    field, sticks = solver.field, _orders(model, solver.field)
    empty, *larger = reversed(list(columns_within(sizes)))
    orders = {empty: field.polynomial([field.one])}
    for left in larger:
        first_stick = field.polynomial([field.zero, sticks.odds_of_passing(left)])
        orders[left] = first_stick * field.mixture(
            (field.one * ways(left, t) * sticks.arrangements(t), orders[subtract(left, t)])
            for t in columns_within(left)
            if any(t)
        )
    return field.mixture([(sticks.scale(sizes), orders[sizes])])
