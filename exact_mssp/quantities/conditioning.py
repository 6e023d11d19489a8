"""The events that a formula was conditioned on.

A ratio of probabilities cancels the factors that make both 0, so it may have a value where it has
no meaning: after three species, DM with M = 2 would give a new one a negative chance.
"""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import TypeVar

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.arithmetic.safe_expressions import unguarded
from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.errors import InputError
from exact_mssp.printing.expressions import to_text

Result = TypeVar("Result")

_events: ContextVar[list[sympy.Expr] | None] = ContextVar("events", default=None)


def condition_on(probability: T, field: Field[T]) -> None:
    """Say that the result is conditional on an event with this probability."""
    if isinstance(field, Symbolic):
        condition_on_formula(lambda: unguarded(field.to_sympy(probability)))


def condition_on_formula(formula: Callable[[], sympy.Expr]) -> None:
    """Say that the result is conditional on an event that is impossible where a formula is 0.

    The formula is made only if it is wanted.
    """
    if (events := _events.get()) is not None:
        events.append(formula())


def with_events(compute: Callable[[], Result]) -> tuple[Result, list[sympy.Expr]]:
    """Return the result of `compute`, and the probability of each event that it is given."""
    events: list[sympy.Expr] = []
    token = _events.set(events)
    try:
        return compute(), [event for event in dict.fromkeys(events) if event.free_symbols]
    finally:
        _events.reset(token)


def check_possible(
    probability: sympy.Expr, point: Mapping[sympy.Symbol, sympy.Expr], advice: str = ""
) -> None:
    """Raise an error if the probability is 0 at the point, whatever its other symbols are."""
    field = Symbolic(len(probability.free_symbols))
    if field.is_zero(field.number(probability.xreplace(point))):
        where = ", ".join(f"{x} = {to_text(point[x])}" for x in sorted(point, key=str))
        raise InputError(
            f"at {where}, what the quantity is conditioned on has probability 0{advice}"
        )
