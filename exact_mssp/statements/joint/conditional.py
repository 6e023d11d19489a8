"""A stated conditional, with the joint law that it is about."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import sympy
from sympy import Expr

from exact_mssp.statements.joint.weights import PitmanYor, Weights
from exact_mssp.stored.naming import stored
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.written import Term, part

# Each has a level and a species for indices. The level is TOP, or else a group. The species after
# the last is the rest.
WEIGHTS, STICKS = "weights", "sticks"
TOP = sympy.S.Zero
# The numbers of species and of groups in a state.
SPECIES, GROUPS = sympy.Dummy("K", integer=True), sympy.Dummy("J", integer=True)


class Mean(Term):
    """Stands for the mean of the `body`, a polynomial in whatever weights are not given."""

    body = part(0)


class TieInTheRest(Term):
    """Stands for the chance that `draws` draws from the top tie.

    It is given that each of them is of an unseen species.
    """

    draws = part(0)


class Density(Term):
    """Stands for the density of a `variable`.

    That is a parameter, a stick, an auxiliary variable, or all the weights of a level.
    """

    variable = part(0)


class ChanceOfTheLabels(Term):
    """Stands for the chance of one sequence of labels.

    That includes its numbers of tables, if the statement has those.
    """


@stored
@dataclass(frozen=True)
class JointLaw:
    """Describes a model by its weights at the `top`, and any measure of each of the `groups`.

    The groups' measures lie under those weights. If the law `is_of_one_group`, there is just one
    such measure.
    """

    top: Weights
    groups: PitmanYor | None = None
    is_of_one_group: bool = True

    @property
    def symbols(self) -> set[sympy.Symbol]:
        values = (
            x for level in (self.top, self.groups) if level for x in _formulas(level).values()
        )
        return {x for value in values for x in value.free_symbols if not x.is_Dummy}

    def with_values(self, values: Mapping[Expr, Expr]) -> JointLaw:
        def changed(level: Any) -> Any:
            return replace(level, **{x: y.xreplace(values) for x, y in _formulas(level).items()})

        return replace(self, top=changed(self.top), groups=self.groups and changed(self.groups))


def _formulas(level: Weights) -> dict[str, Expr]:
    values = {each.name: getattr(level, each.name) for each in fields(level)}
    return {name: value for name, value in values.items() if isinstance(value, Expr)}


@stored
class Draw(NamedTuple):
    """Holds a parameter or an auxiliary variable, with its `density` in terms of the rest.

    The `name` is a symbol, or an entry whose indices are symbols. Its values lie in the `support`:
    "positive", "unit" or "binary".
    """

    name: Expr
    density: Expr
    support: str


@dataclass(frozen=True)
class Conditional:
    """A `Conditional` says that `truth` equals `formula` under a joint law.

    If it `is_proportional`, it says only that their ratio is constant. It is given the `given`
    entries and symbols, and whatever the formula has. Each of the `indices` runs up to its value,
    where the `conditions` hold. A ratio is constant in the `outcome`, which is one of those, or
    else in the variable of a density, or the labels.
    """

    law: JointLaw
    truth: Expr
    formula: Expr
    is_proportional: bool = False
    given: Sequence[Expr] = ()
    indices: Mapping[sympy.Symbol, Expr] = field(default_factory=dict)
    outcome: sympy.Symbol | None = None
    conditions: Sequence[sympy.Basic] = ()
    draws: Sequence[Draw] = ()
    about: str = ""
    caveat: str = ""

    @property
    def key(self) -> tuple[Any, ...]:
        """Return a key that two conditionals share only if they say the same."""
        return self.law, self.truth, self.formula, self.is_proportional, tuple(self.draws)

    def visible(self, *names: str) -> list[Entry]:
        """Return the entries of these arrays that the conditional is given."""
        densities = (draw.density for draw in self.draws)
        whole = sympy.Tuple(self.formula, *self.given, *self.conditions, *densities)
        return [x for x in sympy.ordered(whole.atoms(Entry)) if x.name in names]
