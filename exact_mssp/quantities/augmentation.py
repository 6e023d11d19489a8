"""Augmented pEPPFs: the joint probability of a partition and of a construction's latent state."""

from typing import Any, NamedTuple

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import read_matrix
from exact_mssp.quantities.construction import Augmented
from exact_mssp.quantities.latent_states import CountedSample
from exact_mssp.solving.evaluation import Read, evaluate
from exact_mssp.solving.solver import Model, Solver
from exact_mssp.stored.naming import stored


@stored
class LatentClass(NamedTuple):
    """Holds equally likely latent states: their description, number and the probability of one."""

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
        states = CountedSample(columns, sizes, solver).states(augmented.latent)
        return [
            LatentClass(state, count, read(augmented.joint(*states.cut(state))))
            for state, count in states.every()
        ]

    return evaluate(model, len(sizes), compute, digits, "listing the latent states")


def augmented_peppf(model: Model, counts: Any, latent: Any, digits: int | None) -> sympy.Expr:
    (columns, sizes), augmented = read_matrix(counts), _augmented(model)

    def compute(solver: Solver[T], read: Read) -> sympy.Expr:
        states = CountedSample(columns, sizes, solver).states(augmented.latent)
        return read(augmented.joint(*states.cut(states.read(latent))))

    return evaluate(model, len(sizes), compute, digits, "the augmented pEPPF")
