"""Reads what follows an atom: exponents, factorial signs, and rising or falling factorials."""

from __future__ import annotations

from collections.abc import Callable

import sympy

from exact_mssp.syntax import names, shapes
from exact_mssp.syntax.lists import read_list
from exact_mssp.syntax.reader import Factor, Reader, Suffix
from exact_mssp.syntax.shapes import bracketed_script, lone, unbraced
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, has, split_at
from exact_mssp.terms import functions, operations

RISES_OR_FALLS = (
    "a script in brackets is ambiguous: write (x)_n to rise, "
    r"(x)_{n\downarrow} to fall, or x^{n} for a power"
)
# The choice for a factorial that a text defines as neither rising nor falling.
NEITHER_WAY = 2


def read_with_suffixes(reader: Reader, factor: Factor) -> sympy.Expr:
    atom, suffixes = factor.atom, factor.suffixes
    value, remaining = _with_own_script(reader, atom, suffixes)
    is_raised = False
    for suffix in remaining:
        mark, is_first = suffix.mark, suffix is suffixes[0]
        if is_raised:
            raise mark.error("this follows an exponent, which is ambiguous; add brackets")
        if shapes.is_fraction(atom):
            raise mark.error("is this on the whole fraction? Add brackets")
        is_raised = mark.kind is Kind.CARET
        if mark.kind is Kind.FACTORIAL:
            value = _factorial(reader, value, factor, mark)
        elif lone(suffix.content, Kind.SIGN, "+") and atom.kind is Kind.BRACKETS:
            value = reader.apply(mark, functions.greatest, value, sympy.S.Zero)
        elif bracketed_script(suffix.content):
            value = _in_brackets(reader, value, atom, suffix)
        elif is_first and has(unbraced(suffix.content), Kind.ARROW, Kind.LINE):
            value = _directed(reader, value, suffix)
        elif is_raised and _is_an_acronym(suffix.content):
            raise mark.error("this superscript is a label, which is not understood")
        elif is_raised:
            value = reader.apply(mark, operations.power, value, reader.value(suffix.content, mark))
        elif is_first and atom.is_a(Kind.BRACKETS, "("):
            choices = reader.vocabulary.choices
            operation = _factorial_of(choices.settled("(x)_n rises") if choices else 0, mark)
            value = reader.apply(mark, operation, value, reader.value(suffix.content, mark))
        else:
            raise mark.error("a subscript belongs on a name, or on ( ) as in (x)_n")
    return value


def _with_own_script(
    reader: Reader, atom: Node, suffixes: list[Suffix]
) -> tuple[sympy.Expr, list[Suffix]]:
    """Return the value that the suffixes stand on, and the suffixes that are left.

    (x|a)_n, H_n^{(2)} and K^{(n)} take the first suffix as their own.
    """
    if not suffixes or suffixes[0].mark.kind is Kind.FACTORIAL:
        return reader.atom(atom), suffixes
    (mark, script), *rest = suffixes
    brackets = bracketed_script(script)
    if atom.is_a(Kind.BRACKETS, "(") and mark.kind is Kind.UNDERSCORE and not brackets:
        parts = split_at(atom.children, Kind.BAR)[0]
        if len(parts) == 2:
            start, step, count = (reader.value(part, atom) for part in (*parts, script))
            return reader.apply(mark, functions.stepped, start, count, step), rest
    if _numbers_a_level(reader, atom, suffixes[0]):
        level = reader.value(brackets.children if brackets else script, mark)
        return names.as_letter(reader, atom, [level]), rest
    if atom.kind is not Kind.NAME or mark.kind is not Kind.CARET:
        return reader.atom(atom), suffixes
    if brackets and names.is_harmonic(reader, atom):
        count, order = reader.value(atom.children, atom), reader.value(script, mark)
        return reader.apply(atom, functions.harmonic, count, order), rest
    if _is_stirling(reader, atom):
        reader.doubt(atom, r"if this is a Stirling number, write S_\sigma(n,k)")
        indices = shapes.indices_of(atom)
        count, blocks, discount = (reader.value(part, atom) for part in (script, *indices))
        return reader.apply(atom, functions.stirling, count, blocks, discount), rest
    is_latin = atom.base[0].isupper() or atom.base in ("k", "x", "y", "z")
    is_known = reader.vocabulary.is_number(atom.text) or reader.vocabulary.is_scalar(atom.text)
    if brackets and (is_latin or _names_its_groups(atom, brackets)) and not is_known:
        return names.as_letter(reader, atom, read_list(reader, brackets.children, atom)), rest
    return reader.atom(atom), suffixes


