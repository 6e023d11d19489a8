"""One run of the experiment: every strategy meets the same draws."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exact_mssp.components.sampled_parts import Sharing
from exact_mssp.inference.experiment.populations import Population
from exact_mssp.inference.mcmc.chain import Chain, cell_arrays, model_arrays
from exact_mssp.inference.mcmc.estimate import Estimate, FloatArray
from exact_mssp.models.process import Process

UNIFORM, ORACLE = "Uniform", "Oracle"
Strategy = Process | str

_FIRST_SWEEPS, _DISCARDED = 200, 2


class Protocol(NamedTuple):
    """Holds the settings of the experiment.

    `population` is None for the Zipf scenario, which each run draws afresh.
    """

    population: Population | None
    strategies: Sequence[Strategy]
    initial: int
    steps: int
    sweeps: int


class RunResult(NamedTuple):
    """Holds whether each step found a new species, and the chances' root mean squared error."""

    discoveries: Any
    error: float


class _Survey:
    """Holds what has been seen so far, and the truth about what has not."""

    def __init__(
        self, population: Population, queues: list[NDArray[np.int64]], initial: int
    ) -> None:
        self._population, self._queues = population, queues
        self._lengths = np.array([*map(len, queues)])
        self._taken, self._unseen = np.zeros(len(queues), int), population.weights.sum(axis=1)
        self._totals = self._unseen.copy()
        self.counts: dict[int, list[int]] = {}
        for site in np.repeat(np.arange(len(queues)), initial):
            self.draw(int(site))

    def draw(self, site: int) -> tuple[int, bool]:
        species = int(self._queues[site][self._taken[site]])
        if is_new := species not in self.counts:
            self.counts[species] = [0] * len(self._queues)
            self._unseen -= self._population.weights[:, species]
        self.counts[species][site] += 1
        self._taken[site] += 1
        return species, is_new

    def is_open(self) -> NDArray[np.bool_]:
        return self._taken < self._lengths

    def true_chances(self) -> FloatArray:
        left = np.maximum(self._totals - self._taken, 1) if self._population.is_finite else 1
        return self._unseen / left


class _Forecaster:
    """Gives a model's chances. Its chain, if it needs one, goes on from step to step."""

    def __init__(
        self, process: Process, survey: _Survey, sweeps: int, random: np.random.Generator
    ) -> None:
        self._process, self._survey, self._sweeps, self._random = process, survey, sweeps, random
        self._sites, self._chain = len(survey.is_open()), None
        self._numbers = {species: number for number, species in enumerate(survey.counts)}
        parts = process.sampled_parts(self._sites)
        if parts is not None and parts.sharing is not Sharing.ONE_MEASURE:
            cells = cell_arrays(tuple(map(tuple, survey.counts.values())))
            self._chain = Chain(model_arrays(parts), cells, 0.5, random)
            self._chain.run(_FIRST_SWEEPS)

    def chances(self) -> FloatArray:
        if self._chain is not None:
            rows = self._chain.run(_DISCARDED + self._sweeps)
            return rows[_DISCARDED:, : self._sites].mean(axis=0)
        counts = [*zip(*self._survey.counts.values())]
        outlook = self._process.outlook(counts, seed=int(self._random.integers(2**32)))
        return np.array([x.value if isinstance(x, Estimate) else float(x) for x in outlook.new])

    def observe(self, site: int, species: int) -> None:
        if self._chain is not None:
            self._chain.observe(site, self._numbers.setdefault(species, len(self._numbers)))


def _play(
    strategy: Strategy, survey: _Survey, protocol: Protocol, random: np.random.Generator
) -> RunResult:
    model = None
    if isinstance(strategy, Process):
        model = _Forecaster(strategy, survey, protocol.sweeps, random)
    discoveries, squares = np.zeros(protocol.steps, bool), 0.0
    for step in range(protocol.steps):
        truth = survey.true_chances()
        chances = model.chances() if model else truth if strategy == ORACLE else 0 * truth
        squares += ((chances - truth) ** 2).mean()
        offered = np.where(survey.is_open(), chances, -1)
        best = np.flatnonzero(offered == offered.max())
        site = best[random.integers(len(best))] if len(best) > 1 else best[0]
        species, discoveries[step] = survey.draw(site)
        if model:
            model.observe(site, species)
    return RunResult(discoveries, float(np.sqrt(squares / protocol.steps)))


def run(protocol: Protocol, seed: np.random.SeedSequence) -> list[RunResult]:
    """Play every strategy on the same draws, and return the result of each.

    A strategy's outcome does not depend on which others are played.
    """
    of_draws, of_choices = seed.spawn(2)
    random = np.random.default_rng(of_draws)
    population = protocol.population or Population.zipf(random)
    queues = population.queues(protocol.initial + protocol.steps, random)
    return [
        _play(
            strategy,
            _Survey(population, queues, protocol.initial),
            protocol,
            np.random.default_rng(of_choices),
        )
        for strategy in protocol.strategies
    ]
