"""The random choices of one run of a user's function, and what the runs have shown of it."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from exact_mssp.errors import InputError, NeedsAnAuditError
from exact_mssp.partitions.branches import Choose

MOST_OPTIONS = 5000
A_LARGE_NUMBER = f"a draw of one of over {MOST_OPTIONS} numbers"
# Chances that come from numbers in single precision are right to this share of themselves.
TOLERANCE_OF_SINGLES = 1e-5
_BITS_OF_A_SINGLE, _BITS_OF_A_ROUND_NUMBER = 24, 12


def depends_on(draw: str) -> NeedsAnAuditError:
    return NeedsAnAuditError(
        f"a choice or the state depends on {draw}, whose outcomes cannot be listed"
    )


@dataclass
class Observed:
    """Records what the runs so far have done.

    `carried` names the first draw that got a value, where others are branches. A uniform draw
    `loses_small_chances` if it is cut next to another cut. If a run cannot be repeated, the error
    also names the `other_cause`.
    """

    carried: str = ""
    other_cause: str = ""
    loses_small_chances: bool = False
    has_single_precision: bool = False
    # It is bound before any check starts, and so is not followed.
    spare_uniform: Callable[[], float] = field(default_factory=lambda: random.Random(0).random)

    def scattered_uniform(self) -> float:
        """Return a value in (0, 1) that is often near an end, where a rare choice may lie."""
        near = 10 ** (-9 * self.spare_uniform())
        return (near, 1 - near, self.spare_uniform())[int(3 * self.spare_uniform())]

    def note_the_precision(self, number: float) -> None:
        """Note if a number is in single precision: it then fills just the bits of a float32."""
        mantissa = math.frexp(number)[0]
        if (mantissa * 2**_BITS_OF_A_SINGLE).is_integer() and not number.is_integer():
            self.has_single_precision |= not (mantissa * 2**_BITS_OF_A_ROUND_NUMBER).is_integer()


class RandomChoices:
    """Makes the random choices of one run. Every discrete draw comes down to `choose`."""

    def __init__(self, choose: Choose, observed: Observed, is_a_repeat: bool) -> None:
        self._choose, self.observed, self.is_a_repeat = choose, observed, is_a_repeat
        # It is raised again after the run, in case the user's code has caught it.
        self.error: InputError | None = None
        self.generators: dict[int, Any] = {}
        # Each seed or state that draws have started from, with the generator that had it.
        self.streams: dict[Hashable, Any] = {}

    def refuse(self, error: InputError) -> InputError:
        self.error = self.error or error
        return error

    def choose(self, chances: Sequence[float]) -> int:
        try:
            return self._choose(chances)
        except InputError as error:
            raise self.refuse(error) from None

    def carry(self, draw: str) -> None:
        self.observed.carried = self.observed.carried or draw

    def start_a_stream(self, seed: Hashable, generator: Any = None) -> None:
        """Record that draws start from this seed, and raise an error if others already have.

        Draws are taken to be independent, which they are not if two streams start alike.
        """
        if seed in self.streams:
            raise self.repeats_its_draws()
        self.streams[seed] = object() if generator is None else generator

    def repeats_its_draws(self) -> InputError:
        problem = "it starts from the same seed twice in one run, or goes back to a saved state"
        return self.refuse(InputError(f"{problem}, so its draws repeat; seed one generator, once"))

    def weighted(self, weights: Iterable[Any]) -> int:
        listed = [*map(float, weights)]
        total = sum(listed)
        if not 0 < total < math.inf or min(listed) < 0:
            raise ValueError(f"the weights {listed} must be finite, at least 0, and not all 0")
        for weight in listed:
            self.observed.note_the_precision(weight)
        return self.choose([weight / total for weight in listed])

    def any_of(self, count: int) -> int:
        if count > MOST_OPTIONS:  # It may be a seed or a name, on which nothing depends.
            self.carry(A_LARGE_NUMBER)
            return int(self.observed.spare_uniform() * count) % count
        return self.choose((1 / count,) * count)

    def without_replacement(self, weights: Iterable[Any], count: int) -> list[int]:
        left, taken = list(weights), []
        for _ in range(count):
            taken.append(self.weighted(left))
            left[taken[-1]] = 0
        return taken

    def order(self, count: int) -> list[int]:
        return self.without_replacement([1] * count, count)

    def binomial(self, count: int, success: float, failure: float) -> int:
        """Choose a number of successes. `success` and `failure` are the weights of one trial."""
        self.observed.note_the_precision(success)
        p, q = (weight / (success + failure) for weight in (success, failure))
        return self.weighted(
            math.comb(count, i) * p**i * q ** (count - i) for i in range(count + 1)
        )

    def multinomial(self, count: int, weights: Sequence[float]) -> list[int]:
        if count == 1:
            drawn = self.weighted(weights)
            return [int(i == drawn) for i in range(len(weights))]
        counts = list[int]()
        for i, weight in enumerate(weights):
            left = count - sum(counts)
            counts.append(self.binomial(left, weight, sum(weights[i + 1 :])) if left else 0)
        return counts
