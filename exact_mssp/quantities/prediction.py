"""What the next draw will be, given the counts so far."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.arithmetic.base import Number
from exact_mssp.errors import InputError
from exact_mssp.notation.sheet import Displayed, Sheet
from exact_mssp.partitions.counts import (
    Columns,
    Sizes,
    add,
    read_group,
    read_partition,
    unit_column,
    with_observation,
)
from exact_mssp.progress import track
from exact_mssp.quantities.evaluation import Model, Read, evaluate
from exact_mssp.quantities.rule import Rule


class Predictive(Displayed):
    """The law of a group's next draw: `new`, and `seen` with one entry for each column.

    `seen` is computed when first read, as it costs one pEPPF for each distinct column.
    """

    def __init__(self, model: Model, counts: Any, group: int, digits: int | None) -> None:
        self._model, self._digits = model, digits
        self._columns, self._sizes = read_partition(counts)
        self._group = read_group(group)
        if self._group >= len(self._sizes):
            raise InputError(
                f"group is {group}, but counts has {len(self._sizes)} row(s); "
                "give a row of zeros for a group without observations"
            )
        (self.new,) = self._chances([len(self._columns)])

    @functools.cached_property
    def seen(self) -> list[sympy.Expr]:
        one_of_each = {column: species for species, column in enumerate(self._columns)}
        chances = dict(zip(one_of_each, self._chances(list(one_of_each.values()))))
        return [chances[column] for column in self._columns]

    def _chances(self, species: list[int]) -> list[sympy.Expr]:
        def compute(rule: Rule, read: Read) -> list[sympy.Expr]:
            draws = [(self._group, index) for index in species]
            return [*map(read, _next_draws(rule, self._columns, self._sizes, draws)[1])]

        return evaluate(self._model, len(self._sizes), compute, self._digits)

    def sheet(self) -> Sheet:
        return Sheet(("species", "probability"), [*enumerate(self.seen, 1), ("new", self.new)])

    def __repr__(self) -> str:
        return f"<Predictive for group {self._group + 1}: new = {self.new}>"


def _next_draws(
    rule: Rule, columns: Columns, sizes: Sizes, draws: Sequence[tuple[int, int]]
) -> tuple[Number, list[Number]]:
    """The pEPPF, and the chance of each (group, species) as a ratio of pEPPFs."""
    grown = [
        (
            with_observation(columns, sizes, group, species),
            add(sizes, unit_column(group, len(sizes))),
        )
        for group, species in draws
    ]
    for larger in grown[-1:]:
        # The matrices differ in one column, so share much of their work.
        rule.require_peppf(*larger, times=1 + len(grown) / 4)
    before = rule.peppf(columns, sizes)
    if rule.arithmetic.is_zero(before):
        raise InputError("these counts have probability 0 under the model, so nothing follows them")
    return before, [rule.peppf(*larger) / before for larger in track(grown, "draws", len(grown))]


@dataclass(frozen=True)
class Outlook:
    """The log marginal likelihood of the counts, and each group's chance of a new species.

    `best` lists the groups, from 1, whose chance is the largest to the digits given.
    """

    log_likelihood: sympy.Float
    new: list[sympy.Float]
    best: list[int]


def outlook(model: Model, counts: Any, digits: int) -> Outlook:
    columns, sizes = read_partition(counts)

    def compute(rule: Rule, read: Read) -> Outlook:
        draws = [(group, len(columns)) for group in range(len(sizes))]
        likelihood, chances = _next_draws(rule, columns, sizes, draws)
        new = [*map(read, chances)]
        best = [group for group, chance in enumerate(new, 1) if chance == max(new)]
        return Outlook(rule.arithmetic.rounded_log(likelihood, digits), new, best)

    return evaluate(model, len(sizes), compute, digits)
