"""What is printed can be read back."""

import pytest
import sympy
from sympy import Rational

import exact_mssp as em
from exact_mssp.models.compound import Compound


def test_very_long_numbers_print():
    law = em.DP("1/3").species_count(1500)
    assert len(repr(law[700])) > 4300
    assert repr(law).startswith("{1: ")
    assert law[700] == Rational(law[700].p, law[700].q) in {law[700]}
    assert str(sympy.N(em.NGG(sigma="1/2", beta=2).eppf([2]), 4500)).startswith("0.")


QUESTIONS = [
    ("correlation", {}, lambda p: p.correlation()),
    ("tie_within", {}, lambda p: p.tie_within()),
    ("peppf", {"counts": [[2, 0], [1, 1]]}, lambda p: p.peppf([[2, 0], [1, 1]])),
    ("peppf", {"counts": [[1], [1], [1]]}, lambda p: p.peppf([[1], [1], [1]])),
    ("predictive", {"counts": [[1], [1]]}, lambda p: p.predictive([[1], [1]]).new),
    ("species_mean", {"sizes": [2, 1]}, lambda p: p.species_count([2, 1]).mean()),
]


@pytest.mark.long
@pytest.mark.parametrize("name", em.CATALOGUE)
def test_whatever_is_printed_is_accepted_by_verify(name):
    process = em.process(name)
    for quantity, arguments, value in QUESTIONS:
        if isinstance(process, Compound) and len(arguments.get("counts", ())) > 2:
            with pytest.raises(em.LimitError, match="two at a time"):
                value(process)
            continue
        for show in (em.to_text, em.to_latex):
            verdict = em.verify(process, quantity, show(value(process)), **arguments)
            assert verdict, (quantity, show.__name__, verdict)


def test_a_power_of_an_integral_prints_in_brackets():
    square = em.parse_formula(r"\int_0^1 x^a dx") ** 2
    assert em.parse_formula(em.to_latex(square)) == square
