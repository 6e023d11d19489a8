"""Reads a name and its subscript: a symbol, a letter with indices, or a defined term."""

from __future__ import annotations

import itertools
import re

import sympy

from exact_mssp.syntax import shapes
from exact_mssp.syntax.lists import read_list
from exact_mssp.syntax.reader import Reader
from exact_mssp.syntax.shapes import indices_of
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, has, split_at
from exact_mssp.terms import functions
from exact_mssp.terms.discrete import ALL, Entry, Indicator
from exact_mssp.terms.written import EVERY, Letter, Run, Stretch, Words


def read_name(reader: Reader, name: Node) -> sympy.Expr:
    vocabulary, mentioned = reader.vocabulary, shapes.names_in(name.children)
    reader.uses += [(used, name) for used in [name.text, *mentioned]]
    if name.text in reader.bound:
        order = list(reader.bound)
        if any(index in order[order.index(name.text) + 1 :] for index in mentioned):
            raise name.error(f"{name.text} is one variable, so its subscript cannot vary")
        return reader.bound[name.text]
    varies = any(index in reader.bound for index in mentioned)
    if not varies:
        for definition in vocabulary.definitions:
            if definition.name == name.text and not definition.arguments:
                return reader.expand(definition, {}, name)
        if spelling := vocabulary.spelling_of(name.text):
            return _symbol(reader, name, spelling)
        if name.text in reader.variables:
            return _symbol(reader, name, name.text)
    if shapes.lone(name.children, Kind.SIGN, "+"):  # K_+ is one name.
        return _symbol(reader, name, name.text)
    if shapes.lone(name.children, Kind.RELATION, "!="):
        reader.doubt(name, "an event stands where a value is expected")
        return Words("apart", [])
    if name.children[1:] and name.children[0].is_a(Kind.RELATION, ">", ">="):
        return _of_the_later(reader, name)
    if name.children[1:] and name.children[0].is_a(Kind.RELATION, "<"):
        return _of_the_earlier(reader, name)
    if name.text == "oo":
        reader.infinities.append(name)
        return sympy.Symbol("oo")
    if name.children and (value := _indexed(reader, name)) is not None:
        return value
    has_margin = any(map(shapes.is_margin, name.children))
    if name.children and (varies or has_margin or not vocabulary.is_number(name.text)):
        return as_letter(reader, name)
    return _symbol(reader, name, name.text)


def _symbol(reader: Reader, name: Node, spelling: str) -> sympy.Symbol:
    reader.vocabulary.places.setdefault(spelling, name.span)
    return reader.mention(name, sympy.Symbol(spelling))


def as_letter(reader: Reader, name: Node, upper: list[sympy.Expr] | None = None) -> sympy.Expr:
    """Read a name and its indices as a letter, just as it is written.

    A subscript that is a mere label, as in K_{DM}, gives no indices.
    """
    places, start = reader.vocabulary.places, len(reader.record)
    places.setdefault(name.text, name.span)
    places.setdefault(name.base, name.span)
    has_numbers = {node.text for node in name.children} <= reader.vocabulary.factors
    is_label = _is_label(name.children) and not has_numbers
    indices = indices_of(name) if name.children and not is_label else []
    if name.base != "delta" and len(indices) == 1 and has(indices[0], Kind.COLON):
        run = _sliced(reader, name, [], indices[0])
        return Letter(name.base, name.text, [Stretch(run.first, run.last)], upper) if upper else run
    if len(indices) == 2 and has(indices[1], Kind.COLON):
        return _sliced(reader, name, [reader.value(indices[0], name)], indices[1])
    if any(shapes.lone(index, Kind.DOTS) for index in indices):
        lower = read_list(reader, name.children, name)
    else:
        lower = [_index(reader, index, name) for index in indices]
    return reader.mention(name, Letter(_without_a_bar(name), name.text, lower, upper or []), start)


def _without_a_bar(name: Node) -> str:
    """Return the name's base, without the bar that a margin may have over it."""
    has_a_margin = any(map(shapes.is_margin, name.children))
    return name.base.removesuffix("bar") if has_a_margin else name.base


def _of_the_earlier(reader: Reader, name: Node) -> Run:
    """Read z_{<n} as z_{1:n-1}."""
    reader.doubt(name, "a list stands where a value is expected")
    index, last = sympy.Dummy("i", integer=True), reader.value(name.children[1:], name) - 1
    return Run(Letter(name.base, name.text, [index], []), index, 1, last)


