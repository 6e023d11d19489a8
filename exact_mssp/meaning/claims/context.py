"""What is learned about one statement while its sides are given their meanings."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.claims import uses
from exact_mssp.meaning.claims.sets import ANY_SET, Cells
from exact_mssp.meaning.claims.uses import base_of, is_indexed
from exact_mssp.meaning.roles import DRAWS, Binding, Role, Shape, Source
from exact_mssp.meaning.scope import Scope, UnboundError
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.process import Process
from exact_mssp.quantities.construction import Latent
from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.random import Label
from exact_mssp.terms.written import Call, Letter, Stretch, Term, part

# The size of the sample where no letter's place gives it, and the number of species in the data.
UNSTATED_SIZE, SPECIES_SEEN = sympy.Dummy("n"), sympy.Dummy("k")
# In a rule with cases, the species that the next observation is.
NEXT_LABEL = sympy.Dummy("h")
# A statement may name the parameters of so many groups.
MOST_GROUPS = 4


class NextDraw(Term):
    """Stands for the whole law of a group's observation with this index, given the data."""

    group, index, data = part(0), part(1), part(2)


class AnyPrior(Term):
    """Stands for any density of these parameters."""

    letters = part(0)


def own_names(process: Process, groups: int) -> dict[str, sympy.Expr]:
    """Return the model's parameters by name, with those that were given a value."""
    symbols = process.symbols(process.group_count or groups)
    return {**process.assigned, **{symbol.name: symbol for symbol in symbols}}


