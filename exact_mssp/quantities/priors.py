"""Prior distributions for parameters."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import sympy
from flint import arb

from exact_mssp.arithmetic.chance import Chance
from exact_mssp.arithmetic.enclosure import enclose
from exact_mssp.errors import InputError
from exact_mssp.notation.printing import to_text
from exact_mssp.partitions.counts import is_list
from exact_mssp.quantities.parameters import POSITIVE, PROBABILITY, REAL, Domain, read_number

_NEAR = sympy.Rational(1, 10**12)


class Prior(ABC):
    """A distribution for one parameter. Priors of different parameters are independent."""

    _shown: tuple[sympy.Expr, ...]

    def pieces(self) -> list[tuple[sympy.Expr, Prior]]:
        """The prior as a mixture of point masses and densities, with their weights."""
        return [(sympy.S.One, self)]

    @abstractmethod
    def extremes(self) -> list[sympy.Expr]:
        """Values that it takes, at or very near the ends of its support."""

    @abstractmethod
    def draw(self, chance: Chance) -> arb:
        """A ball around an exact draw."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(to_text, self._shown))})"


class Density(Prior):
    lower: sympy.Expr
    upper: sympy.Expr

    @abstractmethod
    def density(self, x: sympy.Symbol) -> sympy.Expr: ...

    @abstractmethod
    def moment(self, order: int) -> sympy.Expr: ...

    def extremes(self) -> list[sympy.Expr]:
        if self.upper.is_infinite:
            return [self.lower + _NEAR, 1 / _NEAR]
        margin = (self.upper - self.lower) * _NEAR
        return [self.lower + margin, self.upper - margin]


class Gamma(Density):
    """Density proportional to x^(shape - 1) exp(-rate x), so the mean is shape / rate.

    >>> em.process("DP", alpha=em.Gamma(1, 1)).tie_within(digits=6)
    0.596347
    """

    lower, upper = sympy.S.Zero, sympy.oo

    def __init__(self, shape: Any, rate: Any) -> None:
        self._shown = read_number("shape", shape, POSITIVE), read_number("rate", rate, POSITIVE)

    def density(self, x: sympy.Symbol) -> sympy.Expr:
        shape, rate = self._shown
        return rate**shape * x ** (shape - 1) * sympy.exp(-rate * x) / sympy.gamma(shape)

    def moment(self, order: int) -> sympy.Expr:
        shape, rate = self._shown
        return sympy.rf(shape, order) / rate**order

    def draw(self, chance: Chance) -> arb:
        shape, rate = map(enclose, self._shown)
        return chance.gamma(shape) / rate


class Beta(Density):
    """Density proportional to x^(a - 1) (1 - x)^(b - 1) on (0, 1).

    >>> em.process("PY", sigma=em.Beta(1, 3), alpha=1).tie_within()
    3/8
    """

    lower, upper = sympy.S.Zero, sympy.S.One

    def __init__(self, a: Any, b: Any) -> None:
        self._shown = read_number("a", a, POSITIVE), read_number("b", b, POSITIVE)

    def density(self, x: sympy.Symbol) -> sympy.Expr:
        a, b = self._shown
        front = sympy.gamma(a + b) / (sympy.gamma(a) * sympy.gamma(b))
        return front * x ** (a - 1) * (1 - x) ** (b - 1)

    def moment(self, order: int) -> sympy.Expr:
        a, b = self._shown
        return sympy.rf(a, order) / sympy.rf(a + b, order)

    def draw(self, chance: Chance) -> arb:
        left, right = (chance.gamma(enclose(shape)) for shape in self._shown)
        return 1 / (1 + right / left)


class Uniform(Density):
    """Density 1 / (upper - lower) between the two.

    >>> em.process("+DP", epsilon=em.Uniform(0, 1), alpha_0=1).tie_across()
    1/8
    """

    def __init__(self, lower: Any = 0, upper: Any = 1) -> None:
        self.lower = read_number("lower", lower, REAL)
        self.upper = read_number("upper", upper, Domain(self.lower))
        self._shown = self.lower, self.upper

    def density(self, x: sympy.Symbol) -> sympy.Expr:
        return 1 / (self.upper - self.lower)

    def moment(self, order: int) -> sympy.Expr:
        area = (self.upper ** (order + 1) - self.lower ** (order + 1)) / (order + 1)
        return area / (self.upper - self.lower)

    def draw(self, chance: Chance) -> arb:
        return enclose(self.lower) + enclose(self.upper - self.lower) * chance.uniform()


class PointMass(Prior):
    """All mass at one value, as a part of a `Mixture`.

    >>> em.process("DP", alpha=em.PointMass(3)).tie_within()
    1/4
    """

    def __init__(self, value: Any) -> None:
        self.value = read_number("value", value, REAL)
        self._shown = (self.value,)

    def extremes(self) -> list[sympy.Expr]:
        return [self.value]

    def draw(self, chance: Chance) -> arb:
        return enclose(self.value)


class Mixture(Prior):
    """The sum of weight x prior over a list of pairs. A number stands for its point mass.

    >>> em.process("DP", alpha=em.Mixture([("1/2", 1), ("1/2", 3)])).tie_within()
    3/8
    """

    def __init__(self, parts: Any) -> None:
        parts = list(parts) if is_list(parts) else [None]
        if not all(is_list(part) and len(part) == 2 for part in parts):
            raise InputError("a mixture takes a list of pairs (weight, prior)")
        self._parts = [
            (read_number("weight", w, PROBABILITY), p if isinstance(p, Prior) else PointMass(p))
            for w, p in parts
        ]
        if (total := sympy.Add(*(weight for weight, _ in self._parts))) != 1:
            raise InputError(f"a mixture's weights total {to_text(total)}, but must total 1")

    def pieces(self) -> list[tuple[sympy.Expr, Prior]]:
        return [(w * v, piece) for w, prior in self._parts if w for v, piece in prior.pieces()]

    def extremes(self) -> list[sympy.Expr]:
        return [value for _, piece in self.pieces() for value in piece.extremes()]

    def draw(self, chance: Chance) -> arb:
        index = chance.choose(enclose(weight) for weight, _ in self._parts)
        return self._parts[index][1].draw(chance)

    def __repr__(self) -> str:
        return f"Mixture([{', '.join(f'({to_text(w)}, {p!r})' for w, p in self._parts)}])"
