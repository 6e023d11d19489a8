"""Prints expressions as text and as LaTeX, in forms that the parser reads back."""

import re
from collections.abc import Sequence
from typing import Any

import sympy
from flint import fmpq
from sympy.printing.printer import Printer
from sympy.printing.str import StrPrinter

from exact_mssp.arithmetic.safe_expressions import Special
from exact_mssp.printing.bound_names import BIG_OPERATORS, with_printable_indices
from exact_mssp.printing.latex_fractions import Abbreviation, FractionPrinter
from exact_mssp.printing.latex_terms import TermPrinter
from exact_mssp.printing.tidy import with_constants_outside
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.names import GREEK, opaque_label, spelled_out

_SIGNS = {"±": "pm", "≤": "le", "≥": "ge", "≠": "ne", "≈": "approx", "∼": "sim", "∞": "infty"}
_SIGNS |= {"ℓ": "ell", "∈": "in", "⊗": "otimes", "∗": "ast", "⋅": "cdot"}
_LATEX_ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # pdfLaTeX has no text form of these.
    **{sign: rf"$\{name}$" for sign, name in _SIGNS.items()},
    **{low: f"${{}}_{{{x}}}$" for low, x in zip("₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙ", "0123456789+-ijkn")},
    **{high: f"${{}}^{{{x}}}$" for high, x in zip("⁰⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "0456789+-n")},
    "−": "$-$",
    "′": "$'$",
    # After a line break, LaTeX would take these for its optional arguments.
    "[": "{[}",
    "*": "{*}",
}
# The reader puts a letter's decoration at the end of its name.
_DECORATED = {accent: rf"\{accent}{{%s}}" for accent in ("tilde", "hat", "bar")}
_DECORATED |= {font: rf"\math{font}{{%s}}" for font in ("bb", "cal")}
_DECORATED |= {"prime": "%s'", "star": "%s^{*}"}
_SIZES = (*"ijklmnJ", "ell")
# Only a product has a space between a symbol psi and a bracket.
_PSI_AS_FACTOR = re.compile(r"(\\[pP]si(?:[_^]\{(?:[^{}]|\{[^{}]*\})*\})*) (?=\\left\()")


def to_text(expression: sympy.Expr) -> str:
    """Return the expression as plain text, which `parse_formula` reads back.

    >>> em.to_text(em.process("GM-DP").tie_within())
    '1/(c + 1)'
    """
    return str(_TextPrinter({"full_prec": True}).doprint(_printable(expression)))


def _printable(expression: sympy.Expr) -> sympy.Expr:
    """Return the expression ready for print, with a common fraction outside and indices named.

    SymPy multiplies a number into a bracket, and so writes (M + 1)/2 as M/2 + 1/2.
    """
    if isinstance(expression, sympy.Add) and expression.free_symbols:
        fractions = [term for term in expression.args if not term.as_coeff_Mul()[0].is_Integer]
        if len(fractions) > 1 and expression.is_polynomial() and not expression.has(sympy.Float):
            content, rest = expression.primitive()
            return sympy.Mul(content, rest, evaluate=False)
    return with_printable_indices(expression)


def to_latex(expression: sympy.Expr) -> str:
    r"""Return the expression as LaTeX for math mode, which `parse_formula` reads back.

    >>> print(em.to_latex(em.process("NDP").correlation()))
    \frac{1}{1 + \alpha}
    """
    printer = _LatexPrinter({"full_prec": True})
    if isinstance(expression, sympy.Basic):
        names = (atom.name for atom in expression.atoms(sympy.Symbol, Entry))
        printer.letters = frozenset(name.partition("_")[0] for name in names)
    return _PSI_AS_FACTOR.sub(r"\1 \\cdot ", printer.doprint(_printable(_opened(expression))))


def _opened(expression: sympy.Expr) -> sympy.Expr:
    """Return the expression with each special value that is a sum or an integral written out.

    Each stands behind its constant factors.
    """
    if not isinstance(expression, sympy.Basic) or not expression.has(Special, sympy.Integral):
        return expression
    if isinstance(expression, Special) and expression.func.formula is not Special.formula:
        formula = expression.formula()
        is_large = any(
            isinstance(x, (sympy.Sum, sympy.Integral)) for x in sympy.Mul.make_args(formula)
        )
        return _opened(formula) if is_large else expression
    if isinstance(expression, sympy.Integral):
        return with_constants_outside(expression)
    if expression.is_Mul or expression.is_Add:
        return expression.func(*map(_opened, expression.args))
    return expression


def escape_latex(text: str) -> str:
    """Return the text escaped so that LaTeX sets it as it is. Greek letters become mathematics."""
    pieces = []
    for character in " ".join(text.split()):
        name = spelled_out(character)
        pieces.append(rf"$\{name}$" if name in GREEK else _LATEX_ESCAPES.get(character, character))
    return "".join(pieces)


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", " ".join(text.split()))


def markdown_math(latex: str) -> str:
    """Return inline mathematics that GitHub and Jupyter both leave intact inside a table."""
    # Markdown would take the backslash from \\, and read underscores beside braces as emphasis.
    spaced = re.sub(r"\s*(?<!\\)_\s*", " _ ", latex.replace(r"\,", " ").replace("|", r"\vert "))
    return f"${spaced.strip()}$"


def with_markdown_math(text: str) -> str:
    """Return the text with each $...$ in it passed through `markdown_math`."""
    return re.sub(r"(?<!\\)\$([^$]+)\$", lambda match: markdown_math(match[1]), text)


def markdown_table(header: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *lines))


