"""Commands for the species-discovery experiment."""

from pathlib import Path
from typing import Annotated

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import flag, option
from exact_mssp.cli.output import Report, notify, with_estimates
from exact_mssp.cli.table_options import Table, with_optional_table
from exact_mssp.files.writing import write_whole

_Workers = Annotated[int | None, option("N", "Processes to run in; by default one for each core.")]


def _names(text: str) -> list[str]:
    """Split a list of strategies at its commas, except those inside a construction's brackets."""
    names = [""]
    for part in text.split(","):
        names[-1] = f"{names[-1]},{part}" if names[-1] else part
        if names[-1].count("(") == names[-1].count(")"):
            names.append("")
    return [name.strip() for name in names if name.strip()]


@with_optional_table
def bandit(
    table: Table,
    zipf: Annotated[
        bool, flag("--zipf", "Play the paper's simulated scenario, with no data.")
    ] = False,
    strategies: Annotated[
        str | None, option("Uniform,HPY", "Of Uniform, Oracle, DP, PY, +DP, +PY, HDP and HPY.")
    ] = None,
    add: Annotated[list[str] | None, option('"LABEL: MODEL"', "A model of your own.")] = None,
    initial: Annotated[int, option("N", "Observations at each site to start; 30 by default.")] = 30,
    steps: Annotated[int, option("N", "Further observations; 300 by default.")] = 300,
    runs: Annotated[int, option("N", "Repetitions; 20 by default.")] = 20,
    sweeps: Annotated[int, option("N", "Gibbs sweeps for each step; 20 by default.")] = 20,
    seed: options.Seed = None,
    workers: _Workers = None,
) -> Report:
    """Compare strategies for choosing the site where a new species is likeliest."""
    from exact_mssp.inference.experiment.bandit import PAPER_STRATEGIES

    if zipf == (table is not None):
        raise em.InputError("give either --data or --zipf")
    named = PAPER_STRATEGIES if strategies is None else _names(strategies)
    added = options.labelled_models(add, "--add")
    if taken := [name for name in named if name in added]:
        raise em.InputError(f"{taken[0]!r} is a strategy already; give --add another label")
    experiment = em.bandit(
        "zipf" if zipf else table,
        {name: name for name in named} | added,
        initial=initial,
        steps=steps,
        runs=runs,
        sweeps=sweeps,
        seed=seed,
        workers=workers,
    )
    return with_estimates(experiment.sheet())


@with_optional_table
def section6(
    table: Table,
    out: Annotated[Path, option("DIR", "Where to write; tables by default.")] = Path("tables"),
    runs: Annotated[int, option("N", "Repetitions; 400 by default.")] = 400,
    seed: Annotated[int, option("N", "1 by default.")] = 1,
    workers: _Workers = None,
) -> None:
    """Regenerate the mSSP paper's Figures 2 to 5 and Tables 5 and 6. The trees need --data."""
    from exact_mssp.papers.section6.results import tree_files, zipf_files

    def write(files: dict[str, str | bytes]) -> None:
        for name, content in files.items():
            write_whole(out / name, content)
            print(f"wrote {out / name}")

    em.plots.new_figure()  # Without Matplotlib, fail now and not after the runs.
    if table is None:
        notify("note: without --data, Figures 2 and 3 and Table 5 are left as they are")
    else:
        write(tree_files(table, runs, seed, workers))
    write(zipf_files(runs, seed, workers))
