"""A statement of a paper as a record, and the helpers that its check is written with."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

import sympy

from exact_mssp.api import Verdict, to_text

Check = Callable[[], Verdict]
# A description of the case, the value as stated, and the true value.
Case = tuple[Any, Any, Any]


class Correction(NamedTuple):
    statement: str
    check: Check


class Claim(NamedTuple):
    """`recorded` is the verdict that is expected; the verdict itself is computed on every run."""

    source: str
    statement: str
    assumptions: str
    check: Check
    recorded: Literal["proved", "holds", "refuted"] = "holds"
    correction: Correction | None = None


def on_cases(
    which: str, cases: Iterable[Case], equal: Callable[[Any, Any], bool] | None = None
) -> Verdict:
    """By default the two sides must be equal as rational functions, or as truth values."""
    count = 0
    for count, (case, stated, true) in enumerate(cases, 1):  # noqa: B007
        if not (equal or identical)(stated, true):
            shown = [
                to_text(sympy.factor(x)) if isinstance(x, sympy.Expr) else str(x)
                for x in (stated, true)
            ]
            return Verdict(
                "refuted",
                "{}: the statement gives {}, but the true value is {}".format(case, *shown),
            )
    return (
        Verdict("holds", f"{count} cases: {which}")
        if count
        else Verdict("undecided", "no case was checked")
    )


def identical(left: Any, right: Any) -> bool:
    if isinstance(left, bool) or isinstance(right, bool):
        return left is right
    difference = sympy.together(sympy.sympify(left - right, strict=True))
    return bool(sympy.expand(sympy.numer(difference)) == 0)
