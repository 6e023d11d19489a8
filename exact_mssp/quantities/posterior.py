"""The exact posterior over the partitions of a small data set."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from exact_mssp.arithmetic.field import T
from exact_mssp.arithmetic.symbolic import Symbolic
from exact_mssp.components.parameters import NON_NEGATIVE, Parameter
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import Sizes, canonical, is_list, sizes_text
from exact_mssp.partitions.labels import Labels, bell, label_blocks, label_columns, set_partitions
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.quantities.conditioning import condition_on
from exact_mssp.quantities.law import class_probabilities
from exact_mssp.running.progress import track
from exact_mssp.solving.evaluation import Read, evaluate
from exact_mssp.solving.solver import Model, Solver
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import public

ClusterLikelihood = Callable[[list[Any]], Any]


@public
@dataclass(frozen=True)
class Posterior(Value, Displayed):
    """Holds the exact posterior probability of every set partition of the data.

    `evidence` is P(data); `co_clustering[i][m]` is the chance that two observations tie.
    """

    sizes: Sizes
    evidence: sympy.Expr
    co_clustering: list[list[sympy.Expr]]
    probabilities: dict[Labels, sympy.Expr] = dataclasses.field(repr=False)
    # The prior. A Python function in it might not pickle, so such a model is not kept.
    model: Model | None = dataclasses.field(default=None, repr=False, compare=False)

    def partitions(self) -> Iterator[tuple[Labels, sympy.Expr]]:
        """Return every set partition as (labels, probability)."""
        return iter(self.probabilities.items())

    def sheet(self) -> Sheet:
        rows = [(sizes_text(labels), probability) for labels, probability in self.partitions()]
        return Sheet(("labels", "probability"), rows, [("evidence", self.evidence)])


def posterior(
    model: Model, data: Any, likelihood: ClusterLikelihood, digits: int | None
) -> Posterior:
    if not is_list(data) or not callable(likelihood):
        raise InputError("a posterior needs a list of observations for each group, and a function")
    given = list(data)
    groups = [list(row) for row in given] if given and all(map(is_list, given)) else [given]
    values, sizes = [*itertools.chain(*groups)], tuple(map(len, groups))

    @functools.cache
    def block_likelihood(block: tuple[int, ...]) -> sympy.Expr:
        value = likelihood([values[i] for i in block])
        return Parameter.read("the likelihood of a block", value, NON_NEGATIVE).value

    def compute(solver: Solver[T], read: Read) -> Posterior:
        field, partitions = solver.field, bell(len(values))
        # In symbols, every probability is written out over the whole evidence.
        each = 200 * (partitions if isinstance(field, Symbolic) else 1)
        field.require(each * partitions, len(values), "the posterior")
        prior = {columns: p for columns, _, p in class_probabilities(model, sizes, solver)}
        number = functools.cache(lambda block: field.number(block_likelihood(block)))
        joint = {
            labels: prior[canonical(label_columns(labels, sizes))]
            * field.product(map(number, label_blocks(labels)))
            for labels in track(set_partitions(len(values)), "partitions", int(partitions))
        }
        evidence = field.factor(field.sum(joint.values()))
        if field.is_zero(evidence):
            raise InputError("the data have probability 0 under the model")
        condition_on(evidence, field)

        @functools.cache
        def tie(i: int, m: int) -> sympy.Expr:
            return read(field.sum(p for x, p in joint.items() if x[i] == x[m]) / evidence)

        indices = range(len(values))
        matrix = [[tie(min(i, m), max(i, m)) for m in indices] for i in indices]
        chances = {labels: read(p / evidence) for labels, p in joint.items()}
        kept = None if model.calls_user_code else model
        return Posterior(sizes, read(evidence), matrix, chances, kept)

    return evaluate(model, len(sizes), compute, digits, "the posterior")
