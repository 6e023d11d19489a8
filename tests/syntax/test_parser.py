"""Reading formulas, and reading back what the package prints."""

import contextlib

import pytest
import sympy
from hypothesis import given, settings, strategies as st
from models import EVERY, digits_for, fitted, value
from sympy import Rational, sqrt

import exact_mssp as em
from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.checking.recognition import with_known_functions
from exact_mssp.models.compound import CompoundIntegral
from exact_mssp.papers.table4.published import TABLE_4

NAMES = {s.name: s for s in sympy.symbols("alpha alpha_0 sigma epsilon_j rho_alpha M c z gamma")}
alpha, alpha_0, sigma, epsilon_j, rho_alpha, M, c, z, gamma = NAMES.values()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\alpha(1-\sigma)", alpha * (1 - sigma)),
        (r"$\dfrac{\alpha}{2} + \tfrac12 - \frac\alpha2 + \frac 1{4}$", Rational(3, 4)),
        (r"\left[1+\Big(\alpha\Big)\right]\cdot\bigl\{c\bigr\}\times\,z\;\!", (1 + alpha) * c * z),
        (r"\(\sqrt{c}\sqrt2 + \sqrt[4]{z}\)", sqrt(2) * sqrt(c) + sympy.root(z, 4)),
        (r"\varepsilon_{j}^2 + \epsilon^2_j + ε_j² + epsilon_j**2", 4 * epsilon_j**2),
        (r"\alpha_{\mathrm{0}} + \alpha_0 + α₀", 3 * alpha_0),
        ("alpha0 + alpha_0", 2 * alpha_0),
        (r"\rho_\alpha M + ρ_αM + \rho_{\alpha}M", 3 * rho_alpha * M),
        (r"(\alpha)_3 c", alpha * (alpha + 1) * (alpha + 2) * c),
        (r"3!\binom{M}{2} + {4 \choose 2} + {1 \over 2}", 3 * M * (M - 1) + Rational(13, 2)),
        (r"\Gamma(\alpha)\gamma(1+c)", sympy.gamma(alpha) * gamma * (1 + c)),
        ("2cz^2 - 10^-2", 2 * c * z**2 - Rational(1, 100)),
        ("-c^2 + c/z/2 − 1e-2·√c", -(c**2) + c / z / 2 - sqrt(c) / 100),
        (r"|c - 1| + \left|z\right|", abs(c - 1) + abs(z)),
        (r"\left|c - 2\left|z\right|M - 1\right|", abs(c - 2 * abs(z) * M - 1)),
        (r"{\alpha}_0 + {\alpha}_{0} + \alpha{}_0 + \alpha_0^{} + \alpha_\mathrm{0}", 5 * alpha_0),
        (r"{\alpha_0}^2 + {\alpha^2}_0 + \alpha ^ {2} _ 0", 3 * alpha_0**2),
        (r"\alpha^\sigma_0 + M^cz", alpha_0**sigma + M**c * z),
        (r"{(c)}_2 + {\left(c\right)_2} + {(}c{)}_{{2}}", 3 * c * (c + 1)),
        (r"1 + {c - z} - {cz} + {1+c}", 2 + 2 * c - z - c * z),
        (r"c\phantom{\frac{1}{2}}\vphantom z\mkern-2mu\mathrm{2}", 2 * c),
        (r"\frac cz + c^\frac12 + \frac{1}{rho_alpha}", c / z + sqrt(c) + 1 / rho_alpha),
        (r"\log{c} + 2\ln\frac12", sympy.log(c) - 2 * sympy.log(2)),
        (r"$2e + 2$", 2 * sympy.E + 2),
        ("2e+2 + alpha^2_0", 200 + alpha_0**2),
        (r"\sqrt[3]{-8} + \sqrt[5]{32}", 0),
    ],
)
def test_formulas_as_people_write_them(text, expected):
    assert sympy.expand(em.parse_formula(text, NAMES) - expected) == 0


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("1 + theta", "theta", "unknown symbol 'theta'.*alpha, alpha_0"),
        ("0 * theta", "theta", "unknown symbol"),
        (r"c \foo z", r"\foo", "not understood"),
        ("1/c(1+z)", "(1+z)", "above or below"),
        ("(1+c", "(1+c", "never closed"),
        ("(1+c]", "]", "closes nothing"),
        (r"\alpha^12", "12", "only one digit"),
        (r"\alpha^{(2)}", "^", "ambiguous"),
        (r"\alpha^{[5]}", "^", "ambiguous"),
        (r"\alpha^{{\left(5\right)}}", "^", "ambiguous"),
        ("(M)_{(2)}", "_", "ambiguous"),
        ("(M)_{[2]}", "_", "ambiguous"),
        ("M_{(2)}", "_", "ambiguous"),
        ("[M]_2", "_", "subscript belongs"),
        (r"\Gamma^{(2)}(c)", r"\Gamma", "derivative"),
        (r"\frac{1+c}{{1+c}^2}", "{1+c}^", "do not print"),
        ("1/{1+c}", "{", "do not print"),
        ("{1+c}z", "{", "do not print"),
        ("-{1+c}", "{", "do not print"),
        ("{1+c}!", "{", "do not print"),
        ("{c z}^2", "{", "do not print"),
        ("{-c}^2", "{", "do not print"),
        ("z{-c}", "{", "do not print"),
        ("1/{cz}", "{", "do not print"),
        ("1/{c/z}", "{", "do not print"),
        (r"{1+\alpha}_0", "{", "do not print"),
        (r"2\mathrm{1+c}", "1", "do not print"),
        (r"\exp{1+c}", "{", "do not print"),
        (r"\log{c}z", r"\log", "argument end"),
        ("{1}{2}", "2", "side by side"),
        ("$2 3^2$", "3", "side by side"),
        (r"2\frac12", r"\frac", "mixed number"),
        (r"\frac1c^2", "^", "whole fraction"),
        (r"\frac1\alpha_0", "_", "whole fraction"),
        (r"\alpha^(1+c)", "(", "only one character"),
        (r"\alpha^-1", "-", "only one character"),
        (r"\sqrt(1+c)", "(", "only one character"),
        (r"\sqrt12", "12", "only one digit"),
        (r"\alpha_01", "01", "only one digit"),
        (r"\alpha^sigma", "sigma", "only one letter"),
        (r"\sqrt[c]{z}", "[", "index of a root"),
        ("$2e+2$", "2e", "ambiguous"),
        ("(-8)^(1/3)", "^", "negative number"),
        (r"\int_0^1 w\,dw \cdot w + 1", "w + 1", "unknown symbol"),
        ("c^z^2", "^2", "ambiguous"),
        (r"1\,000", "000", "side by side"),
        ("(1,5)", ",", "a list"),
        ("c = z", "=", "not understood"),
        ("c/(z-z)", "(z-z)", "not a finite real"),
        ("9^(9^9)", "^", "limited to 1000"),
        ("((1+c)^999)^999", "^999", "limited to degree"),
        ("(1000!)!", "!", "limited to 1000"),
        ("1e999999", "1e", "limited to 1000"),
        ("(" * 99 + "1" + ")" * 99, "(", "nested too deeply"),
        (r"\int_0^1 w", r"\int", "differential"),
        ("3F2(1,1;2;1)", "3F2", "3 upper"),
    ],
)
def test_what_is_not_understood_is_pointed_at(text, place, message):
    with pytest.raises(em.FormulaError, match=message) as error:
        em.parse_formula(text, NAMES)
    assert text[error.value.position :].startswith(place)


