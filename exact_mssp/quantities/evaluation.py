"""Chooses the arithmetic for a computation, and reads its results out as SymPy values."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

import sympy

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.base import Arithmetic, Number
from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.arithmetic.rationals import NotRationalError, Rationals
from exact_mssp.arithmetic.rounding import read_digits, refine
from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.errors import InputError, LimitError, PrecisionError
from exact_mssp.limits import current_limit, require, work_limit
from exact_mssp.quantities.parameters import Parameter, free_symbols
from exact_mssp.quantities.rule import Rule

Result = TypeVar("Result")
Read = Callable[[Number], sympy.Expr]
Computation = Callable[[Rule, Read], Result]

# Below this many steps, digits are rounded from the exact value.
_CHEAP = 3e5


class Model(Hashable, Protocol):
    """What the quantities need of a process."""

    @property
    def group_count(self) -> int | None: ...

    def rule(self, arithmetic: Arithmetic) -> Rule: ...

    def parameters(self, groups: int) -> list[Parameter]: ...


def evaluate(model: Model, groups: int, compute: Computation[Result], digits: int | None) -> Result:
    """Run `compute(rule, read)`, where `read` turns a number into what the user gets."""
    check_groups(model, groups)
    if digits is None:
        return _exactly(model, groups, compute)
    digits = read_digits(digits)
    require_numeric(model, groups, "digits")

    def rounding(rule: Rule, read: Read) -> Result:
        known: dict[int, Any] = {}
        return compute(rule, lambda number: to_digits(read(number), digits, known))

    def in_balls() -> Result:
        balls = Balls(digits)
        return compute(model.rule(balls), balls.to_sympy)

    with (
        contextlib.suppress(NotRationalError, LimitError),
        work_limit(min(current_limit(), _CHEAP)),
    ):
        return _run(_rational_rule(model, groups), rounding)
    try:
        return refine(in_balls, digits)
    except (LimitError, PrecisionError) as error:
        # Exact arithmetic can tell that a value is 0, and multiplies some polynomials faster.
        with contextlib.suppress(LimitError):
            return _exactly(model, groups, rounding)
        raise error from None


def check_groups(model: Model, groups: int) -> None:
    if model.group_count not in (None, groups):
        raise InputError(f"the model lists {model.group_count} groups, but {groups} are asked for")
    require(100 * groups, f"a model with {groups} groups")


def groups_including(model: Model, *indices: int) -> int:
    """How many groups a computation needs, to cover the groups with these indices."""
    groups = max(model.group_count or 0, max(indices) + 1)
    check_groups(model, groups)
    return groups


def require_numeric(model: Model, groups: int, purpose: str) -> None:
    if symbols := free_symbols(model.parameters(groups)):
        names = ", ".join(symbol.name for symbol in symbols)
        raise InputError(f"for {purpose}, every parameter needs a value; missing: {names}")


def _exactly(model: Model, groups: int, compute: Computation[Result]) -> Result:
    if not free_symbols(model.parameters(groups)):
        with contextlib.suppress(NotRationalError):
            return _run(_rational_rule(model, groups), compute)
    return _run(_symbolic_rule(model, groups), compute)


def _run(rule: Rule, compute: Computation[Result]) -> Result:
    return compute(rule, rule.arithmetic.to_sympy)


# Rules remember their work, so the last few are kept for the next question.
@functools.lru_cache(maxsize=4)
def _rational_rule(model: Model, groups: int) -> Rule:
    values = [p.value for p in model.parameters(groups) if p.value.is_Rational]
    height = max((max(abs(value.p), value.q).bit_length() for value in values), default=1)
    return model.rule(Rationals(height))


@functools.lru_cache(maxsize=4)
def _symbolic_rule(model: Model, groups: int) -> Rule:
    parameters = model.parameters(groups)
    integers = {parameter.value for parameter in parameters if parameter.domain.integer}
    return model.rule(Symbolic(len(free_symbols(parameters)), integers))
