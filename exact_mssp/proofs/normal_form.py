"""Brings a formula into normal form, by rules that are valid throughout a region."""

import functools
import math
from collections.abc import Callable, Mapping

import sympy
from flint import fmpq
from sympy.core.function import AppliedUndef

from exact_mssp.arithmetic.ranges import outermost
from exact_mssp.arithmetic.safe_expressions import Special
from exact_mssp.arithmetic.symbolic import Exact
from exact_mssp.proofs import kernels, sums
from exact_mssp.proofs.algebra import NoProofError
from exact_mssp.proofs.forms import At, Form
from exact_mssp.proofs.regions import Region
from exact_mssp.terms.discrete import Indicator, Stirling

Values = Mapping[sympy.Symbol, Exact]

# So near an edge of their triangle, Stirling numbers are written as sums.
_STIRLING_EDGE = 2
_ROW = sympy.Dummy("t")


def normal_form(expression: sympy.Expr, region: Region, values: Values | None = None) -> Form:
    """Return the normal form of an expression, valid throughout the region.

    `values` gives symbols in terms of the region's. Any other symbol stands for itself.
    """
    return _Normaliser(region, values or {}).form(expression)


class _Normaliser:
    def __init__(self, region: Region, values: Values) -> None:
        self._region, self._values = region, values

    def form(self, expression: sympy.Expr) -> Form:
        if expression.is_Rational or expression.is_Symbol:
            if expression in self._values:
                return Form.of(self._values[expression])
            return Form.of(self._region.algebra.number(expression))
        if expression.is_Add:
            return Form.sum(map(self.form, expression.args))
        if expression.is_Mul:
            return self._product(expression)
        if expression.is_Pow:
            return self._power(expression)
        if isinstance(expression, At):
            inner, symbols, values, _ = expression.args
            changed = dict(zip(symbols, map(self._rational, values)))
            return normal_form(inner, self._region, {**self._values, **changed})
        if isinstance(expression, (sympy.Sum, sympy.Product)):
            return self._over_range(expression)
        if isinstance(expression, Indicator):
            return Form.of(int(self._holds(expression.args[0])))
        if isinstance(expression, sympy.Abs):
            return self._absolute(expression.args[0])
        if expression.func in _FUNCTIONS:
            arguments = map(self._rational, expression.args)
            return _FUNCTIONS[expression.func](self._region, *arguments)
        if isinstance(expression, (AppliedUndef, Special)) and self._varies(expression):
            return self._opaque(expression)
        return self._constant(expression)

    def _varies(self, expression: sympy.Expr) -> bool:
        varying = {*self._values, *self._region.counters, *self._region.unknown}
        return bool(expression.free_symbols & varying)

    def _opaque(self, call: sympy.Expr) -> Form:
        """Return the form of a call of a function such as V(n, k), of which nothing is known.

        Only that equal arguments give equal values is used.
        """
        value = call.func(*(self._region.algebra.expression(self._rational(x)) for x in call.args))
        return Form.of_kernel(value) if value.func == call.func else self.form(value)

    def _rational(self, expression: sympy.Expr) -> Exact:
        return self.form(expression).rational()

    def _constant(self, expression: sympy.Expr, exponent: int = 1) -> Form:
        """Return any other function of the parameters alone as a kernel, as it stands."""
        if self._varies(expression) or expression.has(sympy.nan, sympy.zoo):
            raise NoProofError
        if expression is sympy.pi:
            return Form.of_kernel(sympy.sqrt(sympy.pi), 2)
        if expression is sympy.EulerGamma:
            return Form.of(-1) * kernels.polygamma(0, fmpq(1), self._region)
        return Form.of_kernel(expression, exponent)

    def _product(self, product: sympy.Mul) -> Form:
        """Return the form of a product. Where an indicator is 0, the rest need have no value."""
        if any(isinstance(f, Indicator) and not self._holds(f.args[0]) for f in product.args):
            return Form.of(0)
        return Form.product(map(self.form, product.args))

    def _power(self, power: sympy.Pow) -> Form:
        base, exponent = power.args
        if power == sympy.pi**2:  # SymPy has written psi'(1) in terms of it.
            return Form.of(6) * kernels.polygamma(1, fmpq(1), self._region)
        if isinstance(base, (sympy.gamma, sympy.factorial)) and exponent.is_Integer:
            argument = self._rational(base.args[0]) + int(isinstance(base, sympy.factorial))
            return kernels.gamma(argument, self._region, int(exponent))
        if exponent.is_Rational and not exponent.is_Integer and base.is_positive:
            return self._constant(sympy.Pow(base, sympy.Rational(1, exponent.q)), exponent.p)
        return kernels.power(self.form(base), self._rational(exponent), self._region)

    def _absolute(self, inner: sympy.Expr) -> Form:
        region = self._region
        if inner.is_Mul:
            return Form.product(map(self._absolute, inner.args))
        if inner.is_Pow:
            return kernels.power(self._absolute(inner.base), self._rational(inner.exp), region)
        if isinstance(inner, Stirling) and region.sign_of(1 - inner.args[2]) == 1:
            return self.form(inner)
        value = self._rational(inner)
        if region.parts(value).rest == 0:
            return Form.of(-_least(region, value, -value))
        if region.has_counters(value) or not (
            sign := region.sign_of(region.algebra.expression(value))
        ):
            raise NoProofError
        return Form.of(sign * value)

    def _over_range(self, expression: sympy.Expr) -> Form:
        body, (index, first, last) = outermost(expression)

        def term(value: Exact, region: Region) -> Form:
            return normal_form(body, region, {**self._values, index: value})

        combine = sums.summed if isinstance(expression, sympy.Sum) else sums.multiplied
        end = None if last is sympy.oo else self._rational(last)
        return combine(
            sums.TermsOfASum(term, normal_form), self._rational(first), end, self._region
        )

    def _holds(self, condition: sympy.Basic) -> bool:
        if isinstance(condition, (sympy.And, sympy.Or)):
            combine = all if isinstance(condition, sympy.And) else any
            return combine(map(self._holds, condition.args))
        if isinstance(condition, sympy.Not):
            return not self._holds(condition.args[0])
        if not isinstance(condition, sympy.Rel):
            raise NoProofError
        gap, region = self._rational(condition.lhs) - self._rational(condition.rhs), self._region
        if region.has_counters(region.parts(gap).rest):
            gap = _sign(gap, region)
        if condition.rel_op in ("==", "!="):
            return region.is_zero(gap) == (condition.rel_op == "==")
        if condition.rel_op in (">=", "<"):
            return region.is_nonnegative(gap) == (condition.rel_op == ">=")
        return region.is_nonnegative(-gap) == (condition.rel_op == "<=")


