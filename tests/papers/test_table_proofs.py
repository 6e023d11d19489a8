"""Each step in the derivations of Table 4, checked with SymPy alone."""

import re
import subprocess
from pathlib import Path

import mpmath
import pytest
import sympy
from sympy.core.function import AppliedUndef

from exact_mssp.papers.table4 import proofs
from exact_mssp.papers.table4.published import TABLE_4

n, k, r, s = sympy.symbols("n k r s")
WITH_INTEGRALS = [name for name in TABLE_4 if name.startswith("GM")]


def by_name(formula, values):
    return formula.xreplace({x: values[x.name] for x in formula.free_symbols if x.name in values})


def from_the_facts(name, facts):
    """Return the value that a stated formula gives to this chance or moment, if one does."""
    stated = {sides[0].name: sides[1] for fact in facts for sides in fact.equations}
    if name.startswith("E["):
        moment, value = stated["E[V_j^r(1-V_j)^s]"], 1
        for factor in name[2:-1].split():
            power = int(factor[-2]) if factor.endswith("}") else 1
            value *= moment.subs({r: 0, s: power} if "(1-" in factor else {r: power, s: 0})
        return value
    letter, _, counts = name.partition("(")
    if (eppf := stated.get(rf"{letter}(n_1,\ldots,n_k)")) is None:
        return None
    blocks = [int(size) for size in counts[:-1].split(",")]
    sizes = {x: sympy.Symbol(f"block {x.indices[0]}") for x in eppf.atoms(sympy.Indexed)}
    eppf = eppf.xreplace({x: sympy.Function("block")(*x.indices) for x in sizes})
    eppf = by_name(eppf, {"n": sympy.Integer(sum(blocks)), "k": sympy.Integer(len(blocks))})
    written = eppf.replace(
        lambda x: isinstance(x, sympy.Product),
        lambda x: sympy.prod(
            x.function.subs(x.variables[0], i) for i in range(x.limits[0][1], x.limits[0][2] + 1)
        ),
    )
    return written.replace(sympy.Function("block"), lambda i: blocks[i - 1]).doit()


def are_equal(left, right):
    """Every value here is at least 0, so a root may be squared away."""
    return sympy.cancel(left - right) == 0 or sympy.cancel(left**2 / right**2) == 1


@pytest.mark.parametrize("name", [name for name in TABLE_4 if name not in WITH_INTEGRALS])
def test_each_step_follows_from_those_before_it(name):
    facts, steps = proofs.row_argument(name)
    values, identities = {}, 0
    for sides in (sides for step in steps for sides in step.equations):
        for symbol in sympy.Tuple(*sides).free_symbols:
            is_a_chance = re.match(r"p_|E\[", symbol.name) and symbol.name not in values
            if is_a_chance and (value := from_the_facts(symbol.name, facts)) is not None:
                values[symbol.name] = value
        if sides[0].is_Symbol and sides[0].name not in values:
            values[sides[0].name] = by_name(sides[1], values)
        first, *others = (by_name(side, values) for side in sides)
        assert all(are_equal(first, other) for other in others), sides
        identities += len(others)
    assert identities > 8
    conclusions = [step.equations[0][0].name for step in steps if step.is_a_conclusion]
    assert len(conclusions) == 3
    for conclusion in conclusions:
        letters = values[conclusion].free_symbols | values[conclusion].atoms(AppliedUndef)
        assert not any(str(letter).startswith(("p(", "p_", "E[")) for letter in letters)


@pytest.mark.parametrize("name", WITH_INTEGRALS)
def test_each_integral_that_is_taken_as_known_has_its_value(name):
    point = {"c": sympy.Integer(3), "z": sympy.Rational(1, 3), "sigma": sympy.Rational(1, 2)}
    steps = proofs.row_argument(name).steps
    known = [x for step in steps for x in step.equations if "taken as known" in str(step.text)]
    assert len(known) == 2
    for _, integral, value in known:
        integrand = sympy.lambdify(integral.variables, by_name(integral.function, point), "mpmath")
        ranges = [[0, 1, 100, mpmath.inf]] * len(integral.variables)
        with mpmath.workdps(6):
            found = mpmath.quad(integrand, *ranges, maxdegree=3)
        assert found == pytest.approx(float(by_name(value, point)), rel=2e-3)


def test_the_document_compiles_within_its_lines(needs, tmp_path):
    needs("pdflatex")
    document = Path(__file__).parents[2] / "tables/proofs.tex"
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", document]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "Overfull" not in log
