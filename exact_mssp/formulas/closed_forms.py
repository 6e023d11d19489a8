"""The sums of the four classical measures, in closed form. Each is proved by its recurrence."""

from collections.abc import Callable

import sympy
from sympy import Expr, binomial

from exact_mssp.formulas.common import Formulas
from exact_mssp.formulas.in_sizes import InSizes, product, rising
from exact_mssp.formulas.measures import GibbsFormulas, Payoff
from exact_mssp.models.closed_forms import (
    PitmanYorForms,
    gnedin_species_mean,
    gnedin_species_variance,
)
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.gnedin import Gnedin
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.quantities.open_question import formulas_of
from exact_mssp.solving.solver import Model
from exact_mssp.terms.discrete import Indicator


class PitmanYorFormulas(GibbsFormulas):
    """Gives the formulas of DP, PY and DM, with discount s and total concentration t."""

    def __init__(
        self, model: DP | PY | DM, of_part: Callable[[Model], Formulas] = formulas_of
    ) -> None:
        super().__init__(model, of_part)
        self._s, self._t = model.discount, model.total_concentration
        self._forms = PitmanYorForms(model, InSizes())

    def weight_from_zero(self, n: Expr, k: Expr) -> Expr:
        s, t = self._s, self._t
        if t == 0:
            return super().weight_from_zero(n, k)
        return (product("i", 0, k - 1, lambda i: t + i * s) if s else t**k) / rising(t, n)

    def weight(self, n: Expr, k: Expr) -> Expr:
        if self._s == 0:  # The same value, as it is usually printed.
            return self._t**k / rising(self._t, n)
        return super().weight(n, k)

    def law_from_zero(self, n: Expr, k: Expr) -> Expr:
        if self._t == 0:
            return super().law_from_zero(n, k)
        return self.weight_from_zero(n, k) * self.stirling(n, k)

    def mean_at(self, n: Expr) -> Expr:
        return self._forms.species_mean(n)

    def mean_from_zero(self, n: Expr) -> Expr:
        return self.mean_at(n) if self._s == 0 else super().mean_from_zero(n)

    def species_variance(self, n: Expr) -> Expr:
        return self._forms.species_variance(n)

    def new_species_mean(self, n: Expr, k: Expr, m: Expr) -> Expr:
        return self._forms.new_species_mean(n, k, m)

    def discovery(self, n: Expr, k: Expr, m: Expr) -> Expr:
        return self._forms.discovery(n, m, lambda size: self.new(size, k))

    def frequency_parts(
        self, n: Expr, k: Expr, m: Expr, frequency: Expr, size: Expr, payoff: Payoff
    ) -> tuple[Expr, Expr]:
        new = self._forms.weight_of_new(n, k, m, frequency) * Indicator(frequency <= m)
        old = self._forms.weight_of_growth(n, m, size, frequency - size)
        old *= Indicator(sympy.And(size <= frequency, frequency <= size + m))
        scale = payoff(sympy.S.Zero) / self._forms.weight_of_draws(n, m)
        return new * scale, old * scale


class GnedinFormulas(GibbsFormulas):
    """Gives the formulas of Gnedin's model.

    Its Stirling numbers are Lah's, which are products (Gnedin, Electron. Commun. Probab. 15).
    """

    def law_at(self, n: Expr, k: Expr) -> Expr:
        gamma = self.model.gamma
        above = binomial(n, k) * rising(1 - gamma, k - 1) * rising(gamma, n - k)
        return above / rising(1 + gamma, n - 1)

    def mean_at(self, n: Expr) -> Expr:
        return gnedin_species_mean(self.model, n, InSizes())

    def species_variance(self, n: Expr) -> Expr:
        return gnedin_species_variance(self.model, n, InSizes())

    def weight_ratio(self, n: Expr, k: Expr, m: Expr, j: Expr) -> Expr:
        gamma = self.model.gamma
        above = rising(k, j) * rising(k - gamma, j) * rising(gamma + n - k, m - j)
        return above / (rising(n, m) * rising(n + gamma, m))

    def noncentral_stirling(self, m: Expr, j: Expr, old: Expr) -> Expr:
        return binomial(m, j) * rising(old + j, m - j)


for kind in (DP, PY, DM):
    formulas_of.register(kind, PitmanYorFormulas)
formulas_of.register(Gnedin, GnedinFormulas)
