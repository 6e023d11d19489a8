"""Ordered partitions from a Levy density on (0, 1), through the decrement matrix."""

import itertools
import math
from typing import Any

import sympy

from exact_mssp.arithmetic.enclosure import in_digits
from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.arithmetic.signs import is_shown_positive
from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.errors import InputError
from exact_mssp.ewens.inputs import read_blocks
from exact_mssp.partitions.counts import read_count
from exact_mssp.printing.expressions import to_text
from exact_mssp.running.budget import require
from exact_mssp.syntax.values import read_value
from exact_mssp.terms.names import with_variable
from exact_mssp.terms.rewriting import without_gamma_ratios

_U = sympy.Symbol("u")


def _read_density(density: object) -> sympy.Expr:
    value = with_variable(read_value(density, "the density"), _U)
    # Symbols stand for positive numbers; the result is right wherever the density is positive.
    box = dict.fromkeys(value.free_symbols, (sympy.S.Zero, sympy.oo))
    if not is_shown_positive(value, box | {_U: (sympy.S.Zero, sympy.S.One)}):
        raise InputError(f"the density is {to_text(value)}, but must be shown positive on (0, 1)")
    return value


def _rate(density: sympy.Expr, size: int, first: int) -> sympy.Expr:
    """Return C(n, m) x the integral of u^m (1 - u)^(n - m) density, in Beta functions if it can."""
    terms = []
    for term in sympy.Add.make_args(density):
        powers = term.as_powers_dict()
        a, b = powers.pop(_U, 0), powers.pop(1 - _U, 0)
        rest = sympy.Mul(*(base**exponent for base, exponent in powers.items()))
        if not rest.is_polynomial(_U):
            terms.append(Quadrature(term * _U**first * (1 - _U) ** (size - first), (_U, 0, 1)))
            continue
        for (order,), coefficient in sympy.Poly(rest, _U).terms():
            left, right = sympy.S(a + order + first + 1), sympy.S(b + size - first + 1)
            if left.is_nonpositive or right.is_nonpositive:
                raise InputError("u times the density must be integrable on (0, 1)")
            terms.append(
                coefficient * sympy.gamma(left) * sympy.gamma(right) / sympy.gamma(left + right)
            )
    return math.comb(size, first) * without_gamma_ratios(sympy.Add(*terms))


def _decrement(density: sympy.Expr, size: int, first: int) -> sympy.Expr:
    require(200 * min(size, 10**30) ** 3, f"row {size} of the decrement matrix")
    rates = [_rate(density, size, count) for count in range(1, size + 1)]
    return readable(rates[first - 1] / sympy.Add(*rates))


def decrement(
    density: str | sympy.Expr, size: int, first: int, *, digits: int | None = None
) -> sympy.Expr:
    """Return q(n : m), proportional to C(n, m) x the integral of u^m (1 - u)^(n - m) density(u).

    It is the chance that a block takes m of the n observations at risk (Gnedin and Pitman, 2005,
    as Favaro and James use it in Section 2). `density` is a formula in u.

    >>> em.ewens.decrement("theta (theta + 1) (1 - u)^(theta - 1)", 2, 2)
    1/(theta + 1)
    """
    size, first = read_count(size, "size", 1), read_count(first, "first", 1)
    if first > size:
        raise InputError(f"first is {first}, but must be at most the size, {size}")
    return in_digits(_decrement(_read_density(density), size, first), digits)


def regenerative_probability(
    density: str | sympy.Expr, blocks: Any, *, digits: int | None = None
) -> sympy.Expr:
    """Return the probability of one ordered set partition, for this Levy density.

    It is prod q(r_j : d_j) / C(r_j, d_j), with r_j = d_1 + ... + d_j.

    The density s u^(-s-1) (1-u)^t + t u^(-s) (1-u)^(t-1), t > 0, gives `ordered_probability`.

    >>> em.ewens.regenerative_probability("2", [2, 1])
    1/18
    """
    sizes, value = read_blocks(blocks), _read_density(density)
    steps = reversed(list(zip(itertools.accumulate(sizes), sizes)))
    factors = [
        _decrement(value, at_risk, size) / math.comb(at_risk, size) for at_risk, size in steps
    ]
    return in_digits(readable(sympy.Mul(*factors)), digits)
