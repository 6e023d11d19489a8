"""Prediction of a survival time under a spatial neutral-to-the-right process (Section 2)."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from exact_mssp.arithmetic.enclosure import in_digits
from exact_mssp.arithmetic.field import Field, T
from exact_mssp.arithmetic.rounding import read_digits
from exact_mssp.components.parameters import NON_NEGATIVE, POSITIVE, Parameter
from exact_mssp.errors import InputError
from exact_mssp.ewens.inputs import discount_and_concentration, evaluate_formula
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import is_list
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.running.budget import require
from exact_mssp.stored.frozen import FrozenDict
from exact_mssp.stored.naming import stored


@stored
class Interval(NamedTuple):
    """Holds the chance of a time between `start` and `end`.

    There the time is exponential with this rate, cut to the two ends.
    """

    start: sympy.Expr
    end: sympy.Expr
    mass: sympy.Expr
    rate: sympy.Expr


@stored
@dataclass(frozen=True, repr=False)
class SurvivalPredictive(Displayed):
    """Holds the law of the next survival time.

    `atoms` is {time: mass}; it and `intervals` ascend in time.
    """

    atoms: Mapping[sympy.Expr, sympy.Expr]
    intervals: Sequence[Interval]
    process: Process
    _deaths: Mapping[sympy.Expr, int]
    _digits: int | None

    def survival(self, time: object) -> sympy.Expr:
        """Return P(the next time is over `time`) = exp(-cumulative hazard) x prod (1 - mean jump).

        >>> em.ewens.survival_predictive(em.DP(1), [1]).survival(1)
        exp(-1/3)/3
        """
        time = Parameter.read("the time", time, NON_NEGATIVE).value
        stretches = _stretches(self.process, self._deaths)
        last = next(x for x in reversed(stretches) if _order(x.start, time) <= 0)
        return last.value(last.front, time, self._digits)

    def kaplan_meier(self, time: object) -> sympy.Expr:
        """Return the product of 1 - d_j / r_j up to `time`.

        With no censoring, that is the share of later times.

        >>> em.ewens.survival_predictive(em.DP(1), [1, 1, 3]).kaplan_meier(2)
        1/3
        """
        time = Parameter.read("the time", time, NON_NEGATIVE).value
        later = sum(deaths for own, deaths in self._deaths.items() if _order(own, time) > 0)
        return sympy.Rational(later, sum(self._deaths.values())) if self._deaths else sympy.S.One

    def sheet(self) -> Sheet:
        rows: list[tuple[Any, ...]] = []
        for start, end, mass, rate in self.intervals:
            rows.append((start, end, mass, rate))
            rows += [(end, end, self.atoms[end], "")] if end in self.atoms else []
        return Sheet(("from", "to", "mass", "hazard"), rows)

    def __repr__(self) -> str:
        return f"<SurvivalPredictive from {sum(self._deaths.values())} times>"


class _Stretch(NamedTuple):
    """Holds a stretch of time between two deaths, and the mean jump at its end.

    From `start` to `end`, survival is front x exp(-exposure - rate x (time - start)).
    """

    start: sympy.Expr
    end: sympy.Expr
    rate: sympy.Expr
    front: sympy.Expr
    exposure: sympy.Expr
    jump: sympy.Expr

    def value(self, factor: sympy.Expr, time: sympy.Expr, digits: int | None) -> sympy.Expr:
        decay = sympy.exp(-self.exposure - self.rate * (time - self.start))
        return in_digits(factor * decay, digits)


def _hazard(at_risk: int, s: sympy.Expr, t: sympy.Expr, field: Field[T]) -> T:
    if not at_risk:
        return field.one
    above = field.rising(t + 1, at_risk - 1) * field.number(s * at_risk + t)
    return above / field.rising(2 + t - s, at_risk)


def _mean_jump(deaths: int, later: int, s: sympy.Expr, t: sympy.Expr, field: Field[T]) -> T:
    plain = field.number(deaths - s) / field.number(deaths + later + t + 1 - s)
    if not later:  # The concentration cancels, and it may be 0.
        return plain * (deaths + 1) / deaths
    return plain * field.number(s * later + t * (deaths + 1)) / field.number(s * later + t * deaths)


@functools.lru_cache(maxsize=4)
def _stretches(process: Process, deaths: Mapping[sympy.Expr, int]) -> list[_Stretch]:
    found, at_risk = [], sum(deaths.values())
    start, front, exposure = sympy.S.Zero, sympy.S.One, sympy.S.Zero
    for end, count in [*deaths.items(), (sympy.oo, 0)]:
        rate = evaluate_formula(process, functools.partial(_hazard, at_risk), None)
        at_risk -= count
        jump = functools.partial(_mean_jump, count, at_risk)
        mean = evaluate_formula(process, jump, None) if count else sympy.S.Zero
        found.append(_Stretch(start, end, rate, front, exposure, mean))
        if count:
            start, front, exposure = end, front * (1 - mean), exposure + rate * (end - start)
    return found


def _order(one: sympy.Expr, other: sympy.Expr) -> int:
    if (sign := sympy.sign(one - other)).is_Integer:
        return int(sign)
    raise InputError(f"it is not known which of the times {one} and {other} comes first")


def survival_predictive(
    process: Process, times: Any, *, digits: int | None = None
) -> SurvivalPredictive:
    """Return the law of the next survival time, given these times.

    The prior cumulative hazard is s at time s.

    The Levy density is that of `regenerative_probability`, scaled to a hazard of 1. With r at
    risk the hazard is (t + 1)_(r-1) (s r + t) / (2 + t - s)_r. Where d die and b outlive them, the
    mean jump is (d - s) (s b + t d + t) / ((d + b + t + 1 - s) (s b + t d)) (James, 2006).

    >>> em.ewens.survival_predictive(em.DP(1), [1]).atoms
    {1: 2*exp(-1/3)/3}
    """
    concentration = discount_and_concentration(process)[1]
    Parameter("the concentration of a survival process", concentration, NON_NEGATIVE)
    if not is_list(times):
        raise InputError(f"times is {times!r}, but must be a list of survival times")
    if marked := [time for time in times if isinstance(time, str) and time.strip().endswith("+")]:
        raise InputError(f"the time {marked[0]} is marked as censored, but all must be observed")
    counted = Counter(Parameter.read("a time", time, POSITIVE).value for time in times)
    require(len(counted) * (1000 + counted.total()), f"{len(counted)} distinct survival times")
    deaths = FrozenDict({t: counted[t] for t in sorted(counted, key=functools.cmp_to_key(_order))})
    digits = None if digits is None else read_digits(digits)

    atoms, intervals = {}, []
    for stretch in _stretches(process, deaths):
        start, end, rate, front, _, jump = stretch
        staying = sympy.S.Zero if end is sympy.oo else sympy.exp(-rate * (end - start))
        mass = stretch.value(front * (1 - staying), start, digits)
        intervals.append(Interval(start, end, mass, in_digits(rate, digits)))
        if end in deaths:
            atoms[end] = stretch.value(front * jump, end, digits)
    return SurvivalPredictive(FrozenDict(atoms), tuple(intervals), process, deaths, digits)
