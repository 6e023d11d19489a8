"""exact-mssp species."""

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
    shared: Annotated[
        bool, typer.Option("--shared", help="Count the species seen in every group.")
    ] = False,
    joint: Annotated[
        bool, typer.Option("--joint", help="The joint law of all, shared and each group's species.")
    ] = False,
    digits: options.Digits = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """The law of the number of species, with its mean and variance."""
    if shared and joint:
        raise em.InputError("--shared and --joint exclude each other")
    process = em.read_model(model, values or [])
    count = (
        process.joint_count if joint else process.shared_count if shared else process.species_count
    )
    show(count(options.integers(sizes, "--sizes"), digits=digits).sheet(), output_format)
