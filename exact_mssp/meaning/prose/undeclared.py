"""Finds a model that is not declared: its name with parameters in words, or its law alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import sympy

from exact_mssp.meaning.prose.declarations import DeclaredLines
from exact_mssp.meaning.prose.letters import Letters
from exact_mssp.meaning.prose.lone_laws import UNNAMED, LoneLaw
from exact_mssp.meaning.prose.model_names import ANOTHER_MODEL, Mention, Stance
from exact_mssp.meaning.prose.models import ModelInText, ModelsInForce
from exact_mssp.meaning.prose.sentences import FORMULA, Sentence
from exact_mssp.meaning.roles import Binding, Role, Shape, Source

_A_PARAMETER = re.compile(
    r"\b(concentration|precision|strength|mass|discount|(?<=with )parameter)(?: parameter)?"
    r"(?: of| equal to)? "
    rf"({FORMULA}|\d+(?:\.\d+)?\b|one\b|zero\b)"
)
_SOME_PARAMETER = re.compile(
    r"\b(?:concentration|precision|strength|discount|intensity|mutation rate|parameters?"
    rf"|base (?:measure|distribution))(?: of| is| are| equals| equal to)? ({FORMULA})"
)
_THE_SAME = re.compile(r",? with the same (?:\$|(?:hyper-?)?parameters)")


class UndeclaredModels:
    """Finds the model of a sentence that declares no measure."""

    def __init__(self, letters: Letters, models: ModelsInForce) -> None:
        self._letters, self._models = letters, models

    def scales_a_parameter(self, sentence: Sentence, named: Sequence[Mention]) -> bool:
        """Return whether words give 2α or the like to a model that would have the usual letters."""
        current = self._models.established
        if not named and (current is None or current.process is None or current.lettered):
            return False
        formulas = (sentence.formulas[mark] for mark in _SOME_PARAMETER.findall(sentence.text))
        values = (getattr(x, "items", [x])[0] for formula in formulas for x in formula.items[:1])
        return any(map(self._is_scaled, values))

    def _is_scaled(self, value: sympy.Expr) -> bool:
        """Return whether a value is a formula in one parameter, and perhaps the base measure."""
        scope = self._letters.so_far
        letters = [x for x in value.free_symbols if not scope.is_a_base(x)]
        factors = [x for x in sympy.Mul.make_args(value) if not scope.is_a_base(x)]
        is_a_formula = len(letters) == 1 and factors != letters and Shape.of(value) is None
        return is_a_formula and scope.is_a_parameter(letters[0])

    def roles_known(self, sentence: Sentence, described: Sequence[Binding]) -> dict[Shape, Role]:
        known = self._letters.roles() | _discounts_by_their_ranges(sentence)
        return known | {binding.name: binding.role for binding in reversed(described)}

    def by_its_law(
        self, law: LoneLaw, sentence: Sentence, described: Sequence[Binding]
    ) -> ModelInText | None:
        """Return the model of a law that stands alone, if the sentence puts it in force.

        Beside a model that has its letters, one that is not chosen is only a rival.
        """
        if law.stance is Stance.ASIDE:
            return None
        model = ModelInText.unknown(
            "a law is written in a way that is not understood", sentence.span
        )
        if law.line is not None:
            lines = DeclaredLines({UNNAMED: law.line})
            known = self.roles_known(sentence, described)
            model = replace(ModelInText.declared(lines, known, sentence.span), lines=None)
        current = self._models.established
        if current and (model.label == current.label or model.is_a_part_of(current)):
            return None
        is_its_name = current and not current.lettered and model.family == current.family != ""
        if current and not is_its_name and law.stance is not Stance.CHOICE:
            self._models.add_rival(model, sentence.paragraph)
            return None
        if model.process:
            self._letters.take_roles_of(model)
        return model

    def _name_the_concentration(self, value: sympy.Expr, sentence: Sentence) -> None:
        if name := Shape.of(value):
            self._letters.bind([Binding(name, Role.CONCENTRATION, Source.TEXT, sentence.span)])

    def by_its_parameters(self, sentence: Sentence, named: Sequence[Mention]) -> ModelInText | None:
        """Return the model of a phrase such as "a Dirichlet process with concentration 1"."""
        if len({x.name for x in named}) != 1 or named[0].name == ANOTHER_MODEL:
            return None
        mention, letters = named[0], dict[Role, sympy.Expr]()
        if (earlier := self._models.last_with_letters) and _THE_SAME.match(
            sentence.text, mention.stop
        ):
            return ModelInText.named(mention, sentence.span).with_the_letters_of(earlier)
        for word, written in _A_PARAMETER.findall(sentence.text[mention.stop :]):
            value = _value_of(written, sentence)
            if word == "parameter":
                if value is None or mention.name not in ("DP", "restaurant"):
                    continue
                self._name_the_concentration(value, sentence)
            if value is None:
                return ModelInText.unknown(
                    f"the {word} of the model is not understood", sentence.span
                )
            letters[Role.DISCOUNT if word == "discount" else Role.CONCENTRATION] = value
        if mention.name == "restaurant" and Role.DISCOUNT in letters:
            mention = mention._replace(name="PY")
        model, current = ModelInText.named(mention, sentence.span), self._models.established
        if not letters or model.process is None or not model.process.is_one_measure:
            return None
        if current and {*map(str, letters.values())} <= {*current.lettered.values()}:
            is_the_same = current.answers_to(mention) or current.has_as_a_part(mention)
            return None if is_the_same else model.with_letters(letters)
        return model.with_letters(letters)


def _value_of(written: str, sentence: Sentence) -> sympy.Expr | None:
    """Return the one number or letter that is written in a place of the sentence, or None."""
    if (formula := sentence.formulas.get(written)) is None:
        return sympy.Rational({"one": 1, "zero": 0}.get(written, written))
    if len(values := formula.items or formula.subjects) != 1:
        return None
    if name := Shape.of(values[0]):
        return sympy.Symbol(name.written(Role.PARAMETER))
    return values[0] if values[0].is_number else None


def _discounts_by_their_ranges(sentence: Sentence) -> dict[Shape, Role]:
    """Return the role of a discount for each parameter that is said to be less than 1."""
    found = {}
    for formula in sentence.formulas_in(sentence.text):
        for stated in formula.conditions:
            end = getattr(stated.right, "items", [stated.right])[-1]
            if stated.sign in ("<", "<=", "∈") and end == 1 and (name := Shape.of(stated.left)):
                found[name] = Role.DISCOUNT
    return found
