"""The normal form: a sum of rational functions, each times a product of kernels.

A kernel is a value such as Gamma(alpha + n) or sigma^k. Those that differ by a rational factor are
written as the same kernel, so a form with no terms is 0, and a true identity mostly leads to one.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import sympy
from flint import fmpq
from sympy.core.symbol import Str

from exact_mssp.arithmetic.symbolic import Exact
from exact_mssp.proofs.algebra import Algebra, NoProofError
from exact_mssp.proofs.regions import Region
from exact_mssp.stored.naming import stored

Kernels = frozenset[tuple[sympy.Expr, int]]

NO_KERNELS: Kernels = frozenset()
_NEVER_ZERO = (sympy.gamma, sympy.Pow, sympy.exp, sympy.NumberSymbol)


@stored
class At(sympy.Expr):
    """Holds an expression with other values for some symbols, which `subs` would evaluate."""

    is_commutative = True
    is_number = False

    @classmethod
    def of(
        cls,
        expression: sympy.Expr | int,
        values: Mapping[sympy.Symbol, sympy.Expr | int],
        name: str = "",
    ) -> At:
        """Return the expression at these values, unevaluated.

        With a `name`, a written proof shows it as a function of those symbols.
        """
        symbols, given = sympy.Tuple(*values), sympy.Tuple(*values.values())
        return cls(sympy.S(expression), symbols, given, Str(name))


@dataclass(frozen=True)
class Form:
    """Holds a normal form: a rational coefficient for each product of kernels."""

    terms: dict[Kernels, Exact]

    @classmethod
    def of(cls, value: Exact | int) -> Form:
        return cls({} if value == 0 else {NO_KERNELS: fmpq(1) * value})

    @classmethod
    def of_kernel(cls, kernel: sympy.Expr, exponent: int = 1) -> Form:
        return cls({_multiplied([(kernel, exponent)]): fmpq(1)})

    @classmethod
    def sum(cls, forms: Iterable[Form]) -> Form:
        return sum(forms, cls.of(0))

    @classmethod
    def product(cls, forms: Iterable[Form]) -> Form:
        result = cls.of(1)
        for form in forms:
            result = result * form
        return result

    def __add__(self, other: Form) -> Form:
        terms = dict(self.terms)
        for kernels, coefficient in other.terms.items():
            terms[kernels] = terms.get(kernels, 0) + coefficient
        return Form({kernels: value for kernels, value in terms.items() if value != 0})

    def __mul__(self, other: Form) -> Form:
        return Form.sum(
            Form({_multiplied([*left, *right]): first * second})
            for left, first in self.terms.items()
            for right, second in other.terms.items()
        )

    def rational(self) -> Exact:
        if set(self.terms) - {NO_KERNELS}:
            raise NoProofError
        return self.terms.get(NO_KERNELS, fmpq(0))

    def only_term(self) -> tuple[Kernels, Exact]:
        if len(self.terms) != 1:
            raise NoProofError
        return next(iter(self.terms.items()))

    def power(self, exponent: int, region: Region) -> Form:
        if exponent >= 0 and len(self.terms) != 1:
            return Form.product([self] * exponent)
        kernels, coefficient = self.only_term()
        if exponent < 0:
            region.require_nonzero(coefficient)
            if not all(isinstance(kernel, _NEVER_ZERO) for kernel, _ in kernels):
                raise NoProofError
        return Form({_multiplied((k, e * exponent) for k, e in kernels): coefficient**exponent})

    def expression(self, algebra: Algebra) -> sympy.Expr:
        terms = (algebra.expression(c) * kernel_product(k) for k, c in self.terms.items())
        return sympy.Add(*terms, evaluate=False)


def kernel_product(kernels: Iterable[tuple[sympy.Expr, int]]) -> sympy.Expr:
    return sympy.Mul(*(kernel**exponent for kernel, exponent in kernels))


def _multiplied(powers: Iterable[tuple[sympy.Expr, int]]) -> Kernels:
    total: dict[sympy.Expr, int] = {}
    for kernel, exponent in powers:
        total[kernel] = total.get(kernel, 0) + exponent
        if kernel.is_Pow and kernel.base == -1:
            total[kernel] %= 2
    return frozenset((kernel, exponent) for kernel, exponent in total.items() if exponent)
