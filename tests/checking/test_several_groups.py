"""Proofs and statements about several groups, and the rules that they rest on."""

import os
import random
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
import sympy
from test_mutants_in_n import changes

import exact_mssp as em
from exact_mssp.checking import named_formula
from exact_mssp.checking.judge import fails_at_once
from exact_mssp.checking.proving import Proving
from exact_mssp.quantities.latent_states import CountedSample
from exact_mssp.terms.discrete import Indicator


def lines_of(name):
    text = (Path(__file__).parents[1] / "data" / name).read_text()
    return [line.split(" ;; ") for line in text.splitlines()]


FORMULAS, STATEMENTS = lines_of("several_groups.txt"), lines_of("latent_statements.txt")
HDP_PEPPF = FORMULAS[3]


def verdict_on(_, about, text, *where, **options):
    model, _, question = about.partition(" @")
    process, (*name, arguments) = (
        em.read_model(model),
        (*question.split()[:1], question.split()[1:]),
    )
    pairs = (word.split("=") for word in arguments)
    given = {key: int(value) if value.isdigit() else value for key, value in pairs}
    if text == "DERIVED":
        text = em.to_latex(process.formula(*name, **given))
    return em.verify(process, *name, text, where=where, **given, **options)


def name_of(line):
    return f"{line[1]} {line[2][:30]}"


@pytest.mark.long
@pytest.mark.parametrize("line", FORMULAS, ids=name_of)
def test_a_formula_is_proved_however_it_is_arranged(line):
    assert verdict_on(*line, up_to=3).status == line[0]


@pytest.mark.long
@pytest.mark.parametrize("line", STATEMENTS, ids=name_of)
def test_a_statement_about_what_is_latent(line):
    if line[0] == "error":
        with pytest.raises(em.InputError):
            verdict_on(*line)
    else:
        assert verdict_on(*line, up_to=3 if line[0] == "proved" else 4).status == line[0]


def claim_of(line, monkeypatch):
    claims = []
    monkeypatch.setattr(
        named_formula, "judge", lambda x, _: claims.append(x) or em.Verdict("holds", "")
    )
    verdict_on(*line)
    return claims[0]


@pytest.mark.long
@pytest.mark.parametrize("line", [x for x in FORMULAS if "a,b,c" not in x[1]], ids=name_of)
def test_a_wrong_mutant_that_goes_straight_to_the_prover_is_not_proved(line, monkeypatch):
    claim = claim_of(line, monkeypatch)
    spoilt = [x for x in dict.fromkeys(changes(claim.formula)) if not x.has(sympy.zoo, sympy.nan)]
    if not os.environ.get("EVERY_MUTANT"):
        monkeypatch.setattr("exact_mssp.formulas.search._FULL_EFFORT", 5000)
        spoilt = random.Random(0).sample(spoilt, 1)
    for mutant in (replace(claim, formula=x) for x in spoilt):
        if Proving(mutant, mutant.counted).proof():
            assert not fails_at_once(mutant), mutant.formula


@pytest.mark.long
@pytest.mark.parametrize(
    "fault",
    [
        r"\binom{n}{14}",
        r"\binom{k}{9}",
        r"\binom{J}{4}",
        r"\binom{\ell_{\bullet\bullet}}{14}",
        r"\prod_{d=1}^k\binom{\ell_{\bullet d}}{14}",
        r"\prod_{j=1}^J\binom{n_j}{14}",
        r"\sum_{j=1}^J\sum_{d=1}^k\mathbf{1}(n_{j,d}=14)",
    ],
)
def test_a_fault_that_is_zero_for_small_counts_is_not_proved(fault, monkeypatch):
    status, about, text, where = HDP_PEPPF
    faulty = text.replace(r"\frac{\alpha^{\ell", rf"\left(1+{fault}\right)\frac{{\alpha^{{\ell")
    assert not Proving(claim_of([status, about, faulty, where], monkeypatch)).proof()


def test_a_fault_in_a_rule_reaches_the_values_as_well_as_the_proofs(monkeypatch):
    right = em.Hierarchical.joint

    def faulty(self, seated, tables):
        def factor(j):
            is_large = Indicator(sympy.S(seated.size(j)) >= 14)
            return seated.field.number(1 + is_large)

        return right(self, seated, tables) * seated.over_groups(factor)

    hdp, seating = em.process("HDP", alpha=1, alpha_0=2), ([[14]], [[[14]]])
    before = hdp.augmented_peppf(*seating)
    monkeypatch.setattr(em.Hierarchical, "joint", faulty)
    assert hdp.augmented_peppf(*seating) == 2 * before
    # The right formula loses its proof, and the faster route refutes the wrong one.
    assert verdict_on(*HDP_PEPPF, up_to=3).status == "holds"
    for quantity in ("peppf", "species_count", "species_mean"):
        wrong = em.process("HDP").formula(quantity)
        assert em.verify(em.process("HDP"), quantity, wrong, up_to=3).status == "refuted"


