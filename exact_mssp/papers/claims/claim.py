"""A statement of a paper as a record, and the helpers that its check is written with."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

import sympy

from exact_mssp import Verdict, to_text

Check = Callable[[], Verdict]
Recorded = Literal["proved", "holds", "refuted"]
# A description of the case, the value as stated, and the true value.
Trial = tuple[Any, Any, Any]


class Correction(NamedTuple):
    """Holds the corrected form of a refuted claim, its check, and the expected verdict."""

    statement: str
    check: Check
    recorded: Literal["proved", "holds"] = "holds"


class PublishedClaim(NamedTuple):
    """Holds one statement of a paper, with its source, its assumptions and its check.

    `recorded` is the verdict that is expected; the verdict itself is computed on every run.
    """

    source: str
    statement: str
    assumptions: str
    check: Check
    recorded: Recorded = "holds"
    correction: Correction | None = None


def on_cases(
    which: str, cases: Iterable[Trial], equal: Callable[[Any, Any], bool] | None = None
) -> Verdict:
    """Return whether the stated value is the true one in every case, as a verdict.

    By default the two sides must be equal as rational functions, or as truth values.
    """
    count = 0
    for case, stated, true in cases:
        if not (equal or identical)(stated, true):
            found = f"the statement gives {_shown(stated)}, but the true value is {_shown(true)}"
            return Verdict("refuted", f"{case}: {found}")
        count += 1
    if not count:
        return Verdict("undecided", "no case was checked")
    return Verdict("holds", f"{count} cases: {which}")


def _shown(value: object) -> str:
    return to_text(sympy.factor(value)) if isinstance(value, sympy.Expr) else str(value)


def identical(left: sympy.Expr | bool, right: sympy.Expr | bool) -> bool:
    if isinstance(left, bool) or isinstance(right, bool):
        return left is right
    difference = sympy.together(sympy.sympify(left - right, strict=True))
    return bool(sympy.expand(sympy.numer(difference)) == 0)
