"""Gives values or priors to the symbols of a process, by name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from exact_mssp.errors import unknown_name
from exact_mssp.notation.values import read_value
from exact_mssp.processes.marginal import Marginal, value_for
from exact_mssp.processes.process import Process
from exact_mssp.quantities.priors import Prior

_MOST_NAMED_GROUPS = 1000


def parameter_names(process: Process, mentioned: Iterable[str] = ()) -> tuple[list[str], set[str], int]:
    """The names of the symbols, those of their families, and how many groups were looked at."""
    numbers = [int(n) for name in mentioned if (n := name.rpartition("_")[2][:9]).isdecimal()]
    groups = process.group_count or min(max([2, *numbers]), _MOST_NAMED_GROUPS)
    names = [symbol.name for symbol in process.symbols(groups)]
    return names, {name[:-2] for name in names if name.endswith("_1")} - {*names}, groups


def assign(process: Process, given: Mapping[str, Any]) -> Process:
    given = {str(name): value for name, value in given.items()}
    names, families, groups = parameter_names(process, given)
    for name in given:
        if name not in names and name not in families:
            raise unknown_name("parameter", name, [*names, *sorted(families)])
    priors = {name: value for name, value in given.items() if isinstance(value, Prior)}
    values = {n: v if isinstance(v, Prior) else read_value(v, n) for n, v in given.items()}

    def substitute(expression: sympy.Expr) -> sympy.Expr:
        found = {s: value_for(s, values, families) for s in expression.free_symbols}
        return expression.xreplace({s: v for s, v in found.items() if isinstance(v, sympy.Expr)})

    # Checked before the process is rebuilt, so that an error uses the name that the user gave.
    for parameter in process.parameters(groups):
        parameter.substituted(substitute)
    result = process.substituted(substitute) if len(priors) < len(given) else process
    if priors:
        result = Marginal(result, priors, families)
        result.parameters(groups)
    return result
