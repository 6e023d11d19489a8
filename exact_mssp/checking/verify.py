"""`verify`: a statement as it stands, or a formula for a named quantity."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

import sympy

from exact_mssp.checking import vocabulary
from exact_mssp.checking.named_formula import NamedFormula, for_every_group
from exact_mssp.checking.statement import judge_readings
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.assignments import THE_COUNT, THE_SIZE
from exact_mssp.meaning.claims.context import own_names
from exact_mssp.meaning.readings import readings_of
from exact_mssp.models.process import Process, read_process
from exact_mssp.partitions.counts import read_count
from exact_mssp.quantities.named import QUANTITIES
from exact_mssp.quantities.open_question import OpenQuestion
from exact_mssp.running.budget import within_budget
from exact_mssp.syntax.formula import Passage, read_macros

# Arithmetic leaves the last digits of a float in doubt.
_DIGITS_OF_A_FLOAT = sys.float_info.dig - 1


def verify(
    process: Process,
    quantity: str,
    formula: object = None,
    *,
    notation: Mapping[str, Any] | None = None,
    where: str | Sequence[str] = (),
    macros: str | Path | Sequence[str | Path] = (),
    up_to: int | None = None,
    **arguments: Any,
) -> Verdict:
    r"""Prove a statement, or find a counterexample. Every side is evaluated from the pEPPF.

    `verify(process, statement)` takes a statement as it stands in a manuscript, in LaTeX or plain
    text. `verify(process, quantity, formula)` takes a formula for a named quantity, which may also
    be a SymPy expression; `arguments` are then those of the quantity.

    `notation` fixes what some letters stand for, as in {"theta": "alpha"}. `where` has definitions
    that follow the formula, and `macros` files that define its commands. Every case of `up_to`
    observations is checked, and a proof for all sizes is sought.

    >>> em.verify(em.process("DP"), r"E[K_n] = \sum_{i=1}^n \frac{M}{M+i-1}").status
    'proved'
    >>> em.verify(em.process("HGN"), "correlation", r"\frac{\gamma_0(\gamma+1)}{\gamma+\gamma_0}")
    proved: an exact identity on the whole domain
    """
    process = read_process(process, "process")
    limit = None if up_to is None else read_count(up_to, "up_to", 1)
    sources = read_macros(macros)

    def named(question: OpenQuestion) -> NamedFormula:
        return NamedFormula(process, question, notation or {}, limit)

    def check() -> Verdict:
        clauses = [Passage.of(x, sources) for x in ([where] if isinstance(where, str) else where)]
        if formula is None:
            _check_is_a_statement(quantity, arguments)
            letters = _fixed_letters(process, notation or {})
            return judge_readings(
                readings_of(process, Passage.of(quantity, sources), clauses, letters), limit
            )
        if isinstance(formula, str):
            passage = Passage.of(formula, sources)
            return for_every_group(
                process,
                quantity,
                arguments,
                passage,
                lambda x: named(x).of_passage(passage, clauses),
            )
        if clauses:
            raise InputError("where-clauses go with a formula that is text")
        return _of_a_python_value(named(OpenQuestion.read(process, quantity, arguments)), formula)

    return within_budget("the check", check).for_users()


def _check_is_a_statement(text: object, arguments: Mapping[str, Any]) -> None:
    if not isinstance(text, str):
        raise InputError(f"a statement is text, but this is {type(text).__name__}")
    if text.strip() in QUANTITIES:
        raise InputError(f"give a formula after {text}, as in: correlation '1/(1+alpha)'")
    if arguments:
        raise InputError(
            f"{min(arguments)} goes with a quantity's name; a statement has its own sizes"
        )


def _fixed_letters(process: Process, notation: Mapping[str, Any]) -> dict[str, sympy.Expr]:
    own = {"n": THE_SIZE, "k": THE_COUNT} | own_names(process, 2)
    return vocabulary.notation_symbols(own, notation)


def _of_a_python_value(named: NamedFormula, formula: object) -> Verdict:
    """Return the verdict on a formula that is a number or a SymPy expression, and not text.

    A float is a rounded value, and a formula with floats in it may be off by their rounding.
    """
    value = vocabulary.read_formula(formula, named.symbols)
    if isinstance(formula, (float, Decimal, sympy.Float)):
        _, digits, exponent = Decimal(str(formula)).as_tuple()
        doubtful = 0 if isinstance(formula, Decimal) else len(digits) - _DIGITS_OF_A_FLOAT
        is_a_double = isinstance(formula, float) or len(digits) == sys.float_info.dig
        return named.of_value(value, -int(exponent) - (max(doubtful, 0) if is_a_double else 0))
    verdict = named.of_value(value, None)
    floats = formula.atoms(sympy.Float) if isinstance(formula, sympy.Basic) else ()
    found, wanted = verdict.formula_value, verdict.expected_value
    if verdict.status != "refuted" or not floats or found is None or wanted is None:
        return verdict
    bits = min(number._prec for number in floats)
    if found.is_finite and abs(found - wanted) <= abs(wanted) * 2 ** sympy.Integer(10 - bits):
        reason = "it differs from the truth by no more than its floats are rounded; write fractions"
        return replace(verdict, status="undecided", reason=reason)
    return verdict
