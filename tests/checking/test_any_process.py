"""Statements about every mSSP."""

import itertools
import math
import re
from fractions import Fraction
from pathlib import Path

import pytest
from sympy.core.function import AppliedUndef

import exact_mssp as em

LINES = (Path(__file__).parents[1] / "data/any_process.txt").read_text().splitlines()
ANY = em.process("mSSP")


@pytest.mark.parametrize(("model", "status", "statement"), [x.split(" ;; ") for x in LINES[1:]])
def test_a_statement_gets_its_status(model, status, statement):
    verdict = em.verify(em.read_model(model), statement)
    assert verdict.status == status, verdict
    if status == "refuted" and "mSSP" in model:
        witness = re.match(r"(?:.*: )?under the model (.*?\)), [a-z]+ [a-z]", verdict.reason)[1]
        assert em.verify(em.read_model(witness), statement, up_to=4).status == "refuted"


def test_the_free_chances_give_a_real_models_law():
    model = em.process("+DP", alpha_0=1, alpha_1=2, alpha_2=3, epsilon_1="1/2", epsilon_2="1/3")
    for counts in ([[2, 1, 0], [1, 0, 1]], [[1, 1, 1], [0, 0, 0]], [[0, 0], [2, 1]]):
        free = ANY.peppf(counts)
        values = {
            x: model.peppf([[*map(int, row)] for row in x.args]) for x in free.atoms(AppliedUndef)
        }
        assert free.xreplace(values) == model.peppf(counts)


def test_sums_over_the_atoms_are_those_of_the_weights():
    rows = [[Fraction(1, 2), Fraction(1, 3), Fraction(1, 6)], [Fraction(1, 5), 0, Fraction(4, 5)]]
    model, (first, second) = em.FiniteWeights([(1, rows)]), rows
    triples = itertools.permutations(range(3))
    sums = {
        r"\sum_{h \neq l \neq m} \pi_{1,h}^2 \pi_{1,l} \pi_{2,m}": sum(
            first[h] ** 2 * first[m] * second[k] for h, m, k in triples
        ),
        r"(\sum_h \pi_{1,h} \pi_{2,h})^2": sum(map(math.prod, zip(first, second))) ** 2,
        r"\sum_h \pi_{1,h} (1 - \pi_{2,h})^2": sum(x * (1 - y) ** 2 for x, y in zip(first, second)),
    }
    for written, value in sums.items():
        assert em.verify(model, f"E[{written}] = {value}").status == "proved"


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        (r"P(X_{j,1} = X_{j,2}) = \sum_h E[(\pi_{j,h}^{(j,k)})^2]", "which atoms are shared"),
        (r"E[\sum_h (1 - \pi_{1,h})] = 1", "has no value"),
        (r"\sum_h E[\pi_{1,h}]^2 = 1", "inside a mean, or of means"),
        (r"P(X_{1,1} = X_{2,1}) = 1 \iff P_1 \stackrel{d}{=} P_2", "one equation"),
    ],
)
def test_what_has_no_value_is_an_error(statement, message):
    with pytest.raises(em.InputError, match=message):
        em.verify(ANY, statement)


def test_a_theorem_about_any_mssp_is_not_checked_under_an_earlier_model(tmp_path):
    (path := tmp_path / "paper.tex").write_text(
        r"Let $P_j \mid Q \sim DP(\alpha, Q)$ and $Q \sim DP(\alpha_0, P_0)$."
        "\n\n"
        r"If $(P_1, \ldots, P_J)$ is an mSSP and $X_{j,i} \sim P_j$, then"
        r"$$P(X_{1,1} = X_{1,2}) = P(X_{2,1} = X_{2,2}).$$"
    )
    assert "refuted" in [row.status for row in em.verify_paper(path).rows]


DECLARED = r"Let $G_0 \sim DP(\gamma, H)$, $G_j \sim DP(\alpha, G_0)$ and $X_{j,i} \sim G_j$. "
EQUAL_TIES = "$$P(X_{1,1} = X_{1,2}) = P(X_{2,1} = X_{2,2}).$$"


@pytest.mark.parametrize(
    "text",
    [
        f"Since $(G_1, G_2)$ is an mSSP, we have {EQUAL_TIES}",
        f"\n\nFor every mSSP, $$E[K_1] = 1.$$\n\nIn our model, {EQUAL_TIES}",
        f"\n\nLet $(G_1, G_2)$ be an mSSP with exchangeable components. Then {EQUAL_TIES}",
        "\n\nIf $(G_1, G_2)$ is an mSSP and $P(X_{1,1} = X_{2,1}) = 0$, then little is shared.",
    ],
)
def test_what_is_said_of_some_mssps_is_not_refuted_by_others(tmp_path, text):
    (path := tmp_path / "paper.tex").write_text(f"{DECLARED}Then $$E[K_1] = 1.$$ {text}")
    assert "refuted" not in [row.status for row in em.verify_paper(path).rows]


def test_the_correlation_of_observations_is_not_taken_for_a_tie_when_more_is_given():
    with pytest.raises(em.InputError, match="depends on the base measure"):
        em.verify(em.process("DP"), r"Cor(X_2, X_3 \mid X_1) = 1/(1+\alpha)")
