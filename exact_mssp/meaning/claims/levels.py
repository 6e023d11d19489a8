"""A rule for one level of a composition: the tables of one group, or the dishes of all.

Such a rule has indices that are held fixed, and margins, as in n_{jt·} and m_{··}. Without them it
is a rule for one measure.
"""

from __future__ import annotations

from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.matrix_letters import COUNTS, left_out_mark
from exact_mssp.meaning.claims.uses import base_of, is_indexed
from exact_mssp.meaning.roles import DRAWS, Binding, Role, Shape, Source
from exact_mssp.meaning.scope import Scope
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.measure import Measure
from exact_mssp.models.process import Process
from exact_mssp.statements.group_letters import listed_groups, tries_only_some
from exact_mssp.syntax.statement import Display
from exact_mssp.terms.discrete import ALL
from exact_mssp.terms.written import Call, Given, Letter, Operator, Relation

_THE_DATA = sympy.Symbol("data")
_ARRAYS = (*COUNTS, Role.BLOCK_SIZE, Role.TABLE_COUNT, Role.TABLE_SIZE)
_OF_A_FRANCHISE = (*DRAWS, Role.TABLE_INDEX, Role.DISH)


class Level(Enum):
    """Names a level of a hierarchy: the groups' measures, or their base."""

    GROUPS = auto()
    BASE = auto()


class LevelRule(NamedTuple):
    """Holds a `display` with one index, and its letters' `scope`, for any of the `measures`."""

    display: Display
    scope: Scope
    measures: list[Process]
    guess: str


def may_be_of_one_level(display: Display, scope: Scope) -> bool:
    """Return whether a display has a base, random or given, or a letter with two indices."""
    sides = sympy.Tuple(*(x.value for each in display.statements for x in each.sides))
    given = (x for part in sides.atoms(Given, Operator) for x in part.given)
    has_a_parent = any(scope.has(x, Role.PARENT) for x in sides.atoms(Letter))
    has_two_indices = any(len(letter.lower) > 1 for letter in sides.atoms(Letter))
    return has_a_parent or has_two_indices or any(map(scope.is_a_base, given))


def at_one_level(display: Display, scope: Scope) -> LevelRule:
    process, written = scope.process, _Written(display, scope)
    if problem := written.more_than_one_level():
        raise written.error(problem)
    level = written.level()
    if level is not Level.BASE and (listed_groups(process) or tries_only_some(process)):
        raise written.error(
            "the groups differ, so state a rule for one level under each group's own measure"
        )
    parts = process.all_parts(1)
    if level and isinstance(process, Hierarchical):
        parts = (process.base if level is Level.BASE else process.groups[0]).all_parts(1)
    measures: list[Process] = [*dict.fromkeys(x for x in parts if isinstance(x, Measure))]
    guess = "" if len(measures) == 1 else "nothing says which level it is about"
    return LevelRule(*written.with_one_index(level), measures, guess)


