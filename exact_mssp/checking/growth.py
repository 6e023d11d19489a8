"""Judges ~, ≍, →, O(·) and ≈ as a size grows. Values at large n neither prove nor refute these."""

from __future__ import annotations

import contextlib
import functools
from dataclasses import replace

import sympy
from sympy import Expr

from exact_mssp.checking.asymptotics import (
    Asymptotics,
    Leading,
    UnknownGrowthError,
    with_a_small_error,
)
from exact_mssp.checking.comparison import compare
from exact_mssp.checking.identity import proved_sign
from exact_mssp.checking.proving import Proving
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import InputError
from exact_mssp.formulas.growth import leading_moment
from exact_mssp.formulas.measures import GibbsFormulas
from exact_mssp.printing.expressions import to_text
from exact_mssp.proofs.algebra import NoProofError
from exact_mssp.proofs.written import Argument, Equalities, Fact, Proof
from exact_mssp.quantities.open_question import formulas_of
from exact_mssp.statements.claim import Claim
from exact_mssp.statements.closed_forms import with_closed_forms
from exact_mssp.statements.links import SOME_LIMIT
from exact_mssp.statements.matching import in_quantities
from exact_mssp.statements.space import Space
from exact_mssp.terms import random
from exact_mssp.terms.random import Expectation, Named, SpeciesCount, mean

_ONLY_MOMENTS = "only the first two moments of the random variable were checked"


def judge_growth(claim: Claim) -> Verdict:
    sizes = [*claim.approaches] or [*claim.extents[0].least]
    if len(sizes) > 1:
        sizes = [size for size in sizes if size.name in ("n", "N")]
    if len(sizes) != 1 or claim.approaches.get(sizes[0], sympy.oo) != sympy.oo:
        raise InputError(r"say which size grows, as in n \to \infty")
    try:
        return _Growth(claim, sizes[0]).verdict()
    except UnknownGrowthError:
        return Verdict("undecided", "the rate of growth could not be found")


