"""One grammar keeps the letters as they are written, and a fixed set of names is bound after it."""

import pytest
import sympy
from published_formulas import read_equation
from sympy import Rational

import exact_mssp as em
from exact_mssp.arithmetic.safe_expressions import Quadrature
from exact_mssp.syntax.binding import NameCheck
from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.statement import read_display
from exact_mssp.syntax.vocabulary import Vocabulary
from exact_mssp.terms.discrete import Entry, Indicator
from exact_mssp.terms.written import Letter, Operator

n, k, c, p = sympy.symbols("n k c p")
NAMES = {"n": n, "k": k, "c": c, "P_0(A)": p}
NAMES |= {"alpha": Rational(5, 2), "sigma": Rational(0), "M": Rational(999), "L": Rational(1)}


def read(text, *where):
    return read_equation(text, NAMES, {"n": "n"}, where).sides[-1].value


def written(text, vocabulary):
    return read_display(Passage.of(text), vocabulary).statements[0].sides[0].value


@pytest.mark.parametrize(
    "text",
    [
        r"\frac{\alpha + k\sigma}{(\alpha)_M} e^{\pi}",
        r"n_{k+1} P_0(A) H_3",
        r"\mathbb{1}\{1 \le k < M\} E[K_n^{(k)}]",
    ],
)
def test_the_tree_is_the_same_for_a_statement_and_for_fixed_names(text):
    of_a_statement = written(text, Vocabulary.of_statements(["alpha", "sigma", "M"], Choices()))
    assert of_a_statement is not None
    assert written(text, NameCheck(NAMES, {"n": "n"}).vocabulary) == of_a_statement


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"1 - \frac{\sqrt[3]{\sigma}}{2}", 1),
        (r"\sum_{i=1}^{\alpha} i + \sum_{\alpha < i \le 4} i", 3 + 7),
        (r"\sum_{i=1}^{\pi} i", 6),
        (r"H_3 + H_2^{(2)}", Rational(11, 6) + Rational(5, 4)),
        (r"\delta_{n_k,1}", Indicator(sympy.Eq(Entry("n", k), 1))),
        (r"\sum_{j=1}^2 j(c)_j", c + 2 * c * (c + 1)),
        (r"n_k(c)^2 \pi(c) H_2(P_0(A))", Entry("n", k) * c**3 * sympy.pi * 3 * p / 2),
        (r"n_1 + n_2 + \cdots + n_4", sum(Entry("n", i) for i in range(1, 5))),
        (r"\sum_{I=1}^1 \sum_{J=2}^2 n_{IJ}", Entry("n", 1, 2)),
    ],
)
def test_bound_names_give_the_value(text, expected):
    assert sympy.expand(read(text).doit() - expected) == 0


def test_names_are_put_in_all_at_once():
    assert em.parse_formula("n^2/k", {"n": k, "k": n}) == k**2 / n


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        (r"\sigma/\sigma", r"\sigma", "not a finite real"),
        ("2^{M^M}", "^{M", "limited to 1000"),
        ("((1+c)^M)^M", "^M", "limited to degree"),
        ("E[K_n 2^{M^M}]", "^{M", "limited to 1000"),
        ("H_2^{(2^{M^M})}", "^{M", "limited to 1000"),
        (r"(-1)^\alpha", "^", "negative number"),
        (r"\sum_{i=\alpha}^n i", "i=", "whole first and last"),
        (r"3 + \cdots + L", r"\cdots", "-1 terms"),
        (r"1 + \cdots + \alpha", r"\cdots", "5/2 terms"),
        (r"c + \theta_i - \theta_i", r"\theta_i -", "unknown symbol 'theta_i'"),
        ("1/(1+alhpa)", "alhpa", "Did you mean alpha"),
        (r"\int_0^1 \alpha \,d\alpha", "d", "already a name"),
        (r"\sum_i^n i", "i^", "no first value"),
        (r"S^n_{k,c}", "S", "Stirling"),
        ("K^{(n)}", "K", "to rise"),
        ("P_0(A^{(c)})", "P_0", "takes one set"),
        ("0 (k, n)", ",", "a list"),
        (r"0 (k \cap n)", r"\cap", "a set"),
        (r"\mathbb{1}\{k = \text{new}\}", "new", "words"),
    ],
)
def test_what_has_no_value_once_bound_is_pointed_at(text, place, message):
    with pytest.raises(em.FormulaError, match=message) as error:
        read(text)
    assert text[error.value.position :].startswith(place)


def test_inside_an_operator_only_the_known_numbers_are_put_in():
    subject = Letter("n", "n_j", [sympy.Symbol("j")], []) * Rational(5, 2)
    assert read(r"E[\alpha n_j] + n_k") == Operator("E", [subject], []) + Entry("n", k)


def test_an_integral_binds_only_the_arguments_of_a_definition():
    w = sympy.Symbol("w")
    assert read(r"\int_0^1 g(w)\,dw", "g(w) = w^2") == Quadrature(w**2, (w, 0, 1))
    with pytest.raises(em.FormulaError, match="unknown symbol 'w'"):
        read(r"\int_0^1 a\,dw", "a = w^2")


def test_a_variable_of_integration_may_have_a_subscript():
    text, w = r"\int_0^1 dw_1\, w_1^2", sympy.Symbol("w_1")
    assert read(text) == written(text, Vocabulary()) == Quadrature(w**2, (w, 0, 1))


def test_a_defined_s_is_no_stirling_number():
    text = r"S_{n,k}^2 \text{ where } S_{n,k} = n + k"
    assert read(text) == written(text, Vocabulary()) == (n + k) ** 2


@pytest.mark.parametrize(
    "text", ["E[n]", r"\lim_{n \to \infty} 1/n", r"\begin{cases} 1 & n = 1 \end{cases}"]
)
def test_a_value_has_nothing_that_only_a_statement_may(text):
    with pytest.raises(em.FormulaError, match=r"not a formula|not in a value"):
        em.parse_formula(text, NAMES)


def test_a_limit_is_no_formula_for_a_quantity():
    with pytest.raises(em.FormulaError, match="a limit is not a formula"):
        em.verify(em.process("DP"), "species_mean", r"\lim_{n \to \infty} 1/n", sizes="n")
