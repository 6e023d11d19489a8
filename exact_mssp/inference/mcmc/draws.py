"""Runs chains from distant starts, until they agree and their standard errors are small enough."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from exact_mssp.components.sampled_parts import Parts, Sharing
from exact_mssp.errors import PrecisionError
from exact_mssp.inference.mcmc.chain import Chain, cell_arrays, model_arrays
from exact_mssp.inference.mcmc.estimate import (
    Estimate,
    FloatArray,
    disagreement,
    effective_draws,
    mean_of,
    quantile_of,
)
from exact_mssp.inference.mcmc.long_tails import trusted_mean
from exact_mssp.inference.mcmc.rare_states import RareStates
from exact_mssp.inference.mcmc.starts import chain_count, distant_chains
from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.running.budget import current_limits, require
from exact_mssp.running.progress import track
from exact_mssp.stored.naming import public

STANDARD_ERROR = 0.001

_FIRST_SWEEPS, _MOST_KEPT, _GROWTH, _WARM_UP = 1000, 20_000, 1.4, 0.2
_MOST_DISAGREEMENT, _FEWEST_EFFECTIVE_DRAWS = 1.02, 300
_INTERVAL = (0.025, 0.975)
# Work is estimated, and not timed, so that a seed gives the same result on any machine.
_STEPS_PER_OBSERVATION, _STEPS_PER_CELL, _STEPS_PER_VARIABLE = 0.02, 0.1, 3
_STEPS_PER_FURTHER_DRAW, _STEPS_PER_CALL = 0.1, 2e5


class ParameterEstimate(NamedTuple):
    """Holds a parameter's posterior mean, and the ends of its central 95% interval.

    `mean` is None if values too rare to be drawn may hold much of it.
    """

    mean: Estimate | None
    lower: Estimate
    upper: Estimate


@public
@dataclass(frozen=True, eq=False, repr=False)
class Draws(Displayed):
    """Holds draws from the posterior given some counts, and the estimates made from them.

    `values[chain, draw, column]` follows `columns`.

    `new` has each group's chance of a new species, `further` the expected new species of each
    further sample, and `parameters` a `ParameterEstimate` for each name that has a prior.
    """

    columns: list[str]
    values: FloatArray
    new: list[Estimate]
    further: list[Estimate]
    parameters: dict[str, ParameterEstimate]

    @property
    def best(self) -> list[int]:
        """Return the groups, from 1, whose chance is within three standard errors of the top."""
        top = max(range(len(self.new)), key=lambda group: self.new[group].value)
        gaps = (mean_of(self.values[..., top] - self.values[..., j]) for j in range(len(self.new)))
        return [j for j, gap in enumerate(gaps, 1) if gap.value <= 3 * gap.standard_error]

    @property
    def note(self) -> str:
        """Return a note on which means are not given and why, or "" if all are given."""
        names = [name for name, estimate in self.parameters.items() if estimate.mean is None]
        if not names:
            return ""
        return (
            f"no mean is given for {', '.join(names)}: under this prior it may be set by values "
            "too rare to be drawn, so its error cannot be trusted"
        )

    def sheet(self) -> Sheet:
        rows = [(name, mean or "", *ends) for name, (mean, *ends) in self.parameters.items()]
        notes = [("note", self.note)] if self.note else []
        return Sheet(("parameter", "mean", "2.5%", "97.5%"), rows, notes)

    def draw_sheet(self) -> Sheet:
        """Return a sheet with a row for each draw."""
        rows = [(c, *row) for c, chain in enumerate(self.values.tolist(), 1) for row in chain]
        return Sheet(("chain", *self.columns), rows)

    def __repr__(self) -> str:
        return f"<Draws: {len(self.values)} chains of {self.values.shape[1]}; new = {self.new}>"


def sample_posterior(
    parts: Parts, columns: Columns, further: Sequence[Sizes], seed: int | None, error: float
) -> Draws:
    """Run the chains until their draws are good enough, and return the draws.

    `error` is the largest standard error of a chance, and of new species for each draw.
    """
    model, observations = model_arrays(parts), sum(map(sum, columns))
    reseated = observations if parts.sharing is Sharing.HIERARCHY else 0
    sweep_steps = 1 + _STEPS_PER_OBSERVATION * reseated + _STEPS_PER_VARIABLE * len(parts.priors)
    sweep_steps += _STEPS_PER_FURTHER_DRAW * sum(map(sum, further))
    memory = 8.0 * (len(parts.measures) + 8 * chain_count(model)) * observations
    steps = _FIRST_SWEEPS * chain_count(model) * sweep_steps
    require(steps, "sampling the posterior", memory=memory)
    cells = cell_arrays(columns)
    sweep_steps += _STEPS_PER_CELL * len(cells.count)
    chains, rare = distant_chains(model, cells, seed), RareStates(model, cells, further)
    names = [
        *(f"new_{j}" for j in range(1, model.groups + 1)),
        *(f"new_species_{i}" if i else "new_species" for i in range(len(further))),
        *(symbol.name for symbol in parts.priors),
    ]
    predictions = model.groups + len(further)
    targets = [error] * model.groups + [error * sum(more) for more in further]
    targets += [np.inf] * len(parts.priors)
    for sweeps, values in track(_rounds(chains, further, sweep_steps), "rounds of sampling"):
        by_column = np.moveaxis(values, -1, 0)
        means = rare.means(by_column)
        if not (trouble := _trouble(names, by_column, means, targets)):
            break
        if _GROWTH * sweeps * len(chains) * sweep_steps > current_limits().steps:
            advice = "For more, raise --limit, or em.work_limit(steps)."
            raise PrecisionError(f"after {sweeps:,} sweeps, {trouble}. {advice}")
    parameters = {
        names[i]: ParameterEstimate(
            trusted_mean(means[i], by_column[i], i - predictions, model, cells),
            *(quantile_of(by_column[i], p) for p in _INTERVAL),
        )
        for i in range(predictions, len(names))
    }
    return Draws(
        names, values, means[: model.groups], means[model.groups : predictions], parameters
    )


def _rounds(
    chains: list[Chain], further: Sequence[Sizes], sweep_steps: float
) -> Iterator[tuple[int, FloatArray]]:
    """Yield after each round the sweeps so far, and the draws after warm-up, thinned if many."""
    kept, gap, wanted = [np.array([chain.run(1, further) for chain in chains])], 1, _FIRST_SWEEPS
    while True:
        # Compiled code cannot be interrupted, so it runs in short calls.
        while (missing := wanted - sum(part.shape[1] for part in kept)) > 0:
            sweeps = gap * min(missing, math.ceil(_STEPS_PER_CALL / sweep_steps / gap))
            kept.append(np.array([chain.run(sweeps, further)[::gap] for chain in chains]))
        values = np.concatenate(kept, axis=1)
        yield gap * wanted, values[:, int(_WARM_UP * wanted) :]
        if wanted > _MOST_KEPT:
            values, gap = values[:, ::2], 2 * gap
        kept, wanted = [values], int(_GROWTH * values.shape[1])


def _trouble(
    names: list[str], by_column: FloatArray, means: list[Estimate], targets: list[float]
) -> str:
    """Return why the draws are not yet good enough, or "" if they are."""
    for name, chains, mean, target in zip(names, by_column, means, targets):
        if not disagreement(chains) <= _MOST_DISAGREEMENT:
            return f"the chains disagree on {name}"
        if effective_draws(chains) < _FEWEST_EFFECTIVE_DRAWS:
            return f"the chains have too few effective draws of {name}"
        if mean.standard_error > target:
            return f"the standard error of {name} is over {target:g}"
    return ""
