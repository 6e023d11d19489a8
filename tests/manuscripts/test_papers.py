"""Whole manuscripts, in which the model and the letters are worked out from the text."""

import json
from pathlib import Path

import pytest

import exact_mssp as em

ROOT = Path(__file__).parents[2]
DP = r"We draw from a Dirichlet process with concentration $\alpha$. "
TIE = r"$P(X_1 = X_2) = \frac{1}{1+\alpha}$. "
SLIP = r"$P(X_1 = X_2) = \frac{1}{2+\alpha}$. "
PY = r"Take a Pitman--Yor process. Then $P(X_1 = X_2) = \frac{1-d}{1+\theta}$. "


@pytest.fixture
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(text, name="paper.tex", **options):
        Path(name).write_text(text)
        return sorted(em.verify_paper(name, **options).rows)

    return check


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (SLIP, "refuted"),
        (r"$E[K_n] = 5$ is our target.", "skipped"),
        (r"$E[K_n] \approx \alpha n$.", "skipped"),
        (r"$E[K_n] = \alpha \log(1 + n/\alpha)$.", "undecided"),
        (r"$G \sim \mathrm{DP}(\alpha, G_0)$.", "skipped"),
        (r"$P(z_i = k \mid z_{-i}) \propto n_k f(x_i \mid \mu_k)$.", "skipped"),
        (r"$\mathrm{Var}(K_n) = \frac{\lambda n}{1+\lambda}$.", "skipped"),
        (r"$k/\alpha = \psi(\alpha+n) - \psi(\alpha)$.", "skipped"),
        (r"$\Gamma(\alpha+n)/\Gamma(\alpha) = \alpha(\alpha+1)\cdots(\alpha+n-1)$.", "proved"),
        (r"$\Gamma(\alpha+n)/\Gamma(\alpha) = \alpha(\alpha+1)\cdots(\alpha+n)$.", "refuted"),
        (r"$P(K_n = 1) = \frac{1}{1+\alpha}$ when the sample is a pair.", "undecided"),
        (r"$P(X_1 = X_2) = \oops/(1+\alpha)$.", "skipped"),
        (r"Customer $i$ takes a new table with probability $\alpha/(\alpha+i-1)$.", "proved"),
        (r"Customer $i$ takes a new table with probability $\alpha/(\alpha+i)$.", "refuted"),
        (
            r"Let $Q_n$ be the number of clusters: $P(Q_n = n) = \alpha^n/(\alpha)_{n+1}$.",
            "refuted",
        ),
        (r"With $(x)_n$ the falling factorial, $P(K_n=n) = \alpha^n/(\alpha)_n$.", "refuted"),
        (r"$P(K_n=n) = \alpha^n/r_n(\alpha)$, where $r_n(x) = \Gamma(x+n)/\Gamma(x)$.", "proved"),
        (r"\section{Ours} In the distance dependent CRP, " + SLIP, "skipped"),
        ("% exact-mssp: skip\n" + SLIP, "skipped"),
    ],
)
def test_only_what_the_text_fixes_is_refuted(rows, text, status):
    found = [row.status for row in rows(f"{DP}{TIE}\n\n{text}") if row.line > 1]
    assert status in found
    assert set(found) <= {status, "skipped"}


@pytest.mark.parametrize(
    "text",
    [
        f"A common mistake is to write {SLIP}",
        f"True or false? {SLIP}",
        f"Assume that {SLIP}",
        f"Given that the first draw is rare, {SLIP}",
        f"In our variant, {SLIP}",
        f"To first order, {SLIP}",
        f"Suppose that the base measure has atoms. Then {SLIP}",
        r"For $n = 2$ we get $P(K_n = 1) = \frac{1}{1+\alpha}$.",
        r"Let $G \sim DP(2\alpha, H)$. Then $P(X_1 = X_2) = \frac{1}{1+2\alpha}$.",
        r"Let $K_n$ be the number of singletons. Then $E[K_n] = \frac{n\alpha}{\alpha+n-1}$.",
        r"The ranked weights have $E[p_1] > \frac{1}{1+\alpha}$.",
        r"The interval has $P(K_n \le k) \ge 1 - \alpha$.",
        r"With $K$ components, $P(z_i = k \mid z_{-i}) = \frac{n_k + \alpha/K}{n-1+\alpha}$.",
        r"$P(z_i = k \mid z_{-i}) = \frac{n_k-1}{n-1+\alpha}$, where $n_k$ includes $i$.",
        r"Let $x_i \sim N(\theta_i, 1)$. Then $\mathrm{Cor}(x_1, x_2) = \frac{1}{2+2\alpha}$.",
        r"$v_k \sim \mathrm{Beta}(\alpha, 1)$ and $\pi_k = (1-v_k)\prod_{l=1}^{k-1} v_l$.",
    ],
)
def test_a_hedged_formula_is_undecided(rows, text):
    found = {row.status for row in rows(f"{DP}{TIE}\n\n{text}") if row.line > 1}
    assert found - {"skipped"} == {"undecided"}


