"""Domains hold everywhere, floats do no harm, and what is printed verifies."""

import pickle

import pytest
import sympy
from sympy import Rational

import exact_mssp as em
from exact_mssp.cli import computing
from exact_mssp.models.compound import Compound


@pytest.mark.parametrize(
    ("process", "priors"),
    [
        (em.PY(discount="8 a (1-a)", concentration=1), {"a": em.Beta(5, 5)}),
        (em.DP("(a-1)^2-1/4"), {"a": em.Uniform(0, 2)}),
        (em.DP("(a-7)^2-10^-20"), {"a": em.Gamma(1, 1)}),
        (em.DP("(a-b)^2 + (a-1/2)^2 - 10^-6"), {"a": em.Uniform(), "b": em.Uniform()}),
        (em.DP("1 - 2 exp(-10^8 (a-0.37)^2)"), {"a": em.Uniform()}),
        (em.DP("10^13 - a"), {"a": em.Gamma(1, 1)}),
        (em.DP("a - 10^-13"), {"a": em.Mixture([("1/2", 1), ("1/2", em.Beta(1, 1))])}),
        (em.DM(categories="10^12 a", concentration=1), {"a": em.Uniform(1, 2)}),
        (em.NRMI("a u^(8 p (1-p))"), {"a": 1, "p": em.Uniform()}),
    ],
)
def test_a_prior_that_leaves_the_domain_anywhere_is_refused(process, priors):
    with pytest.raises(em.InputError, match="break the condition"):
        process.with_parameters(priors)


def test_the_check_comes_when_the_last_symbol_gets_its_value():
    process = em.DP("(a-1)^2 + b").with_parameters(a=em.Uniform(0, 2))
    with pytest.raises(em.InputError, match="break the condition"):
        process.with_parameters(b="-1/4")


@pytest.mark.parametrize(
    ("process", "priors"),
    [
        (em.PY(discount="3 a (1-a)", concentration=1), {"a": em.Beta(5, 5)}),
        (em.PY(discount="1 - exp(-a)", concentration="sqrt(a)"), {"a": em.Gamma(1, 1)}),
        (em.PY(discount="s", concentration="a - s"), {"s": em.Uniform(), "a": em.Gamma(1, 1)}),
        (em.DP("(a-1)^2"), {"a": em.Uniform(0, 2)}),
        (em.DP("exp(a)"), {"a": em.Uniform(-2, 2)}),
        (em.DP("log(1 + a)"), {"a": em.Gamma(2, 1)}),
        (em.Gnedin("a/(a+b)"), {"a": em.Gamma(2, 1), "b": em.PointMass(1)}),
    ],
)
def test_a_prior_that_stays_inside_is_accepted(process, priors):
    assert 0 < process.with_parameters(priors).tie_within(digits=3) < 1


@pytest.mark.parametrize(
    "exponent",
    [
        "log(1+u)/10+u^2/100",
        "log(1+u^2)",
        "log(1+u) - log(1+u/2)/10^9 + u^(3/2)",
        "u^(1/2) + 10^-9 (1 - exp(-u^2))",
        "log(1+u)^2",
        "log(2+u)",
    ],
)
def test_what_is_no_laplace_exponent_is_refused(exponent):
    with pytest.raises(em.InputError, match="the exponent is"):
        em.NRMI(exponent)


@pytest.mark.parametrize(
    "exponent",
    [
        "log(1 + u^(1/2))",
        "2 log(3 + u) - 2 log(3)",
        "u/(1+u) + log(1+u)",
        "3 (sqrt(2 + u) - sqrt(2)) + 1 - exp(-u)",
    ],
)
def test_compositions_of_the_standard_forms_are_accepted(exponent):
    assert abs(em.NRMI(exponent).law(3, digits=12).total() - 1) < 1e-11


def test_a_levy_density_must_be_positive_everywhere():
    with pytest.raises(em.InputError, match="positive"):
        em.ewens.decrement("(u - 0.51)^2 - 10^-6", 3, 1)


@pytest.mark.parametrize(
    "setting", ["alpha~HalfNormal(2)", "alpha=HalfNormal(2)", "alpha~2", "alpha=dexp(2)"]
)
def test_an_unknown_prior_is_an_error_that_lists_the_priors(setting, run):
    assert "Beta, Exponential, Gamma" in run(f'ties DP "{setting}"', 2).stderr


def test_a_prior_written_as_text_is_no_formula():
    with pytest.raises(em.InputError, match="no function"):
        em.process("DP", alpha="Gamma(1, 1)")
    assert em.DP("theta(1 + a)") == em.DP("theta * (1 + a)")


LARGE = [
    (
        lambda: em.process("PY", alpha=1).species_count([60])[30],
        {"sigma": 0.9},
        0.00875698934736088,
    ),
    (
        lambda: em.process("+DP", alpha=1, alpha_0=1, epsilon_2="1/2").peppf([[60, 0], [0, 1]]),
        {"epsilon_1": 0.9},
        1.52205790429911e-5,
    ),
    (
        lambda: em.process("NGG").eppf([40, 30]),
        {"sigma": 0.3, "beta": 2},
        float(em.NGG(sigma=0.3, beta=2).eppf([40, 30], digits=17)),
    ),
    (
        lambda: em.process("PY", sigma="19/20").species_count(40).variance(),
        {"alpha": -0.9},
        float(em.process("PY", sigma=0.95, alpha=-0.9).species_count(40).variance()),
    ),
]


