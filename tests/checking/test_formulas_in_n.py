"""Verdicts on formulas for all sizes, and the formulas that the package derives."""

import json
import shlex
from pathlib import Path

import pytest
import sympy
from published_formulas import CASES, command_line

import exact_mssp as em
from exact_mssp.proofs.identities import Prover
from exact_mssp.tables import formulas

STRENGTH = ["agrees", "holds", "proved"]
HARDER = [
    line.split(" ;; ")
    for line in (Path(__file__).parents[1] / "data/harder_formulas.txt").read_text().splitlines()
]
DP_MEAN = r"\sum_{i=1}^n\frac{\alpha}{\alpha+i-1}"


def _briefly(line, status):
    """Only a fault needs many small cases to be found."""
    return line if status in ("refuted", "undecided") or "--up-to" in line else f"{line} --up-to 4"


@pytest.mark.parametrize("case", CASES, ids=[case["about"] for case in CASES])
def test_a_published_formula_reaches_its_status(case, run):
    is_refuted = case["status"] == "refuted"
    status = run(_briefly(command_line(case), case["status"]), int(is_refuted)).stdout.partition(
        ":"
    )[0]
    assert status in (["refuted"] if is_refuted else STRENGTH[STRENGTH.index(case["status"]) :])


@pytest.mark.long
@pytest.mark.parametrize(("status", "model", "quantity", "options", "formula"), HARDER)
def test_rewritings_and_traps(status, model, quantity, options, formula, run):
    values = [word for word in options.split()[:2] if "=" in word and options[0] != "-"]
    others = options.split(maxsplit=len(values))[len(values) :] if options != "-" else []
    line = " ".join([shlex.join(["verify", model, *values, quantity, formula]), *others])
    output = run(_briefly(line, status), {"refuted": 1, "undecided": 3}.get(status, 0)).stdout
    assert output.partition(":")[0] == status


@pytest.mark.parametrize(
    ("term", "first"), [(r"\binom{n}{25}", 25), (r"\prod_{i=1}^{39}(n-i)", 40), ("[n=57]", 57)]
)
def test_a_late_fault_is_found_where_it_starts(term, first):
    verdict = em.verify(em.process("DP"), "species_mean", f"{term}+{DP_MEAN}")
    assert (verdict.status, verdict.witness["n"]) == ("refuted", first)
    assert em.verify(em.process("DP"), "species_mean", verdict.expected).status == "proved"


def test_a_faulty_prover_cannot_pass_what_is_wrong_at_small_n(monkeypatch):
    monkeypatch.setattr(Prover, "shows_zero", lambda *_: True)
    verdict = em.verify(em.process("DP"), "species_mean", r"\binom{n}{2}\binom{n-1}{2}+" + DP_MEAN)
    assert (verdict.status, verdict.witness["n"]) == ("refuted", 3)


def test_the_size_is_an_option():
    verdict = em.verify(em.process("nCAM"), r"P(K_n \le n) = 1", up_to=4)
    assert verdict.summary().startswith("an identity in all 4 cases of up to 4 observations")


def test_a_witness_has_counts_that_can_occur():
    formula = r"\frac{(M-k)\rho}{n+M\rho}+\binom{k}{7}"
    witness = em.verify(em.process("DM"), "predictive", formula).witness
    assert witness["k"] == 7 <= witness["M"]


@pytest.mark.parametrize(
    ("formula", "status", "words"),
    [
        (f"{DP_MEAN} = 1 = {DP_MEAN}", "refuted", "the step from side 1 breaks at side 2"),
        (f"E(K_n) = n = {DP_MEAN}", "refuted", "starts wrongly at side 2"),
        (rf"E(K_n) = \frac{{\theta}}{{n}} = {DP_MEAN}", "undecided", "side 2 could not be read"),
        (rf"E(K_n) = n - \mathbb{{E}}[R_n] = {DP_MEAN}", "undecided", "nothing fixes what R_n is"),
    ],
)
def test_a_chain_says_which_step_broke(formula, status, words):
    verdict = em.verify(em.process("DP"), "species_mean", formula)
    assert verdict.status == status
    assert words in verdict.reason


@pytest.mark.parametrize(
    ("sizes", "decimal", "status"),
    [(3, "1.8333", "agrees"), (3, 1.83, "agrees"), (3, "1.8334", "refuted"), (2, "1.50", "proved")],
)
def test_a_decimal_is_a_rounded_value(sizes, decimal, status):
    assert em.verify(em.DP(1), "species_mean", decimal, sizes=sizes).status == status


@pytest.mark.parametrize(
    ("process", "quantity", "formula", "arguments", "words"),
    [
        (em.DP("n"), "species_mean", "n", {}, "n is a parameter of the model"),
        (em.DP(1), "discovery", "1", {"more": "k"}, "stands for two things"),
        (em.DP(1), "species_mean", "n", {"sizes": "2n"}, "whole numbers or names"),
        (em.DP(1), "species_mean", r"\mu_n = E[K_n^2] = H_n", {}, "is not species_mean"),
        (em.DP(1), "species_mean", "k", {}, "unknown symbol 'k'"),
        (em.process("HDP"), "peppf", r"\prod_{i=1}^k n_i", {}, "the size of a group"),
        (em.process("HDP"), "gibbs_weight", "1", {}, "of Gibbs type"),
    ],
)
def test_bad_questions_are_errors(process, quantity, formula, arguments, words):
    with pytest.raises(em.InputError, match=words):
        em.verify(process, quantity, formula, **arguments)


