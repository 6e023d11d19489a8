"""The mean number of species under NGG, to digits, at a cost that hardly grows with the size.

With psi(u) = beta ((1 + u)^sigma - 1), the mean for n observations is

    n x the integral over u > 0 of psi'(u) exp(-psi(u)) F(u / (1 + u)),

where F(x) = 2F1(1 - n, 1 - sigma; 2; x) is the mean of (1 - x T)^(n - 1), for T with the law
Beta(1 - sigma, 1 + sigma). It comes from summing each jump's chance of being seen over the
Poisson process of jumps.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from flint import arb, ctx

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.models.ngg import NGG
from exact_mssp.partitions.counts import Sizes
from exact_mssp.routes.species_moments import mean_of_law
from exact_mssp.running.budget import spend
from exact_mssp.solving.solver import Solver, Task, route

_SMALLEST_SIZE, _STEPS_PER_NODE = 200, 100


@route(Task.SPECIES_MEAN, NGG, when=lambda _, sizes: sum(sizes) >= _SMALLEST_SIZE)
def mean_over_jumps(model: NGG, sizes: Sizes, solver: Solver[Any]) -> Any:
    if not isinstance(field := solver.field, Balls):
        return mean_of_law(model, sizes, solver)
    return ngg_species_mean(sum(sizes), field.number(model.sigma), field.number(model.beta))


def ngg_species_mean(size: int, sigma: arb, beta: arb) -> arb:
    """Return a ball around the integral, by the trapezoidal rule in log u.

    Where |arg u| <= pi/3, |F| is at most 1 and the rest integrates to at most 2. So the rule's
    error is at most 4 / (exp(2 pi^2 / (3 step)) - 1), whatever the parameters are.
    """
    tolerance = arb(2) ** -ctx.prec / size
    step = (2 * arb.pi() ** 2 / 3 / (4 / tolerance + 1).log()).lower()
    # Below the first node the integrand is at most beta sigma u, which sums to the tolerance.
    first, total = (tolerance / (beta * sigma)).log().lower(), arb(0)
    for node in itertools.count():
        spend(_STEPS_PER_NODE)
        u = (first + node * step).exp()
        survival = (-beta * (sigma * u.log1p()).expm1()).exp()
        rate = u * beta * sigma * (1 + u) ** (sigma - 1)
        total += step * rate * survival * _hypergeometric(size, sigma, u, tolerance)
        # From here the integrand's bound falls, so the other nodes sum to less than the survival.
        if rate > 1 and survival < tolerance:
            break
    return size * (total + arb(0, 3 * tolerance))


def _hypergeometric(size: int, sigma: arb, u: arb, tolerance: arb) -> arb:
    """Return a ball around F(u / (1 + u)), from whichever series is the shorter."""
    x = u / (1 + u)
    is_far = size * x > ctx.prec + math.log(size)
    total, last = arb(0), arb(0)
    for term, last in _asymptotic(size, sigma, x) if is_far else _binomial(size, sigma, u):
        if last < tolerance:
            break
        total += term
    return total + arb(0, last.upper())


def _binomial(size: int, sigma: arb, u: arb) -> Iterator[tuple[arb, arb]]:
    """Yield each term with a bound on the sum from it on.

    F is the mean of (1 + sigma)_J / (2)_J, where J is Binomial(n - 1, x).
    """
    term = (-(size - 1) * u.log1p()).exp()
    for j in range(size + 1):
        ratio = u * (size - 1 - j) / (j + 1)
        yield term, 2 * term if 2 * ratio < 1 else arb(1)
        term *= ratio * (1 + sigma + j) / (2 + j)


def _asymptotic(size: int, sigma: arb, x: arb) -> Iterator[tuple[arb, arb]]:
    """Yield each term with a bound on the error of stopping before it, while that bound falls.

    The series comes from expanding the factor (1 - t)^sigma of the density of T.
    """
    integral = (arb(size).lgamma() - (size + 1 - sigma).lgamma()).exp()
    integral *= x ** (sigma - 1) / (1 + sigma).gamma()
    coefficient = arb(1)
    for k in itertools.count():
        ratio = (k + 1 - sigma) / (x * (size + k + 1 - sigma))
        yield coefficient * integral if ratio < 1 else arb(0), 2 * integral
        if not ratio < 1:
            return
        coefficient, integral = coefficient * (k - sigma) / (k + 1), integral * ratio
