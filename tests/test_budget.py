"""The budget of time and memory."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest
from flint import ctx

import exact_mssp as em
from exact_mssp import budget


def endless(blocks):
    """Right on the few blocks by which a function's symbols are found."""
    if sum(blocks) > 3:
        for _ in itertools.count():
            pass
    return em.DP(1).eppf(blocks)


def greedy(blocks):
    hoard = []
    while sum(blocks) > 3 and len(hoard) < 4000:
        hoard.append(b"x" * 10**6)
        sum(range(10_000))
    return em.DP(1).eppf(blocks)


def overrun():
    with em.work_limit(1e5), pytest.raises(em.LimitError, match=r"limit is 100000.*--limit"):
        em.SSP(endless).eppf([4], digits=10)


def test_work_of_no_plain_size_is_stopped_and_leaves_nothing_behind():
    precision = ctx.prec
    overrun()
    assert ctx.prec == precision
    assert em.DP(1).law(12).total() == 1


def test_work_is_stopped_in_any_thread():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(overrun).result()


def test_work_is_stopped_when_it_fills_memory():
    with em.work_limit(gigabytes=0.05), pytest.raises(em.LimitError, match=r"0.05 GB.*--memory"):
        em.SSP(greedy).eppf([4])


def test_work_that_was_stopped_gives_the_right_answer_later():
    process = em.process("nCAM", alpha=2, beta=3)
    with em.work_limit(6e4), pytest.raises(em.LimitError):
        process.peppf([[*range(1, 25)]])
    assert process.law([4, 3]).total() == 1


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("ties +DP --groups 1,1000000", "1000000 groups"),
        ("ties GN gamma~Beta(1/2,1) --digits 10000", "needs about"),
        ("ties GM-sigma sigma=1/3 z=1/2 --digits 10000", "needs about"),
        ("law DP alpha=1 --sizes 50 --memory 0.01", "0.01 GB"),
        ("law DP alpha=1 --sizes 5 --memory 0", "must be positive"),
    ],
)
def test_plain_sizes_are_refused_before_any_work(command, message, run):
    assert message in run(command, 2).stderr


def test_the_vectors_do_not_depend_on_the_speed_of_the_machine(monkeypatch):
    usual = em.testing.vectors("semi-HDP", quantities=["peppf"])
    assert max(sum(map(sum, case["counts"])) for case in usual.cases) == 29
    monkeypatch.setattr(budget, "_SECONDS_PER_STEP", 1e-7)
    assert em.testing.vectors("semi-HDP", quantities=["peppf"]) == usual
