"""Reads what a sum or a product runs over, from under its sign or from a where-clause."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy

from exact_mssp.syntax import shapes
from exact_mssp.syntax.dots import with_runs
from exact_mssp.syntax.reader import Factor, Reader
from exact_mssp.syntax.record import OpenTerm
from exact_mssp.syntax.shapes import items, lone, subscript_letters
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, span_of, split_at
from exact_mssp.terms import functions
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.operations import OperationError
from exact_mssp.terms.written import EVERY, Distinct

_HOW = r"write i=1 below the sign and the last value above it, or 1 \le i \le k below it"
_NEEDS_WHOLE_VALUES = f"this range needs whole first and last values: {_HOW}"


class WrittenRange(NamedTuple):
    """Holds one range of a sum or a product.

    `variable` is an index, or the general entry of an array. The terms get the `factor`.
    """

    name: str
    variable: sympy.Expr
    lower: sympy.Expr
    upper: sympy.Expr
    factor: sympy.Expr = sympy.S.One


def index_range(name: str, lower: sympy.Expr, upper: sympy.Expr) -> WrittenRange:
    return WrittenRange(name, sympy.Dummy(name, integer=True), lower, upper)


def read_ranges(reader: Reader, sign: Factor) -> list[WrittenRange]:
    """Read the ranges of one sign for a sum or a product, the outermost first."""
    scripts = {suffix.mark.text: suffix.content for suffix in sign.suffixes}
    if "_" not in scripts or len(scripts) < len(sign.suffixes) or "!" in scripts:
        raise sign.atom.error(f"this needs one range: {_HOW}")
    below = scripts["_"]
    if len(below) == 1 and below[0].is_a(Kind.BRACKETS, "{", "("):
        below = below[0].children
    conditions = items(below)
    if not all(conditions):
        raise sign.atom.error(f"this range is not understood: {_HOW}")
    upper = reader.limit(scripts["^"], sign.atom) if "^" in scripts else None
    names = [name for condition in conditions if (name := lone(condition, Kind.NAME))]
    if len(names) == len(conditions) == 1 and upper is not None:
        reader.doubt(names[0], f"this range has no first value: {_HOW}")
        return [index_range(names[0].text, sympy.S.One, upper)]
    if len(names) == len(conditions) and upper is None:
        return [each for name in names for each in _from_where_clause(reader, name)]
    return _from_conditions(reader, conditions, upper)


def _from_where_clause(reader: Reader, name: Node) -> list[WrittenRange]:
    key = name.text.removesuffix("bold")
    clause = reader.vocabulary.ranges.get(key)
    if clause is None and key != name.text:
        advice = rf"say in a where-clause 1 \le {key}_d \le n_d"
        raise name.error(f"the range of {key} is not given: {advice}")
    if clause is None:
        return [_over_all(reader, name)]
    reader.vocabulary.used_clauses.add(span_of(clause))
    inner = reader.for_clause(reader.bound)
    ranges = _from_conditions(inner, items(clause), None, is_where_clause=True)
    inner.check_names()
    reader.record.append(OpenTerm(name, None, inner.record))
    if key != name.text and not isinstance(ranges[0].variable, Entry):
        raise name.error(f"the range of an array needs indices, as in {key}_d")
    return ranges


def _over_all(reader: Reader, name: Node) -> WrittenRange:
    reader.doubt(name, f"the range of {name.text} is not given: {_HOW}")
    return index_range(name.text, sympy.S.One, EVERY)


def _from_conditions(
    reader: Reader,
    conditions: Sequence[Nodes],
    upper: sympy.Expr | None,
    is_where_clause: bool = False,
) -> list[WrittenRange]:
    relation, *rest = conditions
    place, (sides, marks) = relation[0], split_at(relation, Kind.RELATION)
    if others := _of_the_others(reader, conditions):
        return [_over_all(reader, others)]
    signs, name = [mark.text for mark in marks], lone(sides[0], Kind.NAME)
    if set(signs) == {"!="} and not rest and upper is None:
        return _of_distinct_indices(reader, sides, place)
    is_listed = len(rest) == 2 and lone(rest[0], Kind.DOTS) and upper is None
    if not signs or (rest and not (is_listed and signs == ["=="])):
        raise place.error(f"this range is not understood: {_HOW}")
    if name and signs == ["∈"] and len(sides[1]) == 1 and sides[1][0].kind is Kind.NAME:
        reader.vocabulary.summed_sets.add(sides[1][0].base)
        return [_over_all(reader, name)]  # The blocks of a partition.
    if name and signs == ["∈"] and shapes.is_an_initial_segment(sides[1]):
        return [_between(reader, name, sympy.S.One, reader.limit(sides[1], place), ["==", "<="])]
    if name and len(signs) == 1:
        upper = reader.limit(rest[1], place) if is_listed else upper
        return [_from_one_bound(reader, name, signs[0], reader.limit(sides[1], place), upper)]
    if set(signs) <= {">", ">="}:
        sides, signs = sides[::-1], [sign.replace(">", "<") for sign in signs[::-1]]
    names = [name for side in sides[1:-1] if (name := lone(side, Kind.NAME))]
    is_chain = set(signs) <= {"<", "<="} and 0 < len(names) == len(sides) - 2
    if not is_chain or upper is not None or len({name.text for name in names}) < len(names):
        raise place.error(f"this range is not understood: {_HOW}")
    if len(names) == 1 and _is_array(reader, names[0], is_where_clause):
        own = array_range(reader, names[0], subscript_letters(names[0]), sides[::2], signs)
        return [_with_empty_cells(own)]
    lowest, highest = reader.limit(sides[0], place), reader.limit(sides[-1], place)
    return list(_chain(reader, names, signs, lowest, highest))


def _of_distinct_indices(reader: Reader, sides: Sequence[Nodes], place: Node) -> list[WrittenRange]:
    """Return the ranges of h ≠ l, or of h_1 ≠ ... ≠ h_D. An outer sum's index stays that."""
    names = [name for side in sides if (name := lone(side, Kind.NAME))]
    if len(names) == len(sides) - 1 > 1 and lone(sides[-2], Kind.DOTS):
        dots, (*first, last) = sides[-2][0], (reader.value([name], place) for name in names)
        listed = Distinct(with_runs([*first, dots, last]))
        return [_over_all(reader, names[0]._replace(text="distinct"))._replace(factor=listed)]
    own = [_over_all(reader, name) for name in names if name.text not in reader.bound]
    if len(names) < len(sides) or not own:
        raise place.error(f"this range is not understood: {_HOW}")
    outer = [reader.bound[name.text] for name in names if name.text in reader.bound]
    return [*own[:-1], own[-1]._replace(factor=Distinct([*outer, *(x.variable for x in own)]))]


