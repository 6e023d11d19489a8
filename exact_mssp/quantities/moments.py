"""Mixed moments of the random measures over disjoint sets."""

import math
from collections.abc import Sequence
from typing import Any

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.components.parameters import read_masses
from exact_mssp.errors import InputError
from exact_mssp.partitions.classes import classes, combinations
from exact_mssp.partitions.counts import Columns, Sizes, read_matrix
from exact_mssp.quantities.named import MASS, quantity
from exact_mssp.quantities.ties import tie
from exact_mssp.solving.evaluation import Read, evaluate
from exact_mssp.solving.solver import Model, Solver
from exact_mssp.terms.random import Covariance, Mass, mean


def _mixed_moment(powers: Any, masses: Any) -> sympy.Expr:
    by_set = enumerate(read_matrix(powers)[0], 1)
    factors = (Mass(j, [h]) ** power for h, column in by_set for j, power in enumerate(column, 1))
    return mean(sympy.Mul(*factors))


@quantity(_mixed_moment)
def moment(model: Model, digits: int | None, powers: Any, masses: Any) -> sympy.Expr:
    """A mixed moment of the measures over disjoint sets."""
    by_set, sizes = read_matrix(powers)
    values = [mass.value for mass in read_masses(masses)[:-1]]
    if len(values) != len(by_set):
        raise InputError(f"powers has {len(by_set)} column(s), but there are {len(values)} masses")
    if digits is not None and (symbols := sympy.Tuple(*values).free_symbols):
        raise InputError(f"for digits, every mass needs a value; missing: {min(map(str, symbols))}")

    def compute(solver: Solver[T], read: Read) -> sympy.Expr:
        field = solver.field
        numbers = [field.number(value) for value in values]
        return read(
            field.sum(
                probability * field.product(map(field.power, numbers, counts))
                for counts, probability in _species_by_set(model, by_set, sizes, solver).items()
            )
        )

    return evaluate(model, len(sizes), compute, digits, "the moment")


def _species_by_set(
    model: Model, by_set: Columns, sizes: Sizes, solver: Solver[T]
) -> dict[tuple[int, ...], T]:
    """Return the chance that no species spans two sets of observations, by numbers of species.

    Each key has the number of species in each set, and its value is the joint probability.
    """
    if len(by_set) == 1:
        return {(k,): p for k, p in enumerate(solver.species_count(model, sizes).coeffs())}
    return solver.field.collect(
        (
            tuple(len(columns) for columns, _ in choice),
            math.prod(count for _, count in choice)
            * solver.peppf(model, sum((columns for columns, _ in choice), ()), sizes),
        )
        for choice in combinations([*map(classes, by_set)], "the partitions within each set")
    )


@quantity(lambda group: Covariance(Mass(group, [1]), Mass(group, [1]), 1, ()), masses=MASS)
def variance(model: Model, digits: int | None, group: int) -> sympy.Expr:
    """The variance of the group's measure of a set A, in P_0(A)."""
    return covariance(model, digits, (group, group))


@quantity(lambda groups: Covariance(*(Mass(group, [1]) for group in groups), 1, ()), masses=MASS)
def covariance(model: Model, digits: int | None, groups: Sequence[int]) -> sympy.Expr:
    """The covariance of the two groups' measures of a set A: their tie x P_0(A) (1 - P_0(A))."""
    if digits is not None:
        raise InputError("a variance or covariance is a formula in P_0(A); for digits, use moment")
    first, second = groups
    return tie(model, first, second, None) * MASS * (1 - MASS)
