"""Sums, products and special functions: how they are read, and how they are printed back."""

import pickle

import pytest
import sympy
from hypothesis import example, given, settings, strategies as st
from published_formulas import CASES, names_of, read_case, read_equation
from sympy import Product, Sum, binomial, factorial, harmonic, oo, polygamma, rf

import exact_mssp as em
from exact_mssp.arithmetic.special import UpperGamma
from exact_mssp.terms.discrete import ALL, ArraySum, Entry, Indicator, Stirling, StirlingSecond

NAMES = {s.name: s for s in sympy.symbols("alpha sigma n k m J n_1 alpha_j c")}
alpha, sigma, n, k, m, J, n_1, alpha_j, c = NAMES.values()
ARRAYS = {"n": "n", "I": "n", "alpha": "alpha"}
i, j, d = sympy.symbols("i j d")
n_i, n_j = Entry("n", i), Entry("n", j)


def read(text, names=NAMES):
    return read_equation(text, names, ARRAYS).sides[-1].value


def canonical(expression, depth=0):
    """With each index named after its depth, so that equal formulas compare equal."""
    if isinstance(expression, (Sum, Product)):
        *inner, (index, lower, upper) = expression.limits
        body = expression.func(expression.function, *inner) if inner else expression.function
        new = sympy.Symbol(f"index{depth}")
        parts = (body.xreplace({index: new}), lower, upper)
        return sympy.Function(expression.func.__name__)(*(canonical(p, depth + 1) for p in parts))
    if isinstance(expression, ArraySum):
        new = {index: sympy.Symbol(f"axis{a}") for a, index in enumerate(expression.entry.indices)}
        limits = (part.xreplace(new) for part in expression.args[1:])
        return ArraySum(canonical(expression.body, depth), *limits)
    parts = [canonical(part, depth) for part in expression.args]
    return expression.func(*parts) if parts else expression


