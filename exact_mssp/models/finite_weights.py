"""A process given directly by a finite law on its weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.arithmetic.field import Field, T, remembered
from exact_mssp.components.component import argument
from exact_mssp.components.parameters import PROBABILITY, Parameter
from exact_mssp.errors import InputError
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Column, Columns, Sizes, is_list
from exact_mssp.printing.expressions import to_text
from exact_mssp.solving.solver import Solver
from exact_mssp.stored.naming import public
from exact_mssp.syntax.values import read_value

WeightsAndChance = tuple[sympy.Expr, Sequence[Sequence[sympy.Expr]]]


def _read_outcome(pair: Any) -> WeightsAndChance:
    probability, weights = pair if is_list(pair) and len(pair) == 2 else (0, [])
    if not is_list(weights) or not all(map(is_list, weights)) or len({*map(len, weights)}) != 1:
        raise InputError("an outcome must be (probability, weights), with equally long rows")
    rows = [[read_value(value, "weight") for value in row] for row in weights]
    return read_value(probability, "probability"), rows


def _read_outcomes(given: Any, _: str) -> list[WeightsAndChance]:
    outcomes = [_read_outcome(pair) for pair in (given if is_list(given) else [None])]
    total = sympy.cancel(sympy.Add(*(probability for probability, _ in outcomes)))
    if total != 1:
        raise InputError(f"the outcomes' probabilities total {to_text(total)}, but must total 1")
    if len({len(weights) for _, weights in outcomes}) > 1:
        raise InputError("every outcome's weights must have the same number of rows")
    return outcomes


@public
@dataclass(frozen=True)
class FiniteWeights(Process):
    """Defines a process directly by a finite law on its weights (Definition 1, Prop. 9).

    Its pEPPF = E[sum over distinct atoms h_d of prod w[j][h_d]^n_jd].

    `outcomes` lists pairs (probability, weights), where weights has a row for each group and a
    column for each atom. What a row lacks of 1 is diffuse: it gives species that never recur.

    >>> em.FiniteWeights([(1, [[1], ["1/2"]])]).correlation()
    1
    """

    outcomes: list[WeightsAndChance] = argument(_read_outcomes)

    treats_groups_alike = False

    def conditions(self) -> list[Parameter]:
        found, totals = [], []
        for probability, rows in self.outcomes:
            found.append(Parameter("probability", probability, PROBABILITY))
            found += [Parameter("weight", weight, PROBABILITY) for row in rows for weight in row]
            totals += [Parameter("a row's total", sympy.Add(*row), PROBABILITY) for row in rows]
        return found + totals

    @property
    def group_count(self) -> int:
        return len(self.outcomes[0][1])

    @property
    def lists_unlike_groups(self) -> bool:
        return any(len(set(map(tuple, rows))) > 1 for _, rows in self.outcomes)

    @remembered
    def in_numbers(self, field: Field[T]) -> list[tuple[T, list[list[T]]]]:
        """Return the outcomes in this field, with the diffuse mass at the end of each row."""
        return [
            (field.number(p), [[*map(field.number, (*row, 1 - sympy.Add(*row)))] for row in rows])
            for p, rows in self.outcomes
        ]

    def probability(self, columns: Columns, sizes: Sizes, solver: Solver[T]) -> T:
        outcomes = self.in_numbers(solver.field)
        return solver.field.sum(p * _given(rows, columns, solver.field) for p, rows in outcomes)


def _given(weights: list[list[T]], columns: Columns, field: Field[T]) -> T:
    """Return the pEPPF given the weights: each atom in turn takes a column left over, or none."""
    *atoms, diffuse = zip(*weights)

    def takes(atom: Sequence[T], column: Column) -> T:
        return field.product(map(field.power, atom, column))

    left = {columns: field.one}
    for atom in atoms:
        taken = [
            (rest[:index] + rest[index + 1 :], value * takes(atom, column))
            for rest, value in left.items()
            for index, column in enumerate(rest)
        ]
        left = field.collect([*left.items(), *taken])
    return field.sum(
        value * field.product(takes(diffuse, column) for column in rest)
        for rest, value in left.items()
        if all(sum(column) == 1 for column in rest)
    )
