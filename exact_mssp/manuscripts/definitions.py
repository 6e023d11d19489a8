"""What a manuscript defines before a statement uses it: functions, and names for the count."""

from __future__ import annotations

import bisect
import contextlib
import re
from collections import defaultdict

from exact_mssp.checking.tables.cells import leaves
from exact_mssp.errors import FormulaError
from exact_mssp.manuscripts.document import Document, Formula
from exact_mssp.manuscripts.mentions import Mentions
from exact_mssp.manuscripts.passages import Excerpt
from exact_mssp.syntax import where, words
from exact_mssp.syntax.clauses import clauses_of
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.tex.tree import Kind, Node, Nodes
from exact_mssp.syntax.vocabulary import Definition
from exact_mssp.terms.names import spelled_out

# A letter with indices or arguments, and then =.
_HEAD = re.compile(r"\$(?:(?:math\w+|tilde|hat|bar) +)?([A-Za-z]+) ?[_(][\w ,;()]{1,20}:?=")
# These have their meanings from the model, whatever formula the text gives for them.
_THE_MODELS_OWN = (*words.OPERATORS, *"KkXxzZnNMG")
_REACH_OF_A_WHERE = 400


class Definitions:
    def __init__(self, document: Document, mentions: Mentions) -> None:
        self._mentions = mentions
        self._by_letter: dict[str, list[Formula]] = defaultdict(list)
        for formula in document.formulas:
            head = _HEAD.match(document.text, formula.start, formula.stop)
            if head and (head[1] not in _THE_MODELS_OWN or "p_" in head[0]):
                self._by_letter[head[1]].append(formula)

    def used_by(self, excerpt: Excerpt) -> list[Definition]:
        """For each of its letters, the definition just after it, or else the last before it."""
        found = []
        for letter in {*map(spelled_out, leaves(excerpt.passage.tree))} & set(self._by_letter):
            own, reach = self._by_letter[letter], excerpt.formula.stop + _REACH_OF_A_WHERE
            last = bisect.bisect(own, reach, key=lambda formula: formula.start)
            for formula in [x for x in own[max(last - 2, 0) : last] if x != excerpt.formula][-1:]:
                with contextlib.suppress(FormulaError):
                    nodes = Passage(formula.node.children, formula.node.span).nodes(())
                    found.append(where.definition_in(clauses_of(nodes)[0].nodes))
        return found

    def with_usual_letters(self, excerpt: Excerpt) -> Passage:
        """With K for the capital that the text calls the number of species."""
        printed = set(leaves(excerpt.passage.tree))
        for letter in sorted(x for x in printed - set("EMNPVXZ") if len(x) == 1 and x.isupper()):
            said = self._mentions.of_letter(letter, excerpt.formula.stop + _REACH_OF_A_WHERE)
            if said and said[0].meaning == "K" and "K" not in printed:
                return excerpt.passage._replace(tree=_renamed(excerpt.passage.tree, letter))
        return excerpt.passage


def _renamed(nodes: Nodes, letter: str) -> list[Node]:
    return [
        node._replace(text="K")
        if node.is_a(Kind.TOKEN, letter)
        else node._replace(children=_renamed(node.children, letter))
        for node in nodes
    ]
