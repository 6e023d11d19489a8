"""Plays the experiment many times, and compares the strategies."""

import functools
import math
import multiprocessing
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from exact_mssp.errors import InputError
from exact_mssp.inference.experiment.populations import ZIPF_EXPONENTS, Population
from exact_mssp.inference.experiment.runs import ORACLE, UNIFORM, Protocol, RunResult, Strategy, run
from exact_mssp.inference.experiment.strategies import PRIORS, paper_model
from exact_mssp.inference.mcmc.estimate import Estimate, FloatArray, is_constant
from exact_mssp.meaning.model_text import read_model_line
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import as_rows, read_count, read_partition
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.running.budget import require
from exact_mssp.running.progress import track
from exact_mssp.solving.evaluation import check_groups, require_numeric
from exact_mssp.stored.naming import public

PAPER_STRATEGIES = (UNIFORM, *PRIORS)


def mean_over_runs(values: ArrayLike) -> Estimate:
    values = np.asarray(values, dtype=float)
    return Estimate(float(values.mean()), float(values.std(ddof=1) / math.sqrt(len(values))))


@public
@dataclass(frozen=True, eq=False, repr=False)
class Experiment(Displayed):
    """Holds the results of the experiment, by strategy.

    `found[run, step]` counts the new species so far, and `errors[run]` is the root mean squared
    error of the chances that the strategy went by.
    """

    found: dict[str, Any]
    errors: dict[str, FloatArray]

    def rates(self, strategy: str) -> FloatArray:
        return self.found[strategy][:, -1] / self.found[strategy].shape[1]

    def rate(self, strategy: str) -> Estimate:
        """Return the mean number of discoveries for each step."""
        return self._mean(self.rates(strategy))

    def difference(self, strategy: str, other: str) -> Estimate:
        """Return the difference of two strategies' rates, paired run by run."""
        return self._mean(self.rates(strategy) - self.rates(other))

    def _mean(self, by_run: FloatArray) -> Estimate:
        """Return the mean over the runs, with its standard error.

        Runs can agree by chance. The error is then what one more discovery would change.
        """
        if not is_constant(by_run):
            return mean_over_runs(by_run)
        return Estimate(float(by_run.mean()), 1 / next(iter(self.found.values())).size)

    def sheet(self) -> Sheet:
        first, rows = next(iter(self.found)), []
        for name, errors in self.errors.items():
            gain = "" if name == first else self.difference(name, first)
            mean = self._mean if errors.any() else mean_over_runs  # The oracle's is exactly 0.
            error = mean(errors) if np.isfinite(errors).all() else ""
            rows.append((name, self.rate(name), gain, error))
        header = ("strategy", "discoveries per step", "gain over first", "rmse")
        return Sheet(header, rows, [*zip(("runs", "steps"), self.found[first].shape)])

    def __repr__(self) -> str:
        return self.sheet().render("text").rstrip()


def _read_strategy(given: object, sites: int) -> Strategy:
    names = {name.lower(): name for name in (UNIFORM, ORACLE, *PRIORS)}
    if isinstance(given, str) and (name := names.get(given.strip().lower())):
        return paper_model(name) if name in PRIORS else name
    process = given if isinstance(given, Process) else read_model_line(str(given))
    check_groups(process, sites)
    require_numeric(process, sites, "a strategy")
    return process


def _read_population(counts: Any, initial: int, steps: int) -> Population | None:
    if isinstance(counts, str) and counts.lower() == "zipf":
        return None
    columns, sizes = read_partition(counts)
    if min(sizes) < initial:
        raise InputError(
            f"a site has {min(sizes)} observations, but each must start with {initial}"
        )
    if sum(sizes) < initial * len(sizes) + steps:
        raise InputError(
            f"the table has {sum(sizes)} observations, too few for {initial} at each site and "
            f"{steps} steps"
        )
    return Population(np.array(as_rows(columns, len(sizes)), dtype=float), is_finite=True)


def bandit(
    counts: Any,
    strategies: Iterable[Strategy] | Mapping[str, Strategy] = PAPER_STRATEGIES,
    *,
    initial: int = 30,
    steps: int = 300,
    runs: int = 20,
    sweeps: int = 20,
    seed: int | None = None,
    workers: int | None = 1,
) -> Experiment:
    """Play the experiment of Section 6, and return each strategy's discoveries.

    At each step, a strategy samples the site where it finds a new species likeliest.

    `counts` is a table to draw from without replacement, or "zipf". A strategy is "Uniform",
    "Oracle", one of the paper's six by name, or a process; a dict gives them labels. A model's
    chances are the mean of so many `sweeps` of its chain. `workers=None` uses every processor.

    >>> em.bandit([[1, 1, 0], [0, 0, 9]], ["Oracle"], initial=1, steps=1, seed=1).rate("Oracle")
    1.000 ± 0.050
    """
    initial, steps = read_count(initial, "initial", 1), read_count(steps, "steps", 1)
    runs, sweeps = read_count(runs, "runs", 2), read_count(sweeps, "sweeps", 1)
    population = _read_population(counts, initial, steps)
    sites = len(population.weights if population else ZIPF_EXPONENTS)
    listed = [strategies] if isinstance(strategies, (str, Process)) else strategies
    labelled = dict(listed) if isinstance(listed, Mapping) else {str(each): each for each in listed}
    if not labelled:
        raise InputError("there is no strategy to play")
    require(0, "keeping every run", memory=10.0 * runs * steps * len(labelled))
    players = [_read_strategy(each, sites) for each in labelled.values()]
    protocol = Protocol(population, players, initial, steps, sweeps)
    seeds = np.random.SeedSequence(None if seed is None else read_count(seed, "the seed")).spawn(
        runs
    )
    count = (os.cpu_count() or 1) if workers is None else read_count(workers, "workers", 1)
    by_strategy = dict(zip(labelled, zip(*_every_run(protocol, seeds, min(count, runs - 1)))))
    blind = [label for label, player in zip(labelled, players) if player == UNIFORM]
    return Experiment(
        {
            name: np.cumsum([o.discoveries for o in own], axis=1)
            for name, own in by_strategy.items()
        },
        {
            name: np.array([np.nan if name in blind else o.error for o in own])
            for name, own in by_strategy.items()
        },
    )


def _every_run(
    protocol: Protocol, seeds: list[np.random.SeedSequence], workers: int
) -> list[list[RunResult]]:
    """Play a run for each seed, and return the results.

    The first is made in this process, so that an error comes at once and the loops are compiled
    once.
    """
    play, (first, *others) = functools.partial(run, protocol), seeds
    outcomes = [play(first)]
    if workers == 1:
        return [*outcomes, *track(map(play, others), "runs", len(others))]
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    try:
        return [*outcomes, *track(pool.map(play, others), "runs", len(others))]
    finally:
        pool.shutdown(cancel_futures=True)
