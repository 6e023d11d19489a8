"""Reads the range of an index, as in j = 1, ..., J, or k ≥ 1."""

from __future__ import annotations

from typing import NamedTuple

import sympy

from exact_mssp.syntax.grammar import Grammar
from exact_mssp.syntax.statement import read_conditions
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Kind, Nodes, span_of, split, split_at
from exact_mssp.syntax.vocabulary import Vocabulary
from exact_mssp.terms.written import Listed, Relation, Run

_NOT_UNDERSTOOD = "this range is not understood; write it as in j = 1, ..., J"


class IndexRange(NamedTuple):
    """Holds the first and the last value of an index."""

    first: sympy.Expr = sympy.S.One
    last: sympy.Expr = sympy.oo


def read_index_ranges(
    clause: Nodes, vocabulary: Vocabulary, indices: set[str]
) -> dict[sympy.Symbol, IndexRange]:
    """Return the range of each of the `indices` that the clause bounds."""
    (left, *right), signs = split_at(clause, Kind.RELATION)
    if [sign.text for sign in signs] == ["=="]:
        listed = _of_a_list(right[0], vocabulary, span_of(clause))
        return {sympy.Symbol(x.text): listed for x in left if x.kind is Kind.NAME}
    found: dict[sympy.Symbol, IndexRange] = {}
    for stated in read_conditions(clause, vocabulary):
        index, ends = _ends(stated, indices, span_of(clause))
        found[index] = found.get(index, IndexRange())._replace(**ends)
    return found


def _of_a_list(nodes: Nodes, vocabulary: Vocabulary, span: Span) -> IndexRange:
    parts, marks = split(nodes, lambda x: x.kind in (Kind.SEPARATOR, Kind.DOTS) or x.text == ":")
    values = [Grammar(vocabulary).value(part, part[0]) for part in parts if part]
    has_a_gap = any(mark.text != "," for mark in marks)
    last = values.pop() if has_a_gap and parts[-1] else sympy.oo
    whole = _without_gaps(values, span)
    return whole._replace(last=last) if has_a_gap else whole


def _without_gaps(values: list[sympy.Expr], span: Span) -> IndexRange:
    if not values or values != [values[0] + step for step in range(len(values))]:
        raise span.error(_NOT_UNDERSTOOD)
    return IndexRange(values[0], values[-1])


def _ends(
    stated: Relation, indices: set[str], span: Span
) -> tuple[sympy.Symbol, dict[str, sympy.Expr]]:
    sign, index, end = stated.sign, stated.left, stated.right
    if str(index) not in indices:
        sign, index, end = sign.translate(str.maketrans("<>", "><")), end, index
    if sign in ("<", "<="):
        return index, {"last": end - int(sign == "<")}
    if sign in (">", ">="):
        return index, {"first": end + int(sign == ">")}
    if sign != "∈" or str(index) not in indices:
        raise span.error(_NOT_UNDERSTOOD)
    if not isinstance(end, Listed):  # As in k ∈ N, or j ∈ [J].
        is_endless = str(end).startswith(("Nbb", "Zbb"))
        return index, {"last": sympy.oo if is_endless else end}
    if isinstance(run := end.items[0], Run) and len(end.items) == 1 and run.item == run.index:
        return index, IndexRange(run.first, run.last)._asdict()
    return index, _without_gaps([*end.items], span)._asdict()
