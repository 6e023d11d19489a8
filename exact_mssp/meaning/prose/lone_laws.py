"""Finds a law that a sentence gives with no measure, as in "the Dirichlet process DP(2α, H)"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from exact_mssp.meaning.conventions import LAWS, PROCESSES, Family
from exact_mssp.meaning.prose.declarations import lines_in
from exact_mssp.meaning.prose.model_names import ANOTHER_MODEL, Mention, Stance, stance_after
from exact_mssp.meaning.prose.sentences import Formula, Sentence
from exact_mssp.meaning.roles import Shape
from exact_mssp.syntax.declarations import Declaration
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.tex.tree import Kind, Node, latex_of

# The letter that stands for the measure in the declaration that is written for such a law.
UNNAMED = Shape("Upsilon")
_OF_A_MODEL = (*PROCESSES, Family.RESTAURANT)
_NAMES = "|".join(["GEM", *(x for x, family in LAWS.items() if family in _OF_A_MODEL)])
_IN_SYMBOLS = re.compile(
    rf"(?:math\w+?|text\w*?|operatorname|rm)?(?:{_NAMES})(?:left)?\(.*\)[.,]?$"
)
_IN_WORDS = re.compile(rf"\b({_NAMES}) ?(\(?)$")


class LoneLaw(NamedTuple):
    """Holds what a sentence does with a law, and its `line`, unless that cannot be read."""

    line: Declaration | None
    stance: Stance


def lone_law_in(sentence: Sentence, mentions: Sequence[Mention]) -> LoneLaw | None:
    """Return the sentence's first such law, unless it is a posterior or of another model."""
    for mark in sentence.marks():
        formula, start = sentence.formulas[mark[0]], mark.start()
        in_words = _IN_WORDS.search(sentence.text, max(start - 8, 0), start)
        if in_words and not in_words[2] and formula.tokens[:1] != ["("]:
            in_words = None
        if not in_words and not is_a_law(formula):
            continue
        start, law = in_words.start() if in_words else start, latex_of(formula.node.children)
        if in_words:
            law = rf"\mathrm{{{in_words[1]}}}" + (f"({law})" if in_words[2] else law)
        names = [
            x
            for x in mentions
            if not sentence.text[x.stop : start].strip(" ,(") and x.start <= start
        ]
        if any(x.name == ANOTHER_MODEL for x in names):
            return None
        tree = Passage.of(rf"\{UNNAMED.base} \sim {law}").tree
        lines, is_unread = lines_in(Formula(Node(Kind.MATH, "$", formula.node.span, tree)))
        if lines or is_unread:
            line = replace(lines[0], span=formula.node.span) if lines else None
            return LoneLaw(line, names[0].stance if names else stance_after(sentence.text[:start]))
    return None


def is_a_law(formula: Formula) -> bool:
    """Return whether a formula is the law of a random measure or partition, and nothing else."""
    return bool(_IN_SYMBOLS.match("".join(formula.tokens))) and not formula.statements
