"""Whole tables in LaTeX files."""

import contextlib
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

import exact_mssp as em
from exact_mssp.syntax.tex.tabular import Manuscript
from exact_mssp.syntax.tex.tree import latex_of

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
        (14, "HDP", "independence", "proved"),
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
        ("every row", "no process is named; --row names one"),
        ("Mine", "no process is named; --row names one"),
        ("NDP", "the cell is empty"),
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


@pytest.mark.long
def test_the_packages_own_table_passes_with_every_formula_checked():
    path = Path(__file__).parents[2] / "tables/table4.tex"
    outcome = em.verify_table(path)
    found = [cell.verdict.status for cell in outcome.cells]
    assert (found.count("proved"), found.count("agrees"), len(found)) == (91, 4, 95)
    assert not outcome.skipped
    as_a_paper = em.verify_paper(path)
    assert as_a_paper
    assert sum(row.status != "skipped" for row in as_a_paper.rows) >= 95


def manuscript(rows, before="", heading="Within", after="", columns="lll"):
    return "\n".join(
        [
            r"\documentclass{article}\usepackage{amsmath}\begin{document}",
            before,
            rf"\begin{{tabular}}{{{columns}}} Process & {heading} \\ {rows} \end{{tabular}}",
            after + r"\end{document}",
        ]
    )


def statuses(paper, *parts, **named_parts):
    paper.write_text(manuscript(*parts, **named_parts))
    return [cell.verdict.status for cell in em.verify_table(paper).cells]


RIGHT = r"$\frac{1}{1+\alpha}$"
# What comes before a table, and a cell that is right only if it is read as LaTeX reads it.
MACROS = [
    (r"\newcommand\x{\alpha}\providecommand\x{2}", r"$1/(1+\x)$"),
    (r"\providecommand\alpha{2}\providecommand\x{1}", r"$\x/(1+\alpha)$"),
    (r"\newcommand\x{\alpha}{\renewcommand\x{2}}", r"$1/(1+\x)$"),
    (r"\def\x{\alpha}\begin{center}\def\x{2}\end{center}$\def\x{3}$", r"$1/(1+\x)$"),
    (r"\def\x{2}\begingroup\gdef\x{\alpha}\endgroup", r"$1/(1+\x)$"),
    (r"\def\x{2}{\global\let\x=\alpha}", r"$1/(1+\x)$"),
    (r"\def\x{\alpha}\begin{tabular}{ll}\def\x{2}a&\global\let\y\x\end{tabular}", r"$1/(1+\y)$"),
    (r"\def\x{\alpha}\let\y\x\edef\z{\x}\def\x{2}", r"$1/(1+2\y-\z)$"),
    (r"\def\x{\alpha}\newcommand\unused{\def\x{2}}", r"$1/(1+\x)$"),
    (r"\def\set#1{\def\x##1{##1+#1}}\set\alpha", r"$1/(\x1)$"),
    (r"\newcommand\x[2][1]{#1+#2}", r"$(\x[0]{1})/(\x\alpha)$"),
    (r"\def\x#1/#2;{\frac{#1}{#2}}", r"$\x1/1+\alpha;$"),
    (r"\def\x{1+\alpha}", r"$\frac1\x$"),
    (r"\def\x{1+\alpha}", r"$1/(2\x-20)$"),
    (r"\def\al{\ensuremath{1+\alpha}}", r"$1/(\al^1)$"),
    (r"\def\al{\ensuremath{\alpha}}", r"1/(1+\al)"),
    (r"\let\old\alpha\renewcommand\alpha{2}\renewcommand\beta{\old}", r"$\alpha/(2+2\beta)$"),
    (r"\newif\ifold\ifold\def\x{2}\else\def\x{\alpha}\fi", r"$1/(1+\x)$"),
    (r"\newif\ifnew\newtrue{\newfalse}", r"$1/(1+\ifnew\alpha\else2\fi)$"),
    (r"\def\x{\alpha}\iffalse\ifnum1=1 \else\fi\def\x{2}\fi", r"$1/(1+\x)$"),
    (r"\def\x{2}\expandafter\def\csname x\endcsname{\alpha}", r"$1/(1+\x)$"),
    (r"\def\x{\alpha}\verb|\def\x{2}|", r"$1/(1+\x)$"),
    (r"\newenvironment{own}{\def\x{2}}{}\def\x{\alpha}\begin{own}\end{own}", r"$1/(1+\x)$"),
    (r"\DeclareRobustCommand\x{\alpha}", "$1/(1%\n  0+\\x-9)$"),
    ("", r"(1+$\alpha$)$^{-1}$"),
    ("", r"(1+$\alpha$)/(1+$\alpha$)$^2$"),
]


