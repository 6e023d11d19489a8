"""The normalised generalised gamma process."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import Any

import sympy
from flint import arb

from exact_mssp.arithmetic.base import Arithmetic
from exact_mssp.arithmetic.chance import Chance
from exact_mssp.arithmetic.enclosure import Known, enclose
from exact_mssp.arithmetic.safe_expressions import Quadrature, Special
from exact_mssp.notation.names import fresh_symbol
from exact_mssp.partitions.counts import Sizes
from exact_mssp.processes.gibbs import FormulaGibbsRule, GibbsRule
from exact_mssp.processes.process import Process
from exact_mssp.processes.random_measures import STEPS_PER_OBSERVATION, Source, race
from exact_mssp.quantities.parameters import OPEN_UNIT, POSITIVE, Parameter


class NGG(Process):
    """The normalised measure with Laplace exponent b ((1 + u)^s - 1) (Lijoi et al., 2007).

    It is of Gibbs type with discount s and V(n, k) = e^b s^(k-1) / (n-1)! x the sum over i < n of
    C(n-1, i) (-1)^i b^(i/s) Gamma(k - i/s, b). The normalised inverse Gaussian is s = 1/2.

    >>> em.NGG(sigma="2/5", beta=2).eppf([2, 1], digits=12)
    0.146807525658
    """

    positional = 0

    def __init__(self, *, sigma: Any, beta: Any) -> None:
        self.sigma = Parameter.read("sigma", sigma, OPEN_UNIT)
        self.beta = Parameter.read("beta", beta, POSITIVE)
        self.arguments = {"sigma": self.sigma, "beta": self.beta}

    def rule(self, arithmetic: Arithmetic) -> GibbsRule:
        return _Rule(arithmetic, self.sigma.value, self.beta.value)


class NGGWeight(Special):
    """V(n, k), with arguments (n, k, sigma, beta)."""

    @classmethod
    def eval(cls, size: Any, species: Any, sigma: Any, beta: Any) -> sympy.Expr | None:
        return sympy.S.One if size == 1 else None

    def formula(self) -> sympy.Expr:
        size, species, sigma, beta = self.args
        u = fresh_symbol("u", self.args)
        front = (sigma * beta) ** species / sympy.factorial(size - 1)
        powers = u ** (size - 1) * (1 + u) ** (species * sigma - size)
        return Quadrature(
            front * powers * sympy.exp(beta - beta * (1 + u) ** sigma), (u, 0, sympy.oo)
        )

    def enclose(self, known: Known) -> arb:
        """The sum cancels badly; the balls show it, and the precision is then raised."""
        size, species = map(int, self.args[:2])
        sigma, beta = (enclose(argument, known) for argument in self.args[2:])
        total = arb(0)
        for i in range(size):
            # Exact orders matter: Arb is slow on a ball around an integer.
            if (key := (i, species, *self.args[2:])) not in known:
                known[key] = beta.expint(enclose(1 - species + i / self.args[2], known))
            total += (-1) ** i * math.comb(size - 1, i) * known[key]
        return (
            total * beta.exp() * beta**species * sigma ** (species - 1) / math.factorial(size - 1)
        )


class _Rule(FormulaGibbsRule):
    def __init__(self, arithmetic: Arithmetic, sigma: sympy.Expr, beta: sympy.Expr) -> None:
        super().__init__(arithmetic, sigma, lambda n, k: NGGWeight(n, k, sigma, beta))
        self._beta = arithmetic.number(beta)

    def weight_cost(self, size: int) -> float:
        return size * (200 + size**2 / 10)

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        sigma = arb(self.discount)
        return list(race([Source(sigma, sigma * self._beta, arb(1))], sum(sizes), chance))

    def draw_cost(self, sizes: Sizes) -> float:
        return STEPS_PER_OBSERVATION * sum(sizes)
