"""The glossary: lines in which a user says what the text leaves open.

Its words are those of "read as", so any part of that line can be pasted back.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import sympy

from exact_mssp.errors import InputError
from exact_mssp.meaning.conventions import GAMMA_HAS_A_RATE, GAMMA_HAS_A_SCALE, LAWS
from exact_mssp.meaning.model_text import declares_a_model, read_model_line
from exact_mssp.meaning.prose.phrases import read_phrase
from exact_mssp.meaning.prose.sentences import Comment, Formula
from exact_mssp.meaning.roles import BY_CONVENTION, Binding, Role, Shape, Source
from exact_mssp.models.process import Process
from exact_mssp.syntax import where
from exact_mssp.syntax.declarations import Declaration, read_declarations
from exact_mssp.syntax.formula import Passage, parse_formula
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.syntax.tex.tree import Kind, Node
from exact_mssp.syntax.vocabulary import Definition
from exact_mssp.terms.names import GREEK
from exact_mssp.terms.written import Relation

AS_STATED, GROUP_LAST = "as stated", ", with the group last"
SKIP, EXCUSE = "skip", "skip what is not checked"
_PRINTED_NAME = re.compile(r"[A-Za-z]+(?:_(?:\w+|\{\w+(?:,\w+)*\}|[-+]))?")
_FACTORIAL = re.compile(r"(\(x\)[_^](?:n|\(n\)|\[n\])) (rises|falls)")
_LETTER = re.compile(r"\$?(?<![\w'])([b-zA-Z])(?:_\d)?(?![\w'])\$?")
_WHOLE_READING = re.compile(r"(?:read as: )?([^:;]+): (.*)")


class Doubt(NamedTuple):
    """Says why a failure would be no refutation, with the `line` that would settle that."""

    reason: str
    line: str = AS_STATED


@dataclass
class GlossaryLines:
    """Holds what some glossary lines say. Fields from `skips` on are for the next formula only.

    `model` is a process with its label. The text is to be followed again if `is_auto`.
    The `draws` are priors and auxiliary variables.
    `skips` has the line of each that says to skip. One `excuses` only what gets no verdict.
    """

    model: tuple[str, Process] | None = None
    is_auto: bool = False
    bindings: list[Binding] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    values: list[Relation] = field(default_factory=list)
    draws: list[Declaration] = field(default_factory=list)
    notation: dict[str, int] = field(default_factory=dict)
    skips: list[int] = field(default_factory=list)
    excuses: bool = False
    is_as_stated: bool = False
    conditions: list[Relation] = field(default_factory=list)
    varying: list[sympy.Symbol] = field(default_factory=list)


def read_entries(lines: Sequence[Comment]) -> GlossaryLines:
    """Read lines that stand together. Their declarations make one model."""
    entries, declarations = GlossaryLines(), list[tuple[str, Span]]()
    lines = [line._replace(text=" ".join(line.text.split())) for line in lines]
    declares = any(declares_a_model(text) for text, _, _ in lines)
    for text, span, line in lines:
        if whole := _WHOLE_READING.fullmatch(text):
            with contextlib.suppress(InputError):
                _read_a_whole_reading(whole[1], whole[2], span, entries)
                continue
        for part in filter(None, map(str.strip, re.split(r"(?<!\\);(?![^()]*\))", text))):
            if (
                declares
                and re.search(r"[~∼=<>]|\\(?:sim|in|le|ge)", part)
                and " is " not in part
                and not part.startswith("for ")
            ):
                declarations.append((part, span))
            elif part == SKIP:
                entries.skips.append(line)
            else:
                with _pointing_at(span):
                    _read_entry(part, span, entries)
    if declarations:
        with _pointing_at(declarations[0][1]):
            process = read_model_line("; ".join(text for text, _ in declarations))
        entries.model = repr(process), process
    return entries


@contextlib.contextmanager
def _pointing_at(span: Span) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise GlossaryError(span, str(error)) from None


class GlossaryError(InputError):
    """Says that a line of the glossary, at this `span`, is not understood."""

    def __init__(self, span: Span, problem: str) -> None:
        super().__init__(problem)
        self.span = span


def _read_a_whole_reading(model: str, rest: str, span: Span, entries: GlossaryLines) -> None:
    """Add a whole line "read as" to the entries.

    Its first part is the statement itself, and some others are remarks on that one.
    """
    entries.model = model, read_model_line(model)
    for part in re.sub(r"\. It fails under .*", "", rest).split("; ")[1:]:
        with contextlib.suppress(InputError):
            if " is " in part or _FACTORIAL.fullmatch(part):
                _read_entry(part, span, entries)


def _read_entry(text: str, span: Span, entries: GlossaryLines) -> None:
    name, is_a_binding, meaning = text.removesuffix(BY_CONVENTION).strip().partition(" is ")
    if text in (EXCUSE, "auto", AS_STATED):
        entries.excuses |= text == EXCUSE
        entries.is_auto |= text == "auto"
        entries.is_as_stated |= text == AS_STATED
    elif factorial := _FACTORIAL.fullmatch(text):
        entries.notation[f"{factorial[1]} rises"] = int(factorial[2] == "falls")
    elif text in (GAMMA_HAS_A_RATE, GAMMA_HAS_A_SCALE):
        entries.notation[GAMMA_HAS_A_RATE] = int(text == GAMMA_HAS_A_SCALE)
    elif varying := re.fullmatch(r"(?:as|it is) a function of (.+)", text):
        entries.varying += _formula(varying[1]).items
    elif text.startswith("for "):
        if not (conditions := _formula(text.removeprefix("for ")).conditions):
            raise InputError("a condition is a range, a value or a limit, as in: for n >= 2")
        entries.conditions += conditions
    elif is_a_binding:
        if meaning != Role.UNKNOWN.value:  # It is yet to be filled in.
            entries.bindings.append(_binding(name, meaning.rstrip(" ."), span))
    elif re.match(r"[^=(]*(?:[~∼]|\\sim\b)", text):
        entries.draws += [replace(x, span=span) for x in read_declarations(text, LAWS).lines]
    elif re.match(r"[^\s=]+(?:, ?\w+[)}])* ?=", text) and not re.match(r"\w\w+\(\w+=", text):
        _read_a_definition(text, entries)
    else:
        entries.model = text, read_model_line(text)


def _formula(text: str) -> Formula:
    """Return plain text as a formula, read as the same letters in LaTeX would be."""
    greek = "|".join(sorted(GREEK | {"ell"}, key=len, reverse=True))
    latex = re.sub(rf"(?<![\\A-Za-z])({greek})(?![A-Za-z])", r"\\\1", text.replace("$", ""))
    passage = Passage.of(f"{{}}{latex}")
    return Formula(Node(Kind.MATH, "$", passage.span, passage.tree[1:]))


def _read_a_definition(text: str, entries: GlossaryLines) -> None:
    formula = _formula(text)
    if formula.conditions and all(x.right.is_number for x in formula.conditions):
        entries.values += formula.conditions
    elif len(formula.clauses) == 1:
        entries.definitions.append(where.definition_in(formula.clauses[0]))
    else:
        raise InputError("a definition is one equation, as in: q = 1/(1+a)")


def _binding(name: str, meaning: str, span: Span) -> Binding:
    names = [] if _PRINTED_NAME.fullmatch(name) else _formula(name).subjects
    if (shape := Shape.of(names[0]) if names else Shape.named(name)) is None or not (
        names or _PRINTED_NAME.fullmatch(name)
    ):
        raise InputError(f"{name} is not one name")
    phrase = meaning.removesuffix(GROUP_LAST)
    binding = Binding(shape, Role.UNKNOWN, Source.USER, span, has_group_last=phrase != meaning)
    role, group = read_phrase(phrase)
    if role is Role.UNKNOWN:
        indices, met = re.findall(r"[A-Za-z]+", name.partition("_")[2]), _LETTER.findall(phrase)
        role, group = read_phrase(
            _LETTER.sub(lambda x: "<i>" if x[1] in indices else "<n>", phrase)
        )
        own = [letter for letter in met if letter in indices]
        if group is not None and indices[1:] == [own[group]]:
            binding = replace(binding, has_group_last=True)
    if role not in (None, Role.UNKNOWN):
        return replace(binding, role=role)
    if re.match(r"(?:the|an?) ", phrase) or role is None:
        known = "; ".join(x.value for x in Role if x is not Role.UNKNOWN)
        raise InputError(f'"{phrase}" is not understood. A letter may be: {known}')
    return replace(binding, role=Role.PARAMETER, value=parse_formula(phrase.replace("$", "")))
