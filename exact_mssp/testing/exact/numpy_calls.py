"""The discrete and the uniform draws of NumPy's `Generator` and `RandomState`, as choices.

The real call is made first, on a spare generator. It raises NumPy's own errors, and its result is
`like` the one that is wanted, in type and in shape.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from exact_mssp.testing.exact.choices import RandomChoices
from exact_mssp.testing.exact.uniform import UniformDraw

# What the others leave to the last chance is taken for that chance, if only rounding parts them.
_ROUNDING = 1e-14


def _each(like: Any, draw: Callable[..., Any], *arguments: Any, dtype: Any = None) -> Any:
    """Return one draw or an array of them, with the arguments broadcast."""
    if not isinstance(like, np.ndarray):
        value = draw(*arguments)
        return value if dtype else type(like)(value)
    values = np.empty(like.shape, dtype or like.dtype)
    spread = [np.broadcast_to(each, like.shape) for each in arguments]
    for place in np.ndindex(like.shape):
        values[place] = draw(*(each[place] for each in spread))
    return values


def _random(choices: RandomChoices, like: Any, *arguments: Any, out: Any = None, **_: Any) -> Any:
    if out is not None or any(each is like for each in arguments):
        choices.carry("an array of uniform draws")
        return like
    return _each(like, lambda: UniformDraw.draw(choices), dtype=object)


def _uniform(
    choices: RandomChoices, like: Any, low: Any = 0.0, high: Any = 1.0, size: Any = None
) -> Any:
    return _each(
        like, lambda a, b: UniformDraw.draw(choices) * (b - a) + a, low, high, dtype=object
    )


def _integers(
    choices: RandomChoices,
    like: Any,
    low: Any,
    high: Any = None,
    size: Any = None,
    dtype: Any = None,
    endpoint: bool = False,
) -> Any:
    ends = (0, low) if high is None else (low, high)
    return _each(like, lambda a, b: int(a) + choices.any_of(int(b) - int(a) + endpoint), *ends)


def _binomial(choices: RandomChoices, like: Any, n: Any, p: Any, size: Any = None) -> Any:
    return _each(like, lambda n, p: choices.binomial(int(n), float(p), 1 - float(p)), n, p)


def _multinomial(choices: RandomChoices, like: Any, n: Any, pvals: Any, size: Any = None) -> Any:
    counts = np.empty_like(like)
    trials = np.broadcast_to(n, like.shape[:-1])
    chances = np.broadcast_to(np.asarray(pvals, float), like.shape)
    for place in np.ndindex(trials.shape):
        *first, last = chances[place].tolist()
        left = 1 - math.fsum(first)
        weights = [*first, last if abs(left - last) < _ROUNDING else max(left, 0.0)]
        counts[place] = choices.multinomial(int(trials[place]), weights)
    return counts


def _choice(
    choices: RandomChoices,
    like: Any,
    a: Any,
    size: Any = None,
    replace: bool = True,
    p: Any = None,
    axis: int = 0,
    shuffle: bool = True,
) -> Any:
    options = np.asarray(a)
    count = options.shape[axis] if options.ndim else int(options)
    draws = 1 if size is None else int(np.prod(size))
    if replace:
        places = [choices.any_of(count) if p is None else choices.weighted(p) for _ in range(draws)]
    elif p is None and not shuffle:
        places = _in_floyds_order(choices, count, draws)
    else:
        places = choices.without_replacement([1] * count if p is None else p, draws)
    taken = places[0] if size is None else np.array(places, int).reshape(size)
    if options.ndim:
        taken = options.take(taken, axis)
    if isinstance(like, np.ndarray) and size is not None:
        return np.asarray(taken, like.dtype)
    return taken if options.ndim else type(like)(taken)


def _in_floyds_order(choices: RandomChoices, count: int, draws: int) -> list[int]:
    """Choose distinct places by Floyd's method, which makes sets alike but not their orders."""
    taken: list[int] = []
    for last in range(count - draws, count):
        drawn = choices.any_of(last + 1)
        taken.append(last if drawn in taken else drawn)
    return taken


def _permutation(choices: RandomChoices, like: Any, x: Any, axis: int = 0) -> Any:
    items = np.asarray(x) if np.ndim(x) else np.arange(x, dtype=like.dtype)
    return items.take(choices.order(items.shape[axis]), axis)


def _shuffle(choices: RandomChoices, like: None, x: Any, axis: int = 0) -> None:
    if isinstance(x, np.ndarray):
        x[...] = x.take(choices.order(x.shape[axis]), axis)
        return
    for place, item in enumerate([x[i] for i in choices.order(len(x))]):
        x[place] = item


def _permuted(
    choices: RandomChoices, like: Any, x: Any, *, axis: Any = None, out: Any = None
) -> Any:
    items = np.array(x, order="C")
    rows = items.reshape(-1) if axis is None else np.moveaxis(items, axis, -1)
    for place in np.ndindex(rows.shape[:-1]):
        _shuffle(choices, None, rows[place])
    if out is None:
        return items
    out[...] = items
    return out


# By name. Any other draw is carried.
IMITATIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("random", "random_sample", "rand"), _random),
    **dict.fromkeys(("integers", "randint"), _integers),
    "uniform": _uniform,
    "binomial": _binomial,
    "multinomial": _multinomial,
    "choice": _choice,
    "permutation": _permutation,
    "shuffle": _shuffle,
    "permuted": _permuted,
}
# These change an argument, so the real call gets a copy.
IN_PLACE = ("shuffle", "permuted")
