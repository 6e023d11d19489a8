"""Judges a claim that one value is 0 exactly when another is."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import sympy
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.safe_expressions import unguarded
from exact_mssp.checking.comparison import value_at
from exact_mssp.checking.order import compare_order
from exact_mssp.checking.verdict import Verdict
from exact_mssp.printing.expressions import to_text
from exact_mssp.statements.space import Space


def compare_zeros(
    left: sympy.Expr, right: sympy.Expr, nonzero: Sequence[sympy.Expr], space: Space
) -> Verdict:
    """Return the verdict on the claim that `left` is 0 exactly when `right` is.

    It is proved if they have the same factors, but for those that are given to be `nonzero`.
    """
    known = {x for each in nonzero for x in _factors(each)}
    apart = (_factors(left) ^ _factors(right)) - known
    if all(_is_never_zero(factor, space) for factor in apart):
        return Verdict("proved", "the two equations have the same factors")
    for point in itertools.chain(space.small_points(5), space.edge_points()):
        point = point | space.opaque_values(sympy.Tuple(left, right), point, 0)
        first, second = (value_at(side, point) for side in (left, right))
        if first.is_Rational + second.is_Rational and {first.is_zero, second.is_zero} == {
            True,
            False,
        }:
            if sympy.Tuple(first, second).has(sympy.nan, sympy.zoo):
                continue
            which = "first" if first.is_zero else "second"
            place = ", ".join(f"{to_text(x)} = {to_text(value)}" for x, value in point.items())
            return Verdict(
                "refuted", f"only the {which} equation holds{f' at {place}' * bool(place)}"
            )
    return Verdict("undecided", "the two equations were not shown to hold together")


def _is_never_zero(factor: sympy.Expr, space: Space) -> bool:
    """Return whether the factor is proved to be positive, or negative, on the whole domain.

    An unknown chance may be 0 or 1, so a factor with one may vanish.
    """
    verdicts = (compare_order(factor, sign, sympy.S.Zero, space) for sign in "><")
    return not factor.atoms(AppliedUndef) and any(x.status == "proved" for x in verdicts)


def _factors(value: sympy.Expr) -> set[sympy.Expr]:
    """Return the factors of the value's numerator that are not constant; for 0, that is 0."""
    numerator = sympy.factor(sympy.numer(sympy.together(unguarded(value))))
    found = set()
    for base, power in (factor.as_base_exp() for factor in sympy.Mul.make_args(numerator)):
        if not power.is_Integer:
            found |= _factors(base)
        elif not (base.is_number and base.is_zero is False):
            found.add(-base if base.could_extract_minus_sign() else base)
    return found
