"""Reads a function together with its arguments."""

from __future__ import annotations

import sympy

from exact_mssp.syntax import chances, integrals, names, shapes, sums, words
from exact_mssp.syntax.factors import DIGAMMA, is_set_letter, operator_of
from exact_mssp.syntax.lists import is_prose, read_indicator
from exact_mssp.syntax.reader import Reader
from exact_mssp.syntax.shapes import ROUND_OR_SQUARE, items, lone
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, has, split
from exact_mssp.terms import functions, operations
from exact_mssp.terms.discrete import ALL, Entry
from exact_mssp.terms.written import Call, Order

_SIGN_OF_C = (
    r"authors differ on the sign of C: write \mathscr{C}(n,k;\sigma) for the coefficient "
    r"in (\sigma x)_n, (-1)^{n-k}\mathscr{C}(n,k;\sigma) for that of falling factorials, "
    r"or \binom{n}{k}; or define C in a where-clause"
)
# What a text may make of a letter for a Stirling number, beyond its usual meanings.
OF_THE_SECOND_KIND, OF_ANOTHER_SORT = 1, 2


def read_call(reader: Reader, call: Node) -> sympy.Expr:
    name, *raised, group = call.children
    if name.base == "EPPF":
        return _opaque(reader, name, raised, group)
    if raised and (brackets := shapes.bracketed_script(raised)):
        if name.text in ("psi", "Psi") and not reader.vocabulary.is_function(name.base):
            return _polygamma(reader, name, reader.value(raised, name), group)
        problem = "this may be a derivative; write a power without ( )"
        if words.is_function_word(name.text):
            raise name.error(problem)
        reader.doubt(name, problem)
        return _as_written(reader, name, group, _values(reader, brackets))
    value = _value(reader, name, group)
    if not raised:
        return value
    times = reader.value(raised, name)
    # A bare number on psi may be the order of a derivative.
    if not times.is_Integer or times < 1 or DIGAMMA.fullmatch(name.text):
        raise raised[0].error("put this exponent after the function's argument")
    return reader.apply(name, operations.power, value, times)


def read_absolute(reader: Reader, bars: Node) -> sympy.Expr:
    """Read what stands between bars: an absolute value, |s(n,k)|, or a defined name.

    Of the Stirling numbers, only the signed ones need the bars.
    """
    name, *rest = bars.children or [bars]
    for definition in () if rest else reader.vocabulary.definitions:
        if definition.name == f"|{name.text}|":
            return reader.expand(definition, {}, name)
    is_pair = len(rest) == 1 and rest[0].kind is Kind.BRACKETS and len(items(rest[0].children)) == 2
    is_own = reader.vocabulary.is_function(name.text) or (
        is_pair and _is_of_the_second_kind(reader, name)
    )
    if is_pair and name.text in ("s", "S") and not is_own:
        if name.text == "S":
            problem = "write |s(n,k)| for the first kind, or S(n,k) without bars for the second"
            reader.doubt(name, problem)
        return reader.apply(name, functions.stirling_first, *_values(reader, rest[0]))
    return reader.apply(bars, functions.absolute, reader.value(bars.children, bars))


def _value(reader: Reader, name: Node, group: Node) -> sympy.Expr:
    vocabulary = reader.vocabulary
    if vocabulary.is_function(name.base):
        return _defined(reader, name, group)
    if name.text in words.SPECIAL_FORMS:
        return _special_form(reader, name, group)
    if name.text in words.INDICATORS and has(group.children, Kind.RELATION):
        return read_indicator(reader, name._replace(children=[group]))
    if name.base == "pFq":
        p, q = (int(order.text[:4]) for order in name.children)
        return reader.apply(name, functions.hypergeometric, p, q, _parts(reader, group))
    if primes := DIGAMMA.fullmatch(name.base):
        order = reader.value(name.children, name) if name.children else sympy.S.Zero
        return _polygamma(reader, name, order + primes[1].count("prime"), group)
    if vocabulary.masses(name.text):
        return _as_written(reader, name, group)
    is_a_weight = name.text == "V" and len(items(group.children)) == 2
    if (operator := operator_of(name, reader)) and not is_a_weight:
        if operator != "P" or not _is_one_set(reader, name, group):
            return chances.read_operator(reader, operator, name, group)
    elif (value := _known(reader, name, group)) is not None:
        return value
    if name.text in words.ORDERS and len(items(group.children)) == 1:
        reader.doubt(name, f"{name.text}(...) is an order of growth, and no value")
        return Order(words.ORDERS[name.text], reader.value(group.children, group))
    return _as_written(reader, name, group)


