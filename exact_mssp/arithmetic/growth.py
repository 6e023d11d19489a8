"""Rigorous bounds on a formula near a corner, where it may vanish or grow without limit.

Each variable y runs over (0, end], and v = end / y is at least 1. A bound is a number times
powers of the v's. Such bounds give the sign of a formula there, and the tail of its integral.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import sympy
from flint import arb, fmpq

from exact_mssp.arithmetic.functions import FUNCTIONS
from exact_mssp.arithmetic.precision import working_precision

# log v <= v^p / p, for any p > 0.
_POWER_ABOVE_LOG = fmpq(1, 4096)
_LARGEST_POWER = 2**60
_MOST_DERIVATIVES, _MOST_BOXES = 3, 300
# It encloses a formula, at the balls given for any variables in it.
Constant = Callable[..., arb]


class Share(sympy.Function):
    """Stands for some unknown function of its argument, with values in [0, 1]."""


@functools.lru_cache(maxsize=256)
def majorant(formula: sympy.Expr, variables: tuple[sympy.Symbol, ...]) -> sympy.Expr:
    """Return the formula with each special function as an unknown share of a simpler bound."""
    bounded = formula.replace(
        lambda part: hasattr(part, "majorant") and part.has(*variables),
        lambda part: Share(part) * part.majorant(),
    )
    # Exponentials that offset each other have no bound apart.
    exponential, rest = sympy.sift(sympy.Mul.make_args(bounded), _is_exponential, binary=True)
    return sympy.Mul(*rest) * sympy.exp(sympy.Add(*(factor.exp for factor in exponential)))


def _is_exponential(factor: sympy.Expr) -> bool:
    return isinstance(factor, sympy.exp)


class Bound(NamedTuple):
    """A `Bound` is the number `size` times a power of each v = end / y."""

    size: arb
    powers: tuple[fmpq, ...]

    def times(self, other: Bound) -> Bound:
        return Bound(self.size * other.size, tuple(map(fmpq.__add__, self.powers, other.powers)))

    def raised(self, least: fmpq, most: fmpq, pick: Callable[..., arb | fmpq]) -> Bound:
        """Return the bound raised to an exponent between these two. `pick` is min or max."""
        sizes = [self.size**exponent if exponent else arb(1) for exponent in (least, most)]
        size = pick(size.upper() if pick is max else size.lower() for size in sizes)
        return Bound(size, tuple(pick(p * least, p * most) for p in self.powers))

    def grows_as_fast_as(self, other: Bound) -> bool:
        return all(p >= q for p, q in zip(self.powers, other.powers))

    @property
    def never_rises(self) -> bool:
        return all(p <= 0 for p in self.powers)

    @property
    def never_falls(self) -> bool:
        return all(p >= 0 for p in self.powers)


class Growth(NamedTuple):
    """Holds what is known of the sign and the size of a formula f near a corner.

    low <= |f| <= high, where those are known. `sign` is 1 if f >= 0, -1 if f <= 0, or else 0.
    """

    sign: int = 0
    low: Bound | None = None
    high: Bound | None = None

    def times(self, other: Growth) -> Growth:
        low = self.low and other.low and self.low.times(other.low)
        high = self.high and other.high and self.high.times(other.high)
        return Growth(self.sign * other.sign, low, high)

    def inverse(self) -> Growth:
        low, high = (
            Bound(1 / bound.size, tuple(-p for p in bound.powers))
            if bound and bound.size > 0
            else None
            for bound in (self.high, self.low)
        )
        return Growth(self.sign, low, high)

    def range(self) -> tuple[arb, arb] | None:
        """Return bounds on the formula's least and greatest value, if it is bounded."""
        if not self.high or not self.high.never_rises:
            return None
        most = self.high.size.upper()
        least = self.low.size.lower() if self.low and self.low.never_falls else arb(0)
        return {1: (least, most), -1: (-most, -least), 0: (-most, most)}[self.sign]


