"""Stops a computation that overruns its time or its memory.

A thread watches it, and interrupts it as Ctrl-C would. So the mathematics, SymPy's and a user's
included, needs no checks. The clock only ever ends a computation: it never picks an answer.
"""

import ctypes
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

import psutil

from exact_mssp.errors import OverrunError

Result = TypeVar("Result")

SECONDS_PER_STEP = 1e-6
_SECONDS_BETWEEN_LOOKS = 0.05
# Code that catches every exception can swallow an interruption, so it is sent again.
_SECONDS_BETWEEN_INTERRUPTIONS = 2


class WorkLimits(NamedTuple):
    """Holds the steps and the gigabytes that one computation may take."""

    steps: float = 1e8
    gigabytes: float = 2

    def on_steps(self, work: str, needed: str = "more", advice: str = "") -> str:
        return (
            f"{work} needs {needed} steps; the limit is {self.steps:g}. "
            f"{advice}Raise it with --limit, or em.work_limit(steps)."
        )

    def on_memory(self, work: str) -> str:
        return (
            f"{work} needs more memory; the limit is {self.gigabytes:g} GB. "
            "Raise it with --memory, or em.work_limit(gigabytes=...)."
        )


def system_memory_limit() -> float | None:
    """Return the gigabytes that the system allows this process, as after ulimit -v, if it says."""
    if not hasattr(psutil, "RLIMIT_AS"):
        return None
    limits = (psutil.Process().rlimit(kind)[0] for kind in (psutil.RLIMIT_AS, psutil.RLIMIT_DATA))
    return min((x / 1e9 for x in limits if x != psutil.RLIM_INFINITY), default=None)


def on_system_memory(work: str) -> str:
    limit = system_memory_limit()
    allowed = "" if limit is None else f", which is {limit:.2g} GB; see ulimit"
    return f"{work} needs more memory than the system allows{allowed}"


# A thread cannot interrupt a call into C, but another process can end it. This is told the limits
# of each computation as it starts, and None as it ends.
supervisor: ContextVar[Callable[[WorkLimits | None], None] | None] = ContextVar(
    "supervisor", default=None
)


def watched(work: str, limits: WorkLimits, compute: Callable[[], Result]) -> Result:
    """Return the result of `compute`, or raise `OverrunError` once it overruns the limits."""
    enclosing = _watchdog.own_watches()
    if any(watch.limits == limits for watch in enclosing):
        return compute()
    watch, report = _Watch(work, limits), None if enclosing else supervisor.get()
    try:
        try:
            _watchdog.add(watch)
            if report:
                report(limits)
            result = compute()
        finally:
            _watchdog.remove(watch)
            if report:
                report(None)
    except _Interruption:
        # It may have come in the middle of cleaning up.
        _watchdog.remove(watch)
        if watch.problem is None:  # It is meant for a computation that this one is part of.
            raise
    except MemoryError:
        watch.problem = on_system_memory(work)
    # If something caught the interruption there is a result, but it is not safe.
    if watch.problem is not None:
        raise OverrunError(watch.problem)
    return result


def calling_back(
    library: Callable[..., Result], function: Callable[..., Any], idle: object
) -> Result:
    """Return `library(function)`, for C code that crashes if an exception passes through it.

    After an error or an overrun, every call of `function` gives `idle`, and the error is raised at
    the end.
    """
    errors: list[BaseException] = []

    def shielded(*arguments: Any) -> Any:
        try:
            return idle if errors or any(w.problem for w in watches) else function(*arguments)
        except BaseException as error:
            errors.append(error)
            return idle

    with _watchdog.holding_back() as watches:
        result = library(shielded)
    if errors or any(watch.problem for watch in watches):
        raise errors[0] if errors else _Interruption
    return result


class _Interruption(BaseException):
    """Interrupts a computation that has overrun.

    It is not an `Exception`, so that no handler on the way mistakes it for its own.
    """


def _own_clock() -> Callable[[], float]:
    """Return a clock of the calling thread's processor time, which another thread can read."""
    if hasattr(time, "pthread_getcpuclockid"):
        clock = time.pthread_getcpuclockid(threading.get_ident())
        return lambda: time.clock_gettime(clock)
    # Elsewhere only the whole process has a clock, and the busy threads share it.
    last, total = time.process_time(), 0.0

    def share() -> float:
        nonlocal last, total
        before, last = last, time.process_time()
        total += (last - before) / max(_watchdog.thread_count(), 1)
        return total

    return share


class _Watch:
    def __init__(self, work: str, limits: WorkLimits) -> None:
        self.work, self.limits, self.thread = work, limits, threading.get_ident()
        self.clock = _own_clock()
        self.deadline = self.clock() + limits.steps * SECONDS_PER_STEP
        self.first_memory: int | None = None
        self.problem: str | None = None
        self.holds = 0

    def look(self, memory: int) -> None:
        """Note whether the computation has overrun, and if so interrupt it unless held back.

        Memory counts from the first look, so a user's own data is not charged.
        """
        self.first_memory = self.first_memory or memory
        if self.clock() > self.deadline:
            self.problem = self.problem or self.limits.on_steps(self.work)
        elif self.problem is None and memory - self.first_memory > 1e9 * self.limits.gigabytes:
            self.problem = self.limits.on_memory(self.work)
        else:
            return
        self.deadline = self.clock() + _SECONDS_BETWEEN_INTERRUPTIONS
        if self.holds:
            return
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(self.thread), ctypes.py_object(_Interruption)
        )


class _Watchdog:
    """Looks at each computation from a thread that runs only while there is one to watch."""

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

    def own_watches(self) -> list[_Watch]:
        return [watch for watch in [*self._watches] if watch.thread == threading.get_ident()]

    def thread_count(self) -> int:
        return len({watch.thread for watch in [*self._watches]})

    @contextmanager
    def holding_back(self) -> Iterator[list[_Watch]]:
        """Yield this thread's watches, which meanwhile note an overrun but do not interrupt."""
        with self._lock:
            own = self.own_watches()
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
            try:
                memory = psutil.Process().memory_info().rss
            except MemoryError:  # The computation will meet that too.
                continue
            with self._lock:
                if not self._watches:
                    self._is_running = False
                    return
                for watch in self._watches:
                    watch.look(memory)


_watchdog = _Watchdog()
if hasattr(os, "register_at_fork"):  # A forked worker inherits no threads.
    os.register_at_fork(after_in_child=_watchdog.reset)
