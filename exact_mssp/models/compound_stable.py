"""The normalised compound random measure whose marginals are stable."""

import functools
import math
from dataclasses import dataclass

import sympy
from flint import arb, ctx

from exact_mssp.arithmetic.enclosure import Known, enclose
from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.arithmetic.special import Hypergeometric
from exact_mssp.arithmetic.trapezoid import logistic_growth, trapezoid_rule, wanted_bits
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import OPEN_UNIT, POSITIVE
from exact_mssp.models.compound import Compound, CompoundIntegral
from exact_mssp.models.pitman_yor import PY
from exact_mssp.running.budget import capped, require
from exact_mssp.stored.naming import public
from exact_mssp.terms.names import fresh_symbol


@public
@dataclass(frozen=True, kw_only=True)
class CompoundStable(Compound):
    """Puts Gamma(phi, 1) scores on jumps of intensity z^(-1 - s) (Griffin and Leisen, 2017).

    With F_t(v) = 2F1(t_1 + t_2 - s, phi + t_2; 2 phi + t_1 + t_2; 1 - v), the pEPPF of two groups
    is a multiple of the integral of v^(n_2 - 1) prod (F_t / F_0) over v > 0.

    >>> em.CompoundStable(sigma="1/2", phi=1).tie_across(digits=10)  # 4 pi / 3^(3/2) - 2
    0.4183991523
    """

    sigma: sympy.Expr = parameter(OPEN_UNIT)
    phi: sympy.Expr = parameter(POSITIVE)

    @functools.cached_property
    def marginal(self) -> PY:
        return PY(discount=self.sigma, concentration=0)

    def of_two_groups(self, *counts: int) -> sympy.Expr:
        integral = CompoundStableIntegral(self.sigma, self.phi, *counts)
        return integral.front() * integral


def _steps_for_a_series(largest_parameter: float) -> float:
    """Return the steps that one 2F1 takes, by a fit to the measured times of Arb's."""
    return (50 + (ctx.prec / 40) ** 1.5) * (1 + largest_parameter / 300)


class CompoundStableIntegral(CompoundIntegral):
    """Stands for the integral over v in the pEPPF of `CompoundStable`."""

    easy_digits = 16

    def front(self) -> sympy.Expr:
        """Return the factor that multiplies the integral to give the pEPPF."""
        (sigma, phi), species, rf = self.args[:2], len(self.columns), sympy.rf
        front = sigma ** (species - 1) * sympy.factorial(species - 1)
        for one, other in self.columns:
            scores = rf(phi, one) * rf(phi, other) / rf(2 * phi, one + other)
            front *= rf(1 - sigma, one + other - 1) * scores
        return front / math.prod(math.factorial(size - 1) for size in self.sizes)

    def _series(self, one: int, other: int) -> list[sympy.Expr]:
        sigma, phi = self.args[:2]
        return [one + other - sigma, phi + other, 2 * phi + one + other]

    def formula(self) -> sympy.Expr:
        v = fresh_symbol("v", self.args)
        below, *above = (
            Hypergeometric.of([a, b], [c], 1 - v)
            for a, b, c in (self._series(*column) for column in [(0, 0), *self.columns])
        )
        integrand = v ** (self.sizes[1] - 1) * sympy.Mul(*above) / below ** len(above)
        return Quadrature(integrand, (v, 0, sympy.oo))

    for_quadrature = formula

    def enclose(self, known: Known) -> arb:
        """Return a ball around the integral, by the trapezoid rule in x = log v.

        In x, the integrand is the joint density of the partition and log(U_2 / U_1). Given the
        measures, x is a shifted logit of a Beta variable. That gives the rule's error, and with
        Jensen's inequality for the scores, a bound on the tails.
        """
        sigma, phi = (enclose(argument, known) for argument in self.args[:2])
        if not (sigma > 0 and sigma < 1 and phi > 0):
            return arb.nan()
        (first, second), front = self.sizes, enclose(self.front(), known)
        rule = trapezoid_rule(logistic_growth(first + second), math.pi, wanted_bits())
        rate = (phi * 0.9).min(1).lower()
        beta = arb(first).gamma() * arb(second).gamma() / arb(first + second).gamma()
        height = phi**rate * (phi - rate).gamma() / phi.gamma() / beta
        reach = (wanted_bits() * math.log(2) + float((height / rate / front).log())) / float(rate)
        last = rule.nodes(0, reach)[-1]
        # Each node of each half takes a 2F1 for every distinct column, and one for F_0.
        series = 2 * capped(last) * (len(set(self.columns)) + 1)
        steps = series * _steps_for_a_series(float(phi) + first + second)
        require(steps, f"an integral for a compound measure, to {wanted_bits()} bits,")

        total = arb(0)
        # The half with v < 1 is the other half, with the groups exchanged.
        for columns, start in [(self.columns, 0), ([c[::-1] for c in self.columns], 1)]:
            size = sum(other for _, other in columns)
            for x in (index * rule.step for index in range(start, last + 1)):
                above = math.prod(self._value(column, x, known) for column in columns)
                total += (size * x).exp() * above / self._value((0, 0), x, known) ** len(columns)
        tails = 2 * height * rule.tail(rate, reach) * rule.correction
        return (rule.step * total + arb(0, (tails / front).abs_upper())) * rule.correction

    def _value(self, column: tuple[int, int], x: arb, known: Known) -> arb:
        """Return F_t(e^x), which the classes of a law share."""
        sigma, phi = self.args[:2]
        if (key := (sigma, phi, column, float(x))) not in known:
            if (own := (sigma, phi, column)) not in known:
                known[own] = [enclose(each, known) for each in self._series(*column)]
            # Arb must be told of the logarithmic case, which balls cannot show.
            is_whole = (sigma + phi).is_Integer
            known[key] = (-x.expm1()).hypgeom_2f1(*known[own], ab=is_whole, abc=is_whole)
        return known[key]
