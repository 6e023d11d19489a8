"""exact-mssp compare."""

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
        Path,
        typer.Argument(
            metavar="RESULTS.csv",
            help="A CSV from vectors, with a column value or log_value added.",
        ),
    ],
    *,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of results.")
    ] = None,
    log: Annotated[
        bool | None,
        typer.Option(
            "--log/--no-log",
            help="Whether they are logarithms; by default, as the column is named.",
            show_default=False,
        ),
    ] = None,
    relative: Annotated[
        float | None, typer.Option(metavar="X", help="The relative tolerance; 1e-9 by default.")
    ] = None,
    absolute: Annotated[
        float | None,
        typer.Option(
            metavar="X", help="The absolute tolerance; by default, the smallest normal double."
        ),
    ] = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """Compare another program's results with the exact values, and name a likely cause."""
    tolerances = {
        name: x for name, x in [("relative", relative), ("absolute", absolute)] if x is not None
    }
    comparison = em.testing.compare(path, column=column, log=log, **tolerances)
    show(comparison.sheet(), output_format)
    raise typer.Exit(0 if comparison else 1)
