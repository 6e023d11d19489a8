"""What the functions of this package all take."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

import sympy

from exact_mssp.arithmetic.base import Number
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import Blocks, read_counts
from exact_mssp.processes.pitman_yor import DP, PY, PitmanYorRule
from exact_mssp.processes.process import Process
from exact_mssp.quantities.evaluation import evaluate


def read_blocks(blocks: Any) -> Blocks:
    return read_counts(blocks, "block size", least=1)


def discount_and_concentration(process: Process) -> tuple[sympy.Expr, sympy.Expr]:
    if not isinstance(process, (DP, PY)):
        raise InputError(f"these formulas are for a DP or a PY, not for {process!r}")
    discount = process.discount.value if isinstance(process, PY) else sympy.S.Zero
    return discount, process.concentration.value


def evaluate_formula(
    process: Process, formula: Callable[[PitmanYorRule], Number], digits: int | None
) -> sympy.Expr:
    discount_and_concentration(process)
    return evaluate(process, 1, lambda rule, read: read(formula(cast(PitmanYorRule, rule))), digits)