@pytest.mark.parametrize(("before", "cell"), MACROS)
def test_a_cell_means_what_latex_makes_of_it(paper, before, cell):
    assert statuses(paper, f"DP & {cell}", before) == ["proved"]


def test_expanded_cells_print_as_pdflatex_prints_the_originals(paper, needs):
    needs("pdflatex")
    boxes = []
    for before, cell in MACROS:
        paper.write_text(manuscript(f"DP & {cell}", before))
        expanded = list(Manuscript(paper).tabulars())[-1].rows[-1][-1].nodes
        for setup, text in [(before, cell), ("", latex_of(expanded))]:
            boxes.append(rf"{{{setup}\setbox0\hbox{{{text}}}\showbox0 }}\global\let\x\undefined")
    preamble = r"\documentclass{article}\showboxdepth99 \showboxbreadth999 \begin{document}"
    paper.write_text("\n".join([preamble, *boxes, r"\end{document}"]))
    command = ["pdflatex", "-interaction=batchmode", paper.name]
    subprocess.run(command, cwd=paper.parent, capture_output=True, timeout=120)
    log = paper.with_suffix(".log").read_text()
    shown = re.findall(r"^> \\box0=\n(.*?)^! OK", log, re.DOTALL | re.MULTILINE)
    assert len(shown) == len(boxes) == log.count("\n! ")
    assert shown[::2] == shown[1::2]


def test_a_macro_takes_a_subscript_and_may_name_an_operator(paper):
    before = r"\def\al{\ensuremath{\alpha}}\DeclareMathOperator{\E}{EPPF}"
    rows = r"HDP & $1/(1+\al_0)$ \\ HSSP & $\E_0(2)$"
    assert statuses(paper, rows, before, heading="Across") == ["proved", "proved"]


def test_only_the_live_rows_are_read(paper):
    rows = rf"\iffalse DP & $1$ \\ \else DP & {RIGHT} \\ \fi \iftrue DP & $2$ \else DP & $3$ \fi"
    assert statuses(paper, rows) == ["proved", "refuted"]


@pytest.mark.parametrize(
    "before",
    [
        r"\def\x{2}\ifnum\value{page}>1 \def\x{\alpha}\fi",
        r"\def\x{2}\ifthenelse{\boolean{b}}{\def\x{\alpha}}{}",
        r"\def\x{2}\AtBeginDocument{\def\x{\alpha}}",
        r"\def\x{2}\RenewDocumentCommand\x{}{\alpha}",
        r"\def\x{2}\input{absent}",
        r"\def\x{2}\newcommand\x{\alpha}",
        r"\def\x{2}\newif\ifa\ifpdf\atrue\fi\ifa\def\x{\alpha}\fi",
        r"\def\x{2}\catcode`\+=13",
        r"\def\x{\x\x}",
    ],
)
def test_what_cannot_be_followed_is_undecided(paper, before):
    assert statuses(paper, r"DP & $1/(1+\x)$", before) == ["undecided"]


def test_a_column_that_adds_to_its_cells_is_undecided(paper):
    assert statuses(paper, r"DP & 1+\alpha", columns="l>{$1/(}c<{)$}") == ["undecided"]
    assert statuses(paper, r"DP & 1/(1+\alpha)", columns="l>{$}c<{$}") == ["proved"]


