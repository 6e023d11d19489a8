"""Fits, against maxima that are found without the package's search or its derivatives."""

import json
import pickle
import shlex
from pathlib import Path

import mpmath
import pytest
import sympy
from flint import arb, ctx

import exact_mssp as em
from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.jets import Jet, Jets
from exact_mssp.inference.fitting.likelihood import Likelihood, SearchPoint
from exact_mssp.inference.fitting.proof import proved_maximum
from exact_mssp.partitions.counts import canonical, read_partition
from exact_mssp.solving.solver import Solver, Task

TABLE = shlex.quote(str(Path(__file__).parents[3] / "examples/counts.csv"))
LONG_TAIL = [9, 3, 2, 1, 1, 1, 1, 1, 1]
POOLED = [19, 15, 8, 2, 7, 3, 1, 1]
TWO_SITES = [[5, 1, 1, 0], [4, 0, 0, 2]]


def test_every_digit_is_right():
    fit = em.process("DP").fit([2, 1], digits=60)
    assert str(fit.values["alpha"]) == str(sympy.sqrt(2).evalf(60))
    assert str(fit.log_likelihood) == str(sympy.log(3 - 2 * sympy.sqrt(2)).evalf(60))
    assert pickle.loads(pickle.dumps(fit)) == fit


@pytest.mark.parametrize(
    ("process", "counts"),
    [
        (em.process("PY"), LONG_TAIL),
        (em.process("GN"), LONG_TAIL),
        (em.process("HDP"), TWO_SITES),
        (em.process("HGN", gamma="1/2"), TWO_SITES),
        (em.DP("2*a + 1"), LONG_TAIL),
    ],
)
def test_the_values_solve_the_likelihood_equations(process, counts):
    fit, symbols = process.fit(counts, digits=20), process.symbols()
    peppf = sympy.lambdify(symbols, process.peppf(counts), "mpmath")

    def score(*point):
        orders = [[int(x == y) for y in symbols] for x in symbols]
        return [mpmath.diff(peppf, point, order) / peppf(*point) for order in orders]

    start = [float(fit.values[x.name]) for x in symbols]
    with mpmath.workdps(40):
        root = mpmath.findroot(score, start, solver="mdnewton")
    assert [*map(str, fit.values.values())] == [str(sympy.Float(x, 20)) for x in root]
    assert fit.process.outlook(counts, digits=20).log_likelihood == fit.log_likelihood


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("GM-DP", {"c": "3/2", "z": "1/3"}),
        ("Vec-FDP", {"Lambda": 2, "gamma_1": "1/2", "gamma_2": "1/3"}),
        ("GM-sigma", {"sigma": "2/5", "z": "1/3"}),
        ("NGG", {"sigma": "2/5", "beta": 2}),
        ("+DP", {"alpha_0": 1, "alpha_1": 2, "alpha_2": 3, "epsilon_1": "1/2", "epsilon_2": "1/3"}),
    ],
)
def test_derivatives_agree_with_differences_of_the_peppf(name, values):
    counts, step = [[2, 1], [1, 0]], sympy.Rational(1, 10**8)
    values = {name: sympy.Rational(value) for name, value in values.items()}
    first, second, *_ = values

    def moved(a, b):
        point = values | {first: values[first] + a * step, second: values[second] + b * step}
        return em.process(name, **point).peppf(counts, digits=35)

    with ctx.workprec(120):
        balls = enumerate((sympy.Symbol(n), arb(x.p) / x.q) for n, x in values.items())
        field = Jets(15, {symbol: Jet.variable(i, x) for i, (symbol, x) in balls})
        jet = Solver(field).peppf(em.process(name), *read_partition(counts))
    expected = {
        (0,): (moved(1, 0) - moved(-1, 0)) / (2 * step),
        (1, 1): (moved(0, 1) + moved(0, -1) - 2 * moved(0, 0)) / step**2,
        (0, 1): (moved(1, 1) + moved(-1, -1) - moved(1, -1) - moved(-1, 1)) / (4 * step**2),
    }
    for variables, value in expected.items():
        assert float(jet.derivative(*variables)) == pytest.approx(float(value), rel=1e-10)


