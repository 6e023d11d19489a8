"""The written proof of a claim about a fixed number of observations.

Each term is a sum over the partitions, each partition's chance is derived from the model's
definition, and the two sides are then compared.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence

import sympy

from exact_mssp.arithmetic.safe_expressions import unguarded
from exact_mssp.checking.identity import are_identical
from exact_mssp.checking.trials import Trials
from exact_mssp.errors import InputError
from exact_mssp.formulas.derivation import Derivation, with_chances_shown
from exact_mssp.models.improper import Improper
from exact_mssp.partitions.counts import Columns, unit_column
from exact_mssp.printing.latex_fractions import Abbreviation
from exact_mssp.proofs.written import Argument, Equalities, Fact, NoArgumentError
from exact_mssp.running.budget import attempt
from exact_mssp.statements.claim import ANSWER, Claim
from exact_mssp.statements.definition import ByDefinition
from exact_mssp.statements.evaluation import Evaluation, ImpossibleError
from exact_mssp.statements.extent import Case
from exact_mssp.statements.wording import Spelling, in_latex, model_in_latex, sentence
from exact_mssp.statements.written_out import Exact, UndefinedError, Writer
from exact_mssp.terms import random
from exact_mssp.terms.names import FREE_SUM
from exact_mssp.terms.written import Limit

ANY_MASS = sympy.Symbol("P_0(A)")
_MOST_CASES, _MOST_STEPS, _STEPS_TO_LIST = 8, 3e6, 3e4
_CORRELATION = Fact(
    "The correlation of two measures of one set is the chance of a tie across the two groups, over "
    "the geometric mean of those within them (Franzolini et al., 2025, Proposition 4)."
)
_MASSES = Fact(
    "A product of measures of sets has for its mean the chance that as many observations fall in "
    "those sets. Each species takes its value from the base measure, independently."
)
_ATOMS = Fact(
    "A product of weights, summed over distinct atoms, has for its mean the chance that as many "
    "observations tie in that pattern (Franzolini et al., 2025, Proposition 9). The process need "
    "be proper only if one of them ties with no other."
)


def argument_for(claim: Claim, spelling: Spelling) -> Argument | None:
    """Return the argument that proves a claim about a fixed number of observations.

    Return None if the cases are too many to list, or if there is nothing to derive.
    """
    try:
        return attempt(_MOST_STEPS, _Prover(claim, spelling).argument)
    except (NoArgumentError, InputError, UndefinedError):
        return None


def masses_of(claim: Claim) -> Sequence[sympy.Expr]:
    """Return the masses of the claim's cells.

    A named quantity, such as a variance, is of any set A.
    """
    is_named = claim.truth is ANSWER and len(claim.masses) == 1
    return [ANY_MASS, 1 - ANY_MASS] if is_named else claim.masses


class _InSymbols(ByDefinition):
    """Evaluates terms by definition, with the symbol of each chance in place of its value."""

    chance: Callable[[Columns], sympy.Expr]

    def _uncached_peppf(self, columns: Columns) -> Exact:
        return self._field.number(self.chance(columns) if columns else sympy.S.One)


class _Prover:
    def __init__(self, claim: Claim, spelling: Spelling) -> None:
        self._claim, self._spelling, self._writer = claim, spelling, Writer()
        self._derivation = Derivation(claim.process, lambda x: model_in_latex(x, spelling))
        self._shown_masses = masses_of(claim)
        self._masses = [self._writer.value(mass, {}, {}) for mass in self._shown_masses]
        self._definition = _InSymbols(claim.process, self._writer, self._masses)
        self._definition.chance = self._derivation.chance
        self._facts: list[Fact] = []

    def argument(self) -> Argument | None:
        claim, derivation = self._claim, self._derivation
        extent, trials = claim.extents[0], Trials(claim)
        cases = [*itertools.islice(trials.cases(extent.smallest), _MOST_CASES + 1)]
        if len(cases) > _MOST_CASES or claim.counted or (extent.data and extent.data.latent):
            return None
        for case in cases:
            try:
                self._conclude(case, trials.truth(case, {})[0], len(cases) > 1)
            except ImpossibleError:
                continue
        if not derivation.has_an_argument and not self._facts:
            return None
        return derivation.argument([*dict.fromkeys(self._facts)])

    def _conclude(self, case: Case, known: sympy.Expr, is_one_of_several: bool) -> None:
        claim, derivation = self._claim, self._derivation
        truth = claim.term
        values = {name: sympy.Integer(value) for name, value in case.names.items()}
        sides = [side.xreplace(values) for side in (truth, claim.formula)]
        left, right = (self._with_terms_derived(side, case) for side in sides)
        if not derivation.steps:
            raise NoArgumentError
        place = ", ".join(f"{name} = {value}" for name, value in case.values.items())
        start = (
            f"For {place}, it follows that" if is_one_of_several and place else "It follows that"
        )
        first, second = (derivation.value_of(side) for side in (left, right))
        if claim.relation != "==" or sympy.Tuple(left, right).has(Limit):
            one, other = map(with_chances_shown, (first, second))
            stated = sentence(one, claim.relation, other, self._shown_masses, self._spelling)
            grounds = _GROUNDS.get(claim.relation, _BY_SIGNS)
            derivation.steps.append(Fact((f"{start} the claim is",), [Abbreviation(stated)]))
            if claim.relation in ("<", "<=", ">", ">="):
                derivation.steps.append(Fact((grounds,), [derivation.value_of(first - second)]))
            else:
                derivation.steps.append(Fact((grounds,)))
            return
        if not are_identical(first, unguarded(known), claim.space):
            raise NoArgumentError
        sides = [left, left.xreplace(derivation.values), right.xreplace(derivation.values), right]
        derivation.steps.append(Fact((start,), [Equalities(*sides)]))

    def _with_terms_derived(self, side: sympy.Expr, case: Case) -> sympy.Expr:
        """Return the side with a symbol for each term, whose value has then been derived."""
        if isinstance(side, random.BaseMass):
            return sympy.Add(*(self._shown_masses[cell - 1] for cell in side.cells))
        if isinstance(side, (random.Moment, random.SampleChance)):
            if any(x.is_Dummy for x in side.free_symbols):
                raise NoArgumentError
            return self._derived(side, case)
        if isinstance(side, (sympy.Sum, sympy.Product)) and side.has(random.Term):
            return self._with_terms_derived(_term_by_term(side), case)
        if isinstance(side, Limit):
            return Limit(self._with_terms_derived(side.body, case), side.approaches)
        if isinstance(side, random.Term):
            raise NoArgumentError
        if not side.has(random.Term):
            return side
        return side.func(*(self._with_terms_derived(part, case) for part in side.args))

    def _derived(self, term: random.Moment | random.SampleChance, case: Case) -> sympy.Expr:
        derivation = self._derivation
        symbol = Abbreviation(in_latex(term, self._shown_masses, self._spelling))
        if symbol in derivation.values and not term.data:
            return symbol
        if isinstance(term, random.Correlation):
            words, formula = "The correlation is", self._correlation(term, case)
        else:
            words, formula = "Summed over the partitions,", self._over_the_partitions(term, case)
        value = formula.xreplace(derivation.values)
        if not isinstance(term, random.Correlation) or value.is_rational_function():
            value = derivation.value_of(value)
        derivation.values[symbol] = value
        words = "In these terms," if formula.is_Symbol else words
        derivation.steps.append(Fact((words,), [Equalities(symbol, formula, value)]))
        return symbol

    def _correlation(self, term: random.Correlation, case: Case) -> sympy.Expr:
        pairs = [(term.first, term.second), (term.first,) * 2, (term.second,) * 2]
        if self._claim.truth is not ANSWER:
            moments = (random.Covariance(*pair, term.condition, term.data) for pair in pairs)
            across, one, other = (self._derived(moment, case) for moment in moments)
        else:
            self._facts.append(_CORRELATION)
            groups = max(term.first.group, term.second.group)
            columns = ([unit_column(x.group - 1, groups) for x in pair] for pair in pairs)
            across, one, other = (
                self._derivation.chance(((*map(sum, zip(*x)),),)) for x in columns
            )
        return across / one if one == other else across / sympy.sqrt(one * other)

    def _over_the_partitions(
        self, term: random.Moment | random.SampleChance, case: Case
    ) -> sympy.Expr:
        self._facts += [_MASSES] * term.has(random.Mass) + [_ATOMS] * term.has(random.AtomWeight)
        sizes = (sympy.Add(*atom.observations) for atom in term.atoms(random.Random))
        if term.has(random.StickWeight) or max(sizes, default=0) > _MOST_CASES:
            raise NoArgumentError
        model, writer = self._claim.process, self._writer
        terms = Evaluation(model, writer, self._definition, self._masses, case, math.inf)
        found = writer.field.to_sympy(writer.value(term, {}, {"n": case.array}, terms))
        if found.has(FREE_SUM) or (term.has(random.AtomWeight) and isinstance(model, Improper)):
            raise NoArgumentError  # Such a sum is the chance of no partition.
        if isinstance(term, random.Moment) and term.condition == 1 and not term.data:
            return sympy.collect(sympy.expand(found), [*self._derivation.values], sympy.factor)
        return unguarded(found)


_BY_SIGNS = "The difference of its sides has that sign on the whole domain, since it is"
_GROUNDS = {
    "==": "That is a limit of a known function of the parameters, which is taken in the usual way.",
    "⟺": "Its two sides have the same factors, but for those that cannot be 0.",
    "∝": "The ratio of its sides is the same in every case.",
}


def _term_by_term(operator: sympy.Sum | sympy.Product) -> sympy.Expr:
    (index, first, last), *outer = operator.limits
    if outer or not (last - first).is_Integer or last - first >= _MOST_CASES:
        raise NoArgumentError
    terms = (operator.function.xreplace({index: first + i}) for i in range(last - first + 1))
    return sympy.Add(*terms) if isinstance(operator, sympy.Sum) else sympy.Mul(*terms)
