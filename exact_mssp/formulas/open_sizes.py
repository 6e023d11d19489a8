"""A sample of which only the sizes are given. A construction's rule makes of it a mixture.

Each term of the mixture has some independent draws, whose numbers of species add up.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy
from sympy import Expr

from exact_mssp.formulas.in_sizes import InSizes, index
from exact_mssp.formulas.open_counts import by_label, over_clusterings
from exact_mssp.quantities.construction import Construction, Latent, Sample
from exact_mssp.solving.solver import Model

if TYPE_CHECKING:
    from exact_mssp.formulas.common import Formulas


@dataclass(frozen=True)
class OpenGroup:
    """Holds a group as its numbers of observations from each group that the question has.

    If it has a number of `tables`, its partition is any with that many blocks.
    """

    by_origin: tuple[Expr, ...]
    may_be_empty: bool = False
    tables: Expr | None = None

    @property
    def size(self) -> Expr:
        return sympy.Add(*self.by_origin)

    @property
    def origins(self) -> list[int]:
        return [j for j, size in enumerate(self.by_origin) if size != 0]

    def with_size(self, size: Expr, may_be_empty: bool) -> OpenGroup:
        """Return a group made of `size` of this one's observations, or of its tables.

        If this group has several origins, it is not known whose they are.
        """
        shares = (size,) if len(self.origins) > 1 else self.by_origin
        return OpenGroup(tuple(size if x != 0 else x for x in shares), may_be_empty)


class PartAndSample(NamedTuple):
    """Holds the formulas of a part of a model, and the sample that the part partitions."""

    formulas: Formulas
    sample: OpenSizes


@dataclass(frozen=True)
class OpenSizes(Sample[Expr]):
    """Stands for a sample of which only the sizes are given, which may be symbols."""

    groups: Sequence[OpenGroup]
    formulas_of: Callable[[Model], Formulas]
    # What each symbol that `chance` gave stands for.
    draws: dict[sympy.Symbol, PartAndSample] = dataclasses.field(default_factory=dict)

    field = InSizes()

    @classmethod
    def of(cls, sizes: Sequence[Expr], formulas_of: Callable[[Model], Formulas]) -> OpenSizes:
        apart = sympy.diag(*sizes).tolist()
        return cls([OpenGroup(tuple(row), not any(row)) for row in apart], formulas_of)

    @property
    def sizes(self) -> list[Expr]:
        return [group.size for group in self.groups]

    @property
    def may_be_empty(self) -> bool:
        return all(group.may_be_empty for group in self.groups)

    def mixture(self, model: Construction, value: Callable[[list[PartAndSample]], Expr]) -> Expr:
        """Return the mean, under the model's rule, of a value that depends on the draws."""
        own = replace(self, draws={})

        def with_values(part: Expr) -> Expr:
            factors = sympy.sift(sympy.Mul.make_args(part), lambda x: x in own.draws)
            if factors[True]:
                draws = [draw for symbol, draw in own.draws.items() if symbol in factors[True]]
                return sympy.Mul(*factors[False], value(draws))
            return part.func(*map(with_values, part.args)) if part.has(*own.draws) else part

        return with_values(model.rule(own))

    def chance(self, model: Model) -> Expr:
        if not any(self.sizes):
            return sympy.S.One
        formulas = self.formulas_of(model)
        if (tables := self.groups[0].tables) is not None:
            seated = replace(self, groups=[replace(self.groups[0], tables=None)])
            return formulas.law(seated, tables)
        self.draws[symbol := sympy.Dummy()] = PartAndSample(formulas, self)
        return symbol

    def size(self, group: int) -> Expr:
        return self.groups[group].size

    def group(self, group: int) -> OpenSizes:
        return replace(self, groups=[self.groups[group]])

    def merged(self, labels: Sequence[int] | None = None) -> OpenSizes:
        def pooled(groups: Sequence[OpenGroup]) -> OpenGroup:
            sizes = [group.by_origin for group in groups]
            totals = zip(*sizes) if len({*map(len, sizes)}) == 1 else [sum(sizes, ())]
            is_unsure = all(group.may_be_empty for group in groups)
            return OpenGroup(tuple(sympy.Add(*each) for each in totals), is_unsure)

        return replace(self, groups=[*map(pooled, by_label(self.groups, labels))])

    def are_apart(self) -> Expr:
        return sympy.S.One

    def over_groups(self, factor: Callable[[int], Expr]) -> Expr:
        return sympy.Mul(*map(factor, range(len(self.groups))))

    def over(self, latent: Latent, joint: Callable[[Any, Sample[Expr]], Expr]) -> Expr:
        if latent is Latent.CLUSTERING:
            return over_clusterings(self, len(self.groups), joint)
        counts = [index("t") if size else size for size in self.sizes]
        pairs = [*zip(self.groups, counts)]
        if latent is Latent.SEATING:
            first = [replace(group, tables=count) for group, count in pairs]
            second = [group.with_size(count, group.may_be_empty) for group, count in pairs]
            ways = sympy.S.One
            least = [0 if group.may_be_empty else 1 for group in self.groups]
        else:
            first = [group.with_size(count, True) for group, count in pairs]
            second = [group.with_size(group.size - count, True) for group, count in pairs]
            ways = sympy.Mul(*(sympy.binomial(group.size, count) for group, count in pairs))
            least = [0] * len(pairs)
        term = ways * joint(replace(self, groups=first), replace(self, groups=second))
        return sympy.Sum(term, *reversed([x for x in zip(counts, least, self.sizes) if x[0]]))
