"""Binds the letters of a written formula to a fixed set of names. Any other letter is an error."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import sympy

from exact_mssp.syntax import names, shapes, words
from exact_mssp.syntax.factors import is_set_letter
from exact_mssp.syntax.lists import as_condition
from exact_mssp.syntax.record import Met, OpenNotation, OpenTerm, carry_out
from exact_mssp.syntax.scripts import RISES_OR_FALLS
from exact_mssp.syntax.substitution import NameSubstitution
from exact_mssp.syntax.tex.tree import Kind, Node, has
from exact_mssp.syntax.vocabulary import CONSTANTS, Vocabulary
from exact_mssp.terms import functions
from exact_mssp.terms.discrete import ALL, Entry, Indicator
from exact_mssp.terms.operations import OperationError
from exact_mssp.terms.written import Call, Letter, Operator, Relation, Run


class NameCheck(NameSubstitution):
    """Checks that each letter of a formula is a known name, and puts in its value.

    With `symbols` None any name is allowed. With `arrays` None they follow from `symbols`. Its
    `vocabulary` tells the grammar how the names are spelled, and nothing of their values.
    """

    def __init__(
        self, symbols: Mapping[str, sympy.Expr] | None, arrays: Mapping[str, str] | None = None
    ) -> None:
        constants = {"pi": sympy.pi} if symbols is None else CONSTANTS
        super().__init__({**constants, **(symbols or {})}, arrays or {})
        numbers = None if symbols is None else [*symbols]
        families = [name.partition("_")[0] for name in numbers or ()] if arrays is None else arrays
        factors = {*constants, *families, "H", "delta"}
        self.vocabulary = Vocabulary(numbers, [*self._arrays], factors)
        # Inside P(...) and in conditions, the model gives the other letters their meanings.
        self.in_events = NameSubstitution(symbols or {}, self._arrays)
        self._lists_arrays = arrays is not None
        self._set_letter: str | None = None

    def used_names(self) -> set[str]:
        met = (*self._values, *self.in_events._values)
        return {each.name for each in met if each.is_Symbol and not each.is_Dummy}

    def follow(self, record: Iterable[Met]) -> None:
        for met in record:
            match met:
                case OpenNotation(place, problem):
                    raise place.error(problem)
                case OpenTerm(_, Operator(), parts):
                    self.in_events.follow(parts)
                case OpenTerm(place, Call() as call):
                    self._values[call] = self._mass(*place.children)
                case OpenTerm(place, sympy.Symbol(name=name)):
                    if self.vocabulary.numbers is not None and name not in self._symbols:
                        raise self.vocabulary.unknown(place)
                case OpenTerm(place, Letter() as letter, parts):
                    self._check_has_a_meaning(letter, place)
                    self.follow(parts)
                    carry_out(place, self.of, [letter])
                case OpenTerm(place, Entry(name=name)):
                    if self._lists_arrays and name not in self._arrays:
                        raise place.error(f"{name} takes no index")
                case OpenTerm(place, Run(first=first, last=last)):
                    count = self.of(last - first + 1)
                    if count.is_number and not (count.is_Integer and count >= 0):
                        raise place.error(f"these dots stand for {count} terms")
                case OpenTerm(place, sympy.Tuple(args=conditions)):
                    holds = sympy.And(*(as_condition(self.of(x), place) for x in conditions))
                    self._values[sympy.Mul(*map(Indicator, conditions))] = Indicator(holds)
                case _:
                    super().follow([met])

    def _meaning(self, written: sympy.Basic) -> sympy.Basic:
        """Return what a written term means.

        Dots make terms that are in no record, as the n_i between n_1 and n_k is.
        """
        match written:
            case Operator():
                return self.in_events.of(written)
            case Letter() if self._is_an_entry(written):
                array = self._arrays.get(written.base, written.base)
                return Entry(array, *self.of(written.lower))
            case Letter() if self._is_harmonic(written):
                return functions.harmonic(*written.lower, *self.of(written.upper))
            case Letter() if self._is_kronecker(written):
                return Indicator(sympy.Eq(*self.of(written.lower)))
            case Letter() | Call():
                raise OperationError("the dots here stand for names that are not known")
            case Indicator(args=(Relation(sign=sign, left=left, right=right),)):
                return Indicator(sympy.Rel(self.of(left), self.of(right), sign))
        return super()._meaning(written)

    def _check_has_a_meaning(self, letter: Letter, name: Node) -> None:
        if self._is_harmonic(letter):
            return
        if letter.upper:
            raise name.error(RISES_OR_FALLS)
        if self._is_an_entry(letter) or self._is_kronecker(letter):
            names.check_indices_are_apart(name)
        elif _varies(letter):
            arrays = ", ".join(self._arrays) or "none"
            raise name.error(f"{letter.base} takes no index. Names that do: {arrays}")
        else:
            raise self.vocabulary.unknown(name)

    def _is_an_entry(self, letter: Letter) -> bool:
        if self._lists_arrays:
            is_an_array = letter.base in self._arrays and not letter.spelling.endswith("_0")
            return is_an_array and bool(letter.lower)
        vocabulary = self.vocabulary
        return _varies(letter) and (
            vocabulary.numbers is None or vocabulary.has_family(letter.base)
        )

    def _is_harmonic(self, letter: Letter) -> bool:
        """Return whether the letter is a harmonic number such as H_3.

        In a statement, that may be a base measure.
        """
        is_numbered = letter.spelling.removeprefix("H_").isdigit() and letter.spelling != "H_0"
        return is_numbered and len(letter.lower) == 1 and not self.vocabulary.has_family("H")

    def _is_kronecker(self, letter: Letter) -> bool:
        """Return whether the letter is a Kronecker delta such as delta_{n_i,1}.

        In a statement, that may be a point mass.
        """
        has_two_indices = len(letter.lower) == 2 and ALL not in letter.lower
        return (
            letter.base == "delta" and has_two_indices and not self.vocabulary.has_family("delta")
        )

    def _mass(self, measure: Node, group: Node) -> sympy.Expr:
        keys, letter = self.vocabulary.masses(measure.text), shapes.lone(group.children, Kind.NAME)
        if not keys and (has(group.children, Kind.SEPARATOR) or measure.base in words.OPERATORS):
            raise measure.error(f"{measure.text} is no known function; define it in a where-clause")
        if not keys:
            raise self.vocabulary.unknown(measure)
        if letter is None or not is_set_letter(letter.text, self.vocabulary):
            raise measure.error(f"{measure.text} takes one set, as in {measure.text}(A)")
        key = f"{measure.text}({letter.text})"
        if len(keys) == 1:
            if self._set_letter not in (None, letter.text):
                raise letter.error(f"the formula is about one set, {self._set_letter}")
            self._set_letter, key = letter.text, keys[0]
        if key not in keys:
            raise letter.error(f"unknown set. Known: {', '.join(keys)}")
        return self._symbols[key]


def _varies(letter: Letter) -> bool:
    """Return whether the letter's subscript has a margin, or the index of a sum."""
    return bool(letter.lower.has(ALL, sympy.Dummy))
