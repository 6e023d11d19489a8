"""Eq. (6) for Gibbs-type parts, as a product of polynomials in the numbers of tables.

A cell with n observations at t tables has excess n - t. Each column is a polynomial in the
groups' excesses, with Stirling numbers as coefficients. The pEPPF is the product over columns,
each term weighted by the V of every group and of the base. Several variables are packed into one
by giving each a stride; Dirichlet groups share a variable, as their V splits over cells.
"""

import functools
import itertools
import operator
from collections.abc import Sequence
from typing import Any, Generic

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.field import (
    Polynomial,
    T,
    Vector,
    balanced_product,
    memoized,
    remembered,
)
from exact_mssp.arithmetic.truncation import (
    Tilt,
    Window,
    saddle_tilt,
    weighted_sum,
    window_of,
    window_product,
)
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.partitions.classes import ValuedClasses, capped_product, heads_and_tails
from exact_mssp.partitions.counts import Column, Columns, Sizes, subtract
from exact_mssp.routes.gibbs_numbers import are_gibbs_type, gibbs_numbers
from exact_mssp.running.progress import track
from exact_mssp.solving.solver import Peppf, Solver, Task, WholeLaw, route

# How many values of the excess each variable has room for.
Extents = tuple[int, ...]

# Up to this many terms, all classes of a sample use one packing, and so share their products.
_SHARED_PACKING = 1000
# Up to this many observations, the length of the formula is not worth a look.
_SURELY_SHORT = 20
_WORK = "the sum over tables"


@route(
    Task.PEPPF,
    Hierarchical,
    when=lambda model, sizes: are_gibbs_type(model.groups, sizes, model.base),
)
def by_table_counts(model: Hierarchical, sizes: Sizes, solver: Solver[T]) -> Peppf[T]:
    return functools.partial(_table_sum(model, len(sizes), solver).probability, sizes=sizes)


def _has_one_packing(model: Hierarchical, sizes: Sizes) -> bool:
    is_small = capped_product(sizes) <= _SHARED_PACKING and sum(sizes) <= _SHARED_PACKING
    return is_small and are_gibbs_type(model.groups, sizes, model.base)


@route(Task.LAW, Hierarchical, when=_has_one_packing)
def by_heads_and_tails(model: Hierarchical, sizes: Sizes, solver: Solver[T]) -> WholeLaw[T]:
    return functools.partial(_table_sum(model, len(sizes), solver).law, sizes)


