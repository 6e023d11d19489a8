"""Finds the formulas that a reader expects a verdict on: prominent ones in a model's letters."""

from __future__ import annotations

import re
from collections.abc import Iterable

from exact_mssp.errors import InputError
from exact_mssp.meaning import conventions
from exact_mssp.meaning.claims.assignments import parameters_by_role
from exact_mssp.meaning.prose.models import ModelInText
from exact_mssp.meaning.prose.narration import Narration
from exact_mssp.meaning.prose.sentences import Formula, Sentence
from exact_mssp.meaning.roles import Role, Shape, Source
from exact_mssp.syntax.displays import tokens_of
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.tex.tree import Kind, descendants
from exact_mssp.syntax.words import OPERATORS, is_function_word
from exact_mssp.terms.names import GREEK, spelled_out

# A letter without its font, and whether it has an index.
UsedLetter = tuple[str, bool]

# Every other subject has letters for these too.
_COMMON = (
    *(Role.SIZE, Role.GROUP_SIZE, Role.GROUP_COUNT, Role.DATA, Role.WHOLE_NUMBER, Role.SET),
    *(Role.GROUP_INDEX, Role.SPECIES_INDEX, Role.TABLE_INDEX, Role.SPACE, Role.POINT_MASS),
    *(Role.LIKELIHOOD, Role.UNKNOWN),
)
_DEFINING_SIGN = re.compile(r":=|=:|\\(?:coloneqq?|triangleq|defeq|equiv)|def")
_DEFINING_WORDS = re.compile(
    r"\b(?:(?:let|defin\w+|denot\w+|put|set|write|writing)\b[^.;]{0,80}"
    r"|(?:where|with) (?:\$\d+\$,? (?:and )?)*)$",
    re.I,
)
_A_CHANCE_OR_A_MEAN = re.compile(
    r"(?:math\w+?|operatorname|text\w*?)?(?:P|Pr|Prob|E|Var|Cov|Corr?)(?:left|[Bb]igg?l?)?[(\[]"
)
_GIVES_A_VALUE = re.compile(
    r"\b(?:is|are|equals?|to|by|as|probability|mean|variance|gives|yields|get|obtain|becomes)\W*$"
)
_ENDS_WITH_A_NUMBER = re.compile(r"(?:[=<>]|approx|[lg]eq?)[\d.,]+$")
# A name for one of these has its meaning already, so a formula for it is a claim.
_OF_A_QUANTITY = re.compile(r"\b(?:chance|probabilit|mean|expect|variance|covariance|correlation)")


def letters_of_the_model(models: Iterable[ModelInText], narration: Narration) -> set[UsedLetter]:
    """Return the letters that the text has given the models so far, or else the usual ones."""
    scope, models = narration.letters.so_far, [*models]
    bound = (x for x in scope.bindings.values() if x.source >= Source.TEXT)
    names = {x.name for x in bound if x.role not in _COMMON}
    for model in models:
        names |= {*map(Shape.named, model.lettered.values())}
        if model.process is None:
            names |= {*narration.declarer.lines.lines}
            continue
        names |= {x.name for x in model.process.declared if x.role not in _COMMON}
        usual = {Shape("K", (None,))}
        if not model.lettered:
            usual |= {Shape.named(symbol.name) for symbol in model.process.symbols()}
            roles = parameters_by_role(model.process)
            usual |= {
                x for x in map(Shape, GREEK) if any(conventions.is_usual(x, y) for y in roles)
            }
        names |= {name for name in usual if name not in scope.bindings}
    return {(name.base, bool(name.indices)) for name in names} if models else set()


def letters_in(passage: Passage) -> set[UsedLetter]:
    """Return the letters of a formula, each with whether it has an index."""
    try:
        nodes = descendants(passage.nodes(()))
    except InputError:  # Its tokens show most of them.
        tokens = [*map(spelled_out, tokens_of(passage.tree))]
        return {(x, following == "_") for x, following in zip(tokens, [*tokens[1:], ""])}
    names = [node for node in nodes if node.kind is Kind.NAME and not node.is_word]
    vectors = {(x.base.removesuffix("bold"), True) for x in names if x.base.endswith("bold")}
    return vectors | {(x.base.removesuffix("bold"), bool(x.children)) for x in names}


def is_on_another_subject(passage: Passage, own: set[UsedLetter], narration: Narration) -> bool:
    """Return whether a formula cannot get a verdict, and so need not be parsed.

    To get one, it or a definition that it uses must have one of the model's `own` letters; or
    words; or else a chance, a mean or a bar, and a letter that may be random, such as X_i or K.
    """
    try:
        nodes = passage.nodes(())
    except InputError:
        return False
    nodes += [x for each in narration.letters.definitions_for(nodes, bool) for x in each.body]
    every = [*descendants(nodes)]
    names = [x for x in every if x.kind is Kind.NAME and x.base not in OPERATORS]
    has_a_term = any(
        x.kind in (Kind.BAR, Kind.DOTS) or x.base in OPERATORS or x.is_a(Kind.RELATION, "∝")
        for x in every
    )
    may_be_random = any(x.children or x.base[0].isupper() or "bold" in x.base for x in names)
    has_words = any(x.is_word and not is_function_word(x.base) for x in names)
    bases = {x.base.removesuffix("bold") for x in every if x.kind is Kind.NAME}
    return not ((has_a_term and may_be_random) or has_words or bases & {base for base, _ in own})


def is_prominent(formula: Formula) -> bool:
    """Return whether a formula is displayed, is in a theorem, or is one for a chance or a mean.

    In a sentence, E[K_n] = 5 is more often a target than a claim.
    """
    if formula.is_displayed or formula.is_in_a_theorem:
        return True
    text = "".join(formula.tokens)
    return bool(_A_CHANCE_OR_A_MEAN.match(text)) and not _ENDS_WITH_A_NUMBER.search(text)


def is_a_value_of(own: set[UsedLetter], sentence: Sentence, mark: str) -> bool:
    """Return whether the words give a formula, in the model's `own` letters, as some value."""
    letters = (letters_in(passage) for passage in sentence.formulas[mark].equations)
    is_given = _GIVES_A_VALUE.search(sentence.text.partition(mark)[0][-40:])
    return bool(is_given) and any(x & own for x in letters)


def is_a_range(formula: Formula) -> bool:
    """Return whether a formula only limits some letters, or gives them numbers."""
    equations = (x for x in formula.conditions if x.sign == "==")
    is_one = bool(formula.conditions or formula.ranges_of_arrays)
    return is_one and all(x.right.is_number for x in equations)


def is_introduced_as_a_definition(passage: Passage, sentence: Sentence, mark: str) -> bool:
    """Return whether a formula's sign, or the words before it, mark it as a definition.

    Otherwise a name before = may be defined there, or be something whose value is claimed.
    """
    has_a_sign = _DEFINING_SIGN.search("".join(tokens_of(passage.tree)[:40]))
    words = _DEFINING_WORDS.search(sentence.text.partition(mark)[0][-120:])
    return bool(has_a_sign or (words and not _OF_A_QUANTITY.search(words[0])))
