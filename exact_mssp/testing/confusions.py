"""Known confusions: what a program would compute if its author had made a common mistake."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import sympy

from exact_mssp.arithmetic.base import Arithmetic
from exact_mssp.partitions.classes import multiplicity
from exact_mssp.partitions.counts import read_partition
from exact_mssp.processes.dirichlet_multinomial import DM
from exact_mssp.processes.pitman_yor import PY, PitmanYorRule
from exact_mssp.processes.process import Process
from exact_mssp.quantities.parameters import REAL, Parameter
from exact_mssp.testing.vector_cases import Case


class _SwappedPY(Process):
    """The Pitman-Yor formula, which a program will evaluate even outside its domain."""

    def __init__(self, discount: Any, concentration: Any) -> None:
        given = {"discount": discount, "concentration": concentration}
        self.arguments = {name: Parameter.read(name, value, REAL) for name, value in given.items()}

    def rule(self, arithmetic: Arithmetic) -> PitmanYorRule:
        return PitmanYorRule(
            arithmetic, self.arguments["concentration"].value, self.arguments["discount"].value
        )


def _replacing(
    kind: type, replace: Callable[[Any], Process]
) -> Callable[[Process, Case], sympy.Expr]:
    @functools.lru_cache(maxsize=64)
    def change(part: Any) -> Any:
        if isinstance(part, Parameter):
            return part.value
        return replace(part) if isinstance(part, kind) else part.rebuilt(change)

    return lambda process, case: case.value(change(process))


def _scaled_mass(power: int) -> Callable[[Process, Case], sympy.Expr]:
    def scaled(process: DM) -> Process:
        categories = process.categories.value
        return DM(
            categories=categories, concentration=process.concentration.value * categories**power
        )

    return _replacing(DM, scaled)


def _whole_class(process: Process, case: Case) -> sympy.Expr:
    count = (
        multiplicity(read_partition(case.arguments["counts"])[0]) if case.quantity == "peppf" else 1
    )
    return count * case.value(process)


def _transposed(process: Process, case: Case) -> sympy.Expr:
    if "counts" not in case.arguments:
        return case.value(process)
    counts = [*zip(*(row for row in case.arguments["counts"] if any(row)))]
    return case._replace(arguments={**case.arguments, "counts": counts}).value(process)


CONFUSIONS: dict[str, Callable[[Process, Case], sympy.Expr]] = {
    "discount and concentration are swapped": _replacing(
        PY, lambda p: _SwappedPY(p.discount.value, p.concentration.value)
    ),
    "it is the probability of the whole class, not of one set partition": _whole_class,
    "rho is taken as the total mass, not as the mass of each category": _scaled_mass(-1),
    "the total mass, M x rho, is used as the mass of each category": _scaled_mass(1),
    "the count matrix is transposed: rows are groups, and columns are species": _transposed,
}
