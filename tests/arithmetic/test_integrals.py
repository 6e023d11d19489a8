"""Integrals are enclosed, or are an error."""

import mpmath
import pytest
import sympy
from flint import arb, ctx
from hypothesis import given, settings, strategies as st
from sympy import E, Rational, pi, sqrt

import exact_mssp as em
from exact_mssp.arithmetic.enclosure import constant_at, enclose, to_digits
from exact_mssp.arithmetic.growth import Corner

DP = em.process("DP")


@pytest.mark.parametrize(
    ("integral", "expected"),
    [
        (r"\int_0^1 x^{-0.9} dx", 10),
        (r"\int_0^1 (1-x)^{-0.999} dx", 1000),
        (r"\int_0^\infty (1+x)^{-1.01} dx", 100),
        (r"\int_0^\infty x^{999} e^{-x} / 999! \, dx", 1),
        (r"\int_0^\infty (e^{-x}+e^{-(x-1000)^2})dx", 1 + sqrt(pi)),
        (r"\int_0^1 \exp(-10^{12}(x-1/3)^2)dx", sqrt(pi) / 10**6),
        (r"\int_1^4 \sqrt{x}dx", Rational(14, 3)),
        (r"\int_{-\infty}^\infty e^{-x^2}dx", sqrt(pi)),
        (r"\int_{-\infty}^1 e^{x}dx", E),
        (r"\int_0^\infty (1-e^{-2s})s^{-3/2}e^{-s}ds", 2 * sqrt(pi) * (sqrt(3) - 1)),
        (r"\int_0^1 \log(x)\log(1-x)dx", 2 - pi**2 / 6),
        (r"\int_0^1 |x-1/3| dx", Rational(5, 18)),
        (r"\int_0^\infty \frac{x}{e^x-1}dx", pi**2 / 6),
        (r"\int_1^0 (1-x^2)^{-1/2}dx", -pi / 2),
        (r"\int_0^\infty \Gamma(1/2, x) dx", sqrt(pi) / 2),
        (r"\int_0^1 \int_0^{1-x} 6x \, dy \, dx", 1),
        (r"\int_0^1 w^2 dw \cdot \int_0^1 2v\,dv", Rational(1, 3)),
        (r"\int_0^1 \frac{w}{\int_0^1 w^2 dw} dw", Rational(3, 2)),
        (r"\int_0^1 \int_0^w w\,dw\,dw", Rational(1, 6)),
        (r"\int_0^1 w \int_0^w w\,dw\,dw", Rational(1, 8)),
        (r"\int_0^1 \int_0^2 w\,dw\,dw", 2),
        (r"\int_0^\infty \frac{u^2 e^{-u}}{\int_0^\infty u^3 e^{-u} du} du", Rational(1, 3)),
    ],
)
def test_known_integrals(integral, expected):
    assert to_digits(em.parse_formula(integral, {}), 16) == to_digits(sympy.S(expected), 16)


@pytest.mark.parametrize(
    "integral",
    [
        r"\int_0^1 dx / x",
        r"\int_0^\infty \frac{dx}{1+x}",
        r"\int_0^1 \frac{dx}{x-1/3}",
        r"\int_0^1\sqrt{x-1/3}dx",
        r"\int_0^\infty (e^{-x} + 10^{-90}) dx",
    ],
)
def test_an_integral_with_no_value_is_an_error(integral):
    with pytest.raises(em.PrecisionError):
        sympy.N(em.parse_formula(integral, {}))


y = sympy.Symbol("y", positive=True)
formulas = st.recursive(
    st.sampled_from([y, 1 / y, *map(Rational, ["1", "-1", "3", "1/7"])]),
    lambda parts: st.one_of(
        st.builds(sympy.Add, parts, parts),
        st.builds(sympy.Mul, parts, parts),
        st.builds(sympy.Pow, parts, st.sampled_from([-2, -1, Rational(1, 3), sqrt(2), y, 3])),
        st.builds(sympy.log, parts),
        st.builds(lambda x: sympy.exp(-x), parts),
    ),
    max_leaves=6,
)


@settings(max_examples=400)
@given(formulas, st.sampled_from([0, 3, 20]))
def test_bounds_on_growth_are_never_broken(formula, cut):
    with ctx.workprec(600):
        end = arb(-cut).exp()
        try:
            sign, low, high = Corner({y: end}, constant_at({})).growth(formula)
        except em.PrecisionError:
            return
        for ratio in map(arb, (1, 1.5, 40, 10**9)):
            value = enclose(formula, {y: end / ratio})
            assert not sign * value < 0
            assert not (low and abs(value) < low.size * ratio ** low.powers[0])
            assert not (high and abs(value) > high.size * ratio ** high.powers[0])


