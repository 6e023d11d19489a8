"""The budget of one computation: what is refused at once, and what is counted as it is done.

Whatever picks between two ways to answer goes by counted steps, so that it picks the same on every
machine. The clock and the memory are left to `watchdog`.
"""

import gc
import math
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from exact_mssp.errors import InputError, LimitError, OverrunError
from exact_mssp.running.watchdog import WorkLimits, watched

Result = TypeVar("Result")

# An estimate is for the worst case, and pieces of one computation share most of their work.
_SHARE_OF_ESTIMATE_COUNTED = 0.1


@dataclass(eq=False)
class _Allowance:
    steps_left: float
    bytes_left: float
    picks_the_answer: bool


class _SpentError(Exception):
    """Says that an attempt has spent its allowance.

    It is no `LimitError`, so that it passes every handler up to the attempt that it ends.
    """


class RefusedError(Exception):
    """Work is past the limit that `refusing_past` set."""


_DEFAULT_LIMITS = WorkLimits()
_limits = ContextVar("limits", default=_DEFAULT_LIMITS)
_largest_piece = ContextVar("largest piece of work", default=math.inf)
_allowances: ContextVar[tuple[_Allowance, ...]] = ContextVar("allowances", default=())
current_limits = _limits.get


@contextmanager
def work_limit(steps: float | None = None, *, gigabytes: float | None = None) -> Iterator[None]:
    """Set what one computation may take. A step is a microsecond of processor time.

    >>> with em.work_limit(100):
    ...     em.DP(1).law(10)
    Traceback (most recent call last):
    exact_mssp.LimitError: ... needs about ... steps; the limit is 100...
    """
    given = {"steps": steps, "gigabytes": gigabytes}
    limits = current_limits()._replace(**{k: v for k, v in given.items() if v is not None})
    for unit, limit in limits._asdict().items():
        if not limit > 0:
            raise InputError(f"the limit is {limit} {unit}, but must be positive")
    with _setting(_limits, limits):
        yield


def within_budget(work: str, compute: Callable[[], Result]) -> Result:
    """Return the result of `compute`, or raise `OverrunError` if it overruns time or memory."""
    return watched(work, current_limits(), compute)


def require(steps: float, work: str, advice: str = "", memory: float = 0) -> None:
    """Count the `steps` that `work` plainly takes; refuse it if they or its bytes are too many."""
    limits = current_limits()
    if steps > _largest_piece.get():
        raise RefusedError
    _check_allowances(steps, memory)
    spend(steps * _SHARE_OF_ESTIMATE_COUNTED)
    if steps > limits.steps:
        needed = f"about {steps:.1e}" if steps < 1e99 else "over 1e+99"
        raise LimitError(limits.on_steps(work, needed, advice))
    if memory > 1e9 * limits.gigabytes:
        raise LimitError(limits.on_memory(work))


def spend(steps: float, memory: float = 0) -> None:
    """Count work, and the bytes that it will take, against every `attempt` that is under way."""
    if allowances := _allowances.get():
        _check_allowances(steps, memory)
        for allowance in allowances:
            allowance.steps_left -= steps
            allowance.bytes_left -= memory


def _check_allowances(steps: float, memory: float) -> None:
    # The innermost first: those around it may have another way to go on.
    for allowance in reversed(_allowances.get()):
        if steps > allowance.steps_left or memory > allowance.bytes_left:
            raise _SpentError(allowance)


def attempt(
    steps: float,
    compute: Callable[[], Result],
    picks_the_answer: bool = True,
    memory: float = math.inf,
) -> Result | None:
    """Return the result of `compute`, or None if it is refused or its work passes `steps`.

    Only counted work is charged. The attempt also ends before it has taken more bytes than
    `memory`, whether or not it has freed them.

    If the outcome `picks_the_answer`, nothing is reused from earlier work, which would lower the
    count. Otherwise it only picks a route, and the answer is the same either way.
    """
    own = _Allowance(steps, memory, picks_the_answer)
    try:
        with _setting(_allowances, (*_allowances.get(), own)):
            return compute()
    except _SpentError as error:
        if error.args[0] is not own:
            raise
    except OverrunError:
        raise
    except LimitError:
        pass
    return None


def refusing_past(steps: float) -> AbstractContextManager[None]:
    """Return a context in which a piece of work plainly past `steps` raises `RefusedError`."""
    return _setting(_largest_piece, steps)


def reuse_key() -> Hashable:
    """Return a key for the current limits and thread, under which results may be reused.

    Then what is refused does not depend on what was asked before, and threads share no solver.
    """
    counting = tuple(each for each in _allowances.get() if each.picks_the_answer)
    return current_limits(), _largest_piece.get(), counting, threading.get_ident()


@contextmanager
def _setting(variable: ContextVar[Result], value: Result) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector for the length of a `with` block.

    While very many lasting objects are made, Python would look through them again and again.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def capped(count: float) -> float:
    """Return a count as a float that can be multiplied further without overflow."""
    return float(min(count, 1e100))
