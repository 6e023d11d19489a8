"""Griffiths-Milne dependent Dirichlet processes.

Write a = c (1 - z) and b = c z. The process is additive, with a DP(a) shared and a DP(b) for each
group, and random weights e_j = T / (T + T_j) where T ~ Gamma(a) and T_j ~ Gamma(b). Given T = t,
G(t) = E[e_j] obeys t G' = (t + b) G - t, so each moment of e_j is p(t) + q(t) G(t) with polynomial
p and q. Integration by parts reduces every E[T^k G(T)^r] to F_r = E[G(T)^r]. These contiguous
relations make each pEPPF a rational combination of 1, F_2, ..., F_J, with no pole in the domain.
"""

import itertools
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic

import sympy
from flint import acb, arb, ctx

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.enclosure import Known, enclose
from exact_mssp.arithmetic.field import Field, Polynomial, T, memoized, remembered, rising_factorial
from exact_mssp.arithmetic.safe_expressions import Quadrature, Special
from exact_mssp.arithmetic.special import Hypergeometric, UpperGamma
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import POSITIVE, PROBABILITY
from exact_mssp.errors import PrecisionError
from exact_mssp.models.pitman_yor import pitman_yor_weight
from exact_mssp.models.process import Process
from exact_mssp.partitions.classes import own_species_cases
from exact_mssp.partitions.counts import Columns, Sizes, pooled
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import public, stored
from exact_mssp.terms.names import fresh_symbol


@public
@dataclass(frozen=True, kw_only=True)
class GMDirichlet(Process):
    """`GMDirichlet` is the Griffiths-Milne dependent Dirichlet process (Example 4).

    It has P_j = (m_0 + m_j) normalised, for gamma measures of mass c (1 - z) and c z.

    For two groups every pEPPF is r_0 + r_1 F, with r_0 and r_1 rational in c and z, and
    F = 3F2(c (1 - z) + 2, 1, 1; c + 2, c + 2; 1). Each further group brings one more integral.

    >>> em.GMDirichlet(c="3/2", z="1/3").peppf([[2], [2]])
    -9/10 + 33*3F2(3, 1, 1; 7/2, 7/2; 1)/50
    """

    c: sympy.Expr = parameter(POSITIVE)
    z: sympy.Expr = parameter(PROBABILITY)

    def laplace_exponent(self, u: Sequence[sympy.Expr]) -> sympy.Expr:
        """Return the joint Laplace exponent of the groups' total masses, before normalising."""
        own = sympy.Add(*(sympy.log(1 + x) for x in u))
        return self.c * (1 - self.z) * sympy.log(1 + sympy.Add(*u)) + self.c * self.z * own

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        field, shared_mass, own_mass = solver.field, self.c * (1 - self.z), self.c * self.z
        terms = []
        for own, species, count in own_species_cases(columns, len(sizes)):
            rest = sum(sizes) - sum(own), len(columns) - sum(species)
            weights = [_weight(own_mass, n, k, field) for n, k in zip(own, species)]
            powers = tuple(sorted((n - taken, taken) for n, taken in zip(sizes, own) if n))
            weight = _weight(shared_mass, *rest, field) * field.product(weights)
            terms.append((powers, count * weight))
        moments = _weight_moments(self.c, self.z, field)
        total = field.sum(w * moments.of(powers) for powers, w in field.collect(terms).items())
        return total * math.prod(math.factorial(size - 1) for size in pooled(columns))


@remembered
def _weight(mass: sympy.Expr, n: int, k: int, field: Field[T]) -> T:
    return pitman_yor_weight(0, mass, n, k, field) if n else field.one


@stored
class GMSeries(Special):
    """Stands for F(c, z) = 3F2(c (1 - z) + 2, 1, 1; c + 2, c + 2; 1)."""

    @classmethod
    def eval(cls, c: sympy.Expr, z: sympy.Expr) -> sympy.Expr | None:
        return (c + 1) / c if z == 0 else None

    def formula(self) -> sympy.Expr:
        c, z = self.args
        return Hypergeometric.of([c * (1 - z) + 2, 1, 1], [c + 2, c + 2], 1)

    def enclose(self, known: Known) -> arb:
        c, z = (acb(enclose(argument, known)) for argument in self.args)
        if not c.real > 0 or z.real < 0 or z.real > 1:
            return arb.nan()
        return self.on_complex_balls(c, z, False).real

    @staticmethod
    def on_complex_balls(c: acb, z: acb, analytic: bool) -> acb:
        """Return a ball around F, by a recurrence in c.

        With s = a + 2 and e = c + 1, m(e) = F / e^2 obeys m(e) = lead + ratio m(e + 1).

        The ratio is below 1/4. Once |s| <= Re e + 1 and Re e >= 2, F is at most 2 in size.
        """
        is_real = c.imag.is_zero() and z.imag.is_zero() and not (z.real < 0 or z.real > 1)
        total, scale = acb(0), acb(1)
        for step in range(ctx.prec + 100 if c.real > 0 else 0):
            own, width = c * z + step, c + c * z + 2 * step
            ratio = own * own / (width * (width + 1))
            total += scale * (1 / width + 1 - ratio) / (c + step + 1) ** 2
            scale *= ratio
            rest = (2 * abs(scale) / abs(c + 2 + step) ** 2).upper()
            if not total.is_finite():
                break
            if rest <= total.rad() and (is_real or abs(c * (1 - z) + 2) <= c.real + 3 + step):
                return (total + acb(arb(0, rest), arb(0, rest))) * (c + 1) ** 2
        return acb(arb.nan())

    def majorant(self) -> sympy.Expr:
        return 1 + 1 / self.args[0]


