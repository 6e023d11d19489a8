"""Giving values and priors to parameters by name."""

import pytest
import sympy

import exact_mssp as em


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


def test_a_mixtures_pairs_may_be_any_iterables():
    pairs = [("1/2", 1), ("1/2", 3)]
    assert em.Mixture(map(iter, pairs)) == em.Mixture(pairs)
