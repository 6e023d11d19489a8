"""A conditional is tested against the joint law of the declarations, and each slip in it fails."""

from pathlib import Path

import pytest
import sympy

import exact_mssp as em

DATA = Path(__file__).parents[1] / "data" / "conditionals.txt"


def cases():
    """Yield each statement with its model, and then with each of its slips in turn."""
    model = statement = None
    for line in DATA.read_text(encoding="utf-8").splitlines():
        kind, _, text = line.partition(" ")
        if kind == "model":
            model = text
        elif kind == "right":
            statement = text
            yield model, statement, True
        elif kind == "slip":
            right, wrong = text.split(" => ")
            assert right in statement
            yield model, statement.replace(right, wrong, 1), False


@pytest.mark.parametrize(("model", "statement", "is_right"), [*cases()])
def test_a_right_conditional_passes_and_a_slip_is_refuted(model, statement, is_right):
    status = em.verify(em.read_model(model), statement).status
    assert status in (("agrees", "holds", "proved") if is_right else ("refuted",))


def test_a_refutation_cites_the_lines_that_it_rests_on():
    model = em.read_model("G ~ DP(alpha, H); alpha ~ Gamma(a,b); eta | alpha ~ Beta(alpha, n)")
    verdict = em.verify(model, "alpha | eta, k ~ Gamma(a+k-1, b - log(eta))")
    assert "Gamma(a,b)" in verdict.reason
    assert "Beta(alpha, n)" in verdict.reason


def test_a_pass_says_that_the_densities_were_not_checked():
    rule = r"P(z_i = k \mid z_{-i}, y) \propto n_{-i,k} F(y_i, \phi_k)"
    assert "not checked" in em.verify(em.DP(sympy.Symbol("alpha")), rule).reason


@pytest.mark.parametrize(
    "statement",
    [
        r"P(z_i = \text{new} \mid z_{-i}, y) \propto \alpha \int F(y_i, \phi) dG_0(\phi)",
        r"P(z_i = \text{new} \mid z_{-i}, y) = b \alpha \int F(y_i, \phi) dG_0(\phi)",
    ],
)
def test_one_weight_beside_a_density_gets_no_verdict(statement):
    assert em.verify(em.read_model("DP"), statement).status == "undecided"
