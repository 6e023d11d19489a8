"""Recognises Laplace exponents: sums, positive multiples and compositions of the standard forms.

A function of u is a Laplace exponent if it is 0 at 0 and its derivative is completely monotone.
Those with that derivative include u, and for any such B that is not negative, log B, B^p with
0 < p <= 1, -B^(-p) and -exp(-B) (Schilling, Song and Vondracek, Bernstein Functions, chapter 3).
"""

import functools
from typing import NamedTuple

import sympy

from exact_mssp.components.parameters import NON_NEGATIVE, POSITIVE, Domain, Parameter
from exact_mssp.errors import InputError
from exact_mssp.printing.expressions import to_text

VARIABLE = sympy.Symbol("u")
_POWER = Domain(sympy.S.Zero, sympy.S.One, includes_upper=True)


class _Form(NamedTuple):
    conditions: tuple[Parameter, ...]
    is_unbounded: bool


@functools.lru_cache(maxsize=256)
def exponent_conditions(exponent: sympy.Expr) -> tuple[Parameter, ...]:
    """Return what the formula's symbols must satisfy for it to be an unbounded Laplace exponent."""
    start = f"the exponent is {to_text(exponent)}"
    try:
        form = _form(exponent, sympy.S.One)
    except InputError as error:
        raise InputError(
            f"{start}, which is not known to be a Laplace exponent: {error}. Write it with sums, "
            "positive multiples and compositions of u^p, (1 + u)^p - 1, log(1 + u) and 1 - exp(-u)"
        ) from None
    if not form.is_unbounded or sympy.simplify(_at_zero(exponent)) != 0:
        raise InputError(
            f"{start}, but must be a formula in u that is 0 at 0 and grows without bound"
        )
    return form.conditions


def _at_zero(formula: sympy.Expr) -> sympy.Expr:
    positive = {symbol: sympy.Dummy(positive=True) for symbol in formula.free_symbols - {VARIABLE}}
    # A power of u is positive by the conditions, which SymPy does not know.
    powers = {
        p: sympy.S.Zero for p in formula.atoms(sympy.Pow) if p.base == VARIABLE and _rises(p.exp)
    }
    value = formula.xreplace(powers).xreplace(positive).subs(VARIABLE, 0)
    return value.xreplace({dummy: symbol for symbol, dummy in positive.items()})


def _form(formula: sympy.Expr, front: sympy.Expr) -> _Form:
    """Return the conditions for front x formula to have a completely monotone derivative."""
    if not formula.has(VARIABLE):
        return _Form((), False)
    if formula.is_Add:
        forms = [_form(term, front) for term in formula.args]
        return _Form(sum((f.conditions for f in forms), ()), any(f.is_unbounded for f in forms))
    factor, rest = formula.as_independent(VARIABLE, as_Add=False)
    if factor != 1:
        return _form(rest, front * factor)
    if formula == VARIABLE:
        return _Form((_multiple(front),), True)
    if isinstance(formula, sympy.log):
        inner = _inner(formula.args[0])
        return inner._replace(conditions=(_multiple(front), *inner.conditions))
    if isinstance(formula, sympy.exp):
        return _Form((_multiple(-front), *_form(-formula.exp, sympy.S.One).conditions), False)
    if formula.is_Pow and not formula.exp.has(VARIABLE):
        inner, power = _inner(formula.base), formula.exp
        if not _rises(power):
            own = _multiple(-front), Parameter("minus a power", -power, POSITIVE)
            return _Form(own + inner.conditions, False)
        own = _multiple(front), Parameter("a power", power, _POWER)
        return inner._replace(conditions=own + inner.conditions)
    if formula.is_rational_function(VARIABLE) and (split := sympy.apart(formula, VARIABLE)).is_Add:
        return _form(split, front)
    raise InputError(f"{to_text(formula)} is none of the standard forms")


def _rises(power: sympy.Expr) -> bool:
    """Return whether a power is taken as positive, as one in symbols is unless a minus leads it."""
    return bool(power > 0 if power.is_number else power.as_coeff_Mul()[0] > 0)


def _multiple(value: sympy.Expr) -> Parameter:
    return Parameter("a multiple", value, POSITIVE)


def _inner(formula: sympy.Expr) -> _Form:
    form, start = _form(formula, sympy.S.One), _at_zero(formula)
    if start.has(sympy.zoo, sympy.nan):
        raise InputError(f"{to_text(formula)} is infinite at 0")
    at_zero = Parameter(f"{to_text(formula)} at u = 0", start, NON_NEGATIVE)
    return form._replace(conditions=(*form.conditions, at_zero))
