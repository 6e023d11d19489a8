"""Runs a random function again and again, until it has taken each branch of each of its choices."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from exact_mssp.errors import InputError
from exact_mssp.running.budget import spend

Result = TypeVar("Result")
# It takes the chances of the options, which total 1, and gives the index of one.
Choose = Callable[[Sequence[Any]], int]

_MOST_CHOICES = 500
_STEPS_PER_CHOICE = 5
NOT_REPEATABLE = (
    "it acts differently when its choices are repeated, so it has randomness or a memory of its "
    "own; take every random choice from the argument that it is given"
)


def every_branch(run: Callable[[Choose], Result]) -> Iterator[tuple[Any, Result]]:
    """Yield the chance and the result of each way that the random function `run` can go."""
    pending: list[list[_Choice]] = [[]]
    while pending:
        path = _Path(pending.pop(), pending)
        result = run(path.choose)
        if len(path.made) < len(path.script):
            raise InputError(NOT_REPEATABLE)
        spend(_STEPS_PER_CHOICE * len(path.made))
        yield path.chance, result


# The chances that were offered, and the option that was taken.
_Choice = tuple[Sequence[Any], int]


class _Path:
    """Makes the choices of one run, by following the `script`.

    After the script it takes first options, and leaves the other options `pending`.
    """

    def __init__(self, script: list[_Choice], pending: list[list[_Choice]]) -> None:
        self.script, self._pending = script, pending
        self.made: list[_Choice] = []
        self.chance: Any = 1

    def choose(self, chances: Sequence[Any]) -> int:
        if len(self.made) < len(self.script):
            offered, option = self.script[len(self.made)]
            if offered != chances:
                raise InputError(NOT_REPEATABLE)
        elif len(self.made) == _MOST_CHOICES:
            raise InputError(
                f"one run makes over {_MOST_CHOICES} choices, so its branches may have no end; "
                "replace a loop that waits for an outcome by one choice among its results"
            )
        else:
            option, *others = (index for index, chance in enumerate(chances) if chance != 0)
            self._pending += [[*self.made, (chances, other)] for other in others]
        self.made.append((chances, option))
        self.chance = self.chance * chances[option]
        return option
