"""Audits of samplers."""

import itertools
import random
import tracemalloc
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

import exact_mssp as em
from exact_mssp.files.draws import read_draws
from exact_mssp.files.traces import Layout

HDP = em.process("HDP", alpha=1, alpha_0=1)
DRAWS = HDP.sample([2, 2], 2000, seed=1)
audit = em.testing.audit


def sticky(draws, stay, seed):
    rng = random.Random(seed)
    return list(
        itertools.accumulate(draws, lambda last, fresh: last if rng.random() < stay else fresh)
    )


@pytest.mark.parametrize("stay", [0, 0.95])
def test_right_samplers_pass(stay):
    assert (
        audit(sticky(HDP.sample([3, 2], 20_000, seed=2), stay, 1), HDP, [3, 2]).status == "agrees"
    )


@pytest.mark.parametrize("values", [{"alpha": 1.2, "alpha_0": 1}, {"alpha": 1, "alpha_0": 1.2}])
def test_a_concentration_a_fifth_too_high_is_seen(values):
    outcome = audit(em.process("HDP", **values).sample([3, 2], 20_000, seed=3), HDP, [3, 2])
    assert outcome.status == "refuted"
    assert 0.01 < outcome.sensitivity < 0.05


def test_right_class_totals_without_exchangeability_are_refuted():
    in_order = [tuple(sorted(draw)) for draw in em.DP(1).sample(5, 5000, seed=1)]
    outcome = audit(in_order, em.DP(1), [5])
    assert outcome.status == "refuted"
    assert all(
        f.score < outcome.threshold for f in outcome.findings if f.statistic.startswith("counts")
    )


def test_a_larger_sample_is_audited_by_its_summaries():
    draws = HDP.sample([10, 10], 3000, seed=1)
    assert audit(draws, HDP, [10, 10])
    assert audit(draws, em.process("HDP", alpha=1, alpha_0=2), [10, 10]).status == "refuted"


@pytest.mark.parametrize("size", [3, 12])
def test_an_impossible_draw_fails_at_once(size):
    draws = itertools.chain([[0] * size], itertools.repeat(list(range(size))))
    assert "draw 2" in audit(draws, em.DM(categories=2, concentration=1), [size]).reason


@pytest.mark.parametrize("draws", [DRAWS[:100], sticky(DRAWS, 0.99, 1), [DRAWS[0]] * 5000])
def test_too_few_effective_draws_is_undecided(draws):
    assert audit(draws, HDP, [2, 2]).status == "undecided"
    with pytest.raises(AssertionError, match="undecided"):
        em.testing.assert_sampler_matches(draws, HDP, sizes=[2, 2])


def test_burn_in_and_arrays():
    draws = np.array([(1, 2, 3, 4)] * 500 + DRAWS)
    assert not audit(draws, HDP, [2, 2])
    assert audit(pd.DataFrame(draws), HDP, [2, 2], burn_in=500)
    with pytest.raises(em.InputError, match="transposed"):
        audit(draws.T, HDP, [2, 2])


def gibbs_sampler(data, sweeps, removes_itself=True):
    """Neal's Algorithm 3 for a DP(1) mixture of Beta(1, 1)-Bernoulli components."""
    rng, labels = random.Random(1), [0] * len(data)
    for _ in range(sweeps):
        for i, x in enumerate(data):
            others = [(label, y) for m, (label, y) in enumerate(zip(labels, data)) if m != i]
            sizes, alike = (
                Counter(label for label, _ in others),
                Counter(k for k, y in others if y == x),
            )
            weights = {
                k: (n + (k == labels[i] and not removes_itself)) * (1 + alike[k]) / (2 + n)
                for k, n in sizes.items()
            }
            weights[max(labels) + 1] = 1 / 2
            (labels[i],) = rng.choices([*weights], [*weights.values()])
        yield list(labels)


def test_an_mcmc_update_off_by_one_is_caught():
    data = [1, 1, 0, 1]
    posterior = em.DP(1).posterior([data], em.BetaBernoulli(1, 1))
    em.testing.assert_sampler_matches(gibbs_sampler(data, 5000), posterior)
    assert audit(gibbs_sampler(data, 5000, removes_itself=False), posterior).status == "refuted"


def test_a_sampler_with_a_random_concentration():
    rng = np.random.default_rng(1)

    def draw():
        beta = rng.gamma(1)
        sticks = np.maximum(rng.beta(1, beta, (2, 400)), 1e-300)
        left = np.cumprod(1 - sticks, axis=1)
        clusters = [0, 0, *[int(rng.random() < 0.5)] * 2]
        return [int(np.argmax(left[cluster] < rng.random())) for cluster in clusters]

    draws = [draw() for _ in range(8000)]
    assert audit(draws, em.process("nCAM", alpha=1, beta=em.Gamma(1, 1)), [2, 2])
    assert audit(draws, em.process("nCAM", alpha=1, beta=1), [2, 2]).status == "refuted"