def test_files_in_the_manuscripts_folder_are_followed(paper):
    (paper.parent / "macros.tex").write_text(r"\def\x{\alpha}\endinput\def\x{2}")
    (paper.parent / "own.sty").write_text(r"\renewcommand{\alpha}{2}")
    assert statuses(paper, r"DP & $1/(1+\x)$", r"\def\x{2}\input{macros}") == ["proved"]
    assert statuses(paper, f"DP & {RIGHT}", r"\usepackage{own}") == ["refuted"]
    assert statuses(paper, f"DP & {RIGHT}", r"\input{absent}") == ["proved"]
    assert "absent" in em.verify_table(paper).skipped[0].reason


@pytest.mark.parametrize(
    ("cell", "notes", "status"),
    [
        (r"1/(1+$\alpha$)$^2$", "", "refuted"),
        (r"1/(1+$\alpha$)\textsuperscript{2}", "", "refuted"),
        (r"1/(1+$\alpha$)$^2$", "$^2$ A note.", "undecided"),
        (r"$1/(1+\alpha)$$^2$", "", "undecided"),
        (r"$1/(1+\alpha)$\textsuperscript{2}", "", "undecided"),
        (r"$1/(1+\alpha)$$^{a}$", "", "proved"),
        (r"$1/(1+\alpha)$\tnote{2}", "", "proved"),
        (r"$1/\alpha^*$", r"Here $\alpha^* = 1+\alpha$.", "proved"),
        (r"$1/a$", r"Here $a = \alpha$, or $a = 1+\alpha$.", "undecided"),
        (rf"{RIGHT} (0.5)", "", "undecided"),
        (r"1--$\alpha/(1+\alpha)$", "", "undecided"),
        (r"1 $-$ $\alpha$ / (1 + $\alpha$)", "", "proved"),
        (rf"\makecell[l]{{{RIGHT}}}", "", "proved"),
    ],
)
def test_exponents_marks_and_prose_are_told_apart(paper, cell, notes, status):
    assert statuses(paper, f"DP & {cell}", after=notes) == [status]


@pytest.mark.parametrize(
    "heading",
    [
        r"Correlation as $\alpha\to0$",
        "Correlation squared",
        "Corr$^2$",
        "1 - Correlation",
        "$1-$P(ties across)",
        r"$\sqrt{\text{Correlation}}$",
        r"P(ties within) (\%)",
        "Correlation within",
        r"Correlation \\ & ($\alpha=1$)",
        r"Correlation \\ name & ($\alpha=1$)",
        r"\multicolumn{2}{c}{Variance} \\ & Within",
    ],
)
def test_a_qualified_heading_is_not_the_plain_quantity(paper, heading):
    with pytest.raises(em.InputError, match="nothing to check"):
        statuses(paper, "DP & $2$", heading=heading)


@pytest.mark.parametrize(
    "heading",
    [
        r"Correlation $\rho$",
        r"$\mathrm{Corr}(P_j(A),P_k(A))$",
        r"\textbf{Cor.}$^a$",
        "Correlation$^*$",
    ],
)
def test_a_decorated_heading_is_the_plain_quantity(paper, heading):
    assert statuses(paper, "DP & $1$", heading=heading) == ["proved"]


@pytest.mark.parametrize(
    "rows",
    [
        r"DP ($\alpha\to0$) & & $2$",
        r"$\oplus$DP & & $2$",
        "DP$^2$ & & $2$",
        r"DP & $\alpha=1$ & $2$",
        r"Nested & DP & $2$",
        r"Nested & Ours & $3$ \\ & DP & $2$",
        r"\multicolumn{3}{l}{As $\alpha\to0$} \\ DP & & $2$",
        r"& & Within, squared \\ DP & & $2$",
    ],
)
def test_a_qualified_row_is_listed_and_not_judged(paper, rows):
    assert statuses(paper, rf"DP & & {RIGHT} \\ {rows}", heading="& Within") == ["proved"]
    assert any("DP" in s.row and "Within" in s.column for s in em.verify_table(paper).skipped)


@pytest.mark.long
@settings(max_examples=50)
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


