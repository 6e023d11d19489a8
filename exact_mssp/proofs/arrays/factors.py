"""Takes a formula in the counts n_{j,d} apart: into summands, and each of those into levels.

A factor belongs to a cell, a row, a column or the whole, by the products that it must stand in.
With a given number of groups a whole column is one cell, and there are no rows or columns.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import sympy
from sympy import Expr

from exact_mssp.arithmetic.ranges import outermost
from exact_mssp.proofs.algebra import NoProofError
from exact_mssp.terms.discrete import ALL, ArraySum, Entry, Indicator
from exact_mssp.terms.random import GROUPS, SPECIES

GROUP, COLUMN = sympy.Dummy("j"), sympy.Dummy("d")
AXES = {GROUPS: GROUP, SPECIES: COLUMN}
# J k, which is no linear function of the two.
CELL_COUNT = sympy.Dummy("Jk")
LENGTHS = {axis: length for length, axis in AXES.items()}

# The indices that a factor depends on.
ArrayLevel = frozenset[sympy.Symbol]
WHOLE: ArrayLevel = frozenset()

_MOST_SUMMANDS, _LONGEST_UNROLLED = 60, 8
_LETTERS = "tuvwxyz"


class ArraySummand(NamedTuple):
    """Stands for the sum of `body` over all values of the `arrays`.

    Their ranges are indicators in the body.
    """

    arrays: tuple[Entry, ...]
    body: Expr

    def with_entries(self, arrays: Sequence[Entry], value: Callable[[Entry], Expr]) -> ArraySummand:
        """Return a sum over other arrays, in which each entry of the old ones has this value."""
        names = {array.name for array in self.arrays}
        body = self.body.replace(lambda x: isinstance(x, Entry) and x.name in names, value)
        return ArraySummand(tuple(arrays), body)

    def renamed(self, order: Sequence[int]) -> ArraySummand:
        """Return the summand with the usual letters for its arrays, taken in this order."""
        listed = [self.arrays[place] for place in order]
        letters = {array.name: _letter(place) for place, array in enumerate(listed)}
        arrays = [Entry(letters[array.name], *array.indices) for array in listed]
        return self.with_entries(arrays, lambda x: Entry(letters[x.name], *x.indices))

    def rows(self) -> list[set[Expr]]:
        """Return, for each array, the groups whose counts stand beside it in a range."""
        ranges = [x.atoms(Entry) for x in self.body.atoms(Indicator)]
        beside = ([x for x in ranges if any(e.name == a.name for e in x)] for a in self.arrays)
        return [{e.indices[0] for x in own for e in x if e.name == "n"} for own in beside]

    def levels(self) -> dict[ArrayLevel, Expr]:
        found = defaultdict(list)
        for level, factor in _factors(self.body, ()):
            found[level].append(factor)
        return defaultdict(lambda: sympy.S.One, {x: sympy.Mul(*own) for x, own in found.items()})


def _letter(place: int) -> str:
    if place >= len(_LETTERS):
        raise NoProofError
    return _LETTERS[place]


def along_an_axis(operator: Expr) -> tuple[Expr, sympy.Symbol]:
    """Return the body of a sum or product over all groups or species, and its usual index."""
    body, (index, first, last) = outermost(operator)
    if first != 1 or last not in AXES or (AXES[last] in body.free_symbols - {index}):
        raise NoProofError
    return body.xreplace({index: AXES[last]}), AXES[last]


def over(operator: type, body: Expr, axes: Sequence[sympy.Symbol]) -> Expr:
    for axis in axes:
        own = sympy.Dummy(axis.name, integer=True)
        body = operator(body.xreplace({axis: own}), (own, 1, LENGTHS[axis]))
    return body


def summands_of(formula: Expr, groups: int | None) -> list[ArraySummand]:
    """Return the formula as a list of summands, each a sum over arrays.

    With a number of `groups`, every array that is summed over is a vector over the species.
    """
    found = _summands(formula if groups is None else formula.xreplace({GROUPS: sympy.S(groups)}))
    return found if groups is None else [_with_rows_apart(each, groups) for each in found]


def _has_products(part: Expr) -> bool:
    return part.has(ArraySum) or any(x.has(Entry) for x in part.atoms(sympy.Product))


def _summands(formula: Expr) -> list[ArraySummand]:
    if isinstance(formula, ArraySum):
        return _opened(formula)
    if isinstance(formula, (sympy.Sum, sympy.Product)) and _is_short(formula):
        return _summands(_unrolled(formula))
    if not _has_products(formula) or not (formula.is_Add or formula.is_Mul):
        return [ArraySummand((), formula)]
    if formula.is_Add:
        return [summand for term in formula.args for summand in _summands(term)]
    choices = [*itertools.islice(itertools.product(*map(_summands, formula.args)), 99)]
    if len(choices) > _MOST_SUMMANDS:
        raise NoProofError
    return [
        ArraySummand(sum((x.arrays for x in parts), ()), sympy.Mul(*(x.body for x in parts)))
        for parts in choices
    ]


def _opened(total: ArraySum) -> list[ArraySummand]:
    """Return the summands of a sum over an array, with its range as indicators.

    The array gets a name of its own, its indices in the usual order, and margins as sums.
    """
    indices, name = total.entry.indices, f"array {sympy.Dummy().dummy_index}"
    counts = {x.indices for x in sympy.Tuple(total.lower, total.upper).atoms(Entry)}
    step = -1 if len(indices) == 2 and indices[::-1] in counts else 1
    axes = (GROUP, COLUMN)[-len(indices) :]

    def entry(own: Entry) -> Expr:
        places = own.indices[::step]
        if len(places) != len(axes):
            raise NoProofError
        full = {axis: sympy.Dummy(axis.name) for axis, x in zip(axes, places) if x is ALL}
        value = Entry(name, *(full.get(axis, x) for axis, x in zip(axes, places)))
        for axis, index in full.items():
            value = sympy.Sum(value, (index, 1, LENGTHS[axis]))
        return value

    array, usual = Entry(name, *axes), dict(zip(indices[::step], axes))
    lower, upper = (end.xreplace(usual) for end in (total.lower, total.upper))
    within = over(sympy.Product, Indicator(lower <= array) * Indicator(array <= upper), axes)
    body = total.body.replace(lambda x: isinstance(x, Entry) and x.name == total.entry.name, entry)
    return [ArraySummand((array, *x.arrays), within * x.body) for x in _summands(body)]


def _is_short(operator: Expr) -> bool:
    _, first, last = operator.limits[-1]
    is_fixed = first.is_Integer and last.is_Integer and last - first < _LONGEST_UNROLLED
    return bool(is_fixed and operator.has(Entry))


def _unrolled(operator: Expr) -> Expr:
    body, (index, first, last) = outermost(operator)
    terms = (body.xreplace({index: sympy.Integer(i)}) for i in range(first, last + 1))
    return (sympy.Add if isinstance(operator, sympy.Sum) else sympy.Mul)(*terms)


def _with_rows_apart(summand: ArraySummand, groups: int) -> ArraySummand:
    def unrolled(part: Expr) -> Expr:
        if isinstance(part, (sympy.Sum, sympy.Product)):
            if _is_short(part):
                return unrolled(_unrolled(part))
            body, limit = outermost(part)
            return part.func(unrolled(body), limit)
        if isinstance(part, Entry) and part.name == "n" and part.indices[0] is ALL:
            return sympy.Add(*(Entry("n", j, *part.indices[1:]) for j in range(1, groups + 1)))
        return part.func(*map(unrolled, part.args)) if part.args and part.has(Entry) else part

    def entry(own: Entry) -> Expr:
        *group, column = own.indices
        return Entry(f"{own.name} {group[0]}", column) if group else own

    arrays = [
        entry(array.xreplace({GROUP: sympy.Integer(j)}))
        for array in summand.arrays
        for j in range(1, 2 if len(array.indices) == 1 else groups + 1)
    ]
    body = unrolled(summand.body.xreplace({GROUPS: sympy.Integer(groups)}))
    return summand._replace(body=body).with_entries(arrays, entry)


def _factors(part: Expr, axes: tuple[sympy.Symbol, ...]) -> Iterator[tuple[ArrayLevel, Expr]]:
    """Yield each factor with its level. `axes` are those of the products around the part."""
    if part.is_Mul:
        for factor in part.args:
            yield from _factors(factor, axes)
    elif part.is_Pow and part.exp.is_Integer and _has_products(part.base):
        yield from ((level, x**part.exp) for level, x in _factors(part.base, axes))
    elif isinstance(part, sympy.Abs) and part.args[0].is_Mul:
        yield from _factors(sympy.Mul(*map(sympy.Abs, part.args[0].args)), axes)
    elif isinstance(part, sympy.Product) and _is_over_entries(part):
        body, axis = along_an_axis(part)
        if axis in axes:
            raise NoProofError
        yield from _factors(body, (*axes, axis))
    else:
        if part.is_Pow and part.exp.has(GROUPS) and part.exp.has(SPECIES):
            part = part.base ** sympy.expand(part.exp).subs(GROUPS * SPECIES, CELL_COUNT)
        level = frozenset(x for x in axes if any(x in e.indices for e in part.atoms(Entry)))
        yield level, over(sympy.Product, part, [axis for axis in axes if axis not in level])


def _is_over_entries(product: sympy.Product) -> bool:
    indices = {index for entry in product.atoms(Entry) for index in entry.indices}
    return not indices.isdisjoint(product.variables)