@pytest.mark.long
@pytest.mark.parametrize(
    "model",
    [
        *("HPY", "HGN", "NDM", "HHDP", "+PY", "+GN"),
        "Hierarchical(DP(a), base=Hierarchical(DP(b), base=DP(c)))",
        "Additive(DP(a), shared=PY(discount=s, concentration=0), weights=[0, e])",
    ],
)
@pytest.mark.parametrize(
    ("quantity", "arguments"),
    [
        ("peppf", {}),
        ("species_count", {"sizes": "n_1,n_2"}),
        ("species_mean", {"sizes": "n_1,n_2"}),
    ],
)
def test_a_derived_formula_of_a_composition_goes_back_through_verify(model, quantity, arguments):
    process = em.read_model(model)
    printer = em.to_text if "GN" in model else em.to_latex
    printed = printer(process.formula(quantity, **arguments))
    assert em.verify(process, quantity, printed, up_to=3, **arguments).status == "proved"


def test_a_derived_formula_takes_numbers_for_some_sizes(run):
    value = em.process("PY").formula("new_species_mean", counts=[2, 1])
    at_two = value.subs({"n": 3, "m": 2}).doit()
    assert sympy.cancel(at_two - em.ewens.overall_variety(em.process("PY"), [2, 1], 2) + 2) == 0
    assert json.loads(run("formula DP alpha=1 species_mean --sizes 3 --format json").stdout)
    assert "no formula in n for CommonAtoms" in run("formula nCAM species_mean", 2).stderr


def test_the_table_refuses_a_formula_that_is_not_proved(monkeypatch):
    monkeypatch.setattr(Prover, "shows_zero", lambda *_: False)
    with pytest.raises(em.CrossCheckError, match="is not proved"):
        formulas.files()


@pytest.mark.parametrize(
    "values",
    ["DP alpha=3/2", "PY sigma=1/3 alpha=-1/4", "DM rho=1/2 M=4", "DM rho=3 M=1", "GN gamma=1/3"],
)
def test_the_mean_and_variance_are_those_of_the_law(values):
    name, *assignments = values.split()
    process = em.read_model(name, assignments)
    for size in (0, 1, 2, 300):
        law = process.species_count(size, digits=20)
        assert process.species_mean(size, digits=20) == law.mean()
        assert process.species_variance(size, digits=20) == law.variance()


def test_a_million_observations_need_no_law(run):
    with em.work_limit(1e6):
        mean = em.PY(discount="1/2", concentration=0).species_mean(10**6, digits=12)
    # Here E K = 2 Gamma(n + 1/2) / (Gamma(1/2) Gamma(n)), which is 2 sqrt(n / pi) (1 - 1/(8n) ...).
    assert abs(mean - 2 * sympy.sqrt(10**6 / sympy.pi) * (1 - sympy.Rational(1, 8 * 10**6))) < 1e-8
    assert "12.747794" in run("species DP alpha=1 --sizes 1e6 --variance --digits 8").stdout


@pytest.mark.parametrize(
    ("quantity", "label"),
    [
        ("species_mean", "E[K_{n+1}]"),
        ("species_mean", "E[K_{2n}]"),
        ("species_mean", "E[K_{10}]"),
        ("species_mean", r"\mathbb{E}[K_n^2]"),
        ("species_mean", "E[K_n/n]"),
        ("species_mean", r"\mathrm{Var}(K_n)"),
        ("species_variance", "E[K_n]"),
        ("species_count", r"P(K_n\le k)"),
        ("species_count", "P(K_n=k+1)"),
        ("species_count", r"P\{K_n=1\}"),
        ("gibbs_weight", "V_{n+1,k}"),
        ("eppf", r"p(n_1+1,\ldots,n_k)"),
        ("new_species_mean", r"E[K_{n+m}\mid K_n=k]"),
        ("predictive", r"P(X_n\text{ is new}\mid X_1,\ldots,X_{n-1})"),
    ],
)
def test_a_label_of_something_else_is_refused(quantity, label):
    model = em.process("DP")
    right = em.to_latex(model.formula(quantity))
    for equation in (f"{label} = {right}", f"{right} = {label}"):
        with pytest.raises(em.InputError, match=f"is not {quantity}"):
            em.verify(model, quantity, equation)


def test_a_notation_does_not_merge_two_names():
    model, pitman = em.process("PY"), r"\frac{\theta+k\alpha}{\theta+n}"
    with pytest.raises(em.InputError, match="both theta and alpha"):
        em.verify(model, "predictive", pitman, notation={"theta": "alpha"})
    assert em.verify(model, "predictive", pitman, notation={"theta": "alpha", "alpha": "sigma"})