READINGS = [
    (r"\sum_{i=1}^n \frac1i + 1", Sum(1 / i, (i, 1, n)) + 1),
    (r"\sum\limits^{\infty}_{i=0} \sigma^i c", Sum(c * sigma**i, (i, 0, oo))),
    (r"\sum_{i \ge 1} \sigma^i", Sum(sigma**i, (i, 1, oo))),
    (r"\sum_{i>k}^n i", Sum(i, (i, k + 1, n))),
    (r"\sum_{0 \le i < k} i", Sum(i, (i, 0, k - 1))),
    (r"\sum_{1 \le i \le n/2} i", Sum(i, (i, 1, sympy.floor(n / 2)))),
    (r"\sum_{1\le i<j\le k} n_i n_j", Sum(n_i * n_j, (j, i + 1, k), (i, 1, k - 1))),
    (r"\sum_{k=1}^{k} k", Sum(i, (i, 1, k))),
    (r"k\left(\sum_{k=1}^n k\right) + k", k * Sum(i, (i, 1, n)) + k),
    (r"\sum_{k=1}^n k - \sum_{k=1}^m k", Sum(i, (i, 1, n)) - Sum(i, (i, 1, m))),
    (r"\prod_{i=1}^k n_i \prod_{j=1}^m j", Product(n_i, (i, 1, k)) * Product(j, (j, 1, m))),
    (r"\prod_{i=1}^k n_i \prod_{i=1}^m i", Product(n_i, (i, 1, k)) * Product(j, (j, 1, m))),
    (r"\prod_{i=1}^k i \prod_{j=1}^i j", Product(i * Product(j, (j, 1, i)), (i, 1, k))),
    (r"\prod_{i=1}^k c\, n_i / i", Product(c * n_i / i, (i, 1, k))),
    (r"\prod_{i=1}^k c", Product(c, (i, 1, k))),
    (r"c/\prod_{i=1}^k n_i", c / Product(n_i, (i, 1, k))),
    (r"\alpha_j \prod_{j=1}^J \alpha_j", alpha_j * Product(Entry("alpha", j), (j, 1, J))),
    (r"\sum_{i=1}^k I_{i+1} n_1", Sum(Entry("n", i + 1) * n_1, (i, 1, k))),
    (
        r"n_{km} n_{\bullet k} n_{k\cdot}",
        Entry("n", k, m) * Entry("n", ALL, k) * Entry("n", k, ALL),
    ),
    (r"\prod_{j=1}^J \sum_{0 \le t_j \le n_j} t_j", Product(Sum(i, (i, 0, n_j)), (j, 1, J))),
    (
        r"\sum_{0 \le t_{jd} < n_{jd}} c^{t_{\bullet\bullet}}",
        ArraySum(c ** Entry("t", ALL, ALL), Entry("t", j, d), 0, Entry("n", j, d) - 1),
    ),
    (r"(c)_{n\uparrow} + (c)^{\uparrow n} + c^{\overline n} + c_{n↑}", 4 * rf(c, n)),
    (r"(c)_{n\downarrow} + c^{\underline{n}}", 2 * rf(c - n + 1, n)),
    (r"(c)_{k-1\uparrow\sigma}", Product(c + i * sigma, (i, 0, k - 2))),
    (r"(c)_{2\downarrow\sigma} (c|\sigma)_2", c**2 * (c - sigma) * (c + sigma)),
    (r"(c)_{-1} + \binom{n}{-1}", 1 / (c - 1)),
    (r"\binom nk (n-k)!", binomial(n, k) * factorial(n - k)),
    (r"|s(n,k)| + c(n,k) + {n \brack k} + \left[{n \atop k}\right]", 4 * Stirling(n, k, 0)),
    (
        r"\genfrac{[}{]}{0pt}{}{n}{k} + \genfrac\{\}{0pt}{}nk",
        Stirling(n, k, 0) + StirlingSecond(n, k),
    ),
    (r"S(n,k) + {n \brace k} + \left\{ n \atop k \right\}", 3 * StirlingSecond(n, k)),
    ("s(n,k)", (-1) ** (n - k) * Stirling(n, k, 0)),
    (r"\mathscr{C}(n,k;\sigma)", sigma**k * Stirling(n, k, sigma)),
    (r"S_{-\sigma}(n,k)", Stirling(n, k, -sigma)),
    (
        r"\psi(c) + \psi''(c) + \psi^{(m)}(c) + \psi_1(c)",
        sum(polygamma(o, c) for o in (0, 1, 2, m)),
    ),
    (r"H_{n-1} + H_n^{(2)} + H_n^2", harmonic(n - 1) + harmonic(n, 2) + harmonic(n) ** 2),
    (r"\min\{n,k\} + \max(1,k) + (n \wedge k)", 2 * sympy.Min(n, k) + sympy.Max(1, k)),
    (r"\lfloor n/2 \rfloor \left\lceil c \right\rceil", sympy.floor(n / 2) * sympy.ceiling(c)),
    ("B(c,n)", sympy.gamma(c) * sympy.gamma(n) / sympy.gamma(c + n)),
    (r"\gamma(k,c) + 2\Gamma(k;c)", sympy.gamma(k) + UpperGamma(k, c)),
    (r"c \ln n + 1", c * sympy.log(n) + 1),
    (
        r"\mathbb 1_{k=1} + 1_{\{k=1\}} + I(k=1) + [k=1] + \delta_{k,1}",
        5 * Indicator(sympy.Eq(k, 1)),
    ),
    (
        r"\mathbf{1}\{1 \le k < n, m \ne 0\}",
        Indicator((sympy.S(1) <= k) & (k < n) & sympy.Ne(m, 0)),
    ),
]


