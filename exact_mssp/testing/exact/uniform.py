"""A uniform draw that has no value. It is an interval, which is cut when it is compared."""

from __future__ import annotations

import contextlib
import math
import numbers
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from exact_mssp.errors import NeedsAnAuditError
from exact_mssp.testing.exact.carried import Carried
from exact_mssp.testing.exact.choices import MOST_OPTIONS, RandomChoices, depends_on

# Those of `math` that take a draw.
FUNCTIONS = ("log", "log2", "log10", "log1p", "exp", "sqrt")
AS_A_NUMBER = "a uniform draw that is used as a number"
# A cumulative sum may end this far below 1 by rounding alone.
_ROUNDING = 1e-14
# A piece that is this narrow, beside its place, has lost digits that a check needs.
_NARROW = 1e-6


@dataclass
class _Interval:
    """Holds the range in which a uniform draw is known to lie.

    It has a `value` once the draw has been used as a number, and cannot be cut after that.
    """

    choices: RandomChoices
    low: float = 0.0
    high: float = 1.0
    value: float | None = None

    def is_below(self, point: float) -> bool:
        if self.value is not None:
            raise self.choices.refuse(depends_on(AS_A_NUMBER))
        below, above = point - self.low, self.high - point
        if abs(below) < _NARROW * self.low or abs(above) < _NARROW * self.high:
            self.choices.observed.loses_small_chances = True
        if below <= 0 or above <= _ROUNDING * self.high:
            return below > 0
        if self.choices.choose((below / (below + above), above / (below + above))):
            self.low = point
            return False
        self.high = point
        return True

    def as_a_number(self) -> float:
        if self.value is None:
            self.choices.carry(AS_A_NUMBER)
            self.value = (
                self.low + (self.high - self.low) * self.choices.observed.scattered_uniform()
            )
        return self.value


class _Change(NamedTuple):
    """Holds a monotone function that was applied to the draw, with its inverse."""

    forward: Callable[[float], float]
    inverse: Callable[[float], float]


def _safe_log(x: float) -> float:
    return math.log(x) if x > 0 else -math.inf


def _safe_exp(x: float) -> float:
    return math.exp(x) if x < 709 else math.inf


