"""The outcome of checking a manuscript, as a linter reports it."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from exact_mssp.checking.verdict import Verdict, weakest
from exact_mssp.frozen import Value
from exact_mssp.printing.expressions import to_latex
from exact_mssp.printing.sheet import Displayed, Sheet
from exact_mssp.syntax.tex.tokens import Span

_ORDER = ("refuted", "undecided", "proved", "holds", "agrees", "skipped")


class Finding(NamedTuple):
    """The `status` is that of a verdict, or "skipped". `expected` is the right formula in LaTeX."""

    file: str
    line: int
    last_line: int
    status: str
    reason: str
    reading: str = ""
    expected: str = ""

    @classmethod
    def skipped(cls, span: Span, reason: str) -> Finding:
        file = _shown_path(span.source.path or "")
        return cls(file, span.own_line, span.end.own_line, "skipped", reason)

    @classmethod
    def of(cls, span: Span, verdict: Verdict) -> Finding:
        is_shown = verdict.status == "refuted" and verdict.expected is not None
        return cls.skipped(span, verdict.summary())._replace(
            status=verdict.status,
            reading=verdict.reading,
            expected=to_latex(verdict.expected) if is_shown else "",
        )

    def __str__(self) -> str:
        lines = [f"{self.file}:{self.line}: {self.status}: {self.reason}"]
        details = {"read as": self.reading, "right formula": self.expected}
        return "\n    ".join([*lines, *(f"{key}: {x}" for key, x in details.items() if x)])


def _shown_path(path: str | os.PathLike[str]) -> str:
    try:
        return os.path.relpath(path)
    except ValueError:  # On Windows, no relative path leads to another drive.
        return os.fspath(path)


def place_of(span: Span) -> str:
    return f"{_shown_path(span.source.path or '')}:{span.own_line}"


@dataclass(frozen=True, repr=False)
class PaperVerdict(Value, Displayed):
    """`rows` has a finding for each statement, the refuted ones first.

    As a condition it is false if any statement is refuted or undecided.
    """

    rows: list[Finding]

    @classmethod
    def of(cls, findings: list[Finding]) -> PaperVerdict:
        return cls(sorted(findings, key=lambda row: min(_ORDER.index(row.status), 2)))

    @property
    def overall(self) -> Verdict:
        judged = (row for row in self.rows if row.status != "skipped")
        return weakest(Verdict(row.status, row.reason) for row in judged)  # type: ignore[arg-type]

    @property
    def status(self) -> str:
        return self.overall.status

    def __bool__(self) -> bool:
        return bool(self.overall)

    def _counts(self) -> list[tuple[str, int]]:
        counts = Counter(row.status for row in self.rows)
        return [(status, counts[status]) for status in _ORDER if counts[status]]

    def sheet(self, lists_skipped: bool = True) -> Sheet:
        rows = [row for row in self.rows if lists_skipped or row.status != "skipped"]
        return Sheet(Finding._fields, [*map(tuple, rows)], self._counts())

    def text(self, lists_skipped: bool = False) -> str:
        rows = [str(row) for row in self.rows if lists_skipped or row.status != "skipped"]
        return "\n".join([*rows, ", ".join(f"{n} {status}" for status, n in self._counts())])

    def __repr__(self) -> str:
        return self.text()
