"""What `sympy.N`, `subs` and `lambdify` need from a formula that is evaluated in balls."""

import functools
from typing import Any

import mpmath
import sympy
from sympy.core.function import AppliedUndef
from sympy.printing.printer import Printer

from exact_mssp.arithmetic.enclosure import decimal_of, enclose
from exact_mssp.arithmetic.float_functions import call_in_code, stored_mpmath_function
from exact_mssp.arithmetic.rounding import TooWideError, refine
from exact_mssp.running.budget import within_budget


# To order the terms of a sum for printing, SymPy evaluates each number in each term.
@functools.lru_cache(maxsize=4096)
def evaluate_for_sympy(expression: sympy.Expr, bits: int) -> sympy.Float | None:
    if expression.free_symbols or expression.atoms(AppliedUndef):
        return None

    def attempt() -> sympy.Float:
        ball = enclose(expression)
        if not ball.is_zero() and not ball.rel_accuracy_bits() > bits + 2:
            raise TooWideError
        mantissa, exponent = map(int, ball.mid().man_exp())
        return sympy.Float(mpmath.libmp.from_man_exp(mantissa, exponent, bits, "n"), precision=bits)

    return within_budget("the value", lambda: refine(attempt, bits * 3 // 10 + 1))


def as_decimals(value: Any) -> sympy.Expr:
    """Return the value with each float replaced by the decimal that it prints as."""
    value = sympy.S(value)
    return value.xreplace({x: decimal_of(x) for x in value.atoms(sympy.Float)})


class Lambdified:
    """Makes `lambdify` evaluate a formula in balls, so that only its final value is rounded."""

    def _in_code(self) -> sympy.Expr:
        """Return the formula that the generated function evaluates."""
        raise NotImplementedError

    def _pythoncode(self, printer: Printer) -> str:
        return call_in_code(self._in_code(), printer)

    _lambdacode = _numpycode = _pythoncode

    def _mpmathcode(self, printer: Printer) -> str:
        return call_in_code(self._in_code(), printer, stored_mpmath_function)
