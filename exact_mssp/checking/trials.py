"""Tries a claim on one case after another, and keeps a record of what it saw."""

import functools
import json
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

import sympy
from flint import fmpq

from exact_mssp.arithmetic.field import memoized
from exact_mssp.arithmetic.rationals import to_fmpq
from exact_mssp.arithmetic.symbolic import Exact
from exact_mssp.checking.comparison import compare, is_transcendental
from exact_mssp.checking.equivalence import compare_zeros
from exact_mssp.checking.order import compare_order
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import PrecisionError
from exact_mssp.models.process import Process
from exact_mssp.partitions.counts import matrix_text
from exact_mssp.printing.expressions import to_text
from exact_mssp.statements.claim import ANSWER, Claim
from exact_mssp.statements.definition import ByDefinition
from exact_mssp.statements.empty_columns import as_the_formula_numbers
from exact_mssp.statements.evaluation import STEPS_BY_DEFINITION, Evaluation, ImpossibleError
from exact_mssp.statements.extent import Case, Marked
from exact_mssp.statements.space import Point, Space
from exact_mssp.statements.written_out import STEPS_PER_PART, Array, UndefinedError, Writer
from exact_mssp.terms import random
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.random import GROUPS

DIGITS = 30
STEPS_IN_DIGITS = 40_000

_STEPS_PER_CASE, _STEPS_PER_TERM = 1000, 300
_EXACT = Verdict("proved", "an exact identity on the whole domain")


