"""Proves a formula for all sizes: by its recurrence, or as equal to one that the model defines."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy import Expr

from exact_mssp.errors import InputError
from exact_mssp.formulas.arguments import ProofMethods
from exact_mssp.formulas.common import Formulas
from exact_mssp.formulas.measures import GibbsFormulas
from exact_mssp.formulas.open_counts import latent_range
from exact_mssp.formulas.recurrences import Induction, counted_symbols, shortcuts
from exact_mssp.models.measure import GibbsType
from exact_mssp.proofs.algebra import NoProofError
from exact_mssp.proofs.arrays.equality import show_equal
from exact_mssp.proofs.termwise import Termwise
from exact_mssp.proofs.workings import SignOf, Workings
from exact_mssp.proofs.written import Fact, Proof
from exact_mssp.quantities.named import QUANTITIES
from exact_mssp.quantities.open_question import OpenQuestion, formulas_of
from exact_mssp.running.budget import attempt, current_limits
from exact_mssp.solving.loading import load_folder
from exact_mssp.solving.solver import Model
from exact_mssp.terms.discrete import ALL, ArraySum, Entry, Indicator, Stirling
from exact_mssp.terms.random import GROUPS, SIZE

# The share of the limit on work that the search for a proof may take.
_SHARE_OF_LIMIT = 0.3
# Every argument by a recurrence gets a short try first.
_FIRST_EFFORT, _FULL_EFFORT = 10_000, 120_000

Way = Callable[[], Proof]


def by_definition(model: Model) -> Formulas:
    """Return the model's formulas with no shorter form in them, so that they need no proof."""
    kind = GibbsFormulas if isinstance(model, GibbsType) else type(formulas_of(model))
    return kind(model, by_definition)


