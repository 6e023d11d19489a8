"""Checks each published formula of Table 4 against the value derived from the pEPPF."""

import functools
import re
from dataclasses import replace

import sympy
from sympy import Rational

from exact_mssp.checking.comparison import compare
from exact_mssp.checking.verdict import Verdict
from exact_mssp.checking.vocabulary import vocabulary
from exact_mssp.models import catalogue
from exact_mssp.papers.table4.published import DEFINITIONS, TABLE_4
from exact_mssp.quantities.named import ask
from exact_mssp.syntax.formula import parse_formula

FORMULA_COLUMNS = ("correlation", "tie_across", "tie_within")

_GRID_DIGITS = 30
_GRID_Z = "0 1/50 1/2 49/50 1"
_GRIDS = {
    "GM-DP": ("c", "1/1000 1/30 1 12 50 1000"),
    "GM-sigma": ("sigma", "1/50 1/5 1/2 4/5 49/50"),
}


def published_formula(name: str, column: str) -> sympy.Expr:
    return _formula(name, column, getattr(TABLE_4[name], column), "tau")


def _formula(name: str, column: str, latex: str, tie_letter: str) -> sympy.Expr:
    process = catalogue.process(name)
    _, symbols = vocabulary(process, ask(column))
    defined = {key: parse_formula(text, symbols) for key, text in DEFINITIONS.get(name, {}).items()}
    defined |= {f"{tie_letter}_{j}": process.tie_within(n) for n, j in enumerate("jk", 1)}
    return parse_formula(latex, symbols | defined)


@functools.cache
def check_formula(name: str, column: str, latex: str, tie_letter: str = "tau") -> Verdict:
    process, quantity = catalogue.process(name), ask(column)
    space, symbols = vocabulary(process, quantity)
    formula = _formula(name, column, latex, tie_letter)
    varied, values = _GRIDS.get(name, ("", ""))
    grid = [
        {symbols[varied]: Rational(value), symbols["z"]: Rational(z)}
        for value in values.split()
        for z in _GRID_Z.split()
    ]
    verdict = compare(formula, quantity.of(process), space, grid, _GRID_DIGITS)
    if verdict.status != "agrees":
        return verdict
    ranges = f"{varied} in {{{values}}} and z in {{{_GRID_Z}}}"
    return replace(verdict, reason=f"{verdict.reason}; {re.sub(r'(?<=[0-9]) ', ', ', ranges)}")
