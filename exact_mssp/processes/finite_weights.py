"""A process given directly by a finite law on its weights."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import sympy

from exact_mssp.arithmetic.base import Arithmetic, Number
from exact_mssp.arithmetic.chance import Chance
from exact_mssp.errors import InputError
from exact_mssp.notation.printing import to_text
from exact_mssp.partitions.classes import split_count
from exact_mssp.partitions.counts import Column, Columns, Sizes, is_list
from exact_mssp.partitions.labels import observation_groups
from exact_mssp.processes.process import Process
from exact_mssp.quantities.parameters import PROBABILITY, Parameter
from exact_mssp.quantities.rule import Rule


class FiniteWeights(Process):
    """pEPPF = E[sum over distinct atoms h_d of prod w[j][h_d]^n_jd] (Definition 1, Prop. 9).

    `outcomes` lists pairs (probability, weights), where weights has a row for each group and a
    column for each atom. What a row lacks of 1 is diffuse: it gives species that never recur.

    >>> em.FiniteWeights([(1, [[1], ["1/2"]])]).correlation()
    1
    """

    def __init__(self, outcomes: Any) -> None:
        self.outcomes = [
            _read_outcome(pair) for pair in (outcomes if is_list(outcomes) else [None])
        ]
        total = sympy.cancel(sympy.Add(*(probability.value for probability, _ in self.outcomes)))
        if total != 1:
            raise InputError(
                f"the outcomes' probabilities total {to_text(total)}, but must total 1"
            )
        if len({len(weights) for _, weights in self.outcomes}) > 1:
            raise InputError("every outcome's weights must have the same number of rows")
        self._row_totals = [_total(row) for _, weights in self.outcomes for row in weights]
        self.arguments = {"outcomes": self.outcomes}

    def parameters(self, groups: int) -> list[Parameter]:
        return super().parameters(groups) + self._row_totals

    @property
    def group_count(self) -> int:
        return len(self.outcomes[0][1])

    @property
    def treats_groups_alike(self) -> bool:
        return False

    def rule(self, arithmetic: Arithmetic) -> Rule:
        return _Rule(self, arithmetic)


def _read_outcome(pair: Any) -> tuple[Parameter, list[list[Parameter]]]:
    probability, weights = pair if is_list(pair) and len(pair) == 2 else (0, [])
    if not is_list(weights) or not all(map(is_list, weights)) or len({*map(len, weights)}) != 1:
        raise InputError("an outcome must be (probability, weights), with equally long rows")
    rows = [[Parameter.read("weight", value, PROBABILITY) for value in row] for row in weights]
    return Parameter.read("probability", probability, PROBABILITY), rows


def _total(row: list[Parameter]) -> Parameter:
    return Parameter("a row's total", sympy.Add(*(weight.value for weight in row)), PROBABILITY)


class _Rule(Rule):
    def __init__(self, process: FiniteWeights, arithmetic: Arithmetic) -> None:
        super().__init__(arithmetic)
        number = arithmetic.number
        self._probabilities = [number(probability.value) for probability, _ in process.outcomes]
        # The last entry of a row is its diffuse mass.
        self._weights = [
            [[*(number(w.value) for w in row), number(1 - _total(row).value)] for row in weights]
            for _, weights in process.outcomes
        ]

    def probability(self, columns: Columns, sizes: Sizes) -> Number:
        terms = zip(self._probabilities, self._weights)
        return self.arithmetic.sum(p * self._given(weights, columns) for p, weights in terms)

    def _given(self, weights: list[list[Number]], columns: Columns) -> Number:
        """Let each atom in turn take one of the columns left, or none."""
        arithmetic, (*atoms, diffuse) = self.arithmetic, zip(*weights)

        def takes(atom: Sequence[Number], column: Column) -> Number:
            return arithmetic.product(map(arithmetic.power, atom, column))

        left = {columns: arithmetic.one}
        for atom in atoms:
            taken = [
                (rest[:index] + rest[index + 1 :], value * takes(atom, column))
                for rest, value in left.items()
                for index, column in enumerate(rest)
            ]
            left = self.collect([*left.items(), *taken])
        return arithmetic.sum(
            value * arithmetic.product(takes(diffuse, column) for column in rest)
            for rest, value in left.items()
            if all(sum(column) == 1 for column in rest)
        )

    def cost(self, columns: Columns, sizes: Sizes) -> float:
        atoms = [len(weights[0]) - 1 for weights in self._weights]
        states = min(split_count(columns), (len(columns) + 1) ** min(max(atoms), 50))
        return 5 * (1 + sum(atoms)) * len(columns) * states

    def draw(self, sizes: Sizes, chance: Chance) -> Sequence[Hashable]:
        weights = self._weights[chance.choose(self._probabilities)]
        atoms = [chance.choose(weights[group]) for group in observation_groups(sizes)]
        return [object() if atom == len(weights[0]) - 1 else atom for atom in atoms]

    def draw_cost(self, sizes: Sizes) -> float:
        return 2 * sum(sizes) * max(len(weights[0]) for weights in self._weights)
