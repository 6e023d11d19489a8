"""Commands that start from data."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import flag, option
from exact_mssp.cli.output import Report, notify, with_estimates
from exact_mssp.cli.table_options import Table, with_table
from exact_mssp.errors import unknown_name
from exact_mssp.files.writing import check_writable, write_whole
from exact_mssp.syntax.arguments import read_integers, read_items

_CURVE_POINTS = 40


@with_table
def predict(
    process: options.Process,
    table: Table,
    more: Annotated[
        str | None, option("100,0,...", "A further sample at each site: its expected new species.")
    ] = None,
    digits: options.Digits = None,
    seed: options.Seed = None,
    standard_error: Annotated[
        float | None, option("E", "The most for a chance that is sampled; 0.001 by default.")
    ] = None,
    parameters: Annotated[
        bool, flag("--parameters", "Sample, and add each parameter's mean and 95% interval.")
    ] = False,
    draws: Annotated[Path | None, option("FILE", "Sample, and save the draws as CSV.")] = None,
) -> Report:
    """From counts of species by site: the log likelihood, and where a new species is likeliest."""
    from exact_mssp.inference import sampled

    if process.is_one_measure and len(table.sites) > 1:
        notify('note: all sites share one measure; for one each, write "Independent(DP(alpha))"')
    further, counts = None if more is None else read_integers(more, "--more"), table.counts
    if further is not None and len(further) != len(table.sites):
        raise em.InputError(
            f"--more lists {len(further)} size(s), but needs one for each site: "
            + ", ".join(table.sites)
        )
    if digits is not None and (parameters or draws):
        raise em.InputError("--parameters and --draws are sampled, so they have no --digits")
    if draws is not None:
        check_writable(draws)
    sampling = sampled.read_sampling(seed, standard_error, digits)
    outlook, expected, posterior = sampled.whole_prediction(
        process, counts, further, digits, sampling, must_sample=parameters or draws is not None
    )
    if outlook.note:
        notify(f"note: {outlook.note}")
    columns = {
        "site": table.sites,
        "observations": [sum(row) for row in counts],
        "species": [sum(map(bool, row)) for row in counts],
        "probability new": outlook.new,
    }
    notes: list[tuple[str, Any]] = [("species in all", len(table.species))]
    if outlook.log_likelihood is not None:
        notes.append(("log likelihood", outlook.log_likelihood))
    notes.append(("best site", " or ".join(table.sites[group - 1] for group in outlook.best)))
    if expected is not None:
        columns |= {"more": further, "new species at site": expected.by_group}
        notes.append(("new species", expected.total))
    if posterior is not None:
        for name, (mean, lower, upper) in posterior.parameters.items():
            if mean is not None:
                notes.append((f"{name} mean", mean))
            if parameters or mean is None:
                notes += [(f"{name} lower", lower), (f"{name} upper", upper)]
        if posterior.note:
            notify(f"note: {posterior.note}")
        if draws is not None:
            write_whole(draws, posterior.draw_sheet().render("csv"))
    if outlook.note:
        notes.append(("note", outlook.note))
    return with_estimates(em.Sheet(tuple(columns), [*zip(*columns.values())], notes))


@with_table
def discovery(
    process: options.Process,
    table: Table,
    more: Annotated[str, option("M,M,...", "Sizes of the further sample; or 0:M for a curve.")],
    at: Annotated[str | None, option("SITE", "Where it is taken; by default the best.")] = None,
    frequency: Annotated[int | None, option("L", "Also those seen exactly L times.")] = None,
    threshold: Annotated[int | None, option("T", "Also those seen at most T times.")] = None,
    plot: options.Plot = None,
    digits: options.Digits = 15,
) -> Report:
    """What a further sample will show: species, rare ones, and the chance of a discovery."""
    counts, sizes, group = table.counts, _sizes(more), _site_number(process, table, at)
    notes = [("observations", sum(map(sum, counts))), ("species seen", len(table.species))]
    if process.has_independent_groups and len(table.sites) > 1:
        # The curve starts from this number.
        notes.append(("species seen, read apart", sum(n > 0 for row in counts for n in row)))
    if process.is_one_measure:
        if len(table.sites) > 1:
            notify(f"note: {len(table.sites)} sites are pooled")
        counts, group = [[*map(sum, zip(*counts))]], 1
        frequency = 1 if frequency is None else frequency
    else:
        notes.append(("sampled at", table.sites[group - 1]))
    curve = process.discovery_curve(
        counts, sizes, group, frequency=frequency, threshold=threshold, digits=digits
    )
    if plot:
        every = {
            "species": curve.species,
            f"seen {frequency} time(s)": curve.with_frequency,
            "probability new": curve.new,
            f"seen at most {threshold} time(s)": curve.rare,
        }
        em.plots.save(em.plots.estimates(sizes, {k: v for k, v in every.items() if v}), plot)
    notes += [(k, v) for k, v in (("frequency", frequency), ("threshold", threshold)) if v]
    sheet = curve.sheet()
    return Report(em.Sheet(sheet.header, sheet.rows, [*notes, *sheet.notes]))


def _site_number(process: em.Process, table: Table, name: str | None) -> int:
    if name is None:
        return 1 if process.is_one_measure else process.outlook(table.counts, digits=15).best[0]
    if name not in table.sites:
        raise unknown_name("site", name, table.sites)
    return table.sites.index(name) + 1


def _sizes(text: str) -> list[int]:
    sizes = read_integers(text.replace(":", ","), "--more")
    if not sizes or (":" in text and (len(sizes) != 2 or "," in text)):
        raise em.InputError(
            f"--more is {text!r}, but must be a list such as 10,100 or a range such as 0:100"
        )
    if ":" not in text:
        return sizes
    if sizes[0] > sizes[1]:
        raise em.InputError(f"--more is {text!r}, but a range must have its smaller end first")
    return sorted(
        {sizes[0] + (sizes[1] - sizes[0]) * i // _CURVE_POINTS for i in range(_CURVE_POINTS + 1)}
    )


def read_posterior(
    process: em.Process, observations: str, likelihood: str, digits: int | None
) -> em.Posterior:
    from exact_mssp.models.reading import read_likelihood

    data = [read_items(group) for group in observations.split(";")]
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


def survival(
    process: options.Process,
    times: Annotated[str, option("1,1,2.5", "The survival times; equal ones are ties.")],
    digits: options.Digits = None,
    plot: options.Plot = None,
) -> Report:
    """The law of the next survival time, under a spatial neutral-to-the-right DP or PY."""
    prediction = em.ewens.survival_predictive(process, read_items(times), digits=digits)
    if plot:
        em.plots.save(em.plots.survival(prediction), plot)
    return Report(prediction.sheet())


COMMANDS = [predict, discovery, posterior, survival]
