"""Parameters and their domains."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import sympy

from exact_mssp.errors import InputError
from exact_mssp.partitions.counts import is_list
from exact_mssp.printing.expressions import to_text
from exact_mssp.stored.naming import public
from exact_mssp.syntax.values import read_value


@public
@dataclass(frozen=True)
class Domain:
    """A `Domain` is the interval in which a parameter must lie.

    Its lower end may depend on another parameter, as in alpha > -sigma.
    """

    lower: sympy.Expr = -sympy.oo
    upper: sympy.Expr = sympy.oo
    includes_lower: bool = False
    includes_upper: bool = False
    integer: bool = False

    def __post_init__(self) -> None:
        for end in ("lower", "upper"):
            object.__setattr__(self, end, sympy.S(getattr(self, end)))

    def excludes(self, value: sympy.Expr) -> bool:
        """Return whether the value is certainly outside the domain."""
        if value.is_extended_real is False or (self.integer and value.is_integer is False):
            return True
        if value.is_infinite:
            return True
        if self.integer and value.is_number and not value.is_Integer:
            return True
        if value.is_Rational and self.lower.is_Number and self.lower < value < self.upper:
            return False  # The usual case, which needs none of SymPy's slow reasoning.
        return any(_is_past_an_end(gap, is_included) for gap, is_included in self.gaps(value))

    def gaps(self, value: sympy.Expr) -> list[tuple[sympy.Expr, bool]]:
        """Return how far the value is inside each finite end, and whether that end is included."""
        gaps = []
        if not self.lower.is_infinite:
            gaps.append((value - self.lower, self.includes_lower))
        if not self.upper.is_infinite:
            gaps.append((self.upper - value, self.includes_upper))
        return gaps

    def condition(self, name: str) -> str:
        lower, upper = ("<=" if end else "<" for end in (self.includes_lower, self.includes_upper))
        start = "" if self.lower.is_infinite else f"{to_text(self.lower)} {lower} "
        bounds = f"{start}{name} {upper} {to_text(self.upper)}"
        if self.upper.is_infinite:
            bounds = f"{name} {lower.replace('<', '>')} {to_text(self.lower)}"
        return bounds + ", an integer" * self.integer


@functools.lru_cache(maxsize=1024)
def _is_past_an_end(gap: sympy.Expr, is_included: bool) -> bool:
    # Symbols stand for real numbers, so no value of a makes -a^2 - 1 positive.
    real = gap.xreplace({x: sympy.Dummy(real=True) for x in _plain_symbols(gap)})
    return bool(real.is_extended_negative if is_included else real.is_extended_nonpositive)


def _plain_symbols(formula: sympy.Expr) -> list[sympy.Symbol]:
    return [symbol for symbol in formula.free_symbols if symbol.is_real is None]


_ZERO, _ONE = sympy.S.Zero, sympy.S.One
REAL = Domain()
NON_NEGATIVE = Domain(_ZERO, includes_lower=True)
POSITIVE = Domain(_ZERO)
WHOLE = Domain(_ZERO, includes_lower=True, integer=True)
POSITIVE_INTEGER = Domain(_ONE, includes_lower=True, integer=True)
PROBABILITY = Domain(_ZERO, _ONE, includes_lower=True, includes_upper=True)
OPEN_UNIT = Domain(_ZERO, _ONE)
DISCOUNT = Domain(_ZERO, _ONE, includes_lower=True)


@dataclass(frozen=True)
class Parameter:
    """Holds a value that must lie in a domain, and refuses a value that certainly does not."""

    name: str
    value: sympy.Expr
    domain: Domain

    def __post_init__(self) -> None:
        if self.domain.excludes(self.value):
            condition = self.domain.condition(self.name)
            raise InputError(f"{self.name} is {to_text(self.value)}, but must satisfy {condition}")

    @classmethod
    def read(cls, name: str, value: object, domain: Domain) -> Parameter:
        return cls(name, read_value(value, name), domain)

    def substituted(self, substitute: Callable[[sympy.Expr], sympy.Expr]) -> Parameter:
        """Return the parameter with its symbols replaced; an error then uses the symbol's name."""
        name = self.value.name if self.value.is_Symbol else self.name
        domain = replace(self.domain, lower=substitute(self.domain.lower))
        return Parameter(name, substitute(self.value), domain)

    def at(self, point: Mapping[sympy.Expr, sympy.Expr]) -> Parameter:
        return self.substituted(lambda value: value.xreplace(point))


def free_symbols(parameters: Iterable[Parameter]) -> list[sympy.Symbol]:
    """Return the symbols in these parameters, in order of appearance."""
    in_order = (s for p in parameters for s in sorted(p.value.free_symbols, key=str))
    return list(dict.fromkeys(in_order))


def whole_values(parameters: Iterable[Parameter]) -> set[sympy.Expr]:
    return {parameter.value for parameter in parameters if parameter.domain.integer}


def read_number(name: str, value: object, domain: Domain = REAL) -> sympy.Expr:
    """Return the value as a number in the domain, and raise an error if it has symbols."""
    number = Parameter.read(name, value, domain).value
    if not number.is_number:
        raise InputError(f"{name} is {to_text(number)}, but must be a number")
    return number


def read_masses(masses: Any) -> list[Parameter]:
    """Return the masses of disjoint sets under the base measure, followed by their total."""
    given = masses if is_list(masses) else [masses]
    each = [Parameter.read("mass", mass, PROBABILITY) for mass in given]
    return [*each, Parameter("the total mass", sympy.Add(*(m.value for m in each)), PROBABILITY)]
