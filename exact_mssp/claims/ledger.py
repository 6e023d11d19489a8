"""Runs every claim's check, and lays out the verdicts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from exact_mssp.checking.verdict import Verdict
from exact_mssp.claims import (
    augmentation,
    dependence,
    moments,
    published_tables,
    relatives,
    supplement,
)
from exact_mssp.claims.claim import Claim
from exact_mssp.notation.printing import (
    escape_latex,
    escape_markdown,
    markdown_table,
    with_markdown_math,
)
from exact_mssp.notation.sheet import Sheet
from exact_mssp.progress import track
from exact_mssp.tables import latex

CLAIMS = [
    claim
    for part in (dependence, moments, augmentation, supplement, published_tables, relatives)
    for claim in part.CLAIMS
]

_INTRODUCTION = [
    "Each computable statement of Franzolini, Lijoi, Prünster and Rebaudo, Multivariate Species "
    "Sampling Models (arXiv:2503.24004v1), and of Favaro and James, Relatives of the Ewens "
    "Sampling Formula in Bayesian Nonparametrics (Statist. Sci. 31, 2016), restated and checked "
    "by machine.",
    "Proved means an exact identity in full generality. Holds means true in the cases listed, "
    "which is not a proof. The few corrections are offered as an erratum to version 1 of the first "
    "paper; none affects Table 4, and later versions were not checked.",
]
_HEADER = ("Source", "Statement", "Verdict", "Grounds")
_WIDTHS = (0.11, 0.4, 0.08, 0.33)


class Entry(NamedTuple):
    claim: Claim
    status: str
    grounds: str
    correction: Verdict | None = None


def check(claim: Claim) -> Entry:
    verdict = claim.check()
    if claim.correction is None or verdict.status != "refuted":
        return Entry(claim, verdict.status, verdict.summary())
    corrected = claim.correction.check()
    status = "refuted" if corrected else "refuted, and so is its correction"
    return Entry(claim, status, verdict.summary(), corrected)


@dataclass(frozen=True)
class Ledger:
    entries: list[Entry]

    @property
    def surprises(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.status != entry.claim.recorded]

    def sheet(self) -> Sheet:
        rows = []
        for claim, status, grounds, correction in self.entries:
            rows.append((claim.source, status, grounds))
            if claim.correction and correction is not None:
                rows.append(
                    (
                        f"{claim.source}, corrected",
                        correction.status,
                        f"{claim.correction.statement} {correction.summary()}",
                    )
                )
        return Sheet(("source", "verdict", "grounds"), rows)

    def _lines(self, escape: Callable[[str], str]) -> list[list[str]]:
        """Statements are written in LaTeX already; the grounds are plain text."""
        lines = []
        for claim, status, grounds, correction in self.entries:
            assumptions = (
                "" if claim.assumptions == "None." else f" Assumptions: {claim.assumptions}"
            )
            lines.append(
                [escape(claim.source), claim.statement + assumptions, status, escape(grounds)]
            )
            if claim.correction and correction is not None:
                reason = escape(correction.summary())
                lines.append(["Erratum", claim.correction.statement, correction.status, reason])
        return lines

    def files(self) -> dict[str, str]:
        table = markdown_table(_HEADER, self._lines(escape_markdown))
        markdown = "\n\n".join(["# Ledger of claims", *_INTRODUCTION, table]) + "\n"
        fragment = latex.long_table(_WIDTHS, _HEADER, self._lines(escape_latex))
        return {
            "claims.md": with_markdown_math(markdown),
            "claims.tex": fragment,
            "claims-standalone.tex": latex.article("Ledger of claims", [*_INTRODUCTION, fragment]),
        }


def check_all() -> Ledger:
    return Ledger([*map(check, track(CLAIMS, "claims", len(CLAIMS)))])