@pytest.mark.parametrize(("at", "root"), [(1, -2), (36, 3)])
def test_an_odd_root_of_a_symbol_is_real(at, root):
    assert em.parse_formula(r"\sqrt[3]{c-9}", NAMES).subs(c, at) == root


def test_an_odd_root_is_proved_with_its_sign():
    assert (
        em.verify(em.process("DP"), "tie_within", r"-\sqrt[3]{-(1+\alpha)^{-3}}").status == "proved"
    )


def test_a_subscript_before_a_series_is_the_series_own():
    series = em.parse_formula("2F1(1,1;c;z)", NAMES)
    for factor in (r"\alpha", r"\alpha_0", r"\alpha^2"):
        expected = em.parse_formula(factor, NAMES) * series
        assert em.parse_formula(factor + r"\,{}_2F_1(1,1;c;z)", NAMES) == expected


v, w = sympy.symbols("v w")


def over_unit(integrand, *variables):
    return Quadrature(integrand, *((variable, 0, 1) for variable in variables))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\int_0^1 w^c dw \cdot \int_0^1 2v\,dv", over_unit(w**c, w) * over_unit(2 * v, v)),
        (r"\int_0^1 w\,dw \int_0^1 w^2\,dw", over_unit(w, w) * over_unit(w**2, w)),
        (r"\int_0^1 dw\, w \int_0^1 \mathrm{d}v\, v", over_unit(w, w) * over_unit(v, v)),
        (r"\int_0^1 \frac{dw}{1+w} w c", c * over_unit(w / (1 + w), w)),
        (r"\int_0^1 w\,dw/(1+w)", over_unit(w / (1 + w), w)),
        (r"\int_0^1 \int_0^1 w^v\,dw\,dv", over_unit(w**v, w, v)),
        (r"\int_0^1 dv \int_0^1 dw\, w^v", over_unit(w**v, w, v)),
        (r"\int_0^1 \int_0^1 dw\,dv\, w^v", over_unit(w**v, w, v)),
        (r"\int_{-\infty}^{+\infty} w\,dw", Quadrature(w, (w, -sympy.oo, sympy.oo))),
        ("Integral(w, (w, -oo, 0))", Quadrature(w, (w, -sympy.oo, 0))),
    ],
)
def test_an_integral_ends_at_its_differential(text, expected):
    assert em.parse_formula(text, NAMES) == expected


