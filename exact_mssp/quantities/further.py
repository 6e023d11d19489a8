"""What a further sample will show, given the counts so far."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import (
    Columns,
    Sizes,
    read_count,
    read_group,
    read_partition,
    read_sizes,
    unit_column,
)
from exact_mssp.quantities.named import quantity
from exact_mssp.quantities.prediction import as_model_reads, probability_so_far
from exact_mssp.solving.evaluation import Read, evaluate
from exact_mssp.solving.solver import Model, Solver, Task


class FurtherSample(ABC, Generic[T]):
    """`more` observations in each group, after those of `columns`. A route gives a subclass."""

    def __init__(
        self, model: Any, sizes: Sizes, solver: Solver[T], columns: Columns, more: Sizes
    ) -> None:
        self.model, self.sizes, self.solver = model, sizes, solver
        self.columns, self.more = columns, more
        self.so_far = probability_so_far(model, columns, sizes, solver)

    @abstractmethod
    def new_species_mean(self) -> T:
        """The expected number of species that it adds."""

    @abstractmethod
    def frequency_mean(self, frequency: int) -> T:
        """The expected number of species seen so many times, in both samples together."""

    @abstractmethod
    def discovery(self, frequency: int, group: int) -> T:
        """The chance that the group's next draw after it has been seen so many times."""


def _evaluate(
    model: Model,
    digits: int | None,
    counts: Any,
    more: Any,
    group: int,
    value: Callable[[FurtherSample[Any]], Any],
) -> sympy.Expr:
    (columns, sizes), further = read_partition(counts), read_sizes(more)
    if read_group(group) >= len(sizes):
        raise InputError(f"group is {group}, but counts has {len(sizes)} row(s)")
    if len(further) == 1:
        further = unit_column(read_group(group), len(sizes), further[0])
    if len(further) != len(sizes):
        raise InputError(f"more lists {len(further)} sizes, but counts has {len(sizes)} row(s)")

    def compute(solver: Solver[T], read: Read) -> sympy.Expr:
        after = solver.solve(Task.FURTHER_SAMPLE, model, sizes)
        return read(value(after(as_model_reads(model, columns), further)))

    return evaluate(model, len(sizes), compute, digits, "the further sample")


@quantity("counts", "more", "group")
def new_species_mean(
    model: Model, digits: int | None, counts: Any, more: Any, group: int
) -> sympy.Expr:
    """The expected number of new species in a further sample."""
    return _evaluate(model, digits, counts, more, group, lambda sample: sample.new_species_mean())


@quantity("counts", "more", "group", "frequency")
def frequency_mean(
    model: Model, digits: int | None, counts: Any, more: Any, group: int, frequency: int
) -> sympy.Expr:
    """The expected number of species seen `frequency` times, after a further sample."""
    times = read_count(frequency, "frequency", 1)
    return _evaluate(model, digits, counts, more, group, lambda s: s.frequency_mean(times))


@quantity("counts", "more", "group", "frequency")
def discovery(
    model: Model, digits: int | None, counts: Any, more: Any, group: int, frequency: int
) -> sympy.Expr:
    """The chance that the draw after a further sample is new, or was seen `frequency` times."""
    times, index = read_count(frequency, "frequency"), read_group(group)
    return _evaluate(model, digits, counts, more, group, lambda s: s.discovery(times, index))
