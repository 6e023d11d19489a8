"""One record for each quantity that is a single value.

The methods of a process, the commands, `verify`, `prior`, tables and vectors all ask through it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.components.parameters import Parameter
from exact_mssp.errors import InputError, unknown_name
from exact_mssp.frozen import Value
from exact_mssp.partitions.counts import read_count, read_counts, read_matrix, read_sizes
from exact_mssp.quantities import law, moments, prediction, species, ties
from exact_mssp.solving.solver import Model


@dataclass(frozen=True)
class Quantity:
    """`compute(model, digits, **arguments)` gives the value."""

    name: str
    arguments: tuple[str, ...]
    compute: Callable[..., sympy.Expr]
    meaning: str
    heading: str = ""


def _predictive(model: Model, digits: int | None, counts: Any, group: int, species: Any) -> Any:
    step = prediction.predictive(model, counts, group, digits)
    if species == "new":
        return step.new
    if read_count(species, "species", 1) > len(step.seen):
        raise InputError(f"species is {species}, but counts has {len(step.seen)} column(s)")
    return step.seen[int(species) - 1]


def _species_count(model: Model, digits: int | None, sizes: Any, count: int) -> sympy.Expr:
    return species.species_count(model, digits, sizes)[read_count(count, "count")]


def _shared_count(model: Model, digits: int | None, sizes: Any, count: int) -> sympy.Expr:
    return species.shared_count(model, digits, sizes)[read_count(count, "count")]


_RECORDS = [
    Quantity(
        "correlation",
        ("groups",),
        ties.correlation,
        "The correlation of the two groups' measures of a set.",
        "Correlation",
    ),
    Quantity(
        "tie_across",
        ("groups",),
        ties.tie_across,
        "The chance that one observation from each of the two groups are one species.",
        "P(ties across)",
    ),
    Quantity(
        "tie_within",
        ("group",),
        ties.tie_within,
        "The chance that two observations of the group are one species.",
        "P(ties within)",
    ),
    Quantity(
        "peppf",
        ("counts",),
        law.peppf,
        "The probability of ONE set partition with these counts, not of all of them.",
    ),
    Quantity("moment", ("powers", "masses"), moments.moment, "A mixed moment over disjoint sets."),
    Quantity(
        "predictive",
        ("counts", "group", "species"),
        _predictive,
        "The chance that the group's next draw is the given column's species, or a new one.",
    ),
    Quantity(
        "species_count",
        ("sizes", "count"),
        _species_count,
        "The chance of exactly `count` distinct species in groups of these sizes.",
    ),
    Quantity(
        "species_mean",
        ("sizes",),
        lambda model, digits, sizes: species.species_count(model, digits, sizes).mean(),
        "The mean number of species.",
    ),
    Quantity(
        "species_variance",
        ("sizes",),
        lambda model, digits, sizes: species.species_count(model, digits, sizes).variance(),
        "The variance of the number of species.",
    ),
    Quantity(
        "shared_count",
        ("sizes", "count"),
        _shared_count,
        "The chance that exactly `count` species are seen in every group.",
    ),
    Quantity("shared_mean", ("sizes",), species.shared_mean, "The mean number of shared species."),
    Quantity(
        "shared_variance",
        ("sizes",),
        lambda model, digits, sizes: species.shared_count(model, digits, sizes).variance(),
        "The variance of the number of shared species.",
    ),
]
QUANTITIES = {quantity.name: quantity for quantity in _RECORDS}
_DEFAULTS = {"group": 1, "groups": (1, 2), "species": "new"}


@dataclass(frozen=True)
class Question(Value):
    """A quantity with its arguments."""

    name: str
    arguments: Mapping[str, Any]

    def of(self, model: Model, digits: int | None = None) -> sympy.Expr:
        return QUANTITIES[self.name].compute(model, digits, **self.arguments)

    @property
    def pair(self) -> tuple[int, ...]:
        """The groups that the subscripts j and k stand for in a formula."""
        group = self.arguments.get("group", 1)
        return read_counts(self.arguments.get("groups", (group, 1 if group == 2 else 2)), "group")

    @property
    def group_count(self) -> int:
        given = self.arguments
        rows = [read_matrix(given[name])[1] for name in ("counts", "powers") if name in given]
        return max(*self.pair, *map(len, rows), len(read_sizes(given.get("sizes", 0))))

    @property
    def parameters(self) -> list[Parameter]:
        return moments.read_masses(self.arguments["masses"]) if "masses" in self.arguments else []


def quantity_name(name: str) -> str:
    spelled = str(name).strip().lower().replace("-", "_").replace(" ", "_")
    if spelled not in QUANTITIES:
        raise unknown_name("quantity", str(name), QUANTITIES)
    return spelled


def ask(name: str, /, **given: Any) -> Question:
    quantity = QUANTITIES[quantity_name(name)]
    arguments = {key: _DEFAULTS[key] for key in quantity.arguments if key in _DEFAULTS} | given
    if set(arguments) != set(quantity.arguments):
        takes, got = ", ".join(quantity.arguments), ", ".join(given) or "none"
        raise InputError(f"{quantity.name} takes {takes}, but was given: {got}")
    if "groups" in given and (count := len(read_counts(given["groups"], "group"))) != 2:
        raise InputError(f"groups lists {count} numbers, but must list two")
    return Question(quantity.name, arguments)
