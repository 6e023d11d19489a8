"""Gives the letters of a side their meanings. Parameters stay open, for a reading to assign."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import sympy

from exact_mssp.meaning.claims import events, operators, roles
from exact_mssp.meaning.claims.context import (
    NEXT_LABEL,
    SPECIES_SEEN,
    UNSTATED_SIZE,
    Context,
    NextDraw,
)
from exact_mssp.meaning.claims.roles import COUNT_LETTERS, base_of, is_indexed, plain_base
from exact_mssp.meaning.claims.sets import ANY_SET
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.terms import random
from exact_mssp.terms.discrete import ALL, Entry, Indicator, Stirling
from exact_mssp.terms.names import FREE_WEIGHT, GREEK
from exact_mssp.terms.random import Label, SpeciesCount, mean
from exact_mssp.terms.written import (
    EVERY,
    Call,
    Cases,
    Comparison,
    Given,
    Letter,
    Limit,
    Listed,
    Operator,
    Row,
    Run,
    SetOperation,
    Words,
)

_SIZE_LETTERS = ("n", "N")
# Capitals that are no index, so that J_M is one name.
_LABELS = [[letter] for letter in "ABCDEFGHLMPQR"]
_NEVER_BLOCKS = ("p", "q", "w", "P", "W", "V", "x", "y", "z", "a", "b", "u", "t")
# What some letters usually are, where nothing fixes it.
_USUAL_COUNTS = ("Y", "S", "T", "D", "L", "J", "H", "R", "N", "C", "Z")
_USUAL_INDICATORS = ("I", "B", "D", "W", "xi", "Z", "Y")
_USUAL_MEANS, _USUAL_VARIANCES = ("mu", "m", "E", "e", "lambda"), ("v", "V", "sigma", "s")
_USUAL_CHANCES = ("p", "P", "q", "pi", "f")
_EPPF_LETTERS = (*_USUAL_CHANCES, "Pi", "Phi", "EPPF")


class Translation(Context):
    def value(self, written: Any, is_inside: bool = False) -> Any:
        if not written.args:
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
            case Indicator() if isinstance(written.args[0], Comparison):
                return events.event(self, written.args[0])
            case sympy.Sum() | sympy.Product():
                return self._over_a_range(written, is_inside)
            case sympy.Abs() if (size := self._size_of_a_set(written.args[0])) is not None:
                return size
            case Words(meaning="new"):
                return random.BaseMass(self.any_set())
            case Words() | SetOperation():
                raise self.error("this is no value")
            case Cases():
                return Cases([self._row(row) for row in written.rows])
            case Limit():
                return Limit(
                    self.value(written.body, is_inside), [*map(self.value, written.approaches)]
                )
        return written.func(*(self.value(each, is_inside) for each in written.args))

    def any_set(self) -> list[int]:
        """The cells of the set that a rule or a law is stated for."""
        return self.cells.of(sympy.Symbol((*self.roles.sets, ANY_SET)[0]))

    def next_draw(self, written: Any) -> NextDraw | None:
        """Of a side such as X_{n+1} | X_1, ..., X_n, or X_1 alone."""
        subject = written.subject if isinstance(written, Given) else written
        if not self.roles.is_observation(subject):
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

    def _over_a_range(self, operator: Any, is_inside: bool) -> sympy.Expr:
        self.last_of_index |= {index: last for index, _, last in operator.limits}
        body, limits = self.value(operator.function, is_inside), []
        (index, first, last), *outer = operator.limits
        is_a_series = isinstance(operator, sympy.Sum) and not outer and last in (EVERY, sympy.oo)
        if is_a_series and body == random.StickWeight(index):  # The weights total 1.
            return 1 - sympy.Sum(body, (index, 1, self.value(first) - 1))
        for index, first, last in operator.limits:
            end = self._last_of_all(body, index) if last == EVERY else self.value(last, is_inside)
            limits.append((index, self.value(first, is_inside), end))
        return operator.func(body, *limits)

    def _last_of_all(self, body: sympy.Expr, index: sympy.Symbol) -> sympy.Expr:
        """A sum with no range runs over all the observations, or all the species."""
        if any(each.has(index) for each in body.atoms(Label, random.Multiplicity)):
            counted = [sympy.Add(*x.sizes) for x in body.atoms(random.Multiplicity)]
            return counted[0] if counted else self.need_data()[0]
        if any(each.has(index) for each in body.atoms(Entry, random.InSet)):
            return SPECIES_SEEN
        raise self.error(f"the range of {index.name} is not given")

    def _size_of_a_set(self, written: Any) -> sympy.Expr | None:
        """|π| is the number of blocks, and |c| or |C_j| the size of one."""
        if self.last_of_index.get(written) == EVERY:
            self.need_data()
            return Entry("n", written)
        if is_indexed(written) and written.base in ("Pi", "pi", "rho", "Psi"):
            count = SpeciesCount([*map(self.value, written.lower)])
            return SPECIES_SEEN if count == SpeciesCount(self.data or ()) else count
        if is_indexed(written) and written.lower[0].is_Dummy and written.base in "ABCSbc":
            return self.block(written)
        return SPECIES_SEEN if base_of(written) in self.partition_letters else None

    def _letter(self, letter: Letter, is_inside: bool) -> sympy.Expr:
        base, lower = plain_base(letter.base), letter.lower
        if (parameter := self._parameter(letter)) is not None:
            return parameter
        if base.isupper() and [*map(str, lower)] in _LABELS and not letter.upper:
            return sympy.Symbol(letter.spelling)
        if base == "delta" and len(lower) == 1:
            return self._point_mass(lower[0], self.any_set())
        if roles.is_a_base_measure(letter):
            return random.BaseMass(self.any_set())
        if self.roles.is_observation(letter):
            return self.observation(letter)
        if not lower and not letter.upper:
            return sympy.Symbol(letter.spelling)
        if len(lower) == 1 and base == (self.multiplicity_letter or self._by_frequency(letter)):
            return random.Multiplicity(self.need_data(), self.value(lower[0]))
        if (count := self._count(letter, is_inside)) is not None:
            return count
        if base == "V" and len(lower) == 2:
            return self._weight_of_a_mixture(*map(self.value, lower))
        if base in ("s", "S", "c") and len(lower) == 2 and self.data is None:
            self.guessed(letter, "the unsigned Stirling number")
            return Stirling(*map(self.value, lower), 0)
        if not is_inside and self._may_be_a_block(letter):
            return self.block(letter)
        if not is_inside and self._is_a_block_so_far(letter):
            return self.block(Letter(letter.base, letter.spelling, lower[1:], []))
        is_a_weight = is_inside and base == "pi" and self.data is None and lower != (0,)
        if self._is_a_label(letter) and not is_a_weight:
            return sympy.Symbol(letter.spelling)
        return self._usual_random(letter) if is_inside else self._usual_name(letter, ())

    def _parameter(self, letter: Letter) -> sympy.Expr | None:
        """One of the model's own names, as alpha_0 is; or that of a group, as alpha_j is."""
        if len(letter.lower) != 1 or letter.upper:
            return None
        index = letter.lower[0]
        if (
            f"{letter.base}_1" in self.own
            and index.is_Symbol
            and letter.spelling.endswith(index.name)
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
        """A value that was given to all groups is listed for only the first few."""
        name = f"{base}_{group}"
        is_given = name not in self.own and name not in map(str, self.process.symbols(group))
        return sympy.Symbol(base if is_given and base in self.own else name)

    def _by_frequency(self, letter: Letter) -> str | None:
        """Beside the block sizes, its base if it counts the blocks of each size."""
        last = self.last_of_index.get(letter.lower[0])
        is_over_sizes = last is not None and last not in (EVERY, *self.species_letters)
        is_free = self.block_letter not in (None, letter.base) and not self._is_a_count(last or 0)
        if not (is_over_sizes and is_free and letter.base in operators.MULTIPLICITIES):
            return None
        self.note(f"{letter.base}_l is the number of species seen l times")
        return str(letter.base)

    @staticmethod
    def _is_a_count(last: Any) -> bool:
        return any(base_of(x) in COUNT_LETTERS for x in sympy.S(last).atoms(Letter, sympy.Symbol))

    def _is_a_label(self, letter: Letter) -> bool:
        """Whether its subscript only tells it from others, as in θ_0 and σ_α."""
        are_fixed = all(x.is_Integer or (x.is_Symbol and x.name in GREEK) for x in letter.lower)
        return are_fixed and not letter.upper and (letter.base in GREEK or letter.base in "abcdM")

    def _may_be_a_block(self, letter: Letter) -> bool:
        if letter.upper or letter.base in GREEK or plain_base(letter.base) in _NEVER_BLOCKS:
            return False
        if self.data is None:
            return letter.base in _SIZE_LETTERS and letter.lower[-1].is_Dummy
        is_a_size = letter.lower[-1] in self.data and len(letter.lower) == 1
        return not is_a_size and (len(letter.lower) == 1 or len(self.data) > 1)

    def _is_a_block_so_far(self, letter: Letter) -> bool:
        """n_{i,c} is the size of block c when observation i is drawn."""
        if letter.base not in _SIZE_LETTERS or len(letter.lower) != 2 or letter.upper:
            return False
        return self.data == (letter.lower[0] - 1,)

    def _count(self, letter: Letter, is_inside: bool) -> sympy.Expr | None:
        base = plain_base(letter.base)
        lower, upper = ([*map(self.value, x)] for x in (letter.lower, letter.upper))
        if ALL in lower:
            return None
        if base in COUNT_LETTERS:
            count = self._species_count(letter, lower, upper)
            is_of_the_data = count == SpeciesCount(self.data or ()) and not is_inside
            if not is_inside and self.data and not self.is_data_stated and not upper:
                self.set_data(lower, is_stated=False) if self.data == (UNSTATED_SIZE,) else None
                is_of_the_data = True
            return SPECIES_SEEN if is_of_the_data else count
        if base not in ("M", "N", "m") or not 0 < len(lower) + len(upper) < 3:
            return None
        if len(lower) + len(upper) == 1:
            is_bare = base == "M" and is_inside and str(lower[0]) not in _SIZE_LETTERS
            return random.Multiplicity([UNSTATED_SIZE], lower[0]) if lower and is_bare else None
        which, size = (*lower, *upper)
        if _is_a_size(which) and not _is_a_size(size):
            which, size = size, which
        if base == "N":
            is_seen = not is_inside and self.data == (size,)
            return Entry("n", which) if is_seen else random.BlockSize([size], which)
        return random.Multiplicity([size], which)

    def _species_count(self, letter: Letter, lower: list[Any], upper: list[Any]) -> sympy.Expr:
        if lower and upper:
            if len(lower) != len(upper):
                raise self.error("a further sample needs a size for each group", letter)
            return SpeciesCount([n + m for n, m in zip(upper, lower)]) - SpeciesCount(upper)
        if len(lower) == 2 and self.process.is_one_measure:
            ways = (f"{letter.spelling} {x}" for x in ("is of two groups", "counts by frequency"))
            if self.choices.choose(*ways):
                size, times = lower if _is_a_size(lower[0]) else lower[::-1]
                return random.Multiplicity([size], times)
        return SpeciesCount(lower or upper)

    def _usual_random(self, letter: Letter) -> sympy.Expr:
        lower, upper = ([*map(self.value, x)] for x in (letter.lower, letter.upper))
        base, usual = plain_base(letter.base), {}
        if base in _USUAL_COUNTS:
            usual["the number of species"] = self._species_count(letter, lower, upper)
        if base == "S" and len(lower) > 1:
            usual["the number of shared species"] = random.SharedCount(lower)
        if base in _USUAL_INDICATORS and len(lower) == 1 and not upper:
            usual["the event that an observation is new"] = random.is_new(1, lower[0])
        if base == "C" and self.data == tuple(lower):
            species = sympy.Dummy("j", integer=True)
            coverage = sympy.Sum(random.Weight(1, species), (species, 1, SPECIES_SEEN))
            usual = {"the coverage: the mass of the species seen": coverage}
        if base in operators.WEIGHTS and len(lower) == 1 and not upper and self.data is None:
            self.note(f"{letter.base} has the weights, in order of appearance")
            return random.StickWeight(lower[0])
        if not usual:
            raise self.error(f"{letter.spelling} is not understood as a random thing", letter)
        meanings = [*usual]
        meaning = meanings[
            self.choices.choose(*(f"{letter.base} is taken for {x}" for x in meanings))
        ]
        self.guessed(letter, meaning)
        return usual[meaning]

    def _usual_name(self, letter: Letter, arguments: Sequence[Any]) -> sympy.Expr:
        """μ_n, v_n, p_{n,k} or p_n(k), whose parameters among the arguments say nothing."""
        written = [*letter.lower, *letter.upper, *arguments]
        sizes = [
            self.value(x) for x in written if not (x.is_Symbol and x.name in GREEK | {*self.own})
        ]
        if len(sizes) == 1 and letter.base in (*_USUAL_MEANS, *_USUAL_VARIANCES):
            count = SpeciesCount(sizes)
            is_mean = letter.base in _USUAL_MEANS
            self.guessed(
                letter, f"the {'mean' if is_mean else 'variance'} of the number of species"
            )
            return mean(count) if is_mean else random.Covariance(count, count, 1, ())
        if len(sizes) == 2 and letter.base in _USUAL_CHANCES:
            self.guessed(letter, "the law of the number of species")
            return mean(random.equal(SpeciesCount(sizes[:1]), sizes[1]))
        if len(sizes) == 1 and letter.base in _USUAL_COUNTS and self.data is None:
            self.guessed(letter, "the number of species")
            return SpeciesCount(sizes)
        raise self.error(
            f"{letter.spelling} is not understood; define it in a where-clause", letter
        )

    def _call(self, call: Call, is_inside: bool) -> sympy.Expr:
        head, arguments = call.head, call.arguments
        cells = self.cells.of(arguments[0]) if roles.is_of_a_set(call) else self.any_set()
        if head.base == "delta":
            where = head.lower or call.given or arguments
            return self._point_mass(where[0], cells)
        if roles.is_of_a_set(call) and roles.measure_name(call) in self.roles.measures:
            if len(self.roles.measures) > 1:
                raise self.error("random measures have one letter, and their group's index", head)
            self.note(f"{head.base} is the random measure")
            return random.Mass(self.group_number(head.lower[0]) if head.lower else 1, cells)
        is_a_base = head.base in ("G", "Q") and roles.is_a_base_measure(head)
        has_a_random_base = any(isinstance(x, Hierarchical) for x in self.process.all_parts())
        if is_inside and is_a_base and has_a_random_base:
            raise self.error("the random base is not understood inside a mean", head)
        is_at_the_draw = len(arguments) == 1 and self._is_the_draw(arguments[0])
        if roles.is_of_a_set(call) or (is_at_the_draw and head.base[0].isupper()):
            return self._base_mass(call, cells)
        if head.base == "V" and len(head.lower) == len(arguments) == 1:
            return self._weight_of_a_mixture(self.value(head.lower[0]), self.value(arguments[0]))
        if head.base == "V" and len(head.lower or arguments) == 2:
            return random.GibbsWeight(*map(self.value, head.lower or arguments))
        if any(isinstance(x, Run) for x in arguments) and head.base in _EPPF_LETTERS:
            if head.upper:
                self.set_data([*map(self.value, head.upper)])
            return operators.operator(self, "P", arguments, call.given)
        if plain_base(head.base) == "L" and events.conditions(self, call.given, ()).has_data:
            self.guessed(head, "the chance of the data")
            return random.SampleChance(random.ONE_PARTITION, self.need_data())
        if call.given or is_inside:
            raise self.error(f"{head.spelling} is no known function", head)
        return self._usual_name(head, arguments)

    def _weight_of_a_mixture(self, size: sympy.Expr, count: sympy.Expr) -> sympy.Expr:
        """For a finite mixture, authors leave a factor for each block out of V_n(t)."""
        weight, share = (
            random.GibbsWeight(size, count),
            -getattr(self.process, "discount", sympy.S.Zero),
        )
        if share == 0 or share.could_extract_minus_sign():
            return weight
        ways = ("V_n(t) is the Gibbs weight", "V_n(t) is the Gibbs weight over (-sigma)^t")
        return weight / share**count if self.choices.choose(*ways) else weight

    def _is_the_draw(self, written: Any) -> bool:
        base = base_of(written) or ""
        return base.removeprefix("d") in (*self.roles.observations, "theta", "y")

    def _base_mass(self, call: Call, cells: list[int]) -> sympy.Expr:
        name = roles.measure_name(call)
        others = [x for x in self.notes if x.endswith(" is the base measure")]
        if others and others != [f"{name} is the base measure"]:
            raise self.error(f"{name} is not understood: {others[0]}", call)
        self.note(f"{name} is the base measure")
        return random.BaseMass(cells)

    def _point_mass(self, where: Any, cells: list[int]) -> sympy.Expr:
        """At an observation, or at a species: the sum over them shows which."""
        if not is_indexed(where):
            raise self.error("it is not understood where this point mass is", where)
        size, last = self.need_data()[0], self.last_of_index.get(where.lower[-1])
        is_over_species = last is not None and last != EVERY and not self._is_a_size(last, size)
        is_observation = plain_base(where.base) in (*self.roles.observations, "y", "Y", "theta")
        if is_observation and not is_over_species:
            return random.InSet(self.observation(where), cells)
        if is_over_species and self.value(last).is_Symbol:
            self.species_letters.add(self.value(last))
        return random.InSet(events.species_number(self, where), cells)

    def _is_a_size(self, last: sympy.Expr, size: sympy.Expr) -> bool:
        names = {*map(str, size.free_symbols), *_SIZE_LETTERS}
        return not self._is_a_count(last) and any(str(x) in names for x in last.free_symbols)

    def _row(self, row: Row) -> Row:
        """Its conditions become one event. In a rule they are about NEXT_LABEL."""
        value, conditions = self.value(row.value), [*map(self._row_condition, row.conditions)]
        if not row.outcomes:
            return Row(value, conditions, [])
        species = self._outcome(row.outcomes[-1])
        if species is None:
            return Row(value, [sympy.Eq(NEXT_LABEL, SPECIES_SEEN + 1)], [])
        if not species.is_Symbol:
            return Row(value, [*conditions, sympy.Eq(NEXT_LABEL, species)], [])
        old = Row(value, [*conditions, NEXT_LABEL <= SPECIES_SEEN], [])
        return old.xreplace({species: NEXT_LABEL})

    def _row_condition(self, written: Any) -> Any:
        is_an_equation = isinstance(written, Comparison) and written.sign == "=="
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

    def condition(self, written: Any) -> list[Any]:
        """Of one such as k ≤ n, k ∈ {1, ..., n} or σ ∈ [0, 1)."""
        if not isinstance(written, Comparison):
            raise self.error("this condition is not understood", written)
        is_drawn = self.roles.is_observation(written.left)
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
            holds = self._row_condition(events.unnamed_set(self, right))
            return [holds if written.sign == "∈" else ~holds]
        if written.sign == "∈" and (base_of(right) or "").endswith(("bb", "cal", "scr")):
            if base_of(right) in ("Nbb", "Zbb") and base_of(written.left) in GREEK:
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

    def _outcome(self, written: Any) -> sympy.Expr | None:
        """The species that a row is the chance of; None for a new one."""
        if isinstance(written, Comparison):
            if written.sign == "~":
                return None
            written = written.right
        if isinstance(written, Words) and written.meaning == "new":
            return None
        if isinstance(written, Words) and written.letters:
            written = written.letters[0]
        return None if roles.is_a_base_measure(written) else events.species_number(self, written)


def _is_a_size(index: sympy.Expr) -> bool:
    return any(str(symbol) in _SIZE_LETTERS for symbol in index.free_symbols)
