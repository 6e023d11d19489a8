"""Decides which cases a model reaches cheaply.

That is read from the model's routes, and never from a clock, so one command always gives one file.
"""

import contextlib
import functools
import math
from collections import Counter
from contextlib import AbstractContextManager

import sympy

from exact_mssp.arithmetic.safe_expressions import Special
from exact_mssp.errors import LimitError
from exact_mssp.models.finite_mixture import MFM
from exact_mssp.models.independent import Independent
from exact_mssp.models.measure import GibbsType
from exact_mssp.models.own import Story
from exact_mssp.models.process import Marginal, Process
from exact_mssp.partitions.counts import Sizes
from exact_mssp.running.budget import RefusedError, refusing_past, work_limit
from exact_mssp.solving.solver import Model, Route, Task, routes_for
from exact_mssp.testing.case_values import case_value, has_fractions, is_at_scale
from exact_mssp.testing.vector_cases import VectorCase

_LARGEST_SMALL_CASE, _STEPS_FOR_A_SMALL_CASE = 9, 2e5
# A large case is left out if its size alone shows that it takes more than this many steps.
_STEPS_FOR_A_LARGE_CASE = 5e6
_LARGEST_SPECIAL_CASE = 32
# For a value that is summed from a law: its size, and the operations that the law may take.
_LARGEST_SUMMED, _OPERATIONS_FOR_A_LAW = 500, 5e5


def is_small(case: VectorCase) -> bool:
    return case.size <= _LARGEST_SMALL_CASE


def limit_on_integrals(case: VectorCase, include_large: bool) -> AbstractContextManager[None]:
    """Return a context that refuses a small case if extreme parameters make it costly.

    Its integral says so before it starts. With `include_large`, nothing is refused.
    """
    if include_large or not is_small(case):
        return contextlib.nullcontext()
    return refusing_past(_STEPS_FOR_A_SMALL_CASE)


def value_within_reach(
    case: VectorCase, process: Process, include_large: bool
) -> sympy.Expr | None:
    """Return a case's value, or None if it has none or is too large for this model.

    Without `include_large`, only closed forms are taken to large sizes.
    """
    if _is_too_costly(case, process, include_large):
        return None
    is_reached = (
        is_small(case)
        or _has_closed_forms(process)
        or (include_large and _has_route(case, process))
    )
    if not is_reached or _follows_impossible_counts(case, process):
        return None
    if is_small(case) or is_at_scale(case):
        return case_value(case, process)
    if _is_too_special(case, process):
        return None
    try:
        with refusing_past(_STEPS_FOR_A_LARGE_CASE):
            return case_value(case, process)
    except RefusedError:
        return None


def _is_too_costly(case: VectorCase, process: Process, include_large: bool) -> bool:
    """Return whether the model rules a case out.

    A story rules out any large case, and some models rule out a case of several groups.
    """
    if not is_small(case) and any(isinstance(part, Story) for part in process.all_parts()):
        return True
    sizes = _sizes_with_every_draw(case)
    groups = sum(size > 0 for size in sizes.values())
    if groups > 1 and _has_nested_integrals(process):
        return not (include_large and groups == 2 and max(sizes.values()) <= 2)
    return groups > 2 and not _takes_three_groups(process)


def _sizes_with_every_draw(case: VectorCase) -> Counter[int]:
    """Return each group's size, counting its further sample and the draw that is predicted."""
    given = case.arguments
    observed = [*map(sum, given["counts"])] if "counts" in given else given.get("sizes", [])
    sizes = Counter(dict(enumerate(observed, 1)))
    sizes.update(dict(enumerate(given.get("more", []), 1)))
    sizes.update(given.get("groups", []))
    if "group" in given:
        sizes[given["group"]] += 1
    return sizes


def _has_nested_integrals(process: Process) -> bool:
    """Return whether the model's tie across is an integral of integrals.

    Such an integral takes a second for each pair of sizes, and more for larger ones.
    """
    return _is_an_integral_of_integrals(process.tie_across())


@functools.lru_cache(maxsize=16)
def _is_an_integral_of_integrals(value: sympy.Expr) -> bool:
    for function in value.atoms(Special):
        with contextlib.suppress(NotImplementedError):  # It is not written in other functions.
            integrals = function.formula().atoms(sympy.Integral)
            if any(integral.function.has(sympy.Integral) for integral in integrals):
                return True
    return False