def test_dropping_unlikely_tables_keeps_the_value_in_the_ball():
    process = em.process("HDP", alpha=3, alpha_0=5)
    columns, sizes = read_partition([[300, 100, 2, 0], [150, 1, 90, 1]])
    with ctx.workprec(120):
        solver = Solver(Balls(15))
        short = solver.solve(Task.LIKELIHOOD, process, sizes)(canonical(columns))
        assert short.overlaps(solver.peppf(process, columns, sizes))
        assert short.rel_accuracy_bits() > 90


def test_an_integer_parameter_is_the_best_of_its_kind():
    fit = em.process("DM").fit(POOLED)
    profile = {M: em.process("DM", M=M).fit(POOLED).log_likelihood for M in range(8, 14)}
    assert fit.values["M"] == max(profile, key=profile.get) == 9
    assert fit.log_likelihood == profile[9]
    assert em.process("DM", rho=5).fit(POOLED).boundary == ("M",)


def test_a_maximum_on_the_boundary_is_exact_and_is_named():
    fit = em.process("PY").fit(POOLED)
    assert fit.values == {"sigma": 0, **em.process("DP").fit(POOLED).values}
    assert fit.note == "the maximum is on the boundary, at sigma = 0"
    shared = em.process("+DP", alpha_0=1, alpha_j=1).fit([[3, 2], [2, 3]])
    assert shared.values == {"epsilon_1": 1, "epsilon_2": 1}


@pytest.mark.parametrize(
    ("process", "counts", "message"),
    [
        (em.process("DP"), [1, 1, 1], "just once.*alpha tends to infinity"),
        (em.process("DP"), [5], "only one species.*alpha tends to 0"),
        (em.process("DM"), LONG_TAIL, "M tends to infinity"),
        (em.DP("a*b"), [2, 1], "ridge in a, b"),
        (em.process("DP"), [1], "ridge in alpha"),
        (em.process("DM", M=2), [2, 1, 1], "probability 0"),
        (em.process("DP"), [[]], "no observations"),
    ],
)
def test_it_says_why_there_is_no_fit(process, counts, message):
    with pytest.raises(em.InputError, match=message):
        process.fit(counts)


def test_the_proof_does_not_take_an_optimisers_word():
    rising = Likelihood(em.process("DP"), *read_partition([1, 1, 1]), 15)
    with ctx.workprec(120):
        assert proved_maximum(rising, SearchPoint((), [25.0])) is None


def test_the_weight_of_a_large_ngg_sample_agrees_with_its_sum():
    with mpmath.workdps(100):
        terms = (
            mpmath.binomial(59, i) * (-1) ** i * 2 ** (2 * i) * mpmath.gammainc(60 - 2 * i, 2)
            for i in range(60)
        )
        expected = mpmath.exp(2) / 2**59 / mpmath.factorial(59) * mpmath.fsum(terms)
        expected = sympy.Float(expected, 20)
    assert str(em.NGG(sigma="1/2", beta=2).eppf([1] * 60, digits=20)) == str(expected)


@pytest.mark.parametrize("model", ["HDP", "PY sigma=1/4", "'Independent(DP(a_j))'", "DP alpha=b"])
def test_the_fitted_process_can_be_pasted(run, model):
    fit = json.loads(run(f"fit {model} --data {TABLE} --format json").stdout)
    assert all(isinstance(value, str) for value in fit["values"].values())
    outlook = json.loads(run(f"predict {fit['process']} --data {TABLE} --format json").stdout)
    assert outlook["log_likelihood"] == fit["log_likelihood"]
    assert "probability new" in run(f"discovery {fit['process']} --data {TABLE} --more 9").stdout


def test_a_comparison_warns_of_different_data(run):
    def compare(models):
        return json.loads(run(f"fit {models} --data {TABLE} --format json").stdout)

    same, mixed = compare("DP HDP 'DP(a*b)'"), compare("'Independent(DP(a))' DP")
    assert [row["model"] for row in same["rows"]] == ["HDP", "DP", "DP(a*b)"]
    assert "ridge" in same["rows"][2]["note"]
    assert "warning" not in same
    assert "do not compare" in mixed["warning"]


def test_a_model_that_cannot_be_fitted_leaves_the_comparison_standing(run):
    Path("t.csv").write_text("species,A\nx,3\ny,1\nz,1\n")
    output = run("fit DP DM M=2 --data t.csv --digits 3").stdout
    assert "DP alpha=" in output
    assert "note on DM M=2: these counts have probability 0" in output


