"""exact-mssp sample."""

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
    draws: Annotated[int, typer.Option(metavar="N", help="How many draws.")] = 1,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same seed gives the same draws.")
    ] = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """Exact draws of the partition: a row of species labels for each."""
    groups = options.integers(sizes, "--sizes")
    rows = em.read_model(model, values or []).sample(groups, draws, seed)
    header = [f"x{j}_{i + 1}" for j, size in enumerate(groups, 1) for i in range(size)]
    show(em.Sheet(header, rows), output_format)
