"""Commands that test other implementations."""

from pathlib import Path
from typing import Annotated

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.from_data import read_posterior
from exact_mssp.cli.options import flag, option, word
from exact_mssp.cli.output import Report, notify
from exact_mssp.writing import write_whole


def vectors(
    model: Annotated[str | None, word("[MODEL]", "By default, the whole catalogue.")] = None,
    values: options.Values = None,
    *,
    out: Annotated[
        Path | None, option("FILE", "A .json or .csv file; by default, standard output.")
    ] = None,
    quantities: Annotated[
        str | None, option("NAMES", "Only these, such as peppf,predictive,species_mean.")
    ] = None,
    output_format: Annotated[
        str | None, option("json|csv", "By default, the ending of --out, or json.", "--format")
    ] = None,
) -> None:
    """Test vectors for another implementation."""
    chosen = (output_format or (out.suffix.lstrip(".") if out else "json")).lower()
    if chosen not in ("json", "csv"):
        raise em.InputError(f"vectors are written as json or csv, not as {chosen!r}")
    vectors = em.testing.vectors(
        options.text_or_process(model), values or [], quantities=options.items(quantities or "")
    )
    content = vectors.json() if chosen == "json" else vectors.csv()
    if out is None:
        print(content, end="")
    else:
        write_whole(out, content)
        print(f"wrote {len(vectors.cases)} cases to {out}")


def compare(
    path: Annotated[
        Path, word("RESULTS.csv", "A file from vectors, with value or log_value added.")
    ],
    *,
    column: Annotated[str | None, option("NAME", "The column of results.")] = None,
    form: Annotated[
        str,
        option("partitions|classes", "What a peppf is the chance of; one partition by default."),
    ] = "partitions",
    log: Annotated[
        bool | None,
        flag("--log/--no-log", "Whether they are logarithms; by default, as the column is named."),
    ] = None,
    relative: Annotated[
        float | None, option("X", "The relative tolerance; 1e-9 by default.")
    ] = None,
    absolute: Annotated[
        float | None, option("X", "The absolute tolerance; by default, the smallest normal double.")
    ] = None,
    model: Annotated[
        str | None, option("FILE.py:NAME", "Your own model, which the file cannot rebuild.")
    ] = None,
) -> Report:
    """Compare another program's results with the exact values, and name a likely cause."""
    tolerances = {
        name: x for name, x in [("relative", relative), ("absolute", absolute)] if x is not None
    }
    comparison = em.testing.compare(
        path,
        column=column,
        log=log,
        form=form,
        model=options.read_process_line(model) if model else None,
        **tolerances,
    )
    return Report(comparison.sheet(), 0 if comparison else 1)


def audit(
    process: options.Process,
    draws: Annotated[
        Path, option("FILE", "A row for each draw, in the order drawn; - is standard input.")
    ],
    form: Annotated[
        str, option("labels|sizes|count", "What a row has; the labels by default.")
    ] = "labels",
    sizes: options.Sizes = "",
    observations: options.Observations = "",
    likelihood: options.Likelihood = "",
    columns: Annotated[
        str | None,
        option("3:7", "The columns that hold the labels, by number from 1 or by heading: z1:z5."),
    ] = None,
    parameter: Annotated[
        list[str] | None,
        option("alpha=2", "The column of a parameter with a prior, unless that is its heading."),
    ] = None,
    burn_in: Annotated[int, option("N", "Leave out the first N draws.")] = 0,
    level: Annotated[float, option("X", "The chance of a false alarm; 0.001 by default.")] = 0.001,
    header: Annotated[
        bool | None, flag("--header/--no-header", "Whether the file has one; detected by default.")
    ] = None,
    plot: options.Plot = None,
) -> Report:
    """Test a sampler's draws against the exact law, or with --observations the exact posterior."""
    from exact_mssp.inference.files.draws import read_draws
    from exact_mssp.inference.files.traces import Layout
    from exact_mssp.testing.draw_forms import read_form, row_width
    from exact_mssp.testing.parameter_statistics import priors_of

    if bool(observations) != bool(likelihood) or not (sizes or observations):
        raise em.InputError("give --sizes, or both --observations and --likelihood")
    if plot:
        em.plots.file_format(plot)
    groups = options.integers(sizes, "--sizes")
    posterior = read_posterior(process, observations, likelihood, 15) if observations else None
    own = posterior.sizes if posterior else groups
    width, priors = row_width(read_form(form), sum(own)), priors_of(process, len(own))
    layout = Layout(width, columns, options.pairs(parameter or []), [*priors])
    rows = read_draws(draws, layout, header, notify)
    outcome = em.testing.audit(
        rows, posterior or process, groups or None, form=form, level=level, burn_in=burn_in
    )
    if plot:
        em.plots.save(em.plots.audit(outcome), plot)
    return Report(outcome.sheet(), outcome.verdict.exit_status)


COMMANDS = [vectors, compare, audit]
