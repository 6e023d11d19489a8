"""What a claim ranges over, and its cases: every one of a small size, or a few of a large size."""

from __future__ import annotations

import bisect
import functools
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import sympy
from flint import fmpq
from sympy.utilities.iterables import multiset_permutations

from exact_mssp.partitions.classes import classes
from exact_mssp.partitions.counts import Sizes, as_rows
from exact_mssp.partitions.labels import Labels, label_columns, set_partitions
from exact_mssp.quantities.construction import Latent
from exact_mssp.quantities.open_question import Rows
from exact_mssp.statements.latent import Hidden, hidden_states
from exact_mssp.statements.written_out import Array
from exact_mssp.terms.discrete import ALL, Entry
from exact_mssp.terms.random import SPECIES

Values = dict[sympy.Symbol, int]
# With `marked` numbers only a few cases are wanted: at the edges, in the middle, and near those.
Marked = Collection[int] | None


class Detail(Enum):
    """Says how much of the data a claim looks at."""

    SPECIES = auto()
    CLASSES = auto()
    ORDERED_BLOCKS = auto()
    LABELS = auto()


@dataclass(frozen=True)
class Data:
    """Describes the given observations: any with these `sizes`, or just these `counts`.

    `species` names their number of species, and `cells` is the number of cells that a species may
    lie in. They come with each `latent` state of that kind, if there is one.
    """

    sizes: tuple[sympy.Expr, ...]
    detail: Detail
    is_one_group: bool
    counts: Rows | None = None
    species: sympy.Symbol = SPECIES
    cells: int = 1
    latent: Latent | None = None


class Case(NamedTuple):
    """Holds one case of a claim: its variables' values, and its data if it has any.

    `values` has the variables, and `names` every name that a formula may use for a size.
    """

    values: Values
    names: Values
    array: Array
    counts: Rows | None = None
    labels: Labels | None = None
    cells: tuple[int, ...] = ()
    hidden: Hidden | None = None


@dataclass(frozen=True)
class Extent:
    """Describes the cases that a claim ranges over.

    The sizes run up from their `least` values, and `total` is the number of observations. Given
    those and the data, each of the `ranges` runs from its first value to its last. Only cases that
    meet the `conditions` count. `meanings` are further names, and `group_sizes` is n_j.
    """

    least: Mapping[sympy.Symbol, int] = field(default_factory=dict)
    total: sympy.Expr = sympy.S.Zero
    data: Data | None = None
    ranges: Mapping[sympy.Symbol, tuple[sympy.Expr, sympy.Expr]] = field(default_factory=dict)
    conditions: tuple[sympy.Basic, ...] = ()
    meanings: Mapping[sympy.Symbol, sympy.Expr] = field(default_factory=dict)
    group_sizes: tuple[sympy.Expr, ...] = ()

    @property
    def has_open_data(self) -> bool:
        return self.data is not None and self.data.counts is None

    @property
    def variables(self) -> list[sympy.Symbol]:
        species = [self.data.species] if self.data and self.has_open_data else []
        return [*self.least, *species, *self.ranges]

    @property
    def smallest(self) -> int:
        """Return a number of observations below which there is no case."""
        return self._total(*self.least.values())

    @functools.cached_property
    def _total(self) -> Callable[..., int]:
        if not self.least:
            return lambda: int(self.total)
        function = sympy.lambdify(
            [*self.least], self.total, [{"Max": max, "Min": min}], dummify=True
        )
        return lambda *values: int(function(*values))

    def cases(self, size: int, marked: Marked = None) -> Iterator[Case]:
        """Yield the cases with `size` observations; or with `marked` numbers, a few of them."""
        for sizes in self._sizes_totalling(size, marked, ()):
            values = dict(zip(self.least, sizes))
            if self._admits(values):
                for case in self._with_data(values, marked):
                    yield from self._with_ranges(case, [*self.ranges], marked)

    def _sizes_totalling(self, size: int, marked: Marked, chosen: Sizes) -> Iterator[Sizes]:
        least = [*self.least.values()][len(chosen) :]
        if not least:
            yield from [chosen] if self._total(*chosen) == size else []
            return
        # Past its largest index, a variable that is taken away has no case.
        values = range(least[0], 2 * size + 3)
        if len(least) == 1 and marked is not None:
            start = bisect.bisect_left(values, size, key=lambda x: self._total(*chosen, x))
            values = values[start : start + 1]
        for value in values if len(least) == 1 else _between(least[0], size, marked):
            yield from self._sizes_totalling(size, marked, (*chosen, value))

    def _admits(self, values: Values) -> bool:
        return all(each.xreplace(values) is not sympy.false for each in self.conditions)

    def _with_data(self, values: Values, marked: Marked) -> Iterator[Case]:
        data, sizes = self.data, tuple(whole(each, values) for each in self.group_sizes)
        if data is None:
            yield Case(values, values, array_of(sizes))
            return
        sizes = tuple(whole(each, values) for each in data.sizes)
        for counts, labels in _samples(data, sizes, marked):
            species = sum(map(any, zip(*counts)))
            own = values if data.counts else values | {data.species: species}
            array = array_of(sizes, counts, data.is_one_group)
            every = itertools.product(range(1, data.cells + 1), repeat=species)
            states = (
                hidden_states(data.latent, counts, marked is not None) if data.latent else [None]
            )
            placings = every if marked is None else itertools.islice(every, 2)
            for cells, hidden in itertools.product(placings, states):
                yield Case(own, own, array, counts, labels, cells, hidden)

    def _with_ranges(self, case: Case, left: list[sympy.Symbol], marked: Marked) -> Iterator[Case]:
        if not left:
            names = {name: whole(value, case.values) for name, value in self.meanings.items()}
            if self._admits(names | case.values):
                yield case._replace(names=names | case.values)
            return
        first, last = (whole(end, case.values) for end in self.ranges[left[0]])
        for value in _between(first, last, marked):
            with_value = case._replace(values=case.values | {left[0]: value})
            yield from self._with_ranges(with_value, left[1:], marked)