# Each word is an atom with its arguments, or a script, so braces may go between any two.
_SPELLED = [
    r"( 1 + \alpha ) / ( 1 + \alpha ^2 )",
    r"1 - \alpha _0 ^2 c + 2 z ^{c+1} \cdot M",
    r"- c z ^2 - ( 1 - \sigma ) _3 M ! + 12",
    r"\frac{1}{1+c} \epsilon ^2 _j - \sqrt{z} / c / 3 + \Gamma ( c + 1 ) \rho _\alpha",
]
_INVISIBLE = ["", " ", "{}", r"\,", r"\!", "~", r"\quad ", r"\phantom{{1}+c}", r"\displaystyle "]


@pytest.mark.long
@settings(max_examples=400, derandomize=True)
@given(st.sampled_from(_SPELLED), st.data())
def test_braces_and_spacing_that_do_not_change_the_print_do_not_change_the_value(formula, data):
    words, expected = formula.split(), em.parse_formula(formula, NAMES)
    spellings = ["{%s}", "{{%s}}", r"\ensuremath{%s}"]
    for index, word in enumerate(words):
        if word[0] not in "^_" and data.draw(st.booleans()):
            words[index] = data.draw(st.sampled_from(spellings)) % word
        words[index] += " " + data.draw(st.sampled_from(_INVISIBLE))
    assert em.parse_formula(f"${''.join(words)}$", NAMES) == expected

    # Braces around several words may look like brackets, and are then refused.
    first = data.draw(st.sampled_from([i for i, word in enumerate(words) if word[0] not in "^_"]))
    stop = data.draw(st.integers(first, len(words)))
    braced = "".join([*words[:first], "{", *words[first:stop], "}", *words[stop:]])
    try:
        assert em.parse_formula(braced, NAMES) == expected
    except em.FormulaError as error:
        assert "do not print" in str(error)


@pytest.mark.parametrize("show", [em.to_text, em.to_latex])
def test_a_symbol_named_e_is_kept_apart_from_the_constant_and_from_floats(show):
    e = sympy.Symbol("e")
    for expression in (e * sympy.exp(-c) + sympy.E, 2 * e + 2, sympy.E**c / sympy.cbrt(e + 1)):
        assert em.parse_formula(show(expression), {"e": e, "c": c}) == expression
    assert em.parse_formula(show(sympy.Float("1.5e-30") * e), {"e": e}) == 15 * e / 10**31
    assert em.parse_formula("$2e+2$", {"e": e}) == 2 * e + 2


