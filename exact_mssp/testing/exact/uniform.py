"""A uniform draw that has no value. It is an interval, which is cut when it is compared."""

from __future__ import annotations

import contextlib
import functools
import math
import numbers
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from exact_mssp.errors import InputError
from exact_mssp.partitions.branches import Choose

USE_AN_AUDIT = "em.testing.audit takes such a sampler"
_USED_AS_A_NUMBER = (
    "a uniform draw is used as a number. An exact check lets it be scaled, shifted, logged and "
    f"compared, and no more. If it makes a continuous value, {USE_AN_AUDIT}"
)
MOST_OPTIONS = 5000
# A cumulative sum may end this far below 1 by rounding alone.
_ROUNDING = 1e-14
_FUNCTIONS = ("log", "log2", "log10", "log1p", "exp", "sqrt")
_log, _exp = math.log, math.exp


@dataclass
class _Interval:
    choose: Choose
    low: float = 0.0
    high: float = 1.0

    def is_below(self, point: float) -> bool:
        below, above = point - self.low, self.high - point
        if below <= 0 or above <= _ROUNDING * self.high:
            return below > 0
        if self.choose((below / (below + above), above / (below + above))):
            self.low = point
            return False
        self.high = point
        return True


class _Change(NamedTuple):
    """A monotone function that was applied to the draw."""

    forward: Callable[[float], float]
    inverse: Callable[[float], float]


def _safe_log(x: float) -> float:
    return _log(x) if x > 0 else -math.inf


def _safe_exp(x: float) -> float:
    return _exp(x) if x < 709 else math.inf


class Uniform:
    """NumPy calls `log` and the like by name, as it does for any object."""

    def __init__(self, interval: _Interval, changes: Sequence[_Change] = ()) -> None:
        self._interval, self._changes = interval, changes

    @classmethod
    def draw(cls, choose: Choose) -> Uniform:
        return cls(_Interval(choose))

    def _changed(self, forward: Any, inverse: Any) -> Uniform:
        return Uniform(self._interval, (*self._changes, _Change(forward, inverse)))

    def _ends(self) -> tuple[float, float]:
        """Its values at the two ends of the interval."""
        first, last = self._interval.low, self._interval.high
        for change in self._changes:
            first, last = change.forward(first), change.forward(last)
        return first, last

    def _is_less(self, bound: float) -> bool:
        first, last = self._ends()
        if not min(first, last) < bound < max(first, last):
            return bound >= max(first, last)
        for change in reversed(self._changes):
            bound = change.inverse(bound)
        return self._interval.is_below(bound) == (first < last)

    def _bound(self, other: Any) -> float | None:
        """NumPy's searchsorted compares a key with itself, and it is then neither less nor more."""
        return math.nan if other is self else _number(other)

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
        if (shift := _number(other)) is None:
            return NotImplemented
        if not math.isfinite(shift):
            return shift
        return self._changed(lambda x: x + shift, lambda x: x - shift)

    def __mul__(self, other: Any) -> Any:
        if (scale := _number(other)) is None:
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
        return self._changed(_safe_log, _safe_exp) / _log(base)

    def log2(self) -> Any:
        return self.log(2)

    def log10(self) -> Any:
        return self.log(10)

    def log1p(self) -> Any:
        return (self + 1).log()

    def exp(self) -> Any:
        return self._changed(_safe_exp, _safe_log)

    def sqrt(self) -> Any:
        return self**0.5

    def __floor__(self) -> int:
        least, most = sorted(self._ends())
        if not most - least < MOST_OPTIONS:
            raise InputError(f"a uniform draw is rounded to too many values; {USE_AN_AUDIT}")
        return next(n for n in range(math.floor(least), math.ceil(most) + 1) if self < n + 1)

    def __floordiv__(self, other: Any) -> Any:
        return math.floor(self / other)

    def __round__(self) -> Any:
        return math.floor(self + 0.5)

    def __ceil__(self) -> int:
        return math.floor(self) + 1

    def __int__(self) -> int:
        return math.floor(self) if self > 0 else math.ceil(self)

    __trunc__ = __int__

    def __float__(self) -> NoReturn:
        raise InputError(_USED_AS_A_NUMBER)

    def __reduce__(self) -> NoReturn:
        raise InputError(
            f"a uniform draw is kept in the state, so that is continuous; {USE_AN_AUDIT}"
        )


def _number(other: Any) -> float | None:
    """None for an array, which NumPy then takes entry by entry."""
    if isinstance(other, Uniform):
        raise InputError(
            "two uniform draws are combined, as in the Gumbel trick, which no exact check can "
            f"follow; draw the outcome with rng.choice, or else {USE_AN_AUDIT}"
        )
    is_one = isinstance(other, numbers.Number) or getattr(other, "ndim", None) == 0
    return float(other) if is_one or hasattr(other, "evalf") else None


@contextlib.contextmanager
def other_uses_explained() -> Iterator[None]:
    """Python and NumPy refuse any other operation on a draw, in words that name no remedy."""
    try:
        yield
    except TypeError as error:
        if Uniform.__name__ not in str(error) and "safely coerced" not in str(error):
            raise
        raise InputError(f"{_USED_AS_A_NUMBER} ({error})") from error


@contextlib.contextmanager
def logarithms_of_draws(functions: Sequence[Any]) -> Iterator[None]:
    """Lets `math.log` and the like take a draw, also where the functions' modules import them."""

    def widened(name: str, usual: Any) -> Any:
        return lambda x, *base: getattr(x, name)(*base) if type(x) is Uniform else usual(x, *base)

    usual = {id(getattr(math, name)): widened(name, getattr(math, name)) for name in _FUNCTIONS}
    inner = (each.func if isinstance(each, functools.partial) else each for each in functions)
    with contextlib.ExitStack() as stack:
        for names in (*(getattr(each, "__globals__", {}) for each in inner), vars(math)):
            for name, value in [*names.items()]:
                if id(value) in usual and names is not globals():
                    stack.callback(names.__setitem__, name, value)
                    names[name] = usual[id(value)]
        yield