def _of_the_others(reader: Reader, conditions: Sequence[Nodes]) -> Node | None:
    """Return the j of j ≠ i or of j = 1, j ≠ i, if i is left out, and so is not seen."""
    *starts, last = conditions
    sides, signs = split_at(last, Kind.RELATION)
    names = [lone(side, Kind.NAME) for side in sides]
    others = [x for x in names if x and x.text != reader.vocabulary.left_out]
    if [sign.text for sign in signs] != ["!="] or None in names or len(others) != 1:
        return None
    from_one = [others[0].text, "==", "1"]
    return others[0] if all([x.text for x in each] == from_one for each in starts) else None


def _with_empty_cells(array: WrittenRange) -> WrittenRange:
    """Return a range such as 1 ≤ t_{j,d} ≤ n_{j,d} with an entry 0 where its cell is empty."""
    indices = array.variable.indices
    is_of_cells = len(indices) > 1 and all(map(array.upper.has, indices)) and not array.upper.is_Add
    return (
        array._replace(lower=functions.least(sympy.S.One, array.upper))
        if is_of_cells and array.lower == 1
        else array
    )


def _from_one_bound(
    reader: Reader, name: Node, sign: str, bound: sympy.Expr, upper: sympy.Expr | None
) -> WrittenRange:
    if sign == "==":
        if upper is None:
            raise name.error(_NEEDS_WHOLE_VALUES)
        return _between(reader, name, bound, upper, ["==", "<="])
    if sign in (">", ">="):
        last = sympy.oo if upper is None else upper
        return _between(reader, name, bound, last, [sign.replace(">", "<"), "<="])
    if sign in ("<", "<=") and upper is None:
        problem = f"does this start at 0 or at 1? To choose, {_HOW}"
        ways = (f"a range such as i < k starts at {first}" for first in (1, 0))
        first = 1 - reader.vocabulary.choose(name, problem, *ways)
        return _between(reader, name, sympy.Integer(first), bound, ["<=", sign])
    raise name.error(f"this range is not understood: {_HOW}")


