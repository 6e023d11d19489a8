"""Factors polynomials in a time that their size bounds.

In several variables, FLINT factors the polynomial at a small point and then tries subsets of those
factors. A pEPPF splits into many factors at exactly such points, and the search cannot be
interrupted. So FLINT is called only where the subsets are known to be few.
"""

import math
from collections.abc import Iterator

from flint import fmpq, fmpq_mpoly, fmpq_poly

from exact_mssp.running.budget import spend

Factors = list[tuple[fmpq_mpoly, int]]

# In hundreds of variables, FLINT's factoring can fill any memory.
MOST_VARIABLES = 40
# A search has at most 2 to this power subsets.
_MOST_FACTORS_SEARCHED = 10
# In one variable no subsets are tried, and the time is a power of the degree.
_HIGHEST_DEGREE = 400
_MOST_TERMS_MOVED = 20_000


def factorise(polynomial: fmpq_mpoly) -> tuple[fmpq, Factors]:
    """Return a constant and the factors of the polynomial, each with its power.

    A factor has coprime whole coefficients, the first of them positive. The factors are
    irreducible, except that a part too large to split is left whole.
    """
    spend(10 + len(polynomial) * (degree := int(polynomial.total_degree())))
    if degree == 1:  # Most are, and FLINT would take ten times as long to say so.
        factor = _primitive(polynomial)
        return polynomial.leading_coefficient() / factor.leading_coefficient(), [(factor, 1)]
    if is_wide(polynomial):
        return _split_content(polynomial)
    if max(polynomial.degrees()) <= _MOST_FACTORS_SEARCHED:
        constant, factors = polynomial.factor()
        return constant, [(factor, int(power)) for factor, power in factors]
    _, parts = polynomial.factor_squarefree()
    factors = [(_primitive(f), int(power)) for part, power in parts for f in _split(part)]
    leading = math.prod(factor.leading_coefficient() ** power for factor, power in factors)
    return polynomial.leading_coefficient() / leading, factors


def is_wide(polynomial: fmpq_mpoly) -> bool:
    return sum(degree > 0 for degree in polynomial.degrees()) > MOST_VARIABLES


def _split(part: fmpq_mpoly) -> Iterator[fmpq_mpoly]:
    """Yield the factors of a polynomial that has none twice, and none that lacks a variable."""
    degrees = {i: int(n) for i, n in enumerate(part.degrees()) if n > 0}
    if min(degrees.values()) > _HIGHEST_DEGREE:
        yield part
    elif len(degrees) == 1 or max(degrees.values()) <= _MOST_FACTORS_SEARCHED:
        yield from (factor for factor, _ in part.factor()[1])
    elif _is_irreducible(part, min(degrees, key=degrees.__getitem__)):
        yield part
    else:
        yield from _split_at_an_ordinary_point(part, degrees)


def _ordinary(variable: int) -> int:
    """Return a value for the variable at which no model's polynomial has reason to split."""
    return 1009 + 96 * variable * (variable + 1)


def _factors_on_a_line(part: fmpq_mpoly, variable: int) -> list[fmpq_poly] | None:
    """Return the factors in one variable, with ordinary values for the other variables.

    Return None if the degree drops or a root repeats.
    """
    others = {i: _ordinary(i) for i, n in enumerate(part.degrees()) if n > 0 and i != variable}
    terms = {int(exponents[variable]): c for exponents, c in part.subs(others).terms()}
    line = fmpq_poly([terms.get(k, 0) for k in range(int(part.degrees()[variable]) + 1)])
    factors = [factor for factor, _ in line.factor()[1]]
    return factors if sum(f.degree() for f in factors) == part.degrees()[variable] else None


def _is_irreducible(part: fmpq_mpoly, variable: int) -> bool:
    return len(_factors_on_a_line(part, variable) or []) == 1


def _split_at_an_ordinary_point(part: fmpq_mpoly, degrees: dict[int, int]) -> list[fmpq_mpoly]:
    """Return the factors, found by moving an ordinary point to the origin, where FLINT starts.

    There nearly every factor is a true one. A part that is too large to move is left whole.
    """
    terms = math.prod(degree + 1 for degree in degrees.values())
    if terms > _MOST_TERMS_MOVED or max(degrees.values()) > _HIGHEST_DEGREE:
        return [part]
    spend(terms * int(part.total_degree()))
    generators = part.context().gens()

    def moved(polynomial: fmpq_mpoly, sign: int) -> fmpq_mpoly:
        return polynomial.compose(*(x + sign * _ordinary(i) for i, x in enumerate(generators)))

    return [moved(factor, -1) for factor, _ in moved(part, 1).factor()[1]]


def _split_content(polynomial: fmpq_mpoly) -> tuple[fmpq, Factors]:
    """Return a constant, the factors that lack one chosen variable, and the rest as one factor.

    The rest is irreducible if it is linear in that variable.
    """
    degrees = {i: n for i, n in enumerate(polynomial.degrees()) if n > 0}
    # The last variables are special values, whose coefficients are short.
    variable, leading = min(reversed(degrees), key=degrees.__getitem__), polynomial
    for _ in range(degrees[variable]):
        leading = leading.derivative(variable)
    content = polynomial.gcd(leading)
    rest = polynomial / content
    constant, factors = factorise(content)
    primitive = _primitive(rest)
    scale = rest.leading_coefficient() / primitive.leading_coefficient()
    return constant * scale, [*factors, (primitive, 1)]


def _primitive(polynomial: fmpq_mpoly) -> fmpq_mpoly:
    """Return the polynomial scaled as FLINT's own factors are."""
    coefficients = polynomial.coeffs()
    numerator = math.gcd(*(int(c.p) for c in coefficients))
    denominator = math.lcm(*(int(c.q) for c in coefficients))
    return polynomial / fmpq(numerator if coefficients[0] > 0 else -numerator, denominator)
