"""The transition matrices of a user's updates, and the laws that they leave as they are."""

from __future__ import annotations

import heapq
import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from exact_mssp.errors import InputError
from exact_mssp.partitions.branches import NOT_REPEATABLE, Choose, every_branch
from exact_mssp.testing.exact.stand_in import StandIn
from exact_mssp.testing.exact.states import States
from exact_mssp.testing.targets import next_state

Outcome = TypeVar("Outcome", bound=Hashable)
Update = Callable[[Any, Any], Any]

# Before a refutation, at least so many runs must have come out alike a second time.
_RUNS_REPEATED = 500


class Runs:
    """Finds the laws of random functions, and can show that they took no randomness elsewhere."""

    def __init__(self) -> None:
        self._rng, self._before = StandIn(), _global_generators()
        self._found: list[tuple[Callable[[Any], Any], dict[Any, float]]] = []
        self.count = 0

    def law(self, run: Callable[[Any], Outcome]) -> dict[Outcome, float]:
        self._found.append((run, self._law(run)))
        return self._found[-1][1]

    def _law(self, run: Callable[[Any], Outcome]) -> dict[Outcome, float]:
        def with_rng(choose: Choose) -> Outcome:
            self._rng.choose = choose
            self.count += 1
            return run(self._rng)

        law: dict[Outcome, float] = defaultdict(float)
        for chance, outcome in every_branch(with_rng):
            law[outcome] += chance
        return law

    def check_global_generators(self) -> None:
        if _global_generators() != self._before:
            raise InputError(
                "it draws from the global generator of random or of numpy.random; take every "
                "random choice from the rng that it is given"
            )

    def check_are_repeatable(self) -> None:
        enough = self.count + max(_RUNS_REPEATED, self.count)
        while self.count < enough:
            if any(self._law(run) != law for run, law in self._found):
                raise InputError(NOT_REPEATABLE)


def _global_generators() -> Any:
    _, key, position, *_ = np.random.get_state()
    return random.getstate(), np.asarray(key).tobytes(), position


class Chain:
    """The `updates` are applied in turn."""

    def __init__(self, updates: Sequence[Update], start: Any, runs: Runs) -> None:
        self._updates, self._runs, self.states = updates, runs, States(start)
        self._rows: list[dict[int, dict[int, float]]] = [{} for _ in updates]
        self._explore([(0, self.states.number(start))], lambda turn: [(turn + 1) % len(updates)])

    def _explore(self, starts: Any, next_turns: Callable[[int], Sequence[int]]) -> None:
        """States with large numbers come first, so that a chain with no end soon shows it."""
        pending = [(0, turn, state) for turn, state in starts]
        while pending:
            _, turn, state = heapq.heappop(pending)
            if state not in self._rows[turn]:
                self._rows[turn][state] = row = self._row(self._updates[turn], state)
                for after, later in ((x, y) for x in row for y in next_turns(turn)):
                    heapq.heappush(pending, (-self.states.sizes[after], later, after))

    def _row(self, update: Update, number: int) -> dict[int, float]:
        def run(rng: Any) -> int:
            return self.states.number(next_state(update, self.states.fresh(number), rng))

        return self._runs.law(run)

    def matrices(self) -> list[Any]:
        found = []
        for rows in self._rows:
            moves = [(x, y, chance) for x, row in rows.items() for y, chance in row.items()]
            before, after, chances = zip(*moves)
            found.append(sparse.csr_matrix((chances, (before, after)), (len(self.states),) * 2))
        return found

    def with_updates_in_any_order(self) -> None:
        turns = range(len(self._updates))
        self._explore([(x, y) for x in turns for y in range(len(self.states))], lambda _: turns)


def stationary_laws(matrix: Any) -> list[dict[int, float]]:
    """One for each class of states that the chain cannot leave."""
    count, classes = sparse.csgraph.connected_components(matrix, connection="strong")
    before, after = matrix.nonzero()
    closed = {*classes[before]} - {*classes[before[classes[before] != classes[after]]]}
    members = (np.flatnonzero(classes == number) for number in range(count) if number in closed)
    return [dict(zip(x.tolist(), _stationary(matrix[x][:, x].toarray()))) for x in members]


def _stationary(matrix: NDArray[np.float64]) -> list[float]:
    """By removing one state at a time. It never subtracts, so slow mixing costs no digits."""
    for last in range(len(matrix) - 1, 0, -1):
        sources = np.flatnonzero(matrix[:last, last])
        matrix[sources, last] /= matrix[last, :last].sum()
        matrix[sources, :last] += np.outer(matrix[sources, last], matrix[last, :last])
    law = np.ones(len(matrix))
    for state in range(1, len(matrix)):
        law[state] = law[:state] @ matrix[:state, state]
    return list((law / law.sum()).tolist())