def _chain(
    reader: Reader, names: list[Node], signs: list[str], lowest: sympy.Expr, highest: sympy.Expr
) -> Iterator[WrittenRange]:
    """Yield a chain's ranges: 1 <= i < j <= k is i from 1 to k - 1, then j from i + 1 to k."""
    below = lowest
    for place, name in enumerate(names):
        upper = highest - signs[place + 1 : -1].count("<")
        each = _between(reader, name, below, upper, [signs[place], signs[-1]])
        below = each.variable
        yield each


def _is_array(reader: Reader, name: Node, is_where_clause: bool) -> bool:
    """Return whether the name is an array, whose subscript is made of new letters.

    In a sum over j, t_j is one variable.
    """
    letters = shapes.subscript_letters(name)
    if not letters or is_where_clause:
        return bool(letters)
    is_new = [not reader.vocabulary.is_scalar(letter) for letter in letters]
    return any(is_new) and not any(letter in reader.bound for letter in letters)


def array_range(
    reader: Reader, name: Node, letters: list[str], limits: Sequence[Nodes], signs: list[str]
) -> WrittenRange:
    if name.base in [*reader.vocabulary.arrays, *reader.summed_arrays]:
        raise name.error(f"{name.base} is already an array; sum over another letter")
    if len(set(letters)) < len(letters):
        raise name.error("the indices of an array's range must differ")
    indices = {letter: sympy.Dummy(letter, integer=True) for letter in letters}
    with reader.binding(indices):
        lower, upper = (reader.limit(limit, name) for limit in limits)
    entry = Entry(name.base, *indices.values())
    return WrittenRange(name.base, *reader.apply(name, _rounded, entry, lower, upper, signs))


def _between(
    reader: Reader, name: Node, lower: sympy.Expr, upper: sympy.Expr, signs: list[str]
) -> WrittenRange:
    index = sympy.Dummy(name.text, integer=True)
    return WrittenRange(name.text, *reader.apply(name, _rounded, index, lower, upper, signs))


def _rounded(
    variable: sympy.Expr, lower: sympy.Expr, upper: sympy.Expr, signs: list[str]
) -> sympy.Tuple:
    """Return the limits as a sum holds them, so that they are rounded again once values are in."""
    if signs[0] == "==" and (not _looks_whole(lower) or lower.is_infinite):
        raise OperationError(_NEEDS_WHOLE_VALUES)
    return sympy.Tuple(variable, _first(lower, signs[0]), _last(upper, signs[1]))


def _looks_whole(limit: sympy.Expr) -> bool:
    """Return whether a limit looks like a whole number, as a name does and n/2 does not."""
    if limit.is_Add or limit.is_Mul:
        return all(map(_looks_whole, limit.args))
    if limit.is_Pow:
        return not limit.exp.is_negative and all(map(_looks_whole, limit.args))
    return bool(limit.is_integer or limit.is_infinite or not limit.is_number)


def _first(bound: sympy.Expr, sign: str) -> sympy.Expr:
    if _looks_whole(bound):
        return bound + 1 if sign == "<" else bound
    return sympy.floor(bound) + 1 if sign == "<" else sympy.ceiling(bound)


def _last(bound: sympy.Expr, sign: str) -> sympy.Expr:
    if _looks_whole(bound):
        return bound - 1 if sign == "<" else bound
    return sympy.ceiling(bound) - 1 if sign == "<" else sympy.floor(bound)
