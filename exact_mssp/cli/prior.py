"""exact-mssp prior."""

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
            metavar="NAME=PRIOR... QUANTITY", help='As in "alpha=Gamma(1,1)" tie_within.'
        ),
    ],
    *,
    digits: options.Digits = 15,
    output_format: options.Format = OutputFormat.text,
    **arguments: Any,
) -> None:
    """The mean and variance of a quantity, over priors on the parameters."""
    from exact_mssp.components.priors import Prior
    from exact_mssp.models.reading import read_values
    from exact_mssp.quantities.named import ask

    *values, name = words
    quantity = ask(name, **options.quantity_arguments(**arguments))
    process = em.read_model(model, values)
    is_prior = (isinstance(value, Prior) for value in read_values(values).values())
    if not isinstance(process, em.Marginal) and not any(is_prior):
        raise em.InputError('no parameter has a prior; give one as in "alpha=Gamma(1,1)"')
    row = (
        process.prior_mean(quantity.of, digits=digits),
        process.prior_variance(quantity.of, digits=digits),
    )
    show(em.Sheet(("quantity", "mean", "variance"), [(name, *row)]), output_format)
