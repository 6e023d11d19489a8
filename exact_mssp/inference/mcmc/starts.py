"""Chains that start far apart, so that modes which they cannot cross show as a disagreement."""

from __future__ import annotations

import itertools
import math
from typing import TYPE_CHECKING

import numpy as np

from exact_mssp.inference.mcmc.chain import STARTS, Chain, loops

if TYPE_CHECKING:
    from exact_mssp.inference.mcmc.loops import ChainCells, ChainModel

_MOST_COMBINATIONS, _SETTLING_SWEEPS = 16, 200


def _mixtures(model: ChainModel) -> dict[int, int]:
    """Return the number of pieces of each prior that is a mixture, by its variable.

    Weights leap between their pieces, so they are left out.
    """
    pieces = np.count_nonzero(model.pieces[:, :, 0], axis=1)
    weights = model.variable[:, loops().WEIGHT]
    return {v: int(count) for v, count in enumerate(pieces) if count > 1 and v not in weights}


def chain_count(model: ChainModel) -> int:
    counts = _mixtures(model).values()
    return max(len(STARTS), min(math.prod(counts), _MOST_COMBINATIONS), *counts)


def _starting_pieces(
    counts: list[int], chains: int, random: np.random.Generator
) -> list[tuple[int, ...]]:
    """Return the piece of each mixture in which each chain starts.

    They cover every combination if there are chains enough, and otherwise every piece of each
    mixture.
    """
    if math.prod(counts) <= chains:
        return [*itertools.islice(itertools.cycle(itertools.product(*map(range, counts))), chains)]
    return [*zip(*(random.permutation(chains) % count for count in counts))]


def distant_chains(model: ChainModel, cells: ChainCells, seed: int | None) -> list[Chain]:
    streams = np.random.SeedSequence(seed).spawn(chain_count(model) + 1)
    *randoms, last = map(np.random.default_rng, streams)
    chains = [Chain(model, cells, x, random) for x, random in zip(itertools.cycle(STARTS), randoms)]
    if mixtures := _mixtures(model):
        for chain, pieces in zip(chains, _starting_pieces([*mixtures.values()], len(chains), last)):
            chain.settle(dict(zip(mixtures, pieces)), _SETTLING_SWEEPS)
    return chains
