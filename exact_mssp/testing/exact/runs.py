"""Finds the law of a random function, and shows that it has no randomness or memory elsewhere."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

from exact_mssp.errors import InputError, NeedsAnAuditError
from exact_mssp.partitions.branches import NOT_REPEATABLE, Choose, every_branch
from exact_mssp.testing.exact.choices import A_LARGE_NUMBER, Observed, RandomChoices, depends_on
from exact_mssp.testing.exact.following import current

Outcome = TypeVar("Outcome", bound=Hashable)

# So many runs are made again before a pass, and so many if it fails or has carried a draw.
_REPEATS, _REPEATS_IN_DOUBT = 100, 1000
_MOST_KEPT = 5000
_HAS_A_MEMORY = (
    "it acts differently when its choices are repeated, so it has randomness or a memory that is "
    "not followed: a scan's pointer, a counter or a cache outside the state, the order of a set of "
    "objects, or a source other than random, NumPy and base R"
)


class _Run(NamedTuple):
    """Records one run. `made` has the chances that each choice offered, and the option taken."""

    function: Callable[[], Any]
    made: list[tuple[Sequence[float], int]]
    outcome: Any


class Runs:
    """Runs a random function down its branches, and keeps some runs to repeat them.

    `count` is the number of branches that have been taken.
    """

    def __init__(self) -> None:
        self.observed, self.count = Observed(), 0
        # It picks what is tried again. It is seeded, so that a check always gives one verdict.
        self.picker = random.Random(0)
        self._kept: list[_Run] = []
        self._first_generators: dict[Hashable, Any] = {}
        # The seeds that the function itself has set more than once, and the most in one run.
        self.own_seeds, self._most_seeds = set[Hashable](), 0

    def law(self, function: Callable[[], Outcome]) -> dict[Outcome, float]:
        law: dict[Outcome, float] = defaultdict(float)
        try:
            for chance, run in every_branch(lambda choose: self._run(function, choose)):
                law[run.outcome] += chance
                self._keep(run)
        except InputError as error:
            raise self._not_repeatable() if str(error) == NOT_REPEATABLE else error from None
        return law

    def at_random(self, function: Callable[[], Outcome]) -> Outcome:
        def choose(chances: Sequence[float]) -> int:
            token = current.set(None)
            (option,) = self.picker.choices(range(len(chances)), chances)
            current.reset(token)
            return option

        outcome: Outcome = self._run(function, choose).outcome
        return outcome

    def _run(self, function: Callable[[], Any], choose: Choose, is_a_repeat: bool = False) -> _Run:
        made = []

        def recorded(chances: Sequence[float]) -> int:
            made.append((chances, option := choose(chances)))
            return option

        token = current.set(choices := RandomChoices(recorded, self.observed, is_a_repeat))
        try:
            return _Run(function, made, function())
        finally:
            current.reset(token)
            self._note_the_seeds(choices.streams)
            if choices.error:
                raise choices.error

    def _note_the_seeds(self, streams: dict[Hashable, Any]) -> None:
        if len(self._first_generators) < _MOST_KEPT:
            own = {
                x for x, y in streams.items() if self._first_generators.setdefault(x, y) is not y
            }
            self.own_seeds |= own
            self._most_seeds = max(self._most_seeds, len(own))

    def _keep(self, run: _Run) -> None:
        """Keep an even sample of all the runs."""
        self.count += 1
        if len(self._kept) < _MOST_KEPT:
            self._kept.append(run)
        elif (place := self.picker.randrange(self.count)) < _MOST_KEPT:
            self._kept[place] = run

    def check_are_repeatable(self, is_in_doubt: bool = False) -> None:
        """Raise an error unless kept runs act as before when their choices are repeated.

        The runs come in a new order, so that a memory with a period shows too.
        """
        if len(self.own_seeds) > self._most_seeds and self.observed.carried != A_LARGE_NUMBER:
            raise NeedsAnAuditError("it sets a seed that depends on its state or on a draw")
        repeats = _REPEATS_IN_DOUBT if is_in_doubt or self.observed.carried else _REPEATS
        for _ in range(-(-repeats // len(self._kept))):
            for run in self.picker.sample(self._kept, min(repeats, len(self._kept))):
                self._repeat(run)

    def _repeat(self, run: _Run) -> None:
        script = iter(run.made)

        def choose(chances: Sequence[float]) -> int:
            offered, option = next(script, (None, 0))
            if offered != chances:
                raise self._not_repeatable()
            return option

        if self._run(run.function, choose, is_a_repeat=True) != run:
            raise self._not_repeatable()

    def _not_repeatable(self) -> InputError:
        carried = self.observed.carried
        cause = "; or ".join(filter(None, [self.observed.other_cause, _HAS_A_MEMORY]))
        return depends_on(carried) if carried else NeedsAnAuditError(cause)
