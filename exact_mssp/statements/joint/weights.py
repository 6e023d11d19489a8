"""The laws of the weights at the top of a model. Each can keep them, or integrate them out.

`chance` is the mean of the product of the weights, each to the power of its count. `density` is
that of the weights of the species in a state.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sympy
from flint import arb
from sympy import Expr

from exact_mssp.stored.naming import stored

# In a parameter of a law, the number of the weight.
NUMBER = sympy.Dummy("k", integer=True)
# Gives the value of a parameter, for the weight with that number.
Values = Callable[[Expr, int], arb]


def _product(factors: Sequence[arb]) -> arb:
    return math.prod(factors, start=arb(1))


def dirichlet_density(shapes: Sequence[arb], weights: Sequence[arb]) -> arb:
    factors = [x ** (shape - 1) * shape.rgamma() for shape, x in zip(shapes, weights, strict=True)]
    return _product(factors) * sum(shapes, arb(0)).gamma()


def dirichlet_chance(shapes: Sequence[arb], counts: Sequence[int]) -> arb:
    """Return the mean of a product of Dirichlet weights, each to the power of its count.

    The last shape may have no count.
    """
    above = _product([shape.rising(count) for shape, count in zip(shapes, counts)])
    return above / sum(shapes, arb(0)).rising(sum(counts))


def left_before_each(weights: Sequence[arb]) -> list[arb]:
    """Return what the earlier weights leave to each one, and to the rest."""
    left = [arb(1)]
    for weight in weights:
        left.append(left[-1] - weight)
    return left


@stored
@dataclass(frozen=True)
class PitmanYor:
    """Describes Pitman-Yor weights.

    At the top of a model, its species are those that the data have, as they appear.
    """

    discount: Expr
    concentration: Expr
    count = None

    def chance(self, counts: Sequence[int], values: Values) -> arb:
        """Return the EPPF."""
        if not counts:
            return arb(1)
        discount, concentration = values(self.discount, 0), values(self.concentration, 0)
        new = [concentration + i * discount for i in range(1, len(counts))]
        old = [(1 - discount).rising(count - 1) for count in counts]
        return _product([*new, *old]) / (concentration + 1).rising(sum(counts) - 1)

    def density(self, weights: Sequence[arb], values: Values) -> arb:
        """Return the density of the seen species' weights, which are sticks.

        A species' first observation has the chance of all that was left.
        """
        sticks = StickWeights(1 - self.discount, self.concentration + NUMBER * self.discount)
        are_new = _product(left_before_each(weights)[:-1])
        return sticks.density(weights, values) * are_new / _product(weights)


@stored
@dataclass(frozen=True)
class StickWeights:
    """Describes weights in which stick k takes a share that is Beta(taken, left).

    With a `count`, the last stick takes all.
    """

    taken: Expr
    left: Expr
    count: Expr | None = None

    def _shapes(self, species: int, values: Values) -> list[list[arb]]:
        numbers = range(1, species + (self.count is None))
        return [[values(self.taken, k), values(self.left, k)] for k in numbers]

    def chance(self, counts: Sequence[int], values: Values) -> arb:
        shapes = enumerate(self._shapes(len(counts), values))
        return _product([dirichlet_chance(x, [counts[k], sum(counts[k + 1 :])]) for k, x in shapes])

    def density(self, weights: Sequence[arb], values: Values) -> arb:
        each = zip(self._shapes(len(weights), values), weights, left_before_each(weights))
        return _product(
            [dirichlet_density(shapes, [x / left, 1 - x / left]) / left for shapes, x, left in each]
        )


@stored
@dataclass(frozen=True)
class Dirichlet:
    """Describes `count` Dirichlet weights, of which weight k has the parameter `shape`."""

    shape: Expr
    count: Expr

    def chance(self, counts: Sequence[int], values: Values) -> arb:
        return dirichlet_chance([values(self.shape, k + 1) for k in range(len(counts))], counts)

    def density(self, weights: Sequence[arb], values: Values) -> arb:
        return dirichlet_density([values(self.shape, k + 1) for k in range(len(weights))], weights)


@stored
@dataclass(frozen=True)
class GivenMasses:
    """Describes given weights: any masses, or else `count` equal ones if they `are_equal`."""

    count: Expr | None = None
    are_equal: bool = False

    def chance(self, counts: Sequence[int], values: Values) -> arb:
        raise AssertionError("given weights are not integrated out")

    def density(self, weights: Sequence[arb], values: Values) -> arb:
        return arb(1)


Weights = PitmanYor | StickWeights | Dirichlet | GivenMasses
