"""The law of a user's function of the counts, given the value of another."""

import contextlib
import numbers
from collections.abc import Callable, Iterable
from typing import Any, Generic

import sympy

from exact_mssp.arithmetic.field import Field, T
from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import Columns, Sizes, as_rows, matrix_text
from exact_mssp.quantities.conditioning import condition_on
from exact_mssp.solving.evaluation import Read
from exact_mssp.stored.frozen import FrozenDict, frozen

# It takes the count matrix, as a tuple with a row for each group.
Statistic = Callable[[tuple[tuple[int, ...], ...]], Any]
Condition = tuple[Statistic, Any]


class StatisticLaw(Generic[T]):
    """Holds the probability of each value of the statistic, jointly with the condition."""

    def __init__(
        self,
        classes: Iterable[tuple[Columns, int, T]],
        sizes: Sizes,
        statistic: Statistic,
        given: Condition | None,
        field: Field[T],
    ) -> None:
        if not callable(statistic):
            raise InputError(
                f"the statistic is {statistic!r}, but must be a function of the counts"
            )
        possible = [entry for entry in classes if not field.is_zero(entry[2])]
        if given is not None:
            if not (isinstance(given, (tuple, list)) and len(given) == 2 and callable(given[0])):
                raise InputError("given must be a pair: a function of the counts, and its value")
            other, wanted = given[0], _exact(given[1])
            possible = [entry for entry in possible if _value(other, entry[0], sizes) == wanted]
            if not possible:
                raise InputError(f"the given value, {wanted}, has probability 0")
        self._field = field
        self._joint = field.collect((_value(statistic, c, sizes), n * p) for c, n, p in possible)
        self._total = field.one if given is None else field.sum(self._joint.values())
        condition_on(self._total, field)

    def distribution(self, read: Read) -> dict[Any, sympy.Expr]:
        values = list(self._joint)
        with contextlib.suppress(TypeError):  # Not every kind of value has an order.
            values = sorted(values)
        return FrozenDict({value: read(self._joint[value] / self._total) for value in values})

    def mean(self, read: Read) -> sympy.Expr:
        terms = (self._field.number(_number(value)) * p for value, p in self._joint.items())
        return read(self._field.sum(terms) / self._total)


def _value(statistic: Statistic, columns: Columns, sizes: Sizes) -> Any:
    """Return the statistic's value for one class.

    A class stands for its columns in every order, so a second order is tried as a check.
    """
    rows, mirrored = (as_rows(order, len(sizes)) for order in (columns, columns[::-1]))
    if (value := _exact(statistic(rows))) != _exact(statistic(mirrored)):
        raise InputError(
            f"the statistic differs between {matrix_text(rows)} and {matrix_text(mirrored)}, "
            "but species have no order"
        )
    return value


def _exact(value: Any) -> Any:
    if hasattr(value, "tolist"):  # From NumPy.
        value = value.tolist()
    if isinstance(value, (list, tuple)):
        return tuple(map(_exact, value))
    if isinstance(value, (float, sympy.Expr)) and sympy.S(value).has(sympy.Float):
        raise InputError(
            f"{value} is a float, which may have been rounded; "
            "use fractions.Fraction(a, b) for a / b, and SymPy for functions such as log"
        )
    if isinstance(value, numbers.Rational) and not isinstance(value, int):
        return sympy.Rational(value.numerator, value.denominator)
    return (
        frozenset(value)
        if isinstance(value, set)
        else frozen(dict(value) if isinstance(value, dict) else value)
    )


def _number(value: object) -> sympy.Expr:
    if isinstance(value, int):
        return sympy.Integer(int(value))
    if not (isinstance(value, sympy.Expr) and value.is_number and value.is_finite):
        raise InputError(f"the statistic gave {value!r}, but a mean needs finite numbers")
    return value
