"""What is proved is what was stated, whether it came as an argument or as a cell."""

import contextlib

import pytest
import sympy
from hypothesis import given, settings, strategies as st

import exact_mssp as em
from exact_mssp.checking.proving import Proving

alpha, n = sympy.symbols("alpha n")
DP_MEAN = r"\sum_{i=1}^n \frac{\alpha}{\alpha+i-1}"


def cell_verdicts(path, rows, heading="Within", before="", after="", columns="ll", **options):
    table = rf"\begin{{tabular}}{{{columns}}} Process & {heading} \\ {rows} \end{{tabular}}"
    path.write_text(f"{before}{table}{after}")
    return [cell.verdict for cell in em.verify_table(path, **options).cells]


@pytest.mark.parametrize(
    ("quantity", "text"),
    [
        ("tie_within", r"P(X_1 \ne X_2) = \frac{1}{1+\alpha}"),
        ("tie_within", r"P(X_1 = X_2 \mid X_2 = X_3) = \frac{1}{1+\alpha}"),
        ("gibbs_weight", r"P(K_n=k) = \frac{\alpha^k}{(\alpha)_n}"),
        ("species_mean", rf"\mathbb{{V}}[K_n] = {DP_MEAN}"),
        ("species_mean", rf"E[K_{{n+1}}] = {DP_MEAN}"),
        ("species_mean", rf"E[K_n \mid X_1 = X_2] = {DP_MEAN}"),
    ],
)
def test_a_left_side_that_is_another_quantity_is_an_error(quantity, text):
    with pytest.raises(em.FormulaError, match=f"is not {quantity}"):
        em.verify(em.process("DP"), quantity, text)


def test_a_mere_name_is_passed_over_and_the_verdict_says_so():
    verdict = em.verify(em.process("DP"), "species_mean", rf"\mu_n = {DP_MEAN}")
    assert verdict.status == "proved"
    assert r"\mu_n, is only a name" in verdict.reason


@pytest.mark.parametrize("model", ["DP", "NDP"])
def test_the_number_of_groups_is_never_silently_one(model):
    with pytest.raises(em.InputError, match="unknown symbol 'J'"):
        em.verify(em.process(model), "species_mean", DP_MEAN.replace("^n", "^J"))


def test_a_notation_has_its_effect_or_is_refused():
    with pytest.raises(em.InputError, match="has no effect"):
        em.verify(em.process("DP"), "species_mean", DP_MEAN, notation={"n_k": "n_j"})


def test_counts_that_cannot_occur_are_no_witness():
    formula = r"\frac{\rho\max(M-3,0)}{\rho M+4}"
    assert em.verify(em.process("DM"), "predictive", formula, counts=[[2, 1, 1]])


def test_a_whole_parameter_takes_its_small_values():
    tie = r"\frac{1+\rho}{1+\rho M}\binom{M-2}{M-2}"
    assert em.verify(em.process("DM"), "tie_within", tie).witness["M"] == 1
    mean = r"M - \frac{M ((M-1)\rho)_n}{(M\rho)_n} + [n = 1][M = 3]"
    witness = em.verify(em.process("DM"), "species_mean", mean).witness
    assert (witness["n"], witness["M"]) == (1, 3)


@pytest.mark.parametrize("slip", [r"[\sigma = 0]", r"[\alpha \le 0]"])
def test_agreement_is_tried_on_the_edges(slip):
    tie = rf"\frac{{1-\sigma}}{{1+\alpha}} \frac{{\Gamma(1/2)^2}}{{\pi}} \exp({slip})"
    assert em.verify(em.process("PY"), "tie_within", tie).status == "refuted"


def test_python_values():
    process = em.DP("1/2")
    for value in (2 / 3, process.tie_within(digits=20)):
        assert em.verify(process, "tie_within", value).status == "agrees"
    assert em.verify(process, "tie_within", 0.6667 + 0.0001).status == "refuted"
    slope = sympy.Derivative(sympy.log(1 + alpha), alpha)
    assert em.verify(em.process("DP"), "tie_within", slope).status == "proved"
    with pytest.raises(em.InputError, match="Order"):
        em.verify(em.process("DP"), "tie_within", 1 + sympy.O(alpha))


