"""exact-mssp peppf."""

from __future__ import annotations

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import show_value


def run(
    model: options.Model,
    values: options.Values = None,
    *,
    counts: options.Counts,
    digits: options.Digits = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """The probability of one set partition with the given counts."""
    value = em.read_model(model, values or []).peppf(
        options.matrix(counts, "--counts"), digits=digits
    )
    show_value("probability", value, output_format)
