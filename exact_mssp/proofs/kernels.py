"""The normal forms of powers, of Gamma and its relatives, and of Stirling numbers."""

import math

import sympy
from flint import fmpq

from exact_mssp.arithmetic.rationals import from_fmpq
from exact_mssp.arithmetic.symbolic import Exact
from exact_mssp.proofs.algebra import NoProofError
from exact_mssp.proofs.forms import Form
from exact_mssp.proofs.regions import Region
from exact_mssp.terms.discrete import Stirling

LONGEST_WRITTEN_OUT = 300
_MINUS_ONE = Form.of(-1)


def power(base: Form, exponent: Exact, region: Region) -> Form:
    algebra, parts = region.algebra, region.parts(exponent)
    if (whole := algebra.integer(exponent)) is not None:
        return base.power(_short(whole), region)
    if not parts.is_whole:
        raise NoProofError
    if not base.terms:
        if not region.is_nonnegative(exponent):
            raise NoProofError
        return Form.of(int(region.is_zero(exponent)))
    base.power(-1, region)  # It must have no zero.
    kernels, coefficient = base.only_term()
    constant, factors = algebra.factors(coefficient)
    bases = [
        *kernels,
        *sympy.factorrat(from_fmpq(constant), limit=10_000).items(),
        *((algebra.expression(factor), times) for factor, times in factors),
    ]
    return base.power(int(parts.constant.p), region) * Form.product(
        Form.of_kernel(sympy.Pow(each, counter, evaluate=False), times * int(slope.p))
        for each, times in bases
        for counter, slope in parts.slopes.items()
        if each != 1
    )


def gamma(argument: Exact, region: Region, exponent: int = 1) -> Form:
    """Return the normal form of Gamma(argument)^exponent. At a pole, 1 / Gamma is 0."""
    algebra = region.algebra
    if region.parts(argument).is_whole and not region.is_nonnegative(argument - 1):
        if exponent > 0:
            raise NoProofError
        return Form.of(0)
    start, steps = _start_and_steps(argument, region)
    slopes = region.parts(start).slopes
    if slopes and _is_reflected(start, region):
        # Gamma(x) Gamma(1 - x) only changes its sign when x moves by 1.
        moved = algebra.sum(slope * algebra.number(s) for s, slope in slopes.items())
        kernel = gamma(start - moved, region) * gamma(1 - start + moved, region)
        kernel = kernel * gamma(1 - start, region, -1) * power(_MINUS_ONE, moved, region)
    elif start == 1:
        kernel = Form.of(1)
    else:
        # SymPy has written Gamma(1/2) in a formula as a root of pi, so the kernel must be that too.
        kernel = Form.of_kernel(
            sympy.gamma(algebra.expression(start), evaluate=start == fmpq(1, 2))
        )
    return (kernel * _progression(start, steps, region)).power(exponent, region)


def _is_reflected(argument: Exact, region: Region) -> bool:
    """Return whether Gamma(x) is to be written by Gamma(1 - x), as x has a leading minus."""
    parts = region.parts(argument)
    if parts.is_whole or not parts.has_whole_slopes or region.has_counters(parts.rest):
        return False
    if parts.rest == 0:
        return bool(parts.slopes[min(parts.slopes, key=sympy.default_sort_key)] < 0)
    return bool(region.algebra.factors(parts.rest)[0] < 0)


