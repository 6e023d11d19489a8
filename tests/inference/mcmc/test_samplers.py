"""Each sampler is held to the exact posterior."""

import re
import sys
import types
from pathlib import Path

import numpy as np
import pytest

import exact_mssp as em
from exact_mssp.inference.experiment.strategies import paper_model
from exact_mssp.inference.mcmc import chain, draws, estimate
from exact_mssp.partitions.counts import read_partition

COUNTS = [[3, 1, 1, 0], [2, 0, 0, 2]]
APART = [[2, 1, 0, 0], [0, 0, 3, 1]]
ENDS = em.Mixture([("1/4", 0), ("1/4", 1), ("1/2", em.Uniform())])
TWO_POINTS = em.Mixture([("1/3", "1/4"), ("2/3", "3/4")])
ADDITIVE = {"alpha": 2, "sigma": "1/3", "alpha_0": 1, "sigma_0": "1/2"}
WITHIN_REACH = {
    "one measure": (em.process("DP", alpha=em.Gamma("3/4", 1)), COUNTS),
    "independent": (em.Independent(em.process("PY", sigma=em.Beta(1, 3), alpha=1)), COUNTS),
    "one draw for all": (em.Independent(em.DP("2a+1")).with_parameters(a=em.Gamma(2, 1)), COUNTS),
    "hierarchy": (em.process("HPY", sigma="1/2", alpha="-1/4", sigma_0="1/3", alpha_0=2), COUNTS),
    "hierarchy with priors": (
        em.process("HPY", sigma_j=TWO_POINTS, alpha=1, sigma_0=0, alpha_0=em.Uniform(1, 5)),
        COUNTS,
    ),
    "additive": (em.process("+PY", epsilon_j=ENDS, **ADDITIVE), COUNTS),
    "additive, nothing shared": (em.process("+PY", epsilon_j=ENDS, **ADDITIVE), APART),
    "a weight of 0 or 1": (
        em.process("+PY", epsilon_j=em.Mixture([("1/2", 0), ("1/2", 1)]), **ADDITIVE),
        APART,
    ),
}
# By quasi-Monte Carlo over the pEPPF, each within about 0.0003.
UNDER_THE_PAPERS_PRIORS = {
    "DP": (0.1981, 0.1640),
    "PY": (0.2556, 0.1681),
    "+DP": (0.2607, 0.2619),
    "+PY": (0.2695, 0.2065),
    "HDP": (0.1210, 0.1057),
    "HPY": (0.1626, 0.1226),
}


def distance(found, exact):
    """In standard errors."""
    return abs(found.value - float(exact)) / (found.standard_error + 1e-12)


@pytest.mark.parametrize(("process", "counts"), WITHIN_REACH.values(), ids=WITHIN_REACH)
def test_a_sampler_gives_the_exact_prediction(process, counts):
    found = process.posterior_draws(counts, [2, 1], seed=1)
    further = process.new_species(counts, [2, 1], digits=8)
    exact = [
        *process.outlook(counts, digits=8).new[: len(found.new)],
        further.total,
        *further.by_group,
    ]
    assert max(map(distance, [*found.new, *found.further], exact)) < 4


@pytest.mark.parametrize("name", UNDER_THE_PAPERS_PRIORS)
def test_the_papers_models_give_the_check_values(name):
    found = paper_model(name).posterior_draws(COUNTS, seed=1).new
    for own, value in zip(found, UNDER_THE_PAPERS_PRIORS[name]):
        assert abs(own.value - value) < 4 * own.standard_error + 0.0003


RARE = em.Mixture([("99999/100000", "1/100000"), ("1/100000", 1000)])
HALVES = em.Mixture([("1/2", 0), ("1/2", 1)])
REMOTE = {
    "a vague Gamma": (em.process("DP", alpha=em.Gamma("1/1000", "1/1000")), [[1]], 0.001),
    "a discount that rounds to 1": (
        em.process("PY", alpha=0, sigma=em.Beta("1/100", "1/100")),
        [[1, 1, 1]],
        0.001,
    ),
    "a rare piece that the data favour": (em.process("DP", alpha=RARE), [[1, 1]], 0.01),
    "a rare piece that is never met": (em.process("DP", alpha=RARE), [[1]], 0.01),
    "a rare weight": (
        em.process("+DP", alpha=1, alpha_0=5, epsilon=em.Mixture([("1/50", 1), ("49/50", 0)])),
        [[1, 1, 0], [0, 0, 1]],
        0.005,
    ),
    "a vague weight": (
        em.process("+DP", alpha=1, alpha_0=5, epsilon=em.Beta("1/100", "1/100")),
        [[1, 1, 0], [0, 0, 1]],
        0.01,
    ),
    "rare sources": (
        em.process("+DP", alpha=1, alpha_0=1, epsilon=HALVES),
        [[3, 2, 0, 0], [0, 0, 4, 1]],
        0.01,
    ),
    "rare seatings": (em.process("HDP", alpha=10**6, alpha_0=1), COUNTS, 0.01),
}