def _as_fraction(number: arb) -> fmpq:
    """Return a fraction just below a number of moderate size."""
    with working_precision(200):
        return fmpq((number * 2**80).lower().floor().unique_fmpz(), 2**80)


class Corner:
    """Bounds formulas on the region in which each variable runs over (0, end].

    `ends` has each variable's end. `constant` encloses a formula that has none of the variables.
    Exponential decay is bounded by a power that is at least `steepness`.
    """

    def __init__(
        self,
        ends: Mapping[sympy.Symbol, arb],
        constant: Constant,
        steepness: int = 1,
    ) -> None:
        self._ends, self._constant, self._steepness = ends, constant, steepness
        self._flat = (fmpq(0),) * len(ends)
        self._known: dict[sympy.Expr, Growth] = {}
        self._derivatives = 0

    def integral_bound(self, formula: sympy.Expr) -> arb:
        """Return a bound on the integral of |formula| over the corner, or infinity."""
        high = self.growth(formula).high
        if not high or any(p >= 1 for p in high.powers):
            return arb.pos_inf()
        widths = (end / (1 - p) for end, p in zip(self._ends.values(), high.powers))
        return math.prod(widths, start=high.size).upper()

    def diverges(self, formula: sympy.Expr) -> bool:
        sign, low, _ = self.growth(formula)
        return bool(sign and low and low.size > 0 and any(p >= 1 for p in low.powers))

    def growth(self, formula: sympy.Expr) -> Growth:
        if formula not in self._known:
            found = self._of_parts(formula)
            is_compound = formula.has(*self._ends) and not formula.is_Mul and not formula.is_Pow
            if found.low is None and is_compound and found.range():
                found = self._from_derivative(formula) or self._by_bisection(formula) or found
            self._known[formula] = found
        return self._known[formula]

    def _between(self, least: arb, most: arb) -> Growth:
        least, most = least.lower(), most.upper()
        if not (least.is_finite() and most.is_finite()):
            return Growth()
        sign = 1 if least >= 0 else -1 if most <= 0 else 0
        nearest, farthest = sorted((abs(least), abs(most)))
        low = Bound(nearest, self._flat) if sign and nearest > 0 else None
        return Growth(sign, low, Bound(farthest, self._flat))

    def _of_parts(self, formula: sympy.Expr) -> Growth:
        if formula in self._ends:
            bound = Bound(self._ends[formula], tuple(fmpq(-(y == formula)) for y in self._ends))
            return Growth(1, bound, bound)
        if formula.free_symbols.isdisjoint(self._ends):
            value = self._constant(formula)
            return self._between(value, value)
        if isinstance(formula, Share):
            return self._between(arb(0), arb(1))
        if formula.is_Add:
            return self._sum([*map(self.growth, formula.args)])
        if formula.is_Mul:
            return functools.reduce(Growth.times, map(self.growth, formula.args))
        if formula.is_Pow:
            return self._power(*formula.args)
        if isinstance(formula, sympy.exp):
            return self._exp(formula.exp)
        if isinstance(formula, sympy.log):
            return self._log(self.growth(formula.args[0]))
        if isinstance(formula, sympy.Abs):
            return self.growth(formula.args[0])._replace(sign=1)
        if isinstance(formula, (sympy.sin, sympy.cos, sympy.erf, sympy.erfc, sympy.atan)):
            return self._of_bounded(formula) or self._between(arb(-2), arb(2))
        return self._of_bounded(formula) or Growth()

    def _of_bounded(self, call: sympy.Expr) -> Growth | None:
        if call.func not in FUNCTIONS:
            return None
        ranges = [self.growth(argument).range() for argument in call.args]
        if not all(ranges):
            return None
        value = FUNCTIONS[call.func](*(arb.union(*ends) for ends in ranges if ends))
        return self._between(value, value)

    def _sum(self, terms: list[Growth]) -> Growth:
        for sign in (1, -1):
            alike = [term for term in terms if term.sign == sign]
            against = [term.high for term in terms if term.sign != sign]
            lows = [term.low for term in alike if term.low]
            if lows and not against and not any(_leads(low, lows) for low in lows):
                # No term leads, as in y_1 + y_2, so take their geometric mean.
                share = fmpq(1, len(lows))
                mean = functools.reduce(Bound.times, lows).raised(share, share, min)
                return Growth(sign, mean, _total(alike))
            for lead in sorted(
                lows, key=lambda low: (low.never_falls, sum(low.powers)), reverse=True
            ):
                if all(other and lead.grows_as_fast_as(other) for other in against):
                    size = sum(low.size for low in lows if low.grows_as_fast_as(lead))
                    size -= sum(other.size for other in against if other)
                    if size > 0:
                        return Growth(sign, Bound(size, lead.powers), _total(alike))
            if not against:
                return Growth(sign, None, _total(alike))
        return Growth(0, None, _total(terms))

    def _power(self, base: sympy.Expr, exponent: sympy.Expr) -> Growth:
        below = self.growth(base)
        if exponent.is_Rational:
            least = most = fmpq(exponent.p, exponent.q)
        elif (ends := self.growth(exponent).range()) and max(map(abs, ends)) < _LARGEST_POWER:
            least, most = _as_fraction(ends[0]), -_as_fraction(-ends[1])
        else:
            return self._exp_of(self.growth(exponent).times(self._log(below)))
        result = self._between(arb(1), arb(1))
        for part, first, last in [(below, least, most), (below.inverse(), -most, -least)]:
            if last > 0:
                first = max(first, fmpq(0))
                low = part.low and part.low.raised(first, last, min)
                high = part.high and part.high.raised(first, last, max)
                result = result.times(Growth(1, low, high))
        if exponent.is_Integer:
            return result._replace(sign=below.sign if exponent % 2 else 1)
        return result if below.sign == 1 else Growth(0, None, result.high)

    def _exp(self, exponent: sympy.Expr) -> Growth:
        terms = sympy.Add.make_args(exponent)
        factor, logarithm = exponent.as_independent(sympy.log, as_Add=False)
        if isinstance(logarithm, sympy.log):
            return self._power(logarithm.args[0], factor)
        if (bell := self._below_tangent(exponent)) is not None:
            return bell
        whole = self.growth(exponent)
        is_one_trend = whole.low and any(whole.low.powers) and len(self._ends) == 1
        if len(terms) > 1 and not whole.range() and not is_one_trend:
            return functools.reduce(Growth.times, map(self._exp, terms))
        return self._exp_of(whole)

    def _below_tangent(self, exponent: sympy.Expr) -> Growth | None:
        """Bound exp of a concave quadratic in log y, as in a log-normal density, by its tangent.

        Return None for any other exponent.
        """
        used = [y for y in self._ends if exponent.has(y)]
        if len(used) != 1 or not exponent.has(sympy.log(used[0])):
            return None
        (y,), log = used, sympy.Dummy()
        quadratic = exponent.xreplace({sympy.log(y): log})
        if quadratic.has(y) or not quadratic.diff(log, 2).is_negative:
            return None
        at_end = {log: self._ends[y].log()}
        top, slope = (self._constant(each, at_end) for each in (quadratic, quadratic.diff(log)))
        powers = tuple(-_as_fraction(slope) if each == y else fmpq(0) for each in self._ends)
        return Growth(1, None, Bound(top.exp().upper(), powers))

    def _exp_of(self, exponent: Growth) -> Growth:
        if ends := exponent.range():
            return self._between(ends[0].exp(), ends[1].exp())
        if not exponent.sign:
            return Growth(1)
        low, least = exponent.low, Bound(arb(1), self._flat)
        if low and low.never_falls and low.size > 0:
            # exp(c V) >= (e c / K)^K V^K for any K > 0; at V = 1 this is sharp for K = c.
            size = low.size.lower().min(_LARGEST_POWER)
            power = max(_as_fraction(size), fmpq(self._steepness))
            factor = (arb.const_e() * size / power) ** power
            least = Bound(factor, tuple(power * p for p in low.powers))
        rising = Growth(1, least, None)
        return rising if exponent.sign == 1 else rising.inverse()

    def _log(self, argument: Growth) -> Growth:
        sign, low, high = argument
        if sign != 1:
            return Growth()
        least, result_sign = arb(0), 0
        if low and low.never_falls and low.size >= 1:
            least, result_sign = low.size.log(), 1
        elif high and high.never_rises and high.size <= 1:
            least, result_sign = -high.size.log(), -1
        most = None
        if low and high and low.size > 0:
            slopes = [max(abs(p), abs(q)) for p, q in zip(low.powers, high.powers)]
            size = abs(low.size.log()).max(abs(high.size.log())) + sum(slopes) / _POWER_ABOVE_LOG
            most = Bound(size, tuple(_POWER_ABOVE_LOG if s else s for s in slopes))
        return Growth(result_sign, Bound(least, self._flat) if least > 0 else None, most)

    def _by_bisection(self, formula: sympy.Expr) -> Growth | None:
        box = {y: arb(0).union(end) for y, end in self._ends.items() if formula.has(y)}
        ends = None if formula.has(Share) else range_of_one_sign(formula, box, self._constant)
        return self._between(*ends) if ends else None

    def _from_derivative(self, formula: sympy.Expr) -> Growth | None:
        """Bound a formula that is 0 at y = 0, such as 1 - exp(-y), through its derivative."""
        if self._derivatives >= _MOST_DERIVATIVES or formula.has(Share):
            return None
        for index, (y, end) in enumerate(self._ends.items()):
            if not formula.has(y) or not _vanishes(formula, y):
                continue
            self._derivatives += 1
            sign, low, high = self.growth(formula.diff(y))
            self._derivatives -= 1
            if high and high.powers[index] < 1 and _integrated(high, index, end).never_rises:
                low = _integrated(low, index, end) if low and sign else None
                return Growth(sign, low, _integrated(high, index, end))
        return None


