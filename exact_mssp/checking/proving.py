"""Seeks a proof of a claim for all sizes. Terms give way to closed forms that are proved too."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Sequence

import sympy
from sympy import Expr

from exact_mssp.checking.identity import proved_sign
from exact_mssp.errors import InputError
from exact_mssp.formulas.blocks import with_linear_sums_done
from exact_mssp.formulas.search import ProofSearch
from exact_mssp.proofs.algebra import NoProofError
from exact_mssp.proofs.forms import At
from exact_mssp.proofs.workings import Identity, Workings
from exact_mssp.proofs.written import Proof
from exact_mssp.quantities.open_question import OpenQuestion, derived_formula
from exact_mssp.running.budget import attempt, current_limits
from exact_mssp.statements.claim import ANSWER, Claim
from exact_mssp.statements.closed_forms import general_question
from exact_mssp.statements.extent import Data
from exact_mssp.statements.latent import PER_CELL
from exact_mssp.statements.matching import in_quantities, is_never_negative
from exact_mssp.terms.discrete import Entry, Indicator
from exact_mssp.terms.random import (
    GROUP_COUNT,
    GROUPS,
    ONE_PARTITION,
    SIZE,
    SPECIES,
    TABLE_COUNTS,
    Moment,
    Named,
    SampleChance,
)
from exact_mssp.terms.written import Term

_SHARE_OF_LIMIT = 0.3
_EFFORT = 40_000


class Proving:
    """Seeks a proof of one claim for all sizes, and gathers the lemmas that it needs.

    `counted` are the whole parameters that take values in turn. `least_more` is the least m.
    """

    def __init__(
        self, claim: Claim, counted: Sequence[sympy.Symbol] = (), least_more: int = 0
    ) -> None:
        self._claim, self._extent, self._counted = claim, claim.extents[0], counted
        self._least_more, self._sign_of = (
            least_more,
            functools.partial(proved_sign, space=claim.space),
        )
        self._species = self._extent.data.species if self._extent.data else SPECIES
        self.lemmas: list[Proof] = []
        self.was_cut_short = False

    def proof(self) -> Proof | None:
        """Return a proof of the claim, or None if none was found."""
        claim = self._claim
        if claim.relation != "==" or claim.caveat:
            return None
        if claim.question and claim.question.variables and not claim.formula.has(Term):
            return self._of_a_quantity(claim.question, claim.formula, self._least_more)
        data = self._extent.data
        if data and len(data.sizes) > 1 and isinstance(claim.truth, SampleChance):
            return self._of_a_peppf(data)
        if data and data.latent:
            return None
        with contextlib.suppress(InputError, NoProofError):
            found = attempt(current_limits().steps * _SHARE_OF_LIMIT, lambda: [self._of_terms()])
            self.was_cut_short |= found is None
            return found[0] if found else None
        return None

    def _of_a_quantity(
        self, question: OpenQuestion, formula: Expr, least_more: int
    ) -> Proof | None:
        claim = self._claim
        search = ProofSearch(
            claim.process, question, self._sign_of, least_more, self._counted, claim.symbols
        )
        proof = search.proof(formula)
        self.was_cut_short |= search.was_cut_short
        return proof

    def _of_a_peppf(self, data: Data) -> Proof | None:
        """Return a proof that the formula is the pEPPF, or with a latent array its summand."""
        claim = self._claim
        if claim.truth.of not in (ONE_PARTITION, TABLE_COUNTS) or claim.formula.has(Term):
            return None
        sizes = {size: Entry("n", j) for j, size in enumerate(data.sizes, 1) if size.is_Symbol}
        formula = claim.formula.xreplace({data.species: SPECIES, GROUP_COUNT: GROUPS, **sizes})
        question = OpenQuestion.read(claim.process, "peppf", {})
        search = ProofSearch(
            claim.process, question, self._sign_of, 0, self._counted, claim.symbols
        )
        return (
            search.proof_of_a_summand(formula, PER_CELL) if data.latent else search.proof(formula)
        )

    def _matched(self, side: Expr) -> Expr:
        question = self._claim.question
        if side is ANSWER and question is not None:
            if not question.variables:
                return question.at({}).of(self._claim.process)
            side = question.statement
        if question is not None:
            side = side.xreplace(question.meanings)
        if (matched := in_quantities(side, self._claim.process, self._species)) is None:
            raise NoProofError
        return matched

    def _of_terms(self) -> Proof:
        truth, formula = self._matched(self._claim.truth), self._matched(self._claim.formula)
        if truth == formula:
            return Proof("both sides are the same term", "Both sides are the same term.")
        if isinstance(truth, Named) and not formula.has(Term):
            with contextlib.suppress(NoProofError):
                if proof := self._as_that_quantity(truth, formula):
                    return proof
        gap = truth - formula
        if gap.has(Named):
            gap = gap.replace(lambda part: isinstance(part, Named), self.closed_form)
        if gap.has(Term):
            raise NoProofError
        workings = Workings(_EFFORT, self._sign_of)
        workings.show(self._identity(gap))
        if not self.lemmas:
            method = "The two sides are brought to one form."
            return Proof("the two sides have one normal form", method, workings.shown)
        return Proof(
            "it is an identity in closed forms, each of which obeys its own recurrence",
            "Each term is replaced by the closed form that a lemma gives it.",
            workings.shown,
            lemmas=self.lemmas,
        )

    def _as_that_quantity(self, named: Named, formula: Expr) -> Proof | None:
        """Seek a proof that the formula is the general one for the named quantity.

        Each argument of the quantity must be a variable of its own.
        """
        question, values = general_question(self._claim.process, named)
        back = {}
        for name, value in values.items():
            shift, own = value.as_coeff_Add()
            if not own.is_Symbol or own in back:
                raise NoProofError
            back[own] = name - shift
        if set(back) != set(self._extent.variables) or not self._is_within(question, values):
            raise NoProofError
        return self._of_a_quantity(question, formula.xreplace(back), 1 if question.more else 0)

    def _is_within(self, question: OpenQuestion, values: dict[Expr, Expr]) -> bool:
        """Return whether the claim's ranges lie within those where the quantity is proved."""
        usual = {"count": question.count_range(question.sizes), "species": (1, SPECIES)}
        usual["frequency"] = (1, SIZE + sympy.Add(*question.more))
        for key, (first, last) in usual.items():
            if isinstance(name := question.arguments.get(key), sympy.Symbol):
                shift, own = values[name].as_coeff_Add()
                low, high = self._extent.ranges.get(own, (sympy.nan, sympy.nan))
                gaps = (low + shift - first, sympy.S(last).xreplace(values) - high - shift)
                if sympy.nan in gaps or not all(map(is_never_negative, gaps)):
                    return False
        return True

    def closed_form(self, named: Named) -> Expr:
        """Return the quantity's closed form, and add its proof by recurrence to the lemmas.

        It is valid wherever the claim's sizes are at least 1.
        """
        question, values = general_question(self._claim.process, named)
        known = self._proved_formula(question)
        sizes = [values[name] for name in (*question.sizes, *question.more)]
        if any(symbol.is_Dummy for size in sizes for symbol in size.free_symbols):
            raise NoProofError
        if (count := question.arguments.get("count")) is not None:
            first, last = question.count_range(question.sizes)
            known = Indicator(count >= first) * Indicator(count <= last) * At.of(known, {})
        blocks = {
            entry: entry.xreplace(values)
            for entry in known.atoms(Entry)
            if not entry.has(sympy.Dummy)
        }
        own = {entry: sympy.Dummy() for entry in blocks}
        return At.of(known.xreplace(own), values | {own[entry]: blocks[entry] for entry in blocks})

    def _proved_formula(self, question: OpenQuestion) -> Expr:
        known = derived_formula(self._claim.process, question)
        if any(x.about == (self._claim.process, question.statement, known) for x in self.lemmas):
            return known
        if (lemma := self._of_a_quantity(question, known, 0)) is None:
            raise NoProofError
        self.lemmas.append(lemma)
        return known

    def _identity(self, gap: Expr) -> Identity:
        extent, claim = self._extent, self._claim
        conditions: list[sympy.Basic] = list(extent.conditions)
        firsts: dict[sympy.Symbol, Expr | int] = {**extent.least, **dict.fromkeys(self._counted, 1)}
        if extent.data is not None:
            size = sympy.Add(*extent.data.sizes)
            species = (
                self._species
                if extent.has_open_data
                else sum(map(any, zip(*extent.data.counts or ())))
            )
            most = getattr(claim.process, "most_species", sympy.oo)
            if most.is_Integer or most in self._counted:
                conditions += [species <= most] if self._is_given_the_data() else []
            if extent.has_open_data:
                gap = self._with_blocks_as_symbols(gap, size, firsts, conditions)
                firsts[species] = 1
                conditions.append(species <= size)
        for variable, (first, last) in extent.ranges.items():
            firsts[variable] = first
            conditions.append(variable <= last)
        conditions += self._conditions_given()
        coordinates = {variable: sympy.Dummy() for variable in firsts}
        values = {variable: coordinates[variable] + first for variable, first in firsts.items()}
        values = {variable: value.xreplace(values) for variable, value in values.items()}
        inside = sympy.Mul(*map(Indicator, conditions)) * At.of(gap.xreplace(extent.meanings), {})
        return Identity("It remains that", At.of(inside, values), (*coordinates.values(),), values)

    def _is_given_the_data(self) -> bool:
        claim = self._claim
        return claim.question.is_a_prediction if claim.question else isinstance(claim.truth, Moment)

    def _conditions_given(self) -> list[sympy.Basic]:
        """Return the conditions under which a count that is given is possible."""
        most = getattr(self._claim.process, "most_species", sympy.oo)
        if not (most.is_Integer or most in self._counted):
            return []
        event = getattr(self._claim.truth, "condition", sympy.S.One)
        return [event.args[0].rhs <= most] if isinstance(event, Indicator) else []

    def _with_blocks_as_symbols(
        self,
        gap: Expr,
        size: Expr,
        firsts: dict[sympy.Symbol, Expr | int],
        conditions: list[sympy.Basic],
    ) -> Expr:
        """Return the gap with its sums over the blocks done, and a symbol for any block left.

        The sums must close. One block that is asked about may have any size, and its range is added
        to `firsts` and `conditions`.
        """
        if len(self._extent.data.sizes if self._extent.data else ()) > 1 and gap.has(Entry):
            raise NoProofError
        done = with_linear_sums_done(gap.xreplace({self._species: SPECIES}))
        gap = done.xreplace({SIZE: size, SPECIES: self._species})
        entries = gap.atoms(Entry)
        if len(entries) > 1 or any(entry.has(sympy.Dummy) for entry in entries):
            raise NoProofError
        for entry in entries:
            firsts[block := sympy.Dummy("block")] = 1
            conditions.append(block <= size - self._species + 1)
            gap = gap.xreplace({entry: block})
        return gap
