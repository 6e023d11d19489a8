"""Puts closed forms in place of the named quantities in a term."""

from __future__ import annotations

from typing import Any

import sympy
from sympy import Expr

from exact_mssp.errors import InputError
from exact_mssp.models.process import Process
from exact_mssp.quantities.open_question import OpenQuestion, derived_formula
from exact_mssp.terms.random import SIZE, SPECIES, Named

_USUAL = {"sizes": "n", "more": "m", "count": "k", "frequency": "l", "species": "i"}


def general_question(model: Process, named: Named) -> tuple[OpenQuestion, dict[Expr, Expr]]:
    """Return the quantity's question with a name for each size, and those names' values here."""
    given: dict[str, Any] = {}
    values: dict[Expr, Expr] = dict(zip((SIZE, SPECIES), named.seen))
    for key, value in ((key.name, value) for key, value in named.arguments):
        if isinstance(value, sympy.Tuple):
            names = [f"{_USUAL[key]}_{j}" for j in range(1, len(value) + 1)]
            given[key] = names if len(value) > 1 else [_USUAL[key]]
            values |= zip(map(sympy.Symbol, given[key]), value)
        elif not isinstance(value, Expr):
            given[key] = value.name
        elif key == "group" or (key == "frequency" and value == 0):
            given[key] = int(value)
        else:
            given[key] = _USUAL[key]
            values[sympy.Symbol(_USUAL[key])] = value
    return OpenQuestion.read(model, named.name, given), values


def with_closed_forms(term: Expr, model: Process) -> Expr | None:
    """Return the term with a closed form for each quantity, or None if the model lacks one.

    The result is for reading, and is not proved.
    """

    def closed(named: Named) -> Expr:
        question, values = general_question(model, named)
        return derived_formula(model, question).xreplace(values)

    try:
        return term.replace(lambda part: isinstance(part, Named), closed)
    except InputError:
        return None
