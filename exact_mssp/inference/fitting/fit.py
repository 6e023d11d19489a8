"""The fitted process, or the reason that there is none."""

import contextlib
import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy
from flint import arb

from exact_mssp.arithmetic.enclosure import enclose
from exact_mssp.arithmetic.rounding import TooWideError, read_digits, refine, rounded
from exact_mssp.errors import InputError, MSSPError, NoMaximumError, PrecisionError
from exact_mssp.inference.fitting.coordinates import U
from exact_mssp.inference.fitting.exact_values import exact_values, unfolded
from exact_mssp.inference.fitting.likelihood import Likelihood, SearchPoint
from exact_mssp.inference.fitting.proof import Maximum, curvature, proved_maximum
from exact_mssp.inference.fitting.search import LARGEST_INTEGER, MaximumSearch, neighbours
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import as_rows, read_partition
from exact_mssp.printing.expressions import to_text
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.quantities.prediction import as_model_reads, reading_note
from exact_mssp.running.budget import within_budget
from exact_mssp.solving.evaluation import check_groups, refusing_opaque
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import public

# A search that ends this near to an end of a domain, with no maximum there, was running off.
_NEAR = 1e-4
_FLAT = 1e-5
# Balls cannot show that two log likelihoods are equal, only that they are as close as this.
_TIE = 1e-60


@public
@dataclass(frozen=True)
class Fit(Value, Displayed):
    """Holds the `values` that maximise the likelihood, its log there, and the fitted `process`.

    `boundary` names the parameters that are at an end of their domain. `note` says so, and says
    if the groups were read apart.
    """

    values: Mapping[str, sympy.Expr]
    log_likelihood: sympy.Float
    process: Process
    boundary: tuple[str, ...] = ()
    note: str = ""

    def sheet(self) -> Sheet:
        notes = [("log likelihood", self.log_likelihood)]
        if self.note:
            notes.append(("note", self.note))
        return Sheet(("parameter", "value"), [*self.values.items()], notes)


def fit(model: Process, counts: Any, digits: int) -> Fit:
    (columns, sizes), digits = read_partition(counts), read_digits(digits)
    check_groups(model, len(sizes))
    if not columns:
        raise InputError("there are no observations to fit the model to")
    likelihood = Likelihood(model, as_model_reads(model, columns), sizes, digits)

    def compute() -> Fit:
        search = MaximumSearch(likelihood)
        point = search.highest()
        if max(point.integers, default=0) >= LARGEST_INTEGER:
            raise _why_not(likelihood, search, point)
        rivals = [search.climb(other).point for other in neighbours(point)]
        try:
            return refine(lambda: _proved(likelihood, point, rivals), max(digits, 15), doublings=4)
        except PrecisionError as error:
            for level, start in unfolded(likelihood, point):
                with contextlib.suppress(PrecisionError):
                    prove = functools.partial(_proved, level, start, rivals=[])
                    return refine(prove, max(digits, 15), doublings=2)
            raise _why_not(likelihood, search, point, str(error)) from None

    with refusing_opaque(model):
        return within_budget("the fit", compute)


def _proved(likelihood: Likelihood, point: SearchPoint, rivals: list[SearchPoint]) -> Fit:
    if (maximum := proved_maximum(likelihood, point)) is None:
        raise PrecisionError("the likelihood is not concave where the search ended")
    at_least = set()
    for rival in rivals:
        (moved,) = (
            c for c, a, b in zip(likelihood.integers, point.integers, rival.integers) if a != b
        )
        if likelihood.log(rival) is None:
            at_least.add(moved.symbol)
        elif (other := proved_maximum(likelihood, rival)) is None:
            raise PrecisionError(f"there is no maximum to compare at the next {moved.symbol}")
        elif other.log_likelihood.overlaps(maximum.log_likelihood):
            if not (other.log_likelihood - maximum.log_likelihood).rad() < _TIE:
                raise TooWideError
            raise NoMaximumError(
                f"there is no single maximum: two values of {moved.symbol} fit equally well; "
                "give it a value"
            )
        elif not other.log_likelihood < maximum.log_likelihood:
            raise PrecisionError(f"the likelihood is higher at the next {moved.symbol}")
    return _read_out(likelihood, maximum, at_least)


