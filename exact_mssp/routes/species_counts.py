"""The law of the number of species, as the polynomial whose coefficients are its probabilities."""

import itertools
import math
from typing import Any

import sympy
from flint import arb, arb_poly, fmpz_poly

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.field import Polynomial, T, balanced_product
from exact_mssp.components.discrete_priors import Discrete
from exact_mssp.components.priors import Density
from exact_mssp.models.additive import Additive
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.improper import Improper
from exact_mssp.models.independent import Independent
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.pitman_yor import DP
from exact_mssp.models.process import Marginal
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
    """For each l and k: P(l observations use the group's own measure, and show k species)."""
    field, rows = solver.field, []
    for own in range(size, -1, -1):
        chance = math.comb(size, own) * model.source_probability(group, size, own, field)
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


@route(Task.SPECIES_COUNT, Marginal)
def by_prior_means(model: Marginal, sizes: Sizes, solver: Solver[T]) -> Polynomial[T]:
    given, expectation = model.in_symbols(solver.field)
    terms = given.species_count(model.process, sizes).coeffs()
    means = (expectation(term, is_probability=True) for term in terms)
    return solver.field.polynomial([*map(solver.field.number, means)])


def _has_one_discrete_prior(model: Marginal, sizes: Sizes) -> bool:
    priors = [*map(model.prior_of, model.process.symbols(len(sizes)))]
    return (
        any(sizes)
        and len(priors) == 1
        and isinstance(priors[0], Discrete)
        and not priors[0].symbols()
    )


@route(Task.SPECIES_COUNT, Marginal, when=_has_one_discrete_prior)
def by_each_value(model: Any, sizes: Sizes, solver: Solver[Any]) -> Polynomial[Any]:
    """For digits, a mixture of numerical laws. The prior's tail bounds what is left out."""
    if not isinstance(solver.field, Balls):
        return by_prior_means(model, sizes, solver)
    (symbol,), total = model.process.symbols(len(sizes)), arb_poly()
    for value, mass, rest in model.prior_of(symbol).masses():
        total += mass * Solver(Balls(1, {symbol: arb(value)})).species_count(model.process, sizes)
        if not rest > 0:
            break
    return total + arb_poly([0, *[arb(0, rest.abs_upper())] * sum(sizes)])


def _is_dirichlet_with_a_density(model: Marginal, sizes: Sizes) -> bool:
    alpha = model.process.concentration if isinstance(model.process, DP) else sympy.S.One
    return sum(sizes) > 0 and alpha.is_Symbol and isinstance(model.prior_of(alpha), Density)


@route(
    Task.SPECIES_COUNT,
    Marginal,
    when=_is_dirichlet_with_a_density,
    operations=lambda *sizes: 2 * sum(sizes) ** 2,
)
def by_partial_fractions(model: Any, sizes: Sizes, solver: Solver[T]) -> Polynomial[T]:
    """P(K = k) = |s(n, k)| E[a^(k-1) / (a + 1)_(n-1)], from the n - 1 means of 1 / (a + i)."""
    field, size, alpha = solver.field, sum(sizes), model.process.concentration
    prior = model.prior_of(alpha)
    terms = []
    for i in range(1, size):
        mean = prior.mean_of(1 / (alpha + i), alpha)
        spacing = (-1) ** (i - 1) * math.factorial(i - 1) * math.factorial(size - 1 - i)
        terms.append(field.number(mean) / spacing)
    stirling = balanced_product([fmpz_poly([i, 1]) for i in range(size)]).coeffs()
    probabilities = [field.zero]
    for k in range(1, size + 1):
        whole_part = field.one if k == size else field.zero
        probabilities.append(stirling[k] * (whole_part + field.sum(terms)))
        terms = [-i * term for i, term in enumerate(terms, 1)]
    return field.polynomial(probabilities)
