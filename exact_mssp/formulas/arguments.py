"""The arguments that may prove a formula for one measure whose predictive rule is rational."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import sympy
from sympy import Expr

from exact_mssp.formulas.blocks import BLOCK_SIZE, as_sum_over_blocks, with_linear_sums_done
from exact_mssp.formulas.measures import GibbsFormulas
from exact_mssp.formulas.recurrences import COORDINATES, Induction, Recurrences
from exact_mssp.proofs.algebra import NoProofError
from exact_mssp.proofs.forms import At
from exact_mssp.proofs.workings import Identity
from exact_mssp.quantities.named import QUANTITIES
from exact_mssp.quantities.open_question import OpenQuestion
from exact_mssp.solving.solver import Model
from exact_mssp.terms.discrete import ALL, Entry, Indicator
from exact_mssp.terms.random import GROUPS, SIZE, SPECIES


@dataclass(frozen=True)
class ProofMethods:
    """Lists the arguments that may prove a formula for a question. `least_more` is the least m."""

    model: Model
    question: OpenQuestion
    least_more: int

    def for_formula(self, measure: GibbsFormulas, formula: Expr) -> Iterator[Induction]:
        question, general = self.question, self._general_question()
        if self._is_general():
            with contextlib.suppress(NoProofError):
                yield from self._by_recurrence(measure, question, self.in_variables(formula))
        known = measure.answer(general)
        with contextlib.suppress(NoProofError):
            differences = self._differences(formula, measure.answer(question))
            for lemma in self._by_recurrence(measure, general, known):
                yield lemma._replace(
                    text=f"it equals a formula of which this is true: {lemma.text}",
                    method=f"The formula equals F. {lemma.method}",
                    identities=[*differences, *lemma.identities],
                )
            # Authors often leave the sum that defines a quantity as it stands.
            if not formula.has(sympy.Sum):
                return
            kinds = [GibbsFormulas]
            if question.more and measure.model.discount != 0:
                kinds.append(_ByAlternatingSums)
            for kind in kinds:
                yield Induction(
                    "it is the sum over the number of species, term by term",
                    "The formula is the sum over the number of species that defines the quantity.",
                    self._differences(formula, kind(measure.model).answer(question)),
                )

    def _by_recurrence(
        self, measure: GibbsFormulas, question: OpenQuestion, formula: Expr
    ) -> Iterator[Induction]:
        if (recurrence := QUANTITIES[question.name].recurrence) is None:
            return
        recurrences = Recurrences(measure, question, formula, self.least_more)
        for argument in recurrence(recurrences):
            identities = [*argument.identities, *recurrences.rule()]
            yield argument._replace(identities=identities, facts=[recurrences.fact()])

    def _is_general(self) -> bool:
        """Return whether the question ranges over all that the recurrence passes through."""
        question = self.question
        if question.is_about_counts and (question.sizes or len(question.more) > 1):
            return False
        given = [*question.sizes, *question.more, question.arguments.get("count", SPECIES)]
        are_free = len(set(given)) == len(given) and all(size.is_Symbol for size in given)
        return len(question.sizes) < 2 and are_free

    def _general_question(self) -> OpenQuestion:
        question = self.question
        kept = {k: v for k, v in question.arguments.items() if k in ("frequency", "species")}
        return OpenQuestion.read(self.model, question.name, kept)

    def in_variables(self, formula: Expr) -> Expr:
        question = self.question
        if question.is_about_counts:
            sizes = {Entry("n", ALL): SIZE, Entry("n", ALL, ALL): SIZE}
        else:
            sizes = {Entry("n", j): size for j, size in enumerate(question.sizes, 1)}
        # With several groups, n_j is no block size, and the recurrences are about one.
        if question.is_about_counts and (formula.has(GROUPS) or _mixes_indices(formula)):
            raise NoProofError
        formula = formula.xreplace(sizes).xreplace(question.meanings)
        return with_linear_sums_done(formula) if question.is_about_all_counts else formula

    def _differences(self, formula: Expr, known: Expr) -> list[Identity]:
        """Return what must be 0 if the two formulas are equal for all values of the variables."""
        question, free = self.question, iter(COORDINATES)
        count = question.arguments.get("count", sympy.S.One)
        block_sizes = 1 if question.is_about_all_counts else 0
        if len(question.variables) + block_sizes > len(COORDINATES):
            raise NoProofError
        values = {s: next(free) + 1 for s in question.variables}
        values |= {m: values[m] + self.least_more - 1 for m in question.more if m.is_Symbol}

        def equal(gap: Expr, own: Mapping[sympy.Symbol, Expr]) -> Identity:
            return Identity("The two formulas are equal", At.of(gap, own), COORDINATES, own)

        gap = self.in_variables(formula) - known
        if not question.is_about_all_counts:
            return [equal(Indicator(count <= sympy.Add(*question.sizes)) * At.of(gap, {}), values)]
        if question.sizes:
            raise NoProofError
        size, others = next(free), values[SIZE] + values[SPECIES] - 1
        rest, each = as_sum_over_blocks(gap)
        with_block = {SIZE: others + size, BLOCK_SIZE: size + 1}
        return [equal(rest, values | {SIZE: others}), equal(each, values | with_block)]


def _mixes_indices(formula: Expr) -> bool:
    """Return whether the formula has an entry of a count matrix that is not a species' total."""
    shapes = {(len(entry.indices), entry.indices[0] is ALL) for entry in formula.atoms(Entry)}
    return (2, False) in shapes or {(2, True), (1, False)} <= shapes


class _ByAlternatingSums(GibbsFormulas):
    """Writes out the non-central generalised factorial coefficients, as the notation does."""

    def noncentral_stirling(self, m: Expr, j: Expr, old: Expr) -> Expr:
        sigma, i = self.model.discount, sympy.Dummy("i")
        term = (-1) ** i * sympy.binomial(j, i) * sympy.RisingFactorial(old - i * sigma, m)
        return sympy.Sum(term, (i, 0, j)) / (sigma**j * sympy.factorial(j))
