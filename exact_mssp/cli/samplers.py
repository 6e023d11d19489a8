"""Commands that test a sampler: exactly, by its branches, or statistically, by its draws."""

import contextlib
import os
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.cli.from_data import read_posterior
from exact_mssp.cli.options import flag, option
from exact_mssp.cli.output import Report, notify
from exact_mssp.syntax.arguments import read_integer_rows, read_integers, read_pairs

Sampler = Annotated[str | None, option("FILE:NAME", "A function in a .py or .R file that draws.")]
Step = Annotated[
    list[str] | None,
    option("FILE:NAME", "A function from a state to the next, or a list of them; may be repeated."),
]
Start = Annotated[str | None, option("FILE:NAME", "The first state, or a function that makes it.")]
Labels = Annotated[str | None, option("FILE:NAME", "A function from a state to its draw.")]
Observed = Annotated[
    str, option('"2,1;1,0"', "The species that were observed, for a test of what is latent.")
]
Form = Annotated[
    str | None,
    option(
        "NAME",
        "What a draw is: labels, the default, sizes, count or clusters. With --counts: tables, "
        "table-sizes, table-counts, clusters, sources or parameters.",
    ),
]
Generator = Annotated[
    str | None, option("KIND", "What the argument rng is: Generator, RandomState or Random.")
]
_ONLY_OF_A_CHECK = ("key", "tolerance", "output_format", "width")
_DIGITS = 15


def check(
    process: options.Process,
    context: typer.Context,
    sampler: Sampler = None,
    step: Step = None,
    start: Start = None,
    labels: Labels = None,
    key: Annotated[
        str | None, option("FILE:NAME", "A function from a state to all that a step reads of it.")
    ] = None,
    sizes: options.Sizes = "",
    observations: options.Observations = "",
    likelihood: options.Likelihood = "",
    counts: Observed = "",
    form: Form = None,
    parameter: Annotated[
        list[str] | None, option("alpha=FILE:NAME", "A function from a state to a parameter.")
    ] = None,
    generator: Generator = None,
    tolerance: Annotated[
        float | None, option("X", "The relative tolerance; 1e-9 by default.")
    ] = None,
) -> Report:
    """Check a sampler in Python or R exactly, by taking every branch of its random choices."""
    from exact_mssp.errors import NeedsAnAuditError

    functions = _functions(sampler, step, start, labels, key)
    if functions is None or (key and sampler):
        raise em.InputError("give --sampler; or --step and --start, and any --key")
    target, shared = _target(process, sizes, observations, likelihood, counts)
    shared |= {"form": form, "labels": labels, "generator": generator, "tolerance": tolerance}
    shared["parameters"] = read_pairs(parameter or [])
    try:
        with _without_printing():
            if sampler:
                verdict = em.testing.check_sampler(sampler, target, **shared)
            else:
                verdict = em.testing.check_step(functions, start, target, key=key, **shared)
    except NeedsAnAuditError as error:
        raise em.InputError(
            f"{error.cause}. An audit takes it:\n{_as_an_audit(context.params)}"
        ) from None
    return Report(verdict.sheet(), verdict.exit_status, {"text": repr(verdict)})