def _numbers_a_level(reader: Reader, atom: Node, suffix: Suffix) -> bool:
    """Return whether a script is the label of α^{(0)} or α^1: as arithmetic it would be idle.

    A letter that is known to be a number has no such relatives.
    """
    if not reader.vocabulary.has_numbered_levels or atom.kind is not Kind.NAME:
        return False
    if names.is_own(reader, atom) or atom.text in reader.variables:
        return False
    brackets = bracketed_script(suffix.content)
    return (
        lone(brackets.children if brackets else suffix.content, Kind.NUMBER, "0", "1") is not None
    )


def _names_its_groups(atom: Node, brackets: Node) -> bool:
    """Return whether the script repeats the first of two indices, as in π_{j,h}^{(j,k)}."""
    indices = [[x.text for x in index] for index in shapes.indices_of(atom)]
    return len(indices) == 2 and indices[0] in ([x.text] for x in brackets.children)


def _is_an_acronym(script: Nodes) -> bool:
    word = lone(unbraced(script), Kind.NAME)
    return word is not None and word.is_word and len(word.text) > 1 and word.text.isupper()


def _is_stirling(reader: Reader, name: Node) -> bool:
    """Return whether the name is the S_{k,a} of S_{k,a}^n, and no S of the formula's own."""
    vocabulary = reader.vocabulary
    if name.base != "S" or len(shapes.indices_of(name)) != 2 or vocabulary.is_number(name.text):
        return False
    defined = [each.base for each in vocabulary.definitions if len(each.indices) == 2]
    return "S" not in (*defined, *vocabulary.arrays, *reader.summed_arrays)


def _factorial(reader: Reader, value: sympy.Expr, factor: Factor, mark: Node) -> sympy.Expr:
    if factor.atom.is_a(Kind.CALL, "log", "ln"):
        raise mark.error("is this inside the logarithm? Add brackets")
    if sum(suffix.mark.kind is Kind.FACTORIAL for suffix in factor.suffixes) > 1:
        raise mark.error("double factorials are not understood")
    return reader.apply(mark, functions.factorial, value)


def _in_brackets(reader: Reader, start: sympy.Expr, atom: Node, suffix: Suffix) -> sympy.Expr:
    mark, script = suffix
    if not atom.is_a(Kind.BRACKETS, "(") and atom.kind is not Kind.NAME:
        raise mark.error(RISES_OR_FALLS)
    brackets = "(n)" if unbraced(script)[0].text == "(" else "[n]"
    ways = (f"(x){mark.text}{brackets} {way}" for way in ("rises", "falls"))
    operation = _factorial_of(reader.vocabulary.choose(mark, RISES_OR_FALLS, *ways), mark)
    return reader.apply(mark, operation, start, reader.value(script, mark))


def _factorial_of(way: int, mark: Node) -> Callable[..., sympy.Expr]:
    if way == NEITHER_WAY:
        raise mark.error("the text defines this as neither the rising nor the falling factorial")
    return functions.falling if way else functions.rising


def _directed(reader: Reader, start: sympy.Expr, suffix: Suffix) -> sympy.Expr:
    """Read a factorial in whose script an arrow or a line says which way the factors go."""
    parts, (direction, *others) = split_at(unbraced(suffix.content), Kind.ARROW, Kind.LINE)
    if direction.kind is Kind.LINE:
        name, parts = lone(direction.children, Kind.NAME), [list(direction.children)]
        if direction.text == "up" and name and reader.vocabulary.has_family(f"{name.base}bar"):
            raise direction.error(r"write \bar for the name, or (x)_n to rise")
    operands = [reader.value(part, direction) for part in parts if part]
    if not operands or others:
        raise direction.error("this arrow needs the number of factors")
    count, step = (*operands, sympy.S.One)[:2]
    if direction.text == "down" and step == 1:
        return reader.apply(suffix.mark, functions.falling, start, count)
    step = step if direction.text == "up" else -step
    return reader.apply(suffix.mark, functions.stepped, start, count, step)
