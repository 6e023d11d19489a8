"""Prints products and fractions in LaTeX, so that no fraction stands on another or in a script."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

import sympy
from flint import fmpz
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter

from exact_mssp.printing.bound_names import BIG_OPERATORS
from exact_mssp.stored.naming import stored

_LARGE = (*BIG_OPERATORS, sympy.Integral)


@stored
class Abbreviation(sympy.Symbol):
    """An `Abbreviation` is a name that a note defines. The name is given in LaTeX."""


def _is_tall(factor: sympy.Expr) -> bool:
    """Return whether the factor is better beside a fraction than on it."""
    parts = [x for term in sympy.Add.make_args(factor) for x in sympy.Mul.make_args(term)]
    has_fractions = factor.is_Add and any(x.is_Pow and x.exp.is_negative for x in parts)
    return bool(has_fractions or factor.has(*_LARGE) or isinstance(factor, sympy.binomial))


def _is_a_root_of_fractions(factor: sympy.Expr) -> bool:
    is_a_root = factor.is_Pow and factor.exp == sympy.S.Half
    return is_a_root and any(x.is_Add and _is_tall(x) for x in sympy.Mul.make_args(factor.base))


class FractionPrinter(LatexPrinter):
    """Prints products and fractions, with a slash for a fraction inside another or in a script."""

    _has_slashes = False

    @contextlib.contextmanager
    def _with_slashes(self) -> Iterator[None]:
        before, self._has_slashes = self._has_slashes, True
        yield
        self._has_slashes = before

    def _print_Rational(self, number: sympy.Rational) -> str:
        # Python refuses to print an int of over 4,300 digits; FLINT does not.
        sign, top, bottom = "-" if number < 0 else "", fmpz(abs(number.p)), fmpz(number.q)
        if bottom == 1 or self._has_slashes:
            return f"{sign}{top}" + (f"/{bottom}" if bottom != 1 else "")
        return rf"{sign} \frac{{{top}}}{{{bottom}}}".strip()

    def _print_Mul(self, product: sympy.Expr) -> str:
        coefficient, rest = product.as_coeff_Mul()
        if coefficient.is_negative:
            positive = _product([-coefficient, *sympy.Mul.make_args(rest)])
            return f"- {self._bracketed(positive, positive.is_Add)}"
        above, below = sympy.fraction(product, exact=True)
        if below != 1:
            return self._fraction(above, below)
        factors = sorted(product.as_ordered_factors(), key=_place)
        written = ""
        for place, factor in enumerate(factors, 1):
            needs_brackets = self._needs_mul_brackets(factor, place == 1, place == len(factors))
            own = self._bracketed(factor, needs_brackets)
            if written and re.match(r"\d|\\frac\{\d+\}\{\d+\}", own):
                written += r" \cdot"
            elif written and (isinstance(factor, AppliedUndef) or own.startswith("{}")):
                written += r" \,"
            written += f" {own}"
        return written.strip()

    def _print_Pow(self, power: sympy.Pow) -> str:
        base, exponent = power.args
        if exponent.is_Rational and exponent.is_negative:
            return self._fraction(sympy.S.One, sympy.Pow(base, -exponent, evaluate=exponent == -1))
        return str(super()._print_Pow(power))

    def _helper_print_standard_power(self, power: sympy.Pow, template: str) -> str:
        with self._with_slashes():
            exponent = self._print(power.exp)
        marked = sympy.Pow(power.base, sympy.Symbol("@"), evaluate=False)
        written = super()._helper_print_standard_power(marked, template)
        return str(exponent.join(written.rsplit(self._print(marked.exp), 1)))

    def _fraction(self, above: sympy.Expr, below: sympy.Expr) -> str:
        if self._has_slashes:
            top = self._bracketed(above, above.is_Add or above.has(*_LARGE))
            return f"{top}/{self._bracketed(below, not (below.is_Atom or below.is_Pow))}"
        tall, low = sympy.sift(sympy.Mul.make_args(above), _is_tall, binary=True)
        roots, under = sympy.sift(sympy.Mul.make_args(below), _is_a_root_of_fractions, binary=True)
        with self._with_slashes():
            top, bottom = map(self._print, (_product(low), _product(under) if roots else below))
        if under:
            parts = [rf"\frac{{{top}}}{{{bottom}}}"]
        else:
            parts = [self._bracketed(front := _product(low), front.is_Add)] if top != "1" else []
        parts += [rf"\left[{self._print(root.base)}\right]^{{-1/2}}" for root in roots]
        if tall:
            parts.append(self._bracketed(beside := _product(tall), beside.is_Add))
        return " ".join(parts)

    def _bracketed(self, part: sympy.Expr, is_needed: bool) -> str:
        return rf"\left({self._print(part)}\right)" if is_needed else str(self._print(part))


def _place(factor: sympy.Expr) -> int:
    """Return the rank of a factor in the order in which a product is printed.

    Authors write 2 rho M (1 + alpha), and then roots and names, and large operators last.
    """
    base = factor.as_base_exp()[0]
    if factor.has(*_LARGE):
        return 5
    if isinstance(base, Abbreviation) or (factor.is_Pow and factor.exp == sympy.S.Half):
        return 4
    if base.is_Symbol and factor.as_base_exp()[1].is_Number:
        return 2 if len(base.name.partition("_")[0]) == 1 and base.name[0].isupper() else 1
    return 0 if factor.is_Number else 3


def _product(factors: list[sympy.Expr]) -> sympy.Expr:
    return sympy.Mul(*(factor for factor in factors if factor != 1), evaluate=False)
