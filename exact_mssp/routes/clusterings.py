"""Eq. (7) for nested processes, summed over only those clusterings that can matter."""

import functools
import operator
from collections import Counter
from collections.abc import Iterator

from exact_mssp.arithmetic.field import Polynomial, T
from exact_mssp.models.nested import Nested
from exact_mssp.partitions.classes import classes
from exact_mssp.partitions.counts import Columns, Sizes, canonical, merged, pooled
from exact_mssp.partitions.labels import Labels, clusterings, relabel
from exact_mssp.solving.solver import Peppf, Solver, Task, first_group_eppf, route


def _units(model: Nested, columns: Columns, sizes: Sizes) -> Labels:
    """Return the unit that each group is clustered as, or 0 for a group that is left out.

    Independent clusters share no species, so groups that do share must go together. An empty
    group matters only if it can change which of inner's groups a cluster is.
    """
    units = list(range(1, len(sizes) + 1))
    if model.inner.treats_groups_alike:
        units = [unit if size else 0 for unit, size in zip(units, sizes)]
    if model.inner.has_independent_groups:
        for column in columns:
            linked = {unit for unit, count in zip(units, column) if count}
            units = [min(linked) if unit in linked else unit for unit in units]
    return tuple(label - 1 for label in relabel([0, *units])[1:])


def _clusterings(model: Nested, units: Labels, solver: Solver[T]) -> Iterator[tuple[T, Labels]]:
    for labels in clusterings(max(units)):
        clusters = tuple(labels[unit - 1] if unit else 0 for unit in units)
        yield model.clustering_probability(tuple(filter(None, clusters)), solver), clusters


@route(Task.PEPPF, Nested)
def by_linked_groups(model: Nested, sizes: Sizes, solver: Solver[T]) -> Peppf[T]:
    def given(clusters: Labels) -> Peppf[T]:
        totals = merged(sizes, clusters)
        if len(totals) == len(sizes):
            return solver.peppf_at(model.inner, sizes)
        if len(totals) == 1:
            eppf = first_group_eppf(model.inner, solver)
            return lambda columns: eppf(pooled(columns))
        inner = solver.peppf_at(model.inner, totals)
        return lambda columns: inner(canonical(merged(column, clusters) for column in columns))

    @functools.cache
    def terms(units: Labels) -> list[tuple[T, Peppf[T]]]:
        return [(p, given(clusters)) for p, clusters in _clusterings(model, units, solver)]

    unlinked = _units(model, (), sizes)

    def probability(columns: Columns) -> T:
        # With two groups there are too few clusterings for pruning to pay.
        units = _units(model, columns, sizes) if len(sizes) > 2 else unlinked
        return solver.field.sum([p * inner(columns) for p, inner in terms(units)])

    return probability


def _cluster_sizes(model: Nested, sizes: Sizes, solver: Solver[T]) -> dict[Sizes, T]:
    """Return the law of the numbers of observations in the clusters."""
    if not model.inner.treats_groups_alike:
        every = _clusterings(model, _units(model, (), sizes), solver)
        outcomes = [(merged(sizes, clusters), p) for p, clusters in every]
    else:
        # Groups of one size can change places, so their clusterings fall into classes.
        repeats = Counter(filter(None, sizes)) or {0: 1}
        outcomes = [
            (
                tuple(sorted(sum(map(operator.mul, repeats, column)) for column in columns)),
                count * solver.eppf(model.selector, pooled(columns)),
            )
            for columns, count in classes(tuple(repeats.values()))
        ]
    return solver.field.collect(outcomes)


@route(Task.SPECIES_COUNT, Nested)
def by_cluster_sizes(model: Nested, sizes: Sizes, solver: Solver[T]) -> Polynomial[T]:
    law = _cluster_sizes(model, sizes, solver).items()
    return solver.field.mixture((p, solver.species_count(model.inner, totals)) for totals, p in law)


@route(Task.SPECIES_MEAN, Nested)
def mean_by_cluster_sizes(model: Nested, sizes: Sizes, solver: Solver[T]) -> T:
    law = _cluster_sizes(model, sizes, solver).items()
    return solver.field.sum(p * solver.solve(Task.SPECIES_MEAN, model.inner, x) for x, p in law)
