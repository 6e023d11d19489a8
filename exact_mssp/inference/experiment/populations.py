"""The sites that are sampled: a table of counts, or the paper's simulated Zipf scenario."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exact_mssp.inference.mcmc.estimate import FloatArray

ZIPF_EXPONENTS = (1.3,) * 4 + (2.0,) * 4
_ZIPF_SPECIES, _ZIPF_SUPPORT = 3000, 2500


@dataclass(frozen=True)
class Population:
    """Holds the species of each site, from which observations are drawn.

    `weights[site, species]` are individuals if it `is_finite`, and otherwise chances.
    """

    weights: FloatArray
    is_finite: bool

    @classmethod
    def zipf(cls, random: np.random.Generator) -> "Population":
        """Draw the Zipf scenario.

        At each site, 2,500 of 3,000 species in a random order have chances as rank^-s.
        """
        weights = np.zeros((len(ZIPF_EXPONENTS), _ZIPF_SPECIES))
        for site, exponent in zip(weights, ZIPF_EXPONENTS):
            ranked = random.permutation(_ZIPF_SPECIES)[:_ZIPF_SUPPORT]
            site[ranked] = np.arange(1, _ZIPF_SUPPORT + 1) ** -exponent
        return cls(weights / weights.sum(axis=1, keepdims=True), is_finite=False)

    def queues(self, length: int, random: np.random.Generator) -> list[NDArray[np.int64]]:
        """Return each site's species in the order that draws would meet them.

        A site gives fewer than `length` if it runs out.
        """
        if not self.is_finite:
            return [random.choice(len(site), length, p=site) for site in self.weights]
        queues = []
        for site in self.weights:
            individuals = random.choice(
                int(site.sum()), min(length, int(site.sum())), replace=False
            )
            queues.append(np.searchsorted(site.cumsum(), individuals, side="right"))
        return queues

    def ties(self) -> FloatArray:
        """Return, for each two sites, the chance that a draw from each gives one species."""
        shares = self.weights / self.weights.sum(axis=1, keepdims=True)
        return shares @ shares.T
