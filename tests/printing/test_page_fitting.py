"""Tables fit a portrait page as they are, and still say the same."""

import math
import operator
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import sympy
from hypothesis import example, given, settings, strategies as st

import exact_mssp as em
from exact_mssp.papers.table4 import published
from exact_mssp.printing.page import fitting
from exact_mssp.printing.page.breaking import in_lines, with_plain_brackets
from exact_mssp.printing.page.mathematics import read_mathematics
from exact_mssp.printing.page.panels import Line, Panel, laid_out
from exact_mssp.printing.page.sizes import formula_size
from exact_mssp.tables import latex

TABLES = Path(__file__).parents[2] / "tables"
DEEP = "Nested(PY(discount=s, concentration=a), Additive(Gnedin(g_j), shared=DP(b), weights=e_j))"
OWN = {"LNP": "LNP", "Deep": DEEP, "Gamma scores": "NCoRM-gamma"}


def compile_cleanly(body, points=10, width="17cm"):
    Path("page.tex").write_text(
        rf"\documentclass[{points}pt]{{article}}\usepackage{{amsmath,array,booktabs,longtable}}"
        rf"\usepackage[paperwidth=30cm,paperheight=29.7cm,textwidth={width},vmargin=2cm]{{geometry}}"
        rf"\begin{{document}}{body}\end{{document}}"
    )
    return compiled("page.tex")


def compiled(name):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
    log = subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")
    assert "Overfull" not in log
    assert "too large" not in log
    return log


@pytest.fixture
def pdflatex(needs, run):
    needs("pdflatex")
    shutil.copytree(TABLES, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("points", [10, 11, 12])
def test_the_papers_tables_fit_a_portrait_article(points, pdflatex):
    names = ["table4", "tableS1", "table5", "table6", "formulas"]
    compile_cleanly(r"\par".join(rf"\input{{{name}}}" for name in names), points)
    assert not re.search("resizebox|scalebox|scriptsize|tiny", Path("table4.tex").read_text())


def has_stacked_fractions(text):
    fractions = [x for x in read_mathematics(text).descendants() if x.opening == r"\frac"]
    return any(r"\frac" in side.text for fraction in fractions for side in fraction.children)


@pytest.fixture(scope="module")
def whole_table():
    return em.table4(caption="Correlations, and the chances of ties. " * 3, label="tab:ties")


@pytest.mark.parametrize(
    ("points", "width"), [(10, "17cm"), (11, "17cm"), (12, "17cm"), (12, "25cm")]
)
def test_the_whole_table_is_one_panel_in_a_float_on_one_page(points, width, whole_table, pdflatex):
    text = whole_table.latex(width)
    assert "(1 page," in compile_cleanly(text, points, width)
    assert (text.count(r"\toprule"), text.count("lccccc")) == (1, 1)
    assert (r"\parbox" in text) == (width == "17cm")
    assert text.count(r"\sqrt{\tau_{j} \tau_{k}}") == 5
    assert not has_stacked_fractions(text)
    assert not re.search(r"[a-z}] ?\+ ?1\b", text)


HMFM = "Hierarchical(MFM(concentration=r, rate=L), base=MFM(concentration=r_0, rate=L_0))"
HIG = "Hierarchical(NGG(sigma=1/2, beta=beta), base=NGG(sigma=1/2, beta=beta_0))"


def test_rows_with_sums_and_integrals_name_the_tie_of_each_measure_once(pdflatex, run):
    run(f"table --rows none --add 'HMFM: {HMFM}' --add 'HIG: {HIG}' --caption Ties --out own")
    text = Path("own/table4.tex").read_text()
    compile_cleanly(text, 12)
    assert not has_stacked_fractions(text)
    assert (text.count(r"\sum"), text.count(r"\int")) == (2, 2)
    report = run(f"verify-table own/table4.tex --row 'HMFM: {HMFM}' --row 'HIG: {HIG}'").stdout
    assert "6 agrees" in report


@pytest.mark.long
def test_a_table_of_ones_own(pdflatex, run):
    columns = (
        "--column 'All three: P(X_{1,1}=X_{2,1}=X_{3,1})' --column 'Shared: shared_mean' "
        "--column 'Of 2 & 1: shared_mean sizes=2,1'"
    )
    options = r"--name 'c=1+\alpha_0' --name 'w_j=1-\epsilon_j' --caption '5% off' --label tab:a"
    run(f"table --rows HDP,NDP,+DP --columns correlation,tie_within {columns} {options} --out own")
    text = Path("own/table4.tex").read_text()
    compile_cleanly(text, 12)
    assert r"\caption{5\% off}\label{tab:a}" in text
    assert r"\frac{2}{c (1 + c)}" in text
    assert text.rindex(r"\bottomrule") < text.index(r"c = 1 + \alpha_{0}")
    assert run(f"verify-table own/table4.tex {columns}").stdout.endswith("\n15 proved\n")
    Path("wrong.tex").write_text(text.replace(r"c = 1 + \alpha_{0}", r"c = 2 + \alpha_{0}"))
    assert "X_{3,1}): refuted" in run(f"verify-table wrong.tex {columns}", 1).stdout


def test_the_meaning_of_tau_is_taken_from_its_note(tmp_path):
    text = em.table4(["+DP", "HPY"], ["correlation", "tie_within"]).latex()
    for definition, status in [("X_{j,2}", "proved"), ("X_{3,1}", "refuted")]:
        (tmp_path / "t.tex").write_text(text.replace("X_{j,2}", definition))
        assert em.verify_table(tmp_path / "t.tex").cells[2].verdict.status == status


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--column 'A: shared_maen'", "Did you mean shared_mean"),
        ("--column 'A: E[K_n] = 2'", "in the column A"),
        ("--name 'alpha=1+alpha_0'", "has no other meaning"),
        ("--name 'A=1+zeta'", "no entry has the part"),
        ("--label tab:a", "goes with a caption"),
        (r"--caption A --label '}\input{x'", "letters, digits"),
    ],
)
def test_bad_options_of_a_table(options, message, run):
    assert message in run(f"table --rows HDP {options} --format latex", 2).stderr


