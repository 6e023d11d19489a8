"""Eq. (8) for Gibbs-type parts, as a product of polynomials in what the own measures take.

Only a species seen in one group can come from that group's own measure. Its factor has one term
for each source, and the product's term (l, k) gathers the cases in which the own measures take l
observations in k species. The two variables are packed into one as (l - k) stride + k. If all
parts are Dirichlet, V splits over species, so l alone is needed: that is stride 0.
"""

import functools
from typing import Generic

from exact_mssp.arithmetic.field import (
    Polynomial,
    T,
    Vector,
    balanced_product,
    memoized,
    remembered,
)
from exact_mssp.models.additive import Additive
from exact_mssp.partitions.counts import Blocks, Columns, Sizes, shared_and_private
from exact_mssp.routes.gibbs_numbers import are_gibbs_type, gibbs_numbers
from exact_mssp.solving.solver import Peppf, Solver, Task, route

# Up to this many terms, the work is too small to be worth a look at the limit.
_FEW_TERMS = 1000
_WORK = "the sum over the sources of the species"


@route(
    Task.PEPPF,
    Additive,
    when=lambda model, sizes: are_gibbs_type(model.groups, sizes, model.shared),
)
def by_sources_of_species(model: Additive, sizes: Sizes, solver: Solver[T]) -> Peppf[T]:
    return functools.partial(_source_sum(model, len(sizes), solver).probability, sizes=sizes)


class _SourceSum(Generic[T]):
    def __init__(self, model: Additive, groups: int, solver: Solver[T]) -> None:
        self._field, self._shared = solver.field, gibbs_numbers(model.shared, solver)
        self._groups = [gibbs_numbers(model.groups[j], solver) for j in range(groups)]
        self._weights = model.weights
        self._is_dirichlet = all(part.is_dirichlet for part in (*self._groups, self._shared))
        self._choice = functools.cache(
            lambda j, n, own: model.source_probability(j, n, own, self._field)
        )

    def probability(self, columns: Columns, sizes: Sizes) -> T:
        shared, private = shared_and_private(columns, len(sizes))
        return self._shared_factor(shared) * self._sum(sizes, private, len(columns))

    @memoized
    def _shared_factor(self, blocks: Blocks) -> T:
        return self._field.product(map(self._shared.block_weight, blocks))

    @memoized
    def _sum(self, sizes: Sizes, private: tuple[Blocks, ...], species: int) -> T:
        totals = [*map(sum, private)]
        parts = [(own.parameters, total) for own, total in zip(self._groups, totals)]
        parts += [([self._weights[j]], total) for j, total in enumerate(totals)]
        self._field.require_sum([*parts, (self._shared.parameters, sum(totals))], _WORK)
        terms, stride = self._terms(sizes, private)
        weights = self._shared_weights(sum(sizes), species, stride, len(terms.entries))
        return self._field.dot(terms, weights)

    @memoized
    def _terms(self, sizes: Sizes, private: tuple[Blocks, ...]) -> tuple[Vector[T], int]:
        stride = 0 if self._is_dirichlet else sum(map(len, private)) + 1
        size = sum(map(sum, private))
        if (length := (size - stride + 2) * stride if stride else size + 1) > _FEW_TERMS:
            operations = 3 * self._field.product_operations(length, is_packed=stride > 0)
            self._field.require(operations, sum(sizes), _WORK)
        groups = [self._group(j, sizes[j], blocks, stride) for j, blocks in enumerate(private)]
        return self._field.coefficient_vector(balanced_product(groups)), stride

    @memoized
    def _group(self, group: int, size: int, blocks: Blocks, stride: int) -> Polynomial[T]:
        own, terms = self._groups[group], list(self._sources(group, blocks, stride).coeffs())
        for place, term in enumerate(terms):
            if not self._field.is_zero(term):
                taken, species = _unpacked(place, stride)
                weight = own.weight(taken, species) if stride else own.scale(taken)
                terms[place] = term * weight * self._choice(group, size, taken)
        return self._field.polynomial(terms)

    @memoized
    def _sources(self, group: int, blocks: Blocks, stride: int) -> Polynomial[T]:
        field, own, shared = self._field, self._groups[group], self._shared
        if len(blocks) > 1:
            half = len(blocks) // 2
            return self._sources(group, blocks[:half], stride) * self._sources(
                group, blocks[half:], stride
            )
        if not blocks:
            return field.polynomial([field.one])
        (size,) = blocks
        stays, leaves = shared.block_weight(size), own.block_weight(size)
        if not stride:
            leaves = leaves * own.rate / shared.rate
        gap = (size - 1) * (stride or 1)
        return field.polynomial([stays, *[field.zero] * gap, leaves])

    @memoized
    def _shared_weights(self, size: int, species: int, stride: int, length: int) -> Vector[T]:
        shared = self._shared
        if stride:
            cases = (_unpacked(place, stride) for place in range(length))
            return self._field.vector([shared.weight(size - n, species - k) for n, k in cases])
        scales = [shared.scale(left) for left in range(size - length + 1, size + 1)]
        vector = self._field.vector(scales[::-1])
        return Vector(vector.entries, vector.scale * self._field.power(shared.rate, species))


_source_sum = remembered(_SourceSum)


def _unpacked(place: int, stride: int) -> tuple[int, int]:
    """Return the numbers of own observations and of own species of the term at this place."""
    if not stride:
        return place, 0
    excess, species = divmod(place, stride)
    return excess + species, species
