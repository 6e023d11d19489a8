"""The formulas of groups that put independent Dirichlet weights on the same atoms."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass

import sympy
from sympy import Expr, binomial

from exact_mssp.formulas.common import Formulas, Sizes, from_zero, two_origins
from exact_mssp.formulas.in_sizes import InSizes, total
from exact_mssp.formulas.measures import GibbsFormulas
from exact_mssp.formulas.open_counts import OpenCounts, over_species
from exact_mssp.formulas.open_sizes import OpenSizes
from exact_mssp.models.shared_atoms import SharedAtoms
from exact_mssp.quantities.open_question import formulas_of
from exact_mssp.terms.discrete import Stirling

_FIELD = InSizes()


@formulas_of.register(SharedAtoms)
class SharedAtomsFormulas(Formulas):
    """Gives the formulas of groups that put independent Dirichlet weights on the same atoms."""

    source = "the sum over the atoms that each group occupies"

    def weight(
        self, over_groups: Callable[..., Expr], size: Callable[[int], Expr], species: Expr
    ) -> Expr:
        """Return all of the pEPPF but the weights of the cells. `size(j)` is that of group j."""

        def given(atoms: Expr) -> Expr:
            groups = over_groups(lambda j: self.model.group_weight(j, size(j), atoms, _FIELD))
            return self.model.placings(species, atoms, _FIELD) * groups

        return self.model.over_atoms(species, given)

    def peppf(self, sample: OpenCounts) -> Expr:
        if len(sample.rows) == 1 and not sample.has_any_groups:
            return self._first_group.peppf(sample)
        cells = sample.over_groups(
            lambda j: over_species(self.model.cell_weight(j, sample.row(j).count, _FIELD))
        )
        return self.weight(sample.over_groups, sample.size, sample.species) * cells

    @property
    def _first_group(self) -> GibbsFormulas:
        return GibbsFormulas(_FirstGroup(self))

    def _occupying(self, group: int, size: Expr, atoms: Expr) -> Expr:
        """Return one group's cell weights, summed over its partitions into `atoms` blocks."""
        concentration = self.model.concentration_of(group)
        return concentration**atoms * Stirling(size, atoms, -concentration)

    def _together(self, sizes: Sizes, count: Expr) -> Expr:
        """Return several groups' cell weights, summed over the ways to make `count` species.

        Each group is partitioned, and the blocks of different groups are matched up.
        """
        *earlier, size = sizes
        if not earlier:
            return self._occupying(0, size, count)

        def given(before: Expr) -> Expr:
            def term(own: Expr) -> Expr:
                matchings = _matchings(before, own, before + own - count)
                return matchings * self._occupying(len(earlier), size, own)

            least = sympy.Max(1, count - before)
            return self._together(earlier, before) * total("t", least, size, term)

        return total("r", 1, sympy.Add(*earlier), given)

    def law(self, sample: OpenSizes, count: Expr) -> Expr:
        weight = self.weight(sample.over_groups, sample.size, count)
        usual = weight * self._together(sample.sizes, count)
        return from_zero(sympy.Add(*sample.sizes), count, usual) if sample.may_be_empty else usual

    def mean(self, sample: OpenSizes) -> Expr:
        """Return the mean number of species: that of the atoms, less those that are missed.

        An atom is missed if the others take every observation.
        """

        def missed(atoms: Expr) -> Expr:
            def by_group(j: int) -> Expr:
                weight = functools.partial(self.model.group_weight, j, sample.size(j))
                return weight(atoms, _FIELD) / weight(atoms - 1, _FIELD)

            return atoms * sample.over_groups(by_group)

        return self.model.over_atoms(1, lambda atoms: atoms) - self.model.over_atoms(2, missed)

    def shared_law(self, sample: OpenSizes, count: Expr) -> Expr:
        if len(sample.groups) == 1:
            return self._first_group.shared_law(sample, count)
        sizes = sample.sizes
        two_origins(sample.merged().groups[0].by_origin)

        def term(r: Expr, t: Expr) -> Expr:
            weight = self.weight(sample.over_groups, sample.size, r + t - count)
            blocks = self._occupying(0, sizes[0], r) * self._occupying(1, sizes[1], t)
            return _matchings(r, t, count) * weight * blocks

        first = sympy.Max(count, 1)
        return total(
            "r", first, sizes[0], lambda r: total("t", first, sizes[1], lambda t: term(r, t))
        )


def _matchings(first: Expr, second: Expr, pairs: Expr) -> Expr:
    """Return the number of ways to pair `pairs` of the first things with as many of the second."""
    return sympy.FallingFactorial(first, pairs) * binomial(second, pairs)


@dataclass(frozen=True)
class _FirstGroup:
    """Presents the first group alone as a measure of Gibbs type: (c)_n is c (1 + c)_(n-1)."""

    formulas: SharedAtomsFormulas

    @property
    def discount(self) -> Expr:
        return -self.formulas.model.concentration_of(0)

    def gibbs_weight(self, n: Expr, k: Expr, _: InSizes) -> Expr:
        return (
            self.formulas.weight(lambda factor: factor(0), lambda _: n, k) * (-self.discount) ** k
        )
