"""Commands that start from data."""

from __future__ import annotations

from typing import Annotated, Any

import typer

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import notify, show
from exact_mssp.errors import unknown_name

_CURVE_POINTS = 40


def predict(
    model: options.Model,
    values: options.Values = None,
    *,
    data: options.Data,
    transpose: options.Transpose = False,
    digits: options.Digits = 15,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """From counts of species by site: the log likelihood, and where a new species is likeliest."""
    process = options.process(model, values)
    table = em.read_count_table(data, transpose=transpose)
    for notice in table.notices:
        notify(f"note: {notice}")
    if process.is_one_measure and len(table.sites) > 1:
        notify('note: all sites share one measure; for one each, write "Independent(DP(alpha))"')
    outlook = process.outlook(table.counts, digits=15 if digits is None else digits)
    if outlook.note:
        notify(f"note: {outlook.note}")
    rows = [
        (site, sum(counts), sum(map(bool, counts)), new)
        for site, counts, new in zip(table.sites, table.counts, outlook.new)
    ]
    notes = [
        ("species in all", len(table.species)),
        ("log marginal likelihood", outlook.log_likelihood),
        ("best site", " or ".join(table.sites[group - 1] for group in outlook.best)),
    ]
    if outlook.note:
        notes.append(("note", outlook.note))
    show(
        em.Sheet(("site", "observations", "species", "probability new"), rows, notes), output_format
    )


def discovery(
    model: options.Model,
    values: options.Values = None,
    *,
    data: options.Data,
    more: Annotated[
        str,
        typer.Option(metavar="M,M,...", help="Sizes of the further sample; or 0:M for a curve."),
    ],
    frequency: Annotated[
        int, typer.Option(metavar="L", help="Estimate the species seen exactly L times.")
    ] = 1,
    threshold: Annotated[
        int | None, typer.Option(metavar="T", help="Also those seen at most T times.")
    ] = None,
    site: Annotated[
        str | None, typer.Option(metavar="NAME", help="One site; by default all are pooled.")
    ] = None,
    transpose: options.Transpose = False,
    plot: options.Plot = None,
    digits: options.Digits = 15,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """What a further sample will show, under a DP or PY: species, rare ones, and discovery."""
    process = options.process(model, values)
    table = em.read_count_table(data, transpose=transpose)
    if site is not None and site not in table.sites:
        raise unknown_name("site", site, table.sites)
    chosen = [counts for name, counts in zip(table.sites, table.counts) if site in (None, name)]
    for notice in table.notices:
        notify(f"note: {notice}")
    if len(chosen) > 1:
        notify(f"note: {len(chosen)} sites are pooled")
    blocks, sizes = [total for total in map(sum, zip(*chosen)) if total], _sizes(more)
    estimates: dict[str, Any] = {
        "species": lambda m: em.ewens.overall_variety(process, blocks, m, digits=digits),
        f"seen {frequency} time(s)": lambda m: em.ewens.expected_frequency_count(
            process, blocks, frequency, m, digits=digits
        ),
        "probability new": lambda m: em.ewens.discovery_probability(
            process, blocks, m, digits=digits
        ),
    }
    if threshold is not None:
        estimates[f"seen at most {threshold} time(s)"] = lambda m: em.ewens.rare_variety(
            process, blocks, threshold, m, digits=digits
        )
    curves = {name: [*map(estimate, sizes)] for name, estimate in estimates.items()}
    if plot:
        em.plots.save(em.plots.estimates(sizes, curves), plot)
    notes = [("observations", sum(blocks)), ("species seen", len(blocks))]
    show(em.Sheet(("more", *curves), [*zip(sizes, *curves.values())], notes), output_format)


def _sizes(text: str) -> list[int]:
    sizes = options.integers(text.replace(":", ","), "--more")
    if not sizes or (":" in text and len(sizes) != 2):
        raise em.InputError(
            f"--more is {text!r}, but must be a list such as 10,100 or a range such as 0:100"
        )
    if ":" not in text:
        return sizes
    return sorted(
        {sizes[0] + (sizes[1] - sizes[0]) * i // _CURVE_POINTS for i in range(_CURVE_POINTS + 1)}
    )


def read_posterior(
    process: em.Process, observations: str, likelihood: str, digits: int | None
) -> em.Posterior:
    from exact_mssp.models.reading import read_likelihood

    data = [options.items(group) for group in observations.split(";")]
    return process.posterior(data, read_likelihood(likelihood), digits=digits)


def posterior(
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
    posterior = read_posterior(options.process(model, values), observations, likelihood, digits)
    rows = [(number, *row) for number, row in enumerate(posterior.co_clustering, 1)]
    matrix = em.Sheet(("observation", *(str(row[0]) for row in rows)), rows)
    show(matrix if co_clustering else posterior.sheet(), output_format)


COMMANDS = [predict, discovery, posterior]
