"""Finds what a sentence says that its letters are, in words or by formulas."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning import conventions
from exact_mssp.meaning.prose import phrases
from exact_mssp.meaning.prose.lone_laws import is_a_law
from exact_mssp.meaning.prose.model_names import without_names
from exact_mssp.meaning.prose.phrases import any_of, read_phrase
from exact_mssp.meaning.prose.sentences import FORMULA, Formula, Sentence
from exact_mssp.meaning.roles import DRAWS, Binding, Role, Shape, Source
from exact_mssp.meaning.scope import Scope
from exact_mssp.syntax import shapes, where
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes, has
from exact_mssp.syntax.vocabulary import Definition
from exact_mssp.terms.discrete import ALL
from exact_mssp.terms.written import Call, Letter, Run

_NAMES = rf"{FORMULA}(?:(?:(?:, {FORMULA})+,?)? and {FORMULA})?"
_ARTICLE = r"(?:the|an?|its|their|some|any) "
_DEFINES = any_of(
    """denot(?:es?|ing) represent(?:s|ing)? stands?_for refers?_to indicat(?:es?|ing) counts?
    (?:is|are)_defined_(?:as|to_be) includes? excludes? records?"""
)
_IS = r"(?:is|are|be|being)(?: called| known as| termed| now| just| simply)?"
# A phrase ends at a mark, or where the next begins. Words that narrow it are part of it.
_NARROWS = any_of("excluding except other_than apart not including counting without that whose but")
_END = (
    rf"(?= ?(?:[;:]|\.(?!\w)|$|,(?! {_NARROWS}\b)| (?:then|we|so|where|while|respectively)\b"
    rf"| and (?:let|by|write|define|denote|that|{FORMULA} (?:{_ARTICLE}|{_IS}|{_DEFINES}|for))))"
)
_PHRASE = rf"(?P<phrase>.{{3,200}}?){_END}"
_NAMED = rf"(?P<names>{_NAMES})"
# A name is the subject of what follows only at the start of a clause, or after a word for it.
_SUBJECT = (
    r"(?:^\W*|[,;:(] ?|\b(?:and|that|then|so|now|thus|hence|while|if|when|here|variable|quantity"
    r"|statistic|parameter|count|symbol|term|value|letter|measure|distribution) )"
)


class Force(Enum):
    """Says what a phrase that is not understood does to the name."""

    HIDES = auto()  # Let x be ...
    BINDS = auto()  # x is ..., which may only remark on a name that has its meaning.
    NONE = auto()  # x, the ..., where the phrase may not be about x at all.


_FORMS = {
    Force.HIDES: [
        rf"{_NAMED},? (?:to )?{_DEFINES} {_PHRASE}",
        rf"\b(?:let|where|here|with)(?: each)?,? {_NAMED},? {_IS} (?={_ARTICLE}){_PHRASE}",
        rf"\blet {_NAMED} be (?P<phrase>[a-z]+[^\Wsu]s){_END}",
        rf"\b(?:write|use|writing) {_NAMED} for {_PHRASE}",
        rf"\b(?:denot\w+ (?:by|with)|call|defin\w+) {_NAMED} "
        rf"(?:as |to be )?(?={_ARTICLE}){_PHRASE}",
        rf"\bdenote (?P<phrase>{_ARTICLE}[^,;]{{3,120}}?) (?:by|as|with) {_NAMED}",
        rf"(?P<phrase>\bthe (?:(?! is | are )[^,;.]){{3,120}}?),? (?:is |are |which we )?"
        rf"(?:denoted?|written|called|say)(?: by| as)? {_NAMED}",
        rf"(?:,|\band|\bwith|\bby) {_NAMED} (?=(?:the|its|their) ){_PHRASE}",
    ],
    Force.BINDS: [rf"{_SUBJECT}{_NAMED},? {_IS} (?={_ARTICLE}|number){_PHRASE}"],
    Force.NONE: [
        rf"\b(?:and|is|by) {_NAMED}, (?=the ){_PHRASE}",
        rf"\b(?P<phrase>[a-z]+ and [a-z]+) parameters (?P<names>{FORMULA} and {FORMULA})",
    ],
}
_PATTERNS = [
    (re.compile(x, re.IGNORECASE), force) for force, forms in _FORMS.items() for x in forms
]
# A phrase may also stand just before its name, as in "with discount d".
_BEFORE = re.compile(r"((?:[A-Za-z-]+ ){1,9})\(?$")
# As in "let k be the number of clusters, a ~ ...", where the comma starts the next of a list.
_SAID_OF_ANOTHER = re.compile(rf"(?:{_IS}|{_DEFINES}) ")
# After these, a formula is the object of the words, or numbers what they name.
_NEVER_LAST = {
    "sample",
    "restaurant",
    "partition",
    "data",
    "sequence",
    "process",
    "model",
    "prior",
    "table",
    "cluster",
    "group",
    "the",
    "a",
    "of",
    "and",
    "is",
    "for",
    "in",
    "that",
    "with",
    "where",
    "to",
    "let",
    "by",
}
_BEFORE_A_PHRASE = {"the", "a", "an", "its", "with", "and", "has", "have", "having", "for", "given"}
_APPOSED = (
    *(Role.CONCENTRATION, Role.DISCOUNT, Role.BASE_CONCENTRATION, Role.BASE, Role.SIZE),
    *(
        Role.SPECIES_COUNT,
        Role.SINGLETON_COUNT,
        Role.SHARED_COUNT,
        Role.BLOCK_SIZE,
        Role.COUNT_MEAN,
    ),
)
_STARTS_A_COUNT = re.compile(r"\bnumber of (?:(?!of )[a-z-]+ )*[a-z]+s,? \(?$")
_SO_MANY = re.compile(
    rf" (?:{any_of(phrases.DRAWS)}s|people)\b(?! (?:at|in|are|sit\w*|assigned)\b)"
)
_SO_MANY_SPECIES = re.compile(
    rf" (?:distinct|unique) {any_of(f'{phrases.KINDS} {phrases.SLOTS}')}e?s?\b"
    r"(?! (?:in|of|at|shared)\b)"
)
_SIGNS_THAT_DEFINE = {"=", "coloneqq", "equiv", "triangleq"}
_AN_INTERVAL = re.compile(r"([A-Z])=(?:left)?[(\[][^,]+,[^,]+$")


class Description(NamedTuple):
    """Holds a binding from a phrase. Unless it `is_certain`, the words may be a mere remark."""

    binding: Binding
    is_certain: bool


def descriptions_in(sentence: Sentence, scope: Scope) -> Iterator[Description]:
    """Yield what a sentence's words say of each name, the most telling first."""
    if "$" not in sentence.text:
        return
    text = without_names(sentence.text, "<model>")
    for pattern, force in _PATTERNS:
        position = 0
        while match := pattern.search(text, position):
            position = match.end("names")
            names = [x for each in sentence.formulas_in(match["names"]) for x in each.subjects]
            parts = re.split(r",? and |, ", match["phrase"])
            own = parts if len(parts) == len(names) > 1 else [match["phrase"]] * len(names)
            for name, phrase in zip(names, own):
                binding = described(name, phrase, sentence, scope)
                if binding and (force is not Force.NONE or binding.role is not Role.UNKNOWN):
                    is_of_a_count = bool(re.match(r"the (?:number|size) of", phrase))
                    if _are_numbered_draws(names, binding, scope):
                        binding = replace(binding, name=binding.name.family)
                    yield Description(binding, force is Force.HIDES or is_of_a_count)
    for mark in re.finditer(FORMULA, text):
        yield from _in_apposition(sentence, text[: mark.start()], mark[0], scope)
        formula = sentence.formulas[mark[0]]
        interval = _AN_INTERVAL.match("".join(formula.tokens[:40]))
        if interval and conventions.is_usual(name := Shape(interval[1]), Role.SET):
            why = f"the text defines {interval[1]} as one set"
            yield Description(
                Binding(name, Role.UNKNOWN, Source.TEXT, sentence.span, why=why), True
            )