@pytest.mark.parametrize(("text", "expected"), READINGS)
def test_notation_is_read(text, expected):
    assert canonical(read(text)) == canonical(expected)


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        (r"\prod_{i=1}^k n_i c", "c", "Move it before"),
        (r"\prod_{i=1}^k n_i / c", "c", "inside the product"),
        (r"\prod_{i=1}^k n_i \sum_{j=1}^n j", r"\sum", "inside the product"),
        (r"\prod_{i=1}^k c \prod_{j=1}^n j", r"\prod_{j", "inside the product"),
        (r"\prod_{i=1}^k n_i \cdot -i", "-i", "negative factor"),
        (r"{\prod_{i=1}^k n_i} i", "{", "do not print"),
        (r"\sum_{k=1}^n c + k^2", "k^2", "index of the sum"),
        (r"\sum_{j=1}^J c - \alpha_j", r"\alpha_j", "index of the sum"),
        (r"c/\sum_{i=1}^k i c", "c", "above or below"),
        (r"\sum_{i<k} i", "i<k", "start at 0 or at 1"),
        (r"\sum_i n_i", "i n", "range of i"),
        (r"\sum_{i=1} i", "i=1", "first and last"),
        (r"\sum_{i=1}^n", r"\sum", "must follow"),
        (r"\sum_{i=1}^k \sigma_i", r"\sigma_i", "takes no index"),
        (r"\sum_{i=1}^k n_{2i+1}", "n_", "one index or several"),
        (r"\sum_{\boldsymbol\ell} 1", r"\boldsymbol", "where-clause"),
        (r"c^{(n)}", "^", "to rise.*to fall"),
        (r"c_{[n]}", "_", "to rise.*to fall"),
        (r"C(n,k;\sigma)", "C", "sign of C"),
        ("|S(n,k)|", "S", "first kind"),
        ("S_2(n,k)", "S", "number the kind"),
        ("V(n,k)", "V", "no known function"),
        (r"\ln n\, c", r"\ln", "argument end"),
        (r"(n - 1 \wedge k)", r"\wedge", "how far"),
        (r"\mathbb{1}(k)", "k", "needs a condition"),
        (r"1 + \cdots + (2n-1)", r"\cdots", "guessed"),
        (r"(M(M))(M)\cdots(\min(\sigma,H_n))", r"\cdots", "guessed"),
        (r"\prod_{i=1}^k \sum_{j=1}^i j \prod_{l=1}^n l", r"\prod_{l", "inside the product"),
        (r"\log(n-1)!", "!", "inside the logarithm"),
        ("H_0", "H", "unknown symbol"),
    ],
)
def test_two_readings_are_an_error_at_the_place(text, place, message):
    with pytest.raises(em.FormulaError, match=message) as error:
        read(text)
    assert text[error.value.position :].startswith(place)


def test_a_symbol_is_not_taken_for_the_function_of_its_letter():
    psi, big_b, s, big_h = letters = sympy.symbols("psi B s H")
    names = NAMES | {letter.name: letter for letter in letters}
    assert (
        read(r"B(1+c) s(n) H(c) \psi\cdot(c)", names)
        == big_b * (1 + c) * s * n * big_h * psi * c**2
    )
    assert read("|s(n,k)|", names) == Stirling(n, k, 0)
    for text in (r"\psi(c)", "H_n"):
        with pytest.raises(em.FormulaError):
            read(text, names)
    mixed = psi * (c + 1) * polygamma(0, c) * big_h * harmonic(n)
    assert read(em.to_latex(mixed), names) == em.parse_formula(em.to_latex(mixed)) == mixed


@pytest.mark.parametrize("size", range(6))
def test_stirling_numbers_agree_with_the_sums_that_define_them(size):
    central = read(r"\mathscr{C}(n,k;\sigma)")
    noncentral = read(r"\mathscr{C}(n,k;\sigma,c)")
    total = 0
    for blocks in range(size + 2):
        at = {n: size, k: blocks}
        assert sympy.expand((central - noncentral.subs(c, 0)).subs(at).doit()) == 0
        assert Stirling(size, blocks, sigma).subs(sigma, -2) == Stirling(size, blocks, -2)
        total += noncentral.subs(at).doit() * rf(alpha, blocks)
    assert sympy.expand(total - rf(sigma * alpha - c, size)) == 0


