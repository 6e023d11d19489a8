"""Measures how far the means of statistics are from the exact ones, given autocorrelation.

The draws are cut into consecutive batches. The spread of a statistic's batch means shows how many
independent draws they are worth, and the observed mean is judged as if from that many.
"""

import functools

import mpmath
import numpy as np

from exact_mssp.testing.statistics import Values

_BATCHES = 32
# A batch must span ten autocorrelation times, or its mean says too little.
FEWEST_DRAWS = 10 * _BATCHES
# An event expected in fewer effective draws is only tested for being far too frequent.
_FEWEST_EXPECTED = 10
_LARGEST_CHUNK = 4096


class BlockSums:
    """Keeps the sums of some statistics over consecutive blocks of draws.

    Blocks merge as draws arrive, so memory is fixed.
    """

    def __init__(self, statistics: int) -> None:
        self._length, self.draws, self.squares = 1, 0, np.zeros(statistics)
        self.sums: list[Values] = []
        self.lengths: list[int] = []

    def room(self) -> int:
        """Return how many draws may be added at once, so that they stay in one block."""
        return min(self._length - self.draws % self._length, _LARGEST_CHUNK)

    def add(self, values: Values, repeats: Values) -> None:
        """Add a row of values for each of some draws, with how often each was drawn."""
        if self.draws % self._length == 0:
            self.sums.append(np.zeros(len(self.squares)))
            self.lengths.append(0)
        self.sums[-1] += repeats @ values
        self.squares += repeats @ values**2
        self.lengths[-1] += int(repeats.sum())
        self.draws += int(repeats.sum())
        if self.draws == 4 * _BATCHES * self._length:
            self._length *= 2
            self.sums = [left + right for left, right in zip(self.sums[::2], self.sums[1::2])]
            self.lengths = [self._length] * len(self.sums)


class Means:
    """Holds the observed mean of each statistic, and how precise it is.

    `worth` is the number of independent indicators that would give each mean its precision.
    """

    def __init__(self, blocks: BlockSums, exact: Values) -> None:
        draws = blocks.draws
        starts = np.arange(_BATCHES) * len(blocks.sums) // _BATCHES
        sums = np.add.reduceat(np.array(blocks.sums), starts)
        lengths = np.add.reduceat(np.array(blocks.lengths), starts)[:, None]
        self.observed = observed = (sums.sum(axis=0) / draws).clip(0, 1)
        variance = blocks.squares / draws - observed**2
        long_run = ((sums - lengths * observed) ** 2 / lengths).sum(axis=0) / (_BATCHES - 1)

        varies = variance > 1e-12
        if varies.any():
            pooled_time = max(1.0, long_run[varies].sum() / variance[varies].sum())
        else:  # A chain that never moves shows nothing, unless it has nowhere to go.
            pooled_time = 1.0 if np.allclose(observed, exact) else float(draws)
        spread = np.where(varies, variance, 1)
        times = np.maximum(pooled_time, np.where(varies, long_run / spread, 0))
        # An average of many indicators varies less than one indicator with its mean would.
        self.worth = draws / times * np.where(varies, observed * (1 - observed) / spread, 1)
        self.effective_draws = draws / pooled_time
        is_telling = (observed * (1 - observed) > 0.05) | (times == pooled_time)
        self.slowest_time = float(times[is_telling].max(initial=pooled_time))

    def scores(self, exact: Values) -> Values:
        """Return the discrepancies of the first statistics, one for each exact mean given."""
        observed, worth = self.observed[: len(exact)], self.worth[: len(exact)]
        return _scores(observed, exact.clip(0, 1), worth, np.minimum(_FEWEST_EXPECTED / worth, 0.5))


def _scores(observed: Values, exact: Values, worth: Values, rare: Values) -> Values:
    """Return discrepancies on the normal scale, by the more cautious of two distances.

    Kullback-Leibler fits independent events, and Hellinger fits events that come in runs.
    """
    mean = exact.clip(rare, 1 - rare)
    is_outward = (observed - mean) * (mean - exact) >= 0
    pairs = (observed, mean), (1 - observed, 1 - mean)
    divergence = sum(p * np.log(np.maximum(p, 1e-300) / q) for p, q in pairs)
    angle = np.arcsin(np.sqrt(observed)) - np.arcsin(np.sqrt(mean))
    distance = np.sqrt(worth * np.minimum(2 * divergence, 4 * angle**2).clip(0))
    return np.where(is_outward, distance, 0.0)


@functools.cache
def threshold(level: float) -> float:
    """Return Student's two-sided critical value, for a variance from `_BATCHES` batches."""
    freedom = _BATCHES - 1

    def excess(t: mpmath.mpf) -> mpmath.mpf:
        tail = mpmath.betainc(freedom / 2, 0.5, 0, freedom / (freedom + t**2), regularized=True)
        return mpmath.log(tail / level)

    return float(mpmath.findroot(excess, (0.1, 100), solver="anderson"))