class Trials:
    """Tries one claim on case after case, and records those that passed or had no value."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.passed: list[Verdict] = []
        self.undefined: list[Verdict] = []
        # It becomes 1 if the formula has no value for an empty further sample.
        self.least_more = 0
        self.other_steps = 0.0
        self.most_steps_by_definition = STEPS_BY_DEFINITION
        self._writer = Writer()
        self._first_ratios: dict[Any, sympy.Expr] = {}

    @property
    def steps(self) -> float:
        """Return the work done so far.

        It is estimated, and not timed, so that a verdict is the same on any machine.
        """
        return self.other_steps + STEPS_PER_PART * self._writer.parts

    def cases(self, size: int, marked: Marked = None) -> Iterator[Case]:
        claim = self.claim
        for extent in claim.extents:
            for case in extent.cases(size, marked):
                if claim.question and extent.data and extent.data.counts:
                    one_group = extent.data.is_one_group
                    yield as_the_formula_numbers(case, claim.formula, claim.question, one_group)
                else:
                    yield case

    @memoized
    def _model_at(
        self, point: tuple[tuple[sympy.Expr, sympy.Expr], ...]
    ) -> tuple[Process, ByDefinition, list[Exact]]:
        claim, values = self.claim, {symbol: to_fmpq(value) for symbol, value in point}
        own = {symbol for value in claim.symbols.values() for symbol in value.free_symbols}
        groups = max(len(extent.group_sizes) for extent in claim.extents)
        own &= set(claim.process.symbols(claim.process.group_count or groups or 4))
        model = claim.process.with_parameters({s.name: value for s, value in point if s in own})
        masses = [self._writer.value(mass, values, {}) for mass in claim.masses]
        return model, ByDefinition(model, self._writer, masses), masses

    def refutation(self, case: Case, point: Point) -> Verdict | None:
        """Return a refutation, if this case gives one when some parameters have these values."""
        space = self.claim.space.given(point).where_now(case.names)
        if not space.has_points():
            return None
        try:
            verdict, space = self._verdict(case, point, space)
        except ImpossibleError:
            return None
        if verdict.status != "refuted":
            self.passed.append(verdict)
            return None
        if verdict.formula_value is not sympy.nan:
            if self._has_value(case, point | self._witness_point(verdict)):
                return self._placed(verdict, case, point)
            # The witness is where a 0/0 was cancelled, and a reader could not confirm it there.
            others = (self.refutation(case, point | own) for own in space.generic_points(2) if own)
            return next((x for x in others if x is not None), self._placed(verdict, case, point))
        verdict = self._placed(verdict, case, point)
        more = self.claim.question.more if self.claim.question else ()
        if any(case.values.get(size) == 0 for size in more):
            self.least_more = 1
        else:
            self.undefined.append(verdict)
        return None

    def truth(self, case: Case, point: Point) -> tuple[sympy.Expr, list[sympy.Expr]]:
        """Return the true side's value in this case, and the chances of what it is given."""
        claim, model = self.claim, self._model_at(tuple(point.items()))[0]
        if claim.truth is not ANSWER or claim.question is None:
            value, given = self._written_out(claim.truth, case, point)
            return self._writer.field.to_sympy(value), given
        given = []
        if case.counts and claim.question.is_a_prediction and not model.has_independent_groups:
            given.append(model.peppf(case.counts))
            if given == [0] and (claim.question.variables or point):
                raise ImpossibleError
        return claim.question.at(case.values, case.counts).of(model), given

    def _verdict(self, case: Case, point: Point, space: Space) -> tuple[Verdict, Space]:
        self.other_steps += _STEPS_PER_CASE
        truth = None
        try:
            truth, given = self.truth(case, point)
            self.other_steps += _STEPS_PER_TERM * sum(len(x.args) for x in truth.atoms(sympy.Add))
            found, also_given = self._written_out(self.claim.formula, case, point)
        except UndefinedError:
            if truth is None and random.is_about_the_model(self.claim.truth):
                raise ImpossibleError from None
            return Verdict("refuted", "the formula is wrong", truth, {}, sympy.nan, truth), space
        except PrecisionError as error:
            return Verdict(
                "undecided", f"the formula could not be evaluated: {error}", truth
            ), space
        space = space.where_nonzero(sympy.Mul(*given, *also_given))
        if self.claim.relation == "⟺":
            other = self._writer.field.to_sympy(found)
            return compare_zeros(truth, other, [*given, *also_given], space), space
        return self._compare(case, found, truth, space), space

    def _witness_point(self, verdict: Verdict) -> Point:
        witness = verdict.witness or {}
        return {
            s: witness[name] for s in self.claim.space.domains if (name := to_text(s)) in witness
        }

    def _has_value(self, case: Case, point: Point) -> bool:
        try:
            self._written_out(self.claim.formula, case, point)
        except (UndefinedError, PrecisionError, ImpossibleError):
            return False
        return True

    def _written_out(
        self, side: sympy.Expr, case: Case, point: Point
    ) -> tuple[Exact, list[sympy.Expr]]:
        values = {name: fmpq(value) for name, value in case.names.items()}
        values = {s: x for s, x in values.items() if s not in self.claim.space.domains}
        values |= {symbol: to_fmpq(value) for symbol, value in point.items()}
        arrays = {"n": case.array} | self._parameter_arrays(values)
        arrays |= case.hidden.arrays if case.hidden else {}
        if not side.has(random.Term):
            return self._writer.value(side, values, arrays), []
        model, definition, masses = self._model_at(tuple(point.items()))
        most = self.most_steps_by_definition
        terms = Evaluation(model, self._writer, definition, masses, case, most)
        value = self._writer.value(side, values, arrays, terms)
        return value, [
            self._writer.field.to_sympy(x) for x in terms.given if not isinstance(x, fmpq)
        ]

    def _compare(self, case: Case, found: Exact, truth: sympy.Expr, space: Space) -> Verdict:
        claim, field = self.claim, self._writer.field
        if claim.relation == "∝":
            return self._compare_ratios(case, field.to_sympy(found), truth, space)
        if claim.relation != "==":
            self.other_steps += STEPS_IN_DIGITS / 4
            return compare_order(truth, claim.relation, field.to_sympy(found), space)
        if not is_transcendental(truth) and found == field.number(truth):
            return replace(_EXACT, expected=truth)
        return self._compare_values(field.to_sympy(found), truth, space)

    def _compare_values(self, found: sympy.Expr, truth: sympy.Expr, space: Space) -> Verdict:
        if self.claim.is_finite:
            return compare(found, truth, space)
        self.other_steps += STEPS_IN_DIGITS if is_transcendental(found * truth) else _STEPS_PER_CASE
        grid = [*space.small_points(2), *space.generic_points(1)]
        return compare(found, truth, space, grid, DIGITS, edges=[*space.edge_points()])

    def _compare_ratios(
        self, case: Case, found: sympy.Expr, truth: sympy.Expr, space: Space
    ) -> Verdict:
        """Compare the formula with the truth, scaled to be right in the first outcome.

        If the claim has letters that vary, it is scaled to be right at one point of them.
        """
        claim = self.claim
        if found == 0 or truth == 0:
            return self._compare_values(found, truth, space)
        if claim.varying:
            point = next(space.small_points(1))
            scale = (truth / found).xreplace({x: point[x] for x in claim.varying if x in point})
        else:
            held = tuple(value for x, value in case.values.items() if x not in claim.outcome)
            data = (
                None
                if claim.extents[0].data and claim.extents[0].data.species in claim.outcome
                else (case.counts, self._latent_that_is_given(case))
            )
            scale = self._first_ratios.setdefault(
                (held, data, tuple(space.fixed.items())), truth / found
            )
        return self._compare_values(scale * found, truth, space)

    def _latent_that_is_given(self, case: Case) -> Hashable:
        truth = self.claim.truth
        if case.hidden is None or not isinstance(truth, random.EntryChance):
            return case.hidden and case.hidden.state
        cell = tuple(int(index.xreplace(case.names)) for index in truth.args[:2])
        return tuple(number for place, number in case.hidden.per_cell().items() if place != cell)

    @functools.cached_property
    def _arrays_used(self) -> set[str]:
        return {entry.name for entry in self.claim.formula.atoms(Entry)} - {"n"}

    def _parameter_arrays(self, values: dict[sympy.Symbol, fmpq]) -> dict[str, Array]:
        entries: dict[str, dict[tuple[int, ...], sympy.Expr]] = {}
        for name, value in self.claim.symbols.items():
            base, _, number = name.rpartition("_")
            if base in self._arrays_used and number.isdecimal():
                entries.setdefault(base, {})[int(number),] = self._writer.value(value, values, {})
        return {base: Array({1: view}) for base, view in entries.items()}

    def _placed(self, verdict: Verdict, case: Case, point: Point) -> Verdict:
        """Return the verdict with the case's sizes in its witness, and its counts in its reason."""
        claim = self.claim
        if verdict.witness is None and not case.names:
            return verdict
        named = [*(claim.question.variables if claim.question else ()), *claim.variables]
        values = {x: case.names[x] for x in named if x in case.names}
        if claim.variables and claim.formula.has(GROUPS) and claim.question:
            values[GROUPS] = case.names[GROUPS]
        witness = {str(s): sympy.S(x) for s, x in {**values, **point}.items()} | (
            verdict.witness or {}
        )
        if case.counts is None or not any(extent.has_open_data for extent in claim.extents):
            return replace(verdict, witness=witness)
        reason = f"{verdict.reason} for counts {matrix_text(case.counts)}"
        if case.hidden:
            reason += f" with the latent state {json.dumps(case.hidden.state)}"
        if case.labels:
            reason += f" with labels {','.join(map(str, case.labels))}"
        if len(claim.masses) > 1 and case.cells:
            masses = (to_text(claim.masses[cell - 1]) for cell in case.cells)
            reason += f", the species in parts of the space of mass {', '.join(masses)}"
        return replace(verdict, reason=reason, witness=witness, counts=[*map(list, case.counts)])
