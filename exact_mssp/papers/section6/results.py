"""Runs the paper's two experiments, and lays the results beside the printed ones."""

import json
from collections.abc import Sequence

import numpy as np

from exact_mssp.inference.count_tables.count_table import CountTable
from exact_mssp.inference.experiment.bandit import (
    PAPER_STRATEGIES,
    Experiment,
    bandit,
    mean_over_runs,
)
from exact_mssp.inference.experiment.populations import Population
from exact_mssp.inference.experiment.runs import ORACLE, UNIFORM
from exact_mssp.papers.section6 import figures
from exact_mssp.plots import rendered
from exact_mssp.printing.expressions import escape_markdown, markdown_table
from exact_mssp.tables import latex

OutputFiles = dict[str, str | bytes]

# Tables 5 and 6 of arXiv:2503.24004v1: Uniform, DP, PY, +DP, +PY, HDP, HPY and Oracle.
_PRINTED_ON_TREES = ["0.2608", "0.2965", "0.3060", "0.2900", "0.3186", "0.3115", "0.3298"]
_PRINTED_ON_ZIPF = ["0.2335", "0.3317", "0.3298", "0.3312", "0.3262", "0.3322", "0.3237", "0.3467"]
_PRINTED_ERRORS = ["", "0.1563", "0.0743", "0.1621", "0.0655", "0.1929", "0.0655", "0"]


def tree_files(table: CountTable, runs: int, seed: int, workers: int | None) -> OutputFiles:
    experiment = bandit(table, PAPER_STRATEGIES, runs=runs, seed=seed, workers=workers)
    population = Population(np.array(table.counts, dtype=float), is_finite=True)
    return {
        "figure2.pdf": rendered(figures.survey(population, table.sites), "pdf"),
        "figure3.pdf": rendered(figures.discoveries(experiment), "pdf"),
        **_table("table5", "Tree data", experiment, _PRINTED_ON_TREES, []),
        "runs-trees.json": _record(experiment),
    }


def zipf_files(runs: int, seed: int, workers: int | None) -> OutputFiles:
    experiment = bandit("zipf", (*PAPER_STRATEGIES, ORACLE), runs=runs, seed=seed, workers=workers)
    return {
        "figure4.pdf": rendered(figures.ties(Population.zipf(np.random.default_rng(seed))), "pdf"),
        "figure5.pdf": rendered(figures.discoveries(experiment), "pdf"),
        **_table("table6", "Zipf scenario", experiment, _PRINTED_ON_ZIPF, _PRINTED_ERRORS),
        "runs-zipf.json": _record(experiment),
    }


def _record(experiment: Experiment) -> str:
    """Return as JSON the new species that each run found, for the ledger's paired differences."""
    found = {name: each[:, -1].tolist() for name, each in experiment.found.items()}
    return json.dumps({"steps": experiment.found[UNIFORM].shape[1], "found": found}) + "\n"


def _table(
    name: str, title: str, experiment: Experiment, printed: Sequence[str], errors: Sequence[str]
) -> OutputFiles:
    header = ["Strategy", "New species per step", "Printed"]
    if errors:
        header += ["RMSE", "Printed"]
    lines = []
    for number, (strategy, own) in enumerate(experiment.errors.items()):
        line = [strategy, repr(experiment.rate(strategy)), printed[number]]
        if errors:
            line += ["" if strategy == UNIFORM else repr(mean_over_runs(own)), errors[number]]
        lines.append(line)
    notes = [
        f"{title}: means of {len(experiment.found[UNIFORM])} runs, with their standard errors. "
        "The printed figures, from arXiv:2503.24004v1, are means of 20 runs."
    ]
    table = markdown_table([*map(escape_markdown, header)], lines)
    return {
        f"{name}.tex": latex.plain_table(header, lines, notes),
        f"{name}.md": "\n\n".join([f"# {title}", table, *notes]) + "\n",
    }
