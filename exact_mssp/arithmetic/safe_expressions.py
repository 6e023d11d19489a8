"""SymPy objects that `sympy.N` and `float` evaluate through balls, so to correct digits only."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import sympy
from flint import arb
from sympy.printing.pretty.stringpict import prettyForm
from sympy.printing.printer import Printer

from exact_mssp.arithmetic.enclosure import Known, enclose
from exact_mssp.arithmetic.evaluated import Lambdified, as_decimals, evaluate_for_sympy
from exact_mssp.arithmetic.exact_floats import exact_under_floats
from exact_mssp.stored.naming import stored

# A sum with coefficients and powers this small loses only a few digits.
_HARMLESS_SIZE, _HARMLESS_POWER = 1000, 4
# With both signs, a longer sum may hide a product of differences, such as (1 - x)(1 - y).
_MOST_TERMS_OF_BOTH_SIGNS = 6


class _Lambdified(Lambdified):
    def _in_code(self) -> sympy.Expr:
        return unguarded(self)


class _Enclosed(_Lambdified):
    """Marks an expression that knows a ball around its value."""

    def enclose(self, known: Known) -> arb:
        raise NotImplementedError

    def formula(self) -> sympy.Expr:
        """Return the mathematics that this expression prints as."""
        raise NotImplementedError

    def _eval_evalf(self, prec: int) -> sympy.Float | None:
        return evaluate_for_sympy(self, prec)

    def _sympystr(self, printer: Printer) -> str:
        formula = self.formula()
        text = printer._print(formula)
        return f"({text})" if formula.is_Add or formula.is_Mul or formula.is_Pow else str(text)

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        formula = self.formula()
        text = printer._print(formula)
        if exp is None and isinstance(formula, Special):
            return str(text)
        return rf"\left({text}\right)" + (f"^{{{exp}}}" if exp else "")


class Costly:
    """Marks a value that takes long to evaluate."""

    def _eval_is_extended_positive(self) -> None:
        """Leave the sign unknown, or SymPy would evaluate the value for each new product."""

    _eval_is_extended_negative = _eval_is_zero = _eval_is_extended_positive


class Special(_Enclosed, sympy.Function):
    """A `Special` is a function that SymPy lacks, or evaluates wrongly.

    A float argument is read as a decimal. To stand in an integrand, the function needs
    `for_quadrature`, which writes it in other functions, or else `on_complex_balls` and `majorant`.
    """

    # For a function whose cost rises steeply, the digits that a check or a test vector asks of it.
    easy_digits: int | None = None
    # Whether an integral over one of its arguments can be bounded.
    takes_densities = True

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        return super().__new__(cls, *map(as_decimals, arguments), **options)

    @classmethod
    def _should_evalf(cls, arg: sympy.Expr) -> int:
        return -1


@stored
class AsWritten(Costly, Special):
    """Wraps a formula that exact arithmetic takes as one value, and does not multiply out."""

    def enclose(self, known: Known) -> arb:
        return enclose(self.args[0], known)

    def formula(self) -> sympy.Expr:
        return self.args[0]

    for_quadrature = formula


def easy_digits(expression: sympy.Expr, wanted: int) -> int:
    return min([wanted, *filter(None, (x.easy_digits for x in expression.atoms(Special)))])


def guarded(total: sympy.Expr, positive: Collection[sympy.Expr] = ()) -> sympy.Expr:
    """Return the sum, with a guard against floats if it may cancel badly.

    The `positive` symbols are never negative.
    """
    if not total.is_Add:
        return total
    coefficients, rests = zip(*(term.as_coeff_Mul() for term in total.args))
    factors = {factor.as_base_exp() for rest in rests for factor in sympy.Mul.make_args(rest)}
    return guarded_by_its_parts(total, [(c.p, c.q) for c in coefficients], factors, positive)


def guarded_by_its_parts(
    total: sympy.Expr,
    coefficients: Sequence[tuple[int, int]],
    factors: Collection[tuple[sympy.Expr, sympy.Expr]],
    positive: Collection[sympy.Expr],
) -> sympy.Expr:
    """Guard a sum as `guarded` does, given its coefficients (p, q) and factors (base, power)."""
    in_symbols = [(base, power) for base, power in factors if base.free_symbols]
    if in_symbols and any(base.has(Special, sympy.Integral, sympy.gamma) for base, _ in factors):
        return CancellingSum(total)
    has_one_sign = len({p > 0 for p, _ in coefficients}) == 1
    if has_one_sign and all(base in positive or base == 1 for base, _ in factors):
        return total
    is_small = sum(max(abs(p), q) for p, q in coefficients) <= _HARMLESS_SIZE
    if not is_small or not all(x.is_Rational and x <= _HARMLESS_POWER for _, x in factors):
        return CancellingSum(total)
    is_linear_in_each = all(base.is_Symbol and power == 1 for base, power in in_symbols)
    is_short = len(coefficients) <= _MOST_TERMS_OF_BOTH_SIGNS
    is_harmless = has_one_sign or not in_symbols or (is_short and is_linear_in_each)
    return total if is_harmless else exact_under_floats(total)


@stored
class CancellingSum(_Enclosed, sympy.Expr):
    """Wraps a sum whose terms may cancel in more digits than a float has, or SymPy makes up for.

    A float that is substituted into it is read as the decimal it prints as, and the sum is exact.
    `doit`, `expand`, `factor`, `cancel` and `simplify` give the plain sum.
    """

    is_commutative = True

    def __new__(cls, total: sympy.Expr) -> Any:
        return sympy.Expr.__new__(cls, total) if total.args else total

    def enclose(self, known: Known) -> arb:
        return enclose(self.args[0], known)

    def formula(self) -> sympy.Expr:
        return self.args[0]

    for_quadrature = formula

    def _eval_subs(self, old: sympy.Expr, new: sympy.Expr) -> sympy.Expr:
        return self._after(self.args[0].subs(old, as_decimals(new)), [new])

    def _xreplace(self, rule: Mapping[sympy.Basic, object]) -> tuple[sympy.Expr, bool]:
        if self in rule:
            return rule[self], True
        if not isinstance(rule, Mapping):  # SymPy's own rules are functions, and have no floats.
            total, is_changed = self.args[0]._xreplace(rule)
            return CancellingSum(total), is_changed
        used = {old: new for old, new in rule.items() if isinstance(new, (float, sympy.Expr))}
        exact = {old: as_decimals(new) for old, new in used.items()}
        total, is_changed = self.args[0]._xreplace({**rule, **exact})
        return (self._after(sympy.S(total), used.values()) if is_changed else self), is_changed

    @staticmethod
    def _after(total: sympy.Expr, given: Iterable[object]) -> sympy.Expr:
        """Return what a substitution has left. If that is rational, floats give a float."""
        precisions = [x._prec for value in given for x in sympy.S(value).atoms(sympy.Float)]
        if precisions and total.is_Rational:
            return total._eval_evalf(max(precisions))
        return CancellingSum(total)

    def _eval_is_rational_function(self, symbols: Collection[sympy.Symbol]) -> bool | None:
        return self.args[0]._eval_is_rational_function(symbols)

    def _eval_is_polynomial(self, symbols: Collection[sympy.Symbol]) -> bool | None:
        return self.args[0]._eval_is_polynomial(symbols)

    def _eval_nseries(self, *arguments: Any, **options: Any) -> sympy.Expr:
        return self.args[0]._eval_nseries(*arguments, **options)

    def _eval_as_leading_term(self, *arguments: Any, **options: Any) -> sympy.Expr:
        return self.args[0]._eval_as_leading_term(*arguments, **options)

    def _ccode(self, printer: Printer) -> str:
        return f"({printer._print(self.args[0])})"

    _rcode = _julia = _ccode

    def _eval_derivative(self, symbol: sympy.Expr) -> sympy.Expr:
        return CancellingSum(self.args[0].diff(symbol))

    def _pretty(self, printer: Printer) -> prettyForm:
        return prettyForm(*printer._print(self.args[0]).parens())

    def doit(self, **hints: Any) -> sympy.Expr:
        return self.args[0]

    _eval_expand_basic = _eval_simplify = doit


@stored
class Quadrature(_Lambdified, Costly, sympy.Integral):
    """A `Quadrature` is a definite integral that `sympy.N` evaluates with a rigorous bound."""

    def _eval_evalf(self, prec: int) -> sympy.Float | None:
        return evaluate_for_sympy(self, prec)

    def _eval_subs(self, old: sympy.Expr, new: sympy.Expr) -> sympy.Expr:
        """Substitute, first renaming any variable that a symbol put in would be taken for."""
        clashing = set(self.variables) & new.free_symbols
        if not clashing or not old.free_symbols <= self.free_symbols:
            return super()._eval_subs(old, new)
        spare = sympy.numbered_symbols("x_", exclude=self.atoms(sympy.Symbol) | new.free_symbols)
        return self.xreplace(dict(zip(sympy.ordered(clashing), spare)))._eval_subs(old, new)

    def _sympystr(self, printer: Printer) -> str:
        """Print with Gamma in capitals, since gamma(3/4) would be read back as a product."""
        integrand = self.function.replace(sympy.gamma, sympy.Function("Gamma"))
        return str(printer._print(sympy.Integral(integrand, *self.limits)))

    def doit(self, **hints: Any) -> sympy.Expr:
        return self

    def _eval_expand_basic(self, **hints: Any) -> sympy.Expr:
        return self


def unguarded(expression: sympy.Expr) -> sympy.Expr:
    return expression.replace(CancellingSum, lambda total: total)