def test_ties_and_formula_print_what_the_table_does(run):
    for model in ("HPY", "HDM", "HHDP"):
        row = run(f"table --rows {model} --format csv").stdout.splitlines()[1].split(",")
        assert [
            x.split(",")[1] for x in run(f"ties {model} --format csv").stdout.split("\n")[1:4]
        ] == row[1:4]
        assert run(f"formula {model} tie_within").stdout.strip() == row[3]


def test_a_long_formula_is_broken_into_lines_that_say_the_same(pdflatex, run):
    model = (
        "Nested(DP(a), Hierarchical(PY(discount=s, concentration=b), "
        "base=PY(discount=r, concentration=c)))"
    )
    text = run(f"formula '{model}' peppf --format latex --width 15cm").stdout
    compile_cleanly(text, 12, "15cm")
    assert not has_stacked_fractions(text)
    lines = re.sub(r".*align\*.*|&\\quad|&|\\\\", " ", text)
    assert em.verify(em.read_model(model), "peppf", lines, up_to=2).status == "proved"


@pytest.mark.parametrize("width", [6, 9, 14])
@pytest.mark.parametrize("name", ["HPY", "HDM", "+DM", "+GN", "HHDP", "LNP", "semi-HDP"])
def test_breaking_keeps_the_value(name, width):
    process = em.process(name)
    for value in (process.correlation(), process.tie_within(), process.tie_across()):
        lines = in_lines(whole := em.to_latex(value), width).lines
        point = {
            x: sympy.Rational(1, 3 + i) for i, x in enumerate(em.parse_formula(whole).free_symbols)
        }
        read = [em.parse_formula(x).xreplace(point) for x in (whole, " ".join(lines))]
        assert float(read[0]) == pytest.approx(float(read[1]), rel=1e-12)


LETTERS = A, B, C, X = sympy.symbols("alpha b_0 c x")
POSITIVE_FORMULAS = st.recursive(
    st.sampled_from([*LETTERS, sympy.Rational(2, 3), sympy.S(7), 1 + A * B + B * C**2 + C * X]),
    lambda parts: st.one_of(
        st.builds(sympy.Add, parts, parts),
        st.builds(sympy.Mul, parts, parts),
        st.builds(operator.truediv, parts, parts),
        st.builds(sympy.Pow, parts, st.sampled_from(sympy.S(["1/2", "-1/2", "1/3", "1/4", "-2"]))),
    ),
    max_leaves=12,
)


@settings(max_examples=60)
@given(POSITIVE_FORMULAS, st.sampled_from([6, 9, 14, 99]))
@example(X / (1 + sympy.sqrt(7 + A**2 * B + B**2 * C + C**2 * X + A * B * C * X) / B), 9)
@example((1 + A + A * B + B * C**2 + C * X) ** sympy.Rational(1, 4), 6)
@example(sympy.cbrt(2 * X) * sympy.cbrt(9) / 3, 6)
def test_any_formula_keeps_its_value_in_any_width(formula, width):
    lines = " ".join(in_lines(em.to_latex(formula), width).lines)
    read = em.parse_formula(lines, {x.name: x for x in LETTERS})
    point = {x: sympy.Rational(3, 4 + i) for i, x in enumerate(LETTERS)}
    assert float(read.xreplace(point)) == pytest.approx(float(formula.xreplace(point)), rel=1e-12)


