"""The terms of formulas in n that SymPy lacks: entries of arrays, indicators, Stirling numbers."""

from __future__ import annotations

import functools
from typing import Any

import sympy
from flint import arb, ctx, fmpz
from sympy.core.expr import AtomicExpr
from sympy.core.singleton import Singleton
from sympy.core.symbol import Str
from sympy.functions.combinatorial.numbers import stirling
from sympy.printing.printer import Printer

from exact_mssp.arithmetic.enclosure import Known, decimal_of, enclose, whole_number
from exact_mssp.errors import PrecisionError
from exact_mssp.running.budget import require
from exact_mssp.stored.naming import stored


@stored
class Margin(AtomicExpr, metaclass=Singleton):
    """Stands for a dot or a bullet as an index, which means the sum over that position."""

    is_commutative = True

    def _sympystr(self, printer: Printer) -> str:
        return "ALL"

    def _latex(self, printer: Printer) -> str:
        return r"\bullet"


ALL = Margin()


@stored
class Entry(sympy.Expr):
    """Stands for one entry of an array, such as the block size n_i, or a margin of the array.

    >>> n, d = sympy.symbols("n d")
    >>> Entry("n", ALL, d).subs({n: 5, d: 2})
    Entry(n, ALL, 2)
    """

    is_commutative = True
    is_real = True

    def __new__(cls, name: str | Str, *indices: sympy.Expr | int) -> Entry:
        label = name if isinstance(name, Str) else Str(name)
        return super().__new__(cls, label, *(sympy.sympify(i, strict=True) for i in indices))

    @property
    def name(self) -> str:
        return str(self.args[0].name)

    @property
    def indices(self) -> tuple[sympy.Expr, ...]:
        return tuple(self.args[1:])

    def _eval_evalf(self, prec: int) -> Entry:
        return self

    def _sympystr(self, printer: Printer) -> str:
        indices = [printer._print(index) for index in self.indices]
        if len(indices) == 1 and (indices[0].isdigit() or len(indices[0]) == 1):
            return f"{self.name}_{indices[0]}"
        return f"Entry({', '.join([self.name, *indices])})"


@stored
class ArraySum(sympy.Expr):
    """Stands for the sum of `body` over all whole-number arrays with lower <= entry <= upper.

    The indices of `entry` are bound in `lower` and `upper`, and mean nothing in `body`.

    >>> d = sympy.Symbol("d")
    >>> ArraySum(2 ** Entry("t", ALL), Entry("t", d), 1, Entry("n", d))
    ArraySum(2**Entry(t, ALL), t_d, 1, n_d)
    """

    is_commutative = True
    is_number = False

    def __new__(
        cls, body: sympy.Expr | int, entry: Entry, lower: sympy.Expr | int, upper: sympy.Expr | int
    ) -> ArraySum:
        parts = (sympy.sympify(part, strict=True) for part in (body, entry, lower, upper))
        return super().__new__(cls, *parts)

    @property
    def body(self) -> sympy.Expr:
        return self.args[0]

    @property
    def entry(self) -> Entry:
        return self.args[1]

    @property
    def lower(self) -> sympy.Expr:
        return self.args[2]

    @property
    def upper(self) -> sympy.Expr:
        return self.args[3]

    @property
    def bound_symbols(self) -> list[sympy.Symbol]:
        return list(self.entry.indices)

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        in_limits = self.lower.free_symbols | self.upper.free_symbols
        return self.body.free_symbols | (in_limits - set(self.entry.indices))

    def _eval_subs(self, old: sympy.Basic, new: sympy.Basic) -> ArraySum | None:
        if old.free_symbols & set(self.entry.indices):
            return ArraySum(self.body._subs(old, new), self.entry, self.lower, self.upper)
        return None


@stored
class Indicator(sympy.Function):
    """Equals 1 if the condition holds, and 0 if it does not.

    >>> k = sympy.Symbol("k")
    >>> Indicator(k <= 3).subs(k, 5)
    0
    """

    is_commutative = True
    is_integer = True
    is_nonnegative = True

    @classmethod
    def eval(cls, condition: sympy.Basic) -> sympy.Expr | None:
        if condition is sympy.true:
            return sympy.S.One
        return sympy.S.Zero if condition is sympy.false else None

    def enclose(self, known: Known) -> arb:
        sizes = {x: sympy.Integer(whole_number(x, known)) for x in self.free_symbols}
        if not (value := self.xreplace(sizes)).is_Integer:
            raise PrecisionError(f"it is not known whether {self.args[0]}")
        return arb(int(value))


@stored
class Stirling(sympy.Function):
    """Stands for S(n, k), where S(n + 1, k) = S(n, k - 1) + (n - k sigma) S(n, k) and S(0, 0) = 1.

    It is 0 unless 0 <= k <= n. At sigma = 0 it is the unsigned number of the first kind.

    >>> Stirling(4, 2, 0), Stirling(3, 2, sympy.Symbol("sigma"))
    (11, 3 - 3*sigma)
    """

    is_by_recurrence = True

    @classmethod
    def eval(cls, n: sympy.Expr, k: sympy.Expr, sigma: sympy.Expr) -> sympy.Expr | None:
        if not (n.is_Integer and k.is_Integer):
            return None
        if not 0 <= k <= n:
            return sympy.S.Zero
        if sigma == 0:
            return stirling(n, k, kind=1)
        if sigma.is_Float:  # As a polynomial in sigma, its terms would cancel.
            return cls(n, k, decimal_of(sigma))._eval_evalf(sigma._prec)
        if sigma.is_Rational:
            return sympy.QQ.to_sympy(_row(int(n), int(k), sympy.QQ.from_sympy(sigma))[k])
        polynomials, variable = sympy.ring([sympy.Dummy()], sympy.ZZ)
        return polynomials(_row(int(n), int(k), variable)[k]).as_expr(sigma)

    def enclose(self, known: Known) -> arb:
        n, k = (whole_number(x, known) for x in self.args[:2])
        if not 0 <= k <= n:
            return arb(0)
        sigma = enclose(self.args[2], known)
        return _row_in_balls(n, sigma.mid().man_exp(), sigma.rad().man_exp(), ctx.prec)[k]


# A sum over k asks for one row again and again. Balls cannot be hashed, but their parts can.
@functools.lru_cache(maxsize=256)
def _row_in_balls(
    n: int, middle: tuple[fmpz, fmpz], radius: tuple[fmpz, fmpz], _bits: int
) -> list[arb]:
    require(n * n, f"the Stirling numbers of {n} observations")
    return _row(n, n, arb(middle, radius))


def _row(n: int, k: int, sigma: Any) -> list[Any]:
    """Return S(n, 0), ..., S(n, k), by the recurrence."""
    row = [sigma**0] + [0 * sigma] * k
    for size in range(n):
        grown = [(size - blocks * sigma) * row[blocks] for blocks in range(k + 1)]
        row = [grown[0], *(born + kept for born, kept in zip(row, grown[1:]))]
    return row


@stored
class StirlingSecond(sympy.Function):
    """Stands for the number of partitions of n things into k blocks.

    >>> StirlingSecond(4, 2)
    7
    """

    @classmethod
    def eval(cls, n: sympy.Expr, k: sympy.Expr) -> sympy.Expr | None:
        if not (n.is_Integer and k.is_Integer):
            return None
        return stirling(n, k, kind=2) if 0 <= k <= n else sympy.S.Zero