@pytest.mark.parametrize(
    ("formula", "status"),
    [
        (r"\int_0^\infty e^{-(1+\alpha)u}du", "agrees"),
        (r"\int_1^\infty u^{-2-\alpha}du", "agrees"),
        (r"\int_0^1 w^\alpha dw \cdot \int_0^1 2v\,dv", "agrees"),
        (r"\int_0^\infty e^{-(2+\alpha)u}du", "refuted"),
        (r"\int_0^\infty e^{(1+\alpha)u}du", "refuted"),
        (r"{}_2F_1(1,1;1;-\alpha)", "agrees"),
        # Right, but too slow to converge for any bound.
        (r"\int_0^\infty \frac{du}{(1+\alpha)(1+u)(1+\log(1+u))^2}", "undecided"),
    ],
)
def test_verdicts_on_integrals(formula, status):
    assert em.verify(DP, "tie_within", formula).status == status


def test_a_function_that_could_not_compute_is_not_refuted():
    assert em.check_eppf(lambda blocks: em.DP(1).law(1000)).status == "undecided"


@pytest.mark.parametrize(
    ("prior", "expected"),
    [(em.Gamma(10**6, 1000), "0.000999001996008"), (em.Gamma(10**9, 1000), "9.99999001001e-7")],
)
def test_a_sharp_prior(prior, expected):
    assert DP.with_parameters(alpha=prior).tie_within(digits=12) == sympy.Float(expected, 12)


def test_the_species_law_under_a_gamma_prior():
    law = DP.with_parameters(alpha=em.Gamma("3/4", 1)).species_count(50, digits=15)
    stirling = int(sympy.functions.combinatorial.numbers.stirling(50, 7, kind=1))
    with mpmath.workdps(25):
        mean = mpmath.quad(
            lambda a: stirling * a**6.75 / mpmath.exp(a) / mpmath.rf(a, 50), [0, 9, 99]
        )
        assert abs(law[7] * mpmath.gamma(0.75) / mean - 1) < 1e-14


def test_two_priors_that_do_not_separate():
    model = em.process("HDP", alpha=em.Gamma(1, 1), alpha_0=em.Gamma(2, 1))
    expected = mpmath.fp.quad(
        lambda a, b: (1 + a) / (1 + a + b) * b * mpmath.fp.exp(-a - b), [0, 5, 40], [0, 5, 40]
    )
    assert abs(model.prior_mean(em.Process.correlation, digits=7) - expected) < 1e-7


@pytest.mark.parametrize(
    ("name", "fixed", "varied"),
    [
        ("GM-DP", {"c": 1}, "z"),
        ("NGG", {"sigma": "1/2"}, "beta"),
        ("Vec-FDP", {"gamma": 1}, "Lambda"),
    ],
)
def test_a_prior_inside_a_special_function(name, fixed, varied):
    def tie(value):
        return em.process(name, **fixed, **{varied: value}).tie_across(digits=7)

    expected = mpmath.fp.quad(lambda x: 2 * float(tie(x)), [0.25, 0.75], maxdegree=2)
    assert abs(tie(em.Uniform("1/4", "3/4")) - expected) < 1e-6


def test_ngg_by_its_integral_obeys_the_addition_rule():
    process = em.NGG(sigma="2/5", beta=2)
    before, *after = (process.eppf(b, digits=20) for b in ([40], [41], [40, 1]))
    assert abs(sum(after) / before - 1) < 1e-19


def test_an_integral_is_stopped_when_it_overruns():
    model = em.process("GM-DP", z=em.Uniform(), c=em.Gamma(2, 1))
    with em.work_limit(1.5e6), pytest.raises(em.LimitError):
        model.tie_across(digits=3)


@pytest.mark.parametrize("show", [em.to_text, em.to_latex, repr])
@pytest.mark.parametrize("shape", [1, "3/4", "301/2"])
def test_a_variable_may_have_the_name_of_a_parameter(show, shape):
    process = em.Hierarchical(em.process("DP", alpha=em.Gamma(shape, 1)), base=em.DP("alpha"))
    assert em.verify(process, "tie_within", show(process.tie_within()))


def test_a_hidden_parameter_is_itself_outside_the_integral():
    dp = em.process("DP")
    assert em.verify(dp, "tie_within", r"\frac{\int_0^1 2\alpha\, d\alpha}{1+\alpha}")
    assert not em.verify(dp, "tie_within", r"\int_0^1 \frac{1}{1+\alpha}\, d\alpha")


@pytest.mark.parametrize(
    "formula",
    [
        r"\int_0^1 2\alpha\, d\alpha / (1+\alpha)",
        r"\int_0^\alpha \alpha\, d\alpha",
    ],
)
def test_a_name_that_may_be_the_variable_or_the_parameter_is_refused(formula):
    with pytest.raises(em.FormulaError, match="already a name"):
        em.verify(em.process("DP"), "tie_within", formula)


def test_a_substituted_symbol_is_not_taken_for_the_variable():
    tie = em.DP("a + b").with_parameters(a=em.Gamma(1, 1)).tie_within()
    value = tie.subs("b", sympy.Symbol("a")).subs("a", 1)
    assert float(value) == pytest.approx(0.361328616888223)  # exp(2) E_1(2)