@st.composite
def printed_values(draw):
    process = EVERY[draw(st.sampled_from(sorted(EVERY)))]
    sizes = draw(st.sampled_from([[2], [1, 1], [2, 1], [2, 2]]))
    entries = list(process.law(fitted(process, sizes, 0)))
    choices = [*(entry.probability for entry in entries), process.correlation()]
    return draw(st.sampled_from(choices))


@settings(max_examples=70)
@given(printed_values(), st.sampled_from([em.to_text, em.to_latex]))
def test_whatever_is_printed_parses_back_to_the_same_value(expression, show):
    parsed = em.parse_formula(show(expression), {s.name: s for s in expression.free_symbols})
    if expression.has(CompoundIntegral):  # These are past the reach of plain quadrature.
        parsed = with_known_functions(parsed, expression)
    atoms = expression.free_symbols | expression.atoms(sympy.core.function.AppliedUndef)
    point = {atom: Rational(value(str(atom))) / (1 if atom.is_Symbol else 3) for atom in atoms}
    left, right = (side.xreplace(point) for side in (parsed, expression))
    digits = min(digits_for(expression), 15)
    assert (
        left == right or abs(sympy.N(left, digits) / sympy.N(right, digits) - 1) < 100 / 10**digits
    )


@pytest.mark.parametrize(
    "expression",
    [
        em.ewens.limit_moment(em.process("PY"), [2, 1], 2, order=2),
        em.ewens.poisson_limit(em.process("DP"), 2, 3),
        em.NormalInverseGamma(shape="1/3")([1, 2, 4]),
        em.DP("my_rate").tie_within(),
        em.DP("a1").tie_within(),
        em.DP(1).peppf([[2] * 1000]),
    ],
)
@pytest.mark.parametrize("show", [em.to_text, em.to_latex])
def test_other_printed_values_parse_back(expression, show):
    parsed = em.parse_formula(show(expression), {s.name: s for s in expression.free_symbols})
    assert sympy.simplify(parsed / expression) == 1


_PIECES = [
    *[
        r"\frac",
        r"\sqrt",
        r"\binom",
        r"\Gamma",
        r"\int",
        r"\left",
        r"\over",
        r"\alpha",
        r"\infty",
        r"\mathrm{d}",
        r"{}_3F_2",
        r"EPPF_0",
        r"Integral",
    ],
    *[
        "{",
        "}",
        "(",
        ")",
        "[",
        "]",
        "|",
        "^",
        "_",
        "!",
        ",",
        ";",
        "+",
        "-",
        "*",
        "/",
        "$",
        "\\",
        "0",
        "1",
        "2",
        "99",
        ".5",
        "1e9",
        "c",
        "z",
        "dw",
        "w",
        "e",
        "exp",
        "log",
        "²",
        "₀",
        "√",
        "é",
    ],
    " ",
]
_CELLS = [cell for row in TABLE_4.values() for cell in row[:3]]


@pytest.mark.long
@settings(max_examples=800)
@given(
    st.one_of(
        st.text(max_size=20),
        st.lists(st.sampled_from(_PIECES), max_size=14).map("".join),
        st.builds(
            lambda text, i, j: text[:i] + text[j:],
            st.sampled_from(_CELLS),
            *[st.integers(0, 90)] * 2,
        ),
    ),
    st.sampled_from([None, NAMES]),
)
def test_random_and_truncated_input_gives_only_the_packages_errors(text, names):
    with contextlib.suppress(em.FormulaError):
        assert isinstance(em.parse_formula(text, names), sympy.Expr)


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from(
            [
                *[
                    "DP",
                    "PY",
                    "Nested",
                    "Gamma",
                    "SSP",
                    "Mixture",
                    "FiniteWeights",
                    "base=",
                    "a",
                    "1",
                    "'",
                    "\x00",
                    "**",
                    "(",
                    ")",
                    "[",
                    "]",
                    ",",
                ]
            ]
        ),
        max_size=10,
    )
)
def test_random_models_give_only_the_packages_errors(pieces):
    with contextlib.suppress(em.InputError):
        assert isinstance(em.read_model("".join(pieces)), em.Process)
