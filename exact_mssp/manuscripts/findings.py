"""Turns a chain, whose meaning is fixed, into rows of the report."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import sympy

from exact_mssp.checking.statement import decisive_reading
from exact_mssp.checking.verdict import Verdict, weakest
from exact_mssp.errors import InputError
from exact_mssp.manuscripts import markdown
from exact_mssp.manuscripts.report import Finding
from exact_mssp.meaning.claims.readings import Reading
from exact_mssp.meaning.prose.assertions import Chain, Unresolved
from exact_mssp.meaning.prose.glossary import Doubt
from exact_mssp.meaning.prose.resolver import Assertion
from exact_mssp.meaning.roles import Role
from exact_mssp.syntax.tex.tokens import Span
from exact_mssp.terms.discrete import Entry


def findings_of(chain: Chain) -> Iterator[Finding]:
    """Yield the weakest verdict on its links, and a row for those that got none."""
    outcomes = [x if isinstance(x, Unresolved) else _judged(x, chain.span) for x in chain.links]
    verdicts = [x for x in outcomes if isinstance(x, Verdict)]
    if verdicts:
        yield Finding.of(chain.span, weakest(verdicts))
    unresolved = sorted(
        (x for x in outcomes if isinstance(x, Unresolved)), key=lambda x: not x.line
    )
    for link in [x for x in unresolved if not (verdicts and x.is_only_a_name)][:1]:
        advice = "a line such as" if link.is_a_sample else "the line"
        yield Finding.skipped(chain.span, link.reason + settled_by(link.line, chain.span, advice))


def settled_by(line: str, span: Span, advice: str = "the line") -> str:
    """Return the sentence that gives a line of the glossary, as a comment in that file."""
    is_markdown = span.source.path and span.source.path.suffix.lower() in markdown.SUFFIXES
    comment = f"<!-- exact-mssp: {line} -->" if is_markdown else f"% exact-mssp: {line}"
    return f". To settle it, add {advice}: {comment}" if line else ""


def with_doubts(verdict: Verdict, doubts: list[Doubt], span: Span) -> Verdict:
    """A failure is a refutation only if nothing in the reading is in doubt."""
    if verdict.status != "refuted" or not doubts:
        return verdict
    lines = "; ".join(dict.fromkeys(doubt.line for doubt in doubts))
    reason = f"{doubts[0].reason}; so read, {verdict.summary()}{settled_by(lines, span)}"
    return replace(verdict, status="undecided", reason=reason, witness=None)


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
    if verdict.status == "undecided":
        return Unresolved(verdict.reason)
    verdict = _in_the_authors_letters(verdict, reading)
    reason = ": ".join(filter(None, [link.about, verdict.reason]))
    text = f"{link.model.label}: {reading.text(names_conventions=True)}"
    return with_doubts(replace(verdict, reason=reason, reading=text), doubts, span)


def _is_refuted(readings: list[Reading]) -> bool:
    try:
        return decisive_reading(readings)[1].status == "refuted"
    except InputError:
        return False


def _in_the_authors_letters(verdict: Verdict, reading: Reading) -> Verdict:
    values = (x for x in reading.bindings if x.value is not None and not x.value.is_Dummy)
    names = {str(x.value): x.name.written(x.role) for x in values}
    blocks = [x.name.base for x in reading.bindings if x.role is Role.BLOCK_SIZE]
    witness, expected = verdict.witness, verdict.expected
    if witness is not None:
        witness = {names.get(name, name): value for name, value in witness.items()}
    if expected is not None:
        own = {x: sympy.Symbol(names[x.name]) for x in expected.free_symbols if x.name in names}
        own |= {x: Entry(blocks[0], *x.indices) for x in expected.atoms(Entry) if blocks}
        expected = expected.xreplace(own)
    return replace(verdict, witness=witness, expected=expected)
