"""The log likelihood of one table, as a function of the coordinates."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import sympy
from flint import arb

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.field import Field, T
from exact_mssp.arithmetic.floats import Floats
from exact_mssp.arithmetic.jets import Jet, Jets, terms_of, value_of
from exact_mssp.arithmetic.rounding import TooWideError
from exact_mssp.inference.fitting.coordinates import coordinates, is_outside, values_at
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.gnedin import Gnedin
from exact_mssp.models.hierarchical import Hierarchical
from exact_mssp.models.pitman_yor import DP, PY
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Columns, CountedColumns, Sizes, canonical
from exact_mssp.solving.solver import Solver, Task

_MOST_IN_DOUBLES, _LEAST_DOUBLE = 150, 1e-280


class SearchPoint(NamedTuple):
    """Holds values of the integer parameters, and coordinates of the real ones."""

    integers: tuple[int, ...]
    reals: Sequence[Any]


def _is_a_long_positive_sum(model: Process, sizes: Sizes) -> bool:
    """Return whether the pEPPF is a long sum of positive terms that doubles can hold.

    That of a hierarchy with discounts is. Past some size, its terms leave the range of doubles.
    """
    parts = [*model.all_parts(len(sizes))][1:]
    has_discounts = any(getattr(part, "discount", 0) != 0 for part in parts)
    are_plain = all(isinstance(part, (DP, PY, DM, Gnedin)) for part in parts)
    is_small = sum(sizes) <= _MOST_IN_DOUBLES
    return isinstance(model, Hierarchical) and are_plain and has_discounts and is_small


class Likelihood:
    """Computes a model's log likelihood for one table, at any point of the coordinates."""

    def __init__(self, model: Process, columns: Columns, sizes: Sizes, digits: int) -> None:
        self.model, self.sizes, self.digits = model, sizes, digits
        self.columns = CountedColumns(canonical(columns))
        self._parameters = list(dict.fromkeys(model.parameters(len(sizes))))
        every = coordinates(self._parameters)
        self.integers = [c for c in every if c.domain.integer]
        self.reals = [c for c in every if not c.domain.integer]
        self.takes_floats = not self.integers and _is_a_long_positive_sum(model, sizes)

    def values(
        self, point: SearchPoint, kind: type[Balls | Jets] = Balls
    ) -> dict[sympy.Symbol, Any]:
        """Return the values of the parameters themselves at a point."""
        values = {c.symbol: arb(n) for c, n in zip(self.integers, point.integers)}
        return values_at(self.reals, point.reals, kind, values)

    def log(self, point: SearchPoint) -> arb | None:
        """Return a ball around the log likelihood at a point.

        The result is None if the point is outside the model's domain, or gives the table
        probability 0.
        """
        field = Balls(
            self.digits, self.values(SearchPoint(point.integers, [*map(arb, point.reals)]))
        )
        if any(is_outside(parameter, field) for parameter in self._parameters):
            return None
        probability = self._probability(field)
        if probability.is_zero():
            return None
        if probability.rel_accuracy_bits() < 60:
            raise TooWideError
        return probability.log()

    def rough_log(self, point: SearchPoint) -> float | None:
        """Return the log likelihood in doubles, which are far quicker; None if they will not do."""
        balls = Balls(
            self.digits,
            values := self.values(SearchPoint(point.integers, [*map(arb, point.reals)])),
        )
        if any(is_outside(parameter, balls) for parameter in self._parameters):
            return None
        with contextlib.suppress(ArithmeticError), np.errstate(over="raise", invalid="raise"):
            probability = self._probability(Floats({x: float(y) for x, y in values.items()}))
            if _LEAST_DOUBLE < probability <= 1:
                return math.log(probability)
        return None

    def jet(self, point: SearchPoint) -> Jet:
        """Return the log likelihood, with its gradient and Hessian in the real coordinates."""
        variables = [Jet.variable(i, u) for i, u in enumerate(point.reals)]
        field = Jets(self.digits, self.values(SearchPoint(point.integers, variables), Jets))
        probability = self._probability(field)
        if not value_of(probability) > 0:
            raise TooWideError
        return Jet(terms_of(probability)).log()

    def _probability(self, field: Field[T]) -> T:
        return Solver(field).solve(Task.LIKELIHOOD, self.model, self.sizes)(self.columns)
