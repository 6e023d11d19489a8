"""The one judge. A formula, a table's cell and a statement all come here as claims."""

import contextlib
from dataclasses import replace

import sympy

from exact_mssp.arithmetic.enclosure import in_digits
from exact_mssp.checking.comparison import compare, compare_rounded
from exact_mssp.checking.every_process import judge_for_every_process
from exact_mssp.checking.growth import judge_growth
from exact_mssp.checking.proof_wording import written_proof
from exact_mssp.checking.stages import Stages
from exact_mssp.checking.trials import Trials
from exact_mssp.checking.verdict import Verdict
from exact_mssp.errors import InputError, LimitError, OverrunError
from exact_mssp.models.any_process import AnyProcess
from exact_mssp.models.ssp import is_opaque
from exact_mssp.quantities.open_question import OpenQuestion, derived_formula
from exact_mssp.statements.claim import ANSWER, GROWTH, Claim
from exact_mssp.statements.closed_forms import with_closed_forms
from exact_mssp.statements.evaluation import ImpossibleError
from exact_mssp.statements.matching import in_quantities
from exact_mssp.statements.wording import Spelling
from exact_mssp.statements.written_out import needs_writing_out
from exact_mssp.terms.random import Named
from exact_mssp.terms.written import Term


def judge(claim: Claim, up_to: int | None = None, spelling: Spelling | None = None) -> Verdict:
    if isinstance(claim.process, AnyProcess):
        verdict = judge_for_every_process(claim, lambda each: _verdict(each, up_to))
    else:
        verdict = _verdict(claim, up_to)
    if claim.caveat and verdict:
        return with_caveat(verdict, claim.caveat)
    is_proved = verdict.status == "proved"
    return replace(verdict, proof=written_proof(verdict, claim, spelling) if is_proved else None)


def with_caveat(passed: Verdict, caveat: str) -> Verdict:
    """Return a passing verdict with the caveat added, and with "proved" lowered to "holds".

    Only a part of what was claimed has passed, so it is no proof.
    """
    status = "holds" if passed.status == "proved" else passed.status
    reason = passed.reason.partition("; no proof")[0]
    return replace(passed, status=status, reason=f"{reason}; {caveat}", proof=None)


def fails_at_once(claim: Claim) -> bool:
    """Return whether the claim's very smallest cases refute it."""
    is_of_cases = claim.relation not in (*GROWTH, "∝") and claim.decimal_places is None
    return (
        is_of_cases
        and not isinstance(claim.process, AnyProcess)
        and Stages(claim).first_look() is not None
    )


def _verdict(claim: Claim, up_to: int | None) -> Verdict:
    if claim.relation == "∝" and not claim.varying and not claim.outcome:
        return Verdict("undecided", "∝ says nothing of one outcome alone; give the whole rule")
    is_one_number = not claim.variables and claim.decimal_places is not None
    if claim.relation == "≈" and not claim.variables:
        return _never_refuted(_verdict(replace(claim, relation="=="), up_to))
    if claim.relation in GROWTH:
        verdict = judge_growth(claim)
        return _never_refuted(verdict) if claim.relation == "≈" else verdict
    if is_one_number and claim.relation == "==" and (rounded := _rounded(claim)) is not None:
        return rounded
    if _is_one_comparison(claim):
        truth, given = Trials(claim).truth(
            next(claim.extents[0].cases(claim.extents[0].smallest)), {}
        )
        verdict = compare(claim.formula, truth, claim.space.where_nonzero(sympy.Mul(*given)))
    else:
        verdict = Stages(claim).verdict(up_to)
    if verdict.status == "refuted" and claim.approaches:
        reason = (
            f"it may be meant only in the limit, which → or ~ states; as it is, {verdict.reason}"
        )
        return replace(verdict, status="undecided", reason=reason)
    verdict = _unless_outgrown(_unless_rounded(verdict, claim), claim)
    return replace(verdict, expected=right_formula(claim)) if claim.variables else verdict


