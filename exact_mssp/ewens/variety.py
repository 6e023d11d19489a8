"""What a further sample will show, given the species seen so far."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import sympy

from exact_mssp.arithmetic.base import Number
from exact_mssp.ewens.inputs import discount_and_concentration, evaluate_formula, read_blocks
from exact_mssp.limits import capped
from exact_mssp.partitions.counts import Sizes, read_count
from exact_mssp.processes.pitman_yor import PitmanYorRule
from exact_mssp.processes.process import Process
from exact_mssp.quantities.rule import Rule
from exact_mssp.quantities.species import CountLaw

# The numbers of species seen more than l times, once, twice, ..., l times.
_State = tuple[int, ...]


class _Sample(NamedTuple):
    frequency_counts: Counter[int]
    size: int
    species: int
    more: int

    def require(self, rule: Rule, terms: float) -> None:
        operations = terms * (5 + 3 * rule.arithmetic.rising_cost(self.more))
        rule.require(operations, (self.size + self.more,), "the estimate")


def _read_sample(blocks: Any, more: int) -> _Sample:
    sizes, more = read_blocks(blocks), read_count(more, "more")
    if not sizes and more:  # The first observation is new for certain; this spares a 0/0 at t = 0.
        sizes, more = (1,), more - 1
    return _Sample(Counter(sizes), sum(sizes), len(sizes), more)


def _frequency_count(rule: PitmanYorRule, sample: _Sample, frequency: int) -> Number:
    rising, more = rule.arithmetic.rising, sample.more
    discount, total = rule.discount, rule.concentration + sample.size

    def grows(gain: int, weight: Number, rest: Number) -> Number:
        choices = rising(more - gain + 1, gain) / rising(1, gain)
        return choices * weight * rising(rest, more - gain)

    terms = [
        count * grows(frequency - i, rising(i - discount, frequency - i), total - i + discount)
        for i, count in sample.frequency_counts.items()
        if 0 <= frequency - i <= more
    ]
    if frequency <= more:
        new = rule.concentration + sample.species * discount
        terms.append(grows(frequency, new * rule.block_weight(frequency), total + discount))
    return rule.arithmetic.sum(terms) / rising(total, more)


def expected_frequency_count(
    process: Process, blocks: Any, frequency: int, more: int, *, digits: int | None = None
) -> sympy.Expr:
    """The expected number of species seen l times among all n + m, Favaro and James's (3.1):

    [sum_i C(m, l-i) m_i (i-s)_(l-i) (t+n-i+s)_(m-l+i) + C(m, l) (1-s)_(l-1) (t+ks) (t+n+s)_(m-l)]
    / (t+n)_m, where m_i species have been seen i times.

    >>> em.ewens.expected_frequency_count(em.PY(discount="1/2", concentration=1), [2, 1], 1, 2)
    27/16
    """
    sample, frequency = _read_sample(blocks, more), read_count(frequency, "frequency", 1)

    def formula(rule: PitmanYorRule) -> Number:
        sample.require(rule, min(frequency, len(sample.frequency_counts)) + 1)
        return _frequency_count(rule, sample, frequency)

    return evaluate_formula(process, formula, digits)


def rare_variety(
    process: Process, blocks: Any, threshold: int, more: int, *, digits: int | None = None
) -> sympy.Expr:
    """The expected number of species seen at most `threshold` times: (3.1) summed over l.

    >>> em.ewens.rare_variety(em.PY(discount="1/2", concentration=1), [2, 1], 2, 2)
    47/20
    """
    sample, threshold = _read_sample(blocks, more), read_count(threshold, "threshold", 1)
    if threshold >= sample.size + sample.more:
        return overall_variety(process, blocks, more, digits=digits)

    def formula(rule: PitmanYorRule) -> Number:
        sample.require(rule, threshold * (min(threshold, len(sample.frequency_counts)) + 1))
        return rule.arithmetic.sum(_frequency_count(rule, sample, i + 1) for i in range(threshold))

    return evaluate_formula(process, formula, digits)


def overall_variety(
    process: Process, blocks: Any, more: int, *, digits: int | None = None
) -> sympy.Expr:
    """The expected number of species among all n + m: k + (k + t/s) [(t+n+s)_m / (t+n)_m - 1].

    At s = 0 it is k + t sum_(i<m) 1 / (t + n + i). Both are (3.1) summed over every l.

    >>> em.ewens.overall_variety(em.DP(1), [2, 1], 2)
    49/20
    """
    sample = _read_sample(blocks, more)

    def formula(rule: PitmanYorRule) -> Number:
        sample.require(rule, 1)
        arithmetic, total = rule.arithmetic, rule.concentration + sample.size
        if rule.rate is not None:
            return sample.species + rule.rate * arithmetic.harmonic(total, sample.more)
        growth = arithmetic.rising(total + rule.discount, sample.more) / arithmetic.rising(
            total, sample.more
        )
        return sample.species + (sample.species + rule.concentration / rule.discount) * (growth - 1)

    return evaluate_formula(process, formula, digits)


def discovery_probability(
    process: Process, blocks: Any, more: int, frequency: int = 0, *, digits: int | None = None
) -> sympy.Expr:
    """The chance that draw n + m + 1 is a species seen l times so far, or with l = 0 a new one.

    It is (l - s) / (t + n + m) x (3.1), and for l = 0 (t + ks) / (t + n) x (t+n+s)_m / (t+n+1)_m.

    >>> em.ewens.discovery_probability(em.PY(discount="1/2", concentration=1), [2, 1], 2)
    33/80
    """
    sample, frequency = _read_sample(blocks, more), read_count(frequency, "frequency")

    def formula(rule: PitmanYorRule) -> Number:
        sample.require(rule, min(frequency, len(sample.frequency_counts)) + 1)
        rising, total = rule.arithmetic.rising, rule.concentration + sample.size
        if not sample.size:
            return rule.arithmetic.one * (frequency == 0)
        if frequency:
            count = _frequency_count(rule, sample, frequency)
            return (frequency - rule.discount) * count / (total + sample.more)
        decay = rising(total + rule.discount, sample.more) / rising(total + 1, sample.more)
        return rule.new_probability(sample.size, sample.species) * decay

    return evaluate_formula(process, formula, digits)


def frequency_count_law(
    process: Process, blocks: Any, frequency: int, more: int, *, digits: int | None = None
) -> CountLaw:
    """The law whose mean is (3.1), from m steps of the predictive rule (S.6); for small m.

    >>> em.ewens.frequency_count_law(em.DP(1), [2, 1], 1, 1)
    {0: 1/4, 1: 1/2, 2: 1/4}
    """
    discount_and_concentration(process)
    sample, frequency = _read_sample(blocks, more), read_count(frequency, "frequency", 1)

    def route(rule: Rule, sizes: Sizes) -> dict[int, Number]:
        if frequency > sizes[0]:
            return {0: rule.arithmetic.one}
        states = capped(
            math.comb(sample.more + frequency + 1, min(frequency + 1, sample.more, 100))
        )
        rule.require(states * sample.more * frequency**2, sizes, "the law of a frequency count")
        rare = [sample.frequency_counts[i] for i in range(1, frequency + 1)]
        law = {(sample.species - sum(rare), *rare): rule.arithmetic.one}
        for size in range(sample.size, sizes[0]):
            law = rule.collect(
                (after, p * step)
                for state, p in law.items()
                for after, step in _steps(cast(PitmanYorRule, rule), state, size)
            )
        return rule.collect((state[-1], p) for state, p in law.items())

    return CountLaw(process, (sample.size + sample.more,), route, digits)


def _steps(rule: PitmanYorRule, state: _State, size: int) -> Iterator[tuple[_State, Number]]:
    total = rule.concentration + size

    def moved(source: int | None, target: int) -> _State:
        return tuple(n - (i == source) + (i == target % len(state)) for i, n in enumerate(state))

    yield moved(None, 1), rule.new_probability(size, sum(state))
    for i, count in enumerate(state):
        observations = i * count if i else size - sum(f * n for f, n in enumerate(state))
        if count:
            yield moved(i, i + 1) if i else state, (observations - count * rule.discount) / total
