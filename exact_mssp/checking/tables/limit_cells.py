r"""Reads the limits in a table's cell, such as "$\alpha \to \infty$ or $\sigma \to 1$"."""

from __future__ import annotations

import itertools

from exact_mssp.checking.limits import ParameterLimit
from exact_mssp.checking.tables import cells
from exact_mssp.errors import InputError
from exact_mssp.printing.expressions import to_text
from exact_mssp.syntax import notation, shapes
from exact_mssp.syntax.approaches import with_plain_arrows
from exact_mssp.syntax.binding import NameCheck
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.grammar import Grammar
from exact_mssp.syntax.tex.tabular import TabularCell
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, span_of, split, split_at

_NONE = ("none", "never")
_ARROWS = {x for x, (kind, text) in notation.SIGNS.items() if kind is Kind.ARROW or text == "→"}
_HOW = r"a limit is written as in \alpha \to \infty, or \epsilon = 0"


def states_limits(nodes: Nodes) -> bool:
    has_relation = not {"=", *_ARROWS}.isdisjoint(cells.leaves(nodes))
    return has_relation or cells.words(nodes).lower() in (*_NONE, "always")


def read_limits(cell: TabularCell) -> list[ParameterLimit]:
    """Return the alternative limits in a cell. Commas and "and" join the parts of one limit."""
    if (word := cells.words(cell.nodes).lower()) in (*_NONE, "always"):
        return [ParameterLimit({})] if word == "always" else []
    passage = Passage(cells.without_final_sign(cells.content(cell.nodes)), cell.span)
    fillers = ("as", "if", "when", "for")
    nodes = [
        x for x in passage.nodes(()) if x.kind is not Kind.GAP and not shapes.is_word(x, *fillers)
    ]
    return [*map(_read_limit, split(nodes, lambda node: shapes.is_word(node, "or"))[0])]


def _read_limit(nodes: Nodes) -> ParameterLimit:
    values: dict[str, str] = {}
    approaches: list[tuple[str, str]] = []
    names: list[str] = []
    clauses = split(nodes, lambda x: x.kind is Kind.SEPARATOR or shapes.is_word(x, "and"))[0]
    for clause in filter(None, clauses):
        # A limit that runs over two lines may repeat its arrow, which leaves an empty side.
        (*sides, last), signs = split_at(clause, Kind.RELATION, Kind.ARROW)
        if not signs:  # As in "a, b -> 0", its value is still to come.
            names.append(_text(last))
            continue
        if not last or any(sign.text not in ("==", "→", "up", "down") for sign in signs):
            raise InputError(_HOW)
        names += [_text(name) for side in sides if side for name in _entries(side)]
        ends = _entries(last)
        if len(ends) not in (1, len(names)) or len({*values, *names}) < len(values) + len(names):
            raise InputError(f"{span_of(clause).text} does not give each parameter one value")
        for name, end in zip(names, itertools.cycle(ends)):
            values[name] = _text(with_plain_arrows(end)[0])
            approaches += [(name, side) for side in with_plain_arrows([*signs, *end])[1]]
        names = []
    if names or not values:
        raise InputError(_HOW)
    return ParameterLimit(values, sides=approaches)


def _text(nodes: Nodes) -> str:
    binding = NameCheck(None)
    reader = Grammar(binding.vocabulary)
    return to_text(binding.bind(reader.limit(nodes, nodes[0]), reader.record, nodes[0]))


def _entries(side: Nodes) -> list[list[Node]]:
    brackets = shapes.lone(side, Kind.BRACKETS, "(")
    entries = shapes.items(brackets.children) if brackets else [list(side)]
    if not all(entries):
        raise InputError(_HOW)
    return entries
