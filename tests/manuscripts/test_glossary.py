"""An author or a referee settles a statement by adding a line."""

import json
import re
from pathlib import Path

import pytest

import exact_mssp as em

DRAFT = Path(__file__).parents[2] / "examples/draft.tex"
DP = r"Let $G \sim DP(\alpha, H)$ and $X_i \mid G \sim G$."
MEAN = r"$E[Q_n] = \sum_{i=1}^n \frac{\alpha}{\alpha+i-1}$"
SLIP = MEAN.replace("i-1", "i")
UNKNOWN = rf"{DP} Let $Q_n$ be the richness so far." + f"\nThen {SLIP}.\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def verdicts(text, name="main.tex", **options):
    Path(name).write_text(text, encoding="utf-8")
    return [row for row in em.verify_paper(name, **options).rows if row.status != "skipped"]


def statuses(text, **options):
    return [row.status for row in sorted(verdicts(text, **options), key=lambda row: row.line)]


def test_a_written_glossary_changes_nothing_whether_or_not_its_lines_are_confirmed():
    text = DRAFT.read_text(encoding="utf-8")
    before = statuses(text, write_glossary="g.txt")
    assert statuses(text, glossary="g.txt") == before
    confirmed, count = re.subn(r"(?m)^# (?=main\.tex)", "", Path("g.txt").read_text())
    Path("g.txt").write_text(confirmed)
    assert count >= 4
    assert statuses(text, glossary="g.txt") == before


def test_an_unknown_letter_is_written_to_be_filled_in(run):
    Path("main.tex").write_text(UNKNOWN)
    run("verify-paper main.tex --write-glossary g.txt", 2)
    written = Path("g.txt").read_text()
    assert "\nmain.tex:2: Q_n is ?\n" in written
    run("verify-paper main.tex --glossary g.txt", 2)
    Path("g.txt").write_text(written.replace("is ?", "is the number of species"))
    assert "main.tex:2: refuted" in run("verify-paper main.tex --glossary g.txt", 1).stdout


def test_a_placed_line_holds_from_its_place_onward():
    text = "\n".join([DP, *[r"So $P(X_1 = X_2) = 1/(1+\alpha)$."] * 2])
    Path("g.txt").write_text("main.tex:3: G ~ DP(2 alpha, H)  # as the authors told me\n")
    assert statuses(text, glossary="g.txt") == ["proved", "refuted"]


@pytest.mark.parametrize("name", ["main.tex", "main.md"])
@pytest.mark.parametrize(
    "text",
    [
        UNKNOWN,
        "A Dirichlet process is used.\n" + f"Then {SLIP.replace('Q', 'K')}.\n",
        f"{DP}\n" + r"For even $n$, $P(X_1 = X_n) = 1/(2+\alpha)$." + "\n",
    ],
)
def test_the_line_that_a_row_gives_settles_it(run, name, text):
    Path(name).write_text(text + r"And $P(X_1 = X_2) \le 1$.")
    [row] = [x for x in em.verify_paper(name).rows if "To settle it" in x.reason]
    first, *rest = text.splitlines()
    line = re.search(r"(?:%|<!--) exact-mssp: .*", row.reason)[0]
    assert statuses("\n".join([first, line, *rest]), name=name) == ["refuted"]


def test_a_line_of_read_as_can_be_pasted_back():
    claim = r"Then $E[K_n] = \frac{\theta}{d} \frac{(\theta+d)_n}{(\theta)_n}$."
    [row] = verdicts(f"A Pitman-Yor process is used.\n{claim}")
    assert row.status == "undecided"
    assert statuses(f"% exact-mssp: read as: {row.reading}\n{claim}") == ["refuted"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Q_n is the richness", '"the richness" is not understood. A letter may be'),
        ("other.tex:1: skip", "no formula at or after other.tex:1"),
        ("mine.py:model", "only from the command line"),
        ("G ~ DP(a, H); G ~ PY(d, a, H)", "G"),
    ],
)
def test_a_line_that_is_not_understood_is_an_error_at_its_place(line, cause):
    Path("g.txt").write_text(f"# A remark.\n\n{line}\n")
    with pytest.raises(em.InputError, match=rf"g\.txt:3: in the glossary, .*{re.escape(cause)}"):
        verdicts(UNKNOWN, glossary="g.txt")


@pytest.mark.parametrize("target", ["main.tex", "part.tex", "macros.sty", "g.txt"])
def test_a_glossary_is_not_written_over_an_input(target):
    for name in ("part.tex", "macros.sty", "g.txt"):
        Path(name).write_text("% Nothing.\n")
    with pytest.raises(em.InputError, match="would replace the input"):
        verdicts(r"\input{part}", macros="macros.sty", glossary="g.txt", write_glossary=target)
    assert "glossary" not in Path(target).read_text()


def test_a_model_from_a_file_serves_a_manuscript(run):
    Path("mine.py").write_text("import exact_mssp as em\nmodel = em.DP('2*a')\n")
    Path("main.tex").write_text(r"Under our prior, $P(X_1 = X_2) = 1/(1+2a)$.")
    result = run("verify-paper main.tex --model mine.py:model --format json")
    assert [row["status"] for row in json.loads(result.stdout)["rows"]] == ["proved"]
