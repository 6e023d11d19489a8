"""One record for each quantity that is a single value.

The methods of a process, the commands, `verify`, `prior`, tables and vectors all ask through it.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.arithmetic.field import Function
from exact_mssp.components.parameters import Parameter, read_masses
from exact_mssp.errors import InputError, unknown_name
from exact_mssp.partitions.counts import read_counts, read_matrix, read_sizes
from exact_mssp.solving.loading import load_folder
from exact_mssp.solving.solver import Model
from exact_mssp.stored.frozen import Value


@dataclass
class Quantity:
    """Holds a short name for one term, and a faster route to its value.

    `statement(**arguments)` is that term, with `seen`, the sizes of the groups, in place of
    `counts`. `compute(model, digits, **arguments)` gives its value. `usual` has the names of
    arguments that a formula in n leaves open.
    """

    name: str
    arguments: tuple[str, ...]
    statement: Callable[..., sympy.Expr]
    compute: Callable[..., sympy.Expr]
    meaning: str
    usual: Mapping[str, Any]
    # `formulas` attaches these, where there are any.
    closed_form: Callable[..., sympy.Expr] | None = None
    recurrence: Callable[..., Any] | None = None


QUANTITIES: dict[str, Quantity] = {}


def quantity(statement: Callable[..., sympy.Expr], **usual: Any) -> Callable[[Function], Function]:
    """Record a function as a quantity. The first line of its docstring is the meaning."""

    def record(compute: Function) -> Function:
        name, meaning = compute.__name__, (compute.__doc__ or "").partition("\n")[0]
        _, _, *arguments = inspect.signature(compute).parameters
        QUANTITIES[name] = Quantity(name, tuple(arguments), statement, compute, meaning, usual)
        return compute

    return record


def in_group(
    group: int, sizes: Sequence[sympy.Expr | int], groups: int
) -> tuple[sympy.Expr | int, ...]:
    """Return a size for each group.

    A single size stands for that many observations of `group`, and none of the others.
    """
    if len(sizes) > 1:
        return tuple(sizes)
    return tuple(sizes[0] if j == group else 0 for j in range(1, max(groups, group) + 1))


_DEFAULTS = {"group": 1, "groups": (1, 2), "species": "new", "frequency": 0}
# The base measure of the set in a variance or a covariance.
MASS = sympy.Symbol("P_0(A)")


@dataclass(frozen=True)
class Question(Value):
    """A `Question` is a quantity with its arguments."""

    name: str
    arguments: Mapping[str, Any]

    def of(self, model: Model, digits: int | None = None) -> sympy.Expr:
        return QUANTITIES[self.name].compute(model, digits, **self.arguments)

    @property
    def pair(self) -> tuple[int, ...]:
        """Return the groups that the subscripts j and k stand for in a formula."""
        group = self.arguments.get("group", 1)
        return read_counts(self.arguments.get("groups", (group, 1 if group == 2 else 2)), "group")

    @property
    def group_count(self) -> int:
        given = self.arguments
        rows = [read_matrix(given[name])[1] for name in ("counts", "powers") if name in given]
        return max(*self.pair, *map(len, rows), len(read_sizes(given.get("sizes", 0))))

    @property
    def parameters(self) -> list[Parameter]:
        """Return the masses of the question's sets, and their total."""
        masses = self.arguments.get("masses", QUANTITIES[self.name].usual.get("masses"))
        return [] if masses is None else read_masses(masses)


def quantity_name(name: str) -> str:
    load_folder("quantities")
    load_folder("models")
    spelled = str(name).strip().lower().replace("-", "_").replace(" ", "_")
    if spelled == "observation_correlation":  # The nearest name is another quantity.
        raise InputError(f"for {spelled}, ask for tie_across or tie_within, which equal it")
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
