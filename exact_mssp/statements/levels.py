"""A rule for one level of a composition: the tables of one group, or the dishes of all.

Such a rule has indices that are held fixed, and margins, as in n_{jt·} and m_{··}. Without them it
is a rule for one measure.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exact_mssp.models.measure import Measure
from exact_mssp.models.process import Process
from exact_mssp.reading.statement import Display
from exact_mssp.statements.matrix_letters import left_out_mark
from exact_mssp.statements.roles import (
    COUNT_LETTERS,
    base_of,
    is_a_base_measure,
    is_a_random_measure,
    is_indexed,
)
from exact_mssp.terms.discrete import ALL
from exact_mssp.terms.written import Call, Comparison, Given, Letter, Operator

_THE_DATA = sympy.Symbol("data")


def levels_of(process: Process) -> list[Process]:
    """The single measures that it is built from, each once."""
    return [*dict.fromkeys(part for part in process.all_parts(1) if isinstance(part, Measure))]


def is_given_a_base(display: Display) -> bool:
    """Then it is about the level under that base, and about nothing else."""
    return any(map(is_a_base_measure, (x for part in _conditioned(display) for x in part.given)))


def _conditioned(display: Display) -> Iterator[Any]:
    for statement in display.statements:
        for side in statement.sides:
            yield from side.value.atoms(Given, Operator) if side.value is not None else ()


def at_one_level(display: Display) -> Display:
    if problem := _more_than_one_level(display):
        raise display.statements[0].span.error(problem)
    drawn = [letter for part in _conditioned(display) for letter in _drawn(part)]
    fixed = {ALL, *(index for letter in drawn for index in letter.lower[:-1])}

    def with_one_index(letter: Letter) -> Any:
        lower = [index for index in letter.lower if index not in fixed]
        if lower and letter in drawn and letter.base in COUNT_LETTERS:  # The dish k of a table.
            return Letter("z", letter.spelling, lower, letter.upper)
        if lower:
            return Letter(letter.base, letter.spelling, lower, letter.upper)
        return sympy.Symbol(letter.spelling)

    mark = left_out_mark([side.value for each in display.statements for side in each.sides])

    def simplified(value: Any) -> Any:
        value = value.replace(lambda x: x.is_Pow and x.exp == mark, lambda x: x.base)
        value = value.replace(
            lambda x: isinstance(x, (Given, Operator)) and bool(_drawn(x)),
            lambda x: x.func(*x.args[:-1], [_THE_DATA]),
        )
        return value.replace(lambda x: isinstance(x, Letter) and len(x.lower) > 1, with_one_index)

    statements = [
        replace(each, sides=tuple(replace(x, value=simplified(x.value)) for x in each.sides))
        for each in display.statements
    ]
    return replace(display, statements=statements)


def _more_than_one_level(display: Display) -> str:
    """Why a single measure cannot stand for what is given a random base; empty if it can."""
    parts = [*_conditioned(display)]
    sides = sympy.Tuple(*(x.value for each in display.statements for x in each.sides))
    pooled = {x.base for x in sides.atoms(Letter) if len(x.lower) > 1 and x.lower[0] is ALL}
    if len(pooled) > 1:
        return "it has the observations of all groups and their tables, which no one level has"
    given = {_name(x) for part in parts for x in part.given if is_a_base_measure(x)}
    subjects = [subject for part in parts for subject in _subjects(part)]
    letters = sympy.Tuple(*subjects).atoms(Letter)
    if not given:
        is_of_both = any(map(_is_of_a_group, letters)) and any(map(is_a_base_measure, letters))
        return "a mean of a group's measure with its base is not understood" if is_of_both else ""
    groups = {x.lower[0] for x in letters if len(x.lower) > 1 or _is_of_a_group(x)}
    has_counts = any(x.base == "K" for x in letters if x in subjects)
    if len(groups) > 1 or has_counts or any(map(_is_a_tie, subjects)):
        return "given a random base, only one group's measure or its next draw is understood"
    bases = {_name(x) for x in sides.atoms(Letter, sympy.Symbol) if is_a_base_measure(x)}
    if others := bases - given:
        return f"this is given {min(given)}, so {min(others)} is not the base of that level"
    return ""


def _name(measure: Any) -> str:
    letter = measure.head if isinstance(measure, Call) else measure
    return str(getattr(letter, "spelling", letter))


def _is_of_a_group(letter: Letter) -> bool:
    return is_indexed(letter) and is_a_random_measure(letter)


def _says_more_than_data(given: Any) -> bool:
    """X_1 = x_1 only names a value, and single draws need not be all the data."""
    if isinstance(given, Comparison):
        return given.sign != "==" or base_of(given.right) != (base_of(given.left) or "").swapcase()
    is_one_draw = is_indexed(given) and len(given.lower) > 1 and given.lower[-1].is_Integer
    return is_one_draw or _is_of_a_group(given)


def _is_a_tie(subject: Any) -> bool:
    """Two draws may be equal though their tables differ, so a tie is of every level."""
    if not isinstance(subject, Comparison) or base_of(subject.left) != base_of(subject.right):
        return False
    return all(is_indexed(x) and len(x.lower) > 1 for x in (subject.left, subject.right))


def _subjects(part: Given | Operator) -> list[Any]:
    return [part.subject] if isinstance(part, Given) else [*part.subjects]


def _drawn(part: Given | Operator) -> list[Letter]:
    """The subject, if it has several indices and is given the data, and no event."""
    subject = _subjects(part)[0]
    if _is_a_tie(subject) or any(map(_says_more_than_data, part.given)):
        return []
    letter = subject.left if isinstance(subject, Comparison) else subject
    return [letter] if isinstance(letter, Letter) and len(letter.lower) > 1 and part.given else []
