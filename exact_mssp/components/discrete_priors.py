"""Priors on the whole numbers from some least one on."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sympy
from flint import arb, ctx
from sympy.functions.combinatorial.numbers import stirling

from exact_mssp.arithmetic.discrete_mean import DiscreteMean, panjer, require_a_sum
from exact_mssp.arithmetic.enclosure import enclose
from exact_mssp.arithmetic.random_source import RandomSource, is_less
from exact_mssp.components.component import constant, parameter
from exact_mssp.components.parameters import OPEN_UNIT, POSITIVE, WHOLE
from exact_mssp.components.priors import Distribution
from exact_mssp.running.budget import capped, require
from exact_mssp.stored.naming import public

_FAR = 1000
_STEPS_PER_VALUE_PASSED = 3


class Discrete(Distribution):
    """A `Discrete` prior is the law of start + N, for a whole number N.

    Here P(N = j + 1) / P(N = j) = (a + b j) / (j + 1) (Panjer, 1981).
    """

    start: sympy.Expr
    upper = sympy.oo

    @abstractmethod
    def recursion(self) -> tuple[sympy.Expr, sympy.Expr]:
        """Return the a and b of Panjer's recursion."""

    @property
    def lower(self) -> sympy.Expr:
        return self.start

    def extremes(self) -> list[sympy.Expr]:
        return [self.start, self.start + _FAR]

    def moment(self, order: int) -> sympy.Expr:
        """Return the moment of this order, from the factorial moments of N.

        Each of those is (a + b j) / (1 - b) times the last.
        """
        a, b = self.recursion()
        falling = [sympy.prod((a + b * j) / (1 - b) for j in range(k)) for k in range(order + 1)]
        return sympy.Add(
            *(
                sympy.binomial(order, i) * self.start ** (order - i) * stirling(i, k) * falling[k]
                for i in range(order + 1)
                for k in range(i + 1)
            )
        )

    def mean_of(self, function: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
        return DiscreteMean.of(function, function, x, self.start, *self.recursion())

    def mean_of_probability(self, function: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
        """Return the sum that gives the mean of a function of x that is a probability.

        Whatever the function is like, the prior's own tail bounds what a sum leaves out.
        """
        return DiscreteMean.of(function, sympy.S.One, x, self.start, *self.recursion())

    def draw(self, source: RandomSource) -> arb:
        """Return a draw made by inversion, which passes every smaller value."""
        a, b = map(enclose, self.recursion())
        require(_STEPS_PER_VALUE_PASSED * capped(float(a / (1 - b))), f"one draw from {self}")
        uniform = source.uniform()
        return next(arb(value) for value, _, rest in self.masses() if is_less(rest, uniform))

    def mixed(self, probability: Callable[[int], arb], patience: int) -> arb | None:
        """Return the mean of a probability, however small.

        The result is None if the first `patience` values give 0, or if the sum is not finite.
        """
        a, b = map(enclose, self.recursion())
        require_a_sum(a, b)
        total, unit = arb(0), arb(2) ** -ctx.prec
        for j, mass in enumerate(panjer(a, b)):
            # From here on, each mass is at most `ratio` times the last.
            ratio = ((a + b * j) / (j + 1)).max(b)
            if ratio < 1 and (tail := mass / (1 - ratio)) < total.abs_upper() * unit:
                return total + arb(0, tail.abs_upper())
            total += mass * probability(int(self.start) + j)
            if not total.is_finite() or (j >= patience and total.is_zero()):
                break
        return None

    def masses(self) -> Iterator[tuple[int, arb, arb]]:
        """Yield each value, with its probability and that of all larger values."""
        # Dyadic masses are exact. Without this radius, the rest would never be lost in rounding.
        rest = arb(1, arb(2) ** -ctx.prec)
        for value, mass in enumerate(panjer(*map(enclose, self.recursion())), int(self.start)):
            yield value, mass, (rest := rest - mass)


@public
@dataclass(frozen=True)
class Poisson(Discrete):
    """This prior has P(start + j) = exp(-rate) rate^j / j!.

    The law is shifted to `start`, not cut off there.

    >>> em.process("DM", rho=1, M=em.Poisson(2, start=1)).tie_within(digits=8)  # (1 + e^-2) / 2
    0.56766764
    """

    rate: sympy.Expr = parameter(POSITIVE)
    start: sympy.Expr = constant(WHOLE, default=0)

    def recursion(self) -> tuple[sympy.Expr, sympy.Expr]:
        return self.rate, sympy.S.Zero


@public
@dataclass(frozen=True)
class Geometric(Discrete):
    """This prior has P(start + j) = p (1 - p)^j, so by default the mean is 1 / p.

    >>> em.process("DP", alpha=em.Geometric("1/2")).tie_within(digits=8)  # 2 log 2 - 1
    0.38629436
    """

    p: sympy.Expr = parameter(OPEN_UNIT)
    start: sympy.Expr = constant(WHOLE, default=1)

    def recursion(self) -> tuple[sympy.Expr, sympy.Expr]:
        return 1 - self.p, 1 - self.p


@public
@dataclass(frozen=True)
class NegativeBinomial(Discrete):
    """This prior has P(start + j) = (size)_j / j! p^size (1 - p)^j, as R's dnbinom has it.

    >>> model = em.process("DP", alpha=em.NegativeBinomial(3, "1/4", start=1))
    >>> model.prior_mean(lambda given: given.concentration)
    10
    """

    size: sympy.Expr = parameter(POSITIVE)
    p: sympy.Expr = parameter(OPEN_UNIT)
    start: sympy.Expr = constant(WHOLE, default=0)

    def recursion(self) -> tuple[sympy.Expr, sympy.Expr]:
        return self.size * (1 - self.p), 1 - self.p
