"""The limit on work. A computation estimates its steps first, and is refused if too many."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from exact_mssp.errors import InputError, LimitError

DEFAULT_LIMIT = 1e8

_limit: ContextVar[float] = ContextVar("limit", default=DEFAULT_LIMIT)


@contextmanager
def work_limit(steps: float) -> Iterator[None]:
    """Set the number of steps that one computation may take. A step is roughly a microsecond.

    >>> with em.work_limit(100):
    ...     em.DP(1).law(10)
    Traceback (most recent call last):
    exact_mssp.errors.LimitError: the law at sizes 10 needs about ... steps; the limit is 100...
    """
    if not steps > 0:
        raise InputError(f"the work limit is {steps}, but must be positive")
    token = _limit.set(steps)
    try:
        yield
    finally:
        _limit.reset(token)


def current_limit() -> float:
    return _limit.get()


def require(steps: float, work: str, advice: str = "") -> None:
    """Refuse `work` if its estimated `steps` are past the limit."""
    if steps > current_limit():
        size = f"about {steps:.1e}" if steps < 1e99 else "over 1e+99"
        raise LimitError(
            f"{work} needs {size} steps; the limit is {current_limit():g}. "
            f"{advice}Raise it with --limit, or em.work_limit(steps)."
        )


def capped(count: float) -> float:
    """A count as a float that can be multiplied further without overflow."""
    return float(min(count, 1e100))


def capped_product(counts: Iterable[float]) -> float:
    return math.exp(min(sum(math.log(max(count, 1)) for count in counts), math.log(1e100)))
