"""Draws the figures of Section 6."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from exact_mssp.inference.experiment.bandit import Experiment
from exact_mssp.inference.experiment.populations import Population
from exact_mssp.plots import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A colour for each way of sharing; Pitman-Yor is solid, and Dirichlet dashed.
_LINES = {
    "Uniform": ("0.5", ":"),
    "Oracle": ("black", ":"),
    "DP": ("#E69F00", "--"),
    "PY": ("#E69F00", "-"),
    "+DP": ("#009E73", "--"),
    "+PY": ("#009E73", "-"),
    "HDP": ("#0072B2", "--"),
    "HPY": ("#0072B2", "-"),
}


def _draw_ties(axes: Any, population: Population, sites: Sequence[str]) -> None:
    ties = population.ties()
    axes.imshow(ties, cmap="Blues", vmin=0)
    for (row, column), tie in np.ndenumerate(ties):
        colour = "white" if tie > 0.6 * ties.max() else "black"
        text = f"{tie:.3f}" if len(sites) > 4 else f"{tie:.4f}"
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=7)
    axes.set_xticks(range(len(sites)), sites)
    axes.set_yticks(range(len(sites)), sites)
    axes.spines[:].set_visible(False)
    axes.set(title="probability of a tie")


def survey(population: Population, sites: Sequence[str]) -> Figure:
    """Draw Figure 2: each site's distribution function, in the second site's order, and ties."""
    figure, (left, right) = new_figure(2, share_y=False)
    reference = min(1, len(sites) - 1)
    order = np.argsort(-population.weights[reference], kind="stable")
    for site, weights in zip(sites, population.weights[:, order]):
        left.step(range(1, len(order) + 1), weights.cumsum() / weights.sum(), label=site)
    left.set(xlabel=f"species, by their frequency at {sites[reference]}", ylim=(0, 1.02))
    left.set(title="empirical distribution function")
    left.legend(frameon=False, loc="lower right")
    _draw_ties(right, population, sites)
    return figure


def ties(population: Population) -> Figure:
    """Draw Figure 4: the chance of a tie for each pair of populations."""
    figure, (axes,) = new_figure()
    figure.set_size_inches(4.4, 4.4)
    _draw_ties(axes, population, [str(j) for j in range(1, len(population.weights) + 1)])
    axes.set(xlabel="population", ylabel="population")
    return figure


def discoveries(experiment: Experiment) -> Figure:
    """Draw Figure 3 or 5: the new species that each strategy discovers.

    The second panel takes Uniform away, run by run, to part the curves.
    """
    figure, (whole, gain) = new_figure(2, share_y=False)
    for name, found in experiment.found.items():
        colour, style = _LINES[name]
        steps, extra = np.arange(1, found.shape[1] + 1), found - experiment.found["Uniform"]
        mean, error = extra.mean(axis=0), extra.std(axis=0, ddof=1) / np.sqrt(len(extra))
        whole.plot(steps, found.mean(axis=0), style, color=colour, label=name, linewidth=1.3)
        gain.plot(steps, mean, style, color=colour, linewidth=1.3)
        gain.fill_between(steps, mean - error, mean + error, color=colour, alpha=0.2, linewidth=0)
    whole.set(xlabel="additional samples", ylabel="new species discovered")
    gain.set(xlabel="additional samples", ylabel="gain over Uniform, ± 1 standard error")
    figure.legend(handles=whole.get_lines(), loc="outside right center", frameon=False)
    return figure
