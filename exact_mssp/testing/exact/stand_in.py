"""What stands in for `rng`: the discrete calls of NumPy's `Generator` and of `random.Random`."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from exact_mssp.errors import InputError
from exact_mssp.partitions.branches import Choose
from exact_mssp.testing.exact.uniform import MOST_OPTIONS, USE_AN_AUDIT, Uniform

# How far from 1 NumPy lets chances total.
_TOLERANCE_OF_NUMPY = 1.5e-8
_ENDLESS = ("poisson", "geometric", "negative_binomial", "zipf", "logseries")


class _Calls:
    def __init__(self) -> None:
        self.choose: Choose

    def _weighted(self, weights: Any) -> int:
        listed = weights.tolist() if isinstance(weights, np.ndarray) else [*map(float, weights)]
        total = sum(listed)
        if not 0 < total < math.inf or min(listed) < 0:
            raise ValueError(f"the weights {listed} must be finite, at least 0, and not all 0")
        return self.choose([weight / total for weight in listed])

    def _any_of(self, count: int) -> int:
        if count > MOST_OPTIONS:
            raise InputError(
                f"it draws one of {count} numbers, which are too many to try. If that is a seed, "
                f"pass the rng itself on; or else {USE_AN_AUDIT}"
            )
        if count < 1:
            raise ValueError("there is nothing to choose from")
        return self.choose((1 / count,) * count)

    def _without_replacement(self, weights: Sequence[float], count: int) -> list[int]:
        left, taken = list(weights), []
        for _ in range(count):
            taken.append(self._weighted(left))
            left[taken[-1]] = 0
        return taken

    def random(self, size: Any = None) -> Any:
        return _each(lambda: Uniform.draw(self.choose), size, dtype=object)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return _each(lambda a, b: self.random() * (b - a) + a, size, low, high, dtype=object)

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: bool = False
    ) -> Any:
        ends = (0, low) if high is None else (low, high)
        return _each(
            lambda a, b: int(a) + self._any_of(int(b - a) + endpoint), size, *ends, dtype=dtype
        )

    def randrange(self, *bounds: int) -> int:
        return int(self.choice(range(*bounds)))

    def randint(self, a: int, b: Any = None, size: Any = None) -> int:
        if b is None or size is not None:
            raise InputError("randint is that of random.Random, with both ends; call rng.integers")
        return self.randrange(a, b + 1)

    def getrandbits(self, k: int) -> int:
        return self._any_of(2**k)

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        options = range(a) if isinstance(a, (int, np.integer)) else a
        if p is not None and (len(p) != len(options) or not abs(sum(p) - 1) < _TOLERANCE_OF_NUMPY):
            raise ValueError(f"the chances {list(p)} must total 1, with one for each option")

        def one() -> int:
            return self._any_of(len(options)) if p is None else self._weighted(p)

        if size is None:
            return options[one()]
        if replace:
            return np.asarray(options)[_each(one, size)]
        weights = [1.0] * len(options) if p is None else p
        places = self._without_replacement(weights, int(np.prod(size)))
        return np.asarray(options)[np.array(places, int).reshape(size)]

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        if cum_weights is not None:
            weights = [b - a for a, b in itertools.pairwise([0, *cum_weights])]
        weights = [1] * len(population) if weights is None else list(weights)
        if len(weights) != len(population):
            raise ValueError("the number of weights does not match the population")
        return [population[self._weighted(weights)] for _ in range(k)]

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        if counts is not None:
            population = [x for x, count in zip(population, counts) for _ in range(count)]
        return [population[i] for i in self._without_replacement([1.0] * len(population), k)]

    def permutation(self, x: Any) -> Any:
        items = np.arange(x) if isinstance(x, (int, np.integer)) else np.asarray(x)
        return items[self.sample(range(len(items)), len(items))]

    def shuffle(self, x: Any) -> None:
        x[:] = self.permutation(x) if isinstance(x, np.ndarray) else self.sample(list(x), len(x))

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        def one(count: int, chance: float) -> int:
            if not 0 <= chance <= 1:
                raise ValueError(f"the chance {chance} must be between 0 and 1")
            terms = (
                (math.comb(count, i), chance**i, (1 - chance) ** (count - i))
                for i in range(count + 1)
            )
            return self._weighted(map(math.prod, terms))

        return _each(one, size, n, p)

    def multinomial(self, n: int, pvals: Any, size: Any = None) -> Any:
        """As in NumPy, the last outcome takes what the others leave."""
        *first, last = map(float, pvals)
        left = 1 - math.fsum(first)
        if left < -_TOLERANCE_OF_NUMPY:
            raise ValueError(f"the chances {list(pvals)} total more than 1")
        weights = [*first, last if abs(left - last) < 1e-14 else max(left, 0)]
        shape = () if size is None else np.atleast_1d(size)
        draws = ([self._weighted(weights) for _ in range(n)] for _ in range(math.prod(shape)))
        counts = [np.bincount(np.array(x, int), minlength=len(weights)) for x in draws]
        return np.array(counts).reshape(*shape, len(weights))


def _each(draw: Callable[..., Any], size: Any, *arguments: Any, dtype: Any = int) -> Any:
    """One draw, or an array of them, with the arguments broadcast as NumPy does it."""
    if size is None and not any(isinstance(x, (list, tuple, np.ndarray)) for x in arguments):
        return draw(*arguments)
    shape = np.broadcast_shapes(*map(np.shape, arguments)) if size is None else size
    values = np.empty(shape, dtype)
    spread = [np.broadcast_to(x, values.shape) for x in arguments]
    for place in np.ndindex(values.shape):
        values[place] = draw(*map(operator.itemgetter(place), spread))
    return values


def _refuse(name: str, *arguments: Any, **options: Any) -> NoReturn:
    if name in _ENDLESS:
        advice = "cut it off, and draw it with rng.choice"
        raise InputError(f"rng.{name} has outcomes without end; {advice}, or else {USE_AN_AUDIT}")
    raise InputError(
        f"rng.{name} is continuous, or is no call that an exact check can follow. Fix what it "
        f"draws, or integrate it out; or else {USE_AN_AUDIT}"
    )


class StandIn(_Calls, np.random.Generator):  # type: ignore[misc]
    """A `Generator`, so that code which asks for one takes it. Set `choose` before each run."""

    def __init__(self) -> None:
        np.random.Generator.__init__(self, np.random.PCG64(0))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return functools.partial(_refuse, name)


for _name in {*dir(np.random.Generator)} - {*dir(_Calls)}:
    if not _name.startswith("_"):
        setattr(StandIn, _name, staticmethod(functools.partial(_refuse, _name)))
