"""Reads a name and its subscript: a symbol, an entry of an array, or a defined term."""

from __future__ import annotations

import itertools

import sympy

from exact_mssp.errors import FormulaError
from exact_mssp.syntax import shapes
from exact_mssp.syntax.reader import Reader
from exact_mssp.syntax.shapes import indices_of
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, has, split_at
from exact_mssp.terms import functions
from exact_mssp.terms.discrete import ALL, Entry, Indicator
from exact_mssp.terms.written import Letter, Run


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
        if (value := vocabulary.value(name.text, constants=not reader.is_open)) is not None:
            vocabulary.used_names.add(name.text)
            return value
    has_margin = any(map(shapes.is_margin, name.children))
    if name.children and (value := _indexed(reader, name, varies or has_margin)) is not None:
        return value
    if reader.is_open and name.text != "oo":
        return as_letter(reader, name) if name.children else _open_symbol(reader, name)
    reader.unknown.append(name)
    return sympy.Symbol(name.text)


def _open_symbol(reader: Reader, name: Node) -> sympy.Symbol:
    reader.vocabulary.places.setdefault(name.text, name.span)
    return sympy.Symbol(name.text)


def as_letter(reader: Reader, name: Node, upper: list[sympy.Expr] | None = None) -> sympy.Expr:
    """As it is written. A subscript that is a mere label, as in K_{DM}, gives no indices."""
    places = reader.vocabulary.places
    places.setdefault(name.text, name.span)
    places.setdefault(name.base, name.span)
    indices = indices_of(name) if name.children and not _is_label(name.children) else []
    if name.base != "delta" and len(indices) == 1 and has(indices[0], Kind.COLON):
        return _sliced(reader, name, [], indices[0])
    if len(indices) == 2 and has(indices[1], Kind.COLON):
        return _sliced(reader, name, [reader.value(indices[0], name)], indices[1])
    lower = [_index(reader, index, name) for index in indices]
    return Letter(name.base, name.text, lower, upper or [])


def _is_label(subscript: Nodes) -> bool:
    if shapes.lone(subscript, Kind.SIGN):  # As in K_+.
        return True
    if any(node.is_word and len(node.text) > 1 for node in subscript):
        return True
    are_capitals = all(node.kind is Kind.NAME and node.text.isupper() for node in subscript)
    return are_capitals and len(subscript) > 1


def _sliced(reader: Reader, name: Node, before: list[sympy.Expr], ends: Nodes) -> Run:
    """X_{1:n}."""
    first, *rest = (reader.value(end, name) for end in split_at(ends, Kind.COLON)[0])
    index = sympy.Dummy("i", integer=True)
    return Run(Letter(name.base, name.text, [*before, index], []), index, first, rest[-1])


def _index(reader: Reader, index: Nodes, name: Node) -> sympy.Expr:
    if len(index) == 1 and shapes.is_margin(index[0]):
        return ALL
    return reader.value(index, name)


def read_indices(reader: Reader, name: Node) -> list[sympy.Expr]:
    indices = indices_of(name)
    if len(indices) == 1:
        for left, right in itertools.pairwise(indices[0]):
            is_letter = right.kind is Kind.NAME and len(right.text) == 1
            if is_letter and left.kind in (Kind.NAME, Kind.NUMBER) and len(left.text) == 1:
                raise name.error("is this one index or several? Put commas between them")
    return [_index(reader, index, name) for index in indices]


def _indexed(reader: Reader, name: Node, must_be_entry: bool) -> sympy.Expr | None:
    vocabulary, count = reader.vocabulary, len(indices_of(name))
    for definition in vocabulary.definitions:
        shape = (definition.base, len(definition.indices), definition.arguments)
        if shape == (name.base, count, ()):
            values = dict(zip(definition.indices, _whole_indices(reader, name)))
            return reader.expand(definition, values, name)
    if name.base in reader.summed_arrays:
        if reader.summed_arrays[name.base] != count:
            raise name.error(f"the range of {name.base} has another number of indices")
        return Entry(name.base, *read_indices(reader, name))
    if name.base in (vocabulary.arrays or ()) and not reader.is_open and name.text[-2:] != "_0":
        return Entry((vocabulary.arrays or {})[name.base], *read_indices(reader, name))
    if is_harmonic(reader, name):
        return reader.apply(name, functions.harmonic, reader.value(name.children, name))
    if _is_kronecker(reader, name):
        return Indicator(sympy.Eq(*_whole_indices(reader, name)))
    if not must_be_entry or reader.is_open:
        return None
    if vocabulary.arrays is None and (
        vocabulary.symbols is None or vocabulary.has_family(name.base)
    ):
        return Entry(name.base, *read_indices(reader, name))
    arrays = ", ".join([*(vocabulary.arrays or ()), *reader.summed_arrays]) or "none"
    raise name.error(f"{name.base} takes no index. Names that do: {arrays}")


def _is_kronecker(reader: Reader, name: Node) -> bool:
    vocabulary = reader.vocabulary
    if name.base != "delta" or vocabulary.symbols is None or vocabulary.has_family("delta"):
        return False
    has_letters_with_indices = any(x.kind is Kind.NAME and x.children for x in name.children)
    return len(indices_of(name)) == 2 and not (reader.is_open and has_letters_with_indices)


def _whole_indices(reader: Reader, name: Node) -> list[sympy.Expr]:
    indices = read_indices(reader, name)
    if ALL in indices:
        raise name.error(f"{name.base} has no margins; write the sum out")
    return indices


def is_harmonic(reader: Reader, name: Node) -> bool:
    """Whether this is H_n. Where H is a name, as of a base measure, it is not."""
    vocabulary, subscript = reader.vocabulary, name.children
    if name.base != "H" or name.text in reader.bound or "H" in reader.bound | reader.summed_arrays:
        return False
    if vocabulary.has_family("H") or name.text in ("H", "H_0") or _is_label(subscript):
        return False
    if (vocabulary.symbols is None or reader.is_open) and shapes.lone(subscript, Kind.NUMBER):
        return False
    if vocabulary.symbols is None and any(node.is_word for node in subscript):
        return False
    # H has one index, so 2n is a product.
    has_coefficient = len(subscript) > 1 and subscript[0].kind is Kind.NUMBER
    return len(indices_of(name._replace(children=subscript[has_coefficient:]))) == 1


def unknown_function(name: Node) -> FormulaError:
    return name.error(f"{name.text} is no known function; define it in a where-clause")