def _are_numbered_draws(names: list[sympy.Expr], binding: Binding, scope: Scope) -> bool:
    """Return whether the names are like X_1, X_2, so that words for them are for every X_i."""
    families = [shape.family for name in names if (shape := Shape.of(name))]
    are_alike = len(families) > 1 and {*families} == {binding.name.family}
    return are_alike and scope.has(binding.name.family.letter, *DRAWS)


def _in_apposition(
    sentence: Sentence, before: str, mark: str, scope: Scope
) -> Iterator[Description]:
    """Yield what the words just before a name say of it, as in "with discount d".

    The longest run of words that is understood is the phrase, if no other word narrows it.
    """
    lead = _BEFORE.search(re.sub(r",(?= $)", "", before[-100:]))
    words = lead[1].lower().split() if lead else []
    if not words or words[-1] in _NEVER_LAST:
        return
    if before.endswith(", ") and _SAID_OF_ANOTHER.match(" ".join(words)):
        return
    starts = [0, *(i + 1 for i, word in enumerate(words[:-1]) if word in _BEFORE_A_PHRASE)]
    roles = (read_phrase(" ".join(words[start:]))[0] for start in starts)
    role = next((role for role in roles if role in _APPOSED), None)
    if words[-3:] == ["sample", "of", "size"]:
        role = Role.SIZE
    elif role is None and _STARTS_A_COUNT.search(before[-100:]):
        role = Role.UNKNOWN
    if role is None:
        return
    for name in sentence.formulas[mark].subjects[:1]:
        needs_an_index = role in (Role.UNKNOWN, Role.BLOCK_SIZE)
        if isinstance(name, Letter) or (name.is_Symbol and not needs_an_index) or role is Role.BASE:
            why = _why(name, " ".join(words[starts[-1] :]), sentence)
            yield Description(_binding(name, role, sentence, why=why), role is not Role.UNKNOWN)


