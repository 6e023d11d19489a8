"""The time and the memory of arithmetic on polynomials, counted before the work is done."""

import math
from collections import Counter
from collections.abc import Collection, Iterable

import sympy
from flint import fmpq_mpoly

from exact_mssp.running.budget import capped, require, spend

_STEPS_PER_TERM, _BITS_PER_STEP = 0.05, 300
# Besides its digits, a long coefficient takes a pointer, a header and the allocator's own words.
_BYTES_PER_TERM = 40
_STEPS_PER_EXPONENT_READ, _BYTES_PER_SYMPY_TERM = 0.4, 1000
_SHORTEST_PRODUCT_COUNTED, _SHORTEST_SUM_COUNTED = 30, 1000
_WORTH_A_LOOK_AT_THE_DEGREES = 10_000


def count_product(left: fmpq_mpoly, right: fmpq_mpoly) -> None:
    """Count a product against every attempt that is under way."""
    if (pairs := len(left) * len(right)) <= _SHORTEST_PRODUCT_COUNTED:
        return
    bits, terms = _bits(left) + _bits(right), pairs
    if pairs > _WORTH_A_LOOK_AT_THE_DEGREES:  # In few variables, most pairs fall on the same term.
        degrees = Counter(dict(enumerate(map(int, left.degrees()))))
        degrees.update(dict(enumerate(map(int, right.degrees()))))
        terms = min(pairs, math.prod(degree + 1 for degree in degrees.values()))
    variables = max(left.context().nvars(), right.context().nvars())
    spend(_steps(pairs, bits), _bytes(terms, bits, variables))


def count_sum(*polynomials: fmpq_mpoly) -> None:
    """Count a sum against every attempt that is under way."""
    if (terms := sum(map(len, polynomials))) > _SHORTEST_SUM_COUNTED:
        longest = max(polynomials, key=len)
        bits = _bits(longest)
        spend(_steps(terms, bits), _bytes(terms, bits, longest.context().nvars()))


def count_readout(polynomial: fmpq_mpoly) -> None:
    """Count the work of writing a polynomial in SymPy, which reads every variable of every term."""
    if (terms := len(polynomial)) > _SHORTEST_SUM_COUNTED:
        steps = terms * polynomial.context().nvars() * _STEPS_PER_EXPONENT_READ
        spend(steps, terms * _BYTES_PER_SYMPY_TERM)


def require_polynomial(parts: Iterable[tuple[Collection[sympy.Symbol], int]], work: str) -> None:
    """Refuse a sum that would be too long once it is multiplied out.

    Each of its terms is a product of `parts`, which are given by their symbols and their degree.
    """
    degrees = Counter[frozenset[sympy.Symbol]]()
    for symbols, degree in parts:
        degrees[frozenset(symbols)] += degree if symbols else 0
    variables, total = len(frozenset().union(*degrees)), degrees.total()
    apart = math.prod(math.comb(degree + len(own), degree) for own, degree in degrees.items())
    terms = capped(min(apart, math.comb(total + variables, total)))
    bits = total * math.log2(total + 1)
    advice = "Numeric parameters, with digits, cost far less. "
    require(_steps(terms, bits), work, advice, memory=_bytes(terms, bits, variables))


def _bits(polynomial: fmpq_mpoly) -> int:
    """Return the length in bits of a typical coefficient."""
    return int(polynomial.coefficient(len(polynomial) // 2).height_bits())


def _steps(terms: float, bits: float) -> float:
    return terms * _STEPS_PER_TERM * (1 + bits / _BITS_PER_STEP)


def _bytes(terms: float, bits: float, variables: int) -> float:
    """Return a polynomial's memory, where each term has at least a byte for every variable."""
    return terms * (_BYTES_PER_TERM + bits / 8 + variables)