def _is_one_comparison(claim: Claim) -> bool:
    """Return whether the formula is a plain one in the parameters, which needs no writing out."""
    has_sizes = claim.formula.free_symbols - set(claim.space.domains)
    is_plain = not (
        claim.variables or has_sizes or claim.counted or needs_writing_out(claim.formula)
    )
    return is_plain and claim.truth is ANSWER


def _never_refuted(verdict: Verdict) -> Verdict:
    """Return the verdict as "agrees" or "undecided": ≈ promises nothing that a number can break."""
    if verdict:
        return replace(verdict, status="agrees")
    return Verdict("undecided", f"≈ was not confirmed: {verdict.summary()}", verdict.expected)


def _rounded(claim: Claim) -> Verdict | None:
    """Return the verdict on a decimal, or None unless the truth is one number."""
    question, case = claim.question, next(claim.extents[0].cases(claim.extents[0].smallest), None)
    if question is None and isinstance(named := _in_quantities(claim), Named) and not named.seen:
        arguments = {key.name: value for key, value in named.arguments}
        question = OpenQuestion.read(claim.process, named.name, arguments)
    places = claim.decimal_places or 0
    if (
        question
        and not claim.process.symbols()
        and not claim.space.domains
        and not is_opaque(claim.process)
    ):
        return compare_rounded(
            claim.formula, places, lambda n: question.at({}).of(claim.process, n)
        )
    with contextlib.suppress(ImpossibleError):
        exact = None if case is None else Trials(claim).truth(case, {})[0]
        if (
            exact is not None
            and not exact.free_symbols
            and not exact.atoms(sympy.core.function.AppliedUndef)
        ):
            return compare_rounded(claim.formula, places, lambda n: in_digits(exact, n))
    return None


def _unless_rounded(verdict: Verdict, claim: Claim) -> Verdict:
    """Return the verdict, made undecided if the value that refutes a decimal rounds to it.

    Such a decimal stands for many values.
    """
    value = verdict.expected_value
    if verdict.status != "refuted" or claim.decimal_places is None:
        return verdict
    if value is None or not value.is_number:
        return verdict
    if abs(value - claim.formula) > sympy.Rational(10) ** -claim.decimal_places / 2:
        return verdict
    reason = "a rounded decimal is compared with one number; give every parameter and size a value"
    return Verdict("undecided", reason, verdict.expected)


def _unless_outgrown(verdict: Verdict, claim: Claim) -> Verdict:
    """Return the verdict, made undecided if a bound grows more slowly than what it bounds.

    Small cases say little of such a bound.
    """
    is_a_bound = claim.relation in ("<", "<=", ">", ">=") and verdict.status in ("holds", "agrees")
    extent = claim.extents[0]
    if not is_a_bound or {*claim.variables} != {*extent.least} or extent.conditions:
        return verdict
    lower, upper = claim.sides if "<" in claim.relation else claim.sides[::-1]
    bound = replace(claim, truth=lower, formula=upper, relation="O")
    for size in extent.least:
        with contextlib.suppress(InputError):
            if judge_growth(replace(bound, approaches={size: sympy.oo})).status == "refuted":
                reason = "it is true in the small cases, but the lower side outgrows the upper"
                return Verdict("undecided", f"{reason} in size", verdict.expected)
    return verdict


def _in_quantities(claim: Claim) -> sympy.Expr | None:
    species = claim.species
    return in_quantities(claim.truth, claim.process, species, is_for_a_proof=False)


def right_formula(claim: Claim) -> sympy.Expr | None:
    question, data = claim.question, claim.extents[0].data
    if data and data.latent:
        return None
    try:
        if question is None:
            matched = _in_quantities(claim) if claim.truth.has(Term) else None
            closed = None if matched is None else with_closed_forms(matched, claim.process)
            return None if closed is None or closed.has(Term) else closed
        if data and data.is_one_group and not question.is_a_prediction and not question.sizes:
            question = OpenQuestion.read(claim.process, "eppf", {})
        return derived_formula(claim.process, question)
    except OverrunError:
        raise
    except (InputError, LimitError):
        return None
