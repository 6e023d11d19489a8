"""Verdicts on formulas."""

import os
import re
from collections import Counter
from pathlib import Path

import mpmath
import pytest
import sympy
from mutants import mutants
from sympy import Rational
from sympy.core.function import AppliedUndef

import exact_mssp as em
from exact_mssp.papers.table4.published import DEFINITIONS, TABLE_4

DP, alpha = em.process("DP"), sympy.Symbol("alpha")


def cells():
    """Every formula of Table 4, with what its footnote defines written out."""
    for name, row in TABLE_4.items():
        for column in ("correlation", "tie_across", "tie_within"):
            latex = getattr(row, column)
            for key, text in DEFINITIONS.get(name, {}).items():
                latex = f"({text})".join(re.split(rf"(?<![a-z\\]){key}(?![a-z])", latex))
            yield name, column, latex


def read(name, latex):
    symbols = {symbol.name: symbol for symbol in em.process(name).symbols()}
    groups = {n.replace("_1", "_j").replace("_2", "_k"): s for n, s in symbols.items()}
    return em.parse_formula(latex, symbols | groups)


def by_mpmath(expression, point):
    """The value by SymPy and mpmath alone, which are reliable at the small witnesses found."""
    expression = expression.xreplace(
        {atom: point[str(atom)] for atom in expression.atoms(AppliedUndef)}
    )
    expression = expression.xreplace({s: point[s.name] for s in expression.free_symbols})
    for atom in expression.atoms(sympy.Integral):
        integrand = sympy.lambdify(atom.variables, atom.function, "mpmath")
        expression = expression.xreplace(
            {atom: sympy.sympify(mpmath.quad(integrand, atom.limits[0][1:]))}
        )
    for atom in expression.atoms(sympy.Function):
        series = mpmath.hyper(atom.args[1:4], atom.args[4:6], atom.args[6])
        expression = expression.xreplace({atom: sympy.sympify(series)})
    return sympy.N(expression, 15)


def is_valid_witness(name, formula, published, witness):
    em.process(name, **{key: value for key, value in witness.items() if "EPPF" not in key})
    found, truth = by_mpmath(formula, witness), by_mpmath(published, witness)
    return not found.is_real or abs(found - truth) > 1e-9


@pytest.mark.long
def test_every_mutant_is_refuted_unless_it_changes_nothing():
    tally, is_whole = Counter(), bool(os.environ.get("EVERY_MUTANT"))
    for name, column, latex in cells():
        published = read(name, latex)
        for mutant in [*mutants(latex)][:: 1 if is_whole else 9]:
            try:
                verdict = em.verify(em.process(name), column, mutant)
            except em.FormulaError as error:
                assert "not a finite real number" in str(error), mutant
                tally["undefined"] += 1
                continue
            formula = read(name, mutant)
            if verdict.status == "refuted":
                assert is_valid_witness(name, formula, published, verdict.witness), mutant
            else:
                assert verdict.status == "proved", (mutant, verdict)
                assert sympy.cancel(formula**2 - published**2) == 0
            tally[verdict.status] += 1
    documented = (Path(__file__).parents[2] / "docs/verifying.md").read_text(encoding="utf-8")
    count = int(re.search(r"(\d+) mutants that change", " ".join(documented.split()))[1])
    assert tally["refuted"] == count if is_whole else tally["refuted"] > count // 10


def rewritings(formula):
    inside = formula.replace(
        lambda x: x.is_Pow and not x.exp.is_Integer, lambda x: sympy.factor(x.base) ** x.exp
    )
    split = sympy.expand_power_base(formula, force=True)
    return [
        sympy.together(formula),
        sympy.factor(formula),
        sympy.expand(formula, deep=False),
        inside,
        split,
        sympy.sqrt(sympy.factor(formula**2)),
    ]


@pytest.mark.long
def test_every_equivalent_rewriting_is_proved():
    statuses = Counter(
        em.verify(em.process(name), column, show(rewriting)).status
        for name, column, latex in cells()
        if "F_2" not in latex and "int" not in latex
        for rewriting, show in zip(rewritings(read(name, latex)), [em.to_text, em.to_latex] * 3)
    )
    assert statuses == {"proved": 53 * 6}