def range_of_one_sign(
    formula: sympy.Expr, box: dict[sympy.Symbol, arb], constant: Constant
) -> tuple[arb, arb] | None:
    """Return bounds on a formula over a box, if cutting the box up shows that it is never 0."""
    pending, values = [box], []
    for _ in range(_MOST_BOXES):
        box = pending.pop()
        if (value := constant(formula, box)) > 0 or value < 0:
            values.append(value)
        else:
            widest = max(box, key=lambda y: box[y].rad())
            half, middle = box[widest].rad() / 2, box[widest].mid()
            pending += [{**box, widest: arb(middle + shift, half)} for shift in (-half, half)]
        if not pending:
            least, most = min(v.lower() for v in values), max(v.upper() for v in values)
            return (least, most) if least > 0 or most < 0 else None
    return None


@functools.lru_cache(maxsize=1024)
def _vanishes(formula: sympy.Expr, y: sympy.Symbol) -> bool:
    return bool(sympy.expand_log(formula.subs(y, 0)) == 0)


def _leads(low: Bound, lows: list[Bound]) -> bool:
    return low.never_falls or all(map(low.grows_as_fast_as, lows))


def _integrated(bound: Bound, index: int, end: arb) -> Bound:
    powers = tuple(p - 1 if i == index else p for i, p in enumerate(bound.powers))
    return Bound(bound.size * end / (1 - bound.powers[index]), powers)


def _total(terms: list[Growth]) -> Bound | None:
    highs = [term.high for term in terms if term.high]
    if len(highs) < len(terms):
        return None
    powers = tuple(max(each) for each in zip(*(high.powers for high in highs)))
    return Bound(sum(high.size for high in highs), powers)
