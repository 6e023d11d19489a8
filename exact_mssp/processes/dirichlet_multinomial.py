"""The symmetric Dirichlet-multinomial process."""

from __future__ import annotations

from typing import Any

from exact_mssp.arithmetic.base import Arithmetic, Number, RisingFactorial
from exact_mssp.processes.gibbs import GibbsRule
from exact_mssp.processes.process import Process
from exact_mssp.quantities.parameters import POSITIVE, POSITIVE_INTEGER, Parameter


class DM(Process):
    """Dirichlet weights on M atoms: EPPF = M! / (M - k)! x prod (r)_(n_i) / (r M)_n, eq. (S.10).

    The concentration r is that of each category, not their total.

    >>> em.DM(categories=3, concentration="1/2").eppf([2, 1])
    6/35
    """

    positional = 0

    def __init__(self, *, categories: Any, concentration: Any) -> None:
        self.categories = Parameter.read("categories", categories, POSITIVE_INTEGER)
        self.concentration = Parameter.read("concentration", concentration, POSITIVE)
        self.arguments = {"concentration": self.concentration, "categories": self.categories}

    def rule(self, arithmetic: Arithmetic) -> GibbsRule:
        return _Rule(self, arithmetic)


class _Rule(GibbsRule):
    def __init__(self, process: DM, arithmetic: Arithmetic) -> None:
        self._each = arithmetic.number(process.concentration.value)
        self._categories = arithmetic.number(process.categories.value)
        super().__init__(arithmetic, -self._each)
        self._unused = RisingFactorial(arithmetic, self._categories - 1, step=-1)
        self._below = RisingFactorial(arithmetic, self._each * self._categories + 1)

    def _weight(self, size: int, species: int) -> Number:
        return self._each ** (species - 1) * self._unused(species - 1) / self._below(size - 1)

    def new_probability(self, size: int, species: int) -> Number:
        return self._each * (self._categories - species) / (self._each * self._categories + size)
