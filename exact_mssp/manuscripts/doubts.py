"""Why a statement that fails under a reading may be no error of its author's."""

from __future__ import annotations

import contextlib
from dataclasses import replace

import sympy

from exact_mssp.checking.judge import judge
from exact_mssp.checking.trials import Trials
from exact_mssp.errors import MSSPError
from exact_mssp.statements.claim import Claim, Reading
from exact_mssp.terms import random
from exact_mssp.terms.written import Term

_LARGEST_TRIED = 4


def is_plain_algebra(reading: Reading) -> bool:
    return not any(claim.sides.has(Term) or claim.caveat for claim in reading.claims)


def is_about_groups(reading: Reading) -> bool:
    terms = sympy.Tuple(*(claim.sides for claim in reading.claims))
    has_rows = any(len(x.sizes) > 1 for c in reading.claims for s in c.extents if (x := s.data))
    is_named = len({x.args[0] for x in terms.atoms(random.Label, random.Mass)}) > 1
    return is_named or has_rows or bool(reading.level)


def why_it_claims_nothing(reading: Reading) -> str:
    """Empty if it does claim something of the model."""
    if reading.guess and why_it_may_be_a_target(reading):
        return reading.guess
    for claim in reading.claims:
        parameters = set(claim.space.domains)
        if reading.guess and claim.relation == "~":
            return reading.guess
        if claim.sides.has(random.BaseMass) and not random.is_about_the_model(claim.sides):
            return "it says nothing of the model's law"
        if claim.relation == "≈":
            return "it is an approximation"
        if claim.sides.has(sympy.Integral) and claim.sides.has(Term):
            return "it may average over a prior"
        if is_plain_algebra(reading):
            shared = claim.truth.free_symbols & claim.formula.free_symbols
            if claim.relation != "==" or len(shared) < 2 or not shared & parameters:
                return "it may be a definition or an equation to solve, and no identity"
    return ""


def why_it_may_be_a_target(reading: Reading) -> str:
    """E[K] = 5 or P(K = k) = 1/n is what a prior is chosen for."""
    formulas = sympy.Tuple(*(claim.formula for claim in reading.claims))
    parameters = {symbol for claim in reading.claims for symbol in claim.space.domains}
    is_of_the_model = formulas.has(*parameters) or formulas.has(random.BaseMass, random.Moment)
    is_of_the_model = is_of_the_model or formulas.has(random.GibbsWeight, sympy.Sum, sympy.Product)
    return "" if is_of_the_model else "it has none of the model's parameters, so it may be a target"


def excuse(reading: Reading) -> str:
    """How it would be right, if its author left something unsaid. Empty if it would not."""
    with contextlib.suppress(MSSPError):
        first = reading.claims[0]
        used = sympy.Tuple(*(claim.formula for claim in reading.claims)).free_symbols
        for parameter in set(first.process.symbols()) - used:
            if all(_holds_at_zero(claim, parameter) for claim in reading.claims):
                return f"it is right if {parameter} = 0"
        if any(claim.formula.has(sympy.log) for claim in reading.claims):
            loosely = (replace(x, relation="≈") for x in reading.claims if x.relation == "==")
            if any(map(judge, loosely)):
                return "it is right as an approximation"
    return ""


def _holds_at_zero(claim: Claim, parameter: sympy.Symbol) -> bool:
    point, trials = {parameter: sympy.S.Zero}, Trials(claim)
    if claim.relation != "==" or not any(claim.space.given(point).small_points(1)):
        return False
    cases = (case for size in range(_LARGEST_TRIED + 1) for case in trials.cases(size))
    return all(trials.refutation(case, point) is None for case in cases) and bool(trials.passed)
