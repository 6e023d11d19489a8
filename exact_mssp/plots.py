"""Plots, as Matplotlib figures. Matplotlib comes with the extra `plot`.

Each draws on `ax` if that is given. In place of one model, a list or a dict by label overlays them.
"""

from __future__ import annotations

import io
import operator
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from exact_mssp.components.parameters import Domain, read_number
from exact_mssp.errors import InputError
from exact_mssp.ewens.survival import SurvivalPredictive
from exact_mssp.files.writing import write_whole
from exact_mssp.models import catalogue
from exact_mssp.models.additive import Additive
from exact_mssp.models.dirichlet_multinomial import DM
from exact_mssp.models.independent import Independent
from exact_mssp.models.pitman_yor import DP
from exact_mssp.models.process import Process, read_process
from exact_mssp.partitions.counts import is_list, read_count, read_sizes, sizes_text
from exact_mssp.printing.expressions import to_latex
from exact_mssp.running.progress import track
from exact_mssp.solving.evaluation import require_numeric

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from exact_mssp.testing.audit import Audit

Models = Process | Sequence[Process] | Mapping[str, Process]

# For each format, the metadata to leave out so that equal plots give equal files.
_FORMATS: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}
_DIGITS = 8
_CURVE_POINTS = 60
_CORRELATIONS = [sympy.Rational(quarters, 4) for quarters in range(5)]


def new_figure(panels: int = 1, share_y: bool = True, ax: Any = None) -> tuple[Figure, Any]:
    """Return a figure and a list of its panels. If the user gave Axes, those are the panels."""
    if ax is not None:
        given = list(np.ravel(ax))
        if len(given) != panels or not all(hasattr(each, "plot") for each in given):
            raise InputError(f"ax must be {panels} Matplotlib Axes, but is {ax!r}")
        return given[0].figure, given
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("plots need Matplotlib: pip install matplotlib") from None
    figure = Figure(figsize=(3.2 * panels + 2, 3.4), layout="constrained")
    # Without pyplot, a notebook has no other way to show the figure.
    figure.__dict__["_repr_png_"] = lambda: rendered(figure, "png", dpi=110)
    axes = figure.subplots(1, panels, sharey=share_y, squeeze=False)[0]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def file_format(path: str | Path) -> str:
    """Return the format that a file's name asks for."""
    if (ending := Path(path).suffix.lower().lstrip(".")) not in _FORMATS:
        raise InputError(f"the plot's file is {path}, but must end in .pdf, .svg or .png")
    return ending


def rendered(figure: Figure, ending: str, dpi: int = 200) -> bytes:
    import matplotlib

    output = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "exact_mssp"}):
        figure.savefig(output, format=ending, dpi=dpi, metadata=_FORMATS[ending])
    return output.getvalue()


def save(figure: Figure, path: str | Path) -> None:
    """Write a figure as PDF, SVG or PNG, by the ending of `path`.

    >>> em.plots.save(em.plots.species_count(em.DP(1), 5), tmp_path / "species.svg")
    """
    write_whole(Path(path), rendered(figure, file_format(path)))


def _labelled(given: Any, name: Callable[[Any], str] = repr) -> dict[str, Any]:
    if isinstance(given, Mapping):
        entries = {str(label): each for label, each in given.items()}
    else:
        entries = {name(each): each for each in (given if is_list(given) else [given])}
    if not entries:
        raise InputError("there is no model to plot")
    return entries


def _add_legend(axes: Axes) -> None:
    if len(axes.get_legend_handles_labels()[1]) > 1:
        axes.legend(frameon=False)


def species_count(process: Models, sizes: Any, *, ax: Axes | None = None) -> Figure:
    """Plot the law of the number of species, over the range where it can be seen.

    >>> len(em.plots.species_count(em.DP(1), 3).axes[0].patches)
    3
    >>> len(em.plots.species_count({"few": em.DP(1), "many": em.DP(5)}, 20).axes[0].lines)
    2
    """
    figure, (axes,) = new_figure(ax=ax)
    models = _labelled(process)
    name = f"number of species, at sizes {sizes_text(read_sizes(sizes))}"
    if axes.has_data() and axes.get_xlabel() != name:  # What is there may be for other sizes.
        name = "number of species"
    for label, model in models.items():
        law = read_process(model, label).species_count(sizes, digits=_DIGITS)
        least = max(law.values()) / 10_000
        visible = [k for k, p in law.items() if p > least]
        counts = range(min(visible), max(visible) + 1)
        chances, is_long = [float(law[k]) for k in counts], len(counts) >= 60
        if len(models) > 1 or ax is not None:  # Bars would hide one another.
            colour = f"C{len(axes.lines) + len(axes.containers)}"  # Bars have a cycle of their own.
            marker = "" if is_long else "o"
            axes.plot(counts, chances, color=colour, marker=marker, markersize=4, label=label)
        else:
            axes.bar(counts, chances, width=1 if is_long else 0.8, label=label)
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set(xlabel=name, ylabel="probability")
    _add_legend(axes)
    return figure


