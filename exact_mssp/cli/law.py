"""exact-mssp law."""

from __future__ import annotations

from typing import Annotated

import typer

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import show


def run(
    model: options.Model,
    values: options.Values = None,
    *,
    sizes: options.Sizes,
    partitions: Annotated[
        bool, typer.Option("--partitions", help="List every labelled set partition.")
    ] = False,
    digits: options.Digits = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """The probability of every partition of a sample, by classes of equally likely ones."""
    law = em.read_model(model, values or []).law(options.integers(sizes, "--sizes"), digits=digits)
    show(law.partition_sheet() if partitions else law.sheet(), output_format)
