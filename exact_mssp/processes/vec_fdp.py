"""The vector of finite Dirichlet processes."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import sympy
from flint import arb

from exact_mssp.arithmetic.base import Arithmetic, Number, RisingFactorial
from exact_mssp.arithmetic.chance import Chance, is_less
from exact_mssp.arithmetic.special import Hypergeometric
from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.processes.component import PerGroup
from exact_mssp.processes.process import Process
from exact_mssp.quantities.parameters import POSITIVE, Parameter
from exact_mssp.quantities.rule import Rule, memoized


class VecFDP(Process):
    """M - 1 ~ Poisson(rate); each group has symmetric Dirichlet(g_j) weights on the M atoms.

    pEPPF = prod (g_j)_(n_jd) x E[M! / (M - D)! / prod (g_j M)_(n_j)] (Example 8; Colombi et al.,
    2024). The expectation is a hypergeometric series, summed with a rigorous bound on its tail.

    >>> em.VecFDP(rate=2, concentrations=["1/2", 2]).species_count([2, 2], digits=12)[1]
    0.229726993352
    """

    positional = 0

    def __init__(self, *, rate: Any, concentrations: Any) -> None:
        self.rate = Parameter.read("rate", rate, POSITIVE)
        self.concentrations = PerGroup(
            concentrations, lambda g: Parameter.read("concentration", g, POSITIVE), "concentrations"
        )
        self.arguments = {"rate": self.rate, "concentrations": self.concentrations}

    def rule(self, arithmetic: Arithmetic) -> Rule:
        return _Rule(self, arithmetic)


class _Rule(Rule):
    def __init__(self, process: VecFDP, arithmetic: Arithmetic) -> None:
        super().__init__(arithmetic)
        self._process, self._rate = process, arithmetic.number(process.rate.value)
        self._concentrations = process.concentrations.map(lambda g: arithmetic.number(g.value))

    @memoized
    def _rising(self, group: int, multiple: int) -> RisingFactorial:
        return RisingFactorial(self.arithmetic, multiple * self._concentrations[group])

    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        if sum(sizes) == 1:
            return self.arithmetic.one
        cells = (self._rising(j, 1)(n) for column in columns for j, n in enumerate(column) if n)
        return self._expectation(sizes, len(columns)) * self.arithmetic.product(cells)

    @memoized
    def _expectation(self, sizes: Sizes, species: int) -> Number:
        """The term M = D times the series of ratios to it; 1 / (g M + i) gives D + i/g above."""
        rate, concentrations = self._process.rate.value, self._process.concentrations
        poles = [
            species + i / concentrations[j].value for j, n in enumerate(sizes) for i in range(n)
        ]
        upper = Counter([sympy.Integer(species + 1), *poles])
        lower = Counter([sympy.Integer(species), *(pole + 1 for pole in poles)])
        series = Hypergeometric.of(
            [*(upper - lower).elements()], [*(lower - upper).elements()], rate
        )
        below = self.arithmetic.product(self._rising(j, species)(n) for j, n in enumerate(sizes))
        first = species * self._rate ** (species - 1) / below
        return first * self.arithmetic.number(sympy.exp(-rate) * series)

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        rate = self._process.rate.value
        return sum(sizes) * (300 + (float(min(rate, 10**50)) if rate.is_number else 0))

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        # Count the arrivals of a unit Poisson process before time `rate`.
        arrivals = itertools.accumulate(-chance.uniform().log() for _ in itertools.count())
        atoms = next(m for m, time in enumerate(arrivals, 1) if is_less(arb(self._rate), time))
        labels: list[int] = []
        for group, size in enumerate(sizes):
            start, prior = len(labels), atoms * self._concentrations[group]
            for earlier in range(size):
                is_copy = chance.flip(earlier / (prior + earlier))
                labels.append(
                    labels[start + chance.below(earlier)] if is_copy else chance.below(atoms)
                )
        return labels

    def draw_cost(self, sizes: Sizes) -> float:
        return 5 * (sum(sizes) + float(arb(self._rate)))
