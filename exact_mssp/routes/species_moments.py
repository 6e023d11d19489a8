"""Computes the mean and variance of the number of species, where possible without its law."""

import math
from collections import Counter
from typing import Any

from flint import arb, ctx

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.field import Polynomial, T
from exact_mssp.models.additive import Additive
from exact_mssp.models.closed_forms import (
    PitmanYorForms,
    gnedin_species_mean,
    gnedin_species_variance,
)
from exact_mssp.models.common_atoms import CommonAtoms
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.gnedin import Gnedin
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.independent import Independent
from exact_mssp.models.nested import Nested
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.models.shared_dirichlet import SharedDirichlet
from exact_mssp.partitions.classes import block_partitions, columns_within, ways
from exact_mssp.partitions.counts import Sizes
from exact_mssp.solving.solver import Model, Solver, Task, route, routes_for

_LARGEST_BY_CLASSES = 4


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


def _has_no_quick_law(model: Model, sizes: Sizes) -> bool:
    is_by_classes = routes_for(Task.SPECIES_COUNT, model, sizes)[0].kind is Model
    return sum(sizes) > _LARGEST_BY_CLASSES and (is_by_classes or isinstance(model, CommonAtoms))


@route(
    Task.SPECIES_MEAN,
    Model,
    _has_no_quick_law,
    operations=lambda *n: 20 * math.prod(x + 1 for x in n),
)
def mean_by_ties(model: Model, sizes: Sizes, solver: Solver[T]) -> T:
    """Return the mean number of species, from the chance that each set of draws all tie.

    Each species adds 1 = the sum of (-1)^(|S| + 1), over the non-empty sets S of its members.
    """
    terms = [
        (-1) ** (sum(column) + 1) * ways(sizes, column) * solver.peppf(model, (column,), column)
        for column in columns_within(sizes)
        if any(column)
    ]
    while len(terms) > 1:  # In pairs, since the denominators are long and unlike.
        terms = [solver.field.sum(terms[i : i + 2]) for i in range(0, len(terms), 2)]
    return solver.field.sum(terms)


def _has_two(_: Model, sizes: Sizes) -> bool:
    return sum(sizes) > 1


@route(Task.SPECIES_MEAN, DP, _has_two)
@route(Task.SPECIES_MEAN, PY, _has_two)
@route(Task.SPECIES_MEAN, DM, _has_two)
def pitman_yor_mean(model: DP | PY | DM, sizes: Sizes, solver: Solver[T]) -> T:
    return PitmanYorForms(model, solver.field).species_mean(sum(sizes))


@route(Task.SPECIES_VARIANCE, DP, _has_two)
@route(Task.SPECIES_VARIANCE, PY, _has_two)
@route(Task.SPECIES_VARIANCE, DM, _has_two)
def pitman_yor_variance(model: DP | PY | DM, sizes: Sizes, solver: Solver[T]) -> T:
    return PitmanYorForms(model, solver.field).species_variance(sum(sizes))


@route(Task.SPECIES_MEAN, Gnedin, _has_two)
def gnedin_mean(model: Gnedin, sizes: Sizes, solver: Solver[T]) -> T:
    return gnedin_species_mean(model, sum(sizes), solver.field)


@route(Task.SPECIES_VARIANCE, Gnedin, _has_two)
def gnedin_variance(model: Gnedin, sizes: Sizes, solver: Solver[T]) -> T:
    return gnedin_species_variance(model, sum(sizes), solver.field)


@route(Task.SPECIES_MEAN, SharedDirichlet)
def mean_by_missed_atoms(model: SharedDirichlet, sizes: Sizes, solver: Solver[T]) -> T:
    """Return the mean number of species, from the chance that an atom is missed.

    Each atom is missed by n draws with chance (r (M - 1))_n / (r M)_n.
    """
    field, total = solver.field, model.concentration * model.categories
    missed = (field.rising(total - model.concentration, n) / field.rising(total, n) for n in sizes)
    return field.number(model.categories) * (1 - field.product(missed))