@pytest.mark.parametrize(
    "lead", [r"If $G \sim DP(\alpha, H)$, then", "Instead, the Chinese restaurant process has"]
)
def test_words_that_lead_to_the_model_hedge_nothing(rows, lead):
    assert "refuted" in [row.status for row in rows(f"{DP}\n\n{lead} {SLIP}")]


def test_an_abbreviation_alone_refutes_nothing(rows):
    assert rows(f"We use dynamic programming (DP). {SLIP}")[0].status == "undecided"
    assert rows(f"We use a DP. {TIE}\n{SLIP}")[1].status == "refuted"


@pytest.mark.parametrize(("letter", "status"), [("gamma", "proved"), ("alpha", "refuted")])
def test_declarations_fix_the_levels_of_a_hierarchy(rows, letter, status):
    model = r"An HDP has $G_0 \sim DP(\gamma, H)$ and $G_j \sim DP(\alpha, G_0)$."
    assert rows(f"{model}\n$P(X_{{1,1}} = X_{{2,1}}) = 1/(1+\\{letter})$")[-1].status == status


def test_words_name_one_letter_for_the_count(rows):
    text = r"The number of atoms has $E[C_n] = E[D_1+\dots+D_n] = \sum_{i=1}^n \alpha/(\alpha+i)$."
    last = rows(f"{DP}$E[D_n] = \\alpha/(\\alpha+n-1)$.\n{text}")[-1]
    assert last.status == "refuted"
    assert last.reason.startswith("side 3")


def test_a_size_that_words_define(rows):
    text = r"Customer $i$ joins an occupied table with probability $c/(\alpha+i-1)$, where $c$ is "
    assert rows(f"{DP}{text}the number of people at that table.")[0].status == "proved"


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
    table = "| Model | $E[K_2]$ |\n| --- | --- |\n| DP | $1 + c/(1+c)$ |\n| GN | $1 + g$ |"
    assert [(row.line, row.status) for row in rows(table, "a.md")] == [
        (3, "proved"),
        (4, "refuted"),
    ]


@pytest.mark.parametrize("fault", [lambda: 1 / 0, lambda: sum(1 for _ in iter(int, 1))])
def test_a_statement_that_crashes_or_overruns_costs_only_itself(rows, monkeypatch, fault):
    learn = Stretches.learn
    monkeypatch.setattr(
        Stretches, "learn", lambda self, x: fault() if x.excerpt.span.line == 2 else learn(self, x)
    )
    with em.work_limit(2e7):
        assert [row.status for row in rows(f"{DP}{TIE}\n{TIE}")] == ["proved", "skipped"]


def test_the_report(run, tmp_path):
    (tmp_path / "a.tex").write_text(f"{DP}{TIE}\n$E[K_n] = 5$\n{SLIP}")
    lines = run("verify-paper a.tex", 1).stdout.splitlines()
    assert lines[0].startswith("a.tex:3: refuted")
    assert lines[-1] == "1 refuted, 1 proved, 1 skipped"
    assert "a.tex:2: skipped" in run("verify-paper a.tex --skipped", 1).stdout
    first, *others = json.loads(run("verify-paper a.tex --format json", 1).stdout)["rows"]
    assert (first["file"], first["line"], first["last_line"], len(others)) == ("a.tex", 3, 3, 2)
    for output_format in ("csv", "markdown", "latex"):
        assert "refuted" in run(f"verify-paper a.tex --format {output_format}", 1).stdout


def test_a_report_calls_the_number_of_species_k():
    reasons = [row.reason for row in em.verify_paper(ROOT / "examples/draft.tex").rows]
    assert any("for all n and k:" in reason for reason in reasons)


def test_the_packages_own_formulas_pass():
    outcome = em.verify_paper(ROOT / "tables/formulas.tex")
    assert outcome
    assert sum(row.status != "skipped" for row in outcome.rows) >= 40


def test_no_neighbour_outvotes_the_declared_levels(rows):
    model = r"An HDP has $G_0 \sim DP(\gamma, H)$ and $G_j \sim DP(\alpha_0, G_0)$."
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
