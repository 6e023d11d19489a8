"""A result gives the right value when floats are put into it, however its terms cancel."""

import pickle

import pytest
import sympy
from sympy import Rational

import exact_mssp as em
from exact_mssp.terms.discrete import Stirling

TINY_DISCOUNT = {"sigma": 1e-15, "alpha": 2.0}
# The model, its parameters, the quantity, its arguments as names, and their values.
CASES = [
    ("PY", TINY_DISCOUNT, "species_mean", {"sizes": "n"}, {"n": 4}),
    ("PY", TINY_DISCOUNT, "species_mean", {"sizes": "n"}, {"n": 100_000}),
    ("PY", TINY_DISCOUNT, "species_variance", {"sizes": "n"}, {"n": 50}),
    ("PY", TINY_DISCOUNT, "shared_mean", {"sizes": "n,m"}, {"n": 4, "m": 3}),
    ("PY", {"sigma": 0.9, "alpha": 1.5}, "species_count", {"sizes": "n"}, {"n": 60, "k": 40}),
    ("PY", {"sigma": 0.9, "alpha": 1.5}, "species_count", {"sizes": "n"}, {"n": 200, "k": 150}),
    (
        "PY",
        {"sigma": 0.5, "alpha": 1e6},
        "shared_count",
        {"sizes": "n,m"},
        {"n": 3, "m": 3, "k": 3},
    ),
    ("DP", {"alpha": 100.0}, "gibbs_weight", {"sizes": "n"}, {"n": 150, "k": 100}),
    ("PY", {"sigma": 0.5, "alpha": 1.0}, "gibbs_weight", {"sizes": "n"}, {"n": 300, "k": 20}),
    ("GN", {"gamma": 0.5}, "species_mean", {"sizes": "n"}, {"n": 200}),
    ("GN", {"gamma": 0.5}, "species_count", {"sizes": "n"}, {"n": 5, "k": 2}),
    ("DP", {"alpha": 1e15}, "species_variance", {"sizes": "n"}, {"n": 1000}),
    ("DM", {"rho": 0.5, "M": 1e15}, "species_mean", {"sizes": "n"}, {"n": 4}),
    ("GN", {"gamma": 1 - 1e-13}, "species_variance", {"sizes": "n"}, {"n": 10}),
    (
        "HPY",
        {"sigma": 0.5, "alpha": 1.0, "sigma_0": 1e-15, "alpha_0": 2.0},
        "species_mean",
        {"sizes": "n"},
        {"n": 6},
    ),
]


def at_numbers(model, parameters, quantity, names, sizes):
    """By the model's numerical route, which has no formula in n."""
    arguments = {"sizes": [sizes[name] for name in names["sizes"].split(",")]}
    arguments |= {"count": sizes["k"]} if "k" in sizes else {}
    return float(em.process(model, **parameters).formula(quantity, digits=17, **arguments))


@pytest.mark.parametrize(("model", "parameters", "quantity", "names", "sizes"), CASES)
def test_a_formula_in_n_is_right_however_floats_get_into_it(
    model, parameters, quantity, names, sizes
):
    formula, values = em.process(model).formula(quantity, **names), parameters | sizes
    by_symbol = {sympy.Symbol(name): value for name, value in values.items()}
    found = [
        formula.subs(values),
        formula.subs(sizes).subs(parameters),
        formula.subs(parameters).subs(sizes).doit(),
        formula.subs(by_symbol, simultaneous=True),
        formula.xreplace(by_symbol),
        formula.evalf(subs=by_symbol),
        (2 * formula).subs(values) / 2,
        pickle.loads(pickle.dumps(formula)).subs(values),
        sympy.lambdify([*by_symbol], formula)(*values.values()),
        em.as_function(formula)(**values),
    ]
    expected = at_numbers(model, parameters, quantity, names, sizes)
    assert [*map(float, found)] == pytest.approx([expected] * len(found), rel=1e-12, abs=0)


def test_the_formula_of_a_term_and_a_verdicts_right_formula_are_right_under_floats():
    process, values = em.process("PY"), TINY_DISCOUNT | {"n": 4}
    for formula in (
        process.formula("E[K_n]"),
        em.verify(process, "E[K_n] = n").expected,
        em.verify(process, "species_mean", "n").expected,
    ):
        assert float(formula.subs(values)) == pytest.approx(77 / 30)


def test_exact_values_give_an_exact_value_and_a_zero_is_found():
    variance = em.process("PY").formula("species_variance", sizes="n")
    exact = em.process("PY", sigma="1/2", alpha=1).species_variance([150])
    assert variance.subs({"sigma": Rational(1, 2), "alpha": 1, "n": 150}) == exact
    assert variance.subs({"sigma": 0.3, "alpha": 0.7, "n": 1}).is_zero


def test_to_sympys_algebra_a_formula_is_a_plain_one():
    n, sigma, alpha = sympy.symbols("n sigma alpha")
    mean = em.process("PY").formula("species_mean", sizes="n")
    plain = sympy.Add(*mean.args)
    assert (mean, str(mean), sympy.latex(mean)) == (plain, str(plain), sympy.latex(plain))
    assert mean - plain == 0
    of_two = mean.subs({n: 2, sigma: Rational(1, 2)})
    assert sympy.solve(of_two - Rational(7, 4), alpha) == [1]
    assert sympy.integrate(of_two, (alpha, 0, 1)) == 2 - sympy.log(2) / 2
    assert sympy.limit(mean.subs({n: 3, alpha: 1}), sigma, 0) == Rational(11, 6)
    assert sympy.limit(mean.subs(n, 3), alpha, sympy.oo) == 3


def test_a_stirling_number_with_a_float_discount():
    exact = Stirling(60, 40, Rational(9, 10))
    assert float(Stirling(60, 40, 0.9)) == pytest.approx(float(exact), rel=1e-14)


@pytest.mark.parametrize(
    ("model", "values"),
    [
        ("semi-HDP", {"alpha": 2.0, "beta": 1e15, "beta_0": 1e-15, "kappa": 1 - 2**-30}),
        ("+DP", {"alpha_1": 0.3, "alpha_2": 1e15, "alpha_0": 1e15, "epsilon_1": 1 - 2**-45}),
    ],
)
def test_a_short_result_with_a_hidden_square_is_right_under_floats(model, values):
    values |= {"epsilon_2": 1 - 2**-30} if model == "+DP" else {}
    counts = [[2, 0], [0, 1]]
    found = em.process(model).predictive(counts).new.subs(values)
    expected = em.process(model, **values).predictive(counts).new
    assert float(found) == pytest.approx(float(expected), rel=1e-6)
