"""Turns whatever a user gives as a number or a symbol into an exact SymPy expression."""

import math
import numbers
import re
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy

from exact_mssp.arithmetic.enclosure import decimal_of
from exact_mssp.errors import FormulaError, InputError
from exact_mssp.syntax.formula import parse_formula
from exact_mssp.syntax.words import is_function_word
from exact_mssp.terms.names import GREEK

_SHORT_DECIMAL, _SIMPLE_DENOMINATOR, _ROUNDINGS = 11, 10**6, 32


def read_value(value: Any, name: str) -> sympy.Expr:
    """Read an int, a fraction, a string or a SymPy expression as an exact expression.

    A float is read as the decimal that it prints as.
    """
    if isinstance(value, sympy.Expr):
        if value.has(sympy.nan, sympy.zoo, sympy.I) or value.is_infinite:
            raise InputError(f"{name} is {value}, but must be a finite real number")
        return value.xreplace({x: parse_formula(str(x)) for x in value.atoms(sympy.Float)})
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, (numbers.Real, Decimal)) and not isinstance(value, bool):
        if not math.isfinite(value):
            raise InputError(f"{name} is {value}, but must be finite")
        value = str(value)
    if not isinstance(value, str):
        hint = "; for a prior, name the parameter first" if hasattr(value, "pieces") else ""
        raise InputError(f"{name} is {value!r}, but must be a number or a formula{hint}")
    if value.strip().lower().lstrip("+-") in ("nan", "inf", "infinity"):
        raise InputError(f"{name} is {value}, but must be finite")
    if value.strip() == "Gamma":  # A function elsewhere, but alone it can only be a name.
        return sympy.Symbol("Gamma")
    if call := distribution_in(value):
        raise InputError(
            f"{name} is {value}, but {call} is no function. A prior is not text, but "
            f"em.Gamma(1, 1) or the like; for a product, write {call} * (...)"
        )
    try:
        return parse_formula(value)
    except FormulaError as error:
        raise InputError(f"{name} could not be read: {error}") from None


def has_a_float(value: object) -> bool:
    if isinstance(value, sympy.Expr):
        return bool(value.has(sympy.Float))
    return isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational)


def read_computed(value: Any, name: str) -> sympy.Expr:
    """Read what a user's function has computed, undoing the rounding of its floats if possible.

    >>> read_computed(1 + 3 * 0.3, "a weight"), read_computed(1 / 3, "a weight")
    (19/10, 1/3)
    """
    if not has_a_float(value):
        return read_value(value, name)
    if isinstance(value, sympy.Expr):
        return read_value(value.xreplace({x: _meant(x) for x in value.atoms(sympy.Float)}), name)
    return _meant(value) if math.isfinite(value) else read_value(value, name)


def _meant(number: Any) -> sympy.Rational:
    """Return the simple fraction or short decimal that a float is a few roundings away from."""
    is_of_sympy = isinstance(number, sympy.Float)
    printed = Fraction(str(decimal_of(number) if is_of_sympy else number))
    bits = max(number._prec if is_of_sympy else 0, sys.float_info.mant_dig)
    error = abs(printed) * _ROUNDINGS / 2**bits
    short = Fraction(f"{float(printed):.{_SHORT_DECIMAL - 1}e}")
    candidates = [short, printed.limit_denominator(_SIMPLE_DENOMINATOR), printed]
    return sympy.Rational(next(x for x in candidates if abs(x - printed) <= error))


def distribution_in(text: str) -> str | None:
    """Return any name such as HalfNormal before a bracket, which would be read as a product."""
    if re.fullmatch(r"\s*Gamma\s*\([^()]*,[^()]*\)\s*", text):
        return "Gamma"
    for call in re.finditer(r"(?<![\w\\])([A-Za-z][A-Za-z0-9.]*)\s*\(([^()]*)", text):
        word, inside = call.groups()
        is_known = word in GREEK or is_function_word(word) or re.fullmatch(r"[A-Za-z]\d*", word)
        if not is_known and (word[0].isupper() or not re.search("[A-Za-z]", inside)):
            return word
    return None
