"""A claim: one link of a statement, with every letter understood, and all that it ranges over."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import sympy

from exact_mssp.models.process import Process
from exact_mssp.quantities.open_question import OpenQuestion
from exact_mssp.statements.extent import Extent
from exact_mssp.statements.space import Point, Space
from exact_mssp.statements.written_out import counted_letters
from exact_mssp.terms.random import SPECIES, EntryChance, Expectation, SampleChance

# The side of a claim that is its question's quantity.
ANSWER = sympy.Dummy("answer")
# The relations that are about large sizes.
GROWTH = ("~", "≍", "→", "≈", "O", "o")


@dataclass(frozen=True)
class Claim:
    """A `Claim` says that `truth` and `formula` stand in the `relation`, in each of its cases.

    The cases are those of each of the `extents`. `masses` are those of the cells that its sets are
    made of. `symbols` has the parameters by name, for entries such as alpha_j. For a limit,
    `approaches` says what tends to what, and for ∝, `varying` has the parameters that it is in, if
    it is not in the outcome. If the formula is one decimal, it has its `decimal_places`. `about`
    names the claim in a verdict, and `caveat` says how it falls short of the statement, which then
    cannot be proved.
    """

    process: Process
    truth: sympy.Expr
    formula: sympy.Expr
    space: Space
    extents: Sequence[Extent]
    relation: str = "=="
    question: OpenQuestion | None = None
    masses: Sequence[sympy.Expr] = (sympy.S.One,)
    symbols: Mapping[str, sympy.Expr] = field(default_factory=dict)
    approaches: Point = field(default_factory=dict)
    varying: frozenset[sympy.Symbol] = frozenset()
    decimal_places: int | None = None
    about: str = ""
    caveat: str = ""

    @property
    def variables(self) -> list[sympy.Symbol]:
        every = (symbol for extent in self.extents for symbol in extent.variables)
        return [symbol for symbol in dict.fromkeys(every) if not symbol.is_Dummy]

    @property
    def term(self) -> sympy.Expr:
        """Return the side that is the truth, with a named quantity as the term that it answers."""
        return self.question.statement if self.question and self.truth is ANSWER else self.truth

    @property
    def species(self) -> sympy.Symbol:
        """Return the symbol for the number of species in the data."""
        data = self.extents[0].data
        return data.species if data else SPECIES

    @property
    def is_finite(self) -> bool:
        """Return whether the claim has finitely many cases."""
        return not any(extent.least for extent in self.extents)

    @functools.cached_property
    def counted(self) -> list[sympy.Symbol]:
        """Return the whole parameters that the claim counts with, such as M in a sum's limit.

        They take values in turn.
        """
        whole = [symbol for symbol in self.space.domains if self.space.is_whole(symbol)]
        return [symbol for symbol in whole if symbol in counted_letters(self.sides, whole)]

    @functools.cached_property
    def outcome(self) -> set[sympy.Symbol]:
        """Return the variables that say which outcome the truth is the chance of."""
        extent = self.extents[0]
        if self.truth.has(SampleChance) and extent.data:
            return {extent.data.species}
        if isinstance(self.truth, EntryChance):
            return {self.truth}
        events = self.truth.body if isinstance(self.truth, Expectation) else sympy.S.One
        given = getattr(self.truth, "condition", sympy.S.One).free_symbols
        return events.free_symbols & set(extent.ranges) - given

    @property
    def sides(self) -> sympy.Tuple:
        return sympy.Tuple(self.truth, self.formula)
