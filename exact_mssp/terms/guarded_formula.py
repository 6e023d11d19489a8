"""A formula in the sizes as users get it: one that stays right when floats are put into it."""

from collections.abc import Mapping
from typing import Any

import sympy

from exact_mssp.arithmetic.safe_expressions import CancellingSum, as_decimals, unguarded
from exact_mssp.errors import PrecisionError
from exact_mssp.terms.discrete import Stirling

_FLOAT_BITS = 53
_LONGEST_MULTIPLIED_OUT = 100
_PRODUCTS = (
    sympy.RisingFactorial,
    sympy.FallingFactorial,
    sympy.factorial,
    sympy.binomial,
    Stirling,
)


def guarded_formula(formula: sympy.Expr) -> sympy.Expr:
    """Return a plain product as it is, and any formula whose terms may cancel as one object."""
    plain = unguarded(formula)
    if not plain.free_symbols or not plain.has(sympy.Sum, sympy.Product, *_PRODUCTS):
        return formula
    sums_of_products = any(x.has(sympy.Product, *_PRODUCTS) for x in plain.atoms(sympy.Add))
    return GuardedFormula(plain) if sums_of_products or plain.has(sympy.Sum, Stirling) else formula


class GuardedFormula(CancellingSum):
    """It reads a float as the decimal that it prints as, and is evaluated in balls.

    >>> mean = em.process("PY").formula("species_mean", sizes="n")
    >>> mean.subs({"sigma": 1e-15, "alpha": 2.0, "n": 4})
    2.56666666666667
    """

    _has_had_a_float = False

    def _eval_subs(self, old: sympy.Expr, new: sympy.Expr) -> sympy.Expr:
        if not old.is_Symbol:
            return self._with(self.args[0].subs(old, as_decimals(new)), [new])
        return self._xreplace({old: new})[0]

    def _xreplace(self, rule: Mapping[Any, Any]) -> tuple[Any, bool]:
        if self in rule:
            return rule[self], True
        used = {old: new for old, new in rule.items() if self.args[0].has(old)}
        if not used:
            return self, False
        exact = {old: as_decimals(new) for old, new in used.items()}
        return self._with(_replaced(self.args[0], exact), [*used.values()]), True

    def _with(self, formula: sympy.Expr, values: list[Any]) -> sympy.Expr:
        """Return what a substitution has left. With no symbols left, floats give a float."""
        precisions = [x._prec for value in values for x in sympy.S(value).atoms(sympy.Float)]
        precisions += [_FLOAT_BITS] if self._has_had_a_float else []
        guarded = (_InFloats if precisions else GuardedFormula)(formula)
        if formula.free_symbols or formula.has(sympy.nan, sympy.zoo):
            return guarded if formula.free_symbols else sympy.nan
        if precisions:
            return guarded._eval_evalf(max(precisions))
        return guarded if formula.has(sympy.Sum, sympy.Product) else guarded.doit()

    def _eval_evalf(self, prec: int) -> sympy.Float | None:
        try:
            return super()._eval_evalf(prec)
        except PrecisionError:  # Only exact arithmetic can show that a value is 0.
            if not (exact := self.doit()).is_Rational:
                raise
            return exact._eval_evalf(prec)

    def doit(self, **hints: Any) -> sympy.Expr:
        return _multiplied_out(self.args[0]).doit(**hints)

    def _sympystr(self, printer: Any) -> str:
        is_alone = printer._print_level == 1
        return str(printer._print(self.args[0])) if is_alone else super()._sympystr(printer)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        is_alone = printer._print_level == 1
        return str(printer._print(self.args[0])) if is_alone else super()._latex(printer, exp)


class _InFloats(GuardedFormula):
    _has_had_a_float = True


def _replaced(formula: sympy.Basic, values: Mapping[Any, sympy.Expr]) -> sympy.Basic:
    """As `xreplace`, but a long product is not multiplied out, which would take minutes."""
    if formula in values or not formula.args:
        return values.get(formula, formula)
    arguments = [_replaced(argument, values) for argument in formula.args]
    if isinstance(formula, _PRODUCTS) and any(
        x.is_Integer and x > _LONGEST_MULTIPLIED_OUT for x in arguments
    ):
        return formula.func(*arguments, evaluate=False)
    return formula.func(*arguments)


def _multiplied_out(formula: sympy.Basic) -> sympy.Basic:
    """Write out each finite sum, the outermost first. SymPy would seek closed forms inside."""
    if not formula.has(sympy.Sum, sympy.Product):
        return formula
    if isinstance(formula, (sympy.Sum, sympy.Product)):
        *inner, (index, first, last) = formula.limits
        if not (first.is_Integer and last.is_Integer):
            return formula
        body = formula.func(formula.function, *inner) if inner else formula.function
        terms = (body.xreplace({index: sympy.Integer(i)}) for i in range(first, last + 1))
        combine = sympy.Add if isinstance(formula, sympy.Sum) else sympy.Mul
        return combine(*map(_multiplied_out, terms))
    return formula.func(*map(_multiplied_out, formula.args))
