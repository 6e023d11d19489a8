"""The Pitman-Yor process, and the Dirichlet process as its case of discount 0."""

from __future__ import annotations

from typing import Any

import sympy

from exact_mssp.arithmetic.base import Arithmetic, Number, RisingFactorial
from exact_mssp.processes.gibbs import GibbsRule
from exact_mssp.processes.process import Process
from exact_mssp.quantities.parameters import DISCOUNT, POSITIVE, Domain, Parameter


class PY(Process):
    """Pitman-Yor: EPPF = prod_(i<k) (a + i s) / (a + 1)_(n-1) x prod (1 - s)_(n_i - 1), eq. (S.5).

    The discount s is in [0, 1), and the concentration a exceeds -s.

    >>> em.PY(discount="1/2", concentration=1).eppf([2, 1])
    1/8
    """

    positional = 0

    def __init__(self, *, discount: Any, concentration: Any) -> None:
        self.discount = Parameter.read("discount", discount, DISCOUNT)
        self.concentration = Parameter.read(
            "concentration", concentration, Domain(-self.discount.value)
        )
        # No discount, known or not, admits a concentration of -1 or less.
        self._floor = Parameter("concentration", self.concentration.value, Domain(-sympy.S.One))
        self.arguments = {"discount": self.discount, "concentration": self.concentration}

    def parameters(self, groups: int) -> list[Parameter]:
        return [*super().parameters(groups), self._floor]

    def rule(self, arithmetic: Arithmetic) -> PitmanYorRule:
        return PitmanYorRule(arithmetic, self.discount.value, self.concentration.value)


class DP(Process):
    """Dirichlet process: EPPF = a^k prod (n_i - 1)! / (a)_n for concentration a > 0, eq. (S.7).

    >>> em.DP("alpha").eppf([2, 1])
    alpha/((alpha + 1)*(alpha + 2))
    """

    def __init__(self, concentration: Any) -> None:
        self.concentration = Parameter.read("concentration", concentration, POSITIVE)
        self.arguments = {"concentration": self.concentration}

    def rule(self, arithmetic: Arithmetic) -> PitmanYorRule:
        return PitmanYorRule(arithmetic, sympy.S.Zero, self.concentration.value)


class PitmanYorRule(GibbsRule):
    def __init__(
        self, arithmetic: Arithmetic, discount: sympy.Expr, concentration: sympy.Expr
    ) -> None:
        super().__init__(arithmetic, arithmetic.number(discount))
        self.concentration = arithmetic.number(concentration)
        # Both products start one step in, so that a concentration of 0 gives no 0/0.
        self._above = RisingFactorial(arithmetic, self.concentration + self.discount, self.discount)
        self._below = RisingFactorial(arithmetic, self.concentration + 1)
        if discount == 0:
            self.rate = arithmetic.factor(self.concentration)

    def _weight(self, size: int, species: int) -> Number:
        return self._above(species - 1) / self._below(size - 1)

    def new_probability(self, size: int, species: int) -> Number:
        return (self.concentration + species * self.discount) / (self.concentration + size)
