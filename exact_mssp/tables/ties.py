"""The correlation and the ties of one process, in the forms that a table finds."""

from collections.abc import Callable, Sequence

from exact_mssp.models.process import Process
from exact_mssp.printing.headings import latex_heading
from exact_mssp.printing.page.fitting import MathCell
from exact_mssp.printing.page.panels import LINE, Line, Panel, laid_out
from exact_mssp.printing.sheet import Sheet
from exact_mssp.tables.entries import EntryWriter, TableEntry

_HEADER = ("quantity", "value")


def ties_of(
    process: Process, pair: Sequence[int], digits: int | None
) -> tuple[Sheet, Callable[..., str]]:
    """Return the correlation and the ties as a sheet, and a function that gives them in LaTeX.

    The sheet has them in full. The function takes the width of a line, and may use names.
    """
    entries = EntryWriter([process])
    within = [process.tie_within(group, digits=digits) for group in pair]
    found: dict[str, TableEntry | None] = {"correlation": None}
    if not any(tie.is_zero for tie in within):
        found["correlation"] = (
            entries.correlation(process, pair, {}, [*map(str, pair)])
            if digits is None
            else entries.of(process, process.correlation(*pair, digits=digits))
        )
    found["tie_across"] = entries.of(process, process.tie_across(*pair, digits=digits))
    found["tie_within"] = entries.of(process, within[0])
    if within[0] != within[1]:
        found[f"tie_within, group {pair[1]}"] = entries.of(process, within[1])

    def latex(width: str | float = LINE) -> str:
        lines = [
            Line([latex_heading(name), MathCell(entry.latex) if entry else "undefined"])
            for name, entry in found.items()
        ]
        return laid_out(
            [Panel("ll", [*map(latex_heading, _HEADER)], lines)], width, entries.notes()
        )

    rows = [(name, entry.value if entry else "undefined") for name, entry in found.items()]
    return Sheet(_HEADER, rows), latex
