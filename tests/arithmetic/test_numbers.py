"""The number types, against SymPy, mpmath and Python's decimals."""

import decimal

import mpmath
import pytest
import sympy
from flint import arb, fmpq
from hypothesis import given, strategies as st

import exact_mssp as em
from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.arithmetic.rounding import TooWideError, rounded
from exact_mssp.arithmetic.special import Hypergeometric
from exact_mssp.arithmetic.symbolic import readable

_leaves = st.sampled_from([*sympy.symbols("a:k"), *map(sympy.Rational, ["2", "-1", "1/3"])])
_expressions = st.recursive(
    _leaves,
    lambda parts: st.one_of(
        st.builds(lambda x, y: x + y, parts, parts),
        st.builds(lambda x, y: x * y, parts, parts),
        st.builds(lambda x, y: x / (y**2 + 1), parts, parts),
    ),
    max_leaves=10,
)


@given(_expressions)
def test_rational_functions_keep_their_value(expression):
    point = {symbol: sympy.Rational(ord(symbol.name), 17) for symbol in expression.free_symbols}
    assert readable(expression).subs(point) == expression.subs(point)


@given(st.fractions().filter(bool), st.integers(1, 30))
def test_rounding_is_that_of_python_decimals(value, digits):
    expected = decimal.Context(prec=digits).divide(value.numerator, value.denominator)
    assert decimal.Decimal(str(to_digits(sympy.Rational(value), digits))) == expected


def test_a_wide_ball_gives_no_digits():
    for ball in (arb(0, 1e-50), arb(1, 1e-3), arb.nan()):
        with pytest.raises(TooWideError):
            rounded(ball, 10)
    assert rounded(fmpq(0), 10).is_zero


def test_a_hidden_zero_is_an_error_and_not_noise():
    with pytest.raises(em.PrecisionError):
        to_digits(sympy.log(6) - sympy.log(2) - sympy.log(3), 5)


def test_the_series_that_other_libraries_get_wrong():
    value = to_digits(Hypergeometric.of([27, 1, 1], [52, 52], 1), 40)
    with mpmath.workdps(60):
        terms = (mpmath.rf(27, k) * mpmath.factorial(k) / mpmath.rf(52, k) ** 2 for k in range(400))
        assert abs(value - mpmath.fsum(terms)) < 1e-39


def test_a_series_that_barely_converges():
    a, b, c = map(sympy.Rational, ["1/2", "3/2", "2001/1000"])
    gauss = sympy.gamma(c) * sympy.gamma(c - a - b) / (sympy.gamma(c - a) * sympy.gamma(c - b))
    assert to_digits(Hypergeometric.of([a, b], [c], 1), 30) == to_digits(gauss, 30)
