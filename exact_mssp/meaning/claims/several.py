"""Writes out a statement about any number of groups or of sets, for two and for three."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from exact_mssp.arithmetic.ranges import outermost
from exact_mssp.meaning.claims.uses import is_indexed, is_of_a_set
from exact_mssp.meaning.roles import Role
from exact_mssp.meaning.scope import Scope
from exact_mssp.terms.written import EVERY, Call, Letter, NamedLaw, Run

_NUMBERS_TRIED = (2, 3)


def written_out(scope: Scope, sides: Sequence[sympy.Expr]) -> list[tuple[list[sympy.Expr], str]]:
    """Return a statement's versions, each with how it falls short. Most have only themselves."""
    whole = sympy.Tuple(*sides)
    ends = {last for body, index, last in _ranges(whole) if _numbers_a_measure(scope, body, index)}
    if len(ends) != 1 or not (end := ends.pop()).is_Symbol or end == EVERY or whole.has(NamedLaw):
        return [([*sides], "")]
    caveat = f"{end} was tried at {' and '.join(map(str, _NUMBERS_TRIED))} only"
    return [([*_unrolled(whole.xreplace({end: sympy.Integer(n)}))], caveat) for n in _NUMBERS_TRIED]


def _ranges(whole: sympy.Basic) -> list[tuple[sympy.Expr, sympy.Expr, sympy.Expr]]:
    operators = whole.atoms(sympy.Sum, sympy.Product)
    return [(x.function, index, last) for x in operators for index, _, last in x.limits]


def _numbers_a_measure(scope: Scope, body: sympy.Expr, index: sympy.Expr) -> bool:
    """Return whether the index is that of a random measure, or of the set that one is of."""
    masses = (x for x in body.atoms(Call) if is_of_a_set(x) and scope.has(x.head, Role.MEASURE))
    return any(mass.has(index) for mass in masses)


def _unrolled(part: sympy.Basic) -> sympy.Basic:
    """Return a formula with each short range between numbers written out."""
    if isinstance(part, (sympy.Sum, sympy.Product)) and (values := _values(*part.limits[-1][1:])):
        body, (index, _, _) = outermost(part)
        terms = (_unrolled(body.xreplace({index: value})) for value in values)
        return sympy.Add(*terms) if isinstance(part, sympy.Sum) else sympy.Mul(*terms)
    if isinstance(part, sympy.Tuple):
        return sympy.Tuple(*(x for item in part for x in _items(item)))
    if not part.args:
        return part
    found = part.func(*map(_unrolled, part.args))
    if is_indexed(found) and all(x.is_Integer for x in found.lower):
        spelling = f"{found.base}_{','.join(map(str, found.lower))}"
        return Letter(found.base, spelling, found.lower, found.upper)
    return found


def _items(item: sympy.Basic) -> list[sympy.Basic]:
    if isinstance(item, Run) and (values := _values(item.first, item.last)):
        return [_unrolled(item.item.xreplace({item.index: value})) for value in values]
    return [_unrolled(item)]


def _values(first: sympy.Expr, last: sympy.Expr) -> list[sympy.Integer]:
    is_short = first.is_Integer and last.is_Integer and last <= max(_NUMBERS_TRIED)
    return [*map(sympy.Integer, range(first, last + 1))] if is_short else []