def test_substitution_leaves_names_and_bound_indices_alone():
    total = ArraySum(n * d * Entry("t", ALL), Entry("t", d), k, Entry("n", d))
    assert total.free_symbols == {n, d, k}
    expected = ArraySum(6 * Entry("t", ALL), Entry("t", d), 1, Entry("n", d))
    assert total.subs({n: 2, d: 3, k: 1}) == expected
    assert pickle.loads(pickle.dumps(total)) == total
    assert pickle.loads(pickle.dumps(ALL)) is ALL


def assert_parses_back(expression, names):
    for show in (em.to_text, em.to_latex):
        assert canonical(read(show(expression), names)) == canonical(expression), show(expression)


@pytest.mark.parametrize("expression", [expected for _, expected in READINGS], ids=str)
def test_every_term_parses_back(expression):
    assert_parses_back(expression, NAMES)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['model']} {case['quantity']}")
def test_published_formulas_are_read_and_parse_back(case):
    equation = read_case(case)
    names = {symbol.name: symbol for symbol in names_of(case)[0].values()}
    for side in (x for x in equation.sides if not x.is_name and not x.has_operator):
        assert_parses_back(side.value, names)


def test_printing_is_as_an_author_would_write_it():
    eppf = Product(rf(1 - sigma, n_j - 1), (j, 1, k)) * rf(alpha + 1, n - 1)
    latex = em.to_latex(eppf).replace(r"\left", "").replace(r"\right", "")
    assert latex == r"(1 + \alpha)_{n - 1} \prod_{j=1}^{k} (1 - \sigma)_{n_{j} - 1}"
    assert read(em.to_latex(alpha * sympy.EulerGamma)).doit() == alpha * sympy.EulerGamma


def _combinations(parts):
    indices, ends = st.sampled_from([i, j, k]), st.sampled_from([n, k, j + 1])
    return st.one_of(
        st.builds(sympy.Add, parts, parts),
        st.builds(sympy.Mul, parts, parts),
        st.builds(sympy.Pow, parts, st.sampled_from([-1, 2, m])),
        st.builds(lambda part: -part, parts),
        st.builds(lambda part: rf(part, n, evaluate=False), parts),
        st.builds(lambda part: factorial(part + c), parts),
        st.builds(lambda body, index, end: Sum(body, (index, 1, end)), parts, indices, ends),
        st.builds(lambda body, index, end: Product(body, (index, 1, end)), parts, indices, ends),
    )


def by_hand(expression, values):
    if isinstance(expression, (Sum, Product)):
        *inner, (index, lower, upper) = expression.limits
        body = expression.func(expression.function, *inner) if inner else expression.function
        places = range(by_hand(lower, values), by_hand(upper, values) + 1)
        terms = [by_hand(body, values | {index: sympy.Integer(place)}) for place in places]
        return sympy.Add(*terms) if isinstance(expression, Sum) else sympy.Mul(*terms)
    parts = [by_hand(part, values) for part in expression.args]
    if isinstance(expression, factorial):
        return parts[0] ** 2 + 3  # Any function will do, and this one stays small.
    return expression.func(*parts) if parts else values.get(expression, expression)


@settings(max_examples=300)
@example(Product(Sum(j * Product(k, (k, 1, n)), (j, 1, i)), (i, 1, n)))
@given(st.recursive(st.sampled_from([i, j, k, alpha, alpha_j]), _combinations, max_leaves=6))
def test_printed_sums_and_products_keep_their_reach(expression):
    numbers = {i: 5, j: 1, k: 3, n: 2, m: 3, c: "1/7", alpha: "2/11", alpha_j: "3/13"}
    values = {symbol: sympy.Rational(number) for symbol, number in numbers.items()}
    if expression.has(sympy.zoo, sympy.nan):
        return
    for show in (em.to_text, em.to_latex):
        parsed = em.parse_formula(show(expression), {symbol.name: symbol for symbol in values})
        assert by_hand(parsed, values) == by_hand(expression, values), show(expression)