class Context(ABC):
    """Records what is learned about one statement while its sides get their meanings.

    `own` has the model's parameters by name. `places` has where each letter first stands.
    """

    def __init__(
        self,
        scope: Scope,
        own: Mapping[str, sympy.Expr],
        sides: Sequence[sympy.Expr],
        choices: Choices,
        places: Mapping[str, Span],
        span: Span,
    ) -> None:
        self.scope, self.process, self.own = uses.with_uses(scope, sides), scope.process, own
        self.sets, self.numbers, self.cells = uses.sets_in(sides), uses.numbers_in(sides), Cells()
        self.stretches = [
            x for x in sympy.ordered(sympy.Tuple(*sides).atoms(Letter)) if x.has(Stretch)
        ]
        self.choices, self._places, self._span = choices, places, span
        self.data: tuple[sympy.Expr, ...] | None = None
        self.is_data_stated = self.is_one_left_out = False
        self.has_a_prior = self.names_a_species = False
        self.species_letters: set[sympy.Symbol] = set()
        # The letters that a draw is compared with, as k is in P(z = k).
        self.species_asked: set[sympy.Symbol] = set()
        self.partition_letters: set[str] = set()
        self.groups: dict[sympy.Expr, int] = {}
        self.group_conditions: list[sympy.Basic] = []
        # The model's parameters that stand in it by their own names, such as alpha_2.
        self.named_parameters: set[str] = set()
        self.group_order: Sequence[int] = range(1, 10)
        # Letters after a bar that only say what is held fixed, and those that a density is of.
        self.mentioned: set[sympy.Symbol] = set()
        self.varying: set[sympy.Symbol] = set()
        self.last_of_index: dict[sympy.Expr, sympy.Expr] = {}
        self.conditions: list[sympy.Basic] = []
        # The kind of latent state that it is about, if any.
        self.latent: Latent | None = None
        # The roles that its letters have taken, and other remarks for "read as".
        self.bindings: dict[Shape, Binding] = {}
        self.notes: list[str] = []
        # What was assumed where the statement is silent, and why a failure would prove nothing.
        self.assumptions: list[str] = []
        self.guess = ""

    @abstractmethod
    def value(self, written: sympy.Expr, is_inside: bool = False) -> sympy.Expr:
        """Return a written formula's meaning. It `is_inside` if an expectation encloses it."""

    def place_of(self, written: sympy.Expr | None) -> Span:
        letter = written.head if isinstance(written, Call) else written
        keys = [getattr(letter, "spelling", ""), base_of(written) or "", str(written)]
        return next((self._places[key] for key in keys if key in self._places), self._span)

    def error(self, problem: str, written: sympy.Expr | None = None) -> InputError:
        """Return an error that points at the written letter, if its place is known."""
        return self.place_of(written).error(problem)

    def unbound(self, problem: str, written: sympy.Expr) -> InputError:
        """Return the error for a letter that a line of the glossary would settle."""
        if (name := Shape.of(written)) is None:
            return self.error(problem, written)
        if (binding := self.scope.binding(written)) and binding.why:
            problem = binding.why
        return UnboundError.of(name.family, self.error(problem, written))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def take(self, written: sympy.Expr, role: Role, is_shown: bool = False) -> None:
        """Record that the letter has this role, which its place may show."""
        if (name := Shape.of(written)) is None:
            return
        binding = self.scope.binding(written)
        if binding is None or (binding.source <= Source.USE and binding.role is not role):
            binding = Binding(name.family, role, Source.CONVENTION)
            if not is_shown and not self.scope.has(written, role):
                self.guess = self.guess or f"nothing fixes what {name.family.written(role)} is"
        if is_shown and binding.source is Source.CONVENTION:
            binding = replace(binding, source=self.scope.source_of_a_use(name, role))
        earlier = self.bindings.get(binding.name)
        if earlier is None or earlier.source < binding.source:
            span = binding.span or self.place_of(written)
            self.bindings[binding.name] = replace(binding, span=span)

    def letters(self, *roles: Role) -> list[str]:
        """Return the letters that have taken these roles, without their indices."""
        return [*dict.fromkeys(x.name.base for x in self.bindings.values() if x.role in roles)]

    def either(self, *ways: str) -> int:
        """Return the way to take where the statement is silent. A manuscript takes the first."""
        chosen = self.choices.choose(*(f" {x}" for x in ways)) if self.scope.allows_trying else 0
        if (chosen or not self.scope.allows_trying) and ways[chosen] not in self.assumptions:
            self.assumptions.append(ways[chosen])
        return chosen

    @property
    def has_a_random_base(self) -> bool:
        return any(isinstance(each, Hierarchical) for each in self.process.all_parts())

    def set_data(
        self, sizes: Sequence[sympy.Expr], is_stated: bool = True
    ) -> tuple[sympy.Expr, ...]:
        """Record the sizes of the data, and return those that hold.

        One statement is about one sample. A size that is stated settles one that is not.
        """
        sizes = tuple(sizes)
        if self.data is None or self.data == (UNSTATED_SIZE,):
            self.data, self.is_data_stated = sizes, is_stated and sizes != (UNSTATED_SIZE,)
        elif sizes not in (self.data, (UNSTATED_SIZE,)):
            raise self.error("the statement is given samples of two sizes")
        return self.data

    def need_data(self) -> tuple[sympy.Expr, ...]:
        return self.set_data([UNSTATED_SIZE], is_stated=False)

    def group_number(self, index: sympy.Expr) -> int:
        """Return the group that an index stands for. Different letters are different groups."""
        if index.is_Integer and index > 0:
            return self.groups.setdefault(index, int(index))
        if not index.is_Symbol or index.is_Dummy:
            raise self.error("a group must be a number, or a letter that no sum runs over")
        if index not in self.groups:
            self.groups[index] = next(j for j in self.group_order if j not in self.groups.values())
        self.note(f"{index} is group {self.groups[index]}")
        return self.groups[index]

    def group_first(self, letter: Letter) -> list[sympy.Expr]:
        """Return a letter's lower indices, with the group's first."""
        binding = self.scope.binding(letter)
        return [*letter.lower][:: -1 if binding and binding.has_group_last else 1]

    def is_observation(self, written: sympy.Expr) -> bool:
        return is_indexed(written) and self.scope.has(written, *DRAWS)

    def is_a_measure(self, written: sympy.Expr) -> bool:
        return self.scope.has(written, Role.MEASURE)

    def observation(self, letter: Letter) -> Label:
        first, *others = letter.lower
        if not others and first in range(11, 100) and not self.process.is_one_measure:
            digits = [*map(sympy.Integer, divmod(int(first), 10))]
            letter = Letter(letter.base, letter.spelling, digits, letter.upper)
        *group, index = self.group_first(letter)
        if len(group) > 1 or letter.upper:
            raise self.error("an observation has its group and its number for indices", letter)
        self.take(letter, Role.OBSERVATION)
        return Label(self.group_number(group[0]) if group else 1, self.value(index))

    def any_set(self) -> list[int]:
        """Return the cells of the set that a rule or a law is stated for."""
        return self.cells.of(sympy.Symbol((*self.sets, ANY_SET)[0]))

    def stretch(self, count: Letter) -> tuple[int, sympy.Expr, sympy.Expr]:
        """Return the group, the first and the last observation of K_{a:b}^{(j)}."""
        roles = (Role.SPECIES_COUNT, Role.GROUP_SPECIES_COUNT)
        if len(count.upper) != 1 or not self.scope.has(count, *roles):
            raise self.unbound(f"{count.base} is not understood with a range for its index", count)
        self.take(count, Role.SPECIES_COUNT)
        first, last = map(self.value, count.lower[0].args)
        return self.group_number(count.upper[0]), first, last

    def block(self, letter: Letter, is_shown: bool = False) -> Entry:
        """Return the size of the block that a letter's index numbers."""
        others = set(self.letters(Role.BLOCK_SIZE)) - {letter.base.removesuffix("bold")}
        is_free = self.scope.is_free(letter) or self.scope.is_bound(letter, *BLOCK_ROLES)
        if others or not is_free:
            raise self.unbound(f"{letter.spelling} is not understood", letter)
        self.need_data()
        # Any letter that a species indexes is its size, unless something says otherwise.
        guess = self.guess
        self.take(letter, Role.BLOCK_SIZE, is_shown)
        self.guess = guess
        return Entry("n", *map(self.value, letter.lower))


BLOCK_ROLES = (Role.BLOCK_SIZE, Role.FREQUENCY, Role.BLOCK)
