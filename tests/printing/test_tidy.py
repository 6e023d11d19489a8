"""The short forms that tables print."""

import random

import pytest
import sympy

import exact_mssp as em
from exact_mssp.printing.tidy import length, tidy

a, b, c, M = sympy.symbols("a b c M")


@pytest.mark.parametrize(
    "form",
    [
        "1 - a*b*c/((a + 1)*(b + 1)*(c + 1))",
        "a**2/(b + 1) + (1 - a)**2/(c + 1)",
        "2*(a + b)/((a + 1)*(b + 1))",
        "a*(1 - b)*(M - 1)/(M*a + 1)",
    ],
)
def test_an_authors_form_is_found_again(form):
    assert em.to_text(tidy(sympy.cancel(sympy.sympify(form)), {M})) == form


@pytest.mark.parametrize("seed", range(30))
def test_a_form_has_the_same_value_and_is_no_longer(seed):
    rng = random.Random(seed)

    def factor():
        return rng.randint(1, 2) + rng.choice([-1, 1, 2]) * rng.choice([a, b, c, M, a * M])

    value = sum(factor() * factor() ** rng.randint(0, 2) / factor() for _ in range(2))
    found = tidy(sympy.cancel(value), {M})
    assert sympy.cancel(found - value) == 0
    assert length(found) <= length(sympy.cancel(value))
