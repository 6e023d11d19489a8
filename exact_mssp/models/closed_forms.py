"""The means, variances and further samples of DP, PY, DM and Gnedin, in any field.

The routes call them with whole numbers for the sizes, and the formulas in n with symbols.
"""

import functools
from collections.abc import Callable
from typing import Any, Generic

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.gnedin import Gnedin
from exact_mssp.models.pitman_yor import DP, PY


class PitmanYorForms(Generic[T]):
    """Gives the closed forms of a measure whose chance of a new species is (t + k s) / (t + n).

    DP has s = 0, and DM has s = -rho and t = M rho.

    A further sample is of m draws, after n that showed k species. Its formulas are those of Favaro
    and James (2016), Section 3.
    """

    def __init__(self, model: DP | PY | DM, field: Field[T]) -> None:
        self._s, self._t, self._field = model.discount, model.total_concentration, field

    def species_mean(self, n: Any) -> T:
        if self._s == 0:
            return self.new_species_mean(0, 0, n)
        return self._rising_moment(1, n) - self._field.number(self._t / self._s)

    def species_variance(self, n: Any) -> T:
        if self._s == 0:
            return self._field.variance_of_shares(self._field.number(self._t), n)
        first = self._rising_moment(1, n)
        return self._rising_moment(2, n) - first - first * first

    def _rising_moment(self, order: int, n: Any) -> T:
        """Return E (K + t/s)_order, using that it is a martingale once it is scaled."""
        s, t, field = self._s, self._t, self._field
        if _has_one_atom(s, t):  # Balls could not show that this moment is 0.
            return field.zero
        growth = field.rising(t + 1 + order * s, n - 1) / field.rising(t + 1, n - 1)
        return field.product([*map(field.number, _moment_of_one_draw(s, t, order)), growth])

    def new_species_mean(self, n: Any, k: Any, m: Any) -> T:
        s, t, field = self._s, self._t, self._field
        if s == 0:
            return field.total_of_shares(field.number(t), field.number(t + n), m)
        growth = field.rising(t + n + s, m) / self.weight_of_draws(n, m)
        if (t / s).could_extract_minus_sign():  # So that DM's reads M - k.
            return field.number(-t / s - k) * (1 - growth)
        return field.number(k + t / s) * (growth - 1)

    def discovery(self, n: Any, m: Any, new: Callable[[Any], T]) -> T:
        """Return the chance that the draw after the further sample is a new species.

        `new(size)` is the chance of a new species after `size` draws that showed the same k.
        """
        s, t, rising = self._s, self._t, self._field.rising
        if s == 0:
            return new(n + m)
        return new(n) * rising(t + n + s, m) / rising(t + n + 1, m)

    def weight_of_draws(self, n: Any, m: Any) -> T:
        """Return the weight of all outcomes of the further sample.

        `weight_of_new` and `weight_of_growth` are to be divided by it.
        """
        return self._field.rising(self._t + n, m)

    def weight_of_new(self, n: Any, k: Any, m: Any, frequency: Any) -> T:
        """Return the weight of the new species seen `frequency` times, which is from 1 to m."""
        s, t, field = self._s, self._t, self._field
        block = field.binomial(m, frequency) * field.rising(1 - s, frequency - 1)
        birth = field.factor(field.number(t + k * s))
        return block * birth * field.rising(t + n + s, m - frequency)

    def weight_of_growth(self, n: Any, m: Any, size: Any, gain: Any) -> T:
        """Return the weight of a species seen `size` times being seen `gain` more, from 0 to m."""
        s, t, field = self._s, self._t, self._field
        block = field.binomial(m, gain) * field.rising(size - s, gain)
        return block * field.rising(t + n - size + s, m - gain)


@functools.lru_cache(maxsize=64)
def _has_one_atom(s: sympy.Expr, t: sympy.Expr) -> bool:
    return bool(sympy.cancel((t + s) / s) == 0)


@functools.lru_cache(maxsize=64)
def _moment_of_one_draw(s: sympy.Expr, t: sympy.Expr, order: int) -> tuple[sympy.Expr, ...]:
    """Return the factors of (1 + t/s)_order, with signs taken out so that DM's read M - 1."""
    factors = [t / s + i for i in range(1, order + 1)]
    if (t / s).could_extract_minus_sign():
        return (sympy.S.NegativeOne**order, *(-factor for factor in factors))
    return tuple(factors)


def gnedin_species_mean(model: Gnedin, n: Any, field: Field[T]) -> T:
    return field.rising(1, n) / field.rising(1 + model.gamma, n - 1)


def gnedin_species_variance(model: Gnedin, n: Any, field: Field[T]) -> T:
    mean = gnedin_species_mean(model, n, field)
    return mean * (1 + (n - 1) * field.number(1 - model.gamma) - mean)