def test_a_correlation_without_the_ties_within_has_no_slashes():
    text = em.table4(["+DP"], ["correlation"]).latex()
    assert r"\frac{\epsilon_{j} \epsilon_{k}}{1 + \alpha_{0}} \left[" in text
    assert "/" not in text.replace("^{-1/2}", "")


def test_the_documents_compile(pdflatex):
    Path("wide.tex").write_text(latex.article("Formulas", [r"\input{formulas}"]))
    for name in ("table4-standalone.tex", "claims-standalone.tex", "wide.tex"):
        compiled(name)


def test_a_table_with_the_latent_nested_process_fits_in_a_float(pdflatex, run):
    run("table --rows HDP,HPY,NDP,+DP,GM-DP,HHDP,nCAM --add 'Latent nested: LNP' --out own")
    compile_cleanly(r"\begin{table}\centering\input{own/table4}\caption{Ties.}\end{table}")
    assert r"(\alpha,z) \to (\infty,1)" in Path("own/table4.tex").read_text()


@pytest.mark.long
@pytest.mark.parametrize("width", ["17cm", "8cm"])
def test_own_rows_fit_any_line_and_read_back(width, pdflatex):
    models = {label: em.read_model(model) for label, model in OWN.items()}
    Path("own.tex").write_text(em.table4(["HDM", "+DM"], models=models).latex(width))
    compile_cleanly(r"\input{own}", 12, width)
    outcome = em.verify_table("own.tex", rows=models)
    assert outcome
    assert len(outcome.cells) >= 3 * 5 + 2 * 3


@pytest.mark.long
def test_long_and_wide_results_fit(pdflatex, run):
    commands = [
        "law HPY --sizes 2,2",
        "law DP alpha=1 --sizes 14",
        "species DP alpha=1/3 --sizes 70",
        "sample DP alpha=1 --sizes 20,20 --draws 2 --seed 1",
        "ties +PY",
        "list",
    ]
    body = "\n\n".join(run(f"{command} --format latex").stdout for command in commands)
    compile_cleanly(body, 12)
    assert "P(ties across)" in body
    assert "tie" + r"\_" not in body
    compile_cleanly(run("ties +PY --format latex --width 3in").stdout, width="3in")
    assert "from 5cm" in run("ties DP --format latex --width wide", 2).stderr


def test_estimated_widths_are_a_little_over_the_truth(pdflatex):
    formulas = [cell for row in published.TABLE_4.values() for cell in row[:3]]
    formulas += [em.to_latex(em.process(name).tie_across()) for name in em.CATALOGUE]
    formulas += [*map(with_plain_brackets, formulas)]
    measured = (
        rf"\setbox0=\hbox{{$\displaystyle {x}$}}\typeout{{wide \the\wd0}}" for x in formulas
    )
    widths = re.findall(r"wide ([\d.]+)pt", compile_cleanly("\n".join(measured) + "."))
    for formula, width in zip(formulas, widths, strict=True):
        assert float(width) / 10 <= formula_size(formula).width < float(width) / 8 + 0.5, formula


