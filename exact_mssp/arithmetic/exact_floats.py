"""Formulas that read a float as the decimal it prints as, and are otherwise plain SymPy.

To SymPy's algebra such a formula is the sum or the product that it stands for: it equals that one,
prints as it does, and is solved or simplified like it. Only its evaluation is its own, in balls.
"""

import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, SupportsIndex

import sympy
from sympy.functions.combinatorial.factorials import CombinatorialFunction

from exact_mssp.arithmetic.evaluated import Lambdified, as_decimals, evaluate_for_sympy
from exact_mssp.errors import PrecisionError
from exact_mssp.stored.naming import stored

_KINDS = (sympy.Add, sympy.Mul, sympy.Pow, sympy.Sum, sympy.Product)
_LONGEST_MULTIPLIED_OUT = 100


@stored
def exact_under_floats(formula: Any, has_had_a_float: bool = False) -> Any:
    """Return the formula, made to stay right when floats are put into it.

    >>> x = sympy.Symbol("x")
    >>> exact_under_floats(x**2 - 2 * x + 1).subs(x, 0.999999999)
    1.00000000000000e-18
    """
    kind = getattr(formula, "func", None)
    if kind not in _KINDS or not (formula.free_symbols or formula.has(sympy.Sum, sympy.Product)):
        return formula
    return _with_arguments(_guarding(kind, has_had_a_float), formula.args)


def guarded_formula(formula: sympy.Expr) -> sympy.Expr:
    """Guard a formula in the sizes. In floats its terms may cancel, or its factors overflow."""
    long = (x for x in formula.atoms(sympy.Function) if _is_a_long_product(x))
    is_in_sizes = formula.has(sympy.Sum, sympy.Product) or any(long)
    return exact_under_floats(formula) if is_in_sizes else formula


@functools.cache
def _guarding(kind: type, has_had_a_float: bool) -> type:
    """Return the guarded subclass of a kind of formula, such as `sympy.Add`.

    SymPy hashes, sorts and prints by a class's name, so the subclass has the name of its kind.
    """
    facts = {"func": kind, "_has_had_a_float": has_had_a_float, "__hash__": kind.__hash__}
    return type(kind.__name__, (_Guarded, kind), facts)


def _with_arguments(kind: type, arguments: tuple[sympy.Basic, ...]) -> sympy.Expr:
    formula = sympy.Basic.__new__(kind, *arguments)
    formula.is_commutative = True
    return formula


def _keeping_the_guard(name: str) -> Callable[..., sympy.Expr]:
    def operation(self: "_Guarded", *other: object) -> sympy.Expr:
        plain = (x.formula() if isinstance(x, _Guarded) else x for x in other)
        return exact_under_floats(getattr(self.formula(), name)(*plain), self._has_had_a_float)

    return operation


class _Guarded(Lambdified):
    func: Any
    args: tuple[Any, ...]
    _has_had_a_float: bool
    _op_priority = sympy.Expr._op_priority + 0.001

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        return cls.func(*arguments, **options)

    @classmethod
    def _from_args(cls, *arguments: Any, **options: Any) -> sympy.Expr:
        return cls.func._from_args(*arguments, **options)

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return exact_under_floats, (self.formula(), self._has_had_a_float)

    def __eq__(self, other: object) -> bool:
        return getattr(other, "func", None) is self.func and self.args == other.args  # type: ignore[attr-defined]

    def formula(self) -> sympy.Expr:
        return _with_arguments(self.func, self.args)

    _in_code = formula

    __add__, __radd__ = map(_keeping_the_guard, ("__add__", "__radd__"))
    __sub__, __rsub__ = map(_keeping_the_guard, ("__sub__", "__rsub__"))
    __mul__, __rmul__ = map(_keeping_the_guard, ("__mul__", "__rmul__"))
    __truediv__, __neg__ = map(_keeping_the_guard, ("__truediv__", "__neg__"))

    def _eval_subs(self, old: sympy.Expr, new: sympy.Expr) -> sympy.Expr:
        if old.is_Symbol and old in self.formula().free_symbols:
            return self._xreplace({old: new})[0]
        return self._after(self.formula().subs(old, as_decimals(new)), [new])

    def _xreplace(self, rule: Mapping[sympy.Basic, object]) -> tuple[sympy.Expr, bool]:
        given: list[Any] = []
        formula = _replaced(self.formula(), rule, given)
        return (self._after(formula, given), True) if given else (self, False)

    def _after(self, formula: sympy.Expr, given: Sequence[object]) -> sympy.Expr:
        """Return what a substitution has left. With no symbols left, floats give a float."""
        precisions = [x._prec for value in given for x in sympy.S(value).atoms(sympy.Float)]
        precisions += [sys.float_info.mant_dig] if self._has_had_a_float else []
        if formula.free_symbols or formula.has(sympy.nan, sympy.zoo):
            return exact_under_floats(formula, bool(precisions))
        if precisions and (value := _value(formula, max(precisions))) is not None:
            return value
        if formula.has(sympy.Sum, sympy.Product):
            return exact_under_floats(formula)
        return formula.replace(_is_a_long_product, lambda x: x.func(*x.args))

    def _eval_evalf(self, prec: int) -> sympy.Expr:
        value = _value(self.formula(), prec)
        return self.formula()._eval_evalf(prec) if value is None else value

    def doit(self, **hints: Any) -> sympy.Expr:
        return _multiplied_out(self.formula()).doit(**hints)


def _value(formula: sympy.Expr, bits: int) -> sympy.Float | None:
    try:
        return evaluate_for_sympy(formula, bits)
    except PrecisionError:  # Only exact arithmetic can show that a value is 0.
        if not (exact := _multiplied_out(formula).doit()).is_Rational:
            raise
        return exact._eval_evalf(bits)


def _is_a_long_product(part: sympy.Basic) -> bool:
    return isinstance(part, CombinatorialFunction) or getattr(part, "is_by_recurrence", False)


def _replaced(
    formula: sympy.Basic, rule: Mapping[sympy.Basic, object], given: list[object]
) -> sympy.Basic:
    """Substitute as `xreplace` does, and add each value that is put in to `given`.

    A long product is not multiplied out, which would take minutes.
    """
    if formula in rule:
        given.append(rule[formula])
        return as_decimals(given[-1])
    before = len(given)
    arguments = [_replaced(argument, rule, given) for argument in formula.args]
    if len(given) == before:
        return formula
    if _is_a_long_product(formula) and any(
        x.is_Integer and x > _LONGEST_MULTIPLIED_OUT for x in arguments
    ):
        return formula.func(*arguments, evaluate=False)
    return formula.func(*arguments)


def _multiplied_out(formula: sympy.Basic) -> sympy.Basic:
    """Write out each finite sum, the outermost first. SymPy would seek closed forms inside."""
    if not formula.has(sympy.Sum, sympy.Product):
        return formula
    if isinstance(formula, (sympy.Sum, sympy.Product)):
        *inner, (index, first, last) = formula.limits
        if not (first.is_Integer and last.is_Integer):
            return formula
        body = formula.func(formula.function, *inner) if inner else formula.function
        terms = (body.xreplace({index: sympy.Integer(i)}) for i in range(first, last + 1))
        combine = sympy.Add if isinstance(formula, sympy.Sum) else sympy.Mul
        return combine(*map(_multiplied_out, terms))
    return formula.func(*map(_multiplied_out, formula.args))
