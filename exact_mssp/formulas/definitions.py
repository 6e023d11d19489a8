"""The words of a written proof for a model's definition, and for each of its latent cases."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import sympy

from exact_mssp.models.additive import Additive
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.improper import Improper
from exact_mssp.models.independent import Independent
from exact_mssp.models.nested import Nested
from exact_mssp.models.process import Process
from exact_mssp.partitions.labels import label_blocks
from exact_mssp.quantities.construction import Latent

WordsAndFormulas = list[str | sympy.Expr]


@functools.singledispatch
def definition_of(model: Process) -> WordsAndFormulas:
    """Return how a construction is made of its parts; or nothing, for any other model."""
    return []


@definition_of.register
def _of_a_hierarchy(model: Hierarchical) -> WordsAndFormulas:
    return [
        "Each group seats its observations at tables, independently, by the EPPF of its own "
        "measure. The base takes the tables for its observations, and partitions them into "
        "species. So a chance is a sum over the seatings, of the groups' chance times the base's."
    ]


@definition_of.register
def _of_clustered_groups(model: Nested) -> WordsAndFormulas:
    return [
        "The selector partitions the groups into clusters. The groups of a cluster share one "
        "measure, so they pool their observations, and the clusters are the inner process's "
        "groups. So a chance is a sum over the clusterings, of the selector's chance times the "
        "inner one."
    ]


@definition_of.register
def _of_a_sum(model: Additive) -> WordsAndFormulas:
    weights = [*dict.fromkeys(model.weights[j] for j in range(min(model.group_count or 2, 2)))]
    chances = [" in group 1, and ", weights[1], " in group 2"] if weights[1:] else []
    return [
        "An observation comes from the shared measure with chance ",
        *(weights[0], *chances),
        ", and otherwise from its group's own. These measures are independent, and have no species "
        "in common.",
    ]


@definition_of.register
def _of_independent_groups(model: Independent) -> WordsAndFormulas:
    return ["The groups have independent measures, with no species in common."]


@definition_of.register
def _of_a_diffuse_part(model: Improper) -> WordsAndFormulas:
    return [
        *("With chance ", model.diffuse, " an observation is a species that never recurs. "),
        "Otherwise it comes from the process.",
    ]


def case_in_words(latent: Latent, state: Any) -> str:
    """Return a state of `augmented_law` as the start of a sentence."""
    match latent:
        case Latent.SEATING:
            words = _seating(state)
        case Latent.CLUSTERING:
            words = _clustering(state)
        case _:
            words = _sources(state)
    return words[0].upper() + words[1:]


def _seating(state: Sequence[Sequence[Sequence[int]]]) -> str:
    cells = [
        (j, d, x) for j, row in enumerate(state, 1) for d, x in enumerate(row, 1) if sum(x) > 1
    ]
    parts = []
    for group, species, tables in cells:
        which = f" of species {species}" * (len(state[0]) > 1)
        where = f" in group {group}" * (len(state) > 1)
        seats = f"tables of sizes {_listed(tables)}" if len(tables) > 1 else "one table"
        parts.append(f"the observations{which}{where} sit at {seats}")
    return ", and ".join(parts) or "each observation sits at a table of its own"


def _clustering(labels: tuple[int, ...]) -> str:
    if len(labels) == 1:
        return "the one group is a cluster"
    if max(labels) in (1, len(labels)):
        return f"the groups are in {'one cluster' if max(labels) == 1 else 'different clusters'}"
    clusters = (_listed([group + 1 for group in block]) for block in label_blocks(labels))
    return f"the clusters have groups {'; '.join(clusters)}"


def _sources(sources: Sequence[int]) -> str:
    names = (
        ["the species"] if len(sources) == 1 else [f"species {d + 1}" for d in range(len(sources))]
    )
    measures = (f"group {j}'s own measure" if j else "the shared measure" for j in sources)
    return ", and ".join(f"{name} comes from {own}" for name, own in zip(names, measures))


def _listed(numbers: Sequence[int]) -> str:
    return " and ".join(filter(None, [", ".join(map(str, numbers[:-1])), str(numbers[-1])]))
