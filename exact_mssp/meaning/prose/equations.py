"""An equation of a manuscript, parsed with no model, and the links of each chain in it."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from exact_mssp.errors import InputError
from exact_mssp.syntax import where
from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.displays import shorter_chains
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.sides import Side
from exact_mssp.syntax.statement import Display, Statement, read_display
from exact_mssp.syntax.tex.tree import Nodes, span_of
from exact_mssp.syntax.vocabulary import Definition, Vocabulary
from exact_mssp.terms.written import Given, Operator


class WrittenEquation:
    """Parses an equation of a manuscript with no model, and finds the links of its chains.

    An equation that cannot be read whole is read up to its last side that can. `unread` says why.
    """

    def __init__(self, passage: Passage, ranges: Sequence[Nodes] = ()) -> None:
        """Parse a passage. The `ranges` in the words around it serve any sum that gives none."""
        self.passage, self.unread, self._ranges = passage, "", ranges
        self._displays: dict[Hashable, tuple[Display, Choices]] = {}
        try:
            self._plain = self.display((), Choices())
        except InputError as error:
            self.unread, self._plain = str(error.args[0]), self._shortened(error)
        self.statements = self._plain.statements

    def _shortened(self, error: InputError) -> Display:
        for nodes in shorter_chains(self.passage.tree):
            self.passage = Passage(nodes, span_of(nodes))
            with contextlib.suppress(InputError):
                return self.display((), Choices())
        raise error

    def display(self, definitions: Sequence[Definition], choices: Choices) -> Display:
        """Return the parsed equation. It is parsed once for each way to take its notation."""
        key = (tuple(definitions), frozenset(choices.taken.items()))
        if key not in self._displays:
            vocabulary = Vocabulary.of_a_text((), own := Choices(choices.taken))
            vocabulary.definitions += definitions
            for clause in self._ranges:
                where.add_range(vocabulary, clause)
            self._displays[key] = read_display(self.passage, vocabulary), own
        display, own = self._displays[key]
        choices.met.update(own.met)
        return display

    def links_of(self, number: int) -> list[LinkPlace]:
        """Return the links of the statement with this number.

        Equal sides are each compared with the first among them that is about the model.
        """
        statement, runs = self.statements[number], [[0]]
        for place, sign in enumerate(statement.relations, 1):
            runs += [] if sign.text == "==" else [[]]
            runs[-1].append(place)
        anchors = [
            next((x for x in run if _has_a_term(statement.sides[x])), run[0]) for run in runs
        ]
        pairs = [(anchor, x) for anchor, run in zip(anchors, runs) for x in run if x != anchor]
        pairs = sorted([*pairs, *itertools.pairwise(anchors)], key=max) or [(0, 0)]
        return [LinkPlace(self, number, min(pair), max(pair)) for pair in pairs]

    def makes(self, definition: Definition, number: int) -> bool:
        """Return whether the definition is this equation's own, and so cannot serve a statement."""
        own = [x.clause for x in self._plain.vocabulary.definitions]
        return any(span.holds(definition.clause) for span in (*own, self.statements[number].span))


class LinkPlace(NamedTuple):
    """Points to the sides `first` and `second` of the statement with this `number`."""

    equation: WrittenEquation
    number: int
    first: int
    second: int

    @property
    def _whole(self) -> Statement:
        return self.equation.statements[self.number]

    @property
    def about(self) -> str:
        """Return the link's name in a verdict, if its chain has other links."""
        side = self._whole.sides[self.second]
        return f"side {self.second + 1}, {side.text}" if len(self._whole.sides) > 2 else ""

    @property
    def crosses_what_is_unread(self) -> bool:
        return any(side.problem for side in self._whole.sides[self.first + 1 : self.second])

    def alone(self, definitions: Sequence[Definition], choices: Choices) -> Display:
        """Return the link as a statement of its own."""
        display = self.equation.display(definitions, choices)
        whole = display.statements[self.number]
        sides = tuple(whole.sides[place] for place in sorted({self.first, self.second}))
        for problem in (side.problem for side in sides if side.problem):
            raise problem
        signs = whole.relations[self.first : self.second]
        sign = tuple(x for x in signs if x.text != "==") or signs[:1]
        return replace(display, statements=[replace(whole, sides=sides, relations=sign)])


def _has_a_term(side: Side) -> bool:
    return side.value is not None and side.value.has(Operator, Given)
