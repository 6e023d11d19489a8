"""exact-mssp moment."""

from __future__ import annotations

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import show_value


def run(
    model: options.Model,
    values: options.Values = None,
    *,
    powers: options.Powers,
    masses: options.Masses,
    digits: options.Digits = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """A mixed moment of the random measures over disjoint sets."""
    arguments = options.quantity_arguments(powers=powers, masses=masses)
    show_value(
        "moment",
        em.read_model(model, values or []).moment(**arguments, digits=digits),
        output_format,
    )
