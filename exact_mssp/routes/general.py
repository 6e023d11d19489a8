"""The routes that serve every model. All others are tested against them."""

import functools
from collections.abc import Callable

from exact_mssp.arithmetic.field import Polynomial, T
from exact_mssp.arithmetic.random_source import RandomSource
from exact_mssp.models.independent import Independent
from exact_mssp.models.measure import GibbsType, Measure
from exact_mssp.partitions.classes import ValuedClasses, heads_and_tails
from exact_mssp.partitions.counts import (
    Columns,
    CountedColumns,
    Sizes,
    add,
    pooled,
    row_blocks,
    row_sums,
    unit_column,
    with_observation,
)
from exact_mssp.partitions.labels import observation_groups
from exact_mssp.quantities.law import statistic_law
from exact_mssp.quantities.species import joint_outcomes
from exact_mssp.running.progress import track
from exact_mssp.solving.solver import (
    Model,
    Peppf,
    Sampler,
    Solver,
    Task,
    TwoGroupCounts,
    WholeLaw,
    first_group_eppf,
    route,
)


@route(Task.PEPPF, Model)
def by_definition(model: Model, sizes: Sizes, solver: Solver[T]) -> Peppf[T]:
    return lambda columns: model.probability(columns, sizes, solver)


@route(Task.LAW, Model)
def class_by_class(model: Model, sizes: Sizes, solver: Solver[T]) -> WholeLaw[T]:
    def law() -> ValuedClasses[T]:
        (heads, tails), probability = heads_and_tails(sizes), solver.peppf_at(model, sizes)
        values = {
            head: [probability(head + tail) for tail, _ in tails[left]]
            for head, _, left in track(heads, "classes", len(heads))
        }
        return ValuedClasses(heads, tails, values)

    return law


@route(Task.LIKELIHOOD, Model)
def afresh_at_each_value(model: Model, sizes: Sizes, solver: Solver[T]) -> Peppf[T]:
    return solver.peppf_at(model, sizes)


@route(Task.LIKELIHOOD, GibbsType)
def by_frequencies(model: GibbsType, _: Sizes, solver: Solver[T]) -> Peppf[T]:
    """Return the likelihood, with work for each distinct frequency and not for each species."""

    def probability(columns: Columns) -> T:
        counted = columns if isinstance(columns, CountedColumns) else CountedColumns(columns)
        return model.of_frequencies(counted.frequencies, solver.field)

    return probability


@route(Task.SPECIES_COUNT, Model)
def species_by_classes(model: Model, sizes: Sizes, solver: Solver[T]) -> Polynomial[T]:
    law, field = statistic_law(model, sizes, len, solver), solver.field
    return field.polynomial([law.get(k, field.zero) for k in range(sum(sizes) + 1)])


@route(Task.JOINT_SPECIES_COUNT, Model)
def joint_by_classes(model: Model, sizes: Sizes, solver: Solver[T]) -> dict[TwoGroupCounts, T]:
    def statistic(columns: Columns) -> TwoGroupCounts:
        first, second = (sum(not column[other] for column in columns) for other in (1, 0))
        return TwoGroupCounts(len(columns) - first - second, first, second)

    return statistic_law(model, sizes, statistic, solver)


@route(Task.SHARED_COUNT, Model)
def shared_from_joint(model: Model, sizes: Sizes, solver: Solver[T]) -> dict[int, T]:
    joint = joint_outcomes(model, sizes, solver)
    return solver.field.collect((counts.shared, p) for counts, p in joint.items())


@route(Task.SAMPLER, Model)
def draw_by_prediction(model: Model, sizes: Sizes, solver: Solver[T]) -> Sampler:
    groups = len(sizes)

    @functools.cache
    def next_draw(columns: Columns, group: int) -> list[T]:
        seen = row_sums(columns, groups)
        before, larger = solver.peppf(model, columns, seen), add(seen, unit_column(group, groups))
        grown = [with_observation(columns, seen, group, s) for s in range(len(columns) + 1)]
        return [solver.peppf(model, after, larger) / before for after in grown]

    def draw(source: RandomSource) -> list[int]:
        columns: Columns = ()
        labels = []
        for group in observation_groups(sizes):
            labels.append(source.choose(next_draw(columns, group)))
            columns = with_observation(columns, sizes, group, labels[-1])
        return labels

    return draw


def _has_several_groups(model: Model, sizes: Sizes) -> bool:
    return len(sizes) > 1


@route(Task.PEPPF, Measure, when=_has_several_groups)
def by_pooling(model: Measure, sizes: Sizes, solver: Solver[T]) -> Peppf[T]:
    eppf = first_group_eppf(model, solver)
    return lambda columns: eppf(pooled(columns))


@route(Task.PEPPF, Independent)
def by_rows(model: Independent, sizes: Sizes, solver: Solver[T]) -> Peppf[T]:
    eppfs = [first_group_eppf(model.groups[j], solver) for j in range(len(sizes))]

    def probability(columns: Columns) -> T:
        if any(column.count(0) < len(sizes) - 1 for column in columns):
            return solver.field.zero
        return solver.field.product(eppf(row_blocks(columns, j)) for j, eppf in enumerate(eppfs))

    return probability


@route(Task.SPECIES_COUNT, Measure, when=_has_several_groups)
def species_by_pooling(model: Measure, sizes: Sizes, solver: Solver[T]) -> Polynomial[T]:
    return solver.species_count(model, (sum(sizes),))


@route(Task.GIBBS_WEIGHT, GibbsType)
def weight_by_definition(model: GibbsType, _: Sizes, solver: Solver[T]) -> Callable[[int, int], T]:
    return lambda n, k: model.gibbs_weight(n, k, solver.field)


@route(Task.NEW_SPECIES, GibbsType)
def new_by_weights(model: GibbsType, _: Sizes, solver: Solver[T]) -> Callable[[int, int], T]:
    weight = solver.solve(Task.GIBBS_WEIGHT, model)
    return functools.cache(lambda n, k: weight(n + 1, k + 1) / weight(n, k))
