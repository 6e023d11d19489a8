"""Augmented pEPPFs: the joint probability of a partition and of a construction's latent state."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import Columns, Sizes, read_matrix
from exact_mssp.solving.evaluation import Read, evaluate
from exact_mssp.solving.solver import Model, Solver


class Augmented(Model):
    """A model whose pEPPF is defined as a sum over latent states.

    A latent state may have an entry for each column, so its methods are given columns of zeros too.
    """

    @abstractmethod
    def latent_states(self, columns: Columns, sizes: Sizes) -> Iterator[tuple[Any, int]]:
        """Each latent state, with the number of equally likely ones that it stands for."""

    @abstractmethod
    def read_latent(self, latent: Any, columns: Columns, sizes: Sizes) -> Any:
        """A user's latent state, checked against the counts."""

    @abstractmethod
    def joint_probability(
        self, columns: Columns, sizes: Sizes, latent: Any, solver: Solver[T]
    ) -> T:
        """The probability of one set partition and one latent state."""

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        return solver.field.sum(
            count * self.joint_probability(columns, sizes, latent, solver)
            for latent, count in self.latent_states(columns, sizes)
        )


class LatentClass(NamedTuple):
    """Equally likely latent states: their description, their number, the probability of one."""

    latent: Any
    multiplicity: int
    probability: sympy.Expr


def _augmented(model: Model) -> Augmented:
    if not isinstance(model, Augmented):
        raise InputError("only hierarchical, nested and additive processes have an augmented pEPPF")
    return model


def augmented_law(model: Model, counts: Any, digits: int | None) -> list[LatentClass]:
    (columns, sizes), augmented = read_matrix(counts), _augmented(model)

    def compute(solver: Solver[T], read: Read) -> list[LatentClass]:
        return [
            LatentClass(x, count, read(augmented.joint_probability(columns, sizes, x, solver)))
            for x, count in augmented.latent_states(columns, sizes)
        ]

    return evaluate(model, len(sizes), compute, digits, "listing the latent states")


def augmented_peppf(model: Model, counts: Any, latent: Any, digits: int | None) -> sympy.Expr:
    (columns, sizes), augmented = read_matrix(counts), _augmented(model)
    state = augmented.read_latent(latent, columns, sizes)

    def compute(solver: Solver[T], read: Read) -> sympy.Expr:
        return read(augmented.joint_probability(columns, sizes, state, solver))

    return evaluate(model, len(sizes), compute, digits, "the augmented pEPPF")