@pytest.mark.parametrize(
    "change",
    [
        r"\csdef{x}{2}",
        r"{\csgdef{x}{2}}",
        r"{\gappto\x{+1}}",
        r"\pgfmathsetmacro{\x}{2}",
        r"\makeatletter\@namedef{x}{2}\makeatother",
        r"\makeatletter{\g@addto@macro\x{+1}}\makeatother",
        r"\ExplSyntaxOn \cs_set:Npn \x {2} \ExplSyntaxOff",
    ],
)
def test_a_macro_that_a_package_redefines_is_undecided(paper, change):
    assert statuses(paper, r"DP & $1/(\x+\alpha)$", rf"\def\x{{1}}{change}") == ["undecided"]


@pytest.mark.parametrize(
    ("cell", "status"),
    [
        (r"HDP & $\frac{1}{1+\alpha_0^*}$", "undecided"),
        (r"DP & $\frac{1}{1+\alpha^{\star}}$", "undecided"),
        (r"DP & $\frac{1}{1+{\alpha}^\ast}$", "undecided"),
        (r"DP & $\frac{1}{1+\alpha}^*$", "proved"),
        (r"DP & $\frac{1}{1+\alpha}$$^*$", "proved"),
    ],
)
def test_a_star_on_a_letter_is_no_footnote_mark(paper, cell, status):
    assert statuses(paper, cell, heading="Across") == [status]


def table_with(*rows, heading="Ties within"):
    body = r" \\ ".join([f"Process & Correlation & {heading}", r"NDP & $1/(1+\alpha)$ &", *rows])
    return rf"\begin{{tabular}}{{lll}} {body} \end{{tabular}}"


@pytest.mark.parametrize(
    ("text", "label"),
    [
        (table_with(r"Nested DP & $1/(2+\alpha)$ &"), "Nested DP"),
        (table_with(r"Ours & & 0.25"), "Ours"),
        (table_with(r"\multicolumn{3}{l}{Nested}", r"DP & $1/(2+\alpha)$ &"), "Nested"),
        (table_with(r"HDP & & $\alpha + 7$", heading="Mean of $K_2$"), "3"),
        (table_with("HDP & & 2", heading=r"Correlation in the limit"), "Correlation in the limit"),
        (table_with() + r"\begin{tabular}{ll} & Correlation \\ Ours & $a$ \end{tabular}", "Ours"),
        (table_with("HDP & & 1/(1+alpha)", heading="Other"), "Other"),
        (table_with(r"\multicolumn{3}{l}{NDP: correlation $1/a$}"), "NDP: correlation 1/a"),
        (table_with() + r"\begin{tabular}{ll} Nested DP & $1/a$ \end{tabular}", "Nested DP"),
        (table_with() + r"\begin{tabu}{ll} & Correlation \\ NDP & $7$ \end{tabu}", "tabu"),
        (table_with() + r"\[\begin{array}{ll} \text{NDP} & 7 \end{array}\]", "array"),
        (table_with() + r"\input{more}", "more"),
        (
            table_with() + r"\begin{tabular}{ll} & NDP \\ Across & 7 \end{tabular}",
            "Across",
        ),
    ],
)
def test_a_formula_that_was_not_checked_is_no_pass_unless_it_is_left_out(run, text, label):
    Path("paper.tex").write_text(text)
    assert "--skip" in run("verify-table paper.tex", 3).stdout
    assert ",undecided," in run("verify-table paper.tex --format csv", 3).stdout
    assert not em.verify_table("paper.tex")
    assert "undecided" not in run(f"verify-table paper.tex --skip '{label}'").stdout


def test_what_holds_no_formula_needs_no_leaving_out(run):
    rows = r"HDP & -- & \cite{teh2006}", "Ours & & this paper"
    timings = r"\begin{tabular}{ll} Model & Seconds \\ HDP & $3.1 \pm 0.2$ \end{tabular}"
    Path("paper.tex").write_text(table_with(*rows, heading="Source") + timings)
    run("verify-table paper.tex")
    assert "no row or column labelled" in run("verify-table paper.tex --skip Theirs", 2).stderr