def _read_out(likelihood: Likelihood, maximum: Maximum, boundary: set[sympy.Symbol]) -> Fit:
    model, point, digits = likelihood.model, maximum.point, likelihood.digits
    balls = likelihood.values(SearchPoint(point.integers, [*map(arb, point.reals)]))
    found = {c.symbol: sympy.Integer(n) for c, n in zip(likelihood.integers, point.integers)}
    for coordinate, u in zip(likelihood.reals, point.reals):
        if isinstance(u, int):
            found[coordinate.symbol] = coordinate.formula.subs(U, u)
            boundary.add(coordinate.symbol)
    inside = {c.symbol: balls[c.symbol] for c in likelihood.reals if c.symbol not in found}
    ends_at = {c.symbol: c.unfolded_at for c in likelihood.reals if c.unfolded_at is not None}
    zeros = {x: sympy.S.Zero for x, ball in inside.items() if ball.contains(0)}
    exact = exact_values(likelihood, zeros | ends_at, inside, found)
    if not ends_at.keys() <= exact.keys():
        raise PrecisionError("the maximum was not shown to be at the end of the domain")
    boundary |= {*ends_at}
    found |= {x: exact[x] if x in exact else rounded(ball, digits) for x, ball in inside.items()}
    symbols = model.symbols(len(likelihood.sizes))
    values = {symbol.name: found[symbol] for symbol in symbols}
    ends = tuple(symbol.name for symbol in symbols if symbol in boundary)
    at_ends = ", ".join(f"{name} = {values[name]}" for name in ends)
    notes = [reading_note(model, likelihood.sizes)]
    if ends:
        notes.insert(0, f"the maximum is on the boundary, at {at_ends}")
    process = with_rounded_values(model, values, digits)
    # Balls cannot show that the counts are certain, but exact values can.
    is_certain = (
        maximum.log_likelihood.contains(0)
        and all(value.is_Rational for value in values.values())
        and process.peppf(as_rows(likelihood.columns, len(likelihood.sizes))) == 1
    )
    log_likelihood = rounded(arb(0) if is_certain else maximum.log_likelihood, digits)
    return Fit(values, log_likelihood, process, ends, "; ".join(filter(None, notes)))


def with_rounded_values(model: Process, values: Mapping[str, sympy.Expr], digits: int) -> Process:
    """Return the process with the values as they print.

    Rounding can take a value out of its domain, which raises `PrecisionError`.
    """
    try:
        return model.with_parameters({name: to_text(value) for name, value in values.items()})
    except InputError as error:
        raise PrecisionError(
            f"rounded to {digits} digit(s), {error}; ask for more digits"
        ) from None


def _why_not(
    likelihood: Likelihood, search: MaximumSearch, summit: SearchPoint, reason: str = ""
) -> MSSPError:
    point = SearchPoint(summit.integers, [*map(arb, summit.reals)])
    columns, cause = likelihood.columns, ""
    if len(columns) == 1:
        cause = "only one species was seen, so "
    elif len(columns) == sum(likelihood.sizes):
        cause = "every species was seen just once, so "
    near_ends = refine(lambda: _limits(likelihood, point), 15)
    # A large value may be a peak, so the likelihood must also stay as high beside it.
    peaks = {
        c.symbol
        for i, c in enumerate(likelihood.reals)
        if c.symbol in near_ends and not search.stays_level(summit, i)
    }
    if limits := [f"{x} tends to {end}" for x, end in near_ends.items() if x not in peaks]:
        return NoMaximumError(
            f"no maximum was found: {cause}the likelihood keeps rising as {' and '.join(limits)}"
        )
    if ridge := refine(lambda: _ridge(likelihood, point), 15, doublings=4):
        moving = [i for i, c in enumerate(likelihood.reals) if c.symbol.name in ridge]
        if not any(search.stays_level(summit, index) for index in moving):
            return PrecisionError(
                "a maximum could not be proved: the likelihood has a peak that is too flat in "
                f"{', '.join(ridge)}; give {'it' if len(ridge) == 1 else 'some of them'} a value"
            )
        return NoMaximumError(
            f"there is no single maximum: {cause}the likelihood is level along a ridge in "
            f"{', '.join(ridge)}; give {'it' if len(ridge) == 1 else 'some of them'} a value"
        )
    return PrecisionError(f"a maximum could not be proved: {reason}")


def _limits(likelihood: Likelihood, point: SearchPoint) -> dict[sympy.Symbol, str]:
    """Return each parameter that is close to an end which its domain leaves out, with that end."""
    values, limits = likelihood.values(point), {}
    for coordinate in (*likelihood.integers, *likelihood.reals):
        domain, value = coordinate.domain, values[coordinate.symbol]
        ends = [(domain.lower, domain.includes_lower), (domain.upper, domain.includes_upper)]
        for end in (end for end, is_included in ends if not is_included):
            if not end.is_infinite:
                if abs(value - enclose(end, dict(values))) < _NEAR:
                    limits[coordinate.symbol] = to_text(end)
            elif value * int(sympy.sign(end)) > 1 / _NEAR:
                limits[coordinate.symbol] = "minus infinity" if end < 0 else "infinity"
    return limits


def _ridge(likelihood: Likelihood, point: SearchPoint) -> list[str]:
    """Return the parameters that move in the directions in which the likelihood hardly bends."""
    import numpy

    if not point.reals:
        return []
    matrix = curvature(likelihood.jet(point), len(point.reals))
    if not all(x.rad() < _FLAT / 100 for row in matrix for x in row):
        raise TooWideError
    bends, directions = numpy.linalg.eigh(numpy.array(matrix, dtype=float))
    level = directions[:, abs(bends) < _FLAT * max(1, *bends)]
    return [c.symbol.name for c, moves in zip(likelihood.reals, level) if any(abs(moves) > 0.01)]
