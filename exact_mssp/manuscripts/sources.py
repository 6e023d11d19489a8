"""Reads a manuscript's file as LaTeX, whatever it is written in."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from exact_mssp.errors import InputError
from exact_mssp.syntax.tex.files import LONGEST_MANUSCRIPT, TooLongError, read_source, read_text
from exact_mssp.syntax.tex.tokens import SourceText, Span

_MARKDOWN = (".md", ".markdown", ".mdx", ".rmd", ".rmarkdown", ".qmd", ".myst")
_NOTEBOOK = ".ipynb"
# Most of a notebook is the output of its code.
_LONGEST_NOTEBOOK = 100_000_000


def is_in_markdown(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() in (*_MARKDOWN, _NOTEBOOK)


def read_parts(path: Path, included_at: Span | None = None) -> list[SourceText]:
    """Return the file as one part, or a notebook as one for each cell of Markdown."""
    if not is_in_markdown(path):
        return [read_source(path, included_at)]
    from exact_mssp.manuscripts.markdown.blocks import as_latex  # LaTeX does without its imports.

    if path.suffix.lower() != _NOTEBOOK:
        return [SourceText(as_latex(read_text(path)), path, included_at)]
    cells = _markdown_cells(path)
    if sum(map(len, cells.values())) > LONGEST_MANUSCRIPT:
        limit = f"{LONGEST_MANUSCRIPT:,} characters of Markdown"
        raise TooLongError(f"{path} has more than {limit}, which is the limit")
    return [SourceText(as_latex(text), path, included_at, number) for number, text in cells.items()]


def _markdown_cells(path: Path) -> dict[int, str]:
    """Return the text of each cell of Markdown, by its number among all the cells, from 1."""
    try:
        notebook = json.loads(read_text(path, _LONGEST_NOTEBOOK))
        # Before version 4 of the format, the cells were in worksheets, and headings were cells.
        sheets = notebook.get("worksheets", [notebook])
        cells = enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1)
        texts = {number: _markdown_in(cell) for number, cell in cells}
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not a notebook, since it is not JSON: {error}") from None
    except (AttributeError, KeyError, TypeError):
        raise InputError(f"{path} is not a notebook: it has no list of cells") from None
    return {number: text for number, text in texts.items() if text}


def _markdown_in(cell: dict[str, Any]) -> str:
    """Return a cell's Markdown. Code has some if a magic command makes it Markdown or LaTeX."""
    text = re.sub("\r\n?", "\n", "".join(cell.get("source", "")))
    if cell["cell_type"] == "heading":
        return f"{'#' * cell.get('level', 1)} {text}"
    if cell["cell_type"] == "markdown" or "latex" in str(
        cell.get("metadata", {}).get("raw_mimetype")
    ):
        return text
    magic = re.match("%%(?:latex|markdown)", text)
    return text[magic.end() :] if magic else ""
