"""How a user's samplers and steps are called, and the generator that they may ask for."""

from __future__ import annotations

import contextlib
import functools
import inspect
import numbers
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from exact_mssp.errors import InputError, unknown_name

_KINDS: dict[str, Callable[[int], Any]] = {
    "Generator": np.random.default_rng,
    "RandomState": np.random.RandomState,
    "Random": random.Random,
}
_NUMBERS = (numbers.Number, np.bool_)
_ASK = (
    "Say which kind rng is: generator=np.random.Generator, np.random.RandomState or random.Random, "
    "or on the command line --generator Generator, RandomState or Random"
)


class _AnyKind(np.random.Generator):
    """Offers the calls of each kind of generator, but for those that differ in two kinds."""

    def __init__(self, seed: int = 0) -> None:
        super().__init__(np.random.PCG64(seed))
        self._plain, self._legacy = random.Random(seed), np.random.RandomState([seed % 2**32, 2])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._plain if hasattr(self._plain, name) else self._legacy, name)

    def randint(self, *arguments: Any, **options: Any) -> Any:
        if len(arguments) == 2 and not options:
            raise InputError(f"randint(a, b) may give b in random, but never in NumPy. {_ASK}")
        is_plain = bool({"a", "b"} & {*options})
        return (self._plain if is_plain else self._legacy).randint(*arguments, **options)

    def choice(self, a: Any, *arguments: Any, **options: Any) -> Any:
        if arguments or options or not isinstance(a, Sequence):
            return super().choice(a, *arguments, **options)
        if _is_changed_by_numpy(a):
            raise InputError(f"NumPy's choice turns {a!r:.60} into an array of one type. {_ASK}")
        return self._plain.choice(a)


def _is_changed_by_numpy(options: Sequence[Any]) -> bool:
    try:
        array = np.array(options)
    except ValueError:  # Only random takes them.
        return False
    return array.ndim > 1 or (array.ndim == 1 and array.tolist() != [*options])


def generator_of(kind: object, seed: int) -> Any:
    """Return a seeded generator. The `kind` is a class or its name, or None if not said."""
    if kind is None:
        return _AnyKind(seed)
    name = str(getattr(kind, "__name__", kind))
    by_lower_case = {own.lower(): maker for own, maker in _KINDS.items()}
    if (maker := by_lower_case.get(name.rpartition(".")[2].lower())) is None:
        raise unknown_name("generator", name, _KINDS)
    return maker(seed)


def with_its_generator(function: Any, arguments: int, rng: Any) -> Callable[..., Any]:
    """Return a function of `arguments` arguments, which passes on `rng` too if it is asked for."""
    try:
        parameters = [*inspect.signature(function).parameters.values()][arguments:]
    except ValueError:  # A compiled function has no signature.
        parameters = []
    gathering = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    needed = [x for x in parameters if x.default is x.empty and x.kind not in gathering]
    if len(needed) > 1:
        takes = "a step takes its state" if arguments else "a sampler takes no argument"
        raise InputError(f"{name_of(function)} has too many arguments: {takes}, and may take rng")
    asked = next(
        (x for x in parameters if x in needed or (x.name == "rng" and x.default is None)), None
    )
    if asked is None:
        return function
    by_name = {} if asked.kind is asked.POSITIONAL_ONLY else {asked.name: rng}

    def with_rng(*given: Any) -> Any:
        return function(*given, **by_name) if by_name else function(*given, rng)

    with_rng.__name__ = name_of(function)
    return with_rng


def first_state(start: Any, rng: Any) -> Any:
    """Return the start, or what it makes if it is a function or a class."""
    is_a_maker = callable(start) and (hasattr(start, "__name__") or hasattr(start, "func"))
    return with_its_generator(start, 0, rng)() if is_a_maker else start


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Start the global generators from the seed, and put them back after the `with` block."""
    plain, legacy = random.getstate(), np.random.get_state()
    # Each has a stream of its own, and neither has that of `rng`.
    random.seed(f"global {seed}")
    np.random.seed([seed % 2**32, 1])
    try:
        yield
    finally:
        random.setstate(plain)
        np.random.set_state(legacy)


def name_of(function: object) -> str:
    inner = function.func if isinstance(function, functools.partial) else function
    return str(getattr(inner, "__name__", type(inner).__name__))


def next_state(update: Any, state: Any) -> Any:
    """Return the state after an update.

    An update that gives None, or only a number, has changed its state in place.
    """
    after = getattr(update, "as_a_step", update)(state)
    is_a_number = isinstance(after, _NUMBERS) and not isinstance(state, _NUMBERS)
    return state if after is None or is_a_number else after
