"""The mean of an unbounded parameter, which may be set by values larger than any draw.

A few draws' worth of probability may lie past the largest draw. Where the likelihood levels off,
it is spread there as the prior is, and the draws say nothing of how far it reaches.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from exact_mssp.components.sampled_parts import Sharing
from exact_mssp.inference.mcmc.chain import loops
from exact_mssp.inference.mcmc.estimate import Estimate, FloatArray, effective_draws
from exact_mssp.inference.mcmc.rare_states import MISSED_DRAWS

if TYPE_CHECKING:
    from exact_mssp.inference.mcmc.loops import ChainCells, ChainModel

# With t ties the likelihood falls as concentration^-t, so from here on the draws' variance settles.
_TIES_FOR_SHORT_TAIL = 4
_LARGEST_SHARE_UNSEEN = 0.1


def trusted_mean(
    mean: Estimate, chains: FloatArray, variable: int, model: ChainModel, cells: ChainCells
) -> Estimate | None:
    """Return the mean with the unseen tail in its error; None if that tail may hold much of it."""
    is_concentration = model.variable[:, loops().CONCENTRATION] == variable
    if _fewest_ties(model, cells)[is_concentration].sum() >= _TIES_FOR_SHORT_TAIL:
        return mean
    largest = float(chains.max())
    excess = max(_mean_excess(piece, largest) for piece in model.pieces[variable] if piece[0])
    unseen = MISSED_DRAWS * excess / effective_draws(chains)
    if not unseen <= _LARGEST_SHARE_UNSEEN * abs(mean.value):
        return None
    return Estimate(mean.value, math.hypot(mean.standard_error, unseen))


def _fewest_ties(model: ChainModel, cells: ChainCells) -> NDArray[np.int64]:
    """Return each measure's draws less its blocks, in the latent state where that is least."""
    ties = np.zeros(len(model.variable), dtype=int)
    if model.sharing == Sharing.NONE:
        np.add.at(ties, cells.group, cells.count - 1)
    elif model.sharing == Sharing.HIERARCHY:
        ties[-1] = len(cells.species) - len(set(cells.species))
    else:
        shared = ~cells.is_private
        ties[-1] = cells.count[shared].sum() - len(set(cells.species[shared]))
    return ties


def _mean_excess(piece: FloatArray, level: float) -> float:
    """Return E[x - level | x > level] under a piece of a prior, or a bound on it.

    It is 0 if the piece is bounded.
    """
    from scipy.special import log_ndtr

    kind, first, second = map(float, piece[1:4])
    level = max(level, 1e-300)
    if kind == loops().GAMMA:
        # Past the level, the density falls at least at this rate.
        rate = second - max(first - 1, 0) / level
        return 1 / max(rate, second / max(first, 1))
    if kind == loops().LOG_NORMAL:
        score = (math.log(level) - first) / second
        log_mean = first + second**2 / 2 + log_ndtr(second - score) - log_ndtr(-score)
        return max(math.exp(min(log_mean, 700)) - level, 0)
    return 0
