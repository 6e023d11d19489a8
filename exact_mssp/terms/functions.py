"""The functions that a formula may name. Each is one record: its names, and what it stands for.

With a symbolic count each stays as it was written. A ratio of Gammas would be undefined at some
whole numbers, as for (-j sigma)_n at j = 0.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import TypeVar

import sympy
from sympy import Expr

from exact_mssp.arithmetic.special import Hypergeometric, UpperGamma
from exact_mssp.terms import operations
from exact_mssp.terms.discrete import ArraySum, Stirling, StirlingSecond
from exact_mssp.terms.names import opaque_value
from exact_mssp.terms.operations import OperationError, check_size, gamma

Builder = TypeVar("Builder", bound=Callable[..., Expr])

_LARGEST_STIRLING = 300
_LARGEST_OPAQUE_SAMPLE = 12

FUNCTIONS: dict[str, list[Callable[..., Expr]]] = {}


def function(*names: str) -> Callable[[Builder], Builder]:
    """Return a decorator that lets formulas call a function by these names.

    One name may serve several numbers of arguments.

    Whatever is written in sums, products, factorials and the other functions here is evaluated,
    and takes part in proofs, with no further code.
    """

    def record(build: Builder) -> Builder:
        for name in names:
            FUNCTIONS.setdefault(name, []).append(build)
        return build

    return record


def call(name: str, *arguments: Expr) -> Expr:
    for build in FUNCTIONS[name]:
        try:
            inspect.signature(build).bind(*arguments)
        except TypeError:
            continue
        return build(*arguments)
    raise OperationError(f"{name} does not take {len(arguments)} argument(s)")


function("Gamma")(gamma)
function("Gamma")(lambda order, start: UpperGamma(order, start))
function("log", "ln")(lambda x: sympy.log(x))
function("sqrt")(lambda x: sympy.sqrt(x))
function("floor")(lambda x: sympy.floor(x))
function("ceil", "ceiling")(lambda x: sympy.ceiling(x))


@function("exp")
def _exponential(x: Expr) -> Expr:
    return operations.power(sympy.E, x) if x.has(sympy.log) else sympy.exp(x)


def stepped(start: Expr, count: Expr, step: Expr) -> Expr:
    """Return the product start (start + step) ..., with `count` factors."""
    operations.check_degree(start, count)
    if count.is_Integer and count >= 0:
        return sympy.Mul(*(start + i * step for i in range(count)))
    if count.is_Integer:
        return 1 / sympy.Mul(*(start + i * step for i in range(count, 0)))
    if step == 1 and count.is_number:
        return operations.rising_by_gamma(start, count)
    if step == 1:
        return sympy.RisingFactorial(start, count, evaluate=False)
    if count.is_number:
        raise OperationError("a factorial with a step needs a whole number of factors")
    index = sympy.Dummy("i", integer=True)
    return sympy.Product(start + index * step, (index, 0, count - 1))


@function("rf", "RisingFactorial")
def rising(start: Expr, count: Expr) -> Expr:
    return stepped(start, count, sympy.S.One)


@function("FallingFactorial")
def falling(start: Expr, count: Expr) -> Expr:
    return rising(start - count + 1, count)


@function("factorial")
def factorial(argument: Expr) -> Expr:
    if argument.is_Number:
        return gamma(argument + 1)
    check_size(argument, "arguments of factorials and Gamma")
    return sympy.factorial(argument, evaluate=False)


@function("binomial")
def binomial(top: Expr, bottom: Expr) -> Expr:
    if bottom.is_Integer and bottom < 0:
        return sympy.S.Zero
    if bottom.is_Number:
        return operations.binomial_by_gamma(top, bottom)
    check_size(sympy.Tuple(top, bottom), "arguments of binomial coefficients")
    return sympy.binomial(top, bottom, evaluate=False)


@function("abs", "Abs")
def absolute(value: Expr) -> Expr:
    # SymPy would take the sign of a sum from its terms, and (-1)^n for a complex power.
    has_sign_power = any(power.base.is_negative for power in value.atoms(sympy.Pow))
    is_delicate = has_sign_power or value.has(sympy.Sum, sympy.Product, ArraySum)
    return sympy.Abs(value, evaluate=not is_delicate)


@function("polygamma")
def polygamma(order: Expr, argument: Expr) -> Expr:
    check_size(sympy.Tuple(order, argument), "arguments of psi")
    if order.is_number and not (order.is_Integer and order >= 0):
        raise OperationError("the order of a derivative is a whole number")
    if argument.is_Integer and argument <= 0:
        return sympy.zoo
    return sympy.polygamma(order, argument, evaluate=False)


function("digamma")(lambda x: polygamma(sympy.S.Zero, x))
function("trigamma")(lambda x: polygamma(sympy.S.One, x))


@function("harmonic")
def harmonic(count: Expr, order: Expr = sympy.S.One) -> Expr:
    check_size(sympy.Tuple(count, order), "arguments of harmonic numbers")
    arguments = (count,) if order == 1 else (count, order)
    if count.is_Integer and order.is_Integer:
        operations.check_degree(sympy.Integer(2) ** abs(count), order)
    return sympy.harmonic(*arguments, evaluate=bool(count.is_Integer and order.is_Integer))


def _check_stirling(n: Expr, k: Expr) -> None:
    if any(each.is_number and not each.is_Integer for each in (n, k)):
        raise OperationError("a Stirling number takes whole numbers")
    if n.is_Integer and n > _LARGEST_STIRLING:
        raise OperationError(f"Stirling numbers are limited to n = {_LARGEST_STIRLING}")


@function("Stirling")
def stirling(n: Expr, k: Expr, sigma: Expr) -> Expr:
    _check_stirling(n, k)
    return Stirling(n, k, sigma)


@function("c")
def stirling_first(n: Expr, k: Expr) -> Expr:
    return stirling(n, k, sympy.S.Zero)


@function("s")
def _signed_stirling(n: Expr, k: Expr) -> Expr:
    return stirling_first(n, k) * sympy.S.NegativeOne ** (n - k)


@function("S", "StirlingSecond")
def stirling_second(n: Expr, k: Expr) -> Expr:
    _check_stirling(n, k)
    return StirlingSecond(n, k)


@function("Cscr", "Ccal")
def factorial_coefficient(n: Expr, k: Expr, sigma: Expr) -> Expr:
    return operations.power(sigma, k) * stirling(n, k, sigma)


@function("Cscr", "Ccal")
def _noncentral_coefficient(n: Expr, k: Expr, sigma: Expr, shift: Expr) -> Expr:
    j = sympy.Dummy("j", integer=True)
    term = (-1) ** j * binomial(k, j) * rising(-j * sigma - shift, n)
    return sympy.Sum(term, (j, 0, k)) / factorial(k)


@function("B", "Beta")
def _beta(a: Expr, b: Expr) -> Expr:
    return gamma(a) * gamma(b) / gamma(a + b)


@function("gamma")
def _lower_gamma(order: Expr, end: Expr) -> Expr:
    return gamma(order) - UpperGamma(order, end)


@function("min", "Min")
def least(first: Expr, second: Expr, *others: Expr) -> Expr:
    return _extreme(sympy.Min, first, second, *others)


@function("max", "Max")
def greatest(first: Expr, second: Expr, *others: Expr) -> Expr:
    return _extreme(sympy.Max, first, second, *others)


def _extreme(choose: Callable[..., Expr], *values: Expr) -> Expr:
    try:
        return choose(*values)
    except ValueError:
        raise OperationError("these values cannot be compared") from None


def hypergeometric(p: int, q: int, parts: Sequence[Sequence[Expr]]) -> Expr:
    """Return the function pFq, whose arguments are split into `parts` at their semicolons."""
    arguments = [argument for part in parts for argument in part]
    if [len(part) for part in parts] not in ([p, q, 1], [p + q + 1]):
        raise OperationError(f"{p}F{q} takes {p} upper parameters; {q} lower ones; an argument")
    if not all(a.is_rational_function() for a in arguments[:-1]):
        raise OperationError(f"the parameters of {p}F{q} must be rational functions")
    return Hypergeometric.of(arguments[:p], arguments[p:-1], arguments[-1])


def opaque_eppf(label: str, blocks: Sequence[Expr]) -> Expr:
    if not all(n.is_Integer and n > 0 for n in blocks) or sum(blocks) > _LARGEST_OPAQUE_SAMPLE:
        raise OperationError(
            f"an EPPF takes block sizes that total at most {_LARGEST_OPAQUE_SAMPLE}"
        )
    return opaque_value(label, tuple(map(int, blocks)))
