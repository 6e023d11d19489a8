"""Eq. (8) for Gibbs-type parts, as a product of polynomials in what the own measures take.

Only a species seen in one group can come from that group's own measure. Its factor has one term
for each source, and the product's term (l, k) gathers the cases in which the own measures take l
observations in k species. The two variables are packed into one as (l - k) stride + k. If all
parts are Dirichlet, V splits over species, so l alone is needed: that is stride 0.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from exact_mssp.arithmetic.base import Number, Polynomial, Vector, balanced_product
from exact_mssp.partitions.counts import Blocks, Columns, Sizes, shared_and_private
from exact_mssp.processes.gibbs import GibbsRule
from exact_mssp.quantities.rule import memoized


class SourceSum:
    """`choice(j, n, l)` is the chance that l given observations of n use group j's own measure."""

    def __init__(
        self,
        groups: Sequence[GibbsRule],
        shared: GibbsRule,
        choice: Callable[[int, int, int], Number],
    ) -> None:
        self._groups, self._shared, self._choice = groups, shared, choice
        self._arithmetic = shared.arithmetic
        self._is_dirichlet = all(rule.rate is not None for rule in (*groups, shared))

    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        shared, private = shared_and_private(columns, len(sizes))
        return self._shared_factor(shared) * self._sum(sizes, private, len(columns))

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        private = shared_and_private(columns, len(sizes))[1]
        terms = self._length(private, self._stride(private))
        weights = terms * max(r.weight_cost(sum(sizes)) for r in (*self._groups, self._shared))
        return (
            len(columns)
            + weights
            + 3 * self._arithmetic.product_cost(terms, not self._is_dirichlet)
        )

    def _stride(self, private: tuple[Blocks, ...]) -> int:
        return 0 if self._is_dirichlet else sum(map(len, private)) + 1

    @staticmethod
    def _length(private: tuple[Blocks, ...], stride: int) -> int:
        size = sum(map(sum, private))
        return (size - stride + 2) * stride if stride else size + 1

    @memoized
    def _shared_factor(self, blocks: Blocks) -> Number:
        return self._arithmetic.product(map(self._shared.block_weight, blocks))

    @memoized
    def _sum(self, sizes: Sizes, private: tuple[Blocks, ...], species: int) -> Number:
        terms, stride = self._terms(sizes, private)
        weights = self._shared_weights(sum(sizes), species, stride, len(terms.entries))
        return self._arithmetic.dot(terms, weights)

    @memoized
    def _terms(self, sizes: Sizes, private: tuple[Blocks, ...]) -> tuple[Vector, int]:
        stride = self._stride(private)
        groups = [self._group(j, sizes[j], blocks, stride) for j, blocks in enumerate(private)]
        return self._arithmetic.coefficient_vector(balanced_product(groups)), stride

    @memoized
    def _group(self, group: int, size: int, blocks: Blocks, stride: int) -> Polynomial:
        own, terms = self._groups[group], list(self._sources(group, blocks, stride).coeffs())
        for place, term in enumerate(terms):
            if not self._arithmetic.is_zero(term):
                taken, species = _unpacked(place, stride)
                weight = own.weight(taken, species) if stride else own.scale(taken)
                terms[place] = term * weight * self._choice(group, size, taken)
        return self._arithmetic.polynomial(terms)

    @memoized
    def _sources(self, group: int, blocks: Blocks, stride: int) -> Polynomial:
        arithmetic, own, shared = self._arithmetic, self._groups[group], self._shared
        if len(blocks) > 1:
            half = len(blocks) // 2
            return self._sources(group, blocks[:half], stride) * self._sources(
                group, blocks[half:], stride
            )
        if not blocks:
            return arithmetic.polynomial([arithmetic.one])
        (size,) = blocks
        stays, leaves = shared.block_weight(size), own.block_weight(size)
        if not stride:
            assert own.rate is not None
            leaves = leaves * own.rate / shared.rate
        gap = (size - 1) * (stride or 1)
        return arithmetic.polynomial([stays, *[arithmetic.zero] * gap, leaves])

    @memoized
    def _shared_weights(self, size: int, species: int, stride: int, length: int) -> Vector:
        shared = self._shared
        if stride:
            cases = (_unpacked(place, stride) for place in range(length))
            return self._arithmetic.vector([shared.weight(size - n, species - k) for n, k in cases])
        scales = [shared.scale(left) for left in range(size - length + 1, size + 1)]
        entries, scale = self._arithmetic.vector(scales[::-1])
        return Vector(entries, scale * self._arithmetic.power(shared.rate, species))


def _unpacked(place: int, stride: int) -> tuple[int, int]:
    """The own observations and own species of a term."""
    if not stride:
        return place, 0
    excess, species = divmod(place, stride)
    return excess + species, species
