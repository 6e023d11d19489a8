"""What a further sample will show, given the species seen so far.

The means take any one measure, with or without priors. The formulas shown are those of a PY.
"""

import functools
import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.errors import InputError
from exact_mssp.ewens.inputs import discount_and_concentration, read_blocks
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Sizes, read_count
from exact_mssp.quantities.further import FurtherSample, evaluate_further
from exact_mssp.quantities.species import CountLaw
from exact_mssp.running.budget import capped
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import stored

# The numbers of species seen more than l times, once, twice, ..., l times.
_State = tuple[int, ...]


@stored
class _Sample(NamedTuple):
    frequency_counts: Counter[int]
    size: int
    species: int
    more: int


def _read_sample(blocks: Any, more: int) -> _Sample:
    sizes, more = read_blocks(blocks), read_count(more, "more")
    if not sizes and more:  # The first observation is new for certain; this spares a 0/0 at t = 0.
        sizes, more = (1,), more - 1
    return _Sample(Counter(sizes), sum(sizes), len(sizes), more)


def _estimate(
    process: Process,
    blocks: Any,
    more: int,
    digits: int | None,
    value: Callable[[FurtherSample[Any]], Any],
) -> sympy.Expr:
    if not (isinstance(process, Process) and process.is_one_measure):
        raise InputError(
            f"these estimates are for one measure, such as a DP or a PY, not for {process!r}; "
            "see discovery_curve"
        )
    sample = _read_sample(blocks, more)
    counts = [[*sample.frequency_counts.elements()]]
    return evaluate_further(process, digits, counts, sample.more, 1, value)


def expected_frequency_count(
    process: Process, blocks: Any, frequency: int, more: int, *, digits: int | None = None
) -> sympy.Expr:
    """Return the expected number of species seen l times among all n + m.

    This is Favaro and James's (3.1):
    [sum_i C(m, l-i) m_i (i-s)_(l-i) (t+n-i+s)_(m-l+i) + C(m, l) (1-s)_(l-1) (t+ks) (t+n+s)_(m-l)]
    / (t+n)_m, where m_i species have been seen i times.

    >>> em.ewens.expected_frequency_count(em.PY(discount="1/2", concentration=1), [2, 1], 1, 2)
    27/16
    """
    times = read_count(frequency, "frequency", 1)
    return _estimate(process, blocks, more, digits, lambda sample: sample.frequency_mean(times))


def rare_variety(
    process: Process, blocks: Any, threshold: int, more: int, *, digits: int | None = None
) -> sympy.Expr:
    """Return the expected number of species seen at most `threshold` times: (3.1) summed over l.

    >>> em.ewens.rare_variety(em.PY(discount="1/2", concentration=1), [2, 1], 2, 2)
    47/20
    """
    most = read_count(threshold, "threshold", 1)
    return _estimate(process, blocks, more, digits, lambda sample: sample.rare_mean(most))


def overall_variety(
    process: Process, blocks: Any, more: int, *, digits: int | None = None
) -> sympy.Expr:
    """Return the expected number of species among all n + m.

    It is k + (k + t/s) [(t+n+s)_m / (t+n)_m - 1].

    At s = 0 it is k + t sum_(i<m) 1 / (t + n + i). Both are (3.1) summed over every l.

    >>> em.ewens.overall_variety(em.DP(1), [2, 1], 2)
    49/20
    """
    return _estimate(process, blocks, more, digits, lambda sample: sample.species_mean())


def discovery_probability(
    process: Process, blocks: Any, more: int, frequency: int = 0, *, digits: int | None = None
) -> sympy.Expr:
    """Return the chance that draw n + m + 1 is a species seen l times so far, or new if l = 0.

    It is (l - s) / (t + n + m) x (3.1), and for l = 0 (t + ks) / (t + n) x (t+n+s)_m / (t+n+1)_m.

    >>> em.ewens.discovery_probability(em.PY(discount="1/2", concentration=1), [2, 1], 2)
    33/80
    """
    times = read_count(frequency, "frequency")
    return _estimate(process, blocks, more, digits, lambda sample: sample.discovery(times, 0))


def frequency_count_law(
    process: Process, blocks: Any, frequency: int, more: int, *, digits: int | None = None
) -> CountLaw:
    """Return the law of the number of species seen l times among all n + m, for small m.

    Its mean is (3.1). It comes from m steps of the predictive rule (S.6).

    >>> em.ewens.frequency_count_law(em.DP(1), [2, 1], 1, 1)
    {0: 1/4, 1: 1/2, 2: 1/4}
    """
    discount_and_concentration(process)
    sample, frequency = _read_sample(blocks, more), read_count(frequency, "frequency", 1)
    outcomes = functools.partial(_frequency_count_outcomes, sample, frequency)
    return CountLaw.of(process, (sample.size + sample.more,), outcomes, digits)


@stored
def _frequency_count_outcomes(
    sample: _Sample, frequency: int, process: Process, sizes: Sizes, solver: Solver[T]
) -> dict[int, T]:
    field, (final_size,) = solver.field, sizes
    if frequency > final_size:
        return {0: field.one}
    states = capped(math.comb(sample.more + frequency + 1, min(frequency + 1, sample.more, 100)))
    field.require(states * sample.more * frequency, final_size, "the law of a frequency count")
    discount, concentration = map(field.number, discount_and_concentration(process))
    rare = [sample.frequency_counts[i] for i in range(1, frequency + 1)]
    law = {(sample.species - sum(rare), *rare): field.one}
    for size in range(sample.size, final_size):
        law = field.collect(
            (after, p * weight / (concentration + size))
            for state, p in law.items()
            for after, weight in _steps(state, size, discount, concentration)
        )
    return field.collect((state[-1], p) for state, p in law.items())


def _steps(state: _State, size: int, discount: T, concentration: T) -> Iterator[tuple[_State, T]]:
    """Yield each state that the next draw can lead to, with its predictive weight."""

    def moved(source: int | None, target: int) -> _State:
        counts = list(state)
        if source is not None:
            counts[source] -= 1
        counts[target % len(state)] += 1
        return tuple(counts)

    yield moved(None, 1), concentration + sum(state) * discount
    for i, count in enumerate(state):
        observations = i * count if i else size - sum(f * n for f, n in enumerate(state))
        if count:
            yield moved(i, i + 1) if i else state, observations - count * discount
