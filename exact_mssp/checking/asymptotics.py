"""The first terms of a formula as n grows, with a bound on the rest.

Each function gives way to the start of its expansion, and an unknown that stays bounded. What is
left is a rational function of n, log n and log log n, so terms that cancel do so exactly.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from typing import NamedTuple

import sympy
from sympy import Expr

from exact_mssp.arithmetic.safe_expressions import unguarded
from exact_mssp.arithmetic.symbolic import readable
from exact_mssp.printing.latex_fractions import Abbreviation
from exact_mssp.terms.rewriting import without_gamma_ratios

# From the fastest down: Gamma(n), n, log n, log log n, and something that grows more slowly still.
SCALES = GAMMA, SIZE, LOG, LOG_LOG, SLOW = sympy.symbols(
    "G n L LL s", cls=sympy.Dummy, positive=True
)
_NAMES = ("Gamma(n)", "n", "log(n)", "log(log(n))", "(unbounded)")
_MOST_TERMS = 400
_BOUNDED = Abbreviation("O(1)")

GrowthOrder = tuple[Expr, ...]


class UnknownGrowthError(Exception):
    """Says that the rate at which a formula grows could not be found."""

    pass


class Bounded(sympy.Dummy):
    """Stands for an unknown that stays bounded as n grows."""


class Leading(NamedTuple):
    """Holds a formula's leading term: `coefficient` times the scales to the powers `order`.

    If the term `is_a_bound`, the formula may be smaller than that.
    """

    coefficient: Expr
    order: GrowthOrder

    @property
    def is_a_bound(self) -> bool:
        return self.coefficient == 0 or bool(self.coefficient.has(Bounded))

    @property
    def term(self) -> Expr:
        return self.coefficient * sympy.Mul(*map(sympy.Pow, SCALES, self.order))

    def written(self, size: Expr) -> Expr:
        scales = (sympy.gamma(size), size, sympy.log(size), sympy.log(sympy.log(size)), 1)
        return self.term.xreplace(dict(zip(SCALES, map(sympy.S, scales))))


def with_a_small_error(formula: Expr) -> Expr:
    """Return the formula times 1 + o(1)."""
    return formula * (1 + Bounded() / SLOW)


class Asymptotics:
    """Finds the leading terms of formulas as one size grows.

    `sign_of` gives the sign of a formula in the parameters, if it has one.
    """

    def __init__(self, size: sympy.Symbol, sign_of: Callable[[Expr], int | None]) -> None:
        self._size, self._sign_of = size, functools.cache(sign_of)
        self._expanded = functools.cache(self._expansion)
        # For a written proof: the parts that were rewritten, and the functions that were expanded.
        self.rewritten: dict[Expr, Expr] = {}
        self.functions: dict[Expr, Expr] = {}

    def leading(self, formula: Expr) -> Leading:
        return self._leading(self._expanded(formula.xreplace({self._size: SIZE})))

    def written(self, formula: Expr) -> Expr:
        """Return a formula in the scales as one in the size. What is bounded becomes O(1)."""
        size = self._size
        scales = {GAMMA: sympy.gamma(size), SIZE: size, LOG: sympy.log(size)}
        return formula.xreplace(scales | dict.fromkeys(formula.atoms(Bounded), _BOUNDED))

    def direction(self, leading: Leading) -> int:
        """Return 1 if the term grows, -1 if it falls, and 0 if it has a constant's order."""
        if leading.coefficient == 0:
            return -1
        for power in leading.order:
            if (sign := 0 if power == 0 else self._sign_of(power)) is None:
                raise UnknownGrowthError
            if sign:
                return sign
        return 0

    def _leading(self, expansion: Expr) -> Leading:
        above, below = map(self._largest_term, sympy.fraction(sympy.together(expansion)))
        if below.is_a_bound:
            raise UnknownGrowthError
        order = tuple(sympy.expand(a - b) for a, b in zip(above.order, below.order))
        return Leading(_tidy(above.coefficient / below.coefficient), order)

    def _largest_term(self, polynomial: Expr) -> Leading:
        """Return the leading term of a polynomial, factor by factor if it is a product."""
        if polynomial.is_Mul:
            parts = [*map(self._largest_term, polynomial.args)]
            order = tuple(map(sympy.Add, *(part.order for part in parts)))
            return Leading(sympy.Mul(*(part.coefficient for part in parts)), order)
        terms: dict[GrowthOrder, Expr] = {}
        for term in sympy.Add.make_args(sympy.expand(polynomial, power_base=False, log=False)):
            coefficient, rest = term.as_independent(*SCALES, as_Add=False)
            powers = sympy.powsimp(rest).as_powers_dict()
            if set(powers) - {*SCALES, 1} or len(terms) > _MOST_TERMS:
                raise UnknownGrowthError
            order = tuple(sympy.expand(powers.get(scale, 0)) for scale in SCALES)
            terms[order] = terms.get(order, 0) + coefficient
        largest = Leading(sympy.S.Zero, (sympy.S.Zero,) * len(SCALES))
        while terms:
            order = self._highest(list(terms))
            if (coefficient := _tidy(terms.pop(order))) != 0:
                return Leading(coefficient, order)
        return largest

    def _highest(self, orders: list[GrowthOrder]) -> GrowthOrder:
        """Return the highest of these orders.

        The lower ones need not be comparable, as n^(2s - 1) and 1 are not.
        """
        for one in orders:
            gaps = (tuple(a - b for a, b in zip(one, other)) for other in orders)
            with contextlib.suppress(UnknownGrowthError):
                if all(self.direction(Leading(sympy.S.One, gap)) >= 0 for gap in gaps):
                    return one
        raise UnknownGrowthError

    def _expansion(self, part: Expr) -> Expr:
        if not part.has(*SCALES) or part.is_Atom:
            return part
        if part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer):
            return part.func(*map(self._expanded, part.args))
        if isinstance(part, sympy.Sum):
            return self._expanded(self.rewritten.setdefault(part, _in_polygammas(part)))
        if isinstance(part, (sympy.factorial, sympy.binomial, sympy.RisingFactorial)):
            in_gammas = part.rewrite(sympy.gamma, piecewise=False)
            return self._expanded(self.rewritten.setdefault(part, in_gammas))
        if isinstance(part, sympy.harmonic) and len(part.args) == 1:
            in_digammas = _polygamma(0, part.args[0] + 1) - _polygamma(0, 1)
            return self._expanded(self.rewritten.setdefault(part, in_digammas))
        if isinstance(part, (sympy.gamma, sympy.polygamma)):
            return self.functions.setdefault(part, _shifted_function(part))
        if isinstance(part, sympy.log) or (part.is_Pow and not part.exp.has(*SCALES)):
            return self._of_a_positive_value(part)
        raise UnknownGrowthError

    def _of_a_positive_value(self, part: Expr) -> Expr:
        """Expand a logarithm or a power of c (1 + r) times some scales, where r tends to 0."""
        inside = self._expanded(part.args[0])
        if (leading := self._leading(inside)).is_a_bound:
            raise UnknownGrowthError
        rest = sympy.together(inside / leading.term - 1)
        error = Bounded() * rest**2
        if part.is_Pow:
            powers = (scale ** (power * part.exp) for scale, power in zip(SCALES, leading.order))
            return (
                leading.coefficient**part.exp * sympy.Mul(*powers) * (1 + part.exp * rest + error)
            )
        of_gamma, of_size, of_log, *others = leading.order
        if of_gamma != 0 or any(others):
            raise UnknownGrowthError
        return sympy.log(leading.coefficient) + of_size * LOG + of_log * LOG_LOG + rest + error


