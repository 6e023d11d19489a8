"""Whole tables in LaTeX files."""

import contextlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exact_mssp as em

PAPER = r"""\documentclass{article}
\newcommand{\conc}{\alpha}
\newcommand\tie[1]{\frac{1}{1+#1}}
\def\base{\conc_0}
\begin{document}
% \begin{tabular}{ll} HDP & $1$ \end{tabular}
\begin{tabular}{lr} Method & Seconds \\ Ours & 3 \end{tabular}
\begin{table}
\begin{tabular}{@{}l*{3}{c}l@{}}
\toprule
 & & \multicolumn{2}{c}{P(Ties)} \\ \cmidrule(lr){3-4}
Process & Corr. & Across & Within & Indep. \\ \midrule
\textbf{HDP}\tnote{a} & $\dfrac{1+\conc}{1+\conc+\base}$ & $\tie{\base}$ % a comment & with \\
  & $\frac{1+\alpha}{(1+\alpha)(1+\alpha_0)}$ & $\alpha_0\to\infty$ \\[2pt]
\hline NDP~\cite{r} & $\tie\alpha^{\star}$ & -- & \(\tie{\beta}\)\footnotemark[1] & \\
DP & $1$ & \multicolumn{2}{c}{$\tie{\alpha}$} & \\
$\text{GM-}\sigma$ & & & $1-\sigma$$^{\dagger}$ & \\
$+\mathrm{DP}$ & & $S(j,k)/(1+\alpha_0)$ & $\oops$ & \\
Mine & $1/(1+a)$ & & & \\
\bottomrule
\end{tabular}
Here $S(j,k) = \epsilon_j\epsilon_k$.
\end{table}
\end{document}
"""


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "paper.tex").write_text(PAPER)
    return tmp_path / "paper.tex"


def test_each_cell_gets_a_verdict_and_its_line(paper):
    outcome = em.verify_table(paper)
    assert [(c.line, c.row, c.column, c.verdict.status) for c in outcome.cells] == [
        (13, "HDP", "correlation", "proved"),
        (13, "HDP", "tie_across", "proved"),
        (14, "HDP", "tie_within", "refuted"),
        (15, "NDP", "correlation", "proved"),
        (15, "NDP", "tie_within", "proved"),
        (16, "DP", "correlation", "proved"),
        (16, "DP", "tie_across", "proved"),
        (16, "DP", "tie_within", "proved"),
        (17, "GM-sigma", "tie_within", "proved"),
        (18, "+DP", "tie_across", "proved"),
        (18, "+DP", "tie_within", "undecided"),
    ]
    assert outcome.status == "refuted"
    assert {(s.row, s.reason) for s in outcome.skipped} >= {
        ("every row", "no process is named"),
        ("Mine", "no process is named"),
        ("NDP", "the cell is empty"),
        ("HDP", "the column names no quantity"),
    }


def test_rows_and_columns_as_told(paper, run):
    output = run('verify-table paper.tex --row "Mine: Nested(DP(a), Independent(DP(1)))"', 1).stdout
    assert "line 19, Mine, correlation: proved" in output
    assert (
        "no row or column labelled 'yours'"
        in run('verify-table paper.tex --row "Yours: DP"', 2).stderr
    )
    paper.write_text(r"\begin{tabular}{ll} & $\rho$ \\ PY & $\frac{1-d}{1+\theta}$ \end{tabular}")
    assert "nothing to check" in run("verify-table paper.tex", 2).stderr
    run('verify-table paper.tex --column "2: tie_within" --notation theta=alpha --notation d=sigma')


def test_an_unreadable_cell_is_never_a_pass(paper, run):
    paper.write_text(r"\begin{tabular}{lll} & Cor & Within \\ DP & $1$ & $\oops$ \end{tabular}")
    run("verify-table paper.tex", 3)


def test_decimals_must_be_correctly_rounded(paper):
    for cell, status in [("0.333", "agrees"), ("0.334", "refuted")]:
        paper.write_text(rf"\begin{{tabular}}{{ll}} & Within \\ DP & {cell} \end{{tabular}}")
        assert em.verify_table(paper, values={"alpha": 2}).status == status


def test_the_packages_own_table_passes_with_every_formula_checked():
    outcome = em.verify_table(Path(__file__).parents[1] / "tables/table4.tex")
    statuses = [cell.verdict.status for cell in outcome.cells]
    assert (statuses.count("proved"), statuses.count("agrees"), len(statuses)) == (53, 4, 57)
    assert {skipped.column for skipped in outcome.skipped} == {"Independence", "Exchangeability"}


@settings(max_examples=150)
@given(
    st.integers(0, len(PAPER)),
    st.integers(0, 30),
    st.sampled_from(["", "{", "}", "$", r"\def\x{\x\x}\x"]),
)
def test_a_damaged_manuscript_gives_only_the_packages_errors(
    tmp_path_factory, start, length, filler
):
    path = tmp_path_factory.mktemp("damaged") / "paper.tex"
    path.write_text(PAPER[:start] + filler + PAPER[start + length :])
    with contextlib.suppress(em.InputError):
        assert em.verify_table(path).cells
