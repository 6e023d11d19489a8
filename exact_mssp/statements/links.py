"""A link between two sides, with every letter understood. Some stand for several simpler ones."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import sympy

from exact_mssp.components.parameters import Parameter
from exact_mssp.quantities.construction import Latent

# A limit of which a statement says only that it is finite, and not 0.
SOME_LIMIT = sympy.Dummy("S")


@dataclass(frozen=True)
class Link:
    """Holds two sides of a statement and their relation, before it is made a claim.

    `data` are the sizes of what is given, and `species` names its number of species.

    `about` and `caveat` are as for a claim. `varying` are the letters that ∝ is about.
    `parameters` are any that the link itself brings in. `frame` has all sides of its statement.
    `latent` is the kind of latent state that comes with the data, if any. `groups` says which
    groups its letters stand for, if it is one of several such links.
    """

    truth: sympy.Expr
    formula: sympy.Expr
    relation: str
    data: tuple[sympy.Expr, ...] | None
    species: sympy.Symbol
    conditions: tuple[sympy.Basic, ...] = ()
    approaches: dict[sympy.Expr, sympy.Expr] = field(default_factory=dict)
    frame: sympy.Tuple = field(default_factory=sympy.Tuple)
    varying: frozenset[sympy.Symbol] = frozenset()
    parameters: tuple[Parameter, ...] = ()
    decimal_places: int | None = None
    about: str = ""
    groups: str = ""
    caveat: str = ""
    latent: Latent | None = None


def with_plain_letters(formula: sympy.Expr) -> sympy.Expr:
    """Return the formula with a statement's letters as plain symbols, which `subs` knows."""
    own = (x for x in formula.free_symbols if x == variable(x.name))
    return formula.xreplace({x: sympy.Symbol(x.name) for x in own})


def variable(name: str) -> sympy.Symbol:
    """Return a statement's own letter, which differs from any parameter of that name."""
    return sympy.Symbol(name, finite=True)


def mapped(link: Link, change: Callable[[sympy.Basic], sympy.Basic]) -> Link:
    """Return the link with the change made to each of its terms."""
    return replace(
        link,
        truth=change(link.truth),
        formula=change(link.formula),
        frame=change(link.frame),
        data=None if link.data is None else tuple(map(change, link.data)),
        species=change(link.species),
        conditions=tuple(map(change, link.conditions)),
        approaches={change(x): change(end) for x, end in link.approaches.items()},
        varying=frozenset(map(change, link.varying)),
    )


def substituted(link: Link, values: Mapping[sympy.Basic, sympy.Basic | int]) -> Link:
    return mapped(link, lambda term: sympy.S(term).xreplace(values))
