"""The statistics of a sampled parameter, with their exact means under its prior or posterior.

A parameter x with no upper end is first taken to u = x / (x + c), so that all are in [0, 1]. The
statistics are u, its square, and in a small sample u times the form's fineness.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy

from exact_mssp.components.priors import Distribution, Prior
from exact_mssp.testing.forms.form import DrawForm, DrawOutcome, collected
from exact_mssp.testing.forms.latent import OfALatentState
from exact_mssp.testing.statistics import Values
from exact_mssp.testing.targets import model_of

_DIGITS, _SAVED = 8, 1e-5


def _ends_and_mean(prior: Prior) -> tuple[sympy.Expr, sympy.Expr, sympy.Expr]:
    def of(piece: Any) -> tuple[sympy.Expr, ...]:
        if isinstance(piece, Distribution):
            return piece.lower, piece.upper, piece.moment(1)
        return (piece.value,) * 3

    weights, pieces = zip(*prior.pieces())
    lowers, uppers, means = zip(*map(of, pieces))
    return min(lowers), max(uppers), sympy.Add(*(x * y for x, y in zip(weights, means)))


@functools.lru_cache(maxsize=8)
def statistics_of(name: str, form: DrawForm) -> ParameterStatistics:
    return ParameterStatistics(name, form)


class ParameterStatistics:
    """Gives the statistics of one sampled parameter, and their exact means."""

    def __init__(self, name: str, form: DrawForm) -> None:
        self.name, self._form, self._symbol = name, form, sympy.Symbol(name)
        lower, upper, mean = _ends_and_mean(form.prior_named(name))
        # A value at an end may have been rounded past it when it was saved.
        self.lower, self.upper = (
            float(x + sign * abs(x) * _SAVED) for x, sign in [(lower, -1), (upper, 1)]
        )
        above = self._symbol - lower
        scale = sympy.Rational(f"{float(mean - lower):.2g}")
        self._unit = above / (above + scale if upper.is_infinite else upper - lower or 1)
        self._to_unit = sympy.lambdify([self._symbol], self._unit)
        unit = str(self._unit).replace(" ", "")
        has_a_product = form.law is not None and form.summary
        self.names = [unit, f"({unit})^2", *([f"{unit} x {form.summary}"] if has_a_product else [])]

    def values(self, drawn: Sequence[float], fineness: Values) -> Values:
        """Return a row for each draw."""
        unit = self._to_unit(np.array(drawn)).clip(0, 1)
        return np.column_stack([unit, unit**2, unit * fineness][: len(self.names)])

    @functools.cached_property
    def means(self) -> list[float]:
        model, unit = model_of(self._form.target), self._unit
        has_data = model is not self._form.target or isinstance(self._form, OfALatentState)
        density = self._given_the_parameters(lambda _: 1) if has_data else 1
        integrands = [unit * density, unit**2 * density]
        if len(self.names) > 2:
            integrands.append(unit * self._given_the_parameters(self._form.fineness))
        return [float(model.prior_mean(lambda _, x=x: x, digits=_DIGITS)) for x in integrands]

    def _given_the_parameters(self, value: Callable[[DrawOutcome], float]) -> sympy.Expr:
        """Return the formula whose mean over the priors is the target's mean of the value."""
        terms = collected((x.probability, x.weight * value(x.outcome)) for x in self._form.shares())
        return sympy.Add(*(sympy.Rational(f"{weight:.12g}") * x for x, weight in terms.items()))
