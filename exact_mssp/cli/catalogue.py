"""exact-mssp list."""

from __future__ import annotations

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import show


def run(
    output_format: options.Format = OutputFormat.text,
) -> None:
    """List the catalogue, with each process's parameters and construction."""
    rows = [
        (name, description, " ".join(map(str, process.symbols())), repr(process))
        for name, (description, process) in em.CATALOGUE.items()
    ]
    show(em.Sheet(("name", "process", "parameters", "construction"), rows), output_format)
