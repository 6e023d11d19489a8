"""The routes for large samples, against routes that share no code with them."""

import math
from collections import Counter

import mpmath
import pytest
from flint import arb

import exact_mssp as em
from exact_mssp.arithmetic.jets import Jet, Jets


@pytest.mark.parametrize(
    "model",
    [
        "Nested(DP(1), Sticks(BetaSplit(2, 3)))",
        "Sticks(ThinnedSplit(BetaSplit(1, 2, shared=True), keep=[1/2, 1/3]))",
        "CommonAtoms(3/2)",
        "Improper(Sticks(BetaSplit(1, 1), atoms=3), diffuse=1/4)",
    ],
)
def test_the_mean_from_ties_is_that_of_the_law(model):
    process = em.read_model(model)
    assert process.species_mean([4, 3]) == process.law([4, 3]).mean(lambda counts: len(counts[0]))


@pytest.mark.parametrize(
    "process",
    [
        em.process("DP", alpha=em.Gamma("1/5", 2)),
        em.process("DP", alpha=em.Poisson(3, start=1)),
        em.MFM(concentration="1/2", rate=7),
    ],
    ids=repr,
)
def test_moments_by_one_sum_or_integral_are_those_of_the_law(process):
    law = process.species_count(45, digits=15)
    assert float(process.species_mean(45, digits=15)) == pytest.approx(float(law.mean()), rel=1e-13)
    variance = process.species_variance(45, digits=15)
    assert float(variance) == pytest.approx(float(law.variance()), rel=1e-13)


@pytest.mark.parametrize(
    "process",
    [
        em.Independent(em.DP("a")).with_parameters(a=em.Gamma(2, 3)),
        em.Independent(em.DP("a_j")).with_parameters(a_1=em.Gamma(2, 3), a_2=em.Geometric("1/2")),
        em.process("DP", alpha=em.Mixture([("1/3", 5), ("2/3", em.Gamma(2, 3))])),
    ],
    ids=repr,
)
def test_a_mean_under_priors_adds_over_groups_and_over_a_mixture(process):
    law = process.species_count([3, 2], digits=15)
    mean = process.species_mean([3, 2], digits=15)
    assert float(mean) == pytest.approx(float(law.mean()), rel=1e-13)
    assert process.species_mean([100_000, 2], digits=6) > mean


def test_the_mean_of_a_hundred_thousand_draws():
    def given(a):
        return a * mpmath.exp(-a) * a * (mpmath.digamma(a + 10**5) - mpmath.digamma(a))

    found = em.process("DP", alpha=em.Gamma(2, 1)).species_mean(10**5, digits=12)
    assert float(found) == pytest.approx(float(mpmath.quad(given, [0, 1, 10, 100])), rel=1e-10)


@pytest.mark.parametrize(
    "model",
    ["PY sigma=2/5 alpha=-1/3", "DM rho=2/3 M=6", "HPY sigma=1/2 alpha=1 sigma_0=1/3 alpha_0=2"],
)
def test_long_draws_have_the_models_law(model):
    name, *values = model.split()
    process = em.read_model(name, values)
    draws = process.sample([14, 13], 3000, seed=1)
    assert (
        em.testing.audit([len({*x}) for x in draws], process, [14, 13], form="count").status
        == "agrees"
    )
    assert em.testing.audit([x[-5:] for x in draws], process, [0, 5]).status == "agrees"


@pytest.mark.parametrize(("start", "step"), [(3, 0), (2.5, 0.25), (2000, -1)])
def test_a_long_product_has_the_derivatives_of_its_factors(start, step):
    first, increment = Jet.variable(0, arb(start)), Jet.variable(1, arb(step))
    found = Jets(15, {}).progression_product(first, 1500, increment).log()
    expected = sum((first + i * increment).log() for i in range(1500))
    for variables in [(), (0,), (1,), (0, 0), (0, 1), (1, 1)]:
        wanted = float(expected.derivative(*variables))
        assert float(found.derivative(*variables)) == pytest.approx(wanted, rel=1e-6)


def test_a_step_that_may_be_zero_gives_balls_around_each_of_its_products():
    def product(step):
        return Jets(15, {}).progression_product(arb(3), 1500, Jet.variable(0, step))

    wide = product(arb(0, 1e-6))
    for step in (arb(1e-6), arb(-1e-6), arb(0)):
        for variables in [(), (0,), (0, 0)]:
            assert wide.derivative(*variables).contains(product(step).derivative(*variables).mid())


def test_a_maximum_on_the_boundary_is_found_where_the_likelihood_is_nearly_level():
    blocks = [2, *[1] * 100_000]
    fitted = em.process("PY").fit(blocks)
    assert fitted.values == {"sigma": 0, **em.process("DP").fit(blocks).values}


def test_a_fit_to_very_many_species():
    blocks = [*Counter({1: 99_000, 2: 800, 30: 200}).elements()]
    alpha = float(em.process("DP").fit(blocks).values["alpha"])
    mean = math.fsum(alpha / (alpha + i) for i in range(sum(blocks)))
    assert mean == pytest.approx(len(blocks), rel=1e-9)
