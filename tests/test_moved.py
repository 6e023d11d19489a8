"""Values that version 0.2.0 pickled still open, though their modules have moved."""

import pickle
from pathlib import Path

import exact_mssp as em

TESTS = Path(__file__).parent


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
