"""Results go to standard output; notices and progress go to standard error."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import typer

import exact_mssp as em
from exact_mssp.files.writing import stale_files, write_whole

if TYPE_CHECKING:
    from sympy import Expr

    from exact_mssp.printing.sheet import Sheet

_SECONDS_BEFORE_PROGRESS = 0.5


class Report(NamedTuple):
    """Holds what a command prints, and its exit status.

    `special` replaces the sheet in some formats, and `latex` does so for a line of a given width.
    """

    sheet: Sheet
    status: int = 0
    special: Mapping[str, str] = {}
    latex: Callable[..., str] | None = None

    def render(self, output_format: str, width: str | None = None) -> str:
        if width is not None and output_format != "latex":
            raise em.InputError("--width goes with --format latex")
        if output_format in self.special:
            return f"{self.special[output_format]}\n"
        if output_format != "latex":
            return self.sheet.render(output_format)
        latex = self.latex or self.sheet.latex
        return latex() if width is None else latex(width)


def one_value(name: str, value: Expr) -> Report:
    """Return the report of a single value.

    It is bare as text, and as LaTeX unless it must fit a line. Other formats give a table of one
    cell.
    """
    from exact_mssp.printing.page.panels import laid_out_alone

    def latex(width: str | None = None) -> str:
        bare = em.to_latex(value)
        return f"{bare}\n" if width is None else laid_out_alone(bare, width)

    return Report(em.Sheet([name], [[value]]), special={"text": em.to_text(value)}, latex=latex)


def with_estimates(sheet: Sheet) -> Report:
    """Return the report of a sheet that may have Monte Carlo estimates in it.

    For people an estimate has its ±. For programs its standard error is a field of its own.
    """

    def apart(named: Iterable[tuple[str, Any]], sampled: list[str]) -> list[tuple[str, Any]]:
        fields = []
        for name, value in named:
            if name not in sampled:
                fields.append((name, value))
                continue
            error = "standard error" if name == in_rows[0] else f"{name} standard error"
            fields += zip((name, error), value.shown() if value != "" else ("", ""))
        return fields

    columns = zip(sheet.header, zip(*sheet.rows))
    in_rows = [name for name, cells in columns if any(isinstance(x, em.Estimate) for x in cells)]
    if not in_rows:
        return Report(sheet)
    rows = [dict(apart(zip(sheet.header, row), in_rows)) for row in sheet.rows]
    in_notes = [name for name, value in sheet.notes if isinstance(value, em.Estimate)]
    plain = em.Sheet([*rows[0]], [[*row.values()] for row in rows], apart(sheet.notes, in_notes))
    return Report(sheet, special={x: plain.render(x).removesuffix("\n") for x in ("json", "csv")})


def notify(message: str) -> None:
    print(message, file=sys.stderr)


def write_or_check(directory: Path, files: Mapping[str, str], check: bool, pdf: bool) -> NoReturn:
    """Write the files, or with `check` say which are stale; and then exit.

    With `pdf`, each standalone document is compiled before anything is written.
    """
    from exact_mssp.tables.latex import compile_pdf

    if check:
        stale = stale_files(directory, files)
        print(
            "\n".join(f"stale: {path}" for path in stale)
            or f"{len(files)} files in {directory} are fresh"
        )
        raise typer.Exit(1 if stale else 0)
    compiled = {
        name.replace(".tex", ".pdf"): compile_pdf(content)
        for name, content in files.items()
        if pdf and name.endswith("-standalone.tex")
    }
    outputs: dict[str, str | bytes] = {**files, **compiled}
    for name, output in outputs.items():
        write_whole(directory / name, output)
        print(f"wrote {directory / name}")
    raise typer.Exit


class ProgressBar:
    """Shows a bar for work that turns out to be long; one at a time."""

    def __init__(self) -> None:
        self._is_showing = False

    def __call__(self, items: Iterable[Any], label: str, total: int | None) -> Iterator[Any]:
        iterator, start, done = iter(items), time.monotonic(), 0
        for item in iterator:
            yield item
            done += 1
            if not self._is_showing and time.monotonic() - start > _SECONDS_BEFORE_PROGRESS:
                break
        else:
            return
        from rich.console import Console
        from rich.progress import Progress

        self._is_showing = True
        try:
            with Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False
            ) as bar:
                yield from bar.track(iterator, total, completed=done, description=label)
        finally:
            self._is_showing = False
