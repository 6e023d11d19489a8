"""Rows that a user adds to Table 4."""

import math

import pytest

import exact_mssp as em
from exact_mssp.checking.limits import LimitFinder, ParameterLimit
from exact_mssp.papers.table4 import published


def test_a_label_is_latex_on_request(run):
    command = r"table --rows none --add '$\mathrm{X}_0$: NDP' --format latex"
    assert r"$\mathrm{X}_0$ &" in run(f"{command} --latex-labels").stdout
    assert r"$\mathrm{X}_0$" not in run(command).stdout


@pytest.mark.parametrize(
    ("model", "correlation"),
    [
        ("DM rho=1", "1"),
        (
            "HDP alpha_j=alpha_j",
            "sqrt((alpha_1 + 1)*(alpha_2 + 1)/((alpha_0 + alpha_1 + 1)*(alpha_0 + alpha_2 + 1)))",
        ),
        ("NDM rho_alpha=1", "2/(M_alpha + 1)"),
    ],
)
def test_correlations_are_in_lowest_terms(model, correlation, run):
    assert f"correlation,{correlation}\n" in run(f"ties {model} --format csv").stdout


def test_a_special_function_is_written_once():
    assert em.to_text(em.process("LNP").tie_across()).count("3F2") == 1
    assert em.to_text(em.parse_formula("(M + 1)/2")) == "(M + 1)/2"


@pytest.mark.parametrize("name", [name for name in published.TABLE_4 if name != "NPY"])
def test_the_limits_found_for_an_added_row_include_the_published_ones(name):
    columns = ["independence", "exchangeability"]
    known, added = em.table4([name], columns, models={"Added": em.process(name)}).rows
    for printed, found in zip(known.cells, added.cells):
        alike = [
            {x.replace("->", "=") for x in cell.value.split(" or ")} for cell in (printed, found)
        ]
        assert alike[0] <= alike[1]


@pytest.mark.parametrize("label", ["a & b", "$x", "50% x", "a{", "}{"])
def test_a_latex_label_must_stay_in_its_cell(label):
    with pytest.raises(em.InputError, match="not LaTeX for one cell"):
        em.table4([], models={label: em.DP(1)}, latex_labels=True)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("HGN", {"gamma": em.Uniform(0, 1)}),
        ("HHDP", {"beta": em.Gamma(1, 1)}),
        ("+DP", {"alpha_0": em.Gamma(1, 1)}),
    ],
)
def test_a_cell_has_an_integral_once_and_reads_back(name, values, tmp_path):
    models = {"Ours": em.process(name, **values)}
    (tmp_path / "own.tex").write_text(text := em.table4([], ["correlation"], models=models).latex())
    assert text.count(r"\int") == 1
    assert em.verify_table(tmp_path / "own.tex", rows=models)


def test_a_sum_over_a_prior_is_in_lowest_terms():
    model = em.process("NDM", M_alpha=em.Poisson(2, start=1))
    value = em.table4([], ["correlation"], models={"Ours": model}).rows[0].cells[0].value
    assert {symbol.name for symbol in value.free_symbols} == {"rho_alpha"}
    # The mean of 2/(N + 2), for N Poisson with mean 2.
    assert float(value.subs({"rho_alpha": 1})) == pytest.approx((1 + math.exp(-2)) / 2)


def test_a_note_says_when_the_groups_differ():
    def markdown(model):
        return em.table4([], ["tie_within"], models={"Ours": em.read_model(model)}).markdown()

    assert "that of the first" in markdown("Hierarchical([DP(a), Gnedin(g)], base=DP(b))")
    assert "that of the first" not in markdown("Hierarchical(DP(a_j), base=DP(b))")


def test_a_note_may_define_a_sum(tmp_path):
    (tmp_path / "paper.tex").write_text(
        r"""\begin{tabular}{lc} & Correlation \\ NDP & $1/A$ \end{tabular}
        Here $A = \sum_{i=0}^{1} \alpha^i$."""
    )
    assert em.verify_table(tmp_path / "paper.tex").status == "proved"


@pytest.mark.parametrize(("model", "status"), [("DP", "proved"), ("NGG", "agrees")])
def test_a_limit_is_proved_only_if_the_tie_within_is_shown_to_stay_inside(model, status):
    process = em.Additive(em.process(model), shared=em.DP(1), weights="epsilon")
    assert (
        LimitFinder(process, "independence").check([ParameterLimit({"epsilon": "0"})]).status
        == status
    )