@pytest.mark.long
@pytest.mark.parametrize(("weight", "end"), [("e", 1), ("2 - e/2", 2)])
def test_an_end_beyond_a_valley_is_found(weight, end):
    fit = em.process("+DP", alpha_j=5, epsilon=weight).fit([[1, 3, 0, 0], [2, 0, 40, 20]], digits=6)
    assert (fit.values["e"], fit.boundary) == (end, ("e",))
    assert (str(fit.values["alpha_0"]), str(fit.log_likelihood)) == ("0.761996", "-66.0726")


def test_wide_balls_do_not_pass_for_a_likelihood_that_is_not_concave():
    counts = "2 2 6 5 11 9 2 2 1 17 2 11 11 3 30 13 24 3 14 7 2 11 4 9 4 4 2 6 13 7 15 5 6 5 24 8"
    fit = em.process("MFM").fit([*map(int, counts.split())], digits=6)
    assert [*map(str, fit.values.values())] == ["1.46347", "37.6187"]


def test_integers_that_fit_almost_equally_well_are_told_apart():
    """With rho = 1, the counts 2, 1 have chance 2 (M - 1) / ((M + 1) (M + 2)), most at 3 and 4."""
    process = em.process("DM", rho=1)
    assert process.with_parameters(M=3).peppf([2, 1]) == process.with_parameters(M=4).peppf([2, 1])
    with pytest.raises(em.NoMaximumError, match="equally well"):
        process.fit([2, 1])
    assert em.process("DM", rho="1 + 1/10^40").fit([2, 1]).values == {"M": 3}


def test_counts_that_are_certain_at_the_maximum_have_log_likelihood_0():
    fit = em.process("DM", rho=1).fit([[5]])
    assert fit.values == {"M": 1} and fit.log_likelihood.is_zero


def test_a_flat_peak_is_not_called_a_ridge():
    # With e for epsilon_1, the likelihood is as e^6 + 6 e^5 (1 - e) + 6 e (1 - e)^5 + (1 - e)^6.
    # It has no slope at its two peaks, e = 0 and 1, and is less than a quarter as high between.
    with pytest.raises(em.PrecisionError, match="peak that is too flat in epsilon_1"):
        em.process("+DP", alpha_j=1, alpha_0=1).fit([[5, 1, 0], [0, 0, 4]])


@pytest.mark.parametrize("given", [{"rho": 1}, {"Lambda": 9}])
def test_a_fit_under_a_discrete_prior_is_that_of_the_same_model_in_closed_form(given):
    rho, rate = given.get("rho", "rho"), given.get("Lambda", "Lambda")
    found = em.process("DM", rho=rho, M=em.Poisson(rate, start=1)).fit([[5, 3, 1]], digits=6)
    assert found.values == em.process("MFM", **given).fit([[5, 3, 1]], digits=6).values


def test_a_maximum_at_exactly_0_is_found():
    # The likelihood (alpha + 2/3) / ((alpha + 1)(alpha + 2)) has slope 0 there.
    fit = em.process("PY", sigma="2/3").fit([2, 1])
    assert (fit.values, fit.boundary) == ({"alpha": 0}, ())
    assert float(fit.log_likelihood) == pytest.approx(float(sympy.log(sympy.Rational(1, 9))))
    apart = em.Independent([em.PY(discount="2/3", concentration="a"), em.DP("b")])
    values = apart.fit([[2, 1, 0, 0], [0, 0, 2, 1]], digits=6).values
    assert (values["a"], str(values["b"])) == (0, "1.41421")


def test_a_maximum_just_beside_0_is_not_taken_for_it():
    sigma = sympy.Rational(2, 3) - sympy.Rational(1, 10**40)
    found = em.process("PY", sigma=sigma).fit([2, 1], digits=3).values["alpha"]
    assert str(found) == "2.25e-40"


@pytest.mark.parametrize(("alpha", "counts"), [(1, [2, 1]), ("2/3", [3, 1]), (3, [2, 1, 1])])
def test_a_maximum_at_an_end_with_no_slope_is_found(alpha, counts):
    # For the first, the likelihood is (1 - sigma^2) / 6.
    fit = em.process("PY", alpha=alpha).fit(counts)
    assert (fit.values, fit.boundary) == ({"sigma": 0}, ("sigma",))
    assert float(fit.log_likelihood) == pytest.approx(float(sympy.log(em.DP(alpha).eppf(counts))))
