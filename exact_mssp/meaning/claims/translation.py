"""Gives the letters of a side their meanings. Parameters stay open, for a reading to assign."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import sympy

from exact_mssp.meaning import conventions
from exact_mssp.meaning.claims import atoms, counts, events, operators
from exact_mssp.meaning.claims.context import (
    BLOCK_ROLES,
    NEXT_LABEL,
    SPECIES_SEEN,
    Context,
    NextDraw,
)
from exact_mssp.meaning.claims.sets import is_the_whole_space
from exact_mssp.meaning.claims.uses import base_of, is_a_point_mass, is_indexed, is_of_a_set
from exact_mssp.meaning.roles import DRAWS, PARAMETERS, Role, Shape
from exact_mssp.syntax.scripts import NEITHER_WAY
from exact_mssp.terms import functions, random
from exact_mssp.terms.discrete import Entry, Indicator, Stirling
from exact_mssp.terms.names import FREE_WEIGHT, GREEK
from exact_mssp.terms.random import Label, SpeciesCount
from exact_mssp.terms.written import (
    EVERY,
    Call,
    CaseLine,
    Cases,
    Distinct,
    Given,
    Letter,
    Limit,
    Listed,
    Operator,
    Order,
    Relation,
    Run,
    SetOperation,
    Words,
)


class Translation(Context):
    """Turns the written sides of a statement into terms about the partition."""

    def value(self, written: sympy.Expr, is_inside: bool = False) -> sympy.Expr:
        if not written.args or isinstance(written, random.Random):
            return written
        if written.func == FREE_WEIGHT:
            return random.GibbsWeight(*written.args)
        match written:
            case Operator():
                return operators.operator(self, written.name, written.subjects, written.given)
            case Letter():
                return self._letter(written, is_inside)
            case Call():
                return self._call(written, is_inside)
            case Indicator() if isinstance(written.args[0], (Relation, Words)):
                return events.event(self, written.args[0])
            case sympy.Sum() if atoms.is_over_the_atoms(self, written):
                return atoms.sum_over_the_atoms(self, written, is_inside)
            case Distinct():
                raise self.error("a range with ≠ is understood for the atoms of the weights")
            case sympy.Sum() | sympy.Product():
                return self._over_a_range(written, is_inside)
            case sympy.Abs() if (size := self._size_of_a_set(written.args[0])) is not None:
                return size
            case Words(meaning="new"):
                return random.BaseMass(self.any_set())
            case Words(meaning="apart"):
                return events.event(self, written)
            case Words() | SetOperation():
                raise self.error("this is no value")
            case Cases():
                return Cases([self._row(row) for row in written.rows])
            case Order() if self.scope.is_bound(sympy.Symbol(str(written.args[0])), *PARAMETERS):
                raise self.error(rf"{written.args[0]} is a parameter, so put \cdot after it")
            case Limit():
                return Limit(
                    self.value(written.body, is_inside), [*map(self.value, written.approaches)]
                )
        return written.func(*(self.value(each, is_inside) for each in written.args))

    def next_draw(self, written: sympy.Expr) -> NextDraw | None:
        """Return the draw of a side such as X_{n+1} | X_1, ..., X_n, or X_1 alone; or None."""
        subject = written.subject if isinstance(written, Given) else written
        if not self.is_observation(subject):
            return None
        label = self.observation(subject)
        if not isinstance(written, Given):
            return NextDraw(*label.args, () if label.index == 1 else self._before(subject))
        condition, has_data = events.conditions(self, written.given, [subject])
        if condition != 1:
            raise self.error("a rule is given the data, and no other event", subject)
        return NextDraw(*label.args, self.need_data() if has_data else self._before(subject))

    def _before(self, observation: Letter) -> Sequence[sympy.Expr]:
        events.data_before(self, [observation])
        return self.need_data()

    def _over_a_range(self, operator: sympy.Sum | sympy.Product, is_inside: bool) -> sympy.Expr:
        self.last_of_index |= {index: last for index, _, last in operator.limits}
        body, limits = self.value(operator.function, is_inside), []
        (index, first, last), *outer = operator.limits
        is_a_series = isinstance(operator, sympy.Sum) and not outer and last in (EVERY, sympy.oo)
        if is_a_series and body == random.StickWeight(index):  # The weights total 1.
            return 1 - sympy.Sum(body, (index, 1, self.value(first) - 1))
        is_a_sum_from_1 = isinstance(operator, sympy.Sum) and not outer and first == 1
        if is_a_sum_from_1 and not is_a_series and body == random.is_new(1, index):
            return SpeciesCount([self.value(last)])  # Each new draw adds one species.
        for index, first, last in operator.limits:
            end = self._last_of_all(body, index) if last == EVERY else self.value(last, is_inside)
            limits.append((index, self.value(first, is_inside), end))
        return operator.func(body, *limits)

    def _last_of_all(self, body: sympy.Expr, index: sympy.Symbol) -> sympy.Expr:
        """Return the end of a sum with no range: all the observations, or all the species."""
        if any(each.has(index) for each in body.atoms(Label, random.Multiplicity)):
            counted = [sympy.Add(*x.sizes) for x in body.atoms(random.Multiplicity)]
            return counted[0] if counted else self.need_data()[0]
        if any(each.has(index) for each in body.atoms(Entry, random.InSet)):
            return SPECIES_SEEN
        raise self.error(f"the range of {index.name} is not given")

    def _size_of_a_set(self, written: sympy.Expr) -> sympy.Expr | None:
        """Return |π| as the number of blocks, and |c| or |C_j| as the size of one; or None."""
        if self.last_of_index.get(written) == EVERY:
            self.need_data()
            return Entry("n", written)
        if written in self.species_asked:
            self.need_data()
            return Entry("n", written)
        index = written.lower[0] if is_indexed(written) else sympy.S.One
        is_a_block = index.is_Dummy or index in self.species_asked
        if is_a_block and self.scope.has(written, Role.BLOCK):
            return self.block(written, is_shown=written.base in self.partition_letters)
        if is_indexed(written) and self.scope.has(written, Role.PARTITION):
            self.take(written, Role.PARTITION)
            count = SpeciesCount([*map(self.value, written.lower)])
            return SPECIES_SEEN if count == SpeciesCount(self.data or ()) else count
        if base_of(written) in self.partition_letters:
            return SPECIES_SEEN
        if (
            written.is_Symbol
            and self.scope.has(written, Role.BLOCK, Role.TABLE_INDEX)
            and self.data
        ):
            raise self.unbound(f"it is not known which block {written} is", written)
        return None

    def _letter(self, letter: Letter, is_inside: bool) -> sympy.Expr:
        scope, lower = self.scope, letter.lower
        if letter in self.stretches:
            return random.SpeciesAmong(*self.stretch(letter))
        if (parameter := self._parameter(letter)) is not None:
            return parameter
        if self._is_a_factorial_of_a_parameter(letter):
            falls = self.choices.choose("(x)^(n) rises", "(x)^(n) falls")
            if falls != NEITHER_WAY:
                factorial = functions.falling if falls else functions.rising
                return factorial(sympy.Symbol(letter.base), self.value(letter.upper[0]))
        if is_a_point_mass(scope, letter):
            return self._point_mass(lower[0], self.any_set())
        if scope.is_a_base(letter):
            return self.base_mass(letter, self.any_set())
        if self.is_observation(letter):
            return self.observation(letter)
        if self._is_one_name(letter):
            return sympy.Symbol(letter.spelling)
        if scope.is_bound(letter, Role.UNKNOWN):
            raise self.unbound(f"{letter.spelling} is not understood", letter)
        if self._counts_by_size(letter):
            return random.Multiplicity(self.need_data(), self.value(lower[0]))
        if (count := counts.count(self, letter, is_inside)) is not None:
            return count
        if len(lower) == 2 and scope.has(letter, Role.GIBBS_WEIGHT):
            return self._weight_of_a_mixture(letter, *map(self.value, lower))
        is_a_number = len(lower) == 2 and self.data is None and not is_inside
        if is_a_number and scope.may_have(letter, Role.STIRLING_NUMBER):
            self.take(letter, Role.STIRLING_NUMBER)
            return Stirling(*map(self.value, lower), 0)
        if not is_inside and self._may_be_a_block(letter):
            return self.block(letter)
        if not is_inside and self._is_a_block_so_far(letter):
            return self.block(Letter(letter.base, letter.spelling, lower[1:], []))
        is_a_weight = is_inside and self.data is None and scope.has(letter, Role.WEIGHT)
        if self._is_a_label(letter) and (lower == (0,) or not is_a_weight):
            return sympy.Symbol(letter.spelling)
        if is_inside:
            return counts.random_thing(self, letter)
        return counts.summary_of_the_count(self, letter, ())

    def _is_a_factorial_of_a_parameter(self, letter: Letter) -> bool:
        """Return whether a letter is M^{(n)}, where the text has made M a parameter."""
        is_raised = not letter.lower and len(letter.upper) == 1 and letter.upper[0] not in (0, 1)
        return is_raised and self.scope.is_a_parameter_itself(sympy.Symbol(letter.base))

    def _is_one_name(self, letter: Letter) -> bool:
        """Return whether a letter has no index. A capital under a capital is none, as in J_M."""
        below = [x for x in letter.lower if x.is_Symbol and x.name.isupper()]
        is_of_capitals = letter.base[0].isupper() and len(below) == len(letter.lower) == 1
        is_a_label = is_of_capitals and self.scope.binding(letter) is None
        is_a_label = is_a_label and not self.scope.has(
            below[0], Role.WHOLE_NUMBER, Role.SIZE, Role.LIMIT
        )
        return not letter.upper and (is_a_label or not letter.lower)

    def _parameter(self, letter: Letter) -> sympy.Expr | None:
        """Return a parameter by the model's name, as alpha_0, or a group's alpha_j; or None."""
        if len(letter.lower) != 1 or letter.upper:
            return None
        index = letter.lower[0]
        if (
            f"{letter.base}_1" in self.own
            and index.is_Symbol
            and letter.spelling.endswith(index.name)
            and (self.scope.is_free(letter) or self.scope.is_a_parameter(letter))
        ):
            if index.is_Dummy:
                return Entry(letter.base, index)
            if index.name not in GREEK:
                return self._of_a_group(letter.base, self.group_number(index))
        if letter.spelling not in self.own:
            return None
        self.named_parameters.add(letter.spelling)
        return sympy.Symbol(letter.spelling)

    def _of_a_group(self, base: str, group: int) -> sympy.Expr:
        """Return the symbol of a group's parameter.

        A value that was given to all groups is listed for only the first few.
        """
        name = f"{base}_{group}"
        is_given = name not in self.own and name not in map(str, self.process.symbols(group))
        return sympy.Symbol(base if is_given and base in self.own else name)

    def _counts_by_size(self, letter: Letter) -> bool:
        """Return whether a letter counts the data's blocks of the size that its index gives."""
        if len(letter.lower) != 1 or letter.upper:
            return False
        if letter.base in self.letters(Role.MULTIPLICITY) and self.data is not None:
            return True
        last = self.last_of_index.get(letter.lower[0])
        is_over_sizes = last is not None and last not in (EVERY, *self.species_letters)
        is_beside_blocks = bool(set(self.letters(Role.BLOCK_SIZE)) - {letter.base})
        is_one = self.scope.is_bound(letter, Role.MULTIPLICITY) and self.data is not None
        if is_over_sizes and is_beside_blocks and not self._has_a_count(last):
            is_one = self.scope.may_have(letter, Role.MULTIPLICITY)
        if is_one:
            self.take(letter, Role.MULTIPLICITY, is_shown=True)
        return is_one

    def _has_a_count(self, last: sympy.Expr) -> bool:
        return any(self.scope.has(x, Role.SPECIES_COUNT) for x in last.atoms(Letter, sympy.Symbol))

    def _is_a_label(self, letter: Letter) -> bool:
        """Return whether a subscript only tells a letter from others, as in θ_0 and σ_α."""
        name = Shape.of(letter)
        are_fixed = name is not None and all(name.indices) and not letter.upper
        return are_fixed and self.scope.may_have(letter, *PARAMETERS)

    def _may_be_a_block(self, letter: Letter) -> bool:
        if letter.upper or not self.scope.can_take(letter, *BLOCK_ROLES):
            return False
        if self.data is None:
            return self.scope.has(letter, Role.BLOCK_SIZE) and letter.lower[-1].is_Dummy
        is_a_size = letter.lower[-1] in self.data and len(letter.lower) == 1
        return not is_a_size and (len(letter.lower) == 1 or len(self.data) > 1)

    def _is_a_block_so_far(self, letter: Letter) -> bool:
        """Return whether a letter is n_{i,c}, the size of block c when draw i is made."""
        if not self.scope.has(letter, Role.BLOCK_SIZE) or len(letter.lower) != 2 or letter.upper:
            return False
        return self.data == (letter.lower[0] - 1,)

    def _call(self, call: Call, is_inside: bool) -> sympy.Expr:
        head, arguments, scope = call.head, call.arguments, self.scope
        cells = self.cells.of(arguments[0]) if is_of_a_set(call) else self.any_set()
        if scope.has(head, Role.POINT_MASS):
            where = head.lower or call.given or [x for x in arguments if not isinstance(x, Words)]
            return self._point_mass((where or arguments)[0], cells)
        if scope.is_bound(head, Role.UNKNOWN):
            raise self.unbound(f"{head.spelling} is not understood", head)
        if is_of_a_set(call):
            return self._mass(call, cells, is_inside)
        is_at_the_draw = len(arguments) == 1 and self._is_the_draw(arguments[0])
        if is_at_the_draw and (scope.is_a_base(head) or scope.may_have(head, Role.BASE)):
            return self.base_mass(head, cells)
        if scope.has(head, Role.GIBBS_WEIGHT) and len(head.lower) == len(arguments) == 1:
            sizes = (self.value(x) for x in (head.lower[0], arguments[0]))
            return self._weight_of_a_mixture(head, *sizes)
        if scope.has(head, Role.GIBBS_WEIGHT) and len(head.lower or arguments) == 2:
            return random.GibbsWeight(*map(self.value, head.lower or arguments))
        if any(isinstance(x, Run) for x in arguments) and scope.has(head, Role.EPPF):
            if head.upper:
                self.set_data([*map(self.value, head.upper)])
            return operators.operator(self, "P", arguments, call.given)
        is_a_likelihood = scope.may_have(head, Role.LIKELIHOOD)
        if is_a_likelihood and events.conditions(self, call.given, ()).has_data:
            self.take(head, Role.LIKELIHOOD)
            return random.SampleChance(random.ONE_PARTITION, self.need_data())
        if call.given or is_inside:
            raise self.unbound(f"{head.spelling} is no known function", head)
        return counts.summary_of_the_count(self, head, arguments)

    def _mass(self, call: Call, cells: list[int], is_inside: bool) -> sympy.Expr:
        """Return the value of a random measure, or of the base measure, on a set."""
        head, scope = call.head, self.scope
        if scope.is_bound(head, Role.MEASURE):
            self.take(head, Role.MEASURE)
            if len(self.letters(Role.MEASURE)) > 1:
                raise self.error("random measures have one letter, and their group's index", head)
            return random.Mass(
                self.group_number(head.lower[0]) if any(x != 0 for x in head.lower) else 1, cells
            )
        if scope.is_bound(head, Role.PARAMETER_MEASURE):
            self.take(head, Role.PARAMETER_MEASURE)
            share = 1 if is_the_whole_space(call.arguments[0]) else random.BaseMass(cells)
            return sympy.Symbol(head.spelling) * share
        if is_inside and self.has_a_random_base and scope.has(head, Role.PARENT):
            raise self.error("the random base is not understood inside a mean", head)
        return self.base_mass(head, cells)

    def base_mass(self, letter: sympy.Expr, cells: list[int]) -> sympy.Expr:
        scope, name = self.scope, getattr(letter, "spelling", str(letter))
        if not scope.is_free(letter) and not scope.is_a_base(letter):
            raise self.unbound(f"{name} is not the base measure", letter)
        if self.has_a_random_base and scope.is_bound(letter, Role.PARENT):
            raise self.error(f"the model declares {name} as random, so it must be given", letter)
        if self.has_a_random_base and scope.has(letter, Role.PARENT):
            self.guess = f"{name} may be the random base of the hierarchy"
        self.take(letter, Role.BASE, is_shown=True)
        bases = {
            x for x, binding in self.bindings.items() if binding.role in (Role.BASE, Role.PARENT)
        }
        if len(bases) > 1:
            raise self.unbound(f"{name} is not understood: the base has another letter", letter)
        return random.BaseMass(cells)

    def _weight_of_a_mixture(
        self, letter: sympy.Expr, size: sympy.Expr, count: sympy.Expr
    ) -> sympy.Expr:
        """Return the Gibbs weight that a letter such as V_n(t) stands for.

        For a finite mixture, authors may leave a factor for each block out of it.
        """
        weight, share = (
            random.GibbsWeight(size, count),
            -getattr(self.process, "discount", sympy.S.Zero),
        )
        self.take(letter, Role.GIBBS_WEIGHT)
        if share == 0 or share.could_extract_minus_sign():
            return weight
        ways = ("V_n(t) is the Gibbs weight", "V_n(t) is the Gibbs weight over (-sigma)^t")
        return weight / share**count if self.choices.choose(*ways) else weight

    def _is_the_draw(self, written: sympy.Expr) -> bool:
        """Return whether this is the draws' letter, with any index, or its differential."""
        plain = Letter((base_of(written) or "d").removeprefix("d") or "d", "", [NEXT_LABEL], [])
        return self.scope.may_have(plain, *DRAWS)

    def _point_mass(self, where: sympy.Expr, cells: list[int]) -> sympy.Expr:
        """Return a point mass at an observation, or at a species: the sum shows which."""
        number = where.lower[-1] if is_indexed(where) else where
        is_the_next = (number - 1).is_Symbol and self.scope.has(number - 1, Role.SPECIES_COUNT)
        if is_the_next or events.is_marked_new(where):
            return random.BaseMass(cells)
        if where.is_Dummy and (last := self.last_of_index.get(where)) is not None:  # A label.
            self.species_letters |= {last} if self.scope.has(last, Role.SPECIES_COUNT) else set()
            return random.InSet(where, cells)
        if not is_indexed(where):
            raise self.error("it is not understood where this point mass is", where)
        size, last = self.need_data()[0], self.last_of_index.get(where.lower[-1])
        is_over_species = last is not None and last != EVERY and not self._is_a_size(last, size)
        if self.scope.may_have(where, *DRAWS) and not is_over_species:
            self.take(where, Role.OBSERVATION, is_shown=True)
            return random.InSet(self.observation(where), cells)
        if is_over_species and self.value(last).is_Symbol:
            self.species_letters.add(self.value(last))
        return random.InSet(events.species_number(self, where), cells)

    def _is_a_size(self, last: sympy.Expr, size: sympy.Expr) -> bool:
        sizes = (x for x in last.free_symbols if size.has(x) or self.scope.has(x, Role.SIZE))
        return not self._has_a_count(last) and any(True for _ in sizes)

    def _row(self, row: CaseLine) -> CaseLine:
        """Return a row of cases, with its meaning and its conditions as events.

        In a rule they are about NEXT_LABEL.
        """
        value, conditions = self.value(row.value), [*map(self._row_condition, row.conditions)]
        if not row.outcomes:
            return CaseLine(value, conditions, [])
        species = self._outcome(row.outcomes[-1])
        if species is None:
            return CaseLine(value, [sympy.Eq(NEXT_LABEL, SPECIES_SEEN + 1)], [])
        if not species.is_Symbol:
            return CaseLine(value, [*conditions, sympy.Eq(NEXT_LABEL, species)], [])
        old = CaseLine(value, [*conditions, NEXT_LABEL <= SPECIES_SEEN], [])
        return old.xreplace({species: NEXT_LABEL})

    def _row_condition(self, written: sympy.Expr) -> sympy.Basic:
        is_an_equation = isinstance(written, Relation) and written.sign == "=="
        if is_an_equation and events.is_marked_new(written.right):
            written = Words("new", [])
        if isinstance(written, Words):
            meanings = {
                "new": sympy.Eq(NEXT_LABEL, SPECIES_SEEN + 1),
                "old": NEXT_LABEL <= SPECIES_SEEN,
                "otherwise": sympy.true,
            }
            if written.meaning not in meanings:
                raise self.error("these words do not say which case this is")
            return meanings[written.meaning]
        return sympy.And(*self.condition(written))

    def condition(self, written: sympy.Expr) -> list[sympy.Basic]:
        """Return the meaning of a condition such as k ≤ n, k ∈ {1, ..., n} or σ ∈ [0, 1)."""
        if not isinstance(written, Relation):
            raise self.error("this condition is not understood", written)
        is_drawn = self.is_observation(written.left)
        left = NEXT_LABEL if is_drawn else self.value(written.left)
        right, items = written.right, list(getattr(written.right, "items", []))
        if written.sign not in "∈∉":
            return [
                sympy.Rel(
                    left,
                    events.species_number(self, right) if is_drawn else self.value(right),
                    written.sign,
                )
            ]
        if is_drawn and not isinstance(right, Listed):
            raise self.unbound(f"the set {base_of(right)} is not understood", right)
        numbers = Shape.of(right.base if right.is_Pow else right)
        if written.sign == "∈" and numbers and conventions.is_a_set_of_numbers(numbers):
            is_whole = conventions.is_a_set_of_whole_numbers(numbers)
            if is_whole and operators.is_a_parameter(self, left):
                self.guess = f"{written.left} was not kept to whole numbers"
            return []  # As in n ∈ ℕ, which holds anyway.
        if (
            len(items) == 1
            and isinstance(items[0], Run)
            and (items[0].item - items[0].index).is_number
        ):
            ends, signs = [items[0].item.subs(items[0].index, x) for x in items[0].args[2:]], "[]"
        elif isinstance(right, Listed) and len(items) == 2 and right.bracket[0] in "([":
            ends, signs = items, {"(": "()", "[": "[]"}.get(right.bracket, right.bracket)
        else:
            raise self.error("this condition is not understood", right)
        pairs = itertools.pairwise([self.value(ends[0]), left, self.value(ends[1])])
        inside = [
            sympy.Rel(*pair, "<=" if sign in "[]" else "<") for pair, sign in zip(pairs, signs)
        ]
        return inside if written.sign == "∈" else [~sympy.And(*inside)]

    def _outcome(self, written: sympy.Expr) -> sympy.Expr | None:
        """Return the species that a row is the chance of, or None for a new one."""
        if isinstance(written, Relation):
            if written.sign == "~":
                return None
            written = written.right
        if isinstance(written, Words) and written.meaning == "new":
            return None
        if isinstance(written, Words) and written.letters:
            written = written.letters[0]
        return None if self.scope.is_a_base(written) else events.species_number(self, written)
