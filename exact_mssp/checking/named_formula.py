"""Checks a formula, or a chain of equal ones, for a named quantity."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from exact_mssp.checking import vocabulary as names
from exact_mssp.checking.judge import judge, with_caveat
from exact_mssp.checking.verdict import Verdict, weakest, with_all_proofs
from exact_mssp.errors import FormulaError, InputError
from exact_mssp.meaning.claims.readings import term_of
from exact_mssp.meaning.claims.sets import Cells
from exact_mssp.models.process import Process
from exact_mssp.models.ssp import opaque_labels
from exact_mssp.printing.expressions import to_text
from exact_mssp.quantities.named import QUANTITIES
from exact_mssp.quantities.open_question import OpenQuestion
from exact_mssp.statements.claim import ANSWER, Claim
from exact_mssp.statements.group_letters import caveat_on, listed_groups, placings, tries_only_some
from exact_mssp.statements.questions import MOST_GROUPS, QuestionCases
from exact_mssp.statements.space import Space
from exact_mssp.syntax.binding import NameCheck
from exact_mssp.syntax.choices import Choices, every_way
from exact_mssp.syntax.equation import read_equation
from exact_mssp.syntax.formula import Passage
from exact_mssp.syntax.lists import as_condition
from exact_mssp.syntax.shapes import names_in
from exact_mssp.syntax.sides import Side
from exact_mssp.syntax.statement import Display, Statement
from exact_mssp.syntax.tex.tree import Kind, descendants
from exact_mssp.syntax.vocabulary import Definition, Vocabulary
from exact_mssp.terms.names import opaque_label
from exact_mssp.terms.random import GROUPS
from exact_mssp.terms.written import Cases, Limit, Term

_NAME_ONLY = "the left side may only name the quantity, or be a formula for it"


def for_every_group(
    process: Process,
    quantity: str,
    arguments: Mapping[str, Any],
    formula: Passage,
    check: Callable[[OpenQuestion], Verdict],
) -> Verdict:
    """Return the weakest verdict over the groups that j and k in the formula stand for."""
    question = OpenQuestion.read(process, quantity, arguments)
    takes = QUANTITIES[question.name].arguments
    key = next((x for x in ("group", "groups") if x in takes and x not in arguments), None)
    are_unlike = listed_groups(process) or tries_only_some(process)
    if key is None or not are_unlike or not _has_a_letter_for_a_group(formula):
        return check(question)
    letters = sympy.symbols("j k")[: 1 if key == "group" else 2]
    rows = len(question.sizes) or math.inf
    every = [x for x in placings(process, letters, [], []) if max(x.values()) <= rows]
    groups = [x[letters[0]] if key == "group" else tuple(x.values()) for x in every]
    verdicts = [check(OpenQuestion.read(process, quantity, {**arguments, key: x})) for x in groups]
    verdict = weakest(verdicts)
    has_untried_rows = max(max(x.values()) for x in every) < rows
    if verdict and has_untried_rows and (caveat := caveat_on(process, every)):
        return with_caveat(verdict, caveat)
    if len(verdicts) == 1:
        return verdict
    failed = str(groups[verdicts.index(verdict)]).strip("()")
    which = "for every group" if verdict else f"for {key} {failed}"
    return replace(verdict, reason=f"{which}: {verdict.reason}")


def _has_a_letter_for_a_group(formula: Passage) -> bool:
    nodes = [*descendants(formula.nodes(None))]
    indices = {x for node in nodes if node.kind is Kind.NAME for x in names_in(node.children)}
    return "j" in indices and not any(node.kind is Kind.BIG for node in nodes)


class NamedFormula:
    """Checks a formula for one named quantity of one process, in a user's notation."""

    def __init__(
        self,
        process: Process,
        question: OpenQuestion,
        notation: Mapping[str, Any],
        up_to: int | None = None,
    ) -> None:
        self._process, self._question, self._up_to = process, question, up_to
        groups = MOST_GROUPS if question.is_about_all_counts else len(question.sizes)
        _, parameters = names.vocabulary(process, question.at_least(), groups)
        symbols = names.size_names(question) | parameters
        self._arrays = names.array_names(symbols, question, notation)
        self._of_arrays = {
            k: v for k, v in notation.items() if names.renames_array(k, v, self._arrays)
        }
        self._scalars = {k: v for k, v in notation.items() if k not in self._of_arrays}
        self.symbols = names.with_notation(symbols, self._scalars)
        self._conditions: tuple[sympy.Basic, ...] = ()

    def vocabulary(self) -> Vocabulary:
        return NameCheck(self.symbols, self._arrays).vocabulary

    def of_value(self, formula: sympy.Expr, decimal_places: int | None) -> Verdict:
        verdict = judge(self._claim(formula, decimal_places), self._up_to)
        return replace(verdict, reading=f"{self._question.name} = {to_text(formula)}")

    def of_passage(
        self, passage: Passage, where: Sequence[Passage] = (), notes: Sequence[Definition] = ()
    ) -> Verdict:
        """Return the verdict on a formula, or a chain of equal ones, that is given as text.

        `notes` are definitions that the formula may or may not use.
        """
        binding = NameCheck(self.symbols, self._arrays)
        binding.vocabulary.definitions += notes
        statement = read_equation(passage, binding, where)
        display = Display([statement], binding.vocabulary)
        names.check_one_name_each(binding.used_names(), self._scalars)
        self._check_shape(statement)
        self._conditions = tuple(as_condition(x, passage.place) for x in statement.conditions)
        sides = dict(enumerate(statement.sides, 1))
        checked: dict[int, Verdict] = {}
        # What a side with P or E says is settled first, since it may not be the quantity at all.
        for number, side in sorted(sides.items(), key=lambda pair: not pair[1].has_operator):
            if side.problem and side.has_operator:
                return _unread(number, side)
            if side.value is not None:
                of_side = self._of_term if side.has_operator else self._of_formula
                checked[number] = of_side(side, display)
                if not checked[number] and (
                    side.has_operator or checked[number].status == "refuted"
                ):
                    break
        return self._of_chain(sides, checked)

    def _check_shape(self, statement: Statement) -> None:
        first, last = statement.sides[0], statement.sides[-1]
        for sign, side in zip(statement.relations, statement.sides[1:]):
            if sign.text == "≈" and side.decimal_places is None:
                raise side.span.error(
                    "only an equality can be checked, or a rounded decimal such as 0.33"
                )
            if sign.text not in ("==", "≈"):
                raise sign.error(
                    f"for a quantity, only an equality can be checked, and {sign.span.text} is not "
                    "one. Leave out the quantity's name to check a whole statement"
                )
        for side in (last, first):
            if side.problem:
                problem, text, position = side.problem.args
                preface = f"{side.text} is not {self._question.name} as far as it is understood"
                preface = preface if side.has_operator else _NAME_ONLY if side is not last else ""
                raise FormulaError(f"{preface}: {problem}" if preface else problem, text, position)
        if all(side.value is None for side in statement.sides):
            raise last.span.error("this is a name, and no formula")
        if len(statement.sides) > 1 and not first.has_operator and first.value is not None:
            _check_left_side(first, last)

    def _of_formula(self, side: Side, display: Display) -> Verdict:
        formula = names.with_indices_renamed(side.value, self._of_arrays, self.symbols)
        if formula.has(Limit):
            raise side.span.error("a limit is not a formula; leave out the quantity's name")
        for cases in formula.atoms(Cases):
            formula = formula.xreplace({cases: names.as_indicators(cases, side.span)})
        return self.of_value(formula, side.decimal_places)

    def _of_term(self, side: Side, display: Display) -> Verdict:
        """Return the verdict on whether a side with P or E is the quantity, under some reading.

        Raise an error if it is shown not to be.
        """

        def verdict(choices: Choices) -> Verdict:
            term, cells, doubt = term_of(
                self._process,
                display,
                side.value,
                choices,
                parameters=self.symbols_of_the_model(),
                groups=(*self._question.at_least().pair, 3, 4),
                masses=[parameter.value for parameter in self._question.parameters[:-1]],
            )
            found = judge(self._term_claim(term, cells), self._up_to)
            if found.status != "refuted":
                return found
            if doubt:
                return Verdict("undecided", doubt)
            raise InputError(found.evidence() or found.reason)

        try:
            return every_way(verdict, is_enough=bool)[-1]
        except InputError as error:
            raise side.span.error(
                f"{side.text} is not {self._question.name}: {error.args[0]}. Ask for the quantity "
                "that it is, or leave out the quantity's name to check the statement as it stands"
            ) from None

    def _term_claim(self, term: sympy.Expr, cells: Cells) -> Claim:
        claim = self._claim(term, None)
        space = Space([*claim.space.parameters, *cells.parameters])
        known = {*space.domains, *claim.variables, *claim.extents[0].meanings}
        if strangers := sorted((x for x in term.free_symbols - known if not x.is_Dummy), key=str):
            raise InputError(f"it has {strangers[0]}, which the quantity has not")
        return replace(claim, space=space, masses=cells.masses)

    def symbols_of_the_model(self) -> dict[str, sympy.Expr]:
        sizes = names.size_names(self._question).values()
        return {name: value for name, value in self.symbols.items() if value not in sizes}

    def _claim(self, formula: sympy.Expr, decimal_places: int | None) -> Claim:
        process, question = self._process, self._question
        for call in formula.atoms(AppliedUndef):
            if opaque_label(call) not in opaque_labels(process):
                raise InputError(f"the formula has {call}, but the model has no such function")
        is_of_any_groups = question.is_about_all_counts and (
            formula.has(GROUPS) or any(s.name.endswith("_3") for s in formula.free_symbols)
        )
        groups = max(len(question.sizes), MOST_GROUPS if is_of_any_groups else 0)
        space, symbols = names.vocabulary(process, question.at_least(), groups)
        extents = QuestionCases(process, question, formula).extents()
        on_parameters = [x for x in self._conditions if x.free_symbols & set(space.domains)]
        on_sizes = tuple(x for x in self._conditions if x not in on_parameters)
        if strangers := sympy.Tuple(*self._conditions).free_symbols - {
            *space.domains,
            *self.symbols.values(),
        }:
            raise InputError(
                f"a condition has {min(map(str, strangers))}, which the formula cannot have"
            )
        extents = [replace(extent, conditions=extent.conditions + on_sizes) for extent in extents]
        return Claim(
            process,
            ANSWER,
            formula,
            space.where(on_parameters),
            extents,
            question=question,
            symbols=symbols,
            decimal_places=decimal_places,
        )

    def _of_chain(self, sides: dict[int, Side], checked: dict[int, Verdict]) -> Verdict:
        formulas = {
            n: verdict for n, verdict in sorted(checked.items()) if not sides[n].has_operator
        }
        verdict = weakest([*formulas.values(), *checked.values()])
        number = next(n for n, each in checked.items() if each is verdict)
        numbers, reason = [*formulas], verdict.reason
        has_several = sum(x.value is not None and not x.has_operator for x in sides.values()) > 1
        if sides[number].has_operator:
            reason = f"that {sides[number].text} is {self._question.name}: {reason}"
        elif has_several and verdict.status == "refuted":
            start = (
                f"the step from side {numbers[-2]} breaks"
                if numbers[1:]
                else "the chain starts wrongly"
            )
            reason = f"{start} at side {number}, {sides[number].text}: {reason}"
        elif has_several:
            listed = ", ".join(map(str, numbers))
            reason = f"sides {listed} were checked; side {number}, the least sure, {reason}"
            if len({each.status for each in formulas.values()}) == 1:
                reason = f"each of sides {listed}, {verdict.reason}"
        for own, side in sides.items():
            if side.problem and verdict:
                return _unread(own, side)
            if side.problem or side.is_name:
                what = (
                    "could not be read" if side.problem else "is only a name, and was passed over"
                )
                reason += f" (side {own}, {side.text}, {what})"
        return with_all_proofs(replace(verdict, reason=reason), formulas.values())


def _unread(number: int, side: Side) -> Verdict:
    return Verdict("undecided", f"side {number} could not be read: {side.problem}")


def _check_left_side(left: Side, last: Side) -> None:
    r"""Raise an error if the left side may transform the quantity, and not merely name it.

    In 1 - \rho = ..., the \rho may be the quantity even if a parameter has that name too.
    """
    symbols = left.value.free_symbols if left.value is not None else set()
    if last.value is None or last.has_operator or not 0 < len(symbols) <= 2 or left.value.has(Term):  # type: ignore[union-attr]
        return
    if left.value.atoms(sympy.Function, sympy.Sum, sympy.Product):  # type: ignore[union-attr]
        return
    is_power = left.value.is_Pow and left.value.base.is_Symbol and left.value.exp.is_positive  # type: ignore[union-attr]
    is_usual_name = len(symbols) == 1 and (str(*symbols).startswith("rho") or is_power)
    if is_usual_name or not symbols <= last.value.free_symbols:
        raise left.span.error(f"{_NAME_ONLY}, and this may transform it; drop the left side")
