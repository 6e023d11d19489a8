"""Models and results are values: immutable, equal when built alike, hashable, picklable."""

import copy
import dataclasses
import io
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from every_result import MAKERS, hdp
from models import numeric
from sympy import Rational

import exact_mssp as em

VALUES = [
    *("own values", "priors", "tree", "weights", "declared", "law", "rounded law", "count law"),
    *("joint law", "frequency law", "predictive", "outlook", "posterior", "refutation", "table"),
    *("verdict on counts", "table verdict", "count table", "sheet", "vectors", "audit"),
    *("formula error", "limit error"),
]
HOMES = {"exact_mssp", "exact_mssp.stored", "exact_mssp.testing"}


class _Watching(pickle.Unpickler):
    def find_class(self, module, name):
        assert module in HOMES or not module.startswith("exact_mssp"), f"{module}.{name}"
        return super().find_class(module, name)


@pytest.fixture(autouse=True)
def _at_the_root(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])


@pytest.mark.parametrize("name", MAKERS)
def test_a_pickle_names_no_inner_module(name):
    first = MAKERS[name]()
    assert str(_Watching(io.BytesIO(pickle.dumps(first))).load()) == str(first)


@pytest.mark.parametrize("name", VALUES)
def test_things_built_alike_are_one_value(name):
    first = MAKERS[name]()
    for other in (MAKERS[name](), pickle.loads(pickle.dumps(first)), copy.deepcopy(first)):
        assert (other, hash(other), str(other)) == (first, hash(first), str(first))


def test_each_name_for_pickles_leads_to_a_class_that_has_it():
    assert {getattr(em.stored, name).__module__ for name in dir(em.stored)} == {"exact_mssp.stored"}
    classes = (x for name in dir(em) if isinstance(x := getattr(em, name), type))
    assert {kind.__module__ for kind in classes} == {"exact_mssp"}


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
        MAKERS["refutation"]().witness.clear()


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
