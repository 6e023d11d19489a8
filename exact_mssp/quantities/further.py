"""What a further sample will show, given the counts so far."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic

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
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.quantities.named import in_group, quantity
from exact_mssp.quantities.prediction import as_model_reads, probability_so_far, reading_note
from exact_mssp.running.progress import track
from exact_mssp.solving.evaluation import Read, evaluate
from exact_mssp.solving.solver import Model, Solver, Task
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import public
from exact_mssp.terms import random
from exact_mssp.terms.random import Label, Multiplicity, SpeciesCount, TimesSeen

if TYPE_CHECKING:
    from exact_mssp.inference.mcmc.estimate import Estimate


class FurtherSample(ABC, Generic[T]):
    """Stands for `more` observations in each group, after those of `columns`.

    A route gives a subclass.
    """

    def __init__(
        self, model: Any, sizes: Sizes, solver: Solver[T], columns: Columns, more: Sizes
    ) -> None:
        self.model, self.sizes, self.solver = model, sizes, solver
        self.columns, self.more = columns, more

    @functools.cached_property
    def so_far(self) -> T:
        """Return the probability of the counts, or raise an error if that is 0."""
        return probability_so_far(self.model, self.columns, self.sizes, self.solver)

    @abstractmethod
    def new_species_mean(self) -> T:
        """Return the expected number of species that the further sample adds."""

    @abstractmethod
    def frequency_mean(self, frequency: int) -> T:
        """Return the expected number of species seen `frequency` times in the two samples."""

    @abstractmethod
    def discovery(self, frequency: int, group: int) -> T:
        """Return the chance that the group's next draw has been seen `frequency` times.

        That draw comes after the further sample.
        """

    def species_mean(self) -> T:
        """Return the expected number of species in both samples together."""
        return len(self.columns) + self.new_species_mean()

    def rare_mean(self, threshold: int) -> T:
        """Return the expected number of species seen at most `threshold` times."""
        field, size = self.solver.field, sum(self.sizes) + sum(self.more)
        if threshold >= size:
            return self.species_mean()
        field.require(10 * threshold, size, "the sum over the frequencies")
        return field.sum(self.frequency_mean(times + 1) for times in range(threshold))


def further_sample(
    model: Model, columns: Columns, sizes: Sizes, more: Sizes, solver: Solver[T]
) -> FurtherSample[T]:
    return solver.solve(Task.FURTHER_SAMPLE, model, sizes)(as_model_reads(model, columns), more)


def _read_more(more: object, group: int, groups: int) -> Sizes:
    """Return the further sample's size in each group. A single size is that of `group`."""
    further = read_sizes(more)
    if read_group(group) >= groups:
        raise InputError(f"group is {group}, but counts has {groups} row(s)")
    if len(further) == 1:
        return unit_column(read_group(group), groups, further[0])
    if len(further) != groups:
        raise InputError(f"more lists {len(further)} sizes, but counts has {groups} row(s)")
    return further


def evaluate_further(
    model: Model,
    digits: int | None,
    counts: Any,
    more: object,
    group: int,
    value: Callable[[FurtherSample[Any]], Any],
) -> sympy.Expr:
    columns, sizes = read_partition(counts)
    further = _read_more(more, group, len(sizes))

    def compute(solver: Solver[T], read: Read) -> sympy.Expr:
        return read(value(further_sample(model, columns, sizes, further, solver)))

    return evaluate(model, len(sizes), compute, digits, "the further sample")


def _after(seen: Sequence[sympy.Expr], more: Sequence[sympy.Expr], group: int) -> list[sympy.Expr]:
    return [n + m for n, m in zip(seen, in_group(group, more, len(seen)))]


def _added(seen: Sequence[sympy.Expr], more: Sequence[sympy.Expr], group: int) -> sympy.Expr:
    return random.mean(SpeciesCount(_after(seen, more, group)) - SpeciesCount(seen), data=seen)


def _seen_so_often(
    seen: Sequence[sympy.Expr], more: Sequence[sympy.Expr], group: int, frequency: sympy.Expr
) -> sympy.Expr:
    return random.mean(Multiplicity(_after(seen, more, group), frequency), data=seen)


def _next_was_seen(
    seen: Sequence[sympy.Expr], more: Sequence[sympy.Expr], group: int, frequency: sympy.Expr
) -> sympy.Expr:
    after, each = _after(seen, more, group), sympy.Dummy("i", integer=True)
    following = (group, after[group - 1] + 1)
    elsewhere = (
        sympy.Sum(random.tied(Label(*following), Label(other, each)), (each, first + 1, last))
        for other, (first, last) in enumerate(zip(seen, after), 1)
        if other != group and first != last
    )
    times = TimesSeen(*following) + sympy.Add(*elsewhere)
    return random.mean(random.equal(times, frequency), data=seen)