@pytest.mark.parametrize(("process", "counts", "error"), REMOTE.values(), ids=REMOTE)
def test_remote_states_are_reached_or_allowed_for(process, counts, error):
    found = process.posterior_draws(counts, seed=1, standard_error=error).new
    assert max(map(distance, found, process.outlook(counts, digits=12).new)) < 4


def test_modes_that_no_chain_crosses_are_an_error():
    process = em.process("HDP", alpha=em.Mixture([("1/2", "1/1000"), ("1/2", 1000)]), alpha_0=1)
    with em.work_limit(3e5), pytest.raises(em.PrecisionError, match="the chains disagree"):
        process.posterior_draws([[20, 10], [15, 12]], seed=1)


def test_what_has_nothing_random_has_no_error():
    assert em.DP(1).posterior_draws([2, 1]).new == [em.Estimate(0.25, 0)]


@pytest.mark.parametrize("options", [{"seed": -1}, {"standard_error": 0}, {"standard_error": "a"}])
def test_bad_options_are_refused_even_where_nothing_is_sampled(options):
    with pytest.raises(em.InputError):
        em.DP(1).outlook(COUNTS, **options)


def test_the_chains_cross_between_the_point_masses_as_often_as_they_should():
    process = WITHIN_REACH["additive, nothing shared"][0]
    found = process.posterior_draws(APART, seed=2)
    weights = found.values[..., found.columns.index("epsilon_1")]
    for end in (0, 1):
        given = em.process("+PY", epsilon_1=end, epsilon_2=ENDS, **ADDITIVE)
        share = given.peppf(APART) / 4 / process.peppf(APART)
        assert (weights == end).any(axis=1).all()
        assert distance(estimate.mean_of((weights == end).astype(float)), share) < 4


def test_a_parameters_mean_and_interval_are_those_of_its_posterior():
    """After one observation the posterior is the prior, which is exponential."""
    mean, lower, upper = (
        em.process("DP", alpha=em.Gamma(1, 1)).posterior_draws([1], seed=1).parameters["alpha"]
    )
    assert max(map(distance, (mean, lower, upper), (1, -np.log(0.975), -np.log(0.025)))) < 4


VAGUE = em.LogNormal(0, 5)


@pytest.mark.parametrize(
    ("process", "counts"),
    [
        (em.process("DP", alpha=VAGUE), [1] * 6),
        (em.process("DP", alpha=VAGUE), [2, 1, 1, 1, 1]),
        (em.process("HDP", alpha=VAGUE, alpha_0=1), [[9, 1, 0], [0, 2, 8]]),
    ],
)
def test_no_mean_is_given_that_values_too_rare_to_draw_may_set(process, counts):
    found = process.posterior_draws(counts, seed=1, standard_error=0.01)
    mean, lower, upper = found.parameters["alpha"]
    assert mean is None
    assert 0 < lower.value < upper.value
    assert "no mean is given for alpha" in found.sheet().render("text")


@pytest.mark.parametrize(("spread", "counts"), [(5, [5, 3, 1, 1]), (1, [1] * 6)])
def test_a_mean_is_given_where_the_data_or_the_prior_cut_the_tail_short(spread, counts):
    logs = np.linspace(-40, 40, 8001)
    below = sum(np.log(np.exp(logs) + i) for i in range(sum(counts)))
    density = np.exp(len(counts) * logs - below - (logs / spread) ** 2 / 2)
    found = em.process("DP", alpha=em.LogNormal(0, spread)).posterior_draws(counts, seed=1)
    assert distance(found.parameters["alpha"].mean, np.average(np.exp(logs), weights=density)) < 4


def test_the_command_gives_an_interval_in_place_of_a_mean_that_it_cannot_trust(run):
    Path("t.csv").write_text("count\n" + "1\n" * 6)
    result = run("predict DP 'alpha~LogNormal(0,5)' --data t.csv --seed 1 --parameters")
    assert "alpha upper" in result.stdout
    assert "alpha mean" not in result.stdout
    assert "no mean is given for alpha" in result.stderr


@pytest.mark.long
def test_standard_errors_cover_as_often_as_they_should():
    process, counts = WITHIN_REACH["hierarchy with priors"]
    exact = process.outlook(counts, digits=8).new[0]
    found = (process.posterior_draws(counts, seed=s, standard_error=1).new[0] for s in range(100))
    distances = np.array([distance(own, exact) for own in found])
    # Each band is about three standard deviations of a binomial count.
    assert 54 <= (distances < 1).sum() <= 82
    assert (distances < 2).sum() >= 89


