"""Displayed equations: layout, chains, left sides and where-clauses."""

import contextlib

import pytest
import sympy
from hypothesis import given, settings, strategies as st
from published_formulas import CASES, names_of, option, read_equation

import exact_mssp as em
from exact_mssp.syntax.formula import read_name

NAMES = {s.name: s for s in sympy.symbols("alpha rho n k c")}
alpha, rho, n, k, c = NAMES.values()
mass = NAMES["H(A)"] = sympy.Symbol("p")


def read(text, *where):
    return read_equation(text, NAMES, {"n": "n"}, where)


def values(text, *where):
    sides = enumerate(read(text, *where).sides, 1)
    return {number: side.value for number, side in sides if not side.is_name}


def check(text):
    return em.verify(em.DP("c"), "species_mean", text, sizes="n")


@pytest.mark.parametrize(
    "left",
    [
        r"\rho_{j,j'}",
        r"\rho",
        r"\rho(n)",
        "n_1",
        "H_n",
        r"\Pi^{(n)}_k(\mathbf{n})",
        r"\hat{D}_{n,m}",
    ],
)
def test_a_mere_name_is_passed_over(left):
    assert values(left + " = c + 1") == {2: c + 1}


@pytest.mark.parametrize(
    "left",
    [
        "V_{n,k}",
        r"p(n_1,\ldots,n_K)",
        "E[k]",
        "Var(K_n)",
        r"\mathbb{V}\mathrm{ar}(K_n)",
        r"\mathbb{E}\,K_n",
        r"\mathrm{Corr}(\tilde p_1(A), \tilde p_2(A))",
        r"\mathbb{E}\left[K_n\right]",
        r"\mathbb E_\theta\{K_n - k\}",
        r"\Pr(K_n=k \mid X_1,\dots,X_n)",
    ],
)
def test_a_side_about_the_model_is_read(left):
    side = read(left + " = c + 1").sides[0]
    assert side.has_operator
    assert side.value is not None


@pytest.mark.parametrize(
    "left",
    [
        r"\log p(n_1)",
        r"1-\rho",
        r"\rho^2",
        "2E[k]",
        "E[k]/n",
        "nE[K]",
        "E[K]^2",
        r"n(1-\theta)",
        r"E_{n+1}",
        "1-k",
        "k/n",
    ],
)
def test_a_left_side_that_transforms_the_quantity_is_refused(left):
    with pytest.raises(em.FormulaError, match=r"may only name|is not species_mean"):
        check(left + " = 1 + c")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\[ V := c. \]", {2: c}),
        (r"$$c\,,$$", {1: c}),
        ("\\begin{equation*} V = c % = k\n\\label{a=b}\\tag{$*$}\\end{equation*}", {2: c}),
        (r"V &= c + c \nonumber \\[2pt] &= 2c;", {2: 2 * c, 3: 2 * c}),
        (r"V &=& c = \\ &=& k \\", {2: c, 3: k}),
        (r"V &= c \\ &\quad + k \\ &\qquad \times n \\ &= 1", {2: c + k * n, 3: 1}),
        (r"V = \left( c \right. \\ \left. + k \right) n.", {2: (c + k) * n}),
        (r"\alpha(1-c) = \alpha - \alpha c", {1: alpha * (1 - c), 2: alpha - alpha * c}),
        (r"c + k =: W_{n,k}", {1: c + k}),
        ("V = n!= k", {2: sympy.factorial(n), 3: k}),
        (r"V = a/b, \quad \text{where } a = b + 1 \text{ and } b = c.", {2: (c + 1) / c}),
        (r"H(B)(1 - H^2(B))", {1: mass * (1 - mass**2)}),
    ],
)
def test_layout_and_chains(text, expected):
    assert values(text) == expected


