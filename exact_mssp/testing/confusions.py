"""Known confusions: what a program would compute if its author had made a common mistake."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.components.component import parameter
from exact_mssp.components.parameters import REAL
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.pitman_yor import PY, pitman_yor_weight
from exact_mssp.models.process import Process
from exact_mssp.partitions.classes import multiplicity
from exact_mssp.partitions.counts import read_partition
from exact_mssp.testing.case_values import case_value
from exact_mssp.testing.vector_cases import VectorCase


@dataclass(frozen=True)
class _AnyPY(GibbsType):
    """Gives the Pitman-Yor formula, which a program will evaluate even outside its domain."""

    discount: sympy.Expr = parameter(REAL)
    concentration: sympy.Expr = parameter(REAL)

    def gibbs_weight(self, n: int, k: int, field: Field[T]) -> T:
        return pitman_yor_weight(self.discount, self.concentration, n, k, field)


def _replacing(
    kind: type, replace: Callable[[Any], Process]
) -> Callable[[Process, VectorCase], sympy.Expr]:
    @functools.lru_cache(maxsize=64)
    def change(part: Any) -> Any:
        if isinstance(part, sympy.Expr):
            return part
        return replace(part) if isinstance(part, kind) else part.rebuilt(change)

    return lambda process, case: case_value(case, change(process))


def _scaled_mass(power: int) -> Callable[[Process, VectorCase], sympy.Expr]:
    def scaled(process: DM) -> Process:
        each = process.concentration * process.categories**power
        return DM(categories=process.categories, concentration=each)

    return _replacing(DM, scaled)


def _class_size(case: VectorCase) -> int:
    if not case.traits.is_of_one_partition:
        return 1
    return multiplicity(read_partition(case.arguments["counts"])[0])


def whole_class(process: Process, case: VectorCase) -> sympy.Expr:
    return _class_size(case) * case_value(case, process)


def _transposed(process: Process, case: VectorCase) -> sympy.Expr:
    if "counts" not in case.arguments:
        return case_value(case, process)
    counts = [*zip(*(row for row in case.arguments["counts"] if any(row)))]
    return case_value(
        VectorCase(case.quantity, {**case.arguments, "counts": counts}, case.why), process
    )


_OF_A_CLASS = "it is the probability of the whole class, not of one set partition"
_CONFUSIONS: dict[str, Callable[[Process, VectorCase], sympy.Expr]] = {
    "discount and concentration are swapped": _replacing(
        PY, lambda p: _AnyPY(p.concentration, p.discount)
    ),
    _OF_A_CLASS: whole_class,
    "rho is taken as the total mass, not as the mass of each category": _scaled_mass(-1),
    "the total mass, M x rho, is used as the mass of each category": _scaled_mass(1),
    "the count matrix is transposed: rows are groups, and columns are species": _transposed,
}


def confusions(form: str) -> dict[str, Callable[[Process, VectorCase], sympy.Expr]]:
    """Return the known confusions, by the words that describe each.

    With the form "classes", a pEPPF should be that of a whole class.
    """
    if form != "classes":
        return _CONFUSIONS

    def for_a_class(confused: Callable[..., sympy.Expr]) -> Callable[..., sympy.Expr]:
        return lambda process, case: confused(process, case) * _class_size(case)

    others = {text: for_a_class(x) for text, x in _CONFUSIONS.items() if text != _OF_A_CLASS}
    one = "it is the probability of one set partition, not of the whole class"
    return {one: lambda process, case: case_value(case, process), **others}
