"""The one test of a conditional: the joint law, divided by it, is free of what it is the law of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy
from flint import arb

from exact_mssp.arithmetic.precision import working_precision
from exact_mssp.arithmetic.rounding import rounded
from exact_mssp.checking.stages import NoCaseError
from exact_mssp.checking.verdict import Verdict
from exact_mssp.statements.joint.cases import JointCase, JointCases
from exact_mssp.statements.joint.conditional import STICKS, ChanceOfTheLabels, Conditional, Density
from exact_mssp.statements.joint.evaluation import LazyPoint, NoValueError
from exact_mssp.statements.joint.states import COUNTS, TABLES
from exact_mssp.statements.joint.weights import PitmanYor

_DIGITS, _BITS, _SHOWN_DIGITS = 30, 256, 6
_VALUES_OF_A_VARIABLE, _MOST_POINTS_TRIED = 3, 20


class _Value(NamedTuple):
    truth: arb
    stated: arb
    case: JointCase
    point: LazyPoint


def judge_conditional(conditional: Conditional) -> Verdict:
    """Return the verdict on a conditional law, by comparing it with the joint law.

    Each case is tried at a point of its own, in balls that enclose both sides.
    """
    test, count, largest = _Test(conditional), 0, 0
    with working_precision(_BITS):
        for values in test.comparisons():
            if refutation := next(filter(None, (test.failure(values[0], x) for x in values)), None):
                return refutation[0]
            count += len(values) > conditional.is_proportional
            largest = max(largest, values[0].case.states[0].entry(COUNTS, [None, None]) or 0)
    if not count:
        raise NoCaseError("it has no value in any case, or says nothing of more than one outcome")
    relation = "proportional" if conditional.is_proportional else "equal"
    sizes = f" of up to {largest} observations" * bool(largest)
    reason = f"{relation} to the joint law's, to {_DIGITS} digits, at {count} sample points{sizes}"
    return Verdict("agrees", "; ".join(filter(None, [reason, conditional.caveat])))


class _Test:
    def __init__(self, conditional: Conditional) -> None:
        self._conditional, self._cases = conditional, JointCases(conditional)

    def comparisons(self) -> Iterator[list[_Value]]:
        """Yield values that differ only in what the conditional is the law of."""
        conditional, seed = self._conditional, 0
        for cases in self._cases.samples():
            is_of_labels = isinstance(conditional.truth, ChanceOfTheLabels)
            for together in [cases] if is_of_labels else ([case] for case in cases):
                seed += 1
                point = self._a_point(together[0], seed) if together else None
                trials = (
                    (x for case in together for x in self._trials(case, point)) if point else ()
                )
                if values := [x for x in (self._value(*trial) for trial in trials) if x]:
                    yield values

    def _a_point(self, case: JointCase, seed: int) -> LazyPoint | None:
        points = (LazyPoint(seed * _MOST_POINTS_TRIED + i) for i in range(_MOST_POINTS_TRIED))
        return next((point for point in points if self._is_in_the_domain(case, point)), None)

    def _is_in_the_domain(self, case: JointCase, point: LazyPoint) -> bool:
        law, place = self._conditional.law, self._cases.place(case.states[0], point)
        levels = [x for x in (law.top, law.groups) if isinstance(x, PitmanYor)]
        gaps = [x for own in levels for x in (1 - own.discount, own.concentration + own.discount)]
        others = {*self._conditional.indices}
        ranges = [x for x in self._conditional.conditions if not x.free_symbols & others]
        try:
            is_in_range = all(place.holds(x, {}) for x in ranges)
        except NoValueError:
            return False
        return is_in_range and all(place.value(gap, {}) > 0 for gap in gaps)

    def _trials(self, case: JointCase, point: LazyPoint) -> Iterator[tuple[JointCase, LazyPoint]]:
        conditional = self._conditional
        if (outcome := conditional.outcome) is not None:
            last = self._cases.place(case.states[0], point).whole(
                conditional.indices[outcome], case.indices
            )
            for number in range(1, last + 1):
                yield case._replace(indices={**case.indices, outcome: number}), point
        elif isinstance(conditional.truth, Density):
            keys = self._cases.keys_of_the_variable(case)
            for turn in range(1, _VALUES_OF_A_VARIABLE + 1):
                other = LazyPoint(-point.seed * turn - turn)
                place = self._cases.place(case.states[0], other)
                if keys[0][0] == STICKS:
                    own = {key: other.value(key, "unit") for key in keys}
                else:
                    place.value(conditional.truth.variable, case.indices)
                    own = {key: other.values[key] for key in keys}
                if self._is_in_the_domain(case, moved := LazyPoint(point.seed, own)):
                    yield case, moved
        else:
            yield case, point

    def _value(self, case: JointCase, point: LazyPoint) -> _Value | None:
        """Return both sides' values, or None where the conditional does not apply or has none."""
        place = self._cases.place(case.states[0], point)
        try:
            if not all(place.holds(x, case.indices) for x in self._conditional.conditions):
                return None
            truth, stated = self._cases.values(case, point)
        except NoValueError:
            return None
        is_defined = truth.is_finite() and stated.is_finite()
        is_idle = self._conditional.is_proportional and truth.contains(0) and stated.contains(0)
        return _Value(truth, stated, case, point) if is_defined and not is_idle else None

    def failure(self, first: _Value, value: _Value) -> Sequence[Verdict]:
        """Return the refutation, if the value gives one. A ratio is taken to the first value."""
        truth, stated, what = value.truth, value.stated, "the formula is wrong"
        if self._conditional.is_proportional:
            if (truth * first.stated).overlaps(stated * first.truth):
                return ()
            if first.truth.contains(0) or first.stated.contains(0):
                first, value = value, first
            truth, stated = value.truth / first.truth, value.stated / first.stated
            what = f"its ratio to its value {self._difference(first, value)} is wrong"
        elif truth.overlaps(stated):
            return ()
        about = what + self._state_of(value.case)
        shown = [_shown(stated), _shown(truth)]
        return [Verdict("refuted", about, None, self._witness(value), *shown)]

    def _state_of(self, case: JointCase) -> str:
        conditional = self._conditional
        names = [x for x in (COUNTS, TABLES) if conditional.visible(x)]
        rows = {x: ";".join(",".join(map(str, y)) for y in case.states[0].array(x)) for x in names}
        return " and".join(f" for {name} {text}" for name, text in rows.items())

    def _difference(self, first: _Value, value: _Value) -> str:
        own, other = self._witness(first), self._witness(value)
        changed = ", ".join(f"{x} = {y}" for x, y in own.items() if other.get(x, y) != y)
        return f"at {changed}" if changed else self._state_of(first.case).strip()

    def _witness(self, value: _Value) -> dict[str, sympy.Expr]:
        found = {x.name: sympy.Integer(number) for x, number in value.case.indices.items()}
        for (name, *indices), number in sorted(value.point.values.items(), key=str):
            if name == STICKS:
                level, species = indices
                name, indices = f"stick {species}" + f" of group {level}" * bool(level), []
            subscript = ",".join(map(str, indices))
            found[f"{name}_{subscript}" if indices else name] = sympy.Rational(number.p, number.q)
        return found


def _shown(value: arb) -> sympy.Expr:
    if not value.is_finite():
        return sympy.nan
    return sympy.S.Zero if value.contains(0) else rounded(value, _SHOWN_DIGITS)