def described(name: sympy.Expr, phrase: str, sentence: Sentence, scope: Scope) -> Binding | None:
    """Return the binding that a phrase gives to a name, or None if it says nothing of it."""
    letter = name.item if isinstance(name, Run) else name.head if isinstance(name, Call) else name
    indices = [*getattr(letter, "lower", ()), *getattr(letter, "upper", ())]
    met: list[sympy.Expr] = []

    def kind(mark: re.Match[str]) -> str:
        formula = sentence.formulas[mark[0]]
        own = [x for x in formula.items[:1] or formula.subjects[:1] if x in indices]
        met.extend(own)
        return "<i>" if own else _kind_of(formula, scope)

    role, group = read_phrase(re.sub(FORMULA, kind, phrase))
    if ALL in indices:  # A margin has its meaning from its array.
        return None
    if role is Role.SPECIES_COUNT and len(indices) > 1 and "tables" in phrase:
        role = Role.TABLE_COUNT
    if role is None or (role is Role.UNKNOWN and scope.has(letter, Role.POINT_MASS) and indices):
        return None
    is_last = group is not None and len(indices) == 2 and met[group] == indices[1]
    if role is Role.OBSERVATION and len(indices) > 1 and group is None:
        return None  # Its declaration says which index is the group.
    if is_last and role not in (Role.GROUP_SPECIES_COUNT, Role.OBSERVATION):
        role = Role.UNKNOWN
    why = _why(letter, phrase, sentence) if role is Role.UNKNOWN else ""
    return _binding(name, role, sentence, why=why, has_group_last=is_last and not why)


