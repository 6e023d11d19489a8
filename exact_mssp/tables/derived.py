"""Readable formulas for rows that have no published form."""

import functools

import sympy
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.arithmetic.safe_expressions import Special, unguarded
from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.components.assignment import settable_names
from exact_mssp.components.parameters import whole_values
from exact_mssp.models.process import Process
from exact_mssp.quantities.named import ask

_MOST_TERMS = 16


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
    counts = frozenset(whole_values(process.parameters(process.group_count or 2)))
    return _shortest(value, counts).xreplace(
        {s: sympy.Symbol(renamed[s.name]) for s in value.free_symbols if s.name in renamed}
    )


def _shortest(value: sympy.Expr, counts: frozenset[sympy.Expr]) -> sympy.Expr:
    """In a hierarchy it is often 1 - value that factors.

    That form is for print only, since it would lose digits to a float.
    """
    value = unguarded(value)
    if not value.free_symbols or value.has(Special, sympy.Integral):
        return value
    forms = (
        [value, 1 - unguarded(readable(1 - value, counts))]
        if value.is_rational_function()
        else [value]
    )
    gathered = functools.partial(_gathered, counts=counts)
    return min((form.replace(_is_short_polynomial, gathered) for form in forms), key=_length)


def _length(formula: sympy.Expr) -> int:
    return sum(part.is_Atom and part != -1 for part in sympy.preorder_traversal(formula))


def _is_short_polynomial(part: sympy.Expr) -> bool:
    terms = [factor for term in part.args for factor in sympy.Mul.make_args(term)]
    is_flat = all(factor.as_base_exp()[0].is_Atom for factor in terms)
    return bool(
        part.is_Add and 2 < len(part.args) <= _MOST_TERMS and is_flat and part.is_polynomial()
    )


@functools.lru_cache(maxsize=1024)
def _gathered(total: sympy.Expr, counts: frozenset[sympy.Expr]) -> sympy.Expr:
    """With the terms that have a symbol factored, or all terms but one, if that is shorter."""
    if not total.is_Add:
        return total
    forms = [total, *(unguarded(readable(total - term, counts)) + term for term in total.args)]
    for symbol in sorted(total.free_symbols, key=str):
        rest, having = total.as_independent(symbol, as_Add=True)
        if having.is_Add:
            forms.append(unguarded(readable(having, counts)) + _gathered(rest, counts))
    return min(forms, key=_length)