@pytest.mark.parametrize("name", ["hierarchy", "additive", "independent"])
def test_a_chain_that_takes_observations_one_by_one_has_the_same_posterior(name):
    process = WITHIN_REACH[name][0]
    cells = chain.cell_arrays(read_partition([[1, 0], [0, 1]])[0])
    own = chain.Chain(
        chain.model_arrays(process.sampled_parts(2)), cells, 1, np.random.default_rng(1)
    )
    for group, species in [(0, 0), (1, 0), (0, 2), (1, 1), (0, 0), (0, 3), (1, 0)]:
        own.run(3)
        own.observe(group, species)
    rows = np.array([own.run(10_000) for _ in range(4)])
    for group, exact in enumerate(process.outlook(COUNTS, digits=8).new):
        assert distance(estimate.mean_of(rows[..., group]), exact) < 4


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        (
            "hierarchy",
            "(of_species + tables - base_sigma)",
            "(of_species + tables + 1 - base_sigma)",
        ),
        (
            "one measure",
            "return first * coordinate - second",
            "return (first - 0.5) * coordinate - second",
        ),
        (
            "independent",
            "return first * coordinate - (first + second)",
            "return first * coordinate - (first + second - 2)",
        ),
        ("additive", "total += np.logaddexp(own, other)", "total += other"),
    ],
    ids=["a table count off by one", "half a Jacobian", "no Jacobian", "no importance weight"],
)
def test_a_planted_fault_is_caught(name, right, wrong, monkeypatch):
    source = Path(chain.loops().__file__).read_text(encoding="utf-8")
    assert source.count(right) == 1
    faulty = types.ModuleType("faulty")
    plain = re.sub(r"compiled = njit.*", "compiled = lambda function: function", source)
    exec(plain.replace(right, wrong), faulty.__dict__)
    monkeypatch.setattr(chain, "loops", lambda: faulty)
    process, counts = WITHIN_REACH[name]
    found = process.posterior_draws(counts, seed=1, standard_error=0.01).new
    assert max(map(distance, found, process.outlook(counts, digits=8).new)) > 4


def test_chains_that_disagree_are_an_error(monkeypatch):
    run = chain.Chain.run
    monkeypatch.setattr(chain.Chain, "run", lambda own, *rest: run(own, *rest) + id(own) % 997)
    with em.work_limit(1e5), pytest.raises(em.PrecisionError, match="the chains disagree"):
        paper_model("DP").posterior_draws(COUNTS, seed=1)


def test_an_estimate_never_passes_for_digits():
    process, counts = paper_model("HPY"), [[40, 30, 1, 0, 9], [20, 0, 7, 30, 1]]
    with em.work_limit(1e7):
        outlook = process.outlook(counts, seed=1)
        assert outlook == process.outlook(counts, seed=1)
    assert "±" in repr(outlook.new[0])
    assert outlook.log_likelihood is None
    assert outlook.new[0].standard_error <= draws.STANDARD_ERROR
    with pytest.raises(TypeError):
        float(outlook.new[0])
    with em.work_limit(3e5), pytest.raises(em.LimitError):
        process.outlook(counts, digits=3)


def test_the_command_gives_standard_errors_and_saves_the_draws(run):
    Path("t.csv").write_text("species,A,B\nx,3,2\ny,1,0\nz,1,0\nw,0,2\n")
    priors = "'alpha_j~Gamma(1,1)' 'sigma_j~Beta(1,2)' 'alpha_0~Gamma(1,1)' 'sigma_0~Beta(1,2)'"
    output = run(
        f"predict HPY {priors} --data t.csv --seed 1 --more 5,0 --draws d.csv --format csv"
    )
    assert "probability new,standard error" in output.stdout
    assert Path("d.csv").read_text().startswith("chain,new_1,new_2,new_species,")
    assert (
        "no --digits" in run(f"predict HPY {priors} --data t.csv --parameters --digits 3", 2).stderr
    )


@pytest.mark.parametrize(
    ("process", "words"),
    [
        (em.process("GN", gamma="1/2"), "there is no sampler"),
        (em.process("HDP"), "every parameter needs a value"),
        (em.DP("a^2").with_parameters(a=em.Gamma(1, 1)), "linear in one prior"),
        (em.process("HDP", alpha=10**400, alpha_0=1), "between 1e-100 and 1e100"),
        (em.process("HPY", **ADDITIVE | {"sigma": "1 - 1/10^20"}), "discounts of at most"),
        (em.process("+PY", epsilon=0, **ADDITIVE), "probability 0"),
    ],
)
def test_what_cannot_be_sampled_is_an_error(process, words):
    with pytest.raises(em.InputError, match=words):
        process.posterior_draws(COUNTS)


def test_without_numba_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    monkeypatch.delitem(sys.modules, "exact_mssp.inference.mcmc.loops", raising=False)
    with pytest.raises(em.InputError, match=r"exact_mssp\[mcmc\]"):
        chain.loops.__wrapped__()
