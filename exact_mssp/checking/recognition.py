"""Finds the model's own special functions in a formula that writes them out, as they print."""

import sympy

from exact_mssp.arithmetic.safe_expressions import Special, unguarded
from exact_mssp.arithmetic.special import Hypergeometric


def with_known_functions(formula: sympy.Expr, expected: sympy.Expr) -> sympy.Expr:
    """Return the formula, with each integral that `expected` also has written in its terms.

    The model's own functions have quicker methods than quadrature, or need none if both sides are
    then alike.
    """
    known = [(integral, integral) for integral in unguarded(expected).atoms(sympy.Integral)]
    for function in expected.atoms(Special):
        if hasattr(function, "for_quadrature") and isinstance(function.formula(), sympy.Integral):
            known.append((function.formula(), function))
    replacements = {}
    if known:  # Beside an integral, a series too must be alike for the quadrature to be spared.
        written = {
            x.formula(): x
            for x in expected.atoms(Special)
            if type(x).formula is not Special.formula
        }
        replacements = {x: own for x, own in written.items() if isinstance(x, Hypergeometric)}
    for integral in formula.atoms(sympy.Integral):
        for spelled, function in known:
            if (ratio := _constant_ratio(integral, spelled)) is not None:
                replacements[integral] = ratio * function
    return formula.xreplace(replacements)


def _constant_ratio(integral: sympy.Integral, other: sympy.Integral) -> sympy.Expr | None:
    if len(integral.limits) != len(other.limits):
        return None
    variables = [sympy.Dummy(positive=True) for _ in other.limits]
    first, second = (x.xreplace(dict(zip(x.variables, variables))) for x in (integral, other))
    if first.limits != second.limits:
        return None
    ratio = sympy.powsimp(_spelled_alike(first.function) / _spelled_alike(second.function))
    ratio = ratio.replace(lambda x: x.is_Pow or isinstance(x, sympy.exp), _with_plain_exponent)
    return None if ratio.has(*variables) else ratio


def _spelled_alike(function: sympy.Expr) -> sympy.Expr:
    """Return the function with each sum in one standard form.

    The parser multiplies a number into a bracket, where the package may have left it outside.
    """
    return function.replace(
        lambda part: part.is_Add, lambda total: sympy.factor_terms(sympy.expand_mul(total))
    )


def _with_plain_exponent(power: sympy.Expr) -> sympy.Expr:
    base, exponent = power.as_base_exp()
    return base ** sympy.expand_mul(exponent)