def correlation(
    process: Models, parameter: str, lower: Any, upper: Any, *, ax: Axes | None = None
) -> Figure:
    """Plot the correlation as one parameter runs from `lower` to `upper`; others need values.

    An end that the parameter can only approach is left out.

    >>> line = em.plots.correlation(em.process("NDP", beta=1), "alpha", 1, 3).axes[0].lines[0]
    >>> float(line.get_ydata()[-1])
    0.25
    """
    figure, (axes,) = new_figure(ax=ax)
    lower = read_number("the lower end", lower)
    upper = read_number("the upper end", upper, Domain(lower))
    for label, model in _labelled(process).items():
        _draw_correlation(axes, label, read_process(model, label), parameter, lower, upper)
    _add_legend(axes)
    return figure


def _draw_correlation(
    axes: Axes, label: str, process: Process, parameter: str, lower: sympy.Expr, upper: sympy.Expr
) -> None:
    names = parameter, f"{parameter.removesuffix('_j')}_1"
    symbols = [symbol for symbol in process.symbols() if symbol.name in names]
    domains = [p.domain for p in process.parameters(2) if p.value in symbols]
    is_whole = any(domain.integer for domain in domains)
    is_wide = not is_whole and lower > 0 and upper > 100 * lower
    shares = [sympy.Rational(i, _CURVE_POINTS) for i in range(1, _CURVE_POINTS)]
    inside = [
        sympy.Rational(str(sympy.N(lower * (upper / lower) ** t, 6)))
        if is_wide
        else lower + t * (upper - lower)
        for t in shares
    ]
    open_ends = {e for d in domains for e in (d.lower, d.upper) if d.excludes(e)}
    values = sorted({lower, upper, *(map(sympy.floor, inside) if is_whole else inside)} - open_ends)
    curve = [
        float(process.with_parameters({parameter: v}).correlation(digits=_DIGITS))
        for v in track(values, "points", len(values))
    ]
    axes.plot([*map(float, values)], curve, "o" if is_whole else "-", label=label)
    name = f"${to_latex(sympy.Symbol(parameter))}$"
    if len(axes.lines) > 1:  # The curves that are there may vary other parameters.
        name = ", ".join(dict.fromkeys(filter(None, [*axes.get_xlabel().split(", "), name])))
    axes.set(
        xlabel=name, ylabel="correlation", ylim=(0, 1.02), xscale="log" if is_wide else "linear"
    )


def figure1_models(correlation: sympy.Expr) -> dict[str, Process]:
    """Return HDP, NDP and +DP with this correlation and a tie within of 1/2, or their limits."""
    names, rest = ("HDP", "NDP", "+DP"), 1 - correlation
    if correlation in (0, 1):
        return dict.fromkeys(names, DP(1) if correlation == 1 else Independent(DP(1)))
    weight = sympy.sqrt(correlation) / (sympy.sqrt(correlation) + sympy.sqrt(rest))
    concentration = (2 * weight - 1) ** 2
    measure = DP(concentration) if concentration != 0 else DM(categories=1, concentration=1)
    hierarchical = catalogue.process("HDP", alpha=1 / rest, alpha_0=2 / correlation - 1)
    nested = catalogue.process("NDP", alpha=rest / correlation, beta=1)
    additive = Additive(measure, shared=measure, weights=weight)
    return dict(zip(names, (hierarchical, nested, additive)))


