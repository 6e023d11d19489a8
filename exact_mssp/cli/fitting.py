"""Commands that find parameters: from a count table, or from target values."""

from __future__ import annotations

import contextlib
import json
import shlex
from typing import Annotated, Any

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.output import Report, notify
from exact_mssp.cli.table_options import Table, with_table
from exact_mssp.syntax.arguments import read_integers

_APART = "read apart"
_NOT_COMPARABLE = (
    "sites that are read apart are other data, in which no species is shared; "
    "do not compare those log likelihoods with the rest"
)


@with_table
def fit(
    words: options.Models,
    table: Table,
    digits: options.Digits = 15,
) -> Report:
    """The parameters that maximise the likelihood of a count table; several models are compared."""
    from exact_mssp.meaning.model_text import split_models

    models = [(line, options.read_process(line[0], line[1:])) for line in split_models(words)]
    if len(models) > 1:
        return _comparison(models, table, digits)
    ((line, process),) = models
    found = process.fit(table, digits=digits)
    if found.note:
        notify(f"note: {found.note}")
    facts = _facts(line, process, table, found)
    notes = [
        (name, value)
        for name, value in facts.items()
        if value != "" and name not in ("model", "values")
    ]
    sheet = em.Sheet(("parameter", "value"), [*found.values.items()], notes)
    return Report(sheet, special={"json": _json(_as_text(facts))})


def _comparison(models: list[tuple[list[str], em.Process]], table: Table, digits: Any) -> Report:
    """Fit and report each model, the highest likelihood first among those of the same data."""
    fitted, failed = [], []
    for line, process in models:
        try:
            fitted.append(_facts(line, process, table, process.fit(table, digits=digits)))
        except (em.NoMaximumError, em.PrecisionError, em.LimitError) as error:
            failed.append(_facts(line, process, table, None) | {"note": str(error)})
        except em.InputError as error:
            raise em.InputError(f"{shlex.join(line)}: {error}") from None
    if not fitted:
        raise em.InputError("; ".join(f"{facts['model']}: {facts['note']}" for facts in failed))
    fitted.sort(key=lambda facts: (facts["sites"] == _APART, -facts["log likelihood"]))
    every = fitted + failed
    notes = [(f"note on {facts['model']}", facts["note"]) for facts in every if facts["note"]]
    content: dict[str, Any] = {"rows": [*map(_as_text, every)]}
    if len({facts["sites"] == _APART for facts in fitted}) > 1:
        notes.append(("warning", _NOT_COMPARABLE))
        content["warning"] = _NOT_COMPARABLE
    header = ("model", "sites", "parameters", "log likelihood", "process")
    rows = [[facts[name] for name in header] for facts in every]
    return Report(em.Sheet(header, rows, notes), special={"json": _json(content)})


def _facts(
    line: list[str], process: em.Process, table: Table, found: em.Fit | None
) -> dict[str, Any]:
    sites = "pooled" if process.is_one_measure else "by site"
    if len(table.sites) == 1:
        sites = "one"
    elif process.has_independent_groups:
        sites = _APART
    return {
        "model": " ".join(line),
        "sites": sites,
        "parameters": len(process.symbols(len(table.sites))),
        "values": found.values if found else {},
        "log likelihood": found.log_likelihood if found else "",
        "process": _to_paste(line, found) if found else "",
        "note": found.note if found else "",
    }


def _to_paste(line: list[str], found: em.Fit) -> str:
    """Return the fitted process as another command takes it, in the user's words if they serve."""
    pairs = [*line[1:], *(f"{name}={em.to_text(value)}" for name, value in found.values.items())]
    with contextlib.suppress(em.InputError):
        if options.read_process(line[0], pairs) == found.process:
            return shlex.join([line[0], *pairs])
    return shlex.quote(repr(found.process))


def _as_text(fact: Any) -> Any:
    """Return a fact with its numbers as text, since readers of JSON would round them."""
    if isinstance(fact, dict):
        return {name.replace(" ", "_"): _as_text(value) for name, value in fact.items()}
    return fact if isinstance(fact, (str, int)) else em.to_text(fact)


def _json(content: dict[str, Any]) -> str:
    return json.dumps(content, indent=1, ensure_ascii=False)


Target = Annotated[str | None, options.option("VALUE", "A target.")]


def calibrate(
    process: options.Process,
    tie_within: Target = None,
    tie_across: Target = None,
    correlation: Target = None,
    species_mean: Target = None,
    shared_mean: Target = None,
    sizes: options.Sizes = "",
    digits: options.Digits = 15,
) -> Report:
    """The parameters that give a target tie, correlation or mean number of species."""
    given = {
        "tie_within": tie_within,
        "tie_across": tie_across,
        "correlation": correlation,
        "species_mean": species_mean,
        "shared_mean": shared_mean,
    }
    targets = {name: value for name, value in given.items() if value is not None}
    groups = read_integers(sizes, "--sizes") if sizes else None
    return Report(process.calibrate(sizes=groups, digits=digits, **targets).sheet())
