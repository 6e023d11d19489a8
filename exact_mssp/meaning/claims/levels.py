"""A rule for one level of a composition: the tables of one group, or the dishes of all.

Such a rule has indices that are held fixed, and margins, as in n_{jt·} and m_{··}. Without them it
is a rule for one measure.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import sympy

from exact_mssp.meaning.claims.letters import THE_COUNT, THE_SIZE
from exact_mssp.meaning.claims.matrix_letters import COUNTS, LATENT_LETTERS, left_out_mark
from exact_mssp.meaning.claims.roles import (
    COUNT_LETTERS,
    base_of,
    is_a_base_measure,
    is_a_random_measure,
    is_indexed,
)
from exact_mssp.models import catalogue
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.measure import Measure
from exact_mssp.models.process import Process
from exact_mssp.quantities.construction import Latent
from exact_mssp.statements.group_letters import listed_groups, tries_only_some
from exact_mssp.syntax.statement import Display
from exact_mssp.terms.discrete import ALL
from exact_mssp.terms.written import Call, Comparison, Given, Letter, Operator

_THE_DATA = sympy.Symbol("data")


GROUPS, BASE = "the groups", "the base"
_TABLES = LATENT_LETTERS[Latent.SEATING]


class Rule(NamedTuple):
    """A `display` with one index, for any of the `measures`. `meanings` fixes some letters.

    `level` is `GROUPS` or `BASE`, if its indices show which.
    """

    display: Display
    measures: list[Process]
    meanings: dict[str, sympy.Expr]
    level: str
    guess: str


def _conditioned(display: Display) -> Iterator[Any]:
    for statement in display.statements:
        for side in statement.sides:
            yield from side.value.atoms(Given, Operator) if side.value is not None else ()


def at_one_level(display: Display, process: Process) -> Rule:
    if problem := _more_than_one_level(display):
        raise display.statements[0].span.error(problem)
    drawn = [letter for part in _conditioned(display) for letter in _drawn(part)]
    level, meanings = _level(display, drawn, process), {}
    fixed = {ALL, *(index for letter in drawn for index in letter.lower[:-1])}

    def with_one_index(letter: Letter) -> Any:
        lower = [index for index in letter.lower if index not in fixed]
        if lower and letter in drawn and letter.base in COUNT_LETTERS:  # The dish k of a table.
            return Letter("z", letter.spelling, lower, letter.upper)
        if lower:
            return Letter(letter.base, letter.spelling, lower, letter.upper)
        if level and isinstance(process, Hierarchical) and letter.base in (*COUNTS, *_TABLES):
            is_a_count = level == GROUPS and letter.base in _TABLES
            meanings[letter.spelling] = THE_COUNT if is_a_count else THE_SIZE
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
    if level == GROUPS and _is_in_the_letters_of_teh(display, process):
        meanings["alpha_0"] = next(iter(process.groups[0].symbols()))  # type: ignore[attr-defined]
    if level != BASE and (listed_groups(process) or tries_only_some(process)):
        raise display.statements[0].span.error(
            "the groups differ, so state a rule for one level under each group's own measure"
        )
    parts = process.all_parts(1)
    if level and isinstance(process, Hierarchical):
        own = [process.base] if level == BASE else [process.groups[0]]
        parts = (part for each in own for part in each.all_parts(1))
    measures = [*dict.fromkeys(part for part in parts if isinstance(part, Measure))]
    has_a_base = any(is_a_base_measure(x) for part in _conditioned(display) for x in part.given)
    is_known = has_a_base or (level and isinstance(process, Hierarchical))
    guess = "" if is_known else "nothing says which level it is about"
    return Rule(replace(display, statements=statements), [*measures], meanings, level, guess)


def _is_in_the_letters_of_teh(display: Display, process: Process) -> bool:
    """Teh et al. (2006) write a group's rule given alpha_0 and G_0, and call the base's gamma."""
    given = [x for part in _conditioned(display) for x in part.given]
    has_alpha = any(str(x) == "alpha" for x in _sides(display).free_symbols)
    is_theirs = "alpha_0" in map(_name, given) and any(map(is_a_base_measure, given))
    return is_theirs and not has_alpha and process == catalogue.process("HDP")


def _sides(display: Display) -> sympy.Tuple:
    return sympy.Tuple(*(x.value for each in display.statements for x in each.sides))


def _level(display: Display, drawn: Sequence[Letter], process: Process) -> str:
    """The base counts the tables of all groups, and a group counts what is its own."""
    sides = _sides(display)
    letters = sides.replace(lambda x: isinstance(x, (Operator, Given)), lambda _: sympy.Dummy())
    counts = [x for x in letters.atoms(Letter) if x.base in (*COUNTS, *_TABLES) and x.lower[1:]]
    pooled = [x for x in counts if x.lower[0] is ALL]
    is_a_dish = any(
        x.base in ("k", "psi", "phi") and x.lower[-1].name == "t"
        for x in drawn
        if x.lower[-1].is_Symbol
    )
    is_of_a_group = len(pooled) < len(counts)
    problem = ""
    if is_of_a_group and (pooled or is_a_dish):
        problem = "a group's tables go by its own counts, and their dishes by those of all groups"
    elif isinstance(process, Hierarchical) and any(x.base in COUNTS for x in pooled):
        problem = "the base counts tables, as in m_{.k}, and not observations"
    elif isinstance(process, Hierarchical) and counts and not drawn:
        problem = "it has counts with two indices, and no draw"
    if problem:
        raise display.statements[0].span.error(f"it is no rule for one level: {problem}")
    return GROUPS if is_of_a_group else BASE if pooled or is_a_dish else ""


def _more_than_one_level(display: Display) -> str:
    """Why a single measure cannot stand for what is given a random base; empty if it can."""
    parts = [*_conditioned(display)]
    sides = _sides(display)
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