def _is_one_set(reader: Reader, name: Node, group: Node) -> bool:
    """Return whether the argument is a set: P(A) and P_1(A ∩ B) are masses, and not chances."""
    inside = group.children
    if has(inside, Kind.RELATION, Kind.BAR, Kind.SEPARATOR) or not inside:
        return False
    if has(inside[0].children, Kind.RELATION):  # E_≠ is an event.
        return False
    if any(is_prose(reader, node) for node in inside[1:]):  # So is "W_n is new".
        return False
    if shapes.is_margin(inside[0]) or (name.children and name.base == "P"):
        return True
    return is_set_letter(inside[0].base, reader.vocabulary) and inside[0].base not in ("K", "X")


def _as_written(
    reader: Reader, name: Node, group: Node, upper: list[sympy.Expr] | None = None
) -> Call:
    start = len(reader.record)
    arguments, given = chances.read_conditioned(reader, group.children, group)
    call = Call(names.as_letter(reader, name, upper), arguments, given)
    return reader.mention(Node(Kind.CALL, name.text, name.span, [name, group]), call, start)


def _known(reader: Reader, name: Node, group: Node) -> sympy.Expr | None:
    """Read a call of one of the package's functions, or return None if it is not one.

    For a letter, that depends on the number of arguments.
    """
    count, vocabulary = len(items(group.children)), reader.vocabulary
    if name.base == "S" and name.children and count == 2:
        if lone(name.children, Kind.NUMBER, "1", "2"):
            raise name.error(
                "this may number the kind: write |s(n,k)|, S(n,k) or Stirling(n, k, sigma)"
            )
        sigma = reader.value(name.children, name)
        return reader.apply(name, functions.stirling, *_values(reader, group), sigma)
    if name.text == "C" and count > 1:
        return _coefficient(reader, name, _values(reader, group))
    is_letter = not words.is_function_word(name.text)
    if name.text not in functions.FUNCTIONS or (is_letter and count == 1):
        return None
    parts = _parts(reader, group)
    if name.text in ("B", "Beta") and len(parts) > 1:
        raise name.error("an incomplete beta function is not understood")
    spelling = name.text
    if count == 2 and _is_of_the_second_kind(reader, name):
        spelling = "S"
    elif spelling in ("s", "S") and vocabulary.choices is not None:
        usual = {"s": "signed", "S": "of the second kind"}[spelling]
        ways = (f"{spelling}(n,k) is {x}" for x in ("the unsigned Stirling number", usual))
        spelling = ("c", spelling)[vocabulary.choose(name, "", *ways)]
    return reader.apply(name, functions.call, spelling, *(x for part in parts for x in part))


def sort_of(letter: str) -> str:
    """Return the name of the choice by which a text gives a Stirling number its sort."""
    return f"{letter}(n,k) is as usual"


def _is_of_the_second_kind(reader: Reader, name: Node) -> bool:
    """Return whether the text says so. A sort that is not known is an error."""
    choices = reader.vocabulary.choices
    sort = choices.settled(sort_of(name.text)) if choices else 0
    if sort == OF_ANOTHER_SORT:
        raise name.error(f"the text makes {name.text} a Stirling number that is not understood")
    return sort == OF_THE_SECOND_KIND


