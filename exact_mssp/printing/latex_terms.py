"""Prints the terms of formulas in n as LaTeX, with brackets wherever a reach would be unclear."""

from __future__ import annotations

from collections.abc import Iterable

import sympy
from sympy.printing.latex import LatexPrinter

from exact_mssp.printing.bound_names import BIG_OPERATORS
from exact_mssp.printing.page.mathematics import read_mathematics
from exact_mssp.terms.discrete import ALL, ArraySum, Entry


def _bracketed(latex: str) -> str:
    return rf"\left({latex}\right)"


def _raised(latex: str, exponent: str | None, needs_brackets: bool = False) -> str:
    if exponent is None:
        return latex
    return f"{_bracketed(latex) if needs_brackets else latex}^{{{exponent}}}"


def _is_letter(latex: str) -> bool:
    return len(latex) == 1 or latex == r"\bullet"


def _is_simple(index: sympy.Expr) -> bool:
    """Return whether the index has only names and numbers, added or taken away."""
    terms = sympy.Add.make_args(index)
    return all(term.is_Atom or (-term).is_Atom or isinstance(term, Entry) for term in terms)


class TermPrinter(LatexPrinter):
    """Prints sums, products, entries of arrays and special functions as LaTeX."""

    # The names in the expression. A function that shares its letter with one is spelled out.
    letters: frozenset[str] = frozenset()

    def _list(self, values: Iterable[sympy.Basic]) -> str:
        return _bracketed(", ".join(map(self._print, values)))

    def _spelled_out(self, name: str, call: sympy.Expr, exp: str | None) -> str:
        return _raised(rf"\operatorname{{{name}}}{self._list(call.args)}", exp)

    def parenthesize(
        self, item: sympy.Basic, level: int, is_neg: bool = False, strict: bool = False
    ) -> str:
        if isinstance(item, (*BIG_OPERATORS, sympy.Integral)):
            return _bracketed(self._print(item))
        return str(super().parenthesize(item, level, is_neg, strict))

    def _needs_mul_brackets(
        self, factor: sympy.Expr, first: bool = False, last: bool = False
    ) -> bool:
        if isinstance(factor, BIG_OPERATORS):
            return not last
        return bool(super()._needs_mul_brackets(factor, first, last))

    def _print_Sum(self, total: sympy.Sum) -> str:
        inner = [f for f in sympy.Mul.make_args(total.function) if isinstance(f, BIG_OPERATORS)]
        has_constant = total.function.is_Mul and not all(f.has(total.variables[0]) for f in inner)
        return self._signs(r"\sum", total) + self._term(total.function, has_constant)

    def _print_Product(self, product: sympy.Product) -> str:
        body, index = product.function, product.variables[0]
        has_constant = body.is_Mul and not all(factor.has(index) for factor in body.args)
        return self._signs(r"\prod", product) + self._term(body, has_constant)

    def _print_ArraySum(self, total: ArraySum) -> str:
        chain = r" \le ".join(map(self._print, (total.lower, total.entry, total.upper)))
        inner = [f for f in sympy.Mul.make_args(total.body) if isinstance(f, BIG_OPERATORS)]
        has_constant = not all(f.has(total.entry.args[0]) for f in inner)
        return rf"\sum_{{{chain}}} {self._term(total.body, has_constant)}"

    def _signs(self, sign: str, operator: sympy.Sum | sympy.Product) -> str:
        limits = [map(self._print, limit) for limit in reversed(operator.limits)]
        return "".join(f"{sign}_{{{i}={first}}}^{{{last}}} " for i, first, last in limits)

    def _term(self, body: sympy.Expr, has_constant: bool = False) -> str:
        latex = str(self._print(body))
        is_one_fraction = latex.startswith(r"\frac") and len(read_mathematics(latex).visible) == 1
        if body.is_Add or latex.startswith("-") or (has_constant and not is_one_fraction):
            return rf"\left[{latex}\right]"
        return latex

    def _print_Entry(self, entry: Entry) -> str:
        indices = [self._print(index) for index in entry.indices]
        # Alone, an index such as 2 i would be read as two.
        if len(indices) == 1 and not _is_simple(entry.indices[0]):
            return (
                rf"\operatorname{{Entry}}{self._list([sympy.Symbol(entry.name), *entry.indices])}"
            )
        separator = " " if ALL in entry.indices and all(map(_is_letter, indices)) else ","
        return f"{self._print(sympy.Symbol(entry.name))}_{{{separator.join(indices)}}}"

    def _print_Indicator(self, indicator: sympy.Expr, exp: str | None = None) -> str:
        conditions = sympy.ordered(sympy.And.make_args(indicator.args[0]))
        return _raised(rf"\mathbf{{1}}{self._list(conditions)}", exp)

    def _print_Stirling(self, number: sympy.Expr, exp: str | None = None) -> str:
        n, k, sigma = number.args
        if sigma == 0:
            return _raised(rf"\left|s{self._list([n, k])}\right|", exp)
        if sigma in (1, 2) or not (sigma.is_Atom or (-sigma).is_Atom or isinstance(sigma, Entry)):
            return self._spelled_out("Stirling", number, exp)
        return _raised(f"S_{{{self._print(sigma)}}}{self._list([n, k])}", exp)

    def _print_StirlingSecond(self, number: sympy.Expr, exp: str | None = None) -> str:
        n, k = map(self._print, number.args)
        return _raised(rf"\genfrac{{\{{}}{{\}}}}{{0pt}}{{}}{{{n}}}{{{k}}}", exp)

    def _print_RisingFactorial(self, call: sympy.Expr, exp: str | None = None) -> str:
        start, count = map(self._print, call.args)
        return _raised(f"{_bracketed(start)}_{{{count}}}", exp, needs_brackets=True)

    def _print_FallingFactorial(self, call: sympy.Expr, exp: str | None = None) -> str:
        start, count = map(self._print, call.args)
        return _raised(rf"{_bracketed(start)}_{{{count} \downarrow}}", exp, needs_brackets=True)

    def _print_factorial(self, call: sympy.Expr, exp: str | None = None) -> str:
        latex = self._print(call.args[0])
        is_bare = call.args[0].is_Symbol or isinstance(call.args[0], Entry)
        return _raised(f"{latex if is_bare else _bracketed(latex)}!", exp, needs_brackets=True)

    def _print_binomial(self, call: sympy.Expr, exp: str | None = None) -> str:
        top, bottom = map(self._print, call.args)
        return _raised(rf"\binom{{{top}}}{{{bottom}}}", exp)

    def _print_polygamma(self, call: sympy.Expr, exp: str | None = None) -> str:
        order, argument = call.args
        if "psi" in self.letters:
            return self._spelled_out("polygamma", call, exp)
        mark = {0: "", 1: "'"}.get(order, f"^{{({self._print(order)})}}")
        return _raised(rf"\psi{mark}{self._list([argument])}", exp)

    def _print_harmonic(self, call: sympy.Expr, exp: str | None = None) -> str:
        count, *order = call.args
        latex = self._print(count)
        if "H" in self.letters or count.is_number or not _is_simple(count) or "mathit" in latex:
            return self._spelled_out("harmonic", call, exp)
        mark = f"^{{({self._print(order[0])})}}" if order else ""
        return _raised(f"H_{{{latex}}}{mark}", exp, needs_brackets=bool(order))
