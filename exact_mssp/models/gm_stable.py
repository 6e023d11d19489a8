"""Griffiths-Milne dependent normalised stable processes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from flint import acb, arb, arb_poly, ctx

from exact_mssp.arithmetic.enclosure import Known, enclose
from exact_mssp.arithmetic.field import Field, T, remembered
from exact_mssp.arithmetic.precision import working_precision
from exact_mssp.arithmetic.safe_expressions import Costly, Quadrature, Special
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import OPEN_UNIT, PROBABILITY
from exact_mssp.models.process import Process
from exact_mssp.partitions.classes import own_species_cases
from exact_mssp.partitions.counts import Columns, Sizes
from exact_mssp.running.budget import require
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import public, stored
from exact_mssp.terms.names import fresh_symbol


@public
@dataclass(frozen=True, kw_only=True)
class GMStable(Process):
    """`GMStable` is the Griffiths-Milne dependent normalised stable process (Example 4).

    It has P_j = (m_0 + m_j) normalised, for sigma-stable measures of mass 1 - z and z.

    A pEPPF with D species is a sum, over the species that the own measures take, of integrals of
    prod w_j^(a_j - 1) / (1 - z + z sum w_j^sigma)^D over the simplex. No total mass enters.

    >>> em.GMStable(sigma="1/2", z="1/2").correlation(digits=10)  # 2 - pi/2
    0.4292036732
    """

    sigma: sympy.Expr = parameter(OPEN_UNIT)
    z: sympy.Expr = parameter(PROBABILITY)

    def laplace_exponent(self, u: Sequence[sympy.Expr]) -> sympy.Expr:
        """Return the joint Laplace exponent of the groups' total masses, before normalising."""
        own = sympy.Add(*(x**self.sigma for x in u))
        return (1 - self.z) * sympy.Add(*u) ** self.sigma + self.z * own

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        field, species, terms = solver.field, len(columns), []
        sigma, z = field.number(self.sigma), field.number(self.z)
        for own, own_species, count in own_species_cases(columns, len(sizes)):
            apart = sum(own_species)
            weight = field.power(1 - z, species - apart) * field.power(z, apart)
            if not field.is_zero(weight):
                shapes = sorted((n - m, k) for n, m, k in zip(sizes, own, own_species) if n)
                terms.append(count * weight * self._integral(species, tuple(shapes), field))
        blocks = field.product(field.rising(1 - self.sigma, sum(column) - 1) for column in columns)
        front = sigma ** (species - 1) * math.factorial(species - 1) * blocks
        return front * field.sum(terms) / math.prod(math.factorial(n - 1) for n in sizes if n)

    @remembered
    def _integral(self, species: int, shapes: tuple[tuple[int, int], ...], field: Field[T]) -> T:
        exponents = (n + k * self.sigma for n, k in shapes)
        return field.number(StableIntegral(self.sigma, self.z, species, *exponents))


@stored
class StableIntegral(Costly, Special):
    """Stands for the integral in `GMStable`, with arguments (sigma, z, D, a_1, ..., a_J)."""

    @classmethod
    def eval(
        cls, sigma: sympy.Expr, z: sympy.Expr, species: sympy.Expr, *shapes: sympy.Expr
    ) -> sympy.Expr | None:
        if len(shapes) == 1:
            return sympy.S.One
        if z == 0 and all(shape.is_Integer for shape in shapes):
            return sympy.Mul(*map(sympy.gamma, shapes)) / sympy.gamma(sum(shapes))
        multiples = [shape / sigma for shape in shapes]
        if z == 1 and all(k.is_Integer for k in multiples) and sum(multiples) == species:
            gammas = sympy.Mul(*map(sympy.gamma, multiples)) / sympy.gamma(species)
            return gammas / sigma ** (len(shapes) - 1)
        return None

    def formula(self) -> sympy.Expr:
        sigma, z, species, *shapes = self.args
        names = ["w"] if len(shapes) == 2 else [f"w_{j}" for j in range(1, len(shapes))]
        free = [fresh_symbol(name, self.args) for name in names]
        shares = [*free, 1 - sum(free)]
        above = sympy.Mul(*(w ** (shape - 1) for w, shape in zip(shares, shapes)))
        below = 1 - z + z * sympy.Add(*(w**sigma for w in shares))
        ranges = [(w, 0, 1 - sum(free[:j])) for j, w in enumerate(free)]
        return Quadrature(above / below**species, *reversed(ranges))

    for_quadrature = formula

    def enclose(self, known: Known) -> arb:
        with working_precision(ctx.prec * 3 // 2):  # The series loses a third of its bits.
            sigma, z, _, *shapes = (enclose(argument, known) for argument in self.args)
            if not sigma > 0 or sigma > 1 or z < 0 or z > 1:
                return arb.nan()
            return self._series(sigma, z, int(self.args[2]), shapes)

    @classmethod
    def on_complex_balls(cls, sigma: acb, z: acb, species: acb, *rest: Any) -> acb:
        """Return a ball around the integral, which off the real line is only a bound.

        The bound comes from |w^sigma - w^(Re sigma)| <= |Im sigma| / Re sigma.
        """
        shapes, count = rest[:-1], int(species.unique_fmpz())
        if not all(x.real > 0 for x in (sigma, 1 - sigma, *shapes)):
            return acb(arb.nan())
        if all(x.imag.is_zero() for x in (sigma, z, *shapes)):
            return acb(cls._series(sigma.real, z.real, count, [shape.real for shape in shapes]))
        twist = (len(shapes) * sigma.imag / sigma.real).abs_upper()
        # On the real line S - 1 is between 0 and J - 1.
        below = 1 + z.real.lower().min(0) * len(shapes) - abs(z) * twist
        if not below > 0:
            return acb(arb.nan())
        least = [shape.real.lower() for shape in shapes]
        dirichlet = math.prod(shape.gamma() for shape in least) / arb(sum(least)).gamma()
        bound = arb(0, (dirichlet / below**count).abs_upper())
        return acb(bound, bound)

    @staticmethod
    def _series(sigma: arb, z: arb, species: int, shapes: list[arb]) -> arb:
        """Expand in S = sum w_j^sigma about the middle of its range, [1, J^(1 - sigma)].

        The moments of S are sums of Dirichlet integrals, and the series converges geometrically.
        """
        radius = (len(shapes) ** (1 - sigma) - 1) / 2
        middle = 1 + z * radius
        ratio = (z * radius / middle).abs_upper()
        # A term gains the bits of the ratio, and loses about two to cancellation.
        terms = int(ctx.prec / (2 - math.log2(max(float(ratio), 2**-20)))) + 2
        require(terms * (ctx.prec / 100) ** 2, f"a series to {ctx.prec} bits")
        factorials = [arb.fac_ui(m) for m in range(terms)]

        powers = arb_poly([1])
        for shape in shapes:
            powers *= arb_poly([(shape + m * sigma).gamma() / factorials[m] for m in range(terms)])
        total_shape = sum(shapes)
        raw = arb_poly([powers[m] * (total_shape + m * sigma).rgamma() for m in range(terms)])
        central = raw * arb_poly([(-1 - radius) ** m / factorials[m] for m in range(terms)])

        total, coefficient = arb(0), arb(1)
        for m in range(terms):
            total += coefficient * central[m]
            coefficient *= -(species + m) * z / middle
        rest = math.comb(species + terms - 1, terms) * ratio**terms / (1 - ratio) ** species
        return (total + arb(0, (rest * raw[0]).abs_upper())) / middle**species
