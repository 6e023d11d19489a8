"""The probabilities of ties, and the correlations that follow from them."""

from __future__ import annotations

from collections.abc import Callable

import sympy

from exact_mssp.arithmetic.enclosure import in_digits
from exact_mssp.arithmetic.unexpanded import Unexpanded
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import Column, add, read_group, unit_column
from exact_mssp.quantities.evaluation import Model, evaluate, groups_including, require_numeric


def two_groups(first: int, second: int) -> tuple[int, int]:
    indices = read_group(first), read_group(second)
    if first == second:
        raise InputError(f"both groups are {first}, but they must differ; see tie_within")
    return indices


def _tied_pair(model: Model, first: int, second: int) -> Column:
    groups = groups_including(model, first, second)
    return add(unit_column(first, groups), unit_column(second, groups))


def tie(model: Model, first: int, second: int, digits: int | None = None) -> sympy.Expr:
    """The chance that two observations, from the groups with these indices, are one species."""
    pair = _tied_pair(model, first, second)
    return evaluate(model, len(pair), lambda rule, read: read(rule.peppf((pair,), pair)), digits)


def unexpanded_tie(model: Model, first: int, second: int) -> sympy.Expr:
    """`tie`, in the shape that the construction gives it."""
    pair = _tied_pair(model, first, second)
    return model.rule(Unexpanded()).peppf((pair,), pair)


def correlation(
    model: Model,
    first: int,
    second: int,
    digits: int | None = None,
    tie: Callable[[Model, int, int], sympy.Expr] = tie,
) -> sympy.Expr:
    one, other = tie(model, first, first), tie(model, second, second)
    if one == 0 or other == 0:
        raise InputError("the correlation is undefined: a group has no ties, so no variance")
    value = tie(model, first, second) / (one if one == other else sympy.sqrt(one * other))
    if digits is not None:
        require_numeric(model, groups_including(model, first, second), "digits")
    return in_digits(value, digits)