@pytest.mark.parametrize(
    ("row", "independence", "status"),
    [
        ("HDP", r"$\alpha_0 \rightarrow +\infty$", "proved"),
        ("HDP", r"$\alpha \to \infty$", "refuted"),
        ("HDP", r"$\alpha_0 \to -1$", "refuted"),
        ("HDP", "None", "refuted"),
        ("HDP", r"$\alpha/\alpha_0 \to 0$", "undecided"),
        ("HDP", r"$(\alpha, \alpha_0) \to (\infty, \infty)$", "refuted"),
        ("nCAM", "None", "proved"),
        ("NPY", r"$\alpha\to\infty$ or $\sigma_\alpha\uparrow 1$", "proved"),
        ("NPY", r"$\alpha\to\infty \text{ or } \sigma_\beta\to 1$", "refuted"),
        ("HHDP", r"$\alpha, \beta_0 \to \infty$", "proved"),
        ("HHDP", r"$\alpha\to\infty$ and $\beta_0\to\infty$", "proved"),
        ("HHDP", r"$\alpha\to\infty$", "refuted"),
        ("+DP", r"$\epsilon_j = \epsilon_k = 0$", "proved"),
        ("+DP", r"$\varepsilon \to 0^+$", "proved"),
        ("GM-DP", r"$c \to 0$", "undecided"),
        ("+DP", r"$\epsilon \to 0^-$", "refuted"),
        ("+DP", r"$\epsilon \uparrow 0$", "refuted"),
        ("NPY", r"$\sigma_\alpha \to 1^{+}$", "refuted"),
        ("NPY", "σ_α ↓ 1", "refuted"),
        ("HDP", r"$\alpha_0 \to -\infty$", "refuted"),
        ("HHDP", r"as $\alpha\to\infty$ \& $\beta_0\to\infty$", "proved"),
        ("nCAM", "Never", "proved"),
    ],
)
def test_a_manuscripts_limits_get_verdicts(row, independence, status, tmp_path):
    (tmp_path / "rows.tex").write_text(rf"{row} & {independence} \\")
    (tmp_path / "paper.tex").write_text(
        r"""\begin{longtable}{lc} \caption{Limits.}\label{limits}\\ \toprule
        Process & Indep. \\ \midrule \endfirsthead
        \multicolumn{2}{l}{Continued} \\ Process & Indep. \\ \endhead
        \multicolumn{2}{r}{Continued on the next page} \\ \endfoot \bottomrule \endlastfoot
        \input{rows} \end{longtable}"""
    )
    (cell,) = em.verify_table(tmp_path / "paper.tex").cells
    assert cell.verdict.status == status


def test_a_longtable_is_read_as_it_prints(tmp_path):
    (tmp_path / "paper.tex").write_text(
        r"""\begin{longtable}{lc} \caption{Ties, where $a = 1+\alpha$.}\\
        Process & Correlation \endhead
        NDP & $1/a$ \\ \pagebreak
        NGN & $7$ \kill
        HGN & $1/(1+\gamma)$ \\ \newpage
        DP & $1$ \end{longtable}"""
    )
    outcome = em.verify_table(tmp_path / "paper.tex")
    found = [(cell.row, cell.verdict.status) for cell in outcome.cells]
    assert found == [("NDP", "proved"), ("HGN", "refuted"), ("DP", "proved")]
    assert not outcome.skipped


def test_single_values_verdicts_and_labels_fit(pdflatex, run):
    commands = [
        "peppf HPY --counts '3,1,0;1,2,1'",
        "peppf HDP alpha=1/3 alpha_0=2/7 --counts '30,20;20,10'",
        "formula PY species_mean",
    ]
    parts = [run(f"{command} --format latex --width 8cm").stdout for command in commands]
    parts.append(run("verify +DP tie_within 1/2 --format latex --width 8cm", 1).stdout)
    for label, is_latex in [("β₀ ≤ ∞", False), (r"\textbf{Wide Model With Many Words}", True)]:
        table = em.table4([], models={label: em.process("NDP")}, latex_labels=is_latex)
        parts.append(table.latex("8cm"))
    compile_cleanly("\n\n".join(parts), 12, "8cm")
    assert run("peppf DP --counts 2 --format latex").stdout == "\\frac{1}{1 + \\alpha}\n"


def test_an_exact_zero_is_not_printed_as_a_rounded_one(run):
    line = "table --rows +DP --columns tie_across,tie_within --digits 3 epsilon=0 alpha=1 alpha_0=1"
    for form in ("text", "csv", "markdown", "latex"):
        assert re.findall(r"\d\.\d+", run(f"{line} --format {form}").stdout) == ["0.500"]


@pytest.mark.parametrize("lengths", [(9, 9, 9, 9, 9), (12, 12, 6, 12, 12), (3, 20, 3, 20, 3)])
def test_no_column_stands_alone_at_the_far_right(lengths):
    cells = ["w" * 2 * length for length in lengths]
    written = laid_out([Panel("lccccc", ["Process", *"ABCDE"], [Line(["HDP", *cells])])])
    assert written.count(r"\toprule") > 1
    assert r"\fill}}lc@" not in written


def test_a_column_is_not_widened_past_the_line():
    class FindsNoBreaksWhenWidened(fitting.ColumnWidths):
        def _width(self, place, most):
            return super()._width(place, math.inf if hasattr(self, "fit") else most)

    long = fitting.MathCell(" + ".join(["a b c"] * 20))
    columns = FindsNoBreaksWhenWidened([["HDP", long]], room=20, may_break=True)
    assert columns.fit
    assert sum(columns.widths) <= 20
