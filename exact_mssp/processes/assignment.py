"""Gives values or priors to the symbols of a process, by name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from exact_mssp.errors import InputError, unknown_name
from exact_mssp.notation.values import read_value
from exact_mssp.processes.marginal import Marginal, value_for
from exact_mssp.processes.process import Process
from exact_mssp.quantities.priors import Prior

_MOST_NAMED_GROUPS = 1000


def parameter_names(
    process: Process, mentioned: Iterable[str] = ()
) -> tuple[list[str], set[str], int]:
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
    if given:
        symbols = process.symbols(groups)
        before = {**process.assigned, **{symbol.name: symbol for symbol in symbols}}
        after = {name: substitute(value) for name, value in before.items()}
        after |= {name: value for name, value in values.items() if name not in priors}
        result.assigned = {n: v for n, v in after.items() if not v.is_Symbol or v.name != n}
    return result


def assign_where_known(
    entries: list[tuple[str, Process]], values: Mapping[str, Any]
) -> list[Process]:
    """Each labelled process, with those of the values that it has a parameter for."""
    known: dict[str, None] = {}
    fixed = []
    for label, process in entries:
        names, families, _ = parameter_names(process, values)
        own = dict.fromkeys([*names, *sorted(families)])
        known |= own
        try:
            fixed.append(process.with_parameters({n: v for n, v in values.items() if n in own}))
        except InputError as error:
            raise InputError(f"{label}: {error}") from None
    for name in values:
        if name not in known:
            raise unknown_name("parameter", name, known)
    return fixed
