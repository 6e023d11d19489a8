"""Doubles, for a search that only has to come near. No digit of a result is taken from them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy

from exact_mssp.arithmetic.field import Field, Vector


class _Polynomial:
    def __init__(self, coefficients: np.ndarray) -> None:
        self.coefficients = coefficients

    def coeffs(self) -> list[float]:
        return list(self.coefficients.tolist())

    def __add__(self, other: Any) -> _Polynomial:
        return _Polynomial(np.polynomial.polynomial.polyadd(self.coefficients, other.coefficients))

    def __mul__(self, other: Any) -> _Polynomial:
        return _Polynomial(np.convolve(self.coefficients, other.coefficients))


class Floats(Field[Any]):
    """Computes sums and products of positive terms in doubles.

    `values` gives every symbol a value.
    """

    zero, one = 0.0, 1.0

    def __init__(self, values: Mapping[sympy.Expr, float]) -> None:
        super().__init__()
        self._values = values

    def number(self, value: sympy.Expr) -> float:
        if value.is_Add or value.is_Mul:
            return float((self.sum if value.is_Add else self.product)(map(self.number, value.args)))
        return self._values[value] if value.is_Symbol else float(value.xreplace(self._values))

    def to_sympy(self, number: float) -> sympy.Expr:
        raise TypeError("a double is no result")

    def polynomial(self, coefficients: Sequence[float]) -> _Polynomial:
        return _Polynomial(np.array(coefficients, float))

    def coefficient_vector(self, polynomial: Any) -> Vector[Any]:
        return Vector(polynomial.coefficients, self.one)

    def dot(self, left: Vector[Any], right: Vector[Any]) -> float:
        length = min(len(left.entries), len(right.entries))
        return float(
            left.scale * right.scale * np.dot(left.entries[:length], right.entries[:length])
        )
