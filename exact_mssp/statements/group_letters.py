"""A letter for a group stands for every group. This finds the ones that need a check."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence

import sympy

from exact_mssp.components.component import Component
from exact_mssp.components.per_group import PerGroup
from exact_mssp.components.substitution import group_number
from exact_mssp.errors import InputError
from exact_mssp.models.nested import Nested
from exact_mssp.models.process import Process

Placing = dict[sympy.Expr, int]

_MOST_PLACINGS, _GROUPS_TRIED_OF_A_FUNCTION = 120, 4


def placings(
    process: Process,
    indices: Collection[sympy.Expr],
    conditions: Sequence[sympy.Basic],
    names: Collection[str],
) -> list[Placing]:
    """Return each way to give groups to the indices, but only one of those that are alike.

    An index is a letter or a number, and different ones stand for different groups. `names` are
    the statement's parameters, since one such as alpha_2 sets its group apart.

    >>> j, k = sympy.symbols("j k")
    >>> placings(em.process("HDP"), [j, k], [], [])
    [{j: 1, k: 2}]
    >>> placings(em.process("HDP", alpha_2=3), [j], [], [])
    [{j: 1}, {j: 2}]
    """
    numbered = {x: int(x) for x in indices if x.is_Integer}
    letters = [x for x in indices if x not in numbered]
    bounds = {int(x) for each in conditions for x in each.atoms(sympy.Integer)}
    apart = {n + step for n in bounds for step in (-1, 0, 1) if n + step > 0}
    if not process.treats_groups_alike:
        apart |= listed_groups(process) | {n for name in names if (n := group_number(name))}
    if tries_only_some(process):
        apart |= {*range(1, _GROUPS_TRIED_OF_A_FUNCTION + 1)}
    taken = {*numbered.values()}
    if count := process.group_count:
        apart, alike = {*range(1, count + 1)}, []
    else:
        others = (n for n in itertools.count(1) if n not in apart | taken)
        alike = [*itertools.islice(others, len(letters))]
    every = (dict(zip(letters, x)) for x in _choices(len(letters), sorted(apart - taken), alike))
    possible = (x for x in every if all(each.xreplace(x) is not sympy.false for each in conditions))
    found = [*itertools.islice(possible, _MOST_PLACINGS + 1)]
    if not found:
        raise InputError(f"the model has no groups for {', '.join(map(str, letters))} to stand for")
    if len(found) > _MOST_PLACINGS:
        raise InputError("its letters stand for too many different groups; give them numbers")
    found.sort(key=lambda placing: [*placing.values()])
    return [numbered | x for x in (found[:1] if process.treats_groups_alike else found)]


def tries_only_some(process: Process) -> bool:
    """Return whether each of endlessly many groups may be unlike all others.

    A user's code can make them so. So can unlike clusters, which are numbered as they appear.
    """
    is_of_code = process.calls_user_code or any(
        isinstance(part, Process) and part.is_users_own for part in process.all_parts()
    )
    nested = (part for part in process.all_parts() if isinstance(part, Nested))
    has_unlike_clusters = any(not part.inner.treats_groups_alike for part in nested)
    return (
        (is_of_code or has_unlike_clusters)
        and not process.treats_groups_alike
        and not process.group_count
    )


def caveat_on(process: Process, tried: Iterable[Placing]) -> str:
    """Say how far the groups were tried, unless those stand for all."""
    last = max(number for placing in tried for number in placing.values())
    return f"only groups 1 to {last} were tried" if tries_only_some(process) else ""


def listed_groups(model: Component) -> set[int]:
    """Return the groups that have an entry of their own anywhere in the model."""
    arguments = (x for part in model.all_parts() for x in part.arguments().values())
    listed = {number for x in arguments if isinstance(x, PerGroup) for number in x.listed}
    priors = (name for part in model.all_parts() for name in getattr(part, "priors", ()))
    return listed | {number for name in priors if (number := group_number(name))}


def check_stands_for_any_number(process: Process, groups: int) -> None:
    """Refuse a formula for any number of groups, if one that is set apart would not be tried."""
    if not process.group_count and (last := max(listed_groups(process), default=0)) > groups:
        raise InputError(
            f"the model sets group {last} apart, but a formula for any number of groups is "
            f"checked for the first {groups}; give a quantity's name, and --sizes for each group"
        )


def _choices(count: int, apart: Sequence[int], alike: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Yield lists of different groups. Those that are `alike` are taken in order."""
    if not count:
        yield ()
        return
    for group in (*apart, *alike[:1]):
        left = ([n for n in own if n != group] for own in (apart, alike))
        yield from ((group, *rest) for rest in _choices(count - 1, *left))
