"""What the parts of the grammar share: the names in force, and errors that point at the place."""

from __future__ import annotations

import contextlib
import copy
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import sympy

from exact_mssp.errors import unknown_name
from exact_mssp.syntax.tex.tree import Node, Nodes
from exact_mssp.syntax.vocabulary import Definition, Vocabulary
from exact_mssp.terms.operations import OperationError

_MOST_EXPANSIONS = 1000


class Suffix(NamedTuple):
    """A factorial sign, or the mark of a script with what the script holds."""

    mark: Node
    content: Nodes = ()


class Factor(NamedTuple):
    atom: Node
    suffixes: list[Suffix]
    divides: bool = False


class Built(NamedTuple):
    atom: Node
    value: sympy.Expr


class Reader(ABC):
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.is_open = vocabulary, vocabulary.is_open
        self.bound: dict[str, sympy.Expr] = {}  # Indices, and a definition's arguments.
        self.summed_arrays: dict[str, int] = {}  # With the number of indices of each.
        self._expanding: tuple[Definition, ...] = ()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.uses: list[tuple[str, Node]] = []  # Names met that no finished sum has bound.
        self.open_indices: list[str] = []  # Of the sums that only the current term's end closes.
        self.unknown: list[Node] = []  # An error, unless an integral binds them.
        self.differentials: list[tuple[Node, sympy.Dummy]] = []

    @abstractmethod
    def value(self, nodes: Nodes, place: Node) -> sympy.Expr:
        """Of a formula. If there are no nodes, the error is at the end of `place`."""

    @abstractmethod
    def atom(self, node: Node) -> sympy.Expr: ...

    @abstractmethod
    def take_factor(self, factors: deque[Factor]) -> list[Built]:
        """The next factor. A sum, a product or an integral also takes those after it."""

    def take_all(self, factors: deque[Factor]) -> list[Built]:
        built = []
        while factors:
            built += self.take_factor(factors)
        return built

    def limit(self, nodes: Nodes, place: Node) -> sympy.Expr:
        """A value that may be infinite."""
        value, infinity = self.value(nodes, place), sympy.Symbol("oo")
        if value not in (infinity, -infinity):
            return value
        self.unknown.pop()
        return value.subs(infinity, sympy.oo)

    def check_names(self) -> None:
        if self.differentials:
            raise self.differentials[0][0].error("this differential has no integral")
        symbols = self.vocabulary.symbols
        for name in self.unknown:
            if name.text == "oo":
                raise name.error("infinity can only be a limit of an integral or a sum")
            if symbols is not None:
                hint = f"Map a name of your own with --notation {name.text}=NAME"
                raise name.error(f"{unknown_name('symbol', name.text, symbols)}. {hint}")

    @staticmethod
    def apply(place: Node, operation: Callable[..., Any], *arguments: Any) -> sympy.Expr:
        try:
            value = operation(*arguments)
        except OperationError as error:
            raise place.error(str(error)) from None
        if value.has(sympy.zoo, sympy.nan, sympy.I):
            raise place.error("this is not a finite real number")
        return value

    @contextlib.contextmanager
    def binding(self, values: Mapping[str, sympy.Expr]) -> Iterator[None]:
        outer, first_use = self.bound, len(self.uses)
        self.bound = {name: value for name, value in outer.items() if name not in values}
        self.bound.update(values)
        yield
        self.bound = outer
        self.uses[first_use:] = [use for use in self.uses[first_use:] if use[0] not in values]

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """Inside P(...) or E[...], letters that are not known are kept as they are written."""
        was_open, self.is_open = self.is_open, True
        yield
        self.is_open = was_open

    def for_clause(self, bound: Mapping[str, sympy.Expr]) -> Reader:
        """A reader for a where-clause that is used at this place."""
        inner = copy.copy(self)
        inner.bound = dict(bound)
        inner._start_afresh()
        return inner

    def expand(self, definition: Definition, values: Mapping[str, sympy.Expr], use: Node) -> Any:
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
        # An argument that kept its own letter may be the variable of an integral around the use.
        self.unknown += [name for name in inner.unknown if name.text in definition.arguments]
        inner.unknown = [name for name in inner.unknown if name.text not in definition.arguments]
        inner.check_names()
        for name, place in inner.uses:
            if name in values:
                continue
            if name in self.bound and self.bound[name] != vocabulary.value(name):
                raise place.error(
                    f"{name} has another meaning where {definition.base} is used; "
                    f"make it an argument, as in {definition.base}({name}), or rename it there"
                )
            self.uses.append((name, use))
        return value
