"""Turns an integrand into a function of complex balls, which is what Arb's quadrature needs.

Each variable is given by its logarithm, so that its powers have no branch cut.
"""

import functools
import operator
from collections.abc import Callable, Sequence

import sympy
from flint import acb, arb

from exact_mssp.arithmetic.functions import COMPLEX_FUNCTIONS
from exact_mssp.errors import PrecisionError

# It takes the logarithms, and whether it must be NaN where it is not analytic.
Integrand = Callable[[Sequence[acb], bool], acb]


def compile_integrand(
    formula: sympy.Expr, variables: Sequence[sympy.Symbol], constant: Callable[[sympy.Expr], arb]
) -> Integrand:
    """Return the formula as a function of complex balls, the logarithms of its variables.

    `constant` encloses a formula that has none of the variables.
    """

    def build(part: sympy.Expr) -> Integrand:
        if part.free_symbols.isdisjoint(variables):
            value = acb(constant(part))
            return lambda logs, analytic: value
        if isinstance(part, sympy.log) and part.args[0] in variables:
            index = variables.index(part.args[0])
            return lambda logs, analytic: logs[index]
        if part.is_Add:
            return _combined(operator.add, [*map(build, part.args)])
        if part.is_Mul or logarithm(part) is not None:
            return product(sympy.Mul.make_args(part))
        if part.is_Pow:
            return _power(build(part.base), part.exp, build(part.exp))
        if hasattr(part, "near_zero") and part.args[1] in variables and part.args[0].is_positive:
            return build(part.near_zero())
        function = COMPLEX_FUNCTIONS.get(part.func, getattr(part, "on_complex_balls", None))
        if function is None or (part.func in (sympy.Max, sympy.Min) and len(part.args) > 2):
            raise PrecisionError(f"an integral of {part.func.__name__} cannot be bounded")
        arguments = [*map(build, part.args)]
        return lambda logs, analytic: function(*(f(logs, analytic) for f in arguments), analytic)

    def logarithm(factor: sympy.Expr) -> sympy.Expr | None:
        base, exponent = factor.as_base_exp()
        if base in variables:
            return exponent * sympy.log(base)
        return exponent if base == sympy.E and factor.has(*variables) else None

    def product(factors: Sequence[sympy.Expr]) -> Integrand:
        # One exponential of a sum is quicker than several, and gives a tighter ball.
        exponents = [x for x in map(logarithm, factors) if x is not None]
        parts = [build(factor) for factor in factors if logarithm(factor) is None]
        if exponents:
            total = sympy.Add(*exponents)
            exponent = build(total)
            is_elementary = all(f.func == sympy.log for f in total.atoms(sympy.Function))
            if len(variables) == 1 and total.is_Add and is_elementary:
                exponent = _by_mean_value(exponent, functools.cache(lambda: slope_of(total)))
            parts.append(lambda logs, analytic: exponent(logs, analytic).exp())
        return _combined(operator.mul, parts)

    def slope_of(part: sympy.Expr) -> Integrand:
        return build(sympy.expand_mul(variables[0] * part.diff(*variables)))

    return build(formula)


def _combined(operation: Callable[[acb, acb], acb], parts: list[Integrand]) -> Integrand:
    if len(parts) == 1:
        return parts[0]
    return lambda logs, analytic: functools.reduce(operation, [f(logs, analytic) for f in parts])


def _by_mean_value(function: Integrand, slope: Callable[[], Integrand]) -> Integrand:
    """Return the function with its wide balls narrowed by the mean value theorem.

    At a sharp peak the terms of an exponent nearly cancel, and so do their changes.
    """

    def value(logs: Sequence[acb], analytic: bool) -> acb:
        (ball,), plain = logs, function(logs, analytic)
        if not plain.is_finite() or plain.rad() < 4:
            return plain
        centred = function([ball.mid()], True) + slope()(logs, True) * (ball - ball.mid())
        return centred if centred.is_finite() and centred.rad() < plain.rad() else plain

    return value


def _power(base: Integrand, exponent: sympy.Expr, power: Integrand) -> Integrand:
    if exponent.is_Integer and abs(exponent) <= 4:
        whole = int(exponent)
        if whole < 0:
            return lambda logs, analytic: (1 / base(logs, analytic)) ** -whole
        return lambda logs, analytic: base(logs, analytic) ** whole

    def value(logs: Sequence[acb], analytic: bool) -> acb:
        below, above = base(logs, analytic), power(logs, analytic)
        if below.contains(0):
            # Where it is bounded though not analytic, as a root is at 0, a bound lets Arb bisect.
            if above.imag.is_zero() and above.real > 0 and (exponent.is_Integer or not analytic):
                size = (below.abs_upper() ** above.real).upper()
                return acb(arb(0, size), arb(0, size))
            return acb(arb.nan())
        if exponent.is_Integer and below.real > 0:  # Repeated squaring would widen the ball.
            return (above * below.log()).exp()
        return below.pow(above, analytic=analytic and not exponent.is_Integer)

    return value
