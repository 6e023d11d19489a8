"""Shares independent computations among the processors, when the command line allows it.

A library should not fork its caller's program, so in Python they are made one after another.
"""

import multiprocessing
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

from exact_mssp.running.progress import listener, track

Item = TypeVar("Item")
Result = TypeVar("Result")

# Work that ends sooner than this would gain nothing from more processes.
_SECONDS_ALONE = 0.05


class Helpers(NamedTuple):
    """Says how many processes may be forked, and what each must do when it starts."""

    number: int
    prepare: Callable[[], None]


helpers: ContextVar[Helpers | None] = ContextVar("helpers", default=None)
# In a helper, this computes the result for an item's place. It is inherited, and not pickled.
_task: Callable[[int], object]


def in_parallel(
    compute: Callable[[Item], Result], items: Sequence[Item], label: str
) -> Iterable[Result]:
    """Yield the result for each item, in order. `compute` must change nothing that lasts."""
    return track(_results(compute, items), label, len(items))


def _results(compute: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    allowed, started = helpers.get(), time.monotonic()
    for place, item in enumerate(items):
        if allowed and item is not items[-1] and time.monotonic() - started > _SECONDS_ALONE:
            yield from _by_helpers(allowed, compute, items[place:])
            return
        yield compute(item)


def _by_helpers(
    allowed: Helpers, compute: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    def start() -> None:
        global _task
        _task = lambda place: compute(items[place])  # noqa: E731
        helpers.set(None)
        listener.set(None)
        allowed.prepare()

    number = min(allowed.number, len(items))
    pool = ProcessPoolExecutor(number, multiprocessing.get_context("fork"), start)
    try:
        yield from pool.map(_perform, range(len(items)))  # type: ignore[misc]
    finally:
        pool.shutdown(cancel_futures=True)


def _perform(place: int) -> object:
    return _task(place)
