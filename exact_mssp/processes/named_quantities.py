"""Single-valued quantities by name, for `verify` and for the commands that take a QUANTITY."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.errors import InputError, unknown_name
from exact_mssp.partitions.counts import (
    read_count,
    read_counts,
    read_group,
    read_matrix,
    read_sizes,
)
from exact_mssp.processes.process import Process
from exact_mssp.quantities.moments import read_masses
from exact_mssp.quantities.parameters import Parameter


def _predictive(process: Process, counts: Any, group: int = 1, species: Any = "new") -> sympy.Expr:
    step = process.predictive(counts, group)
    if species == "new":
        return step.new
    if read_count(species, "species", 1) > len(step.seen):
        raise InputError(f"species is {species}, but counts has {len(step.seen)} column(s)")
    return step.seen[int(species) - 1]


QUANTITIES: dict[str, Callable[..., sympy.Expr]] = {
    "correlation": lambda process, groups=(1, 2): process.correlation(*groups),
    "tie_across": lambda process, groups=(1, 2): process.tie_across(*groups),
    "tie_within": lambda process, group=1: process.tie_within(group),
    "peppf": lambda process, counts: process.peppf(counts),
    "moment": lambda process, powers, masses: process.moment(powers, masses),
    "predictive": _predictive,
    "species_count": lambda process, sizes, count: process.species_count(sizes)[count],
    "species_mean": lambda process, sizes: process.species_count(sizes).mean(),
    "species_variance": lambda process, sizes: process.species_count(sizes).variance(),
    "shared_count": lambda process, sizes, count: process.shared_count(sizes)[count],
    "shared_mean": lambda process, sizes: process.expected_shared(sizes),
    "shared_variance": lambda process, sizes: process.shared_count(sizes).variance(),
}


@dataclass(frozen=True)
class Quantity:
    """`of(process)` is the value. Of its `group_count` groups, `j` and `k` are the ones meant."""

    of: Callable[[Process], sympy.Expr]
    group_count: int
    j: int
    k: int
    parameters: list[Parameter]


def quantity_name(name: str) -> str:
    spelled = str(name).strip().lower().replace("-", "_").replace(" ", "_")
    if spelled not in QUANTITIES:
        raise unknown_name("quantity", str(name), QUANTITIES)
    return spelled


def read_quantity(name: str, /, **arguments: Any) -> Quantity:
    name = quantity_name(name)
    signature = inspect.signature(QUANTITIES[name])
    try:
        signature.bind(None, **arguments)
    except TypeError:
        takes = ", ".join(list(signature.parameters)[1:])
        raise InputError(
            f"{name} takes {takes}, but was given: {', '.join(arguments) or 'none'}"
        ) from None

    group = read_group(arguments.get("group", 1)) + 1
    pair = read_counts(arguments.get("groups", (group, 1 if group == 2 else 2)), "group")
    if len(pair) != 2:
        raise InputError(f"groups lists {len(pair)} numbers, but must list two")
    if "count" in arguments:
        arguments["count"] = read_count(arguments["count"], "count")
    sizes = [read_matrix(arguments[key])[1] for key in ("counts", "powers") if key in arguments]
    sizes += [read_sizes(arguments["sizes"])] if "sizes" in arguments else []
    masses = read_masses(arguments["masses"]) if "masses" in arguments else []
    of = functools.partial(QUANTITIES[name], **arguments)
    return Quantity(of, max(*pair, *map(len, sizes)), pair[0], pair[1], masses)
