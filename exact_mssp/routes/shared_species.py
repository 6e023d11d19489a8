"""The joint law of the numbers of species that two groups share, and that each has alone."""

import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from exact_mssp.arithmetic.field import Field, T, remembered
from exact_mssp.models.additive import Additive
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.independent import Independent
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.nested import Nested
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Sizes, subtract
from exact_mssp.routes.gibbs_numbers import GibbsNumbers, gibbs_numbers
from exact_mssp.routes.species_counts import own_species
from exact_mssp.solving.solver import Solver, Task, TwoGroupCounts, route


def _mixture(terms: Iterable[tuple[T, dict[Any, T]]], field: Field[T]) -> dict[Any, T]:
    mixed: dict[Any, T] = defaultdict(lambda: field.zero)
    for weight, law in terms:
        for outcome, probability in law.items():
            mixed[outcome] += weight * probability
    return dict(mixed)


def _for_one_measure(first: int, second: int) -> float:
    return (first * second) ** 2 * min(first, second) / 30


def _for_each_subsample(first: int, second: int) -> float:
    return _for_one_measure(first, second) * max(first, second) / 2


@route(Task.JOINT_SPECIES_COUNT, GibbsType, operations=_for_one_measure)
def by_shared_observations(model: Any, sizes: Sizes, solver: Solver[T]) -> dict[TwoGroupCounts, T]:
    """Return the joint law, by choosing the observations that fall in shared species.

    The other observations of each group are partitioned apart.
    """
    (first, second), numbers = sizes, gibbs_numbers(model, solver)
    law: dict[tuple[int, int, int], T] = defaultdict(lambda: solver.field.zero)
    for used in range(first + 1):
        for k, alone in _kept_apart(numbers, first, used):
            for (both, other), rest in _with_second(numbers, used, second, solver).items():
                law[both, k, other] += alone * rest
    return {
        TwoGroupCounts(*key): w * numbers.weight(sum(sizes), sum(key)) for key, w in law.items()
    }


def _kept_apart(numbers: GibbsNumbers[T], size: int, used: int) -> list[tuple[int, T]]:
    """Return weights by a group's number of own species, if `used` draws are in shared ones."""
    row = enumerate(numbers.stirling(size - used))
    return [(k, math.comb(size, used) * weight) for k, weight in row if k or used == size]


@remembered
def _with_second(
    numbers: GibbsNumbers[T], first: int, second: int, solver: Solver[T]
) -> dict[tuple[int, int], T]:
    """Return weights by (shared, second-only) species, if all the first group's are shared."""
    return solver.field.collect(
        ((both, k), shared * alone)
        for used in range(second + 1)
        for k, alone in _kept_apart(numbers, second, used)
        for both, shared in _all_shared(numbers, first, used, solver).items()
    )


@remembered
def _all_shared(
    numbers: GibbsNumbers[T], first: int, second: int, solver: Solver[T]
) -> dict[int, T]:
    """Return weights by the number of species, when every species is seen in both groups."""
    if not first or not second:
        return {} if first or second else {0: solver.field.one}
    terms = []
    for i, j in itertools.product(range(first, 0, -1), range(second, 0, -1)):
        block = math.comb(first - 1, i - 1) * math.comb(second, j) * numbers.block_weight(i + j)
        rest = _all_shared(numbers, first - i, second - j, solver)
        terms += [(species + 1, block * weight) for species, weight in rest.items()]
    return solver.field.collect(terms)


@route(Task.JOINT_SPECIES_COUNT, Independent, operations=operator.mul)
def by_independence(model: Independent, sizes: Sizes, solver: Solver[T]) -> dict[TwoGroupCounts, T]:
    first, second = (solver.species_count(model.groups[j], (n,)) for j, n in enumerate(sizes))
    pairs = itertools.product(enumerate(first.coeffs()), enumerate(second.coeffs()))
    law = {TwoGroupCounts(0, k, other): p * q for (k, p), (other, q) in pairs}
    return {counts: p for counts, p in law.items() if not solver.field.is_zero(p)}


@route(
    Task.JOINT_SPECIES_COUNT,
    Hierarchical,
    when=lambda model, _: isinstance(model.base, GibbsType),
    operations=_for_each_subsample,
)
def by_tables(model: Hierarchical, sizes: Sizes, solver: Solver[T]) -> dict[TwoGroupCounts, T]:
    tables = solver.joint_species_count(model.seating, sizes).items()
    # Each of these laws is used once, so it is not asked of the solver, which would keep it.
    laws = ((p, by_shared_observations(model.base, counts[1:], solver)) for counts, p in tables)
    return _mixture(laws, solver.field)


@route(
    Task.JOINT_SPECIES_COUNT,
    Additive,
    when=lambda model, _: isinstance(model.shared, GibbsType),
    operations=_for_each_subsample,
)
def by_sources(model: Additive, sizes: Sizes, solver: Solver[T]) -> dict[TwoGroupCounts, T]:
    field = solver.field
    first_own, second_own = (own_species(model, j, n, solver) for j, n in enumerate(sizes))
    law: dict[tuple[int, int, int], T] = defaultdict(lambda: field.zero)
    for first_used, first_species in enumerate(first_own):
        given_first: dict[tuple[int, int, int], T] = defaultdict(lambda: field.zero)
        for second_used, second_species in enumerate(second_own):
            left = subtract(sizes, (first_used, second_used))
            common = by_shared_observations(model.shared, left, solver)
            for extra, weight in enumerate(second_species):
                for (both, first, second), p in common.items():
                    given_first[both, first, second + extra] += weight * p
        for extra, weight in enumerate(first_species):
            for (both, first, second), p in given_first.items():
                law[both, first + extra, second] += weight * p
    return {TwoGroupCounts(*counts): p for counts, p in law.items()}


def _first_cluster(model: Nested) -> Process:
    return model.inner.groups[0] if isinstance(model.inner, Independent) else model.inner


@route(Task.JOINT_SPECIES_COUNT, Nested, when=lambda model, _: _first_cluster(model).is_one_measure)
def together_or_apart(model: Nested, sizes: Sizes, solver: Solver[T]) -> dict[TwoGroupCounts, T]:
    cases = ((1, 1), _first_cluster(model)), ((1, 2), model.inner)
    laws = [
        (model.clustering_probability(clusters, solver), solver.joint_species_count(given, sizes))
        for clusters, given in cases
    ]
    return _mixture(laws, solver.field)
