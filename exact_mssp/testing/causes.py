"""Finds a likely cause when an audit refutes: a misreading of the draws, or another parameter."""

from __future__ import annotations

import contextlib
import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy

from exact_mssp.components.priors import Prior
from exact_mssp.errors import MSSPError
from exact_mssp.models.catalogue import CATALOGUE
from exact_mssp.models.process import Process
from exact_mssp.partitions.labels import relabel
from exact_mssp.quantities.posterior import Posterior
from exact_mssp.running.budget import attempt
from exact_mssp.testing.draws import totals
from exact_mssp.testing.statistics import OfSpeciesCounts, Values
from exact_mssp.testing.targets import enumerated_law, model_of

_STEPS_TO_FIT = 5e6
_FEWEST_ROWS = 30
# The values that are tried are within a factor of about 150 of the given one.
_REACH = 5


def misreading(rows: Sequence[Sequence[Any]], statistics: OfSpeciesCounts) -> str | None:
    """Return how the draws may have been misread, or None. `rows` are the first, as given."""
    if statistics.form.name != "labels" or len(rows) < _FEWEST_ROWS:
        return None
    if all(totals(row, statistics.size) for row in rows):
        return f"every row totals {statistics.size}, so they are block sizes; use the form sizes"
    ends = [*itertools.pairwise(itertools.accumulate(statistics.sizes, initial=0))]
    parts = [relabel(row[first:last]) for row in rows for first, last in ends]
    # With a block of two and another, an order that is not sorted is twice as likely as this.
    telling = sum(1 < len({*part}) < len(part) for part in parts)
    if telling >= _FEWEST_ROWS and all([*part] == sorted(part) for part in parts):
        return (
            "the labels are sorted by block in every draw; keep each observation's own label, or "
            "give the block sizes"
        )
    return None


def fitting_value(
    statistics: OfSpeciesCounts, scores: Callable[[Values], Values], most: float
) -> str | None:
    """Return words for a value of one parameter under which no score is over `most`, or None.

    If there are several, the best is named.
    """
    model = model_of(statistics.target)
    found: list[tuple[float, str]] = []

    def search() -> None:
        for place, value in enumerate(_numbers(model) if model else ()):
            with contextlib.suppress(MSSPError):
                changed = _fitted(model, place, value, lambda x: scores(_means(statistics, x)))
                if (own := scores(_means(statistics, changed))).max() <= most:
                    found.append(
                        (float(own @ own), _named(model, changed, _numbers(changed)[place]))
                    )

    attempt(_STEPS_TO_FIT, search)
    return f"the draws would fit {min(found)[1]}" if found else None


def _with_numbers(model: Process, change: Callable[[sympy.Expr], sympy.Expr]) -> Process:
    def changed(part: Any) -> Any:
        if isinstance(part, sympy.Expr):
            return change(part) if part.is_Number else part
        return part if isinstance(part, Prior) else part.rebuilt(changed)

    return changed(model)


def _numbers(model: Process) -> list[sympy.Expr]:
    found: list[sympy.Expr] = []
    _with_numbers(model, lambda number: found.append(number) or number)  # type: ignore[func-returns-value]
    return found


def _fitted(
    model: Process, place: int, value: sympy.Expr, scores: Callable[[Process], Values]
) -> Process:
    from scipy.optimize import minimize_scalar

    def with_value(new: sympy.Expr) -> Process:
        places = itertools.count()
        return _with_numbers(model, lambda old: new if next(places) == place else old)

    def loss(new: sympy.Expr) -> float:
        try:
            own = scores(with_value(new))
        except MSSPError:  # It is outside the domain.
            return 1e30 * (1 + abs(float(new - value)))
        return float(own @ own)

    def at(step: float) -> sympy.Expr:
        return sympy.Rational(f"{float(value or 0.1) * math.exp(step):.3g}")

    if loss(value + sympy.Rational(1, 1000)) >= 1e30 and value.is_Integer:
        return with_value(min(_whole_numbers_near(int(value)), key=loss))
    best = minimize_scalar(
        lambda x: loss(at(x)), bounds=(-_REACH, _REACH), options={"xatol": 0.005}
    )
    return with_value(min(at(best.x), sympy.S.Zero, key=loss))


def _whole_numbers_near(value: int) -> Iterator[sympy.Expr]:
    return map(sympy.Integer, {*range(max(value - 3, 1), value + 4), 2 * value, value // 2})


def _means(statistics: OfSpeciesCounts, model: Process) -> Values:
    target, law = statistics.target, enumerated_law(model, statistics.sizes)
    if isinstance(target, Posterior) and law is not None and statistics.law:
        prior = enumerated_law(model_of(target), statistics.sizes) or {}
        weights = {x: p * law.get(x, 0) / prior[x] for x, p in statistics.law.items()}
        law = {labels: weight / sum(weights.values()) for labels, weight in weights.items()}
    return statistics.means_under(model, law)


def _named(model: Process, changed: Process, value: sympy.Expr) -> str:
    """Return words for the changed model: by the parameter's name, if it is in the catalogue."""
    given, shown = dict(model.assigned), f"{float(value):.3g}"
    for entry, name in itertools.product(CATALOGUE.values(), given):
        with contextlib.suppress(MSSPError):
            if type(entry.process) is type(model) and (
                entry.process.with_parameters(given | {name: value}) == changed
            ):
                return f"{name} = {shown}"
    return re.sub(rf"(?<![\w/]){value}(?![\w/])", shown, repr(changed))
