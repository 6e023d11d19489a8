"""A form is what a sampler keeps of each draw, such as its labels or its table counts."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import sympy

from exact_mssp.components.priors import Prior
from exact_mssp.errors import InputError
from exact_mssp.models.process import Marginal
from exact_mssp.partitions.counts import Sizes
from exact_mssp.testing.targets import Target, model_of

# One draw in its one spelling, such as labels that are numbered in order of appearance.
DrawOutcome = Any


class ChanceShare(NamedTuple):
    """Holds the part `weight` x `probability` of an outcome's chance, given the parameters.

    The probability is a formula in those parameters that have priors. Its mean over the priors,
    times the weight, is the same part of the outcome's chance under the target.
    """

    outcome: DrawOutcome
    weight: float
    probability: sympy.Expr


class DrawForm(ABC):
    """Reads a draw as an outcome, and gives the law of the outcomes under the `target`."""

    # The word that a user picks it by, and the word for its outcomes.
    name: ClassVar[str]
    noun: ClassVar[str]
    # What `fineness` measures.
    summary: ClassVar[str]

    def __init__(self, target: Target, sizes: Sizes) -> None:
        self.target, self.sizes = target, sizes

    @property
    @abstractmethod
    def width(self) -> int | None:
        """Return the number of cells in a row of a file, or None if that varies."""

    @abstractmethod
    def read(self, given: Any) -> DrawOutcome:
        """Return the outcome of a draw. The message of an error says what the draw is or has."""

    def read_given(self, given: Any) -> DrawOutcome:
        """Return the outcome of what a user's function gave, or say what is wrong with that."""
        try:
            return self.read(given)
        except InputError as error:
            raise InputError(
                f"the draw {given!r:.200} {error}. If a state holds more than its draw, give a "
                "function for its labels"
            ) from None

    @abstractmethod
    def text(self, outcome: DrawOutcome) -> str:
        """Return the outcome in words, as in "the partition 1,1,2"."""

    @abstractmethod
    def fineness(self, outcome: DrawOutcome) -> float:
        """Return a number in [0, 1] that grows with a concentration, such as K / n."""

    @abstractmethod
    def listed_law(self) -> Mapping[DrawOutcome, float] | None:
        """Return the chance of each possible outcome, or None if they are too many to list."""

    @abstractmethod
    def shares(self) -> Iterator[ChanceShare]:
        """Yield the parts of the law, for a target whose parameters have priors."""

    @functools.cached_property
    def law(self) -> Mapping[DrawOutcome, float] | None:
        return self.listed_law()

    @functools.cached_property
    def priors(self) -> dict[str, Prior]:
        """Return the prior of each parameter that has one, by its name."""
        if not isinstance(model := model_of(self.target), Marginal):
            return {}
        own = model.priors_of(model.process.symbols(len(self.sizes)))
        return {symbol.name: prior for symbol, prior in own.items()}

    def prior_named(self, name: str) -> Prior:
        if name not in (priors := self.priors):
            known = f"those that have are {', '.join(priors)}" if priors else "give it one"
            raise InputError(f"{name} has no prior in the model to be tested against; {known}")
        return priors[name]


def collected(chances: Iterator[tuple[Hashable, float]]) -> dict[Any, float]:
    """Return the total chance of each outcome."""
    law: dict[Hashable, float] = {}
    for outcome, chance in chances:
        law[outcome] = law.get(outcome, 0.0) + chance
    return law
