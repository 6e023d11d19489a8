"""Checks a model that a user has defined, so that no value comes from one that is no process.

On first use, every small case is checked exactly. After that, each value that is asked for is
checked by the addition rule, against the sample with one observation fewer, and so on downwards.
"""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import sympy
from flint import arb

from exact_mssp import hooks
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

# In a larger sample, only the last step is checked, since each costs several values.
_LARGEST_CHECKED_ALL_THE_WAY = 24
_MOST_GROUPS_AT_FIRST = 4
_BITS, _DIGITS_SHOWN = 128, 17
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


hooks.checked.register(checked)


class _Checks:
    """What has been checked of one model. Each method raises `InputError` at a fault."""

    def __init__(self, model: Any, groups: int) -> None:
        self._model, self._groups = model, groups
        self._passed: set[Any] = set()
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
            raise self._no_process(groups, verdict.summary())

    def of_counts(self, columns: Columns) -> None:
        if isinstance(self._model, GibbsType):
            self.of_weight(sum(map(sum, columns)), len(columns))
            return
        columns = canonical(columns)
        seen = [j for j, size in enumerate(row_sums(columns, len(columns[0]))) if size]
        for group in seen:
            earlier = columns
            while (earlier := _without_one(earlier, group)) and self._of_step(earlier, group):
                sizes = row_sums(earlier, len(columns[0]))
                if sum(sizes) > _LARGEST_CHECKED_ALL_THE_WAY:
                    break
                group = max(j for j, size in enumerate(sizes) if size)

    def _of_step(self, columns: Columns, group: int) -> bool:
        """Check the addition rule for the group's next observation, unless that has been done."""
        if (columns, group) in self._passed or self._solver is None:
            return False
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
        return True

    def of_weight(self, size: int, species: int) -> None:
        """Check V(n, k) = (n - k sigma) V(n + 1, k) + V(n + 1, k + 1), on a way down to (1, 1)."""
        for n in range(size - 1, 0 if size <= _LARGEST_CHECKED_ALL_THE_WAY else size - 2, -1):
            species = k = max(species - 1, 1)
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
        """Values for the symbols, at which different formulas differ."""
        space = Space(self._model.parameters(self._groups))
        return next(space.generic_points(1), None)

    @property
    def _where(self) -> str:
        values = ", ".join(f"{x} = {to_text(value)}" for x, value in (self._point or {}).items())
        return f" at {values}" if values else ""

    @functools.cached_property
    def _solver(self) -> Solver[arb] | None:
        """Balls keep large samples cheap. An opaque part has no values to check."""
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


def _without_one(columns: Columns, group: int) -> Columns:
    """Take one observation of the group from its smallest species."""
    place = min((d for d, x in enumerate(columns) if x[group]), key=lambda d: sum(columns[d]))
    fewer = subtract(columns[place], unit_column(group, len(columns[place])))
    return canonical(x for x in (*columns[:place], fewer, *columns[place + 1 :]) if any(x))


def _check_is_not_overridden(model: Process) -> None:
    """The fast routes of a model such as DP would pass over a subclass's own definition."""
    kinds = type(model).__mro__
    given = next(kind for kind in kinds if kind.__module__.startswith("exact_mssp."))
    own = kinds[: kinds.index(given)]
    changed = [name for name in _DEFINITIONS if any(name in vars(kind) for kind in own)]
    if changed and not getattr(given, "__abstractmethods__", None):
        raise InputError(
            f"{type(model).__name__} changes the {changed[0]} of {given.__name__}, whose own "
            "formulas would still be used; make it a subclass of Process, Measure or GibbsType"
        )
