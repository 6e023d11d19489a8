"""Reading formulas, and reading back what the package prints."""

import contextlib

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from models import EVERY, fitted, value
from sympy import Rational, sqrt

import exact_mssp as em
from exact_mssp.tables.published import TABLE_4

NAMES = {s.name: s for s in sympy.symbols("alpha alpha_0 sigma epsilon_j rho_alpha M c z gamma")}
alpha, alpha_0, sigma, epsilon_j, rho_alpha, M, c, z, gamma = NAMES.values()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\alpha(1-\sigma)", alpha * (1 - sigma)),
        (r"$\dfrac{\alpha}{2} + \tfrac12 - \frac\alpha2 + \frac 1{4}$", Rational(3, 4)),
        (r"\left[1+\Big(\alpha\Big)\right]\cdot\bigl\{c\bigr\}\times\,z\;\!", (1 + alpha) * c * z),
        (r"\(\sqrt{c}\sqrt2 + \sqrt[3]{z}\)", sqrt(2) * sqrt(c) + sympy.cbrt(z)),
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


@st.composite
def printed_values(draw):
    process = EVERY[draw(st.sampled_from(sorted(EVERY)))]
    sizes = draw(st.sampled_from([[2], [1, 1], [2, 1], [2, 2]]))
    entries = list(process.law(fitted(process, sizes, 0)))
    choices = [*(entry.probability for entry in entries), process.correlation()]
    return draw(st.sampled_from(choices))


@settings(max_examples=150)
@given(printed_values(), st.sampled_from([em.to_text, em.to_latex]))
def test_whatever_is_printed_parses_back_to_the_same_value(expression, show):
    parsed = em.parse_formula(show(expression), {s.name: s for s in expression.free_symbols})
    atoms = expression.free_symbols | expression.atoms(sympy.core.function.AppliedUndef)
    point = {atom: Rational(value(str(atom))) / (1 if atom.is_Symbol else 3) for atom in atoms}
    left, right = (side.xreplace(point) for side in (parsed, expression))
    assert left == right or abs(sympy.N(left, 15) / sympy.N(right, 15) - 1) < 1e-13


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


@settings(max_examples=3000)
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