def whole(formula: sympy.Expr, values: Values) -> int:
    return int(formula.xreplace(values))


def array_of(sizes: Sizes, counts: Rows | None = None, is_one_group: bool = False) -> Array:
    """Return the array n: with one index the size of a group or a block, and with two a count."""
    line = counts[0] if counts and is_one_group else sizes
    views: dict[int, dict[tuple[int, ...], fmpq]] = {}
    if line:
        views[1] = {(i,): fmpq(n) for i, n in enumerate(line, 1)}
    if counts:
        cells = ((j, d, n) for j, row in enumerate(counts, 1) for d, n in enumerate(row, 1))
        views[2] = {(j, d): fmpq(n) for j, d, n in cells}
    return Array(views)


def _samples(data: Data, sizes: Sizes, marked: Marked) -> Iterable[tuple[Rows, Labels | None]]:
    size, groups = sum(sizes), len(sizes)
    if data.counts is not None:
        return [(data.counts, None)]
    if data.detail is Detail.SPECIES or marked is not None:
        shapes = (_hook,) if data.detail is Detail.SPECIES else (_hook, _even)
        blocks = (shape(size, k) for k in _between(1, size, marked) for shape in shapes)
        return ((counts, None) for counts in dict.fromkeys(_dealt(each, sizes) for each in blocks))
    if data.detail is Detail.LABELS:
        return ((as_rows(label_columns(x, sizes), groups), x) for x in set_partitions(size))
    orders = (
        [columns] if data.detail is Detail.CLASSES else multiset_permutations(list(columns))
        for columns, _ in classes(sizes)
    )
    return ((as_rows(tuple(own), groups), None) for each in orders for own in each)


def _between(first: int, last: int, marked: Marked) -> Sequence[int]:
    if marked is None:
        return range(first, last + 1)
    near = [first, first + 1, (first + last) // 2, last - 1, last]
    near += [each for number in marked for each in (number, number + 1, last - number)]
    return sorted({number for number in near if first <= number <= last})


def _hook(size: int, species: int) -> list[int]:
    return [size - species + 1] + [1] * (species - 1)


def _even(size: int, species: int) -> list[int]:
    return [(size + i) // species for i in range(species)]


def _dealt(blocks: list[int], sizes: Sizes) -> Rows:
    """Return count rows with these block sizes: the groups take the observations in turn."""
    species = iter([d for d, block in enumerate(blocks) for _ in range(block)])
    taken = [list(itertools.islice(species, size)) for size in sizes]
    return tuple(tuple(own.count(d) for d in range(len(blocks))) for own in taken)


def hook_counts(size: int, species: int) -> Rows:
    """Return one group's counts with this number of species, all but the first seen once."""
    return (tuple(_hook(size, species)),)


def block_detail(
    formula: sympy.Expr, species: sympy.Symbol, asked: Collection[sympy.Expr] = ()
) -> Detail:
    """Return CLASSES if the formula plainly ignores the species' order, else ORDERED_BLOCKS.

    A species that is `asked` about does not count against it.
    """
    operators = formula.atoms(sympy.Sum, sympy.Product)
    limits = [limit for operator in operators for limit in operator.limits]
    over_species = {index for index, *ends in limits if ends == [1, species]}
    others = {index for index, *ends in limits if ends != [1, species]}
    entries = formula.atoms(Entry)
    used = {entry.indices[-1] for entry in entries} - {ALL, *asked}
    bare = formula.xreplace({entry: sympy.Dummy() for entry in entries})
    terms = (operator.function for operator in bare.atoms(sympy.Sum, sympy.Product))
    is_symmetric = used <= over_species - others and not any(x.free_symbols & used for x in terms)
    return Detail.CLASSES if is_symmetric else Detail.ORDERED_BLOCKS