def test_the_unsquared_additive_tie_is_refuted():
    slip = r"\frac{\epsilon_j}{1+\alpha_0}+\frac{1-\epsilon_j}{1+\alpha_j}"
    verdict = em.verify(em.process("+DP"), "tie_within", slip)
    assert verdict.status == "refuted"
    assert verdict.expected_value == em.process("+DP", **verdict.witness).tie_within()
    assert r"\epsilon_{1}^{2}" in repr(verdict)


@pytest.mark.parametrize(
    ("formula", "status"),
    [
        ("1/(1+alpha) + 10^-40", "refuted"),
        ("1/sqrt((1+alpha)^2) + sqrt(2) 10^-900", "refuted"),
        (r"\int_0^1 w^\alpha dw + 10^{-40}", "refuted"),
        ("-sqrt(1/(1+alpha)^2)", "refuted"),
        ("sqrt((10^9-alpha)^2)/((10^9-alpha)(1+alpha))", "refuted"),
        ("1/(1+alpha) + |(alpha-7.001)(alpha-7.002)| - (alpha-7.001)(alpha-7.002)", "refuted"),
        (sympy.Piecewise((1 / (1 + alpha), alpha < 12345), (0, True)), "refuted"),
        ("1/((alpha+1)^2 - alpha^2 - 2alpha - 1)", "refuted"),
        ("sqrt(alpha^2+2alpha+1)/(1+alpha)^2", "proved"),
        ("(sqrt(2+alpha)-1)(sqrt(2+alpha)+1)/(1+alpha)^2", "proved"),
        ("|alpha^2-alpha+1|/(alpha^3+1)", "proved"),
        (r"\Gamma(\alpha+1)/(\alpha+1)!", "proved"),
        (1 / (1 + sympy.Symbol("alpha", positive=True)), "proved"),
        (r"\int_0^1 w^\alpha \,\mathrm{d}w", "agrees"),
        ("sqrt(3+2sqrt(2))/(1+sqrt(2))/(1+alpha)", "undecided"),
    ],
)
def test_verdicts(formula, status):
    verdict = em.verify(DP, "tie_within", formula)
    assert verdict.status == status
    assert bool(verdict) == (status in ("proved", "agrees"))


def test_the_domain_includes_negative_concentrations_and_only_whole_categories():
    verdict = em.verify(em.process("PY"), "tie_within", "(1-sigma)/(1+|alpha|)")
    assert -verdict.witness["sigma"] < verdict.witness["alpha"] < 0
    assert em.verify(em.process("DM"), "tie_within", "1/M").witness["M"].is_Integer


def test_a_transcendental_formula_is_never_proved():
    process = em.process("GM-DP")
    assert em.verify(process, "correlation", process.correlation()).status == "agrees"
    assert (
        em.verify(process, "correlation", process.correlation() + Rational(1, 10**40)).status
        == "refuted"
    )


@pytest.mark.parametrize(
    ("quantity", "arguments", "formula"),
    [
        ("peppf", {"counts": [[3, 1]]}, r"\frac{2\alpha^2}{(\alpha)_4}"),
        ("moment", {"powers": [[2]], "masses": ["p"]}, "p(1+alpha p)/(1+alpha)"),
        ("predictive", {"counts": [[2, 1]]}, "alpha/(alpha+3)"),
        ("predictive", {"counts": [[2, 1]], "species": 1}, "2/(alpha+3)"),
        ("species_count", {"sizes": [2, 1], "count": 2}, "3 alpha/((alpha+1)(alpha+2))"),
        ("species_mean", {"sizes": [2]}, "1+alpha/(alpha+1)"),
        ("shared_variance", {"sizes": [1, 1]}, "alpha/(alpha+1)^2"),
    ],
)
def test_quantities_with_arguments(quantity, arguments, formula):
    assert em.verify(DP, quantity, formula, **arguments).status == "proved"
    assert em.verify(DP, quantity, f"2({formula})", **arguments).status == "refuted"


def test_notation_and_fixed_parameters():
    swapped = {"theta": "alpha", "alpha": "sigma"}
    assert em.verify(em.process("PY"), "tie_within", "(1-alpha)/(1+theta)", notation=swapped)
    assert em.verify(
        em.process("HDP"), "tie_across", r"1/(1+\theta_0)", notation={"theta": "alpha"}
    )
    assert em.verify(em.process("PY", sigma="1/2"), "tie_within", "(1-sigma)/(1+alpha)")
    assert em.verify(
        em.process("+DP"), "tie_across", "epsilon_j epsilon_3/(1+alpha_0)", groups=(2, 3)
    )
