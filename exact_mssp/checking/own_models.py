"""Checks a model that a user has defined, so that no value comes from one that is no process.

On first use, every small case is checked exactly. After that, each value that is asked for is
checked by the addition rule, against the sample with one observation fewer, and so on downwards.
"""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import sympy
from flint import arb

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.precision import working_precision
from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.checking.cases import matrices
from exact_mssp.checking.functions import check_peppf
from exact_mssp.components.parameters import free_symbols
from exact_mssp.errors import InputError
from exact_mssp.models.measure import Gibbs, GibbsType
from exact_mssp.models.own import MSSP
from exact_mssp.models.process import Process
from exact_mssp.models.ssp import SSP, is_opaque
from exact_mssp.partitions.counts import (
    Columns,
    Sizes,
    as_rows,
    canonical,
    read_matrix,
    row_sums,
    subtract,
    unit_column,
    with_observation,
)
from exact_mssp.printing.expressions import to_text
from exact_mssp.solving.solver import Solver, Task
from exact_mssp.statements.space import Space
from exact_mssp.stored.naming import is_the_packages

# Each step costs several values. So a larger sample is checked in its last step, and the largest
# so far all the way down from a part of it.
_LARGEST_CHECKED_ALL_THE_WAY, _LARGEST_PART = 24, 100
_ROUNDING_ERROR = 1e-9
_MOST_GROUPS_AT_FIRST = 4
_BITS, _DIGITS_SHOWN = 128, 17
_ROUNDED = (
    "the addition rule fails by a rounding error; if it computes in floats, use Fraction or SymPy"
)
_DEFINITIONS = ("probability", "block_probability", "gibbs_weight")

# A definition may ask the solver for other values of the same model.
_being_checked: ContextVar[tuple[Process, ...]] = ContextVar("being checked", default=())


def checked(model: Any, task: Task | None, sizes: Sizes, solve: Callable[[], Any]) -> Any:
    """Return the solver's answer to a task, made to check each value before it gives it."""
    if model in _being_checked.get():
        return solve()
    groups = model.group_count or (1 if model.is_one_measure else max(len(sizes), 2))
    known = vars(model).setdefault("_checks", {})
    if groups not in known:
        checks = _Checks(model, groups)
        checks.of_small_cases()
        known[groups] = checks
    checks = known[groups]
    answer = solve()
    if task not in (Task.PEPPF, Task.LIKELIHOOD, Task.GIBBS_WEIGHT):
        return answer

    def value(*arguments: Any) -> Any:
        (checks.of_weight if task is Task.GIBBS_WEIGHT else checks.of_counts)(*arguments)
        return answer(*arguments)

    return value