class _Written:
    """Holds the sides of a display, with the probabilities and the draws in them."""

    def __init__(self, display: Display, scope: Scope) -> None:
        self._display, self._scope = display, scope
        self._sides = sympy.Tuple(*(x.value for each in display.statements for x in each.sides))
        self._conditioned = [*sympy.ordered(self._sides.atoms(Given, Operator))]
        self._drawn = [letter for part in self._conditioned for letter in self._drawn_in(part)]
        self._bases = [x for part in self._conditioned for x in part.given if scope.is_a_base(x)]

    def error(self, problem: str) -> InputError:
        return self._display.statements[0].span.error(problem)

    def with_one_index(self, level: Level | None) -> tuple[Display, Scope]:
        """Drop the indices that are held fixed, and bind each letter to its role in one measure."""
        scope, bindings = self._scope, list[Binding]()
        fixed = {ALL, *(index for letter in self._drawn for index in letter.lower[:-1])}
        mark = left_out_mark(self._sides)

        def shortened(letter: Letter) -> sympy.Expr:
            lower = [index for index in letter.lower if index not in fixed]
            margins = "".join("·" if index is ALL else str(index) for index in letter.lower)
            short = sympy.Symbol(f"{letter.base}_{{{margins}}}")
            if lower:
                short = Letter(letter.base, letter.spelling, lower, letter.upper)
            if (role := self._role_at(level, letter, bool(lower))) and (name := Shape.of(short)):
                own = scope.binding(letter)
                bindings.append(Binding(name, role, own.source if own else Source.CONVENTION))
            return short

        def simplified(value: sympy.Expr) -> sympy.Expr:
            value = value.replace(lambda x: x.is_Pow and x.exp == mark, lambda x: x.base)
            value = value.replace(
                lambda x: isinstance(x, (Given, Operator)) and bool(self._drawn_in(x)),
                lambda x: x.func(*x.args[:-1], [_THE_DATA]),
            )
            return value.replace(lambda x: isinstance(x, Letter) and len(x.lower) > 1, shortened)

        display = self._display.with_values(simplified)
        bindings += [replace(x, role=Role.MEASURE) for x in self._asked_parents()]
        for base in self._bases:
            own, name = scope.binding(base), Shape.of(base)
            assert name is not None
            bindings.append(Binding(name, Role.BASE, own.source if own else Source.USE))
        return display, scope.binding_too(bindings)

    def _role_at(self, level: Level | None, letter: Letter, has_an_index: bool) -> Role | None:
        scope = self._scope
        if letter in self._drawn:
            is_drawn = scope.is_free(letter) or scope.is_bound(letter, *_OF_A_FRANCHISE)
            return Role.OBSERVATION if is_drawn else None
        if not scope.has(letter, *_ARRAYS):
            return None
        if has_an_index:
            return Role.BLOCK_SIZE
        if not level or not isinstance(scope.process, Hierarchical):
            return None
        is_a_count = level is Level.GROUPS and scope.has(letter, Role.TABLE_COUNT)
        return Role.SPECIES_COUNT if is_a_count else Role.SIZE

    def level(self) -> Level | None:
        """Return the level that the rule is for, or None if nothing shows it.

        The base counts the tables of all groups, and a group counts what is its own.
        """
        scope, is_a_hierarchy = self._scope, isinstance(self._scope.process, Hierarchical)
        formulas = self._sides.xreplace({part: sympy.Dummy() for part in self._conditioned})
        counts = [x for x in formulas.atoms(Letter) if scope.has(x, *_ARRAYS) and x.lower[1:]]
        pooled = [x for x in counts if x.lower[0] is ALL]
        is_a_dish = any(map(self._is_a_dish, self._drawn))
        is_of_a_group = len(pooled) < len(counts)
        problem = ""
        if is_of_a_group and (pooled or is_a_dish):
            problem = (
                "a group's tables go by its own counts, and their dishes by those of all groups"
            )
        elif is_a_hierarchy and not all(scope.has(x, Role.TABLE_COUNT) for x in pooled):
            problem = "the base counts tables, as in m_{.k}, and not observations"
        elif is_a_hierarchy and counts and not self._drawn:
            problem = "it has counts with two indices, and no draw"
        if problem:
            raise self.error(f"it is no rule for one level: {problem}")
        if pooled or is_a_dish or self._asked_parents():
            return Level.BASE
        return Level.GROUPS if is_of_a_group or any(map(self._is_a_parent, self._bases)) else None

    def _asked_parents(self) -> list[Binding]:
        """Return the binding of the declared random base, if a mean is of that."""
        asked = sympy.Tuple(*(x for part in self._conditioned for x in _subjects(part)))
        bindings = map(self._scope.binding, asked.atoms(Call))
        is_given_data = any(part.given for part in self._conditioned)
        return [x for x in bindings if x and x.role is Role.PARENT and not is_given_data]

    def _is_a_parent(self, base: sympy.Expr) -> bool:
        is_marked = is_indexed(base) and self._scope.is_free(base)
        return is_marked or self._scope.is_bound(base, Role.PARENT)

    def _is_a_dish(self, drawn: Letter) -> bool:
        is_of_a_table = self._scope.has(drawn.lower[-1], Role.TABLE_INDEX)
        return self._scope.has(drawn, Role.DISH) and (
            is_of_a_table or not self._scope.is_free(drawn)
        )

    def more_than_one_level(self) -> str:
        """Return why a single measure cannot stand for the model here, or "" if it can."""
        scope, letters = self._scope, self._sides.atoms(Letter)
        if len({x.base for x in letters if len(x.lower) > 1 and x.lower[0] is ALL}) > 1:
            return "it has the observations of all groups and their tables, which no one level has"
        subjects = [subject for part in self._conditioned for subject in _subjects(part)]
        asked = sympy.Tuple(*subjects).atoms(Letter)
        if not self._bases:
            is_of_both = any(map(self._is_of_a_group, asked)) and any(map(scope.is_a_base, asked))
            return (
                "a mean of a group's measure with its base is not understood" if is_of_both else ""
            )
        groups = {x.lower[0] for x in asked if len(x.lower) > 1 or self._is_of_a_group(x)}
        has_counts = any(
            scope.has(x, Role.SPECIES_COUNT)
            for x in asked
            if x in subjects and x not in self._drawn
        )
        if len(groups) > 1 or has_counts or any(map(_is_a_tie, subjects)):
            return "given a random base, only one group's measure or its next draw is understood"
        given = {*map(_name, self._bases)}
        bases = {_name(x) for x in (*letters, *self._sides.free_symbols) if scope.is_a_base(x)}
        if others := bases - given:
            return f"this is given {min(given)}, so {min(others)} is not the base of that level"
        return ""

    def _is_of_a_group(self, letter: sympy.Expr) -> bool:
        return is_indexed(letter) and self._scope.has(letter, Role.MEASURE)

    def _says_more_than_data(self, given: sympy.Expr) -> bool:
        """Return whether something that is given says more than the data do.

        X_1 = x_1 only names a value, and single draws need not be all the data.
        """
        if isinstance(given, Relation):
            is_its_value = base_of(given.right) == (base_of(given.left) or "").swapcase()
            return given.sign != "==" or not is_its_value
        is_one_draw = is_indexed(given) and len(given.lower) > 1 and given.lower[-1].is_Integer
        return is_one_draw or self._is_of_a_group(given)

    def _drawn_in(self, part: Given | Operator) -> list[Letter]:
        """Return the subject, if it has several indices and is given the data, and no event."""
        subject = _subjects(part)[0]
        if _is_a_tie(subject) or any(map(self._says_more_than_data, part.given)):
            return []
        letter = subject.left if isinstance(subject, Relation) else subject
        has_a_group = isinstance(letter, Letter) and len(letter.lower) > 1
        return [letter] if has_a_group and part.given else []


def _name(measure: sympy.Expr) -> str:
    letter = measure.head if isinstance(measure, Call) else measure
    return str(getattr(letter, "spelling", letter))


def _is_a_tie(subject: sympy.Expr) -> bool:
    """Return whether an event compares two draws that have several indices.

    Two draws may be equal though their tables differ, so a tie is of every level.
    """
    if not isinstance(subject, Relation) or base_of(subject.left) != base_of(subject.right):
        return False
    return all(is_indexed(x) and len(x.lower) > 1 for x in (subject.left, subject.right))


def _subjects(part: Given | Operator) -> list[sympy.Expr]:
    return [part.subject] if isinstance(part, Given) else [*part.subjects]
