"""Commands that write the papers' tables."""

from pathlib import Path
from typing import Annotated

import typer

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import notify, show, write_or_check


def table(
    values: options.Values = None,
    *,
    out: options.Directory = Path("tables"),
    pdf: options.Pdf = False,
    check: options.Check = False,
    rows: Annotated[
        str | None, typer.Option(metavar="HDP,NDP", help="Catalogue names, or none.")
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES",
            help="Of correlation, tie_across, tie_within, independence, exchangeability.",
        ),
    ] = None,
    add: Annotated[
        list[str] | None, typer.Option(metavar='"LABEL: MODEL"', help="A row for your own model.")
    ] = None,
    digits: options.Digits = None,
    output_format: Annotated[
        OutputFormat | None,
        typer.Option("--format", case_sensitive=False, help="Print the table, and write no files."),
    ] = None,
) -> None:
    """Regenerate Table 4, every cell cross-checked; and, unless it is customised, Table S.1."""
    from exact_mssp.models.reading import read_model_line, read_values
    from exact_mssp.tables import latex, table_s1

    if output_format and (pdf or check):
        raise em.InputError("--format prints the table, so it goes with neither --pdf nor --check")
    if pdf:
        latex.require_latex()
    table = em.table4(
        None if rows is None else [name for name in options.items(rows) if name.lower() != "none"],
        None if columns is None else options.items(columns),
        models={
            label: read_model_line(text) for label, text in options.labelled(add, "--add").items()
        },
        values=read_values(values or []),
        digits=digits,
    )
    if output_format in (OutputFormat.latex, OutputFormat.markdown):
        print(table.latex() if output_format == OutputFormat.latex else table.markdown(), end="")
    elif output_format:
        show(table.sheet(), output_format)
    else:
        is_customised = any([values, rows, columns, add, digits])
        write_or_check(out, table.files() | ({} if is_customised else table_s1.files()), check, pdf)


def claims(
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


COMMANDS = [table, claims]