def figure1(size: int = 10_000, *, ax: Sequence[Axes] | None = None) -> Figure:
    """Plot Figure 1 of the mSSP paper: P(a group's first draw is new | n draws from another).

    That is E K(n, 1) - E K(n, 0). The parameters are those of the authors' script for the
    figure (github.com/GiovanniRebaudo/MSSP), which simulates.

    >>> [panel.get_title() for panel in em.plots.figure1(2).axes]
    ['HDP', 'NDP', '+DP']
    """
    figure, panels = new_figure(3, ax=ax)
    draws = sorted({round(read_count(size, "size", 1) ** (step / 24)) for step in range(25)})
    for level in track(_CORRELATIONS, "correlations", len(_CORRELATIONS)):
        for axes, (name, model) in zip(panels, figure1_models(level).items()):
            before, after = (
                [float(model.species_mean([n, first], digits=2 * _DIGITS)) for n in draws]
                for first in (0, 1)
            )
            axes.plot(draws, [*map(operator.sub, after, before)], label=f"{float(level):g}")
            axes.set(title=name, xlabel="draws $n$ from the other group", xscale="log")
    panels[0].set(ylabel="P(first draw is a new species)", ylim=(0, 1.03))
    handles = panels[0].get_lines()
    place: Any = "outside right center" if ax is None else "center right"
    figure.legend(handles=handles, title="correlation", loc=place, frameon=False)
    return figure


def audit(outcome: Audit, *, ax: Axes | None = None) -> Figure:
    """Plot each statistic of an audit, observed against exact.

    >>> outcome = em.testing.audit(em.DP(1).sample(3, 500, seed=1), em.DP(1), [3])
    >>> em.plots.audit(outcome).axes[0].get_ylabel()
    'observed'
    """
    figure, (axes,) = new_figure(ax=ax)
    axes.axline((0, 0), slope=1, color="0.7", linewidth=1, zorder=0)
    styles = [(False, "within tolerance", ".", "tab:blue"), (True, "off", "x", "tab:red")]
    for is_off, label, marker, colour in styles:
        chosen = [f for f in outcome.findings if (f.score > outcome.threshold) == is_off]
        if chosen:
            points = [f.exact for f in chosen], [f.observed for f in chosen]
            axes.scatter(*points, label=label, marker=marker, color=colour)
            axes.legend(frameon=False)
    axes.set(
        xlabel="exact", ylabel="observed", title=f"{outcome.status}, from {outcome.draws:,} draws"
    )
    return figure


def estimates(
    more: Sequence[int],
    curves: Mapping[str, Sequence[Any]],
    *,
    ax: Axes | Sequence[Axes] | None = None,
) -> Figure:
    """Plot estimates against the size of a further sample, one panel for each.

    >>> len(em.plots.estimates([0, 10], {"species": [3, 4]}).axes)
    1
    """
    figure, panels = new_figure(len(curves), share_y=False, ax=ax)
    for axes, (name, values) in zip(panels, curves.items()):
        axes.plot(more, [*map(float, values)], marker="o" if len(more) < 15 else "")
        axes.set(title=name, xlabel="further draws $m$")
        if len(more) > 2 and max(more) > 100 * sorted(more)[1]:
            axes.set_xscale("log" if min(more) else "symlog")
    return figure


def survival(
    prediction: SurvivalPredictive
    | Sequence[SurvivalPredictive]
    | Mapping[str, SurvivalPredictive],
    *,
    ax: Axes | None = None,
) -> Figure:
    """Plot the predictive survival curve, beside that of Kaplan and Meier.

    >>> figure = em.plots.survival(em.ewens.survival_predictive(em.DP(1), [1, 1, 2]))
    >>> [line.get_label() for line in figure.axes[0].lines]
    ['DP(1)', 'Kaplan–Meier']
    """
    figure, (axes,) = new_figure(ax=ax)
    predictions: dict[str, SurvivalPredictive] = _labelled(prediction, lambda x: repr(x.process))
    for each in predictions.values():
        require_numeric(each.process, 1, "a plot")
    last = max(max(each.atoms, default=2) for each in predictions.values())
    end, empirical = 1.3 * float(read_number("a time", last)), set()
    for label, each in predictions.items():
        curve: list[Any] = []
        for start, stop, _, rate in each.intervals:
            height = each.survival(start)
            inside = np.linspace(float(start), min(float(stop), end), _CURVE_POINTS // 3)
            curve += zip(inside, float(height) * np.exp(-float(rate) * (inside - inside[0])))
        axes.plot(*zip(*curve), label=label)
        empirical.add(tuple((float(t), float(each.kaplan_meier(t))) for t in (0, *each.atoms)))
    for steps in sorted(empirical):
        times, heights = zip(*steps, (end, steps[-1][1]))
        axes.step(times, heights, "--", where="post", color="0.4", label="Kaplan–Meier")
    axes.set(xlabel="time", ylabel="survival", xlim=(0, end), ylim=(-0.02, 1.02))
    _add_legend(axes)
    return figure
