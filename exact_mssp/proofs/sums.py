"""The normal forms of sums and products over a range.

A sum is closed by partial fractions or by telescoping if it can be, and is otherwise a kernel.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import sympy
from flint import fmpq

from exact_mssp.arithmetic.rationals import from_fmpq
from exact_mssp.arithmetic.symbolic import Exact
from exact_mssp.proofs import kernels
from exact_mssp.proofs.algebra import NoProofError, Telescoping
from exact_mssp.proofs.forms import At, Form, Kernels, kernel_product
from exact_mssp.proofs.regions import Range, Region, UndeterminedError
from exact_mssp.proofs.telescoping import certificate

_MOST_CUTS = 12


class TermsOfASum(NamedTuple):
    """Gives the terms of a sum or a product in normal form.

    `at(value, region)` is the term for one value of the index; `normal_form` reads any other.
    """

    at: Callable[[Exact, Region], Form]
    normal_form: Callable[[sympy.Expr, Region], Form]


@functools.cache
def index_at_depth(depth: int) -> sympy.Symbol:
    """Return the index for sums at this depth: equal sums are one kernel only with one index."""
    return sympy.Dummy(f"j{depth}")


def summed(terms: TermsOfASum, first: Exact, last: Exact | None, region: Region) -> Form:
    return _over_range(terms, first, last, region, Form.sum, _whole_sum)


def multiplied(terms: TermsOfASum, first: Exact, last: Exact | None, region: Region) -> Form:
    return _over_range(terms, first, last, region, Form.product, _whole_product)


def _over_range(
    terms: TermsOfASum,
    first: Exact,
    last: Exact | None,
    region: Region,
    combine: Callable[..., Form],
    whole: Callable[[TermsOfASum, Region, Region], Form],
) -> Form:
    """Return the normal form of a sum or a product over a range.

    The range is cut wherever the terms change their form. One that runs backwards is empty.
    """
    if not all(region.parts(end).is_whole for end in (first, last) if end is not None):
        raise NoProofError
    index, forms, ranges = index_at_depth(len(region.ranges)), [], [(first, last)]
    for _ in range(2 * _MOST_CUTS):
        first, last = ranges.pop()
        count = None if last is None else region.algebra.integer(last - first + 1)
        if count is not None:
            if count > kernels.LONGEST_WRITTEN_OUT:
                raise NoProofError
            forms += [terms.at(first + i, region) for i in range(count)]
        elif last is None or region.is_nonnegative(last - first):
            try:
                forms.append(whole(terms, region, region.within(Range(index, first, last))))
            except UndeterminedError as error:
                if index not in error.slopes:
                    raise
                cut = _cut(error, Range(index, first, last), region)
                ranges += [(first, cut - 1), (cut, last)]
        if not ranges:
            return combine(forms)
    raise NoProofError


def _cut(error: UndeterminedError, indices: Range, region: Region) -> Exact:
    """Return where the second of two parts of a range starts, neither of them empty."""
    algebra, (index, first, last) = region.algebra, indices
    others = {symbol: slope for symbol, slope in error.slopes.items() if symbol != index}
    rest = algebra.sum(s * algebra.number(symbol) for symbol, s in others.items()) + error.constant
    slope = error.slopes[index]
    if abs(slope) == 1:
        cut = -rest if slope > 0 else rest + 1
    elif last is None or algebra.constant(slope * first + rest) is not None:
        cut = first + 1
    else:
        region.is_nonnegative(slope * first + rest)
        region.is_nonnegative(slope * last + rest)
        cut = last
    is_inside = region.is_nonnegative(cut - first - 1)
    if not is_inside or (last is not None and not region.is_nonnegative(last - cut)):
        raise NoProofError
    return cut


def _whole_product(terms: TermsOfASum, region: Region, inner: Region) -> Form:
    """Return an uncut product: each factor a j + b gives a power of a and a rising factorial."""
    algebra, (index, first, last) = region.algebra, inner.ranges[-1]
    term = terms.at(algebra.number(index), inner)
    if last is None:
        raise NoProofError
    if not term.terms:
        return term
    (found, fixed), count = term.only_term(), last - first + 1
    if any(index in kernel.free_symbols for kernel, _ in found):
        raise NoProofError
    result = Form.of(1)
    for factor, exponent in algebra.factors(fixed)[1]:
        if index in algebra.symbols(factor):
            offset, slope = _linear_coefficients(factor, index, region)
            fixed = fixed / (factor / slope) ** exponent
            result *= kernels.rising(first + offset / slope, count, region).power(exponent, region)
    return result * kernels.power(Form({found: fixed}), count, region)


def _linear_coefficients(factor: Exact, index: sympy.Symbol, region: Region) -> list[Exact]:
    coefficients = region.algebra.coefficients(factor, index)
    if len(coefficients) != 2:
        raise NoProofError
    region.require_nonzero(coefficients[1])
    return coefficients


def _whole_sum(terms: TermsOfASum, region: Region, inner: Region) -> Form:
    algebra, index = region.algebra, inner.ranges[-1].index
    parts = []
    for found, coefficient in terms.at(algebra.number(index), inner).terms.items():
        moving = frozenset(power for power in found if index in power[0].free_symbols)
        if inner.ranges[-1].last is None and not _falls_faster(moving, coefficient, 1, inner):
            raise NoProofError
        total = Form.of(0)
        if not moving:
            total, coefficient = _partial_fractions(coefficient, region, inner)
        if coefficient != 0:
            total += _sum_of_term(moving, coefficient, terms, region, inner)
        parts.append(total * terms.normal_form(kernel_product(found - moving), region))
    return Form.sum(parts)


def _partial_fractions(fraction: Exact, region: Region, inner: Region) -> tuple[Form, Exact]:
    """Return the sum of each part A / (j + r)^e, by polygamma functions, and what is left."""
    algebra, (index, first, last) = region.algebra, inner.ranges[-1]
    for factor, exponent in algebra.factors(fraction)[1]:
        if exponent < 0 and len(algebra.coefficients(factor, index)) == 2:
            break
    else:
        return Form.of(0), fraction
    offset, slope = _linear_coefficients(factor, index, region)
    root, order = offset / slope, -exponent - 1
    distance = algebra.number(index) + root
    weight = algebra.substituted(fraction / distance**exponent, index, -root)
    region.require_nonzero(algebra.denominator(weight))
    scale = weight * fmpq((-1) ** order, math.factorial(order))
    # In a convergent series, the logarithms that the far ends would give cancel.
    ends = [(first + root, -scale)] + ([] if last is None else [(last + 1 + root, scale)])
    if last is not None and inner.parts(distance).is_whole and not inner.is_nonnegative(distance):
        ends = [(1 - end, sign * (-1) ** order) for end, sign in ends]
    part = Form.sum(Form.of(sign) * kernels.polygamma(order, end, region) for end, sign in ends)
    others, rest = _partial_fractions(fraction - weight * distance**exponent, region, inner)
    return part + others, rest


def _sum_of_term(
    moving: Kernels, coefficient: Exact, terms: TermsOfASum, region: Region, inner: Region
) -> Form:
    algebra, (index, first, last) = region.algebra, inner.ranges[-1]
    shape = kernel_product(moving)

    def at(factor: Exact, place: Exact) -> Form:
        value = At.of(algebra.expression(factor) * shape, {index: algebra.expression(place)})
        return terms.normal_form(value, region)

    ratio = step_ratio(shape, index, inner, terms.normal_form)
    found = None if ratio is None else certificate(ratio, [coefficient], index, algebra)
    if found is not None:
        inner.require_nonzero(algebra.denominator(found.factor))
        term, factor = (algebra.expression(x) for x in (coefficient, found.factor / coefficient))
        algebra.telescopings.append(Telescoping(term * shape, index, factor, [sympy.S.One]))
        if last is not None:
            return at(found.factor + coefficient, last) + at(-found.factor, first)
        if _falls_faster(moving, found.factor, 0, inner):
            return at(-found.factor, first)
    factors = algebra.factors(coefficient)[1]
    own = algebra.product(f**e for f, e in factors if index in algebra.symbols(f))
    ends = algebra.expression(first), sympy.oo if last is None else algebra.expression(last)
    kernel = sympy.Sum(algebra.expression(own) * shape, (index, *ends))
    return Form.of(coefficient / own) * Form.of_kernel(kernel)


def step_ratio(
    term: sympy.Expr,
    symbol: sympy.Symbol,
    region: Region,
    normal_form: Callable[[sympy.Expr, Region], Form],
) -> Exact | None:
    """Return term(symbol + 1) / term(symbol), if that is a rational function."""
    if term.has(sympy.Sum):
        return None
    try:
        before, after = (
            normal_form(At.of(term, {symbol: symbol + step}), region.formal()).only_term()
            for step in (0, 1)
        )
    except NoProofError:
        return None
    return after[1] / before[1] if after[0] == before[0] else None


def _falls_faster(moving: Kernels, factor: Exact, than: int, region: Region) -> bool:
    """Return whether Stirling's formula shows the term to be of smaller order than 1 / j^than."""
    algebra, index = region.algebra, region.ranges[-1].index
    below = algebra.denominator(factor)
    above, divisor = (algebra.coefficients(part, index) for part in (factor * below, below))
    region.require_nonzero(divisor[-1])
    order, factorials, base = sympy.Integer(len(above) - len(divisor) + than), 0, sympy.S.One
    for kernel, exponent in moving:
        slope = sympy.cancel(kernel.args[0].diff(index)) if isinstance(kernel, sympy.gamma) else 0
        if slope in (1, -1):  # Gamma(-x) is as large as 1 / Gamma(1 + x).
            order += exponent * (kernel.args[0] - slope * index - (1 if slope == -1 else 0))
            factorials += exponent * slope
        elif kernel.is_Pow and kernel.exp == index and kernel.base.is_Rational:
            base *= abs(kernel.base) ** exponent
        else:
            return False
    if factorials or base != 1:
        return bool(factorials < 0 if factorials else base < 1)
    linear = algebra.number(order)
    rest = region.parts(linear).rest
    least = region.least(rest - linear)
    if least is None or region.has_counters(rest):
        return False
    return region.sign_of(from_fmpq(least) - algebra.expression(rest)) == 1
