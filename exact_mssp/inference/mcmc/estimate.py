"""Monte Carlo estimates, and their standard errors from several chains."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import public

FloatArray = NDArray[np.float64]

_MOST_PLACES = 15
# Smaller spreads underflow when they are squared.
_TINY = 1e-150


@public
@dataclass(frozen=True, repr=False)
class Estimate(Value):
    """Holds a Monte Carlo estimate with its standard error.

    It is no number, so that it cannot pass for one with correct digits.

    >>> em.Estimate(0.355712, 0.00118)
    0.3557 ± 0.0012
    """

    value: float
    standard_error: float

    def shown(self) -> tuple[str, str]:
        """Return the value and the error as text: the error to two digits, the value to match."""
        if self.standard_error == 0:
            return f"{self.value:.10g}", "0"
        places = max(1 - math.floor(math.log10(self.standard_error)), 0)
        if places > _MOST_PLACES:
            size = max(abs(self.value), self.standard_error)
            digits = places + math.floor(math.log10(size))
            return f"{self.value:.{digits}e}", f"{self.standard_error:.1e}"
        return f"{self.value:.{places}f}", f"{self.standard_error:.{places}f}"

    def __repr__(self) -> str:
        return " ± ".join(self.shown())


def _halves(chains: FloatArray) -> FloatArray:
    """Return each chain cut in two, so that one that is still drifting disagrees with itself."""
    half = chains.shape[1] // 2
    return np.concatenate([chains[:, :half], chains[:, half : 2 * half]])


def is_constant(chains: FloatArray) -> bool:
    return bool(np.ptp(chains) <= max(1e-12 * np.abs(chains).max(), _TINY))


def disagreement(chains: FloatArray) -> float:
    """Return split R-hat, for one row per chain: 1 if they agree (Gelman and Rubin, 1992)."""
    if is_constant(chains):
        return 1.0
    halves = _halves(chains)
    within, between = halves.var(axis=1).mean(), halves.mean(axis=1).var(ddof=1)
    return math.sqrt(1 + between / within) if within else math.inf


def effective_draws(chains: FloatArray) -> float:
    """Return the effective number of draws, over all chains.

    It is found by Geyer's initial monotone sequence (Vehtari et al., 2021, Section 3.2).
    """
    if is_constant(chains):
        return float(chains.size)
    halves = _halves(chains)
    length, means = halves.shape[1], halves.mean(axis=1, keepdims=True)
    spectrum = np.abs(np.fft.rfft(halves - means, 2 * length)) ** 2
    covariances = np.fft.irfft(spectrum)[:, :length].mean(axis=0) / length
    between = means.var(ddof=1)
    correlations = (covariances + between) / (covariances[0] + between)
    pairs = correlations[: length - length % 2].reshape(-1, 2).sum(axis=1)
    time = 2 * np.maximum(np.minimum.accumulate(pairs), 0).sum() - 1
    return float(halves.size / max(time, 1))


def mean_of(chains: FloatArray) -> Estimate:
    error = 0 if is_constant(chains) else chains.std() / math.sqrt(effective_draws(chains))
    return Estimate(float(chains.mean()), float(error))


def quantile_of(chains: FloatArray, share: float) -> Estimate:
    """Return a quantile of the draws, with its standard error.

    The error is that of the share of draws below the quantile, carried over to the quantile.
    """
    value = float(np.quantile(chains, share))
    error = math.sqrt(share * (1 - share) / effective_draws((chains <= value).astype(float)))
    low, high = np.quantile(chains, np.clip([share - error, share + error], 0, 1))
    if 0 < abs(value) < _TINY:  # The draws may have stopped at the smallest float.
        return Estimate(0.0, _TINY)
    return Estimate(value, float(high - low) / 2)
