"""Readable formulas for rows that have no published form."""

from __future__ import annotations

import sympy
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.notation.printing import to_latex
from exact_mssp.processes.assignment import parameter_names
from exact_mssp.processes.process import Process
from exact_mssp.quantities import ties
from exact_mssp.quantities.evaluation import Model


def _shortest_tie(model: Model, first: int, second: int) -> sympy.Expr:
    return _shortest(ties.tie(model, first, second), ties.unexpanded_tie(model, first, second))


def _shortest(factored: sympy.Expr, unexpanded: sympy.Expr) -> sympy.Expr:
    """The factored form, unless the construction's own shape is clearly shorter."""
    return unexpanded if 1.2 * len(to_latex(unexpanded)) < len(to_latex(factored)) else factored


def derived_formula(process: Process, column: str, digits: int | None) -> sympy.Expr:
    """A cell, with subscripts j and k for the two groups; a decimal if it is a number."""
    if column == "correlation":
        shaped = ties.correlation(process, 0, 1, tie=_shortest_tie)
        value = _shortest(process.correlation(), shaped)
    else:
        value = _shortest_tie(process, 0, 0 if column == "tie_within" else 1)
    if digits is not None and not value.free_symbols and not value.atoms(AppliedUndef):
        return to_digits(value, digits)
    names, families, _ = parameter_names(process)
    renamed = {
        f"{f}_{n}": f"{f}_{x}" for f in families if f"{f}_2" in names for n, x in ("1j", "2k")
    }
    return value.xreplace(
        {s: sympy.Symbol(renamed[s.name]) for s in value.free_symbols if s.name in renamed}
    )
