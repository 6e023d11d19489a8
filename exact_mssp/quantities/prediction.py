"""What the next draw will be, given the counts so far."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import (
    Column,
    Columns,
    Sizes,
    add,
    read_count,
    read_group,
    read_matrix,
    read_partition,
    seen_columns,
    sizes_text,
    unit_column,
    with_observation,
)
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.quantities.conditioning import condition_on
from exact_mssp.quantities.named import quantity
from exact_mssp.running.progress import track
from exact_mssp.solving.evaluation import Read, evaluate
from exact_mssp.solving.solver import Model, Solver
from exact_mssp.stored.frozen import FrozenList, Value
from exact_mssp.stored.naming import public
from exact_mssp.terms.random import Label, equal, is_new, mean

if TYPE_CHECKING:
    from exact_mssp.inference.mcmc.estimate import Estimate

READ_APART = (
    "independent sites are read apart: a species seen at two sites counts as two species, "
    "and new means new to that site"
)


@public
@dataclass(frozen=True, repr=False)
class Predictive(Displayed):
    """Holds the law of a group's next draw: `new`, and `seen` with one entry for each column.

    A column of zeros keeps its place, and has chance 0. `note` says so if the groups were read
    apart.
    """

    model: Model
    columns: Columns
    sizes: Sizes
    group: int
    digits: int | None

    def __post_init__(self) -> None:
        if self.group > len(self.sizes):
            raise InputError(
                f"group is {self.group}, but counts has {len(self.sizes)} row(s); "
                "give a row of zeros for a group without observations"
            )
        self.new  # noqa: B018  Any error should come now.

    @property
    def note(self) -> str:
        return reading_note(self.model, self.sizes)

    @functools.cached_property
    def new(self) -> sympy.Expr:
        return self._chances([None])[0]

    @functools.cached_property
    def seen(self) -> list[sympy.Expr]:
        """Return the chance that the next draw is each column's species.

        The list is computed when first read, as it costs one pEPPF for each distinct column.
        """
        distinct = list(dict.fromkeys(self.columns))
        chances = dict(zip(distinct, self._chances(distinct)))
        return FrozenList(chances[column] for column in self.columns)

    def _chances(self, species: Sequence[Column | None]) -> list[sympy.Expr]:
        def compute(solver: Solver[T], read: Read) -> list[sympy.Expr]:
            draws = [(self.group - 1, column) for column in species]
            return [*map(read, _next_draws(self.model, self.columns, self.sizes, draws, solver)[1])]

        return evaluate(self.model, len(self.sizes), compute, self.digits, _work(self.sizes))

    def sheet(self) -> Sheet:
        rows = [*enumerate(self.seen, 1), ("new", self.new)]
        return Sheet(("species", "probability"), rows, [("note", self.note)] if self.note else [])

    def __repr__(self) -> str:
        note = f"; {self.note}" if self.note else ""
        return f"<Predictive for group {self.group}: new = {self.new}{note}>"


def next_draw(model: Model, counts: Any, group: int, digits: int | None) -> Predictive:
    return Predictive(model, *read_matrix(counts), read_group(group) + 1, digits)


def _next_is(seen: Sequence[sympy.Expr], group: int, species: sympy.Expr | int | str) -> sympy.Expr:
    index = seen[group - 1] + 1
    event = is_new(group, index) if species == "new" else equal(Label(group, index), species)
    return mean(event, data=seen)


@quantity(_next_is)
def predictive(
    model: Model, digits: int | None, counts: Any, group: int, species: int | str
) -> sympy.Expr:
    """The chance that the group's next draw is the given column's species, or a new one."""
    step = next_draw(model, counts, group, digits)
    if species == "new":
        return step.new
    if read_count(species, "species", 1) > len(step.seen):
        raise InputError(f"species is {species}, but counts has {len(step.seen)} column(s)")
    return step.seen[int(species) - 1]


def _work(sizes: Sizes) -> str:
    return f"the prediction at sizes {sizes_text(sizes)}"


def reading_note(model: Model, sizes: Sizes) -> str:
    return READ_APART if model.has_independent_groups and len(sizes) > 1 else ""


def as_model_reads(model: Model, columns: Columns) -> Columns:
    """Return the columns as the model reads them.

    For independent groups, a species seen in two of them is two species.
    """
    if not model.has_independent_groups:
        return columns
    return tuple(unit_column(j, len(c), n) for c in columns for j, n in enumerate(c) if n)


def probability_so_far(model: Model, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
    probability = solver.peppf(model, columns, sizes)
    if solver.field.is_zero(probability):
        raise InputError("these counts have probability 0 under the model, so nothing follows them")
    condition_on(probability, solver.field)
    return probability


def _next_draws(
    model: Model,
    columns: Columns,
    sizes: Sizes,
    draws: Sequence[tuple[int, Column | None]],
    solver: Solver[T],
) -> tuple[T, list[T]]:
    """Return the pEPPF, and the chance of each draw as a ratio of pEPPFs.

    A draw is a group and a column, or a group and None for a new species.
    """
    groups, is_apart = len(sizes), model.has_independent_groups
    columns = as_model_reads(model, seen_columns(columns))
    before = probability_so_far(model, columns, sizes, solver)

    def chance(group: int, column: Column | None) -> T:
        if column is not None and not any(column):
            return solver.field.zero
        if is_apart and column:
            if not column[group]:
                return solver.field.zero
            column = unit_column(group, groups, column[group])
        species = columns.index(column) if column else len(columns)
        larger = with_observation(columns, sizes, group, species)
        return solver.peppf(model, larger, add(sizes, unit_column(group, groups))) / before

    return before, [chance(*draw) for draw in track(draws, "draws", len(draws))]


@public
@dataclass(frozen=True, repr=False)
class Outlook(Value, Displayed):
    """Holds the counts' log marginal likelihood, and each group's chance of a new species.

    `best` lists the groups, from 1, whose chance is the largest to the digits given. `note` says
    so if the groups were read apart. Where the chances are sampled, each is an `Estimate`, `best`
    has those within three standard errors of the largest, and there is no likelihood.
    """

    log_likelihood: sympy.Float | None
    new: list[sympy.Float | Estimate]
    best: list[int]
    note: str = ""

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in vars(self).items() if value != "")
        return f"Outlook({', '.join(shown)})"

    def sheet(self) -> Sheet:
        notes = [
            ("log likelihood", self.log_likelihood),
            ("best group", " or ".join(map(str, self.best))),
            ("note", self.note),
        ]
        given = [(name, value) for name, value in notes if value not in (None, "")]
        return Sheet(("group", "probability new"), [*enumerate(self.new, 1)], given)


def outlook(model: Model, counts: Any, digits: int) -> Outlook:
    columns, sizes = read_partition(counts)

    def compute(solver: Solver[T], read: Read) -> Outlook:
        draws = [(group, None) for group in range(len(sizes))]
        likelihood, chances = _next_draws(model, columns, sizes, draws, solver)
        new = [*map(read, chances)]
        best = [group for group, chance in enumerate(new, 1) if chance == max(new)]
        return Outlook(
            solver.field.rounded_log(likelihood, digits), new, best, reading_note(model, sizes)
        )

    return evaluate(model, len(sizes), compute, digits, _work(sizes))
