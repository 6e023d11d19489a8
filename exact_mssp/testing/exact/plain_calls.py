"""The draws of `random.Random`, as choices. Its other discrete draws are made of these."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from exact_mssp.testing.exact.choices import RandomChoices
from exact_mssp.testing.exact.uniform import UniformDraw


def _choices(
    choices: RandomChoices,
    like: Any,
    population: Any,
    weights: Any = None,
    *,
    cum_weights: Any = None,
    k: int = 1,
) -> list[Any]:
    if cum_weights is not None:
        weights = [b - a for a, b in itertools.pairwise([0, *cum_weights])]
        choices.observed.loses_small_chances = True
    if weights is None:
        return [population[choices.any_of(len(population))] for _ in range(k)]
    return [population[choices.weighted(weights)] for _ in range(k)]


def _sample(
    choices: RandomChoices, like: Any, population: Any, k: int, *, counts: Any = None
) -> Any:
    if counts is not None:
        population = [x for x, count in zip(population, counts) for _ in range(count)]
    return [population[i] for i in choices.without_replacement([1] * len(population), k)]


# By name, as for NumPy.
IMITATIONS: dict[str, Callable[..., Any]] = {
    "random": lambda choices, like: UniformDraw.draw(choices),
    "_randbelow": lambda choices, like, n: choices.any_of(n),
    "getrandbits": lambda choices, like, k: choices.any_of(2**k),
    "choices": _choices,
    "sample": _sample,
    "binomialvariate": lambda choices, like, n=1, p=0.5: choices.binomial(n, float(p), 1.0 - p),
}
MADE_OF_THESE = ("choice", "randint", "randrange", "shuffle", "uniform")
