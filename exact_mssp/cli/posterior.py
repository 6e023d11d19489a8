"""exact-mssp posterior."""

from __future__ import annotations

from typing import Annotated

import typer

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import show


def read_posterior(
    process: em.Process, observations: str, likelihood: str, digits: int | None
) -> em.Posterior:
    from exact_mssp.models.reading import read_likelihood

    data = [options.items(group) for group in observations.split(";")]
    return process.posterior(data, read_likelihood(likelihood), digits=digits)


def run(
    model: options.Model,
    values: options.Values = None,
    *,
    observations: options.Observations,
    likelihood: options.Likelihood,
    co_clustering: Annotated[
        bool, typer.Option("--co-clustering", help="The chance that each pair ties.")
    ] = False,
    digits: options.Digits = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """The exact posterior over the partitions of a small data set."""
    posterior = read_posterior(em.read_model(model, values or []), observations, likelihood, digits)
    rows = [(number, *row) for number, row in enumerate(posterior.co_clustering, 1)]
    matrix = em.Sheet(("observation", *(str(row[0]) for row in rows)), rows)
    show(matrix if co_clustering else posterior.sheet(), output_format)
