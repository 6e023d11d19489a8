"""Tries every way to take notation that authors use in several ways."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from exact_mssp.errors import InputError

Result = TypeVar("Result")

_MOST_WAYS = 32


@dataclass
class Choices:
    """Holds which way to take, this time, at each kind of fork in reading a formula.

    Each way is a phrase that says it.
    """

    taken: dict[str, int] = field(default_factory=dict)
    met: dict[str, Sequence[str]] = field(default_factory=dict)

    def choose(self, *ways: str) -> int:
        self.met.setdefault(ways[0], ways)
        return self.taken.get(ways[0], 0)

    def settled(self, usual: str) -> int:
        """Return the way for a fork that goes the usual way unless the text says otherwise."""
        return self.taken.get(usual, 0)

    def notes(self) -> list[str]:
        return [note for kind, ways in self.met.items() if (note := ways[self.taken.get(kind, 0)])]


def every_way(
    run: Callable[[Choices], Result],
    is_enough: Callable[[Result], bool] = lambda _: False,
    settled: Mapping[str, int] | None = None,
) -> list[Result]:
    """Return the result of each way that makes sense, the most usual first.

    If there is none, raise the first error.
    """
    results: list[Result] = []
    errors: list[InputError] = []
    pending = [dict(settled or {})]
    while pending:
        if len(results) + len(errors) == _MOST_WAYS:
            raise InputError("this can be read in too many ways; add brackets, or use --notation")
        choices = Choices(pending.pop(0))
        try:
            results.append(run(choices))
            if is_enough(results[-1]):
                break
        except InputError as error:
            errors.append(error)
        fixed = dict(choices.taken)
        for kind, ways in choices.met.items():
            if kind not in fixed:
                pending += [fixed | {kind: other} for other in range(1, len(ways))]
                fixed[kind] = 0
    if not results:
        raise errors[0]
    return results
