"""Models and results are values: immutable, equal when built alike, hashable, picklable."""

import copy
import dataclasses
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
import sympy
from models import numeric
from sympy import Rational

import exact_mssp as em

ROOT = Path(__file__).parents[1]


def caught(call):
    with pytest.raises(em.MSSPError) as error:
        call()
    return error.value


def hdp():
    return em.process("HDP", alpha=1, alpha_0="1/2")


MAKERS = {
    "measure": lambda: em.DP(1),
    "own values": lambda: em.process("+PY", alpha_2=3, epsilon="1/2"),
    "priors": lambda: em.process("+DP", epsilon=em.Mixture([("1/2", 0), ("1/2", em.Uniform())])),
    "tree": lambda: em.TreeStickBreaking(em.BetaSplit([1, 2], "b"), left=em.DP(1)),
    "weights": lambda: em.FiniteWeights([(1, [[1], ["1/2"]])]),
    "likelihood": lambda: em.NormalInverseGamma(mean=1),
    "law": lambda: em.process("HDP").law([2, 1]),
    "rounded law": lambda: hdp().law([2, 1], digits=5),
    "count law": lambda: hdp().species_count([2, 1], digits=5),
    "joint law": lambda: hdp().joint_count([2, 1]),
    "frequency law": lambda: em.ewens.frequency_count_law(em.DP(1), [2, 1], 1, 2),
    "predictive": lambda: hdp().predictive([[2, 1]]),
    "outlook": lambda: hdp().outlook([[2, 1]]),
    "posterior": lambda: hdp().posterior([[1, 0]], em.BetaBernoulli()),
    "verdict": lambda: em.verify(em.process("DP"), "tie_within", "1/alpha"),
    "verdict on counts": lambda: em.check_peppf(lambda counts: 1),
    "table": lambda: em.table4(["HDP", "+DP"]),
    "table verdict": lambda: em.verify_table(ROOT / "examples/paper.tex"),
    "count table": lambda: em.read_count_table(ROOT / "examples/counts.csv"),
    "sheet": lambda: hdp().law([2]).sheet(),
    "vectors": lambda: em.testing.vectors("DP(1)", quantities=["tie_within"]),
    "audit": lambda: em.testing.audit(em.DP(1).sample(3, 400, seed=1), em.DP(1), [3]),
    "formula error": lambda: caught(lambda: em.parse_formula("1 +")),
    "limit error": lambda: caught(lambda: em.DP(1).law(1000)),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_things_built_alike_are_one_value(make):
    first = make()
    for other in (make(), pickle.loads(pickle.dumps(first)), copy.deepcopy(first)):
        assert (other, hash(other), str(other)) == (first, hash(first), str(first))


def test_things_built_otherwise_differ():
    assert em.DP(1) != em.DP(2) != em.Gnedin("1/2")
    assert em.DP(1).law(3) != em.DP(2).law(3)
    assert em.process("DP", alpha=1) == em.DP("1")
    assert em.InputError("a") != em.InputError("b")


def test_nothing_can_be_changed():
    with pytest.raises(dataclasses.FrozenInstanceError):
        em.DP(1).concentration = 2
    with pytest.raises(TypeError, match="copy it first"):
        hdp().species_count(3)[1] = 0
    with pytest.raises(TypeError, match="copy it first"):
        MAKERS["verdict"]().witness.clear()


def test_a_stored_law_keeps_its_methods_and_a_process_its_names():
    law = pickle.loads(pickle.dumps(hdp().species_count([2, 1], digits=5)))
    assert (str(law.mean()), law[9]) == ("1.4333", 0)
    assert pickle.loads(pickle.dumps(hdp().law([2, 2]))).total() == 1
    assert em.verify(pickle.loads(pickle.dumps(hdp())), "tie_across", "1/(1 + alpha_0)")


def test_the_catalogue_and_its_laws_pass_through_a_process_pool():
    processes = [entry.process for entry in em.CATALOGUE.values()]
    processes += [numeric(process) for process in processes]
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        laws = list(pool.map(em.Process.law, processes, [[2, 1]] * len(processes)))
        assert set(pool.map(copy.copy, processes)) == set(processes)
    assert laws == [process.law([2, 1]) for process in processes]


def test_a_users_function_is_asked_afresh():
    settings = {"alpha": 1}

    def eppf(blocks):
        return em.DP(settings["alpha"]).eppf(blocks)

    assert em.SSP(eppf).tie_within() == Rational(1, 2)
    settings["alpha"] = 2
    assert em.SSP(eppf).tie_within() == Rational(1, 3)


def test_a_subscript_j_is_each_groups_own():
    process = em.Hierarchical(em.DP("alpha_j"), base=em.DP("alpha_0"))
    assert process.symbols(3) == list(sympy.symbols("alpha_1 alpha_2 alpha_3 alpha_0"))
    assert process == em.process("HDP", alpha_j="alpha_j") == em.process("HDP", alpha="alpha_j")
    listed = em.Hierarchical([em.DP(1), em.DP(3), em.DP(1)], base=em.DP(2))
    for values in ({"alpha": 1}, {"alpha_j": 1}, {"alpha_1": 1, "alpha_3": 1}):
        given = em.process("HDP", alpha_2=3, alpha_0=2, **values)
        assert given.law([2, 2, 2]) == listed.law([2, 2, 2])
        assert em.read_model(repr(given)) == given
    assert em.process("HDP", alpha_2=3).symbols() == list(sympy.symbols("alpha alpha_0"))
    assert em.process("+DP", alpha_j="2 a_j").symbols()[:2] == list(sympy.symbols("a_1 a_2"))


def test_a_prior_is_drawn_once_or_for_each_group():
    prior, counts = em.Mixture([("1/2", 1), ("1/2", 3)]), [[2, 0], [0, 2]]

    def given(first, second):
        return em.process("HDP", alpha_1=first, alpha_2=second, alpha_0=2).peppf(counts)

    once, each = (em.process("HDP", alpha_0=2, **{name: prior}) for name in ("alpha", "alpha_j"))
    assert once.peppf(counts) == (given(1, 1) + given(3, 3)) / 2
    assert each.peppf(counts) == sum(given(a, b) for a in (1, 3) for b in (1, 3)) / 4
    for mixed in ({"alpha_j": prior, "alpha_2": 5}, {"alpha_j": 5, "alpha_1": prior}):
        process = em.process("HDP", alpha_0=2, **mixed)
        assert process.peppf(counts) == (given(1, 5) + given(3, 5)) / 2
        assert em.read_model(repr(process)) == process


@pytest.mark.parametrize(
    ("name", "values"),
    [("NDP", {"beta_j": 1}), ("DP", {"alpha_2": 1}), ("+DP", {"alpha": 1, "alpha_j": 2})],
)
def test_names_that_belong_to_no_group_are_refused(name, values):
    with pytest.raises(em.InputError, match=r"unknown parameter|twice"):
        em.process(name, **values)


def test_a_point_mass_is_its_value():
    process = em.process("HPY", sigma=em.PointMass("1/2"), alpha=em.Mixture([(1, 2)]))
    assert process == em.process("HPY", sigma="1/2", alpha=2)
    assert process.prior_variance(em.Process.tie_within) == 0
    with pytest.raises(em.InputError, match="only a part"):
        em.Independent(em.process("DP", alpha=em.Gamma(1, 1))).prior_mean(em.Process.tie_within)


@pytest.mark.parametrize("alpha", [1, em.PointMass(1), em.Mixture([("1/2", 1), ("1/2", 1)])])
def test_independent_sites_are_read_apart_wherever_data_is_conditioned_on(alpha):
    process, counts = em.Independent(em.DP("a")).with_parameters(a=alpha), [[2, 1], [1, 0]]
    step, outlook = process.predictive(counts, 2), process.outlook(counts, digits=3)
    assert (step.seen, step.new) == ([Rational(1, 2), 0], Rational(1, 2))
    assert [*map(str, outlook.new)] == ["0.250", "0.500"]
    assert all(
        "read apart" in text for text in (repr(step), repr(outlook), step.sheet().render("text"))
    )
    assert process.peppf(counts) == 0


@pytest.mark.parametrize(
    ("name", "given", "meant"),
    [
        ("PY", {"alpha": "2 sigma", "sigma": "1/2"}, {"alpha": 1, "sigma": "1/2"}),
        ("HDP", {"alpha_2": "2 alpha", "alpha": 2}, {"alpha_2": 4, "alpha": 2}),
        ("+DP", {"alpha_0": "alpha + t", "alpha": 2}, {"alpha_0": "2 + t", "alpha": 2}),
        (
            "HPY",
            {"alpha_0": "3 alpha", "alpha": "1/sigma", "sigma": "1/2"},
            {"alpha_0": 6, "alpha": 2, "sigma": "1/2"},
        ),
    ],
)
def test_a_given_number_holds_in_the_values_beside_it(name, given, meant):
    assert em.process(name, **given) == em.process(name, **meant)


def test_a_formula_is_verified_at_the_numbers_given():
    process = em.process("PY", alpha="2 sigma", sigma="1/2")
    assert em.verify(process, "tie_within", "1/4").status == "proved"
    assert em.verify(process, "tie_within", "1/(4 alpha)").status == "proved"


def test_parameters_can_swap_names_but_a_name_with_a_number_is_ambiguous():
    assert em.process("PY", sigma="alpha", alpha="theta") == em.PY(
        discount="alpha", concentration="theta"
    )
    with pytest.raises(em.InputError, match="two ways"):
        em.process("PY", sigma="alpha", alpha="1/2")
    with pytest.raises(em.InputError, match="finite"):
        em.process("PY", alpha="1/sigma", sigma=0)
