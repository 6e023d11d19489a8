"""Balls around the Taylor coefficients, of degrees one and two, of a SymPy expression."""

import functools
import itertools
from collections.abc import Sequence

import sympy
from flint import acb, arb, ctx

from exact_mssp.arithmetic.enclosure import Known, enclose
from exact_mssp.arithmetic.integrands import compile_integrand
from exact_mssp.arithmetic.precision import working_precision

Monomial = tuple[sympy.Symbol, ...]

# The radius of the circle in Cauchy's estimate, for a parameter of size 1.
_RADIUS = 2**-12


def taylor_coefficients(value: sympy.Expr, symbols: Monomial, known: Known) -> dict[Monomial, arb]:
    """Return a ball around each Taylor coefficient of degree one or two in the symbols.

    `known` gives each symbol a ball, and the coefficients hold throughout those balls.
    """
    if hasattr(value, "on_complex_balls"):
        return _by_differences(value, symbols, known)
    return {monomial: enclose(c, known) for monomial, c in _formulas(value, symbols).items()}


@functools.lru_cache(maxsize=1000)
def _formulas(value: sympy.Expr, symbols: Monomial) -> dict[Monomial, sympy.Expr]:
    """Return the Taylor coefficients as formulas, differentiating an integral under its sign."""
    formula = value.replace(lambda x: hasattr(x, "for_quadrature"), lambda x: x.for_quadrature())
    slopes = {(x,): formula.diff(x) for x in symbols}
    pairs = itertools.combinations_with_replacement(symbols, 2)
    return {**slopes, **{(x, y): slopes[x,].diff(y) / (2 if x == y else 1) for x, y in pairs}}


def _by_differences(value: sympy.Expr, symbols: Monomial, known: Known) -> dict[Monomial, arb]:
    """Return the coefficients by central differences, where the derivatives have no formula.

    If the series is analytic and at most M within a distance R, its coefficient of degree k is at
    most M / R^k (Cauchy). That bounds the error of a difference, and the change across the balls.
    """
    centre = {symbol: enclose(symbol, known) for symbol in value.free_symbols}
    spread = sum(centre[symbol].rad() for symbol in symbols)
    radius = _RADIUS * min(abs(centre[x].mid()) if centre[x] > 1e-9 else arb(1) for x in symbols)
    step = radius / 2 ** (ctx.prec // 2)
    centre |= {symbol: centre[symbol].mid() for symbol in symbols}
    # An integrand takes the logarithms of its variables, which here are the shifts.
    shifts = [sympy.Dummy() for _ in symbols]
    shifted = value.xreplace({x: x + sympy.log(shift) for x, shift in zip(symbols, shifts)})

    with working_precision(2 * ctx.prec + 40):
        function = compile_integrand(shifted, shifts, lambda part: enclose(part, centre))
        reach = arb(0, (2 * radius + spread).upper())
        largest = function([acb(reach, reach)] * len(symbols), True).abs_upper()
        error = arb(0, (largest * (2 * (step / radius) ** 2 + spread / radius)).upper())
        middle = function([acb(0)] * len(symbols), False).real

        @functools.cache
        def along(*moved: sympy.Symbol) -> Sequence[arb]:
            ahead, behind = (
                function([acb(h if x in moved else 0) for x in symbols], False).real
                for h in (step, -step)
            )
            slope, bend = (
                (ahead - behind) / (2 * step),
                (ahead + behind - 2 * middle) / (2 * step**2),
            )
            return slope + error / radius, bend + error / radius**2

        found: dict[Monomial, arb] = {}
        for x in symbols:
            found[x,], found[x, x] = along(x)
        for x, y in itertools.combinations(symbols, 2):
            found[x, y] = along(x, y)[1] - found[x, x] - found[y, y]
        return found
