"""Chances that are given the latent state of a construction, as well as the data.

The augmented pEPPF takes the place of the pEPPF, so every term keeps its definition.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from flint import fmpq

from exact_mssp.arithmetic.rationals import Rationals
from exact_mssp.arithmetic.symbolic import Exact
from exact_mssp.partitions.counts import Columns, row_sums
from exact_mssp.quantities.construction import Latent
from exact_mssp.quantities.latent_states import CountedSample, LatentStates
from exact_mssp.quantities.open_question import Rows
from exact_mssp.solving.solver import Solver
from exact_mssp.statements.definition import ByDefinition
from exact_mssp.statements.written_out import Array, Writer

# The arrays that a formula may use: a number for each group and species, such as its tables or
# whether it is the group's own; whether it is from the shared measure; the size of each table.
PER_CELL, IS_SHARED, TABLE_SIZES = "m", "s", "q"


class Hidden(NamedTuple):
    """Holds a latent state, in the form that `augmented_peppf` takes, and the arrays it gives."""

    state: Any
    arrays: dict[str, Array]

    def per_cell(self) -> dict[tuple[int, ...], fmpq]:
        return dict(self.arrays[PER_CELL].views[2])


def _array(rows: Sequence[Sequence[int]]) -> Array:
    cells = ((j, d, x) for j, row in enumerate(rows, 1) for d, x in enumerate(row, 1))
    return Array({2: {(j, d): fmpq(int(x)) for j, d, x in cells}})


def _hidden(latent: Latent, counts: Rows, state: Any) -> Hidden:
    if latent is Latent.SEATING:
        numbers = [[*map(len, row)] for row in state]
        sizes = [[size for cell in row for size in cell] for row in state]
        return Hidden(state, {PER_CELL: _array(numbers), TABLE_SIZES: _array(sizes)})
    own = [[source == j for source in state] for j in range(1, len(counts) + 1)]
    shared = [[count and not source for count, source in zip(row, state)] for row in counts]
    return Hidden(state, {PER_CELL: _array(own), IS_SHARED: _array(shared)})


def hidden_states(latent: Latent, counts: Rows, is_sampled: bool) -> Iterator[Hidden]:
    """Yield the latent states that go with the counts; if `is_sampled`, only the two extremes."""
    states = CountedSample(
        tuple(zip(*counts)), tuple(map(sum, counts)), Solver(Rationals())
    ).states(latent)
    listed = states.extremes() if is_sampled else (state for state, _ in states.every())
    return (_hidden(latent, counts, state) for state in listed)


class GivenLatent(ByDefinition):
    """Finds chances and means that are given the data's latent state.

    Its `peppf` is the chance of that state, and of counts that go on from the data.
    """

    def __init__(
        self, model: Any, writer: Writer, masses: Sequence[Exact], counts: Rows, hidden: Hidden
    ) -> None:
        super().__init__(model, writer, masses)
        self._counts, self._hidden, self._joint = counts, hidden, model.joint
        self._latent: Latent = model.latent

    def _states(self, columns: Columns) -> LatentStates[Exact]:
        sizes = row_sums(columns, len(columns[0]))
        self._writer.parts += 20 * len(columns)
        return CountedSample(columns, sizes, self._solver).states(self._latent)

    def same_chance(self, columns: Columns) -> Columns:
        return columns

    def _uncached_peppf(self, columns: Columns) -> Exact:
        states = self._states(columns)
        continued = states.continued(self._hidden.state)
        return self._field.sum(self._joint(*states.cut(state)) for state in continued)

    def _by_numbers(self, base: Any = None) -> Iterator[tuple[dict[tuple[int, ...], fmpq], Exact]]:
        """Yield, for each class of states, its number in each cell and its chance."""
        states = self._states(tuple(zip(*self._counts)))
        for state, count in states.every():
            self._writer.parts += 20
            first, second = states.cut(state)
            numbers = _hidden(self._latent, self._counts, state).per_cell()
            yield numbers, count * self._joint(first, base or second)

    def chance_of_numbers(self) -> Exact:
        """Return the chance of the data, and of any state with the same number in each cell."""
        own = self._hidden.per_cell()
        return self._field.sum(chance for numbers, chance in self._by_numbers() if numbers == own)

    def chance_of_entry(self, cell: tuple[int, ...], weight: Exact | None) -> Exact:
        """Return the chance of one cell's number, given the data and the other cells.

        It is also given the base's `weight` of the species, if there is one.
        """
        own, chances = self._hidden.per_cell(), list[tuple[bool, Exact]]()
        for numbers, chance in self._by_numbers(None if weight is None else _KnownBase()):
            if numbers | {cell: own[cell]} == own:
                served = 1 if weight is None else weight ** int(numbers[cell])
                chances.append((numbers == own, chance * served))
        total = self._field.sum(chance for _, chance in chances)
        return self._field.sum(chance for is_own, chance in chances if is_own) / total


class _KnownBase:
    """Stands for tables whose species are drawn from given weights, which are counted apart."""

    def merged(self, _: object) -> _KnownBase:
        return self

    def chance(self, _: object) -> int:
        return 1