def test_large_cases_are_tried_after_a_proof(monkeypatch):
    monkeypatch.setattr(Proving, "proof", lambda _: em.Proof("a prover that is at fault", ""))
    # Its numbers are small, so nothing points to the sizes at which it is wrong.
    late = rf"{DP_MEAN} + [n > \sum_{{i=1}}^2 \sum_{{j=1}}^2 (i+j)(i+1) - 2 \sum_{{i=1}}^2 i^2]"
    assert em.verify(em.process("DP"), "species_mean", late).witness["n"] == 23


@pytest.mark.parametrize(
    ("rows", "options", "status"),
    [
        ("DP & 0.01", {"values": {"alpha": 120}}, "agrees"),
        ("DP & 0.13", {"values": {"alpha": 7}}, "agrees"),
        ("DP & 0.14", {"values": {"alpha": 7}}, "refuted"),
        (r"DP & $1$ \\ & $-\frac{\alpha}{1+\alpha}$", {}, "proved"),
        (r"DP & $\frac{1}{1+\alpha}$ \\ & $+1$", {}, "refuted"),
        (r"DP & $\frac{1}{1+\alpha} \times$ \\ (Ferguson) & $2$", {}, "refuted"),
        (r"DP & $\frac{1}{1+\alpha}$ \\ & $\alpha$", {}, "undecided"),
        (
            r"DP & \alpha",
            {"before": r"\newcolumntype{C}{>{$1/(1+}c<{)$}}", "columns": "lC"},
            "undecided",
        ),
        (
            r"DP & 1/(1+\alpha)",
            {"before": r"\newcolumntype{C}{>{$}c<{$}}", "columns": "lC"},
            "proved",
        ),
        ("DP & $1/a$", {"after": r"where $a=\alpha$ + 1."}, "proved"),
        ("DP & $1/(1+a)$", {"after": r"where $a=\alpha$ + 1."}, "refuted"),
        ("DP & $1/(1+a)$", {"after": r"where $a=\alpha$ plus one."}, "undecided"),
        ("DP & $1/2$", {"after": r"Here $\alpha=1$."}, "undecided"),
        (r"HPY & $(\alpha_0,\sigma_0) \to (-5,1)$", {"heading": "Independence"}, "refuted"),
        (r"HPY & $\sigma_0 \to 1$ \\ & or $\sigma \to 1$", {"heading": "Independence"}, "refuted"),
    ],
)
def test_a_cell_is_judged_as_it_prints(tmp_path, rows, options, status):
    assert [x.status for x in cell_verdicts(tmp_path / "t.tex", rows, **options)] == [status]


ATOMS = st.sampled_from(["1", "2", "0.5", "0.33", r"\alpha", r"(1+\alpha)", r"\sqrt{\alpha}", "n"])
SHAPES = st.sampled_from([r"\frac{%s}{%s}", "%s + %s", r"%s \cdot %s", "(%s)_{%s}", "%s = %s"])
FORMULAS = st.recursive(
    ATOMS, lambda x: st.builds(lambda shape, *parts: shape % parts, SHAPES, x, x), max_leaves=3
)


@settings(max_examples=60)
@given(FORMULAS | st.just(r"\frac{1}{1+\alpha}"), st.sampled_from([{}, {"alpha": 2}]))
def test_a_formula_has_one_verdict_as_an_argument_and_as_a_cell(tmp_path_factory, text, values):
    path = tmp_path_factory.mktemp("cell") / "t.tex"
    [cell] = cell_verdicts(path, f"DP & ${text}$", values=values)
    with contextlib.suppress(em.MSSPError):
        assert em.verify(em.process("DP", **values), "tie_within", f"${text}$") == cell
        return
    assert cell.reason.startswith("not checked")
