"""The exact posterior over the partitions of a small data set."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import sympy

from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.errors import InputError
from exact_mssp.notation.sheet import Displayed, Sheet
from exact_mssp.partitions.counts import Sizes, canonical, is_list, sizes_text
from exact_mssp.partitions.labels import Labels, bell, label_blocks, label_columns, set_partitions
from exact_mssp.progress import track
from exact_mssp.quantities.evaluation import Model, Read, evaluate
from exact_mssp.quantities.parameters import NON_NEGATIVE, Parameter
from exact_mssp.quantities.rule import Rule

Likelihood = Callable[[list[Any]], Any]


@dataclass(frozen=True)
class Posterior(Displayed):
    """`evidence` is P(data); `co_clustering[i][m]` is the chance that two observations tie."""

    sizes: Sizes
    evidence: sympy.Expr
    co_clustering: list[list[sympy.Expr]]
    probabilities: dict[Labels, sympy.Expr] = field(repr=False)

    def partitions(self) -> Iterator[tuple[Labels, sympy.Expr]]:
        """Every set partition as (labels, probability)."""
        return iter(self.probabilities.items())

    def sheet(self) -> Sheet:
        rows = [(sizes_text(labels), probability) for labels, probability in self.partitions()]
        return Sheet(("labels", "probability"), rows, [("evidence", self.evidence)])


def posterior(model: Model, data: Any, likelihood: Likelihood, digits: int | None) -> Posterior:
    if not is_list(data) or not callable(likelihood):
        raise InputError("a posterior needs a list of observations for each group, and a function")
    given = list(data)
    groups = [list(row) for row in given] if given and all(map(is_list, given)) else [given]
    values, sizes = [*itertools.chain(*groups)], tuple(map(len, groups))

    @functools.cache
    def block_likelihood(block: tuple[int, ...]) -> sympy.Expr:
        value = likelihood([values[i] for i in block])
        return Parameter.read("the likelihood of a block", value, NON_NEGATIVE).value

    def compute(rule: Rule, read: Read) -> Posterior:
        arithmetic, partitions = rule.arithmetic, bell(len(values))
        # In symbols, every probability is written out over the whole evidence.
        each = 200 * (partitions if isinstance(arithmetic, Symbolic) else 1)
        rule.require(each * partitions, sizes, "the posterior")
        prior = {columns: p for columns, _, p in rule.law(sizes)}
        number = functools.cache(lambda block: arithmetic.number(block_likelihood(block)))
        joint = {
            labels: prior[canonical(label_columns(labels, sizes))]
            * arithmetic.product(map(number, label_blocks(labels)))
            for labels in track(set_partitions(len(values)), "partitions", int(partitions))
        }
        evidence = arithmetic.factor(arithmetic.sum(joint.values()))
        if arithmetic.is_zero(evidence):
            raise InputError("the data have probability 0 under the model")

        @functools.cache
        def tie(i: int, m: int) -> sympy.Expr:
            return read(arithmetic.sum(p for x, p in joint.items() if x[i] == x[m]) / evidence)

        indices = range(len(values))
        matrix = [[tie(min(i, m), max(i, m)) for m in indices] for i in indices]
        return Posterior(
            sizes, read(evidence), matrix, {x: read(p / evidence) for x, p in joint.items()}
        )

    return evaluate(model, len(sizes), compute, digits)