class UniformDraw:
    """Stands for a uniform draw, or a monotone function of one, whose comparisons are choices.

    NumPy calls `log` and the like by name, as it does for any object.
    """

    def __init__(self, interval: _Interval, changes: Sequence[_Change] = ()) -> None:
        self._interval, self._changes = interval, changes

    @classmethod
    def draw(cls, choices: RandomChoices) -> UniformDraw:
        return cls(_Interval(choices))

    def _carried(self) -> Any:
        return Carried.of(float(self), AS_A_NUMBER, self._interval.choices)

    def _changed(
        self, forward: Callable[[float], float], inverse: Callable[[float], float]
    ) -> UniformDraw:
        return UniformDraw(self._interval, (*self._changes, _Change(forward, inverse)))

    def _ends(self) -> tuple[float, float]:
        """Return the draw's values at the two ends of its interval."""
        first, last = self._interval.low, self._interval.high
        for change in self._changes:
            first, last = change.forward(first), change.forward(last)
        return first, last

    def _is_less(self, bound: float) -> bool:
        first, last = self._ends()
        if not min(first, last) < bound < max(first, last):
            is_at_an_end = any(end and math.isclose(bound, end) for end in (first, last))
            self._interval.choices.observed.loses_small_chances |= is_at_an_end
            return bound >= max(first, last)
        for change in reversed(self._changes):
            bound = change.inverse(bound)
        return self._interval.is_below(bound) == (first < last)

    def _bound(self, other: Any) -> float | None:
        """Return the number that the draw is compared with, or None if `other` is no number.

        NumPy's searchsorted compares a key with itself. The bound is then NaN, so that the draw is
        neither less nor more.
        """
        if other is self:
            return math.nan
        if isinstance(other, (UniformDraw, Carried)):
            draw = getattr(other, "draw", None)
            draw = draw if isinstance(draw, str) else "two uniform draws, as in the Gumbel trick"
            raise self._interval.choices.refuse(depends_on(draw))
        return self._number(other)

    def _number(self, other: Any) -> float | None:
        if (number := _number(other)) is not None:
            self._interval.choices.observed.note_the_precision(number)
        return number

    def __lt__(self, other: Any) -> Any:
        bound = self._bound(other)
        return NotImplemented if bound is None else self._is_less(bound)

    def __gt__(self, other: Any) -> Any:
        bound = self._bound(other)
        if bound is None:
            return NotImplemented
        return not math.isnan(bound) and not self._is_less(bound)

    __le__, __ge__ = __lt__, __gt__

    def __add__(self, other: Any) -> Any:
        if isinstance(other, (UniformDraw, Carried)):
            return self._carried() + float(other)
        if (shift := self._number(other)) is None:
            return NotImplemented
        if not math.isfinite(shift):
            return shift
        return self._changed(lambda x: x + shift, lambda x: x - shift)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, (UniformDraw, Carried)):
            return self._carried() * float(other)
        if (scale := self._number(other)) is None:
            return NotImplemented
        if scale == 0 or not math.isfinite(scale):
            return scale if self > 0 else -scale
        return self._changed(lambda x: x * scale, lambda x: x / scale)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * (1 / other)

    def __rtruediv__(self, other: Any) -> Any:
        return other * (self**-1 if self > 0 else -((-self) ** -1))

    def __pow__(self, other: Any) -> Any:
        return (self.log() * other).exp()

    def log(self, base: float = math.e) -> Any:
        if self < 0:
            raise ValueError("math domain error")
        return self._changed(_safe_log, _safe_exp) / math.log(base)

    def log2(self) -> Any:
        return self.log(2)

    def log10(self) -> Any:
        return self.log(10)

    def log1p(self) -> Any:
        return (self + 1).log()

    def exp(self) -> UniformDraw:
        return self._changed(_safe_exp, _safe_log)

    def sqrt(self) -> Any:
        return self**0.5

    def __floor__(self) -> int:
        least, most = sorted(self._ends())
        if not most - least < MOST_OPTIONS:
            return math.floor(float(self))
        return next(n for n in range(math.floor(least), math.ceil(most) + 1) if self < n + 1)

    def __floordiv__(self, other: Any) -> int:
        return math.floor(self / other)

    def __round__(self) -> int:
        return math.floor(self + 0.5)

    def __ceil__(self) -> int:
        return math.floor(self) + 1

    def __int__(self) -> int:
        return math.floor(self) if self > 0 else math.ceil(self)

    __trunc__ = __int__

    def __float__(self) -> float:
        value = self._interval.as_a_number()
        for change in self._changes:
            value = change.forward(value)
        return value

    def __repr__(self) -> str:
        return "a uniform draw"

    def __format__(self, specification: str) -> str:
        return repr(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return float, (float(self),)


def _number(other: Any) -> float | None:
    """Return a number as a float, or None for an array, which NumPy takes entry by entry."""
    is_one = isinstance(other, (numbers.Number, UniformDraw)) or getattr(other, "ndim", None) == 0
    return float(other) if is_one or hasattr(other, "evalf") else None


@contextlib.contextmanager
def other_uses_explained() -> Iterator[None]:
    """Turn the `TypeError` of any other operation on a draw into a request for an audit.

    Python and NumPy refuse such an operation in words that name no remedy.
    """
    try:
        yield
    except TypeError as error:
        if UniformDraw.__name__ not in str(error) and "safely coerced" not in str(error):
            raise
        raise NeedsAnAuditError(
            f"a uniform draw is used as a number, in a way that cannot be followed ({error})"
        ) from error
