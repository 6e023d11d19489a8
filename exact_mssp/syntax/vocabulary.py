"""Every name that a formula may use: symbols, arrays, and what its where-clauses define."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import sympy

from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Node, Nodes

CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "E": sympy.E}


@dataclass(frozen=True, eq=False)
class Definition:
    """`a = ...`, `V_{n,k} = ...` with `indices`, or `G(x) = ...` with `arguments`.

    `problem` says why it cannot be used, if it cannot.
    """

    name: str
    base: str
    indices: tuple[str, ...]
    arguments: tuple[str, ...]
    clause: Span
    body: Nodes
    problem: str = ""


@dataclass
class Vocabulary:
    """With `symbols` None any name is allowed. With `arrays` None they follow from `symbols`.

    If it `is_open`, other letters are kept as they are written, for a model to give them meaning.
    `spellings` are then names that a run of letters may spell. Without `choices`, notation with
    several readings is an error.
    """

    symbols: Mapping[str, sympy.Expr] | None
    arrays: Mapping[str, str] | None = None
    is_open: bool = False
    allows_operators: bool = False
    spellings: frozenset[str] = frozenset()
    choices: Choices | None = None
    definitions: list[Definition] = field(default_factory=list)
    ranges: dict[str, Nodes] = field(default_factory=dict)
    # The i of a statement that is given z_{-i}, and where it is computed with, if it is.
    left_out: str | None = None
    left_out_as_a_number: Span | None = None
    # What reading has met so far.
    used_clauses: set[Span] = field(default_factory=set)
    used_names: set[str] = field(default_factory=set)
    places: dict[str, Span] = field(default_factory=dict)
    summed_sets: set[str] = field(default_factory=set)
    set_letter: str | None = None
    expansions: int = 0

    @classmethod
    def of_statements(cls, spellings: Iterable[str], choices: Choices) -> Vocabulary:
        """Return one that keeps every letter as it is written."""
        known = frozenset(spellings)
        return cls({}, is_open=True, allows_operators=True, spellings=known, choices=choices)

    def names(self) -> set[str] | None:
        if self.symbols is None:
            return None
        scalars = {key.partition("(")[0] for key in self.symbols}
        defined = {each.name for each in self.definitions}
        return scalars | set(self.arrays or ()) | defined | self.spellings

    def value(self, name: str, constants: bool = True) -> sympy.Expr | None:
        """The symbol or constant of this name, if there is one."""
        if self.symbols is None:
            return sympy.pi if name == "pi" else None
        if name in self.symbols:
            return self.symbols[name]
        # alpha0 is alpha_0, and the other way round.
        alike = [key for key in self.symbols if key.replace("_", "") == name.replace("_", "")]
        if len(alike) == 1 and name[-1].isdigit():
            return self.symbols[alike[0]]
        return CONSTANTS.get(name) if constants else None

    def is_scalar(self, name: str) -> bool:
        is_defined = any(each.name == name and not each.arguments for each in self.definitions)
        return is_defined or name in (self.symbols or ())

    def is_function(self, base: str) -> bool:
        return any(each.base == base and each.arguments for each in self.definitions)

    def has_family(self, base: str) -> bool:
        """Whether `base` is a name, with or without a subscript."""
        return any(name.partition("_")[0] == base for name in self.names() or ())

    def masses(self, measure: str) -> list[str]:
        """The symbols that are values of a measure: P_0(A) for P_0."""
        return [key for key in self.symbols or () if key.startswith(measure + "(")]

    def choose(self, node: Node, problem: str, *ways: str) -> int:
        """The number of the way that is taken. `problem` is the error, where none may be."""
        if self.choices is None:
            raise node.error(problem)
        return self.choices.choose(*ways)