def _coefficient(reader: Reader, name: Node, arguments: list[sympy.Expr]) -> sympy.Expr:
    if len(arguments) == 2 and reader.vocabulary.choices is not None:
        ways = ("C(n,k) is the binomial coefficient", "C(n,k) is the unsigned Stirling number")
        spelling = ("binomial", "c")[reader.vocabulary.choose(name, _SIGN_OF_C, *ways)]
        return reader.apply(name, functions.call, spelling, *arguments)
    ways = ("C is the coefficient of rising factorials", "C is that of falling factorials")
    is_falling = reader.vocabulary.choose(name, _SIGN_OF_C, *ways)
    value = reader.apply(name, functions.call, "Cscr", *arguments)
    return value * sympy.S.NegativeOne ** (arguments[0] - arguments[1]) if is_falling else value


def _special_form(reader: Reader, name: Node, group: Node) -> sympy.Expr:
    if name.text == "Integral":
        return integrals.read_integral_call(reader, group)
    if name.text == "ArraySum":
        return sums.read_array_sum_call(reader, group)
    if name.text == "Entry":
        return _entry(reader, group)
    return sums.read_sum_call(reader, name.text, group)


def _defined(reader: Reader, name: Node, group: Node) -> sympy.Expr:
    candidates = [d for d in reader.vocabulary.definitions if d.base == name.base and d.arguments]
    varies = any(index in reader.bound for index in shapes.names_in(name.children))
    arguments = items(group.children)
    for definition in sorted(candidates, key=lambda each: each.name != name.text):
        if len(definition.arguments) != len(arguments):
            continue
        values = {}
        if definition.name != name.text or varies:
            if not name.children or len(definition.indices) != len(shapes.indices_of(name)):
                continue
            values = dict(zip(definition.indices, names.read_indices(reader, name)))
        for own, given in zip(definition.arguments, arguments):
            # Called with its own letters, as S(j,k) is, it means what its definition says.
            if own in reader.bound or not lone(given, Kind.NAME, own):
                values[own] = reader.value(given, group)
        return reader.expand(definition, values, name)
    raise name.error(f"{name.base} is defined with other indices or arguments")


def _polygamma(reader: Reader, name: Node, order: sympy.Expr, group: Node) -> sympy.Expr:
    if len(items(group.children)) != 1 or name.text in reader.bound:
        raise name.error(r"write \psi(x), \psi'(x) or \psi^{(m)}(x)")
    return reader.apply(name, functions.polygamma, order, reader.value(group.children, group))


def _opaque(reader: Reader, name: Node, raised: Nodes, group: Node) -> sympy.Expr:
    """Read EPPF_label(blocks), perhaps with the number of blocks below and their total above."""
    *counts, label = name.text.removeprefix("EPPF_").split(",")
    blocks, size = _values(reader, group), shapes.bracketed_script(raised)
    if not name.children:
        raise name.error("an EPPF needs the label of its measure, as in EPPF_0(2)")
    is_other_size = size is not None and _values(reader, size) != [sum(blocks)]
    if counts not in ([], [str(len(blocks))]) or is_other_size:
        raise name.error("the indices of this EPPF do not match its block sizes")
    value = reader.apply(name, functions.opaque_eppf, label, blocks)
    if raised and size is None:
        return reader.apply(name, operations.power, value, reader.value(raised, name))
    return value


def _entry(reader: Reader, group: Node) -> sympy.Expr:
    first, *rest = items(group.children)
    name = lone(first, Kind.NAME)
    if name is None or not rest:
        raise group.error("write this as Entry(n, j, d)")
    indices = [ALL if lone(x, Kind.NAME, "ALL") else reader.value(x, group) for x in rest]
    entry = Entry(name.text, *indices)
    return entry if name.text in reader.summed_arrays else reader.mention(name, entry)


def _values(reader: Reader, group: Node) -> list[sympy.Expr]:
    return [value for part in _parts(reader, group) for value in part]


def _parts(reader: Reader, group: Node) -> list[list[sympy.Expr]]:
    """Return the values of the arguments, split where they have semicolons."""
    if not group.is_a(Kind.BRACKETS, *ROUND_OR_SQUARE):
        return [[reader.value([group], group)]]
    parts = split(group.children, lambda node: node.is_a(Kind.SEPARATOR, ";"))[0]
    return [[reader.value(item, group) for item in items(part)] for part in parts]
