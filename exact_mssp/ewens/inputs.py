"""Reads the arguments that this folder's functions share, and evaluates their formulas."""

from collections.abc import Callable
from typing import Any

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.errors import InputError
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Blocks, read_counts
from exact_mssp.solving.evaluation import Read, evaluate
from exact_mssp.solving.solver import Solver


def read_blocks(blocks: Any) -> Blocks:
    """Return the sizes of the blocks, without the zeros that emptied clusters leave."""
    return tuple(size for size in read_counts(blocks, "block size") if size)


def discount_and_concentration(process: Process) -> tuple[sympy.Expr, sympy.Expr]:
    if not isinstance(process, (DP, PY)):
        raise InputError(f"these formulas are for a DP or a PY, not for {process!r}")
    return process.discount, process.concentration


def evaluate_formula(
    process: Process, formula: Callable[..., Any], digits: int | None
) -> sympy.Expr:
    """Return the value of `formula(discount, concentration, field)`."""
    parameters = discount_and_concentration(process)

    def compute(solver: Solver[T], read: Read) -> sympy.Expr:
        return read(formula(*parameters, solver.field))

    return evaluate(process, 1, compute, digits, "the formula")
