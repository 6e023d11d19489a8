"""What versions 0.2.0 and 0.3.0 pickled still opens. Each stored its results by every_result.py."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from every_result import MAKERS

import exact_mssp as em

TESTS = Path(__file__).parents[1]


def test_stored_values_are_those_of_today():
    stored, dp = pickle.loads((TESTS / "data/values-0.2.0.pickle").read_bytes()), em.process("DP")
    assert stored["fit"] == dp.fit([2, 1], digits=6)
    assert stored["calibration"] == dp.calibrate(tie_within="1/3")
    assert stored["estimate"] == em.Estimate(0.5, 0.01)
    assert stored["count table"] == em.read_count_table(TESTS.parent / "examples/counts.csv")
    assert stored["sheet"] == em.DP(1).law([2]).sheet()
    tables = stored["table"], em.table4(["NDP"], ["correlation"])
    assert len({table.latex().replace(" ", "") for table in tables}) == 1
    assert em.to_latex(stored["formula"]) == em.to_latex(dp.formula("species_count"))
    assert em.to_latex(stored["eppf"]) == em.to_latex(dp.formula("peppf"))


# These have since changed their wording, or hold what a release is free to compute otherwise.
REWORDED = {"report", "refutation", "table", "table verdict", "failed audit", "draws", "experiment"}
REWORDED |= {"catalogue", "tree", "proof of a sum", "proof of a law", "proof of a rate"}


@pytest.mark.parametrize(("version", "count"), [("0.2.0", 50), ("0.3.0", 56)])
def test_every_kind_of_result_opens_whole(version, count, monkeypatch):
    monkeypatch.chdir(TESTS.parent)
    stored = pickle.loads((TESTS / f"data/results-{version}.pickle").read_bytes())
    assert len(stored) == count
    for name, result in stored.items():
        assert str(pickle.loads(pickle.dumps(result))) == str(result), name
        assert name in REWORDED or str(result) == str(MAKERS[name]()), name
        if getattr(result, "proof", None):
            assert result.proof.text().startswith("Claim.")
    assert stored["tree"].tie_within() == MAKERS["tree"]().tie_within()
    for name in {"functions", "own models"} & set(stored):
        assert [x.tie_within() for x in stored[name]] == [x.tie_within() for x in MAKERS[name]()]
    assert "HDP &" in stored["table"].latex()


def test_an_old_pickle_opens_in_a_program_that_has_imported_nothing():
    program = "import pickle, sys; print(len(pickle.load(sys.stdin.buffer)))"
    given = (TESTS / "data/results-0.2.0.pickle").read_bytes()
    done = subprocess.run(
        [sys.executable, "-c", program], input=given, capture_output=True, cwd=TESTS
    )
    assert done.stdout.strip() == b"50", done.stderr
