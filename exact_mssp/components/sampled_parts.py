"""A model as the samplers see it: Pitman-Yor measures, and how the groups draw from them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

import sympy

from exact_mssp.components.priors import Prior

if TYPE_CHECKING:
    from exact_mssp.solving.solver import Model


class Sharing(IntEnum):
    """Says how the groups of a sampled model share their measures."""

    NONE = 0
    HIERARCHY = 1
    ADDITIVE = 2
    ONE_MEASURE = 3


class Parts(NamedTuple):
    """Describes a model to a sampler, as Pitman-Yor measures and the way that groups share them.

    `measures` has each group's discount and concentration, and then the common measure's.
    """

    sharing: Sharing
    measures: Sequence[tuple[sympy.Expr, sympy.Expr]]
    weights: Sequence[sympy.Expr] = ()
    priors: Mapping[sympy.Symbol, Prior] = {}

    @classmethod
    def of(
        cls, sharing: Sharing, models: Sequence[Model], weights: Sequence[sympy.Expr] = ()
    ) -> Parts | None:
        """Return the parts that these models make, or None unless each is one DP or PY."""
        measures, priors = [], dict[sympy.Symbol, Prior]()
        for number, model in enumerate(models, 1):
            part = model.sampled_parts(1)
            if part is None or part.sharing is not Sharing.ONE_MEASURE:
                return None
            # A prior inside a part is drawn for that part alone.
            suffix = 0 if sharing is not Sharing.NONE and number == len(models) else number
            own = {symbol: sympy.Dummy(f"{symbol.name}_{suffix}") for symbol in part.priors}
            discount, concentration = part.measures[0]
            measures.append((discount.xreplace(own), concentration.xreplace(own)))
            priors |= {own[symbol]: prior for symbol, prior in part.priors.items()}
        return cls(sharing, measures, weights, priors)

    @property
    def parameters(self) -> list[sympy.Expr]:
        """Return the discount, concentration and weight of each measure, in one flat list."""
        weights = [*self.weights, *[sympy.S.Zero] * len(self.measures)]
        return [x for measure, weight in zip(self.measures, weights) for x in (*measure, weight)]
