"""Commands that write the papers' tables."""

from pathlib import Path
from typing import Annotated

import typer

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import OutputFormat, flag, option
from exact_mssp.cli.output import Report, notify, write_or_check
from exact_mssp.syntax.arguments import read_items, read_pairs


def table(
    values: options.Values = None,
    *,
    out: Annotated[Path | None, option("DIR", "Where the files are; tables by default.")] = None,
    pdf: options.Pdf = False,
    check: options.Check = False,
    rows: Annotated[str | None, option("HDP,NDP", "Catalogue names, or none.")] = None,
    columns: Annotated[
        str | None,
        option(
            "NAMES",
            "Of correlation, tie_across, tie_within, independence, exchangeability; or none.",
        ),
    ] = None,
    add: Annotated[list[str] | None, option('"LABEL: MODEL"', "A row for your own model.")] = None,
    column: Annotated[
        list[str] | None,
        option('"HEADING: TERM"', "A column for a term, or for a quantity: shared_mean sizes=2,2."),
    ] = None,
    name: Annotated[
        list[str] | None, option('"A=FORMULA"', "Your own name for a part of the formulas.")
    ] = None,
    caption: Annotated[str | None, option("TEXT", "Put the table in a float, under this.")] = None,
    label: Annotated[str | None, option("KEY", "The label of the float.")] = None,
    latex_labels: Annotated[
        bool, flag("--latex-labels", "Your labels, headings and caption are LaTeX.")
    ] = False,
    width: options.Width = None,
    digits: options.Digits = None,
    output_format: Annotated[
        OutputFormat | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            metavar=options.FORMATS,
            help="Print the table, and write no files.",
        ),
    ] = None,
) -> None:
    """Write Table 4 of the mSSP paper, cross-checked, or a table of your own models.

    With no options it also writes Table S.1, the formulas in n, and a proof of each of Table 4's.
    """
    from exact_mssp.models.reading import read_values
    from exact_mssp.papers import table_s1
    from exact_mssp.papers.table4 import proofs
    from exact_mssp.printing.page.panels import LINE, read_width
    from exact_mssp.tables import formulas, latex

    if output_format and (pdf or check or out):
        raise em.InputError(
            "--format prints the table, so it goes with neither --pdf nor --check nor --out"
        )
    if width is not None and output_format not in (None, OutputFormat.latex):
        raise em.InputError("--width goes with --format latex")
    if latex_labels and not (add or column or caption):
        raise em.InputError("--latex-labels is for the words of --add, --column and --caption")
    line = LINE if width is None else width
    read_width(line)
    if pdf:
        latex.require_latex()
    table = em.table4(
        _chosen(rows),
        _chosen(columns),
        terms=options.labelled(column, "--column"),
        names=read_pairs(name or []),
        caption=caption,
        label=label,
        models=options.labelled_models(add, "--add"),
        values=read_values(values or []),
        digits=digits,
        latex_labels=latex_labels,
    )
    if output_format in (OutputFormat.latex, OutputFormat.markdown):
        print(
            table.latex(line) if output_format == OutputFormat.latex else table.markdown(), end=""
        )
    elif output_format:
        print(table.sheet().render(output_format.value), end="")
    else:
        is_customised = any([values, rows, columns, add, column, name, caption, digits, width])
        others = {} if is_customised else table_s1.files() | formulas.files() | proofs.files()
        write_or_check(out or Path("tables"), table.files(line) | others, check, pdf)


def _chosen(names: str | None) -> list[str] | None:
    return None if names is None else [x for x in read_items(names) if x.lower() != "none"]


def claims(
    *,
    out: Annotated[
        Path | None, option("DIR", "Write the ledger there, as LaTeX and Markdown.")
    ] = None,
    pdf: options.Pdf = False,
    check: options.Check = False,
) -> Report:
    """Check every computable statement of the two papers. Exit 0 if each verdict is as recorded."""
    from exact_mssp.papers.claims.ledger import check_all

    ledger = check_all()
    for claim, verdict, _ in ledger.surprises:
        found = f"{verdict.status}: {verdict.summary()}"
        notify(f"error: {claim.source} is recorded as {claim.recorded}, but is {found}")
    if (out or check or pdf) and not ledger.surprises:
        write_or_check(out or Path("tables"), ledger.files(), check, pdf)
    return Report(ledger.sheet(), 1 if ledger.surprises else 0)


COMMANDS = [table, claims]
