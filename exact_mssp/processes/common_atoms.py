"""Common atoms: the groups break their own sticks over one sequence of atoms."""

from __future__ import annotations

import functools
import itertools
import math
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import sympy
from flint import arb

from exact_mssp.arithmetic.base import Arithmetic, Number, Polynomial, RisingFactorial
from exact_mssp.arithmetic.chance import Chance
from exact_mssp.limits import capped_product
from exact_mssp.partitions.classes import columns_within, split_count, splits, ways
from exact_mssp.partitions.counts import Column, Columns, Sizes, row_sums, subtract
from exact_mssp.processes.process import Process
from exact_mssp.quantities.parameters import POSITIVE, Parameter
from exact_mssp.quantities.rule import Rule, memoized

_DEEPEST_RECURSION = 100


class CommonAtoms(Process):
    """Independent GEM(b) weights on one sequence of atoms (Example 7; Denti et al., 2023).

    With row sums r left, a stick takes column t with chance w(t) = prod t_j! (b)_(r_j - t_j) /
    (b + 1)_(r_j). So p(columns) = sum over d of w(column d) p(the others) / (1 - w(0)).

    >>> em.CommonAtoms("beta").tie_across()
    1/(2*beta + 1)
    """

    def __init__(self, concentration: Any) -> None:
        self.concentration = Parameter.read("concentration", concentration, POSITIVE)
        self.arguments = {"concentration": self.concentration}

    def rule(self, arithmetic: Arithmetic) -> Rule:
        return _Rule(arithmetic, arithmetic.number(self.concentration.value))


class _Rule(Rule):
    """The factorials in w telescope, which leaves a sum over the orders of the columns."""

    def __init__(self, arithmetic: Arithmetic, concentration: Number) -> None:
        super().__init__(arithmetic)
        self._concentration = concentration
        self._rising = RisingFactorial(arithmetic, concentration)
        self._orders = {1: arithmetic.one}
        self._primes: dict[Column, int] = {}
        self._mirror: dict[int, int] = {}
        self._last_prime = 1
        self._without = functools.cache(subtract)

    @memoized
    def _odds_of_passing(self, left: Sizes) -> Number:
        """w(0) / (1 - w(0)), where w(0) is the chance that a stick takes nothing."""
        shifted = [self._concentration + size for size in left if size]
        passing = self._concentration ** len(shifted)
        return passing / (self.arithmetic.product(shifted) - passing)

    @memoized
    def _scale(self, sizes: Sizes) -> Number:
        return 1 / self.arithmetic.product(map(self._rising, sizes))

    @memoized
    def _arrangements(self, column: Column) -> int:
        return math.prod(map(math.factorial, column))

    def _prime(self, column: Column) -> int:
        """A multiset of columns is looked up by the product of their primes, which is quick."""
        if column not in self._primes:
            for either in (column, column[::-1]):
                self._last_prime = self._primes[either] = int(sympy.nextprime(self._last_prime))
            one, other = self._primes[column], self._primes[column[::-1]]
            self._mirror |= {one: other, other: one}
        return self._primes[column]

    def _sum_orders(self, columns: Columns, primes: list[int], key: int, left: Sizes) -> Number:
        orders, total = self._orders, self.arithmetic.zero
        for prime in primes:
            if (term := orders.get(key // prime)) is None:
                i = primes.index(prime)
                others = columns[:i] + columns[i + 1 :], primes[:i] + primes[i + 1 :]
                term = self._sum_orders(*others, key // prime, self._without(left, columns[i]))
            total += term
        # The groups are alike, so the matrix with its rows reversed has the same value.
        mirrored = math.prod(map(self._mirror.__getitem__, primes))
        orders[key] = orders[mirrored] = result = total * self._odds_of_passing(left)
        return result

    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        if len(columns) > _DEEPEST_RECURSION:
            for part, _, _ in itertools.islice(splits(columns), 1, None):
                self._orders_of(part, row_sums(part, len(sizes)))
        arrangements = math.prod(map(self._arrangements, columns))
        return self._orders_of(columns, sizes) * (self._scale(sizes) * arrangements)

    def _orders_of(self, columns: Columns, sizes: Sizes) -> Number:
        primes = [*map(self._prime, columns)]
        known = self._orders.get(key := math.prod(primes))
        return self._sum_orders(columns, primes, key, sizes) if known is None else known

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        return 2 * split_count(columns) * len(columns)

    def species_polynomial(self, sizes: Sizes) -> Polynomial:
        samples = capped_product(size + 1 for size in sizes)
        self.require(
            samples**2 * (5 + sum(sizes)) / 2 ** len(sizes),
            sizes,
            "the law of the number of species",
        )
        arithmetic = self.arithmetic
        empty, *larger = reversed(list(columns_within(sizes)))
        orders = {empty: arithmetic.polynomial([arithmetic.one])}
        for left in larger:
            first_stick = arithmetic.polynomial([arithmetic.zero, self._odds_of_passing(left)])
            orders[left] = first_stick * self.mix_polynomials(
                (arithmetic.one * ways(left, t) * self._arrangements(t), orders[subtract(left, t)])
                for t in columns_within(left)
                if any(t)
            )
        return self.mix_polynomials([(self._scale(sizes), orders[sizes])])

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        """Each stick of each group is a Polya urn, of those who stopped and those who passed."""
        labels = []
        for size in sizes:
            stopped: Counter[int] = Counter()
            for earlier in range(size):
                stick, reached = 0, earlier
                while not chance.flip((1 + stopped[stick]) / (1 + self._concentration + reached)):
                    stick, reached = stick + 1, reached - stopped[stick]
                stopped[stick] += 1
                labels.append(stick)
        return labels

    def draw_cost(self, sizes: Sizes) -> float:
        return 3 * sum(sizes) * (1 + float(arb(self._concentration)))
