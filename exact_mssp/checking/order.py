"""Judges an inequality on the whole domain: look for a witness, and then for a proof."""

import itertools

import sympy

from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.arithmetic.safe_expressions import unguarded
from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.checking.comparison import is_transcendental, points_near_zeros, value_at
from exact_mssp.checking.identity import proved_sign
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import PrecisionError
from exact_mssp.printing.expressions import to_text
from exact_mssp.statements.space import Point, Space
from exact_mssp.terms.rewriting import without_gamma_ratios

_DIGITS_SHOWN, _FAR_POINTS = 15, 20


def compare_order(left: sympy.Expr, sign: str, right: sympy.Expr, space: Space) -> Verdict:
    is_strict, sides = "=" not in sign, sympy.Tuple(unguarded(left), unguarded(right))
    gap = sides[1] - sides[0] if "<" in sign else sides[0] - sides[1]
    gap = unguarded(readable(without_gamma_ratios(gap)))
    is_shown = not is_transcendental(gap) and _is_shown(gap, is_strict, space)
    many = (
        space.edge_points(),
        space.small_points(20),
        space.extreme_points(10),
        space.generic_points(5),
        space.far_points(_FAR_POINTS),
        points_near_zeros([gap], space),
    )
    tried = 0
    for point in itertools.chain(space.small_points(1), *([] if is_shown else many)):
        point = point | space.opaque_values(sides, point, tried)
        try:
            values = [value_at(side, point) for side in sides]
        except PrecisionError:  # Far out, a power may be too large to write down.
            continue
        if sympy.Tuple(*values).has(sympy.nan, sympy.zoo):
            continue
        if (direction := _sign_at(gap, point)) is None:
            return Verdict("undecided", "the two sides could not be told apart at a point", left)
        if direction < 0 or (direction == 0 and is_strict):
            shown = [to_digits(x, _DIGITS_SHOWN) if is_transcendental(x) else x for x in values]
            reason = f"the left side is not {sign} the right side, which is {to_text(shown[1])}"
            return Verdict(
                "refuted", reason, left, {to_text(x): y for x, y in point.items()}, shown[0]
            )
        tried += 1
    if not tried:
        return Verdict("undecided", "no point was found at which both sides have a value", left)
    if is_shown:
        return Verdict("proved", "an inequality on the whole domain", left)
    return Verdict("agrees", f"true at {tried} point(s), which is not a proof", left)


def _sign_at(gap: sympy.Expr, point: Point) -> int | None:
    value = value_at(gap, point)
    try:
        return int(sympy.sign(value if value.is_Rational else to_digits(value, 3)))
    except (PrecisionError, TypeError):
        return None


def _is_shown(gap: sympy.Expr, is_strict: bool, space: Space) -> bool:
    """Return whether the gap is proved to be non-negative, or positive if `is_strict`.

    Its sign settles the inside of the domain. A strict inequality needs the sign of each factor,
    and on each edge too.
    """
    if gap.has(sympy.zoo, sympy.nan):
        return True  # It has no value on this edge.
    if (sign := proved_sign(gap, space)) != 1 or not is_strict:
        return sign == 1 or (sign == 0 and not is_strict)
    factors = (factor.as_base_exp() for factor in sympy.Mul.make_args(gap))
    if not all(proved_sign(base, space) for base, power in factors if power > 0):
        return False
    edges = ({symbol: end} for symbol in gap.free_symbols for end in space.included_ends(symbol))
    return all(_is_shown(_on(gap, edge), True, space.on_edge(edge)) for edge in edges)


def _on(gap: sympy.Expr, edge: Point) -> sympy.Expr:
    value = gap.xreplace(edge)
    return value if value.has(sympy.zoo, sympy.nan) else unguarded(readable(value))
