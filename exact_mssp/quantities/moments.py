"""Mixed moments of the random measures over disjoint sets."""

from __future__ import annotations

import itertools
import math
from typing import Any

import sympy

from exact_mssp.arithmetic.base import Number
from exact_mssp.errors import InputError
from exact_mssp.limits import capped_product
from exact_mssp.partitions.classes import class_count, classes
from exact_mssp.partitions.counts import Columns, Sizes, is_list, read_matrix
from exact_mssp.quantities.evaluation import Model, Read, evaluate
from exact_mssp.quantities.parameters import PROBABILITY, Parameter
from exact_mssp.quantities.rule import Rule


def read_masses(masses: Any) -> list[Parameter]:
    """The masses of disjoint sets under the base measure, followed by their total."""
    given = masses if is_list(masses) else [masses]
    each = [Parameter.read("mass", mass, PROBABILITY) for mass in given]
    return [*each, Parameter("the total mass", sympy.Add(*(m.value for m in each)), PROBABILITY)]


def moment(model: Model, powers: Any, masses: Any, digits: int | None) -> sympy.Expr:
    by_set, sizes = read_matrix(powers)
    values = [mass.value for mass in read_masses(masses)[:-1]]
    if len(values) != len(by_set):
        raise InputError(f"powers has {len(by_set)} column(s), but there are {len(values)} masses")
    if digits is not None and (symbols := sympy.Tuple(*values).free_symbols):
        raise InputError(f"for digits, every mass needs a value; missing: {min(map(str, symbols))}")

    def compute(rule: Rule, read: Read) -> sympy.Expr:
        arithmetic = rule.arithmetic
        numbers = [arithmetic.number(value) for value in values]
        return read(
            arithmetic.sum(
                probability * arithmetic.product(map(arithmetic.power, numbers, counts))
                for counts, probability in _species_by_set(rule, by_set, sizes).items()
            )
        )

    return evaluate(model, len(sizes), compute, digits)


def _species_by_set(rule: Rule, by_set: Columns, sizes: Sizes) -> dict[tuple[int, ...], Number]:
    """P(no species spans two sets of observations, and the sets have these numbers of species)."""
    if len(by_set) == 1:
        return {(k,): p for k, p in enumerate(rule.species_polynomial(sizes).coeffs())}
    if any(sizes):
        rule.require_classes(capped_product(map(class_count, by_set)), sizes, "the moment")
    return rule.collect(
        (
            tuple(len(columns) for columns, _ in choice),
            math.prod(count for _, count in choice)
            * rule.peppf(sum((columns for columns, _ in choice), ()), sizes),
        )
        for choice in itertools.product(*map(classes, by_set))
    )
