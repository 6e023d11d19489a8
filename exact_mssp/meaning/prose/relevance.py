"""Decides whether a formula that has a reading says anything of the model."""

from __future__ import annotations

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.readings import Reading
from exact_mssp.meaning.prose.models import ModelInText
from exact_mssp.models.one_group import OneGroup
from exact_mssp.models.process import Process
from exact_mssp.statements.claim import Claim
from exact_mssp.terms import random
from exact_mssp.terms.written import Term


class DefinitionError(InputError):
    """Says that a formula only defines, so there is nothing in it to check."""


def why_it_claims_nothing(reading: Reading, process: Process) -> str:
    """Return why a reading is to be passed over, true or not, or "" if it is a claim."""
    for claim in reading.claims:
        if claim.truth == claim.formula and not claim.caveat and len(reading.claims) == 1:
            raise DefinitionError("it is a definition")
        if claim.sides.has(random.BaseMass) and not random.is_about_the_model(claim.sides):
            return "it says nothing of the model's law"
        if claim.relation == "≈":
            return "it is an approximation"
        if claim.sides.has(sympy.Integral) and claim.sides.has(Term):
            return "it may average over a prior"
        if not claim.sides.has(Term) and not claim.caveat and not _is_a_step(claim):
            return "it may be a definition or an equation to solve, and no identity"
        is_one_measure = claim.process.is_one_measure and not isinstance(claim.process, OneGroup)
        if is_one_measure and reading.names_groups and not reading.is_of_one_level:
            return "it is about groups, but the model has one measure"
    if (
        reading.claims
        and reading.guess
        and (_lacks_the_model(reading, process) or reading.claims[0].relation == "~")
    ):
        return reading.guess
    return ""


def _is_a_step(claim: Claim) -> bool:
    """Return whether plain algebra is a claim: both sides share a parameter and a size."""
    shared = claim.truth.free_symbols & claim.formula.free_symbols
    is_of_the_model = len(shared) > 1 and bool(shared & set(claim.space.domains))
    return claim.relation == "==" and is_of_the_model


def _lacks_the_model(reading: Reading, process: Process) -> bool:
    """Return whether a reading's formulas have nothing of the model.

    E[K] = 5 or P(K = k) = 1/n is what a prior is chosen for.
    """
    formulas = sympy.Tuple(*(claim.formula for claim in reading.claims))
    parameters = {x for claim in reading.claims for x in claim.process.symbols()}
    parts = (*parameters, *process.symbols(), random.BaseMass, random.Moment, random.GibbsWeight)
    is_general = formulas.has(*parts, sympy.Sum, sympy.Product) or {*formulas} == {0}
    is_of_sticks = any(claim.caveat and not claim.sides.has(Term) for claim in reading.claims)
    return bool(parameters) and not is_general and not is_of_sticks


def why_it_may_mean_less(reading: Reading, model: ModelInText) -> str:
    """Return why a failure may only show that a reading is about something else, or ""."""
    assert model.process is not None
    if reading.conditionals:
        return ""
    if _lacks_the_model(reading, model.process):
        return "it has none of the model's parameters, so it may be a target"
    if any(map(_shares_out_the_concentration, reading.claims)):
        return "it divides a parameter by a count, so it may be about finitely many weights"
    has_groups = not model.process.is_one_measure
    if has_groups and not (reading.names_groups or reading.is_of_one_level or model.is_stated):
        return "it names no group, so it may be about one measure of the model"
    return ""


def _shares_out_the_concentration(claim: Claim) -> bool:
    """Return whether a term divides a parameter by another letter, as in n_k + α/K."""
    terms = (x for total in claim.formula.atoms(sympy.Add) for x in total.args)
    shares = (term.as_numer_denom() for term in terms)
    parameters = set(claim.process.symbols())
    return any(x in parameters and y.is_Symbol and y not in parameters for x, y in shares)
