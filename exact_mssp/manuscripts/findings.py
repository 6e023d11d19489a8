"""Turns a chain, whose meaning is fixed, into rows of the report."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import replace

from exact_mssp.checking.statement import decisive_reading
from exact_mssp.checking.verdict import Verdict, weakest
from exact_mssp.errors import InputError
from exact_mssp.manuscripts.report import Finding, place_of
from exact_mssp.manuscripts.sources import is_in_markdown
from exact_mssp.meaning.claims.readings import Reading
from exact_mssp.meaning.prose.assertions import Lack, Unresolved, WrittenChain
from exact_mssp.meaning.prose.glossary import EXCUSE, Doubt
from exact_mssp.meaning.prose.guard import Failure, guarded
from exact_mssp.meaning.prose.resolver import Assertion
from exact_mssp.statements.wording import Spelling
from exact_mssp.syntax.tex.tokens import Span


def findings_of(chain: WrittenChain) -> Iterator[Finding]:
    """Yield a row with the weakest verdict on a chain's links, and one for links with none."""
    outcomes = [_outcome(link, chain.span) for link in chain.links]
    verdicts = [x for x in outcomes if isinstance(x, Verdict)]
    if verdicts:
        yield Finding.of(chain.span, weakest(verdicts))
    unresolved = [x for x in outcomes if isinstance(x, Unresolved)]
    telling = [x for x in unresolved if not (verdicts and x.lack is Lack.TERM)]
    if telling:
        link = min(
            telling, key=lambda x: (x.lack is not Lack.TIME, x.lack is Lack.CLAIM, not x.line)
        )
        yield without_a_verdict(link, chain.span, chain.is_expected)


def without_a_verdict(link: Unresolved, span: Span, is_expected: bool) -> Finding:
    """Return the row for a link that got no verdict, with any line that would settle it."""
    if link.lack is Lack.TIME:
        return Finding.at(span, "undecided", link.reason)
    is_unchecked = is_expected and link.lack is not Lack.CLAIM
    advice = "a line such as" if link.is_a_sample else "the line"
    reason = link.reason + settled_by(link.line or EXCUSE * is_unchecked, span, advice)
    return Finding.at(span, "skipped", reason)._replace(is_unchecked=is_unchecked)


def settled_by(line: str, span: Span, advice: str = "the line") -> str:
    """Return the sentence that gives a line of the glossary, as a comment in that file."""
    is_markdown = is_in_markdown(span.source.path)
    comment = f"<!-- exact-mssp: {line} -->" if is_markdown else f"% exact-mssp: {line}"
    return f". To settle it, add {advice}: {comment}" if line else ""


def with_doubts(verdict: Verdict, doubts: list[Doubt], span: Span) -> Verdict:
    """Return the verdict, but make a refutation undecided if the reading is in doubt."""
    if verdict.status != "refuted" or not doubts:
        return verdict
    lines = "; ".join(dict.fromkeys(doubt.line for doubt in doubts))
    reason = f"{doubts[0].reason}; so read, {verdict.summary()}{settled_by(lines, span)}"
    return replace(verdict, status="undecided", reason=reason, witness=None)


def _outcome(link: Assertion | Unresolved, span: Span) -> Verdict | Unresolved:
    """Return the verdict on a link, or why it has none.

    Each link has its own share of the work, so a slow one hides no other.
    """
    if isinstance(link, Unresolved):
        return link
    outcome = guarded(functools.partial(_judged, link, span))
    return Unresolved.of(outcome) if isinstance(outcome, Failure) else outcome


def _judged(link: Assertion, span: Span) -> Verdict | Unresolved:
    try:
        reading, verdict = decisive_reading(link.readings)
        doubts = link.doubts
        if verdict.status == "refuted" and link.narrower and not _is_refuted(link.narrower):
            doubts = [*doubts, Doubt("a condition near it may be meant for it", link.narrowing)]
    except InputError as error:
        return Unresolved(str(error.args[0]))
    if not verdict and link.guess:
        return Unresolved(*link.guess)
    is_idle = all(x.relation == "∝" and not x.outcome and not x.varying for x in reading.claims)
    if verdict.status == "undecided" and (doubts or is_idle):
        return Unresolved(verdict.reason)
    verdict = _in_the_authors_letters(verdict, reading.spelling)
    reason = ": ".join(filter(None, [link.about, verdict.reason]))
    if verdict.status == "refuted" and reading.conditionals:
        spans = filter(None, [link.model.span, *reading.rests_on])
        reason = (
            f"by the declarations at {', '.join(dict.fromkeys(map(place_of, spans)))}, {reason}"
        )
    text = f"{link.model.label}: {reading.text(names_conventions=True)}"
    return with_doubts(replace(verdict, reason=reason, reading=text), doubts, span)


def _is_refuted(readings: list[Reading]) -> bool:
    try:
        return decisive_reading(readings)[1].status == "refuted"
    except InputError:
        return False


def _in_the_authors_letters(verdict: Verdict, spelling: Spelling) -> Verdict:
    witness, expected = verdict.witness, verdict.expected
    if witness is not None:
        witness = {spelling.name(name): value for name, value in witness.items()}
    return replace(
        verdict, witness=witness, expected=expected if expected is None else spelling.of(expected)
    )
