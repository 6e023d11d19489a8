"""A further sample from a DP with a Gamma prior, at any size: one integral for each value.

The posterior density of t = log a is proportional to a^(shape + k - 1) e^(-rate a) / (a + 1)_(n-1),
whose logarithm is concave. The values are those of Favaro and James's (3.1) at discount 0, with
the long products cancelled.
"""

import math
from collections import Counter
from typing import Any

from flint import arb

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.field import Field, remembered
from exact_mssp.arithmetic.log_concave import Analytic, enclose_log_concave
from exact_mssp.components.priors import Gamma
from exact_mssp.models.pitman_yor import DP
from exact_mssp.models.process import Marginal
from exact_mssp.partitions.counts import Columns, Sizes, pooled
from exact_mssp.quantities.further import FurtherSample
from exact_mssp.routes.further_samples import After, further_over_priors
from exact_mssp.solving.solver import Solver, Task, route


class _ByQuadrature(FurtherSample[arb]):
    def new_species_mean(self) -> arb:
        n, m = sum(self.sizes), sum(self.more)
        if not m:
            return arb(0)
        return self._mean(lambda a: a * ((a + n + m).digamma() - (a + n).digamma()))

    def frequency_mean(self, frequency: int) -> arb:
        return self._over_frequency(frequency, lambda _: 1)

    def discovery(self, frequency: int, group: int) -> arb:
        size = sum(self.sizes) + sum(self.more)
        if not frequency:
            return self._mean(lambda a: a / (a + size))
        return self._over_frequency(frequency, lambda a: frequency / (a + size))

    def _over_frequency(self, frequency: int, each: Analytic) -> arb:
        """Return the mean of each(a), summed over the species seen `frequency` times.

        A block of size 0 stands for a new species.
        """
        n, m = sum(self.sizes), sum(self.more)
        ways = {
            size: count * math.comb(m, gain) * math.perm(frequency - 1, gain if size else gain - 1)
            for size, count in Counter([*pooled(self.columns), 0]).items()
            if 0 <= (gain := frequency - size) <= m
        }

        def value(a: Any) -> Any:
            terms = (w * ((a + (n - size)).rising(size) if size else a) for size, w in ways.items())
            return each(a) * sum(terms) / (a + (n + m - frequency)).rising(frequency)

        return self._mean(value) if ways else arb(0)

    def _mean(self, value: Analytic) -> arb:
        seen = self.model, sum(self.sizes), len(self.columns), self.solver.field
        return posterior_mean(*seen, value, len(self.columns) + sum(self.more))


def posterior_mean(
    model: Marginal, n: int, k: int, field: Field[arb], value: Analytic, largest: int
) -> arb:
    """Return the mean of a function of the concentration, after k species in n draws.

    The function `value` is at most `largest`.
    """
    return _integral(model, n, k, field, value, largest) / _evidence(model, n, k, field)


def _integral(model: Any, n: int, k: int, field: Field[arb], value: Analytic, largest: int) -> arb:
    prior = model.prior_of(model.process.concentration)
    power, rate = field.number(prior.shape + k - 1), field.number(prior.rate)

    def log(t: Any) -> Any:
        a = t.exp()
        return power * t - rate * a + (a + 1).lgamma() - (a + n).lgamma()

    def slope(t: Any) -> Any:
        a = t.exp()
        return power - a * (rate + (a + n).digamma() - (a + 1).digamma())

    def weight(t: Any) -> Any:
        return value(t.exp())

    return enclose_log_concave(
        log, slope, is_half_line=False, weight=weight, largest_weight=largest
    )


@remembered
def _evidence(model: Marginal, n: int, k: int, field: Field[arb]) -> arb:
    return _integral(model, n, k, field, lambda _: 1, 1)


def is_dirichlet_with_gamma(model: Marginal, sizes: Sizes) -> bool:
    if not (any(sizes) and isinstance(model.process, DP)):
        return False
    alpha = model.process.concentration
    return alpha.is_Symbol and isinstance(model.prior_of(alpha), Gamma)


@route(Task.FURTHER_SAMPLE, Marginal, when=is_dirichlet_with_gamma)
def further_by_quadrature(model: Marginal, sizes: Sizes, solver: Solver[Any]) -> After[Any]:
    def after(columns: Columns, more: Sizes) -> FurtherSample[Any]:
        # With one species, the lower tail can be too long to cut.
        if isinstance(solver.field, Balls) and len(columns) > 1:
            return _ByQuadrature(model, sizes, solver, columns, more)
        return further_over_priors(model, sizes, solver)(columns, more)

    return after