class _Growth:
    def __init__(self, claim: Claim, size: sympy.Symbol) -> None:
        self._claim, self._size = claim, size
        self._asymptotics = Asymptotics(size, functools.partial(proved_sign, space=claim.space))
        self._is_proved = True
        self._proving = Proving(claim)

    def verdict(self) -> Verdict:
        claim = self._claim
        truth, formula, relation = claim.truth, claim.formula, claim.relation
        if formula.has(SOME_LIMIT):
            formula, relation = formula.xreplace({SOME_LIMIT: sympy.S.One}), "≍"
        if relation == "→" and formula != sympy.oo and formula.has(self._size):
            relation = "~"  # The arrow is loosely used for it.
        if random.outside_moments(claim.sides, random.Random):
            return self._of_a_random_variable(truth, relation, formula)
        verdict = self._of_numbers(truth, relation, formula)
        if verdict.status == "proved" and not self._is_proved:
            return replace(
                verdict, status="agrees", reason=f"{verdict.reason}, by the known limit of K_n"
            )
        if verdict.status != "proved" or truth == formula:
            return verdict
        argument = self._argument(truth, formula, verdict.reason)
        return replace(
            verdict, proof=Proof(verdict.reason, "", lemmas=self._proving.lemmas, worked=argument)
        )

    def _argument(self, truth: Expr, formula: Expr, reason: str) -> Argument:
        """Return the closed form, the expansions that were used, and the leading term."""
        asymptotics, size = self._asymptotics, self._size
        ratio = self._closed(truth if formula in (0, sympy.oo) else truth / formula)
        leading = asymptotics.leading(ratio)

        def equations(found: dict[Expr, Expr]) -> list[Equalities]:
            every = (Equalities(*map(asymptotics.written, pair)) for pair in found.items())
            return [*{str(each): each for each in every}.values()]

        what = "the left side" if formula in (0, sympy.oo) else "the ratio of the sides"
        steps = [
            Fact(
                f"{'By the lemmas, ' if self._proving.lemmas else 'In closed form, '}{what} is",
                [ratio],
            )
        ]
        if asymptotics.rewritten:
            steps.append(Fact("In terms of the gamma function,", equations(asymptotics.rewritten)))
        used = ("Stirling's series gives these expansions as ", size, " grows:")
        facts = [Fact(used, equations(asymptotics.functions))] if asymptotics.functions else []
        start = "With the expansions put in, it" if facts else "As the size grows, it"
        end = "is at most of the order of" if leading.is_a_bound else "has the leading term"
        term = leading._replace(coefficient=sympy.S.One) if leading.is_a_bound else leading
        steps += [Fact(f"{start} {end}", [term.written(size)]), Fact(f"So {reason}.")]
        return Argument(facts, steps)

    def _leading(self, term: Expr) -> Leading:
        return self._asymptotics.leading(self._closed(term))

    def _closed(self, term: Expr) -> Expr:
        if isinstance(term, (random.Moment, random.GibbsWeight)):
            with contextlib.suppress(UnknownGrowthError):
                return self._by_a_closed_form(term)
            return self._by_the_known_limit(term)
        if isinstance(term, (random.SampleChance, random.EqualMeasures)):
            raise UnknownGrowthError
        return term.func(*map(self._closed, term.args)) if random.is_about_the_model(term) else term

    def _by_a_closed_form(self, term: Expr) -> Expr:
        claim, data = self._claim, self._claim.extents[0].data
        matched = in_quantities(term, claim.process, claim.species)
        closed = None if matched is None else with_closed_forms(matched, claim.process)
        if matched is None or closed is None or (data and closed.has(data.species)):
            raise UnknownGrowthError
        self._asymptotics.leading(closed)
        try:
            for named in matched.atoms(Named):
                self._proving.closed_form(named)
        except NoProofError:
            self._is_proved = False
        self._is_proved &= isinstance(formulas_of(claim.process), GibbsFormulas)
        return closed

    def _by_the_known_limit(self, term: Expr) -> Expr:
        if term.condition != 1 or term.data or isinstance(term, random.Correlation):
            raise UnknownGrowthError
        if not isinstance(term, Expectation):
            product = self._by_the_known_limit(mean(term.first * term.second))
            return product - sympy.Mul(*(self._by_the_known_limit(mean(x)) for x in term.args[:2]))
        self._is_proved, total = False, sympy.S.Zero
        for each in sympy.Add.make_args(sympy.expand(term.body)):
            scale, rest = each.as_independent(random.Random, as_Add=False)
            total += self._closed(scale) * (
                1 if rest == 1 else self._known_moment(*rest.as_base_exp())
            )
        return total

    def _known_moment(self, count: Expr, power: Expr) -> Expr:
        is_of_one_group = isinstance(count, SpeciesCount) and len(count.sizes) == 1
        if not is_of_one_group or not power.is_positive or not count.sizes[0].has(self._size):
            raise UnknownGrowthError
        if (known := leading_moment(self._claim.process, count.sizes[0], power)) is None:
            raise UnknownGrowthError
        return with_a_small_error(known)

    def _of_numbers(self, truth: Expr, relation: str, formula: Expr) -> Verdict:
        if truth == formula and relation != "o":
            return Verdict("proved", "both sides are the same term")
        if relation == "→" and formula in (0, sympy.oo):
            one = sympy.S.One
            return self._of_numbers(*((truth, "o", one) if formula == 0 else (one, "o", truth)))
        ratio = self._leading(truth / formula)
        direction = self._asymptotics.direction(ratio)
        if relation in ("O", "o") and direction < (1 if relation == "O" else 0):
            return Verdict(
                "proved",
                f"the ratio {'tends to 0' if direction else 'stays bounded'}, inside the domain",
            )
        if ratio.is_a_bound and (direction >= 0 or relation in ("O", "o")):
            raise UnknownGrowthError
        if direction or relation == "o":
            end = {1: "grows without bound", -1: "tends to 0", 0: "does not tend to 0"}[direction]
            return self._refuted(f"the ratio of the sides {end}", truth)
        if relation == "≍":
            return self._of_one_order(ratio.coefficient)
        if ratio.coefficient == 1:
            return Verdict("proved", "the ratio of the sides tends to 1, inside the domain")
        verdict = compare(ratio.coefficient, sympy.S.One, self._inside())
        if verdict.status != "refuted":
            return replace(
                verdict, reason=f"the limit of the ratio of the sides is 1: {verdict.reason}"
            )
        refuted = self._refuted("the ratio of the sides has another limit", truth)
        return replace(verdict, reason=refuted.reason, expected=refuted.expected)

    def _inside(self) -> Space:
        space = self._claim.space
        edges = (
            sympy.Ne(x, end)
            for x in space.domains
            if not space.is_whole(x)
            for end in space.included_ends(x)
        )
        return space.where(edges)

    def _of_one_order(self, ratio: Expr) -> Verdict:
        reason = f"the ratio of the sides tends to {to_text(ratio)}, inside the domain"
        return Verdict("proved", reason)

    def _refuted(self, reason: str, truth: Expr) -> Verdict:
        with contextlib.suppress(UnknownGrowthError):
            if not (leading := self._leading(truth)).is_a_bound:
                return Verdict(
                    "refuted", f"{reason}, inside the domain", leading.written(self._size)
                )
        return Verdict("refuted", f"{reason}, inside the domain")

    def _of_a_random_variable(self, truth: Expr, relation: str, formula: Expr) -> Verdict:
        """Return the verdict on the growth of a random variable, from its first two moments.

        Its mean speaks for it only if its second moment is of the order of the mean's square.
        """
        if formula.has(random.Random) and not truth.has(random.Random) and relation in ("~", "≍"):
            truth, formula = formula, truth
        counts = random.outside_moments(truth, random.Random)
        if len(counts) > 1 or random.outside_moments(formula, random.Random) or relation == "≈":
            raise UnknownGrowthError
        count, mark = counts.pop(), sympy.Dummy()
        marked = random.outside_moments_replaced(truth, count, mark)
        if not marked.is_polynomial(mark) or (slope := marked.diff(mark)).has(mark):
            raise UnknownGrowthError
        average = marked.xreplace({mark: mean(count)})
        variance = slope**2 * random.Covariance(count, count, 1, ())
        scale = average if formula == sympy.oo else sympy.S.One if relation == "→" else formula
        of_the_mean = self._of_numbers(average, relation, formula)
        spread = self._leading(variance / scale**2)
        direction = self._asymptotics.direction(spread)
        if of_the_mean.status == "refuted":
            is_tight = self._asymptotics.direction(self._leading(variance / average**2)) <= 0
            if is_tight and not (
                self._claim.relation == "→" and self._claim.formula.has(SOME_LIMIT)
            ):
                return replace(of_the_mean, reason=f"in the mean, {of_the_mean.reason}")
        elif of_the_mean and direction < (
            0 if relation in ("~", "→", "o") and formula != sympy.oo else 1
        ):
            return Verdict("agrees", f"in the mean, {of_the_mean.reason}; {_ONLY_MOMENTS}")
        elif (
            of_the_mean
            and direction == 0
            and not spread.is_a_bound
            and self._has_every_moment(count)
        ):
            return Verdict("refuted", "the limit is random: the variance does not tend to 0")
        return Verdict(
            "undecided", f"the moments do not settle it; in the mean, {of_the_mean.reason}"
        )

    def _has_every_moment(self, count: Expr) -> bool:
        is_known = leading_moment(self._claim.process, self._size, sympy.S.One) is not None
        return is_known and isinstance(count, SpeciesCount)
