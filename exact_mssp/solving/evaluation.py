"""Chooses the field for a computation, runs it within the budget, and reads its results out."""

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

import sympy

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.enclosure import to_digits
from exact_mssp.arithmetic.rationals import NotRationalError, Rationals
from exact_mssp.arithmetic.rounding import read_digits, refine
from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.components.parameters import free_symbols, whole_values
from exact_mssp.errors import InputError, LimitError, PrecisionError
from exact_mssp.running.budget import attempt, require, reuse_key, within_budget
from exact_mssp.solving.solver import Model, Solver
from exact_mssp.terms.names import opaque_label

Result = TypeVar("Result")
# It turns a number into what the user gets.
Read = Callable[[Any], sympy.Expr]
Computation = Callable[[Solver[Any], Read], Result]

# Within this many steps, digits are rounded from the exact value. They are the same either way.
_CHEAP = 4e4


def evaluate(
    model: Model, groups: int, compute: Computation[Result], digits: int | None, work: str
) -> Result:
    """Return `compute(solver, read)`, run in a suitable field and within the budget.

    `work` names the computation, should it be past the limit.
    """
    check_groups(model, groups)
    if digits is None:
        return within_budget(work, lambda: _exactly(model, groups, compute))
    digits = read_digits(digits)
    require_numeric(model, groups, "digits")
    with refusing_opaque(model):
        return within_budget(work, lambda: _to_digits(model, groups, compute, digits))


@contextlib.contextmanager
def refusing_opaque(model: Model) -> Iterator[None]:
    """Turn a `LimitError` into an `InputError` if the model has an opaque EPPF.

    This goes around work in digits, where a higher limit would not help such a model.
    """
    try:
        yield
    except LimitError:
        if (value := _opaque_value(model)) is not None:
            raise InputError(
                f"a number is needed, but {value} has no value; "
                "put a measure such as DP(1) in place of the opaque one"
            ) from None
        raise


def _opaque_value(model: Model) -> sympy.Expr | None:
    """Return the tie of a measure in the model whose EPPF is known only by a label, or None."""
    for part in model.all_parts():
        if part.parts() or part.calls_user_code:
            continue
        if isinstance(part, Model) and part.is_one_measure:
            field = Symbolic()
            with contextlib.suppress(LimitError):
                tie = field.to_sympy(Solver(field).eppf(part, (2,)))
                if opaque_label(tie) is not None:
                    return tie
    return None


def _to_digits(model: Model, groups: int, compute: Computation[Result], digits: int) -> Result:
    def rounding(solver: Solver[Any], read: Read) -> Result:
        known: dict[int, Any] = {}
        return compute(solver, lambda number: to_digits(read(number), digits, known))

    def in_balls() -> Result:
        balls = Balls(digits)
        return compute(Solver(balls), balls.to_sympy)

    def in_rationals() -> Result:
        return _run(_rational_solver, model, groups, rounding)

    with contextlib.suppress(NotRationalError):
        if (cheap := attempt(_CHEAP, in_rationals, picks_the_answer=False)) is not None:
            return cheap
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
    each = 20 if model.treats_groups_alike else 10_000
    require(each * groups, f"a model with {groups} groups")


def groups_including(model: Model, *indices: int) -> int:
    """Return how many groups a computation needs, to cover the groups with these indices."""
    groups = max(model.group_count or 0, max(indices) + 1)
    check_groups(model, groups)
    return groups


def require_numeric(model: Model, groups: int, purpose: str) -> None:
    if symbols := model.symbols(groups):
        names = ", ".join(symbol.name for symbol in symbols)
        raise InputError(f"for {purpose}, every parameter needs a value; missing: {names}")


def _exactly(model: Model, groups: int, compute: Computation[Result]) -> Result:
    if not model.symbols(groups):
        with contextlib.suppress(NotRationalError):
            return _run(_rational_solver, model, groups, compute)
    return _run(_symbolic_solver, model, groups, compute)


def _run(make: Any, model: Model, groups: int, compute: Computation[Result]) -> Result:
    solver = (make.__wrapped__ if model.calls_user_code else make)(model, groups, reuse_key())
    try:
        return compute(solver, solver.field.to_sympy)
    except BaseException:
        solver.memory.clear()  # Work that was cut short may be half stored.
        raise


# The last few solvers are kept for the next question.
@functools.lru_cache(maxsize=4)
def _rational_solver(model: Model, groups: int, _: Hashable) -> Solver[Any]:
    values = [p.value for p in model.parameters(groups) if p.value.is_Rational]
    height = max((max(abs(value.p), value.q).bit_length() for value in values), default=1)
    return Solver(Rationals(height))


@functools.lru_cache(maxsize=4)
def _symbolic_solver(model: Model, groups: int, _: Hashable) -> Solver[Any]:
    parameters = model.parameters(groups)
    positive = {
        parameter.value for parameter in parameters if parameter.domain.lower.is_nonnegative
    }
    return Solver(Symbolic(len(free_symbols(parameters)), whole_values(parameters), positive))
