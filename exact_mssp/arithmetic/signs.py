"""Proves that a formula is not negative on a box, where each side of the box may be infinite."""

from collections.abc import Mapping

import sympy

from exact_mssp.arithmetic.enclosure import constant_at, enclose
from exact_mssp.arithmetic.growth import Corner, range_of_one_sign
from exact_mssp.arithmetic.precision import working_precision
from exact_mssp.arithmetic.quadrature import corners
from exact_mssp.errors import PrecisionError

Box = Mapping[sympy.Symbol, tuple[sympy.Expr, sympy.Expr]]

_MOST_HALVINGS = 24


def is_shown_positive(formula: sympy.Expr, box: Box) -> bool:
    """Return whether the formula is shown to be positive in the box, but for a set of volume 0."""
    box = {x: ends for x, ends in box.items() if formula.has(x)}
    if not box:
        return bool(formula.is_positive)
    if (formula.is_Mul or formula.is_Add) and all(is_shown_positive(x, box) for x in formula.args):
        return True
    base, exponent = formula.as_base_exp()
    if exponent != 1 and exponent.is_rational_function() and is_shown_positive(base, box):
        return True
    if not formula.is_rational_function(*box):
        return _sign(formula, box) == 1
    above, below = sympy.fraction(sympy.together(formula))
    constant, factors = sympy.factor_list(above * below)
    sign = sympy.sign(constant)
    for factor, power in factors:
        sign *= 1 if power % 2 == 0 else _polynomial_sign(factor, box)
    return bool(sign == 1)


def _polynomial_sign(irreducible: sympy.Expr, box: Box) -> int:
    if not (used := [x for x in box if irreducible.has(x)]):
        return 1 if irreducible.is_positive else -1 if irreducible.is_negative else 0
    # In x = (lower + upper t) / (1 + t), coefficients of one sign settle it.
    positive = {x: sympy.Dummy(positive=True) for x in used}
    if not any(box[x][0].is_infinite for x in used):
        at = {x: _inside(*box[x], t) for x, t in positive.items()}
        top = sympy.expand(sympy.numer(sympy.together(irreducible.xreplace(at))))
        if top.is_positive or top.is_negative:
            return 1 if top.is_positive else -1
    if len(used) > 1 or not sympy.Poly(irreducible, *used).domain.is_Numerical:
        return _sign(irreducible, {x: box[x] for x in used})
    lower, upper = box[used[0]]
    if any(lower < root < upper for root in sympy.real_roots(irreducible)):
        return 0
    middle = _inside(lower, upper, sympy.S.One) if lower.is_finite else min(upper, 1) - 1
    return int(sympy.sign(irreducible.subs(used[0], middle)))


def _inside(lower: sympy.Expr, upper: sympy.Expr, t: sympy.Expr) -> sympy.Expr:
    return lower + t if upper.is_infinite else (lower + upper * t) / (1 + t)


def _sign(formula: sympy.Expr, box: Box) -> int:
    """Return 1 or -1 if bounds show that sign in every corner of the box, and otherwise 0."""
    try:
        with working_precision(128):
            pieces = corners(formula, [(x, *ends) for x, ends in box.items()])
            signs = {_sign_in_corner(piece, ends) for piece, _, ends in pieces}
    except PrecisionError:
        return 0
    return signs.pop() if len(signs) == 1 else 0


def _sign_in_corner(formula: sympy.Expr, ends: Mapping[sympy.Symbol, sympy.Expr]) -> int:
    """Return the formula's sign throughout one corner, or 0 if none is shown.

    Close to the corner its growth shows the sign. For one variable, bisection does the rest.
    """
    constant = constant_at({})
    signs: set[int] = set()
    balls = {y: enclose(end) for y, end in ends.items()}
    for _ in range(_MOST_HALVINGS if len(ends) == 1 else 1):
        if sign := Corner(balls, constant).growth(formula).sign:
            return sign if signs <= {sign} else 0
        box = {y: end.union(end / 2) for y, end in balls.items()}
        if len(ends) > 1 or not (found := range_of_one_sign(formula, box, constant)):
            break
        signs.add(1 if found[0] > 0 else -1)
        balls = {y: end / 2 for y, end in balls.items()}
    return 0
