"""No value comes from a user's model that is no process, and a valid one is not refused."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
import sympy
from sympy import Rational, rf

import exact_mssp as em


def ewens_weight(n, k):
    return 2**k / rf(2, n)


def ewens(blocks):
    return ewens_weight(sum(blocks), len(blocks)) * math.prod(math.factorial(n - 1) for n in blocks)


def measure_of(eppf):
    @dataclass(frozen=True)
    class _Mine(em.Measure):
        def block_probability(self, blocks, field):
            return field.number(eppf(blocks))

    return _Mine()


def gibbs_type_of(weight, own_discount=0):
    @dataclass(frozen=True)
    class _Mine(em.GibbsType):
        discount = sympy.S(own_discount)

        def gibbs_weight(self, n, k, field):
            return field.number(weight(n, k))

    return _Mine()


def process_of(eppf):
    @dataclass(frozen=True)
    class _Mine(em.Process):
        def probability(self, columns, sizes, solver):
            return solver.field.number(eppf([*map(sum, columns)]))

    return _Mine()


def every_form(scale):
    """DP(2), with the chances of n observations multiplied by scale(n)."""

    def weight(n, k):
        return scale(n) * ewens_weight(n, k)

    def eppf(blocks):
        return scale(sum(blocks)) * ewens(blocks)

    return [
        em.Gibbs(discount=0, weight=weight),
        em.SSP(eppf),
        em.MSSP(lambda rows: eppf([*map(sum, zip(*rows))])),
        gibbs_type_of(weight),
        measure_of(eppf),
        process_of(eppf),
    ]


USES = [
    lambda model: model.sample([3], seed=1),
    lambda model: model.tie_within(),
    lambda model: model.species_mean([3], digits=5),
    lambda model: model.formula("species_mean", sizes="n"),
    lambda model: model.outlook([[2, 1]]),
    lambda model: em.verify(model, "P(X_1 = X_2) = 1/6"),
    lambda model: em.verify(model, r"P(X_1 \ne X_2) = 2/3"),
    lambda model: em.Hierarchical(em.DP(1), base=model).peppf([[2], [1]]),
    lambda model: em.Nested(em.DP("a"), model).fit([[2, 1], [1, 0]]),
]


@pytest.mark.parametrize("use", USES)
def test_weights_that_break_the_recurrence_are_refused_at_every_use(use):
    wrong = em.Gibbs(discount="1/2", weight=ewens_weight), gibbs_type_of(ewens_weight, "1/2")
    for model in (*wrong, *wrong):
        with pytest.raises(em.InputError, match=r"no process.*addition rule"):
            use(model)


@pytest.mark.parametrize("form", range(6))
def test_every_form_is_checked_at_the_sizes_that_are_asked_for(form):
    late = every_form(lambda n: 1 if n < 7 else Rational(99, 100))[form]
    assert late.law([3, 3]).total() == 1
    for use in (lambda: late.law([4, 3]), lambda: late.eppf([9, 3]), lambda: late.sample(8, 1, 1)):
        with pytest.raises(em.InputError, match="addition rule"):
            use()
    for scale in (
        lambda n: 1 if n < 30 else Rational(1, 2),
        lambda n: 1 if n < 150 else 1 / sympy.S(n),
    ):
        with pytest.raises(em.InputError, match="addition rule"):
            every_form(scale)[form].eppf([160, 40], digits=5)


@pytest.mark.parametrize("form", range(6))
def test_a_valid_model_passes(form):
    model = every_form(lambda n: 1)[form]
    assert model.eppf([60, 40]) == em.DP(2).eppf([60, 40])
    assert model.species_count([4, 3]) == em.DP(2).species_count([4, 3])


def test_a_chance_that_turns_negative_in_a_larger_sample_is_refused():
    def weight(n, k):  # As if there were 9/2 categories.
        return sympy.ff(Rational(9, 2), k) / rf(Rational(9, 2), n)

    model = gibbs_type_of(weight, -1)
    assert model.law(5).total() == 1
    with pytest.raises(em.InputError, match="negative"):
        model.law(6)


def test_special_functions_and_symbols_are_no_reason_to_refuse():
    theta, sigma = sympy.symbols("theta sigma")

    def weight(n, k):
        births = sympy.prod(theta + i * sigma for i in range(1, k))
        return births * sympy.gamma(theta + 1) / sympy.gamma(theta + n)

    found = em.Gibbs(discount=sigma, weight=weight).eppf([4, 2, 1])
    expected = em.PY(discount="1/2", concentration=1).eppf([4, 2, 1])
    assert found.subs({theta: 1, sigma: Rational(1, 2)}) == expected


def test_a_subclass_cannot_change_a_definition_that_fast_routes_pass_over():
    class _Doubled(em.DP):
        def gibbs_weight(self, n, k, field):
            return field.number(ewens_weight(n, k))

    with pytest.raises(em.InputError, match="changes the gibbs_weight of DP"):
        _Doubled(1).species_mean([5])


def restaurant(discount, concentration, most_tables=math.inf, scale=lambda weights: weights):
    def story(groups, choose):
        labels = []
        for _ in groups:
            tables = len({*labels})
            new = concentration + tables * discount if tables < most_tables else 0
            labels.append(
                choose(scale([*(labels.count(x) - discount for x in range(tables)), new]))
            )
        return labels

    return em.Story(story)


def test_a_story_is_checked_at_the_sizes_that_are_asked_for():
    crowded = restaurant(0, 1, most_tables=4)
    assert crowded.law(4).total() == 1
    for use in (lambda: crowded.law(6), lambda: crowded.eppf([6]), lambda: crowded.law([3, 2])):
        with pytest.raises(em.InputError, match="not partially exchangeable"):
            use()


def test_a_story_that_looks_at_the_size_of_a_large_sample_is_refused():
    model = em.Story(lambda groups, choose: [choose([1, 1 + (len(groups) > 5)]) for _ in groups])
    with pytest.raises(em.InputError, match="addition rule"):
        model.law(7)


def test_a_story_that_rules_out_some_orders_is_refused():
    with pytest.raises(em.InputError, match="in another order they cannot occur"):
        em.Story(lambda groups, choose: [i // 2 for i in range(len(groups))]).tie_within()


@pytest.mark.parametrize(("discount", "concentration"), [(0.3, 1.0), (0.1, 0.7), (1 / 3, 2 / 7)])
@pytest.mark.parametrize("scale", [list, lambda weights: np.array(weights) / sum(weights)])
def test_a_story_with_float_weights_has_its_exact_law(discount, concentration, scale):
    exact = [Fraction(x).limit_denominator(10) for x in (discount, concentration)]
    expected = em.PY(discount=exact[0], concentration=exact[1]).species_count(6)
    assert restaurant(discount, concentration, scale=scale).species_count(6) == expected


def test_floats_that_stand_for_no_simple_number_are_named_as_the_cause():
    with pytest.raises(em.InputError, match="floats that have been rounded"):
        restaurant(1 / math.pi, math.e).law(5)
    rounded = em.Gibbs(
        discount=0, weight=lambda n, k: 2.5**k / math.prod(2.5 + i for i in range(n))
    )
    with pytest.raises(em.InputError, match="rounding error"):
        rounded.species_mean([12])


def test_moments_that_go_wrong_at_a_higher_order_are_refused_for_one_value():
    split = em.MomentSplit(lambda powers: Rational(3 if sum(powers) > 5 else 1, 2 ** sum(powers)))
    with pytest.raises(em.InputError, match="no moments"):
        em.TreeStickBreaking(split).eppf([60])


@pytest.mark.parametrize(
    ("moments", "message"),
    [
        (lambda powers: Fraction(1, 2 + sum(powers)), "not 1"),
        (lambda powers: [1, Fraction(1, 2), Fraction(3, 5)][min(sum(powers), 2)], "mean is -1/10"),
    ],
)
def test_numbers_that_are_no_moments_are_refused(moments, message):
    with pytest.raises(em.InputError, match=message):
        em.TreeStickBreaking(em.MomentSplit(moments)).law(3)


def test_a_weight_with_many_digits_keeps_them():
    for weight in (sympy.N(sympy.pi / 10, 30), sympy.Float("0.1000000000000000000000001", 30)):
        coin = em.Story(lambda groups, choose, w=weight: [choose([w, 1]) for _ in groups])
        exact = sympy.Rational(str(weight))
        assert coin.tie_within() == (exact**2 + 1) / (exact + 1) ** 2
