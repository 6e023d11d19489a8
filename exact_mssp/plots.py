"""Plots, as Matplotlib figures. Matplotlib comes with the extra `plot`."""

from __future__ import annotations

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sympy

from exact_mssp.errors import InputError
from exact_mssp.files.writing import write_whole
from exact_mssp.notation.printing import to_latex
from exact_mssp.partitions.counts import read_count, read_sizes, sizes_text
from exact_mssp.processes import catalogue
from exact_mssp.processes.process import Process
from exact_mssp.progress import track
from exact_mssp.quantities.parameters import Domain, read_number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from exact_mssp.testing.audit import Audit

# For each format, the metadata to leave out so that equal plots give equal files.
_FORMATS: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}
_DIGITS = 8
_CURVE_POINTS = 60
_CORRELATIONS = [sympy.Rational(tenths, 10) for tenths in (1, 3, 5, 7, 9)]


def _figure(panels: int = 1, share_y: bool = True) -> tuple[Figure, Any]:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("plots need Matplotlib: pip install matplotlib") from None
    figure = Figure(figsize=(3.2 * panels + 2, 3.4), layout="constrained")
    # Without pyplot, a notebook has no other way to show the figure.
    figure.__dict__["_repr_png_"] = lambda: _rendered(figure, "png", dpi=110)
    axes = figure.subplots(1, panels, sharey=share_y, squeeze=False)[0]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def file_format(path: str | Path) -> str:
    """The format that a file's name asks for."""
    if (ending := Path(path).suffix.lower().lstrip(".")) not in _FORMATS:
        raise InputError(f"the plot's file is {path}, but must end in .pdf, .svg or .png")
    return ending


def _rendered(figure: Figure, ending: str, dpi: int = 200) -> bytes:
    import matplotlib

    output = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "exact_mssp"}):
        figure.savefig(output, format=ending, dpi=dpi, metadata=_FORMATS[ending])
    return output.getvalue()


def save(figure: Figure, path: str | Path) -> None:
    """Write a figure as PDF, SVG or PNG, by the ending of `path`.

    >>> em.plots.save(em.plots.species_count(em.DP(1), 5), tmp_path / "species.svg")
    """
    write_whole(Path(path), _rendered(figure, file_format(path)))


def species_count(process: Process, sizes: Any) -> Figure:
    """The law of the number of species, over the range where it can be seen.

    >>> len(em.plots.species_count(em.DP(1), 3).axes[0].patches)
    3
    """
    figure, (axes,) = _figure()
    law = {k: float(p) for k, p in process.species_count(sizes, digits=_DIGITS).items()}
    visible = [k for k, p in law.items() if p > 1e-4 * max(law.values())]
    counts = range(min(visible), max(visible) + 1)
    axes.bar(counts, [law.get(k, 0) for k in counts], width=0.8 if len(counts) < 60 else 1)
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set(
        xlabel=f"number of species, at sizes {sizes_text(read_sizes(sizes))}", ylabel="probability"
    )
    return figure


def correlation(process: Process, parameter: str, lower: Any, upper: Any) -> Figure:
    """The correlation as one parameter runs from `lower` to `upper`; all others need values.

    >>> line = em.plots.correlation(em.process("NDP", beta=1), "alpha", 1, 3).axes[0].lines[0]
    >>> float(line.get_ydata()[-1])
    0.25
    """
    figure, (axes,) = _figure()
    lower = read_number("the lower end", lower)
    upper = read_number("the upper end", upper, Domain(lower))
    is_whole = any(
        p.domain.integer and str(p.value).startswith(parameter) for p in process.parameters(2)
    )
    is_wide = not is_whole and lower > 0 and upper > 100 * lower
    shares = [sympy.Rational(i, _CURVE_POINTS) for i in range(1, _CURVE_POINTS)]
    inside = [
        sympy.Rational(str(sympy.N(lower * (upper / lower) ** t, 6)))
        if is_wide
        else lower + t * (upper - lower)
        for t in shares
    ]
    values = sorted({lower, upper, *(map(sympy.floor, inside) if is_whole else inside)})
    curve = [
        float(process.with_parameters({parameter: v}).correlation(digits=_DIGITS))
        for v in track(values, "points", len(values))
    ]
    axes.plot([*map(float, values)], curve, "o" if is_whole else "-")
    name = f"${to_latex(sympy.Symbol(parameter))}$"
    axes.set(
        xlabel=name, ylabel="correlation", ylim=(0, 1.02), xscale="log" if is_wide else "linear"
    )
    return figure