def _sign(product: Exact, region: Region) -> Exact:
    """Return the sign of a product of linear factors, throughout the region."""
    constant, factors = region.algebra.factors(product)
    sign = fmpq(1 if constant > 0 else -1)
    for factor, exponent in factors:
        if exponent < 0:
            raise NoProofError
        if region.is_zero(factor):
            return fmpq(0)
        sign *= 1 if region.is_nonnegative(factor) else (-1) ** exponent
    return sign


def _least(region: Region, *values: Exact) -> Exact:
    return functools.reduce(lambda a, b: a if region.is_nonnegative(b - a) else b, values)


def _order(value: Exact, region: Region) -> int:
    if (order := region.algebra.integer(value)) is None or order < 0:
        raise NoProofError
    return order


def _harmonic(region: Region, count: Exact, power: Exact = fmpq(1)) -> Form:  # noqa: B008
    order = _order(power - 1, region)
    start = Form.of(-1) * kernels.polygamma(order, fmpq(1), region)
    scale = Form.of(fmpq((-1) ** order, math.factorial(order)))
    return scale * (kernels.polygamma(order, count + 1, region) + start)


def _beta(region: Region, first: Exact, second: Exact) -> Form:
    above = kernels.gamma(first, region) * kernels.gamma(second, region)
    return above * kernels.gamma(first + second, region, -1)


def _stirling(region: Region, size: Exact, blocks: Exact, discount: Exact) -> Form:
    """Return the normal form of a Stirling number.

    Lah numbers, and those near an edge of the triangle, are written without the symbol.
    """
    algebra = region.algebra
    if not (region.parts(size).is_whole and region.parts(blocks).is_whole):
        raise NoProofError
    if not (region.is_nonnegative(blocks) and region.is_nonnegative(size - blocks)):
        return Form.of(0)
    if blocks == 0 or size == blocks:
        return Form.of(int(region.is_zero(size - blocks)))
    n, k, sigma, repeats = map(algebra.expression, (size, blocks, discount, size - blocks))
    if sigma == -1 and region.is_nonnegative(blocks - 1):
        value = sympy.binomial(n - 1, k - 1, evaluate=False) / sympy.factorial(k, evaluate=False)
        return normal_form(value, region) * kernels.gamma(size + 1, region)
    if k.is_Integer and k <= _STIRLING_EDGE:  # Block k starts after t observations.
        stays = sympy.RisingFactorial(_ROW + 1 - k * sigma, n - 1 - _ROW)
        term, first = Stirling(_ROW, k - 1, sigma) * stays, k - 1
    elif repeats.is_Integer and repeats <= _STIRLING_EDGE:  # The last repeat comes after t.
        seen = _ROW + 1 - repeats
        term, first = (_ROW - seen * sigma) * Stirling(_ROW, seen, sigma), repeats
    else:
        return kernels.stirling(size, blocks, discount, region)
    return normal_form(sympy.Sum(term, (_ROW, first, n - 1)), region)


_FUNCTIONS: dict[type, Callable[..., Form]] = {
    sympy.gamma: lambda region, x: kernels.gamma(x, region),
    sympy.factorial: lambda region, x: kernels.gamma(x + 1, region),
    sympy.RisingFactorial: lambda region, x, n: kernels.rising(x, n, region),
    sympy.FallingFactorial: lambda region, x, n: kernels.rising(x - n + 1, n, region),
    sympy.binomial: lambda region, n, k: kernels.binomial(n, k, region),
    sympy.beta: _beta,
    sympy.polygamma: lambda region, r, x: kernels.polygamma(_order(r, region), x, region),
    sympy.harmonic: _harmonic,
    sympy.Min: lambda region, *values: Form.of(_least(region, *values)),
    sympy.Max: lambda region, *values: Form.of(-_least(region, *(-v for v in values))),
    Stirling: _stirling,
}
