"""What is learned about one statement while its sides are given their meanings."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.roles import Roles, base_of
from exact_mssp.meaning.claims.sets import Cells
from exact_mssp.models.process import Process
from exact_mssp.quantities.construction import Latent
from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.random import Label
from exact_mssp.terms.written import Call, Letter, Term, part

# The size of the sample where no letter's place gives it, and the number of species in the data.
UNSTATED_SIZE, SPECIES_SEEN = sympy.Dummy("n"), sympy.Dummy("k")
# In a rule with cases, the species that the next observation is.
NEXT_LABEL = sympy.Dummy("h")


class NextDraw(Term):
    """The whole law of a group's observation with this index, given the data."""

    group, index, data = part(0), part(1), part(2)


class Prior(Term):
    """Any density of these parameters."""

    letters = part(0)


class Context(ABC):
    """`own` has the model's parameters by name. `places` has where each letter first stands."""

    def __init__(
        self,
        process: Process,
        own: Mapping[str, sympy.Expr],
        roles: Roles,
        cells: Cells,
        choices: Choices,
        places: Mapping[str, Span],
        span: Span,
    ) -> None:
        self.process, self.own, self.roles, self.cells = process, own, roles, cells
        self.choices, self._places, self._span = choices, places, span
        self.data: tuple[sympy.Expr, ...] | None = None
        self.is_data_stated = self.is_one_left_out = False
        self.species_letters: set[sympy.Symbol] = set()
        self.block_letter: str | None = None
        self.multiplicity_letter: str | None = None
        self.partition_letters: set[str] = set()
        self.groups: dict[sympy.Expr, int] = {}
        self.group_conditions: list[Any] = []
        # The model's parameters that stand in it by their own names, such as alpha_2.
        self.named_parameters: set[str] = set()
        self.group_order: Sequence[int] = range(1, 10)
        # Letters after a bar that only say what is held fixed, and those that a density is of.
        self.mentioned: set[sympy.Symbol] = set()
        self.varying: set[sympy.Symbol] = set()
        self.last_of_index: dict[sympy.Expr, sympy.Expr] = {}
        self.conditions: list[Any] = []
        self.notes: list[str] = []
        # The kind of latent state that it is about, if any.
        self.latent: Latent | None = None
        self.guess = ""
        self.guesses: dict[str, str] = {}

    @abstractmethod
    def value(self, written: Any, is_inside: bool = False) -> Any:
        """Its meaning. It `is_inside` if an expectation encloses it."""

    def error(self, problem: str, written: Any = None) -> InputError:
        """It points at the letter, if its place is known."""
        letter = written.head if isinstance(written, Call) else written
        keys = [getattr(letter, "spelling", ""), base_of(written) or "", str(written)]
        return next((self._places[key] for key in keys if key in self._places), self._span).error(
            problem
        )

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def guessed(self, written: Any, meaning: str) -> None:
        """A letter that has no fixed meaning is tried with its usual one."""
        self.note(f"{base_of(written)} is taken for {meaning}")
        self.guesses[str(base_of(written))] = meaning
        self.guess = self.guess or f"nothing fixes what {base_of(written)} is"

    def set_data(
        self, sizes: Sequence[sympy.Expr], is_stated: bool = True
    ) -> tuple[sympy.Expr, ...]:
        """One statement is about one sample. A size that is stated settles one that is not."""
        sizes = tuple(sizes)
        if self.data is None or self.data == (UNSTATED_SIZE,):
            self.data, self.is_data_stated = sizes, is_stated and sizes != (UNSTATED_SIZE,)
        elif sizes not in (self.data, (UNSTATED_SIZE,)):
            raise self.error("the statement is given samples of two sizes")
        return self.data

    def need_data(self) -> tuple[sympy.Expr, ...]:
        return self.set_data([UNSTATED_SIZE], is_stated=False)

    def group_number(self, index: sympy.Expr) -> int:
        """Different letters stand for different groups."""
        if index.is_Integer and index > 0:
            return self.groups.setdefault(index, int(index))
        if not index.is_Symbol or index.is_Dummy:
            raise self.error("a group must be a number, or a letter that no sum runs over")
        if index not in self.groups:
            self.groups[index] = next(j for j in self.group_order if j not in self.groups.values())
        self.note(f"{index} is group {self.groups[index]}")
        return self.groups[index]

    def observation(self, letter: Letter) -> Label:
        *group, index = letter.lower
        if not group and index.is_Integer and 10 < index < 100 and not self.process.is_one_measure:
            *group, index = map(sympy.Integer, divmod(int(index), 10))
        if len(group) > 1 or letter.upper:
            raise self.error("an observation has its group and its number for indices", letter)
        self.note(f"{letter.base} is an observation")
        return Label(self.group_number(group[0]) if group else 1, self.value(index))

    def block(self, letter: Letter) -> Entry:
        if self.block_letter not in (None, letter.base):
            raise self.error(
                f"{letter.base} is not understood: the block sizes are {self.block_letter}", letter
            )
        self.block_letter = letter.base
        self.need_data()
        self.note(f"{letter.base}_j is the size of block j")
        return Entry("n", *map(self.value, letter.lower))
