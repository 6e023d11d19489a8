"""exact-mssp verify-table."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import show


def run(
    path: Annotated[
        Path, typer.Argument(metavar="PAPER.tex", help="A manuscript, or a table alone.")
    ],
    values: options.Values = None,
    *,
    row: Annotated[
        list[str] | None, typer.Option(metavar='"LABEL: MODEL"', help="The model of a row.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar='"HEADING: QUANTITY"', help="The quantity of a column, by heading or number."
        ),
    ] = None,
    notation: options.Notation = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """Give each formula in a manuscript's table a verdict, with its line number."""
    from exact_mssp.models.reading import read_assignments, read_model_line, read_values

    outcome = em.verify_table(
        path,
        rows={
            label: read_model_line(text) for label, text in options.labelled(row, "--row").items()
        },
        columns=options.labelled(column, "--column"),
        notation=read_assignments(notation or []),
        values=read_values(values or []),
    )
    if output_format == OutputFormat.text:
        print(outcome)
    else:
        show(outcome.sheet(), output_format)
    raise typer.Exit(outcome.overall.exit_status)
