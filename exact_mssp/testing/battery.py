"""The checks that every process must pass, for a class of your own as for the package's."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy

from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.checking.comparison import compare
from exact_mssp.checking.functions import check_peppf, default_groups
from exact_mssp.checking.verdict import Verdict, weakest
from exact_mssp.models.process import Process, read_process
from exact_mssp.partitions.classes import classes
from exact_mssp.partitions.counts import Sizes, read_matrix, unit_column
from exact_mssp.solving.solver import Model, Route, Solver, Task, routes_for
from exact_mssp.statements.space import Space


def check_process(process: Process, story: Process | None = None, max_size: int = 4) -> Verdict:
    """Check that a process defines a valid pEPPF, and that each faster route agrees with it.

    Valid is as for `check_peppf`. `story` is a `Story`, or any process, that it must also equal.

    >>> em.testing.check_process(em.process("HDP"))
    holds: a valid pEPPF for every case with up to 4 observations
    """
    process, field = read_process(process, "process"), Symbolic()
    groups = max(default_groups(process), process.group_count or 2)

    def by_definition(rows: list[list[int]]) -> sympy.Expr:
        return field.to_sympy(process.probability(*read_matrix(rows), Solver(field)))

    verdicts = [check_peppf(by_definition, max_size, groups=groups, domain=process)]
    if verdicts[0].status == "refuted":  # The solver would refuse it.
        return verdicts[0]
    if story is not None:
        verdicts.append(check_peppf(by_definition, max_size, groups=groups, equals=story))
    return weakest([*verdicts, *_routes_that_differ(process)])


def _routes_that_differ(process: Process) -> Iterator[Verdict]:
    for task, model, sizes in route_cases(process):
        routes = routes_for(task, model, sizes)
        wanted = answers(routes[-1], model, sizes) if routes[1:] else {}
        for route in routes[:-1]:
            found = answers(route, model, sizes)
            for outcome in found.keys() | wanted.keys():
                own, usual = (each.get(outcome, sympy.S.Zero) for each in (found, wanted))
                space = Space(model.parameters(model.group_count or 3))
                if own != usual and not (verdict := compare(own, usual, space)):
                    reason = f"for {task.value} at sizes {sizes}, the route {route.name} differs"
                    yield Verdict(verdict.status, reason)
                    return


def answers(route: Route, model: Model, sizes: Sizes) -> dict[Any, sympy.Expr]:
    """Return what a route gives when it is forced, as exact numbers by outcome."""
    field = Symbolic()
    answer = route.compute(model, sizes, Solver(field))
    if route.task in (Task.SPECIES_MEAN, Task.SPECIES_VARIANCE):
        answer = {"moment": answer}
    elif route.task is Task.FURTHER_SAMPLE:
        answer = _further_answers(answer, sizes)
    elif route.task in (Task.PEPPF, Task.LIKELIHOOD):
        answer = {columns: answer(columns) for columns, _ in classes(sizes)}
    elif route.task is Task.LAW:
        answer = {(i, columns, count): p for i, (columns, count, p) in enumerate(answer())}
    elif route.task is Task.SPECIES_COUNT:
        answer = dict(enumerate(answer.coeffs()))
    elif route.task not in (Task.JOINT_SPECIES_COUNT, Task.SHARED_COUNT):
        answer = {(n, k): answer(n, k) for n in (1, 2, 5) for k in (1, 2) if k <= n}
    return {outcome: field.to_sympy(p) for outcome, p in answer.items() if not field.is_zero(p)}


def _further_answers(after: Any, sizes: Sizes) -> dict[Any, Any]:
    """Return the values for two more draws in all, after one species in each group."""
    columns = tuple(unit_column(j, len(sizes), n) for j, n in enumerate(sizes) if n)
    sample = after(columns, (1, 1) if len(sizes) == 2 else (2,))
    return {
        "new": sample.new_species_mean(),
        **{("frequency", times): sample.frequency_mean(times) for times in (1, 2, 9)},
        **{("discovery", times): sample.discovery(times, 0) for times in (0, 2)},
    }


def route_cases(process: Process) -> Iterator[tuple[Task, Model, Sizes]]:
    """Yield each part of the process with each task, and sizes that suit both."""
    for model in dict.fromkeys(part for part in process.all_parts() if isinstance(part, Model)):
        for sizes in [(3, 2), (0, 3), (4,), (2, 1, 1)]:
            if len(sizes) <= (model.group_count or 3):
                yield from (
                    (task, model, sizes) for task in (Task.PEPPF, Task.LAW, Task.SPECIES_COUNT)
                )
                if len(sizes) == 2:
                    yield Task.JOINT_SPECIES_COUNT, model, sizes
                    yield Task.SHARED_COUNT, model, sizes
        tasks = (Task.LIKELIHOOD, Task.SPECIES_MEAN, Task.SPECIES_VARIANCE, Task.FURTHER_SAMPLE)
        yield from ((task, model, (2, 1)) for task in tasks)
        yield Task.FURTHER_SAMPLE, model, (0,)
        yield from ((task, model, ()) for task in (Task.GIBBS_WEIGHT, Task.NEW_SPECIES))
