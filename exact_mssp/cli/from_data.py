"""Commands that start from data."""

from __future__ import annotations

from typing import Annotated, Any

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import flag, option
from exact_mssp.cli.output import Report, notify
from exact_mssp.cli.table_options import Table, with_table

_CURVE_POINTS = 40


@with_table
def predict(
    process: options.Process,
    table: Table,
    digits: options.Digits = 15,
) -> Report:
    """From counts of species by site: the log likelihood, and where a new species is likeliest."""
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
    return Report(em.Sheet(("site", "observations", "species", "probability new"), rows, notes))


@with_table
def discovery(
    process: options.Process,
    table: Table,
    more: Annotated[str, option("M,M,...", "Sizes of the further sample; or 0:M for a curve.")],
    frequency: Annotated[int, option("L", "Estimate the species seen exactly L times.")] = 1,
    threshold: Annotated[int | None, option("T", "Also those seen at most T times.")] = None,
    plot: options.Plot = None,
    digits: options.Digits = 15,
) -> Report:
    """What a further sample will show, under a DP or PY: species, rare ones, and discovery."""
    if len(table.sites) > 1:
        notify(f"note: {len(table.sites)} sites are pooled")
    blocks, sizes = [*map(sum, zip(*table.counts))], _sizes(more)

    def curve(estimate: Any, *arguments: int) -> list[Any]:
        return [estimate(process, blocks, *arguments, m, digits=digits) for m in sizes]

    curves = {
        "species": curve(em.ewens.overall_variety),
        f"seen {frequency} time(s)": curve(em.ewens.expected_frequency_count, frequency),
        "probability new": curve(em.ewens.discovery_probability),
    }
    if threshold is not None:
        curves[f"seen at most {threshold} time(s)"] = curve(em.ewens.rare_variety, threshold)
    if plot:
        em.plots.save(em.plots.estimates(sizes, curves), plot)
    notes = [("observations", sum(blocks)), ("species seen", len(blocks))]
    return Report(em.Sheet(("more", *curves), [*zip(sizes, *curves.values())], notes))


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
    process: options.Process,
    observations: options.Observations,
    likelihood: options.Likelihood,
    co_clustering: Annotated[
        bool, flag("--co-clustering", "The chance that each pair ties.")
    ] = False,
    digits: options.Digits = None,
) -> Report:
    """The exact posterior over the partitions of a small data set."""
    posterior = read_posterior(process, observations, likelihood, digits)
    rows = [(number, *row) for number, row in enumerate(posterior.co_clustering, 1)]
    matrix = em.Sheet(("observation", *(str(row[0]) for row in rows)), rows)
    return Report(matrix if co_clustering else posterior.sheet())


COMMANDS = [predict, discovery, posterior]
