"""Puts "customer i starts a new table with probability p" into symbols."""

from __future__ import annotations

import re
from collections.abc import Iterable

from exact_mssp.meaning.prose.letters import Letters
from exact_mssp.meaning.prose.sentences import FORMULA, Sentence
from exact_mssp.meaning.roles import Binding, Role, Shape, Source
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.tex.tree import latex_of

_EVENT = re.compile(
    r"\b(?:(?P<new>new|unoccupied|empty)|existing|occupied|old) (?:table|cluster|species|class)"
    rf"(?: {FORMULA})?,? with (?:a )?prob(?:ability)?(?: of| equal to)? ?$"
)
_THE_DRAW = re.compile(
    rf"({FORMULA})(?:.?(?:th|st))? (?:customer|observation)\b"
    rf"|\b(?:customer|observation) ({FORMULA})",
    re.IGNORECASE,
)
_ORDINAL = re.compile(r"\(?([A-Za-z](?:[-+]1)?)\)?(?:\^[a-z]*(?:th|st))?")
# The letter of the draws in the statement that is written for the words.
DRAW = Binding(Shape("z", (None,)), Role.OBSERVATION, Source.TEXT)


def in_symbols(
    sentence: Sentence, mark: str, earlier: Iterable[Sentence], letters: Letters
) -> tuple[Passage, list[Binding]] | None:
    """Return the statement and its own letters, if the paragraph says which draw it is about."""
    before, formula = sentence.text[: sentence.text.index(mark)], sentence.formulas[mark]
    if (event := _EVENT.search(before[-90:])) is None:
        return None
    index, lead = None, [sentence.lead] if sentence.lead else []
    for own, text in [*((x, x.text) for x in (*earlier, *lead)), (sentence, before)]:
        for match in _THE_DRAW.finditer(text):
            ordinal = _ORDINAL.fullmatch("".join(own.formulas[match[1] or match[2]].tokens))
            index = ordinal[1] if ordinal else index
    chance, bindings = latex_of(formula.node.children), [DRAW]
    # "The number of people at that table" may have no index.
    for size in (x for x in letters.so_far.names(Role.BLOCK_SIZE) if not x.name.indices):
        chance = re.sub(
            rf"(?<![A-Za-z\\]){size.name.base}(?![A-Za-z_])", f"{size.name.base}_k", chance
        )
        bindings.append(Binding(Shape(size.name.base, (None,)), size.role, size.source, size.span))
    species = re.search(r"_\{?([a-z])", chance)
    if index is None or not (event["new"] or species):
        return None
    outcome = species[1] if species and not event["new"] else r"\text{new}"
    text = rf"P(z_{{{index}}} = {outcome} \mid z_{{1:{index}-1}}) = {chance}"
    return Passage.of(text)._replace(span=formula.node.span), bindings