def _takes_three_groups(process: Process) -> bool:
    others = [[0]] * ((process.group_count or 3) - 3)
    try:
        with work_limit(math.inf):  # Then a refusal is the model's own, and not the clock's.
            process.peppf([[1], [1], [1], *others])
    except LimitError:
        return False
    return True


def _follows_impossible_counts(case: VectorCase, process: Process) -> bool:
    if not case.traits.is_conditional:
        return False
    if is_small(case):
        return bool(process.peppf(case.arguments["counts"]) == 0)
    if isinstance(process, Marginal):  # Its integral is costly, and a DP makes any counts possible.
        return False
    return bool(process.peppf(case.arguments["counts"], digits=3).is_zero)


def _has_closed_forms(process: Process) -> bool:
    """Return whether moments and further samples need no law, as for DP, PY, DM and Gnedin.

    Under a prior, as in MFM, each is a sum or an integral.
    """
    sizes = (2,) * (process.group_count or 2)
    tasks = Task.SPECIES_MEAN, Task.SPECIES_VARIANCE, Task.FURTHER_SAMPLE
    return all(
        not isinstance(part, (Marginal, MFM)) and _own_route(task, part, sizes)
        for part in _models_in(process)
        for task in tasks
    )


def _has_route(case: VectorCase, process: Process) -> bool:
    """Return whether there is a way to a large case that does not list every outcome."""
    if case.traits.is_further:
        return _reaches_further_sample(case, process)
    if case.traits.needs_no_law:
        return True
    sizes = tuple(case.arguments["sizes"])
    laws = [_own_route(Task.SPECIES_COUNT, part, sizes) for part in _models_in(process)]
    if not case.traits.is_moment or not is_at_scale(case):
        return all(laws)
    # A construction asks its parts for laws of many sizes, so their costs multiply.
    operations = math.prod(law.operations(*sizes) for law in laws if law and law.operations)
    is_short = case.size <= _LARGEST_SUMMED and operations <= _OPERATIONS_FOR_A_LAW
    return all(laws) and is_short and _has_few_integrals(process, sizes)


def _has_few_integrals(process: Process, sizes: Sizes) -> bool:
    """Return whether the law of the number of species takes at most one integral a count."""
    if isinstance(process, Independent):
        return all(_has_few_integrals(process.groups[j], (n,)) for j, n in enumerate(sizes))
    if isinstance(process, Marginal):
        # Only a Gamma prior has both routes. Under others, hundreds of integrals take minutes.
        tasks = Task.SPECIES_COUNT, Task.FURTHER_SAMPLE
        return all(_is_made_for(task, process, sizes) for task in tasks)
    has_priors = any(isinstance(part, Marginal) for part in _models_in(process))
    return isinstance(process, GibbsType) or (has_fractions(process) and not has_priors)


def _reaches_further_sample(case: VectorCase, process: Process) -> bool:
    sizes = tuple(map(sum, case.arguments["counts"]))
    if isinstance(process, Independent):
        return all(_reaches_further_sample(case, process.groups[j]) for j in range(len(sizes)))
    if case.arguments.get("frequency") and not (process.is_one_measure and has_fractions(process)):
        return False
    is_fast = isinstance(process, GibbsType) or _is_made_for(Task.FURTHER_SAMPLE, process, sizes)
    return is_fast and case.size <= _LARGEST_SUMMED


def _is_too_special(case: VectorCase, process: Process) -> bool:
    if has_fractions(process):
        return False
    if not case.traits.is_of_one_partition:
        return not (process.is_one_measure and case.size <= _LARGEST_SPECIAL_CASE)
    is_simple = len(case.arguments["counts"][0]) <= 2 and not process.parts()
    return not (is_simple or case.size <= _LARGEST_SPECIAL_CASE)


def _models_in(process: Process) -> set[Model]:
    return {part for part in process.all_parts() if isinstance(part, Model)}


def _own_route(task: Task, model: Model, sizes: Sizes) -> Route | None:
    """Return the route that would be taken, or None if it is the general one."""
    chosen = routes_for(task, model, sizes[:1] if model.is_one_measure else sizes)[0]
    return None if chosen.kind is Model else chosen


def _is_made_for(task: Task, model: Model, sizes: Sizes) -> bool:
    """Return whether the route is for certain parts or priors, such as a DP with a Gamma."""
    chosen = _own_route(task, model, sizes)
    return chosen is not None and chosen.when is not None
