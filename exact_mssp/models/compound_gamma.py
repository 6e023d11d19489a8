"""The normalised compound random measure whose marginals are Dirichlet processes."""

import functools
import math
import operator
from dataclasses import dataclass

import sympy
from flint import arb, arb_mat

from exact_mssp.arithmetic.enclosure import Known, enclose
from exact_mssp.arithmetic.field import memoized
from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.arithmetic.trapezoid import (
    gamma_growth,
    logistic_growth,
    trapezoid_rule,
    wanted_bits,
)
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import POSITIVE
from exact_mssp.models.compound import Compound, CompoundIntegral
from exact_mssp.models.pitman_yor import DP
from exact_mssp.running.budget import capped, require
from exact_mssp.stored.naming import public
from exact_mssp.terms.names import fresh_symbol

# Errors in the rates add up over the whole grid.
_SPARE_BITS = 10
_STEPS_PER_PRODUCT = 0.02


@public
@dataclass(frozen=True, kw_only=True)
class CompoundGamma(Compound):
    """Puts Gamma(phi, 1) scores on jumps of intensity c (1 - z)^(phi - 1) / z, for 0 < z < 1.

    Each group's measure is then a gamma process of mass c (Griffin and Leisen, 2017).

    >>> em.CompoundGamma(c=2, phi=1).tie_across(digits=6)
    0.220989
    """

    c: sympy.Expr = parameter(POSITIVE)
    phi: sympy.Expr = parameter(POSITIVE)

    @functools.cached_property
    def marginal(self) -> DP:
        return DP(self.c)

    def of_two_groups(self, *counts: int) -> sympy.Expr:
        return CompoundGammaIntegral(self.c, self.phi, *counts)


class CompoundGammaIntegral(CompoundIntegral):
    """Stands for the pEPPF of two groups under `CompoundGamma`, which is a nested integral."""

    easy_digits = 12

    def formula(self) -> sympy.Expr:
        c, phi = self.args[:2]
        u, v, z = (fresh_symbol(name, self.args) for name in "uvz")

        def scores(one: int, other: int) -> sympy.Expr:
            powers = (1 + z * u) ** (-phi - one) * (1 + z * v) ** (-phi - other)
            return z ** (one + other) * powers

        def over_jumps(function: sympy.Expr) -> sympy.Expr:
            return Quadrature(function * (1 - z) ** (phi - 1) / z, (z, 0, 1))

        integrand = sympy.exp(-c * over_jumps(1 - scores(0, 0)))
        for one, other in self.columns:
            rising = sympy.rf(phi, one) * sympy.rf(phi, other)
            integrand *= c * rising * over_jumps(scores(one, other))
        for variable, size in zip((u, v), self.sizes):
            integrand *= variable ** (size - 1) / math.factorial(size - 1)
        return Quadrature(integrand, (u, 0, sympy.oo), (v, 0, sympy.oo))

    for_quadrature = formula

    def enclose(self, known: Known) -> arb:
        c, phi = (enclose(argument, known) for argument in self.args[:2])
        if not (c > 0 and phi > 0):
            return arb.nan()
        sizes, columns = self.sizes, self.columns
        if sizes[0] < sizes[1]:  # The groups are alike, so one grid serves both orders.
            sizes, columns = sizes[::-1], [column[::-1] for column in columns]
        if (key := (_Grid, *self.args[:2], sizes)) not in known:
            known[key] = _Grid(c, phi, sizes)
        return known[key].probability(columns)


