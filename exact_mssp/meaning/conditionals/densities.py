"""The densities of the named laws, and their moments."""

from __future__ import annotations

import sympy
from sympy import Expr

from exact_mssp.errors import InputError
from exact_mssp.meaning.conventions import GAMMA_HAS_A_RATE, GAMMA_HAS_A_SCALE, LAWS, Family
from exact_mssp.syntax import words
from exact_mssp.syntax.choices import Choices
from exact_mssp.terms.written import NamedLaw

SUPPORTS = {
    Family.BETA: "unit",
    Family.UNIFORM: "unit",
    Family.GAMMA: "positive",
    Family.EXPONENTIAL: "positive",
    Family.LOG_NORMAL: "positive",
    Family.BERNOULLI: "binary",
}


def family_of(law: Expr) -> Family | None:
    return LAWS.get(words.LAWS.get(law.name, law.name)) if isinstance(law, NamedLaw) else None


def density(law: NamedLaw, x: Expr, choices: Choices) -> Expr:
    """Return a named law's density at x. The arguments have their meanings already.

    >>> x = sympy.Symbol("x")
    >>> density(NamedLaw("Gamma", [2, 3]), x, Choices())
    9*x*exp(-3*x)
    """

    def rate(number: Expr) -> Expr:
        return 1 / number if choices.choose(GAMMA_HAS_A_RATE, GAMMA_HAS_A_SCALE) else number

    match family_of(law), [*law.arguments]:
        case Family.BETA, [a, b]:
            return x ** (a - 1) * (1 - x) ** (b - 1) / sympy.beta(a, b, evaluate=False)
        case Family.GAMMA, [a, b]:
            return rate(b) ** a * x ** (a - 1) * sympy.exp(-rate(b) * x) / sympy.gamma(a)
        case Family.EXPONENTIAL, [b]:
            return rate(b) * sympy.exp(-rate(b) * x)
        case Family.BERNOULLI, [chance]:
            return x * chance + (1 - x) * (1 - chance)
        case Family.UNIFORM, [0, 1]:
            return sympy.S.One
    raise InputError(f"the density of {law.name} with these arguments is not known")


def dirichlet_moment(shapes: list[Expr], powers: list[int], total: Expr) -> Expr:
    """Return the mean of a product of powers of some weights. All shapes sum to the `total`."""

    def rising(start: Expr, count: int) -> Expr:
        return sympy.Mul(*(start + i for i in range(count)))

    return sympy.Mul(*map(rising, shapes, powers)) / rising(total, sum(powers))