def _tidy(coefficient: Expr) -> Expr:
    return unguarded(readable(without_gamma_ratios(sympy.expand_log(coefficient, force=True))))


def _polygamma(order: int, argument: Expr) -> Expr:
    return sympy.polygamma(order, argument, evaluate=False)


def _shifted_function(part: Expr) -> Expr:
    """Expand Gamma(n + a), or a derivative of its logarithm, by Stirling's series."""
    shift, size = sympy.expand(part.args[-1]).as_independent(*SCALES, as_Add=True)
    if size != SIZE:
        raise UnknownGrowthError
    rest = Bounded() / SIZE**2
    if isinstance(part, sympy.gamma):
        return GAMMA * SIZE**shift * (1 + shift * (shift - 1) / (2 * SIZE) + rest)
    order = part.args[0]
    if order == 0:
        return LOG + (shift - sympy.S.Half) / SIZE + rest
    if not order.is_Integer:
        raise UnknownGrowthError
    return (-1) ** (order + 1) * sympy.factorial(order - 1) / SIZE**order * (1 + rest * SIZE)


def _in_polygammas(total: sympy.Sum) -> Expr:
    """Return a sum of a rational function in polygamma functions, by partial fractions."""
    (index, first, last), *others = total.limits
    if others or not total.function.is_rational_function(index) or total.function.has(*SCALES):
        raise UnknownGrowthError
    parts = []
    for term in sympy.Add.make_args(sympy.apart(total.function, index)):
        scale, rest = sympy.factor(term).as_independent(index, as_Add=False)
        line, power = rest.as_base_exp()
        if term.is_polynomial(index):
            parts.append(sympy.summation(term, (index, first, last)))
            continue
        if (slope := line.diff(index)).has(index):
            raise UnknownGrowthError
        ends = [
            _polygamma(-power - 1, (line / slope).subs(index, end)) for end in (last + 1, first)
        ]
        weight = scale * slope**power * (-1) ** (-power - 1) / sympy.factorial(-power - 1)
        parts.append(weight * (ends[0] - ends[1]))
    return sympy.Add(*parts)
