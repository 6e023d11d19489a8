"""A form together with parameters whose priors have few values, so that their law can be listed."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import sympy

from exact_mssp.components.priors import PointMass
from exact_mssp.errors import NeedsAnAuditError
from exact_mssp.testing.forms.form import ChanceShare, DrawForm, DrawOutcome, collected
from exact_mssp.testing.targets import DIGITS, model_of

_ROUNDING = 1e-6


class WithParameters(DrawForm):
    """Keeps a pair: the outcome of the `form`, and the value of each named parameter."""

    name, noun, summary, width = "", "outcomes with their parameters", "", None

    def __init__(self, form: DrawForm, names: Sequence[str]) -> None:
        super().__init__(form.target, form.sizes)
        self._form, self._names = form, names
        self._values = [self._values_of(name) for name in names]

    def _values_of(self, name: str) -> dict[sympy.Expr, float]:
        """Return each value of the parameter, with its prior chance."""
        pieces: list[tuple[sympy.Expr, Any]] = self.prior_named(name).pieces()
        if not all(isinstance(piece, PointMass) for _, piece in pieces):
            raise NeedsAnAuditError(f"the prior of {name} has more values than can be listed")
        return collected((piece.value, float(chance)) for chance, piece in pieces)

    def read(self, given: Any) -> DrawOutcome:
        draw, numbers = given
        nearest = (
            next((x for x in map(float, own) if math.isclose(x, number, rel_tol=_ROUNDING)), number)
            for own, number in zip(self._values, numbers)
        )
        return self._form.read_given(draw), (*nearest,)

    read_given = read

    def text(self, outcome: DrawOutcome) -> str:
        values = ", ".join(f"{name} = {x:g}" for name, x in zip(self._names, outcome[1]))
        return f"{self._form.text(outcome[0])} with {values}"

    def fineness(self, outcome: DrawOutcome) -> float:
        return self._form.fineness(outcome[0])

    def shares(self) -> Iterator[ChanceShare]:
        symbols = [*map(sympy.Symbol, self._names)]
        for share, point in itertools.product(
            self._form.shares(), itertools.product(*self._values)
        ):
            prior = math.prod(own[x] for own, x in zip(self._values, point))
            probability = share.probability.subs(dict(zip(symbols, point)))
            yield ChanceShare(
                (share.outcome, (*map(float, point),)), share.weight * prior, probability
            )

    def listed_law(self) -> Mapping[DrawOutcome, float] | None:
        @functools.cache
        def mean(probability: sympy.Expr) -> float:
            return float(model_of(self.target).prior_mean(lambda _: probability, digits=DIGITS))

        chances = ((x.outcome, x.weight * mean(x.probability)) for x in self.shares())
        return self._form.law and collected(pair for pair in chances if pair[1])
