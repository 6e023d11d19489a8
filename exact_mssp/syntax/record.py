"""What the grammar met on its way through a formula, in order, and where.

A tree has no places, and SymPy cancels as it builds one: 0 * theta has no theta. So the names of
a formula are bound with the help of its record.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import sympy

from exact_mssp.syntax.tex.tree import Node
from exact_mssp.terms.operations import OperationError


class OpenTerm(NamedTuple):
    """Records a term that needs a meaning, with what was met inside it.

    A where-clause has no `term`. An indicator is mentioned by the tuple of its conditions, and an
    integral at its variable.
    """

    place: Node
    term: sympy.Basic | None
    parts: Sequence[Met] = ()


class OpenNotation(NamedTuple):
    """Records notation that only a statement's context gives a value, as a sum with no range."""

    place: Node
    problem: str


class Operation(NamedTuple):
    """Records an operation that was carried out on the letters as they are written."""

    place: Node
    operation: Callable[..., Any]
    arguments: list[Any]
    value: sympy.Expr


Met = OpenTerm | OpenNotation | Operation


def mentions_in(record: Iterable[Met]) -> Iterator[OpenTerm]:
    for met in record:
        if isinstance(met, OpenTerm):
            yield met
            yield from mentions_in(met.parts)


def is_a_mention_of(met: Met, *names: str) -> bool:
    is_a_symbol = isinstance(met, OpenTerm) and isinstance(met.term, sympy.Symbol)
    return is_a_symbol and met.place.text in names


def carry_out(place: Node, operation: Callable[..., Any], arguments: Sequence[Any]) -> sympy.Expr:
    """Return the operation's value, or raise an error that points at the place."""
    try:
        value = operation(*arguments)
    except OperationError as error:
        raise place.error(str(error)) from None
    if value.has(sympy.zoo, sympy.nan, sympy.I):
        raise place.error("this is not a finite real number")
    return value