class _Checks:
    """Checks one model, and remembers what has passed. A fault raises `InputError`."""

    def __init__(self, model: Any, groups: int) -> None:
        self._model, self._groups = model, groups
        self._passed: set[Any] = set()
        self._largest_part = 0
        self._values: dict[Any, arb] = {}
        # The symbols of a function have a domain only if the user has stated it.
        is_a_function = isinstance(model, (Gibbs, SSP, MSSP))
        self._domain = model.conditions() if is_a_function else model.parameters(groups)
        self._knows_its_domain = {*model.symbols(groups)} <= {*free_symbols(self._domain)}

    def of_small_cases(self) -> None:
        model = self._model
        groups = model.group_count or min(self._groups, _MOST_GROUPS_AT_FIRST)
        _check_is_not_overridden(model)
        size, solver = 4 if groups < 4 else 3 if groups < 10 else 2, Solver(Symbolic())

        def value(rows: list[list[int]]) -> sympy.Expr:
            return solver.field.to_sympy(model.probability(*read_matrix(rows), solver))

        with self._calling_the_definition():
            # The checker would report an error of the model's own as a wrong value.
            for rows in matrices(size, groups):
                value(rows)
            verdict = check_peppf(value, size, groups=groups, domain=self._domain)
        if verdict.status == "refuted":
            found, wanted = verdict.formula_value, verdict.expected_value
            is_close = bool(found and wanted and abs(found / wanted - 1) < _ROUNDING_ERROR)
            raise self._no_process(groups, _ROUNDED if is_close else verdict.summary())

    def of_counts(self, columns: Columns) -> None:
        columns, size = canonical(columns), sum(map(sum, columns))
        if isinstance(self._model, GibbsType):
            self.of_weight(size, len(columns))
            return
        for group in _groups_in(columns):
            self._down_from(columns, group, size if size <= _LARGEST_CHECKED_ALL_THE_WAY else 1)
        if part := self._untried_part(size):
            fewer = _first_observations(columns, part)
            self._down_from(fewer, _groups_in(fewer)[-1], part)
            self._largest_part = part

    def _untried_part(self, size: int) -> int:
        """Return the size of a part of a large sample to check whole, or 0 if one has been."""
        part = min(size, _LARGEST_PART)
        is_new = part > max(_LARGEST_CHECKED_ALL_THE_WAY, self._largest_part)
        return part if is_new else 0

    def _down_from(self, columns: Columns, group: int, steps: int) -> None:
        for _ in range(steps):
            if not (columns := _without_one(columns, group)):
                return
            self._of_step(columns, group)
            group = _groups_in(columns)[-1]

    def _of_step(self, columns: Columns, group: int) -> None:
        """Check the addition rule for the group's next observation."""
        if (columns, group) in self._passed or self._solver is None:
            return
        groups = len(columns[0])
        sizes, places = row_sums(columns, groups), range(len(columns) + 1)
        grown = Counter(canonical(with_observation(columns, sizes, group, d)) for d in places)
        with self._calling_the_definition(), working_precision(_BITS):
            parts = [times * self._probability(larger) for larger, times in grown.items()]
            fault = self._fault(self._probability(columns), parts)
        if fault:
            rows = [*map(list, as_rows(columns, groups))]
            where = f"at counts {rows}, for the next observation of group {group + 1}"
            raise self._no_process(groups, f"{where}, {fault}")
        self._passed.add((columns, group))

    def of_weight(self, size: int, species: int) -> None:
        last_steps = size if size <= _LARGEST_CHECKED_ALL_THE_WAY else 1
        part = self._untried_part(size)
        for top, steps in ((size, last_steps), (part, part)):
            for n in range(top - 1, max(top - 1 - steps, 0), -1):
                self._of_weights(n, max(min(species, top) - (top - n), 1))
        self._largest_part = max(self._largest_part, part)

    def _of_weights(self, n: int, k: int) -> None:
        """Check V(n, k) = (n - k sigma) V(n + 1, k) + V(n + 1, k + 1)."""
        if ("V", n, k) in self._passed or self._solver is None:
            return
        with self._calling_the_definition(), working_precision(_BITS):
            room = n - k * self._solver.field.number(self._model.discount)
            parts = [room * self._weight(n + 1, k), self._weight(n + 1, k + 1)]
            fault = self._fault(self._weight(n, k), parts)
        if fault:
            raise self._no_process(1, f"from V({n}, {k}) to the next observation, {fault}")
        self._passed.add(("V", n, k))

    def _fault(self, whole: arb, parts: list[arb]) -> str:
        """Say what is certainly wrong with these parts of a chance, if anything."""
        total, at = sum(parts, arb(0)), self._where
        if self._knows_its_domain and any(part < 0 for part in parts):
            return f"a chance is negative{at}"
        if total < whole or total > whole:
            if abs(total / whole - 1) < _ROUNDING_ERROR:
                return _ROUNDED
            found, wanted = (x.str(_DIGITS_SHOWN, radius=False) for x in (total, whole))
            return f"the addition rule fails{at}: the total is {found}, but should be {wanted}"
        return ""

    def _probability(self, columns: Columns) -> arb:
        if columns not in self._values:
            sizes = row_sums(columns, len(columns[0]))
            self._values[columns] = arb(self._model.probability(columns, sizes, self._solver))
        return self._values[columns]

    def _weight(self, n: int, k: int) -> arb:
        if (n, k) not in self._values:
            assert self._solver is not None
            self._values[n, k] = arb(self._model.gibbs_weight(n, k, self._solver.field))
        return self._values[n, k]

    @functools.cached_property
    def _point(self) -> dict[sympy.Expr, sympy.Expr] | None:
        """Return values for the symbols, at which different formulas differ."""
        space = Space(self._model.parameters(self._groups))
        return next(space.generic_points(1), None)

    @property
    def _where(self) -> str:
        values = ", ".join(f"{x} = {to_text(value)}" for x, value in (self._point or {}).items())
        return f" at {values}" if values else ""

    @functools.cached_property
    def _solver(self) -> Solver[arb] | None:
        """Return a solver in balls, which keep large samples cheap.

        Return None if there is no point, or an opaque part, which has no values to check.
        """
        if self._point is None or is_opaque(self._model):
            return None
        with working_precision(_BITS):
            return Solver(Balls(1, {x: Balls(1).number(y) for x, y in self._point.items()}))

    @contextmanager
    def _calling_the_definition(self) -> Iterator[None]:
        token = _being_checked.set((*_being_checked.get(), self._model))
        try:
            yield
        finally:
            _being_checked.reset(token)

    def _no_process(self, groups: int, fault: str) -> InputError:
        return InputError(f"{self._model!r} is no process of {groups} group(s): {fault}")


def _groups_in(columns: Columns) -> list[int]:
    return [j for j, size in enumerate(row_sums(columns, len(columns[0]))) if size]


def _first_observations(columns: Columns, size: int) -> Columns:
    every = (
        (d, j) for d, x in enumerate(columns) for j, count in enumerate(x) for _ in range(count)
    )
    kept = Counter(itertools.islice(every, size))
    species, groups = {d for d, _ in kept}, range(len(columns[0]))
    return canonical(tuple(kept[d, j] for j in groups) for d in species)


def _without_one(columns: Columns, group: int) -> Columns:
    """Take one observation of the group from its smallest species."""
    place = min((d for d, x in enumerate(columns) if x[group]), key=lambda d: sum(columns[d]))
    fewer = subtract(columns[place], unit_column(group, len(columns[place])))
    return canonical(x for x in (*columns[:place], fewer, *columns[place + 1 :]) if any(x))


def _check_is_not_overridden(model: Process) -> None:
    """Raise an error if the model's class changes the definition of a finished model.

    The fast routes of a model such as DP would pass over a subclass's own definition.
    """
    kinds = type(model).__mro__
    given = next(kind for kind in kinds if is_the_packages(kind))
    own = kinds[: kinds.index(given)]
    changed = [name for name in _DEFINITIONS if any(name in vars(kind) for kind in own)]
    if changed and not getattr(given, "__abstractmethods__", None):
        raise InputError(
            f"{type(model).__name__} changes the {changed[0]} of {given.__name__}, whose own "
            "formulas would still be used; make it a subclass of Process, Measure or GibbsType"
        )
