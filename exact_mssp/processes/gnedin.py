"""Gnedin's process, which has finitely many species but not a fixed number."""

from __future__ import annotations

from typing import Any

from exact_mssp.arithmetic.base import Arithmetic, Number, RisingFactorial
from exact_mssp.processes.gibbs import GibbsRule
from exact_mssp.processes.process import Process
from exact_mssp.quantities.parameters import OPEN_UNIT, Parameter


class Gnedin(Process):
    """EPPF = (k-1)! (1-g)_(k-1) (g)_(n-k) / ((n-1)! (1+g)_(n-1)) x prod n_i!, for 0 < g < 1.

    This is the product of the predictive probabilities (S.13).

    >>> em.Gnedin("1/3").eppf([2, 1])
    1/14
    """

    def __init__(self, gamma: Any) -> None:
        self.gamma = Parameter.read("gamma", gamma, OPEN_UNIT)
        self.arguments = {"gamma": self.gamma}

    def rule(self, arithmetic: Arithmetic) -> GibbsRule:
        return _Rule(arithmetic, arithmetic.number(self.gamma.value))


class _Rule(GibbsRule):
    def __init__(self, arithmetic: Arithmetic, gamma: Number) -> None:
        super().__init__(arithmetic, -arithmetic.one)
        self._gamma = gamma
        self._factorial, self._new, self._old, self._all = (
            RisingFactorial(arithmetic, start) for start in (1, 1 - gamma, gamma, 1 + gamma)
        )

    def _weight(self, size: int, species: int) -> Number:
        above = self._factorial(species - 1) * self._new(species - 1) * self._old(size - species)
        return above / (self._factorial(size - 1) * self._all(size - 1))

    def new_probability(self, size: int, species: int) -> Number:
        return species * (species - self._gamma) / (size * (size + self._gamma))
