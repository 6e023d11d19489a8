"""exact-mssp predict."""

from __future__ import annotations

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import notify, show


def run(
    model: options.Model,
    values: options.Values = None,
    *,
    data: options.Data,
    transpose: options.Transpose = False,
    digits: options.Digits = 15,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """From counts of species by site: the log likelihood, and where a new species is likeliest."""
    process = em.read_model(model, values or [])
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
