"""The mean and variance of the number of species, without its law where that can be."""

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.gnedin import Gnedin
from exact_mssp.models.independent import Independent
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.partitions.counts import Sizes
from exact_mssp.solving.solver import Model, Solver, Task, route


def _moment(order: int, model: Model, sizes: Sizes, solver: Solver[T]) -> T:
    law = solver.species_count(model, sizes).coeffs()
    return solver.field.sum(k**order * p for k, p in enumerate(law))


@route(Task.SPECIES_MEAN, Model)
def mean_of_law(model: Model, sizes: Sizes, solver: Solver[T]) -> T:
    return _moment(1, model, sizes, solver)


@route(Task.SPECIES_VARIANCE, Model)
def variance_of_law(model: Model, sizes: Sizes, solver: Solver[T]) -> T:
    law, field = solver.species_count(model, sizes).coeffs(), solver.field
    if sum(not field.is_zero(p) for p in law) == 1:  # Balls cannot show that a difference is 0.
        return field.zero
    mean = _moment(1, model, sizes, solver)
    return _moment(2, model, sizes, solver) - mean * mean


def _has_two(_: Model, sizes: Sizes) -> bool:
    return sum(sizes) > 1


def _rising_moment(order: int, model: DP | PY | DM, size: int, field: Field[T]) -> T:
    """E (K + t/s)_order, as that rising factorial is a martingale once it is scaled."""
    s, t = model.discount, model.total_concentration
    if (first := sympy.cancel(t / s + 1)) == 0:
        return field.zero
    growth = field.rising(t + 1 + order * s, size - 1) / field.rising(t + 1, size - 1)
    return field.rising(first, order) * growth


@route(Task.SPECIES_MEAN, DP, _has_two)
@route(Task.SPECIES_MEAN, PY, _has_two)
@route(Task.SPECIES_MEAN, DM, _has_two)
def pitman_yor_mean(model: DP | PY | DM, sizes: Sizes, solver: Solver[T]) -> T:
    field, t = solver.field, model.total_concentration
    if model.discount == 0:
        return field.number(t) * field.harmonic(field.number(t), sum(sizes))
    return _rising_moment(1, model, sum(sizes), field) - field.number(t / model.discount)


@route(Task.SPECIES_VARIANCE, DP, _has_two)
@route(Task.SPECIES_VARIANCE, PY, _has_two)
@route(Task.SPECIES_VARIANCE, DM, _has_two)
def pitman_yor_variance(model: DP | PY | DM, sizes: Sizes, solver: Solver[T]) -> T:
    field, size = solver.field, sum(sizes)
    if model.discount == 0:
        t = field.number(model.total_concentration)
        return t * field.harmonic(t + 1, size - 1) - t * t * field.harmonic(t + 1, size - 1, 2)
    first, second = (_rising_moment(order, model, size, field) for order in (1, 2))
    return second - first - first * first


@route(Task.SPECIES_MEAN, Gnedin, _has_two)
def gnedin_mean(model: Gnedin, sizes: Sizes, solver: Solver[T]) -> T:
    rising, size = solver.field.rising, sum(sizes)
    return rising(1, size) / rising(1 + model.gamma, size - 1)


@route(Task.SPECIES_VARIANCE, Gnedin, _has_two)
def gnedin_variance(model: Gnedin, sizes: Sizes, solver: Solver[T]) -> T:
    mean = gnedin_mean(model, sizes, solver)
    return mean * (1 + (sum(sizes) - 1) * solver.field.number(1 - model.gamma) - mean)


def _total_over_groups(task: Task, model: Independent, sizes: Sizes, solver: Solver[T]) -> T:
    return solver.field.sum(solver.solve(task, model.groups[j], (n,)) for j, n in enumerate(sizes))


@route(Task.SPECIES_MEAN, Independent)
def sum_of_means(model: Independent, sizes: Sizes, solver: Solver[T]) -> T:
    return _total_over_groups(Task.SPECIES_MEAN, model, sizes, solver)


@route(Task.SPECIES_VARIANCE, Independent)
def sum_of_variances(model: Independent, sizes: Sizes, solver: Solver[T]) -> T:
    return _total_over_groups(Task.SPECIES_VARIANCE, model, sizes, solver)
