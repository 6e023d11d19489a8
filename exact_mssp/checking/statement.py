"""The verdict on a statement: it is refuted only if it is false under every reading."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from exact_mssp.checking.judge import fails_at_once, judge
from exact_mssp.checking.stages import NoCaseError, TooSmallError
from exact_mssp.checking.verdict import Verdict, weakest, with_all_proofs
from exact_mssp.errors import InputError
from exact_mssp.statements.claim import Reading


def judge_readings(readings: Sequence[Reading], up_to: int | None = None) -> Verdict:
    """Of those that fail, the one that is shown is the most usual."""
    verdicts: list[tuple[Reading, Verdict | None]] = []
    errors = []
    for reading in readings:
        try:
            is_hopeless = len(readings) > 1 and any(map(fails_at_once, reading.claims))
            verdict = None if is_hopeless else judge_reading(reading, up_to)
        except TooSmallError:  # This reading may be the right one, so the others cannot refute.
            raise
        except InputError as error:
            errors.append(error)
            continue
        if verdict:
            return verdict
        verdicts.append((reading, verdict))
    if not verdicts:
        raise errors[0]
    for _, verdict in verdicts:
        if verdict is not None and verdict.status == "undecided":
            return verdict
    sure = [pair for pair in verdicts if not pair[0].guess]
    reading, verdict = (sure or verdicts)[0]
    verdict = judge_reading(reading, up_to) if verdict is None else verdict
    if not sure:
        return replace(
            verdict, status="undecided", reason=f"{reading.guess}; so read, {verdict.reason}"
        )
    if len(verdicts) > 1:
        return replace(
            verdict,
            reading=f"{verdict.reading}. It fails under {len(verdicts) - 1} other reading(s) too",
        )
    return verdict


def judge_reading(reading: Reading, up_to: int | None = None) -> Verdict:
    verdicts, empty = [], []
    for claim in reading.claims:
        try:
            verdict = judge(claim, up_to)
        except NoCaseError as error:  # As a row of cases that never applies.
            empty.append(error)
            continue
        is_named = claim.about and len(reading.claims) > 1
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
    return replace(verdict, reading=reading.text, shows_reading=True)
