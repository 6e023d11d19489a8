"""Commands that give verdicts on formulas."""

from pathlib import Path
from typing import Annotated, Any

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.options import flag, option, word
from exact_mssp.cli.output import Report, notify, one_value
from exact_mssp.syntax.arguments import quantity_arguments, read_pairs


@options.with_quantity_options
def verify(
    model: options.Model,
    words: Annotated[
        list[str],
        word("[NAME=VALUE]... [QUANTITY] STATEMENT", "LaTeX or text, in single quotes."),
    ],
    *,
    macros: options.Macros = None,
    notation: options.Notation = None,
    where: options.Where = None,
    up_to: Annotated[int | None, option("N", "Check every case of up to N observations.")] = None,
    proof: Annotated[bool, flag("--proof", "Write the proof out, as text or as LaTeX.")] = False,
    **arguments: Any,
) -> Report:
    """Prove a statement, or find a counterexample.

    As in: verify DP 'P(X_1 = X_2) = 1/(1+theta)'. A formula with no left side follows a QUANTITY:
    correlation, tie_across, tie_within, variance, covariance, moment, eppf, peppf,
    gibbs_weight, predictive, species_count, species_mean, species_variance, shared_count,
    shared_mean, shared_variance, new_species_mean, discovery or frequency_mean. A size may be a
    name, as in --sizes n, and without --counts the formula is about all counts.
    """
    from exact_mssp.quantities.named import QUANTITIES

    if unknown := [word for word in words if word.startswith("--")]:
        raise em.InputError(f"there is no option {unknown[0]}")
    is_named = len(words) > 1 and "=" not in words[-2]
    values, checked = (words[:-2], words[-2:]) if is_named else (words[:-1], words[-1:])
    if early := [word for word in values if word in QUANTITIES]:
        raise em.InputError(
            f"{early[0]} must be followed by one formula, in quotes; name=value pairs go before it"
        )
    verdict = em.verify(
        options.read_process(model, values),
        *checked,
        notation=read_pairs(notation or []),
        where=where or [],
        macros=macros or [],
        up_to=up_to,
        **quantity_arguments(arguments),
    )
    sheet = verdict.sheet()
    if proof and verdict.proof:
        written = verdict.proof.text()
        sheet = em.Sheet([*sheet.header, "proof"], [[*sheet.rows[0], written]])
        return Report(
            sheet, special={"text": f"{verdict!r}\n\n{written}"}, latex=verdict.proof.latex
        )
    if proof:
        notify(f"there is no proof to write, since the verdict is {verdict.status}")
    # A page shows the right formula itself, and not its LaTeX source.
    hidden = ["expected latex"] if verdict.shows_reading else ["expected latex", "reading"]
    shown = {name: x for name, x in zip(sheet.header, sheet.rows[0]) if name not in hidden}
    printed = em.Sheet([*shown], [[*shown.values()]])
    return Report(sheet, verdict.exit_status, {"text": repr(verdict)}, printed.latex)


@options.with_quantity_options
def formula(
    model: options.Model,
    words: Annotated[list[str], word("[NAME=VALUE]... QUANTITY", "A name, or a term: 'E[K_n]'.")],
    *,
    digits: options.Digits = None,
    macros: options.Macros = None,
    **arguments: Any,
) -> Report:
    """A quantity as a formula in the sizes n, k, m and n_i.

    As in: formula PY species_mean --sizes n. Any quantity or term of verify can be asked for; where
    the model has no such formula, the error says so.
    """
    from exact_mssp.tables.entries import tidied

    *values, quantity = words
    process = options.read_process(model, values)
    given = quantity_arguments(arguments)
    value = process.formula(quantity, digits=digits, macros=macros or [], **given)
    return one_value(quantity, tidied(process, value))


def verify_table(
    path: Annotated[Path, word("PAPER.tex", "A manuscript, or a table alone.")],
    values: options.Values = None,
    *,
    row: Annotated[list[str] | None, option('"LABEL: MODEL"', "The model of a row.")] = None,
    column: Annotated[
        list[str] | None,
        option('"HEADING: TERM"', "The quantity or term of a column, by heading or number."),
    ] = None,
    skip: Annotated[list[str] | None, option("LABEL", "A row or a column to leave out.")] = None,
    notation: options.Notation = None,
) -> Report:
    """Give each formula in a manuscript's table a verdict, with its line number."""
    from exact_mssp.models.reading import read_values

    outcome = em.verify_table(
        path,
        rows=options.labelled_models(row, "--row"),
        columns=options.labelled(column, "--column"),
        skip=skip or [],
        notation=read_pairs(notation or []),
        values=read_values(values or []),
    )
    return Report(outcome.sheet(), outcome.overall.exit_status, {"text": repr(outcome)})


def verify_paper(
    path: Annotated[Path, word("PAPER", "LaTeX, Sweave, Markdown, Quarto or a notebook.")],
    *,
    macros: options.Macros = None,
    model: Annotated[
        str | None, option("'PY sigma=d alpha=theta'", "The model, with the author's letters.")
    ] = None,
    glossary: Annotated[
        Path | None, option("FILE", "Lines that say what the text leaves open.")
    ] = None,
    write_glossary: Annotated[
        Path | None, option("FILE", "Write each letter's meaning, and those to fill in.")
    ] = None,
    strict: Annotated[
        bool, flag("--strict", "Exit with 3 if a formula in the model's letters is not checked.")
    ] = False,
    skipped: Annotated[
        bool, flag("--skipped", "List every formula that got no verdict, and why.")
    ] = False,
) -> Report:
    """Check every statement in a manuscript, and report as a linter does."""
    try:
        outcome = em.verify_paper(
            path,
            macros=macros or [],
            model=options.text_or_process(model),
            glossary=glossary,
            write_glossary=write_glossary,
            strict=strict,
        )
        status = outcome.overall.exit_status
    except em.NothingToCheckError as error:
        notify(f"error: {str(error).splitlines()[0]}")
        outcome, status = error.report, 2
    for_programs = {x: outcome.sheet().render(x).removesuffix("\n") for x in ("json", "csv")}
    special = {"text": outcome.text(skipped), **for_programs}
    return Report(outcome.sheet(skipped), status, special)


COMMANDS = [verify_paper, verify, formula, verify_table]
