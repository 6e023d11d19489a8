"""The transition matrices of a user's updates, and the laws that they leave as they are."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from exact_mssp.testing.exact.choices import TOLERANCE_OF_SINGLES
from exact_mssp.testing.exact.runs import Runs
from exact_mssp.testing.exact.states import CoarseKeyError, Saved, States
from exact_mssp.testing.functions import next_state

Update = Callable[[Any], Any]
NextChances = dict[int, float]

# The chain is also run for so many updates, since a variant may differ only late in it.
_LENGTH_OF_A_WALK = 300
# Variants are tried for at least so many runs, and for as many as the chain itself took.
_RUNS_FOR_VARIANTS = 3000
_TOLERANCE, _ROUNDING = 1e-10, 1e-15


class ExploredChain:
    """Finds the states and moves of a chain whose `updates` are applied in turn."""

    def __init__(self, updates: Sequence[Update], start: Any, states: States, runs: Runs) -> None:
        self._updates, self._runs, self.states = updates, runs, states
        self._rows: list[dict[int, NextChances]] = [{} for _ in updates]
        self._explore([(0, states.number(start))], lambda turn: [(turn + 1) % len(updates)])

    def _explore(
        self, starts: Sequence[tuple[int, int]], next_turns: Callable[[int], Sequence[int]]
    ) -> None:
        """Find the moves from every state that can be reached from the `starts`.

        States with large numbers come first, so that a chain with no end soon shows it.
        """
        pending = [(0.0, turn, state) for turn, state in starts]
        while pending:
            _, turn, state = heapq.heappop(pending)
            if state not in self._rows[turn]:
                self._rows[turn][state] = row = self._row(turn, self.states.first[state])
                for after, later in ((x, y) for x in row for y in next_turns(turn)):
                    heapq.heappush(pending, (-self.states.sizes[after], later, after))

    def _row(self, turn: int, saved: Saved) -> NextChances:
        return self._runs.law(lambda: self.states.number(next_state(self._updates[turn], saved())))

    def try_variants(self, outcome: Callable[[Any], Any]) -> str:
        """Check that variants have the outcome and the moves of the first state with their key.

        Return words for how many were tried, unless those were all.
        """
        variants, runs, tried = self.states.variants, self._runs, 0
        if any(variants):
            self._walk()
        enough = runs.count + max(runs.count, _RUNS_FOR_VARIANTS)
        # So long as they grow fewer, they may have an end, and then all are tried.
        before = math.inf
        while (left := sum(map(len, variants))) and (runs.count < enough or left < before):
            before = left
            for number, own in [*enumerate(variants)]:
                if own:
                    own.rotate(runs.picker.randrange(len(own)) if tried >= len(variants) else 0)
                    self._try(number, own.pop(), outcome)
                    tried += 1
        return f"{tried} other states acted as the first with their key did" * any(variants)

    def _walk(self) -> None:
        state = self.states.first[0]()
        for step in range(_LENGTH_OF_A_WALK):
            update = self._updates[step % len(self._updates)]
            state = self._runs.at_random(lambda: next_state(update, state))  # noqa: B023
            self.states.number(state)

    def _try(self, number: int, variant: Saved, outcome: Callable[[Any], Any]) -> None:
        first = self.states.first[number]
        rows = [(turn, own[number]) for turn, own in enumerate(self._rows) if number in own]
        is_alike = bool(rows) and outcome(variant()) == outcome(first())
        if not is_alike or not all(self._are_alike(self._row(x, variant), y) for x, y in rows):
            self._runs.check_are_repeatable(is_in_doubt=True)
            raise CoarseKeyError(
                f"the key is too coarse: {first()!r:.200} and {variant()!r:.200} have one key, but "
                "do not act alike. Put in it all that the step reads"
            )

    def _are_alike(self, row: NextChances, other: NextChances) -> bool:
        observed = self._runs.observed
        relative = TOLERANCE_OF_SINGLES if observed.has_single_precision else _TOLERANCE
        absolute = _ROUNDING * observed.loses_small_chances
        chances = ((row.get(state, 0), other.get(state, 0)) for state in {*row, *other})
        return all(math.isclose(x, y, rel_tol=relative, abs_tol=absolute) for x, y in chances)

    def matrices(self) -> list[sparse.csr_matrix]:
        found = []
        for rows in self._rows:
            moves = [(x, y, chance) for x, row in rows.items() for y, chance in row.items()]
            before, after, chances = zip(*moves)
            found.append(sparse.csr_matrix((chances, (before, after)), (len(self.states),) * 2))
        return found

    def with_updates_in_any_order(self) -> None:
        turns = range(len(self._updates))
        self._explore([(x, y) for x in turns for y in range(len(self.states))], lambda _: turns)


def stationary_laws(matrix: sparse.csr_matrix) -> list[dict[int, float]]:
    """Return a stationary law for each class of states that the chain cannot leave."""
    count, classes = sparse.csgraph.connected_components(matrix, connection="strong")
    before, after = matrix.nonzero()
    closed = {*classes[before]} - {*classes[before[classes[before] != classes[after]]]}
    members = (np.flatnonzero(classes == number) for number in range(count) if number in closed)
    return [dict(zip(x.tolist(), _stationary(matrix[x][:, x].toarray()))) for x in members]


def _stationary(matrix: NDArray[np.float64]) -> list[float]:
    """Return the stationary law of an irreducible chain, by removing one state at a time.

    This never subtracts, so slow mixing costs no digits.
    """
    for last in range(len(matrix) - 1, 0, -1):
        sources = np.flatnonzero(matrix[:last, last])
        matrix[sources, last] /= matrix[last, :last].sum()
        matrix[sources, :last] += np.outer(matrix[sources, last], matrix[last, :last])
    law = np.ones(len(matrix))
    for state in range(1, len(matrix)):
        law[state] = law[:state] @ matrix[:state, state]
    return list((law / law.sum()).tolist())
