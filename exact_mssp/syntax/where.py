"""Reads where-clauses: definitions of names and functions, and the ranges of indices and arrays."""

from __future__ import annotations

from exact_mssp.syntax import shapes
from exact_mssp.syntax.notation import INEQUALITIES
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, has, span_of, split_at
from exact_mssp.syntax.vocabulary import Definition, Vocabulary

_SHAPES = r"a where-clause is like a = 1, V_{n,k} = ..., G(x) = ... or 1 \le t_d \le n_d"


def is_a_range(clause: Nodes) -> bool:
    signs = [sign.text for sign in split_at(clause, Kind.RELATION)[1]]
    return bool(signs) and (signs[0] in INEQUALITIES or has(clause, Kind.SEPARATOR))


def as_inequalities(clause: Nodes) -> Nodes:
    """Write x ∈ (a, b] as a < x ≤ b, and x ∈ {a, ..., b} as a ≤ x ≤ b."""
    (left, *others), signs = split_at(clause, Kind.RELATION)
    group = shapes.lone(others[0], Kind.BRACKETS) if [x.text for x in signs] == ["∈"] else None
    ends = shapes.items(group.children) if group else []
    is_a_run = len(ends) == 3 and shapes.lone(ends[1], Kind.DOTS) is not None
    if not group or not all(ends) or not (is_a_run if group.text == r"\{" else len(ends) == 2):
        return clause
    brackets = {"(": "()", "[": "[]", r"\{": "[]"}.get(group.text, group.text)
    below, above = (signs[0]._replace(text="<=" if x in "[]" else "<") for x in brackets)
    return [*ends[0], below, *left, above, *ends[-1]]


def definition_in(clause: Nodes) -> Definition:
    (head, *bodies), signs = split_at(clause, Kind.RELATION)
    if not signs or signs[0].text != "==" or not (named := _defined_head(head)):
        raise clause[0].error(_SHAPES)
    if len(signs) > 1:
        raise signs[1].error("a definition has one =; put commas between them")
    name, arguments = named
    indices = tuple(shapes.subscript_letters(name)) if name.children else ()
    if len({*indices, *arguments}) < len(indices) + len(arguments):
        raise name.error("the indices and arguments of a definition must differ")
    return Definition(name.text, name.base, indices, arguments, span_of(clause), bodies[0])


def _defined_head(head: Nodes) -> tuple[Node, tuple[str, ...]] | None:
    """Return the name and the arguments that a left side defines, or None.

    A name between bars may be defined too, as the total |m| of an array is.
    """
    bars = shapes.lone(head, Kind.BRACKETS, "|")
    if bars and (name := shapes.lone(bars.children, Kind.NAME)):
        return name._replace(text=f"|{name.text}|", children=()), ()
    return shapes.head_of(head)


def has_a_meaning(new: Definition, vocabulary: Vocabulary) -> bool:
    is_array = new.name != new.base and new.base in vocabulary.arrays
    return new.name in (vocabulary.numbers or ()) or is_array or bool(vocabulary.masses(new.name))


def clashes(old: Definition, new: Definition) -> bool:
    has_same_indices = old.base == new.base and 0 < len(old.indices) == len(new.indices)
    return old.name == new.name or (has_same_indices and len(old.arguments) == len(new.arguments))


def add_definition(vocabulary: Vocabulary, new: Definition) -> None:
    if has_a_meaning(new, vocabulary):
        raise new.clause.error(f"{new.name} already has a meaning; drop this, or rename it")
    if any(clashes(old, new) for old in vocabulary.definitions):
        raise new.clause.error(f"{new.base} is defined twice")
    vocabulary.definitions.append(new)


def add_range(vocabulary: Vocabulary, clause: Nodes) -> None:
    """Record a range for a sum that gives none. If no sum takes it, it is a condition."""
    clause = as_inequalities(clause)
    sides = split_at(clause, Kind.RELATION)[0]
    if len(sides) > 3 or not (name := shapes.lone(sides[len(sides) - 2], Kind.NAME)):
        return
    vocabulary.ranges.setdefault(name.base, clause)