def _kind_of(formula: Formula, scope: Scope) -> str:
    if is_a_law(formula):
        return "<model>"
    first = formula.items[0] if formula.items else None
    if first is None:
        return "<f>"
    if first.is_Integer:
        return "<1>" if first == 1 else "<2>"
    name = Shape.of(first)
    is_a_sample = name is not None and (name.is_a_vector or scope.has(first, Role.PARTITION))
    if first.has(Run) or is_a_sample:
        return "<data>"
    if name is None:
        return "<f>"
    return "<n>" if first.is_Symbol and scope.has(first, Role.SIZE) else "<x>"


def _why(name: sympy.Expr, phrase: str, sentence: Sentence) -> str:
    words = sentence.as_written(phrase)
    spelling = getattr(name, "spelling", name)
    return f'the text defines {spelling} as "{words.strip()}", which is not understood'


def _binding(name: sympy.Expr, role: Role, sentence: Sentence, **more: Any) -> Binding:
    shape = Shape.of(name)
    assert shape is not None
    more["why"] = more["why"] if role is Role.UNKNOWN else ""
    return Binding(shape, role, Source.TEXT, sentence.span, **more)


def uses_in(sentence: Sentence, scope: Scope) -> Iterator[Binding]:
    """Yield the size that "n draws", n = Σ n_j, i = 1, ..., n or X_1, ..., X_n shows.

    And yield the count that "k distinct values" shows.
    """
    for mark in sentence.marks():
        formula, sizes = sentence.formulas[mark[0]], []
        if _SO_MANY.match(sentence.text, mark.end()):
            sizes = [
                x
                for x in formula.items[:1]
                if not conventions.is_possible(Shape(str(x)), Role.SIZE)
            ]
        elif _SO_MANY_SPECIES.match(sentence.text, mark.end()):
            counts = (x for x in formula.items[:1] if x.is_Symbol and scope.is_free(x))
            yield from (
                Binding(Shape(x.name), Role.SPECIES_COUNT, Source.USE, sentence.span)
                for x in counts
            )
        elif formula.tokens[1:3] == ["=", "sum"]:
            sizes = [x for x in formula.subjects if scope.has(x, Role.SIZE)]
        elif formula.tokens[:3] == ["i", "=", "1"]:
            sizes = [x.right for x in formula.conditions if scope.has(x.right, Role.SIZE)]
        elif any("dots" in token for token in formula.tokens):
            runs = (x for x in formula.subjects if isinstance(x, Run) and x.first == 1)
            sizes = [x.last for x in runs if scope.has(x.item, *DRAWS)]
        for size in (x for x in sizes if x.is_Symbol):
            yield Binding(Shape(size.name), Role.SIZE, Source.USE, sentence.span)


def formulas_that_define(formula: Formula) -> Iterator[Definition]:
    """Yield each clause such as q = 1/(1+a), with its second side if it is a chain."""
    if _SIGNS_THAT_DEFINE.isdisjoint(formula.tokens[:30]):
        return
    for clause in formula.clauses:
        signs = [place for place, node in enumerate(clause) if node.kind is Kind.RELATION]
        link = clause[: signs[1]] if len(signs) > 1 else clause
        body = link[signs[0] + 1 :] if signs else []
        # A number is a value, and a list only gathers what has names of its own.
        is_a_list = len(body) == 1 and has(body[0].children, Kind.SEPARATOR, Kind.DOTS)
        with contextlib.suppress(InputError):
            if shapes.names_in(body) and not (is_a_list or where.is_a_range(link)):
                yield from (
                    [] if _spells_out_a_margin(link[0], body) else [where.definition_in(link)]
                )


def _spells_out_a_margin(name: Node, body: Nodes) -> bool:
    """Return whether an equation says only what a dot says, as m_{·k} = Σ_j m_{jk} does."""
    is_of_the_array = body[0].is_a(Kind.BIG, "Sum") and name.base.startswith(body[-1].base or " ")
    return any(map(shapes.is_margin, name.children)) and is_of_the_array and len(body) <= 6
