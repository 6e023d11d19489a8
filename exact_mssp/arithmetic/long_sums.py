"""Builds a long polynomial as SymPy would, without SymPy's slow search for terms to combine."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import sympy
from flint import fmpq

from exact_mssp.arithmetic.rationals import from_fmpq

_BY_SYMPY = functools.cmp_to_key(sympy.Basic.compare)


def _kind_ranks() -> dict[type, int]:
    x, y = sympy.symbols("x y")
    samples = [*map(sympy.S, ("1/2", "-1", "2", "2/3")), x, x**2, x * y]
    return {type(sample): rank for rank, sample in enumerate(sorted(samples, key=_BY_SYMPY))}


_RANKS = _kind_ranks()


class LongSums:
    """Builds long polynomials in `symbols`, with their terms in SymPy's order.

    SymPy orders terms by their kind, their length, and then part by part. Here that order is a key,
    which is worked out once for each monomial and number.
    """

    def __init__(self, symbols: Sequence[sympy.Expr]) -> None:
        self._symbols = symbols
        self._monomial: Callable[..., Any] = functools.cache(self._build_monomial)
        self._number: Callable[..., Any] = functools.cache(self._build_number)

    def total(self, terms: Iterable[tuple[tuple[int, ...], fmpq]]) -> sympy.Expr:
        """Return the sum of terms with different exponents and small, non-zero coefficients."""
        constant, keyed = [], []
        for exponents, coefficient in terms:
            factors, keys = self._monomial(exponents)
            if not factors:
                constant.append(from_fmpq(coefficient))
                continue
            if coefficient != 1:
                number, key = self._number(int(coefficient.p), int(coefficient.q))
                factors, keys = (number, *factors), (key, *keys)
            order = (_RANKS[sympy.Mul], len(keys), keys) if len(keys) > 1 else keys[0]
            keyed.append((order, sympy.Mul._from_args(factors, True)))
        keyed.sort(key=lambda pair: pair[0])
        return sympy.Add._from_args([*constant, *(term for _, term in keyed)], True)

    def _build_monomial(self, exponents: tuple[int, ...]) -> tuple[tuple[Any, ...], ...]:
        powers = [x ** int(n) for x, n in zip(self._symbols, exponents) if n]
        keyed = sorted(((_key(power), power) for power in powers), key=lambda pair: pair[0])
        return tuple(power for _, power in keyed), tuple(key for key, _ in keyed)

    def _build_number(self, above: int, below: int) -> tuple[sympy.Expr, tuple[int, int, int]]:
        number = sympy.Rational.from_coprime_ints(above, below)
        return number, (_RANKS[type(number)], above, below)


@functools.lru_cache(maxsize=4096)
def _key(factor: sympy.Expr) -> tuple[int | str, ...]:
    rank = _RANKS[type(factor)]
    return (rank, factor.name) if factor.is_Symbol else (rank, factor.base.name, int(factor.exp))
