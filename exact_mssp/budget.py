"""The budget of time and memory for one computation.

`require` refuses work whose size is plain before it starts. All else is watched by a thread, which
interrupts it as Ctrl-C would. So the mathematics, SymPy's and a user's included, needs no checks.
"""

import ctypes
import gc
import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

import psutil
from flint import ctx

from exact_mssp.errors import InputError, LimitError

Result = TypeVar("Result")

_SECONDS_PER_STEP = 1e-6
_SECONDS_BETWEEN_LOOKS = 0.05
# Code that catches every exception can swallow an interruption, so it is sent again.
_SECONDS_BETWEEN_INTERRUPTIONS = 2


class Limits(NamedTuple):
    steps: float = 1e8
    gigabytes: float = 2
    # A lower limit for `require` alone, whose refusals are the same on every machine.
    plain_steps: float = math.inf

    def on_steps(self, work: str, needed: str, advice: str = "") -> LimitError:
        return LimitError(
            f"{work} needs {needed} steps; the limit is {self.steps:g}. "
            f"{advice}Raise it with --limit, or em.work_limit(steps)."
        )

    def on_memory(self, work: str) -> LimitError:
        return LimitError(
            f"{work} needs more memory; the limit is {self.gigabytes:g} GB. "
            "Raise it with --memory, or em.work_limit(gigabytes=...)."
        )


DEFAULT_LIMITS = Limits()
_limits = ContextVar("limits", default=DEFAULT_LIMITS)
current_limits = _limits.get


@contextmanager
def work_limit(steps: float | None = None, *, gigabytes: float | None = None) -> Iterator[None]:
    """Set what one computation may take. A step is a microsecond of processor time.

    >>> with em.work_limit(100):
    ...     em.DP(1).law(10)
    Traceback (most recent call last):
    exact_mssp.errors.LimitError: ... needs about ... steps; the limit is 100...
    """
    given = {"steps": steps, "gigabytes": gigabytes}
    limits = current_limits()._replace(**{k: v for k, v in given.items() if v is not None})
    for unit, limit in limits._asdict().items():
        if not limit > 0:
            raise InputError(f"the limit is {limit} {unit}, but must be positive")
    with _limited(limits):
        yield


class RefusedError(Exception):
    """Work is past the limit that `refusing_past` set."""


def refusing_past(steps: float) -> AbstractContextManager[None]:
    """For a choice that must not depend on the machine's speed."""
    return _limited(current_limits()._replace(plain_steps=steps))


@contextmanager
def _limited(limits: Limits) -> Iterator[None]:
    token = _limits.set(limits)
    try:
        yield
    finally:
        _limits.reset(token)


def require(steps: float, work: str, advice: str = "", memory: float = 0) -> None:
    """Refuse `work` that plainly takes more `steps`, or bytes of `memory`, than the limits."""
    limits = current_limits()
    if steps > limits.plain_steps:
        raise RefusedError
    if steps > limits.steps:
        raise limits.on_steps(work, f"about {steps:.1e}" if steps < 1e99 else "over 1e+99", advice)
    if memory > 1e9 * limits.gigabytes:
        raise limits.on_memory(work)


@contextmanager
def collector_paused() -> Iterator[None]:
    """While very many lasting objects are made, Python would look through them again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def capped(count: float) -> float:
    """A count as a float that can be multiplied further without overflow."""
    return float(min(count, 1e100))


def within_budget(work: str, compute: Callable[[], Result]) -> Result:
    """The result of `compute`, or `LimitError` once it overruns."""
    watch, precision = _Watch(work), ctx.prec
    try:
        try:
            _watchdog.add(watch)
            result = compute()
        finally:
            _watchdog.remove(watch)
    except _Interruption:
        # It may have come in the middle of cleaning up.
        _watchdog.remove(watch)
        ctx.prec = precision
        if watch.error is None:  # It is meant for a computation that this one is part of.
            raise
        raise watch.error from None
    except MemoryError:
        raise watch.limits.on_memory(work) from None
    if watch.error is not None:  # Something caught the interruption, so the result is not safe.
        raise watch.error
    return result


def calling_back(library: Callable[..., Result], function: Callable[..., Any], idle: Any) -> Result:
    """`library(function)`, for C code that crashes if an exception passes through it.

    After an error or an overrun, every call gives `idle`, and the error is raised at the end.
    """
    errors: list[BaseException] = []

    def shielded(*arguments: Any) -> Any:
        try:
            return idle if errors or any(w.error for w in watches) else function(*arguments)
        except BaseException as error:
            errors.append(error)
            return idle

    with _watchdog.holding_back() as watches:
        result = library(shielded)
    if errors or any(watch.error for watch in watches):
        raise errors[0] if errors else _Interruption
    return result


class _Interruption(BaseException):
    """Not an `Exception`, so that no handler on the way mistakes it for its own."""


class _Watch:
    def __init__(self, work: str) -> None:
        self.work, self.limits, self.thread = work, current_limits(), threading.get_ident()
        self.deadline = time.process_time() + self.limits.steps * _SECONDS_PER_STEP
        self.first_memory: int | None = None
        self.error: LimitError | None = None
        self.holds = 0

    def look(self, memory: int) -> None:
        """Memory counts from the first look, so a user's own data is not charged."""
        self.first_memory = self.first_memory or memory
        if time.process_time() > self.deadline:
            self.error = self.error or self.limits.on_steps(self.work, "more")
        elif self.error is None and memory - self.first_memory > 1e9 * self.limits.gigabytes:
            self.error = self.limits.on_memory(self.work)
        else:
            return
        self.deadline = time.process_time() + _SECONDS_BETWEEN_INTERRUPTIONS
        if self.holds:
            return
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(self.thread), ctypes.py_object(_Interruption)
        )


class _Watchdog:
    """Its thread runs only while there is something to watch."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock, self._is_running = threading.Lock(), False
        self._watches: set[_Watch] = set()

    def add(self, watch: _Watch) -> None:
        with self._lock:
            self._watches.add(watch)
            if not self._is_running:
                threading.Thread(target=self._run, name="exact_mssp budget", daemon=True).start()
                self._is_running = True

    def remove(self, watch: _Watch) -> None:
        with self._lock:
            self._watches.discard(watch)

    @contextmanager
    def holding_back(self) -> Iterator[list[_Watch]]:
        """This thread's watches, which meanwhile note an overrun but do not interrupt."""
        with self._lock:
            own = [watch for watch in self._watches if watch.thread == threading.get_ident()]
            for watch in own:
                watch.holds += 1
        try:
            yield own
        finally:
            for watch in own:
                watch.holds -= 1

    def _run(self) -> None:
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            memory = psutil.Process().memory_info().rss
            with self._lock:
                if not self._watches:
                    self._is_running = False
                    return
                for watch in self._watches:
                    watch.look(memory)


_watchdog = _Watchdog()
if hasattr(os, "register_at_fork"):  # A forked worker inherits no threads.
    os.register_at_fork(after_in_child=_watchdog.reset)