def _of_the_later(reader: Reader, name: Node) -> sympy.Expr:
    """Read n_{>k} as the sum of n_l over l > k."""
    sign, *bound = name.children
    reader.doubt(name, "write this sum out")
    index, first = sympy.Dummy("l", integer=True), reader.value(bound, name) + int(sign.text == ">")
    return sympy.Sum(Letter(name.base, name.base, [index], []), (index, first, EVERY))


def _is_label(subscript: Nodes) -> bool:
    if shapes.lone(subscript, Kind.SIGN):
        return True
    if (number := shapes.lone(subscript, Kind.NUMBER)) and re.match(r"0\d", number.text):
        return True  # α_00 is not α_0.
    if any(node.is_word and len(node.text) > 1 for node in subscript):
        return True
    are_capitals = all(node.kind is Kind.NAME and node.text.isupper() for node in subscript)
    return are_capitals and len(subscript) > 1


def _sliced(reader: Reader, name: Node, before: list[sympy.Expr], ends: Nodes) -> Run:
    """Read a slice such as X_{1:n} as a run."""
    reader.doubt(name, "a list stands where a value is expected")
    first, *rest = (reader.value(end, name) for end in split_at(ends, Kind.COLON)[0])
    index = sympy.Dummy("i", integer=True)
    return Run(Letter(name.base, name.text, [*before, index], []), index, first, rest[-1])


def _index(reader: Reader, index: Nodes, name: Node) -> sympy.Expr:
    if len(index) == 1 and shapes.is_margin(index[0]):
        return ALL
    return reader.value(index, name)


def read_indices(reader: Reader, name: Node) -> list[sympy.Expr]:
    check_indices_are_apart(name)
    return [_index(reader, index, name) for index in indices_of(name)]


def check_indices_are_apart(name: Node) -> None:
    indices = indices_of(name)
    if len(indices) == 1:
        for left, right in itertools.pairwise(indices[0]):
            is_letter = right.kind is Kind.NAME and len(right.text) == 1
            if is_letter and left.kind in (Kind.NAME, Kind.NUMBER) and len(left.text) == 1:
                raise name.error("is this one index or several? Put commas between them")


def _indexed(reader: Reader, name: Node) -> sympy.Expr | None:
    vocabulary, count = reader.vocabulary, len(indices_of(name))
    for definition in vocabulary.definitions:
        shape = (definition.base, len(definition.indices), definition.arguments)
        if shape == (name.base, count, ()):
            values = dict(zip(definition.indices, _whole_indices(reader, name)))
            return reader.expand(definition, values, name)
    if (array := _without_a_bar(name)) in reader.summed_arrays:
        if reader.summed_arrays[array] != count:
            raise name.error(f"the range of {array} has another number of indices")
        return Entry(array, *read_indices(reader, name))
    if is_harmonic(reader, name):
        return reader.apply(name, functions.harmonic, reader.value(name.children, name))
    if _is_kronecker(reader, name):
        return Indicator(sympy.Eq(*_whole_indices(reader, name)))
    return None


def _is_kronecker(reader: Reader, name: Node) -> bool:
    vocabulary = reader.vocabulary
    if name.base != "delta" or vocabulary.is_number("delta") or vocabulary.has_family("delta"):
        return False
    has_letters_with_indices = any(x.kind is Kind.NAME and x.children for x in name.children)
    return len(indices_of(name)) == 2 and not has_letters_with_indices


def _whole_indices(reader: Reader, name: Node) -> list[sympy.Expr]:
    indices = read_indices(reader, name)
    if ALL in indices:
        raise name.error(f"{name.base} has no margins; write the sum out")
    return indices


def is_harmonic(reader: Reader, name: Node) -> bool:
    """Return whether this is the harmonic number H_n, and H no name, as of a base measure."""
    vocabulary, subscript = reader.vocabulary, name.children
    if name.base != "H" or name.text in reader.bound or "H" in reader.bound | reader.summed_arrays:
        return False
    if vocabulary.has_family("H") or name.text in ("H", "H_0") or _is_label(subscript):
        return False
    if shapes.lone(subscript, Kind.NUMBER):
        return False
    if vocabulary.is_number(name.text) and any(node.is_word for node in subscript):
        return False
    # H has one index, so 2n is a product.
    has_coefficient = len(subscript) > 1 and subscript[0].kind is Kind.NUMBER
    return len(indices_of(name._replace(children=subscript[has_coefficient:]))) == 1


def is_own(reader: Reader, name: Node) -> bool:
    """Return whether the name is a known number, a defined one or an index."""
    vocabulary, text = reader.vocabulary, name.text
    return vocabulary.is_number(text) or vocabulary.is_scalar(text) or text in reader.bound
