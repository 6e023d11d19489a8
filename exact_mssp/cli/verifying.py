"""Commands that give verdicts on formulas."""

from pathlib import Path
from typing import Annotated, Any

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import option, word
from exact_mssp.cli.output import Report


@options.with_quantity_options
def verify(
    model: options.Model,
    words: Annotated[
        list[str],
        word("[NAME=VALUE]... QUANTITY FORMULA", "The formula is LaTeX or text, in single quotes."),
    ],
    *,
    notation: options.Notation = None,
    **arguments: Any,
) -> Report:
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
    return Report(verdict.sheet(), verdict.exit_status, {"text": repr(verdict)})


def verify_table(
    path: Annotated[Path, word("PAPER.tex", "A manuscript, or a table alone.")],
    values: options.Values = None,
    *,
    row: Annotated[list[str] | None, option('"LABEL: MODEL"', "The model of a row.")] = None,
    column: Annotated[
        list[str] | None,
        option('"HEADING: QUANTITY"', "The quantity of a column, by heading or number."),
    ] = None,
    notation: options.Notation = None,
) -> Report:
    """Give each formula in a manuscript's table a verdict, with its line number."""
    from exact_mssp.models.reading import read_assignments, read_values

    outcome = em.verify_table(
        path,
        rows=options.labelled_models(row, "--row"),
        columns=options.labelled(column, "--column"),
        notation=read_assignments(notation or []),
        values=read_values(values or []),
    )
    return Report(outcome.sheet(), outcome.overall.exit_status, {"text": repr(outcome)})


COMMANDS = [verify, verify_table]