def _total_over_groups(task: Task, model: Independent, sizes: Sizes, solver: Solver[T]) -> T:
    return solver.field.sum(solver.solve(task, model.groups[j], (n,)) for j, n in enumerate(sizes))


@route(Task.SPECIES_MEAN, Independent)
def sum_of_means(model: Independent, sizes: Sizes, solver: Solver[T]) -> T:
    return _total_over_groups(Task.SPECIES_MEAN, model, sizes, solver)


@route(Task.SPECIES_VARIANCE, Independent)
def sum_of_variances(model: Independent, sizes: Sizes, solver: Solver[T]) -> T:
    return _total_over_groups(Task.SPECIES_VARIANCE, model, sizes, solver)


def _mean_at_random_size(measure: Model, sizes: Polynomial[Any], solver: Solver[Any]) -> Any:
    """Return the mean number of species, when the number of draws has the law `sizes`.

    With digits, the unlikeliest sizes only widen the ball.
    """
    field, chances, terms = solver.field, [*enumerate(sizes.coeffs())], []
    if isinstance(field, Balls):
        least = arb(2) ** -ctx.prec / len(chances) ** 2
        likely = [(size, chance) for size, chance in chances if not chance < least]
        terms.append(arb(0, least * (len(chances) - len(likely)) * (len(chances) - 1)))
        chances = likely
    for size, chance in chances:
        if size and not field.is_zero(chance):
            terms.append(chance * solver.solve(Task.SPECIES_MEAN, measure, (size,)))
    return field.sum(terms)


@route(Task.SPECIES_MEAN, Hierarchical, when=lambda model, _: not model.parents)
def mean_by_tables(model: Hierarchical, sizes: Sizes, solver: Solver[T]) -> T:
    return _mean_at_random_size(model.base, solver.species_count(model.seating, sizes), solver)


@route(Task.SPECIES_MEAN, Additive, operations=lambda *sizes: 100 * sum(sizes))
def mean_by_sources(model: Additive, sizes: Sizes, solver: Solver[T]) -> T:
    field, means = solver.field, []
    shared = field.polynomial([field.one])
    for group, size in enumerate(sizes):
        own = model.own_observations(group, size, field)
        means.append(_mean_at_random_size(model.groups[group], field.polynomial(own), solver))
        shared = shared * field.polynomial(own[::-1])
    return field.sum([*means, _mean_at_random_size(model.shared, shared, solver)])


def _has_independent_clusters(model: Nested, sizes: Sizes) -> bool:
    return isinstance(model.inner, Independent) and model.inner.treats_groups_alike


def _mean_blocks_by_size(measure: Model, size: int, solver: Solver[T]) -> dict[int, T]:
    """Return the expected number of blocks of each size, among `size` observations."""
    field = solver.field
    if not isinstance(measure, (DP, PY, DM)):
        return field.collect(
            (members, count * solver.eppf(measure, blocks))
            for blocks, count in block_partitions(size)
            for members in blocks
        )
    # A given set is a block if its members come first and tie, and no other joins them.
    s, t = measure.discount, measure.total_concentration
    return {
        members: math.comb(size, members)
        * field.rising(1 - s, members - 1)
        * field.rising(t + s, size - members)
        / field.rising(t + 1, size - 1)
        for members in range(1, size + 1)
    }


@route(Task.SPECIES_MEAN, Nested, when=_has_independent_clusters)
def mean_by_clusters(model: Any, sizes: Sizes, solver: Solver[T]) -> T:
    """Return the sum, over sets of groups, of P(the set is a cluster) x its mean species."""
    field, sizes = solver.field, tuple(filter(None, sizes))
    clusters = _mean_blocks_by_size(model.selector, len(sizes), solver)
    sets = Counter({(0, 0): 1})
    for size in sizes:
        sets += Counter({(members + 1, n + size): count for (members, n), count in sets.items()})
    by_total = field.collect(
        (total, clusters[members] * count / math.comb(len(sizes), members))
        for (members, total), count in sets.items()
        if members
    )
    measure = model.inner.groups[0]
    return field.sum(
        p * solver.solve(Task.SPECIES_MEAN, measure, (n,)) for n, p in by_total.items()
    )
