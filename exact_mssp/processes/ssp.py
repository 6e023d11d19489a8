"""A random measure known by its EPPF: a user's own, or an opaque one."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import sympy

from exact_mssp.arithmetic.base import Arithmetic, Number
from exact_mssp.errors import InputError
from exact_mssp.notation.names import opaque_value
from exact_mssp.partitions.counts import Blocks, Columns, Sizes, pooled
from exact_mssp.processes.process import Process
from exact_mssp.processes.user_function import UserFunction
from exact_mssp.quantities.parameters import PROBABILITY
from exact_mssp.quantities.rule import MeasureRule, memoized

_PROBES = [([2],), ([1, 1],), ([3],), ([2, 1],), ([1, 1, 1],)]


class SSP(Process):
    """The species sampling process with a given EPPF (Pitman, 1996; Section S.1).

    `eppf` is a function of the list of block sizes, which `check_peppf` can test for validity.
    Or it is a label, for an opaque EPPF that is known only to obey the addition rule.

    >>> em.SSP("0").eppf([2, 1])
    EPPF_0(2) - EPPF_0(3)
    """

    def __init__(self, eppf: Callable[[list[int]], Any] | str = "0") -> None:
        self._eppf: UserFunction | str
        if not isinstance(eppf, str):
            self._eppf = UserFunction(eppf, "eppf", PROBABILITY, lambda _: _PROBES)
        elif re.fullmatch("[A-Za-z0-9]+", eppf):
            self._eppf = eppf
        else:
            raise InputError(f"the label of an EPPF is {eppf!r}, but must be letters or digits")
        self.arguments = {"eppf": self._eppf}

    def rule(self, arithmetic: Arithmetic) -> MeasureRule:
        return _Rule(arithmetic, self._eppf)


class _Rule(MeasureRule):
    def __init__(self, arithmetic: Arithmetic, eppf: UserFunction | str) -> None:
        super().__init__(arithmetic)
        self._eppf = eppf

    @memoized
    def eppf(self, blocks: Blocks) -> Number:
        value: sympy.Expr = sympy.S.One
        if isinstance(self._eppf, str):
            value = opaque_value(self._eppf, blocks)
        elif blocks:
            value = self._eppf.value(list(blocks))
        return self.arithmetic.number(value)

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        singletons = pooled(columns).count(1) if isinstance(self._eppf, str) else 0
        return 200 * 2 ** min(singletons, 200)
