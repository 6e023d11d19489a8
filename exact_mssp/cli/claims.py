"""exact-mssp claims."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import notify, show, write_or_check


def run(
    *,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the ledger there, as LaTeX and Markdown."),
    ] = None,
    pdf: options.Pdf = False,
    check: options.Check = False,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """Check every computable statement of the two papers. Exit 0 if each verdict is as recorded."""
    from exact_mssp.claims.ledger import check_all

    ledger = check_all()
    for entry in ledger.surprises:
        notify(
            f"error: {entry.claim.source} is recorded as {entry.claim.recorded}, but is "
            f"{entry.status}: {entry.grounds}"
        )
    if ledger.surprises or not (out or check or pdf):
        show(ledger.sheet(), output_format)
        raise typer.Exit(1 if ledger.surprises else 0)
    write_or_check(out or Path("tables"), ledger.files(), check, pdf)
