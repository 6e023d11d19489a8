"""exact-mssp ties."""

from __future__ import annotations

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import show


def run(
    model: options.Model,
    values: options.Values = None,
    *,
    groups: options.Groups = "1,2",
    digits: options.Digits = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """The correlation, and the probabilities of ties across and within groups."""
    process, pair = em.read_model(model, values or []), options.integers(groups, "--groups")
    if len(pair) != 2:
        raise em.InputError(f"--groups is {groups}, but must be two groups, such as 1,2")
    across = process.tie_across(*pair, digits=digits)
    within = [process.tie_within(group, digits=digits) for group in pair]
    has_variance = not any(tie.is_zero for tie in within)
    rows = [
        ("correlation", process.correlation(*pair, digits=digits) if has_variance else "undefined"),
        ("tie_across", across),
        ("tie_within", within[0]),
    ]
    rows += [(f"tie_within, group {pair[1]}", within[1])] if within[0] != within[1] else []
    show(em.Sheet(("quantity", "value"), rows), output_format)
