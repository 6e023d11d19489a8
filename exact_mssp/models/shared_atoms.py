"""Groups with independent Dirichlet weights on one finite set of atoms."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Columns


class SharedAtoms(Process):
    """Gives each group independent Dirichlet weights on one finite set of atoms.

    Given M atoms, the pEPPF is M! / (M - D)! x the weights of the groups and of the cells.
    """

    @abstractmethod
    def concentration_of(self, group: int) -> sympy.Expr: ...

    @abstractmethod
    def over_atoms(self, least: Any, value: Callable[[sympy.Expr], sympy.Expr]) -> sympy.Expr:
        """Return the mean of a formula in M, which is 0 for an M below `least`."""

    def cell_weight(self, group: int, count: Any, field: Field[T]) -> T:
        return field.rising(self.concentration_of(group), count)

    def group_weight(self, group: int, size: Any, atoms: Any, field: Field[T]) -> T:
        return field.one / field.rising(self.concentration_of(group) * atoms, size)

    def placings(self, species: Any, atoms: Any, field: Field[T]) -> T:
        """Return the number of ways to give each species an atom of its own."""
        return field.rising(atoms, species, step=-1)

    def cell_weights(self, columns: Columns, field: Field[T]) -> T:
        cells = ((j, count) for column in columns for j, count in enumerate(column) if count)
        return field.product(self.cell_weight(j, count, field) for j, count in cells)
