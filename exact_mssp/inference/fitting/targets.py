"""The quantities that a calibration aims at, as functions of the coordinates."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy
from flint import arb

from exact_mssp.arithmetic.balls import Balls
from exact_mssp.arithmetic.precision import working_precision
from exact_mssp.components.parameters import read_number
from exact_mssp.errors import InputError, LimitError, MSSPError, unknown_name
from exact_mssp.inference.fitting.coordinates import coordinates, is_outside, values_at
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import Sizes, read_sizes
from exact_mssp.quantities.named import Question, ask
from exact_mssp.quantities.species import mean_shared
from exact_mssp.running.budget import attempt, current_limits
from exact_mssp.solving.evaluation import check_groups
from exact_mssp.solving.solver import Model, Solver, Task


def _species_mean(model: Model, sizes: Sizes, solver: Solver[Any]) -> Any:
    return solver.solve(Task.SPECIES_MEAN, model, sizes)


# A target about a pair of draws is a short formula. One about a sample is computed at each point.
OF_PAIRS = ("tie_within", "tie_across", "correlation")
OF_SAMPLES = {"species_mean": _species_mean, "shared_mean": mean_shared}

# Far out in the coordinates a special function can be very costly, and is then passed over.
_SHARE_FOR_ONE_POINT = 0.03
_SEARCH_BITS = (100, 300, 1200)


class Targets:
    """Holds the targets of a calibration, and computes those quantities at any coordinates."""

    def __init__(self, model: Process, given: Mapping[str, object], sizes: object) -> None:
        for name in set(given) - {*OF_PAIRS, *OF_SAMPLES}:
            raise unknown_name("target", name, [*OF_PAIRS, *OF_SAMPLES])
        if not given:
            raise InputError("give a target, such as tie_within=1/2")
        if (sizes is None) != set(given).isdisjoint(OF_SAMPLES):
            raise InputError(
                "sizes go with the targets species_mean and shared_mean, which need them"
            )
        self.model, self.names = model, list(given)
        self.failure: MSSPError | None = None
        self.wanted = [read_number(name, value) for name, value in given.items()]
        self._sizes = () if sizes is None else read_sizes(sizes)
        self._formulas = {name: ask(name).of(model) for name in given if name in OF_PAIRS}
        used = sympy.Tuple(*self._formulas.values()).free_symbols
        if self._sizes:
            check_groups(model, len(self._sizes))
            used |= set(model.symbols(len(self._sizes)))
        parameters = model.parameters(model.group_count or max(len(self._sizes), 2))
        self._conditions = [
            p for p in parameters if p.value.free_symbols | p.domain.lower.free_symbols <= used
        ]
        self.coordinates = [
            c
            if c.domain.lower.free_symbols <= used
            else replace(c, domain=replace(c.domain, lower=sympy.S.Zero))
            for c in coordinates(parameters)
            if c.symbol in used
        ]

    def questions(self) -> list[Question]:
        return [ask(x) if x in OF_PAIRS else ask(x, sizes=self._sizes) for x in self.names]

    def parameters(self, point: Sequence[Any], kind: Any = Balls) -> dict[sympy.Symbol, Any]:
        return values_at(self.coordinates, point, kind, {})

    def values(self, point: Sequence[Any], kind: Any = Balls) -> list[Any]:
        """Return the quantities at a point of balls, or of jets."""
        field = kind(1, self.parameters(point, kind))
        if kind is Balls and any(is_outside(each, field) for each in self._conditions):
            return [arb.nan()] * len(self.names)
        solver = Solver(field)
        return [
            field.number(self._formulas[name])
            if name in self._formulas
            else OF_SAMPLES[name](self.model, self._sizes, solver)
            for name in self.names
        ]

    def floats(self, point: Sequence[float]) -> list[float]:
        """Return the quantities as floats for a search, or NaN where they cannot be had."""
        allowed = current_limits().steps * _SHARE_FOR_ONE_POINT
        for bits in _SEARCH_BITS:
            try:
                with working_precision(bits):
                    balls = attempt(allowed, lambda: self.values([*map(arb, point)]))
            except MSSPError as error:
                self.failure = error
                break
            if balls is None:
                share = f"over {_SHARE_FOR_ONE_POINT:.0%} of the"
                self.failure = LimitError(current_limits().on_steps("one target", share))
                break
            if all(ball.rel_accuracy_bits() > 36 or ball.rad() < 1e-100 for ball in balls):
                return [*map(float, balls)]
        return [math.nan] * len(self.names)
