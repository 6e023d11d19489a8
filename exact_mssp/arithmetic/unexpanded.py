"""SymPy's own arithmetic, which multiplies nothing out and so keeps the shape of a derivation."""

from __future__ import annotations

import sympy

from exact_mssp.arithmetic.base import Arithmetic


class Unexpanded(Arithmetic):
    """For short formulas in tables only: it is slow and never cancels."""

    zero, one = sympy.S.Zero, sympy.S.One

    def number(self, value: sympy.Expr) -> sympy.Expr:
        return value

    def to_sympy(self, number: sympy.Expr) -> sympy.Expr:
        return number

    def step_cost(self, size: int) -> float:
        return 100
