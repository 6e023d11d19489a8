"""A formula as a Python function of its symbols, whose value is right to the last bit or so."""

import functools
import math
import pickle
from collections.abc import Callable, Sequence
from typing import Any

import mpmath
import sympy
from flint import arb, fmpq
from sympy.printing.printer import Printer

from exact_mssp.arithmetic.enclosure import Known, enclose, to_digits
from exact_mssp.arithmetic.precision import working_precision
from exact_mssp.errors import InputError, PrecisionError

# It takes the symbols' values as balls, and a function that gives them as fractions.
Compiled = Callable[[Known, Callable[[], dict[sympy.Symbol, sympy.Expr]]], Any]

_PRECISIONS = (112, 224, 896)
_FLOAT_BITS, _FLOAT_DIGITS = 53, 17


def _compiled(formula: sympy.Expr) -> Compiled:
    """Return a function that encloses the formula, as `enclose` does.

    The formula's plain arithmetic is looked at only once.
    """
    if formula.is_Rational:
        constant = fmpq(formula.p, formula.q)
        return lambda balls, exact: constant
    if formula.is_Symbol:
        return lambda balls, exact: balls[formula]
    if formula.is_Pow and formula.exp.is_Integer:
        base, exponent = _compiled(formula.base), int(formula.exp)
        return lambda balls, exact: base(balls, exact) ** exponent
    if formula.is_Add or formula.is_Mul:
        parts, combine = [*map(_compiled, formula.args)], sum if formula.is_Add else math.prod
        return lambda balls, exact: combine([part(balls, exact) for part in parts])
    if any(hasattr(part, "enclose") for part in sympy.preorder_traversal(formula)):
        # Special functions are far quicker at exact arguments.
        return lambda balls, exact: enclose(formula.xreplace(exact()))
    return lambda balls, exact: enclose(formula, balls)


def float_function(formula: sympy.Expr, symbols: Sequence[sympy.Symbol]) -> Callable[..., Any]:
    """Return the formula as a function of its symbols, which takes numbers or arrays.

    A float is read as the decimal that it prints as.
    """
    compiled = _compiled(formula)

    def at_one_point(*values: float) -> float:
        texts = [str(value) for value in values]
        if not all(map(math.isfinite, values)):
            raise InputError(f"the values are {', '.join(texts)}, but must be finite")

        def exact() -> dict[sympy.Symbol, sympy.Expr]:
            return dict(zip(symbols, map(sympy.Rational, texts)))

        for bits in _PRECISIONS:
            try:
                with working_precision(bits):
                    ball = arb(compiled({x: _ball(text) for x, text in zip(symbols, texts)}, exact))
            except PrecisionError:
                break
            if ball.rel_accuracy_bits() > _FLOAT_BITS:
                return float(ball)
            if not ball.is_finite():
                break
        value = formula.xreplace(exact())  # Only this can show that a value is 0.
        if value.has(sympy.nan, sympy.zoo):
            raise InputError(f"the formula has no value at {', '.join(texts)}")
        return float(to_digits(value, _FLOAT_DIGITS))

    import numpy as np

    on_arrays = np.vectorize(at_one_point, otypes=[float])
    return lambda *values: (on_arrays if any(map(np.ndim, values)) else at_one_point)(*values)


def _ball(text: str) -> arb:
    return arb(fmpq(text)) if "/" in text else arb(text)


@functools.lru_cache(maxsize=1024)
def stored_function(stored: bytes) -> Callable[..., Any]:
    return float_function(*pickle.loads(stored))


@functools.lru_cache(maxsize=1024)
def stored_mpmath_function(stored: bytes) -> Callable[..., mpmath.mpf]:
    """Return a pickled formula as a function, correct to mpmath's precision at each call."""
    formula, symbols = pickle.loads(stored)

    def value(*values: object) -> mpmath.mpf:
        exact = formula.xreplace({x: sympy.Rational(str(v)) for x, v in zip(symbols, values)})
        return mpmath.mpf(to_digits(exact, mpmath.mp.dps + 2)._mpf_)

    return value


def call_in_code(
    formula: sympy.Expr,
    printer: Printer,
    revive: Callable[[bytes], Callable[..., Any]] = stored_function,
) -> str:
    """Return Python code for `lambdify`, in which `revive` gets the formula back from its bytes."""
    symbols = sorted(formula.free_symbols, key=str)
    name = printer._module_format(f"{__name__}.{revive.__name__}")
    arguments = ", ".join(map(printer._print, symbols))
    return f"{name}({pickle.dumps((formula, symbols))!r})({arguments})"