class _PositiveFirst(Printer):
    """Prints 1 - x y, where SymPy has -x y + 1."""

    def _as_ordered_terms(self, total: sympy.Expr, order: str | None = None) -> list[sympy.Expr]:
        terms = list(super()._as_ordered_terms(total, order))
        first = next((i for i, term in enumerate(terms) if not term.could_extract_minus_sign()), 0)
        terms = [terms.pop(first), *terms]
        # A term after a sum might be taken for a part of it.
        return sorted(terms, key=lambda term: term.has(*BIG_OPERATORS))


class _ExactZero(Printer):
    """Prints a decimal zero as 0, since the value is 0 and 0.0 would look rounded to one place."""

    def _print_Float(self, number: sympy.Float) -> str:
        return "0" if number.is_zero else str(super()._print_Float(number))


class _TextPrinter(_ExactZero, _PositiveFirst, StrPrinter):
    # Python refuses to print an int of over 4,300 digits; FLINT does not.
    def _print_Rational(self, number: sympy.Rational) -> str:
        return str(fmpq(number.p, number.q))

    _print_Integer = _print_Rational

    def _print_gamma(self, call: sympy.Expr) -> str:
        return f"Gamma({self._print(call.args[0])})"

    def _print_Exp1(self, _: sympy.Expr) -> str:
        return "exp(1)"

    def _print_EulerGamma(self, _: sympy.Expr) -> str:
        return "(-polygamma(0, 1))"

    def _print_Indicator(self, indicator: sympy.Expr) -> str:
        conditions = sympy.ordered(sympy.And.make_args(indicator.args[0]))
        return f"Indicator({', '.join(map(self._print, conditions))})"

    def _print_Relational(self, relation: sympy.Rel) -> str:
        return f"{self._print(relation.lhs)} {relation.rel_op} {self._print(relation.rhs)}"


class _LatexPrinter(_ExactZero, _PositiveFirst, FractionPrinter, TermPrinter):
    def _as_ordered_terms(self, total: sympy.Expr, order: str | None = None) -> list[sympy.Expr]:
        """Return a sum's terms in the order that an author would print.

        Parameters follow a number, as in 1 + alpha, and sizes come before it, as in n + 1.
        """
        terms = super()._as_ordered_terms(total, order)
        if total.has(Entry, *BIG_OPERATORS) or any(map(_is_a_size, total.free_symbols)):
            return terms
        return sorted(terms, key=lambda x: (x.could_extract_minus_sign(), _weight(x)))

    # A model may have a symbol e, so the constant is never printed as that letter.
    def _print_ExpBase(self, call: sympy.Expr, exp: str | None = None) -> str:
        power = f"^{{{exp}}}" if exp else ""
        return rf"\exp\left({self._print(call.args[0])}\right){power}"

    def _print(self, expression: object, **options: Any) -> str:
        if expression is sympy.E:
            return r"\exp\left(1\right)"
        if expression is sympy.EulerGamma:  # SymPy's spelling is the name of a parameter.
            return rf"\left(-{self._print(sympy.polygamma(0, 1, evaluate=False))}\right)"
        return str(super()._print(expression, **options))

    def _print_Pow(self, power: sympy.Pow) -> str:
        # An odd root sign is the real root, which SymPy's power is not; and no root sign breaks.
        exponent = power.exp
        if exponent.is_Rational and abs(exponent.p) == 1 and exponent.q > 2:
            return str(self._helper_print_standard_power(power, "%s^{%s}"))
        return str(super()._print_Pow(power))

    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        if isinstance(symbol, Abbreviation):
            return str(symbol.name)
        if mass := re.fullmatch(r"(\w+)\(([A-Z](?:_\d)?(?:∩[A-Z](?:_\d)?)*)\)", symbol.name):
            sets = mass[2].replace("∩", r" \cap ")  # As in P_0(A).
            return f"{self._print_Symbol(sympy.Symbol(mass[1]))}({sets})"
        base, _, subscript = symbol.name.partition("_")
        if not subscript and (numbered := re.fullmatch(r"([^\W\d]+)([0-9]+)", base)):
            base, subscript = numbered.groups()
        return _word(base) + (f"_{{{_word(subscript)}}}" if subscript else "")

    def _print_Function(self, call: sympy.Expr, exp: str | None = None) -> str:
        label = opaque_label(call)
        if label is None:
            return str(super()._print_Function(call, exp))
        blocks = ",".join(map(str, call.args))
        return rf"\mathrm{{EPPF}}_{{{label}}}({blocks})" + (f"^{{{exp}}}" if exp else "")


def _is_a_size(symbol: sympy.Symbol) -> bool:
    return symbol.name.partition("_")[0] in _SIZES


def _weight(term: sympy.Expr) -> int:
    """Return the number of letters in the term."""
    return sum(part.is_Symbol or part.is_Function for part in sympy.preorder_traversal(term))


def _word(word: str) -> str:
    if spelled_out(word) in GREEK | {"ell"}:
        return "\\" + spelled_out(word)
    if re.fullmatch("[A-Za-z+]|[0-9]+", word):
        return word
    for ending, decorated in _DECORATED.items():
        letter = word.removesuffix(ending)
        if letter != word and (len(letter) == 1 or letter in GREEK | {"ell"}):
            return decorated % _word(letter)
    return (
        rf"\mathit{{{word}}}"
        if re.fullmatch("[A-Za-z]+", word)
        else rf"\text{{{escape_latex(word)}}}"
    )
