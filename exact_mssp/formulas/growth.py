"""The leading term of E K_n^p as n grows, for p > 0. These are known results, not proved here.

For DP, K_n / log n tends to the concentration. For PY, K_n / n^s tends to a variable S with
E S^p = Gamma(t + 1) Gamma(t/s + p + 1) / (Gamma(t/s + 1) Gamma(t + p s + 1)). In a hierarchy, the
base takes the tables as its sample.
"""

import functools

import sympy
from sympy import Expr, gamma

from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.independent import Independent
from exact_mssp.models.nested import Nested
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.solving.solver import Model


@functools.singledispatch
def leading_moment(model: Model, size: Expr, power: Expr) -> Expr | None:
    """Return the leading term of E K_n^power for the first group, or None if it is not known."""
    return None


@leading_moment.register(DP)
@leading_moment.register(PY)
def _of_pitman_yor(model: DP | PY, size: Expr, power: Expr) -> Expr:
    s, t = model.discount, model.concentration
    if s == 0:
        return (t * sympy.log(size)) ** power
    return _limit_moment(s, t, power) * size ** (s * power)


def _limit_moment(s: Expr, t: Expr, p: Expr) -> Expr:
    return gamma(t + 1) * gamma(t / s + p + 1) / (gamma(t / s + 1) * gamma(t + p * s + 1))


@leading_moment.register
def _of_finitely_many(model: DM, size: Expr, power: Expr) -> Expr:
    return model.categories**power


@leading_moment.register
def _of_independent_groups(model: Independent, size: Expr, power: Expr) -> Expr | None:
    return leading_moment(model.groups[0], size, power)


@leading_moment.register
def _of_clustered_groups(model: Nested, size: Expr, power: Expr) -> Expr | None:
    return leading_moment(model.inner, size, power)


@leading_moment.register
def _of_a_hierarchy(model: Hierarchical, size: Expr, power: Expr) -> Expr | None:
    base, seating = model.base, model.groups[0]
    if model.parents or not isinstance(seating, (DP, PY)) or not isinstance(base, (DP, PY, DM)):
        return None
    if isinstance(base, DM) or base.discount == 0:
        return leading_moment(base, _of_pitman_yor(seating, size, sympy.S.One), power)
    tables = _of_pitman_yor(seating, size, base.discount * power)
    return _limit_moment(base.discount, base.concentration, power) * tables
