"""Stick-breaking on common atoms: the groups break their sticks over one sequence of atoms."""

from dataclasses import KW_ONLY, dataclass

import sympy

from exact_mssp.arithmetic.field import T, remembered
from exact_mssp.arithmetic.safe_expressions import AsWritten, Special
from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.arithmetic.unexpanded import Unexpanded
from exact_mssp.components.component import argument
from exact_mssp.components.parameters import POSITIVE_INTEGER, read_number
from exact_mssp.errors import InputError
from exact_mssp.models.process import Process
from exact_mssp.models.splits import Split, read_split
from exact_mssp.partitions.counts import Columns, Sizes, subtract
from exact_mssp.running.budget import require
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import public


def _read_atoms(given: object, name: str) -> int | None:
    return None if given is None else int(read_number(name, given, POSITIVE_INTEGER))


@public
@dataclass(frozen=True)
class Sticks(Process):
    """Lets the groups break their sticks over one sequence of atoms (Example 7).

    Atom h has weight V_jh prod_(i<h) (1 - V_ji), for independent splits of one law.

    With row sums r left, a stick takes column t with chance w(t) = E prod V_j^t_j (1 - V_j)^(r_j -
    t_j). So p(columns) = sum over d of w(column d) p(the others) / (1 - w(0)).

    With `atoms`, the sticks are cut short there, and the last takes all that is left.

    >>> em.Sticks(em.BetaSplit(1, "alpha", shared=True)).tie_across()
    1/(alpha + 1)
    >>> em.Sticks(em.BetaSplit(1, 1), atoms=2).tie_within()
    2/3
    """

    split: Split = argument(read_split)
    _: KW_ONLY
    atoms: int | None = argument(_read_atoms, default=None)

    @property
    def endless_split(self) -> Split | None:
        """Return the law of each stick, or None if the sticks are cut short."""
        return self.split if self.atoms is None else None

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        if self.atoms is not None:
            return _cut_short(self.split, self.atoms, columns, sizes, solver)[-1]
        in_symbols = isinstance(solver.field, Symbolic)
        if in_symbols and sum(sizes) > 2 and _has_special_moments(self.split, sizes):
            # Over a common denominator, so many unrelated values would fill any memory.
            shaped = stick_breaking(self.split, columns, sizes, _unexpanded(solver))
            return solver.field.number(AsWritten(shaped))
        return stick_breaking(self.split, columns, sizes, solver)


@remembered
def _cut_short(
    split: Split, atoms: int, columns: Columns, sizes: Sizes, solver: Solver[T]
) -> list[T]:
    """Return the chance of these columns with 1, 2, ..., `atoms` atoms."""
    field, takers = solver.field, []
    if not columns:
        return [field.one] * atoms
    require(atoms * len(columns), f"a sum over {atoms} atoms")
    for d, column in enumerate(columns):
        others, left = columns[:d] + columns[d + 1 :], subtract(sizes, column)
        rest = _cut_short(split, atoms, others, left, solver)
        takers.append((split.moment(column, left, field), rest))
    passing = split.moment((0,) * len(sizes), sizes, field)
    chances = [field.one if len(columns) == 1 else field.zero]
    for fewer in range(atoms - 1):
        chances.append(field.sum([passing * chances[-1], *(w * rest[fewer] for w, rest in takers)]))
    return chances


def _has_special_moments(split: Split, sizes: Sizes) -> bool:
    return bool(split.moment((0,) * len(sizes), sizes, Unexpanded()).has(Special, sympy.Integral))


@remembered
def _unexpanded(_: Solver[T]) -> Solver[sympy.Expr]:
    return Solver(Unexpanded())


@remembered
def stick_breaking(split: Split, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
    field, terms = solver.field, []
    for d, column in enumerate(columns):
        others, left = columns[:d] + columns[d + 1 :], subtract(sizes, column)
        rest = stick_breaking(split, others, left, solver) if others else field.one
        terms.append(split.moment(column, left, field) * rest)
    taking = 1 - split.moment((0,) * len(sizes), sizes, field)
    if field.is_zero(taking):
        raise InputError("a group's share of every stick is 0, so its weights do not total 1")
    return field.sum(terms) / taking
