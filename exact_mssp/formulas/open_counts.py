"""A sample whose counts are symbols. A construction's rule makes of it the formula of its pEPPF."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import sympy
from sympy import Expr

from exact_mssp.errors import InputError
from exact_mssp.formulas.in_sizes import InSizes, index, product, total
from exact_mssp.partitions.labels import clusterings
from exact_mssp.quantities.construction import Latent, Partitioned, Sample
from exact_mssp.solving.solver import Model
from exact_mssp.terms.discrete import ALL, ArraySum, Entry, Indicator
from exact_mssp.terms.random import GROUPS, SPECIES

if TYPE_CHECKING:
    from exact_mssp.formulas.common import Formulas

Item = TypeVar("Item")

# Any group, and any species.
GROUP, COLUMN = index("j"), index("d")
# A group that no model names. Its parameters become entries, such as alpha_j.
_ANY_GROUP = 10**9


@dataclass(frozen=True)
class OpenRow:
    """Holds one group's `count` of the species COLUMN, and the total of such counts.

    The group has `species` of the k, if that is plain. If it has `tables`, those stand for its
    species.
    """

    count: Expr
    size: Expr
    may_be_empty: bool = False
    species: Expr | None = None
    tables: OpenRow | None = None

    @classmethod
    def of_array(cls, name: str, *group: Expr | int, may_be_empty: bool = False) -> OpenRow:
        return cls(Entry(name, *group, COLUMN), Entry(name, *group, ALL), may_be_empty)


def over_species(factor: Expr) -> Expr:
    return product("d", 1, SPECIES, lambda d: factor.xreplace({COLUMN: d}))


def total_over_species(term: Expr) -> Expr:
    return total("d", 1, SPECIES, lambda d: term.xreplace({COLUMN: d}))


def _total_over_groups(term: Expr) -> Expr:
    if isinstance(term, Entry):
        return term.xreplace({GROUP: ALL})
    return total("j", 1, GROUPS, lambda j: term.xreplace({GROUP: j}))


def by_label(groups: Sequence[Item], labels: Sequence[int] | None) -> list[list[Item]]:
    pairs = [*zip(groups, labels or [1] * len(groups))]
    numbers = range(1, max(label for _, label in pairs) + 1)
    members = [[group for group, label in pairs if label == number] for number in numbers]
    if not all(members):
        raise InputError("there is no formula in n where one of the base's groups has no children")
    return members


class Clustering(Partitioned[Expr]):
    """Stands for one partition of the groups into clusters, given by their labels."""

    def __init__(self, labels: Sequence[int]) -> None:
        self._blocks = [*Counter(labels).values()]

    def chance(self, model: Any) -> Expr:
        return model.eppf(self._blocks)


def over_clusterings(sample: Sample[Expr], groups: int, joint: Callable[..., Expr]) -> Expr:
    return sympy.Add(*(joint(Clustering(x), sample.merged(x)) for x in clusterings(groups)))


@dataclass(frozen=True)
class OpenCounts(Sample[Expr]):
    """Stands for a sample whose counts are symbols, with a row for each group.

    If it `has_any_groups`, its one row is that of GROUP, among J. `letters` name the arrays to sum
    over, and `formulas_of` gives the formulas of a part.
    """

    rows: Sequence[OpenRow]
    letters: Iterator[str]
    formulas_of: Callable[[Model], Formulas]
    has_any_groups: bool = False
    species: Expr | None = SPECIES

    field = InSizes()

    def chance(self, model: Model) -> Expr:
        return self.formulas_of(model).peppf(self)

    def row(self, group: int) -> OpenRow:
        return self.rows[0 if self.has_any_groups else group]

    def size(self, group: int) -> Expr:
        return self.row(group).size

    def group(self, group: int) -> OpenCounts:
        is_all = len(self.rows) == 1 and not self.has_any_groups
        species = self.species if is_all else self.row(group).species
        return replace(self, rows=[self.row(group)], has_any_groups=False, species=species)

    def merged(self, labels: Sequence[int] | None = None) -> OpenCounts:
        def pooled(rows: Sequence[OpenRow]) -> OpenRow:
            if len(rows) == 1 and not self.has_any_groups:
                return rows[0]
            counts, sizes = zip(*((row.count, row.size) for row in rows))
            return OpenRow(
                self._total(counts), self._total(sizes), all(x.may_be_empty for x in rows)
            )

        return replace(self, rows=[*map(pooled, by_label(self.rows, labels))], has_any_groups=False)

    def _total(self, terms: Sequence[Expr]) -> Expr:
        return _total_over_groups(terms[0]) if self.has_any_groups else sympy.Add(*terms)

    def are_apart(self) -> Expr:
        counts, everyone = [row.count for row in self.rows], self.merged().rows[0].count
        if not self.has_any_groups:
            is_private = Indicator(sympy.Eq(sympy.Add(*(sympy.Min(1, x) for x in counts)), 1))
            return sympy.S.One if len(counts) == 1 else over_species(is_private)
        is_private = Indicator(sympy.Eq(counts[0] * (everyone - counts[0]), 0))
        return self.over_groups(lambda _: over_species(is_private))

    def over_groups(self, factor: Callable[[int], Expr]) -> Expr:
        if not self.has_any_groups:
            return sympy.Mul(*map(factor, range(len(self.rows))))
        value, ending = factor(_ANY_GROUP - 1), f"_{_ANY_GROUP}"
        own = {
            x: x.name.removesuffix(ending) for x in value.free_symbols if x.name.endswith(ending)
        }
        value = value.xreplace({symbol: Entry(name, GROUP) for symbol, name in own.items()})
        return product("j", 1, GROUPS, lambda j: value.xreplace({GROUP: j}))

    def over(self, latent: Latent, joint: Callable[[Any, Sample[Expr]], Expr]) -> Expr:
        if latent is Latent.CLUSTERING:
            if self.has_any_groups:
                raise InputError("a nested process has formulas for a given number of groups")
            return over_clusterings(self, len(self.rows), joint)
        group = [GROUP] * self.has_any_groups
        arrays = [
            OpenRow.of_array(next(self.letters), *group, may_be_empty=row.may_be_empty)
            for row in self.rows
        ]
        cut = self._seating if latent is Latent.SEATING else self._sources
        everyone = self.merged().rows[0].count
        ranges = [
            (x.count, *latent_range(latent, y.count, everyone)) for x, y in zip(arrays, self.rows)
        ]
        return functools.reduce(_array_sum, reversed(ranges), joint(*cut(arrays)))

    def _seating(self, arrays: Sequence[OpenRow]) -> tuple[OpenCounts, OpenCounts]:
        """Cut the sample by arrays in which an entry is the number of tables in a cell."""
        seated = [replace(row, tables=tables) for row, tables in zip(self.rows, arrays)]
        return replace(self, rows=seated), replace(self, rows=arrays)

    def _sources(self, arrays: Sequence[OpenRow]) -> tuple[OpenCounts, OpenCounts]:
        """Cut the sample into what comes from the groups' own measures, and from the shared one.

        An entry is 1 for a species from the group's own measure, which no other group has.
        """
        own, shared = [], []
        for row, marks in zip(self.rows, arrays):
            count = marks.count * row.count
            size = total_over_species(count)
            own.append(OpenRow(count, size, True, marks.size))
            shared.append(OpenRow(row.count - count, row.size - size, True))
        taken = self._total([marks.size for marks in arrays])
        left = None if self.species is None else self.species - taken
        return replace(self, rows=own, species=taken), replace(self, rows=shared, species=left)


def latent_range(latent: Latent, count: Expr, everyone: Expr) -> tuple[Expr, Expr]:
    """Return the ends of a latent entry, from a group's count of a species and all groups'."""
    if latent is Latent.SEATING:
        return sympy.Min(1, count), count
    return sympy.S.Zero, sympy.Min(1, count) * Indicator(sympy.Eq(count, everyone))


def _array_sum(body: Expr, bounds: tuple[Expr, Expr, Expr]) -> Expr:
    own = {GROUP: index("j"), COLUMN: index("d")}
    return ArraySum(body, *(sympy.S(part).xreplace(own) for part in bounds))
