"""The report shows what was not checked, and exit 0 never means that nothing was looked at."""

import json
import pickle
from pathlib import Path

import pytest

import exact_mssp as em
from exact_mssp.meaning.prose.narration import Narration

MODEL = r"Let $G \sim DP(\alpha, H)$, $X_i \mid G \sim G$, and $K_n$ be the number of clusters."
TIE = r"$P(X_1 = X_2) = 1/(1+\alpha)$."
UNREAD = r"E[K_n] = \oops(\alpha)"


def write(*lines):
    Path("a.tex").write_text("\n".join(lines))


@pytest.mark.parametrize(
    ("text", "is_listed"),
    [
        (rf"\[ {UNREAD} \]", True),
        (rf"\begin{{lemma}} We have ${UNREAD}$. \end{{lemma}}", True),
        (rf"\newtheorem{{t}}{{Theorem}}\begin{{t}} We have ${UNREAD}$. \end{{t}}", True),
        (f"\n\\textbf{{Theorem 2.}} It is short. We have ${UNREAD}$.", True),
        (r"\[ E[Q_n] = \alpha \]", True),
        (r"The chance is \[ q = \frac{1}{2+\alpha} \]", True),
        (r"\[ E[K_n] \approx \alpha \log n \]", True),
        (r"\[ R_n \sim \alpha \sqrt n \]", True),
        (r"Writing $\rho$ for the chance of a tie, \[ \rho = 1/(2+\alpha) \]", True),
        (rf"We have ${UNREAD}$.", True),
        (r"We have $\mathbb{E}\left[R_n\right] = \alpha \sqrt n$.", True),
        (r"A pair is in one urn with probability \[ \frac{\alpha}{1+\alpha} \]", True),
        (r"\[ K_n \sim \mathrm{Poisson}(\oops \alpha) \]", True),
        (r"\[ X_i \mid \mathbf X_{-i} \sim \alpha H + \sum_j u_j^2 \delta(X_j, X_j, 1)^2 \]", True),
        (r"We want $E[K_n] = 5$, with $K_n \le \oops(\alpha)$.", False),
        (r"Define \[ q = \frac{1}{2+\alpha} \]", False),
        (r"\begin{lemma} Let $\alpha > 0$ and $0 < \alpha < 100$. \end{lemma}", False),
        (r"\[ \hat\beta = (Z^T Z)^{-1} Z^T y / n \]", False),
        (r"\[ y_i \mid X_i \sim N(X_i, 1) \]", False),
        (r"\[ \alpha \sim \mathrm{Gamma}(a, b) \]", False),
        (r"\[ \alpha^2 \]", False),
    ],
)
def test_which_formulas_are_listed_as_not_checked(run, text, is_listed):
    write(MODEL, TIE, text)
    lines = run("verify-paper a.tex").stdout.splitlines()
    assert lines[-1] == f"checked 1 of {1 + is_listed}"
    assert ("not checked: " in lines[0] and "% exact-mssp: " in lines[0]) == is_listed
    run("verify-paper a.tex --strict", 3 * is_listed)
    assert bool(em.verify_paper("a.tex", strict=True)) != is_listed


def test_a_formula_before_any_model_is_listed_if_it_has_the_letters_of_the_first(run):
    write(r"\[ P(X_1 = X_2) = 1/(2+\alpha) \]", r"\[ e^{i \pi} + 1 = 0 \]", MODEL, TIE)
    assert run("verify-paper a.tex --strict", 3).stdout.endswith("checked 1 of 2\n")


def test_a_comment_excuses_a_formula_or_only_what_is_left_of_it(run):
    chain = r"\[ E[K_2] = 1 + \frac{\alpha}{2+\alpha} = \oops \]"
    write(MODEL, TIE, "% exact-mssp: skip", chain)
    run("verify-paper a.tex --strict")
    write(MODEL, TIE, "% exact-mssp: skip what is not checked", chain)
    run("verify-paper a.tex --strict", 1)
    write(MODEL, TIE, "% exact-mssp: skip what is not checked", chain.replace("2+", "1+"))
    assert run("verify-paper a.tex --strict").stdout.endswith("checked 2 of 2\n")


