"""The certificates of a written proof, checked by SymPy alone."""

import itertools

import pytest
import sympy
from sympy.core.function import AppliedUndef

import exact_mssp as em
from exact_mssp.tables import latex

CLAIMS = [
    ("DP", "eppf", {}),
    ("PY", "gibbs_weight", {}),
    ("PY", "species_count", {}),
    ("DP", "species_mean", {}),
    ("PY", "species_variance", {}),
    ("PY", "new_species_mean", {}),
    ("GN", "species_count", {}),
    ("GN", "species_mean", {}),
    ("GN", "discovery", {}),
]
HDP_LAW = r"\frac{\alpha_0^k}{(\alpha)_n}\sum_{t=k}^{n}\frac{\alpha^t}{(\alpha_0)_t}c(n,t)c(t,k)"


def proof_of(model, quantity, arguments):
    process = em.process(model)
    formula = process.formula(quantity, **arguments)
    return em.verify(process, quantity, formula, up_to=3, **arguments).proof


def with_definitions(formula, definitions):
    for left, right in definitions:
        formula = formula.replace(left.func, sympy.Lambda(left.args, right))
    assert not formula.atoms(AppliedUndef)
    return formula


def points(formula, conditions):
    """Whole numbers that meet the conditions, with fractions for the parameters."""
    whole = {x for x in formula.free_symbols if len(x.name) == 1}
    whole = sorted(whole.union(*(each.free_symbols for each in conditions)), key=str)
    others = sorted(formula.free_symbols - {*whole}, key=str)
    fractions = {x: sympy.Rational(2, 7 + 4 * i) for i, x in enumerate(others)}
    every = (dict(zip(whole, x)) for x in itertools.product((1, 2, 3, 6), repeat=len(whole)))
    met = [x for x in every if all(each.subs(x) for each in conditions)]
    return [x | fractions for x in met[-3:]]


def assert_holds(equation, definitions, conditions):
    gap = with_definitions(equation.left - equation.right, definitions)
    tried = points(gap, conditions)
    assert tried
    for point in tried:
        assert abs(gap.subs(point).doit().evalf(30)) < 1e-20, (equation, point)


@pytest.mark.parametrize("claim", CLAIMS, ids=str)
def test_every_step_and_ratio_holds(claim):
    steps = proof_of(*claim).steps
    assert any(step.certificates for step in steps)
    for step in steps:
        assert_holds(step.equation, step.definitions, step.conditions)
        for certificate in (x for x in step.certificates if not x.definitions):
            for equation in certificate.equations:
                assert_holds(equation, step.definitions, certificate.conditions)


@pytest.mark.parametrize("claim", [x for x in CLAIMS if x[0] == "GN"][1:], ids=str)
def test_a_telescoping_certificate_is_an_identity(claim):
    found = [x for step in proof_of(*claim).steps for x in step.certificates if x.definitions]
    assert found
    for certificate in found:
        ((left, right),), term = certificate.equations, certificate.definitions[0].right
        gap = with_definitions(left - right, certificate.definitions)
        ratios = (sympy.gammasimp(sympy.powsimp(x / term)) for x in sympy.Add.make_args(gap))
        assert sympy.cancel(sympy.Add(*ratios)) == 0


def test_ratios_settle_a_recurrence_as_rational_functions():
    step = proof_of("GN", "species_count", {}).steps[-1]
    ratios = {x.left.as_numer_denom()[0]: x.right for x in step.certificates[0].equations}
    first = step.certificates[0].equations[0].left.as_numer_denom()[1]
    gap = (step.equation.left - step.equation.right).xreplace(ratios | {first: 1})
    assert sympy.cancel(gap) == 0


def test_a_proof_names_its_lemmas_and_compiles(run, needs):
    needs("pdflatex")
    mean = em.to_latex(em.process("HPY").formula("species_mean", sizes="n"))
    peppf = em.to_latex(em.process("HPY").formula("peppf"))
    assert "Proof of Lemma 1" in run(f"verify HPY species_mean '{mean}' --proof").stdout
    for question in (f"species_mean '{mean}'", f"peppf '{peppf}'"):
        fragment = run(f"verify HPY {question} --proof --format latex").stdout
        assert latex.compile_pdf(latex.article("Appendix", [fragment]))
    assert "The summands are equal" in run(f"verify HDP species_count '{HDP_LAW}' --proof").stdout


def test_only_what_is_proved_has_a_proof(run):
    assert em.verify(em.process("DP"), "species_mean", "n").proof is None
    assert "no proof to write" in run("verify DP species_mean n --proof", 1).stderr
    assert "1/(alpha + 1)" in em.verify(em.process("DP"), "tie_within", "1/(1+alpha)").proof.text()
