"""Standard errors that allow for states too rare for the chains to have met.

The spread of the draws says nothing of such a state. It may hold a few draws' worth of probability,
and may lie anywhere in the range of the quantity.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from exact_mssp.components.sampled_parts import Sharing
from exact_mssp.inference.mcmc.chain import SMALL_SHARE, loops
from exact_mssp.inference.mcmc.estimate import (
    Estimate,
    FloatArray,
    effective_draws,
    is_constant,
    mean_of,
)
from exact_mssp.partitions.counts import Sizes

if TYPE_CHECKING:
    from exact_mssp.inference.mcmc.loops import ChainCells, ChainModel

# Missing a state that is due 16 times is a miss by four standard deviations, of 4 draws each.
MISSED_DRAWS = 4
_FEW_DRAWS = 30


class RareStates:
    """Gives means whose standard errors allow for states that the chains may have missed."""

    def __init__(self, model: ChainModel, cells: ChainCells, further: Sequence[Sizes]) -> None:
        priors = [pieces[pieces[:, 0] > 0] for pieces in model.pieces]
        self._priors, self._is_weight = priors, model.is_weight
        is_random = bool(priors) or _has_latent_states(model, cells)
        self._ranges = [
            *[float(is_random)] * model.groups,
            *(size if is_random or size > 1 else 0 for size in map(sum, further)),
            *(max(map(_reach, pieces)) for pieces in priors),
        ]

    def means(self, by_column: FloatArray) -> list[Estimate]:
        variables = by_column[len(by_column) - len(self._priors) :]
        is_remote = any(map(_has_remote_mass, self._priors, self._is_weight, variables))
        return [_mean(chains, extent, is_remote) for chains, extent in zip(by_column, self._ranges)]


def _mean(chains: FloatArray, extent: float, has_remote_mass: bool) -> Estimate:
    mean = mean_of(chains)
    if not has_remote_mass and not _rests_on_few_draws(chains):
        return mean
    missed = MISSED_DRAWS * extent / effective_draws(chains)
    return Estimate(mean.value, math.hypot(mean.standard_error, missed))


def _has_remote_mass(pieces: FloatArray, is_weight: bool, chains: FloatArray) -> bool:
    """Return whether a prior has a part far from the rest, which may seldom be visited."""
    if min(map(loops().smallest_shape, pieces)) < loops().SMALL_SHAPE:
        return True
    # The data often rule out a weight's end, and its leaps would find any that they allow.
    if len(pieces) == 1 or (is_weight and pieces[:, 0].min() >= SMALL_SHARE):
        return False
    visits = [chains == point for point in pieces[pieces[:, 1] == loops().POINT, 2]]
    if len(pieces) > len(visits) + 1:  # A value does not say which density it came from.
        return True
    if len(pieces) > len(visits):
        visits.append(~np.any(visits, axis=0))
    return any(own.mean() * effective_draws(own.astype(float)) < _FEW_DRAWS for own in visits)


def _has_latent_states(model: ChainModel, cells: ChainCells) -> bool:
    if model.sharing == Sharing.HIERARCHY:
        return bool((cells.count > 1).any())
    weights = model.offset[cells.group[cells.is_private], loops().WEIGHT]
    return not np.isin(weights, (0, 1)).all()


def _reach(piece: FloatArray) -> float:
    """Return about how large a value this piece of a prior can give."""
    kind, first, second = map(float, piece[1:4])
    if kind == loops().GAMMA:
        return (first + 1) / second
    if kind == loops().LOG_NORMAL:
        return math.exp(min(first + second, 700))
    return 1.0 if kind == loops().BETA else max(abs(first), abs(second))


def _rests_on_few_draws(chains: FloatArray) -> bool:
    """Return whether the variance comes from a handful of the draws, or from none."""
    if is_constant(chains):
        return True
    squares = ((chains - chains.mean()) / np.ptp(chains)) ** 2
    return bool(squares.sum() ** 2 < _FEW_DRAWS * (squares**2).sum())
