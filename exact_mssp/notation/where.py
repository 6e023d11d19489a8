"""Reads where-clauses: definitions of names and functions, and the ranges of indices and arrays."""

from __future__ import annotations

import re
from collections.abc import Iterable

from exact_mssp.notation.chain import EQUALS, INEQUALITY, check_gaps
from exact_mssp.notation.display import (
    LINE_BREAK,
    WIDE_SPACE,
    on_one_line,
    outermost,
    split,
    trimmed,
    word_pattern,
)
from exact_mssp.notation.passage import Passage
from exact_mssp.notation.subscripts import subscript_letters
from exact_mssp.notation.tokens import Name, tokenize
from exact_mssp.notation.vocabulary import Definition, Vocabulary

_SEPARATOR = re.compile(rf"[,;]|{LINE_BREAK}|{WIDE_SPACE}|{word_pattern('and', 'where', 'with')}")
_RELATION = re.compile(rf"(?P<equal>{EQUALS})|{INEQUALITY}")
_DOTS = re.compile(r",\s*(?:\\[lc]?dots|\.\.\.|…)")
_SHAPES = r"a where-clause is like a = 1, V_{n,k} = ..., G(x) = ... or 1 \le t_d \le n_d"


def add_clauses(vocabulary: Vocabulary, texts: Iterable[Passage]) -> list[Passage]:
    """Adds what the texts define, and gives their clauses."""
    clauses = [clause for text in texts for clause in _clauses(text)]
    for clause in clauses:
        relations = list(outermost(clause, _RELATION))
        if not relations:
            raise clause.error(_SHAPES)
        sides = [trimmed(side) for side in split(clause, relations)]
        if not relations[0]["equal"] or any(outermost(clause, _DOTS)):
            _add_range(vocabulary, clause, sides)
        elif len(sides) > 2:
            raise clause.error("a definition has one =; put commas between them", sides[2].start)
        else:
            _add_definition(vocabulary, _definition(clause, *sides))
    return clauses


def _clauses(text: Passage) -> list[Passage]:
    """A piece with no relation in it goes on from the one before, as in i = 1, ..., k."""
    clauses: list[Passage] = []
    for piece in split(text, list(outermost(text, _SEPARATOR))):
        if not trimmed(piece, ".").text:
            continue
        if clauses and not any(outermost(piece, _RELATION)):
            clauses[-1] = text.part(clauses[-1].start, piece.stop)
        else:
            clauses.append(piece)
    for clause in clauses:
        check_gaps(clause, is_between_relations=False)
    return [on_one_line(trimmed(clause, ".")) for clause in clauses]


def read_head(head: Passage) -> tuple[Name, tuple[str, ...]] | None:
    """The name and the arguments in a, V_{n,k} or G(x, y); None for anything else."""
    word = head.text.partition("(")[0].strip()
    # Unless it is LaTeX, a run of letters is one name.
    is_word = re.fullmatch(r"[A-Za-z][A-Za-z0-9]+", word)
    tokens = tokenize(head, [word] if is_word else None)
    if not tokens or not isinstance(tokens[0], Name):
        return None
    name, rest = tokens[0], tokens[1:]
    if not rest:
        return name, ()
    arguments, marks = rest[1::2], [token.type for token in rest[::2]]
    is_list = marks == ["OPEN", *["SEPARATOR"] * (len(arguments) - 1), "CLOSE"]
    if not is_list or len(rest) % 2 == 0 or not all(isinstance(a, Name) for a in arguments):
        return None
    return name, tuple(map(str, arguments))


def _definition(clause: Passage, head: Passage, body: Passage) -> Definition:
    if not (named := read_head(head)):
        raise head.error(_SHAPES)
    name, arguments = named
    indices = tuple(subscript_letters(name))
    if len({*indices, *arguments}) < len(indices) + len(arguments):
        raise head.error("the indices and arguments of a definition must differ")
    return Definition(name.value, name.base, indices, arguments, clause, body)


def _add_definition(vocabulary: Vocabulary, new: Definition) -> None:
    is_array = new.name != new.base and new.base in (vocabulary.arrays or ())
    if new.name in (vocabulary.symbols or ()) or is_array or vocabulary.masses(new.name):
        raise new.clause.error(f"{new.name} already has a meaning; drop this, or rename it")
    for old in vocabulary.definitions:
        has_same_indices = old.base == new.base and 0 < len(old.indices) == len(new.indices)
        if old.name == new.name or (has_same_indices and len(old.arguments) == len(new.arguments)):
            raise new.clause.error(f"{new.base} is defined twice")
    vocabulary.definitions.append(new)


def _add_range(vocabulary: Vocabulary, clause: Passage, sides: list[Passage]) -> None:
    named = read_head(sides[0] if len(sides) == 2 else sides[1])
    if not named or named[1] or len(sides) > 3:
        raise clause.error(_SHAPES)
    if named[0].base in vocabulary.ranges:
        raise clause.error(f"{named[0].base} has two ranges")
    vocabulary.ranges[named[0].base] = clause
