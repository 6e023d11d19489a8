"""The arguments and options that commands share, and the reading of their text."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import exact_mssp as em
from exact_mssp.cli.model_files import process_in_file
from exact_mssp.errors import InputError
from exact_mssp.syntax.arguments import quantity_arguments

if TYPE_CHECKING:
    from exact_mssp.quantities.named import Question


class OutputFormat(str, Enum):
    """Names the formats that --format accepts."""

    text = "text"
    json = "json"
    csv = "csv"
    latex = "latex"
    markdown = "markdown"


def option(metavar: str, text: str, *names: str) -> Any:
    """Declare an option with a value. Without `names` it is named after the function's argument."""
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


def flag(names: str, text: str) -> Any:
    return typer.Option(names, help=text, show_default=False)


def word(metavar: str, text: str) -> Any:
    return typer.Argument(metavar=metavar, help=text, show_default=False)


Model = Annotated[
    str, word("MODEL", 'A catalogue name, or a construction; or "G ~ DP(a, H)"; or FILE.py:NAME.')
]
Models = Annotated[list[str], word("MODEL [NAME=VALUE]...", "A model and its values; or several.")]
Values = Annotated[list[str] | None, word("[NAME=VALUE]...", "Values or priors for parameters.")]
# Naming the class here would import SymPy, and slow --help.
Process = Any
FORMATS = "|".join(each.value for each in OutputFormat)
Format = Annotated[
    OutputFormat,
    typer.Option("--format", case_sensitive=False, metavar=FORMATS, help="The output format."),
]
Digits = Annotated[int | None, option("N", "Give decimals with N correct digits.")]
Seed = Annotated[int | None, option("N", "The same seed gives the same draws.")]
Width = Annotated[str | None, option("12cm", "The line that LaTeX must fit; 17cm by default.")]
Limit = Annotated[float | None, option("STEPS", "Microseconds of work; 1e8 by default.")]
Memory = Annotated[float | None, option("GB", "The limit on memory; 2 by default.")]
Sizes = Annotated[str, option("3,2", "The number of observations in each group.")]
Counts = Annotated[str, option('"2,1;1,0"', "Rows are groups, and columns are species.")]
Powers = Annotated[str, option('"2,0;1,1"', "Rows are groups, and columns are disjoint sets.")]
Masses = Annotated[str, option("1/3,p", "The base measure of each set.")]
Group = Annotated[int, option("J", "A group, numbered from 1.")]
Groups = Annotated[str, option("1,2", "Two groups, numbered from 1.")]
Plot = Annotated[Path | None, option("FILE", "Also write a plot: .pdf, .svg or .png.")]
Check = Annotated[bool, flag("--check", "Write nothing; exit 1 if the files are stale.")]
Pdf = Annotated[bool, flag("--pdf", "Also compile the standalone document.")]
Where = Annotated[list[str] | None, option("'a = c+2'", "A definition, or the range of an index.")]
Macros = Annotated[list[Path] | None, option("FILE", "A file that defines LaTeX commands.")]
Notation = Annotated[list[str] | None, option("theta=alpha", "Your name for a parameter.")]
Observations = Annotated[str, option('"0,1,1;1,0"', "The data, with ; between groups.")]
Likelihood = Annotated[
    str,
    option(
        "TEXT",
        '"BetaBernoulli(1, 1)", "Categorical(categories=3, concentration=1)", '
        '"NormalKnownVariance(variance=1, mean=0, prior_variance=1)" or "NormalInverseGamma(...)".',
    ),
]
Species = Annotated[str, option("D", "A column, numbered from 1, or new.")]
Count = Annotated[str, option("K", "A number of species.")]
More = Annotated[str, option("M", "The size of a further sample, or one for each group.")]
Frequency = Annotated[str, option("L", "How many times a species has been seen.")]


def keyword(name: str, annotation: Any, default: Any = None) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=default, annotation=annotation)


def read_process(model: Model, values: Values = None) -> Any:
    from exact_mssp.meaning.model_text import names_a_python_file
    from exact_mssp.models.reading import read_values

    if names_a_python_file(model):
        return process_in_file(model).with_parameters(read_values(values or []))
    return em.read_model(model, values or [])


def read_process_line(line: str) -> em.Process:
    """Read a process from a model and its name=value pairs in one string."""
    from exact_mssp.meaning.model_text import words_of_a_model

    model, *values = words_of_a_model(line)
    return read_process(model, values)


def text_or_process(line: str | None) -> str | em.Process | None:
    """Return the line as it is, or the process itself if the line names a Python file.

    A function that takes a model's text runs no file.
    """
    from exact_mssp.meaning.model_text import names_a_python_file, words_of_a_model

    if line and names_a_python_file(line):
        return read_process(line)
    if line and names_a_python_file(words_of_a_model(line)[0]):
        return read_process_line(line)
    return line


def labelled(entries: list[str] | None, name: str) -> dict[str, str]:
    """Return a dict from entries of the form LABEL: TEXT. Text with no label is its own label."""
    # A colon in braces belongs to the text, as in X_{1:n}, and so does that of mine.py:model.
    parts = [re.split(r"(?<!\.py):(?![^{}]*\})", entry) for entry in entries or []]
    found = [(":".join(label).strip() or text.strip(), text.strip()) for *label, text in parts]
    if len(dict(found)) < len(found):
        raise InputError(f"{name} gives one label twice")
    return dict(found)


def labelled_models(entries: list[str] | None, name: str) -> dict[str, em.Process]:
    models = {}
    for label, text in labelled(entries, name).items():
        try:
            models[label] = read_process_line(text)
        except InputError as error:
            raise InputError(f"in {name} {label!r}: {error}") from None
    return models


def question(name: str, **given: Any) -> Question:
    from exact_mssp.quantities.named import ask

    return ask(name, **quantity_arguments(given))


def with_quantity_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command that takes **arguments one option for each argument of a named quantity."""
    kinds = {
        "counts": Counts,
        "sizes": Sizes,
        "group": Group,
        "groups": Groups,
        "species": Species,
        "count": Count,
        "more": More,
        "frequency": Frequency,
        "powers": Powers,
        "masses": Masses,
    }
    signature = inspect.signature(command, eval_str=True)
    *own, _ = signature.parameters.values()
    added = [keyword(name, kind) for name, kind in kinds.items()]
    command.__dict__["__signature__"] = signature.replace(parameters=[*own, *added])
    return command
