"""Readable formulas for rows that have no published form."""

import sympy
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.components.assignment import settable_names
from exact_mssp.models.process import Process
from exact_mssp.quantities.named import ask


def derived_formula(process: Process, column: str, digits: int | None) -> sympy.Expr:
    """A cell, with subscripts j and k for the two groups; a decimal if it is a number."""
    value = ask(column).of(process)
    if digits is not None and not value.free_symbols and not value.atoms(AppliedUndef):
        return to_digits(value, digits)
    names = settable_names(process)
    renamed: dict[str, str] = {}
    for base, meaning in names.items():
        if meaning == f"{base}_j" and f"{base}_1" in names and f"{base}_2" in names:
            renamed |= {f"{base}_1": f"{base}_j", f"{base}_2": f"{base}_k"}
    return _shortest(value).xreplace(
        {s: sympy.Symbol(renamed[s.name]) for s in value.free_symbols if s.name in renamed}
    )


def _shortest(value: sympy.Expr) -> sympy.Expr:
    """In a hierarchy it is often 1 - value that factors.

    That form is for print only, since it would lose digits to a float.
    """
    if not value.free_symbols or not value.is_rational_function():
        return value
    return min(value, 1 - readable(1 - value), key=sympy.count_ops)