class _TableSum(Generic[T]):
    def __init__(self, model: Hierarchical, groups: int, solver: Solver[T]) -> None:
        self._field, self._base = solver.field, gibbs_numbers(model.base, solver)
        self._groups = [gibbs_numbers(model.groups[j], solver) for j in range(groups)]
        self._dirichlet = [j for j, group in enumerate(self._groups) if group.is_dirichlet]
        self._others = [j for j, group in enumerate(self._groups) if not group.is_dirichlet]
        # Classes with the same core come close together, and keeping every one would fill memory.
        self._shared_terms = functools.lru_cache(maxsize=10_000)(self._terms)
        self._shared_weights = functools.cache(self._weights)
        self._part = functools.cache(self._product)

    def _core_and_constant(self, columns: Columns) -> tuple[Columns, T]:
        """Return the columns that have a count above 1, and the product of the others.

        A column with no count above 1 has no excess, so it is a constant.
        """
        core, constant = [], self._field.one
        for column in columns:
            factor = self._constant(column)
            if factor is None:
                core.append(column)
            else:
                constant = constant * factor
        return tuple(core), constant

    def probability(self, columns: Columns, sizes: Sizes) -> T:
        if sum(sizes) > _SURELY_SHORT:
            excesses = self._excesses(columns, sizes)
            parts = [(own.parameters, excess) for own, excess in zip(self._groups, excesses)]
            self._field.require_sum([*parts, (self._base.parameters, sum(excesses))], _WORK)
        core, constant = self._core_and_constant(columns)
        extents = self._shared_extents(sizes)
        if not extents:
            return constant * self._large_sum(core, columns, sizes)
        weights = self._shared_weights(sizes, len(columns), extents)
        return constant * self._field.dot(self._shared_terms(core, extents), weights)

    def _large_sum(self, core: Columns, columns: Columns, sizes: Sizes) -> T:
        field, extents = self._field, self._extents(self._excesses(columns, sizes))
        is_packed = sum(extent > 1 for extent in extents) > 1
        operations = field.product_operations(capped_product(extents), is_packed)
        field.require(operations + max(map(max, columns)) ** 2, sum(sizes), _WORK)
        for group, count in sorted({(j, c[j]) for c in core for j in self._dirichlet}):
            self._cell(group, count)  # In ascending order, each is built on the one before.
        weights: Vector[Any] = self._weights(sizes, len(columns), extents)
        is_long = isinstance(field, Balls) and not self._others and extents[0] > _SHARED_PACKING
        if not is_long or not all(weight > 0 for weight in weights.entries):
            return field.dot(field.coefficient_vector(self._part(core, extents)), weights)
        # With real data, only a narrow range of the numbers of tables has any weight.
        tilt, largest = saddle_tilt([self._column(c, ()) for c in core], weights.entries)
        return weights.scale * weighted_sum(self._window(core, tilt), weights.entries, largest)

    @memoized
    def _window(self, core: Columns, tilt: Tilt) -> Window:
        if len(core) == 1:
            return window_of(self._column(core[0], ()), tilt)
        halves = core[: len(core) // 2], core[len(core) // 2 :]
        left, right = (self._window(half, tilt) for half in halves)
        return window_product(left, right, tilt)

    def law(self, sizes: Sizes) -> ValuedClasses[T]:
        """Return the probability of every class of count matrices with these sizes.

        Heads that leave the same sizes take the same tails, so their sums are one product of
        matrices: the heads' terms, times the weights that each tail leaves for those terms.
        """
        extents, (heads, tails) = self._extents_for(sizes), heads_and_tails(sizes)
        alike: dict[tuple[Sizes, int], list[Columns]] = {}
        for head in heads:
            alike.setdefault((head.left, len(head.columns)), []).append(head.columns)
        through = functools.cache(functools.partial(self._weights_through, sizes))
        apart = functools.cache(self._core_and_constant)

        values: dict[Columns, list[T]] = {}
        for (left, species), batch in track(alike.items(), "classes", len(alike)):
            places = self._places(subtract(sizes, left), extents)
            rows = [self._terms(head, extents).at(places) for head in batch]
            columns = []
            for tail, _ in tails[left]:
                core, constant = apart(tail)
                weights = through(core, species + len(tail)).at(places)
                columns.append(Vector(weights.entries, weights.scale * constant))
            values.update(zip(batch, self._field.dots(rows, columns)))
        return ValuedClasses(heads, tails, values)

    def _places(self, used: Sizes, extents: Extents) -> list[int]:
        """Return the places of the terms that columns with these row sums can have."""
        axes = [[1] * extent for extent in self._extents_for(used)]
        marks: list[Any] = _packed(axes, [1] * sum(extents), extents, 0)
        return [place for place, mark in enumerate(marks) if mark]

    def _weights_through(self, sizes: Sizes, core: Columns, species: int) -> Vector[Any]:
        """Return the weight of each term of the other columns, once multiplied by this core."""
        field, extents = self._field, self._extents_for(sizes)
        weights = self._shared_weights(sizes, species, extents)
        backward = field.polynomial(weights.entries[::-1]) * self._part(core, extents)
        found = field.coefficient_vector(backward).at(range(len(weights.entries)))
        return Vector(found.entries[::-1], found.scale * weights.scale)

    def _extents(self, excesses: Sequence[int]) -> Extents:
        dirichlet = sum(excesses[j] for j in self._dirichlet)
        return (dirichlet + 1, *(excesses[j] + 1 for j in self._others))

    @memoized
    def _extents_for(self, sizes: Sizes) -> Extents:
        """Return extents that are enough for any columns with these row sums."""
        return self._extents([max(size - 1, 0) for size in sizes])

    @memoized
    def _shared_extents(self, sizes: Sizes) -> Extents | None:
        extents = self._extents_for(sizes)
        return extents if capped_product(extents) <= _SHARED_PACKING else None

    @staticmethod
    def _excesses(columns: Columns, sizes: Sizes) -> list[int]:
        """Return the largest excess that each group can have."""
        return [n - sum(c[j] > 0 for c in columns) for j, n in enumerate(sizes)]

    @memoized
    def _constant(self, column: Column) -> T | None:
        if max(column) > 1:
            return None
        rates = [self._groups[j].rate for j in self._dirichlet if column[j]]
        return self._base.block_weight(sum(column)) * self._field.product(rates)

    @memoized
    def _cell(self, group: int, count: int) -> list[T]:
        """Return the weights of seating `count` observations of a group, by excess."""
        numbers = self._groups[group]
        row = numbers.stirling(count)
        if numbers.is_dirichlet:
            rates = itertools.accumulate(itertools.repeat(numbers.rate), operator.mul, initial=1)
            row = [*map(operator.mul, row, rates)]
        return row[:0:-1] or row

    @memoized
    def _column(self, column: Column, extents: Extents) -> Polynomial[T]:
        polynomial, size = self._field.polynomial, sum(column)
        cells = [self._cell(j, column[j]) for j in self._dirichlet] or [[self._field.one]]
        axes = [balanced_product([*map(polynomial, cells)]).coeffs()]
        axes += [self._cell(j, column[j]) for j in self._others]
        by_total = self._base.block_weights(size)[::-1]
        return polynomial(_packed(axes, by_total, extents, self._field.zero))

    def _product(self, core: Columns, extents: Extents) -> Polynomial[T]:
        if len(core) > 1:
            half = len(core) // 2
            return self._part(core[:half], extents) * self._part(core[half:], extents)
        if core:
            return self._column(core[0], extents)
        return self._field.polynomial([self._field.one])

    def _terms(self, core: Columns, extents: Extents) -> Vector[T]:
        return self._field.coefficient_vector(self._product(core, extents))

    def _weights(self, sizes: Sizes, species: int, extents: Extents) -> Vector[T]:
        field, size = self._field, sum(sizes)
        fewest = size - sum(extents) + len(extents)
        by_total = [self._base.weight(tables, species) for tables in range(fewest, size + 1)][::-1]
        axes = [
            field.vector([self._groups[j].weight(sizes[j], sizes[j] - e) for e in range(extent)])
            for j, extent in zip(self._others, extents[1:])
        ]
        total = field.vector(by_total)
        scales = [total.scale, *(axis.scale for axis in axes)]
        scales += [self._groups[j].scale(sizes[j]) for j in self._dirichlet]
        # Plain integers, since the entries of a vector of fractions are integers.
        entries: list[Any] = [[1] * extents[0], *(axis.entries for axis in axes)]
        return Vector(_packed(entries, total.entries, extents, 0), field.product(scales))


_table_sum = remembered(_TableSum)


def _packed(
    axes: Sequence[Sequence[T]], by_total: Sequence[T], extents: Extents, zero: Any
) -> list[T]:
    """Return by_total[e_1 + e_2 + ...] axes[0][e_1] axes[1][e_2] ..., each at its stride."""
    if len(axes) == 1:
        return [*map(operator.mul, axes[0], by_total)]
    # The first axis with room for several values has the stride 1, so its numbers stand in runs.
    inner = next((place for place, extent in enumerate(extents) if extent > 1), 0)
    starts: list[tuple[int, int, Any]] = [(0, 0, 1)]
    for place, (axis, stride) in enumerate(
        zip(axes, itertools.accumulate((1, *extents), operator.mul))
    ):
        if place != inner:
            starts = [
                (start + e * stride, total + e, value * factor)
                for e, factor in enumerate(axis)
                for start, total, value in starts
            ]
    run = functools.cache(lambda total: [*map(operator.mul, axes[inner], by_total[total:])])
    packed = [zero] * (starts[-1][0] + len(axes[inner]) if starts and axes[inner] else 0)
    for start, total, value in starts:
        packed[start : start + len(run(total))] = [value * number for number in run(total)]
    return packed
