"""Marginal likelihoods of the observations in one block, for two conjugate models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy

from exact_mssp.errors import InputError
from exact_mssp.quantities.parameters import POSITIVE, read_number


class BetaBernoulli:
    """(a)_s (b)_f / (a + b)_(s + f), for s ones and f zeros with a Beta(a, b) chance of a one.

    >>> em.BetaBernoulli(1, 1)([1, 0, 1])
    1/12
    """

    def __init__(self, a: Any = 1, b: Any = 1) -> None:
        self._a, self._b = read_number("a", a, POSITIVE), read_number("b", b, POSITIVE)

    def __call__(self, values: Sequence[Any]) -> sympy.Expr:
        numbers = [read_number("an observation", value) for value in values]
        if others := [number for number in numbers if number not in (0, 1)]:
            raise InputError(f"an observation is {others[0]}, but must be 0 or 1")
        above = sympy.rf(self._a, numbers.count(1)) * sympy.rf(self._b, numbers.count(0))
        return above / sympy.rf(self._a + self._b, len(numbers))


class NormalInverseGamma:
    """x ~ N(mu, v), with mu | v ~ N(mean, v / kappa) and 1 / v ~ Gamma(shape, rate).

    The marginal is Gamma(a') / Gamma(shape) x rate^shape / b'^a' x sqrt(kappa / k') / (2 pi)^(n/2),
    where k' = kappa + n, a' = shape + n/2 and b' is the posterior rate.

    >>> em.NormalInverseGamma(mean=0, kappa=1, shape=1, rate=1)([0])
    1/4
    """

    def __init__(self, *, mean: Any = 0, kappa: Any = 1, shape: Any = 1, rate: Any = 1) -> None:
        self._mean, self._kappa = read_number("mean", mean), read_number("kappa", kappa, POSITIVE)
        self._shape = read_number("shape", shape, POSITIVE)
        self._rate = read_number("rate", rate, POSITIVE)

    def __call__(self, values: Sequence[Any]) -> sympy.Expr:
        centred = [read_number("an observation", value) - self._mean for value in values]
        half, kappa = sympy.Rational(len(centred), 2), self._kappa + len(centred)
        rate = self._rate + (sum(x**2 for x in centred) - sum(centred) ** 2 / kappa) / 2
        gammas = sympy.gamma(self._shape + half) / sympy.gamma(self._shape)
        rates = self._rate**self._shape / rate ** (self._shape + half)
        return gammas * rates * sympy.sqrt(self._kappa / kappa) / (2 * sympy.pi) ** half
