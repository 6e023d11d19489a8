"""exact-mssp audit."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import show
from exact_mssp.cli.posterior import read_posterior


def run(
    model: options.Model,
    values: options.Values = None,
    *,
    draws: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="A row of cluster labels for each draw, in the order drawn."
        ),
    ],
    sizes: options.Sizes = "",
    observations: options.Observations = "",
    likelihood: options.Likelihood = "",
    burn_in: Annotated[int, typer.Option(metavar="N", help="Leave out the first N draws.")] = 0,
    level: Annotated[float, typer.Option(metavar="X", help="The chance of a false alarm.")] = 0.001,
    header: Annotated[
        bool | None,
        typer.Option(
            "--header/--no-header",
            help="Whether the file has one; detected by default.",
            show_default=False,
        ),
    ] = None,
    plot: options.Plot = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """Test a sampler's draws against the exact law, or with --observations the exact posterior."""
    from exact_mssp.files.draws import read_draws

    if bool(observations) != bool(likelihood) or not (sizes or observations):
        raise em.InputError("give --sizes, or both --observations and --likelihood")
    if plot:
        em.plots.file_format(plot)
    process, groups = em.read_model(model, values or []), options.integers(sizes, "--sizes")
    posterior = read_posterior(process, observations, likelihood, 15) if observations else None
    rows = read_draws(draws, sum(posterior.sizes if posterior else groups), header)
    outcome = em.testing.audit(
        rows, posterior or process, groups or None, level=level, burn_in=burn_in
    )
    show(outcome.sheet(), output_format)
    if plot:
        em.plots.save(em.plots.audit(outcome), plot)
    raise typer.Exit(outcome.verdict.exit_status)
