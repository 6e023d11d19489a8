"""exact-mssp verify."""

from __future__ import annotations

from typing import Annotated, Any

import typer

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat
from exact_mssp.cli.output import show


@options.with_quantity_options
def run(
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
