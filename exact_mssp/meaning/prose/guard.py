"""Gives each sentence and statement its share of the work, and keeps its faults to itself."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from exact_mssp.errors import LimitError, MSSPError
from exact_mssp.running.budget import current_limits, within_budget, work_limit

Result = TypeVar("Result")
_SHARE_OF_A_STATEMENT = 0.05


@dataclass(frozen=True)
class Failure:
    """Says why there is no result. With more time there might be one, if it `is_cut_short`."""

    reason: str
    is_cut_short: bool = False


def guarded(
    compute: Callable[[], Result], share: float = _SHARE_OF_A_STATEMENT
) -> Result | Failure:
    """Return the result of `compute`, or why there is none. A fault costs only this statement."""

    def within_its_share() -> Result:
        with work_limit(current_limits().steps * share):
            return within_budget("it", compute)

    try:
        # The command line ends a computation that is stuck, but only at the whole limit.
        return within_budget("it", within_its_share)
    except LimitError:
        return Failure("it needs more than its share of the work; raise --limit or --memory", True)
    except MSSPError as error:
        return Failure(str(error.args[0]))
    except Exception as error:
        return Failure(f"the reader failed on it: {error!r}")
