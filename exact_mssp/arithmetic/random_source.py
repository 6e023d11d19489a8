"""Random choices whose probabilities are exactly the numbers given, with no rounding."""

import itertools
import random
from collections.abc import Iterable

from flint import arb, fmpq

from exact_mssp.arithmetic.rounding import TooWideError
from exact_mssp.errors import InputError
from exact_mssp.running.budget import capped, require

_UNIFORM_BITS = 128


class RandomSource:
    """Makes random choices from a seed. A choice that balls cannot decide raises `TooWideError`."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self.bits = self._random.getrandbits

    def below(self, count: int) -> int:
        return self._random.randrange(count)

    def uniform(self) -> arb:
        """Draw a uniform variable on (0, 1), as the ball that its first bits confine it to."""
        middle = 2 * self._random.getrandbits(_UNIFORM_BITS) + 1
        return arb(middle, 1) / 2 ** (_UNIFORM_BITS + 1)

    def normal(self) -> arb:
        """Draw a standard normal variable, by the method of Box and Muller."""
        return (-2 * self.uniform().log()).sqrt() * (2 * self.uniform()).cos_pi()

    def gamma(self, shape: arb) -> arb:
        """Draw a Gamma(shape, 1) variable.

        It is a sum of exponentials, with Johnk's method for the fractional part of the shape.
        """
        if (whole := shape.floor().unique_fmpz()) is None:
            raise TooWideError
        require(5 * capped(int(whole)), "one draw from a prior with so large a shape")
        total, fraction = -sum((self.uniform().log() for _ in range(whole)), arb(0)), shape - whole
        while not fraction.is_zero():
            left, right = self.uniform() ** (1 / fraction), self.uniform() ** (1 / (1 - fraction))
            if is_less(left + right, arb(1)):
                return total - self.uniform().log() * left / (left + right)
        return total

    def flip(self, probability: fmpq | arb) -> bool:
        if isinstance(probability, fmpq):
            return self.below(int(probability.q)) < int(probability.p)
        return is_less(self.uniform(), probability)

    def flips(self, probability: fmpq | arb, count: int) -> list[bool]:
        if not isinstance(probability, fmpq):
            return [self.flip(probability) for _ in range(count)]
        above, below = int(probability.p), int(probability.q)
        bits = map(self.bits, itertools.repeat(below.bit_length()))
        return [chosen < above for chosen in itertools.islice(filter(below.__gt__, bits), count)]

    def choose(self, probabilities: Iterable[fmpq | arb]) -> int:
        """Draw the index of an outcome. Only as many probabilities are read as are needed."""
        left = fmpq(1)
        for index, probability in enumerate(probabilities):
            if self.flip(probability / left):
                return index
            left -= probability
        raise InputError("cannot sample: the probabilities of the next draw do not total 1")


def is_less(left: arb, right: arb) -> bool:
    if not left < right and not left > right:
        raise TooWideError
    return bool(left < right)
