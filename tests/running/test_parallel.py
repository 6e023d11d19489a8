"""Work that is shared among processes gives what it gives in one."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import exact_mssp as em
from exact_mssp.running import parallel

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="helpers are forked on Linux only")


@pytest.fixture
def two_helpers(monkeypatch):
    monkeypatch.setattr(parallel, "_SECONDS_ALONE", -1)
    token = parallel.helpers.set(parallel.Helpers(2, lambda: None))
    yield
    parallel.helpers.reset(token)


def test_a_library_call_forks_nothing():
    def slowly(_):
        time.sleep(0.03)
        return os.getpid()

    assert {*parallel.in_parallel(slowly, range(4), "items")} == {os.getpid()}


def test_results_keep_their_order_and_errors_their_kind(two_helpers):
    found = [*parallel.in_parallel(lambda x: (x * x, os.getpid()), range(6), "items")]
    assert [square for square, _ in found] == [0, 1, 4, 9, 16, 25]
    assert os.getpid() not in {process for _, process in found}
    with pytest.raises(em.InputError, match="concentration"):
        list(parallel.in_parallel(em.DP, [1, -1, 2], "items"))


def test_a_manuscript_gets_the_same_report(two_helpers):
    draft = Path(__file__).parents[2] / "examples/draft.tex"
    shared = em.verify_paper(draft)
    parallel.helpers.set(None)
    assert shared == em.verify_paper(draft)


STUCK = """
import sys, time
from exact_mssp.cli.supervisor import supervised
from exact_mssp.running.budget import within_budget, work_limit
from exact_mssp.running.parallel import in_parallel

def compute(item):
    with work_limit(1e5):
        return within_budget("it", lambda: sum(range(10**12)) if item else time.sleep(0.1))

sys.exit(supervised(lambda: [*in_parallel(compute, [0, 1, 2], "items")]))
"""


def test_a_helper_that_is_stuck_in_one_long_call_is_ended():
    done = subprocess.run([sys.executable, "-c", STUCK], capture_output=True, timeout=60)
    assert (done.returncode, b"the limit is 100000" in done.stderr) == (2, True), done.stderr
