"""What the parts of the grammar share: the names in force, and errors that point at the place."""

from __future__ import annotations

import contextlib
import copy
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import sympy

from exact_mssp.syntax.record import (
    Met,
    OpenNotation,
    OpenTerm,
    Operation,
    carry_out,
    is_a_mention_of,
)
from exact_mssp.syntax.tex.tree import Node, Nodes
from exact_mssp.syntax.vocabulary import Definition, Vocabulary

_MOST_EXPANSIONS = 1000


class Suffix(NamedTuple):
    """Holds a factorial sign, or the mark of a script with what the script holds."""

    mark: Node
    content: Nodes = ()


class Factor(NamedTuple):
    """Holds one factor of a term as written: its atom, its suffixes, and whether it divides."""

    atom: Node
    suffixes: list[Suffix]
    divides: bool = False


class Built(NamedTuple):
    """Holds the value of a factor, with the atom at which it starts."""

    atom: Node
    value: sympy.Expr


class Reader(ABC):
    """Holds the state of reading one formula: the names in force, and the record of what is met."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.bound: dict[str, sympy.Expr] = {}  # Indices, and a definition's arguments.
        self.summed_arrays: dict[str, int] = {}  # With the number of indices of each.
        self.variables: set[str] = set()  # Of the integrals that are being read.
        self._expanding: tuple[Definition, ...] = ()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.uses: list[tuple[str, Node]] = []  # Names met that no finished sum has bound.
        self.open_indices: list[str] = []  # Of the sums that only the current term's end closes.
        self.infinities: list[Node] = []  # An error, unless they are limits.
        self.record: list[Met] = []
        self.differentials: list[tuple[Node, sympy.Dummy]] = []

    @abstractmethod
    def value(self, nodes: Nodes, place: Node) -> sympy.Expr:
        """Return the value of a formula. With no nodes, the error is at the end of `place`."""

    @abstractmethod
    def atom(self, node: Node) -> sympy.Expr: ...

    @abstractmethod
    def take_factor(self, factors: deque[Factor]) -> list[Built]:
        """Take the next factor. A sum, a product or an integral also takes those after it."""

    def take_all(self, factors: deque[Factor]) -> list[Built]:
        built = []
        while factors:
            built += self.take_factor(factors)
        return built

    def limit(self, nodes: Nodes, place: Node) -> sympy.Expr:
        """Return the value of a formula that may be infinite, as the end of a range may."""
        value, infinity = self.value(nodes, place), sympy.Symbol("oo")
        if value not in (infinity, -infinity):
            return value
        self.infinities.pop()
        return value.subs(infinity, sympy.oo)

    def check_names(self) -> None:
        if self.differentials:
            raise self.differentials[0][0].error("this differential has no integral")
        if self.infinities:
            raise self.infinities[0].error("infinity can only be a limit of an integral or a sum")

    def apply(self, place: Node, operation: Callable[..., Any], *arguments: Any) -> sympy.Expr:
        value = carry_out(place, operation, arguments)
        self.record.append(Operation(place, operation, [*arguments], value))
        return value

    def product(self, place: Node, factors: Sequence[Built]) -> sympy.Expr:
        values = [factor.value for factor in factors]
        return values[0] if len(values) == 1 else self.apply(place, sympy.Mul, *values)

    def mention(self, place: Node, term: sympy.Basic, since: int | None = None) -> sympy.Basic:
        """Record the term and return it. Its parts are the entries `since` that position."""
        start = len(self.record) if since is None else since
        self.record[start:] = [OpenTerm(place, term, self.record[start:])]
        return term

    def doubt(self, place: Node, problem: str) -> None:
        self.record.append(OpenNotation(place, problem))

    @contextlib.contextmanager
    def binding(self, values: Mapping[str, sympy.Expr]) -> Iterator[None]:
        outer, first_use = self.bound, len(self.uses)
        self.bound = {name: value for name, value in outer.items() if name not in values}
        self.bound.update(values)
        yield
        self.bound = outer
        self.uses[first_use:] = [use for use in self.uses[first_use:] if use[0] not in values]

    def for_clause(self, bound: Mapping[str, sympy.Expr]) -> Reader:
        """Return a reader for a where-clause that is used at this place."""
        inner = copy.copy(self)
        inner.bound = dict(bound)
        inner._start_afresh()
        return inner

    def expand(
        self, definition: Definition, values: Mapping[str, sympy.Expr], use: Node
    ) -> sympy.Expr:
        vocabulary = self.vocabulary
        if definition.problem:
            raise use.error(definition.problem)
        if definition in self._expanding:
            raise use.error(f"{definition.base} is defined in terms of itself")
        vocabulary.expansions += 1
        if vocabulary.expansions > _MOST_EXPANSIONS:
            raise use.error(f"definitions are used over {_MOST_EXPANSIONS} times")
        vocabulary.used_clauses.add(definition.clause)
        inner = self.for_clause(values)
        inner._expanding = (*self._expanding, definition)
        value = inner.value(definition.body, use._replace(span=definition.clause))
        inner.check_names()
        # Only an argument that kept its own letter may be the variable of an integral around it.
        self.record += [met for met in inner.record if is_a_mention_of(met, *definition.arguments)]
        others = [met for met in inner.record if not is_a_mention_of(met, *definition.arguments)]
        self.record.append(OpenTerm(use, None, others))
        for name, place in inner.uses:
            if name in values:
                continue
            is_itself = vocabulary.is_number(name) and self.bound.get(name) == sympy.Symbol(name)
            if name in self.bound and not is_itself:
                raise place.error(
                    f"{name} has another meaning where {definition.base} is used; "
                    f"make it an argument, as in {definition.base}({name}), or rename it there"
                )
            self.uses.append((name, use))
        return value
