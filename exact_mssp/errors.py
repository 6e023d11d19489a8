"""The errors that the package raises on purpose."""

import difflib
from collections.abc import Iterable
from typing import Any

from exact_mssp.stored.naming import public


@public
class MSSPError(Exception):
    """Serves as the base of every error that the package raises on purpose.

    Errors of one class with the same arguments are equal.
    """

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.args == self.args

    def __hash__(self) -> int:
        return hash((type(self), self.args))


@public
class InputError(MSSPError, ValueError):
    """A parameter, a count, a name or a file is not acceptable."""


@public
class FormulaError(InputError):
    """A formula could not be read. The message points at the place."""

    def __init__(self, problem: str, text: str, position: int) -> None:
        super().__init__(problem, text, position)

    @property
    def position(self) -> int:
        return int(self.args[2])

    def __str__(self) -> str:
        problem, text, position = self.args
        excerpt = f"{text[max(0, position - 30) : position]}>>>{text[position : position + 30]}"
        return f"{problem}, at character {position + 1}: {' '.join(excerpt.split())}"


@public
class NoMaximumError(InputError):
    """A fit found no single maximum: the likelihood is 0, keeps rising, or has a level ridge."""


@public
class NoSolutionError(InputError):
    """No parameters were found that give the targets of a calibration."""


@public
class NothingToCheckError(InputError):
    """No statement of a manuscript got a verdict.

    The error's `report` has a row for each statement, with the reason.
    """

    report: Any


class NeedsAnAuditError(InputError):
    """No exact check can follow this sampler, for the `cause` that is given."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}; em.testing.audit takes such a sampler")
        self.cause = cause

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cause,)


@public
class LimitError(MSSPError, ValueError):
    """The work asked for is past the limit."""


class OverrunError(LimitError):
    """The work was stopped by the clock or for its memory. A faster machine might finish it."""


@public
class PrecisionError(MSSPError, ArithmeticError):
    """The digits asked for could not be established."""


@public
class CrossCheckError(MSSPError):
    """A published formula and the value derived from the pEPPF differ."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Return the error for a name that is not among `known`, suggesting the nearest name."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.5)
    reordered = [other for other in by_lower_case if sorted(other) == sorted(name.lower())]
    nearest = reordered or nearest
    hint = f" Did you mean {by_lower_case[nearest[0]]}?" if nearest else ""
    choices = ", ".join(by_lower_case.values()) or "none"
    return InputError(f"unknown {kind} {name!r}.{hint} Known: {choices}")
