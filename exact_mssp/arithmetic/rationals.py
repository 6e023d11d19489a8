"""Exact rational arithmetic, on FLINT."""

import math
from collections.abc import Sequence

import sympy
from flint import fmpq, fmpq_poly, fmpz, fmpz_mat
from sympy.printing.pretty.stringpict import prettyForm

from exact_mssp.arithmetic.field import Field, Vector

_LONGEST_PRINTED_BITS = 14_000


class NotRationalError(Exception):
    """Says that a value outside the rationals was met; the caller retries with symbols."""


def to_fmpq(value: sympy.Rational) -> fmpq:
    return fmpq(value.p, value.q)


class _LongRational(sympy.Rational):
    """Prints a long fraction through FLINT, as Python refuses an int of over 4,300 digits."""

    def _sympystr(self, printer: object) -> str:
        return str(to_fmpq(self))

    def _latex(self, printer: object) -> str:
        return rf"\frac{{{fmpz(self.p)}}}{{{fmpz(self.q)}}}"

    def _pretty(self, printer: object) -> prettyForm:
        return prettyForm(self._sympystr(printer))

    def __hash__(self) -> int:
        return hash(sympy.Rational.from_coprime_ints(self.p, self.q))


def from_fmpq(number: fmpq) -> sympy.Rational:
    above, below = int(number.p), int(number.q)
    is_long = number.height_bits() > _LONGEST_PRINTED_BITS
    return (_LongRational if is_long else sympy.Rational).from_coprime_ints(above, below)


class Rationals(Field[fmpq]):
    """Computes in fractions. `height` is the bits in a typical parameter, for estimates of cost."""

    zero, one = fmpq(0), fmpq(1)

    def __init__(self, height: int = 4) -> None:
        super().__init__()
        self._height = height

    def number(self, value: sympy.Expr) -> fmpq:
        if not value.is_Rational:
            raise NotRationalError
        return to_fmpq(value)

    def to_sympy(self, number: fmpq) -> sympy.Rational:
        return from_fmpq(number)

    def operation_steps(self, size: float) -> float:
        bits = size * (math.log2(size + 1) + self._height)
        return 1 + (bits / 1500) ** 1.3

    def polynomial(self, coefficients: Sequence[fmpq]) -> fmpq_poly:
        return fmpq_poly(list(coefficients))

    def vector(self, numbers: Sequence[fmpq]) -> Vector[fmpq]:
        return self.coefficient_vector(self.polynomial(numbers))

    def coefficient_vector(self, polynomial: fmpq_poly) -> Vector[fmpq]:
        return Vector(polynomial.numer().coeffs(), fmpq(1, polynomial.denom()))

    def dots(
        self, rows: Sequence[Vector[fmpq]], columns: Sequence[Vector[fmpq]]
    ) -> list[list[fmpq]]:
        left, right = (fmpz_mat([each.entries for each in side]) for side in (rows, columns))
        sums = (left * right.transpose()).tolist()
        return [
            [column.scale * total * row.scale for column, total in zip(columns, totals)]
            for row, totals in zip(rows, sums)
        ]
