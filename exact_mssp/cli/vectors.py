"""exact-mssp vectors."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.files.writing import write_whole


def run(
    model: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help="By default, the whole catalogue.")
    ] = None,
    values: options.Values = None,
    *,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .json or .csv file; by default, standard output."),
    ] = None,
    quantities: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES", help="Of peppf, predictive, tie_within, tie_across, species_count."
        ),
    ] = None,
    output_format: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="json|csv", help="By default, the ending of --out, or json."
        ),
    ] = None,
) -> None:
    """Test vectors for another implementation."""
    chosen = (output_format or (out.suffix.lstrip(".") if out else "json")).lower()
    if chosen not in ("json", "csv"):
        raise em.InputError(f"vectors are written as json or csv, not as {chosen!r}")
    selection = {"quantities": options.items(quantities)} if quantities else {}
    vectors = em.testing.vectors(model, values or [], **selection)
    content = vectors.json() if chosen == "json" else vectors.csv()
    if out is None:
        print(content, end="")
    else:
        write_whole(out, content)
        print(f"wrote {len(vectors.cases)} cases to {out}")
