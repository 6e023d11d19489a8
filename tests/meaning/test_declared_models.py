"""Models as papers declare them."""

import re
from pathlib import Path

import pytest
from sympy import Rational

import exact_mssp as em

LINES = (Path(__file__).parents[1] / "data/declared_models.txt").read_text("utf-8").splitlines()
UNDERSTOOD = [line.split(" => ") for line in LINES if " => " in line]
REFUSED = [line.split(" !! ") for line in LINES if " !! " in line]
HDP = "G_0 ~ DP(g, H); G_j ~ DP(a, G_0)"


@pytest.mark.parametrize(("text", "construction"), UNDERSTOOD)
def test_declarations_give_their_construction(text, construction):
    assert em.read_model(text) == em.read_model(construction)


@pytest.mark.parametrize(("text", "construction"), UNDERSTOOD)
def test_the_order_of_the_lines_changes_nothing(text, construction):
    lines = re.split(r"(?<!\\); (?![^()]*\))", text)
    if "Y_i" not in text:  # There, the order numbers the groups.
        assert em.read_model("\n".join(reversed(lines))) == em.read_model(construction)


@pytest.mark.parametrize(("text", "cause"), REFUSED)
def test_what_no_construction_gives_is_refused_with_its_cause(text, cause):
    with pytest.raises(em.InputError, match=cause):
        em.read_model(text).tie_within(1)


def test_a_chain_of_three_levels_is_one_measure():
    chain = em.read_model("A ~ DP(1, H); B ~ DP(2, A); C ~ DP(3, B); X_i ~ C")
    apart = Rational(1, 2) * Rational(2, 3) * Rational(3, 4)
    assert chain.tie_within() == chain.tie_across() == 1 - apart


def test_declarations_are_a_model_for_every_kind_of_command(run):
    Path("counts.csv").write_text("species,north,south\noak,3,1\nash,1,2\nelm,1,0\n")
    Path("paper.tex").write_text(
        f"% exact-mssp: {HDP}; X_{{j,i}} ~ G_j\nSo $P(X_{{1,1}} = X_{{2,1}}) = 1/(2+g)$."
    )
    assert run(f"peppf '{HDP}' g=3 --counts '1;1'").stdout == "1/4\n"
    assert "Hierarchical" not in run(f"fit 'G~DP(a,H)' '{HDP}' a=1 --data counts.csv").stderr
    assert "1/(g + 1)" in run(f"table --rows none --add 'Mine: {HDP}' --format text").stdout
    assert "refuted" in run("verify-paper paper.tex", 1).stdout
    run(f"vectors '{HDP}' --quantities tie_across --out vectors.csv")
    Path("results.csv").write_text(Path("vectors.csv").read_text().replace(",expected,", ",value,"))
    run("compare results.csv")


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("G ~ DP(a, H); t_i ~ G; x_i ~ N(t_i, 1)", "P(x_1 = x_2) = 1/(1+a)"),
        ("G, F ~ DP(a, H); X_i ~ G; Y_i ~ F", "P(X_1 = Y_1) = 0"),
        ("G_0 ~ DP(a, H)", "E[G_0(A)] = H(A)"),
        ("G_j ~ Q; Q ~ DP(a DP(b H))", "E[Q(A)] = H(A)"),
        ("w ~ GEM(a); z_i ~ Cat(w)", "P(z_1 = 1) = 1/(1+a)"),
        ("G ~ DP(a, P); X_i ~ G", "Var(P(A)) = 0"),
        ("H ~ DP(a, G); X_i ~ H", "Var(G(A)) = 0"),
    ],
)
def test_a_declared_name_is_not_taken_for_what_it_is_spelt_like(text, statement):
    with pytest.raises(
        em.InputError, match=r"the model declares|nothing in this is known to be random|its base"
    ):
        em.verify(em.read_model(text).with_parameters(a=1), statement)


@pytest.mark.parametrize(
    ("text", "statement", "status"),
    [
        ("G ~ DP(2a, H); X_i ~ G", "P(X_1 = X_2) = 1/(1+2a)", "proved"),
        ("G ~ DP(a)", "E[G(A)] = a(A)/a", "proved"),
        ("G ~ DP(a)", "E[G(A)] = a(A)", "refuted"),
        (f"{HDP}; x_{{i,j}} ~ G_j", "P(x_{1,1} = x_{1,2}) = 1/(1+g)", "proved"),
        ("G ~ DP(2a, H); X_i ~ G", "P(X_1 = X_2) = 1/(1+a)", "refuted"),
        ("G ~ DP(a, H); t_i ~ G; x_i ~ N(t_i, 1)", "P(t_1 = t_2) = 1/(1+a)", "proved"),
        ("w ~ GEM(a); z_i ~ Cat(w)", "P(z_1 = z_2) = 1/(1+a)", "proved"),
        ("G ~ DP(a, P); X_i ~ G", "E[G(A)] = P(A)", "proved"),
        ("G ~ PY(d, t, H); X_i ~ G", "P(X_1 = X_2) = (1-t)/(1+d)", "refuted"),
        (HDP, "Cor(G_1(A), G_2(A)) = (1+a)/(1+a+g)", "proved"),
        (HDP, "Cor(G_1(A), G_2(A)) = (1+g)/(1+a+g)", "refuted"),
        (f"{HDP}; g = 2", "P(X_{1,1} = X_{2,1}) = 1/(1+g)", "proved"),
    ],
)
def test_a_statement_is_judged_under_the_declared_model(text, statement, status):
    assert em.verify(em.read_model(text), statement).status == status


@pytest.mark.parametrize(
    "text", ["G ~ DP(a, H); X_i ~ G; b = 3", "G ~ DP(a, H); F ~ DP(b, H); X_i ~ G", "G ~ DP(a, H)"]
)
def test_no_other_letter_stands_for_a_declared_parameter(text):
    model, statement = em.read_model(text), "P(X_1 = X_2) = 1/(1+b)"
    with pytest.raises(em.InputError, match="unknown symbol 'b'"):
        em.verify(model, statement)
    assert em.verify(model, statement, notation={"b": "a"}).status == "proved"
