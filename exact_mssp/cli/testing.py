"""Commands that test the values of other implementations."""

from pathlib import Path
from typing import Annotated

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import flag, option, word
from exact_mssp.cli.output import Report
from exact_mssp.files.writing import write_whole
from exact_mssp.syntax.arguments import read_items


def vectors(
    model: Annotated[str | None, word("[MODEL]", "By default, the whole catalogue.")] = None,
    values: options.Values = None,
    *,
    out: Annotated[
        Path | None, option("FILE", "A .json or .csv file; by default, standard output.")
    ] = None,
    quantities: Annotated[
        str | None, option("NAMES", "Only these, such as peppf,predictive,species_mean.")
    ] = None,
    output_format: Annotated[
        str | None, option("json|csv", "By default, the ending of --out, or json.", "--format")
    ] = None,
) -> None:
    """Test vectors for another implementation."""
    chosen = (output_format or (out.suffix.lstrip(".") if out else "json")).lower()
    if chosen not in ("json", "csv"):
        raise em.InputError(f"vectors are written as json or csv, not as {chosen!r}")
    vectors = em.testing.vectors(
        options.text_or_process(model), values or [], quantities=read_items(quantities or "")
    )
    content = vectors.json() if chosen == "json" else vectors.csv()
    if out is None:
        print(content, end="")
    else:
        write_whole(out, content)
        print(f"wrote {len(vectors.cases)} cases to {out}")


def compare(
    path: Annotated[
        Path, word("RESULTS.csv", "A file from vectors, with value or log_value added.")
    ],
    *,
    column: Annotated[str | None, option("NAME", "The column of results.")] = None,
    form: Annotated[
        str,
        option("partitions|classes", "What a peppf is the chance of; one partition by default."),
    ] = "partitions",
    log: Annotated[
        bool | None,
        flag("--log/--no-log", "Whether they are logarithms; by default, as the column is named."),
    ] = None,
    relative: Annotated[
        float | None, option("X", "The relative tolerance; 1e-9 by default.")
    ] = None,
    absolute: Annotated[
        float | None, option("X", "The absolute tolerance; by default, the smallest normal double.")
    ] = None,
    model: Annotated[
        str | None, option("FILE.py:NAME", "Your own model, which the file cannot rebuild.")
    ] = None,
) -> Report:
    """Compare another program's results with the exact values, and name a likely cause."""
    tolerances = {
        name: x for name, x in [("relative", relative), ("absolute", absolute)] if x is not None
    }
    comparison = em.testing.compare(
        path,
        column=column,
        log=log,
        form=form,
        model=options.read_process_line(model) if model else None,
        **tolerances,
    )
    return Report(comparison.sheet(), 0 if comparison else 1)


COMMANDS = [vectors, compare]
