"""Sums, products and lists with dots. The first terms and the last must fix the pattern."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import sympy

from exact_mssp.syntax.tex.tree import Node
from exact_mssp.terms.written import Letter, Relation, Run

_STARTS = (1, 0, 2, 3, -1, 4)
_MOST_PLACES = 6


class Pattern(NamedTuple):
    """Holds the run that some dots stand for. `taken` counts its terms before the dots."""

    run: Run
    taken: int


def pattern_of(before: Sequence[sympy.Expr], last: sympy.Expr | None, dots: Node) -> Pattern:
    found = []
    if before and last is not None:
        found = [*_by_a_letter(before, last)] or [*_by_a_step(before, last)]
    most = max((each.taken for each in found), default=0)
    best = [each for each in found if each.taken == most]
    if not best or not all(_are_alike(best[0].run, other.run) for other in best[1:]):
        raise dots.error(r"these dots leave the terms to be guessed; write a \sum or a \prod")
    return min(best, key=lambda each: each.run.first != 1)


def _same(left: sympy.Expr, right: sympy.Expr) -> bool:
    left, right = _unspelled(left), _unspelled(right)
    if left == right:
        return True
    if isinstance(left, Relation) or isinstance(right, Relation):
        return False
    return bool(sympy.expand(left - right) == 0)


def _unspelled(value: sympy.Expr) -> sympy.Expr:
    """Return the value without the spelling of letters such as X_n, which means nothing."""
    return value.replace(
        lambda x: isinstance(x, Letter) and bool(x.lower), lambda x: Letter(x.base, "", *x.args[2:])
    )


def _at(run: Run, place: sympy.Expr | int) -> sympy.Expr:
    try:
        return run.item.xreplace({run.index: sympy.S(place)})
    except ValueError:  # The term has no value there, as min(a, 1/i) has none at 0.
        return sympy.nan


def _are_alike(one: Run, other: Run) -> bool:
    same_length = _same(one.last - one.first, other.last - other.first)
    return same_length and all(
        _same(_at(one, one.first + i), _at(other, other.first + i)) for i in (1, 2)
    )


def _by_a_letter(before: Sequence[sympy.Expr], last: sympy.Expr) -> Iterator[Pattern]:
    """Yield patterns made of the last term, with an index in some places where it has a letter."""
    index = sympy.Dummy("i", integer=True)
    for end in _possible_ends(last):
        count = sum(part == end for part in sympy.preorder_traversal(last))
        for chosen in itertools.product((True, False), repeat=min(count, _MOST_PLACES)):
            item = _with_places(last, end, index, itertools.chain(chosen, itertools.repeat(False)))
            if not any(chosen) or not item.has(index):
                continue
            run = Run(item, index, 0, end)
            start = next((i for i in _STARTS if _same(_at(run, i), before[-1])), None)
            if start is None:
                continue
            taken = 1
            while taken < len(before) and _same(_at(run, start - taken), before[-taken - 1]):
                taken += 1
            if taken > 1 or _needs_no_second_term(run, before):
                yield Pattern(Run(item, index, start - taken + 1, end), taken)


def _possible_ends(last: sympy.Expr) -> list[sympy.Expr]:
    """Return what in the last term may be the end of a run.

    That is its symbols, a count such as K_n, and whole subscripts such as n + m.
    """
    letters = last.atoms(Letter)
    indices = (index for letter in letters for index in letter.lower)
    subscripts = {index for index in indices if index.free_symbols <= last.free_symbols}
    return [*sympy.ordered((last.free_symbols | letters | subscripts) - ({last} & letters))]


def _with_places(
    part: sympy.Basic, end: sympy.Expr, index: sympy.Dummy, chosen: Iterator[bool]
) -> sympy.Basic:
    if part == end:
        return index if next(chosen) else part
    if not part.args or not part.has(end):
        return part
    return part.func(*(_with_places(each, end, index, chosen) for each in part.args))


def _needs_no_second_term(run: Run, before: Sequence[sympy.Expr]) -> bool:
    """Return whether one term before the dots is enough to fix the run.

    1 ... (2n - 1) may go in steps of 1 or 2, and 1 + 3 + ... + n does not go in steps of 1.
    """
    if isinstance(run.item, Relation):
        return True
    step = sympy.expand(_unspelled(_at(run, run.index + 1) - run.item))
    if step.is_number and abs(step) != 1:
        return False
    if len(before) == 1 or isinstance(before[-2], Relation):
        return True
    return not any(_same(_at(run, place), before[-2]) for place in range(-3, 8))


def _by_a_step(before: Sequence[sympy.Expr], last: sympy.Expr) -> Iterator[Pattern]:
    """Yield the pattern of an arithmetic progression, as in 1 + 2 + ... + 10, if there is one."""
    if len(before) < 2 or sympy.Tuple(*before[-2:], last).has(Relation, Letter):
        return
    if (step := sympy.expand(before[-1] - before[-2])) == 0:
        return
    taken = 2
    while taken < len(before) and _same(before[-taken] - step, before[-taken - 1]):
        taken += 1
    first, index = before[-taken], sympy.Dummy("i", integer=True)
    steps = sympy.cancel((last - first) / step)
    is_whole = steps.is_polynomial() and all(x.is_Integer for x in steps.atoms(sympy.Number))
    is_broken = taken < len(before) and (before[-taken - 1] - first).is_number
    if is_whole and not is_broken:
        yield Pattern(Run(first + index * step, index, 0, steps), taken)


def with_runs(
    values: Sequence[Any], combine: Callable[[Node, Run], sympy.Expr] | None = None
) -> list[Any]:
    """Return the values with each node, which is some dots, made a run with its neighbours.

    `combine` makes a sum or a product of the run. In a list it stays as it is.
    """
    found: list[Any] = []
    pending = list(values)
    while pending:
        value = pending.pop(0)
        if not isinstance(value, Node):
            found.append(value)
            continue
        last = pending.pop(0) if pending and not isinstance(pending[0], Node) else None
        # In K_1, ..., K_n = k only the last has a value.
        if isinstance(last, Relation) and found and not isinstance(found[-1], Relation):
            pending.insert(0, last)
            last = last.left
        run, taken = pattern_of(found, last, value)
        del found[-taken:]
        while (
            pending and isinstance(pending[0], Letter) and _same(_at(run, run.last + 1), pending[0])
        ):
            run = Run(run.item, run.index, run.first, run.last + 1)  # As in n_{k-1}, n_k.
            pending.pop(0)
        found.append(combine(value, run) if combine else run)
    return found
