"""The law of the number of species that two groups share, without the joint law.

In each model here, only draws from one Pitman-Yor measure can be shared, and the two groups make
independent numbers of them.
"""

import math
from collections.abc import Sequence
from typing import Any

from exact_mssp.arithmetic.field import T, Vector
from exact_mssp.models.additive import Additive
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.independent import Independent
from exact_mssp.models.nested import Nested
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.partitions.counts import Sizes
from exact_mssp.routes.gibbs_numbers import gibbs_numbers
from exact_mssp.solving.solver import Model, Solver, Task, route


def _suits(measure: Model, sizes: Sizes) -> bool:
    """Return whether this is a DP, PY or DM, and there are two groups with observations.

    A DM with one category is left out: no species can go unshared, and balls cannot show a sum to
    be 0.
    """
    is_one_atom = isinstance(measure, DM) and measure.categories == 1
    return isinstance(measure, (DP, PY, DM)) and not is_one_atom and len(sizes) == 2 and all(sizes)


def _operations(first: int, second: int) -> float:
    return min(first, second) ** 3 * (1 + max(first, second) / 100)


def _shared_law(measure: Any, draws: Sequence[Sequence[T]], solver: Solver[T]) -> dict[int, T]:
    """Return the law of the number of shared species, from each group's law of its `draws`.

    Mark j of the first group's species, and let its other m species hold a of its n draws. Then
    the second group's n' draws miss the marked ones with chance (t + a + j s)_n' / (t + n)_n'.
    Inclusion and exclusion over the marks gives the chance that just so many are missed.
    """
    field, numbers = solver.field, gibbs_numbers(measure, solver)
    first, second = sorted(([*field.polynomial(law).coeffs()] for law in draws), key=len)
    most, (s, t) = (
        len(first) - 1,
        map(field.number, (measure.discount, measure.total_concentration)),
    )

    if not most:
        return {0: field.one}

    def risings(start: T) -> list[T]:
        values = [field.one]
        for n in range(len(second) - 1):
            values.append(values[-1] * field.factor(start + n))
        return values

    def vector(entries: Sequence[T]) -> Vector[T]:
        return field.vector(entries).at(range(len(entries)))

    # V(n, k) is V(n, 1) times a product in k alone.
    fronts = [first[n] * numbers.weight(n, 1) for n in range(1, most + 1)]
    below = [vector([p / x for p, x in zip(second, risings(t + n))]) for n in range(1, most + 1)]
    stirling = [numbers.stirling(n) for n in range(most + 1)]
    marked: dict[tuple[int, int], T] = {}
    for j in range(most + 1):
        above = [vector(risings(t + a + j * s)) for a in range(most - j + 1)]
        fewest = max(j, 1)
        missing = field.dots(above, below[fewest - 1 :])
        by_draws = [
            field.sum(
                math.comb(n, a) * stirling[n - a][j] * fronts[n - 1] * chances[n - fewest]
                for n in range(max(a + j, 1), most + 1)
            )
            for a, chances in enumerate(missing)
        ]
        for m in range(most - j + 1):
            total = field.sum(stirling[a][m] * by_draws[a] for a in range(m, most - j + 1))
            if m + j:
                start = measure.total_concentration + measure.discount
                marked[j, m] = total * field.rising(start, m + j - 1, step=measure.discount)
    terms = [
        (shared, (-1) ** (shared - m) * math.comb(j, shared - m) * value)
        for (j, m), value in marked.items()
        for shared in range(m, m + j + 1)
    ]
    return field.collect([(0, first[0]), *terms])


@route(Task.SHARED_COUNT, DP, _suits, _operations)
@route(Task.SHARED_COUNT, PY, _suits, _operations)
@route(Task.SHARED_COUNT, DM, _suits, _operations)
def shared_by_marks(model: DP | PY | DM, sizes: Sizes, solver: Solver[T]) -> dict[int, T]:
    field = solver.field
    return _shared_law(model, [[*[field.zero] * size, field.one] for size in sizes], solver)


@route(
    Task.SHARED_COUNT,
    Hierarchical,
    lambda model, sizes: _suits(model.base, sizes),
    _operations,
)
def shared_by_tables(model: Hierarchical, sizes: Sizes, solver: Solver[T]) -> dict[int, T]:
    tables = [solver.species_count(model.groups[j], (n,)).coeffs() for j, n in enumerate(sizes)]
    return _shared_law(model.base, tables, solver)


@route(Task.SHARED_COUNT, Additive, lambda model, sizes: _suits(model.shared, sizes), _operations)
def shared_by_sources(model: Additive, sizes: Sizes, solver: Solver[T]) -> dict[int, T]:
    own = (model.own_observations(j, size, solver.field) for j, size in enumerate(sizes))
    return _shared_law(model.shared, [law[::-1] for law in own], solver)


def _has_independent_clusters(model: Nested, sizes: Sizes) -> bool:
    return isinstance(model.inner, Independent) and _suits(model.inner.groups[0], sizes)


@route(Task.SHARED_COUNT, Nested, _has_independent_clusters)
def shared_if_together(model: Any, sizes: Sizes, solver: Solver[T]) -> dict[int, T]:
    together, apart = (model.clustering_probability(x, solver) for x in ((1, 1), (1, 2)))
    law = solver.solve(Task.SHARED_COUNT, model.inner.groups[0], sizes)
    return solver.field.collect([(0, apart), *((count, together * p) for count, p in law.items())])