class _WeightMoments(Generic[T]):
    def __init__(self, c: sympy.Expr, z: sympy.Expr, field: Field[T]) -> None:
        self._c, self._z, self._field = c, z, field
        self._shared_mass, self._own_mass = field.number(c * (1 - z)), field.number(c * z)
        self._gamma_moment = rising_factorial(c * (1 - z), 1, field)

    @memoized
    def of(self, powers: tuple[tuple[int, int], ...]) -> T:
        """Return E[prod e_j^m (1 - e_j)^l] for the given pairs (m, l)."""
        polynomial, zero = self._field.polynomial, self._field.zero
        by_power_of_g: list[Polynomial[T]] = [polynomial([self._field.one])]
        for shared, own in powers:
            p, q = map(polynomial, self._given_total(shared, own))
            same, fewer = [*by_power_of_g, polynomial([zero])], [polynomial([zero]), *by_power_of_g]
            by_power_of_g = [left * p + right * q for left, right in zip(same, fewer)]
        return self._field.sum(
            coefficient * self._mixed_moment(k, r)
            for r, terms in enumerate(by_power_of_g)
            for k, coefficient in enumerate(terms.coeffs())
            if not self._field.is_zero(coefficient)
        )

    def _given_total(self, shared: int, own: int) -> list[list[T]]:
        """Return the coefficients of p and q, as polynomials in t.

        They satisfy E[e^shared (1 - e)^own | T = t] = p(t) + q(t) G(t).
        """
        powers = [self._power_given_total(n) for n in range(shared + own + 1)][shared:]
        signs = [(-1) ** i * math.comb(own, i) for i in range(own + 1)]
        return [
            [
                self._field.sum(map(operator.mul, signs, coefficients))
                for coefficients in itertools.zip_longest(*part, fillvalue=self._field.zero)
            ]
            for part in zip(*powers)
        ]

    @memoized
    def _power_given_total(self, power: int) -> tuple[list[T], list[T]]:
        """Return the coefficients of p and q in E[e^power | T = t] = p(t) + q(t) G(t).

        They follow from E[e^(n+1)] = (1 - t/n d/dt) E[e^n].
        """
        zero, one = self._field.zero, self._field.one
        if power < 2:
            return ([zero], [one]) if power else ([one], [zero])
        n, (p, q) = power - 1, self._power_given_total(power - 1)
        terms = list(enumerate(zip([*p, zero], [*q, zero], [zero, *q])))
        return (
            [((n - k) * p_k + lower_q) / n for k, (p_k, _, lower_q) in terms],
            [((n - k - self._own_mass) * q_k - lower_q) / n for k, (_, q_k, lower_q) in terms],
        )

    @memoized
    def _mixed_moment(self, k: int, r: int) -> T:
        """Return E[T^k G(T)^r]."""
        a, b = self._shared_mass, self._own_mass
        if r < 2:
            return self._gamma_moment(k + 1) / (a + b + k) if r else self._gamma_moment(k)
        if k == 0:
            return self._field.number(self._all_shared(r))
        earlier = (a + k - 1 + r * b) * self._mixed_moment(k - 1, r)
        return (r * self._mixed_moment(k, r - 1) - earlier) / (r - 1)

    def _all_shared(self, groups: int) -> sympy.Expr:
        """Return F_r = E[e_1 ... e_r]."""
        c, z = self._c, self._z
        a, b = c * (1 - z), c * z
        if z in (0, 1):
            return 1 - z
        if groups == 2:
            return a * (a + 1) / (c + 1) ** 2 * GMSeries(c, z)
        if isinstance(self._field, Balls) and b.free_symbols:
            # The integral below can be bounded only if the order of its Gamma function is known.
            raise PrecisionError(
                "with three or more groups, GM-DP needs given values of c and z; "
                "to fit them, take two sites at a time"
            )
        t = fresh_symbol("t", (c, z))
        integrand = (
            t ** (a + groups * b - 1) * sympy.exp((groups - 1) * t) * UpperGamma(1 - b, t) ** groups
        )
        return a * Quadrature(integrand / sympy.gamma(a + 1), (t, 0, sympy.oo))


_weight_moments = remembered(_WeightMoments)
