"""The verdict on a statement: it is refuted only if it is false under every reading."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from exact_mssp.checking.conditionals import judge_conditional
from exact_mssp.checking.judge import fails_at_once, judge
from exact_mssp.checking.stages import NoCaseError, TooSmallError
from exact_mssp.checking.verdict import Verdict, weakest, with_all_proofs
from exact_mssp.errors import InputError
from exact_mssp.meaning.claims.readings import Reading
from exact_mssp.statements.claim import Claim
from exact_mssp.statements.joint.conditional import Conditional


def judge_readings(readings: Sequence[Reading], up_to: int | None = None) -> Verdict:
    reading, verdict = decisive_reading(readings, up_to)
    if verdict.status == "refuted" and reading.guess:
        reason = f"{reading.guess}; so read, {verdict.reason}"
        return replace(verdict, status="undecided", reason=reason)
    if verdict.status == "refuted" and reading.rests_on:
        laws = " and ".join(span.text for span in reading.rests_on)
        return replace(verdict, reason=f"given {laws}, {verdict.reason}")
    if verdict and reading.assumptions:
        return replace(verdict, reason=f"if {' and '.join(reading.assumptions)}: {verdict.reason}")
    return verdict


def decisive_reading(
    readings: Sequence[Reading], up_to: int | None = None
) -> tuple[Reading, Verdict]:
    """Return the reading that decides a statement, with its verdict.

    That is the first that passes, or else one that is not settled, or else the most usual.
    """
    failed: list[tuple[Reading, Verdict | None]] = []
    unsettled: list[tuple[Reading, Verdict]] = []
    errors: list[InputError] = []
    for reading in readings:
        try:
            is_hopeless = len(readings) > 1 and any(map(fails_at_once, reading.claims))
            verdict = None if is_hopeless else judge_reading(reading, up_to)
        except TooSmallError:
            raise
        except InputError as error:
            errors.append(error)
            if not isinstance(error, NoCaseError):  # It may be the reading that is meant.
                reason = f"one reading could not be evaluated: {error.args[0]}"
                unknown = Verdict("undecided", reason, reading=reading.text(), shows_reading=True)
                unsettled.append((reading, unknown))
            continue
        if verdict:
            return reading, verdict
        if verdict is not None and verdict.status == "undecided":
            unsettled.append((reading, verdict))
        else:
            failed.append((reading, verdict))
    if len(errors) == len(readings):
        raise errors[0]
    if unsettled:
        return unsettled[0]
    reading, verdict = min(failed, key=lambda pair: bool(pair[0].guess))
    verdict = judge_reading(reading, up_to) if verdict is None else verdict
    others = f". It fails under {len(failed) - 1} other reading(s) too" * (len(failed) > 1)
    return reading, replace(verdict, reading=verdict.reading + others)


def judge_reading(reading: Reading, up_to: int | None = None) -> Verdict:
    verdicts, empty = [], []
    claims: list[Claim | Conditional] = [*reading.claims, *reading.conditionals]
    for claim in claims:
        try:
            if isinstance(claim, Claim):
                verdict = judge(claim, up_to, reading.spelling)
            else:
                verdict = judge_conditional(claim)
        except NoCaseError as error:  # As a row of cases that never applies.
            empty.append(error)
            continue
        is_named = claim.about and len(claims) > 1
        verdicts.append(
            replace(verdict, reason=f"{claim.about}: {verdict.reason}") if is_named else verdict
        )
        if verdict.status == "refuted":
            break
    if not verdicts:
        raise empty[0]
    verdict = with_all_proofs(weakest(verdicts), verdicts)
    if verdict and len(verdicts) > 1:
        least = "each part is proved" if verdict.status == "proved" else "the least sure part"
        verdict = replace(
            verdict,
            reason=f"{least}, as {verdict.reason}"
            if verdict.status == "proved"
            else f"{least} is {verdict.reason}",
        )
    return replace(verdict, reading=reading.text(), shows_reading=True)