def _start_and_steps(argument: Exact, region: Region) -> tuple[Exact, int]:
    """Return the argument as a start and whole steps from it, with no pole of Gamma at either."""
    algebra, parts = region.algebra, region.parts(argument)
    lowest: fmpq | None = parts.constant
    if parts.rest != 0:
        # An argument that depends on a parameter is a pole only for some values of it.
        above, below = algebra.fraction(parts.rest)
        whole_part = algebra.polynomial_element(above // below)
        if region.has_counters(algebra.denominator(parts.rest)):
            raise NoProofError
        if _without_parameters(whole_part, region) != 0:
            raise NoProofError
        region.require_nonzero(parts.rest)
    elif parts.is_whole or not parts.has_whole_slopes:
        if not region.is_nonnegative(argument) or region.is_zero(argument):
            raise NoProofError
        lowest = region.least(argument)
    if lowest is None:
        raise NoProofError
    steps = int(lowest.ceil()) - 1
    return argument - steps, steps


def _without_parameters(polynomial: Exact, region: Region) -> Exact:
    for symbol in region.algebra.symbols(polynomial) - region.counters:
        polynomial = region.algebra.substituted(polynomial, symbol, fmpq(0))
    return polynomial


def _progression(start: Exact, count: int, region: Region) -> Form:
    if _short(count) < 0:
        return _progression(start + count, -count, region).power(-1, region)
    return Form.of(region.algebra.progression_product(start, count, fmpq(1)))


def _short(count: int) -> int:
    if abs(count) > LONGEST_WRITTEN_OUT:
        raise NoProofError
    return count


def rising(start: Exact, count: Exact, region: Region) -> Form:
    """Return the normal form of (x)_n, where (x)_(-n) is 1 / (x - n)_n."""
    if (whole := region.algebra.integer(count)) is not None:
        return _progression(start, whole, region)
    parts = region.parts(start)
    may_meet_zero = parts.rest == 0 and (parts.is_whole or not parts.has_whole_slopes)
    if may_meet_zero and region.parts(count).is_whole:
        if not region.is_nonnegative(count):
            return rising(start + count, -count, region).power(-1, region)
        if not parts.is_whole:
            return _rising_kernel(start, count, region)
        if not region.is_nonnegative(start - 1):
            if region.is_nonnegative(start + count - 1):
                return Form.of(0)
            return power(_MINUS_ONE, count, region) * rising(1 - start - count, count, region)
    return gamma(start + count, region) * gamma(start, region, -1)


def _rising_kernel(start: Exact, count: Exact, region: Region) -> Form:
    """Return a rising factorial as a kernel of its own, and not in terms of Gamma.

    This is for a start such as -j/2, which is a pole of Gamma for every other j.
    """
    if (least := region.least(count)) is None:
        raise NoProofError
    first, fewer = map(region.algebra.expression, (start, count - least))
    kernel = Form.of_kernel(sympy.RisingFactorial(first, fewer, evaluate=False))
    return kernel * _progression(start + count - least, int(least.p), region)


def binomial(total: Exact, chosen: Exact, region: Region) -> Form:
    """Return the normal form of a binomial coefficient: 0 if `chosen` is a negative integer."""
    if not region.parts(chosen).is_whole:
        below = gamma(chosen + 1, region, -1) * gamma(total - chosen + 1, region, -1)
        return gamma(total + 1, region) * below
    if not region.is_nonnegative(chosen):
        return Form.of(0)
    return rising(total - chosen + 1, chosen, region) * gamma(chosen + 1, region, -1)


def polygamma(order: int, argument: Exact, region: Region) -> Form:
    """Return the normal form of psi^(r), by psi^(r)(x + 1) = psi^(r)(x) + (-1)^r r! / x^(r + 1)."""
    algebra = region.algebra
    start, steps = _start_and_steps(argument, region)
    passed = range(min(_short(steps), 0), max(steps, 0))
    total = algebra.sum((start + i) ** -(order + 1) for i in passed) * (1 if steps > 0 else -1)
    kernel = sympy.polygamma(order, algebra.expression(start), evaluate=False)
    return Form.of_kernel(kernel) + Form.of(total * (-1) ** order * math.factorial(order))


def stirling(size: Exact, blocks: Exact, discount: Exact, region: Region) -> Form:
    """Return a Stirling number in terms of the region's lowest row, by the recurrence."""
    rows = _short(max(int(region.least(size) or 0), 0))
    lowest, values = size - rows, []
    for i in range(rows + 1):
        arguments = map(region.algebra.expression, (lowest, blocks - i, discount))
        values.append(Form.of_kernel(Stirling(*arguments, evaluate=False)))
    for row in range(rows):
        values = [
            values[i + 1] + values[i] * Form.of(lowest + row - (blocks - i) * discount)
            for i in range(rows - row)
        ]
    return values[0]