@pytest.mark.parametrize(("make", "values", "expected"), LARGE)
def test_results_stay_right_under_floats(make, values, expected):
    result, by_symbol = make(), {sympy.Symbol(name): x for name, x in values.items()}
    for found in (
        result.subs(values),
        result.subs(by_symbol, simultaneous=True),
        result.xreplace({symbol: sympy.S(x) for symbol, x in by_symbol.items()}),
        result.evalf(subs=by_symbol),
        pickle.loads(pickle.dumps(result)).subs(values),
    ):
        assert float(found) == pytest.approx(expected, rel=1e-12, abs=0)


def test_small_results_are_plain_and_large_ones_still_do_algebra():
    plain = (sympy.Add, sympy.Mul, sympy.Pow, sympy.Symbol, sympy.Rational)
    for result in (em.process("HPY").correlation(), em.process("DP").species_count(30).mean()):
        assert all(isinstance(part, plain) for part in sympy.preorder_traversal(result))
    law, sigma = em.process("PY", alpha=1).species_count(12), sympy.Symbol("sigma")
    assert sympy.cancel(sum(law.values())) == sympy.simplify(sum(law.values())) == 1
    assert law[4].is_polynomial(sigma)
    assert sympy.limit(law[4], sigma, 0) == em.DP(1).species_count(12)[4]
    assert sympy.lambdify(sigma, law[4])(0.5) == pytest.approx(
        float(law[4].subs(sigma, Rational(1, 2)))
    )


def test_very_long_numbers_print():
    law = em.DP("1/3").species_count(1500)
    assert len(repr(law[700])) > 4300
    assert repr(law).startswith("{1: ")
    assert law[700] == Rational(law[700].p, law[700].q) in {law[700]}
    assert str(sympy.N(em.NGG(sigma="1/2", beta=2).eppf([2]), 4500)).startswith("0.")


def test_a_name_may_have_a_prior_in_one_part_and_be_a_symbol_in_another():
    process = em.Hierarchical(em.process("DP", alpha=em.Gamma(1, 1)), base=em.DP("alpha"))
    assert em.verify(process, "tie_across", "1/(1+alpha)").status == "proved"
    assert em.verify(process, "tie_within", "1/(1+alpha)").status == "refuted"


def test_a_crash_has_an_exit_status_of_its_own(run, monkeypatch):
    monkeypatch.setattr(computing, "Report", None)
    assert "internal error" in run("list", 4).stderr


QUESTIONS = [
    ("correlation", {}, lambda p: p.correlation()),
    ("tie_within", {}, lambda p: p.tie_within()),
    ("peppf", {"counts": [[2, 0], [1, 1]]}, lambda p: p.peppf([[2, 0], [1, 1]])),
    ("peppf", {"counts": [[1], [1], [1]]}, lambda p: p.peppf([[1], [1], [1]])),
    ("predictive", {"counts": [[1], [1]]}, lambda p: p.predictive([[1], [1]]).new),
    ("species_mean", {"sizes": [2, 1]}, lambda p: p.species_count([2, 1]).mean()),
]


@pytest.mark.parametrize("name", em.CATALOGUE)
def test_whatever_is_printed_is_accepted_by_verify(name):
    process = em.process(name)
    for quantity, arguments, value in QUESTIONS:
        if isinstance(process, Compound) and len(arguments.get("counts", ())) > 2:
            with pytest.raises(em.LimitError, match="two at a time"):
                value(process)
            continue
        for show in (em.to_text, em.to_latex):
            verdict = em.verify(process, quantity, show(value(process)), **arguments)
            assert verdict, (quantity, show.__name__, verdict)


@pytest.mark.parametrize("value", ["-a^2 - 1", "-exp(a)", "-a^2", "Gamma(2,1) - 1"])
def test_a_formula_that_is_never_in_the_domain_is_refused(value):
    with pytest.raises(em.InputError, match="must satisfy"):
        em.DP(value)


def test_a_special_value_is_a_parameter_like_any_other():
    assert em.DP("2*Gamma(2,1)").eppf([2]).n() == pytest.approx(float(1 / (1 + 4 / sympy.E)))


def test_an_infinite_range_in_a_parameter_does_not_skip_the_check():
    process = em.DP(r"(a-1)^2 - \frac14 \int_0^\infty \exp(-x) dx")
    with pytest.raises(em.InputError, match="break the condition"):
        process.with_parameters(a=em.Uniform(0, 2))


@pytest.mark.parametrize("modules", [None, "math", "mpmath", "numpy"])
def test_a_long_sum_stays_right_under_lambdify(modules):
    value = em.process("PY", alpha=1).species_count([60])[30]
    function = sympy.lambdify("sigma", value, modules)
    assert float(function(0.9)) == pytest.approx(0.00875698934736088, rel=1e-13)


def test_a_power_of_an_integral_prints_in_brackets():
    square = em.parse_formula(r"\int_0^1 x^a dx") ** 2
    assert em.parse_formula(em.to_latex(square)) == square
