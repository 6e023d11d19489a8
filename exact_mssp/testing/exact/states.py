"""The states of a user's chain: numbered, told apart by their contents, and copied for each run."""

from __future__ import annotations

import copy
import functools
import inspect
import numbers
import pickle
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from exact_mssp.errors import InputError
from exact_mssp.testing.exact.uniform import USE_AN_AUDIT

MOST_STATES = 4000
# A chain whose largest whole number has broken its record so often is taken to go on for ever.
_MOST_RECORDS = 100
# A sum that is updated in place differs in its last digits with the way that it was reached.
_DIGITS = 11
_PLAIN = (numbers.Number, str, bytes, type)


def contents(state: Any) -> Hashable:
    """Equal for states that hold the same, and in which the same parts are one object."""
    # Each part that could be changed in place, with its number. Keeping it keeps its id.
    seen: dict[int, tuple[int, Any]] = {}

    def of(part: Any) -> Hashable:
        if isinstance(part, (float, np.floating)):
            return round(float(f"{part:.{_DIGITS}g}"), _DIGITS + 2)
        if isinstance(part, np.generic):
            return of(part.item())
        if part is None or isinstance(part, _PLAIN) or inspect.isroutine(part):
            return part
        if type(part) is tuple:
            return tuple(map(of, part))
        if id(part) in seen:
            return f"the same as part {seen[id(part)][0]}"
        if isinstance(part, np.ndarray) and _is_a_view(part, [x for _, x in seen.values()]):
            raise InputError(
                "two arrays in the state share their memory, as z and z[:2] do, and a copy of the "
                f"state would not. Keep one and slice it in the step; or else {USE_AN_AUDIT}"
            )
        seen[id(part)] = len(seen), part
        if type(part) in (set, frozenset):
            return frozenset(map(of, part))
        return tuple(map(of, _parts(part)))

    return of(state)


def _parts(whole: Any) -> Iterable[Any]:
    if isinstance(whole, np.ndarray):
        return whole.shape, *whole.flat
    if type(whole) in (list, dict):
        return whole.items() if isinstance(whole, dict) else whole
    _, arguments, *rest = whole.__reduce_ex__(2)
    return arguments, *(tuple(x) if isinstance(x, Iterator) else x for x in rest)


def _is_a_view(array: Any, others: Iterable[Any]) -> bool:
    return any(isinstance(x, np.ndarray) and np.shares_memory(array, x) for x in others)


def _largest(key: Any) -> int:
    if isinstance(key, (tuple, frozenset)):
        return max(map(_largest, key), default=0)
    return abs(key) if isinstance(key, int) else 0


class States:
    def __init__(self, start: Any) -> None:
        self.sizes: list[int] = []
        self._makers: list[Callable[[], Any]] = []
        self._numbers: dict[Hashable, int] = {}
        self._records = self._record = 0
        self._is_pickled = _can_be_pickled(start)

    def __len__(self) -> int:
        return len(self._makers)

    def fresh(self, number: int) -> Any:
        """A copy, which a step may change in place."""
        return self._makers[number]()

    def number(self, state: Any) -> int:
        if not self._is_pickled:
            return self._number(state, functools.partial(copy.deepcopy, copy.deepcopy(state)))
        # Its bytes are far quicker to find than its contents, but equal states may differ in them.
        # They do not show whether arrays share their memory.
        if (saved := pickle.dumps(state)) not in self._numbers or b"numpy" in saved:
            self._numbers[saved] = self._number(state, functools.partial(pickle.loads, saved))
        return self._numbers[saved]

    def _number(self, state: Any, maker: Callable[[], Any]) -> int:
        if (key := (contents(state),)) not in self._numbers:
            self._numbers[key] = len(self._makers)
            self._makers.append(maker)
            self.sizes.append(_largest(key))
            self._records += self.sizes[-1] > self._record
            self._record = max(self._record, self.sizes[-1])
            self._check_is_finite(state)
        return self._numbers[key]

    def _check_is_finite(self, state: Any) -> None:
        if self._records > _MOST_RECORDS or len(self) > MOST_STATES:
            what = f"over {MOST_STATES} states" if len(self) > MOST_STATES else "states without end"
            raise InputError(
                f"the chain has {what}, such as {state!r:.200}. Number the labels afresh after "
                "each step, keep no counter or trace in the state, and use few observations; "
                f"or else {USE_AN_AUDIT}"
            )


def _can_be_pickled(state: Any) -> bool:
    """A class that is defined inside a function cannot."""
    try:
        pickle.dumps(state)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False
    return True
