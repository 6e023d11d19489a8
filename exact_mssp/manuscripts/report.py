"""Holds the outcome of checking a manuscript, and reports it as a linter does."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from exact_mssp.checking.verdict import Verdict, weakest
from exact_mssp.printing.expressions import to_latex
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.stored.frozen import Value
from exact_mssp.stored.naming import stored
from exact_mssp.syntax.tex.tokens import Span

_UNCHECKED = "not checked"
_ORDER = ("refuted", "undecided", _UNCHECKED, "proved", "holds", "agrees", "skipped")


@stored
class Finding(NamedTuple):
    """A `Finding` is one row of the report: a place in the manuscript, and its outcome.

    The `status` is that of a verdict, or "skipped". `expected` is the right formula in LaTeX.

    In a notebook, the lines are those of the `cell`. A skipped formula `is_unchecked` if it is
    displayed or part of a theorem, may claim something, and has the model's letters.
    """

    file: str
    line: int
    last_line: int
    status: str
    reason: str
    reading: str = ""
    expected: str = ""
    cell: int | None = None
    is_unchecked: bool = False

    @classmethod
    def at(cls, span: Span, status: str, reason: str) -> Finding:
        file = _shown_path(span.source.path or "")
        return cls(file, span.own_line, span.end.own_line, status, reason, cell=span.source.cell)

    @classmethod
    def of(cls, span: Span, verdict: Verdict) -> Finding:
        is_shown = verdict.status == "refuted" and verdict.expected is not None
        return cls.at(span, verdict.status, verdict.summary())._replace(
            reading=verdict.reading, expected=to_latex(verdict.expected) if is_shown else ""
        )

    @property
    def outcome(self) -> str:
        return _UNCHECKED if self.is_unchecked else self.status

    def __str__(self) -> str:
        lines = [f"{_place(self.file, self.cell, self.line)}: {self.outcome}: {self.reason}"]
        details = {"read as": self.reading, "right formula": self.expected}
        return "\n    ".join([*lines, *(f"{key}: {x}" for key, x in details.items() if x)])


def _place(file: str, cell: int | None, line: int) -> str:
    return f"{file}:{line}" if cell is None else f"{file}:cell {cell}:{line}"


def _shown_path(path: str | os.PathLike[str]) -> str:
    try:
        return os.path.relpath(path)
    except ValueError:  # On Windows, no relative path leads to another drive.
        return os.fspath(path)


def place_of(span: Span) -> str:
    return _place(_shown_path(span.source.path or ""), span.source.cell, span.own_line)


@stored
@dataclass(frozen=True, repr=False)
class PaperVerdict(Value, Displayed):
    """Reports on a manuscript. `rows` has a finding for each statement, refuted ones first.

    As a condition it is false if any statement is refuted or undecided; or, if it `is_strict`,
    if any is unchecked.
    """

    rows: list[Finding]
    is_strict: bool = False

    @classmethod
    def of(cls, findings: list[Finding], is_strict: bool) -> PaperVerdict:
        return cls(sorted(findings, key=lambda x: min(_ORDER.index(x.outcome), 3)), is_strict)

    @property
    def overall(self) -> Verdict:
        verdicts = [Verdict(x.status, x.reason) for x in self.rows if x.status != "skipped"]  # type: ignore[arg-type]
        unchecked = [Verdict("undecided", x.reason) for x in self.rows if x.is_unchecked]
        counted = [*verdicts, *(unchecked if self.is_strict else [])]
        return weakest(counted or [Verdict("undecided", "nothing was checked")])

    @property
    def status(self) -> str:
        return self.overall.status

    def __bool__(self) -> bool:
        return bool(self.overall)

    @property
    def coverage(self) -> tuple[int, int]:
        """Return how many statements were refuted or passed, and of how many that should be."""
        outcomes = [row.outcome for row in self.rows if row.outcome != "skipped"]
        return sum(x not in ("undecided", _UNCHECKED) for x in outcomes), len(outcomes)

    def _shown(self, lists_skipped: bool) -> list[Finding]:
        return [row for row in self.rows if lists_skipped or row.outcome != "skipped"]

    def sheet(self, lists_skipped: bool = True) -> Sheet:
        rows = [x._replace(cell=x.cell or "") for x in self._shown(lists_skipped)]  # type: ignore[arg-type]
        counts = _counts(row.status for row in self.rows)
        notes = [*counts, *zip(("checked", "to check"), self.coverage)]
        return Sheet(Finding._fields, [*map(tuple, rows)], notes)

    def text(self, lists_skipped: bool = False) -> str:
        counts = ", ".join(f"{n} {name}" for name, n in _counts(x.outcome for x in self.rows))
        lines = [*map(str, self._shown(lists_skipped)), counts]
        return "\n".join([*filter(None, lines), "checked {} of {}".format(*self.coverage)])

    def __repr__(self) -> str:
        return self.text()


def _counts(outcomes: Iterable[str]) -> list[tuple[str, int]]:
    counts = Counter(outcomes)
    return [(outcome, counts[outcome]) for outcome in _ORDER if counts[outcome]]
