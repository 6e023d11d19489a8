"""Table 4, its cross-check, and the ledger of claims."""

import shutil
from pathlib import Path

import pytest

import exact_mssp as em
from exact_mssp.checking.limits import ParameterLimit
from exact_mssp.papers.claims import ledger
from exact_mssp.papers.claims.claim import on_cases
from exact_mssp.papers.table4 import published

TABLES = Path(__file__).parents[2] / "tables"
COLUMNS = published.PublishedRow._fields


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("name", published.TABLE_4)
def test_altering_any_published_cell_fails_the_cross_check(name, column, monkeypatch):
    row = published.TABLE_4[name]
    other_limit = row.exchangeability if column == "independence" else row.independence
    altered = rf"(1+10^{{-25}})({getattr(row, column)})" if column in COLUMNS[:3] else other_limit
    monkeypatch.setitem(published.TABLE_4, name, row._replace(**{column: altered}))
    with pytest.raises(em.CrossCheckError) as error:
        em.table4([name], [column])
    assert f"row {name}, column {column}" in str(error.value)


def test_a_limit_must_keep_the_tie_within_off_0_and_1(monkeypatch):
    both = [ParameterLimit({"alpha": "oo", "beta": "oo"})]
    monkeypatch.setitem(
        published.TABLE_4, "NDP", published.TABLE_4["NDP"]._replace(independence=both)
    )
    with pytest.raises(em.CrossCheckError, match="stay off 0 and 1"):
        em.table4(["NDP"])


def test_a_mismatch_exits_1_and_writes_nothing(run, monkeypatch):
    monkeypatch.setitem(
        published.TABLE_4, "HDP", published.TABLE_4["HDP"]._replace(tie_across="1/2")
    )
    assert "at alpha = 2, alpha_0 = 2 it is 1/2, but should be 1/3" in run("table", 1).stderr
    assert not Path("tables").exists()


@pytest.mark.long
def test_the_committed_tables_are_fresh(run):
    shutil.copytree(TABLES, "tables")
    run("table --check")


def test_a_stale_table_is_found(run):
    run("table --rows HDP")
    Path("tables/table4.md").write_text("old")
    assert run("table --rows HDP --check", 1).stdout.strip() == f"stale: {Path('tables/table4.md')}"


def test_chosen_rows_with_fixed_parameters(run):
    output = run("table alpha=1 alpha_0=2 --rows hdp,NDP --columns tie_across --format csv").stdout
    assert output == "Process,P(ties across)\nHDP,1/3\nNDP,1/(2*(beta + 1))\n"
    assert "0.48209" in run("table c=12 z=0.5 --rows GM-DP --digits 5 --format markdown").stdout
    assert "Did you mean alpha" in run("table alfa=1", 2).stderr


def test_a_users_row_is_readable_and_verifies(run):
    model = "Additive(Gnedin(g), shared=DP(a), weights=[e_1, e_2])"
    run(f'table --rows none --add "Mine: {model}" --out mine')
    assert r"\frac{e_{j}^{2}}{1 + a}" in Path("mine/table4.tex").read_text()
    assert "5 proved" in run(f'verify-table mine/table4.tex --row "Mine: {model}"').stdout


def test_a_deep_hierarchy_is_written_by_its_complement(run):
    model = "Hierarchical(DP(a), base=Hierarchical(DP(b), base=DP(c)))"
    output = run(f'table --rows none --add "Mine: {model}" --format text').stdout
    assert "1 - a*b*c/((a + 1)*(b + 1)*(c + 1))" in output


def test_without_latex_the_error_says_what_to_install(run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "texlive" in run("table --pdf", 2).stderr


def test_a_label_stays_text_and_the_pdf_is_reproducible(run, needs):
    needs("pdflatex")
    for folder in ("one", "two"):
        run(rf"table --rows HDP --add '[50% of $x_1^2$ & \input{{σ}} #]: NDP' --pdf --out {folder}")
    assert (
        Path("one/table4-standalone.pdf").read_bytes()
        == Path("two/table4-standalone.pdf").read_bytes()
    )
    assert r"50\% of \$x\_1" in Path("one/table4.tex").read_text()


@pytest.mark.long
def test_every_claim_has_its_recorded_verdict_and_the_ledger_is_fresh(run):
    shutil.copytree(TABLES, "tables")
    run("claims --check")
    refuted = [claim.source for claim in ledger.CLAIMS if claim.recorded == "refuted"]
    assert refuted == ["Prop. 5", "Prop. 8", "Eq. (8)", "Table S.1, +DP and +PY"]


@pytest.mark.parametrize("cases", [[("a case", 1, 2)], []])
def test_a_verdict_other_than_the_recorded_one_exits_1(cases, run, monkeypatch):
    monkeypatch.setattr(
        ledger, "CLAIMS", [ledger.CLAIMS[0]._replace(check=lambda: on_cases("", cases))]
    )
    assert "is recorded as proved" in run("claims --out tables", 1).stderr
    assert not Path("tables").exists()


def test_a_correction_that_fails_is_reported_as_refuted(run, monkeypatch):
    claim = next(claim for claim in ledger.CLAIMS if claim.source == "Prop. 8")
    wrong = claim._replace(correction=claim.correction._replace(check=claim.check))
    monkeypatch.setattr(ledger, "CLAIMS", [wrong])
    assert "Prop. 8, corrected is recorded as holds" in run("claims", 1).stderr
    assert "| holds |" not in ledger.check_all().files()["claims.md"]


def test_limits_are_those_of_the_parameters_that_are_left():
    def limits(**values):
        (row,) = em.table4(["HDP"], ["independence", "exchangeability"], values=values).rows
        return [cell.value for cell in row.cells]

    assert limits(alpha=1)[0] == "alpha_0 -> oo"
    assert limits(alpha="2*alpha_0")[0] == "None"
    assert limits(alpha=1, alpha_0=2) == ["", ""]


def test_a_float_that_no_page_holds_is_refused():
    with pytest.raises(em.InputError, match="taller than a page"):
        em.table4([*published.TABLE_4][:15], caption="Ties").latex("7cm")
