"""The law of the number of species, as the polynomial whose coefficients are its probabilities."""

import itertools
import math

from exact_mssp.arithmetic.field import Polynomial, T, balanced_product
from exact_mssp.models.additive import Additive
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.improper import Improper
from exact_mssp.models.independent import Independent
from exact_mssp.models.measure import GibbsType
from exact_mssp.partitions.classes import combinations, ways
from exact_mssp.partitions.counts import Sizes
from exact_mssp.routes.gibbs_numbers import gibbs_numbers
from exact_mssp.solving.solver import Solver, Task, route


@route(Task.SPECIES_COUNT, GibbsType)
def by_stirling_numbers(model: GibbsType, sizes: Sizes, solver: Solver[T]) -> Polynomial[T]:
    numbers, size = gibbs_numbers(model, solver), sum(sizes)
    none, *counts = numbers.stirling(size)
    terms = (numbers.formula(size, k) * count for k, count in enumerate(counts, 1))
    return solver.field.polynomial([none, *terms])


@route(Task.SPECIES_COUNT, Independent)
def by_convolution(model: Independent, sizes: Sizes, solver: Solver[T]) -> Polynomial[T]:
    return balanced_product(
        [solver.species_count(model.groups[j], (n,)) for j, n in enumerate(sizes)]
    )


@route(
    Task.SPECIES_COUNT,
    Hierarchical,
    when=lambda model, _: not model.parents,
    operations=lambda *sizes: 2 * sum(sizes) ** 2,
)
def by_number_of_tables(model: Hierarchical, sizes: Sizes, solver: Solver[T]) -> Polynomial[T]:
    solver.species_count(model.base, (sum(sizes),))  # The largest first, so a refusal is prompt.
    tables = enumerate(solver.species_count(model.seating, sizes).coeffs())
    return solver.field.mixture(
        (p, solver.species_count(model.base, (n,)))
        for n, p in tables
        if not solver.field.is_zero(p)
    )


def own_species(model: Additive, group: int, size: int, solver: Solver[T]) -> list[list[T]]:
    """Return P(l observations use the group's own measure and show k species), by l and k."""
    field, rows = solver.field, []
    for own, chance in reversed([*enumerate(model.own_observations(group, size, field))]):
        species = solver.species_count(model.groups[group], (own,))
        rows.append((field.polynomial([chance]) * species).coeffs())
    return rows[::-1]


@route(Task.SPECIES_COUNT, Additive, operations=lambda *sizes: sum(sizes) ** 3 / 30)
def by_own_observations(model: Additive, sizes: Sizes, solver: Solver[T]) -> Polynomial[T]:
    field, size = solver.field, sum(sizes)
    solver.species_count(model.shared, (size,))
    # One polynomial in two variables, own observations and own species, packed into one.
    stride, packed = size + 1, field.polynomial([field.one])
    for group, group_size in enumerate(sizes):
        rows = own_species(model, group, group_size, solver)
        padded = [[*row, *[field.zero] * (stride - len(row))] for row in rows]
        packed = packed * field.polynomial([*itertools.chain(*padded)])
    terms = packed.coeffs()
    return field.mixture(
        (field.one, field.polynomial(row) * solver.species_count(model.shared, (size - own,)))
        for own in range(size + 1)
        if (row := terms[own * stride : own * stride + own + 1])
    )


@route(Task.SPECIES_COUNT, Improper, operations=lambda *sizes: math.prod(sizes) * sum(sizes))
def by_diffuse_observations(model: Improper, sizes: Sizes, solver: Solver[T]) -> Polynomial[T]:
    field, terms = solver.field, []
    for kept in combinations([range(size, -1, -1) for size in sizes], "the diffuse observations"):
        diffuse = sum(sizes) - sum(kept)
        chance = ways(sizes, kept) * model.source_probability(sum(sizes), diffuse, field)
        shift = field.polynomial([field.zero] * diffuse + [field.one])
        terms.append((chance, shift * solver.species_count(model.process, kept)))
    return field.mixture(terms)
