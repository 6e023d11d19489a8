"""What the grammar knows of names: how they are spelled, and what where-clauses define."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import sympy

from exact_mssp.errors import FormulaError, unknown_name
from exact_mssp.syntax.choices import Choices
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Node, Nodes

CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "E": sympy.E}


@dataclass(frozen=True, eq=False)
class Definition:
    """Holds a definition: `a = ...`, `V_{n,k} = ...` with `indices`, or `G(x) = ...`.

    The last has `arguments`. `problem` says why the definition cannot be used, if it cannot.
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
    """Holds what the grammar knows of names, but not their values.

    `numbers` are the names known to be numbers, or None if all are. The letters among the `factors`
    are numbers too, with any subscript, unless a set follows them. `spellings` are other names that
    a run of letters may spell. Without `choices`, notation with several readings is an error.
    """

    numbers: Collection[str] | None = ()
    arrays: Collection[str] = ()
    factors: set[str] = field(default_factory=set)
    spellings: frozenset[str] = frozenset()
    choices: Choices | None = None
    definitions: list[Definition] = field(default_factory=list)
    ranges: dict[str, Nodes] = field(default_factory=dict)
    # In a text that declares its own letters, the 0 of α^{(0)} is a label.
    has_numbered_levels: bool = False
    # The i of a statement that is given z_{-i}, and where it is computed with, if it is.
    left_out: str | None = None
    left_out_as_a_number: Span | None = None
    # The letters of the data in the densities that were taken out of a rule.
    data_of_densities: list[Node] = field(default_factory=list)
    # What reading has met so far.
    used_clauses: set[Span] = field(default_factory=set)
    places: dict[str, Span] = field(default_factory=dict)
    summed_sets: set[str] = field(default_factory=set)
    expansions: int = 0

    @classmethod
    def of_statements(cls, spellings: Iterable[str], choices: Choices) -> Vocabulary:
        """Return a vocabulary that knows no letter to be a number."""
        return cls(spellings=frozenset(spellings), choices=choices)

    @classmethod
    def of_a_text(cls, spellings: Iterable[str], choices: Choices) -> Vocabulary:
        """Return such a vocabulary for declarations or a manuscript, which choose their letters."""
        return cls(spellings=frozenset(spellings), choices=choices, has_numbered_levels=True)

    def names(self) -> set[str] | None:
        if self.numbers is None:
            return None
        scalars = {key.partition("(")[0] for key in self.numbers}
        defined = {each.name for each in self.definitions}
        return scalars | set(self.arrays) | defined | self.spellings

    def spelling_of(self, name: str) -> str | None:
        """Return the one of the `numbers` that this spells, as alpha0 spells alpha_0."""
        if name in (self.numbers or ()):
            return name
        alike = [key for key in self.numbers or () if key.replace("_", "") == name.replace("_", "")]
        return alike[0] if len(alike) == 1 and name[-1].isdigit() else None

    def is_number(self, name: str) -> bool:
        return self.numbers is None or self.spelling_of(name) is not None

    def is_scalar(self, name: str) -> bool:
        """Return whether the name is listed or defined as a number, and so is no function."""
        is_defined = any(each.name == name and not each.arguments for each in self.definitions)
        return is_defined or name in (self.numbers or ())

    def is_function(self, base: str) -> bool:
        return any(each.base == base and each.arguments for each in self.definitions)

    def has_family(self, base: str) -> bool:
        """Return whether `base` is a name, with or without a subscript."""
        return any(name.partition("_")[0] == base for name in self.names() or ())

    def masses(self, measure: str) -> list[str]:
        """Return the symbols that are values of a measure: P_0(A) for P_0."""
        return [key for key in self.numbers or () if key.startswith(measure + "(")]

    def unknown(self, name: Node) -> FormulaError:
        hint = f"Map a name of your own with --notation {name.text}=NAME"
        return name.error(f"{unknown_name('symbol', name.text, self.numbers or ())}. {hint}")

    def choose(self, node: Node, problem: str, *ways: str) -> int:
        """Return the number of the way that is taken. Without `choices`, raise `problem`."""
        if self.choices is None:
            raise node.error(problem)
        return self.choices.choose(*ways)
