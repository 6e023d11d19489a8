"""The states of a user's chain: told apart by their contents or a key, and copied for each run."""

from __future__ import annotations

import copy
import functools
import inspect
import io
import numbers
import pickle
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from exact_mssp.errors import InputError, NeedsAnAuditError
from exact_mssp.testing.exact.following import GENERATORS
from exact_mssp.testing.exact.uniform import UniformDraw

# It makes a copy of one state, which a step may change in place.
Saved = Callable[[], Any]

MOST_STATES = 4000
_MOST_VARIANTS = 200
# A chain whose largest whole number has broken its record so often is taken to go on for ever.
_MOST_RECORDS = 100
# A sum that is updated in place differs in its last digits with the way that it was reached.
_DIGITS = 11
# Where such a sum should be 0, it may be this large.
RESIDUE = 1e-13
_PLAIN = (numbers.Number, str, bytes, type)


class Foreign(ABC):
    """Stands for a value of another language."""

    @abstractmethod
    def parts(self) -> Any:
        """Return all that the value holds, as nested tuples."""


class CoarseKeyError(InputError):
    """Says that two states have one key, but do not act alike."""


def contents(state: Any, residue: float = 0) -> Hashable:
    """Return a key that is equal for states that hold the same and share the same parts.

    A part is shared if it is one object in two places. A float that is smaller than the `residue`
    counts as 0.
    """
    # Each part that could be changed in place, with its number. Keeping it keeps its id.
    seen: dict[int, tuple[int, Any]] = {}

    def of(part: Any) -> Hashable:
        if isinstance(part, (float, np.floating, UniformDraw)):
            number = float(f"{float(part):.{_DIGITS}g}")
            return "nan" if number != number else 0.0 if abs(number) < residue else number
        if isinstance(part, np.generic):
            return of(part.item())
        if isinstance(part, GENERATORS) or isinstance(getattr(part, "__self__", 0), GENERATORS):
            return "a generator"
        if part is None or isinstance(part, _PLAIN) or inspect.isroutine(part):
            return part
        if isinstance(part, Foreign):
            return of(part.parts())
        if type(part) is tuple:
            return tuple(map(of, part))
        if id(part) in seen:
            return f"the same as part {seen[id(part)][0]}"
        if isinstance(part, np.ndarray) and _is_a_view(part, [x for _, x in seen.values()]):
            raise NeedsAnAuditError(
                "two arrays in the state share their memory, as z and z[:2] do, and a copy of the "
                "state would not. Keep one, and slice it in the step"
            )
        seen[id(part)] = len(seen), part
        if type(part) in (set, frozenset):
            return frozenset(map(of, part))
        return tuple(map(of, _parts(part)))

    return of(state)


def _parts(whole: Any) -> Iterable[Any]:
    if isinstance(whole, np.ndarray):
        return whole.shape, *whole.ravel().tolist()
    if type(whole) in (list, dict):
        return whole.items() if isinstance(whole, dict) else whole
    _, arguments, *rest = whole.__reduce_ex__(2)
    return arguments, *(tuple(x) if isinstance(x, Iterator) else x for x in rest)


def _is_a_view(array: np.ndarray, others: Iterable[Any]) -> bool:
    return any(isinstance(x, np.ndarray) and np.shares_memory(array, x) for x in others)


def _largest(key: Any) -> float:
    if isinstance(key, (tuple, frozenset)):
        return max(map(_largest, key), default=0)
    is_whole = isinstance(key, int) or (isinstance(key, float) and key.is_integer())
    return abs(key) if is_whole else 0


class _Saver(pickle.Pickler):
    """Pickles a state, but no generator: a copy would repeat its draws, and is slow to make."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.generators: list[Any] = []
        self.has_views = False

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, GENERATORS):
            self.generators.append(part)
            return _generator_numbered, (len(self.generators) - 1,)
        self.has_views |= isinstance(part, np.ndarray) and isinstance(part.base, np.ndarray)
        return NotImplemented


def _generator_numbered(number: int) -> Any:
    raise AssertionError("the loader puts its own list in the place of this")


class _Loader(pickle.Unpickler):
    def __init__(self, data: bytes, generators: list[Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._generators = generators

    def find_class(self, module: str, name: str) -> Any:
        is_a_generator = (module, name) == (__name__, _generator_numbered.__name__)
        return self._generators.__getitem__ if is_a_generator else super().find_class(module, name)


def _saved(state: Any) -> tuple[Saved, bytes | None]:
    """Return a function that copies the state, and its bytes unless they miss part of it."""
    saver = _Saver(file := io.BytesIO())
    try:
        saver.dump(state)
    except (pickle.PicklingError, AttributeError, TypeError):  # A class inside a function.
        return functools.partial(copy.deepcopy, copy.deepcopy(state)), None
    data, generators = file.getvalue(), saver.generators
    return (lambda: _Loader(data, generators).load()), None if saver.has_views else data


class States:
    """Numbers the states of a chain, so that states with one key have one number.

    The first stands for the others, which are its variants. With no `key`, the key is the contents,
    in which a float below the `residue` counts as 0.
    """

    def __init__(self, key: Callable[[Any], Any] | None, residue: float) -> None:
        self._key, self._residue = key, residue
        self.first: list[Saved] = []
        self.sizes: list[float] = []
        # Those that have not been taken out to be tried, the latest last.
        self.variants: list[deque[Saved]] = []
        self._numbers: dict[Hashable, int] = {}
        self._met: dict[Hashable, int] = {}
        self._records, self._record = 0, 0.0

    def __len__(self) -> int:
        return len(self.first)

    def number(self, state: Any) -> int:
        saved, data = _saved(state)
        if data in self._met:  # Bytes are far quicker to find than contents.
            return self._met[data]
        own = data if self._key and data else (contents(state),)
        if own not in self._met:
            self._met[own] = self._add(state, saved)
        if data:
            self._met[data] = self._met[own]
        return self._met[own]

    def _add(self, state: Any, saved: Saved) -> int:
        key = _plain(self._key(saved())) if self._key else contents(state, self._residue)
        if key in self._numbers:
            self.variants[self._numbers[key]].append(saved)
            return self._numbers[key]
        self._numbers[key] = len(self)
        self.first.append(saved)
        self.variants.append(deque(maxlen=_MOST_VARIANTS))
        self.sizes.append(_largest(key))
        self._records += self.sizes[-1] > self._record
        self._record = max(self._record, self.sizes[-1])
        self._check_is_finite(state)
        return len(self) - 1

    def _check_is_finite(self, state: Any) -> None:
        if self._records > _MOST_RECORDS or len(self) > MOST_STATES:
            what = f"over {MOST_STATES} states" if len(self) > MOST_STATES else "states without end"
            raise NeedsAnAuditError(
                f"the chain has {what}, such as {state!r:.200}. Give a key that leaves out "
                "counters, stale slots and unused draws, and that numbers the labels afresh"
            )


def _plain(key: Any) -> Hashable:
    """Return a key made hashable. Only its values count, and not which of them are one object."""
    if isinstance(key, dict):
        return frozenset(map(_plain, key.items()))
    is_a_list = isinstance(key, (list, tuple, Iterator)) or np.ndim(key) > 0
    return tuple(map(_plain, key)) if is_a_list else contents(key)
