"""Whole statements, whose every side is evaluated from the model."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
import stories
import sympy

import exact_mssp as em
from exact_mssp.checking.judge import judge
from exact_mssp.checking.named_formula import NamedFormula
from exact_mssp.quantities.named import QUANTITIES
from exact_mssp.quantities.open_question import OpenQuestion

DATA = Path(__file__).parents[1] / "data"
CASES = [
    *(
        (case["status"], case["model"], case["statement"])
        for case in json.loads((DATA / "statements.json").read_text(encoding="utf-8"))
    ),
    *(
        tuple(line.split("; ", 2))
        for line in (DATA / "statements.txt").read_text(encoding="utf-8").splitlines()
    ),
]
AT_LEAST = {"passes": ("agrees", "holds", "proved"), "holds": ("holds", "proved")}
AT_LEAST["agrees"] = AT_LEAST["passes"]


@pytest.mark.parametrize(("status", "model", "statement"), CASES)
def test_a_statement_reaches_its_status(status, model, statement):
    name, *values = model.split()
    try:
        # Only a fault needs many small cases to be found.
        up_to = 5 if status in ("proved", "holds", "passes") else None
        verdict = em.verify(em.read_model(name, values), statement, up_to=up_to)
    except em.FormulaError:
        assert status == "error"
    else:
        assert verdict.status in AT_LEAST.get(status, [status])
        assert f"read as: {verdict.reading}" in repr(verdict)


def species(x, count):
    return len(set(x[:count]))


# Each side as it is written, with what it averages and what it is given.
EVENTS = {
    "X_1 = X_2": lambda x: x[0] == x[1],
    r"X_1 \ne X_2": lambda x: x[0] != x[1],
    "X_1 = X_3": lambda x: x[0] == x[2],
    "X_1 = X_2 = X_3": lambda x: x[0] == x[1] == x[2],
    "K_3 = 2": lambda x: species(x, 3) == 2,
    r"K_3 \le 2": lambda x: species(x, 3) <= 2,
    "K_4 = 2": lambda x: species(x, 4) == 2,
}
CONDITIONS = {"": lambda x: True, r" \mid K_3 = 2": EVENTS["K_3 = 2"]}
CONDITIONS[r" \mid X_3 = X_4"] = lambda x: x[2] == x[3]
COUNTS = {"K_3": lambda x: species(x, 3), "M_{1,4}": lambda x: sum(x.count(y) == 1 for y in x)}
SIDES = {
    f"{operator}({subject}{given})": (operator, value, condition)
    for given, condition in CONDITIONS.items()
    for operator, subjects in (("P", EVENTS), ("E", COUNTS), ("Var", COUNTS))
    for subject, value in subjects.items()
}


def by_the_story(side, point):
    operator, value, condition = SIDES[side]
    story = stories.pitman_yor(*(Fraction(str(point[name])) for name in ("sigma", "alpha")))
    law = {x: p for x, p in stories.law(story, [4]).items() if condition(x)}
    first, second = (
        sum(p * value(x) ** r for x, p in law.items()) / sum(law.values()) for r in (1, 2)
    )
    return second - first**2 if operator == "Var" else first


@pytest.mark.long
@pytest.mark.parametrize("side", list(SIDES)[::3])
def test_another_left_side_is_refuted_whenever_it_changes_the_truth(side):
    process, point = em.process("PY"), {"sigma": "2/7", "alpha": "5/11"}
    formula = em.to_latex(process.formula(side))
    for other in SIDES:
        verdict = em.verify(process, f"{other} = {formula}")
        if by_the_story(other, point) == by_the_story(side, point):
            assert verdict.status == "proved", other
        else:
            assert verdict.status == "refuted", other
            assert verdict.expected_value == by_the_story(other, verdict.witness)
            assert verdict.formula_value == by_the_story(side, verdict.witness)


@pytest.mark.parametrize(
    ("sign", "is_true"), [("=", False), ("<", True), (r"\le", True), (">", False), (r"\ge", False)]
)
def test_another_relation_is_judged_as_itself(sign, is_true):
    verdict = em.verify(em.process("DP"), f"P(X_1 = X_2 = X_3) {sign} P(X_1 = X_2)")
    assert verdict.status == ("proved" if is_true else "refuted")


@pytest.mark.parametrize("name", sorted(QUANTITIES))
def test_each_quantity_is_the_statement_that_it_answers(name):
    given = {"sizes": [2, 1], "counts": [[1, 1], [1, 0]], "more": [1, 1], "count": 1}
    given |= {"frequency": 1, "powers": [[2], [1]], "masses": ["1/3"]}
    process = em.process("HDP", alpha=2, alpha_0=3)
    if name in ("eppf", "gibbs_weight"):
        process, given = em.DP(2), given | {"sizes": [3], "counts": [[2, 1]]}
    arguments = {key: given[key] for key in QUANTITIES[name].arguments if key in given}
    question = OpenQuestion.read(process, name, arguments)
    named = NamedFormula(process, question, {})
    claim = named._claim(question.statement.xreplace(question.meanings), None)
    masses = [parameter.value for parameter in question.parameters[:-1]] or [sympy.S.Half]
    claim = replace(claim, masses=[*masses, 1 - sum(masses)])
    assert judge(claim).status == "proved"
    assert judge(replace(claim, formula=claim.formula + 1)).status == "refuted"


def test_macros_come_from_a_file_or_from_the_text(run, tmp_path):
    (tmp_path / "macros.tex").write_text(r"\newcommand{\mass}{\theta}\def\Ex{\mathbb{E}}")
    assert (
        "theta is alpha" in run(r"verify DP '\Ex K_n \sim \mass \log n' --macros macros.tex").stdout
    )
    run(r"verify DP '\def\m{c} P(X_1=X_2) = 1/(1+\m)'")
    assert r">>>\mass" in run(r"verify DP 'E K_n \sim \mass \log n'", 2).stderr


def test_notation_fixes_a_letter():
    statement = r"P(X_1 = X_2) = \frac{1-a}{1+b}"
    assert em.verify(em.process("PY"), statement)
    assert em.verify(em.process("PY"), statement, notation={"a": "alpha"}).status == "refuted"


def test_a_term_has_a_formula_or_a_value(run):
    homozygosity = r"'E[\sum_{l=1}^{90} l^2 M_{l,90}/90^2 \mid K_{90} = 10]'"
    assert run(f"formula DP {homozygosity} --digits 11").stdout == "0.26454399202\n"
    n, k, alpha = sympy.symbols("n k alpha")
    step = em.process("DP").formula("E[K_{n+1} | K_n = k]")
    assert sympy.simplify(step - k - alpha / (alpha + n)) == 0
    for term, message in [("P(X_1 = X_2 | K_2 = 3)", "probability 0"), ("1 + n", "a term is")]:
        with pytest.raises(em.InputError, match=message):
            em.process("DP").formula(term)


@pytest.mark.parametrize("cell", ["> 1/2", r"\le \frac{1}{1+\alpha}", r"\approx 1"])
def test_a_leading_relation_is_no_equality(cell):
    with pytest.raises(em.FormulaError, match="no left side"):
        em.verify(em.process("NDP"), "correlation", cell)


def test_a_witness_far_out_is_one():
    verdict = em.verify(em.process("PY"), r"E[K_n] \le (4+\alpha) n^\sigma")
    n, sigma, alpha = (float(verdict.witness[name]) for name in ("n", "sigma", "alpha"))
    mean = 1.0
    for seen in range(1, int(n)):
        mean += (alpha + sigma * mean) / (alpha + seen)
    assert float(verdict.formula_value) == pytest.approx(mean)
    assert mean > (4 + alpha) * n**sigma


def test_a_letter_for_a_group_covers_the_groups_of_a_function_as_far_as_it_says():
    def tie(concentration):
        process = em.Hierarchical(lambda j: em.DP(concentration(j)), base=em.DP(1))
        return em.verify(process, "P(X_{j,1} = X_{j,2}) = 3/4")

    assert "for j = 3" in tie(lambda j: 1 + (j == 3)).reason
    assert tie(lambda j: 1).status == "holds"
    assert "only groups 1 to 5" in tie(lambda j: 1).reason


def test_a_term_or_a_rule_for_one_level_is_refused_if_the_groups_differ():
    process = em.process("HDP", alpha=1, alpha_2=3, alpha_0=1)
    assert process.formula("P(X_{j,1} = X_{k,1})") == sympy.Rational(1, 2)
    with pytest.raises(em.InputError, match="number each group"):
        process.formula("P(X_{j,1} = X_{j,2})")
    rule = r"P(X_{j,n+1} = \text{new} \mid X_{j,1:n}, G_0) = 1/(1+n)"
    with pytest.raises(em.InputError, match="the groups differ"):
        em.verify(process, rule)


def test_after_a_quantitys_name_a_letter_stands_for_every_group_too():
    process = em.process("HDP", alpha=1, alpha_2=3, alpha_0=1)
    verdict = em.verify(process, "tie_within", "P(X_{j,1} = X_{j,2}) = 3/4")
    assert (verdict.status, verdict.reason[:11]) == ("refuted", "for group 2")
    assert em.verify(process, "tie_within", "P(X_{j,1} = X_{j,2}) = 3/4", group=1)
    assert em.verify(process, "tie_across", "P(X_{j,1} = X_{k,1}) = 1/2").status == "proved"
    apart = em.Independent([em.DP(1), em.DP(2)])
    assert em.verify(apart, "predictive", "1/(1+n_j)").status == "refuted"


def test_after_a_quantitys_name_groups_from_a_function_give_no_proof():
    process = em.Independent(lambda j: em.DP(sympy.Symbol(f"a_{j}") * (1 + (j == 7))))
    verdict = em.verify(process, "tie_within", "1/(1+a_j)")
    assert verdict.status == "holds"
    assert "only groups 1 to 5" in verdict.reason
    assert em.verify(process, "tie_within", "1/(1+a_j)", group=2).status == "proved"


def test_a_formula_for_any_number_of_groups_is_refused_if_it_would_miss_one():
    formula = r"\prod_{j=1}^J \frac{\prod_{d=1}^k n_{j,d}!}{(\alpha)_{n_j}}"
    with pytest.raises(em.InputError, match="sets group 4 apart"):
        em.verify(em.process("HDP", alpha_4=3), "peppf", formula)


def test_a_first_power_of_a_parameter_is_no_label():
    assert em.verify(em.process("DP"), r"P(K_2 = 1) = \theta^1 / \theta^{(2)}").status == "proved"