def test_a_comment_inside_a_display_skips_only_its_next_equation(run):
    slip = r"P(X_1 = X_2) &= 1/\alpha"
    write(MODEL, r"\begin{align}", slip + r"\\", "% exact-mssp: skip", slip, r"\end{align}", TIE)
    rows = sorted(em.verify_paper("a.tex").rows)[-3:]
    assert [row.status for row in rows] == ["refuted", "skipped", "proved"]


@pytest.mark.parametrize("text", [r"\include{gone}", r"\input{binary}", "It costs $5.\n\n"])
def test_what_could_not_be_read_is_undecided_until_it_is_skipped(run, text):
    Path("binary.tex").write_bytes(bytes(range(256)) * 9)
    write(MODEL, text, TIE)
    assert run("verify-paper a.tex", 3).stdout.startswith("a.tex:2: undecided")
    Path("g.txt").write_text("a.tex:2: skip")
    run("verify-paper a.tex --glossary g.txt")
    write(MODEL, "% exact-mssp: skip", text, TIE)
    assert run("verify-paper a.tex").stdout.endswith("checked 1 of 1\n")


def test_a_sentence_that_runs_out_of_time_does_not_turn_a_failure_into_a_pass(run, monkeypatch):
    read = Narration._read

    def slow(self, sentence, mentions):
        return (
            sum(1 for _ in iter(int, 1))
            if "Now" in sentence.text
            else read(self, sentence, mentions)
        )

    write(MODEL, TIE, r"Now let $G \sim DP(2\alpha, H)$.", TIE)
    run("verify-paper a.tex", 1)
    monkeypatch.setattr(Narration, "_read", slow)
    assert "a.tex:3: undecided" in run("verify-paper a.tex --limit 1e7", 3).stdout


@pytest.mark.parametrize("options", ["", "--model DP"])
def test_with_only_declarations_there_is_nothing_to_check_and_every_row_is_given(run, options):
    write(MODEL, *[rf"\[ {UNREAD} \]"] * 5)
    result = run(f"verify-paper a.tex --skipped {options}", 2)
    assert "nothing to check" in result.stderr
    assert result.stdout.count("a.tex:") == 7
    content = json.loads(run(f"verify-paper a.tex --format json {options}", 2).stdout)
    assert (len(content["rows"]), content["checked"], content["to_check"]) == (7, 0, 5)
    with pytest.raises(em.NothingToCheckError) as caught:
        em.verify_paper("a.tex")
    assert caught.value.report.coverage == (0, 5)


def test_a_claim_and_its_right_formula_are_in_the_authors_letters(run):
    write(
        r"Let $\tilde p \sim PY(d, c, \nu)$ and $\xi_i \sim \tilde p$, with discount $d$.",
        r"Let $T_n$ be the number of clusters. Then $E[T_n] = (c+d)_n / (c)_n$,",
        r"$\mathrm{Var}(\tilde p(A)) = \nu(A) d$ and $P(\xi_1 = \xi_2) = d$.",
    )
    mean, variance, tie = em.verify_paper("a.tex").rows[:3]
    assert r"E[T_{n}] = \frac{(c + d)_{n}}{(c)_{n}};" in mean.reading
    assert r"\mathrm{Var}[\tilde{p}(A)] = d \nu(A);" in variance.reading
    assert r"P(\xi_{1} = \xi_{2}) = d;" in tie.reading
    assert r"\nu(A)" in variance.expected
    assert variance.reason.count("nu(A) = ") == 1
    assert em.parse_formula(tie.expected) == em.parse_formula("(1-d)/(1+c)")


def test_a_report_that_version_0_3_0_stored_opens():
    report = pickle.loads((Path(__file__).parents[1] / "data/report-0.3.0.pickle").read_bytes())
    assert (report.status, report.coverage, report.rows[0].cell) == ("refuted", (3, 3), None)
    assert report.text().startswith("examples/draft.tex:13: refuted")