def audit(
    process: options.Process,
    draws: Annotated[
        Path | None, option("FILE", "A row for each draw, in the order drawn; - is standard input.")
    ] = None,
    sampler: Sampler = None,
    step: Step = None,
    start: Start = None,
    labels: Labels = None,
    sizes: options.Sizes = "",
    observations: options.Observations = "",
    likelihood: options.Likelihood = "",
    counts: Observed = "",
    form: Form = None,
    columns: Annotated[
        str | None,
        option("3:7", "The columns that hold the labels, by number from 1 or by heading: z1:z5."),
    ] = None,
    parameter: Annotated[
        list[str] | None,
        option(
            "alpha=2",
            "The column of a parameter with a prior, unless that is its heading; or its function.",
        ),
    ] = None,
    generator: Generator = None,
    length: Annotated[
        int, option("N", "The draws that a function makes; 20,000 by default.")
    ] = 20_000,
    seed: Annotated[int, option("N", "The seed for a function's draws; 0 by default.")] = 0,
    burn_in: Annotated[int, option("N", "Leave out the first N draws.")] = 0,
    level: Annotated[float, option("X", "The chance of a false alarm; 0.001 by default.")] = 0.001,
    header: Annotated[
        bool | None, flag("--header/--no-header", "Whether the file has one; detected by default.")
    ] = None,
    plot: options.Plot = None,
) -> Report:
    """Test a sampler's draws against the exact law, or with --observations the exact posterior."""
    from exact_mssp.files.draws import read_draws
    from exact_mssp.files.traces import Layout
    from exact_mssp.testing.forms.choice import form_of

    functions = _functions(sampler, step, start, labels)
    if (functions is None) == (draws is None) or (labels if draws else columns):
        raise em.InputError("give --draws and any --columns; or --sampler; or --step and --start")
    if plot:
        em.plots.file_format(plot)
    target, shared = _target(process, sizes, observations, likelihood, counts)
    named, kept = read_pairs(parameter or []), form_of(form, target, **shared)
    shared |= {"form": form, "level": level, "burn_in": burn_in}
    if draws:
        layout = Layout(kept.width, columns, named, [*kept.priors])
        outcome = em.testing.audit(read_draws(draws, layout, header, notify), target, **shared)
    else:
        shared |= {"start": start, "labels": labels, "parameters": named, "generator": generator}
        with _without_printing():
            outcome = em.testing.audit(functions, target, length=length, seed=seed, **shared)
    if plot:
        em.plots.save(em.plots.audit(outcome), plot)
    return Report(outcome.sheet(), outcome.verdict.exit_status)


def _functions(
    sampler: str | None, step: list[str] | None, start: str | None, *others: str | None
) -> list[str] | None:
    """Return the places of the sampler or of the updates, or None if neither is given."""
    from exact_mssp.testing.user_files import is_in_a_file

    for place in (sampler, *(step or ()), start, *others):
        if place is not None and not is_in_a_file(place):
            raise em.InputError(f"{place} must be a .py or .R file and a name, as in crp.R:draw")
    if (sampler and step) or bool(step) != bool(start):
        raise em.InputError("give either --sampler, or both --step and --start")
    return [sampler] if sampler else step


def _target(
    process: Any, sizes: str, observations: str, likelihood: str, counts: str
) -> tuple[Any, dict[str, Any]]:
    """Return the prior or the posterior, and the sizes and the counts by name."""
    if bool(observations) != bool(likelihood) or not (sizes or observations or counts):
        raise em.InputError("give --sizes, or both --observations and --likelihood, or --counts")
    target = read_posterior(process, observations, likelihood, _DIGITS) if observations else process
    matrix = read_integer_rows(counts, "--counts") if counts else None
    return target, {"sizes": read_integers(sizes, "--sizes") or None, "counts": matrix}


@contextlib.contextmanager
def _without_printing() -> Iterator[None]:
    """Discard standard output, as a sampler may print as it goes and is run thousands of times."""
    with open(os.devnull, "w", encoding="utf-8") as nowhere, contextlib.redirect_stdout(nowhere):
        yield


def _as_an_audit(arguments: Mapping[str, Any]) -> str:
    """Return the command for the audit of the same functions, from the arguments of a check."""
    words = ["exact-mssp", "audit", arguments["model"], *(arguments["values"] or ())]
    for name, given in arguments.items():
        if given and name not in ("model", "values", *_ONLY_OF_A_CHECK):
            for value in given if isinstance(given, (list, tuple)) else [given]:
                words += [f"--{name}", str(value)]
    return shlex.join(words)


COMMANDS = [check, audit]
