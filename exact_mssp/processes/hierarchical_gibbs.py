"""Eq. (6) for Gibbs-type parts, as a product of polynomials in the numbers of tables.

A cell with n observations at t tables has excess n - t. Each column is a polynomial in the
groups' excesses, with Stirling numbers as coefficients. The pEPPF is the product over columns,
each term weighted by the V of every group and of the base. Several variables are packed into one
by giving each a stride; Dirichlet groups share a variable, as their V splits over cells.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.base import Number, Polynomial, Vector, balanced_product
from exact_mssp.arithmetic.truncation import truncation
from exact_mssp.limits import capped_product
from exact_mssp.partitions.counts import Column, Columns, Sizes
from exact_mssp.processes.gibbs import GibbsRule
from exact_mssp.quantities.rule import memoized

# How many values of the excess each variable has room for.
Extents = tuple[int, ...]

# Up to this many terms, all classes of a sample use one packing, and so share their products.
_SHARED_PACKING = 1000


class TableSum:
    def __init__(self, groups: Sequence[GibbsRule], base: GibbsRule) -> None:
        self._groups, self._base, self._arithmetic = groups, base, base.arithmetic
        self._dirichlet = [j for j, group in enumerate(groups) if group.rate is not None]
        self._others = [j for j, group in enumerate(groups) if group.rate is None]

    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        # A column with no count above 1 has no excess: it is a constant.
        core, constant = [], self._arithmetic.one
        for column in columns:
            factor = self._constant(column)
            if factor is None:
                core.append(column)
            else:
                constant = constant * factor
        extents = self._shared_extents(sizes)
        if not extents:
            return constant * self._large_sum(tuple(core), columns, sizes)
        weights = self._shared_weights(sizes, len(columns), extents)
        return constant * self._arithmetic.dot(self._shared_terms(tuple(core), extents), weights)

    def _large_sum(self, core: Columns, columns: Columns, sizes: Sizes) -> Number:
        arithmetic, extents = self._arithmetic, self._tight_extents(columns, sizes)
        weights = self._weights(sizes, len(columns), extents)
        if not isinstance(arithmetic, Balls) or self._others or extents[0] <= _SHARED_PACKING:
            return arithmetic.dot(self._terms(core, extents), weights)
        # With real data, seatings with very many tables have a negligible share.
        kept, dropped = truncation([self._column(c, extents) for c in core], weights.entries)
        terms = self._highest_terms(core, extents, kept).coeffs()
        total = sum(map(operator.mul, reversed(terms), reversed(weights.entries)))
        return weights.scale * (total + dropped)

    @memoized
    def _highest_terms(self, core: Columns, extents: Extents, kept: int) -> Polynomial:
        if len(core) == 1:
            product = self._column(core[0], extents)
        else:
            halves = core[: len(core) // 2], core[len(core) // 2 :]
            product = operator.mul(*(self._highest_terms(half, extents, kept) for half in halves))
        return product.right_shift(max(0, product.length() - kept))

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        extents = self._tight_extents(columns, sizes)
        stirling = max(map(max, columns), default=0) ** 2 * len({*map(id, self._groups)})
        packed = sum(extent > 1 for extent in extents) > 1
        parts = zip((*self._groups, self._base), (*sizes, sum(sizes)))
        weights = sum(size * rule.weight_cost(size) for rule, size in parts)
        return stirling + weights + self._arithmetic.product_cost(capped_product(extents), packed)

    def _extents(self, excesses: Sequence[int]) -> Extents:
        dirichlet = sum(excesses[j] for j in self._dirichlet)
        return (dirichlet + 1, *(excesses[j] + 1 for j in self._others))

    @memoized
    def _shared_extents(self, sizes: Sizes) -> Extents | None:
        extents = self._extents([max(size - 1, 0) for size in sizes])
        return extents if capped_product(extents) <= _SHARED_PACKING else None

    def _tight_extents(self, columns: Columns, sizes: Sizes) -> Extents:
        return self._extents([n - sum(c[j] > 0 for c in columns) for j, n in enumerate(sizes)])

    @memoized
    def _constant(self, column: Column) -> Number | None:
        if max(column) > 1:
            return None
        rates = [self._groups[j].rate for j in self._dirichlet if column[j]]
        return self._base.block_weight(sum(column)) * self._arithmetic.product(rates)

    def _cell(self, group: int, count: int) -> list[Number]:
        """The weight of seating `count` observations, by excess."""
        rule = self._groups[group]
        row = rule.stirling(count)
        if rule.rate is not None:
            row = [value * rule.rate**tables for tables, value in enumerate(row)]
        return row[:0:-1] or row

    @memoized
    def _column(self, column: Column, extents: Extents) -> Polynomial:
        polynomial, size = self._arithmetic.polynomial, sum(column)
        cells = [self._cell(j, column[j]) for j in self._dirichlet] or [[self._arithmetic.one]]
        axes = [balanced_product([*map(polynomial, cells)]).coeffs()]
        axes += [self._cell(j, column[j]) for j in self._others]
        by_total = [self._base.block_weight(tables) for tables in range(1, size + 1)][::-1]
        return polynomial(_packed(axes, by_total, extents, self._arithmetic.zero))

    @memoized
    def _product(self, core: Columns, extents: Extents) -> Polynomial:
        if len(core) > 1:
            half = len(core) // 2
            return self._product(core[:half], extents) * self._product(core[half:], extents)
        if core:
            return self._column(core[0], extents)
        return self._arithmetic.polynomial([self._arithmetic.one])

    def _terms(self, core: Columns, extents: Extents) -> Vector:
        return self._arithmetic.coefficient_vector(self._product(core, extents))

    def _weights(self, sizes: Sizes, species: int, extents: Extents) -> Vector:
        arithmetic, size = self._arithmetic, sum(sizes)
        fewest = size - sum(extents) + len(extents)
        by_total = [self._base.weight(tables, species) for tables in range(fewest, size + 1)][::-1]
        axes = [
            arithmetic.vector(
                [self._groups[j].weight(sizes[j], sizes[j] - e) for e in range(extent)]
            )
            for j, extent in zip(self._others, extents[1:])
        ]
        total = arithmetic.vector(by_total)
        scales = [total.scale, *(axis.scale for axis in axes)]
        scales += [self._groups[j].scale(sizes[j]) for j in self._dirichlet]
        entries = [[1] * extents[0], *(axis.entries for axis in axes)]
        return Vector(_packed(entries, total.entries, extents, 0), arithmetic.product(scales))

    _shared_terms, _shared_weights = memoized(_terms), memoized(_weights)


def _packed(
    axes: Sequence[Sequence[Number]], by_total: Sequence[Number], extents: Extents, zero: Number
) -> list[Number]:
    """The numbers by_total[e_1 + e_2 + ...] axes[0][e_1] axes[1][e_2] ..., each at its stride."""
    cells, stride = [(e, e, value) for e, value in enumerate(axes[0])], extents[0]
    for axis, extent in zip(axes[1:], extents[1:]):
        cells = [
            (place + e * stride, total + e, value * factor)
            for e, factor in enumerate(axis)
            for place, total, value in cells
        ]
        stride *= extent
    packed = [zero] * (cells[-1][0] + 1 if cells else 0)
    for place, total, value in cells:
        if total < len(by_total):
            packed[place] = value * by_total[total]
    return packed
