"""What the notes of a table define, and the marks that head them."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator
from dataclasses import replace

from exact_mssp.checking.tables import cells
from exact_mssp.errors import FormulaError
from exact_mssp.syntax import shapes, where
from exact_mssp.syntax.clauses import clauses_of
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.tex.tree import Cursor, Kind, Node, Nodes, letters_of, span_of, split
from exact_mssp.syntax.typeset import characters_ahead
from exact_mssp.syntax.vocabulary import Definition

_EQUALS = ("=", r"\coloneqq", r"\equiv")
_ARITHMETIC_IN_WORDS = ("plus", "minus", "times", "over", "divided", "multiplied", "squared")


def _flat(nodes: Nodes) -> Iterator[Node]:
    """Yield the characters, commands and pieces of mathematics in the nodes."""
    for node in nodes:
        if node.kind in (Kind.TOKEN, Kind.MATH):
            yield node
        else:
            yield from _flat(node.children)
            yield Node(Kind.TOKEN, "}", node.span)


def marks_of(notes: Nodes) -> set[str]:
    """Return the letters and numbers that head the notes."""
    cursor, marks = Cursor([*_flat(cells.without_layout(notes))]), set()
    while cursor:
        node = cursor.take()
        marks.add(
            letters_of(cursor.option()) if node.text == r"\item" else cells.detached_mark(node)
        )
    return marks - {""}


def _formulas(notes: Nodes) -> Iterator[list[Node]]:
    r"""Yield the formulas in the notes. One may leave its $...$, as $a = \alpha$ + 1 does."""
    cursor, run = Cursor([*_flat(cells.without_layout(notes))]), list[Node]()
    while cursor:
        ahead, node = characters_ahead(cursor), cursor.take()
        if node.is_blank and node.text != "\n":
            continue
        if run and (ahead.startswith(_ARITHMETIC_IN_WORDS) or ahead.startswith("^")):
            run.append(node._replace(doubt="its definition goes on in words"))
        elif not _is_mathematical(node, ahead, run):
            yield run
            run = []
        elif _has_equals([node]) and not (cells.ends_open(run) or cells.starts_open([node])):
            yield run
            run = [node]
        else:
            run.append(node)
    yield run


def _is_mathematical(node: Node, ahead: str, run: Nodes) -> bool:
    written = [each.text for each in run]
    if node.text == "(":
        return cells.ends_open(run)
    if node.text == ")":
        return written.count("(") > written.count(")")
    if node.text == ".":
        return ahead[1:2].isdigit()
    is_a_sign = node.text in (*cells.OPERATORS, "=") and not ahead.startswith("--") and bool(run)
    return node.kind is Kind.MATH or node.text.isdigit() or is_a_sign


def _has_equals(nodes: Nodes) -> bool:
    return any(node.is_a(Kind.TOKEN, *_EQUALS) for node in cells.as_mathematics(nodes))


def definitions_in(notes: Nodes, names: Collection[str]) -> list[Definition]:
    """Return the definitions in a table's notes.

    One that cannot be read, or that differs from another, is an error where it is used.
    """
    found: list[Definition] = []
    for run in filter(_has_equals, _formulas(notes)):
        for new in _definitions(Passage(cells.as_mathematics(run), span_of(run)), names):
            old = next((each for each in found if where.clashes(each, new)), None)
            if old is None:
                found.append(new)
            elif letters_of(old.body) != letters_of(new.body) or old.arguments != new.arguments:
                found[found.index(old)] = replace(old, problem=f"{old.base} is defined twice")
    return found


def _definitions(passage: Passage, names: Collection[str]) -> Iterator[Definition]:
    try:
        clauses = [clause.nodes for clause in clauses_of(passage.nodes(names), "where")]
        yield from [where.definition_in(x) for x in clauses if not where.is_a_range(x)]
    except FormulaError as error:
        head = split(passage.tree, lambda node: node.is_a(Kind.TOKEN, *_EQUALS))[0][0]
        with contextlib.suppress(FormulaError):
            name, *_ = shapes.head_of(Passage(head, passage.span).nodes(names)) or [None]
            if name is not None:
                problem = f"the note on {name.text} cannot be read: {error.args[0]}"
                yield Definition(name.text, name.base, (), (), passage.span, (), problem)


def has_a_marked_name(notes: Nodes, cell: Nodes) -> bool:
    r"""Return whether the notes define a name such as a^\dagger that ends the cell."""
    printed, bare = cells.leaves(cell), cells.leaves(cells.without_final_sign(cell))
    for run in _formulas(notes) if printed != bare else ():
        written = cells.leaves(run)
        head = written[: written.index("=")] if "=" in written else []
        if len(head) > 2 and "^" in head and printed[-len(head) :] == head:
            return True
    return False