@dataclass
class ProofSearch:
    """Seeks a proof that a formula answers one question about one model, for all sizes.

    `sign_of` gives the sign of a formula in the parameters. `least_more` is the least m. `counted`
    are whole parameters that take values in turn; `parameters` has all by their names.
    """

    model: Any
    question: OpenQuestion
    sign_of: SignOf
    least_more: int = 0
    counted: Sequence[sympy.Symbol] = ()
    parameters: Mapping[str, Expr] | None = None
    was_cut_short: bool = False
    _is_augmented: bool = False

    def proof(self, formula: Expr) -> Proof | None:
        """Return a proof of the formula, or None if none was found."""
        load_folder("formulas")
        allowed = current_limits().steps * _SHARE_OF_LIMIT
        # A model with no formulas raises InputError.
        with contextlib.suppress(InputError, NoProofError):
            found = attempt(allowed, lambda: [self._proof(formula)])
            self.was_cut_short = found is None
            return found[0] if found else None
        return None

    def proof_of_a_summand(self, formula: Expr, array: str) -> Proof | None:
        """Seek a proof that a formula in the counts and a latent array is the augmented pEPPF."""
        self._is_augmented, (j, d) = True, sympy.symbols("j d", cls=sympy.Dummy, integer=True)
        lower, upper = latent_range(self.model.latent, Entry("n", j, d), Entry("n", ALL, d))
        return self.proof(ArraySum(formula, Entry(array, j, d), lower, upper))

    def _proof(self, formula: Expr) -> Proof:
        for way in self._ways(formula):
            with contextlib.suppress(NoProofError, ZeroDivisionError):
                return replace(way(), about=(self.model, self.question.statement, formula))
        raise NoProofError

    def _ways(self, formula: Expr) -> Iterator[Way]:
        formulas = formulas_of(self.model)
        has_a_rule = isinstance(formulas, GibbsFormulas) and formulas.rational_steps is not None
        if has_a_rule and QUANTITIES[self.question.name].recurrence is not None:
            for effort in (_FIRST_EFFORT, _FULL_EFFORT):
                for argument in self._arguments.for_formula(formulas, formula):
                    yield functools.partial(self._by_argument, argument, formula, effort)
            if self.question.name not in ("peppf", "species_count"):
                return
        yield functools.partial(self._by_the_parts, formula)
        if self._is_of_a_mean and formula.has(Stirling):
            yield functools.partial(self._as_the_same_sum, formula, by_definition(self.model))

    @property
    def _arguments(self) -> ProofMethods:
        return ProofMethods(self.model, self.question, self.least_more)

    @property
    def _is_of_a_mean(self) -> bool:
        return not (self.question.is_about_counts or self.question.statement.has(Indicator))

    def workings(self, effort: float, *formulas: Expr) -> Workings:
        whole = {p.value for p in self.model.parameters(3) if p.domain.integer}
        used = whole & counted_symbols(sympy.Tuple(*formulas))
        return Workings(effort, self.sign_of, sorted({*self.counted, *used}, key=str))

    def _by_argument(self, argument: Induction, formula: Expr, effort: float) -> Proof:
        workings = self.workings(effort, formula)
        for identity in argument.identities:
            workings.show(replace(identity, unknown=argument.unknown, nonzero=argument.nonzero))
        reason = argument.text + (", with its sums telescoped" if workings.has_telescoped else "")
        return Proof(reason, argument.method, workings.shown, argument.facts)

    def _by_the_parts(self, formula: Expr) -> Proof:
        """Prove the formula with the parts' shorter formulas, which are then proved in turn."""
        used: dict[Model, Formulas] = {}

        def of_part(model: Model) -> Formulas:
            return used.setdefault(model, type(formulas_of(model))(model, of_part))

        proof = self._as_the_same_sum(formula, of_part(self.model))
        measures = (x for x in used.values() if isinstance(x, GibbsFormulas))
        shorter = [x for x in measures if type(x) is not GibbsFormulas]
        for formulas in shorter:
            self.workings(_FULL_EFFORT).show(*shortcuts(formulas))
        question = OpenQuestion("species_mean", {"sizes": (SIZE,)})
        lemmas = [
            ProofSearch(each.model, question, self.sign_of)._proof(each.mean_at(SIZE))
            for each in (shorter if self._is_of_a_mean else ())
        ]
        return replace(proof, lemmas=lemmas)

    def _as_the_same_sum(self, formula: Expr, formulas: Formulas) -> Proof:
        question, way = self.question, "term by term"
        if question.is_about_all_counts and not question.is_a_prediction:
            groups = self._groups(formula)
            known = formulas.peppf_in_entries(groups)
            workings, way = self.workings(_FULL_EFFORT, formula, known), "factor by factor"
            own = self._in_entries(formula)
            if _with_plain_indices(own) != _with_plain_indices(known):
                show_equal(own, known, groups, self.parameters or {}, workings, self._is_augmented)
        else:
            known, own = formulas.answer(question), self._arguments.in_variables(formula)
            workings = self.workings(_FULL_EFFORT, formula, known)
            if _with_plain_indices(own) != _with_plain_indices(known):
                self._show_termwise(own, known, workings)
        fact = Fact(f"By {formulas.source}, it is", [known])
        method = f"The formula is compared with the one that is given, {way}."
        if not workings.shown:
            method = "The formula is the one that is given, but for the names of its indices."
        elif question.is_about_all_counts:
            method += (
                " A power that one has and the other lacks is carried out to the next product. "
                "The cases that are not listed below are those in which the two factors are "
                "both 0, or are the same as they stand."
            )
        return Proof(f"it is {formulas.source}, {way}", method, workings.shown, [fact])

    def _show_termwise(self, formula: Expr, known: Expr, workings: Workings) -> None:
        question = self.question
        if question.is_about_counts or sympy.Tuple(formula, known).has(Entry):
            raise NoProofError
        count = question.arguments.get("count", sympy.S.One)
        first, last = question.count_range(question.sizes)
        least = {count: first} if count not in question.sizes else {}
        values = {x: sympy.Dummy() + least.get(x, 1) for x in question.variables}
        is_possible = Indicator(count <= last) if count != first else sympy.S.One
        termwise = Termwise(workings, values, is_possible)
        if not workings.succeeds(lambda: termwise.show_equal(formula, known)):
            sums = sympy.Tuple(formula, known).atoms(sympy.Sum)
            # One sum may yet telescope, but nested ones seldom repay the search.
            if any(len(x.limits) > 1 or x.function.has(sympy.Sum) for x in sums):
                raise NoProofError
            workings.show(termwise.identity("The two are equal", formula - known, {}))

    def _groups(self, formula: Expr) -> int | None:
        """Return the number of groups that the formula is for, or None for any number."""
        question, entries = self.question, formula.atoms(Entry)
        has_rows = formula.has(GROUPS) or any(len(entry.indices) > 1 for entry in entries)
        is_of_one = question.is_of_one_group or (self.model.is_one_measure and not has_rows)
        if given := len(question.sizes) or int(is_of_one) or self.model.group_count:
            return given
        numbers = [x.indices[0] for x in entries if x.name == "n" and x.indices[0].is_Integer]
        return None if formula.has(GROUPS) else int(max([2, *numbers]))

    def _in_entries(self, formula: Expr) -> Expr:
        """Return the formula with two indices for each entry of n, and the sizes as margins."""
        question = self.question
        if question.arguments.get("group", 1) != 1:
            raise NoProofError
        sizes = [size for size in question.sizes if size.is_Symbol]
        if len({*sizes}) < len(question.sizes):
            raise NoProofError
        counts = [entry for entry in formula.atoms(Entry) if entry.name == "n"]
        has_rows = formula.has(GROUPS) or any(len(entry.indices) > 1 for entry in counts)
        is_of_blocks = self._groups(formula) == 1 and not has_rows

        def full(entry: Entry) -> Entry:
            places = (1, *entry.indices) if is_of_blocks else (*entry.indices, ALL)
            return Entry("n", *places) if len(entry.indices) == 1 else entry

        margins = {size: Entry("n", j, ALL) for j, size in enumerate(sizes, 1)}
        return formula.xreplace(
            {SIZE: Entry("n", ALL, ALL), **margins, **{x: full(x) for x in counts}}
        )


def _with_plain_indices(part: sympy.Basic, depth: int = 0) -> sympy.Basic:
    """Return the formula with each index named by its depth, so sums written alike are equal."""
    if isinstance(part, (sympy.Sum, sympy.Product)):
        indices = part.variables
    else:
        indices = part.entry.indices if isinstance(part, ArraySum) else []
    names = {own: sympy.Symbol(f"index {depth + i}") for i, own in enumerate(indices)}
    if not part.args:
        return part
    return part.func(
        *(_with_plain_indices(x.xreplace(names), depth + len(names)) for x in part.args)
    )
