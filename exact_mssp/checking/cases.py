"""The cases on which a user's function is tried, and the comparison of what it returns."""

import copy
import itertools
import math
import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import sympy

from exact_mssp.checking.comparison import compare, value_at
from exact_mssp.checking.identity import proved_sign
from exact_mssp.checking.verdict import Verdict, weakest
from exact_mssp.components.parameters import Domain, Parameter
from exact_mssp.errors import InputError, LimitError, OverrunError, PrecisionError
from exact_mssp.models.process import Process
from exact_mssp.partitions.classes import class_count, classes, sizes_up_to
from exact_mssp.partitions.counts import (
    as_rows,
    canonical,
    read_count,
    read_matrix,
    with_observation,
)
from exact_mssp.running.budget import require
from exact_mssp.statements.space import Space
from exact_mssp.syntax.values import read_value

Rows = list[list[int]]

_STEPS_PER_CASE = 2000
_ALL_ORDERS_UP_TO = 4


def _lists(columns: Iterable[tuple[int, ...]], groups: int) -> Rows:
    return [list(row) for row in as_rows(tuple(columns), groups)]


def matrices(max_size: int, groups: int) -> list[Rows]:
    """Return a count matrix for each class of up to `max_size` observations, smallest first."""
    max_size = read_count(max_size, "max_size", 2)
    balanced = tuple((max_size + j) // groups for j in range(min(groups, 100)))
    samples = math.comb(min(max_size, 1000) + len(balanced), len(balanced))
    work = f"checking every case up to size {max_size}"
    require(_STEPS_PER_CASE * class_count(balanced) * min(samples, 1e99) / max_size, work)
    return [_lists(c, groups) for sizes in sizes_up_to(max_size, groups) for c, _ in classes(sizes)]


def reorderings(rows: Rows) -> list[Rows]:
    """Return the matrix with its columns in descending order, and then in other orders.

    If the columns are few, every order is given.
    """
    columns = canonical(zip(*rows))
    rotations = [columns[i:] + columns[:i] for i in range(len(columns))]
    few = len(columns) <= _ALL_ORDERS_UP_TO
    orders = itertools.permutations(columns) if few else [*rotations, *(r[::-1] for r in rotations)]
    return [_lists(order, len(rows)) for order in dict.fromkeys(orders)]


def grown(rows: Rows, group: int) -> list[Rows]:
    """Return each matrix that a group's next observation may give, a new species last."""
    columns, sizes = read_matrix(rows)
    options = range(len(columns) + 1)
    return [_lists(with_observation(columns, sizes, group, s), len(rows)) for s in options]


class FailedCaseError(Exception):
    """Ends a check at the case that failed, and carries the verdict."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class Checker:
    """Calls a user's function on one case after another, and compares its values.

    It raises `FailedCaseError` at the first refutation, and remembers anything left unproved.
    """

    def __init__(
        self, equals: Process | None, domain: object, groups: int, tolerance: float
    ) -> None:
        if not 0 <= tolerance < 1:
            raise InputError(f"tolerance is {tolerance}, but must be in [0, 1)")
        self._tolerance = tolerance
        self._doubts: list[Verdict] = []
        self._saw_floats, self._knows_truth = False, equals is not None
        self._parameters = _read_domain(equals or domain, groups)
        self._symbols = {s.name: s for p in self._parameters for s in p.value.free_symbols}

    def _fail(self, problem: str, rows: Rows, verdict: Verdict) -> FailedCaseError:
        return FailedCaseError(replace(verdict, reason=f"at counts {rows}, {problem}", counts=rows))

    def call(self, function: Callable[..., Any], rows: Rows, *more: int) -> Any:
        try:
            return function(copy.deepcopy(rows), *more)
        except OverrunError:
            raise
        except (LimitError, PrecisionError) as error:
            unable = Verdict("undecided", "")
            raise self._fail(f"the function could not compute: {error}", rows, unable) from error
        except (ArithmeticError, LookupError, ValueError) as error:
            raise self._fail(
                f"the function raised {error!r}", rows, Verdict("refuted", "")
            ) from error

    def read(self, value: Any, rows: Rows) -> sympy.Expr:
        if hasattr(value, "item") and getattr(value, "size", 0) == 1:  # From NumPy.
            value = value.item()
        if isinstance(value, numbers.Real) and not isinstance(
            value, (numbers.Rational, sympy.Expr)
        ):
            value = sympy.Float(value) if math.isfinite(value) else sympy.nan
        if value is None or (
            isinstance(value, sympy.Expr) and value.has(sympy.nan, sympy.zoo, sympy.oo)
        ):
            raise self._fail("the value is not a finite number", rows, Verdict("refuted", ""))
        if isinstance(value, sympy.Expr) and value.is_number and value.has(sympy.Float):
            self._saw_floats = True
            return sympy.S.Zero if value.is_zero else value
        value = read_value(value, f"the value at counts {rows}")
        return value.xreplace({s: self._symbols.get(s.name, s) for s in value.free_symbols})

    def _space(self, *values: sympy.Expr) -> Space:
        return Space(self._parameters, sympy.Tuple(*values).free_symbols)

    def equal(self, found: sympy.Expr, wanted: sympy.Expr, rows: Rows, problem: str) -> None:
        if found == wanted:
            return
        if not (found.has(sympy.Float) or wanted.has(sympy.Float)):
            verdict = compare(found, wanted, self._space(found, wanted))
        elif found.free_symbols or wanted.free_symbols:
            raise InputError("the function gives floats, so every parameter needs a value")
        else:
            truth = sympy.N(wanted, 20)
            if abs(found - truth) <= self._tolerance * abs(truth):
                return
            verdict = Verdict("refuted", "", wanted, {}, found, sympy.N(truth, 15))
        if not self._knows_truth:  # Both sides are the function's own, so neither is "right".
            verdict = replace(verdict, expected=None)
        if verdict.status == "refuted":
            raise self._fail(problem, rows, verdict)
        if verdict.status != "proved":
            self._doubts.append(
                replace(verdict, reason=f"at counts {rows}, {verdict.reason}", counts=rows)
            )

    def non_negative(self, value: sympy.Expr, rows: Rows) -> None:
        space = self._space(value)
        if value.is_nonnegative or (value.free_symbols and proved_sign(value, space) in (0, 1)):
            return
        unbounded = [s.name for s in value.free_symbols if space.domains[s] == Domain()]
        points = (
            () if unbounded else itertools.chain(space.small_points(20), space.extreme_points(10))
        )
        for point in points:
            if (there := value_at(value, point)).is_negative:
                witness = {str(symbol): number for symbol, number in point.items()}
                raise self._fail(
                    "a value is negative", rows, Verdict("refuted", "", None, witness, there)
                )
        lacking = f" without a domain for {', '.join(sorted(unbounded))}" if unbounded else ""
        self._doubts.append(
            Verdict("undecided", f"the sign at counts {rows} is not settled{lacking}", counts=rows)
        )

    def conclusion(self, claim: str) -> Verdict:
        rough = Verdict("agrees", f"{claim}, to a relative {self._tolerance:g}")
        return weakest([*self._doubts, rough if self._saw_floats else Verdict("holds", claim)])


def _read_domain(domain: Any, groups: int) -> list[Parameter]:
    if isinstance(domain, Process):
        return domain.parameters(groups)
    if isinstance(domain, list) and all(isinstance(each, Parameter) for each in domain):
        return domain
    if not isinstance(domain or {}, Mapping):
        raise InputError("domain must be a process, or {name: (lower, upper)}")

    def end(value: object, infinite: sympy.Expr) -> sympy.Expr:
        is_open = value is None or value == infinite
        return infinite if is_open else read_value(value, "an end of a domain")

    return [
        Parameter.read(str(name), name, Domain(end(lower, -sympy.oo), end(upper, sympy.oo)))
        for name, (lower, upper) in (domain or {}).items()
    ]