@quantity(_added)
def new_species_mean(
    model: Model, digits: int | None, counts: Any, more: Any, group: int
) -> sympy.Expr:
    """The expected number of new species in a further sample."""
    return evaluate_further(
        model, digits, counts, more, group, lambda sample: sample.new_species_mean()
    )


@quantity(_seen_so_often, frequency="l")
def frequency_mean(
    model: Model, digits: int | None, counts: Any, more: Any, group: int, frequency: int
) -> sympy.Expr:
    """The expected number of species seen `frequency` times, after a further sample."""
    times = read_count(frequency, "frequency", 1)
    return evaluate_further(model, digits, counts, more, group, lambda s: s.frequency_mean(times))


@quantity(_next_was_seen)
def discovery(
    model: Model, digits: int | None, counts: Any, more: Any, group: int, frequency: int
) -> sympy.Expr:
    """The chance that the draw after a further sample is new, or was seen `frequency` times."""
    times, index = read_count(frequency, "frequency"), read_group(group)
    return evaluate_further(model, digits, counts, more, group, lambda s: s.discovery(times, index))


@public
@dataclass(frozen=True)
class NewSpecies(Value, Displayed):
    """Holds the expected number of species that no group has shown yet: in all, and by group.

    A species that turns up in two groups counts in both, but once in the `total`. `note` says so if
    the groups were read apart.
    """

    total: sympy.Expr | Estimate
    by_group: list[sympy.Expr | Estimate]
    note: str = ""

    def sheet(self) -> Sheet:
        notes = [("total", self.total)]
        if self.note:
            notes.append(("note", self.note))
        return Sheet(("group", "new species"), [*enumerate(self.by_group, 1)], notes)


def read_more_of_each(more: object, groups: int) -> Sizes:
    if len(further := read_sizes(more)) != groups:
        raise InputError(
            f"more lists {len(further)} size(s), but needs one for each of {groups} group(s)"
        )
    return further


def new_species(model: Model, counts: Any, more: Any, digits: int | None) -> NewSpecies:
    columns, sizes = read_partition(counts)
    further = read_more_of_each(more, len(sizes))

    def compute(solver: Solver[T], read: Read) -> NewSpecies:
        @functools.cache
        def mean(more: Sizes) -> sympy.Expr:
            return read(further_sample(model, columns, sizes, more, solver).new_species_mean())

        # What one group will show does not depend on whether the others are sampled too.
        alone = [unit_column(j, len(sizes), size) for j, size in enumerate(further)]
        return NewSpecies(mean(further), [*map(mean, alone)], reading_note(model, sizes))

    return evaluate(model, len(sizes), compute, digits, "the further sample")


@public
@dataclass(frozen=True)
class DiscoveryCurve(Value, Displayed):
    """Holds what a further sample is expected to show, for each size in `more`.

    `species` is the expected number of species in all, and `new` the chance of a new one next.
    `with_frequency` and `rare` are the expected numbers seen exactly, and at most, a given number
    of times. They are empty unless asked for. `note` says so if the groups were read apart.
    """

    more: list[int]
    species: list[sympy.Expr]
    new: list[sympy.Expr]
    with_frequency: list[sympy.Expr]
    rare: list[sympy.Expr]
    note: str = ""

    def sheet(self) -> Sheet:
        every = {
            "species": self.species,
            "with frequency": self.with_frequency,
            "probability new": self.new,
            "rare": self.rare,
        }
        curves = {name: values for name, values in every.items() if values}
        rows = [*zip(self.more, *curves.values())]
        return Sheet(("more", *curves), rows, [("note", self.note)] if self.note else [])


def discovery_curve(
    model: Model,
    counts: Any,
    more: Any,
    group: int,
    frequency: int | None,
    threshold: int | None,
    digits: int | None,
) -> DiscoveryCurve:
    (columns, sizes), points = read_partition(counts), read_sizes(more)
    further = [_read_more(size, group, len(sizes)) for size in points]
    times = 0 if frequency is None else read_count(frequency, "frequency", 1)
    most = 0 if threshold is None else read_count(threshold, "threshold", 1)

    def compute(solver: Solver[T], read: Read) -> DiscoveryCurve:
        samples = [further_sample(model, columns, sizes, more, solver) for more in further]

        def along(value: Callable[[FurtherSample[T]], T]) -> list[sympy.Expr]:
            return [read(value(sample)) for sample in track(samples, "sizes", len(samples))]

        return DiscoveryCurve(
            list(points),
            along(lambda sample: sample.species_mean()),
            along(lambda sample: sample.discovery(0, read_group(group))),
            along(lambda sample: sample.frequency_mean(times)) if times else [],
            along(lambda sample: sample.rare_mean(most)) if most else [],
            reading_note(model, sizes),
        )

    return evaluate(model, len(sizes), compute, digits, "the discovery curve")
