"""The normalised generalised gamma process."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import sympy
from flint import acb, arb, ctx

from exact_mssp.arithmetic.enclosure import Known, enclose
from exact_mssp.arithmetic.field import Field, T
from exact_mssp.arithmetic.log_concave import enclose_log_concave
from exact_mssp.arithmetic.safe_expressions import Costly, Quadrature, Special
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import OPEN_UNIT, POSITIVE
from exact_mssp.models.measure import GibbsType
from exact_mssp.stored.naming import public, stored
from exact_mssp.terms.names import fresh_symbol

_LARGEST_SUMMED = 40


@public
@dataclass(frozen=True, kw_only=True)
class NGG(GibbsType):
    """`NGG` is the normalised generalised gamma process.

    Its Laplace exponent is b ((1 + u)^s - 1) (Lijoi et al., 2007).

    It is of Gibbs type with discount s and V(n, k) = e^b s^(k-1) / (n-1)! x the sum over i < n of
    C(n-1, i) (-1)^i b^(i/s) Gamma(k - i/s, b). The normalised inverse Gaussian is s = 1/2.

    >>> em.NGG(sigma="2/5", beta=2).eppf([2, 1], digits=12)
    0.146807525658
    """

    sigma: sympy.Expr = parameter(OPEN_UNIT)
    beta: sympy.Expr = parameter(POSITIVE)

    @functools.cached_property
    def discount(self) -> sympy.Expr:
        return self.sigma

    def gibbs_weight(self, n: int, k: int, field: Field[T]) -> T:
        return field.number(NGGWeight(n, k, self.sigma, self.beta))


@stored
class NGGWeight(Costly, Special):
    """Stands for V(n, k) of `NGG`, with arguments (n, k, sigma, beta)."""

    @classmethod
    def eval(
        cls, size: sympy.Expr, species: sympy.Expr, sigma: sympy.Expr, beta: sympy.Expr
    ) -> sympy.Expr | None:
        return sympy.S.One if size == 1 else None

    def formula(self) -> sympy.Expr:
        size, species, sigma, beta = self.args
        u = fresh_symbol("u", self.args)
        front = (sigma * beta) ** species / sympy.factorial(size - 1)
        powers = u ** (size - 1) * (1 + u) ** (species * sigma - size)
        return Quadrature(
            front * powers * sympy.exp(beta - beta * (1 + u) ** sigma), (u, 0, sympy.oo)
        )

    def for_quadrature(self) -> sympy.Expr:
        """Return the integral in x, where beta + x = beta (1 + u)^sigma.

        That leaves a plain exponential tail.
        """
        size, species, sigma, beta = self.args
        x = sympy.Dummy("x")
        share = 1 - (1 + x / beta) ** (-1 / sigma)
        integrand = (beta + x) ** (species - 1) * sympy.exp(-x) * share ** (size - 1)
        front = sigma ** (species - 1) / sympy.factorial(size - 1)
        return front * Quadrature(integrand, (x, 0, sympy.oo))

    @staticmethod
    def on_complex_balls(size: acb, species: acb, sigma: acb, beta: acb, analytic: bool) -> acb:
        """Return a ball around V(n, k), which off the real line is only a bound.

        The bound comes from |1 - e^-z| <= (1 - e^-Re z) |z| / Re z.
        """
        n, k = (int(count.unique_fmpz()) for count in (size, species))
        if not (sigma.real > 0 and beta.real > 0):
            return acb(arb.nan())
        if sigma.imag.is_zero() and beta.imag.is_zero():
            return acb(_by_quadrature(n, k, sigma.real, beta.real))
        s, b = sigma.real.lower(), beta.real.lower()
        slant = 1 + (sigma.imag.abs_upper() / s) ** 2
        growth = slant**n * (abs(sigma) / s) ** (k - 1) * (abs(beta) / b) ** k
        bound = arb(0, (growth * _by_quadrature(n, k, s, b)).abs_upper())
        return acb(bound, bound)

    def enclose(self, known: Known) -> arb:
        """Return a ball around V(n, k), from the finite sum or by quadrature.

        The sum cancels badly, so it serves only small samples, or very many digits.
        """
        size, species = map(int, self.args[:2])
        sigma, beta = (enclose(argument, known) for argument in self.args[2:])
        if sigma > 1 or sigma < 0 or beta < 0:
            return arb.nan()
        is_large = size > max(_LARGEST_SUMMED, ctx.prec // 10)
        # The sum is also slow for a sigma that is a ball, as it is in a fit.
        if is_large or self.args[2].free_symbols:
            value = _by_quadrature(size, species, sigma, beta)
            if value.is_finite():
                return value
        if is_large:
            return enclose(self.for_quadrature(), known)
        total = arb(0)
        for i in range(size):
            # Exact orders matter: Arb is slow on a ball around an integer.
            if (key := (i, species, *self.args[2:])) not in known:
                known[key] = beta.expint(enclose(1 - species + i / self.args[2], known))
            total += (-1) ** i * math.comb(size - 1, i) * known[key]
        return (
            total * beta.exp() * beta**species * sigma ** (species - 1) / math.factorial(size - 1)
        )


def _by_quadrature(size: int, species: int, sigma: arb, beta: arb) -> arb:
    """Return V(n, k) as an integral in t = sigma log(1 + u), whose integrand is log-concave."""

    def log(t: Any) -> Any:
        share = -(-t / sigma).expm1()
        return species * t - beta * t.expm1() + (size - 1) * share.log()

    def slope(t: Any) -> Any:
        rest = (-t / sigma).exp()
        return species - beta * t.exp() + (size - 1) * rest / (sigma * -(-t / sigma).expm1())

    if not (sigma > 0 and beta > 0):
        return arb.nan()
    front = beta**species * sigma ** (species - 1) / arb(size).gamma()
    return front * enclose_log_concave(log, slope, is_half_line=True)
