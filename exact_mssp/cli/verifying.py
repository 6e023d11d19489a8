"""Commands that give verdicts on formulas."""

from pathlib import Path
from typing import Annotated, Any

import typer

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import show


@options.with_quantity_options
def verify(
    model: options.Model,
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="[NAME=VALUE]... QUANTITY FORMULA",
            help="The formula is LaTeX or text, in single quotes.",
        ),
    ],
    *,
    notation: options.Notation = None,
    output_format: options.Format = OutputFormat.text,
    **arguments: Any,
) -> None:
    """Prove a formula, or find a counterexample.

    QUANTITY is correlation, tie_across, tie_within, peppf, moment, predictive, species_count,
    species_mean, species_variance, shared_count, shared_mean or shared_variance.
    """
    from exact_mssp.models.reading import read_assignments

    if unknown := [word for word in words if word.startswith("--")]:
        raise em.InputError(f"there is no option {unknown[0]}")
    if len(words) < 2:
        raise em.InputError("give a quantity and then a formula, as in: correlation '1/(1+alpha)'")
    *values, quantity, formula = words
    verdict = em.verify(
        em.read_model(model, values),
        quantity,
        formula,
        notation=read_assignments(notation or []),
        **options.quantity_arguments(**arguments),
    )
    if output_format == OutputFormat.text:
        print(verdict)
    else:
        show(verdict.sheet(), output_format)
    raise typer.Exit(verdict.exit_status)


def verify_table(
    path: Annotated[
        Path, typer.Argument(metavar="PAPER.tex", help="A manuscript, or a table alone.")
    ],
    values: options.Values = None,
    *,
    row: Annotated[
        list[str] | None, typer.Option(metavar='"LABEL: MODEL"', help="The model of a row.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar='"HEADING: QUANTITY"', help="The quantity of a column, by heading or number."
        ),
    ] = None,
    notation: options.Notation = None,
    output_format: options.Format = OutputFormat.text,
) -> None:
    """Give each formula in a manuscript's table a verdict, with its line number."""
    from exact_mssp.models.reading import read_assignments, read_model_line, read_values

    outcome = em.verify_table(
        path,
        rows={
            label: read_model_line(text) for label, text in options.labelled(row, "--row").items()
        },
        columns=options.labelled(column, "--column"),
        notation=read_assignments(notation or []),
        values=read_values(values or []),
    )
    if output_format == OutputFormat.text:
        print(outcome)
    else:
        show(outcome.sheet(), output_format)
    raise typer.Exit(outcome.overall.exit_status)


COMMANDS = [verify, verify_table]
