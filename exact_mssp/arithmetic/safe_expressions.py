"""SymPy objects that `sympy.N` and `float` evaluate through balls, so to correct digits only."""

from typing import Any

import sympy
from flint import arb
from sympy.printing.pretty.stringpict import prettyForm

from exact_mssp.arithmetic.enclosure import Known, enclose
from exact_mssp.arithmetic.rounding import TooWideError, refine

# A sum with coefficients this small loses only a few digits, even when multiplied by a float.
_HARMLESS_SIZE = 1000


def _evaluate_for_sympy(expression: sympy.Expr, bits: int) -> sympy.Float | None:
    if expression.free_symbols:
        return None

    def attempt() -> sympy.Float:
        ball = enclose(expression)
        if not ball.is_zero() and not ball.rel_accuracy_bits() > bits + 2:
            raise TooWideError
        mantissa, exponent = ball.mid().man_exp()
        return sympy.Float(int(mantissa), precision=bits) * sympy.Float(2, precision=bits) ** int(
            exponent
        )

    return refine(attempt, bits * 3 // 10 + 1)


class _Enclosed:
    """An expression that knows a ball around its value."""

    def enclose(self, known: Known) -> arb:
        raise NotImplementedError

    def formula(self) -> sympy.Expr:
        """The mathematics that it prints as."""
        raise NotImplementedError

    def _eval_evalf(self, prec: int) -> sympy.Float | None:
        return _evaluate_for_sympy(self, prec)

    def _sympystr(self, printer: Any) -> str:
        formula = self.formula()
        text = printer._print(formula)
        return f"({text})" if formula.is_Add or formula.is_Mul else str(text)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        formula = self.formula()
        text = printer._print(formula)
        if exp is None and isinstance(formula, Special):
            return str(text)
        return rf"\left({text}\right)" + (f"^{{{exp}}}" if exp else "")


class Special(_Enclosed, sympy.Function):
    """A function that SymPy lacks, or evaluates wrongly."""

    @classmethod
    def _should_evalf(cls, arg: sympy.Expr) -> int:
        return -1


class CancellingSum(_Enclosed, sympy.Expr):
    """A sum with transcendental terms, which may cancel in more digits than SymPy makes up for.

    A float that is substituted into it is read as the decimal it prints as, for the same reason.
    `doit`, `expand` and `simplify` give the plain sum.
    """

    is_commutative = True

    def __new__(cls, total: sympy.Expr) -> Any:
        largest = max((max(abs(n.p), n.q) for n in total.atoms(sympy.Rational)), default=0)
        is_harmless = not total.free_symbols and largest <= _HARMLESS_SIZE
        if is_harmless or not total.has(Special, sympy.Integral):
            return total
        return sympy.Expr.__new__(cls, total)

    def enclose(self, known: Known) -> arb:
        return enclose(self.args[0], known)

    def formula(self) -> sympy.Expr:
        return self.args[0]

    def _eval_subs(self, old: sympy.Expr, new: sympy.Expr) -> sympy.Expr:
        exact = new.xreplace({x: sympy.Rational(str(x)) for x in new.atoms(sympy.Float)})
        return CancellingSum(self.args[0].subs(old, exact))

    def _eval_derivative(self, symbol: sympy.Expr) -> sympy.Expr:
        return self.args[0].diff(symbol)

    def _pretty(self, printer: Any) -> Any:
        return prettyForm(*printer._print(self.args[0]).parens())

    def doit(self, **hints: Any) -> sympy.Expr:
        return self.args[0]

    _eval_expand_basic = _eval_simplify = doit


class Quadrature(sympy.Integral):
    """A definite integral that `sympy.N` evaluates by this package's quadrature."""

    def _eval_evalf(self, prec: int) -> sympy.Float | None:
        return _evaluate_for_sympy(self, prec)

    def doit(self, **hints: Any) -> sympy.Expr:
        return self

    def _eval_expand_basic(self, **hints: Any) -> sympy.Expr:
        return self
