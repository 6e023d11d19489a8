"""Checks each published cell of Table 4 against the value derived from the pEPPF."""

import functools
import re
from dataclasses import replace

import sympy
from sympy import Rational

from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.checking.comparison import compare
from exact_mssp.checking.identity import proved_sign
from exact_mssp.checking.space import Point, Space
from exact_mssp.checking.verdict import Verdict, weakest
from exact_mssp.checking.vocabulary import Symbols, vocabulary
from exact_mssp.models import catalogue
from exact_mssp.models.process import Process
from exact_mssp.notation.parser import parse_formula
from exact_mssp.notation.printing import to_text
from exact_mssp.quantities.named import ask
from exact_mssp.tables.published import DEFINITIONS, Limit

FORMULA_COLUMNS = ("correlation", "tie_across", "tie_within")
# The correlation that each limit column is about.
LIMIT_COLUMNS = {"independence": sympy.S.Zero, "exchangeability": sympy.S.One}

_GRID_DIGITS = 30
_GRID_Z = "0 1/50 1/2 49/50 1"
_GRIDS = {
    "GM-DP": ("c", "1/1000 1/30 1 12 50 1000"),
    "GM-sigma": ("sigma", "1/50 1/5 1/2 4/5 49/50"),
}


@functools.cache
def check_formula(name: str, column: str, latex: str) -> Verdict:
    process, quantity = catalogue.process(name), ask(column)
    space, symbols = vocabulary(process, quantity)
    defined = {key: parse_formula(text, symbols) for key, text in DEFINITIONS.get(name, {}).items()}
    formula = parse_formula(latex, symbols | defined)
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


def check_limits(name: str, column: str, limits: list[Limit]) -> Verdict:
    process = catalogue.process(name)
    space, symbols = vocabulary(process, ask("correlation"))
    if not limits:
        return _check_no_limit(process, space, LIMIT_COLUMNS[column])
    verdicts = [
        _check_limit(process, space, _target(x, symbols), LIMIT_COLUMNS[column]) for x in limits
    ]
    verdict = weakest(verdicts)
    return replace(verdict, reason="; ".join(v.reason for v in verdicts)) if verdict else verdict


def _target(limit: Limit, symbols: Symbols) -> Point:
    target: Point = {}
    for name, value in limit.values.items():
        is_per_group = f"{name}_j" in symbols and name not in symbols
        for each in [f"{name}_j", f"{name}_k"] if is_per_group else [name]:
            target[parse_formula(each, symbols)] = sympy.oo if value == "oo" else Rational(value)
    return target


def _limit(expression: sympy.Expr, target: Point) -> sympy.Expr:
    """The joint limit, which by continuity is the value there; nan or zoo if that is undefined."""
    inverses = {s: sympy.Dummy() for s, value in target.items() if value == sympy.oo}
    if inverses:
        expression = sympy.cancel(expression.xreplace({s: 1 / t for s, t in inverses.items()}))
    at = {inverses.get(s, s): sympy.S.Zero if s in inverses else v for s, v in target.items()}
    value = expression.xreplace(at)
    return value if value.has(sympy.nan, sympy.zoo) else readable(value)


def _check_limit(process: Process, space: Space, target: Point, correlation: sympy.Expr) -> Verdict:
    ties = process.tie_across(), process.tie_within(1), process.tie_within(2)
    across, *within = (_limit(tie, target) for tie in ties)
    for tie in within:
        if tie.has(sympy.nan, sympy.zoo) or proved_sign(tie * (1 - tie), space) != 1:
            witness = {to_text(symbol): value for symbol, value in target.items()}
            return Verdict("refuted", "the tie within must stay off 0 and 1", None, witness, tie)
    verdict = compare(across / sympy.sqrt(sympy.Mul(*within)), correlation, space)
    if not verdict:
        return replace(
            verdict, reason=f"the correlation does not tend to {correlation}", expected=None
        )
    return replace(verdict, reason=f"correlation {correlation}, tie within {to_text(within[0])}")


def _check_no_limit(process: Process, space: Space, correlation: sympy.Expr) -> Verdict:
    """No limit exists if the correlation stays on the far side of 1/2."""
    side = 1 if correlation == 0 else -1
    if proved_sign(process.correlation() - sympy.S.Half, space) == side:
        return Verdict(
            "proved", f"the correlation is always {'above' if side > 0 else 'below'} 1/2"
        )
    return Verdict("undecided", f"nothing shows that the correlation stays off {correlation}")
