"""Checks a formula for all n, given as a Python function, on every case up to a size."""

import itertools
import math
import numbers
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import sympy

from exact_mssp.checking.cases import Checker, FailedCaseError, Rows, grown, matrices, reorderings
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import InputError
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import is_list, read_count

TOLERANCE = 1e-9


def default_groups(process: Process | None) -> int:
    if process is None:
        return 2
    return process.group_count or (1 if process.is_one_measure else 2)


def _checked(check: Callable[[], None], checker: Checker, claim: str, max_size: int) -> Verdict:
    try:
        check()
    except FailedCaseError as failure:
        return failure.verdict
    return checker.conclusion(f"{claim} for every case with up to {max_size} observations")


def check_peppf(
    function: Callable[[Rows], Any],
    max_size: int = 5,
    *,
    groups: int | None = None,
    equals: Process | None = None,
    domain: Any = None,
    log: bool = False,
    tolerance: float = TOLERANCE,
) -> Verdict:
    """Check that `function(counts)` is a valid pEPPF, or that it is the pEPPF of `equals`.

    Valid means non-negative, symmetric in the columns, 1 for one observation, and equal to the
    sum over where a group's next observation goes; a total of 1 follows. A refutation has the
    smallest failing `counts`. Floats are compared to a relative `tolerance`, all else exactly.
    For symbols, `domain` is a process or {name: (lower, upper)}.

    >>> em.check_peppf(lambda counts: 1 / len(counts[0])).counts
    [[1], [0]]
    """
    groups = default_groups(equals) if groups is None else read_count(groups, "groups", 1)
    cases = matrices(max_size, groups)
    checker = Checker(equals, domain, groups, tolerance)
    known: dict[str, sympy.Expr] = {}

    def value(rows: Rows) -> sympy.Expr:
        if str(rows) not in known:
            result = checker.call(function, rows)
            known[str(rows)] = checker.read(_exp(result) if log else result, rows)
        return known[str(rows)]

    def against_process() -> None:
        for rows in cases:
            expected = equals.peppf(rows) if equals else None
            for order in reorderings(rows):
                checker.equal(value(order), expected, order, "the value is wrong")

    def validity() -> None:
        for size, same_size in itertools.groupby(cases, key=lambda rows: sum(map(sum, rows))):
            for rows in same_size:
                checker.non_negative(value(rows), rows)
                if size == 1:
                    checker.equal(value(rows), sympy.S.One, rows, "the total is not 1")
                for order in reorderings(rows)[1:]:
                    checker.equal(value(order), value(rows), order, "the order of columns matters")
            for rows in (r for r in cases if sum(map(sum, r)) == size - 1):
                for group in range(groups):
                    total = sympy.Add(*(value(larger) for larger in grown(rows, group)))
                    problem = f"the addition rule fails for the sum over group {group + 1}"
                    checker.equal(total, value(rows), rows, problem)

    if equals is not None:
        return _checked(against_process, checker, "equal to the model's pEPPF", max_size)
    return _checked(validity, checker, "a valid pEPPF", max_size)


def _exp(logarithm: object) -> float | sympy.Expr:
    if isinstance(logarithm, numbers.Real) and not isinstance(logarithm, sympy.Expr):
        return math.exp(min(float(logarithm), 700.0))
    return sympy.exp(logarithm)


def check_eppf(function: Callable[[list[int]], Any], max_size: int = 7, **options: Any) -> Verdict:
    """Run `check_peppf` for one group, where `function` takes the list of block sizes.

    >>> em.check_eppf(lambda blocks: int(len(blocks) == 1))
    holds: a valid pEPPF for every case with up to 7 observations
    """
    verdict = check_peppf(lambda rows: function(rows[0]), max_size, groups=1, **options)
    return verdict if verdict.counts is None else replace(verdict, counts=verdict.counts[0])


def check_predictive(
    function: Callable[[Rows, int], Any],
    max_size: int = 4,
    *,
    groups: int | None = None,
    equals: Process | None = None,
    domain: Any = None,
    tolerance: float = TOLERANCE,
) -> Verdict:
    """Check a predictive rule `function(counts, group)`, or that it is that of `equals`.

    It gives a probability for each column and then that of a new species. Valid means
    non-negative, total 1, symmetric in the columns, and that the order in which observations
    arrive does not change the probability of a partition (Prop. 10). Options: `check_peppf`.

    >>> from fractions import Fraction
    >>> def uniform(counts, group):
    ...     return [Fraction(1, len(counts[0]) + 1)] * (len(counts[0]) + 1)
    >>> em.check_predictive(uniform, groups=1).counts
    [[2, 1]]
    """
    groups = default_groups(equals) if groups is None else read_count(groups, "groups", 1)
    cases = matrices(max_size, groups)
    checker = Checker(equals, domain, groups, tolerance)

    def step(rows: Rows, group: int) -> list[sympy.Expr]:
        chances = _flat(checker.call(function, rows, group + 1))
        if len(chances) != len(rows[0]) + 1:
            raise InputError(
                f"at counts {rows} the rule gives {len(chances)} value(s), not {len(rows[0]) + 1}"
            )
        return [checker.read(chance, rows) for chance in chances]

    def against_process() -> None:
        assert equals is not None
        possible = (
            order for rows in cases if equals.peppf(rows) != 0 for order in reorderings(rows)
        )
        for rows, group in itertools.product(possible, range(groups)):
            truth = equals.predictive(rows, group + 1)
            for species, pair in enumerate(zip(step(rows, group), [*truth.seen, truth.new]), 1):
                which = f"species {species}" if species <= len(rows[0]) else "a new species"
                checker.equal(*pair, rows, f"the chance of {which} in group {group + 1} is wrong")

    def validity() -> None:
        implied = {str(rows): sympy.S.One for rows in cases if sum(map(sum, rows)) == 1}
        for rows, group in itertools.product(cases, range(groups)):
            if (before := implied.setdefault(str(rows), sympy.S.Zero)) == 0:
                chances = [sympy.S.Zero] * (len(rows[0]) + 1)
            else:
                chances = step(rows, group)
                for chance in chances:
                    checker.non_negative(chance, rows)
                checker.equal(sympy.Add(*chances), sympy.S.One, rows, "the total is not 1")
                by_column = dict(zip([*zip(*rows), None], chances))
                for order in reorderings(rows):
                    for column, chance in zip([*zip(*order), None], step(order, group)):
                        checker.equal(
                            chance, by_column[column], order, "the order of columns matters"
                        )
            for larger, chance in zip(grown(rows, group), chances):
                larger = reorderings(larger)[0]
                first = implied.setdefault(str(larger), before * chance)
                checker.equal(
                    before * chance, first, larger, "the order of arrival changes the probability"
                )

    if equals is not None:
        return _checked(against_process, checker, "equal to the model's predictive rule", max_size)
    return _checked(validity, checker, "a valid predictive rule", max_size)


def _flat(chances: Any) -> list[Any]:
    """Return the chances as a flat list, from a list, a pair (seen, new), or those attributes."""
    if hasattr(chances, "seen"):
        chances = chances.seen, chances.new
    if not is_list(chances):
        return [chances]
    return [x for part in chances for x in (part if is_list(part) else [part])]
