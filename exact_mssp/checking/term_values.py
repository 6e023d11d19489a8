"""The value or the closed form of a term such as E[K_n | K_{n-1} = k]."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import sympy

from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.checking.judge import judge, right_formula
from exact_mssp.checking.trials import Trials
from exact_mssp.errors import InputError
from exact_mssp.meaning.readings import readings_of
from exact_mssp.models.process import Process
from exact_mssp.running.budget import within_budget
from exact_mssp.statements.claim import Claim
from exact_mssp.statements.evaluation import ImpossibleError
from exact_mssp.statements.links import with_plain_letters
from exact_mssp.statements.written_out import UndefinedError
from exact_mssp.syntax.formula import Passage, read_macros
from exact_mssp.terms import random


def term_value(
    process: Process, term: str, macros: str | Path | Sequence[str | Path]
) -> sympy.Expr:
    passage = Passage.of(f"{term} = 0", read_macros(macros))
    readings = [each for each in readings_of(process, passage) if not each.guess]
    claims = [claim for reading in readings for claim in reading.claims]
    if (
        not readings
        or any(claim.formula != 0 for claim in claims)
        or not random.is_about_the_model(claims[0].truth)
    ):
        raise InputError("a term is a probability or a mean, such as E[K_n], with no = outside it")
    values = within_budget("the term", lambda: [*dict.fromkeys(map(_value, claims))])
    if len(values) > 1 and len(claims) > len(readings):
        raise InputError(
            f"this term has several values, the first {claims[0].about}; number each group"
        )
    if len(values) > 1:
        ways = " Or: ".join(reading.text().replace(" = 0", "", 1) + "." for reading in readings[:2])
        raise InputError(f"this term can be read in several ways: {ways}")
    return values[0]


def _value(claim: Claim) -> sympy.Expr:
    if not claim.variables:
        extent = claim.extents[0]
        try:
            return readable(Trials(claim).truth(next(extent.cases(extent.smallest)), {})[0])
        except ImpossibleError:
            raise InputError("what is given has probability 0") from None
        except UndefinedError:
            raise InputError("this term has no value") from None
    # A closed form need not hold at the edges of the term's own ranges, so it is checked there.
    formula = right_formula(claim)
    if formula is None or not judge(replace(claim, formula=formula)):
        raise InputError("no formula in the sizes is known for this term; give them values")
    return with_plain_letters(formula)
