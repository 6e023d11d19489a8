"""Whole manuscripts, in which the model and the letters are worked out from the text."""

import json
from pathlib import Path

import pytest

import exact_mssp as em
from exact_mssp.meaning.prose.resolver import Resolver

ROOT = Path(__file__).parents[2]
DP = r"We draw from a Dirichlet process with concentration $\alpha$. "
TIE = r"$P(X_1 = X_2) = \frac{1}{1+\alpha}$. "
SLIP = r"$P(X_1 = X_2) = \frac{1}{2+\alpha}$. "
PY = r"Take a Pitman--Yor process with discount $d$ and strength $\theta$. "
PY += r"Then $P(X_1 = X_2) = \frac{1-d}{1+\theta}$. "


@pytest.fixture
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(text, name="paper.tex", **options):
        Path(name).write_text(text)
        return sorted(em.verify_paper(name, **options).rows)

    return check


@pytest.mark.parametrize(
    "lead", [r"If $G \sim DP(\alpha, H)$, then", "Instead, the Chinese restaurant process has"]
)
def test_words_that_lead_to_the_model_cast_no_doubt(rows, lead):
    assert "refuted" in [row.status for row in rows(f"{DP}\n\n{lead} {SLIP}")]


@pytest.mark.parametrize(("letter", "status"), [("gamma", "proved"), ("alpha", "refuted")])
def test_declarations_fix_the_levels_of_a_hierarchy(rows, letter, status):
    model = r"An HDP has $G_0 \sim DP(\gamma, H)$ and $G_j \sim DP(\alpha, G_0)$. "
    model += r"We draw $X_{j,i} \sim G_j$."
    assert rows(f"{model}\n$P(X_{{1,1}} = X_{{2,1}}) = 1/(1+\\{letter})$")[-1].status == status


@pytest.mark.parametrize(
    "shape",
    [
        r"\\(F\\)",
        "\\\\[\nF\n\\\\]",
        r"\$\$F\$\$",
        "$`F`$",
        "```math\nF\n```",
        "```{math}\n:label: a\nF\n```",
        "$$\n\n    F\n\n$$",
        "See @Teh-Hierarchical_Dirichlet_Process and http://a.org/HDP. $F$",
    ],
)
def test_the_delimiters_of_markdown(rows, shape):
    (row,) = rows(f"{DP}\n\n{shape.replace('F', SLIP[1:-3])}", "a.md")
    assert (row.status, row.reading[:3]) == ("refuted", "DP:")


@pytest.mark.parametrize("slip", [r"$\frac{a}{b$", "It costs 5$."])
def test_what_is_never_closed_costs_only_its_place(rows, slip):
    assert rows(f"{DP}{slip}\n\n{TIE}")[-1].status == "proved"


def test_a_swapped_letter_is_not_excused(rows):
    swapped = r"$P(X_1 = X_2 = X_3) = \frac{(1-\theta)(2-\theta)}{(1+d)(2+d)}$"
    rule = r"$P(K_{n+1} = k+1 \mid K_n = k) = \frac{\theta+kd}{\theta+n}$"
    *others, last = rows(f"{PY}\n{rule}\n{swapped}")
    assert [row.status for row in others] == ["proved", "proved"]
    assert last.status == "refuted"
    assert em.parse_formula(last.expected) == em.parse_formula("(1-d)(2-d)/((1+theta)(2+theta))")


def test_the_model_changes_within_a_file(rows):
    found = rows(f"\\section{{A}}{DP}{TIE}\n\\section{{B}}{PY}")
    assert [row.reading[:3] for row in found] == ["DP:", "PY:"]


def test_the_user_may_state_the_model(rows):
    tie = r"$P(X_1 = X_2) = \frac{1-d}{1+t}$"
    with pytest.raises(em.InputError, match="nothing to check"):
        rows(tie)
    assert rows(tie, model="PY sigma=d alpha=t")[0].status == "proved"
    assert rows(f"% exact-mssp: PY sigma=t alpha=d\n{tie}")[0].status == "refuted"
    with pytest.raises(em.InputError, match=r"paper\.tex:2: in the comment"):
        rows(f"\n% exact-mssp: PYY\n{tie}")


def test_included_files_have_their_own_lines(rows):
    Path("parts").mkdir()
    Path("own.sty").write_text(r"\newcommand\mass{\alpha}\def\section{\@startsection}")
    Path("parts/a.tex").write_text("\n\n" + SLIP.replace("alpha", "mass"))
    found = rows(
        rf"\usepackage{{own,absent}}\begin{{document}}{DP}\input{{parts/a}}\end{{document}}"
    )
    assert [row[:4] for row in found] == [(str(Path("parts/a.tex")), 3, 3, "refuted")]


@pytest.mark.parametrize(
    ("name", "hidden"),
    [
        (
            "paper.tex",
            f"% {SLIP}\n\\iffalse {SLIP} \\fi\n\\begin{{verbatim}}{SLIP}\\end{{verbatim}}",
        ),
        ("paper.Rnw", f"<<a>>=\n{SLIP}\n@"),
        ("paper.Rmd", f"```{{r}}\n{SLIP}\n```"),
        ("paper.qmd", f"<!-- {SLIP}\n-->\n`{SLIP}` costs 5% of {{$5"),
    ],
)
def test_what_does_not_print_is_not_read(rows, name, hidden):
    found = rows(f"{DP}\n\n{hidden}\n\n{TIE}", name)
    assert [(row.line, row.status) for row in found] == [(7, "proved")]