def figure1_models(correlation: sympy.Expr) -> dict[str, Process]:
    """HDP, NDP and +DP with this correlation, and each with a tie within of 1/4."""
    rest = 1 - correlation
    return {
        "HDP": catalogue.process("HDP", alpha=3 / rest, alpha_0=4 / correlation - 1),
        "NDP": catalogue.process("NDP", alpha=rest / correlation, beta=3),
        "+DP": catalogue.process(
            "+DP", epsilon="1/2", alpha_0=rest / correlation, alpha=correlation / rest
        ),
    }


def figure1(size: int = 40) -> Figure:
    """After Figure 1 of the mSSP paper: P(a group's first draw is new | n draws from another).

    That is E K(n, 1) - E K(n, 0). The paper gives no parameters; see `figure1_models`.

    >>> [panel.get_title() for panel in em.plots.figure1(2).axes]
    ['HDP', 'NDP', '+DP']
    """
    figure, panels = _figure(3)
    draws = range(read_count(size, "size", 1) + 1)
    for shade, level in enumerate(track(_CORRELATIONS, "correlations", len(_CORRELATIONS))):
        for axes, (name, model) in zip(panels, figure1_models(level).items()):
            means = [[model.species_count([n, first]).mean() for first in (0, 1)] for n in draws]
            colour = (0.75 - 0.17 * shade, 0.85 - 0.16 * shade, 0.95 - 0.1 * shade)
            axes.plot(
                draws, [float(b - a) for a, b in means], color=colour, label=f"{float(level):g}"
            )
            axes.set(title=name, xlabel="draws $n$ from the other group", ylim=(0, 1.02))
    panels[0].set_ylabel("P(first draw is a new species)")
    figure.legend(
        *panels[0].get_legend_handles_labels(),
        title="correlation",
        loc="outside center right",
        frameon=False,
    )
    return figure


def audit(outcome: Audit) -> Figure:
    """Each statistic of an audit, observed against exact.

    >>> outcome = em.testing.audit(em.DP(1).sample(3, 500, seed=1), em.DP(1), [3])
    >>> em.plots.audit(outcome).axes[0].get_ylabel()
    'observed'
    """
    figure, (axes,) = _figure()
    axes.axline((0, 0), slope=1, color="0.7", linewidth=1, zorder=0)
    for is_off, style in [
        (False, {"label": "within tolerance", "s": 12}),
        (True, {"label": "off", "marker": "x", "color": "tab:red"}),
    ]:
        points = [
            (f.exact, f.observed)
            for f in outcome.findings
            if (f.score > outcome.threshold) == is_off
        ]
        if points:
            axes.scatter(*zip(*points), **style)
            axes.legend(frameon=False)
    axes.set(
        xlabel="exact", ylabel="observed", title=f"{outcome.status}, from {outcome.draws:,} draws"
    )
    return figure


def estimates(more: Sequence[int], curves: dict[str, Sequence[Any]]) -> Figure:
    """Estimates against the size of a further sample, one panel for each.

    >>> len(em.plots.estimates([0, 10], {"species": [3, 4]}).axes)
    1
    """
    figure, panels = _figure(len(curves), share_y=False)
    for axes, (name, values) in zip(panels, curves.items()):
        axes.plot(more, [*map(float, values)], marker="o" if len(more) < 15 else "")
        axes.set(title=name, xlabel="further draws $m$")
        if len(more) > 2 and max(more) > 100 * sorted(more)[1]:
            axes.set_xscale("log" if min(more) else "symlog")
    return figure
