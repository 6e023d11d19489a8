"""Every name that a formula may use: symbols, arrays, and what its where-clauses define."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import sympy

from exact_mssp.notation.passage import Passage

_CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "E": sympy.E}


@dataclass(frozen=True)
class Definition:
    """`a = ...`, `V_{n,k} = ...` with `indices`, or `G(x) = ...` with `arguments`."""

    name: str
    base: str
    indices: tuple[str, ...]
    arguments: tuple[str, ...]
    clause: Passage
    body: Passage


@dataclass
class Vocabulary:
    """With `symbols` None any name is allowed. With `arrays` None they follow from `symbols`."""

    symbols: Mapping[str, sympy.Expr] | None
    arrays: Mapping[str, str] | None = None
    definitions: list[Definition] = field(default_factory=list)
    ranges: dict[str, Passage] = field(default_factory=dict)
    # What reading has met so far.
    used_clauses: set[Passage] = field(default_factory=set)
    used_names: set[str] = field(default_factory=set)
    set_letter: str | None = None
    expansions: int = 0

    def names(self) -> set[str] | None:
        if self.symbols is None:
            return None
        scalars = {key.partition("(")[0] for key in self.symbols}
        return scalars | set(self.arrays or ()) | {each.name for each in self.definitions}

    def value(self, name: str) -> sympy.Expr | None:
        """The symbol or constant of this name, if there is one."""
        if self.symbols is None:
            return sympy.pi if name == "pi" else None
        if name in self.symbols:
            return self.symbols[name]
        # alpha0 is alpha_0, and the other way round.
        alike = [key for key in self.symbols if key.replace("_", "") == name.replace("_", "")]
        if len(alike) == 1 and name[-1].isdigit():
            return self.symbols[alike[0]]
        return _CONSTANTS.get(name)

    def is_scalar(self, name: str) -> bool:
        is_defined = any(each.name == name and not each.arguments for each in self.definitions)
        return is_defined or name in (self.symbols or ())

    def has_family(self, base: str) -> bool:
        """Whether `base` is a name, with or without a subscript."""
        return any(name.partition("_")[0] == base for name in self.names() or ())

    def masses(self, measure: str) -> list[str]:
        """The symbols that are values of a measure: P_0(A) for P_0."""
        return [key for key in self.symbols or () if key.startswith(measure + "(")]
