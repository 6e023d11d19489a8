"""Commands that draw plots, under `exact-mssp plot`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import exact_mssp as em
from exact_mssp.cli import options
from exact_mssp.syntax.arguments import read_integers

_Out = Annotated[Path, typer.Option("--out", metavar="FILE", help="A .pdf, .svg or .png file.")]


def _write(out: Path, draw: Callable[[], Any]) -> None:
    em.plots.file_format(out)
    em.plots.save(draw(), out)
    print(f"wrote {out}")


def _models(words: list[str]) -> dict[str, em.Process]:
    from exact_mssp.meaning.model_text import split_models

    return {" ".join(line): options.read_process(line[0], line[1:]) for line in split_models(words)}


def _species(words: options.Models, sizes: options.Sizes, out: _Out) -> None:
    """The law of the number of species."""
    _write(out, lambda: em.plots.species_count(_models(words), read_integers(sizes, "--sizes")))


def _correlation(
    words: options.Models,
    vary: Annotated[
        str, typer.Option(metavar="NAME=LOWER:UPPER", help="The parameter, and its range.")
    ],
    out: _Out,
) -> None:
    """The correlation against one parameter."""
    name, _, ends = vary.partition("=")
    if ends.count(":") != 1:
        raise em.InputError(f"--vary is {vary!r}, but must be as in alpha=1/10:5")
    low, high = ends.split(":")
    _write(out, lambda: em.plots.correlation(_models(words), name.strip(), low, high))


def _figure1(out: _Out = Path("tables/figure1.pdf")) -> None:
    """Figure 1 of the mSSP paper.

    It shows the chance that a group's first draw is new.
    """
    _write(out, em.plots.figure1)


COMMANDS = [_species, _correlation, _figure1]