FRAME = pd.DataFrame(DRAWS)
LETTERS = FRAME.map(lambda x: "abcd"[x - 1])


def printed(form):
    return "".join(f"{form(draw)}\n" for draw in DRAWS)


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(),
        FRAME.to_csv(index=False),
        (FRAME - 1).to_csv(index=False, header=False, sep=" ", float_format="%e"),
        (FRAME * 7).astype({0: float}).add_prefix("V").to_csv(sep=";", decimal=","),
        FRAME.add_prefix("V").to_csv(index_label=False, sep="\t"),
        "Chain 1\n" + LETTERS.add_prefix("z").to_csv(index=False),
        LETTERS.to_csv(index=False, header=False),
        FRAME.map(lambda x: f"1.{10**x}").add_prefix("V").to_csv(index=False),
        FRAME.add_prefix("z[").add_suffix("]").to_csv(index=False),
        printed(list),
        printed(tuple),
        printed(np.array),
        printed(lambda draw: 5 * np.array(draw)),
        printed(lambda draw: np.array(draw, dtype=float)),
        printed(lambda draw: list(np.array(draw))),
        printed(lambda draw: repr(np.array(draw))),
        printed(lambda draw: f"c{draw}"),
        printed(lambda draw: f'"{list(draw)}"'),
        printed(lambda draw: ["abcd"[x - 1] for x in draw]),
        np.array2string(np.array(DRAWS), threshold=10**4),
        np.array2string(np.array(DRAWS), threshold=10**4, separator=", "),
    ],
    ids=lambda content: repr(content[:20]),
)
def test_files_of_draws_as_programs_save_them(content, tmp_path):
    (tmp_path / "draws.csv").write_text(content)
    found = audit(read_draws(tmp_path / "draws.csv", Layout(4)), HDP, [2, 2])
    assert found == audit(DRAWS, HDP, [2, 2])


@pytest.mark.parametrize(
    ("content", "sizes", "message"),
    [
        (FRAME.T.to_csv(), "2,2", "transposed"),
        (FRAME.to_csv(index=False, header=False), "2,1", "4 labels in a row"),
        (FRAME.to_csv(), "3,2", "4 labels in a row"),
        ("1,1,1,1\n1,NA,1,1\n", "2,2", "line 2 has a missing label"),
        ("1,1,1,1\n1,2,1,1\n1,#DIV/0!,1,1\n", "2,2", "line 3 has '#DIV/0!' where the others"),
        (FRAME.add_prefix("V").to_csv(index=False) * 2, "2,2", "has 'V0' where the others"),
        (LETTERS.add_prefix("V").to_csv(index=False) * 2, "2,2", "repeats the header"),
        ("", "2,2", "no draws"),
        ("z=1,1,2,1\nz=1,2,2,1\n" * 5, "2,2", "such as 'z=1', has marks"),
        ("<a b>\n<a a>\n" * 5, "1,1", "such as '<a', has marks"),
        ("1,1,2,1;\n1,2,2,1;\n" * 5, "2,2", "such as '1;', has marks"),
    ],
)
def test_bad_files_of_draws(content, sizes, message, run):
    Path("draws.csv").write_text(content)
    assert (
        message in run(f"audit HDP alpha=1 alpha_0=1 --sizes {sizes} --draws draws.csv", 2).stderr
    )


def test_brackets_that_pandas_left_on_the_labels_refute_nothing(tmp_path):
    (tmp_path / "draws.csv").write_text(printed(list))
    with pytest.raises(em.InputError, match="has marks"):
        audit(pd.read_csv(tmp_path / "draws.csv", header=None), HDP, [2, 2])


def test_the_command(run):
    command = "HDP alpha=1 alpha_0=1 --sizes 2,2 --draws"
    Path("draws.csv").write_text(run(f"sample {command} 2000 --seed 1 --format csv").stdout)
    run(f"audit {command} draws.csv --plot audit.png")
    assert Path("audit.png").stat().st_size
    run(f"audit {command} draws.csv --burn-in 1900", 3)
    data = '--observations "0,1;1,0" --likelihood "BetaBernoulli(0.1, 0.1)"'
    run(f"audit {command} draws.csv {data}", 1)


