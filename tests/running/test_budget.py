"""The budget of time and memory."""

import itertools
import math
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sympy
from flint import ctx
from models import numeric

import exact_mssp as em
from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.inference.experiment.strategies import paper_model
from exact_mssp.running import watchdog
from exact_mssp.running.budget import attempt, spend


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
    monkeypatch.setattr(watchdog, "SECONDS_PER_STEP", 1e-7)
    assert em.testing.vectors("semi-HDP", quantities=["peppf"]) == usual


@pytest.mark.parametrize("seconds_per_step", [1e-7, 1e-4])
def test_the_clock_does_not_choose_between_exact_and_sampled(seconds_per_step, monkeypatch):
    monkeypatch.setattr(watchdog, "SECONDS_PER_STEP", seconds_per_step)
    process = em.process("HDP", alpha=em.Gamma(1, 1), alpha_0=em.Gamma(1, 1))
    assert process.outlook([[3, 1, 1, 0], [2, 0, 0, 2]], seed=1).log_likelihood is not None
    survey = [[12, 5, 0, 2, 0, 1], [7, 9, 6, 0, 3, 0], [0, 1, 2, 0, 4, 2]]
    assert isinstance(process.outlook(survey, seed=1).new[0], em.Estimate)


def test_the_clock_ends_a_check_but_never_weakens_its_verdict(monkeypatch):
    monkeypatch.setattr(watchdog, "SECONDS_PER_STEP", 1e-10)
    with pytest.raises(em.LimitError, match="the check needs more steps"):
        em.verify(em.process("GN"), "species_mean", r"n!/(1+\gamma)_{n-1}", up_to=25)


def test_an_attempt_ends_by_its_own_count_and_leaves_the_enclosing_one_going():
    def work(steps):
        spend(steps)
        return "done"

    assert attempt(10, lambda: [attempt(5, lambda: work(6)), work(9)]) == [None, "done"]
    assert attempt(10, lambda: [attempt(50, lambda: work(6)), work(9)]) is None


def test_a_thread_is_not_charged_for_the_time_of_another():
    finished = threading.Event()

    def waiting(blocks):
        if sum(blocks) > 3:
            finished.wait()
        return em.DP(1).eppf(blocks)

    def wait():
        with em.work_limit(2e5):
            return em.SSP(waiting).eppf([4])

    with ThreadPoolExecutor(1) as pool:
        result, end = pool.submit(wait), time.thread_time() + 0.5
        while time.thread_time() < end:
            pass
        finished.set()
        assert result.result() == em.DP(1).eppf([4])


def test_threads_leave_the_precision_as_it_was():
    def mean(digits):
        return em.DP("1/3").species_mean([10**5 + digits], digits=digits)

    precision, digits = ctx.prec, range(5, 400, 5)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            found = list(pool.map(mean, digits))
    finally:
        sys.setswitchinterval(interval)
    assert ctx.prec == precision
    assert found == [*map(mean, digits)]


# The command `list`, made to sit in one call into C while it prints.
STUCK = """
import itertools, signal, sys
from exact_mssp.cli import main, output

def render(*_):
    print("stuck", flush=True)
    {call}

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
output.Report.render = render
sys.argv[1:] = ["list", *{options!r}.split()]
main.main()
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the worker must be forked")


def stuck_command(call, options=""):
    script = STUCK.format(call=call, options=options)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", script], **pipes)


@pytest.mark.long
@on_linux
@pytest.mark.parametrize(
    ("call", "options", "message"),
    [
        ("sum(itertools.repeat(1))", "--limit 2e6", "more steps; the limit is 2e+06"),
        ("list(map(str, itertools.count()))", "--memory 0.2", "more memory; the limit is 0.2 GB"),
    ],
)
def test_the_limits_hold_inside_c_code(call, options, message):
    command = stuck_command(call, options)
    assert message in command.communicate(timeout=60)[1]
    assert command.returncode == 2


@on_linux
@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_ends_a_command_inside_c_code(sent, status):
    command = stuck_command("sum(itertools.repeat(1))")
    assert command.stdout.readline() == "stuck\n"
    command.send_signal(getattr(signal, sent))
    command.communicate(timeout=60)  # It returns only once the worker has closed its pipes.
    assert command.returncode == status


@pytest.mark.skipif(sys.platform != "linux", reason="a lambda cannot be sent to a spawned process")
def test_a_command_is_not_charged_for_idle_threads():
    code = (
        "import psutil; from exact_mssp.cli.supervisor import supervised; "
        "supervised(lambda: __import__('scipy.optimize') and print(psutil.Process().num_threads()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "1"


HDP = em.process("HDP")


@pytest.mark.parametrize(
    "call",
    [
        lambda: numeric(HDP).law([1000, 1000]),
        lambda: numeric(HDP).law([10**9] * 2, digits=5),
        lambda: em.process("HPY").law([10, 10]),
        lambda: numeric(HDP).species_count([10**6] * 2, digits=5),
        lambda: numeric(em.process("+PY")).species_count([1000, 1000], digits=15),
        lambda: numeric(HDP).shared_count([200, 200]),
        lambda: numeric(em.process("HPY")).outlook([[500, 500]] * 4, digits=15),
        lambda: em.DP(1).peppf([[10**9]]),
        lambda: em.DP(1).sample(10, draws=10**9),
        lambda: em.DP(1).moment([[40, 40, 40]], ["1/4"] * 3),
        lambda: em.DP(1).tie_within(10**9),
        lambda: em.DP(1).posterior([[1] * 20], em.BetaBernoulli()),
    ],
)
def test_work_past_the_limit_is_refused(call):
    with pytest.raises(em.LimitError, match=r"the limit is 1e\+08.*--limit"):
        call()


def test_the_limit_can_be_moved():
    with pytest.raises(em.LimitError), em.work_limit(1000):
        em.DP(1).law(20)
    assert em.DP(1).law(20).total() == 1


def survey(size, species):
    random = np.random.default_rng(1)
    weights = 1 / np.arange(3, species + 3)
    counts = np.array([random.multinomial(size, weights / weights.sum()) for _ in range(4)])
    return counts[:, counts.any(axis=0)].tolist()


@pytest.mark.parametrize(("name", "size"), [("HDP", 45), ("HDP", 69), ("+DP", 20), ("+PY", 10)])
def test_a_formula_that_would_fill_memory_is_refused_before_it_is_begun(name, size):
    with em.work_limit(gigabytes=0.3):
        outlook = paper_model(name).outlook(survey(size, 150), seed=1, standard_error=0.01)
        assert isinstance(outlook.new[0], em.Estimate)
        with pytest.raises(em.LimitError, match="the sum over"):
            paper_model(name).outlook(survey(size, 150), digits=5)


def test_an_attempt_ends_before_it_takes_too_much_memory():
    def power():
        field = Symbolic()
        factor = field.number(sum(sympy.symbols("a:f")) + 1)
        return math.prod([factor] * 20)

    assert attempt(1e9, power, memory=1e6) is None
    assert attempt(1e9, power, memory=1e9) is not None


def test_a_piece_too_large_for_both_attempts_ends_only_the_inner_one():
    assert attempt(10, lambda: [attempt(5, lambda: spend(20))]) == [None]
