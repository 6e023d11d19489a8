"""Augmented pEPPFs: the joint probability of a partition and of a construction's latent state."""

from __future__ import annotations

from typing import Any, NamedTuple

import sympy

from exact_mssp.partitions.counts import read_partition
from exact_mssp.quantities.evaluation import Model, Read, evaluate
from exact_mssp.quantities.rule import Rule


class LatentClass(NamedTuple):
    """Equally likely latent states: their description, their number, the probability of one."""

    latent: Any
    multiplicity: int
    probability: sympy.Expr


def augmented_law(model: Model, counts: Any, digits: int | None) -> list[LatentClass]:
    columns, sizes = read_partition(counts)

    def compute(rule: Rule, read: Read) -> list[LatentClass]:
        states = rule.latent_count(columns, sizes)
        rule.require(states * (30 + sum(sizes)), sizes, "listing the latent states")
        return [
            LatentClass(latent, count, read(rule.augmented(columns, sizes, latent)))
            for latent, count in rule.latent_states(columns, sizes)
        ]

    return evaluate(model, len(sizes), compute, digits)


def augmented_peppf(model: Model, counts: Any, latent: Any, digits: int | None) -> sympy.Expr:
    columns, sizes = read_partition(counts)

    def compute(rule: Rule, read: Read) -> sympy.Expr:
        rule.require(len(columns), sizes, "the augmented pEPPF")
        return read(rule.augmented(columns, sizes, rule.read_latent(latent, columns, sizes)))

    return evaluate(model, len(sizes), compute, digits)
