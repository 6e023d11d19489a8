"""The mixture of finite mixtures, with a Poisson number of components."""

import functools
import itertools
from dataclasses import dataclass

import sympy
from flint import acb, arb, ctx

from exact_mssp.arithmetic.enclosure import Known, enclose
from exact_mssp.arithmetic.field import Field, T
from exact_mssp.arithmetic.safe_expressions import Costly, Special
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import POSITIVE
from exact_mssp.models.measure import GibbsType
from exact_mssp.running.budget import require
from exact_mssp.stored.naming import public, stored
from exact_mssp.terms.names import fresh_symbol


@public
@dataclass(frozen=True, kw_only=True)
class MFM(GibbsType):
    """`MFM` is the mixture of finite mixtures (Miller and Harrison, 2018, Theorem 3.1).

    It is DM with concentration r and M - 1 ~ Poisson(rate).

    It is of Gibbs type with discount -r and V(n, k) = r^k E[M! / (M - k)! / (r M)_n]. Their V_n(k)
    lacks the factor r^k. For any other law of M, give DM that prior.

    >>> em.MFM(concentration=1, rate=2).eppf([2, 1], digits=12)
    0.161661791908
    """

    concentration: sympy.Expr = parameter(POSITIVE)
    rate: sympy.Expr = parameter(POSITIVE)

    @functools.cached_property
    def discount(self) -> sympy.Expr:
        return -self.concentration

    def gibbs_weight(self, n: int, k: int, field: Field[T]) -> T:
        return field.number(MFMWeight(n, k, self.concentration, self.rate))


@stored
class MFMWeight(Costly, Special):
    """Stands for V(n, k) of `MFM`, with arguments (n, k, concentration, rate)."""

    @classmethod
    def eval(
        cls, size: sympy.Expr, species: sympy.Expr, rho: sympy.Expr, rate: sympy.Expr
    ) -> sympy.Expr | None:
        return sympy.S.One if size == 1 else None

    def formula(self) -> sympy.Expr:
        size, species, rho, rate = self.args
        m = fresh_symbol("m", self.args)
        prior = sympy.exp(-rate) * rate ** (m - 1) / sympy.factorial(m - species)
        below = sympy.rf(rho * m + 1, size - 1, evaluate=size == 2)
        return sympy.Sum(rho ** (species - 1) * prior / below, (m, species, sympy.oo))

    def enclose(self, known: Known) -> arb:
        size, species, rho, rate = (acb(enclose(argument, known)) for argument in self.args)
        if not (rho.real > 0 and rate.real > 0):
            return arb.nan()
        return self.on_complex_balls(size, species, rho, rate, False).real

    @staticmethod
    def on_complex_balls(size: acb, species: acb, rho: acb, rate: acb, analytic: bool) -> acb:
        """Return a ball around V(n, k), as a sum over j = M - k.

        The products below the line only grow, so a Poisson tail is a bound.
        """
        n, k = (int(count.unique_fmpz()) for count in (size, species))
        if not (rho.real >= 0 and rho.is_finite() and rate.is_finite()):
            return acb(arb.nan())
        if rate.rad() > 1 or not rate.imag.abs_upper() < 1:  # A bound will do, and is far quicker.
            bound = arb(0, (abs(rho * rate) ** (k - 1) * (abs(rate) - rate.real).exp()).upper())
            return acb(bound, bound)
        require(20 * float(rate.abs_upper()), "a sum over the number of components")
        total, weight = acb(0), acb(1)
        for j in itertools.count():
            start = rho * (k + j) + 1
            if not (term := weight / start.rising(n - 1)).is_finite():
                break
            if abs(rate) < (j + 1) / 2:
                tail = (2 * abs(weight) / start.real.lower().rising(n - 1)).upper()
                if tail <= total.abs_upper() / arb(2) ** ctx.prec:
                    total += acb(arb(0, tail), arb(0, tail))
                    return total * (rho * rate) ** (k - 1) * (-rate).exp()
            total, weight = total + term, weight * rate / (j + 1)
        return acb(arb.nan())

    def majorant(self) -> sympy.Expr:
        return sympy.S.One
