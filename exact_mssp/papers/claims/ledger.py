"""Runs every claim's check, and lays out the verdicts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from exact_mssp.checking.verdict import Verdict
from exact_mssp.papers.claims import (
    augmentation,
    dependence,
    published_tables,
    relatives,
    sampling,
    statements,
    supplement,
)
from exact_mssp.papers.claims.claim import PublishedClaim
from exact_mssp.papers.claims.findings import STANDARD_ERRORS, findings
from exact_mssp.printing.expressions import (
    escape_latex,
    escape_markdown,
    markdown_table,
    with_markdown_math,
)
from exact_mssp.printing.sheet import Sheet
from exact_mssp.running.progress import track
from exact_mssp.tables import latex

CLAIMS = [
    claim
    for part in (
        statements,
        dependence,
        sampling,
        augmentation,
        supplement,
        published_tables,
        relatives,
    )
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
    "A claim that is shown as a formula was given to the command verify as it stands, under the "
    "model mSSP. That takes the mean of a sum over distinct atoms from the pEPPF, so for Prop. 9 "
    "it checks only the form of the statement.",
    "The rows for Section 6 are statistical findings from recorded runs, and not proofs. A "
    f"difference counts if it is over {STANDARD_ERRORS} standard errors.",
]
_HEADER = ("Source", "Statement", "Verdict", "Grounds")
_WIDTHS = (0.11, 0.4, 0.08, 0.33)


class LedgerRow(NamedTuple):
    """Holds a row of the ledger: the verdict on a claim, or on a refuted claim's correction."""

    claim: PublishedClaim
    verdict: Verdict
    is_erratum: bool = False


def check(claim: PublishedClaim) -> Iterator[LedgerRow]:
    yield LedgerRow(claim, verdict := claim.check())
    if claim.correction and verdict.status == "refuted":
        statement, corrected, recorded = claim.correction
        erratum = PublishedClaim(f"{claim.source}, corrected", statement, "", corrected, recorded)
        yield LedgerRow(erratum, corrected(), True)


@dataclass(frozen=True)
class Ledger:
    """Holds the verdicts on all the claims, and writes them as a sheet or as files."""

    entries: list[LedgerRow]

    @property
    def surprises(self) -> list[LedgerRow]:
        """Return the rows whose verdict is not the recorded one."""
        return [entry for entry in self.entries if entry.verdict.status != entry.claim.recorded]

    def sheet(self) -> Sheet:
        rows: list[tuple[str, str, str]] = []
        for claim, verdict, is_erratum in self.entries:
            grounds = f"{claim.statement} {verdict.summary()}" if is_erratum else verdict.summary()
            rows.append((claim.source, verdict.status, grounds))
        rows += [("Section 6", x.outcome, f"{x.statement} In {x.grounds}") for x in findings()]
        return Sheet(("source", "status", "reason"), rows)

    def _lines(self, escape: Callable[[str], str]) -> list[list[str]]:
        """Return the cells of each row. Statements are LaTeX already; grounds are plain text."""
        lines = []
        for claim, verdict, is_erratum in self.entries:
            source = "Erratum" if is_erratum else escape(claim.source)
            assumed = f" Assumptions: {claim.assumptions}" if claim.assumptions else ""
            lines.append(
                [source, claim.statement + assumed, verdict.status, escape(verdict.summary())]
            )
        lines += [
            ["Section 6", escape(x.statement), x.outcome, escape(f"In {x.grounds}")]
            for x in findings()
        ]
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
    return Ledger(
        [entry for claim in track(CLAIMS, "claims", len(CLAIMS)) for entry in check(claim)]
    )
