"""Prior distributions for parameters."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import sympy
from flint import arb

from exact_mssp.arithmetic.enclosure import enclose
from exact_mssp.arithmetic.random_source import RandomSource
from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.arithmetic.special import LargeGamma, LargePower
from exact_mssp.components.component import Component, argument, constant, parameter
from exact_mssp.components.parameters import (
    POSITIVE,
    PROBABILITY,
    REAL,
    Domain,
    Parameter,
    read_number,
)
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import is_list
from exact_mssp.printing.expressions import to_text
from exact_mssp.stored.naming import public

_NEAR = sympy.Rational(1, 10**12)


class Prior(Component, ABC):
    """A `Prior` is a distribution for one parameter. Different parameters are independent."""

    def pieces(self) -> list[tuple[sympy.Expr, Prior]]:
        """Return the prior as a mixture of point masses and distributions, with their weights."""
        return [(sympy.S.One, self)]

    @abstractmethod
    def extremes(self) -> list[sympy.Expr]:
        """Return values that the prior takes, at or very near the ends of its support."""

    @abstractmethod
    def draw(self, source: RandomSource) -> arb:
        """Return a ball around an exact draw."""


class Distribution(Prior):
    """A `Distribution` is a prior with infinitely many values, from `lower` to `upper`."""

    lower: sympy.Expr
    upper: sympy.Expr

    @abstractmethod
    def moment(self, order: int) -> sympy.Expr: ...

    @abstractmethod
    def mean_of(self, function: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
        """Return the integral or the sum that gives the mean of a function of x."""


class ContinuousPrior(Distribution):
    """A `ContinuousPrior` is a prior that has a density."""

    @abstractmethod
    def density(self, x: sympy.Symbol) -> sympy.Expr: ...

    def mean_of(self, function: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
        return Quadrature(function * self.density(x), (x, self.lower, self.upper))

    def extremes(self) -> list[sympy.Expr]:
        if self.upper.is_infinite:
            return [self.lower + _NEAR, 1 / _NEAR]
        margin = (self.upper - self.lower) * _NEAR
        return [self.lower + margin, self.upper - margin]


@public
@dataclass(frozen=True)
class Gamma(ContinuousPrior):
    """This prior has density proportional to x^(shape - 1) exp(-rate x), and mean shape / rate.

    >>> em.process("DP", alpha=em.Gamma(1, 1)).tie_within(digits=6)
    0.596347
    """

    shape: sympy.Expr = parameter(POSITIVE)
    rate: sympy.Expr = parameter(POSITIVE)

    lower, upper = sympy.S.Zero, sympy.oo

    def density(self, x: sympy.Symbol) -> sympy.Expr:
        shape, rate = self.shape, self.rate
        front = LargePower(rate, shape) / LargeGamma(shape)
        return front * x ** (shape - 1) * sympy.exp(-rate * x)

    def moment(self, order: int) -> sympy.Expr:
        return sympy.rf(self.shape, order) / self.rate**order

    def draw(self, source: RandomSource) -> arb:
        return source.gamma(enclose(self.shape)) / enclose(self.rate)


@public
@dataclass(frozen=True)
class Exponential(Gamma):
    """This prior has density rate exp(-rate x), which is Gamma(1, rate).

    >>> em.process("DP", alpha=em.Exponential(1)).tie_within(digits=6)
    0.596347
    """

    shape: ClassVar[sympy.Expr] = sympy.S.One  # type: ignore[misc]


@public
@dataclass(frozen=True)
class LogNormal(ContinuousPrior):
    """This prior is exp(mu + sigma Z) for a standard normal Z, so sigma is a standard deviation.

    >>> em.process("DP", alpha=em.LogNormal(0, 1)).tie_within(digits=6)
    0.500000
    """

    mu: sympy.Expr = parameter(REAL)
    sigma: sympy.Expr = parameter(POSITIVE)

    lower, upper = sympy.S.Zero, sympy.oo

    def density(self, x: sympy.Symbol) -> sympy.Expr:
        bell = sympy.exp(-((sympy.log(x) - self.mu) ** 2) / (2 * self.sigma**2))
        return bell / (x * self.sigma * sympy.sqrt(2 * sympy.pi))

    def moment(self, order: int) -> sympy.Expr:
        return sympy.exp(order * self.mu + (order * self.sigma) ** 2 / 2)

    def draw(self, source: RandomSource) -> arb:
        return (enclose(self.mu) + enclose(self.sigma) * source.normal()).exp()


@public
@dataclass(frozen=True)
class Beta(ContinuousPrior):
    """This prior has density proportional to x^(a - 1) (1 - x)^(b - 1) on (0, 1).

    >>> em.process("PY", sigma=em.Beta(1, 3), alpha=1).tie_within()
    3/8
    """

    a: sympy.Expr = parameter(POSITIVE)
    b: sympy.Expr = parameter(POSITIVE)

    lower, upper = sympy.S.Zero, sympy.S.One

    def density(self, x: sympy.Symbol) -> sympy.Expr:
        a, b = self.a, self.b
        front = LargeGamma(a + b) / (LargeGamma(a) * LargeGamma(b))
        return front * x ** (a - 1) * (1 - x) ** (b - 1)

    def moment(self, order: int) -> sympy.Expr:
        return sympy.rf(self.a, order) / sympy.rf(self.a + self.b, order)

    def draw(self, source: RandomSource) -> arb:
        left, right = (source.gamma(enclose(shape)) for shape in (self.a, self.b))
        return 1 / (1 + right / left)


@public
@dataclass(frozen=True)
class Uniform(ContinuousPrior):
    """This prior has density 1 / (upper - lower) between `lower` and `upper`.

    >>> em.process("+DP", epsilon=em.Uniform(0, 1), alpha_0=1).tie_across()
    1/8
    """

    lower: sympy.Expr = constant(REAL, default=0)
    upper: sympy.Expr = constant(REAL, default=1)

    def conditions(self) -> list[Parameter]:
        return [Parameter("upper", self.upper, Domain(self.lower))]

    def density(self, x: sympy.Symbol) -> sympy.Expr:
        return 1 / (self.upper - self.lower)

    def moment(self, order: int) -> sympy.Expr:
        area = (self.upper ** (order + 1) - self.lower ** (order + 1)) / (order + 1)
        return area / (self.upper - self.lower)

    def draw(self, source: RandomSource) -> arb:
        return enclose(self.lower) + enclose(self.upper - self.lower) * source.uniform()


@public
@dataclass(frozen=True)
class PointMass(Prior):
    """This prior puts all its mass at one value, and serves as a part of a `Mixture`.

    >>> em.process("DP", alpha=em.PointMass(3)).tie_within()
    1/4
    """

    value: sympy.Expr = constant(REAL)

    def extremes(self) -> list[sympy.Expr]:
        return [self.value]

    def draw(self, source: RandomSource) -> arb:
        return enclose(self.value)


def _read_mixture(given: Any, name: str) -> list[tuple[sympy.Expr, Prior]]:
    pairs: list[Any] = list(given) if is_list(given) else [None]
    pairs = [list(pair) if is_list(pair) else [] for pair in pairs]
    if not all(len(pair) == 2 for pair in pairs):
        raise InputError("a mixture takes a list of pairs (weight, prior)")
    weighted = [
        (read_number("weight", w, PROBABILITY), p if isinstance(p, Prior) else PointMass(p))
        for w, p in pairs
    ]
    if (total := sympy.Add(*(weight for weight, _ in weighted))) != 1:
        raise InputError(f"a mixture's weights total {to_text(total)}, but must total 1")
    return weighted


@public
@dataclass(frozen=True)
class Mixture(Prior):
    """This prior is the sum of weight x prior over a list of pairs.

    A number stands for its point mass.

    >>> em.process("DP", alpha=em.Mixture([("1/2", 1), ("1/2", 3)])).tie_within()
    3/8
    """

    weighted: Sequence[tuple[Any, Any]] = argument(_read_mixture)

    def pieces(self) -> list[tuple[sympy.Expr, Prior]]:
        return [(w * v, piece) for w, prior in self.weighted if w for v, piece in prior.pieces()]

    def extremes(self) -> list[sympy.Expr]:
        return [value for _, piece in self.pieces() for value in piece.extremes()]

    def draw(self, source: RandomSource) -> arb:
        index = source.choose(enclose(weight) for weight, _ in self.weighted)
        return self.weighted[index][1].draw(source)
