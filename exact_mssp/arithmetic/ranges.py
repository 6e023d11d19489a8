"""Takes a sum or a product over several ranges apart, one range at a time."""

import sympy


def outermost(operator: sympy.Expr) -> tuple[sympy.Expr, sympy.Tuple]:
    """Return the body of a sum or a product, with any inner ranges, and its outermost range."""
    *inner, outer = operator.limits
    return (operator.func(operator.function, *inner) if inner else operator.function), outer
