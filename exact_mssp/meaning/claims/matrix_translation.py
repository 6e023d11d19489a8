"""Gives meanings to a statement about the count matrix of several groups, and its latent state.

Such are a pEPPF, an augmented pEPPF, a predictive rule given the tables, and a full conditional.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy
from sympy import Expr

from exact_mssp.meaning import conventions
from exact_mssp.meaning.claims import events, operators
from exact_mssp.meaning.claims.context import SPECIES_SEEN, NextDraw
from exact_mssp.meaning.claims.matrix_letters import (
    COUNTS,
    LATENT_ROLES,
    Axis,
    MatrixLetters,
    are_measures,
    name_in,
)
from exact_mssp.meaning.claims.translation import Translation
from exact_mssp.meaning.claims.uses import base_of, is_in_bold, is_indexed
from exact_mssp.meaning.roles import DRAWS, PARAMETERS, Role, Shape
from exact_mssp.quantities.construction import Latent
from exact_mssp.statements.latent import IS_SHARED, PER_CELL, TABLE_SIZES
from exact_mssp.terms import random
from exact_mssp.terms.discrete import ALL, Entry
from exact_mssp.terms.random import GROUP_COUNT
from exact_mssp.terms.written import (
    EVERY,
    Call,
    Distinct,
    Given,
    Letter,
    Operator,
    Relation,
    Run,
    Words,
)

BASE_WEIGHT = sympy.Symbol("beta_k", positive=True)

_DATA = (
    *COUNTS,
    *DRAWS,
    Role.DATA,
    Role.BLOCK_SIZE,
    Role.SPECIES_COUNT,
    Role.TABLE_SIZE,
    Role.DISH,
)


class MatrixTranslation(Translation):
    """Gives meanings to the sides of a statement about a count matrix.

    `start` must be called before any side is given its value.
    """

    def start(self, letters: MatrixLetters, groups: int, mark: Expr | None) -> None:
        """Set up the letters and the data, for this number of groups.

        `mark` is the -ji that says what is left out, if there is one.
        """
        self._letters, self._mark = letters, mark
        self._kind: Latent | None = getattr(self.process, "latent", None)
        self._meanings: dict[Expr, Expr] = {}
        self._entry: Entry | None = None
        self._drawn: int | None = None
        self._has_base_weights = False
        # Of three groups, two have one observation, which keeps the cases few.
        first, second = sympy.symbols("n_1 n_2")
        self.set_data([first, second] if groups == 2 else [first, sympy.S.One, sympy.S.One])

    def value(self, written: Expr, is_inside: bool = False) -> Expr:
        if written in self._meanings:
            return self._meanings[written]
        if written.is_Pow and isinstance(written.base, Letter) and written.exp == self._mark:
            return self._array(written.base, is_marked=True)
        if isinstance(written, Operator) and not written.has(Distinct):
            if written.name != "P":
                raise self.error("with a count matrix, only a probability is understood")
            return self._chance(written.subjects, written.given)
        is_a_peppf = isinstance(written, Call) and self.scope.has(written, Role.EPPF)
        if is_a_peppf and self._are_names(written.arguments):
            return self._chance(written.arguments, written.given)
        if written.is_Symbol and self.scope.has(written, Role.GROUP_COUNT):
            return GROUP_COUNT
        return super().value(written, is_inside)

    def next_draw(self, written: Expr) -> NextDraw | None:
        if not isinstance(written, Given):
            return None
        self._take(written.given)
        return NextDraw(*self.observation(written.subject).args, self.need_data())

    def observation(self, letter: Letter) -> random.Label:
        """Return the label of a draw, which is the next of its group whatever its number."""
        is_a_draw = is_indexed(letter) and len(letter.lower) == 2 and ALL not in letter.lower
        if not is_a_draw or not self._is_a_draw(letter):
            raise self.error("a draw has its group and its number for indices", letter)
        group, number = self.group_first(letter)
        group = self._group(group)
        self.take(letter, Role.OBSERVATION, is_shown=True)
        following = self.need_data()[int(group) - 1] + 1
        if number.is_Integer or self._drawn not in (None, group):
            raise self.error("with a count matrix, only one next draw is understood", letter)
        if is_indexed(size := number - 1) and self.scope.is_free(size):  # As in X_{j,n_j+1}.
            self.take(size, Role.GROUP_SIZE, is_shown=True)
        if (own := number.as_coeff_Add())[1].is_Symbol and self._mark is None:
            self._meanings[own[1]] = following - own[0]
        self._drawn = int(group)
        self.note(f"{letter.spelling} is the next draw of its group")
        return random.Label(group, following)

    def _is_a_draw(self, letter: Letter) -> bool:
        """Return whether a letter is a draw, by its binding or by convention.

        A use does not show it, since a table's or a dish's number is drawn in the same way.
        """
        if not self.scope.is_free(letter):
            return self.scope.is_bound(letter, *DRAWS)
        name = Shape(letter.base)
        return any(
            test(name, Role.OBSERVATION) for test in (conventions.is_usual, conventions.is_possible)
        )

    def _is_data(self, written: Expr) -> bool:
        return self.scope.may_have(name_in(written), *_DATA)

    def _group(self, index: Expr) -> Expr:
        if index is ALL or index.is_Dummy:
            return index
        if (number := self.group_number(index)) > 2:
            raise self.error("a statement about a count matrix may name groups 1 and 2")
        return sympy.Integer(number)

    def _is_latent(self, written: Expr) -> bool:
        name = name_in(written)
        is_own = (base_of(name) or "").removesuffix("bold") == self._letters.latent
        are_tables = self._kind is Latent.SEATING and self.scope.has(name, Role.TABLE_COUNT)
        return (not written.is_Symbol or is_in_bold(written)) and (is_own or are_tables)

    def _are_names(self, written: Sequence[Expr]) -> bool:
        """Return whether these all name the whole data, or the whole latent state."""
        whole = all(isinstance(x, Run) or is_in_bold(x) for x in written)
        return whole and all(self._is_data(x) or self._is_latent(x) for x in written)

    def _use_the_latent_state(self) -> None:
        if self._kind not in LATENT_ROLES:
            raise self.error("this model has no latent array")
        self.latent = self._kind

    def _take(self, given: Sequence[Expr], allows_weights: bool = False) -> None:
        for item in given:
            is_a_parameter = self._is_a_parameter(item) or self._is_the_fixed_base(item)
            if item == events.REST and self._letters.latent:
                self._use_the_latent_state()
            if item in (events.DATA, events.REST):
                continue
            if self._is_latent(item):
                self._use_the_latent_state()
                self.note(
                    f"the {'tables' if self._kind is Latent.SEATING else 'sources'} are given"
                )
            elif self.scope.has(item, Role.BASE_WEIGHT) and is_in_bold(item):
                self._has_base_weights = True
                if not allows_weights or self._kind is not Latent.SEATING:
                    raise self.error("the base's weights may be given for a table count only", item)
            elif isinstance(item, Relation) or not (is_a_parameter or self._is_data(item)):
                raise self.error("this is not understood after a bar", item)

    def _is_a_parameter(self, written: Expr) -> bool:
        is_labelled = is_indexed(written) and self._is_a_label(written)
        if written.is_Symbol:
            is_one = written.name in self.own or self.scope.may_have(written, *PARAMETERS)
            return is_one and not is_in_bold(written)
        is_of_a_group = is_indexed(written) and self.scope.is_a_parameter(written)
        return is_labelled or (is_of_a_group and not self._is_data(written))

    def _is_the_fixed_base(self, written: Expr) -> bool:
        is_plain = written.is_Symbol and self.scope.has(written, Role.BASE)
        return is_plain or self.scope.is_bound(written, Role.BASE)

    def _chance(self, subjects: Sequence[Expr], given: Sequence[Expr]) -> Expr:
        *others, last = subjects
        left = last.left if isinstance(last, Relation) else last
        if are_measures(self.scope, last):
            return self._equal_measures(last, others, given)
        if self._are_names(subjects):
            return self._of_the_sample(subjects, given)
        if all(map(self._is_a_parameter, subjects)):
            return self._of_parameters(subjects, given)
        if others or not is_indexed(left):
            raise self.error("it is not understood what this is the chance of", left)
        if left.base == self._letters.latent and ALL not in left.lower:
            return self._of_an_entry(last, given)
        self._take(given)
        if not given:
            raise self.error("a draw must be given the data", left)
        label = self.observation(left)
        if not isinstance(last, Relation):
            return NextDraw(*label.args, self.need_data())
        if last.sign != "==" or self.is_observation(last.right):
            raise self.error("a draw is one of the species seen, or new", left)
        is_new = events.is_marked_new(last.right) or last.right == Words("new", [])
        before = last.right - 1
        if is_new or (before.is_Symbol and self.scope.may_have(before, Role.SPECIES_COUNT)):
            return random.mean(random.is_new(*label.args), 1, self.need_data())
        species = events.species_number(self, last.right)
        return random.mean(random.equal(label, species), 1, self.need_data())

    def _equal_measures(self, event: Relation, data: Sequence[Expr], given: Sequence[Expr]) -> Expr:
        self._take(given)
        if self.latent or not self._are_names(data) or bool(data) == bool(given):
            raise self.error("equal measures are understood with the data, or given them")
        chance = operators.equal_measures(self, event, self.need_data())
        return chance * self._of_the_sample(data, ()) if data else chance

    def _of_the_sample(self, names: Sequence[Expr], given: Sequence[Expr]) -> Expr:
        if not all(map(self._is_a_parameter, given)):
            raise self.error("a pEPPF is given the parameters only")
        if any(map(self._is_latent, names)):
            self._use_the_latent_state()
        way = self._way_to_count()
        if not self.latent and any(self.scope.has(name_in(x), *COUNTS) for x in names):
            way = operators.way_to_count(self)
        return random.SampleChance(way, self.need_data())

    def _way_to_count(self) -> str:
        if self.latent is not Latent.SEATING:
            return random.ONE_PARTITION
        ways = (random.TABLE_COUNTS, random.ONE_SEATING)
        return ways[self.choices.choose(*(f"it is about {way}" for way in ways))]

    def _of_parameters(self, written: Sequence[Expr], given: Sequence[Expr]) -> Expr:
        letters = [self.value(each) for each in written]
        self.varying.update(letters)
        if all(map(self._is_a_parameter, given)):
            return operators.prior(self, letters)
        self._take(given)
        is_whole = any(x == events.REST or (self._is_latent(x) and is_in_bold(x)) for x in given)
        has_discounts = any(getattr(x, "discount", 0) != 0 for x in self.process.all_parts())
        if self.latent and has_discounts and not is_whole:
            self.guess = "only a part of the latent state may be given"
        return random.SampleChance(self._way_to_count(), self.need_data())

    def _of_an_entry(self, written: Expr, given: Sequence[Expr]) -> Expr:
        self._take(given, allows_weights=True)
        self._use_the_latent_state()
        self._entry = self._array(written.left if isinstance(written, Relation) else written)
        if isinstance(written, Relation):
            if written.sign != "==" or not written.right.is_Symbol:
                raise self.error("give the entry a letter for its value, as in m_{jk} = m")
            self._meanings[written.right] = self._entry
        if not (any(map(self._is_latent, given)) or self._has_base_weights or events.REST in given):
            self.guess = "the other entries may not be given"
        self.note("all other entries are given")
        return random.EntryChance(*self._entry.indices, [BASE_WEIGHT] * self._has_base_weights)

    def _letter(self, letter: Letter, is_inside: bool) -> Expr:
        scope = self.scope
        is_an_array = letter.base == self._letters.latent
        is_an_array |= scope.has(letter, *COUNTS, Role.TABLE_SIZE)
        if is_an_array and letter.lower and self._parameter(letter) is None:
            return self._array(letter)
        is_a_weight = self._has_base_weights and scope.has(letter, Role.BASE_WEIGHT)
        if is_a_weight and self._entry and tuple(letter.lower[-1:]) == self._entry.indices[1:]:
            self.take(letter, Role.BASE_WEIGHT)
            return BASE_WEIGHT
        is_known = scope.has(letter, Role.POINT_MASS) or scope.is_a_base(letter)
        if not (is_known or self._is_a_parameter(letter) or not letter.lower):
            raise self.unbound(f"{letter.spelling} is not understood beside a count matrix", letter)
        if scope.has(letter, Role.PARENT) and self._kind is Latent.SEATING:
            raise self.error(f"{letter.spelling} may be the random base", letter)
        return super()._letter(letter, is_inside)

    def _array(self, letter: Letter, is_marked: bool = False) -> Expr:
        name, group, place = self._name_and_places(letter)
        if name != "n":
            if self._kind in LATENT_ROLES and not self.latent:
                raise self.error(
                    f"{letter.base} is latent, so it must stand on the left too", letter
                )
            self._use_the_latent_state()
        roles = {"n": Role.FREQUENCY, TABLE_SIZES: Role.TABLE_SIZE}
        if name == "n" and place is ALL and len(letter.lower) == 1:
            roles["n"] = Role.GROUP_SIZE
        self.take(letter, roles.get(name) or LATENT_ROLES[self._kind or Latent.SEATING])
        group, place = self._group(group), self.value(place)
        if name == "n" and place is ALL and group.is_Integer:
            value = self.need_data()[group - 1]
        else:
            value = Entry(name, group, place)
        if is_marked and self._entry is not None and name == self._entry.name:
            return value - self._entry
        has_the_draw = name == "n" and place is ALL and group == self._drawn
        if has_the_draw and self._mark is not None and not is_marked:
            return value + self.choices.choose(
                " sizes leave it out", "a group's size counts it too"
            )
        return value

    def _name_and_places(self, letter: Letter) -> tuple[Any, ...]:
        """Return the array that a letter is an entry of, and its two indices.

        n_{j.k} is a count, n_{jt.} the size of a table, and m_k a margin.
        """
        lower, axis = [*letter.lower], self._letters.axis
        is_a_count = self.scope.has(letter, *COUNTS)
        if self.scope.is_bound(letter, Role.GROUP_SIZE) and len(lower) == 1:
            lower.append(ALL)
        elif len(lower) == 3 and is_a_count and ALL in lower[1:]:
            lower.pop(1 if lower[1] is ALL else 2)
        elif len(lower) == 1 and axis(lower[0]) is Axis.SPECIES:
            lower.insert(0, ALL)
        elif len(lower) == 1 and (axis(lower[0]) or (lower[0].is_Integer and is_a_count)):
            lower.append(ALL)
        if len(lower) != 2 or letter.upper or not all(x.is_Atom for x in lower):
            raise self.error(f"the indices of {letter.spelling} are not understood", letter)
        if axis(lower[1]) is Axis.TABLES:
            if self._kind is not Latent.SEATING or not lower[1].is_Dummy:
                raise self.error("a table's size is understood in a product over tables", letter)
            return TABLE_SIZES, *lower
        if is_a_count:
            return "n", *lower
        ways = (f"{letter.base} is 1 for {x}" for x in ("a group's own measure", "the shared one"))
        is_of_shared = self._kind is Latent.SOURCES and self.either(*ways)
        return IS_SHARED if is_of_shared else PER_CELL, *lower

    def _over_a_range(self, operator: sympy.Sum | sympy.Product, is_inside: bool) -> Expr:
        self.last_of_index |= {index: last for index, _, last in operator.limits}
        body, limits = self.value(operator.function, is_inside), []
        for index, first, last in operator.limits:
            axis = self._letters.axes.get(index)
            if axis is Axis.TABLES and last == EVERY:
                groups = [x.indices[0] for x in body.atoms(Entry) if x.indices[-1] == index]
                end = Entry(PER_CELL, groups[0], ALL) if groups else None
            elif axis in (Axis.GROUPS, Axis.SPECIES) and last.is_Symbol:
                end = GROUP_COUNT if axis is Axis.GROUPS else SPECIES_SEEN
                self._meanings |= {} if last == EVERY else {last: end}
            else:
                end = None if last == EVERY else self.value(last)
            if end is None:
                raise self.error(f"the range of {index.name} is not given")
            limits.append((index, self.value(first), end))
        return operator.func(body, *limits).xreplace(self._meanings)

    def _point_mass(self, where: Expr, cells: list[int]) -> Expr:
        if not is_indexed(where) or self._letters.axis(where.lower[-1]) is not Axis.SPECIES:
            raise self.error("a point mass must be at one of the species", where)
        return random.InSet(events.species_number(self, where), cells)
