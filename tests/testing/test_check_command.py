"""The commands `check` and `audit`, on functions in files."""

import json
from pathlib import Path

import pytest

FUNCTIONS = """
import random
import numpy as np

class Chain:
    def __init__(self):
        self.z, self.rng, self.sweeps = [0, 0, 0], np.random.default_rng(0), 0

def step(chain):
    print("sweep", chain.sweeps)
    i = chain.rng.integers(3)
    options = [*chain.z[:i], *chain.z[i + 1 :], max(chain.z) + 1]
    chain.z[i] = chain.rng.choice(options, p=[1 / 4, 1 / 4, 1 / 2])
    chain.sweeps += 1

def labels(chain):
    return [chain.z.index(x) for x in chain.z]

def by_sticks():
    return [0, int(random.random() > random.betavariate(1, 2))]

def broken():
    return 1 / 0
"""
CHAIN = "--sizes 3 --step my.py:step --start my.py:Chain --labels my.py:labels"


@pytest.fixture(autouse=True)
def functions(run):
    Path("my.py").write_text(FUNCTIONS)


def test_a_chain_in_a_file(run):
    output = run(f"check DP alpha=2 {CHAIN} --key my.py:labels --format json").stdout
    assert "agrees" in str(json.loads(output))
    assert run(f"check DP alpha=1 {CHAIN} --key my.py:labels", 1).stdout.startswith("refuted")
    run(f"audit DP alpha=2 {CHAIN} --length 3000")
    run(f"audit DP alpha=1 {CHAIN} --length 3000", 1)


def test_the_error_for_a_continuous_draw_gives_an_audit_that_runs(run):
    error = run("check DP alpha=2 --sizes 2 --sampler my.py:by_sticks --tolerance 0.1", 2).stderr
    assert "a draw of betavariate" in error
    assert "agrees" in run(error.splitlines()[-1].removeprefix("exact-mssp ")).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--sampler my.py", "as in crp.R:draw"),
        ("--sampler none.py:draw", "no such file"),
        ("--sampler none.R:draw", "no such file"),
        ("--sampler my.py:brokn", "Did you mean broken"),
        ("--sampler my.py:broken", "my.py:23: ZeroDivisionError"),
        ("--sampler my.py:np", "expected a function"),
        ("--step my.py:step", "both --step and --start"),
        ("--step my.py:step --start my.py:Chain", "give a function for its labels"),
        ("", "give --sampler"),
    ],
)
def test_bad_arguments(run, arguments, message):
    assert message in run(f"check DP alpha=2 --sizes 3 {arguments}", 2).stderr


def test_a_file_of_table_counts_and_a_parameter(run):
    # With one species twice and alpha_0 near 0, one table has the chance 1 / (1 + alpha).
    rows = ["1,1"] * 5 + ["2,1"] * 5 + ["1,4"] * 2 + ["2,4"] * 8
    model = "HDP alpha_0=1 'alpha~Mixture([(1/2, 1), (1/2, 4)])' --counts 2 --form table-counts"
    Path("draws.csv").write_text("\n".join(["tables,alpha", *rows * 100]))
    run(f"audit {model} --draws draws.csv".replace("alpha_0=1", "alpha_0=1/1000000"))
    run(f"audit {model} --draws draws.csv", 1)