TRACE = FRAME.add_prefix("z").assign(loglik=-1.5)
TRACE.insert(0, "alpha", np.random.default_rng(1).gamma(1, size=len(TRACE)))
TRACE.insert(0, "iteration", range(10, 10 * len(TRACE) + 1, 10))


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (TRACE.to_csv(index=False), "3:6"),
        (TRACE.to_csv(index=False, header=False, sep=" "), "3-6"),
        (TRACE.to_csv(sep=";", decimal=","), "Z0:z3"),
        (TRACE.to_csv(index_label=False), "z0,z1,6:7"),
        (TRACE.assign(loglik=None).to_csv(index=False), "z0:z3"),
        (TRACE[["alpha"]].join(FRAME).to_csv(index=False), "2:"),
    ],
)
def test_labels_are_picked_from_a_trace(content, columns, tmp_path):
    (tmp_path / "trace.csv").write_text(content)
    assert [(*x.cells,) for x in read_draws(tmp_path / "trace.csv", Layout(4, columns))] == DRAWS


def test_a_trace_in_python():
    expected = audit(DRAWS, HDP, [2, 2])
    assert audit(TRACE, HDP, [2, 2], columns="z0:z3") == expected
    assert audit(TRACE.to_numpy(), HDP, [2, 2], columns=range(3, 7)) == expected


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("", "choose them with --columns"),
        ("--columns 2:5", "column 2 (alpha) holds numbers that are not whole"),
        ("--columns 1,4:6", "column 1 (iteration) holds a count of the draws"),
        ("--columns 3:7", "makes 5, but a draw has 4"),
        ("--columns 0:3", "no column 0"),
        ("--columns 6:3", "backwards"),
        ("--columns 3,3,4,5", "twice"),
        ("--columns z0:z4", "z4"),
    ],
)
def test_wrong_columns_give_no_verdict(option, message, run):
    TRACE.to_csv("trace.csv", index=False)
    command = f"audit HDP alpha=1 alpha_0=1 --sizes 2,2 --draws trace.csv {option}"
    assert message in run(command, 2).stderr


def test_the_draws_that_it_asks_for_halve_the_visible_error():
    first = audit(DRAWS, HDP, [2, 2])
    second = audit(HDP.sample([2, 2], first.draws_for_half_the_error, seed=2), HDP, [2, 2])
    assert second.sensitivity == pytest.approx(first.sensitivity / 2, rel=0.25)
    assert "half the error: 8000" in repr(first)
    assert audit(DRAWS, em.DP(5), [2, 2]).draws_for_half_the_error is None


def test_a_normal_likelihood_with_known_variance(run):
    likelihood = em.NormalKnownVariance(variance="1/2", mean=1, prior_variance=3)
    data = [0.2, -1, 2.5]
    joint = multivariate_normal(np.ones(3), np.eye(3) / 2 + 3)
    assert float(likelihood(data)) == pytest.approx(joint.pdf(data), rel=1e-12)

    labels, chances = zip(*em.DP(1).posterior([data], likelihood, digits=15).partitions())
    draws = random.Random(1).choices(labels, [*map(float, chances)], k=2000)
    pd.DataFrame(draws).to_csv("draws.csv")
    command = "audit DP alpha=1 --draws draws.csv --observations 0.2,-1,2.5 --likelihood"
    run(f"{command} '{likelihood!r}'")
    run(f"{command} 'NormalKnownVariance(variance=2, mean=1, prior_variance=3)'", 1)


@pytest.mark.long
def test_memory_does_not_grow_with_the_file(tmp_path):
    peaks = []
    for repeats in (1, 10, 30):
        (tmp_path / "draws.csv").write_text(FRAME.to_csv(index=False, header=False) * repeats)
        tracemalloc.start()
        audit(read_draws(tmp_path / "draws.csv", Layout(4)), HDP, [2, 2])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 4 * 20 * len(FRAME)


def test_comments_in_a_trace_are_no_draws(tmp_path, run):
    draws = "".join(f"0.5,{a},{b}\n" for a, b in em.DP(1).sample(2, 1000, seed=1))
    (tmp_path / "plain.csv").write_text(f"lp,z1,z2\n{draws}")
    (tmp_path / "stan.csv").write_text(f"# model\nlp,z1,z2\n# Step size = 1\n{draws}#\n# 2 s\n")
    plain, stan = (
        run(f"audit DP alpha=1 --sizes 2 --draws {name}.csv --columns z1:z2").stdout
        for name in ("plain", "stan")
    )
    assert stan == plain
    assert "draws: 1000" in stan


def test_the_name_of_a_file_is_not_taken_for_draws():
    with pytest.raises(em.InputError, match="for a file, use the command"):
        audit("draws.csv", HDP, sizes=[2, 2])
