"""Predictions that are exact where that is within reach, and are otherwise sampled."""

import contextlib
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple, TypeVar

from exact_mssp.components.sampled_parts import Sharing
from exact_mssp.errors import InputError, PrecisionError
from exact_mssp.inference.mcmc.draws import STANDARD_ERROR, Draws, sample_posterior
from exact_mssp.partitions.counts import pooled, read_count, read_partition, unit_column
from exact_mssp.quantities import further, prediction
from exact_mssp.running.budget import attempt, current_limits
from exact_mssp.solving.evaluation import check_groups, require_numeric
from exact_mssp.solving.solver import Model

Result = TypeVar("Result")

DIGITS = 15
# Under a prior, whether an integral can be had shows only on trying.
_SHARE_FOR_INTEGRALS = 0.03
_SHARE_FOR_FRACTIONS = 0.01
# What is freed may not go back to the system, and the sampler needs room too.
_SHARE_OF_MEMORY = 0.5


class Sampling(NamedTuple):
    """Holds the seed and the standard error to use if a prediction has to be sampled."""

    seed: int | None
    standard_error: float


def read_sampling(seed: int | None, standard_error: float | None, digits: int | None) -> Sampling:
    """Check the options for sampling, and return them.

    They are checked at once, so that a mistake shows even where the answer turns out to be exact.
    """
    if standard_error is None:
        standard_error = STANDARD_ERROR
    elif not (isinstance(standard_error, Real) and float(standard_error) > 0):
        raise InputError(f"the standard error is {standard_error!r}, but must be a positive number")
    elif digits is not None:
        raise InputError(
            "digits are never sampled, so they have no standard error; ask for one or the other"
        )
    return Sampling(None if seed is None else read_count(seed, "the seed"), float(standard_error))


def posterior_draws(model: Model, counts: Any, more: object, sampling: Sampling) -> Draws:
    columns, sizes = read_partition(counts)
    check_groups(model, len(sizes))
    require_numeric(model, len(sizes), "sampling")
    if (parts := model.sampled_parts(len(sizes))) is None:
        raise InputError(
            f"there is no sampler for {model!r}; there is for DP and PY, and for independent, "
            "hierarchical and additive models of them, under priors that are not discrete"
        )
    samples = []
    if more is not None:
        every = further.read_more_of_each(more, len(sizes))
        samples = [every, *(unit_column(j, len(sizes), size) for j, size in enumerate(every))]
    if parts.sharing is Sharing.ONE_MEASURE:
        columns, samples = tuple((n,) for n in pooled(columns)), [(sum(x),) for x in samples]
    return sample_posterior(parts, columns, samples, sampling.seed, sampling.standard_error)


def _try_first(compute: Callable[[], Result], share_of_steps: float) -> Result | None:
    """Return the result of `compute`, or None once it is known to need more than its share."""
    steps, gigabytes = current_limits()
    return attempt(steps * share_of_steps, compute, memory=1e9 * gigabytes * _SHARE_OF_MEMORY)


def _exact_or_sampled(
    model: Model, counts: Any, exact: Callable[[], Result], sampled: Callable[[], Result]
) -> Result:
    groups = len(read_partition(counts)[1])
    check_groups(model, groups)
    if (parts := model.sampled_parts(groups)) is None:
        return exact()
    share = _SHARE_FOR_INTEGRALS if parts.priors else 1
    with contextlib.suppress(PrecisionError):
        if (result := _try_first(exact, share)) is not None:
            return result
    return sampled()


def _outlook_from(draws: Draws, model: Model, counts: Any) -> prediction.Outlook:
    sizes = read_partition(counts)[1]
    new, best = draws.new, draws.best
    if model.is_one_measure:
        new, best = new * len(sizes), list(range(1, len(sizes) + 1))
    return prediction.Outlook(None, new, best, prediction.reading_note(model, sizes))


def new_species(
    model: Model, counts: Any, more: Any, digits: int | None, sampling: Sampling
) -> further.NewSpecies:
    """Return the expected numbers of new species in a further sample.

    Without `digits` they are exact if that is cheap, else to 15 digits, else sampled.
    """

    def sampled() -> further.NewSpecies:
        return _new_species_from(posterior_draws(model, counts, more, sampling), model, counts)

    def exact(digits: int | None) -> further.NewSpecies:
        return further.new_species(model, counts, more, digits)

    if digits is not None or model.symbols(len(read_partition(counts)[1])):
        return exact(digits)
    if (fractions := _try_first(lambda: exact(None), _SHARE_FOR_FRACTIONS)) is not None:
        return fractions
    return _exact_or_sampled(model, counts, lambda: exact(DIGITS), sampled)


def _new_species_from(draws: Draws, model: Model, counts: Any) -> further.NewSpecies:
    total, *by_group = draws.further
    note = prediction.reading_note(model, read_partition(counts)[1])
    return further.NewSpecies(total, by_group, note)


class Prediction(NamedTuple):
    """Holds an outlook, any further sample's new species, and the draws if they were sampled."""

    outlook: prediction.Outlook
    new_species: further.NewSpecies | None
    draws: Draws | None


def whole_prediction(
    model: Model,
    counts: Any,
    more: Any,
    digits: int | None,
    sampling: Sampling,
    must_sample: bool = False,
) -> Prediction:
    """Return the outlook and a further sample, both to digits or both from one sampler's run."""

    def exact() -> Prediction:
        shown = DIGITS if digits is None else digits
        expected = None if more is None else further.new_species(model, counts, more, shown)
        return Prediction(prediction.outlook(model, counts, shown), expected, None)

    def sampled() -> Prediction:
        draws = posterior_draws(model, counts, more, sampling)
        expected = None if more is None else _new_species_from(draws, model, counts)
        return Prediction(_outlook_from(draws, model, counts), expected, draws)

    if must_sample:
        return sampled()
    return exact() if digits is not None else _exact_or_sampled(model, counts, exact, sampled)
