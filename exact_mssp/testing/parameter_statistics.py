"""The statistics of a sampled parameter, with their exact means under its prior or posterior.

A parameter x with no upper end is first taken to u = x / (x + c), so that all are in [0, 1]. The
statistics are u, its square, and in a small sample u times the species per observation.
"""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy

from exact_mssp.components.priors import Distribution, Prior
from exact_mssp.errors import InputError
from exact_mssp.models.process import Marginal, Process
from exact_mssp.partitions.counts import as_rows, canonical
from exact_mssp.partitions.labels import label_columns
from exact_mssp.testing.statistics import Statistics, Values
from exact_mssp.testing.targets import Target, model_of

_DIGITS, _SAVED = 8, 1e-5


def priors_of(target: Target, groups: int) -> dict[str, Prior]:
    """By the name of each parameter that has one."""
    model = model_of(target)
    if not isinstance(model, Marginal):
        return {}
    return {x.name: prior for x, prior in model.priors_of(model.process.symbols(groups)).items()}


def _ends_and_mean(prior: Prior) -> tuple[sympy.Expr, sympy.Expr, sympy.Expr]:
    def of(piece: Any) -> tuple[sympy.Expr, ...]:
        if isinstance(piece, Distribution):
            return piece.lower, piece.upper, piece.moment(1)
        return (piece.value,) * 3

    weights, pieces = zip(*prior.pieces())
    lowers, uppers, means = zip(*map(of, pieces))
    return min(lowers), max(uppers), sympy.Add(*(x * y for x, y in zip(weights, means)))


@functools.lru_cache(maxsize=8)
def statistics_of(name: str, statistics: Statistics) -> ParameterStatistics:
    return ParameterStatistics(name, statistics)


class ParameterStatistics:
    def __init__(self, name: str, statistics: Statistics) -> None:
        priors = priors_of(statistics.target, len(statistics.sizes))
        if name not in priors:
            known = f"those that have are {', '.join(priors)}" if priors else "give it one"
            raise InputError(f"{name} has no prior in the model to be tested against; {known}")
        self.name, self._statistics, self._symbol = name, statistics, sympy.Symbol(name)
        lower, upper, mean = _ends_and_mean(priors[name])
        # A value at an end may have been rounded past it when it was saved.
        self.lower, self.upper = (
            float(x + sign * abs(x) * _SAVED) for x, sign in [(lower, -1), (upper, 1)]
        )
        above = self._symbol - lower
        scale = sympy.Rational(f"{float(mean - lower):.2g}")
        self._unit = above / (above + scale if upper.is_infinite else upper - lower or 1)
        self._to_unit = sympy.lambdify([self._symbol], self._unit)
        unit = str(self._unit).replace(" ", "")
        self.names = [unit, f"({unit})^2", f"{unit} x species per observation"]
        self.names = self.names[: 2 if statistics.law is None else 3]

    def values(self, drawn: Sequence[float], species: Values) -> Values:
        """A row for each draw. `species` is per observation."""
        unit = self._to_unit(np.array(drawn)).clip(0, 1)
        return np.column_stack([unit, unit**2, unit * species][: len(self.names)])

    @functools.cached_property
    def means(self) -> list[float]:
        target, size = self._statistics.target, self._statistics.size
        model = model_of(target)
        plain = self._given_the_parameter(model, lambda _: 1) if model is not target else None
        means = [
            model.prior_mean(
                lambda x, n=n: self._unit**n * (plain(x) if plain else 1), digits=_DIGITS
            )
            for n in (1, 2)
        ]
        if len(self.names) > 2:
            species = self._given_the_parameter(model, lambda k: sympy.Rational(k, size))
            means.append(model.prior_mean(lambda x: self._unit * species(x), digits=_DIGITS))
        return [*map(float, means)]

    def _given_the_parameter(self, model: Process, of_species: Callable[[int], Any]) -> Any:
        """The sum over classes of the target's chance x pEPPF given the parameters / pEPPF."""
        sizes, chances = self._statistics.sizes, defaultdict[Any, float](float)
        for labels, chance in (self._statistics.law or {}).items():
            chances[as_rows(canonical(label_columns(labels, sizes)), len(sizes))] += chance
        weights = {
            counts: sympy.Rational(f"{chance / float(model.peppf(counts, digits=12)):.12g}")
            for counts, chance in chances.items()
        }
        return lambda process: sympy.Add(
            *(of_species(len(x[0])) * weight * process.peppf(x) for x, weight in weights.items())
        )
