"""Finds the model that a sentence sets up: by its declarations, or by a name with parameters."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import sympy

from exact_mssp.meaning.conventions import LAWS, PROCESSES, Family
from exact_mssp.meaning.declared.names import law_of
from exact_mssp.meaning.declared.random_names import point_masses
from exact_mssp.meaning.prose.declarations import (
    DeclaredLines,
    builds_a_measure,
    draws_a_measure,
    name_of,
    source_of,
)
from exact_mssp.meaning.prose.letters import Letters
from exact_mssp.meaning.prose.lone_laws import lone_law_in
from exact_mssp.meaning.prose.model_names import ANOTHER_MODEL, Mention, Stance, without_names
from exact_mssp.meaning.prose.models import ModelInText, ModelsInForce
from exact_mssp.meaning.prose.phrases import any_of
from exact_mssp.meaning.prose.sentences import FORMULA, Sentence
from exact_mssp.meaning.prose.undeclared import UndeclaredModels
from exact_mssp.meaning.roles import Binding, Role, Shape
from exact_mssp.syntax.declarations import Declaration
from exact_mssp.terms.written import EVERY, Call, NamedLaw

_BY_CHANCE = re.compile(rf"\b(?:with probability|otherwise)\b.*{FORMULA}", re.IGNORECASE)
_THE_BASE = re.compile(
    rf"\b(?:\S+ )?base\b(?: measure| distribution)?(?: {FORMULA})?"
    rf"(?: (?:is|be|has)(?: \S+){{1,3}})?"
)
_WHAT_IT_IS = re.compile(r",? (?:is|be|being|an?|the|has)\b[^,;.]*")
_HAS_ATOMS = re.compile(
    r"\b(?<!non-)(?<!non )(?<!no )"
    r"(?:(?<!or )discrete(?! or)|atomic|atoms|vocabulary|finite (?:set|space|support)"
    r"|countable|coin|die|bern(?:oulli)?|binom(?:ial)?|pois(?:son)?|cat(?:egorical)?|multinomial|geometric)\b"
    r"|unif.{0,30}\\\{|\\delta_",
    re.IGNORECASE,
)
# The sticks of these are known, so a text that gives them describes the model and makes no other.
_WITH_KNOWN_STICKS = {"DP", "PY", "HDP", "HPY"}


_SUPPOSES = re.compile(r"\b(?:if|let|suppose|assume|consider|any|every|all)\b", re.IGNORECASE)
_ONLY_SUPPOSES = re.compile(
    any_of(
        "if let suppose assume consider for any every all that an? is be are and with base measure"
    )
)


def _supposes_any_process(
    sentence: Sentence, named: Sequence[Mention], lines: Sequence[Declaration]
) -> bool:
    """Return whether a sentence says "if this is an mSSP", whatever was declared before."""
    names = {mention.name for mention in named}
    if len(names) != 1 or not names <= {"mSSP", "proper-mSSP"}:
        return False
    is_declared = any(draws_a_measure(line) or builds_a_measure(line) for line in lines)
    return not is_declared and bool(_SUPPOSES.search(sentence.text[: named[0].start]))


def _may_narrow_the_class(sentence: Sentence) -> bool:
    """Return whether a sentence supposes more, as in "an mSSP with independent components"."""
    premise = re.split(r"\bthen\b|\bwe have\b", without_names(sentence.text, ""))[0]
    formulas = [x for x in sentence.formulas_in(premise) if not x.is_displayed]
    has_a_relation = any(x.conditions or x.statements for x in formulas if "sim" not in x.tokens)
    words = re.findall(r"[^\W\d_]+", premise.lower())
    return has_a_relation or not all(map(_ONLY_SUPPOSES.fullmatch, words))


class Declarer:
    """Finds the model that each sentence sets up.

    `lines` has the declarations so far, which later ones may build on.
    """

    def __init__(self, letters: Letters, models: ModelsInForce) -> None:
        self._letters, self._models, self.lines = letters, models, DeclaredLines()
        self._declared_in: dict[Shape, Sentence] = {}
        self._undeclared = UndeclaredModels(letters, models)
        self._section = 0
        self._section_with_atoms: int | None = None

    def model_of(
        self,
        sentence: Sentence,
        mentions: Sequence[Mention],
        lines: Sequence[Declaration],
        described: Sequence[Binding],
        is_unread: bool,
    ) -> ModelInText | None:
        """Return the model that the sentence sets up, if any.

        The sentence `is_unread` if its declarations are only partly read.
        """
        named = [x for x in mentions if x.stance is not Stance.ASIDE]
        declares = is_unread or any(map(draws_a_measure, lines))
        law = None if declares else lone_law_in(sentence, mentions)
        model = self._undeclared.by_its_law(law, sentence, described) if law else None
        model = model or self._model_of(sentence, named, lines, described, is_unread)
        if self._gives_the_base_atoms(sentence, described):
            self._section_with_atoms = self._letters.section
            chosen = (self._models.model_for(x, sentence.span) for x in named)
            model = model or next(chosen, self._models.established)
        has_atoms = self._section_with_atoms == self._letters.section
        return replace(model, base_has_atoms=True) if model and has_atoms else model

    def _model_of(
        self,
        sentence: Sentence,
        named: Sequence[Mention],
        lines: Sequence[Declaration],
        described: Sequence[Binding],
        is_unread: bool,
    ) -> ModelInText | None:
        if _supposes_any_process(sentence, named, lines):
            self.lines.forget_measures()
            model = ModelInText.named(named[0], sentence.span)
            return model if _may_narrow_the_class(sentence) else replace(model, doubt=None)
        latest, problem = self._take_in(sentence, named, lines)
        if is_unread or any(map(self._has_an_unknown_law, lines)):
            problem = "a random measure is declared in a way that is not understood"
        if not latest and not problem and self._undeclared.scales_a_parameter(sentence, named):
            problem = "the words give a parameter a formula, and are not understood"
        if not latest and not problem:
            return self._undeclared.by_its_parameters(sentence, named)
        self._section = self._letters.section
        model = ModelInText.unknown(problem, sentence.span)
        if not problem:
            known = self._undeclared.roles_known(sentence, described)
            model = ModelInText.declared(self.lines.tied_to(latest), known, sentence.span)
        if model.process:
            self._letters.take_roles_of(model)
        if (current := self._models.established) and model.is_a_part_of(current):
            self._models.add_rival(model, sentence.paragraph)
            return None
        names = [x.name for x in named if x.name != ANOTHER_MODEL]
        return model if model.family else replace(model, names=names[-1:])

    def _take_in(
        self, sentence: Sentence, named: Sequence[Mention], lines: Sequence[Declaration]
    ) -> tuple[list[Shape], str]:
        """Return the measures that a sentence declares or draws from, and any problem.

        The problem says why it gives no model. Its lines are added to those so far.
        """
        new = [line for line in lines if not self._only_describes(line, named, lines)]
        has_a_law = any(map(draws_a_measure, new))
        if has_a_law and self._section != self._letters.section:
            self.lines.forget_measures()
        before, problems = dict(self.lines.lines), []
        for line in sorted(new, key=lambda line: not line.is_drawn):
            problems.append(self._add(line, sentence, bool(named)))
        if has_a_law and _BY_CHANCE.search(sentence.text):
            problems.append("a measure has its law only with some probability")
        names = [name for name, line in self.lines.lines.items() if before.get(name) is not line]
        measures = [*filter(self.lines.is_a_measure, names)]
        sources = (source for name in names for source in self.lines.sources(name))
        return measures or [*filter(self._is_open, sources)], next(filter(None, problems), "")

    def _is_open(self, source: Shape) -> bool:
        """Return whether a draw from a source adds to the model in force.

        It also does if the draw first shows the source to be weights.
        """
        current = self._models.established
        is_in_force = current is not None and source in (current.lines or DeclaredLines()).lines
        return is_in_force or law_of(self.lines.lines[source].value) is Family.DIRICHLET

    def _only_describes(
        self, line: Declaration, named: Sequence[Mention], others: Sequence[Declaration]
    ) -> bool:
        """Return whether a line gives the sticks or atoms of a model that has its law already."""
        if not builds_a_measure(line):
            return False
        name = name_of(line).shape
        laws = [*others, *filter(None, [self.lines.lines.get(name)])]
        if any(draws_a_measure(x) and name_of(x).shape == name for x in laws):
            return True
        in_force = self._models.candidates(None)
        is_being_built = any(law_of(x.value) is Family.STICK_WEIGHTS for x in others) or any(
            x.lines and not any(map(draws_a_measure, x.lines.lines.values())) for x in in_force[:1]
        )
        models = [self._models.model_for(mention, line.span) for mention in named] or in_force
        families = {model.family for model in models}
        return bool(families) and families <= _WITH_KNOWN_STICKS and not is_being_built

    def _add(self, line: Declaration, sentence: Sentence, names_a_model: bool) -> str:
        """Keep a line that may be part of a model. Return why there then is no model, or ""."""
        name, lines = name_of(line).shape, self.lines
        earlier, place = lines.lines.get(name), self._declared_in.get(name)
        was_a_measure = earlier is not None and lines.is_a_measure(name)
        is_a_measure = DeclaredLines({**lines.lines, name: line}).is_a_measure(name)
        if not is_a_measure and self._has_atoms(line):
            return f"{name_of(line)} is built in a way that is not understood"
        if not is_a_measure and not self._may_be_a_part(line):
            return ""
        lines.add(line)
        self._declared_in[name] = sentence
        if earlier is None or place is None or not (was_a_measure and is_a_measure):
            return ""
        # A later sentence may declare it afresh, but cannot both draw it and set it.
        is_beside = place.paragraph == sentence.paragraph and not names_a_model
        is_a_clash = place is sentence or (is_beside and earlier.is_drawn != line.is_drawn)
        is_the_same = str(earlier.value) == str(line.value)
        return f"{name_of(line)} has two laws" if is_a_clash and not is_the_same else ""

    def _may_be_a_part(self, line: Declaration) -> bool:
        """Return whether a line is a draw, a prior or a last stick. An atom hides no draw."""
        name, source = name_of(line).shape, source_of(line)
        if source is None:
            return isinstance(line.value, NamedLaw) if line.is_drawn else line.value == 1
        is_a_draw = name in self.lines.lines and bool(self.lines.sources(name))
        return not (is_a_draw and self._letters.so_far.is_a_base(source.written))

    def _has_atoms(self, line: Declaration) -> bool:
        is_endless = bool(point_masses(line.value)) and line.value.has(sympy.oo, EVERY)
        is_a_measure = self._letters.so_far.has(name_of(line).written, Role.MEASURE)
        return not line.is_drawn and is_endless and is_a_measure

    def _has_an_unknown_law(self, line: Declaration) -> bool:
        """Return whether a letter for a random measure is drawn from a law that is not known."""
        letter, scope = name_of(line).written, self._letters.so_far
        is_a_measure = scope.has(letter, Role.MEASURE) and not scope.is_a_parameter(letter)
        is_unknown = isinstance(line.value, NamedLaw) and law_of(line.value) is None
        is_unknown |= LAWS.get(getattr(line.value, "base", "")) in PROCESSES  # As in DP_{α,H}.
        return line.is_drawn and is_a_measure and is_unknown

    def _gives_the_base_atoms(self, sentence: Sentence, described: Sequence[Binding]) -> bool:
        said = _THE_BASE.findall(sentence.text)
        for mark in sentence.marks():
            formula = sentence.formulas[mark[0]]
            words = _WHAT_IT_IS.match(sentence.text, mark.end())
            has_atoms = _HAS_ATOMS.search(
                sentence.as_written(mark[0] + (words[0] if words else ""))
            )
            if has_atoms and any(self._is_the_base(x, described) for x in formula.subjects[:1]):
                return True
        return any(map(_HAS_ATOMS.search, said))

    def _is_the_base(self, name: sympy.Expr, described: Sequence[Binding]) -> bool:
        """Return whether a name is the fixed base. A random base has atoms, as its model knows."""
        scope, shape = self._letters.so_far, Shape.of(name)
        is_random = shape in self.lines.lines or any(x.role is Role.MEASURE for x in described)
        return scope.has(name, Role.BASE) and not is_random and not isinstance(name, Call)