def test_each_line_of_a_display_has_its_own_verdict(rows):
    lines = [r"P(X_1=X_2) &= \oops \\", r"P(K_2 = 2) &= 1 - P(K_2 = 1) \\", r"&= \alpha/(1+\alpha)"]
    found = rows("\n".join([DP + r"\begin{align}", *lines, r"\end{align}"]))
    assert [row[1:4] for row in found] == [(2, 2, "skipped"), (3, 4, "proved")]


def test_a_markdown_table(rows):
    table = "| Model | $E[K_2]$ |\n| --- | --- |\n| DP | $1 + c/(1+c)$ |\n| GN | $1 + \\gamma$ |"
    assert [(row.line, row.status) for row in rows(table, "a.md")] == [
        (3, "proved"),
        (4, "undecided"),
    ]


@pytest.mark.parametrize(
    ("fault", "status"),
    [(lambda: 1 / 0, "skipped"), (lambda: sum(1 for _ in iter(int, 1)), "undecided")],
)
def test_a_statement_that_crashes_or_overruns_costs_only_itself(rows, monkeypatch, fault, status):
    resolve = Resolver.assertion

    def faulty(self):
        return fault() if self._place.equation.passage.span.line == 2 else resolve(self)

    monkeypatch.setattr(Resolver, "assertion", faulty)
    with em.work_limit(2e7):
        assert [row.status for row in rows(f"{DP}{TIE}\n{TIE}")] == ["proved", status]


def test_the_report(run, tmp_path):
    (tmp_path / "a.tex").write_text(f"{DP}{TIE}\n$E[K_n] = 5$\n{SLIP}")
    lines = run("verify-paper a.tex", 1).stdout.splitlines()
    assert lines[0].startswith("a.tex:3: refuted")
    assert lines[-2:] == ["1 refuted, 1 proved, 1 skipped", "checked 2 of 2"]
    assert "a.tex:2: skipped" in run("verify-paper a.tex --skipped", 1).stdout
    first, *others = json.loads(run("verify-paper a.tex --format json", 1).stdout)["rows"]
    assert (first["file"], first["line"], first["last_line"], len(others)) == ("a.tex", 3, 3, 2)
    for output_format in ("csv", "markdown", "latex"):
        assert "refuted" in run(f"verify-paper a.tex --format {output_format}", 1).stdout


def test_a_report_calls_the_number_of_species_k():
    reasons = [row.reason for row in em.verify_paper(ROOT / "examples/draft.tex").rows]
    assert any("for all n and k:" in reason for reason in reasons)


@pytest.mark.long
def test_the_packages_own_formulas_pass():
    outcome = em.verify_paper(ROOT / "tables/formulas.tex")
    assert outcome
    assert sum(row.status != "skipped" for row in outcome.rows) >= 40


def test_each_level_of_a_franchise_has_its_declared_letter(rows):
    model = r"An HDP has $G_0 \sim DP(\gamma, H)$ and $G_j \sim DP(\alpha_0, G_0)$. "
    model += r"Let $m_{jk}$ be the number of tables in restaurant $j$ serving dish $k$, $n_{jk}$ "
    model += r"the number of customers in restaurant $j$ eating dish $k$, $K$ the number of "
    model += r"dishes and $J$ the number of groups."
    of_base = r"$p(X \mid \mathbf{m},K) \propto p(X) X^K \Gamma(X)/\Gamma(X+m_{\cdot\cdot})$"
    of_groups = r"$p(X \mid \mathbf{m}) \propto p(X) \prod_{j=1}^J X^{m_{j\cdot}}/(X)_{n_{j\cdot}}$"
    dish = (
        r"$\psi_{jt} \mid \psi_{11},\ldots,\psi_{j,t-1}, H \sim "
        r"\sum_{k=1}^K \frac{m_{\cdot k}}{m_{\cdot\cdot}+X}"
        r"\delta_{\phi_k} + \frac{X}{m_{\cdot\cdot}+X}H$"
    )
    lines = [
        x.replace("X", y) for y in (r"\gamma ", r"\alpha_0") for x in (of_base, of_groups, dish)
    ]
    found = sorted(rows("\n".join([model, *lines])), key=lambda row: row.line)[-6:]
    statuses = ["holds", "refuted", "proved", "refuted", "holds", "refuted"]
    assert [row.status for row in found] == statuses


def test_the_model_may_be_a_process(tmp_path):
    (path := tmp_path / "paper.tex").write_text("So $P(X_1 = X_2) = (1+a^2)/(1+a)^2$.")
    assert em.verify_paper(path, model=em.DP("a")).status == "refuted"
    coin = em.Story(lambda gs, choose: [choose([1, "a"]) for _ in gs], domain={"a": (0, None)})
    assert em.verify_paper(path, model=coin).status == "proved"
    with pytest.raises(em.InputError, match="must be a process"):
        em.verify_paper(path, model=3)


def test_a_file_with_no_relative_path_keeps_its_own(tmp_path, monkeypatch):
    def on_another_drive(path):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    (path := tmp_path / "paper.tex").write_text("So $P(X_1 = X_2) = 1/3$.")
    with monkeypatch.context() as patch:
        patch.setattr("os.path.relpath", on_another_drive)
        rows = em.verify_paper(path, model="DP alpha=2").rows
    assert rows[0].file == str(path)


def test_a_research_paper_has_its_five_slips_refuted_and_the_rest_passes(tmp_path):
    paper = ROOT / "tests/data/research_paper.tex"
    (glossary := tmp_path / "g.txt").write_text(f"{paper}:115: K_{{n,m}} is the number of species")
    rows = em.verify_paper(paper, glossary=glossary).rows
    passed = {row.line for row in rows if row.status in ("proved", "holds", "agrees")}
    assert [row.line for row in rows if row.status == "refuted"] == [35, 56, 86, 105, 125]
    assert len(passed - {35, 56, 86, 105, 125}) == 20
