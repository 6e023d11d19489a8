"""Judges a claim for all sizes: every small case, then a proof, and then some larger cases."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace

import sympy

from exact_mssp.arithmetic.safe_expressions import easy_digits
from exact_mssp.checking.far_cases import FarCases
from exact_mssp.checking.proving import Proving
from exact_mssp.checking.trials import DIGITS, STEPS_IN_DIGITS, Trials
from exact_mssp.checking.verdict import Verdict, weakest
from exact_mssp.errors import InputError
from exact_mssp.models.ssp import is_opaque
from exact_mssp.running.budget import RefusedError, attempt, current_limits, refusing_past
from exact_mssp.statements.claim import Claim
from exact_mssp.statements.extent import Case
from exact_mssp.statements.space import Point
from exact_mssp.terms.discrete import Entry
from exact_mssp.terms.written import Limit, Term

_STEPS_FOR_SMALL_CASES = _STEPS_FOR_LARGE_CASES = 1e6
# A term about the model lists partitions, which costs more than a quantity's own route.
_SHARE_FOR_TERMS, _SHARE_OF_LIMIT = 0.3, 0.04
_FEWEST_SIZES, _MOST_SIZES, _LARGEST_SCANNED, _LARGEST_MARKED = 3, 10, 64, 5000
_SIZES_AT_FIRST = 2
# After a proof these are tried all the same, so that a fault in the prover would show.
_SIZES_AFTER_A_PROOF, _STEPS_AFTER_A_PROOF = (23, 64), 2e4


class NoCaseError(InputError):
    """Says that no case of the claim can occur."""


class TooSmallError(InputError):
    """Says that the sizes that the user asked for are below those of every case."""


class Stages:
    """Takes one claim through the small cases, the search for a proof, and the larger cases."""

    def __init__(self, claim: Claim) -> None:
        self._claim, self._space, self._trials = claim, claim.space, Trials(claim)
        self._passed, self._undefined = self._trials.passed, self._trials.undefined
        self._counted = claim.counted
        numbers = {abs(n) for x in claim.formula.atoms(sympy.Rational) for n in (x.p, x.q)}
        self._marked = {number for number in numbers if 2 < number <= _LARGEST_MARKED}
        self._why_no_proof = "no proof for all was found"
        # How far the small cases went: in observations, and in the whole parameters.
        self._size = self._most_counted = 0

    def first_look(self) -> Verdict | None:
        """Return a refutation from the very smallest cases, if they give one."""
        return self._small_cases(itertools.islice(self._rounds(None), _SIZES_AT_FIRST))

    def without_a_proof(self) -> Verdict:
        """Return the verdict of the small cases, and for an inequality of some large ones."""
        if (refutation := self._small_cases(self._rounds(None))) is not None:
            return refutation
        if self._claim.relation != "==" and self._passed:
            large = self._scan(_SIZES_AFTER_A_PROOF, {}, _STEPS_AFTER_A_PROOF)
            if (
                refutation := FarCases(self._claim).refutation() if large is None else large
            ) is not None:
                return refutation
        return weakest(self._passed or [Verdict("undecided", "no case is possible")])

    def verdict(self, up_to: int | None) -> Verdict:
        if (refutation := self._small_cases(self._rounds(up_to))) is not None:
            return refutation
        if not self._passed and not self._undefined:
            raise NoCaseError("no case of these sizes is possible, so there is nothing to check")
        if len(self._undefined) >= len(self._passed):
            return self._undefined[0]
        lowest, checked = weakest(self._passed), len(self._passed)
        if self._claim.is_finite and not self._counted:
            return self._partly_undefined() if self._undefined else self._finite_verdict(lowest)
        # A large number in a formula makes a proof long, and a fault past the small cases likely.
        is_marked = max(self._marked, default=0) > self._size
        if is_marked and (refutation := self._look_farther()) is not None:
            return refutation
        if (proof := self._proof()) is not None:
            refutation = None if is_marked else self._spot_check()
            return proof if refutation is None else refutation
        if not is_marked and (refutation := self._look_farther()) is not None:
            return refutation
        far = FarCases(self._claim)
        if (refutation := far.refutation()) is not None:
            return refutation
        if self._undefined:
            return self._partly_undefined()
        larger = f", and not contradicted at sizes up to {far.largest:,}" if far.largest else ""
        return self._without_a_proof(lowest, f"all {checked} {self._extent()}{larger}")

    def _without_a_proof(self, lowest: Verdict, cases: str) -> Verdict:
        if not lowest:
            return lowest
        is_equation = self._claim.relation in ("==", "∝")
        if lowest.status != "agrees":
            what = {"==": "an identity", "∝": "proportional"}.get(self._claim.relation, "true")
            return Verdict("holds", f"{what} in {cases}; {self._why_no_proof}")
        truths = (each.expected for each in self._passed if each.expected is not None)
        what = (
            f"equal to {easy_digits(sympy.Tuple(*truths), DIGITS)} digits"
            if is_equation
            else "true"
        )
        return Verdict("agrees", f"{what} at sample points, in {cases}")

    def _proof(self) -> Verdict | None:
        if self._undefined or not weakest(self._passed):
            return None
        proving = Proving(self._claim, self._counted, self._trials.least_more)
        if proof := proving.proof():
            return Verdict("proved", f"for all {self._variables()}: {proof.reason}", proof=proof)
        if proving.was_cut_short:
            self._why_no_proof = "the limit on work cut the search for a proof short"
        return None

    def _finite_verdict(self, lowest: Verdict) -> Verdict:
        if len(self._passed) == 1 or not lowest:
            return lowest
        return replace(lowest, reason=f"in each of {len(self._passed)} cases, {lowest.reason}")

    def _partly_undefined(self) -> Verdict:
        right = sum(map(bool, self._passed))
        reason = f"right in {right} cases, but it has no value in another"
        reason = reason if right else "it has no value in some cases"
        return replace(self._undefined[0], status="undecided", reason=reason)

    def _variables(self) -> str:
        claim, question = self._claim, self._claim.question
        more = question.more if question and self._trials.least_more else ()
        variables = [*(question.variables if question else claim.variables), *self._counted]
        names = [f"{x} >= 1" if x in more else str(x) for x in variables]
        if any(extent.has_open_data for extent in claim.extents) and claim.formula.has(Entry):
            is_of_blocks = all(extent.data and extent.data.is_one_group for extent in claim.extents)
            names.append("block sizes" if is_of_blocks else "counts")
            groups = {len(extent.group_sizes) for extent in claim.extents}
            if len(groups) > 1:
                names[-1] += " in any number of groups"
            elif max(groups) > 1:
                names[-1] += f" in {max(groups)} groups"
        return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

    def _extent(self) -> str:
        claim = self._claim
        is_of_samples = claim.question is not None or claim.sides.has(Term) or claim.extents[0].data
        text = (
            f"cases of up to {self._size} observations"
            if is_of_samples
            else f"cases of size up to {self._size}"
        )
        text = "cases" if claim.is_finite else text
        data = [extent.data for extent in claim.extents if extent.data and extent.has_open_data]
        if data and not data[0].is_one_group:
            text += f" in {'up to ' if len(data) > 1 else ''}{len(data[-1].sizes)} group(s)"
        return text + "".join(f", with {x} up to {self._most_counted}" for x in self._counted)

    def _allowed(self, steps: float) -> float:
        steps = min(steps, current_limits().steps * _SHARE_OF_LIMIT)
        return steps * _SHARE_FOR_TERMS if self._claim.sides.has(Term) else steps

    def _rounds(self, up_to: int | None) -> Iterator[tuple[int, int]]:
        """Yield sizes from the least that has a case, while the next is likely to be cheap.

        Each comes with the largest value that whole parameters take by then.
        """
        claim, trials = self._claim, self._trials
        least = min(extent.smallest for extent in claim.extents)
        if claim.is_finite:
            yield least, max(least, _MOST_SIZES) + 1
            return
        numbers = [
            x.lts
            for extent in claim.extents
            for x in extent.conditions
            if isinstance(x, sympy.Rel) and x.rel_op in ("<=", ">=")
        ]
        least = max(least, *(int(x) for x in numbers if x.is_Integer and claim.question), 0)
        if up_to is not None:
            if up_to < least:
                raise TooSmallError(
                    f"the check is to go up to {up_to}, but the least size is {least}"
                )
            yield from ((size, size + 1) for size in range(least, up_to + 1))
            return
        allowed = self._allowed(_STEPS_FOR_SMALL_CASES)
        last_cost, done = 0.0, 0
        for size in range(least, least + _LARGEST_SCANNED):
            before, cases = trials.steps, len(self._passed) + len(self._undefined)
            yield size, size + 1
            done += len(self._passed) + len(self._undefined) > cases or bool(done)
            cost = trials.steps - before
            foreseen = cost * min(cost / last_cost, 10) if last_cost else cost
            if done == _MOST_SIZES or (done >= _FEWEST_SIZES and trials.steps + foreseen > allowed):
                return
            if not done and trials.steps > allowed:
                return
            last_cost = cost

    def _small_cases(self, rounds: Iterable[tuple[int, int]]) -> Verdict | None:
        """Return a refutation from the cases of these rounds, if they give one.

        Earlier cases are tried again with the new values of the whole parameters.
        """
        earlier: list[Case] = []
        for size, most in rounds:
            every = list(itertools.product(range(1, most + 1), repeat=len(self._counted)))
            newer = [values for values in every if max(values, default=0) > self._most_counted]
            self._size, self._most_counted = size, most
            cases = list(self._trials.cases(size))
            for case, values in (
                *itertools.product(earlier, newer),
                *itertools.product(cases, every),
            ):
                point = dict(zip(self._counted, map(sympy.Integer, values)))
                if (verdict := self._trials.refutation(case, point)) is not None:
                    return verdict
            earlier += cases
        return None

    def _generic_point(self) -> Point | None:
        point = next(self._space.generic_points(1), None)
        if point is None or is_opaque(self._claim.process) or self._claim.sides.has(Limit):
            return None
        if self._claim.varying:
            return None
        self._trials.most_steps_by_definition = _STEPS_AFTER_A_PROOF
        roomy = point | {s: point[s] + _LARGEST_SCANNED for s in point if self._space.is_whole(s)}
        return roomy if self._space.admits(roomy) else point

    def _spot_check(self) -> Verdict | None:
        if (point := self._generic_point()) is None or self._claim.is_finite:
            return None
        found = (
            self._scan([size], point, _STEPS_AFTER_A_PROOF / 2) for size in _SIZES_AFTER_A_PROOF
        )
        return next((refutation for refutation in found if refutation is not None), None)

    def _look_farther(self) -> Verdict | None:
        """Return a refutation from a few cases of each larger size at one point, if any.

        Sizes that the formula mentions are tried too.
        """
        if (point := self._generic_point()) is None:
            return None
        size = self._size
        pairs = itertools.combinations_with_replacement([0, *sorted(self._marked)[-3:]], 2)
        near = sorted({first + second + extra for first, second in pairs for extra in range(3)})
        scans = [range(size + 1, _LARGEST_SCANNED + 1), *([n] for n in near if n > size)]
        marks = ({s: sympy.Integer(n) for s in self._counted} for n in near if self._counted and n)
        allowed = self._allowed(_STEPS_FOR_LARGE_CASES)
        found = itertools.chain(
            (self._scan(range(size + 1), point | own, allowed) for own in marks),
            (self._scan(sizes, point, allowed) for sizes in scans),
        )
        return next((refutation for refutation in found if refutation is not None), None)

    def _scan(self, sizes: Iterable[int], point: Point, steps: float) -> Verdict | None:
        last = self._trials.steps + steps
        for case in (case for size in sizes for case in self._trials.cases(size, self._marked)):
            if (verdict := self._try_if_cheap(case, point)) is not None:
                kept = {symbol: point[symbol] for symbol in self._counted}
                points = self._space.given(kept).small_points(4)
                simpler = (self._try_if_cheap(case, own | kept) for own in points)
                return next((each for each in simpler if each is not None), verdict)
            if self._trials.steps > last:
                break
        return None

    def _try_if_cheap(self, case: Case, point: Point) -> Verdict | None:
        allowed = min(current_limits().steps, 2 * _STEPS_FOR_LARGE_CASES)
        try:
            with refusing_past(_STEPS_FOR_LARGE_CASES / 4):
                found = attempt(allowed, lambda: [self._trials.refutation(case, point)])
        except RefusedError:
            self._trials.other_steps += STEPS_IN_DIGITS
            return None
        if found is None:
            self._trials.other_steps += _STEPS_FOR_LARGE_CASES
        return found[0] if found else None
