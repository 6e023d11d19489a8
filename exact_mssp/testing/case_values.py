"""Computes the right value of a case, and the doubles nearest to it."""

import sympy

from exact_mssp.arithmetic.enclosure import Known, to_digits
from exact_mssp.arithmetic.safe_expressions import easy_digits
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.process import Process
from exact_mssp.quantities.named import ask
from exact_mssp.testing.vector_cases import VectorCase

# The balls found so far, at each precision, so that cases share their integrals.
Enclosures = dict[int, Known]

DIGITS = 25
_SMALLEST_AT_SCALE = 100
# Past this size a fraction has thousands of digits, which many programs refuse to read.
_LARGEST_FRACTION = 500


def case_value(case: VectorCase, process: Process) -> sympy.Expr:
    """Return a case's exact value; or, if that is long, a decimal of `DIGITS` correct digits."""
    question = ask(case.quantity, **case.arguments)
    if _is_short(case, process) or _has_costly_digits(process):
        return question.of(process)
    value = question.of(process, DIGITS)
    return sympy.S.Zero if value.is_zero else value


def _is_short(case: VectorCase, process: Process) -> bool:
    """Return whether a case's exact value is short enough to keep.

    A variance in special functions would not fit in the cell of a spreadsheet.
    """
    if case.traits.stays_exact or case.size <= 2:
        return True
    is_product = isinstance(process, GibbsType) and case.size <= _LARGEST_FRACTION
    return has_fractions(process) and (is_product or not is_at_scale(case))


def _has_costly_digits(process: Process) -> bool:
    """Return whether the model's values give fewer than `DIGITS` digits easily.

    Then values stay exact until `affordable` rounds them, so that they share their integrals.
    """
    return easy_digits(process.peppf([[1]] * (process.group_count or 2)), DIGITS) < DIGITS


def affordable(value: sympy.Expr, known: Enclosures, at_least: int = 1) -> sympy.Expr:
    """Return the value, or a decimal if it has a function that gives only few digits easily.

    A formula that rounds to 1 is a decimal too. It may be 1, and then its logarithm has no digits.
    """
    if value.is_Number:
        return value
    digits = min(max(easy_digits(value, DIGITS), at_least), DIGITS)
    decimal = to_digits(value, digits, known)
    return decimal if digits < DIGITS or sympy.Rational(decimal) == 1 else value


def is_at_scale(case: VectorCase) -> bool:
    """Return whether a case is a moment, a weight or a further sample of size 100 or more."""
    return not case.traits.stays_exact and case.size >= _SMALLEST_AT_SCALE


def has_fractions(process: Process) -> bool:
    """Return whether the model's values are fractions. Others cost far more than they show."""
    others = (process.group_count or 2) - 1
    # Independent groups never share a species, so a tie within one is looked at too.
    return all(process.peppf([[2], *[[n]] * others]).is_Rational for n in (2, 0))


def nearest_double(value: sympy.Expr, known: Enclosures | None = None) -> float:
    """Return the double nearest to a value, correctly rounded.

    The doubles nearest to both ends of an enclosure are the same.
    """
    if value.is_Float:
        return float(str(value))
    if value.is_Rational:
        return float(value.p / value.q)
    for digits in (25, 60, 200):
        decimal = sympy.Rational(to_digits(value, digits, known))
        low, high = (
            nearest_double(decimal * (1 + sign * sympy.Rational(10) ** (2 - digits)))
            for sign in (-1, 1)
        )
        if low == high:
            break
    return low


def nearest_log(value: sympy.Expr, known: Enclosures | None = None) -> float:
    if value.is_Float:
        value = sympy.Rational(str(value))
    if value in (0, 1):
        return 0.0 if value == 1 else float("-inf")
    return nearest_double(sympy.log(value, evaluate=False), known)
