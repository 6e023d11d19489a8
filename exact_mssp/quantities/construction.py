"""A construction is stated once, as a rule for the chance of a sample.

The rule is written against `Sample`. Given counts it yields the pEPPF and the augmented pEPPF, and
given symbols it yields the formulas in n, so a proof is about the very rule that gives the values.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Any, ClassVar, Generic

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.solving.solver import Model


class Latent(Enum):
    """Names a kind of latent state. Each cuts a sample into the two that a joint rule is given."""

    # The observations, whose species are now their tables; and the tables, with their species.
    SEATING = auto()
    # The groups, whose species are their clusters; and the observations of each cluster.
    CLUSTERING = auto()
    # The observations from each group's own measure; and those from the shared one.
    SOURCES = auto()


class Partitioned(ABC, Generic[T]):
    """Stands for a partition to which a model can give a probability."""

    @abstractmethod
    def chance(self, model: Model) -> T:
        """Return the probability that the model gives to this partition."""


class Sample(Partitioned[T]):
    """Stands for groups of observations, partitioned into species. Groups count from 0."""

    field: Field[T]

    @abstractmethod
    def size(self, group: int) -> Any: ...

    @abstractmethod
    def group(self, group: int) -> Sample[T]:
        """Return the sample that has this group's observations alone."""

    @abstractmethod
    def merged(self, labels: Sequence[int] | None = None) -> Sample[T]:
        """Return the sample in which the groups of one label become the group of that number.

        Labels count from 1. By default all the groups become one.
        """

    @abstractmethod
    def are_apart(self) -> T:
        """Return 1 if no species is in two groups, and otherwise 0."""

    @abstractmethod
    def over_groups(self, factor: Callable[[int], T]) -> T:
        """Return the product of `factor` over the groups."""

    @abstractmethod
    def over(self, latent: Latent, joint: Callable[[Any, Sample[T]], T]) -> T:
        """Return the sum of `joint` over the latent states of this kind."""


class Construction(Model):
    """A `Construction` is a model that is built from other models."""

    @abstractmethod
    def rule(self, sample: Sample[T]) -> T:
        """Return the pEPPF, from the chances that the parts give."""


class Augmented(Construction):
    """An `Augmented` model is a construction whose pEPPF is a sum over latent states."""

    latent: ClassVar[Latent]

    @abstractmethod
    def joint(self, first: Any, second: Sample[T], /) -> T:
        """Return the augmented pEPPF: the probability of one partition and one latent state."""

    def rule(self, sample: Sample[T]) -> T:
        return sample.over(self.latent, self.joint)
