"""Marginal likelihoods of the observations in one block, for four conjugate models."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import sympy

from exact_mssp.components.component import Component, constant
from exact_mssp.components.parameters import POSITIVE, POSITIVE_INTEGER, REAL, read_number
from exact_mssp.errors import InputError
from exact_mssp.stored.naming import public


@public
@dataclass(frozen=True)
class BetaBernoulli(Component):
    """Gives the marginal likelihood of a block of zeros and ones.

    It is (a)_s (b)_f / (a + b)_(s + f), for s ones and f zeros with a Beta(a, b) chance of a one.

    >>> em.BetaBernoulli(1, 1)([1, 0, 1])
    1/12
    """

    a: sympy.Expr = constant(POSITIVE, default=1)
    b: sympy.Expr = constant(POSITIVE, default=1)

    def __call__(self, values: Sequence[object]) -> sympy.Expr:
        numbers = [read_number("an observation", value) for value in values]
        if others := [number for number in numbers if number not in (0, 1)]:
            raise InputError(f"an observation is {others[0]}, but must be 0 or 1")
        above = sympy.rf(self.a, numbers.count(1)) * sympy.rf(self.b, numbers.count(0))
        return above / sympy.rf(self.a + self.b, len(numbers))


@public
@dataclass(frozen=True, kw_only=True)
class NormalInverseGamma(Component):
    """Gives the marginal likelihood of a normal block whose mean and variance are unknown.

    Here x ~ N(mu, v), with mu | v ~ N(mean, v / kappa) and 1 / v ~ Gamma(shape, rate).

    The marginal is Gamma(a') / Gamma(shape) x rate^shape / b'^a' x sqrt(kappa / k') / (2 pi)^(n/2),
    where k' = kappa + n, a' = shape + n/2 and b' is the posterior rate.

    >>> em.NormalInverseGamma(mean=0, kappa=1, shape=1, rate=1)([0])
    1/4
    """

    mean: sympy.Expr = constant(REAL, default=0)
    kappa: sympy.Expr = constant(POSITIVE, default=1)
    shape: sympy.Expr = constant(POSITIVE, default=1)
    rate: sympy.Expr = constant(POSITIVE, default=1)

    def __call__(self, values: Sequence[object]) -> sympy.Expr:
        centred = [read_number("an observation", value) - self.mean for value in values]
        half, kappa = sympy.Rational(len(centred), 2), self.kappa + len(centred)
        rate = self.rate + (sum(x**2 for x in centred) - sum(centred) ** 2 / kappa) / 2
        gammas = sympy.gamma(self.shape + half) / sympy.gamma(self.shape)
        rates = self.rate**self.shape / rate ** (self.shape + half)
        return gammas * rates * sympy.sqrt(self.kappa / kappa) / (2 * sympy.pi) ** half


@public
@dataclass(frozen=True, kw_only=True)
class NormalKnownVariance(Component):
    """Gives the marginal likelihood of a normal block whose variance is known.

    Here x ~ N(mu, variance), with mu ~ N(mean, prior_variance), the conjugate prior.

    With v = variance, t = prior_variance and c = x - mean, the marginal of n observations is
    sqrt(v / (v + n t)) / (2 pi v)^(n/2) x exp(-(sum c^2 - t (sum c)^2 / (v + n t)) / (2 v)).

    >>> em.NormalKnownVariance(variance=1, mean=0, prior_variance=1)([2])
    exp(-1)/(2*sqrt(pi))
    """

    variance: sympy.Expr = constant(POSITIVE, default=1)
    mean: sympy.Expr = constant(REAL, default=0)
    prior_variance: sympy.Expr = constant(POSITIVE, default=1)

    def __call__(self, values: Sequence[object]) -> sympy.Expr:
        centred = [read_number("an observation", value) - self.mean for value in values]
        spread = self.variance + len(centred) * self.prior_variance
        squares = sum(x**2 for x in centred) - self.prior_variance * sum(centred) ** 2 / spread
        scale = (2 * sympy.pi * self.variance) ** sympy.Rational(len(centred), 2)
        shrinkage = sympy.sqrt(self.variance / spread)
        return shrinkage * sympy.exp(-squares / (2 * self.variance)) / scale


@public
@dataclass(frozen=True, kw_only=True)
class Categorical(Component):
    """Gives the marginal likelihood of a block of words.

    It is prod (c)_(n_w) / (V c)_n, for n_w observations of word w, with V `categories` of words.

    Their chances are symmetric Dirichlet, as in a topic model. The `concentration` c is that of
    each category, and an observation is any word or number.

    >>> em.Categorical(categories=3, concentration=1)(["cat", "cat", "dog"])
    1/30
    """

    categories: sympy.Expr = constant(POSITIVE_INTEGER)
    concentration: sympy.Expr = constant(POSITIVE, default=1)

    def __call__(self, values: Sequence[Hashable]) -> sympy.Expr:
        counts = Counter(values)
        if len(counts) > self.categories:
            raise InputError(
                f"there are {len(counts)} different observations, but {self.categories} categories"
            )
        above = sympy.Mul(*(sympy.rf(self.concentration, n) for n in counts.values()))
        return above / sympy.rf(self.categories * self.concentration, len(values))


LIKELIHOODS = (BetaBernoulli, Categorical, NormalKnownVariance, NormalInverseGamma)
