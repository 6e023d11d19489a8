"""What an audit takes beside labels in a file, and the causes that it names."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import samplers

import exact_mssp as em

audit = em.testing.audit
DP = em.DP(1)
DRAWS = DP.sample(5, 3000, seed=1)
SIZES = [[*Counter(draw).values()] for draw in DRAWS]
COUNTS = [*map(len, SIZES)]
PADDED = pd.DataFrame(map(pd.Series, SIZES))
COMMAND = "audit DP alpha=1 --sizes 5 --draws"


@pytest.mark.parametrize("sizes", [[5], [3, 2], [20, 10]])
def test_block_sizes_and_counts(sizes):
    hdp, other = (em.process("HDP", alpha=1, alpha_0=x) for x in (1, 1.5))
    blocks = [[*Counter(draw).values()] for draw in hdp.sample(sizes, 3000, seed=1)]
    for form, draws in [("sizes", blocks), ("count", [*map(len, blocks)])]:
        assert audit(draws, hdp, sizes, form=form).status == "agrees"
        assert audit(draws, other, sizes, form=form).status == "refuted"


@pytest.mark.parametrize(
    ("form", "content"),
    [
        ("sizes", "".join(f"{row}\n" for row in SIZES)),
        ("sizes", "".join(f"{' '.join(map(str, row))}\n" for row in SIZES)),
        ("sizes", "".join(f"{';'.join(map(str, row))}\n" for row in SIZES)),
        ("sizes", PADDED.add_prefix("n").to_csv(index=False)),
        ("sizes", PADDED.add_prefix("n").to_csv(na_rep="NA")),
        ("sizes", PADDED.fillna(0).to_csv(index=False, header=False)),
        ("count", "\n".join(map(str, COUNTS))),
        ("count", pd.DataFrame({"K": COUNTS}).to_csv()),
        ("count", pd.Series(COUNTS).to_csv(index=False)),
        ("count", pd.DataFrame({"K": COUNTS}).to_csv(index=False, float_format="%e")),
    ],
    ids=lambda x: repr(x[:12]),
)
def test_files_of_other_forms(form, content, run):
    Path("draws.csv").write_text(content)
    expected = audit(SIZES if form == "sizes" else COUNTS, DP, [5], form=form)
    assert run(f"{COMMAND} draws.csv --form {form}").stdout.strip() == repr(expected)


def test_npy_and_standard_input(run):
    expected = repr(audit(DRAWS, DP, [5]))
    np.save("draws.npy", DRAWS)
    assert run(f"{COMMAND} draws.npy").stdout.strip() == expected
    command = [sys.executable, "-m", "exact_mssp", *COMMAND.split(), "-"]
    text = pd.DataFrame(DRAWS).to_csv()
    piped = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    assert piped.stdout.strip() == expected


def test_a_function_that_draws_or_steps():
    def draw(rng):
        return [0, int(rng.random() < 0.5)]

    assert audit(draw, DP, [2], length=2000).draws == 2000
    assert audit(draw, em.DP(2), [2], length=2000).status == "refuted"
    for fault, status in [(None, "agrees"), (samplers.Franchise.faults[2], "refuted")]:
        chain = samplers.Franchise(fault)
        options = {"start": chain.start, "labels": chain.labels, "length": 3000}
        assert audit(chain.updates(), chain.posterior(), **options).status == status


def test_the_odds_of_escobar_and_west_show_in_the_column_of_alpha():
    model = em.process("DP", alpha=em.Gamma(2, 1))
    right, wrong = (
        pd.DataFrame(samplers.escobar_and_west(5, 40_000, shift), columns=["K", "alpha"])
        for shift in (0, 1)
    )
    assert audit(right, model, [5], form="count").status == "agrees"
    outcome = audit(wrong, model, [5], form="count")
    assert outcome.status == "refuted"
    assert "alpha" in outcome.findings[0].statistic


def test_a_parameter_against_its_posterior(run):
    """Rejection sampling, which shares nothing with the exact means."""
    rng, rows = np.random.default_rng(1), []
    for alpha in rng.gamma(2, size=40_000):
        ties = rng.random() < 1 / (1 + alpha)
        first, second = rng.beta(0.1, 0.1, 2)
        if rng.random() < first and rng.random() >= (first if ties else second):
            rows.append((alpha, 1, 1 if ties else 2))
    trace = pd.DataFrame(rows, columns=["mass", "z1", "z2"])
    command = "audit DP 'alpha=Gamma(2,1)' --observations 1,0 --likelihood 'BetaBernoulli(0.1,0.1)'"
    trace.to_csv("right.csv")
    assert "alpha is read from" in run(f"{command} --draws right.csv --parameter alpha=mass").stderr
    trace.assign(mass=rng.gamma(2, size=len(trace))).to_csv("wrong.csv")
    run(f"{command} --draws wrong.csv --parameter alpha=mass", 1)


def test_a_value_that_was_rounded_past_the_end_of_its_prior_is_possible():
    trace = pd.DataFrame({"K": COUNTS[:50], "alpha": 0.333333})
    model = em.process("DP", alpha=em.Uniform("1/3", 1))
    assert audit(trace, model, [5], form="count").status == "undecided"


def test_a_parameter_with_no_prior_is_refused():
    trace = pd.DataFrame({"K": COUNTS, "a": 1.0})
    with pytest.raises(em.InputError, match="alpha has no prior"):
        audit(trace, DP, [5], form="count", parameters={"alpha": "a"})


def test_the_value_that_would_fit_is_named():
    draws = em.process("HDP", alpha=1, alpha_0=3).sample([3, 2], 5000, seed=1)
    cause = audit(draws, em.process("HDP", alpha=1, alpha_0=1), [3, 2]).cause
    name, value = cause.removeprefix("the draws would fit ").split(" = ")
    assert (name, float(value)) == ("alpha_0", pytest.approx(3, rel=0.1))


def test_no_value_is_named_if_none_fits():
    draws = [(*draw[:4], draw[3]) for draw in DRAWS]
    outcome = audit(draws, DP, [5])
    assert (outcome.status, outcome.cause) == ("refuted", None)


def test_misread_draws_are_named(run):
    assert "sorted by block" in audit([*map(sorted, DRAWS)], DP, [5]).cause
    assert "block sizes" in audit([[*row, 0, 0, 0, 0][:5] for row in SIZES], DP, [5]).cause
    Path("sizes.txt").write_text("".join(f"{row}\n" for row in SIZES))
    assert "--form sizes" in run(f"{COMMAND} sizes.txt", 2).stderr


def test_a_topic_model(run):
    words = [["cat", "cat"], ["dog", "cat"]]
    likelihood = em.Categorical(categories=3, concentration="1/10")
    posterior = em.process("HDP", alpha=1, alpha_0=1).posterior(words, likelihood)
    labels, chances = zip(*posterior.partitions())
    chosen = np.random.default_rng(1).choice(len(labels), 3000, p=np.array(chances, float))
    np.save("draws.npy", np.array(labels)[chosen])
    command = "audit HDP alpha=1 alpha_0=1 --draws draws.npy --observations 'cat,cat;dog,cat'"
    run(f"{command} --likelihood '{likelihood!r}'")
    run(f"{command} --likelihood 'Categorical(categories=3, concentration=1)'", 1)


def test_a_construction_that_would_fit_is_written_with_its_other_numbers_unchanged():
    base = em.DP(12)
    draws = em.Hierarchical(em.DP(2), base=base).sample([3, 2], 5000, seed=1)
    cause = audit(draws, em.Hierarchical(em.DP(6), base=base), [3, 2]).cause
    fitting = em.read_model(cause.removeprefix("the draws would fit "))
    assert fitting.tie_across() == base.tie_within()
    assert float(fitting.tie_within()) == pytest.approx(5 / 13, rel=0.05)