def test_a_middle_side_that_may_be_a_call_is_not_taken_for_a_product():
    assert list(values(r"V = k(n) = \psi(n) = c")) == [3, 4]


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("1.8333", 4),
        (r"E[K] \approx -0.50.", 2),
        (r"1.2\times10^{-3}", 4),
        (r"1.25 \cdot 10^3", -1),
        ("1.2e-3", 4),
        ("2", None),
        ("0.5 c", None),
        ("0.5 + 0.25", None),
        ("0.5(2)", None),
    ],
)
def test_a_decimal_has_its_places(text, places):
    assert read(text).sides[-1].decimal_places == places


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        (r"p \propto c", r"\propto", "only an equality"),
        (r"p \sim c", r"\sim", "only an equality"),
        (r"p = c \le n", r"\le", "only an equality"),
        (r"p \overset{n}{=} c", r"\overset", "only an equality"),
        (r"p \approx c", "c", "rounded decimal"),
        (r"p = c \\ q = n", "q", "one equation"),
        (r"p = c \\ -q = n", "-q", "one equation"),
        (r"p = c \qquad q = n", "q", "one equation"),
        (r"p &= c & q &= n", "q", "one equation"),
        (r"p = c - \\ - n", "- n", "repeated"),
        (r"\begin{align} p &= c \\ &= \theta \end{align}", r"\theta", "unknown symbol"),
        (r"p = c \qquad (3.1)", "(3.1)", "equation's number"),
        ("p = c =", "", "ends too early"),
        ("p = 1.83...", "...", "guessed"),
    ],
)
def test_what_is_not_one_equality_is_refused(text, place, message):
    with pytest.raises(em.FormulaError, match=message) as error:
        check(text)
    assert text[error.value.position :].startswith(place)


@pytest.mark.parametrize(
    ("text", "where", "expected"),
    [
        ("2a", ["a = b + 1", "b = c"], 2 * (c + 1)),
        ("a b", ["a = c + 1, b = a^2"], (c + 1) ** 3),
        ("rate^2", ["rate = c + 1"], (c + 1) ** 2),
        ("V_{n+1,2}", ["V_{n,k} = n/k"], (n + 1) / 2),
        ("V_{k,n}", ["V_{n,k} = n/k"], k / n),
        ("G(G(c))^2", ["G(x) := x + 1"], (c + 2) ** 2),
        ("f_2(c, k)", ["f_r(x, y) = x^r - y"], c**2 - k),
        ("q_1 + q_2", ["q_1 = c; q_2 = k"], c + k),
        (r"\tilde c\, c'", [r"\tilde{c} = 2, c^\prime = k"], 2 * k),
        ("s(n,k)", ["s(a,b) = a - b"], n - k),
        (r"\sum_i a_i", [r"1 \le i \le 3", "a_j = j^2"], 14),
        (r"\prod_i i", [r"i = 1,\ldots,4"], 24),
        (r"\sum_{i=1}^2 T(i)", [r"T(x) = \sum_{i=1}^3 x i"], 18),
    ],
)
def test_where_clauses(text, where, expected):
    assert values(text, *where)[1].doit() == expected


@pytest.mark.parametrize(
    ("text", "where", "message"),
    [
        ("a", ["a = b", "b = a"], "in terms of itself"),
        ("c", ["a = 1"], "does not use"),
        ("c", [r"0 \le t_d \le n_d"], "does not use"),
        ("a", [r"a = c - \\ - k"], "repeated"),
        ("a", ["a = 1", "a = 2"], "twice"),
        ("c", ["c = 1"], "already has a meaning"),
        ("a", ["a + 1 = 2"], "is like"),
        ("a", [r"a = 1 + \theta"], r"a = 1 \+ >>>\\theta"),
        (r"\sum_{k=1}^n a", ["a = k + 1"], "another meaning"),
        ("G(1, 2)", ["G(x) = x"], "other indices or arguments"),
    ],
)
def test_faulty_where_clauses(text, where, message):
    with pytest.raises(em.FormulaError, match=message):
        read(text, *where)


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("alphatilde_0", [r"\tilde\alpha_0", r"\widetilde{\alpha}_{0}", r"\tilde{\alpha_0}"]),
        ("alphaprime_0", [r"\alpha'_0", r"\alpha_0'", r"\alpha^{\prime}_0", "alpha'_0", "α′₀"]),
        ("thetastar", [r"\theta^*", r"\theta^{\ast}"]),
        ("nbar", [r"\bar n", r"\overline{n}"]),
        ("theta", ["theta", "θ", r"$\vartheta$"]),
        ("rate", ["rate", r"\mathrm{rate}"]),
    ],
)
def test_a_name_has_one_spelling(name, spellings):
    for spelling in [name, *spellings]:
        assert read_name(spelling) == name
        assert read_equation(f"2 + {spelling}".replace("$", ""), {name: c}).sides[0].value == c + 2


@settings(max_examples=400)
@given(st.sampled_from(CASES), st.integers(0, 150), st.integers(0, 150), st.booleans())
def test_damaged_equations_give_only_the_packages_errors(case, start, stop, is_in_where):
    text, where = case["formula"], option(case, "--where")
    if is_in_where and where:
        where[0] = where[0][: start % 40] + where[0][stop % 40 :]
    else:
        text = text[:start] + text[stop:]
    with contextlib.suppress(em.FormulaError):
        assert read_equation(text, *names_of(case), where).sides