def test_a_fault_in_a_shorter_formula_of_a_part_proves_nothing(monkeypatch):
    from exact_mssp.formulas.closed_forms import PitmanYorFormulas

    right, hdp = PitmanYorFormulas.weight, em.process("HDP")
    monkeypatch.setattr(
        PitmanYorFormulas, "weight", lambda self, n, k: right(self, n, k) * (1 + Indicator(n >= 70))
    )
    assert em.verify(hdp, "species_count", hdp.formula("species_count"), up_to=3).status != "proved"


@pytest.mark.long
@pytest.mark.parametrize(
    ("model", "quantity", "status"),
    [
        ("MFM", "species_count", "agrees"),
        ("NGG sigma=1/2 beta=1", "eppf", "agrees"),
        ("Vec-FDP", "peppf", "agrees"),
        ("Vec-FDP", "species_mean", "proved"),
        ("Vec-FDP", "shared_count", "agrees"),
        ("fiSAN", "species_count", "proved"),
        ("fiSAN", "shared_count", "proved"),
        ("NPY", "shared_count", "proved"),
        ("+DP", "shared_mean", "proved"),
        ("HHDP", "shared_mean", "proved"),
    ],
)
def test_a_derived_formula_has_the_models_values(model, quantity, status):
    name, *values = model.split()
    process = em.read_model(name, values)
    sizes = {} if name in ("MFM", "NGG") or quantity == "peppf" else {"sizes": "a,b"}
    printed = em.to_latex(process.formula(quantity, **sizes))
    assert em.verify(process, quantity, printed, up_to=3, **sizes).status == status


def test_a_new_gibbs_type_measure_needs_no_registration():
    @dataclass(frozen=True)
    class _Stable(em.GibbsType):
        discount: sympy.Expr = em.parameter(em.Domain(0, 1))

        def gibbs_weight(self, n, k, field):
            return field.rising(self.discount, k - 1, self.discount) / field.rising(1, n - 1)

    stable, law = _Stable("s"), r"\frac{s^{k-1}\Gamma(k)}{\Gamma(n)}S_s(n,k)"
    assert em.verify(stable, "species_count", law).status == "proved"
    hierarchy = em.Hierarchical(em.DP("a"), base=stable)
    assert em.verify(hierarchy, "peppf", hierarchy.formula("peppf"), up_to=3).status == "proved"


def test_a_state_goes_on_in_ways_that_total_its_chance():
    from exact_mssp.arithmetic.rationals import Rationals
    from exact_mssp.solving.solver import Solver

    model = em.process("HPY", sigma="1/2", alpha=1, sigma_0="1/3", alpha_0=2)
    seating, total = (((2, 1), ()), ((1,), (1,))), 0
    for columns in [((4, 1), (0, 1)), ((3, 1), (1, 1)), ((3, 1), (0, 1), (1, 0))]:
        states = CountedSample(columns, (4, 2), Solver(Rationals())).states(model.latent)
        total += sum(model.joint(*states.cut(state)) for state in states.continued(seating))
    assert str(total) == str(model.augmented_peppf([[3, 0], [1, 1]], seating))


def test_a_manuscript_on_a_franchise(tmp_path):
    right, wrong = STATEMENTS[17][2], STATEMENTS[18][2]
    path = tmp_path / "paper.tex"
    path.write_text(
        r"We use a hierarchical Dirichlet process, $G_j \sim DP(\alpha, G_0)$ and "
        r"$G_0 \sim DP(\gamma, H)$. Let $m_{jk}$ be the number of tables in restaurant $j$ serving "
        r"dish $k$, $n_{jk}$ the count of dish $k$ in restaurant $j$ and $J$ the number of groups."
        + "".join(f"\nThen \\[{x}\\]" for x in (STATEMENTS[0][2], right, wrong))
    )
    statuses = [row[3] for row in sorted(em.verify_paper(path).sheet().rows)]
    assert statuses[-3:] == ["proved", "holds", "refuted"]
