"""FILE.py:NAME is a model on the command line, and nowhere else."""

from pathlib import Path

import pytest

import exact_mssp as em

MINE = """
from dataclasses import dataclass
from pathlib import Path
import exact_mssp as em

print("loading")
Path("ran").touch()
model = em.Story(lambda groups, choose: [choose([1, "a"]) for _ in groups], domain={"a": (0, None)})
broken = em.Story(lambda groups, choose: [choose([1, 1]) + undefined for _ in groups])

@dataclass(frozen=True)
class _Lone(em.Measure):
    def block_probability(self, blocks, field):
        return field.one * (len(blocks) == 1)

lone = _Lone()
"""


@pytest.fixture
def mine(run):
    Path("mine.py").write_text(MINE)
    return run


def test_a_process_in_a_file_serves_every_kind_of_command(mine):
    assert mine("peppf mine.py:model a=2 --counts 2").stdout == "5/9\n"
    assert mine("peppf mine.py:lone --counts 2").stdout == "1\n"
    mine("verify mine.py:model 'P(X_1 = X_2) = (1+a^2)/(1+a)^2'")
    line = "table --rows none --columns tie_across --add 'Mine: mine.py:model a=2' --format csv"
    assert "Mine,5/9" in mine(line).stdout
    Path("paper.tex").write_text("So $P(X_1 = X_2) = 1/(1+a)$.")
    assert "refuted" in mine("verify-paper paper.tex --model mine.py:model", 1).stdout
    mine("vectors mine.py:model a=2 --quantities tie_across --out vectors.csv")
    Path("results.csv").write_text(Path("vectors.csv").read_text().replace(",expected,", ",value,"))
    mine("compare results.csv --model mine.py:model")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("mine.py", "as in mine.py:model"),
        ("mine.py:modle", "Did you mean model"),
        ("mine.py:Path", "is no process"),
        ("other.py:model", "no such file"),
        ("mine.py:broken", "mine.py:9: NameError"),
        ("slip.py:model", "slip.py:1: "),
        ("fails.py:model", "fails.py:1: ZeroDivisionError"),
    ],
)
def test_a_mistake_in_the_file_or_its_name_is_the_users_and_has_its_place(mine, model, message):
    Path("slip.py").write_text("model = (")
    Path("fails.py").write_text("model = 1 / 0")
    assert message in mine(f"ties {model}", 2).stderr


def test_the_file_is_an_input(mine):
    mine("vectors mine.py:lone --quantities tie_within --format csv --out mine.py", 2)
    assert Path("mine.py").read_text() == MINE


def test_no_manuscript_vector_file_or_text_has_code_run(mine):
    Path("paper.tex").write_text("% exact-mssp: mine.py:model\nSo $P(X_1 = X_2) = 1/(1+a)$.")
    Path("results.csv").write_text("id,model,quantity,value\na,mine.py:model,tie_within,0.5\n")
    for command in ("verify-paper paper.tex", "compare results.csv"):
        assert "only from the command line" in mine(command, 2).stderr
    with pytest.raises(em.InputError, match="only from the command line"):
        em.read_model("mine.py:model")
    assert not Path("ran").exists()