class _Grid:
    """Applies the trapezoid rule in x_j = log u_j, and inside it in s = logit z.

    The integrand is the joint density of the partition and of x_j = log(G_j / T_j), where G_j is
    Gamma(n_j) and T_j is the group's total mass. That gives the rule's error, and its tails.
    A rate at all nodes is one product of matrices.
    """

    def __init__(self, c: arb, phi: arb, sizes: tuple[int, int]) -> None:
        self._c, self._phi, self._sizes = c, phi, sizes
        # No probability is much below that of a DP's rarest partition.
        size = sum(sizes)
        rarest = (c**size).min(c * arb(size).gamma()) / c.rising(size)
        depth = wanted_bits() * math.log(2) - float(rarest.log())
        self._left_out, self._scale, self._axes = arb(0), arb(1), []
        for n in sizes:
            rule = trapezoid_rule(gamma_growth(n), math.pi / 2, wanted_bits())
            height = c.rising(n) / arb(n).gamma()
            below, above = ((depth + float(height.log())) / float(rate) for rate in (n, c))
            self._axes.append((rule.nodes(-below, above), rule.step))
            self._left_out += 2 * height * (rule.tail(arb(n), below) + rule.tail(c, above))
            self._scale *= rule.correction * rule.step / arb(n).gamma()
        self._set_jumps(depth + _SPARE_BITS * math.log(2))

    def _set_jumps(self, depth: float) -> None:
        """Set the nodes and the weights of the inner rule, which runs over the jumps.

        Far to the left a rate's integrand is below phi z u; to the right, (1 - z)^phi.
        """
        phi, growth = self._phi, logistic_growth(2 * self._phi + sum(self._sizes))
        rule = trapezoid_rule(growth, math.pi, depth / math.log(2))
        largest = max(float(nodes[-1] * step) for nodes, step in self._axes)
        below, above = depth + largest + float(phi.max(1).log()), depth / float(phi)
        nodes = rule.nodes(-below, above)
        count = math.prod(capped(len(each)) for each in (nodes, *(x for x, _ in self._axes)))
        require(
            _STEPS_PER_PRODUCT * count * max(depth / 40, 1),
            f"an integral for a compound measure, to {wanted_bits()} bits,",
            "Fewer digits cost far less. ",
        )
        tails = phi * arb(largest + 1).exp() * rule.tail(arb(1), below) + rule.tail(phi, above)
        self._jump_error = arb(0, (self._c * tails).abs_upper())
        odds = [(index * rule.step).exp() for index in nodes]
        self._jumps = [w / (1 + w) for w in odds]
        self._weights = [self._c * rule.step * (1 + w) ** -phi for w in odds]
        self._correction = rule.correction

    @memoized
    def _points(self, group: int) -> list[arb]:
        nodes, step = self._axes[group]
        return [(index * step).exp() for index in nodes]

    @memoized
    def _chances(self, group: int, count: int) -> list[arb]:
        """Return g_t(z u) / t!, a negative binomial probability, for each u and z."""
        products = (z * u for u in self._points(group) for z in self._jumps)
        if count == 0:
            return [(1 + y) ** -self._phi for y in products]
        ratio, before = (self._phi + count - 1) / count, self._chances(group, count - 1)
        return [chance * ratio * y / (1 + y) for chance, y in zip(before, products)]

    def _over_jumps(self, one: list[arb], other: list[arb]) -> list[arb]:
        """Return the integral over the jumps of `one` times `other`, for each u_1 and u_2."""
        jumps = len(self._jumps)
        weighted = [*map(operator.mul, one, self._weights * (len(one) // jumps))]
        # Adding 1 rounds tiny entries away, which would make the product many times slower.
        left, right = (
            arb_mat(len(entries) // jumps, jumps, [x + 1 - 1 for x in entries])
            for entries in (weighted, other)
        )
        sums = (left * right.transpose()).entries()
        return [(total + self._jump_error) * self._correction for total in sums]

    @memoized
    def _rates(self, column: tuple[int, int]) -> list[arb]:
        return self._over_jumps(*(self._chances(j, count) for j, count in enumerate(column)))

    @functools.cached_property
    def _laplace_transform(self) -> list[arb]:
        """Return exp(-psi) at each node.

        Here psi is the two marginal exponents, less the rate of jumps seen in both.
        """
        both = self._over_jumps(*([1 - x for x in self._chances(j, 0)] for j in (0, 1)))
        first, second = ([(1 + u) ** -self._c for u in self._points(j)] for j in (0, 1))
        marginals = (one * other for one in first for other in second)
        return [marginal * rate.exp() for marginal, rate in zip(marginals, both)]

    def probability(self, columns: list[tuple[int, int]]) -> arb:
        terms = iter(self._laplace_transform)
        for column in columns:
            terms = map(operator.mul, terms, self._rates(column))
        orders = math.prod(math.factorial(count) for column in columns for count in column)
        return sum(terms) * orders * self._scale + arb(0, self._left_out.abs_upper())
