"""Finds and reads the files that a manuscript brings in."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from exact_mssp.errors import InputError
from exact_mssp.files.text import open_text
from exact_mssp.syntax.tex.tokens import SourceText, Span

LONGEST_MANUSCRIPT, _MOST_FILES = 4_000_000, 500
READS_A_FILE = (
    *(r"\input", r"\include", r"\subfile", r"\subfileinclude", r"\InputIfFileExists"),
    *(r"\SweaveInput", r"\includestandalone", r"\loadglsentries"),
)
READS_FROM_A_FOLDER = tuple(
    rf"\{sub}{name}" for sub in ("", "sub") for name in ("import", "inputfrom", "includefrom")
)
# These come with TeX, and print nothing.
_OF_THE_DISTRIBUTION = re.compile(r"(glyphtounicode|epsf|psfig|xy|xypic|amssym|colordvi)(\.\w+)?")
_CODE_CHUNK = re.compile(
    r"^[ \t]*<<[^\n]*>>=.*(?:\n(?![ \t]*(?:@[ \t]*(?:%|$)|<<[^\n]*>>=)).*)*(?:\n[ \t]*@)?",
    re.MULTILINE,
)
_CHILD = re.compile(r"(?:\bchild *[=:]|knit_child\() *(c?[(\[][^])]*|[^,)}>]*)")
_NOT_RUN = re.compile(r"\beval *[=:] *(?:FALSE|F|false)\b")

# Gives the parts of a file as LaTeX, from its path and the place that brings it in.
FileReader = Callable[[Path, Span | None], Sequence[SourceText]]


def read_text(path: Path, longest: int = LONGEST_MANUSCRIPT) -> str:
    with open_text(path) as file:
        text = file.read(longest + 1)
    if len(text) > longest:
        raise TooLongError(f"{path} has more than {longest:,} characters, which is the limit")
    return text


class TooLongError(InputError):
    """Says that a manuscript is past a limit on its size."""


def read_source(path: Path, included_at: Span | None = None) -> SourceText:
    """Read a file of LaTeX. In Sweave, a chunk of code gives only the file that it brings in."""
    text = read_text(path)
    if path.suffix.lower() in (".rnw", ".snw"):
        text = _CODE_CHUNK.sub(lambda x: child_of(x[0].partition("\n")[0]) + blank(x[0]), text)
        text = re.sub(r"\\Sexpr\{[^{}]*knit_child[^{}]*\}", lambda x: child_of(x[0]), text)
    return SourceText(text, path, included_at)


def may_be_missing(command: str, name: str) -> bool:
    return command == r"\InputIfFileExists" or bool(_OF_THE_DISTRIBUTION.fullmatch(name))


def child_of(code: str) -> str:
    r"""Return an \input for each file that R code, or the options of its chunk, bring in."""
    child = None if _NOT_RUN.search(code) else _CHILD.search(code)
    names = re.findall(r"[^\s'\",\[\]()]+\.[A-Za-z]+", child[1]) if child else []
    return "".join(rf"\input{{{name}}}" for name in names)


def blank(text: str) -> str:
    """Return as many line breaks as the text has."""
    return "\n" * text.count("\n")


class Files:
    """Finds and reads the files of one manuscript.

    Those outside the current folder and that of the `main` file are never read.
    """

    def __init__(self, main: Sequence[SourceText], read: FileReader | None) -> None:
        path = main[0].path if main else None
        self._home = path.resolve().parent if path else None
        self._read = read or (lambda path, place: [read_source(path, place)])
        # The folder that a file was imported from, in which its own files are sought first.
        self._imported_from: dict[SourceText, Path] = {}
        self._count = self._length = 0
        self._add(main)

    def find(self, names: Sequence[str], place: Span) -> Path | None:
        if self._home is None:
            return None
        own = place.source.path.resolve().parent if place.source.path else self._home
        folders = (self._imported_from.get(place.source, self._home), self._home, own, Path.cwd())
        paths = [(x / name).resolve() for x in folders for name in names if "\0" not in name]
        roots = {self._home, Path.cwd().resolve()}
        inside = [path for path in paths if not roots.isdisjoint(path.parents)]
        return next(filter(os.path.isfile, inside), None)

    def read(self, path: Path, place: Span, is_imported: bool) -> Sequence[SourceText]:
        sources = self._read(path, place)
        self._add(sources)
        if folder := path.parent if is_imported else self._imported_from.get(place.source):
            self._imported_from |= dict.fromkeys(sources, folder)
        return sources

    def _add(self, sources: Sequence[SourceText]) -> None:
        self._count += 1
        self._length += sum(len(source.text) for source in sources)
        if self._count > _MOST_FILES:
            raise TooLongError(f"the manuscript reads more than {_MOST_FILES} files; is it a loop?")
        if self._length > LONGEST_MANUSCRIPT:
            limit = f"{LONGEST_MANUSCRIPT:,} characters"
            raise TooLongError(f"the manuscript has more than {limit}, which is the limit")
