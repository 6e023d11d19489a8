"""Runs the command in a second process, so that the limits and Ctrl-C hold inside C code too.

The command's own watchdog stops nearly every overrun, and gives the better message. But it needs
Python to be running, and a call into FLINT or a long integer's digits can keep that out.
"""

import contextlib
import ctypes
import errno
import math
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from multiprocessing.process import BaseProcess
from typing import Any

import psutil

from exact_mssp.running.parallel import Helpers, helpers
from exact_mssp.running.watchdog import (
    SECONDS_PER_STEP,
    WorkLimits,
    on_system_memory,
    supervisor,
    system_memory_limit,
)

_MOST_HELPERS = 4
_SECONDS_BETWEEN_LOOKS = 0.1
# The time that the command gets to stop by itself.
_SECONDS_OF_GRACE = 0.5
_SPARE_BYTES, _LOOKS_WHEN_FULL = 2e6, 3
_OVER_A_LIMIT, _FAULT, _INTERRUPTED = 2, 4, 130
_SIGNAL_AT_PARENTS_DEATH = 1  # PR_SET_PDEATHSIG in Linux's prctl.
_THREAD_COUNTS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_SHOW_CURSOR = "\x1b[?25h"


class _Computation(ctypes.Structure):
    """Holds what the command is doing, in shared memory. Between computations, `steps` is 0.

    There is one for each process. `has_ended` is false if a library ended the process, as some do
    when they get no memory.
    """

    _fields_ = (
        ("process", ctypes.c_longlong),
        ("number", ctypes.c_longlong),
        ("steps", ctypes.c_double),
        ("gigabytes", ctypes.c_double),
        ("has_ended", ctypes.c_bool),
    )


def supervised(command: Callable[[], Any]) -> int:
    """Run the command, and give its exit status."""
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    computations = context.Array(_Computation, 1 + _MOST_HELPERS)
    worker = context.Process(target=_work, args=(command, computations))
    worker.start()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        problem = _first_overrun(worker, computations.get_obj())
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        worker.join(_SECONDS_OF_GRACE)
        return _INTERRUPTED
    finally:
        _end(worker)
    if problem:
        print(f"error: {problem}", file=sys.stderr)
        return _OVER_A_LIMIT
    if computations.get_obj()[0].has_ended and worker.exitcode >= 0:
        return int(worker.exitcode)
    cause = signal.Signals(-worker.exitcode).name if worker.exitcode < 0 else "a library"
    if system_memory_limit() is not None:
        ending = f"the command was ended by {cause}; most likely, {on_system_memory('it')}"
        print(f"error: {ending}", file=sys.stderr)
        return _OVER_A_LIMIT
    print(f"internal error: the command was ended by {cause}, with no verdict", file=sys.stderr)
    return _FAULT


def is_lack_of_memory(error: Exception) -> bool:
    """Return whether the error may come from a lack of memory.

    Under a limit on memory, a library may also fail to load, or a thread to start.
    """
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return True
    is_of_a_library = type(error) is OSError and error.errno is None
    is_of_the_system = is_of_a_library or type(error) in (ImportError, RuntimeError, SystemError)
    return is_of_the_system and system_memory_limit() is not None


def _join(computations: Any) -> _Computation:
    """Take a free place among the computations, and report this process's own there."""

    def report(limits: WorkLimits | None) -> None:
        current.number += 1
        current.steps, current.gigabytes = limits or (0, 0)

    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SIGNAL_AT_PARENTS_DEATH, signal.SIGKILL)
    with computations.get_lock():
        places = computations.get_obj()
        current = next(x for x in places if not (x.process and psutil.pid_exists(x.process)))
        current.process = os.getpid()
    supervisor.set(report)
    return current


def _work(command: Callable[[], Any], computations: Any) -> None:
    def prepare_a_helper() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        _join(computations)

    current = _join(computations)
    is_free_to_fork = sys.platform == "linux" and system_memory_limit() is None
    if is_free_to_fork and (processors := len(os.sched_getaffinity(0))) > 1:
        helpers.set(Helpers(min(processors, _MOST_HELPERS), prepare_a_helper))
    # Idle BLAS threads spin, one on each core, and their time would count against the limit.
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))
    with contextlib.suppress(OSError):  # A second process starts without standard input.
        sys.stdin = open(0, closefd=False)  # noqa: SIM115
    if system_memory_limit() is not None:  # The watchdog may run out first, and says nothing.
        threading.excepthook = lambda _: None
    try:
        command()
    except MemoryError:  # It came while another error was being reported.
        sys.exit(_OVER_A_LIMIT)
    except SystemExit:
        current.has_ended = True
        raise
    current.has_ended = True


def _first_overrun(worker: Any, computations: Iterable[_Computation]) -> str | None:
    """Wait for the worker to end, or for a computation in any process to pass a limit."""
    watchers = [_Watcher(each) for each in computations]
    while True:
        worker.join(_SECONDS_BETWEEN_LOOKS)
        if not worker.is_alive():
            return None
        for watcher in watchers:
            with contextlib.suppress(psutil.NoSuchProcess):
                if problem := watcher.overrun():
                    return problem


class _Watcher:
    """Follows the time and the memory of one process, from the start of each computation."""

    def __init__(self, current: _Computation) -> None:
        self._current, self._allowed = current, 1e9 * (system_memory_limit() or math.inf)
        self._number, self._first_seconds, self._first_bytes = -1, 0.0, 0
        self._looks_when_full = 0

    def overrun(self) -> str | None:
        """Return the message for the limit that the computation has passed, or None."""
        if not (current := self._current).process:
            return None
        process = psutil.Process(current.process)
        seconds, (memory, mapped) = sum(process.cpu_times()[:2]), process.memory_info()[:2]
        # With no memory left, Python may spin where it should raise an error.
        is_full = mapped > self._allowed - _SPARE_BYTES
        self._looks_when_full = self._looks_when_full + 1 if is_full else 0
        if self._looks_when_full > _LOOKS_WHEN_FULL:
            return on_system_memory("the command")
        limits = WorkLimits(current.steps, current.gigabytes)
        if current.number != self._number or not all(limits):
            self._number, self._first_seconds, self._first_bytes = current.number, seconds, memory
        elif seconds - self._first_seconds > limits.steps * SECONDS_PER_STEP + _SECONDS_OF_GRACE:
            return limits.on_steps("the command")
        elif memory - self._first_bytes > 1e9 * limits.gigabytes:
            return limits.on_memory("the command")
        return None


def _end(worker: BaseProcess) -> None:
    if not worker.is_alive():
        return
    with contextlib.suppress(psutil.NoSuchProcess):
        for helper in psutil.Process(worker.pid).children(recursive=True):
            helper.kill()
    worker.kill()
    worker.join()
    if os.isatty(sys.stderr.fileno()):  # A progress bar may have hidden it.
        print(_SHOW_CURSOR, end="", file=sys.stderr)
