"""Gosper's algorithm, with Zeilberger's undetermined weights.

Both are in Petkovšek, Wilf and Zeilberger, A = B (1996), chapters 5 and 6.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import sympy

from exact_mssp.arithmetic.symbolic import Exact
from exact_mssp.proofs.algebra import Algebra

_HIGHEST_DEGREE = 30


class Telescoper(NamedTuple):
    """Holds the weights and the factor that make a sum of terms t(j) telescope.

    The sum of weight x multiplier x t(j) is G(j + 1) - G(j), where G is `factor` x t.
    """

    weights: list[Exact]
    factor: Exact


def certificate(
    ratio: Exact, multipliers: Sequence[Exact], index: sympy.Symbol, algebra: Algebra
) -> Telescoper | None:
    """Return a telescoper for a term with t(j + 1) = ratio x t(j), or None if none is found.

    The weights are free of j, and the last is 1.
    """
    common = algebra.one
    for multiplier in multipliers:
        common = common * algebra.denominator(multiplier * common)
    reduced = ratio * common / algebra.shifted(common, index, 1)
    reduced, spread = _without_shifted_factors(reduced, index, algebra)
    below = algebra.denominator(reduced)
    above, below = reduced * below, algebra.shifted(below, index, -1)
    targets = [spread * common * multiplier for multiplier in multipliers]
    degree = _degree_bound(above, below, targets, index, algebra)
    if degree > _HIGHEST_DEGREE:
        return None

    # Gosper's equation: above(j) x(j + 1) - below(j) x(j) = the weighted targets.
    j = algebra.number(index)
    columns = [above * (j + 1) ** d - below * j**d for d in range(degree + 1)]
    columns += [-target for target in targets[:-1]] + [targets[-1]]
    by_degree = [algebra.coefficients(column, index) for column in columns]
    rows = itertools.zip_longest(*by_degree, fillvalue=algebra.zero)
    solution = _solved([list(row) for row in rows], len(columns) - 1, algebra)
    if solution is None:
        return None
    x = algebra.sum(solution[d] * j**d for d in range(degree + 1))
    found = Telescoper([*solution[degree + 1 :], algebra.one], below * x / (spread * common))
    # The proof rests on this identity alone, and not on how the certificate was found.
    total = algebra.sum(weight * each for weight, each in zip(found.weights, multipliers))
    return (
        found if algebra.shifted(found.factor, index, 1) * ratio - found.factor == total else None
    )


def _without_shifted_factors(
    ratio: Exact, index: sympy.Symbol, algebra: Algebra
) -> tuple[Exact, Exact]:
    """Return r and c with ratio = r(j) c(j + 1) / c(j), where no shift cancels a factor of r."""
    factors = [pair for pair in algebra.factors(ratio)[1] if index in algebra.symbols(pair[0])]
    for (above, rises), (below, falls) in itertools.permutations(factors, 2):
        if rises > 0 > falls and (gap := _gap(above, below, index, algebra)):
            between = algebra.product(algebra.shifted(above, index, -i) for i in range(1, gap + 1))
            rest = ratio * between / algebra.shifted(between, index, 1)
            reduced, spread = _without_shifted_factors(rest, index, algebra)
            return reduced, spread * between
    return ratio, algebra.one


def _gap(above: Exact, below: Exact, index: sympy.Symbol, algebra: Algebra) -> int | None:
    """Return the h > 0 for which above(j) is a multiple of below(j + h), or None."""
    upper, lower = algebra.coefficients(above, index), algebra.coefficients(below, index)
    gap = algebra.integer((upper[-2] / upper[-1] - lower[-2] / lower[-1]) / (len(upper) - 1))
    if gap is None or not 0 < gap <= _HIGHEST_DEGREE:
        return None
    return None if index in algebra.symbols(algebra.shifted(below, index, gap) / above) else gap


def _degree_bound(
    above: Exact, below: Exact, targets: list[Exact], index: sympy.Symbol, algebra: Algebra
) -> int:
    upper, lower = algebra.coefficients(above, index), algebra.coefficients(below, index)
    excess = max(len(algebra.coefficients(target, index)) for target in targets)
    excess -= max(len(upper), len(lower))
    if len(upper) != len(lower) or upper[-1] != lower[-1]:
        return max(excess, -1)
    cancelling = algebra.integer((lower[-2] - upper[-2]) / upper[-1]) if len(upper) > 1 else 0
    return max(excess + 1, cancelling or 0, 0)


def _solved(rows: list[list[Exact]], unknowns: int, algebra: Algebra) -> list[Exact] | None:
    """Return one solution of linear equations, or None. The right sides end their rows."""
    pivots: dict[int, list[Exact]] = {}
    for row in reversed(rows):
        for column, pivot in pivots.items():
            if row[column] != 0:
                row = [algebra.factor(own - row[column] * each) for own, each in zip(row, pivot)]
        column = next((c for c in range(unknowns) if row[c] != 0), unknowns)
        if column < unknowns:
            pivots[column] = [entry / row[column] for entry in row]
        elif row[-1] != 0:
            return None
    solution: list[Exact] = [algebra.zero] * unknowns
    for column, row in reversed(pivots.items()):
        solution[column] = row[-1] - algebra.sum(c * x for c, x in zip(row, solution))
    return solution
