"""Chains over tables, clusters, sources and parameters, checked exactly and audited."""

import functools
import itertools
import math
import random

import numpy as np
import pytest
from samplers import renumbered

import exact_mssp as em

check_sampler, check_step, audit = em.testing.check_sampler, em.testing.check_step, em.testing.audit
COUNTS = [[3, 1], [2, 0]]
CELLS = [(0, 0), (0, 0), (0, 0), (0, 1), (1, 0), (1, 0)]
START = (0, 0, 0, 1, 2, 2)
HDP = em.process("HDP", alpha=2, alpha_0=3)


def reseat(tables, alpha=2):
    """Move one observation, by the Chinese restaurant franchise."""
    i = random.randrange(len(CELLS))
    others = [(table, CELLS[m]) for m, table in enumerate(tables) if m != i]
    if not (beside := [table for table, cell in others if cell == CELLS[i]]):
        return tables
    serving = sum(cell[1] == CELLS[i][1] for _, cell in {*others})
    new = alpha * serving / (len({*others}) + 3)
    (table,) = random.choices([*beside, "new"], [1] * len(beside) + [new])
    return renumbered([*tables[:i], table, *tables[i + 1 :]])


def table_sizes(tables):
    def of(cell):
        own = [table for table, other in zip(tables, CELLS) if other == cell]
        return [own.count(table) for table in {*own}]

    return [[of((group, species)) for species in range(2)] for group in range(2)]


def table_counts(tables):
    return np.array([[len(cell) for cell in row] for row in table_sizes(tables)])


KEPT = {"tables": None, "table-sizes": table_sizes, "table-counts": table_counts}


@pytest.mark.parametrize("form", KEPT)
@pytest.mark.parametrize(("alpha", "status"), [(2, "agrees"), (4, "refuted")])
def test_a_chain_over_tables(form, alpha, status):
    step = functools.partial(reseat, alpha=alpha)
    options = {"counts": COUNTS, "form": form, "labels": KEPT[form]}
    assert check_step(step, START, HDP, **options).status == status
    assert audit(step, HDP, start=START, length=8000, **options).status == status


def rising(x, n):
    return math.prod(x + i for i in range(n))


@pytest.mark.parametrize(("extra", "status"), [(0, "agrees"), (1, "refuted")])
def test_a_chain_over_tables_and_a_parameter(extra, status):
    def concentration(state):
        count = len({*state[0]}) + extra
        weights = [x**count / rising(x, 4) / rising(x, 2) for x in (1, 5)]
        return state[0], *random.choices((1, 5), [weights[0], 3 * weights[1]])

    updates = [lambda state: (reseat(*state), state[1]), concentration]
    model = em.Hierarchical(em.DP("a"), base=em.DP(3))
    model = model.with_parameters(a=em.Mixture([("1/4", 1), ("3/4", 5)]))
    options = {"counts": COUNTS, "form": "tables", "labels": lambda state: state[0]}
    assert check_step(updates, (START, 1), model, **options).status == status
    options["parameters"] = {"a": lambda state: state[1]}
    assert check_step(updates, (START, 1), model, **options).status == status
    assert audit(updates, model, start=(START, 1), length=8000, **options).status == status


@pytest.mark.parametrize(("shape", "status"), [(2, "agrees"), (3, "refuted")])
def test_a_concentration_given_the_counts(shape, status):
    def step(alpha, rng):
        return rng.gamma(shape + 3, 1 / (1 - math.log(rng.beta(alpha, 6))))

    model = em.process("DP", alpha=em.Gamma(2, 1))
    options = {"counts": [[3, 2, 1]], "parameters": {"alpha": float}}
    assert audit(step, model, start=1.0, length=5000, **options).status == status
    with pytest.raises(em.InputError, match=r"more values than can be listed.*audit"):
        check_step(step, 1.0, model, **options)


def test_the_clusters_of_a_nested_process():
    def clusters(together):
        return lambda: [0, int(random.random() > together)]

    model = em.process("NDP", alpha=2, beta=1)
    assert check_sampler(clusters(1 / 3), model, [2, 2], form="clusters")
    assert not check_sampler(clusters(1 / 2), model, [2, 2], form="clusters")
    # Two species have the chance 1/2 in one cluster, and 1 in two.
    assert check_sampler(clusters(1 / 5), model, counts=[[1, 0], [0, 1]])
    # Two ones have the chance 1/3 in one block, and 1/4 in two.
    together = (1 / 3 + 1 / 4) / 2 / 3
    posterior = model.posterior([[1], [1]], em.BetaBernoulli(1, 1))
    draw = clusters(together / (together + 2 / 3 / 4))
    assert check_sampler(draw, posterior, form="clusters")
    assert audit([draw() for _ in range(1000)], posterior, form="clusters", level=1e-9)
    assert not audit(clusters(0.9), posterior, form="clusters", length=1000)


def test_the_sources_of_an_additive_process():
    model = em.Additive(em.DP(1), shared=em.DP(1), weights="1/2")
    sources = [*itertools.product((0, 1), (0, 2))]
    # If both come from the shared measure, they differ with chance 1/2.
    for weight, status in [(1 / 2, "agrees"), (1, "refuted")]:
        draw = functools.partial(random.choices, sources, [weight, 1, 1, 1])
        verdict = check_sampler(lambda: draw()[0], model, counts=[[1, 0], [0, 1]])  # noqa: B023
        assert verdict.status == status


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"counts": COUNTS}, "say which form.*tables or table-sizes or table-counts"),
        ({"counts": COUNTS, "form": "clusters"}, "does not go with"),
        ({"counts": COUNTS, "form": "labels"}, "does not go with"),
        ({"sizes": [4, 2], "form": "tables"}, "needs the counts"),
        ({"counts": COUNTS, "form": "table-counts"}, "cannot have; they are read group after"),
        ({"counts": COUNTS, "form": "table-sizes"}, "do not total the counts"),
        ({"counts": COUNTS, "form": "parameters"}, "only its parameters"),
    ],
)
def test_a_form_that_does_not_fit_is_an_error(options, message):
    with pytest.raises(em.InputError, match=message):
        check_sampler(lambda: [1, 2, 1, 0], HDP, **options)
